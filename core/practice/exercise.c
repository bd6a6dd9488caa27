#include "practice/exercise.h"

#include <math.h>

DescantExercise *descant_exercise_new(const char *name, const char *title)
{
    DescantExercise *exercise = g_new(DescantExercise, 1);
    *exercise = (DescantExercise){
        .name = g_strdup(name),
        .title = g_strdup(title),
        .tempo_bpm = 60,
        .steps = g_array_new(FALSE, FALSE, sizeof(DescantStep)),
    };
    return exercise;
}

void descant_exercise_free(DescantExercise *exercise)
{
    g_free(exercise->name);
    g_free(exercise->title);
    g_free(exercise->instructions);
    g_free(exercise->vowel);
    g_array_unref(exercise->steps);
    g_clear_pointer(&exercise->samples, g_array_unref);
    g_clear_pointer(&exercise->pitch_contour, g_array_unref);
    g_free(exercise);
}

DescantExercise *descant_exercise_create_excerpt(const DescantExercise *exercise, guint first_step,
                                                 guint step_count)
{
    g_return_val_if_fail(exercise != nullptr, nullptr);
    DescantExercise *excerpt = descant_exercise_new(exercise->name, exercise->title);
    excerpt->instructions = g_strdup(exercise->instructions);
    excerpt->vowel = g_strdup(exercise->vowel);
    excerpt->kind = exercise->kind;
    excerpt->tempo_bpm = exercise->tempo_bpm;
    excerpt->tonic_midi = exercise->tonic_midi;
    excerpt->transposes_up = exercise->transposes_up;
    const DescantStep *start_step = descant_exercise_get_step(exercise, first_step);
    for (guint i = first_step; i < first_step + step_count; i++) {
        DescantStep step = *descant_exercise_get_step(exercise, i);
        if (step.phrase_index == start_step->phrase_index)
            step.start_beats -= start_step->start_beats;
        step.phrase_index -= start_step->phrase_index;
        g_array_append_val(excerpt->steps, step);
    }
    return excerpt;
}

guint descant_exercise_count_phrases(const DescantExercise *exercise)
{
    g_return_val_if_fail(exercise != nullptr, 0);
    return descant_exercise_get_step(exercise, exercise->steps->len - 1)->phrase_index + 1;
}

DescantPhrase descant_exercise_get_phrase(const DescantExercise *exercise, guint phrase_index)
{
    g_return_val_if_fail(exercise != nullptr, (DescantPhrase){});
    DescantPhrase phrase = {};
    for (guint i = 0; i < exercise->steps->len; i++) {
        const DescantStep *step = descant_exercise_get_step(exercise, i);
        phrase.first_step += step->phrase_index < phrase_index;
        if (step->phrase_index == phrase_index) {
            phrase.step_count++;
            phrase.beats = step->start_beats + step->beats;
        }
    }
    return phrase;
}

void descant_exercise_get_pitch_range(const DescantExercise *exercise, int *min_semitones, int *max_semitones)
{
    g_return_if_fail(exercise != nullptr);
    *min_semitones = G_MAXINT;
    *max_semitones = G_MININT;
    for (guint i = 0; i < exercise->steps->len; i++) {
        const int semitones = (int)lroundf(descant_exercise_get_step(exercise, i)->semitones);
        *min_semitones = MIN(*min_semitones, semitones);
        *max_semitones = MAX(*max_semitones, semitones);
    }
}
