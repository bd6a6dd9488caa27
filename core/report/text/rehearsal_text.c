#include "report/text/rehearsal_text.h"

#include <glib/gi18n-lib.h>

#include "music/tolerances.h"

/* Drift up to this magnitude is reported as on pitch. */
constexpr int DRIFT_TOLERANCE_CENTS = 4;

static int round_absolute_cents(float cents)
{
    return (int)lroundf(fabsf(cents));
}

static const char *const chord_name_formats[] = {
    /* Translators: in the names of chords %s is the root, such as B♭. */
    [DESCANT_CHORD_OCTAVES] = N_("%s in octaves"),
    [DESCANT_CHORD_OPEN_FIFTH] = N_("Open fifth on %s"),
    [DESCANT_CHORD_MAJOR_THIRD] = N_("Major third on %s"),
    [DESCANT_CHORD_MINOR_THIRD] = N_("Minor third on %s"),
    [DESCANT_CHORD_MAJOR] = N_("%s major"),
    [DESCANT_CHORD_MINOR] = N_("%s minor"),
    [DESCANT_CHORD_DIMINISHED] = N_("%s diminished"),
    [DESCANT_CHORD_AUGMENTED] = N_("%s augmented"),
    [DESCANT_CHORD_SUSPENDED_FOURTH] = N_("%s suspended fourth"),
    [DESCANT_CHORD_SUSPENDED_SECOND] = N_("%s suspended second"),
    [DESCANT_CHORD_DOMINANT_SEVENTH] = N_("%s dominant seventh"),
    [DESCANT_CHORD_MINOR_SEVENTH] = N_("%s minor seventh"),
    [DESCANT_CHORD_MAJOR_SEVENTH] = N_("%s major seventh"),
    [DESCANT_CHORD_HALF_DIMINISHED] = N_("%s half-diminished"),
    [DESCANT_CHORD_DIMINISHED_SEVENTH] = N_("%s diminished seventh"),
    [DESCANT_CHORD_ADDED_SECOND] = N_("%s major with a second"),
    [DESCANT_CHORD_SUSPENDED_SEVENTH] = N_("%s seventh, suspended"),
};

static DescantNotation get_chord_notation(const DescantChordAnalysis *chord, const DescantNotation *notation)
{
    DescantNotation chord_notation = *notation;
    if (chord->quality != DESCANT_CHORD_UNNAMED && notation->naming != DESCANT_NAMING_MOVABLE_DO)
        chord_notation.tonic = descant_semitones_to_pitch_class(chord->root + (chord->is_minor ? 3 : 0));
    return chord_notation;
}

DescantNoteName descant_chord_get_note_name(const DescantChordAnalysis *chord, size_t note_index,
                                            const DescantNotation *notation)
{
    g_return_val_if_fail(chord != nullptr, (DescantNoteName){});
    const DescantNotation chord_notation = get_chord_notation(chord, notation);
    return descant_format_note_name(&chord_notation, chord->notes[note_index].midi);
}

const char *descant_chord_role_get_name(DescantChordRole role)
{
    static const char *const names[] = {
        [DESCANT_ROLE_ROOT] = NC_("chord", "root"),   [DESCANT_ROLE_SECOND] = NC_("chord", "second"),
        [DESCANT_ROLE_THIRD] = NC_("chord", "third"), [DESCANT_ROLE_FOURTH] = NC_("chord", "fourth"),
        [DESCANT_ROLE_FIFTH] = NC_("chord", "fifth"), [DESCANT_ROLE_SEVENTH] = NC_("chord", "seventh"),
    };
    return names[role] ? g_dpgettext2(GETTEXT_PACKAGE, "chord", names[role]) : "";
}

char *descant_chord_format_name(const DescantChordAnalysis *chord, const DescantNotation *notation)
{
    g_return_val_if_fail(chord != nullptr, nullptr);
    const DescantNotation chord_notation = get_chord_notation(chord, notation);
    if (chord->quality != DESCANT_CHORD_UNNAMED)
        return g_strdup_printf(_(chord_name_formats[chord->quality]),
                               descant_format_pitch_class_name(&chord_notation, chord->root).text);
    GString *names = g_string_new(nullptr);
    for (size_t i = 0; i < chord->count; i++)
        g_string_append_printf(names, "%s%s", i ? " – " : "",
                               descant_format_pitch_class_name(&chord_notation, chord->notes[i].midi).text);
    return g_string_free(names, FALSE);
}

