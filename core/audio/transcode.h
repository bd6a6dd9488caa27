/* Re-encodes every channel of a file whose channel count is constant. */
#pragma once

#include "audio/decoder.h"
#include "audio/encoder.h"

/* May point the block's channels at other samples. Returning false, with @error set, ends the transcoding. */
typedef bool (*DescantBlockFilterFunc)(void *data, DescantChannelBlock *block, GError **error);

/* Fails instead of clamping samples that @encoding cannot hold. @filter: (nullable) */
[[nodiscard]] bool descant_transcode_file(const char *source_path, const char *destination_path,
                                          DescantEncoding encoding, DescantBlockFilterFunc filter, void *data,
                                          GError **error);

/* Whether any of the @count samples is above 0 dBFS. */
bool descant_exceeds_full_scale(const float *samples, size_t count);
