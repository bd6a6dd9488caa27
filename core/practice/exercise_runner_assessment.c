#include "practice/exercise_runner.h"

#include "practice/mean.h"

GPtrArray *descant_exercise_runner_assess(const DescantExerciseRunner *runner)
{
    g_return_val_if_fail(runner != nullptr, nullptr);
    const guint phrase_count = descant_exercise_count_phrases(runner->exercise);
    const bool is_untimed = runner->exercise->kind == DESCANT_EXERCISE_MATCH;
    GPtrArray *assessments = g_ptr_array_new_with_free_func(g_free);
    for (guint first_turn = 0; first_turn + phrase_count <= runner->turn_index; first_turn += phrase_count) {
        /* For an untimed note, assess only the held span and not the approach to it. */
        g_autoptr(GArray) held_notes = g_array_new(FALSE, FALSE, sizeof(DescantSungNote));
        DescantSpan spans[DESCANT_MAX_STEPS];
        for (guint i = 0; i < phrase_count; i++) {
            DescantSungNote note;
            spans[i] = descant_exercise_runner_get_turn(runner, first_turn + i)->response_window;
            if (is_untimed && descant_contour_measure_note(runner->analysis->frames, spans[i], &note)) {
                note.scoop_cents = note.fall_cents = note.drift_cents = NAN;
                g_array_append_val(held_notes, note);
            }
        }
        const DescantAttempt attempt = {
            runner->analysis->frames, is_untimed ? held_notes : runner->analysis->ungated_notes, spans,
            descant_exercise_runner_get_turn(runner, first_turn)->tonic_midi, runner->options.notation};
        g_ptr_array_add(assessments, descant_assess_attempt(runner->exercise, &attempt));
    }
    /* A silent final attempt means that the singer ended the exercise; discard it. */
    if (assessments->len > 1 &&
        ((const DescantAssessment *)assessments->pdata[assessments->len - 1])->sung_count == 0)
        g_ptr_array_remove_index(assessments, assessments->len - 1);
    return assessments;
}

/* Sums the posteriors of the lower and upper tonic. NaN for a @step outside the major scale. */
static float compute_step_probability(const DescantScaleFrame *frame, const DescantStep *step)
{
    float probability = NAN;
    for (guint degree = 0; step->has_degree && degree < DESCANT_SCALE_DEGREES; degree++)
        if (descant_semitones_to_pitch_class((int)step->semitones -
                                             descant_major_degree_to_semitones(degree)) == 0)
            probability = fmaxf(probability, 0) + frame->posterior[degree];
    return probability;
}

float descant_exercise_runner_compute_scale_probability(const DescantExerciseRunner *runner,
                                                        const GPtrArray *assessments)
{
    g_return_val_if_fail(runner != nullptr && assessments != nullptr, 0);
    DescantMean mean_probability = {};
    guint frame_index = 0;
    for (guint i = 0; runner->exercise->kind != DESCANT_EXERCISE_SIREN && i < assessments->len; i++) {
        const DescantAssessment *assessment = assessments->pdata[i];
        for (guint step_index = 0; assessment->transposed_cents == 0 && step_index < assessment->note_count;
             step_index++) {
            const DescantNoteAssessment *note_assessment = &assessment->notes[step_index];
            for (; note_assessment->outcome != DESCANT_NOTE_OUTCOME_MISSED &&
                   frame_index < runner->scale_frames->len;
                 frame_index++) {
                const DescantScaleFrame *frame =
                    &g_array_index(runner->scale_frames, DescantScaleFrame, frame_index);
                if (frame->time_s > note_assessment->sung_note.end_s)
                    break;
                if (frame->time_s >= note_assessment->sung_note.start_s)
                    descant_mean_add(&mean_probability,
                                     compute_step_probability(
                                         frame, descant_exercise_get_step(runner->exercise, step_index)));
            }
        }
    }
    return descant_mean_get(mean_probability);
}