/* Returns: (transfer none) (nullable): a format string with one %d. */
static const char *get_role_format(DescantChordRole role, bool is_sharp, gulong rounded_cents)
{
    switch (role) {
    case DESCANT_ROLE_ROOT:
        return is_sharp ? ngettext("The root is %d cent high", "The root is %d cents high", rounded_cents)
                        : ngettext("The root is %d cent low", "The root is %d cents low", rounded_cents);
    case DESCANT_ROLE_SECOND:
        return is_sharp ? ngettext("The second is %d cent high", "The second is %d cents high", rounded_cents)
                        : ngettext("The second is %d cent low", "The second is %d cents low", rounded_cents);
    case DESCANT_ROLE_THIRD:
        return is_sharp ? ngettext("The third is %d cent high", "The third is %d cents high", rounded_cents)
                        : ngettext("The third is %d cent low", "The third is %d cents low", rounded_cents);
    case DESCANT_ROLE_FOURTH:
        return is_sharp ? ngettext("The fourth is %d cent high", "The fourth is %d cents high", rounded_cents)
                        : ngettext("The fourth is %d cent low", "The fourth is %d cents low", rounded_cents);
    case DESCANT_ROLE_FIFTH:
        return is_sharp ? ngettext("The fifth is %d cent high", "The fifth is %d cents high", rounded_cents)
                        : ngettext("The fifth is %d cent low", "The fifth is %d cents low", rounded_cents);
    case DESCANT_ROLE_SEVENTH:
        return is_sharp
                   ? ngettext("The seventh is %d cent high", "The seventh is %d cents high", rounded_cents)
                   : ngettext("The seventh is %d cent low", "The seventh is %d cents low", rounded_cents);
    default:
        return nullptr;
    }
}

char *descant_chord_format_tuning(const DescantChordAnalysis *chord, const DescantNotation *notation)
{
    g_return_val_if_fail(chord != nullptr, nullptr);
    const DescantChordNote *worst_note = &chord->notes[chord->worst_index];
    const int cents = round_absolute_cents(worst_note->cents);
    if (cents < DESCANT_CHORD_TOLERANCE_CENTS)
        return g_strdup(_("In tune"));

    /* If several notes have the same role, the role name is ambiguous, so the note name is used. */
    size_t same_role_count = 0;
    for (size_t i = 0; i < chord->count; i++)
        same_role_count += chord->notes[i].role == worst_note->role;
    const char *role_format = get_role_format(worst_note->role, worst_note->cents > 0, (gulong)cents);
    if (role_format && same_role_count == 1)
        return g_strdup_printf(role_format, cents);
    /* Translators: %s is a note, such as G4. */
    return g_strdup_printf(worst_note->cents > 0
                               ? ngettext("The %s is %d cent high", "The %s is %d cents high", cents)
                               : ngettext("The %s is %d cent low", "The %s is %d cents low", cents),
                           descant_chord_get_note_name(chord, chord->worst_index, notation).text, cents);
}

char *descant_format_cents(float cents)
{
    return g_strdup_printf("%s%d",
                           round_absolute_cents(cents) == 0 ? ""
                           : cents > 0                      ? "+"
                                                            : "−",
                           round_absolute_cents(cents));
}

char *descant_format_drift(float cents)
{
    const int rounded_cents = round_absolute_cents(cents);
    if (rounded_cents <= DRIFT_TOLERANCE_CENTS)
        return g_strdup(_("On pitch"));
    return g_strdup_printf(cents > 0 ? ngettext("%d cent sharp", "%d cents sharp", rounded_cents)
                                     : ngettext("%d cent flat", "%d cents flat", rounded_cents),
                           rounded_cents);
}

const char *descant_drift_state_get_description(DescantDriftState state)
{
    switch (state) {
    case DESCANT_DRIFT_TOO_SHORT:
        return _("Too little singing to tell");
    case DESCANT_DRIFT_INCONSISTENT:
        return _("The notes agree on no one tuning");
    case DESCANT_DRIFT_MASKED:
        return _("The piano covers the singers");
    default:
        return nullptr;
    }
}

