#include "tests/support/history.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>

#include "music/note_names.h"
#include "tests/support/support.h"

DescantLibrary *test_library_open(const char *directory)
{
    DescantLibrary *library = descant_library_new(directory);
    descant_library_flush(library);
    return library;
}

static void append_message(GString *messages, const char *message)
{
    g_string_append_printf(messages, "%s\n", message);
}

static void free_messages(void *messages)
{
    g_string_free(messages, TRUE);
}

GString *test_collect_messages(DescantLibrary *library, const char *signal)
{
    GString *messages = g_string_new("");
    g_signal_connect_data(library, signal, G_CALLBACK(append_message), messages, nullptr, G_CONNECT_SWAPPED);
    g_object_set_data_full(G_OBJECT(library), signal, messages, free_messages);
    return messages;
}

guint test_count_takes(DescantLibrary *library)
{
    return g_list_model_get_n_items(descant_library_get_takes(library));
}

DescantTake *test_get_take(DescantLibrary *library, guint position)
{
    g_autoptr(DescantTake) take = g_list_model_get_item(descant_library_get_takes(library), position);
    g_assert_nonnull(take);
    return take;
}

DescantTake *test_find_take(DescantLibrary *library, const char *id)
{
    for (guint i = 0;; i++)
        if (g_str_equal(test_get_take(library, i)->id, id))
            return test_get_take(library, i);
}

void test_write_history(DescantLibrary *library, guint take_count, guint day_count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(DescantTake) template_take = descant_library_create_take(library, nullptr);
    g_mkdir_with_parents(template_take->directory, 0700);
    for (guint i = 0; i < take_count; i++) {
        const double progress = (i + g_rand_double(random)) / take_count;
        const gint64 time_s =
            template_take->time_us / G_USEC_PER_SEC - (gint64)((1 - progress) * day_count * 86400);
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(time_s);
        g_autofree char *iso_time = g_date_time_format_iso8601(time);
        int noise[5];
        for (size_t j = 0; j < G_N_ELEMENTS(noise); j++)
            noise[j] = g_rand_int_range(random, -3, 4) + g_rand_int_range(random, -3, 4);
        const bool is_scale = i % 2 != take_count % 2;
        g_autofree char *text = g_strdup_printf(
            "{\"format\": \"descant-take\", \"version\": 1, \"time\": \"%s\", \"exercise\": \"%s\","
            " \"exercise_title\": \"%s\", \"vowel\": \"a\", \"microphone\": \"%s\", \"model_version\": \"1\","
            " \"run\": {\"note_count\": 8, \"missed_count\": 0, \"key_change_cents\": 0, \"a4_hz\": 440,"
            " \"duration_s\": 30},"
            " \"measures\": {\"tuning_cents\": %d, \"unsteadiness_cents\": %de-1, \"singer\": %de-2,"
            " \"singer_tone\": %de-2, \"singer_vibrato\": 0.1,"
            " \"ring_db\": %de-1, \"low_midi\": %d, \"high_midi\": %d}}",
            iso_time, is_scale ? "major-scale" : "long-tone", is_scale ? "Major scale" : "Long tone",
            progress < 0.5 ? "Laptop" : "USB Microphone", (int)lround(28 - 16 * progress) + noise[0],
            80 + 6 * noise[1], (progress < 0.5 ? 35 : 55) + 2 * noise[2],
            (progress < 0.5 ? 25 : 45) + 2 * noise[2], (progress < 0.5 ? -260 : -200) + 5 * noise[3],
            57 + noise[4] / 2, 69 + noise[4] / 2);
        g_autofree char *path = g_strdup_printf("%s/history-%05u.json", template_take->directory, i);
        g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, nullptr));
    }
    descant_library_refresh(library);
    descant_library_flush(library);
}

GArray *test_synthesize_scale(void)
{
    DescantMelodyNote notes[8];
    for (guint i = 0; i < G_N_ELEMENTS(notes); i++)
        notes[i] = (DescantMelodyNote){(float)(60 + descant_major_degree_to_semitones(i)), 0.5f};
    DescantVoice voice = descant_voice_get_default(262);
    voice.vibrato_hz = 5.5f;
    voice.vibrato_cents = 30;
    return descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), 1);
}

void test_limit_file_size(size_t max_bytes)
{
    struct rlimit limit;
    signal(SIGXFSZ, SIG_IGN);
    g_assert_cmpint(getrlimit(RLIMIT_FSIZE, &limit), ==, 0);
    limit.rlim_cur = max_bytes ? max_bytes : limit.rlim_max;
    g_assert_cmpint(setrlimit(RLIMIT_FSIZE, &limit), ==, 0);
}
