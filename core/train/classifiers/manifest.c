#include "train/classifiers/manifest.h"

#include <glib/gi18n-lib.h>

#include "audio/decoder.h"

#include "analysis/bayes/model_private.h"
#include "base/error.h"
#include "base/file.h"
#include "train/data/table.h"

constexpr int MAX_TABLE_BYTES = 8 << 20;

enum {
    FILE_CELL,
    CLASS_CELL,
    PERSON_CELL,
    CELL_COUNT,
};

static void entry_clear(void *data)
{
    DescantManifestEntry *entry = data;
    g_free(entry->path);
    g_free(entry->person);
}

static DescantManifest *manifest_new(void)
{
    DescantManifest *manifest = g_new(DescantManifest, 1);
    *manifest = (DescantManifest){g_ptr_array_new_with_free_func(g_free),
                                  g_array_new(FALSE, FALSE, sizeof(DescantManifestEntry)),
                                  g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(manifest->entries, entry_clear);
    return manifest;
}

void descant_manifest_free(DescantManifest *manifest)
{
    g_ptr_array_unref(manifest->class_names);
    g_array_unref(manifest->entries);
    g_ptr_array_unref(manifest->skipped_paths);
    g_free(manifest);
}

char *descant_normalize_name(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *name = g_string_new(nullptr);
    int length = 0;
    for (const char *cursor = valid; *cursor && length < DESCANT_MAX_NAME_CHARS;
         cursor = g_utf8_next_char(cursor)) {
        const gunichar character = g_utf8_get_char(cursor);
        const bool is_whitespace = g_unichar_isspace(character) || g_unichar_iscntrl(character);
        /* Joiners are required in Persian and in emoji; other format characters are removed. */
        const bool is_joiner = character == 0x200c || character == 0x200d;
        if ((g_unichar_type(character) == G_UNICODE_FORMAT && !is_joiner) ||
            (is_whitespace && (length == 0 || name->str[name->len - 1] == ' ')))
            continue;
        g_string_append_unichar(name, is_whitespace ? ' ' : character);
        length++;
    }
    return g_strchomp(g_string_free(name, FALSE));
}

/* Names that differ only in case, spacing or Unicode normalization have the same key. Returns: (transfer
 * full) */
static char *create_name_key(const char *text)
{
    g_autofree char *normalized = descant_normalize_name(text), *folded = g_utf8_casefold(normalized, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_ALL_COMPOSE);
}

static bool add_entry(DescantManifest *manifest, const char *path, const char *class_name, const char *person,
                      GError **error)
{
    g_autofree char *key = create_name_key(class_name);
    guint class_index = 0;
    for (; class_index < manifest->class_names->len; class_index++) {
        g_autofree char *existing_key = create_name_key(manifest->class_names->pdata[class_index]);
        if (g_str_equal(existing_key, key))
            break;
    }
    if (!*key)
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("a class has no name"));
    if (class_index == DESCANT_MAX_CLASSES)
        return descant_set_error(error, DESCANT_ERROR_LIMIT, _("a model can have at most %d classes"),
                                 DESCANT_MAX_CLASSES);
    if (manifest->entries->len == DESCANT_MAX_MANIFEST_FILES)
        return descant_set_error(error, DESCANT_ERROR_LIMIT,
                                 _("a model can learn from at most %d recordings"),
                                 DESCANT_MAX_MANIFEST_FILES);
    if (class_index == manifest->class_names->len)
        g_ptr_array_add(manifest->class_names, descant_normalize_name(class_name));
    const DescantManifestEntry entry = {g_strdup(path), create_name_key(person), class_index};
    g_array_append_val(manifest->entries, entry);
    return true;
}

/* Returns whether @cells name all three columns, and writes their indices to @data. */
static bool is_header(char *const *cells, void *data)
{
    guint *column_indices = data;
    static const char *const names[CELL_COUNT][6] = {
        {"file", "file name", "filename", "path", "recording"},
        {"class", "label", "category"},
        {"person", "name", "subject"},
    };
    guint found_count = 0;
    for (guint column = 0; column < CELL_COUNT; column++) {
        /* A column's names are in order of precedence. */
        for (const char *const *name = names[column]; *name && found_count == column; name++) {
            for (guint i = 0; cells[i] && found_count == column; i++) {
                g_autofree char *key = create_name_key(cells[i]);
                column_indices[column] = i;
                found_count += g_str_equal(key, *name);
            }
        }
    }
    return found_count == CELL_COUNT;
}

