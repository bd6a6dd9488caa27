/* The readers of each format. Each fills @piece, which is new, and leaves finishing it to the caller. */
#pragma once

#include "music/piece_builder.h"

constexpr int DESCANT_MAX_PIECE_FILE_BYTES = 32 << 20;

[[nodiscard]] bool descant_read_musicxml(DescantPiece *piece, const uint8_t *data, size_t size,
                                         GError **error);
[[nodiscard]] bool descant_read_compressed_musicxml(DescantPiece *piece, const uint8_t *data, size_t size,
                                                    GError **error);
[[nodiscard]] bool descant_read_midi(DescantPiece *piece, const uint8_t *data, size_t size, GError **error);
[[nodiscard]] bool descant_read_ultrastar(DescantPiece *piece, const uint8_t *data, size_t size,
                                          GError **error);

/* Sets an error that lists the formats that can be read, after @cause. Returns false. */
bool descant_set_unsupported_format_error(GError **error, const char *cause);

/* MIDI and UltraStar files do not declare their encoding: by convention it is UTF-8 if valid, or else
 * Windows-1252. Returns: (transfer full) */
[[nodiscard]] char *descant_decode_legacy_text(const uint8_t *data, size_t size);

/* MIDI and UltraStar lyrics mark the end of a word with a space on either side of it.
 * @next: (nullable): the following syllable. */
bool descant_is_word_continued(const char *syllable, const char *next);
