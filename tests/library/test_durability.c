/* The library on a full file system, with damaged records, after a kill, and in two processes at once. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "library/record.h"
#include "library/transfer.h"
#include "tests/support/history.h"
#include "tests/support/support.h"

static const DescantResult siren_result = {.exercise = "siren"};
static bool has_mount_namespace;

static bool write_process_file(const char *path, const char *text)
{
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return descriptor >= 0 && write(descriptor, text, strlen(text)) > 0 && close(descriptor) == 0;
}

/* Must be called while the process has one thread. */
static bool enter_mount_namespace(void)
{
    g_autofree char *user_map = g_strdup_printf("%u %u 1", getuid(), getuid()),
                    *group_map = g_strdup_printf("%u %u 1", getgid(), getgid());
    return (unshare(CLONE_NEWNS) == 0 || (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
                                          write_process_file("/proc/self/setgroups", "deny") &&
                                          write_process_file("/proc/self/uid_map", user_map) &&
                                          write_process_file("/proc/self/gid_map", group_map))) &&
           mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

/* The mount point of a small tmpfs. */
typedef char Disk;

static void disk_unmount(Disk *disk)
{
    g_assert_cmpint(umount2(disk, MNT_DETACH), ==, 0);
    g_free(disk);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Disk, disk_unmount)

/* Skips the test if mounting is not permitted. Returns: (transfer full) (nullable) */
static Disk *mount_disk(void)
{
    g_autofree char *directory = test_build_path("disk");
    g_assert_cmpint(g_mkdir(directory, 0700), ==, 0);
    if (has_mount_namespace && mount("tmpfs", directory, "tmpfs", 0, "size=2m") == 0)
        return g_steal_pointer(&directory);
    g_test_skip("mounting a tmpfs in a private namespace is not permitted");
    return nullptr;
}

static void fill_disk(const Disk *disk)
{
    g_autofree char *path = g_build_filename(disk, "filler", nullptr);
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    static const char block[4096];
    while (write(descriptor, block, sizeof block) > 0)
        continue;
    g_assert_cmpint(errno, ==, ENOSPC);
    close(descriptor);
}

static void remove_file(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    g_assert_cmpint(g_unlink(path), ==, 0);
}

/* Returns: (transfer full) */
static DescantLibrary *open_with_result(const char *directory)
{
    DescantLibrary *library = test_library_open(directory);
    descant_library_add_result(library, &siren_result, nullptr);
    descant_library_flush(library);
    return library;
}

static void reopen_library(DescantLibrary **library, const char *directory)
{
    g_clear_object(library);
    *library = test_library_open(directory);
}

static void annotate(DescantLibrary *library, const char *notes)
{
    descant_library_annotate_take(library, test_get_take(library, 0), notes);
    descant_library_flush(library);
}

static void test_edits_on_full_disk_survive_restart(void)
{
    g_autoptr(Disk) disk = mount_disk();
    if (!disk)
        return;
    g_autoptr(DescantLibrary) library = open_with_result(disk);
    const GString *failures = test_collect_messages(library, "failed");
    g_autoptr(GString) notes = g_string_new("");
    while (notes->len < 4 * DESCANT_MAX_NOTES_CHARS) {
        for (int i = 0; i < 2000; i++)
            g_string_append(notes, "𝄞");
        fill_disk(disk);
        annotate(library, notes->str);
    }
    descant_library_set_range(library, 50, 70);
    descant_library_add_result(library, &siren_result, nullptr);
    descant_library_flush(library);
    g_assert_cmpstr(failures->str, ==, "");
    fill_disk(disk);
    reopen_library(&library, disk);
    g_assert_cmpstr(test_get_take(library, 1)->notes, ==, notes->str);
    g_assert_cmpfloat(descant_library_get_singer(library)->high_midi, ==, 70);
}

static void test_failed_writes_are_retried(const void *data)
{
    const bool retries_on_close = GPOINTER_TO_INT(data);
    g_autoptr(Disk) disk = mount_disk();
    if (!disk)
        return;
    g_autoptr(DescantLibrary) library = open_with_result(disk);
    const GString *failures = test_collect_messages(library, "failed");
    remove_file(disk, "reserved-space");
    fill_disk(disk);
    annotate(library, "Breathe");
    annotate(library, "Breathe earlier");
    g_assert_cmpstr(failures->str, ==, "Could not save the notes: No space left on device\n");
    g_assert_cmpstr(test_get_take(library, 0)->notes, ==, "Breathe earlier");
    g_assert_true(test_get_take(library, 0)->is_unsaved);
    descant_library_add_result(library, &siren_result, nullptr);
    descant_library_edit_singer(library, "Ada", false);
    descant_library_reload(library);
    descant_library_flush(library);
    g_assert_cmpuint(test_count_takes(library), ==, 2);
    g_assert_cmpstr(descant_library_get_singer(library)->name, ==, "Ada");
    annotate(library, "On an unsaved result");

    remove_file(disk, "filler");
    if (retries_on_close)
        g_clear_object(&library);
    while (library && (descant_library_has_unsaved_changes(library) || test_get_take(library, 0)->is_unsaved))
        g_main_context_iteration(nullptr, TRUE);
    g_autoptr(DescantLibrary) other_library = test_library_open(disk);
    g_assert_cmpstr(test_get_take(other_library, 0)->notes, ==, "On an unsaved result");
    g_assert_cmpstr(test_get_take(other_library, 1)->notes, ==, "Breathe earlier");
    g_assert_cmpstr(descant_library_get_singer(other_library)->name, ==, "Ada");
}

static void test_deletion_on_full_disk_erases_notes(void)
{
    g_autoptr(Disk) disk = mount_disk();
    if (!disk)
        return;
    g_autoptr(DescantLibrary) library = open_with_result(disk);
    annotate(library, "private remark");
    fill_disk(disk);
    descant_library_delete_take(library, test_get_take(library, 0));
    g_clear_object(&library);
    g_auto(TestProcessResult) run =
        test_run_process((const char *const[]){"grep", "-rl", "private remark", disk, nullptr});
    g_assert_cmpstr(run.out, ==, "");
}

static guint count_entries(const char *directory)
{
    g_autoptr(GPtrArray) names = descant_list_directory(directory, nullptr);
    return names->len;
}

static void test_export_to_full_disk(void)
{
    g_autoptr(Disk) disk = mount_disk();
    if (!disk)
        return;
    g_autoptr(DescantLibrary) library = open_with_result(nullptr);
    const GString *failures = test_collect_messages(library, "failed");
    fill_disk(disk);
    descant_library_export_singer(library, disk);
    descant_library_flush(library);
    g_assert_cmpstr(failures->str, ==, "Could not export the singer: No space left on device\n");
    g_assert_cmpuint(count_entries(disk), ==, 1);
}

static void test_killed_export_has_no_final_name(void)
{
    g_autofree char *directory = test_build_path("library"), *export_path = test_build_path("exports/Me"),
                    *parent_directory = g_path_get_dirname(export_path);
    g_autoptr(DescantLibrary) library = test_library_open(directory);
    g_autoptr(GArray) scale = test_synthesize_scale();
    descant_library_add_result(library, &siren_result, scale);
    g_autoptr(DescantSinger) singer = descant_singer_copy(descant_library_get_singer(library));
    g_clear_object(&library);
    const pid_t child = fork();
    if (child == 0) {
        /* SIGXFSZ terminates the process while it copies the audio. */
        setrlimit(RLIMIT_CORE, &(struct rlimit){});
        test_limit_file_size(20000);
        signal(SIGXFSZ, SIG_DFL);
        g_free(descant_singer_export(directory, singer, g_hash_table_new(g_str_hash, g_str_equal),
                                     parent_directory, nullptr));
        _exit(0);
    }
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_true(WIFSIGNALED(status));
    g_assert_false(g_file_test(export_path, G_FILE_TEST_EXISTS));

    /* The next export removes the partial one. */
    library = test_library_open(directory);
    descant_library_export_singer(library, parent_directory);
    descant_library_flush(library);
    g_assert_true(g_file_test(export_path, G_FILE_TEST_IS_DIR));
    g_assert_cmpuint(count_entries(parent_directory), ==, 1);
}

static void test_damaged_profile_is_reported_and_not_guessed(void)
{
    static const char *const damaged_texts[] = {
        "{\"format\":\"descant-singer\",\"na", "", nullptr,
        "{\"format\":\"descant-singer\",\"version\":1,\"name\":\"Ada\",\"child\":\"no\"}"};
    g_autofree char *directory = test_build_path("library");
    g_autoptr(DescantLibrary) library = test_library_open(directory);
    g_autofree char *path = g_build_filename(directory, "singers", descant_library_get_singer(library)->id,
                                             "singer.json", nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(damaged_texts); i++) {
        g_assert_true(damaged_texts[i] ? g_file_set_contents(path, damaged_texts[i], -1, nullptr)
                                       : g_unlink(path) == 0);
        for (int start_count = 0; start_count < 2; start_count++) {
            g_object_unref(library);
            library = descant_library_new(directory);
            const GString *failures = test_collect_messages(library, "failed");
            descant_library_flush(library);
            assert_contains(failures->str, "profile is unreadable");
            g_assert_true(descant_library_get_singer(library)->is_child);
            descant_library_set_range(library, 50, 70);
            descant_library_flush(library);
            g_autofree char *text = nullptr;
            g_assert_true(g_file_get_contents(path, &text, nullptr, nullptr));
            g_assert_null(strstr(text, "true"));
        }
        descant_library_edit_singer(library, "Ada", false);
        reopen_library(&library, directory);
        const DescantSinger *singer = descant_library_get_singer(library);
        g_assert_null(singer->load_error);
        g_assert_false(singer->is_child);
        g_assert_cmpfloat(singer->high_midi, ==, 70);
    }
}

static void set_voice_map_counts(DescantLibrary *library, float first_count, float second_count)
{
    g_autoptr(JsonObject) voice_map = json_object_new();
    descant_json_set_floats(voice_map, "60", (float[]){first_count, second_count}, 2, 0);
    descant_library_set_voice_map(library, voice_map);
    descant_library_flush(library);
}

static void test_two_instances_keep_both_profile_edits(void)
{
    g_autoptr(DescantLibrary) first = test_library_open(nullptr);
    set_voice_map_counts(first, 10, 0);
    g_autoptr(DescantLibrary) second = test_library_open(nullptr);
    descant_library_edit_singer(first, "Me", true);
    descant_library_edit_singer(second, "Kim", false);
    descant_library_set_range(second, 50, 70);
    set_voice_map_counts(first, 15, 0);
    set_voice_map_counts(second, 11, 7);
    set_voice_map_counts(first, 17, 0);

    g_autoptr(DescantLibrary) third = test_library_open(nullptr);
    DescantLibrary *const libraries[] = {first, second, third};
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        descant_library_reload(libraries[i]);
        descant_library_flush(libraries[i]);
        const DescantSinger *singer = descant_library_get_singer(libraries[i]);
        g_assert_cmpstr(singer->name, ==, "Kim");
        g_assert_true(singer->is_child);
        g_assert_cmpfloat(singer->high_midi, ==, 70);
    }
    g_autofree char *voice_map_text = descant_json_to_line(descant_library_get_voice_map(third));
    g_assert_cmpstr(voice_map_text, ==, "{\"60\":[18.0,7.0]}");
}

