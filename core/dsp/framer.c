#include "dsp/framer.h"

#include <string.h>

#include "dsp/samples.h"

constexpr int BATCH_FRAMES = 48;

struct DescantFramer {
    DescantFraming framing;
    DescantFramesFunc func;
    void *data;
    DescantFft *fft;
    GArray *pending_samples; /* from the start of the next frame */
    float *bins;
};

static size_t get_leading_padding(const DescantFraming *framing)
{
    return (framing->window_length - framing->hop) / 2;
}

DescantFramer *descant_framer_new(const DescantFraming *framing, DescantFramesFunc func, void *data)
{
    g_return_val_if_fail(framing != nullptr, nullptr);
    DescantFramer *framer = g_new(DescantFramer, 1);
    *framer = (DescantFramer){
        .framing = *framing,
        .func = func,
        .data = data,
        .fft = descant_fft_new(framing->window_length, framing->fft_size, framing->window),
        .pending_samples = descant_samples_new(get_leading_padding(framing)),
        /* Each FFT writes a full spectrum; the next one overwrites the bins beyond bin_count. */
        .bins = g_new(float, (BATCH_FRAMES * framing->bin_count) + framing->fft_size / 2 + 1),
    };
    return framer;
}

void descant_framer_free(DescantFramer *framer)
{
    descant_fft_free(framer->fft);
    g_array_unref(framer->pending_samples);
    g_free(framer->bins);
    g_free(framer);
}

static void process_complete_frames(DescantFramer *framer)
{
    const DescantFraming *framing = &framer->framing;
    const float *samples = descant_samples_get_data(framer->pending_samples);
    size_t start = 0;
    while (start + framing->window_length <= framer->pending_samples->len) {
        size_t frame_count = 0;
        for (; frame_count < BATCH_FRAMES && start + framing->window_length <= framer->pending_samples->len;
             start += framing->hop)
            descant_fft_compute_power(framer->fft, samples + start,
                                      framer->bins + frame_count++ * framing->bin_count);
        framer->func(framer->data, framer->bins, frame_count);
    }
    g_array_remove_range(framer->pending_samples, 0, (guint)start);
}

void descant_framer_push(DescantFramer *framer, const float *samples, size_t count)
{
    g_return_if_fail(framer != nullptr);
    const size_t batch_samples = BATCH_FRAMES * framer->framing.hop;
    for (size_t start = 0; start < count; start += batch_samples) {
        g_array_append_vals(framer->pending_samples, samples + start,
                            (guint)MIN(batch_samples, count - start));
        process_complete_frames(framer);
    }
}

void descant_framer_finish(DescantFramer *framer)
{
    g_return_if_fail(framer != nullptr);
    descant_samples_extend(framer->pending_samples,
                           framer->framing.window_length - get_leading_padding(&framer->framing) - 1);
    process_complete_frames(framer);
}
