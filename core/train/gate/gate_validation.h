/* Cross-validates the singing gate, with whole people, recordists and kinds of instrument left out. */
#pragma once

#include "base/progress.h"
#include "train/data/clip_bank.h"

typedef enum {
    /* Counted over the frames that have both a pitch label and a tracked pitch. */
    DESCANT_GATE_GROUP_TRAINED_VOICES,
    DESCANT_GATE_GROUP_OTHER_VOICES,
    DESCANT_GATE_GROUP_STRAIGHT_NOTES, /* held without vibrato; a subset of the two groups above */
    DESCANT_GATE_GROUP_RESYNTHESIZED,  /* speech resynthesized as singing */
    /* Counted over all frames. */
    DESCANT_GATE_GROUP_SPEECH,
    DESCANT_GATE_GROUP_INSTRUMENTS,
    DESCANT_GATE_GROUP_BOWED_STRINGS, /* a subset of the instruments */
    DESCANT_GATE_GROUP_WINDS,         /* a subset of the instruments */
    DESCANT_GATE_GROUP_NOISES,
    DESCANT_GATE_GROUP_BACKING,
    DESCANT_GATE_GROUP_COUNT,
} DescantGateGroup;

typedef struct {
    size_t sung_count, frame_count;
} DescantGateCounts;

typedef struct {
    const char *source; /* (unowned): the corpus's `source` column */
    DescantGateCounts counts;
} DescantGateSourceCounts;

typedef struct {
    DescantGateCounts groups[DESCANT_GATE_GROUP_COUNT];
    /* (owned) (element-type DescantGateSourceCounts): the voices, by ascending sung fraction */
    GArray *voice_sources;
} DescantGateMetrics;

void descant_gate_metrics_clear(DescantGateMetrics *metrics);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DescantGateMetrics, descant_gate_metrics_clear)

/* Returns NaN if @counts has no frames. */
double descant_gate_counts_get_sung_fraction(DescantGateCounts counts);

/* For each fold, trains a gate without it and evaluates on its recordings. The result borrows from @bank.
 * @data_scale: as for descant_gate_examples_new(). @progress: (nullable). Returns: (transfer full) */
DescantGateMetrics descant_cross_validate_gate(const DescantClipBank *bank, double data_scale,
                                               const DescantProgress *progress);