static void test_two_instances_keep_both_notes(void)
{
    g_autoptr(DescantLibrary) first = open_with_result(nullptr);
    g_autoptr(DescantLibrary) second = test_library_open(nullptr);
    g_autoptr(DescantTake) stale_take = g_object_ref(test_get_take(second, 0));
    annotate(first, "Teacher");
    descant_library_rename_take(first, test_get_take(first, 0), "Lesson");
    static const char *const typed_notes[] = {"Pu", "Pupils", "Pupil"};
    for (size_t i = 0; i < G_N_ELEMENTS(typed_notes); i++)
        descant_library_annotate_take(second, stale_take, typed_notes[i]);
    descant_library_flush(first);
    descant_library_flush(second);
    descant_library_reload(second);
    descant_library_flush(second);
    g_assert_cmpstr(test_get_take(second, 0)->notes, ==, "Teacher\n\nPupil");
    g_assert_cmpstr(test_get_take(second, 0)->title, ==, "Lesson");

    annotate(second, "Pupil");
    g_assert_cmpstr(test_get_take(second, 0)->notes, ==, "Pupil");
}

static void test_singer_deleted_by_other_instance_stays_deleted(void)
{
    g_autoptr(DescantLibrary) first = test_library_open(nullptr);
    descant_library_add_singer(first, "Kim", false);
    descant_library_flush(first);
    g_autoptr(DescantLibrary) second = test_library_open(nullptr);
    const GString *failures = test_collect_messages(second, "failed");
    descant_library_confirm_deletion(first, descant_library_delete_singer(first));
    descant_library_flush(first);
    descant_library_set_range(second, 50, 70);
    descant_library_reload(second);
    descant_library_flush(second);
    assert_contains(failures->str, "no longer in the library");
    g_assert_cmpuint(descant_library_get_singers(second)->len, ==, 1);
    g_assert_cmpstr(descant_library_get_singer(second)->name, ==, "Me");
}

