/* Internal declarations of the library module. */
#pragma once

#include "library/library.h"
#include "library/worker.h"
#include "library/write_queue.h"

/* Only DESCANT_QUEUE_RECORDS modifies records, so updates are serialized and never wait for a long job. */
typedef enum {
    DESCANT_QUEUE_RECORDS,
    DESCANT_QUEUE_TRANSFERS,
    DESCANT_QUEUE_METRICS,
    DESCANT_QUEUE_COUNT,
} DescantQueue;

struct _DescantLibrary {
    GObject parent;
    char *directory;
    DescantWorker *workers[DESCANT_QUEUE_COUNT];
    GCancellable *cancellable;
    guint transfer_count;

    DescantWriteQueue *write_queue; /* used only by the jobs of DESCANT_QUEUE_RECORDS */
    bool has_unsaved_changes;
    guint retry_timeout_id;

    GPtrArray *singers;    /* (element-type DescantSinger) */
    DescantSinger *singer; /* an element of @singers, or @placeholder_singer */
    DescantSinger *placeholder_singer;
    bool voice_predictions_disabled;
    GHashTable *voice_maps;       /* singer id -> JsonObject, as this process last read or set it */
    GHashTable *known_singer_ids; /* includes deleted singers, whose files may still exist */
    guint singer_edit_count;

    GPtrArray *stored_takes; /* (nullable) (element-type DescantTake): as stored on disk */
    GListStore *takes;       /* excludes @hidden_ids */
    bool is_listing, needs_refresh;
    bool is_computing_metrics;
    GHashTable *metrics_attempted_ids; /* takes whose metric computation has started */

    GHashTable *deletions; /* deletion ID -> DescantDeletion */
    guint last_deletion_id;
    GHashTable *hidden_ids; /* deleted takes whose files still exist */
};

/* A job owns its pointer fields. @run has exclusive access to it, and may read the library's directory and
 * cancellable. */
typedef struct DescantJob DescantJob;
struct DescantJob {
    bool (*run)(DescantJob *job, GError **error); /* (nullable): nullptr for a queue barrier */
    void (*on_done)(DescantJob *job);             /* (nullable): also called on failure */
    const char *error_prefix; /* (nullable) (unowned): names the operation in the error message */
    DescantLibrary *library;  /* (unowned) */
    DescantQueue queue;
    GError *error;

    DescantSinger *singer;
    DescantPredictionPolicy policy; /* when the job was queued */
    DescantTake *take;
    DescantWrite *write;
    GArray *samples;
    GPtrArray *items;
    GHashTable *table;
    char *input_text, *output_text;
    guint singer_edit_count;
    bool has_unsaved_changes;
};

void descant_library_push_job(DescantLibrary *library, DescantQueue queue, DescantJob job);
void descant_library_emit_notice(DescantLibrary *library, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Applies @write asynchronously, then refreshes the takes if it changes one. */
void descant_library_push_write(DescantLibrary *library, DescantWrite write);
/* Retries the failed writes, and restores the reserved disk space. */
void descant_library_retry_writes(DescantLibrary *library);

/* Asynchronous. Also merges the changes of other processes into singers that are already loaded. */
void descant_library_load_singers(DescantLibrary *library);
/* Blocks if the singers have not loaded yet. Returns: (transfer none): the current singer. */
DescantSinger *descant_library_wait_for_singer(DescantLibrary *library);
/* Removes the current singer and selects another. Returns: (transfer full): the removed singer. */
[[nodiscard]] DescantSinger *descant_library_steal_singer(DescantLibrary *library);
/* Inserts and selects @singer (transfer full). */
void descant_library_insert_singer(DescantLibrary *library, DescantSinger *singer);

/* Clears the take list immediately and starts reloading it. */
void descant_library_reload_takes(DescantLibrary *library);
/* Updates `takes` from `stored_takes` and `hidden_ids`. */
void descant_library_sync_take_model(DescantLibrary *library);

typedef struct DescantDeletion DescantDeletion;
void descant_deletion_free(DescantDeletion *deletion);
void descant_library_confirm_deletions(DescantLibrary *library);
