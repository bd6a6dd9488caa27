#include "analysis/voice/note_measurement.h"

#include <string.h>

#include "analysis/voice/vibrato.h"
#include "dsp/units.h"
#include "dsp/vector.h"

/* Maximum lengths excluded as attack and release. */
constexpr int MAX_ATTACK_FRAMES = 25;
constexpr int MAX_RELEASE_FRAMES = 12;
constexpr int STRAIGHT_SMOOTHING_FRAMES = 5;
/* With fewer frames between its slides, a note's mode is less reliable than its median. */
constexpr int MIN_SUSTAIN_FRAMES = 25;
constexpr int MIN_TREND_FRAMES = 15;
constexpr int EDGE_FRAMES = 5;
constexpr float MIN_SLIDE_SEMITONES_PER_FRAME = 0.015f;

/* Replaces dropouts and octave errors with the adjacent pitch. Returns the median. */
static float extract_pitch_contour(const DescantAnalysisFrame *frames, size_t count, float *midi,
                                   float *scratch)
{
    /* A wide slide also gets far from the median, but without a jump. */
    constexpr float outlier_semitones = 6;
    constexpr float jump_semitones = 3;
    for (size_t i = 0; i < count; i++)
        midi[i] = frames[i].f0_hz > 0 ? (float)descant_hz_to_midi(frames[i].f0_hz) : midi[i - 1];
    const float median = descant_compute_quantile(memcpy(scratch, midi, count * sizeof *midi), count, 0.5f);
    size_t anchor = 0;
    for (size_t i = 1; i < count; i++)
        anchor = fabsf(midi[i] - median) < fabsf(midi[anchor] - median) ? i : anchor;
    for (ptrdiff_t step = -1; step <= 1; step += 2)
        for (ptrdiff_t i = (ptrdiff_t)anchor + step; i >= 0 && i < (ptrdiff_t)count; i += step)
            if (fabsf(midi[i] - median) > outlier_semitones &&
                fabsf(midi[i] - midi[i - step]) > jump_semitones)
                midi[i] = midi[i - step];
    return median;
}

/* Returns the pitch with the greatest kernel density. Unlike @median, a long slide does not move it. */
DESCANT_VECTORIZED static float find_mode(const float *midi, size_t count, float median,
                                          float radius_semitones)
{
    constexpr int step_count = 16;
    constexpr float step_semitones = 0.2f;
    const float inverse_square_radius = 1 / (radius_semitones * radius_semitones);
    float mode = median, max_density = 0;
    for (int step = -step_count; step <= step_count; step++) {
        const float center = median + (float)step * step_semitones;
        float density = 0;
#pragma omp simd reduction(+ : density)
        for (size_t i = 0; i < count; i++)
            density += MAX(1 - (midi[i] - center) * (midi[i] - center) * inverse_square_radius, 0);
        mode = density > max_density ? center : mode;
        max_density = MAX(density, max_density);
    }
    return mode;
}

/* Counts the frames from @edge, in direction @step, until the pitch is within @radius_semitones of @mode.
 * Returns 0 if they move so slowly that they are drift. */
static size_t count_slide_frames(const float *edge, ptrdiff_t step, size_t count, float mode,
                                 float radius_semitones)
{
    const float *midi = edge;
    size_t slide_count = 0;
    for (; slide_count < count && fabsf(*midi - mode) > radius_semitones; midi += step)
        slide_count++;
    return slide_count < count && fabsf(*midi - *edge) >= MIN_SLIDE_SEMITONES_PER_FRAME * (float)slide_count
               ? slide_count
               : 0;
}

/* Returns the frames between the attack and the release, which include any slide. */
static DescantFrameRange find_sustain(const float *midi, size_t count, float median, float vibrato_cents,
                                      float *scratch)
{
    constexpr float tolerance_semitones = 0.2f;
    const float extent_semitones = isnan(vibrato_cents) ? 0 : vibrato_cents / 100;
    const float mode = find_mode(midi, count, median, 0.7f + 2 * extent_semitones);
    size_t skipped_count = count_slide_frames(midi, 1, count, mode, 0.5f + extent_semitones);
    const size_t fall_count = count_slide_frames(midi + count - 1, -1, count, mode, 0.5f + extent_semitones);
    if (skipped_count + fall_count + MIN_SUSTAIN_FRAMES <= count)
        count -= skipped_count + fall_count;
    else
        skipped_count = 0;
    midi += skipped_count;

    const float center = descant_compute_quantile(memcpy(scratch, midi, count * sizeof *midi), count, 0.5f);
    size_t first = 0, end = count;
    while (first < MIN(count / 3, MAX_ATTACK_FRAMES) && fabsf(midi[first] - center) > tolerance_semitones)
        first++;
    while (count - end < MIN(count / 4, MAX_RELEASE_FRAMES) &&
           fabsf(midi[end - 1] - center) > tolerance_semitones)
        end--;
    return (DescantFrameRange){(gint64)(skipped_count + first), end - first};
}

