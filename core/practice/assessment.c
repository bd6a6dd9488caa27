#include "practice/assessment.h"

#include "dsp/vector.h"
#include "practice/alignment.h"
#include "practice/pitch_classification.h"
#include "practice/rejected_notes.h"

constexpr float min_interval_semitones = 0.4f;
static const DescantSpan unbounded_span = {-INFINITY, INFINITY};

typedef struct {
    const DescantExercise *exercise;
    const DescantAttempt *attempt;
    DescantAssessment *assessment;
} AssessmentContext;

static DescantSpan get_step_window(const AssessmentContext *context, guint index)
{
    const DescantSpan *spans = context->attempt->phrase_spans;
    return spans ? spans[descant_exercise_get_step(context->exercise, index)->phrase_index] : unbounded_span;
}

/* Returns: (transfer full) (element-type DescantSungNote) */
static GArray *find_candidates(const AssessmentContext *context)
{
    const DescantSpan span = {get_step_window(context, 0).start_s,
                              get_step_window(context, context->assessment->note_count - 1).end_s};
    if (context->exercise->kind == DESCANT_EXERCISE_SIREN)
        return descant_contour_find_extrema(context->attempt->frames, span);
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(DescantSungNote));
    for (guint i = 0; i < context->attempt->notes->len; i++) {
        const DescantSungNote *note = &g_array_index(context->attempt->notes, DescantSungNote, i);
        if (note->end_s > span.start_s && note->start_s < span.end_s &&
            descant_is_assessable_note(context->attempt->frames, context->attempt->notes, i))
            g_array_append_vals(candidates, note, 1);
    }
    return candidates;
}

/* A note with pitch or level drift may be segmented into fragments. Those in [@min_index, @end_index) are
 * unmatched. */
static DescantSungNote merge_fragments(const AssessmentContext *context, const DescantSungNote *notes,
                                       int index, int *min_index, int end_index)
{
    constexpr double max_gap_s = 0.08;
    const float max_semitones = DESCANT_WRONG_NOTE_CENTS / 100.0f;
    int first = index, last = index;
    while (first > *min_index && notes[first].start_s - notes[first - 1].end_s < max_gap_s &&
           fabsf(notes[first - 1].midi - notes[index].midi) < max_semitones)
        first--;
    while (last + 1 < end_index && notes[last + 1].start_s - notes[last].end_s < max_gap_s &&
           fabsf(notes[last + 1].midi - notes[index].midi) < max_semitones)
        last++;
    *min_index = last + 1;
    DescantSungNote merged = notes[index];
    if (first < last)
        descant_contour_measure_note(context->attempt->frames,
                                     (DescantSpan){notes[first].start_s, notes[last].end_s}, &merged);
    return merged;
}

/* The response to a single-step phrase may be so unstable that it is segmented into several notes. If
 * @sung_note covers under half of their duration, measure all of them: the fragment nearest the target
 * would understate the error. */
static void merge_unstable_note(const AssessmentContext *context, const GArray *notes, DescantSpan window,
                                DescantSungNote *sung_note)
{
    double total_s = 0;
    DescantSpan span = {INFINITY, -INFINITY};
    for (guint i = 0; i < notes->len; i++) {
        const DescantSungNote *note = &g_array_index(notes, DescantSungNote, i);
        const DescantSpan overlap = {MAX(note->start_s, window.start_s), MIN(note->end_s, window.end_s)};
        if (overlap.end_s > overlap.start_s && (!note->is_rejected || sung_note->is_rejected)) {
            total_s += overlap.end_s - overlap.start_s;
            span = (DescantSpan){MIN(span.start_s, overlap.start_s), overlap.end_s};
        }
    }
    if (2 * (sung_note->end_s - sung_note->start_s) < total_s)
        descant_contour_measure_note(context->attempt->frames, span, sung_note);
}

static bool is_single_step_phrase(const AssessmentContext *context, guint index)
{
    const guint phrase_index = descant_exercise_get_step(context->exercise, index)->phrase_index;
    return context->attempt->phrase_spans &&
           descant_exercise_get_phrase(context->exercise, phrase_index).step_count == 1;
}

