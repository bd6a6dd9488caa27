#include "practice/piece_assessment.h"

#include "practice/piece_alignment.h"
#include "practice/pitch_classification.h"

/* A consonant delays the pitch by up to 0.15 s, and a breath shortens the note before it. */
constexpr float MAX_ENTRY_ERROR_S = 0.2f;
constexpr float MAX_BREATH_S = 0.45f;
constexpr float MIN_LENGTH_FRACTION = 0.6f;
constexpr float TIMING_ERROR = 0.35f;
/* A measure with a smaller error is not worth a loop. */
constexpr float MIN_WEAK_ERROR = 0.08f;

/* @error: (out): 0 to 1. */
static DescantNoteFault find_fault(const DescantNoteAssessment *note, DescantNoteTiming timing, float *error)
{
    *error = 1;
    if (note->outcome == DESCANT_NOTE_OUTCOME_WRONG)
        return DESCANT_NOTE_FAULT_WRONG;
    if (note->outcome == DESCANT_NOTE_OUTCOME_MISSED)
        return DESCANT_NOTE_FAULT_MISSED;
    *error = fminf(fabsf(note->cents_in_key) / 100, 1);
    if (note->outcome != DESCANT_NOTE_OUTCOME_IN_TUNE)
        return note->outcome == DESCANT_NOTE_OUTCOME_FLAT ? DESCANT_NOTE_FAULT_FLAT
                                                          : DESCANT_NOTE_FAULT_SHARP;
    *error = TIMING_ERROR;
    if (fabsf(timing.entry_s) > MAX_ENTRY_ERROR_S)
        return timing.entry_s > 0 ? DESCANT_NOTE_FAULT_LATE : DESCANT_NOTE_FAULT_EARLY;
    const double sung_s = note->sung_note.end_s - note->sung_note.start_s;
    if (timing.length_error_s < -MAX_BREATH_S &&
        sung_s < MIN_LENGTH_FRACTION * (sung_s - timing.length_error_s))
        return DESCANT_NOTE_FAULT_SHORT;
    *error = 0;
    return DESCANT_NOTE_FAULT_NONE;
}

static void summarize_measures(DescantPieceAssessment *assessment)
{
    const DescantPart *part = descant_piece_get_part(assessment->piece, assessment->part_index);
    DescantMeasureResult *result = nullptr;
    guint note_count = 0;
    float worst_error = 0;
    for (guint i = 0; i < assessment->pitches->note_count; i++) {
        const guint measure_index = descant_piece_find_measure(
            assessment->piece, descant_part_get_note(part, assessment->first_note + i)->onset_quarters);
        if (!result || result->measure_index != measure_index) {
            g_array_append_vals(assessment->measures,
                                &(DescantMeasureResult){measure_index, 0, DESCANT_NOTE_FAULT_NONE, i}, 1);
            result =
                &g_array_index(assessment->measures, DescantMeasureResult, assessment->measures->len - 1);
            note_count = 0;
            worst_error = 0;
        }
        float error;
        const DescantNoteFault fault =
            find_fault(&assessment->pitches->notes[i], assessment->timings[i], &error);
        result->error += (error - result->error) / (float)++note_count;
        if (error > worst_error) {
            worst_error = error;
            result->fault = fault;
            result->worst_note = i;
        }
    }
}

static guint get_printed_index(const DescantPieceAssessment *assessment, guint index)
{
    return descant_piece_get_measure(
               assessment->piece,
               g_array_index(assessment->measures, DescantMeasureResult, index).measure_index)
        ->printed_index;
}

