/* A causal filter that removes vibrato from the pitch and resets at a note change. */
#pragma once

constexpr int DESCANT_CENTER_LINE_FRAMES = 36;

/* Zero-initialize. */
typedef struct {
    float midi[DESCANT_CENTER_LINE_FRAMES]; /* the newest first */
    int count;
    int glide_direction; /* sign of a note change in progress, or 0 */
} DescantCenterLine;

/* @f0_hz: the next frame's pitch, or 0 if unvoiced. Returns the center pitch in Hz, or 0. */
float descant_center_line_add_pitch(DescantCenterLine *line, float f0_hz);
