#include "audio/transcode.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/error.h"
#include "dsp/vector.h"

DESCANT_VECTORIZED bool descant_exceeds_full_scale(const float *samples, size_t count)
{
    int exceeds = 0;
#pragma omp simd reduction(| : exceeds)
    for (size_t i = 0; i < count; i++)
        exceeds |= fabsf(samples[i]) > 1;
    return exceeds;
}

static bool check_block(const DescantChannelBlock *block, DescantEncoderOptions options, GError **error)
{
    if (block->channel_count != options.channel_count)
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("the number of channels changed"));
    const bool clamps = options.encoding == DESCANT_ENCODING_FLAC || options.encoding == DESCANT_ENCODING_WAV;
    for (int c = 0; clamps && c < block->channel_count; c++)
        if (descant_exceeds_full_scale(block->channels[c], block->sample_count))
            return descant_set_error(error, DESCANT_ERROR_LIMIT, _("it is louder than this format can hold"));
    return true;
}

bool descant_transcode_file(const char *source_path, const char *destination_path, DescantEncoding encoding,
                            DescantBlockFilterFunc filter, void *data, GError **error)
{
    g_return_val_if_fail(source_path != nullptr && destination_path != nullptr, false);
    g_autoptr(DescantSource) decoder =
        descant_decoder_open_multichannel(source_path, DESCANT_DEFAULT_TRACK, error);
    if (!decoder)
        return false;
    const DescantTrackInfo info = descant_decoder_get_track_info(decoder);
    const DescantEncoderOptions options = {encoding, info.channel_count, info.selected_channel};
    g_autoptr(DescantEncoder) encoder = descant_encoder_open_full(destination_path, options, error);
    if (!encoder)
        return false;
    for (DescantChannelBlock block; descant_decoder_read_channels(decoder, &block);)
        if (!check_block(&block, options, error) || (filter && !filter(data, &block, error)) ||
            !descant_encoder_write_channels(encoder, block.channels, block.sample_count, error))
            return false;
    return descant_encoder_finish(encoder, error);
}