/* A moving mean over @width frames, which may be fractional. Returns the number of values written. */
static size_t compute_moving_mean(const float *midi, size_t count, float width, float *center_line)
{
    const size_t integer_width = MIN((size_t)width, count - 1);
    const float fractional_width = integer_width == (size_t)width ? width - (float)integer_width : 1;
    double sum = 0;
    for (size_t i = 0; i < integer_width; i++)
        sum += midi[i];
    for (size_t i = 0; i + integer_width < count; i++) {
        center_line[i] = (float)((sum + fractional_width * midi[i + integer_width]) /
                                 ((float)integer_width + fractional_width));
        sum += midi[i + integer_width] - midi[i];
    }
    return count - integer_width;
}

static void measure_trend(const float *center_line, size_t count, size_t sustain_frames,
                          DescantSungNote *note)
{
    double mean = 0, moment = 0, variance = 0;
    const double n = (double)count, middle = (n - 1) / 2, index_variance = (n * n - 1) / 12;
    for (size_t i = 0; i < count; i++)
        mean += center_line[i] / n;
    for (size_t i = 0; i < count; i++) {
        moment += ((double)i - middle) * (center_line[i] - mean) / n;
        variance += (center_line[i] - mean) * (center_line[i] - mean) / n;
    }
    const double slope = moment / index_variance;
    note->drift_cents = (float)(100 * slope * (double)sustain_frames);
    note->unsteadiness_cents = (float)(100 * sqrt(MAX(variance - slope * moment, 0)));
}

/* Returns how far EDGE_FRAMES of @midi lie below the center pitch, or 0 if it is within the vibrato extent.
 */
static float measure_edge_cents(const float *midi, const DescantSungNote *note)
{
    float edge[EDGE_FRAMES];
    const float cents =
        100 * (note->midi - descant_compute_quantile(memcpy(edge, midi, sizeof edge), EDGE_FRAMES, 0.5f));
    return fabsf(cents) <= note->vibrato_cents ? 0 : cents;
}

/* Returns the median of the field at @offset, or NaN unless it is finite in most frames. */
static float compute_field_median(const DescantAnalysisFrame *frames, size_t count, size_t offset,
                                  float *scratch)
{
    size_t finite_count = 0;
    for (size_t i = 0; i < count; i++) {
        scratch[finite_count] = G_STRUCT_MEMBER(float, &frames[i], offset);
        finite_count += isfinite(scratch[finite_count]);
    }
    return 2 * finite_count > count ? descant_compute_quantile(scratch, finite_count, 0.5f) : NAN;
}

DescantSungNote descant_measure_note_with_scratch(const DescantAnalysisFrame *frames, size_t count,
                                                  bool legato, float *scratch)
{
    g_return_val_if_fail(frames != nullptr, (DescantSungNote){});
    for (; count > 0 && frames->f0_hz == 0; frames++)
        count--;
    while (count > 0 && frames[count - 1].f0_hz == 0)
        count--;
    if (count == 0)
        return (DescantSungNote){.midi = NAN};
    float *midi = scratch + (DESCANT_NOTE_SCRATCH_PER_FRAME - 1) * count;
    const float median = extract_pitch_contour(frames, count, midi, scratch);
    const DescantVibrato vibrato = descant_measure_vibrato(midi, count, scratch);
    DescantSungNote note = {
        .start_s = descant_frame_index_to_seconds(frames[0].index),
        .end_s = descant_frame_index_to_seconds(frames[count - 1].index + 1),
        .unsteadiness_cents = NAN,
        .drift_cents = NAN,
        .vibrato_hz = vibrato.rate_hz,
        .vibrato_cents = vibrato.extent_cents,
        .vibrato_regularity = vibrato.regularity,
        .level_db = compute_field_median(frames, count, offsetof(DescantAnalysisFrame, level_db), scratch),
        .hnr_db = compute_field_median(frames, count, offsetof(DescantAnalysisFrame, hnr_db), scratch),
        .ring_db = compute_field_median(frames, count, offsetof(DescantAnalysisFrame, ring_db), scratch),
    };
    for (size_t i = 0; i < DESCANT_FORMANT_COUNT; i++)
        note.formant_hz[i] = compute_field_median(
            frames, count, offsetof(DescantAnalysisFrame, formant_hz) + i * sizeof(float), scratch);

    const DescantFrameRange sustain = find_sustain(midi, count, median, vibrato.extent_cents, scratch);
    const float width =
        isnan(vibrato.rate_hz) ? STRAIGHT_SMOOTHING_FRAMES : DESCANT_FRAMES_PER_S / vibrato.rate_hz;
    const size_t center_line_length =
        compute_moving_mean(midi + sustain.first, sustain.count, width, scratch);
    if (center_line_length >= MIN_TREND_FRAMES)
        measure_trend(scratch, center_line_length, sustain.count, &note);
    note.midi = descant_compute_quantile(scratch, center_line_length, 0.5f);
    note.scoop_cents = legato || count < 3 * EDGE_FRAMES ? NAN : measure_edge_cents(midi, &note);
    note.fall_cents = count < 3 * EDGE_FRAMES ? NAN : measure_edge_cents(midi + count - EDGE_FRAMES, &note);
    return note;
}

DescantSungNote descant_measure_note(const DescantAnalysisFrame *frames, size_t count)
{
    g_autofree float *scratch = g_new(float, DESCANT_NOTE_SCRATCH_PER_FRAME *count);
    return descant_measure_note_with_scratch(frames, count, false, scratch);
}
