/* The training recordings of a user model, with the class and person of each. */
#pragma once

#include <glib.h>

constexpr int DESCANT_MAX_MANIFEST_FILES = 20000;

typedef struct {
    char *path, *person; /* (owned); the person's name is case-folded */
    guint class_index;
} DescantManifestEntry;

typedef struct {
    GPtrArray *class_names;   /* (owned) (element-type utf8): spelled as in their first occurrence */
    GArray *entries;          /* (owned) (element-type DescantManifestEntry) */
    GPtrArray *skipped_paths; /* (owned) (element-type filename): files in a directory that are not audio */
} DescantManifest;

/* Parses a table with the columns file, class and person; relative paths are resolved against @directory.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] DescantManifest *descant_manifest_parse(const char *text, const char *directory,
                                                      GError **error);

/* @path is a table file, or a directory with one subdirectory per class. Returns: (transfer full)
 * (nullable) */
[[nodiscard]] DescantManifest *descant_manifest_load(const char *path, GError **error);

void descant_manifest_free(DescantManifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantManifest, descant_manifest_free)

/* Converts @text to one line of valid UTF-8 with single spaces, truncated to DESCANT_MAX_NAME_CHARS.
 * Returns: (transfer full) */
[[nodiscard]] char *descant_normalize_name(const char *text);
