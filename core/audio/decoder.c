#include "audio/decoder.h"

#include <glib/gi18n-lib.h>
#include <libavcodec/avcodec.h>

#include "audio/demuxer.h"
#include "audio/format_converter.h"
#include "base/error.h"
#include "dsp/units.h"

typedef struct {
    DescantSource source;
    char *path;
    DescantDemuxer demuxer;
    DescantContainerFacts facts;
    GStrv track_names;
    int channel;
    bool keeps_channels, declares_length;
    /* Otherwise positions count decoded samples, and seeking decodes from the start of the file. */
    bool has_monotonic_timestamps;
    AVCodecContext *codec;
    AVPacket *packet;
    AVFrame *frame;
    DescantAudioFormat format;
    DescantFormatConverter *converter;
    const float *converted; /* (unowned): the last frame's mono samples */
    size_t converted_count, consumed_count;
    gint64 gap_count;      /* samples of silence that precede the converted ones */
    gint64 position;       /* index of the next sample */
    gint64 seek_target;    /* samples before this index are discarded */
    gint64 error_position; /* of the first error, or -1 */
    double origin_s;       /* the stream timestamp of position 0 */
    bool seek_pending, ended, last_packet_truncated;
} Decoder;

static const gint64 max_samples = (gint64)DESCANT_MAX_FILE_HOURS * 3600 * DESCANT_RATE_HZ;

static void record_error(Decoder *self)
{
    if (self->error_position < 0)
        self->error_position = self->position;
}

static void send_next_packet(Decoder *self)
{
    const int status = av_read_frame(self->demuxer.container, self->packet);
    if (status < 0) {
        if (status != AVERROR_EOF)
            record_error(self);
        avcodec_send_packet(self->codec, nullptr);
        return;
    }
    if (self->packet->stream_index == self->demuxer.stream->index) {
        self->last_packet_truncated = self->packet->flags & AV_PKT_FLAG_CORRUPT;
        if (avcodec_send_packet(self->codec, self->packet) < 0)
            record_error(self);
    }
    av_packet_unref(self->packet);
}

static bool receive_frame(Decoder *self)
{
    constexpr int MAX_CONSECUTIVE_ERRORS = 1000;
    for (int error_count = 0; error_count < MAX_CONSECUTIVE_ERRORS;) {
        const int status = avcodec_receive_frame(self->codec, self->frame);
        if (status == 0 || status == AVERROR_EOF)
            return status == 0;
        if (status == AVERROR(EAGAIN)) {
            send_next_packet(self);
        } else {
            record_error(self);
            error_count++;
        }
    }
    return false;
}

static double get_frame_time_s(const Decoder *self)
{
    const gint64 timestamp = self->frame->best_effort_timestamp;
    return timestamp == AV_NOPTS_VALUE ? NAN : (double)timestamp * av_q2d(self->codec->pkt_timebase);
}

/* The audio format can change mid-stream, e.g. in concatenated recordings. */
static bool convert_frame(Decoder *self, GError **error)
{
    const AVFrame *frame = self->frame;
    const DescantAudioFormat format = {frame->format, frame->sample_rate, frame->ch_layout.nb_channels};
    self->converted_count = self->consumed_count = 0;
    if (!self->converter || memcmp(&format, &self->format, sizeof format) != 0) {
        DescantFormatConverter *converter = self->keeps_channels
                                                ? descant_format_converter_new_multichannel(format, 0, error)
                                                : descant_format_converter_new(format, self->channel, error);
        if (!converter)
            return false;
        g_clear_pointer(&self->converter, descant_format_converter_free);
        self->converter = converter;
        self->format = format;
    }
    self->converted =
        descant_format_converter_process(self->converter, (const uint8_t *const *)frame->extended_data,
                                         (size_t)frame->nb_samples, &self->converted_count);
    return true;
}

