/* A library entry: a recording, an exercise result, or both. Immutable once shared. */
#pragma once

#include <json-glib/json-glib.h>

#include "library/result.h"

#define DESCANT_TAKE_FORMAT "descant-take"
constexpr int DESCANT_TAKE_VERSION = 1;
constexpr int DESCANT_MAX_TITLE_CHARS = 200;
constexpr int DESCANT_MAX_NOTES_CHARS = 20000;

typedef enum {
    DESCANT_ORIGIN_SUNG,
    DESCANT_ORIGIN_IMPORTED,
    DESCANT_ORIGIN_RECOVERED, /* the audio file had no record */
    DESCANT_ORIGIN_COUNT,
} DescantOrigin;

/* If a take has both files, the Matroska file is its audio. */
typedef enum {
    DESCANT_TAKE_CONTAINER_FLAC,
    DESCANT_TAKE_CONTAINER_MATROSKA, /* for audio that FLAC cannot store without loss */
    DESCANT_TAKE_CONTAINER_COUNT,
} DescantTakeContainer;

/* Includes the dot. Returns: (transfer none) */
const char *descant_take_container_get_extension(DescantTakeContainer container);

#define DESCANT_TYPE_TAKE (descant_take_get_type())
G_DECLARE_FINAL_TYPE(DescantTake, descant_take, DESCANT, TAKE, GObject)

/* Owns every string, including those of @result; all except @directory and @id are (nullable). */
struct _DescantTake {
    GObject parent;
    char *directory, *id; /* the id is the base name of its files */
    char *title, *notes;
    gint64 time_us; /* start time, as from g_get_real_time() */
    double length_s;
    DescantOrigin origin;
    DescantResult result;
    bool has_metrics;
    bool has_audio;
    DescantTakeContainer container;
    char *load_error;      /* why the record could not be parsed */
    bool is_newer_version; /* load_error is due to a newer format version; the take is read-only */
    guint64 change_stamp;  /* changes whenever the record file changes */
    bool is_unsaved;       /* includes a change that could not be written yet */

    /* Not stored; see take_links.h. */
    char *merged_result_id;    /* the record that @result came from, if it is not this take's */
    char *recording_path;      /* the audio file of the take that includes this result */
    double recording_start_s;  /* the start of this result in that audio */
    guint linked_result_count; /* the results that were sung during this recording */
};

/* Creates an unsaved take with the current time. Returns: (transfer full) */
[[nodiscard]] DescantTake *descant_take_new(const char *singer_directory);
/* Sets only @directory and @id. Returns: (transfer full) */
[[nodiscard]] DescantTake *descant_take_new_for_id(const char *directory, const char *id);
/* Copies @result and its strings. */
void descant_take_set_result(DescantTake *take, const DescantResult *result);

/* Each is (transfer full). */
[[nodiscard]] char *descant_takes_dup_directory(const char *singer_directory);
[[nodiscard]] char *descant_take_dup_audio_path(const DescantTake *take);
[[nodiscard]] char *descant_take_dup_record_path(const DescantTake *take);

/* Whether the record states a duration but the audio file does not exist. */
static inline bool descant_take_is_audio_missing(const DescantTake *take)
{
    return !take->has_audio && take->length_s > 0;
}

/* The user's title, or a default based on the exercise or origin. Returns: (transfer none) */
const char *descant_take_get_title(const DescantTake *take);
/* The user's title, or the default title with the date and time, to identify a take outside the list.
 * Returns: (transfer full) */
[[nodiscard]] char *descant_take_dup_full_title(const DescantTake *take);

/* Both populate a newly created @take from its record. They never fail: errors set load_error. */
void descant_take_parse(DescantTake *take, GBytes *text);
void descant_take_load(DescantTake *take);

typedef enum : unsigned {
    DESCANT_TAKE_FIELD_TITLE = 1 << 0,
    DESCANT_TAKE_FIELD_NOTES = 1 << 1,
    DESCANT_TAKE_FIELD_METRICS = 1 << 2,
    DESCANT_TAKE_FIELD_ALL = (1 << 4) - 1,
} DescantTakeFields;

/* Writes @fields to the record, or all fields if the record is new. Other members are preserved,
 * and DESCANT_TAKE_FIELD_METRICS alone does not replace stored metrics. */
[[nodiscard]] bool descant_take_save(const DescantTake *take, DescantTakeFields fields, GError **error);

/* Permanently deletes the files of @take, including those of its merged result. */
[[nodiscard]] bool descant_take_delete(const DescantTake *take, GError **error);

/* Serializes the record fields for the index. Returns: (transfer full) */
[[nodiscard]] GBytes *descant_take_serialize(const DescantTake *take);
/* Populates a newly created @take. */
bool descant_take_deserialize(DescantTake *take, GBytes *serialized);
/* Returns: (transfer full) */
[[nodiscard]] DescantTake *descant_take_copy(const DescantTake *take);
