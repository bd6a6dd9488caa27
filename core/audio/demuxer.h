/* Opens one audio track of a local file with libavformat, and finds its length. */
#pragma once

#include <glib.h>
#include <libavformat/avformat.h>

#include "audio/container_check.h"

typedef struct {
    AVFormatContext *container;
    AVStream *stream; /* (unowned): all other streams are discarded */
    int track;        /* the index of @stream among the audio streams */
} DescantDemuxer;

/* @track: zero-based, or DESCANT_DEFAULT_TRACK. Close @demuxer even after a failure. */
[[nodiscard]] bool descant_demuxer_open(DescantDemuxer *demuxer, const char *path, int track, GError **error);
void descant_demuxer_close(DescantDemuxer *demuxer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DescantDemuxer, descant_demuxer_close)

/* Returns: (transfer full): for each audio track, its title or else its language, or "". */
[[nodiscard]] GStrv descant_demuxer_dup_track_names(const DescantDemuxer *demuxer);

/* The track's length from its headers or, if they give none, from its packets, which are then read up to
 * @max_s through a second handle. */
double descant_demuxer_find_length_s(const DescantDemuxer *demuxer, const char *path,
                                     DescantContainerFacts facts, double max_s);

/* Whether the headers state the length of this very track, so that less audio means a truncated file. */
bool descant_demuxer_declares_length(const DescantDemuxer *demuxer);
