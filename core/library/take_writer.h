/* Writes a take: first the audio, under flock(), then the record. Audio with neither a record nor a lock
 * is therefore an interrupted take, which descant_list_takes() recovers. */
#pragma once

#include "audio/downmix.h"
#include "library/take.h"

typedef struct DescantTakeWriter DescantTakeWriter;

typedef struct {
    int channel_count;
    int selected_channel; /* the channel to analyze, or DESCANT_ANY_CHANNEL */
    bool needs_float;     /* 24 bits would lose precision; samples above full scale are always kept */
    bool is_atomic;       /* the take exists only once it is finished, and is never recovered */
} DescantTakeWriterOptions;

/* Copies @take. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantTakeWriter *
descant_take_writer_open_full(const DescantTake *take, DescantTakeWriterOptions options, GError **error);
/* For a recoverable mono take. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantTakeWriter *descant_take_writer_open(const DescantTake *take, GError **error);
void descant_take_writer_free(DescantTakeWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantTakeWriter, descant_take_writer_free)

/* Fails if the disk is full or the take would exceed DESCANT_MAX_FILE_HOURS, the decoder's limit. */
[[nodiscard]] bool descant_take_writer_append_channels(DescantTakeWriter *writer,
                                                       const float *const *channels, size_t sample_count,
                                                       GError **error);
/* For a mono take. */
[[nodiscard]] bool descant_take_writer_append(DescantTakeWriter *writer, const float *samples,
                                              size_t sample_count, GError **error);

/* Preserves all audio written so far, even after a failure. A take with no samples leaves no file.
 * @saved_s: (out) (optional): also set on failure. */
[[nodiscard]] bool descant_take_writer_finish(DescantTakeWriter *writer, double *saved_s, GError **error);

/* Alternative to finishing: deletes the audio file. */
void descant_take_writer_discard(DescantTakeWriter *writer);

/* Deletes the hidden audio that killed writers left in the takes' @directory, which contains @names. */
void descant_remove_abandoned_audio(const char *directory, const GPtrArray *names);

/* The duration declared by the audio file of @take; 0 if it is missing or unreadable. */
double descant_take_read_length_s(const DescantTake *take);

/* Repairs the audio file if necessary and sets length_s. Do not write a record until this succeeds, so
 * that the repair is retried. */
bool descant_take_repair_audio(DescantTake *take);
