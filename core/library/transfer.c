#include "library/transfer.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "audio/transcode.h"
#include "base/atomic_file.h"
#include "base/csv.h"
#include "base/error.h"
#include "base/file.h"
#include "library/prediction_policy.h"
#include "library/record.h"
#include "library/repertoire.h"
#include "library/take_links.h"
#include "library/take_list.h"

#define PARTIAL_EXPORT_PREFIX ".descant-partial-"

static bool copy_file(const char *source_path, const char *destination_path, GError **error)
{
    g_autoptr(GFile) source = g_file_new_for_path(source_path);
    g_autoptr(GFile) destination = g_file_new_for_path(destination_path);
    g_autoptr(GError) io_error = nullptr;
    if (!g_file_copy(source, destination, G_FILE_COPY_OVERWRITE, nullptr, nullptr, nullptr, &io_error))
        return descant_set_write_error(error, io_error);
    /* g_file_copy() does not sync a new file. */
    const int descriptor = open(destination_path, O_RDONLY | O_CLOEXEC);
    const bool ok = descant_check_errno(descriptor < 0 ? descriptor : fsync(descriptor), error);
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

static bool write_wav(const void *data, const char *path, GError **error)
{
    const DescantTake *take = data;
    g_autofree char *audio_path = descant_take_dup_audio_path(take);
    const DescantEncoding encoding =
        take->container == DESCANT_TAKE_CONTAINER_FLAC ? DESCANT_ENCODING_WAV : DESCANT_ENCODING_FLOAT_WAV;
    return descant_transcode_file(audio_path, path, encoding, nullptr, nullptr, error);
}

static bool write_flac(const void *data, const char *path, GError **error)
{
    const DescantTake *take = data;
    g_autofree char *audio_path = descant_take_dup_audio_path(take);
    return take->container == DESCANT_TAKE_CONTAINER_FLAC
               ? copy_file(audio_path, path, error)
               : descant_set_error(error, DESCANT_ERROR_LIMIT,
                                   _("FLAC cannot hold it without loss; export it as WAV"));
}

bool descant_take_export(const DescantTake *take, const char *path, GError **error)
{
    g_return_val_if_fail(take != nullptr && path != nullptr, false);
    const char *extension = strrchr(path, '.');
    const bool as_wav = extension && g_ascii_strcasecmp(extension, ".wav") == 0;
    return descant_replace_file(path, as_wav ? write_wav : write_flac, take, error);
}

char *descant_sanitize_file_name(const char *name)
{
    const long max_chars = 50; /* up to 4 bytes each */
    char *sanitized = descant_sanitize_text(name, max_chars);
    if (!sanitized)
        return g_strdup("_");
    if (sanitized[0] == '.' || sanitized[0] == '-')
        sanitized[0] = '_';
    return g_strdelimit(sanitized, "/\\:*?\"<>|\n\r\t", '_');
}

/* Removes what interrupted exports left in @parent_directory. A running export holds a lock on its directory.
 */
static void remove_partial_exports(const char *parent_directory)
{
    g_autoptr(GPtrArray) names = descant_list_directory(parent_directory, nullptr);
    for (guint i = 0; names && i < names->len; i++) {
        if (!g_str_has_prefix(names->pdata[i], PARTIAL_EXPORT_PREFIX))
            continue;
        g_autofree char *path = g_build_filename(parent_directory, names->pdata[i], nullptr);
        const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (descriptor < 0)
            continue;
        if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
            (void)descant_remove_tree(path, nullptr);
        close(descriptor);
    }
}

/* Renames @directory to @name in @parent_directory, with a number if that name exists.
 * Returns: (transfer full) (nullable): the new path. */
static char *rename_to_unique_name(const char *directory, const char *parent_directory, const char *name,
                                   GError **error)
{
    g_autofree char *sanitized = descant_sanitize_file_name(name);
    for (guint suffix = 1;; suffix++) {
        g_autofree char *candidate_name =
            suffix == 1 ? g_strdup(sanitized) : g_strdup_printf("%s (%u)", sanitized, suffix);
        g_autofree char *path = g_build_filename(parent_directory, candidate_name, nullptr);
        /* If the name appears meanwhile, rename() can replace only an empty directory. */
        GStatBuf status;
        if (g_lstat(path, &status) != 0)
            return descant_check_errno(g_rename(directory, path), error) ? g_steal_pointer(&path) : nullptr;
    }
}

static void append_row(GString *csv, const DescantTake *take, bool with_singer_score)
{
    const DescantResult *result = &take->result;
    const DescantTakeMetrics *metrics = &result->metrics;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(take->time_us / G_USEC_PER_SEC);
    g_autofree char *time_text = g_date_time_format(time, "%Y-%m-%d %H:%M:%S");
    g_autofree char *audio_path =
        take->has_audio
            ? g_strconcat("takes/", take->id, descant_take_container_get_extension(take->container), nullptr)
            : nullptr;
    const char *const texts[] = {
        time_text,          descant_take_get_title(take), audio_path, result->exercise, result->vowel,
        result->microphone, result->model_version,        take->notes};
    const double numbers[] = {take->length_s,       metrics->tuning_cents, metrics->unsteadiness_cents,
                              metrics->ring_db,     metrics->low_midi,     metrics->high_midi,
                              metrics->singer_score};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        descant_csv_append_text(i ? g_string_append_c(csv, ',') : csv, texts[i] ? texts[i] : "");
    for (size_t i = 0; i < G_N_ELEMENTS(numbers) - !with_singer_score; i++)
        descant_csv_append_number(g_string_append_c(csv, ','), numbers[i], 2);
    const DescantRunSummary *run = &result->run;
    const double run_numbers[] = {run->note_count, run->missed_count, run->key_change_cents, run->a4_hz};
    for (size_t i = 0; i < G_N_ELEMENTS(run_numbers); i++)
        descant_csv_append_number(g_string_append_c(csv, ','), run->note_count > 0 ? run_numbers[i] : NAN,
                                  i < 3 ? 0 : 2);
    const double contributions[] = {metrics->singer_tone, metrics->singer_vibrato};
    for (size_t i = 0; with_singer_score && i < G_N_ELEMENTS(contributions); i++)
        descant_csv_append_number(g_string_append_c(csv, ','), contributions[i], 2);
    g_string_append_c(csv, '\n');
}

static bool export_csv(const GPtrArray *takes, bool with_singer_score, const char *directory, GError **error)
{
    g_autoptr(GString) csv =
        g_string_new("time,title,sound,exercise,vowel,microphone,model_version,notes,"
                     "length_s,tuning_cents,unsteadiness_cents,ring_db,low_midi,high_midi");
    g_string_append(csv, with_singer_score ? ",singer" : "");
    g_string_append(csv, ",note_count,missed_count,key_change_cents,a4_hz");
    g_string_append(csv, with_singer_score ? ",singer_tone,singer_vibrato\n" : "\n");
    for (guint i = takes->len; i-- > 0;)
        append_row(csv, takes->pdata[i], with_singer_score);
    g_autofree char *path = g_build_filename(directory, "results.csv", nullptr);
    return descant_write_file(path, csv->str, csv->len, error);
}

static bool copy_if_present(const char *source_directory, const char *destination_directory, const char *name,
                            GError **error)
{
    g_autofree char *source = g_build_filename(source_directory, name, nullptr);
    g_autofree char *destination = g_build_filename(destination_directory, name, nullptr);
    return !g_file_test(source, G_FILE_TEST_EXISTS) || copy_file(source, destination, error);
}

/* @depth: the levels of subdirectories below @name; their entries are files. */
static bool copy_tree(const char *source_directory, const char *destination_directory, const char *name,
                      int depth, GError **error)
{
    g_autofree char *source = g_build_filename(source_directory, name, nullptr);
    g_autofree char *destination = g_build_filename(destination_directory, name, nullptr);
    if (!g_file_test(source, G_FILE_TEST_IS_DIR))
        return true;
    g_autoptr(GPtrArray) names = descant_list_directory(source, error);
    bool ok = names && descant_check_errno(g_mkdir(destination, 0700), error);
    for (guint i = 0; ok && i < names->len; i++)
        ok = depth > 0 ? copy_tree(source, destination, names->pdata[i], depth - 1, error)
                       : copy_if_present(source, destination, names->pdata[i], error);
    return ok;
}

/* Writes only known members, because unknown ones could contain a Singer score. */
static bool export_filtered_record(const DescantTake *take, DescantPredictionPolicy policy,
                                   const char *directory, GError **error)
{
    g_autoptr(DescantTake) copy = descant_take_copy(take);
    g_free(copy->directory);
    copy->directory = g_strdup(directory);
    descant_prediction_policy_filter_for_storage(policy, &copy->result.metrics);
    return descant_take_save(copy, DESCANT_TAKE_FIELD_ALL, error);
}

static bool export_takes(const GPtrArray *takes, DescantPredictionPolicy policy, const char *singer_directory,
                         GError **error)
{
    g_autofree char *directory = descant_takes_dup_directory(singer_directory);
    bool ok = descant_check_errno(g_mkdir(directory, 0700), error);
    for (guint i = 0; ok && i < takes->len; i++) {
        const DescantTake *take = takes->pdata[i];
        g_autofree char *audio_name =
            g_strconcat(take->id, descant_take_container_get_extension(take->container), nullptr);
        g_autofree char *record_name = g_strconcat(take->id, ".json", nullptr);
        ok = copy_if_present(take->directory, directory, audio_name, error) &&
             (policy.unstored_kinds ? export_filtered_record(take, policy, directory, error)
                                    : copy_if_present(take->directory, directory, record_name, error));
        /* A filtered record already includes the merged result. */
        if (ok && take->merged_result_id && !policy.unstored_kinds) {
            g_autofree char *result_name = g_strconcat(take->merged_result_id, ".json", nullptr);
            ok = copy_if_present(take->directory, directory, result_name, error);
        }
    }
    return ok;
}

char *descant_singer_export(const char *library_directory, const DescantSinger *singer,
                            GHashTable *excluded_ids, const char *parent_directory, GError **error)
{
    g_return_val_if_fail(library_directory != nullptr && singer != nullptr && parent_directory != nullptr,
                         nullptr);
    g_autofree char *singer_directory = descant_singer_dup_directory(library_directory, singer->id);
    g_autoptr(GPtrArray) takes = descant_list_takes(singer_directory, error);
    if (!takes)
        return nullptr;
    descant_link_takes(takes);
    for (guint i = takes->len; i-- > 0;)
        if (g_hash_table_contains(excluded_ids, DESCANT_TAKE(takes->pdata[i])->id))
            g_ptr_array_remove_index(takes, i);

    /* The export gets its name only when it is complete and on the disk. */
    remove_partial_exports(parent_directory);
    g_autofree char *directory = g_build_filename(parent_directory, PARTIAL_EXPORT_PREFIX "XXXXXX", nullptr);
    const int descriptor = g_mkdtemp(directory) ? open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (!descant_check_errno(descriptor, error))
        return nullptr;
    flock(descriptor, LOCK_EX);
    const DescantPredictionPolicy policy = descant_prediction_policy_create(singer->is_child, true);
    const bool is_complete =
        copy_if_present(singer_directory, directory, DESCANT_SINGER_RECORD, error) &&
        copy_if_present(singer_directory, directory, DESCANT_VOICE_MAP_RECORD, error) &&
        copy_tree(singer_directory, directory, DESCANT_REPERTOIRE_DIRECTORY, 1, error) &&
        export_takes(takes, policy, directory, error) &&
        export_csv(takes, descant_prediction_policy_allows_storage(policy, DESCANT_PREDICTION_SINGER),
                   directory, error);
    char *path =
        is_complete ? rename_to_unique_name(directory, parent_directory, singer->name, error) : nullptr;
    if (!path)
        (void)descant_remove_tree(directory, nullptr);
    close(descriptor);
    return path;
}
