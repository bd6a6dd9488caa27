#include "audio/demuxer.h"

#include <glib/gi18n-lib.h>
#include <libavcodec/avcodec.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libavutil/parseutils.h>

#include "audio/file_selection.h"
#include "base/error.h"
#include "base/file.h"

/* Only demuxers that read a single file. Playlists and scripts (concat, hls, dash, imf) open others. */
static const char allowed_demuxers[] =
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dss,dts,dtshd,dv,eac3,flac,flv,iff,ircam,loas,matroska,mlp,mov,"
    "mp3,mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nut,ogg,oma,qcp,rm,shn,sox,tak,truehd,tta,voc,w64,wav,wtv,wv,"
    "xwma";

static void *disable_ffmpeg_logging([[maybe_unused]] void *data)
{
    av_log_set_level(AV_LOG_QUIET);
    return nullptr;
}

static bool open_container(DescantDemuxer *demuxer, const char *path, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, disable_ffmpeg_logging, nullptr);
    /* @path can look like a URL. */
    g_autofree char *url = g_strconcat("file:", path, nullptr);
    AVDictionary *options = nullptr;
    av_dict_set(&options, "protocol_whitelist", "file", 0);
    av_dict_set(&options, "format_whitelist", allowed_demuxers, 0);
    /* The WAV demuxer probes its first 32 packets for embedded formats, so max_size starts small and is
     * raised after opening. */
    av_dict_set(&options, "max_size", "1024", 0);
    const int status = avformat_open_input(&demuxer->container, url, nullptr, &options);
    av_dict_free(&options);
    if (status < 0 || avformat_find_stream_info(demuxer->container, nullptr) < 0)
        return descant_set_error(error, DESCANT_ERROR_FORMAT,
                                 _("it is not an audio file, or is too damaged to read"));
    av_opt_set_int(demuxer->container, "max_size", 65536, AV_OPT_SEARCH_CHILDREN);
    return true;
}

static bool is_audio_stream(const AVStream *stream)
{
    return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
}

bool descant_demuxer_open(DescantDemuxer *demuxer, const char *path, int track, GError **error)
{
    g_return_val_if_fail(demuxer != nullptr && path != nullptr && track >= DESCANT_DEFAULT_TRACK, false);
    *demuxer = (DescantDemuxer){};
    if (!descant_check_file(path, nullptr, error) || !open_container(demuxer, path, error))
        return false;
    const AVCodec *codec; /* requested so that only decodable streams are considered */
    const int default_index = av_find_best_stream(demuxer->container, AVMEDIA_TYPE_AUDIO, -1, -1, &codec, 0);
    int track_count = 0;
    for (unsigned i = 0; i < demuxer->container->nb_streams; i++) {
        AVStream *stream = demuxer->container->streams[i];
        stream->discard = AVDISCARD_ALL;
        if (is_audio_stream(stream) &&
            (track == DESCANT_DEFAULT_TRACK ? (int)i == default_index : track_count == track)) {
            stream->discard = AVDISCARD_DEFAULT;
            demuxer->stream = stream;
            demuxer->track = track_count;
        }
        track_count += is_audio_stream(stream);
    }
    if (track_count > 0 && track >= track_count)
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("it has no sound track %d; the last is %d"),
                                 track + 1, track_count);
    if (demuxer->stream ? !avcodec_find_decoder(demuxer->stream->codecpar->codec_id)
                        : default_index == AVERROR_DECODER_NOT_FOUND)
        return descant_set_error(error, DESCANT_ERROR_FORMAT,
                                 _("this system’s FFmpeg has no decoder for its sound"));
    return demuxer->stream || descant_set_error(error, DESCANT_ERROR_FORMAT,
                                                _("it is not an audio file, or has no sound track"));
}

void descant_demuxer_close(DescantDemuxer *demuxer)
{
    avformat_close_input(&demuxer->container);
    demuxer->stream = nullptr;
}

