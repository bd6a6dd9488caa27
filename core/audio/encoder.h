/* Encodes audio at DESCANT_RATE_HZ. */
#pragma once

#include "audio/downmix.h"

/* The standard FLAC block size at this sample rate. */
constexpr int DESCANT_ENCODER_FRAME_SAMPLES = 4608;

constexpr int DESCANT_MAX_FLAC_CHANNELS = 8;

typedef enum {
    DESCANT_ENCODING_FLAC, /* 24 bits; clamps at full scale */
    DESCANT_ENCODING_WAV,  /* 24 bits; clamps at full scale */
    DESCANT_ENCODING_FLOAT_WAV,
    DESCANT_ENCODING_FLOAT_MATROSKA, /* readable even if it is never finished */
} DescantEncoding;

typedef struct {
    DescantEncoding encoding;
    int channel_count;
    int selected_channel; /* stored as DESCANT_CHANNEL_TAG, except in WAV; or DESCANT_ANY_CHANNEL */
} DescantEncoderOptions;

typedef struct DescantEncoder DescantEncoder;

/* Error messages omit the file name. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantEncoder *descant_encoder_open_full(const char *path, DescantEncoderOptions options,
                                                        GError **error);
/* Mono WAV, or FLAC if @path ends in ".flac". Returns: (transfer full) (nullable) */
[[nodiscard]] DescantEncoder *descant_encoder_open(const char *path, GError **error);

/* Flushes complete frames (about 0.1 s each) to the kernel, so a killed process loses at most one frame of
 * FLAC, or four of Matroska. @channels: one array of @count samples per channel. */
[[nodiscard]] bool descant_encoder_write_channels(DescantEncoder *encoder, const float *const *channels,
                                                  size_t count, GError **error);
/* For a mono @encoder. */
[[nodiscard]] bool descant_encoder_write(DescantEncoder *encoder, const float *samples, size_t count,
                                         GError **error);

/* Writes the buffered samples and the stream length. */
[[nodiscard]] bool descant_encoder_finish(DescantEncoder *encoder, GError **error);

void descant_encoder_free(DescantEncoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantEncoder, descant_encoder_free)

/* As descant_encoder_open(). A failure preserves an existing file. @samples: (element-type float) */
[[nodiscard]] bool descant_encode_file(const char *path, const GArray *samples, GError **error);
