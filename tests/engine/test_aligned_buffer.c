#include "engine/aligned_buffer.h"
#include "tests/support/support.h"

constexpr size_t BLOCK_SAMPLES = 480;
constexpr double block_s = 0.01;

/* Appends a block whose samples are their stream index plus 1. */
static void append_block(DescantAlignedBuffer *buffer, size_t block_index, double end_time_s,
                         DescantTransfer transfer)
{
    float samples[BLOCK_SAMPLES];
    for (size_t i = 0; i < BLOCK_SAMPLES; i++)
        samples[i] = (float)(block_index * BLOCK_SAMPLES + i + 1);
    transfer.sample_count = BLOCK_SAMPLES;
    transfer.end_time_us = llround(end_time_s * G_USEC_PER_SEC);
    descant_aligned_buffer_append(buffer, &transfer, &(const float *){samples}, 1);
}

/* Reads the block at @time_s, and returns its first sample. */
static float read_block(DescantAlignedBuffer *buffer, double time_s, size_t expected_missing_count)
{
    float samples[BLOCK_SAMPLES];
    descant_aligned_buffer_seek(buffer, time_s);
    g_assert_cmpuint(descant_aligned_buffer_read(buffer, &(float *){samples}, BLOCK_SAMPLES), ==,
                     expected_missing_count);
    return samples[0];
}

static void test_scheduling_delays_do_not_move_alignment(void)
{
    g_autoptr(DescantAlignedBuffer) buffer = descant_aligned_buffer_new(1);
    for (size_t i = 0; i < 1000; i++) {
        const double delay_s = i % 50 == 0 ? 0 : g_test_rand_double_range(0, 0.2);
        append_block(buffer, i, 100 + (double)(i + 1) * block_s + delay_s, (DescantTransfer){});
        g_assert_cmpfloat(read_block(buffer, 100 + (double)i * block_s, 0), ==,
                          (float)(i * BLOCK_SAMPLES + 1));
    }
}

/* The stream's clock is 0.1 % slow, so it falls behind by 100 ms in 100 s. */
static void test_drift_error_is_bounded(void)
{
    constexpr double rate_ratio = 0.999;
    g_autoptr(DescantAlignedBuffer) buffer = descant_aligned_buffer_new(1);
    size_t appended_count = 0;
    for (size_t i = 0; i < 10000; i++) {
        const double time_s = (double)i * block_s;
        for (; descant_aligned_buffer_seek(buffer, time_s) < (gint64)BLOCK_SAMPLES; appended_count++)
            append_block(buffer, appended_count, (double)(appended_count + 1) * block_s / rate_ratio,
                         (DescantTransfer){});
        g_assert_cmpfloat_with_epsilon(read_block(buffer, time_s, 0), time_s * rate_ratio * DESCANT_RATE_HZ,
                                       1.2 * DESCANT_ALIGNMENT_TOLERANCE_SAMPLES);
    }
}

static void test_gaps_are_zero_and_counted(void)
{
    g_autoptr(DescantAlignedBuffer) buffer = descant_aligned_buffer_new(1);
    append_block(buffer, 0, 0.01, (DescantTransfer){});
    g_assert_cmpfloat(read_block(buffer, 0, 0), ==, 1);
    append_block(buffer, 2, 0.03, (DescantTransfer){.gap_sample_count = BLOCK_SAMPLES});
    g_assert_cmpfloat(read_block(buffer, 0.01, BLOCK_SAMPLES), ==, 0);
    g_assert_cmpfloat(read_block(buffer, 0.02, 0), ==, 2 * BLOCK_SAMPLES + 1);

    /* The stream restarts half a block late. */
    append_block(buffer, 0, 0.045, (DescantTransfer){.is_discontinuous = true});
    g_assert_cmpfloat(read_block(buffer, 0.03, BLOCK_SAMPLES / 2), ==, 0);
    g_assert_cmpfloat(read_block(buffer, 0.04, BLOCK_SAMPLES / 2), ==, 241);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/aligned-buffer/scheduling-delays", test_scheduling_delays_do_not_move_alignment);
    g_test_add_func("/aligned-buffer/drift", test_drift_error_is_bounded);
    g_test_add_func("/aligned-buffer/gaps", test_gaps_are_zero_and_counted);
    return g_test_run();
}
