/* Decodes an audio track of a local audio or video file. */
#pragma once

#include "audio/file_selection.h"
#include "audio/source.h"

constexpr int DESCANT_MAX_FILE_HOURS = 12;
/* A file's tag that names the one-based channel to analyze. */
#define DESCANT_CHANNEL_TAG "DESCANT_CHANNEL"

/* Applies descant_get_file_selection(). The error message omits the file name.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] DescantSource *descant_decoder_open(const char *path, GError **error);

/* For descant_decoder_read_channels(). @track: zero-based, or DESCANT_DEFAULT_TRACK.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] DescantSource *descant_decoder_open_multichannel(const char *path, int track, GError **error);

constexpr int DESCANT_MAX_BLOCK_SAMPLES = 4096;

typedef struct {
    size_t sample_count;                         /* at most DESCANT_MAX_BLOCK_SAMPLES */
    int channel_count;                           /* can change within a file */
    const float *channels[DESCANT_MAX_CHANNELS]; /* at DESCANT_RATE_HZ; valid until the next read */
} DescantChannelBlock;

/* Returns false at end of stream. */
bool descant_decoder_read_channels(DescantSource *decoder, DescantChannelBlock *block);

typedef struct {
    int track, track_count;
    int channel_count;
    int selected_channel; /* zero-based, or DESCANT_ANY_CHANNEL */
    bool exceeds_24_bits; /* the codec is lossless, with float or 32-bit samples */
} DescantTrackInfo;

DescantTrackInfo descant_decoder_get_track_info(const DescantSource *decoder);
/* Returns: (transfer none): for each audio track, its title or else its language, or "". */
const char *const *descant_decoder_get_track_names(const DescantSource *decoder);

/* The file's original sample rate. */
int descant_decoder_get_rate_hz(const DescantSource *decoder);

/* After end of stream: the reason why part of the file was not decoded. Returns: (transfer none)
 * (nullable) */
const char *descant_decoder_get_warning(const DescantSource *decoder);

/* Decodes at most the first @max_s of @path. Returns: (transfer full) (nullable) (element-type float) */
[[nodiscard]] GArray *descant_decode_file(const char *path, double max_s, GError **error);
