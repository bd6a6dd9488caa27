#include <fcntl.h>
#include <pthread.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include "analysis/bayes/model_private.h"
#include "audio/decoder.h"
#include "engine/file_scan.h"
#include "engine/rehearsal.h"
#include "tests/support/choir.h"

constexpr size_t CACHE_BYTES = 1 << 20;
static const DescantAnalysisOptions default_options = {.tuning = {440, 0}};

/* One sung note, then silence up to @length_s. Returns: (transfer full): the path. */
static char *save_note(const char *name, float midi, size_t length_s)
{
    DescantVoice voice = descant_voice_get_default(200);
    voice.vibrato_cents = 40;
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, &(DescantMelodyNote){midi, 1.5f}, 1, 1);
    descant_samples_extend(samples, length_s * DESCANT_RATE_HZ - samples->len);
    return test_save_audio(name, samples);
}

static guint get_decode_count(DescantFileCache *cache)
{
    return descant_file_cache_get_statistics(cache).decode_count;
}

static float load_first_midi(DescantFileCache *cache, const char *path, const DescantAnalysisOptions *options)
{
    g_autoptr(DescantPerformance) performance =
        descant_file_cache_load_performance(cache, path, nullptr, options, nullptr);
    g_assert_cmpuint(performance->analysis->notes->len, >, 0);
    return descant_analysis_get_note(performance->analysis, 0)->midi;
}

/* The kernel's count of opens since the last call, which does not rely on the cache's statistics. */
static guint count_opens(int inotify_fd)
{
    guint open_count = 0;
    for (struct inotify_event event; read(inotify_fd, &event, sizeof event) == sizeof event;)
        open_count += (event.mask & IN_OPEN) != 0;
    return open_count;
}

static void assert_arrays_equal(GArray *actual, GArray *expected)
{
    const size_t element_size = g_array_get_element_size(expected);
    g_assert_cmpuint(expected->len, >, 0);
    g_assert_cmpmem(actual->data, actual->len * element_size, expected->data, expected->len * element_size);
}

static void test_all_products_share_one_decode(void)
{
    g_autoptr(GArray) samples = test_synthesize_hymn((TestChoir){.to_cents = -30}, 6);
    g_autofree char *path = test_save_audio("hymn.wav", samples);
    const int inotify_fd = inotify_init1(IN_NONBLOCK);
    g_assert_cmpint(inotify_add_watch(inotify_fd, path, IN_OPEN | IN_CLOSE_NOWRITE), >=, 0);
    g_autoptr(GArray) decoded = descant_decode_file(path, 60, nullptr);
    const guint opens_per_decode = count_opens(inotify_fd);
    g_assert_cmpuint(opens_per_decode, >, 0);

    g_autoptr(DescantFileCache) cache = descant_file_cache_new(CACHE_BYTES);
    g_autoptr(DescantSongMap) map =
        descant_file_cache_load_song_map(cache, path, &default_options, nullptr, nullptr, nullptr);
    g_autoptr(DescantRehearsalSummary) marked_summary =
        descant_file_cache_load_rehearsal(cache, path, &default_options, nullptr, nullptr);
    descant_rehearsal_add_marker(marked_summary, 1);
    g_autoptr(DescantRehearsalSummary) summary =
        descant_file_cache_load_rehearsal(cache, path, &default_options, nullptr, nullptr);
    g_autoptr(DescantPerformance) performance =
        descant_file_cache_load_performance(cache, path, "Title", &default_options, nullptr);
    g_assert_cmpuint(count_opens(inotify_fd), ==, opens_per_decode);
    g_assert_cmpuint(get_decode_count(cache), ==, 1);
    g_assert_cmpuint(summary->markers->len, ==, 0);
    g_assert_cmpstr(performance->title, ==, "Title");

    /* The shared pass gives the same results as the separate analyses. */
    g_autoptr(DescantPerformance) expected_performance =
        descant_performance_load(path, nullptr, &default_options, nullptr);
    g_assert_cmpuint(count_opens(inotify_fd), ==, opens_per_decode);
    close(inotify_fd);
    assert_arrays_equal(performance->f0_hz, expected_performance->f0_hz);
    g_assert_cmpfloat(performance->loudness.lufs, ==, expected_performance->loudness.lufs);
    g_autoptr(DescantSource) source = descant_source_new_for_samples(decoded);
    g_autoptr(DescantSongModel) model = descant_song_model_load_builtin();
    g_autoptr(DescantSongMap) expected_map =
        descant_map_song(source, model, DESCANT_SONG_METHOD_NETWORK, nullptr);
    assert_arrays_equal(map->levels_db, expected_map->levels_db);
    source->seek(source, 0);
    g_autoptr(DescantRehearsalSummary) expected_summary =
        descant_summarize_rehearsal(source, &(DescantRehearsalOptions){}, nullptr, nullptr);
    g_assert_cmpfloat(summary->duration_s, ==, expected_summary->duration_s);
    g_assert_cmpuint(summary->chords->len, ==, expected_summary->chords->len);
    g_assert_cmpfloat(g_array_index(summary->run_throughs, DescantRunThrough, 0).drift_cents, ==,
                      g_array_index(expected_summary->run_throughs, DescantRunThrough, 0).drift_cents);
}

