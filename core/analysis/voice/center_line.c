#include "analysis/voice/center_line.h"

#include <glib.h>
#include <string.h>

#include "dsp/units.h"

/* Two cascaded moving means have nulls at 5 and 6.25 Hz, and strongly attenuate the frequencies
 * between and above. */
constexpr int SHORT_MEAN_FRAMES = 16;
constexpr int LONG_MEAN_FRAMES = 20;
/* A note change takes a few frames, which are excluded from the previous note's range. */
constexpr int TRANSITION_FRAMES = 4;

typedef struct {
    float low, high;
} Range;

static Range compute_range(const float *midi, int count)
{
    Range range = {midi[0], midi[0]};
    for (int i = 1; i < count; i++)
        range = (Range){MIN(range.low, midi[i]), MAX(range.high, midi[i])};
    return range;
}

static int detect_leap_direction(const DescantCenterLine *line, float midi)
{
    const int skipped_count = MIN(TRANSITION_FRAMES, line->count - 1);
    const Range range = compute_range(line->midi + skipped_count, line->count - skipped_count);
    /* Before one full cycle, the observed range may underestimate a wide vibrato. */
    const float margin_semitones =
        line->count < LONG_MEAN_FRAMES ? MAX(2.5f - (range.high - range.low), 0.6f) : 0.6f;
    return (midi > range.high + margin_semitones) - (midi < range.low - margin_semitones);
}

static float compute_cascaded_mean(const float *midi)
{
    const int length = SHORT_MEAN_FRAMES + LONG_MEAN_FRAMES - 1;
    float sum = 0;
    for (int i = 0; i < length; i++)
        sum += (midi[i] - midi[0]) * (float)MIN(MIN(i + 1, length - i), SHORT_MEAN_FRAMES);
    return midi[0] + sum / (SHORT_MEAN_FRAMES * LONG_MEAN_FRAMES);
}

float descant_center_line_add_pitch(DescantCenterLine *line, float f0_hz)
{
    g_return_val_if_fail(line != nullptr, 0);
    constexpr float glide_semitones_per_frame = 0.04f;
    if (f0_hz <= 0) {
        line->count = line->glide_direction = 0;
        return 0;
    }
    const float midi = (float)descant_hz_to_midi(f0_hz);
    if (line->count > 0 && line->glide_direction == 0)
        line->glide_direction = detect_leap_direction(line, midi);
    else if ((float)line->glide_direction * (midi - line->midi[0]) < glide_semitones_per_frame)
        line->glide_direction = 0;

    memmove(line->midi + 1, line->midi, sizeof line->midi - sizeof midi);
    line->midi[0] = midi;
    line->count = line->glide_direction ? 1 : MIN(line->count + 1, DESCANT_CENTER_LINE_FRAMES);
    if (line->count == DESCANT_CENTER_LINE_FRAMES)
        return (float)descant_midi_to_hz(compute_cascaded_mean(line->midi));
    const Range range = compute_range(line->midi, MIN(line->count, LONG_MEAN_FRAMES));
    return (float)descant_midi_to_hz((range.low + range.high) / 2);
}
