#include "audio/encoder.h"

#include <glib/gi18n-lib.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#include "audio/decoder.h"
#include "base/atomic_file.h"
#include "base/error.h"
#include "dsp/samples.h"
#include "dsp/units.h"

struct DescantEncoder {
    AVFormatContext *container;
    AVCodecContext *codec;
    AVFrame *frame;
    AVPacket *packet;
    int buffered_count;
    gint64 position;
};

static bool check_status(int status, GError **error)
{
    return status >= 0 || descant_set_error(error, DESCANT_ERROR_FILE, "%s", av_err2str(status));
}

static enum AVCodecID select_codec(DescantEncoderOptions options)
{
    constexpr int MAX_WAVPACK_CHANNELS = 28; /* FFmpeg 5.1 encodes more, but cannot decode them */
    if (options.encoding == DESCANT_ENCODING_FLAC)
        return AV_CODEC_ID_FLAC;
    if (options.encoding == DESCANT_ENCODING_WAV)
        return AV_CODEC_ID_PCM_S24LE;
    return options.encoding == DESCANT_ENCODING_FLOAT_MATROSKA &&
                   options.channel_count <= MAX_WAVPACK_CHANNELS
               ? AV_CODEC_ID_WAVPACK
               : AV_CODEC_ID_PCM_F32LE;
}

static bool open_codec(DescantEncoder *encoder, enum AVCodecID id, int channel_count, GError **error)
{
    AVCodecContext *codec = encoder->codec = avcodec_alloc_context3(avcodec_find_encoder(id));
    AVFrame *frame = encoder->frame = av_frame_alloc();
    frame->format = codec->sample_fmt = id == AV_CODEC_ID_WAVPACK     ? AV_SAMPLE_FMT_FLTP
                                        : id == AV_CODEC_ID_PCM_F32LE ? AV_SAMPLE_FMT_FLT
                                                                      : AV_SAMPLE_FMT_S32;
    frame->sample_rate = codec->sample_rate = DESCANT_RATE_HZ;
    codec->ch_layout = (AVChannelLayout){.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = channel_count};
    if (channel_count <= 2)
        av_channel_layout_default(&codec->ch_layout, channel_count);
    frame->ch_layout = codec->ch_layout;
    frame->nb_samples = DESCANT_ENCODER_FRAME_SAMPLES;
    /* FFmpeg 9 pads the last PCM frame if frame_size is nonzero. */
    codec->frame_size =
        id == AV_CODEC_ID_FLAC || id == AV_CODEC_ID_WAVPACK ? DESCANT_ENCODER_FRAME_SAMPLES : 0;
    codec->bits_per_raw_sample = codec->sample_fmt == AV_SAMPLE_FMT_S32 ? 24 : 0;
    codec->time_base = (AVRational){1, DESCANT_RATE_HZ};
    return check_status(avcodec_open2(codec, codec->codec, nullptr), error) &&
           check_status(av_frame_get_buffer(frame, 0), error);
}

static bool write_header(DescantEncoder *encoder, GError **error)
{
    AVDictionary *options = nullptr;
    av_dict_set(&options, "cluster_time_limit", "100", 0); /* Matroska buffers a cluster, in milliseconds */
    av_dict_set(&options, "rf64", "auto", 0);              /* WAV above 4 GiB */
    const int status = avformat_write_header(encoder->container, &options);
    av_dict_free(&options);
    return check_status(status, error);
}

DescantEncoder *descant_encoder_open_full(const char *path, DescantEncoderOptions options, GError **error)
{
    g_return_val_if_fail(path != nullptr && options.channel_count >= 1 &&
                             options.channel_count <= DESCANT_MAX_CHANNELS,
                         nullptr);
    if (options.encoding == DESCANT_ENCODING_FLAC && options.channel_count > DESCANT_MAX_FLAC_CHANNELS) {
        descant_set_error(error, DESCANT_ERROR_LIMIT, _("it has %d channels, and FLAC holds %d"),
                          options.channel_count, DESCANT_MAX_FLAC_CHANNELS);
        return nullptr;
    }
    g_autoptr(DescantEncoder) encoder = g_new0(DescantEncoder, 1);
    g_autofree char *url = g_strconcat("file:", path, nullptr);
    const char *muxer = options.encoding == DESCANT_ENCODING_FLAC             ? "flac"
                        : options.encoding == DESCANT_ENCODING_FLOAT_MATROSKA ? "matroska"
                                                                              : "wav";
    encoder->packet = av_packet_alloc();
    if (!check_status(avformat_alloc_output_context2(&encoder->container, nullptr, muxer, url), error) ||
        !open_codec(encoder, select_codec(options), options.channel_count, error))
        return nullptr;
    AVStream *stream = avformat_new_stream(encoder->container, nullptr);
    stream->time_base = encoder->codec->time_base;
    encoder->container->flush_packets = 1;
    if (options.selected_channel != DESCANT_ANY_CHANNEL)
        av_dict_set_int(&encoder->container->metadata, DESCANT_CHANNEL_TAG, options.selected_channel + 1, 0);
    if (!check_status(avcodec_parameters_from_context(stream->codecpar, encoder->codec), error) ||
        !check_status(avio_open(&encoder->container->pb, url, AVIO_FLAG_WRITE), error) ||
        !write_header(encoder, error))
        return nullptr;
    return g_steal_pointer(&encoder);
}

