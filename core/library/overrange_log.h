/* Keeps the samples above full scale that a FLAC take has clamped, so that they can be restored. */
#pragma once

#include <glib.h>

typedef struct DescantOverrangeLog DescantOverrangeLog;

/* Uses an unlinked file in @directory. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantOverrangeLog *descant_overrange_log_new(const char *directory, GError **error);
void descant_overrange_log_free(DescantOverrangeLog *log);

/* @position: the index in the take of the first of the @sample_count samples; it increases between calls. */
[[nodiscard]] bool descant_overrange_log_append(DescantOverrangeLog *log, guint64 position,
                                                const float *const *channels, int channel_count,
                                                size_t sample_count, GError **error);

/* Writes the audio of @flac_path, with the logged samples restored, as float Matroska. */
[[nodiscard]] bool descant_overrange_log_restore(DescantOverrangeLog *log, const char *flac_path,
                                                 const char *matroska_path, GError **error);
