/* The last 8 s of pitch. A rest is shortened to 1 s, so that the previous phrase stays visible. */
#pragma once

#include "analysis/analysis_frame.h"

constexpr int DESCANT_PITCH_TRACE_POINTS = 8 * DESCANT_FRAMES_PER_S;

typedef struct {
    gint64 index;
    float midi, center_midi; /* sounding pitches; 0 for none */
    bool dimmed;             /* not singing */
} DescantPitchTracePoint;

/* Zero-initialize. */
typedef struct {
    DescantPitchTracePoint points[DESCANT_PITCH_TRACE_POINTS]; /* ring buffer */
    gint64 point_count;                                        /* total points added */
    int rest_frames;
    /* The visible pitch range: its target and its current, animated value. 0 until there is a pitch. */
    float target_low_midi, target_high_midi, low_midi, high_midi;
    GArray *reference;      /* (element-type float) (owned) (nullable): one sounding pitch per point */
    gint64 reference_start; /* index of the point at which the reference begins */
} DescantPitchTrace;

void descant_pitch_trace_clear(DescantPitchTrace *trace);

/* @dimmed applies until the gate classifies the frame. Returns whether the trace needs a redraw. */
bool descant_pitch_trace_add_frame(DescantPitchTrace *trace, const DescantAnalysisFrame *frame, bool dimmed);
void descant_pitch_trace_add_gated_frame(DescantPitchTrace *trace, const DescantAnalysisFrame *frame);

/* @age is 0 for the newest. Returns: (transfer none) */
static inline const DescantPitchTracePoint *descant_pitch_trace_get_point(const DescantPitchTrace *trace,
                                                                          int age)
{
    return &trace->points[(trace->point_count + DESCANT_PITCH_TRACE_POINTS - 1 - age) %
                          DESCANT_PITCH_TRACE_POINTS];
}

/* The reference is aligned to the current point, starts to scroll with the singer's next phrase, and is
 * rewound when it ends or the singer stops. @f0_hz: (element-type float) (nullable): one value per frame. */
void descant_pitch_trace_set_reference(DescantPitchTrace *trace, const GArray *f0_hz);
/* Returns the reference pitch at @age, which is negative for future points; 0 for none. */
float descant_pitch_trace_get_reference(const DescantPitchTrace *trace, int age);

/* Returns: (transfer full) (element-type float): the trace's pitches, for use as a reference. */
[[nodiscard]] GArray *descant_pitch_trace_dup_f0_hz(const DescantPitchTrace *trace);
