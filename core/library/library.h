/* The singers and their takes. Main thread only. Calls read in-memory state; workers do the disk I/O and
 * report through signals:
 *
 * "singer-changed" (): the current singer was switched, loaded or edited
 * "takes-changed" (): the current singer's takes changed
 * "busy-changed" (): see descant_library_is_busy()
 * "notice" (const char *message): a complete sentence for the user
 * "failed" (const char *message): the same, for an error */
#pragma once

#include <gio/gio.h>

#include "library/prediction_policy.h"
#include "library/singer.h"
#include "library/take.h"

#define DESCANT_TYPE_LIBRARY (descant_library_get_type())
G_DECLARE_FINAL_TYPE(DescantLibrary, descant_library, DESCANT, LIBRARY, GObject)

/* Starts loading. @directory: (nullable): nullptr for the default in the user data directory. Returns:
 * (transfer full) */
[[nodiscard]] DescantLibrary *descant_library_new(const char *directory);

/* Blocks until all queued jobs have finished and emitted their signals. */
void descant_library_flush(DescantLibrary *library);

/* Whether an import or export is in progress. */
bool descant_library_is_busy(DescantLibrary *library);

/* Whether a change to a record has failed and is being retried, as on a full disk. */
bool descant_library_has_unsaved_changes(DescantLibrary *library);

/* Rereads the singers and takes, which another process may have changed. */
void descant_library_reload(DescantLibrary *library);

/* For shutdown: retries unsaved changes, confirms all pending deletions, cancels metric computation and waits
 * for the other jobs. Also called on dispose. */
void descant_library_close(DescantLibrary *library);

/* Singers. The mutators apply to the current singer. */

/* The id is nullptr until the library has loaded. Returns: (transfer none): valid until the next
 * "singer-changed". */
const DescantSinger *descant_library_get_singer(DescantLibrary *library);
/* Sorted by name. Returns: (transfer none) (element-type DescantSinger): valid until the next
 * "singer-changed". */
const GPtrArray *descant_library_get_singers(DescantLibrary *library);

void descant_library_select_singer(DescantLibrary *library, const char *id);
/* Also selects the new singer. */
void descant_library_add_singer(DescantLibrary *library, const char *name, bool is_child);
void descant_library_edit_singer(DescantLibrary *library, const char *name, bool is_child);
void descant_library_set_range(DescantLibrary *library, float low_midi, float high_midi);
/* Exports to a new subdirectory of @parent_directory. */
void descant_library_export_singer(DescantLibrary *library, const char *parent_directory);

/* The policy for the current singer, which the library applies to the takes that it lists and stores. */
DescantPredictionPolicy descant_library_get_prediction_policy(DescantLibrary *library);
/* The user's setting; true by default. A change reloads the takes. */
void descant_library_set_voice_predictions_enabled(DescantLibrary *library, bool enabled);

/* The voice range profile, opaque to the library. The setter saves a copy and emits no signal. Returns:
 * (transfer none) (nullable): read-only. */
JsonObject *descant_library_get_voice_map(DescantLibrary *library);
void descant_library_set_voice_map(DescantLibrary *library, JsonObject *voice_map);

/* Takes. Metrics are computed in the background for a take that has audio but no metrics. */

/* The current singer's takes, newest first, without hidden predictions. An edited take is replaced by
 * a new object with the same id. Returns: (transfer none) (element-type DescantTake) */
GListModel *descant_library_get_takes(DescantLibrary *library);
/* The current singer's take whose audio file is @path. Returns: (transfer none) (nullable) */
DescantTake *descant_library_find_take(DescantLibrary *library, const char *path);
/* Whether the take list is still loading. */
bool descant_library_is_loading(DescantLibrary *library);

/* Saves a copy of @result for the current singer, as ending at the current time.
 * @samples: (nullable) (element-type float): the audio, if the user chose to save it; must not be modified
 * afterward. */
void descant_library_add_result(DescantLibrary *library, const DescantResult *result, GArray *samples);
/* Saves @samples (element-type float) as a take that ends at the current time. @microphone: (nullable) */
void descant_library_add_recording(DescantLibrary *library, GArray *samples, const char *microphone);

/* Creates a take of the current singer for the caller to write; call descant_library_refresh() afterward.
 * @microphone: (nullable). Returns: (transfer full) */
[[nodiscard]] DescantTake *descant_library_create_take(DescantLibrary *library, const char *microphone);
void descant_library_refresh(DescantLibrary *library);

void descant_library_rename_take(DescantLibrary *library, const DescantTake *take, const char *title);
/* @notes is an edit of the notes of @take. If another process has changed them since, both texts are kept. */
void descant_library_annotate_take(DescantLibrary *library, const DescantTake *take, const char *notes);
void descant_library_import(DescantLibrary *library, const char *path);
void descant_library_export_take(DescantLibrary *library, const DescantTake *take, const char *path);

/* Deleting hides the item and returns a deletion ID; files are removed only on confirmation. Undoing or
 * confirming an ID a second time is a no-op. */
guint descant_library_delete_take(DescantLibrary *library, DescantTake *take);
guint descant_library_delete_singer(DescantLibrary *library);
void descant_library_undo_deletion(DescantLibrary *library, guint deletion_id);
void descant_library_confirm_deletion(DescantLibrary *library, guint deletion_id);
