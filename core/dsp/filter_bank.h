/* Weighted sums of power spectrum bins, computed in batches of frames. */
#pragma once

#include <glib.h>

/* A trapezoid with unit gain from @top_low_hz to @top_high_hz. Triangles and rectangles are special cases. */
typedef struct {
    float low_hz, top_low_hz, top_high_hz, high_hz;
} DescantTrapezoid;

/* The part of @shape that lies between @from_hz and @to_hz. */
typedef struct {
    DescantTrapezoid shape;
    float from_hz, to_hz;
} DescantFilter;

DescantFilter descant_trapezoid_to_filter(DescantTrapezoid shape);

typedef struct DescantFilterBank DescantFilterBank;

/* Each bin is weighted by the filter's mean gain across the bin's width, so that a filter narrower than a bin
 * is not empty. Returns: (transfer full) */
[[nodiscard]] DescantFilterBank *descant_filter_bank_new(const DescantFilter *filters, size_t filter_count,
                                                         size_t bin_count, float bin_hz);
void descant_filter_bank_free(DescantFilterBank *bank);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantFilterBank, descant_filter_bank_free)

/* Converts @frame_count rows of @bins to rows of @powers, one value per filter. Thread-safe. */
void descant_filter_bank_run(const DescantFilterBank *bank, const float *bins, size_t frame_count,
                             float *powers);