/* Returns the global offset above the targets, in semitones. */
static float match_notes(const AssessmentContext *context)
{
    DescantNoteAssessment *note_assessments = context->assessment->notes;
    const guint step_count = context->assessment->note_count;
    DescantTarget targets[DESCANT_MAX_STEPS];
    for (guint i = 0; i < step_count; i++) {
        const double hz =
            descant_tuned_midi_to_hz(&context->attempt->notation, note_assessments[i].target_midi);
        targets[i] =
            (DescantTarget){.midi = (float)descant_hz_to_midi(hz), .window = get_step_window(context, i)};
    }
    g_autoptr(GArray) candidates = find_candidates(context);
    const DescantSungNote *notes = (const DescantSungNote *)(void *)candidates->data;
    int note_indices[DESCANT_MAX_STEPS], first_unmatched = 0;
    const float offset = descant_align_notes(targets, step_count, notes, candidates->len, note_indices);
    for (guint i = 0; i < step_count; i++) {
        guint next = i + 1;
        while (next < step_count && note_indices[next] == DESCANT_UNPAIRED)
            next++;
        if (note_indices[i] == DESCANT_UNPAIRED)
            continue;
        note_assessments[i].sung_note =
            merge_fragments(context, notes, note_indices[i], &first_unmatched,
                            next < step_count ? note_indices[next] : (int)candidates->len);
        if (is_single_step_phrase(context, i))
            merge_unstable_note(context, candidates, targets[i].window, &note_assessments[i].sung_note);
    }
    return offset;
}

/* Consecutive steps and the span of their sung notes. */
typedef struct {
    guint first_step, step_count, sung_count;
    float beats;
    DescantSpan span;
} StepRange;

static StepRange get_step_range(const AssessmentContext *context, guint first_step, guint step_count)
{
    StepRange range = {.first_step = first_step, .step_count = step_count, .span = {INFINITY, -INFINITY}};
    for (guint i = first_step; i < first_step + step_count; i++) {
        const DescantNoteAssessment *note_assessment = &context->assessment->notes[i];
        range.beats += descant_exercise_get_step(context->exercise, i)->beats;
        if (descant_note_assessment_is_sung(note_assessment)) {
            range.sung_count++;
            range.span = (DescantSpan){MIN(range.span.start_s, note_assessment->sung_note.start_s),
                                       note_assessment->sung_note.end_s};
        }
    }
    return range;
}

/* Returns @first_step and the following steps of its phrase that have the same pitch. */
static StepRange find_repeated_steps(const AssessmentContext *context, guint first_step)
{
    const DescantStep *steps = descant_exercise_get_step(context->exercise, first_step);
    guint count = 1;
    while (first_step + count < context->assessment->note_count &&
           steps[count].phrase_index == steps->phrase_index &&
           fabsf(steps[count].semitones - steps->semitones) < min_interval_semitones)
        count++;
    return get_step_range(context, first_step, count);
}

static float estimate_beat_s(const AssessmentContext *context)
{
    float beat_lengths_s[DESCANT_MAX_STEPS];
    size_t count = 0;
    for (guint i = 0; i < context->assessment->note_count;) {
        const StepRange repeated_steps = find_repeated_steps(context, i);
        if (repeated_steps.sung_count > 0)
            beat_lengths_s[count++] =
                (float)(repeated_steps.span.end_s - repeated_steps.span.start_s) / repeated_steps.beats;
        i += repeated_steps.step_count;
    }
    return count > 1 ? descant_compute_quantile(beat_lengths_s, count, 0.4f)
                     : 60 / (float)context->exercise->tempo_bpm;
}

/* If @range has missed steps but was sung for long enough, splits its span in proportion to the steps'
 * beats. */
static bool split_step_range(const AssessmentContext *context, StepRange range, float beat_s,
                             DescantSungNote *notes)
{
    const double sung_s = range.span.end_s - range.span.start_s;
    float missed_beats = 0;
    for (guint i = range.first_step; i < range.first_step + range.step_count; i++)
        missed_beats += descant_note_assessment_is_sung(&context->assessment->notes[i])
                            ? 0
                            : descant_exercise_get_step(context->exercise, i)->beats;
    if (missed_beats == 0 || sung_s < beat_s * (range.beats - missed_beats / 2))
        return false;
    DescantSpan segment = {0, range.span.start_s};
    for (guint i = 0; i < range.step_count; i++) {
        const float beats = descant_exercise_get_step(context->exercise, range.first_step + i)->beats;
        segment = (DescantSpan){segment.end_s, segment.end_s + sung_s * beats / range.beats};
        if (!descant_contour_measure_note(context->attempt->frames, segment, &notes[i]))
            return false;
    }
    return true;
}

