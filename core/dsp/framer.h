/* Splits a sample stream into overlapping frames and computes their power spectra. */
#pragma once

#include "dsp/fft.h"

typedef struct {
    size_t window_length, fft_size, hop; /* in samples; the window is zero-padded to @fft_size */
    DescantWindowShape window;
    size_t bin_count; /* number of bins retained */
} DescantFraming;

/* Receives @frame_count rows of @bins. */
typedef void (*DescantFramesFunc)(void *data, const float *bins, size_t frame_count);

typedef struct DescantFramer DescantFramer;

/* Frame n is centered on the middle of hop n; each complete or partial hop yields one frame. Returns:
 * (transfer full) */
[[nodiscard]] DescantFramer *descant_framer_new(const DescantFraming *framing, DescantFramesFunc func,
                                                void *data);
void descant_framer_free(DescantFramer *framer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantFramer, descant_framer_free)

void descant_framer_push(DescantFramer *framer, const float *samples, size_t count);
/* Zero-pads the input and emits the remaining frames. */
void descant_framer_finish(DescantFramer *framer);