/* A gap in the timestamps becomes silence, so that reading and seeking agree, and match a video's picture. */
static void align_to_timestamp(Decoder *self)
{
    constexpr int MIN_GAP_SAMPLES = DESCANT_RATE_HZ / 10;
    const double time_s = get_frame_time_s(self) - self->origin_s;
    if (self->has_monotonic_timestamps && fabs(time_s) <= self->source.length_s + 1) {
        const gint64 frame_position = llround(time_s * DESCANT_RATE_HZ);
        if (self->seek_pending)
            self->position = MIN(frame_position, self->seek_target);
        if (frame_position - self->position >= (self->seek_pending ? 1 : MIN_GAP_SAMPLES))
            self->gap_count = frame_position - self->position;
    }
    self->seek_pending = false;
}

static void decode_next_frame(Decoder *self)
{
    if (self->position < max_samples && receive_frame(self)) {
        align_to_timestamp(self);
        if (!convert_frame(self, nullptr))
            record_error(self);
        return;
    }
    self->ended = true;
    self->converted_count = self->consumed_count = 0;
    if (self->converter)
        self->converted =
            descant_format_converter_process(self->converter, nullptr, 0, &self->converted_count);
}

static void consume_samples(Decoder *self, size_t count)
{
    if (self->gap_count > 0)
        self->gap_count -= (gint64)count;
    else
        self->consumed_count += count;
    self->position += (gint64)count;
}

/* Returns the number of samples available, which are silence if gap_count is positive; 0 at end of stream. */
static size_t fill_buffer(Decoder *self)
{
    for (;;) {
        const size_t count =
            self->gap_count > 0 ? (size_t)self->gap_count : self->converted_count - self->consumed_count;
        if (count == 0 && !self->ended)
            decode_next_frame(self);
        else if (count > 0 && self->position < self->seek_target)
            consume_samples(self, MIN(count, (size_t)(self->seek_target - self->position)));
        else
            return count;
    }
}

static size_t decoder_read(DescantSource *source, float *samples, size_t count)
{
    Decoder *self = (Decoder *)source;
    size_t read_count = 0;
    for (size_t available_count; read_count < count && (available_count = fill_buffer(self)) > 0;) {
        const size_t copy_count = MIN(available_count, count - read_count);
        if (self->gap_count > 0)
            memset(samples + read_count, 0, copy_count * sizeof *samples);
        else
            memcpy(samples + read_count, self->converted + self->consumed_count,
                   copy_count * sizeof *samples);
        consume_samples(self, copy_count);
        read_count += copy_count;
    }
    return read_count;
}

bool descant_decoder_read_channels(DescantSource *decoder, DescantChannelBlock *block)
{
    Decoder *self = (Decoder *)decoder;
    g_return_val_if_fail(self != nullptr && self->keeps_channels && block != nullptr, false);
    static const float silence[DESCANT_MAX_BLOCK_SAMPLES];
    const size_t count = fill_buffer(self);
    if (count == 0)
        return false;
    block->sample_count = MIN(count, G_N_ELEMENTS(silence));
    block->channel_count = self->format.channel_count;
    const float *const *channels = descant_format_converter_get_channels(self->converter);
    for (int c = 0; c < block->channel_count; c++)
        block->channels[c] = self->gap_count > 0 ? silence : channels[c] + self->consumed_count;
    consume_samples(self, block->sample_count);
    return true;
}

static void discard_buffers(Decoder *self, gint64 position)
{
    g_clear_pointer(&self->converter, descant_format_converter_free);
    self->converted_count = self->consumed_count = 0;
    self->gap_count = 0;
    self->position = position;
    self->ended = self->seek_pending = false;
}

