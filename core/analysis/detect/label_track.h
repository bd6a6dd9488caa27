/* Audacity label tracks that mark the sung spans of a song: a start time, an end time and a label per
 * line. */
#pragma once

#include <glib.h>

#include "analysis/spans.h"

constexpr int DESCANT_MAX_LABELS_BYTES = 4 << 20;

typedef struct {
    GArray *sung; /* (owned) (element-type DescantSpan): sorted and disjoint */
    /* The end of the last label if the track has non-singing labels; later times are unlabeled. INFINITY
     * if it has only singing labels, in which case it covers the whole song. */
    double end_s;
} DescantLabelTrack;

/* Error messages include the line number but not the file name. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantLabelTrack *descant_label_track_parse(const char *text, GError **error);
/* Returns: (transfer full) (nullable) */
[[nodiscard]] DescantLabelTrack *descant_label_track_load(const char *path, GError **error);
void descant_label_track_free(DescantLabelTrack *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantLabelTrack, descant_label_track_free)

/* A track of `sing` and `nosing` labels that covers @length_s. Returns: (transfer full) */
[[nodiscard]] char *descant_label_track_format(const GArray *sung, double length_s);