static DescantEncoderOptions get_mono_options(const char *path)
{
    return (DescantEncoderOptions){av_match_ext(path, "flac") ? DESCANT_ENCODING_FLAC : DESCANT_ENCODING_WAV,
                                   1, DESCANT_ANY_CHANNEL};
}

DescantEncoder *descant_encoder_open(const char *path, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    return descant_encoder_open_full(path, get_mono_options(path), error);
}

/* @frame: (nullable): nullptr drains the codec. */
static bool send_frame(DescantEncoder *encoder, const AVFrame *frame, GError **error)
{
    int status = avcodec_send_frame(encoder->codec, frame);
    while (status >= 0 && (status = avcodec_receive_packet(encoder->codec, encoder->packet)) == 0) {
        /* The muxer may have changed the stream's time base. */
        av_packet_rescale_ts(encoder->packet, encoder->codec->time_base,
                             encoder->container->streams[0]->time_base);
        status = av_interleaved_write_frame(encoder->container, encoder->packet);
        if (status < 0)
            return check_status(status, error);
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF || check_status(status, error);
}

static bool send_buffered_frame(DescantEncoder *encoder, GError **error)
{
    encoder->frame->nb_samples = encoder->buffered_count;
    encoder->frame->pts = encoder->position;
    encoder->position += encoder->buffered_count;
    encoder->buffered_count = 0;
    return send_frame(encoder, encoder->frame, error) &&
           check_status(av_frame_make_writable(encoder->frame), error);
}

static void buffer_samples(DescantEncoder *encoder, int channel, const float *samples, size_t count)
{
    const float full_scale = 1 << 23;
    const AVFrame *frame = encoder->frame;
    const size_t stride = (size_t)frame->ch_layout.nb_channels, start = (size_t)encoder->buffered_count;
    if (frame->format == AV_SAMPLE_FMT_FLTP) {
        memcpy((float *)(void *)frame->extended_data[channel] + start, samples, count * sizeof *samples);
    } else if (frame->format == AV_SAMPLE_FMT_FLT) {
        float *interleaved = (float *)(void *)frame->data[0] + start * stride + channel;
        for (size_t i = 0; i < count; i++)
            interleaved[i * stride] = samples[i];
    } else {
        gint32 *interleaved = (gint32 *)(void *)frame->data[0] + start * stride + channel;
        for (size_t i = 0; i < count; i++)
            interleaved[i * stride] =
                256 * (gint32)lrintf(CLAMP(samples[i] * full_scale, -full_scale, full_scale - 1));
    }
}

bool descant_encoder_write_channels(DescantEncoder *encoder, const float *const *channels, size_t count,
                                    GError **error)
{
    g_return_val_if_fail(encoder != nullptr && channels != nullptr, false);
    for (size_t offset = 0; offset < count;) {
        const size_t length =
            MIN(count - offset, (size_t)(DESCANT_ENCODER_FRAME_SAMPLES - encoder->buffered_count));
        for (int c = 0; c < encoder->codec->ch_layout.nb_channels; c++)
            buffer_samples(encoder, c, channels[c] + offset, length);
        offset += length;
        encoder->buffered_count += (int)length;
        if (encoder->buffered_count == DESCANT_ENCODER_FRAME_SAMPLES && !send_buffered_frame(encoder, error))
            return false;
    }
    return true;
}

bool descant_encoder_write(DescantEncoder *encoder, const float *samples, size_t count, GError **error)
{
    g_return_val_if_fail(encoder != nullptr && encoder->codec->ch_layout.nb_channels == 1, false);
    return descant_encoder_write_channels(encoder, &samples, count, error);
}

bool descant_encoder_finish(DescantEncoder *encoder, GError **error)
{
    g_return_val_if_fail(encoder != nullptr, false);
    return (encoder->buffered_count == 0 || send_buffered_frame(encoder, error)) &&
           send_frame(encoder, nullptr, error) && check_status(av_write_trailer(encoder->container), error) &&
           check_status(avio_closep(&encoder->container->pb), error);
}

void descant_encoder_free(DescantEncoder *encoder)
{
    if (encoder->container)
        avio_closep(&encoder->container->pb);
    avformat_free_context(encoder->container);
    avcodec_free_context(&encoder->codec);
    av_frame_free(&encoder->frame);
    av_packet_free(&encoder->packet);
    g_free(encoder);
}

typedef struct {
    const GArray *samples;
    DescantEncoderOptions options;
} EncodeJob;

static bool write_samples(const void *data, const char *path, GError **error)
{
    const EncodeJob *job = data;
    g_autoptr(DescantEncoder) encoder = descant_encoder_open_full(path, job->options, error);
    return encoder &&
           descant_encoder_write(encoder, descant_samples_get_data(job->samples), job->samples->len, error) &&
           descant_encoder_finish(encoder, error);
}

bool descant_encode_file(const char *path, const GArray *samples, GError **error)
{
    g_return_val_if_fail(path != nullptr && samples != nullptr, false);
    return descant_replace_file(path, write_samples, &(EncodeJob){samples, get_mono_options(path)}, error);
}