/* Takes ownership of @demuxer's contents, and decodes its first frame. */
static bool start_decoding(Decoder *self, DescantDemuxer *demuxer, GError **error)
{
    descant_demuxer_close(&self->demuxer);
    self->demuxer = *demuxer;
    *demuxer = (DescantDemuxer){};
    discard_buffers(self, 0);
    const AVStream *stream = self->demuxer.stream;
    avcodec_free_context(&self->codec);
    self->codec = avcodec_alloc_context3(avcodec_find_decoder(stream->codecpar->codec_id));
    self->codec->pkt_timebase = stream->time_base;
    if (avcodec_parameters_to_context(self->codec, stream->codecpar) < 0 ||
        avcodec_open2(self->codec, nullptr, nullptr) < 0 || !receive_frame(self)) {
        self->ended = true;
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("it holds no sound that can be read"));
    }
    self->origin_s = isfinite(get_frame_time_s(self)) ? get_frame_time_s(self) : 0;
    return convert_frame(self, error);
}

static bool seek_to_timestamp(Decoder *self, double time_s)
{
    const DescantDemuxer *demuxer = &self->demuxer;
    const gint64 timestamp = llround((time_s + self->origin_s) / av_q2d(demuxer->stream->time_base));
    if (!avcodec_is_open(self->codec) ||
        (av_seek_frame(demuxer->container, demuxer->stream->index, timestamp, AVSEEK_FLAG_BACKWARD) < 0 &&
         av_seek_frame(demuxer->container, demuxer->stream->index, timestamp, 0) < 0))
        return false;
    avcodec_flush_buffers(self->codec);
    discard_buffers(self, self->seek_target);
    self->seek_pending = true;
    return true;
}

static void decoder_seek(DescantSource *source, double time_s)
{
    Decoder *self = (Decoder *)source;
    constexpr double preroll_s = 0.2; /* lossy codecs need it before their output is valid */
    time_s = fmin(fmax(time_s, 0), DESCANT_MAX_FILE_HOURS * 3600);
    self->seek_target = (gint64)descant_seconds_to_samples(time_s);
    if (self->has_monotonic_timestamps && seek_to_timestamp(self, fmax(time_s - preroll_s, 0)))
        return;
    g_auto(DescantDemuxer) demuxer = {};
    if ((self->has_monotonic_timestamps || self->seek_target < self->position) &&
        descant_demuxer_open(&demuxer, self->path, self->demuxer.track, nullptr))
        start_decoding(self, &demuxer, nullptr);
}

static void decoder_free(DescantSource *source)
{
    Decoder *self = (Decoder *)source;
    g_clear_pointer(&self->converter, descant_format_converter_free);
    av_frame_free(&self->frame);
    av_packet_free(&self->packet);
    avcodec_free_context(&self->codec);
    descant_demuxer_close(&self->demuxer);
    g_strfreev(self->track_names);
    g_free(self->path);
    g_free(self);
}

static int read_channel_tag(const DescantDemuxer *demuxer)
{
    const AVDictionaryEntry *tag = av_dict_get(demuxer->container->metadata, DESCANT_CHANNEL_TAG, nullptr, 0);
    gint64 number;
    return tag && g_ascii_string_to_signed(tag->value, 10, 1,
                                           demuxer->stream->codecpar->ch_layout.nb_channels, &number, nullptr)
               ? (int)number - 1
               : DESCANT_ANY_CHANNEL;
}

