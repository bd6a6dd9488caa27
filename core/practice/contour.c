#include "practice/contour.h"

#include "analysis/voice/note_measurement.h"
#include "dsp/units.h"
#include "dsp/vector.h"

constexpr int MIN_NOTE_FRAMES = 10;
constexpr int SMOOTHING_FRAMES = 19; /* about one vibrato period */
constexpr int BREAK_FRAMES = 6;
constexpr int SLIDE_END_FRAMES = 70;
constexpr int MIN_UNGATED_SLIDE_FRAMES = 80; /* longer than speech stays voiced */
constexpr int SWELL_SEGMENT_COUNT = 8;

constexpr float min_reversal_semitones = 2.5f;

static const DescantAnalysisFrame *get_frame(const GArray *frames, guint frame_index)
{
    return &g_array_index(frames, DescantAnalysisFrame, frame_index);
}

static bool is_voiced(const DescantAnalysisFrame *frame)
{
    return frame->f0_hz > 0;
}

static float get_frame_midi(const DescantAnalysisFrame *frame)
{
    return (float)descant_hz_to_midi(frame->f0_hz);
}

/* Returns the index of the first frame at or after @time_s, or frames->len. */
static guint find_frame_index(const GArray *frames, double time_s)
{
    guint low = 0, high = frames->len;
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (descant_frame_index_to_seconds(get_frame(frames, middle)->index) < time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const DescantAnalysisFrame *descant_contour_get_frames(const GArray *frames, DescantSpan span, size_t *count)
{
    g_return_val_if_fail(frames != nullptr && count != nullptr, nullptr);
    const guint first = find_frame_index(frames, span.start_s), end = find_frame_index(frames, span.end_s);
    *count = end - MIN(first, end);
    return *count > 0 ? get_frame(frames, first) : nullptr;
}

bool descant_contour_measure_note(const GArray *frames, DescantSpan span, DescantSungNote *note)
{
    guint first = find_frame_index(frames, span.start_s), end = find_frame_index(frames, span.end_s);
    while (first < end && !is_voiced(get_frame(frames, first)))
        first++;
    while (first < end && !is_voiced(get_frame(frames, end - 1)))
        end--;
    if (first + MIN_NOTE_FRAMES > end)
        return false;
    const bool is_legato = first > 0 && is_voiced(get_frame(frames, first - 1));
    g_autofree float *scratch = g_new(float, (end - first) * DESCANT_NOTE_SCRATCH_PER_FRAME);
    *note = descant_measure_note_with_scratch(get_frame(frames, first), end - first, is_legato, scratch);
    if (end < frames->len && is_voiced(get_frame(frames, end)))
        note->fall_cents = NAN;
    return true;
}

/* NaN unless more than 3/4 of the SMOOTHING_FRAMES around @frame_index are voiced. */
static float compute_median_midi(const GArray *frames, guint frame_index)
{
    float midi[SMOOTHING_FRAMES];
    size_t count = 0;
    const guint end = MIN(frame_index + SMOOTHING_FRAMES / 2 + 1, frames->len);
    for (guint i = frame_index - MIN(frame_index, SMOOTHING_FRAMES / 2); i < end; i++)
        if (is_voiced(get_frame(frames, i)))
            midi[count++] = get_frame_midi(get_frame(frames, i));
    return count > SMOOTHING_FRAMES * 3 / 4 ? descant_compute_quantile(midi, count, 0.5f) : NAN;
}

typedef struct {
    GArray *extrema;
    DescantSungNote minimum, maximum; /* since the last reversal; midi is NaN before the first voiced frame */
    int direction;                    /* 1 rising, -1 falling, 0 undetermined */
} ExtremumTracker;

static void end_slide(ExtremumTracker *tracker)
{
    if (!isnan(tracker->minimum.midi))
        g_array_append_vals(tracker->extrema, tracker->direction > 0 ? &tracker->maximum : &tracker->minimum,
                            1);
    *tracker = (ExtremumTracker){tracker->extrema, {.midi = NAN}, {.midi = NAN}, 0};
}

static void update_extrema(ExtremumTracker *tracker, DescantSungNote point)
{
    if (!(point.midi >= tracker->minimum.midi))
        tracker->minimum = point;
    if (!(point.midi <= tracker->maximum.midi))
        tracker->maximum = point;
    const int direction =
        tracker->direction <= 0 && point.midi > tracker->minimum.midi + min_reversal_semitones   ? 1
        : tracker->direction >= 0 && point.midi < tracker->maximum.midi - min_reversal_semitones ? -1
                                                                                                 : 0;
    if (direction != 0) {
        g_array_append_vals(tracker->extrema, direction > 0 ? &tracker->minimum : &tracker->maximum, 1);
        *tracker = (ExtremumTracker){tracker->extrema, point, point, direction};
    }
}

/* Sets @end to the end of the voiced run from @first. Returns whether the gate accepted any of the run, or
 * it is too long and too wide in pitch for speech or for one note of an instrument. */
static bool is_sung_run(const GArray *frames, guint first, guint *end)
{
    bool has_sung_frame = false;
    float low_midi = INFINITY, high_midi = -INFINITY;
    for (*end = first; *end < frames->len && is_voiced(get_frame(frames, *end)); ++*end) {
        has_sung_frame |= get_frame(frames, *end)->sung;
        low_midi = fminf(low_midi, compute_median_midi(frames, *end));
        high_midi = fmaxf(high_midi, compute_median_midi(frames, *end));
    }
    return has_sung_frame ||
           (*end - first >= MIN_UNGATED_SLIDE_FRAMES && high_midi - low_midi > min_reversal_semitones);
}

/* Returns a note that has only its times and pitch. */
static DescantSungNote make_point(double time_s, float midi)
{
    return (DescantSungNote){.start_s = time_s - 0.1,
                             .end_s = time_s + 0.1,
                             .midi = midi,
                             .unsteadiness_cents = NAN,
                             .scoop_cents = NAN,
                             .fall_cents = NAN,
                             .drift_cents = NAN,
                             .vibrato_hz = NAN,
                             .vibrato_cents = NAN,
                             .vibrato_regularity = NAN,
                             .level_db = NAN,
                             .hnr_db = NAN,
                             .ring_db = NAN,
                             .formant_hz = {NAN, NAN, NAN}};
}

GArray *descant_contour_find_extrema(const GArray *frames, DescantSpan span)
{
    ExtremumTracker tracker = {
        g_array_new(FALSE, FALSE, sizeof(DescantSungNote)), {.midi = NAN}, {.midi = NAN}, 0};
    const guint end = find_frame_index(frames, span.end_s);
    guint run_end = 0;
    bool is_sung = false;
    for (guint i = find_frame_index(frames, span.start_s), silent_frame_count = 0; i < end; i++) {
        if (i >= run_end)
            is_sung = is_sung_run(frames, i, &run_end);
        const float midi = is_sung ? compute_median_midi(frames, i) : NAN;
        const double time_s = descant_frame_index_to_seconds(get_frame(frames, i)->index);
        silent_frame_count = isnan(midi) ? silent_frame_count + 1 : 0;
        if (silent_frame_count == SLIDE_END_FRAMES)
            end_slide(&tracker);
        else if (silent_frame_count == 0)
            update_extrema(&tracker, make_point(time_s, midi));
    }
    end_slide(&tracker);
    return tracker.extrema;
}

float descant_contour_find_break(const GArray *frames, DescantSpan span)
{
    constexpr float jump_semitones = 2.5f;
    float recent_midi[5] = {NAN, NAN, NAN, NAN, NAN}; /* newest first */
    const guint end = find_frame_index(frames, span.end_s);
    for (guint i = find_frame_index(frames, span.start_s), silent_frame_count = 0; i < end; i++) {
        silent_frame_count = is_voiced(get_frame(frames, i)) ? 0 : silent_frame_count + 1;
        if (silent_frame_count == BREAK_FRAMES && !isnan(recent_midi[0]))
            return recent_midi[0];
        const float midi = silent_frame_count == 0 ? compute_median_midi(frames, i) : NAN;
        if (isnan(midi))
            continue;
        if (fabsf(midi - recent_midi[G_N_ELEMENTS(recent_midi) - 1]) > jump_semitones)
            return recent_midi[G_N_ELEMENTS(recent_midi) - 1];
        memmove(recent_midi + 1, recent_midi, sizeof recent_midi - sizeof *recent_midi);
        recent_midi[0] = midi;
    }
    return NAN;
}

DescantSwell descant_contour_measure_swell(const GArray *frames, DescantSpan span)
{
    DescantSungNote segments[SWELL_SEGMENT_COUNT];
    const double segment_s = (span.end_s - span.start_s) / SWELL_SEGMENT_COUNT;
    int peak_index = 0;
    for (int i = 0; i < SWELL_SEGMENT_COUNT; i++) {
        const DescantSpan segment = {span.start_s + i * segment_s, span.start_s + (i + 1) * segment_s};
        if (!descant_contour_measure_note(frames, segment, &segments[i]))
            return (DescantSwell){NAN, NAN, NAN};
        if (segments[i].level_db > segments[peak_index].level_db)
            peak_index = i;
    }
    const DescantSungNote *first = &segments[0], *peak = &segments[peak_index],
                          *last = &segments[SWELL_SEGMENT_COUNT - 1];
    return (DescantSwell){peak->level_db - first->level_db, peak->level_db - last->level_db,
                          100 * (peak->midi - (first->midi + last->midi) / 2)};
}
