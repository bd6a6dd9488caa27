/* Converts audio of any sample format, rate and channel count to finite samples at DESCANT_RATE_HZ: a mono
 * downmix and, on request, every channel. */
#pragma once

#include <libavutil/samplefmt.h>

#include "audio/downmix.h"

constexpr int DESCANT_MIN_RATE_HZ = 8000;
constexpr int DESCANT_MAX_RATE_HZ = 192000;

typedef struct {
    enum AVSampleFormat sample_format;
    int rate_hz, channel_count;
} DescantAudioFormat;

typedef struct DescantFormatConverter DescantFormatConverter;

/* Fails if the sample rate or channel count is out of range. @channel: as for descant_downmix_new().
 * Returns: (transfer full) (nullable) */
[[nodiscard]] DescantFormatConverter *descant_format_converter_new(DescantAudioFormat format, int channel,
                                                                   GError **error);
/* Also resamples every channel, for descant_format_converter_get_channels().
 * Returns: (transfer full) (nullable) */
[[nodiscard]] DescantFormatConverter *descant_format_converter_new_multichannel(DescantAudioFormat format,
                                                                                int channel, GError **error);
void descant_format_converter_free(DescantFormatConverter *converter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantFormatConverter, descant_format_converter_free)

/* Converts @count samples per channel in FFmpeg's layout. nullptr @planes ends the input and flushes the
 * resampler. Allocates only when @count exceeds all previous counts.
 * Returns: (transfer none): @output_count mono samples, valid until the next call. */
const float *descant_format_converter_process(DescantFormatConverter *converter, const uint8_t *const *planes,
                                              size_t count, size_t *output_count);

/* For a multichannel converter. Returns: (transfer none): one array per input channel, aligned sample for
 * sample with the last result of descant_format_converter_process() and valid as long as that is. */
const float *const *descant_format_converter_get_channels(const DescantFormatConverter *converter);
