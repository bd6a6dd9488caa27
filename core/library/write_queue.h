/* Applies changes to the library's records. A change that fails is kept and retried, and each one is merged
 * with the stored record under a lock, because another process may use the same library. One thread at a
 * time; the functions block on disk I/O. */
#pragma once

#include "library/singer.h"
#include "library/take.h"

typedef enum {
    DESCANT_WRITE_NEW_TAKE,
    DESCANT_WRITE_TAKE_FIELDS,
    DESCANT_WRITE_SINGER_FIELDS,
    DESCANT_WRITE_VOICE_MAP,
} DescantWriteKind;

/* Owns its pointer fields, which are (nullable) unless @kind uses them. */
typedef struct {
    DescantWriteKind kind;
    const char *error_prefix; /* (unowned) (nullable): nullptr to neither report nor retry a failure */
    DescantTake *take;
    DescantTakeFields take_fields;
    DescantSinger *singer;
    DescantSingerFields singer_fields;
    char *text;      /* the voice map as JSON */
    char *base_text; /* the notes or the voice map from which the edit started */
    bool has_failed;
} DescantWrite;

typedef struct DescantWriteQueue DescantWriteQueue;

/* Does no I/O. Returns: (transfer full) */
[[nodiscard]] DescantWriteQueue *descant_write_queue_new(const char *library_directory);
void descant_write_queue_free(DescantWriteQueue *queue);

/* @write: (transfer full) */
void descant_write_queue_push(DescantWriteQueue *queue, DescantWrite *write);

/* Attempts the queued writes, in order for each record. Sets @error, with its prefix, and returns false only
 * if a write fails for the first time. */
bool descant_write_queue_drain(DescantWriteQueue *queue, GError **error);
bool descant_write_queue_is_empty(const DescantWriteQueue *queue);

/* Drops the queued writes to paths that start with @path_prefix. */
void descant_write_queue_discard(DescantWriteQueue *queue, const char *path_prefix);

/* Applies the queued writes to @takes (element-type DescantTake), the unshared, newest-first list of the
 * takes in @takes_directory, and sets is_unsaved where it does. */
void descant_write_queue_overlay(const DescantWriteQueue *queue, const char *takes_directory,
                                 GPtrArray *takes);
