#include <glib/gstdio.h>

#include "library/trend.h"
#include "tests/support/history.h"
#include "tests/support/support.h"

/* Adds a result of @duration_s that ends now. */
static void add_result(DescantLibrary *library, const char *exercise, float duration_s)
{
    DescantResult result = {
        .exercise = exercise, .metrics = DESCANT_TAKE_METRICS_NONE, .run = {8, 0, 0, 440, duration_s}};
    result.metrics.tuning_cents = 40;
    descant_library_add_result(library, &result, nullptr);
}

/* Adds a recording of 4 s that ends now. */
static void add_recording(DescantLibrary *library)
{
    g_autoptr(GArray) scale = test_synthesize_scale();
    descant_library_add_recording(library, scale, "USB");
}

/* Saves a result that began @offset_s into @recording, and returns it. Returns: (transfer full) */
static DescantTake *save_result(const DescantTake *recording, const char *id, double offset_s,
                                float duration_s)
{
    DescantTake *take = descant_take_new_for_id(recording->directory, id);
    DescantResult result = {
        .exercise = id, .metrics = DESCANT_TAKE_METRICS_NONE, .run = {8, 0, 0, 440, duration_s}};
    result.metrics.tuning_cents = 40;
    descant_take_set_result(take, &result);
    take->has_metrics = true;
    take->time_us = recording->time_us + llround(offset_s * G_USEC_PER_SEC);
    g_assert_true(descant_take_save(take, DESCANT_TAKE_FIELD_ALL, nullptr));
    return take;
}

static guint count_groups(DescantLibrary *library)
{
    g_autoptr(GPtrArray) groups = descant_trend_list_groups(descant_library_get_takes(library));
    return groups->len;
}

static void test_recorded_exercise_is_one_take(void)
{
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    add_recording(library);
    add_result(library, "major-scale", 30);
    descant_library_flush(library);
    descant_library_annotate_take(library, test_get_take(library, 0), "Flat");
    g_autofree char *placeholder_path = test_build_path("other/singers/any"),
                    *singers_directory = g_path_get_dirname(placeholder_path),
                    *other_directory = g_path_get_dirname(singers_directory);
    descant_library_export_singer(library, singers_directory);
    descant_library_flush(library);

    const char *const directories[] = {nullptr, other_directory};
    for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
        g_autoptr(DescantLibrary) reopened = test_library_open(directories[i]);
        g_assert_cmpuint(test_count_takes(reopened), ==, 1);
        g_assert_cmpuint(count_groups(reopened), ==, 1);
        DescantTake *take = test_get_take(reopened, 0);
        g_assert_true(take->has_audio);
        g_assert_cmpstr(descant_take_get_title(take), ==, "major-scale");
        g_assert_cmpstr(take->notes, ==, "Flat");
        g_assert_cmpfloat(take->result.metrics.tuning_cents, ==, 40);
        descant_library_confirm_deletion(reopened, descant_library_delete_take(reopened, take));
        descant_library_flush(reopened);
        g_assert_cmpuint(test_count_takes(reopened), ==, 0);
    }
}

static void test_several_results_link_to_their_recording(void)
{
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    add_recording(library);
    descant_library_flush(library);
    g_autoptr(DescantTake) recording = g_object_ref(test_get_take(library, 0));
    g_assert_cmpfloat(recording->result.metrics.tuning_cents, <, 5);
    g_object_unref(save_result(recording, "before", -10, 10.5f));
    g_object_unref(save_result(recording, "first", 0.5, 1));
    g_object_unref(save_result(recording, "second", 2, 1));
    g_object_unref(save_result(recording, "after", 3.9, 5));
    descant_library_refresh(library);
    descant_library_flush(library);

    g_assert_cmpuint(test_count_takes(library), ==, 5);
    g_assert_cmpuint(count_groups(library), ==, 4);
    g_assert_null(test_find_take(library, "before")->recording_path);
    g_assert_null(test_find_take(library, "after")->recording_path);
    assert_contains(test_find_take(library, "first")->recording_path, recording->id);
    g_assert_cmpfloat(test_find_take(library, "second")->recording_start_s, ==, 2);
    g_assert_cmpuint(test_find_take(library, recording->id)->linked_result_count, ==, 2);
    g_assert_true(isnan(test_find_take(library, recording->id)->result.metrics.tuning_cents));

    descant_library_confirm_deletion(library, descant_library_delete_take(library, recording));
    descant_library_flush(library);
    g_assert_cmpuint(test_count_takes(library), ==, 4);
    g_assert_null(test_find_take(library, "first")->recording_path);
}

static void test_result_with_notes_stays_listed(void)
{
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    add_recording(library);
    descant_library_flush(library);
    g_autoptr(DescantTake) result_take = save_result(test_get_take(library, 0), "scale", 1, 2);
    descant_library_annotate_take(library, result_take, "Typed while recording");
    descant_library_flush(library);
    g_assert_cmpstr(test_find_take(library, "scale")->notes, ==, "Typed while recording");
    g_assert_nonnull(test_find_take(library, "scale")->recording_path);
}

static void test_missing_audio_is_not_a_result(void)
{
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    add_recording(library);
    descant_library_flush(library);
    g_assert_false(descant_take_is_audio_missing(test_get_take(library, 0)));
    g_autofree char *audio_path = descant_take_dup_audio_path(test_get_take(library, 0));
    g_assert_cmpint(g_unlink(audio_path), ==, 0);
    g_object_unref(save_result(test_get_take(library, 0), "scale", 1, 2));
    descant_library_refresh(library);
    descant_library_flush(library);
    g_assert_false(descant_take_is_audio_missing(test_get_take(library, 0)));
    g_assert_true(descant_take_is_audio_missing(test_get_take(library, 1)));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/take-links/recorded-exercise-is-one-take", test_recorded_exercise_is_one_take);
    g_test_add_func("/take-links/several-results", test_several_results_link_to_their_recording);
    g_test_add_func("/take-links/result-with-notes", test_result_with_notes_stays_listed);
    g_test_add_func("/take-links/missing-audio", test_missing_audio_is_not_a_result);
    return g_test_run();
}
