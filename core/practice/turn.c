#include "practice/turn.h"

#include "dsp/samples.h"
#include "practice/cue.h"

constexpr double reference_note_s = 1;

static double tuned_to_concert_midi(const DescantRunnerOptions *options, double tuned_midi)
{
    return descant_hz_to_midi(descant_tuned_midi_to_hz(&options->notation, tuned_midi));
}

double descant_turn_compute_cue_length_s(const DescantExercise *exercise, const DescantRunnerOptions *options,
                                         DescantPhrase phrase)
{
    g_return_val_if_fail(exercise != nullptr && options != nullptr, 0);
    const double length_s = phrase.beats * 60 / options->tempo_bpm;
    if (options->sing_along)
        return phrase.first_step == 0 && !exercise->samples ? reference_note_s : 0;
    if (exercise->samples)
        return descant_samples_to_seconds(exercise->samples->len);
    return phrase.step_count == 1 ? MIN(length_s, reference_note_s) : length_s;
}

/* Returns the number of @tones written. */
static size_t write_phrase_tones(const DescantExercise *exercise, const DescantRunnerOptions *options,
                                 const DescantTurn *turn, DescantSpan span, DescantTone *tones)
{
    const double beat_s = (span.end_s - span.start_s) / turn->phrase.beats;
    const bool is_slide = exercise->kind == DESCANT_EXERCISE_SIREN;
    for (guint i = 0; i < turn->phrase.step_count; i++) {
        const DescantStep *step = descant_exercise_get_step(exercise, turn->phrase.first_step + i);
        const DescantStep *next = is_slide && i + 1 < turn->phrase.step_count ? step + 1 : step;
        tones[i] = (DescantTone){is_slide ? DESCANT_TONE_SUSTAINED : DESCANT_TONE_PIANO,
                                 span.start_s + step->start_beats * beat_s, step->beats * beat_s,
                                 tuned_to_concert_midi(options, turn->tonic_midi + (double)step->semitones),
                                 tuned_to_concert_midi(options, turn->tonic_midi + (double)next->semitones)};
    }
    return turn->phrase.step_count;
}

/* Returns: (transfer full) */
static DescantSource *create_delayed_source(GArray *samples, double delay_s)
{
    g_autoptr(GArray) delayed = descant_samples_new(descant_seconds_to_samples(delay_s));
    return descant_source_new_for_samples(g_array_append_vals(delayed, samples->data, samples->len));
}

DescantSource *descant_turn_new_cue(const DescantExercise *exercise, const DescantRunnerOptions *options,
                                    const DescantTurn *turn)
{
    g_return_val_if_fail(exercise != nullptr && options != nullptr && turn != nullptr, nullptr);
    const double lead_s = options->sing_along ? turn->start_s - turn->cue_start_s : 0;
    if (exercise->samples)
        return create_delayed_source(exercise->samples, lead_s);

    const DescantSpan span = {lead_s, lead_s + (options->sing_along ? turn->length_s : turn->cue_length_s)};
    DescantTone tones[DESCANT_MAX_STEPS + 2];
    size_t tone_count = write_phrase_tones(exercise, options, turn, span, tones);
    if (options->sing_along && turn->cue_length_s > 0)
        tones[tone_count++] = (DescantTone){DESCANT_TONE_PIANO, 0, turn->cue_length_s, tones[0].midi, 0};
    const double tonic = tuned_to_concert_midi(options, turn->tonic_midi);
    constexpr double max_drone_s = 3600; /* it sounds until the next cue replaces it */
    if (options->drone)
        tones[tone_count++] = (DescantTone){DESCANT_TONE_DRONE, 0, max_drone_s, tonic, tonic};
    return descant_cue_new(tones, tone_count);
}

float descant_turn_compute_target_midi(const DescantExercise *exercise, const DescantTurn *turn, double beats,
                                       guint *step_index)
{
    g_return_val_if_fail(exercise != nullptr && turn != nullptr, 0);
    const guint last_step = turn->phrase.first_step + turn->phrase.step_count - 1;
    const DescantStep *current_step = descant_exercise_get_step(exercise, turn->phrase.first_step);
    for (*step_index = turn->phrase.first_step;
         *step_index < last_step && beats >= current_step->start_beats + current_step->beats; current_step++)
        ++*step_index;
    const double fraction = CLAMP((beats - current_step->start_beats) / current_step->beats, 0, 1);
    const bool is_slide = exercise->kind == DESCANT_EXERCISE_SIREN && *step_index < last_step;
    return (float)turn->tonic_midi + current_step->semitones +
           (is_slide ? (float)fraction * (current_step[1].semitones - current_step->semitones) : 0);
}