/* Measures after the last sung note were not reached, rather than missed. */
static void select_weak_measures(DescantPieceAssessment *assessment)
{
    guint end_note = assessment->pitches->note_count;
    while (end_note > 0 && !descant_note_assessment_is_sung(&assessment->pitches->notes[end_note - 1]))
        end_note--;
    while (assessment->weak_measure_count < DESCANT_MAX_WEAK_MEASURES) {
        float max_error = MIN_WEAK_ERROR;
        guint worst_index = G_MAXUINT;
        for (guint i = 0; i < assessment->measures->len; i++) {
            const DescantMeasureResult *result =
                &g_array_index(assessment->measures, DescantMeasureResult, i);
            /* One wrong note matters more than several slightly flat ones. */
            const float error = result->error + (result->fault <= DESCANT_NOTE_FAULT_MISSED ? 0.5f : 0);
            bool is_listed = false;
            for (guint k = 0; k < assessment->weak_measure_count; k++)
                is_listed |= get_printed_index(assessment, assessment->weak_measures[k]) ==
                             get_printed_index(assessment, i);
            if (!is_listed && result->worst_note <= end_note && error > max_error) {
                max_error = error;
                worst_index = i;
            }
        }
        if (worst_index == G_MAXUINT)
            return;
        assessment->weak_measures[assessment->weak_measure_count++] = worst_index;
    }
}

DescantPieceAssessment *descant_assess_piece(const DescantPieceAttempt *attempt)
{
    g_return_val_if_fail(attempt != nullptr && attempt->part_index < attempt->piece->parts->len, nullptr);
    const DescantPart *part = descant_piece_get_part(attempt->piece, attempt->part_index);
    const guint count = attempt->note_count;
    g_return_val_if_fail(
        count <= DESCANT_MAX_ASSESSED_NOTES && attempt->first_note + count <= part->notes->len, nullptr);
    DescantAssessment *pitches = descant_assessment_new(count);
    for (guint i = 0; i < count; i++)
        pitches->notes[i].target_midi =
            (float)(descant_part_get_note(part, attempt->first_note + i)->midi + attempt->transposition);
    g_autofree DescantSpan *expected_spans = g_new0(DescantSpan, count);
    const float offset = descant_align_piece(attempt, pitches, expected_spans);
    descant_classify_pitches(pitches, &attempt->notation, offset,
                             attempt->expected_spans ? DESCANT_PITCH_RULES_WRITTEN_KEY
                                                     : DESCANT_PITCH_RULES_ANY_KEY);

    DescantPieceAssessment *assessment = g_new(DescantPieceAssessment, 1);
    *assessment = (DescantPieceAssessment){
        .piece = descant_piece_ref(attempt->piece),
        .part_index = attempt->part_index,
        .first_note = attempt->first_note,
        .transposition = attempt->transposition,
        .pitches = pitches,
        .timings = g_new(DescantNoteTiming, count),
        .measures = g_array_new(FALSE, FALSE, sizeof(DescantMeasureResult)),
    };
    for (guint i = 0; i < count; i++) {
        const DescantSungNote *note = &pitches->notes[i].sung_note;
        const double entry_s = note->start_s - expected_spans[i].start_s;
        const bool is_timed = descant_note_assessment_is_sung(&pitches->notes[i]) && !attempt->ignores_timing;
        assessment->timings[i] =
            is_timed ? (DescantNoteTiming){(float)entry_s,
                                           (float)(note->end_s - expected_spans[i].end_s - entry_s)}
                     : (DescantNoteTiming){NAN, NAN};
    }
    summarize_measures(assessment);
    select_weak_measures(assessment);
    return assessment;
}

void descant_piece_assessment_free(DescantPieceAssessment *assessment)
{
    descant_piece_unref(assessment->piece);
    g_free(assessment->pitches);
    g_free(assessment->timings);
    g_array_unref(assessment->measures);
    g_free(assessment);
}

bool descant_piece_assessment_is_good(const DescantPieceAssessment *assessment)
{
    g_return_val_if_fail(assessment != nullptr, false);
    constexpr float max_mean_error = 0.15f;
    float error_sum = 0;
    for (guint i = 0; i < assessment->measures->len; i++) {
        const DescantMeasureResult *result = &g_array_index(assessment->measures, DescantMeasureResult, i);
        if (result->fault <= DESCANT_NOTE_FAULT_MISSED)
            return false;
        error_sum += result->error;
    }
    return error_sum < max_mean_error * (float)assessment->measures->len;
}