static DescantSource *open_decoder(const char *path, DescantFileSelection selection, bool keeps_channels,
                                   GError **error)
{
    constexpr double max_length_s = DESCANT_MAX_FILE_HOURS * 3600;
    g_auto(DescantDemuxer) demuxer = {};
    if (!descant_demuxer_open(&demuxer, path, selection.track, error))
        return nullptr;
    const DescantContainerFacts facts =
        descant_check_container(demuxer.container->pb, demuxer.container->iformat->name);
    Decoder *self = g_new(Decoder, 1);
    *self = (Decoder){
        .source = {.read = decoder_read,
                   .seek = decoder_seek,
                   .free = decoder_free,
                   .length_s = descant_demuxer_find_length_s(&demuxer, path, facts, max_length_s)},
        .path = g_strdup(path),
        .facts = facts,
        .track_names = descant_demuxer_dup_track_names(&demuxer),
        .channel = selection.channel != DESCANT_ANY_CHANNEL ? selection.channel : read_channel_tag(&demuxer),
        .keeps_channels = keeps_channels,
        .declares_length = descant_demuxer_declares_length(&demuxer) && !facts.has_placeholder_size,
        .has_monotonic_timestamps = !facts.is_chained,
        .packet = av_packet_alloc(),
        .frame = av_frame_alloc(),
        .error_position = -1,
    };
    g_autoptr(DescantSource) source = &self->source;
    if (source->length_s > max_length_s)
        descant_set_error(error, DESCANT_ERROR_LIMIT, _("it is longer than the limit of %d hours"),
                          DESCANT_MAX_FILE_HOURS);
    else if (!start_decoding(self, &demuxer, error))
        return nullptr;
    else if (selection.channel >= self->format.channel_count)
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("it has no channel %d; the last is %d"),
                          selection.channel + 1, self->format.channel_count);
    else
        return g_steal_pointer(&source);
    return nullptr;
}

DescantSource *descant_decoder_open(const char *path, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    return open_decoder(path, descant_get_file_selection(path), false, error);
}

DescantSource *descant_decoder_open_multichannel(const char *path, int track, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    return open_decoder(path, (DescantFileSelection){track, DESCANT_ANY_CHANNEL}, true, error);
}

DescantTrackInfo descant_decoder_get_track_info(const DescantSource *decoder)
{
    g_return_val_if_fail(decoder != nullptr, (DescantTrackInfo){});
    const Decoder *self = (const Decoder *)decoder;
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(self->codec->codec_id);
    const int bit_count = self->codec->bits_per_raw_sample
                              ? self->codec->bits_per_raw_sample
                              : 8 * av_get_bytes_per_sample(self->format.sample_format);
    return (DescantTrackInfo){
        .track = self->demuxer.track,
        .track_count = (int)g_strv_length(self->track_names),
        .channel_count = self->format.channel_count,
        .selected_channel = self->channel,
        .exceeds_24_bits = descriptor && descriptor->props & AV_CODEC_PROP_LOSSLESS && bit_count > 24,
    };
}

const char *const *descant_decoder_get_track_names(const DescantSource *decoder)
{
    g_return_val_if_fail(decoder != nullptr, nullptr);
    return (const char *const *)((const Decoder *)decoder)->track_names;
}

int descant_decoder_get_rate_hz(const DescantSource *decoder)
{
    g_return_val_if_fail(decoder != nullptr, 0);
    return ((const Decoder *)decoder)->format.rate_hz;
}

const char *descant_decoder_get_warning(const DescantSource *decoder)
{
    g_return_val_if_fail(decoder != nullptr, nullptr);
    const Decoder *self = (const Decoder *)decoder;
    constexpr double length_tolerance_s = 0.25;
    constexpr double resampler_delay_s = 0.01;
    if (!self->ended)
        return nullptr;
    if (self->position >= max_samples)
        return _("the file is longer than the limit; the rest was left out");
    if ((self->last_packet_truncated && !self->facts.has_placeholder_size) ||
        (self->declares_length &&
         (double)self->position / DESCANT_RATE_HZ < decoder->length_s - length_tolerance_s))
        return _("the file is cut off; it was read as far as it goes");
    /* What follows the declared audio, such as a tag, is not damage. */
    const bool is_trailing_data = self->declares_length && (double)self->error_position / DESCANT_RATE_HZ >=
                                                               decoder->length_s - resampler_delay_s;
    return self->facts.is_truncated || (self->error_position >= 0 && !is_trailing_data)
               ? _("part of the file is damaged or cut off, and was left out")
               : nullptr;
}

GArray *descant_decode_file(const char *path, double max_s, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, error);
    return decoder ? descant_source_read_all(decoder, max_s) : nullptr;
}
