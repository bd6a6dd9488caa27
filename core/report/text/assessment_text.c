#include "report/text/assessment_text.h"

#include <glib/gi18n-lib.h>
#include <math.h>

char *descant_note_assessment_describe(const DescantNoteAssessment *note_assessment)
{
    g_return_val_if_fail(note_assessment != nullptr, nullptr);
    if (note_assessment->outcome == DESCANT_NOTE_OUTCOME_MISSED)
        return g_strdup(_("missed"));
    if (note_assessment->outcome == DESCANT_NOTE_OUTCOME_IN_TUNE)
        return g_strdup(_("in tune"));
    const int cents = (int)lroundf(fabsf(note_assessment->cents_in_key)), semitones = (cents + 50) / 100;
    if (note_assessment->outcome == DESCANT_NOTE_OUTCOME_FLAT)
        return g_strdup_printf(ngettext("%d cent flat", "%d cents flat", cents), cents);
    if (note_assessment->outcome == DESCANT_NOTE_OUTCOME_SHARP)
        return g_strdup_printf(ngettext("%d cent sharp", "%d cents sharp", cents), cents);
    return g_strdup_printf(
        note_assessment->cents_in_key < 0
            ? ngettext("wrong note, %d semitone low", "wrong note, %d semitones low", semitones)
            : ngettext("wrong note, %d semitone high", "wrong note, %d semitones high", semitones),
        semitones);
}

DescantNoteName descant_step_get_name(const DescantStep *step, const DescantNotation *notation,
                                      int tonic_midi)
{
    g_return_val_if_fail(step != nullptr, (DescantNoteName){});
    const int semitones = (int)lroundf(step->semitones);
    if (!step->has_degree)
        return descant_format_note_name(notation, tonic_midi + semitones);
    DescantNoteName name;
    g_snprintf(name.text, sizeof name.text, "%s%s", descant_get_solfa_name(semitones),
               semitones >= 12 ? "′"
               : semitones < 0 ? "ˌ"
                               : "");
    return name;
}
