#include "practice/range.h"

#include "dsp/units.h"

constexpr int SETTLING_FRAMES = 10;
constexpr int MIN_SUSTAIN_FRAMES = 30;
constexpr int MIN_RANGE_SEMITONES = 7;
constexpr int DEFAULT_KEY_COUNT = 5;
constexpr int MIDDLE_C_MIDI = 60;

void descant_range_finder_add_frame(DescantRangeFinder *finder, const DescantAnalysisFrame *frame)
{
    g_return_if_fail(finder != nullptr && frame != nullptr);
    const float midi = frame->sung && frame->center_hz > 0 ? (float)descant_hz_to_midi(frame->center_hz) : 0;
    finder->continuous_frame_count =
        midi > 0 && fabsf(midi - finder->last_midi) < 2 ? finder->continuous_frame_count + 1 : 0;
    finder->last_midi = midi;
    const long index = lroundf(midi) - DESCANT_MIN_MIDI;
    if (finder->continuous_frame_count >= SETTLING_FRAMES && index >= 0 && index < DESCANT_SEMITONE_COUNT)
        finder->frame_counts[index]++;
}

/* Sums adjacent bins, because a pitch between two semitones is split across both. */
static float find_range_limit(const DescantRangeFinder *finder, int start_index, int direction)
{
    for (int index = start_index; index + direction >= 0 && index + direction < DESCANT_SEMITONE_COUNT;
         index += direction) {
        const guint frame_count = finder->frame_counts[index];
        if (frame_count >= MIN_SUSTAIN_FRAMES / 2 &&
            frame_count + finder->frame_counts[index + direction] >= MIN_SUSTAIN_FRAMES)
            return (float)(index + DESCANT_MIN_MIDI);
    }
    return NAN;
}

DescantVoiceRange descant_range_finder_get_full_range(const DescantRangeFinder *finder)
{
    const float low_midi = find_range_limit(finder, 0, 1),
                high_midi = find_range_limit(finder, DESCANT_SEMITONE_COUNT - 1, -1);
    return (DescantVoiceRange){fminf(low_midi, high_midi), fmaxf(low_midi, high_midi)};
}

DescantVoiceRange descant_range_compute_comfortable(DescantVoiceRange full_range)
{
    const float span_semitones = full_range.high_midi - full_range.low_midi;
    if (!(span_semitones >= MIN_RANGE_SEMITONES))
        return DESCANT_RANGE_UNKNOWN;
    const float margin_semitones = span_semitones >= 20 ? 2 : span_semitones >= 14 ? 1 : 0;
    return (DescantVoiceRange){full_range.low_midi + margin_semitones,
                               full_range.high_midi - margin_semitones};
}

int descant_range_clamp_tonic(const DescantExercise *exercise, int tonic_midi)
{
    int min_semitones, max_semitones;
    descant_exercise_get_pitch_range(exercise, &min_semitones, &max_semitones);
    return CLAMP(tonic_midi, DESCANT_MIN_MIDI - min_semitones, DESCANT_MAX_MIDI - max_semitones);
}

int descant_range_choose_tonic(DescantVoiceRange range, float comfortable_midi,
                               const DescantExercise *exercise, bool transposes_up)
{
    g_return_val_if_fail(exercise != nullptr, 0);
    int min_semitones, max_semitones;
    descant_exercise_get_pitch_range(exercise, &min_semitones, &max_semitones);
    if (exercise->tonic_midi)
        return exercise->tonic_midi;
    float min_midi = (float)(MIDDLE_C_MIDI + min_semitones);
    if (!isnan(range.low_midi)) {
        const float unused_semitones =
            range.high_midi - range.low_midi - (float)(max_semitones - min_semitones);
        min_midi = range.low_midi + (unused_semitones < 0 ? unused_semitones / 2
                                     : transposes_up      ? fminf(unused_semitones / 4, 2)
                                                          : unused_semitones * 0.4f);
    } else if (!isnan(comfortable_midi)) {
        /* A self-selected comfortable pitch is typically near the bottom of the range. */
        min_midi = comfortable_midi - fminf((float)(max_semitones - min_semitones) / 4, 3);
    }
    return descant_range_clamp_tonic(exercise, (int)lroundf(min_midi) - min_semitones);
}

guint descant_range_count_keys(DescantVoiceRange range, const DescantExercise *exercise, int tonic_midi)
{
    int min_semitones, max_semitones;
    descant_exercise_get_pitch_range(exercise, &min_semitones, &max_semitones);
    const int max_midi = tonic_midi + max_semitones;
    const int limit_midi =
        isnan(range.high_midi) ? max_midi + DEFAULT_KEY_COUNT - 1 : (int)lroundf(range.high_midi);
    return (guint)MAX(MIN(limit_midi, DESCANT_MAX_MIDI) - max_midi + 1, 1);
}
