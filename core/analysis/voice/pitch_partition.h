/* Partitions a pitch contour into segments of constant center pitch, by online dynamic programming (optimal
 * partitioning; Jackson et al. 2005). A segment is modeled with or without vibrato, so a wide vibrato is one
 * segment and a fast run is one segment per note. */
#pragma once

#include <glib.h>

/* Frames are numbered from 0 in the order added. */
typedef struct {
    gint64 first, end;
    float midi;             /* the mean center pitch; NaN if the segment is unvoiced */
    float spread_semitones; /* standard deviation of the center pitch */
    /* The change within its first and second half, without the transitions at its ends. */
    float early_trend_semitones, late_trend_semitones;
    float jump_semitones; /* the change across its start, over one vibrato period to each side */
    bool is_slide;        /* the pitch moves in one direction throughout */
    bool has_vibrato;
    bool has_slow_vibrato; /* about 4.7 Hz or slower */
} DescantPitchSegment;

/* The maximum age of a frame that can be queried. */
constexpr int DESCANT_PITCH_PARTITION_MAX_AGE_FRAMES = 90;

typedef struct DescantPitchPartition DescantPitchPartition;

/* Returns: (transfer full): free with g_free(). */
[[nodiscard]] DescantPitchPartition *descant_pitch_partition_new(void);

/* @midi: NaN if the frame is unvoiced. */
void descant_pitch_partition_add_frame(DescantPitchPartition *partition, float midi);

/* Returns the segment that contains frame @index in the best partition so far; later frames may revise it. */
DescantPitchSegment descant_pitch_partition_find_segment(const DescantPitchPartition *partition,
                                                         gint64 index);