int main(int argc, char **argv)
{
    has_mount_namespace = enter_mount_namespace();
    test_init(&argc, &argv);
    /* Must run first, because it forks. */
    g_test_add_func("/durability/killed-export", test_killed_export_has_no_final_name);
    g_test_add_func("/durability/full-disk-edits-survive-restart", test_edits_on_full_disk_survive_restart);
    g_test_add_data_func("/durability/full-disk-retry-on-timer", GINT_TO_POINTER(false),
                         test_failed_writes_are_retried);
    g_test_add_data_func("/durability/full-disk-retry-on-close", GINT_TO_POINTER(true),
                         test_failed_writes_are_retried);
    g_test_add_func("/durability/full-disk-deletion", test_deletion_on_full_disk_erases_notes);
    g_test_add_func("/durability/full-disk-export", test_export_to_full_disk);
    g_test_add_func("/durability/damaged-profile", test_damaged_profile_is_reported_and_not_guessed);
    g_test_add_func("/durability/two-instances-profile", test_two_instances_keep_both_profile_edits);
    g_test_add_func("/durability/two-instances-notes", test_two_instances_keep_both_notes);
    g_test_add_func("/durability/two-instances-deleted-singer",
                    test_singer_deleted_by_other_instance_stays_deleted);
    return g_test_run();
}
