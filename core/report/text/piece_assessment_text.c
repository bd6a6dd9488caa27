#include "report/text/piece_assessment_text.h"

#include <glib/gi18n-lib.h>

#include "report/text/advice.h"

/* Returns: (transfer full) */
static char *format_fault(const DescantPieceAssessment *assessment, const DescantMeasureResult *result,
                          DescantNotation notation)
{
    const DescantNoteAssessment *note = &assessment->pitches->notes[result->worst_note];
    const DescantPieceMeasure *measure = descant_piece_get_measure(assessment->piece, result->measure_index);
    notation.tonic = descant_semitones_to_pitch_class(7 * measure->key_fifths + assessment->transposition);
    const DescantNoteName name = descant_format_pitch_class_name(&notation, (int)note->target_midi);
    const int cents = (int)lroundf(fabsf(note->cents_in_key));
    switch (result->fault) {
    case DESCANT_NOTE_FAULT_WRONG:
        return g_strdup_printf(_("the %s is sung as %s"), name.text,
                               descant_format_pitch_class_name(
                                   &notation, (int)lroundf(note->target_midi + note->cents_in_key / 100))
                                   .text);
    case DESCANT_NOTE_FAULT_MISSED:
        return g_strdup_printf(_("the %s is missing"), name.text);
    case DESCANT_NOTE_FAULT_FLAT:
        return g_strdup_printf(ngettext("the %s is %d cent flat", "the %s is %d cents flat", cents),
                               name.text, cents);
    case DESCANT_NOTE_FAULT_SHARP:
        return g_strdup_printf(ngettext("the %s is %d cent sharp", "the %s is %d cents sharp", cents),
                               name.text, cents);
    case DESCANT_NOTE_FAULT_LATE:
        return g_strdup_printf(_("the %s comes late"), name.text);
    case DESCANT_NOTE_FAULT_EARLY:
        return g_strdup_printf(_("the %s comes early"), name.text);
    default:
        return g_strdup_printf(_("the %s is cut short"), name.text);
    }
}

char *descant_piece_assessment_format_reason(const DescantPieceAssessment *assessment, guint rank,
                                             const DescantNotation *notation)
{
    g_return_val_if_fail(
        assessment != nullptr && notation != nullptr && rank < assessment->weak_measure_count, nullptr);
    const DescantMeasureResult *result =
        &g_array_index(assessment->measures, DescantMeasureResult, assessment->weak_measures[rank]);
    const DescantPieceMeasure *measure = descant_piece_get_measure(assessment->piece, result->measure_index);
    g_autofree char *fault = format_fault(assessment, result, *notation);
    return g_strdup_printf(measure->beat_type ? _("Measure %s: %s") : _("Phrase %s: %s"), measure->number,
                           fault);
}

char *descant_piece_assessment_format_summary(const DescantPieceAssessment *assessment)
{
    g_return_val_if_fail(assessment != nullptr, nullptr);
    const guint count = assessment->pitches->note_count;
    guint in_tune_count = 0;
    for (guint i = 0; i < count; i++)
        in_tune_count += assessment->pitches->notes[i].outcome == DESCANT_NOTE_OUTCOME_IN_TUNE;
    return g_strdup_printf(ngettext("%u of %u note in tune", "%u of %u notes in tune", count), in_tune_count,
                           count);
}

char *descant_piece_assessment_format_transposition(const DescantPieceAssessment *assessment)
{
    g_return_val_if_fail(assessment != nullptr, nullptr);
    return descant_format_transposition_notice(assessment->pitches);
}