const char *descant_drift_reference_get_description(DescantDriftReference reference)
{
    return reference == DESCANT_REFERENCE_PIANO   ? _("Against the piano")
           : reference == DESCANT_REFERENCE_GIVEN ? _("Against the given pitch")
                                                  : _("Against its own start");
}

char *descant_run_through_format_drift(const DescantRunThrough *run_through)
{
    g_return_val_if_fail(run_through != nullptr, nullptr);
    if (run_through->state != DESCANT_DRIFT_VALID)
        return g_strdup(descant_drift_state_get_description(run_through->state));
    const int rounded_cents = round_absolute_cents(run_through->end_cents);
    const bool is_sharp = run_through->end_cents > 0;
    if (rounded_cents <= DRIFT_TOLERANCE_CENTS)
        return g_strdup(_("Ended on pitch"));
    switch (run_through->reference) {
    case DESCANT_REFERENCE_PIANO:
        return g_strdup_printf(
            is_sharp
                ? ngettext("Ended %d cent above the piano", "Ended %d cents above the piano", rounded_cents)
                : ngettext("Ended %d cent below the piano", "Ended %d cents below the piano", rounded_cents),
            rounded_cents);
    case DESCANT_REFERENCE_GIVEN:
        return g_strdup_printf(is_sharp ? ngettext("Ended %d cent above the given pitch",
                                                   "Ended %d cents above the given pitch", rounded_cents)
                                        : ngettext("Ended %d cent below the given pitch",
                                                   "Ended %d cents below the given pitch", rounded_cents),
                               rounded_cents);
    default:
        return g_strdup_printf(
            is_sharp
                ? ngettext("Ended %d cent above its start", "Ended %d cents above its start", rounded_cents)
                : ngettext("Ended %d cent below its start", "Ended %d cents below its start", rounded_cents),
            rounded_cents);
    }
}

const char *descant_get_spread_description(float spread_cents)
{
    return spread_cents < 10                          ? C_("blend", "As one voice")
           : spread_cents < 20                        ? C_("blend", "Close")
           : spread_cents < DESCANT_WIDE_SPREAD_CENTS ? C_("blend", "Loose")
                                                      : C_("blend", "Wide");
}

char *descant_format_blend(const DescantBlend *blend)
{
    g_return_val_if_fail(blend != nullptr, nullptr);
    const int rounded_cents = round_absolute_cents(blend->spread_cents);
    g_autofree char *ring_text = descant_format_cents(blend->ring_db);
    return g_strdup_printf(ngettext("%s: a spread of %d cent, with a ring of %s dB",
                                    "%s: a spread of %d cents, with a ring of %s dB", rounded_cents),
                           descant_get_spread_description(blend->spread_cents), rounded_cents, ring_text);
}

char *descant_passage_format_title(const DescantPassage *passage, DescantTemperament temperament,
                                   const DescantNotation *notation)
{
    g_return_val_if_fail(passage != nullptr, nullptr);
    if (passage->kind == DESCANT_PASSAGE_MARKER)
        return g_strdup(_("Marked to return to"));
    const int rounded_cents = round_absolute_cents(passage->cents);
    if (passage->kind == DESCANT_PASSAGE_PITCH_SHIFT)
        return g_strdup_printf(passage->cents > 0 ? ngettext("Rose %d cent", "Rose %d cents", rounded_cents)
                                                  : ngettext("Sank %d cent", "Sank %d cents", rounded_cents),
                               rounded_cents);
    if (passage->kind == DESCANT_PASSAGE_BLEND)
        return g_strdup_printf(
            ngettext("The unison spread over %d cent", "The unison spread over %d cents", rounded_cents),
            rounded_cents);
    const DescantChordAnalysis chord = descant_analyze_chord(&passage->chord, temperament);
    g_autofree char *name = descant_chord_format_name(&chord, notation);
    g_autofree char *tuning_text = descant_chord_format_tuning(&chord, notation);
    /* Translators: a chord's name, and a sentence about its tuning. */
    return g_strdup_printf(C_("chord", "%s: %s"), name, tuning_text);
}

const char *descant_passage_kind_get_id(DescantPassageKind kind)
{
    static const char *const ids[] = {"slip", "chord", "blend", "mark"};
    return ids[kind];
}