/* @seen_paths: the paths of the previous rows. */
static bool add_row(DescantManifest *manifest, char *const *cells, const guint *column_indices,
                    const char *directory, GHashTable *seen_paths, GError **error)
{
    const char *values[CELL_COUNT];
    guint nonempty_count = 0;
    for (guint column = 0; column < CELL_COUNT; column++) {
        values[column] =
            column_indices[column] < g_strv_length((char **)cells) ? cells[column_indices[column]] : "";
        g_autofree char *normalized = descant_normalize_name(values[column]);
        nonempty_count += *normalized != 0;
    }
    if (nonempty_count == 0)
        return true;
    if (nonempty_count < CELL_COUNT)
        return descant_set_error(error, DESCANT_ERROR_FORMAT,
                                 _("the file, the class or the person is empty"));
    /* Windows writes backslashes. */
    g_autofree char *name = g_strdelimit(g_strdup(values[FILE_CELL]), "\\", '/');
    g_autofree char *path = g_canonicalize_filename(name, directory);
    if (!g_hash_table_add(seen_paths, g_strdup(path)))
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("its file is listed twice"));
    return add_entry(manifest, path, values[CLASS_CELL], values[PERSON_CELL], error);
}

DescantManifest *descant_manifest_parse(const char *text, const char *directory, GError **error)
{
    g_return_val_if_fail(directory != nullptr, nullptr);
    guint header_row, column_indices[CELL_COUNT], repeated_header_indices[CELL_COUNT];
    g_autoptr(GPtrArray) rows =
        descant_find_table(text, is_header, column_indices,
                           _("no row names the columns “file”, “class” and “person”"), &header_row, error);
    if (!rows)
        return nullptr;
    g_autofree char *base = g_canonicalize_filename(directory, nullptr);
    g_autoptr(DescantManifest) manifest = manifest_new();
    g_autoptr(GHashTable) seen_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint row = header_row + 1; row < rows->len; row++) {
        if (!is_header(rows->pdata[row], repeated_header_indices) &&
            !add_row(manifest, rows->pdata[row], column_indices, base, seen_paths, error)) {
            g_prefix_error(error, _("row %u: "), row + 1);
            return nullptr;
        }
    }
    return g_steal_pointer(&manifest);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, without hidden files. Returns: (transfer full) (nullable) (element-type filename) */
static GPtrArray *list_directory(const char *directory, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(directory, 0, error);
    if (!dir)
        return nullptr;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(dir));)
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    return names;
}

/* Returns the first word of @name that is not all digits. Ambiguous names are merged, because splitting
 * one person across folds would inflate the accuracy: "anna1" and "anna2" are one person; "s01-a" and
 * "s02-a" are two. Returns: (transfer full) */
static char *infer_person_from_file_name(const char *name)
{
    const char *dot = strrchr(name, '.'), *digits = "0123456789";
    g_autofree char *stem = dot ? g_strndup(name, (size_t)(dot - name)) : g_strdup(name);
    g_auto(GStrv) words = g_strsplit_set(stem, "-_ .", -1);
    for (char **word = words; *word; word++) {
        size_t length = strlen(*word);
        if (strspn(*word, digits) == length)
            continue;
        while (!word[1] && g_ascii_isdigit((*word)[length - 1]))
            length--;
        return g_strndup(*word, length);
    }
    return g_strdup("?");
}

/* @person: (nullable): nullptr in the class directory, where each subdirectory is a person. */
static bool add_directory(DescantManifest *manifest, const char *directory, const char *class_name,
                          const char *person, GError **error)
{
    g_autoptr(GPtrArray) names = list_directory(directory, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(directory, names->pdata[i], nullptr);
        if (!person && g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (!add_directory(manifest, path, class_name, names->pdata[i], error))
                return false;
            continue;
        }
        g_autoptr(DescantSource) decoder = descant_decoder_open(path, nullptr);
        g_autofree char *inferred_person = infer_person_from_file_name(names->pdata[i]);
        if (!decoder)
            g_ptr_array_add(manifest->skipped_paths, g_steal_pointer(&path));
        else if (!add_entry(manifest, path, class_name, person ? person : inferred_person, error))
            return false;
    }
    return names != nullptr;
}

DescantManifest *descant_manifest_load(const char *path, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autofree char *text = descant_read_text(path, MAX_TABLE_BYTES, error),
                        *directory = g_path_get_dirname(path);
        return text ? descant_manifest_parse(text, directory, error) : nullptr;
    }
    g_autoptr(DescantManifest) manifest = manifest_new();
    g_autoptr(GPtrArray) names = list_directory(path, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *directory = g_build_filename(path, names->pdata[i], nullptr);
        if (g_file_test(directory, G_FILE_TEST_IS_DIR) &&
            !add_directory(manifest, directory, names->pdata[i], nullptr, error))
            return nullptr;
    }
    return names ? g_steal_pointer(&manifest) : nullptr;
}