GStrv descant_demuxer_dup_track_names(const DescantDemuxer *demuxer)
{
    g_return_val_if_fail(demuxer != nullptr, nullptr);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (unsigned i = 0; i < demuxer->container->nb_streams; i++) {
        const AVStream *stream = demuxer->container->streams[i];
        if (!is_audio_stream(stream))
            continue;
        const AVDictionaryEntry *tag = av_dict_get(stream->metadata, "title", nullptr, 0);
        tag = tag ? tag : av_dict_get(stream->metadata, "language", nullptr, 0);
        g_autofree char *name =
            g_utf8_make_valid(tag && !g_str_equal(tag->value, "und") ? tag->value : "", -1);
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static double convert_to_seconds(gint64 timestamp, AVRational time_base)
{
    return timestamp == AV_NOPTS_VALUE ? 0 : (double)timestamp * av_q2d(time_base);
}

/* Without @follows_timestamps, adds up the packets' durations, so that timestamps may restart. */
static double scan_length_s(const char *path, int track, bool follows_timestamps, double max_s)
{
    g_auto(DescantDemuxer) demuxer = {};
    if (!descant_demuxer_open(&demuxer, path, track, nullptr))
        return 0;
    AVPacket *packet = av_packet_alloc();
    double length_s = 0, origin_s = NAN, previous_time_s = NAN;
    for (; length_s <= max_s && av_read_frame(demuxer.container, packet) >= 0; av_packet_unref(packet)) {
        if (packet->stream_index != demuxer.stream->index)
            continue;
        double duration_s = convert_to_seconds(packet->duration, demuxer.stream->time_base);
        if (follows_timestamps && packet->pts != AV_NOPTS_VALUE) {
            const double time_s = convert_to_seconds(packet->pts, demuxer.stream->time_base);
            origin_s = isnan(origin_s) ? time_s : origin_s;
            length_s = time_s - origin_s;
            /* A Matroska block need not state its duration. */
            duration_s = duration_s > 0 ? duration_s : fmax(time_s - previous_time_s, 0);
            previous_time_s = time_s;
        }
        length_s += duration_s;
    }
    av_packet_free(&packet);
    return fmax(length_s, 0);
}

static bool is_matroska(const DescantDemuxer *demuxer)
{
    return g_str_has_prefix(demuxer->container->iformat->name, "matroska");
}

/* A container's duration covers all its streams, from the earliest start to the latest end. */
static double get_declared_length_s(const DescantDemuxer *demuxer)
{
    const AVStream *stream = demuxer->stream;
    const AVDictionaryEntry *tag = av_dict_get(stream->metadata, "DURATION", nullptr, 0);
    const double start_s = fmax(convert_to_seconds(stream->start_time, stream->time_base), 0);
    gint64 end_us;
    if (is_matroska(demuxer) && tag && av_parse_time(&end_us, tag->value, 1) == 0 &&
        end_us <= demuxer->container->duration)
        return (double)end_us / AV_TIME_BASE - start_s;
    if (stream->duration != AV_NOPTS_VALUE)
        return convert_to_seconds(stream->duration, stream->time_base);
    return convert_to_seconds(demuxer->container->duration, AV_TIME_BASE_Q);
}

double descant_demuxer_find_length_s(const DescantDemuxer *demuxer, const char *path,
                                     DescantContainerFacts facts, double max_s)
{
    g_return_val_if_fail(demuxer != nullptr && path != nullptr, 0);
    const double length_s = get_declared_length_s(demuxer);
    /* The bit rate gives an exact length only for uncompressed audio. */
    const bool is_estimate =
        demuxer->container->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE &&
        (is_matroska(demuxer) || av_get_exact_bits_per_sample(demuxer->stream->codecpar->codec_id) == 0);
    return is_estimate || facts.is_chained || length_s <= 0
               ? scan_length_s(path, demuxer->track, is_matroska(demuxer), max_s)
               : length_s;
}

bool descant_demuxer_declares_length(const DescantDemuxer *demuxer)
{
    g_return_val_if_fail(demuxer != nullptr, false);
    const AVFormatContext *container = demuxer->container;
    int timed_stream_count = 0;
    for (unsigned i = 0; i < container->nb_streams; i++)
        timed_stream_count += !(container->streams[i]->disposition & AV_DISPOSITION_ATTACHED_PIC);
    const bool has_track_lengths =
        av_match_name("mov", container->iformat->name) || av_match_name("avi", container->iformat->name);
    return container->duration_estimation_method == AVFMT_DURATION_FROM_STREAM && !is_matroska(demuxer) &&
           !av_match_name("ogg", container->iformat->name) && (timed_stream_count == 1 || has_track_lengths);
}
