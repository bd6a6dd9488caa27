/* The results of a rehearsal analysis as plain data, and the selection of passages to review. */
#pragma once

#include "analysis/ensemble/chord.h"
#include "analysis/ensemble/run_through.h"
#include "analysis/ensemble/unison.h"

/* The arrays are (owned) and sorted by time. Pitches are relative to the configured A4. */
typedef struct {
    double duration_s;
    GArray *run_throughs; /* (element-type DescantRunThrough) */
    GArray *chords;       /* (element-type DescantChord) */
    GArray *blends;       /* (element-type DescantBlend) */
    GArray *markers;      /* (element-type double): seconds */
} DescantRehearsalSummary;

/* Returns: (transfer full): a deep copy. */
[[nodiscard]] DescantRehearsalSummary *descant_rehearsal_summary_copy(const DescantRehearsalSummary *summary);
void descant_rehearsal_summary_free(DescantRehearsalSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantRehearsalSummary, descant_rehearsal_summary_free)

/* Each finds the last element that starts at or before @time_s. Returns: (transfer none) (nullable) */
const DescantRunThrough *descant_rehearsal_find_run_through_at(const DescantRehearsalSummary *summary,
                                                               double time_s);
const DescantChord *descant_rehearsal_find_chord_at(const DescantRehearsalSummary *summary, double time_s);
const DescantBlend *descant_rehearsal_find_blend_at(const DescantRehearsalSummary *summary, double time_s);

/* The medians of the blend measurements that overlap @span; NaN if there are none. */
DescantBlend descant_rehearsal_compute_median_blend(const DescantRehearsalSummary *summary, DescantSpan span);

/* Inserts a marker at @time_s, unless one exists within 1 s of it. */
void descant_rehearsal_add_marker(DescantRehearsalSummary *summary, double time_s);

typedef enum {
    DESCANT_PASSAGE_PITCH_SHIFT,
    DESCANT_PASSAGE_CHORD,
    DESCANT_PASSAGE_BLEND,
    DESCANT_PASSAGE_MARKER,
} DescantPassageKind;

typedef struct {
    DescantPassageKind kind;
    DescantSpan span; /* zero-length for a marker */
    float cents; /* by kind: the pitch shift (negative is flat), the chord's tuning error, or the spread */
    DescantChord chord; /* only for DESCANT_PASSAGE_CHORD */
} DescantPassage;

/* The spread from which a unison is perceived as rough. */
constexpr int DESCANT_WIDE_SPREAD_CENTS = 30;

/* Every pitch shift and marker, and each run-through's most out-of-tune chords and widest unisons, sorted
 * by time.
 * Returns: (transfer full) (element-type DescantPassage) */
[[nodiscard]] GArray *descant_rehearsal_find_passages(const DescantRehearsalSummary *summary);

/* The span of @passage with a lead-in and a lead-out. */
DescantSpan descant_passage_get_playback_span(const DescantPassage *passage);
