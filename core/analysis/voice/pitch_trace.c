#include "analysis/voice/pitch_trace.h"

#include "dsp/units.h"

constexpr int MAX_REST_FRAMES = DESCANT_FRAMES_PER_S;
constexpr int REFERENCE_TIMEOUT_FRAMES = 3 * DESCANT_FRAMES_PER_S;
constexpr int MIN_STABLE_FRAMES = 10; /* a shorter pitch does not change the view range */
constexpr int MIN_SPAN_SEMITONES = 15;
constexpr int MAX_SPAN_SEMITONES = 38;

typedef struct {
    float low, high;
} PitchRange;

void descant_pitch_trace_clear(DescantPitchTrace *trace)
{
    g_clear_pointer(&trace->reference, g_array_unref);
    memset(trace, 0, sizeof *trace);
}

static void extend_range(PitchRange *span, float midi)
{
    const PitchRange extended = {MIN(span->low, midi - 1.5f), MAX(span->high, midi + 1.5f)};
    if (extended.high - extended.low <= MAX_SPAN_SEMITONES)
        *span = extended;
}

/* The newest pitches are added first, so that they are visible even if the older ones do not fit. */
static PitchRange compute_required_range(const DescantPitchTrace *trace)
{
    PitchRange span = {INFINITY, -INFINITY};
    float previous_midi = 0;
    for (int age = 0, stable_count = 0; age < DESCANT_PITCH_TRACE_POINTS; age++) {
        const float midi = descant_pitch_trace_get_point(trace, age)->midi;
        stable_count = midi > 0 && fabsf(midi - previous_midi) < 1.5f ? stable_count + 1 : 0;
        previous_midi = midi;
        if (stable_count >= MIN_STABLE_FRAMES)
            extend_range(&span, descant_pitch_trace_get_point(trace, age - MIN_STABLE_FRAMES / 2)->midi);
    }
    for (int age = -DESCANT_PITCH_TRACE_POINTS / 2; trace->reference && age < DESCANT_PITCH_TRACE_POINTS / 2;
         age++)
        if (descant_pitch_trace_get_reference(trace, age) > 0)
            extend_range(&span, descant_pitch_trace_get_reference(trace, age));
    return span;
}

/* Changes the view range only when necessary, because a constantly moving grid is unreadable. */
static void update_view_range(DescantPitchTrace *trace)
{
    const PitchRange required = compute_required_range(trace);
    if (required.low > required.high)
        return;
    const float min_span = fmaxf(ceilf(required.high - required.low) + 1, MIN_SPAN_SEMITONES);
    const float current_span = trace->target_high_midi - trace->target_low_midi;
    const float span = current_span >= min_span && current_span <= min_span + 8 ? current_span : min_span;
    const float centered_low_midi = roundf((required.low + required.high - span) / 2);
    const bool in_view = required.low >= trace->target_low_midi && required.high <= trace->target_high_midi;
    if (in_view && span == current_span)
        return;
    trace->target_low_midi = centered_low_midi;
    trace->target_high_midi = centered_low_midi + span;
    if (trace->high_midi == 0) {
        trace->low_midi = trace->target_low_midi;
        trace->high_midi = trace->target_high_midi;
    }
}

static bool move_toward_target(float *value, float target)
{
    const float distance = target - *value;
    *value = fabsf(distance) < 0.03f ? target : *value + 0.16f * distance;
    return distance != 0;
}

static bool rewind_reference(DescantPitchTrace *trace)
{
    const bool reference_ended =
        trace->reference && trace->point_count - trace->reference_start >= trace->reference->len;
    const bool timed_out =
        trace->rest_frames >= (reference_ended ? MAX_REST_FRAMES : REFERENCE_TIMEOUT_FRAMES);
    if (!trace->reference || !timed_out || trace->reference_start == trace->point_count)
        return false;
    trace->reference_start = trace->point_count;
    update_view_range(trace);
    return true;
}

