#include "practice/pitch_classification.h"

#include "dsp/vector.h"
#include "music/tolerances.h"
#include "practice/alignment.h"

constexpr int DEFINITE_WRONG_NOTE_CENTS = 150;
constexpr int MIN_TRANSPOSITION_CENTS = 75;
constexpr int NEIGHBOR_RADIUS = 2;

DescantAssessment *descant_assessment_new(guint note_count)
{
    DescantAssessment *assessment =
        g_malloc0(sizeof(DescantAssessment) + note_count * sizeof(DescantNoteAssessment));
    assessment->note_count = note_count;
    for (guint i = 0; i < note_count; i++)
        assessment->notes[i] = (DescantNoteAssessment){.cents = NAN,
                                                       .cents_in_key = NAN,
                                                       .sung_note.midi = NAN,
                                                       .swell = {NAN, NAN, NAN},
                                                       .break_midi = NAN};
    return assessment;
}

/* Reports a transposition only if at least 60 % of the sung notes agree on it. */
static void estimate_transposition(DescantAssessment *assessment, float offset, bool allows_other_key)
{
    g_autofree float *inlier_offsets = g_new(float, assessment->note_count);
    size_t count = 0;
    for (guint i = 0; i < assessment->note_count; i++) {
        const float error_semitones = assessment->notes[i].sung_note.midi - assessment->notes[i].target_midi;
        if (fabsf(descant_fold_octaves(error_semitones - offset)) < DESCANT_WRONG_NOTE_CENTS / 100.0f)
            inlier_offsets[count++] = offset + descant_fold_octaves(error_semitones - offset);
    }
    const bool has_consensus = count >= 2 && 5 * count >= 3 * assessment->sung_count;
    const float shift_semitones =
        has_consensus ? descant_compute_quantile(inlier_offsets, count, 0.5f) : offset;
    /* A shift of up to a fifth is a transposition with octave_offset 0. */
    assessment->octave_offset = (int)truncf((shift_semitones + copysignf(4.5f, shift_semitones)) / 12);
    const float cents = 100 * (shift_semitones - 12 * (float)assessment->octave_offset);
    assessment->transposed_cents =
        allows_other_key && has_consensus && fabsf(cents) >= MIN_TRANSPOSITION_CENTS ? cents : 0;
}

static void compute_cents(const DescantAssessment *assessment, DescantNoteAssessment *note_assessment)
{
    const float error_cents =
        100 * (note_assessment->sung_note.midi - note_assessment->target_midi) - assessment->transposed_cents;
    /* A note of the target's pitch class gets its own octave; any other note uses the global
     * octave_offset. */
    const bool is_same_pitch_class =
        fabsf(descant_fold_octaves(error_cents / 100)) < DEFINITE_WRONG_NOTE_CENTS / 100.0f;
    note_assessment->octave_offset =
        is_same_pitch_class ? (int)lroundf(error_cents / 1200) : assessment->octave_offset;
    note_assessment->cents_in_key = error_cents - 1200 * (float)note_assessment->octave_offset;
    note_assessment->cents = note_assessment->cents_in_key + assessment->transposed_cents;
}

/* An error shared with the neighboring notes is drift, so it counts as flat or sharp rather than wrong. */
static bool is_wrong_note(const DescantAssessment *assessment, guint index)
{
    float neighbor_cents[2 * NEIGHBOR_RADIUS + 1] = {};
    size_t count = 0;
    for (guint i = index - MIN(index, NEIGHBOR_RADIUS);
         i <= index + NEIGHBOR_RADIUS && i < assessment->note_count; i++)
        if (i != index && descant_note_assessment_is_sung(&assessment->notes[i]))
            neighbor_cents[count++] = assessment->notes[i].cents_in_key;
    /* For an even count, append 0 cents as the median's tiebreaker. */
    count += count % 2 == 0;
    const float cents = assessment->notes[index].cents_in_key;
    return fabsf(cents) >= DEFINITE_WRONG_NOTE_CENTS ||
           (fabsf(cents) >= DESCANT_WRONG_NOTE_CENTS &&
            fabsf(cents - descant_compute_quantile(neighbor_cents, count, 0.5f)) >= DESCANT_WRONG_NOTE_CENTS);
}

/* A note shorter than a vibrato cycle has no center, so any pitch nearer to its target than to another is in
 * tune. */
static int get_tolerance_cents(const DescantSungNote *note)
{
    constexpr double vibrato_cycle_s = 0.18;
    return note->end_s - note->start_s < vibrato_cycle_s ? 50 : DESCANT_EXERCISE_TOLERANCE_CENTS;
}

static DescantNoteOutcome classify_pitch(const DescantAssessment *assessment, guint index, bool is_siren)
{
    const float cents = assessment->notes[index].cents_in_key;
    if (!is_siren && is_wrong_note(assessment, index))
        return DESCANT_NOTE_OUTCOME_WRONG;
    if (roundf(fabsf(cents)) <=
        (is_siren ? DESCANT_SIREN_TOLERANCE_CENTS : get_tolerance_cents(&assessment->notes[index].sung_note)))
        return DESCANT_NOTE_OUTCOME_IN_TUNE;
    return cents < 0 ? DESCANT_NOTE_OUTCOME_FLAT : DESCANT_NOTE_OUTCOME_SHARP;
}

void descant_classify_pitches(DescantAssessment *assessment, const DescantNotation *notation, float offset,
                              DescantPitchRules rules)
{
    g_return_if_fail(assessment != nullptr && notation != nullptr);
    DescantNoteAssessment *notes = assessment->notes;
    for (guint i = 0; i < assessment->note_count; i++) {
        notes[i].sung_note.midi = (float)descant_sounding_to_tuned_midi(notation, notes[i].sung_note.midi);
        assessment->sung_count += descant_note_assessment_is_sung(&notes[i]);
    }
    if (assessment->sung_count == 0)
        return;
    estimate_transposition(assessment, offset, rules != DESCANT_PITCH_RULES_WRITTEN_KEY);
    for (guint i = 0; i < assessment->note_count; i++)
        if (descant_note_assessment_is_sung(&notes[i]))
            compute_cents(assessment, &notes[i]);
    for (guint i = 0; i < assessment->note_count; i++)
        if (descant_note_assessment_is_sung(&notes[i]))
            notes[i].outcome = classify_pitch(assessment, i, rules == DESCANT_PITCH_RULES_SIREN);
}
