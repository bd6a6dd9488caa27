#include "audio/format_converter.h"

#include <glib/gi18n-lib.h>
#include <libswresample/swresample.h>

#include "base/error.h"
#include "dsp/samples.h"
#include "dsp/units.h"
#include "dsp/vector.h"

struct DescantFormatConverter {
    DescantAudioFormat format;
    SwrContext *deinterleaver, *resampler;
    DescantDownmix *downmix;
    /* If set, every channel is resampled and then downmixed; otherwise only the downmix is resampled. */
    bool keeps_channels;
    GArray *deinterleaved, *mono, *resampled;
    float *channels[DESCANT_MAX_CHANNELS]; /* (unowned): the planes of the last block */
};

static SwrContext *create_swr_context(DescantAudioFormat input_format, int output_rate_hz)
{
    AVChannelLayout layout = {.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = input_format.channel_count};
    SwrContext *context = nullptr;
    if (swr_alloc_set_opts2(&context, &layout, AV_SAMPLE_FMT_FLTP, output_rate_hz, &layout,
                            input_format.sample_format, input_format.rate_hz, 0, nullptr) < 0 ||
        swr_init(context) < 0)
        swr_free(&context);
    return context;
}

static DescantFormatConverter *create_converter(DescantAudioFormat format, int channel, bool keeps_channels,
                                                GError **error)
{
    if (format.rate_hz < DESCANT_MIN_RATE_HZ || format.rate_hz > DESCANT_MAX_RATE_HZ) {
        descant_set_error(error, DESCANT_ERROR_LIMIT,
                          _("its sample rate of %d Hz is outside the limits of %d to %d Hz"), format.rate_hz,
                          DESCANT_MIN_RATE_HZ, DESCANT_MAX_RATE_HZ);
        return nullptr;
    }
    if (format.channel_count < 1 || format.channel_count > DESCANT_MAX_CHANNELS) {
        descant_set_error(error, DESCANT_ERROR_LIMIT, _("it has %d channels, and the limit is %d"),
                          format.channel_count, DESCANT_MAX_CHANNELS);
        return nullptr;
    }
    const DescantAudioFormat resampler_format = {AV_SAMPLE_FMT_FLTP, format.rate_hz,
                                                 keeps_channels ? format.channel_count : 1};
    g_autoptr(DescantFormatConverter) converter = g_new(DescantFormatConverter, 1);
    *converter = (DescantFormatConverter){
        .format = format,
        .deinterleaver = create_swr_context(format, format.rate_hz),
        .resampler = create_swr_context(resampler_format, DESCANT_RATE_HZ),
        .downmix = descant_downmix_new(keeps_channels ? DESCANT_RATE_HZ : format.rate_hz,
                                       format.channel_count, channel),
        .keeps_channels = keeps_channels,
        .deinterleaved = descant_samples_new(0),
        .mono = descant_samples_new(0),
        .resampled = descant_samples_new(0),
    };
    if (!converter->deinterleaver || !converter->resampler) {
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("its sample format cannot be converted"));
        return nullptr;
    }
    return g_steal_pointer(&converter);
}

DescantFormatConverter *descant_format_converter_new(DescantAudioFormat format, int channel, GError **error)
{
    return create_converter(format, channel, false, error);
}

DescantFormatConverter *descant_format_converter_new_multichannel(DescantAudioFormat format, int channel,
                                                                  GError **error)
{
    return create_converter(format, channel, true, error);
}

void descant_format_converter_free(DescantFormatConverter *converter)
{
    swr_free(&converter->deinterleaver);
    swr_free(&converter->resampler);
    descant_downmix_free(converter->downmix);
    g_array_unref(converter->deinterleaved);
    g_array_unref(converter->mono);
    g_array_unref(converter->resampled);
    g_free(converter);
}

/* Points @planes at @plane_count consecutive arrays in @buffer, each with room for @count samples. Returns
 * the total number of samples, padding included. */
static size_t reserve_planes(GArray *buffer, int plane_count, size_t count, float **planes)
{
    const size_t stride = (count / DESCANT_LANES + 1) * DESCANT_LANES,
                 total_count = stride * (size_t)plane_count;
    if (buffer->len < total_count)
        g_array_set_size(buffer, (guint)total_count);
    for (int c = 0; c < plane_count; c++)
        planes[c] = descant_samples_get_data(buffer) + (size_t)c * stride;
    return total_count;
}

static void deinterleave_input(DescantFormatConverter *converter, const uint8_t *const *planes, size_t count)
{
    float **channels = converter->channels;
    const size_t total_count =
        reserve_planes(converter->deinterleaved, converter->format.channel_count, count, channels);
    if (count > 0)
        swr_convert(converter->deinterleaver, (uint8_t **)channels, (int)count, (const uint8_t **)planes,
                    (int)count);
    descant_copy_finite(channels[0], channels[0], total_count);
}

static float *downmix_channels(DescantFormatConverter *converter, size_t count)
{
    if (converter->format.channel_count == 1)
        return converter->channels[0];
    float *mono;
    reserve_planes(converter->mono, 1, count, &mono);
    descant_downmix_process(converter->downmix, (const float *const *)converter->channels, count, mono);
    return mono;
}

/* Replaces the pointers in @planes with those of the resampled planes, and returns their length. */
static size_t resample_planes(DescantFormatConverter *converter, float **planes, int plane_count,
                              size_t count, bool should_flush)
{
    if (converter->format.rate_hz == DESCANT_RATE_HZ)
        return count;
    const uint8_t *input[DESCANT_MAX_CHANNELS];
    memcpy(input, planes, (size_t)plane_count * sizeof *planes);
    const int capacity = swr_get_out_samples(converter->resampler, (int)count) + 1;
    reserve_planes(converter->resampled, plane_count, (size_t)capacity, planes);
    const int output_count = swr_convert(converter->resampler, (uint8_t **)planes, capacity,
                                         should_flush ? nullptr : input, (int)count);
    return (size_t)MAX(output_count, 0);
}

const float *descant_format_converter_process(DescantFormatConverter *converter, const uint8_t *const *planes,
                                              size_t count, size_t *output_count)
{
    g_return_val_if_fail(converter != nullptr && (planes != nullptr || count == 0), nullptr);
    deinterleave_input(converter, planes, count);
    if (converter->keeps_channels) {
        *output_count =
            resample_planes(converter, converter->channels, converter->format.channel_count, count, !planes);
        return downmix_channels(converter, *output_count);
    }
    float *mono = downmix_channels(converter, count);
    *output_count = resample_planes(converter, &mono, 1, count, !planes);
    return mono;
}

const float *const *descant_format_converter_get_channels(const DescantFormatConverter *converter)
{
    g_return_val_if_fail(converter != nullptr && converter->keeps_channels, nullptr);
    return (const float *const *)converter->channels;
}