static void test_changed_file_is_decoded_again(void)
{
    g_autoptr(DescantFileCache) cache = descant_file_cache_new(CACHE_BYTES);
    g_autofree char *path = save_note("note.wav", 55, 2), *other_path = save_note("other.wav", 59, 2);
    g_assert_cmpfloat_with_epsilon(load_first_midi(cache, path, &default_options), 55, 0.2);

    /* Overwrite in place, keeping the inode, the size and the mtime. */
    struct stat status;
    g_autofree char *contents = nullptr;
    gsize size;
    g_assert_true(stat(path, &status) == 0 && g_file_get_contents(other_path, &contents, &size, nullptr));
    const int fd = open(path, O_WRONLY);
    g_assert_cmpint(write(fd, contents, size), ==, status.st_size);
    g_assert_no_errno(futimens(fd, (struct timespec[]){status.st_atim, status.st_mtim}));
    close(fd);
    g_assert_cmpfloat_with_epsilon(load_first_midi(cache, path, &default_options), 59, 0.2);

    g_assert_no_errno(unlink(path));
    g_autoptr(GError) error = nullptr;
    g_assert_null(descant_file_cache_load_performance(cache, path, nullptr, &default_options, &error));
    g_assert_nonnull(error);
}

static void test_changed_settings_are_analyzed_again(void)
{
    g_autoptr(DescantFileCache) cache = descant_file_cache_new(CACHE_BYTES);
    g_autofree char *path = save_note("note.wav", 55, 2);
    const DescantModel *model = descant_get_builtin_model(DESCANT_BUILTIN_GENDER);
    const DescantAnalysisOptions variants[] = {
        default_options,
        {.tuning = {415, 0}},
        {.tuning = {440, 7}},
        {.tuning = {440, 0}, .user_model = model},
        {.tuning = {440, 0}, .user_model = descant_get_builtin_model(DESCANT_BUILTIN_SINGER_MALE)},
    };
    for (guint i = 0; i < G_N_ELEMENTS(variants); i++) {
        load_first_midi(cache, path, &variants[i]);
        g_assert_cmpuint(get_decode_count(cache), ==, i + 1);
    }

    /* A copy of a model has the same key, and a product ignores the settings that it does not depend on. */
    g_autoptr(DescantModel) copy = descant_model_copy(model);
    load_first_midi(cache, path, &(DescantAnalysisOptions){.tuning = {440, 0}, .user_model = copy});
    const DescantAnalysisOptions options = {.tuning = {432, 3}};
    descant_song_map_free(descant_file_cache_load_song_map(cache, path, &options, nullptr, nullptr, nullptr));
    g_assert_cmpuint(get_decode_count(cache), ==, G_N_ELEMENTS(variants));
    descant_rehearsal_summary_free(
        descant_file_cache_load_rehearsal(cache, path, &options, nullptr, nullptr));
    g_assert_cmpuint(get_decode_count(cache), ==, G_N_ELEMENTS(variants) + 1);
}

static void test_least_recently_used_is_evicted(void)
{
    g_autofree char *first = save_note("1.wav", 55, 2), *second = save_note("2.wav", 55, 2),
                    *third = save_note("3.wav", 55, 2);
    g_autoptr(DescantFileCache) unbounded_cache = descant_file_cache_new(CACHE_BYTES);
    load_first_midi(unbounded_cache, first, &default_options);
    const size_t max_bytes = descant_file_cache_get_statistics(unbounded_cache).size_bytes * 5 / 2;

    g_autoptr(DescantFileCache) cache = descant_file_cache_new(max_bytes);
    const char *const paths[] = {first, second, first, third, first, second};
    const guint expected_decode_counts[] = {1, 2, 2, 3, 3, 4};
    for (guint i = 0; i < G_N_ELEMENTS(paths); i++) {
        load_first_midi(cache, paths[i], &default_options);
        g_assert_cmpuint(get_decode_count(cache), ==, expected_decode_counts[i]);
        g_assert_cmpuint(descant_file_cache_get_statistics(cache).size_bytes, <=, max_bytes);
    }
}

