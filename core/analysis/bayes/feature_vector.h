/* Layout of the feature vector from which a classifier selects its inputs: two named columns, then levels
 * on a log-frequency axis. */
#pragma once

#include <glib.h>
#include <math.h>

enum {
    DESCANT_COLUMN_PITCH,   /* in semitones: a MIDI pitch, or for the scale model the interval above do */
    DESCANT_COLUMN_VIBRATO, /* see DescantClassifierFrame */
    DESCANT_FIRST_LEVEL_COLUMN,
    /* Feature vector length for built-in and user models. */
    DESCANT_FEATURE_COLUMNS = 48,
};

typedef struct {
    float low_hz, steps_per_octave;
    guint column_count; /* including the named columns */
} DescantFrequencyAxis;

/* Up to 6.2 kHz, within the bandwidth of a 16 kHz recording. */
#define DESCANT_ENVELOPE_AXIS ((DescantFrequencyAxis){125, 8, DESCANT_FEATURE_COLUMNS})
/* Quarter tones above a do at middle C; low_hz is replaced for other tonics. */
#define DESCANT_SCALE_AXIS ((DescantFrequencyAxis){261.6256f, 24, DESCANT_FEATURE_COLUMNS})

static inline float descant_axis_column_to_hz(DescantFrequencyAxis axis, guint column)
{
    return axis.low_hz * exp2f((float)(column - DESCANT_FIRST_LEVEL_COLUMN) / axis.steps_per_octave);
}

/* Returns the nearest column, which may be out of range. */
static inline int descant_axis_hz_to_column(DescantFrequencyAxis axis, float hz)
{
    return DESCANT_FIRST_LEVEL_COLUMN + (int)lroundf(axis.steps_per_octave * log2f(hz / axis.low_hz));
}
