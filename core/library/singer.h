/* A singer's profile and directory. Functions with a @library_directory block on disk I/O. */
#pragma once

#include <json-glib/json-glib.h>

#define DESCANT_SINGER_FORMAT "descant-singer"
constexpr int DESCANT_SINGER_VERSION = 1;
constexpr int DESCANT_MAX_SINGER_NAME_CHARS = 60;
#define DESCANT_SINGER_RECORD "singer.json"
#define DESCANT_VOICE_MAP_RECORD "voice-map.json"

typedef struct {
    char *id;      /* (owned): the directory name */
    char *name;    /* (owned) */
    bool is_child; /* also for a changing voice: no Singer or male/female score is shown or stored */
    float low_midi, high_midi; /* the comfortable range; both NaN until measured */
    char *load_error;          /* (owned) (nullable): why the profile could not be fully parsed; @is_child
                                * is then true unless the profile says otherwise */
} DescantSinger;

/* @id: (nullable): nullptr to generate one. Returns: (transfer full) */
[[nodiscard]] DescantSinger *descant_singer_new(const char *id, const char *name);
DescantSinger *descant_singer_copy(const DescantSinger *singer);
void descant_singer_free(DescantSinger *singer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSinger, descant_singer_free)

/* Never fails: invalid @text sets load_error. Returns: (transfer full) */
[[nodiscard]] DescantSinger *descant_singer_parse(const char *id, GBytes *text);

/* Compares two DescantSinger ** by name. */
int descant_singer_compare(const void *first, const void *second);

/* Returns: (transfer full) */
[[nodiscard]] char *descant_singer_dup_directory(const char *library_directory, const char *id);

/* Returns: (transfer full) (nullable) (element-type DescantSinger) */
[[nodiscard]] GPtrArray *descant_singers_load(const char *library_directory, GError **error);

typedef enum : unsigned {
    DESCANT_SINGER_FIELD_NAME = 1 << 0,
    DESCANT_SINGER_FIELD_CHILD = 1 << 1,
    DESCANT_SINGER_FIELD_RANGE = 1 << 2,
    DESCANT_SINGER_FIELD_ALL = (1 << 3) - 1,
} DescantSingerFields;

/* Writes @fields and preserves the other members. Only DESCANT_SINGER_FIELD_ALL creates the directory. */
[[nodiscard]] bool descant_singer_save(const char *library_directory, const DescantSinger *singer,
                                       DescantSingerFields fields, GError **error);

/* Permanently deletes singer @id and all their takes. */
[[nodiscard]] bool descant_singer_delete(const char *library_directory, const char *id, GError **error);

/* @load_error: (out) (transfer full): set if the file exists but is unreadable.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] JsonObject *descant_voice_map_load(const char *singer_directory, char **load_error);
/* Adds the counts by which @voice_map exceeds @base_map to the stored map, which another process may have
 * changed since @base_map was read. Members that are not arrays are replaced. */
[[nodiscard]] bool descant_voice_map_save(const char *singer_directory, JsonObject *voice_map,
                                          JsonObject *base_map, GError **error);