static void cancel_on_progress(void *cancellable, [[maybe_unused]] const char *task,
                               [[maybe_unused]] double fraction)
{
    g_cancellable_cancel(cancellable);
}

static void test_canceled_pass_is_not_cached(void)
{
    g_autoptr(DescantFileCache) cache = descant_file_cache_new(CACHE_BYTES);
    g_autofree char *path = save_note("note.wav", 55, 11);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    const DescantAnalysisOptions options = {.tuning = default_options.tuning,
                                            .cancellable = cancellable,
                                            .progress = &(DescantProgress){cancel_on_progress, cancellable}};
    g_autoptr(GError) error = nullptr;
    g_assert_null(descant_file_cache_load_rehearsal(cache, path, &options, nullptr, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_assert_cmpuint(descant_file_cache_get_statistics(cache).size_bytes, ==, 0);
    g_autoptr(DescantRehearsalSummary) summary =
        descant_file_cache_load_rehearsal(cache, path, &default_options, nullptr, nullptr);
    g_assert_cmpfloat(summary->duration_s, ==, 11);
}

/* Returns the final state. @length_s: (out): of the last map received. */
static DescantScanState wait_for_scan(DescantFileScan *scan, double *length_s)
{
    for (*length_s = 0;; g_usleep(1000)) {
        g_autoptr(DescantSongMap) map = nullptr;
        const DescantScanState state = descant_file_scan_poll(scan, &map);
        if (map) {
            g_assert_cmpfloat(map->length_s, >=, *length_s);
            *length_s = map->length_s;
        }
        if (state != DESCANT_SCAN_RUNNING)
            return state;
    }
}

static void *load_performance_in_thread(void *path)
{
    g_assert_cmpfloat_with_epsilon(load_first_midi(descant_file_cache_get_default(), path, &default_options),
                                   55, 0.2);
    return nullptr;
}

static void test_concurrent_scans_share_one_decode(void)
{
    DescantFileCache *cache = descant_file_cache_get_default();
    const guint initial_decode_count = get_decode_count(cache);
    g_autofree char *path = save_note("note.wav", 55, 35);
    g_autoptr(DescantFileScan) first = descant_file_scan_start(cache, path, default_options.tuning, nullptr);
    g_autoptr(DescantFileScan) second = descant_file_scan_start(cache, path, default_options.tuning, nullptr);
    pthread_t threads[2];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_assert_cmpint(pthread_create(&threads[i], nullptr, load_performance_in_thread, path), ==, 0);
    while (get_decode_count(cache) == initial_decode_count)
        g_usleep(100);
    descant_file_scan_free(descant_file_scan_start(cache, path, default_options.tuning, nullptr));

    double length_s;
    g_assert_cmpint(wait_for_scan(first, &length_s), ==, DESCANT_SCAN_COMPLETE);
    g_assert_cmpfloat(length_s, ==, 35);
    g_assert_cmpint(wait_for_scan(second, &length_s), ==, DESCANT_SCAN_COMPLETE);
    g_assert_cmpfloat(length_s, ==, 35);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], nullptr);
    g_assert_cmpuint(get_decode_count(cache), ==, initial_decode_count + 1);
}

static void test_scan_of_invalid_file_stops(void)
{
    g_autofree char *path = test_save_text("text.wav", "not audio");
    g_autoptr(DescantFileScan) scan =
        descant_file_scan_start(descant_file_cache_get_default(), path, default_options.tuning, nullptr);
    double length_s;
    g_assert_cmpint(wait_for_scan(scan, &length_s), ==, DESCANT_SCAN_STOPPED);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/file-cache/one-decode", test_all_products_share_one_decode);
    g_test_add_func("/file-cache/changed-file", test_changed_file_is_decoded_again);
    g_test_add_func("/file-cache/changed-settings", test_changed_settings_are_analyzed_again);
    g_test_add_func("/file-cache/eviction", test_least_recently_used_is_evicted);
    g_test_add_func("/file-cache/cancellation", test_canceled_pass_is_not_cached);
    g_test_add_func("/file-scan/concurrent", test_concurrent_scans_share_one_decode);
    g_test_add_func("/file-scan/invalid-file", test_scan_of_invalid_file_stops);
    return g_test_run();
}
