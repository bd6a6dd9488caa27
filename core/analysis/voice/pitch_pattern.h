/* Recognizes the pitch patterns that a stability test on the center line misreads. */
#pragma once

#include "analysis/voice/pitch_partition.h"

typedef enum {
    DESCANT_PITCH_PATTERN_NONE,
    DESCANT_PITCH_PATTERN_SLIDE,        /* would pass for a series of notes */
    DESCANT_PITCH_PATTERN_SLOW_VIBRATO, /* likewise */
    DESCANT_PITCH_PATTERN_RUN,          /* a note of a fast run, which would pass for vibrato or a slide */
    DESCANT_PITCH_PATTERN_SMALL_STEP,   /* a steady note about a quarter tone from a steady predecessor */
    DESCANT_PITCH_PATTERN_STEADY, /* any other steady note; its voicing may flutter, as in a lip trill */
} DescantPitchPattern;

/* Classifies @segment of @partition, which has @frame_count frames. */
DescantPitchPattern descant_classify_pitch_segment(const DescantPitchPartition *partition, gint64 frame_count,
                                                   const DescantPitchSegment *segment);