/* Whether step @index + 1 is missed and the note at @index is closer to that target than to the previous
 * one. */
static bool is_closer_to_next_target(const DescantAssessment *assessment, guint index, float shift_semitones)
{
    const DescantNoteAssessment *note_assessment = &assessment->notes[index];
    const float midi = note_assessment->sung_note.midi - shift_semitones;
    return index + 1 < assessment->note_count && !descant_note_assessment_is_sung(note_assessment + 1) &&
           fabsf(midi - note_assessment[1].target_midi) < fabsf(midi - note_assessment[-1].target_midi);
}

/* Repeated notes, or two notes a small interval apart, may have been segmented as one. */
static void split_merged_notes(const AssessmentContext *context, float shift_semitones)
{
    DescantNoteAssessment *note_assessments = context->assessment->notes;
    const float beat_s = estimate_beat_s(context);
    DescantSungNote notes[DESCANT_MAX_STEPS];
    for (guint first = 0; first < context->assessment->note_count;) {
        const StepRange repeated_steps = find_repeated_steps(context, first);
        const bool was_split = split_step_range(context, repeated_steps, beat_s, notes);
        for (guint i = 0; was_split && i < repeated_steps.step_count; i++)
            note_assessments[first + i].sung_note = notes[i];
        first += repeated_steps.step_count;
    }
    for (guint i = 0; i + 1 < context->assessment->note_count; i++) {
        const float direction =
            copysignf(1, note_assessments[i + 1].target_midi - note_assessments[i].target_midi);
        if (!is_closer_to_next_target(context->assessment, i + 1, shift_semitones) &&
            get_step_window(context, i).start_s == get_step_window(context, i + 1).start_s &&
            split_step_range(context, get_step_range(context, i, 2), beat_s, notes) &&
            direction * (notes[1].midi - notes[0].midi) >= min_interval_semitones) {
            note_assessments[i].sung_note = notes[0];
            note_assessments[i + 1].sung_note = notes[1];
        }
    }
}

static void measure_technique(const AssessmentContext *context, guint index)
{
    DescantNoteAssessment *note_assessment = &context->assessment->notes[index];
    const DescantStep *step = descant_exercise_get_step(context->exercise, index);
    const GArray *frames = context->attempt->frames;
    const bool is_siren = context->exercise->kind == DESCANT_EXERCISE_SIREN;
    if (step->technique == DESCANT_TECHNIQUE_SWELL)
        note_assessment->swell = descant_contour_measure_swell(
            frames, (DescantSpan){note_assessment->sung_note.start_s, note_assessment->sung_note.end_s});
    if (is_siren && index > 0 && descant_note_assessment_is_sung(note_assessment - 1) &&
        step[-1].phrase_index == step->phrase_index) {
        const DescantSpan slide_span = {note_assessment[-1].sung_note.end_s,
                                        note_assessment->sung_note.start_s};
        note_assessment->break_midi = (float)descant_sounding_to_tuned_midi(
            &context->attempt->notation, descant_contour_find_break(frames, slide_span));
    }
}

DescantAssessment *descant_assess_attempt(const DescantExercise *exercise, const DescantAttempt *attempt)
{
    g_return_val_if_fail(exercise != nullptr && attempt != nullptr, nullptr);
    const guint step_count = exercise->steps->len;
    DescantAssessment *assessment = descant_assessment_new(step_count);
    assessment->tonic_midi = attempt->tonic_midi;
    for (guint i = 0; i < step_count; i++)
        assessment->notes[i].target_midi =
            (float)attempt->tonic_midi + descant_exercise_get_step(exercise, i)->semitones;

    const AssessmentContext context = {exercise, attempt, assessment};
    const float offset = match_notes(&context);
    if (exercise->kind == DESCANT_EXERCISE_NOTES)
        split_merged_notes(&context, offset - (float)descant_sounding_to_tuned_midi(&attempt->notation, 0));
    descant_classify_pitches(assessment, &attempt->notation, offset,
                             exercise->kind == DESCANT_EXERCISE_SIREN ? DESCANT_PITCH_RULES_SIREN
                                                                      : DESCANT_PITCH_RULES_ANY_KEY);
    for (guint i = 0; i < step_count; i++)
        if (descant_note_assessment_is_sung(&assessment->notes[i]))
            measure_technique(&context, i);
    return assessment;
}
