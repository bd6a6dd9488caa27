#include "dsp/filter_bank.h"

#include <math.h>
#include <string.h>

#include "dsp/vector.h"

constexpr int BATCH_FRAMES = 24;

/* Adjacent filters cover few bins, so a block of filters is a small dense matrix. */
typedef struct {
    size_t first_bin, bin_count;
    float *weights; /* (owned): DESCANT_LANES weights per bin */
} FilterBlock;

struct DescantFilterBank {
    size_t filter_count, bin_count, block_count;
    FilterBlock *blocks;
};

DescantFilter descant_trapezoid_to_filter(DescantTrapezoid shape)
{
    return (DescantFilter){shape, shape.low_hz, shape.high_hz};
}

/* Returns the integral up to @hz of a gain that rises from 0 at @low_hz to 1 at @high_hz and is 1 above
 * it. */
static double integrate_ramp(double low_hz, double high_hz, double hz)
{
    if (hz <= low_hz)
        return 0;
    if (hz >= high_hz)
        return hz - (low_hz + high_hz) / 2;
    return (hz - low_hz) * (hz - low_hz) / (2 * (high_hz - low_hz));
}

static double integrate_filter(const DescantFilter *filter, double hz)
{
    const DescantTrapezoid *shape = &filter->shape;
    hz = CLAMP(hz, filter->from_hz, filter->to_hz);
    return integrate_ramp(shape->low_hz, shape->top_low_hz, hz) -
           integrate_ramp(shape->top_high_hz, shape->high_hz, hz);
}

static size_t hz_to_bin(float hz, size_t bin_count, float bin_hz)
{
    return MIN((size_t)(fmaxf(hz, 0) / bin_hz + 0.5f), bin_count - 1);
}

static FilterBlock make_block(const DescantFilter *filters, size_t filter_count, size_t bin_count,
                              float bin_hz)
{
    size_t first_bin = bin_count, last_bin = 0;
    for (size_t i = 0; i < filter_count; i++) {
        first_bin = MIN(first_bin, hz_to_bin(filters[i].from_hz, bin_count, bin_hz));
        last_bin = MAX(last_bin, hz_to_bin(filters[i].to_hz, bin_count, bin_hz));
    }
    const FilterBlock block = {first_bin, last_bin - first_bin + 1,
                               g_new0(float, (last_bin - first_bin + 1) * DESCANT_LANES)};
    for (size_t i = 0; i < filter_count; i++) {
        const size_t filter_last_bin = hz_to_bin(filters[i].to_hz, bin_count, bin_hz);
        for (size_t bin = hz_to_bin(filters[i].from_hz, bin_count, bin_hz); bin <= filter_last_bin; bin++) {
            const double area = integrate_filter(&filters[i], ((double)bin + 0.5) * bin_hz) -
                                integrate_filter(&filters[i], ((double)bin - 0.5) * bin_hz);
            block.weights[(bin - first_bin) * DESCANT_LANES + i] = (float)(MAX(area, 0) / bin_hz);
        }
    }
    return block;
}

DescantFilterBank *descant_filter_bank_new(const DescantFilter *filters, size_t filter_count,
                                           size_t bin_count, float bin_hz)
{
    const size_t block_count = (filter_count + DESCANT_LANES - 1) / DESCANT_LANES;
    DescantFilterBank *bank = g_new(DescantFilterBank, 1);
    *bank = (DescantFilterBank){filter_count, bin_count, block_count, g_new(FilterBlock, block_count)};
    for (size_t first = 0; first < filter_count; first += DESCANT_LANES)
        bank->blocks[first / DESCANT_LANES] =
            make_block(filters + first, MIN(DESCANT_LANES, filter_count - first), bin_count, bin_hz);
    return bank;
}

void descant_filter_bank_free(DescantFilterBank *bank)
{
    for (size_t i = 0; i < bank->block_count; i++)
        g_free(bank->blocks[i].weights);
    g_free(bank->blocks);
    g_free(bank);
}

void descant_filter_bank_run(const DescantFilterBank *bank, const float *bins, size_t frame_count,
                             float *powers)
{
    g_return_if_fail(bank != nullptr);
    for (size_t start = 0; start < frame_count; start += BATCH_FRAMES) {
        const size_t row_count = MIN(BATCH_FRAMES, frame_count - start);
        for (size_t first = 0; first < bank->filter_count; first += DESCANT_LANES) {
            const FilterBlock *block = &bank->blocks[first / DESCANT_LANES];
            const DescantStridedMatrix block_bins = {bins + start * bank->bin_count + block->first_bin,
                                                     bank->bin_count, 1};
            float sums[BATCH_FRAMES][DESCANT_LANES] = {};
            descant_multiply_add(sums[0], block_bins, block->weights, row_count, block->bin_count,
                                 DESCANT_LANES);
            for (size_t row = 0; row < row_count; row++)
                memcpy(powers + (start + row) * bank->filter_count + first, sums[row],
                       MIN(DESCANT_LANES, bank->filter_count - first) * sizeof *powers);
        }
    }
}
