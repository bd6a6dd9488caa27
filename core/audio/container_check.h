/* Reads the framing of a container for the facts that FFmpeg's demuxers do not report. */
#pragma once

#include <libavformat/avio.h>

typedef struct {
    bool is_truncated;         /* Ogg, Matroska: the file ends before its framing does */
    bool is_chained;           /* Ogg: several streams in sequence, each with timestamps from 0 */
    bool has_placeholder_size; /* WAV, Wave64: written to a pipe, so the sizes in the header are not real */
} DescantContainerFacts;

/* @file may hold arbitrary data. Its position is preserved. */
DescantContainerFacts descant_check_container(AVIOContext *file, const char *demuxer_name);