bool descant_pitch_trace_add_frame(DescantPitchTrace *trace, const DescantAnalysisFrame *frame, bool dimmed)
{
    g_return_val_if_fail(trace != nullptr && frame != nullptr, false);
    const bool voiced = frame->f0_hz > 0;
    const bool waiting =
        trace->point_count == 0 || (trace->reference && trace->reference_start == trace->point_count);
    trace->rest_frames = voiced ? 0 : MIN(trace->rest_frames + 1, REFERENCE_TIMEOUT_FRAMES);
    const bool advances = voiced || (trace->rest_frames <= MAX_REST_FRAMES && !waiting);
    if (advances) {
        const float midi = voiced ? (float)descant_hz_to_midi(frame->f0_hz) : 0;
        trace->points[trace->point_count++ % DESCANT_PITCH_TRACE_POINTS] = (DescantPitchTracePoint){
            frame->index, midi, frame->center_hz > 0 ? (float)descant_hz_to_midi(frame->center_hz) : midi,
            dimmed};
        if (voiced && trace->point_count % 4 == 0)
            update_view_range(trace);
    }
    const bool rewound = rewind_reference(trace);
    const bool low_moved = move_toward_target(&trace->low_midi, trace->target_low_midi);
    const bool high_moved = move_toward_target(&trace->high_midi, trace->target_high_midi);
    return advances || rewound || low_moved || high_moved;
}

void descant_pitch_trace_add_gated_frame(DescantPitchTrace *trace, const DescantAnalysisFrame *frame)
{
    g_return_if_fail(trace != nullptr && frame != nullptr);
    for (gint64 index = trace->point_count - 1;
         index >= MAX(trace->point_count - DESCANT_PITCH_TRACE_POINTS, 0); index--) {
        DescantPitchTracePoint *point = &trace->points[index % DESCANT_PITCH_TRACE_POINTS];
        if (point->index == frame->index)
            point->dimmed = !frame->sung;
        if (point->index <= frame->index)
            return;
    }
}

void descant_pitch_trace_set_reference(DescantPitchTrace *trace, const GArray *f0_hz)
{
    g_return_if_fail(trace != nullptr);
    g_clear_pointer(&trace->reference, g_array_unref);
    if (!f0_hz)
        return;
    g_autoptr(GArray) reference = g_array_new(FALSE, FALSE, sizeof(float));
    for (guint i = 0, rest_frames = MAX_REST_FRAMES; i < f0_hz->len; i++) {
        const float hz = g_array_index(f0_hz, float, i), midi = hz > 0 ? (float)descant_hz_to_midi(hz) : 0;
        rest_frames = hz > 0 ? 0 : rest_frames + 1;
        if (rest_frames <= MAX_REST_FRAMES)
            g_array_append_val(reference, midi);
    }
    if (reference->len > 0)
        trace->reference = g_steal_pointer(&reference);
    trace->reference_start = trace->point_count;
    update_view_range(trace);
    trace->low_midi = trace->target_low_midi;
    trace->high_midi = trace->target_high_midi;
}

float descant_pitch_trace_get_reference(const DescantPitchTrace *trace, int age)
{
    g_return_val_if_fail(trace != nullptr, 0);
    const gint64 index = trace->point_count - 1 - age - trace->reference_start;
    return trace->reference && index >= 0 && index < trace->reference->len
               ? g_array_index(trace->reference, float, index)
               : 0;
}

GArray *descant_pitch_trace_dup_f0_hz(const DescantPitchTrace *trace)
{
    GArray *f0_hz = g_array_sized_new(FALSE, FALSE, sizeof(float), DESCANT_PITCH_TRACE_POINTS);
    for (int age = DESCANT_PITCH_TRACE_POINTS - 1; age >= 0; age--) {
        const float midi = descant_pitch_trace_get_point(trace, age)->midi;
        const float hz = midi > 0 ? (float)descant_midi_to_hz(midi) : 0;
        g_array_append_val(f0_hz, hz);
    }
    return f0_hz;
}
