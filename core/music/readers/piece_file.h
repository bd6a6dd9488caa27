/* Opens MusicXML, MIDI and UltraStar files, recognized by their content. Error messages omit the file name.
 */
#pragma once

#include "music/piece.h"

/* Whether @path is written music, or a document that a user might take for it, such as a PDF score. It reads
 * at most a few kilobytes. Recordings and exercise files are not. */
bool descant_is_piece_file(const char *path);

/* The only piece in @directory, such as an UltraStar song's. Returns: (transfer full) (nullable): its path.
 */
[[nodiscard]] char *descant_find_piece_in_directory(const char *directory, GError **error);

/* @path may be a directory with one piece. A piece without a title takes the file's name.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] DescantPiece *descant_piece_load(const char *path, GError **error);

/* Returns: (transfer full) (nullable) */
[[nodiscard]] DescantPiece *descant_piece_parse(GBytes *bytes, GError **error);

/* The recording that @piece names, if it is a regular file beside @piece_path; a symbolic link is not
 * followed. Returns: (transfer full) (nullable): its path. */
[[nodiscard]] char *descant_piece_find_audio(const DescantPiece *piece, const char *piece_path);
