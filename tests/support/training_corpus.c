#include "tests/support/training_corpus.h"

#include "train/data/augment.h"
#include "train/data/synthetic_clips.h"

GArray *test_synthesize_syllables(float midi, guint64 seed)
{
    DescantMelodyNote notes[24];
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        notes[i] = (DescantMelodyNote){i % 4 == 0 ? 0 : midi - (float)(i % 4), i % 4 == 0 ? 0.1f : 0.05f};
    DescantVoice voice = descant_voice_get_default(130);
    voice.pitch_noise_cents = 20;
    return descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), seed);
}

static void add_row(GString *index, const char *name, int person, const GArray *samples, const char *columns)
{
    g_autofree char *file = g_strdup_printf("%s-%d.wav", name, person);
    g_free(test_save_audio(file, samples));
    g_string_append_printf(index, "%s,train,%d,%s\n", file, person, columns);
}

char *test_create_training_corpus(void)
{
    DescantRandom random = {5};
    g_autoptr(GString) index = g_string_new("file,use,person,kind,singer,labels\n");
    g_free(test_save_text("song.tsv", "0\t2.5\tnosing\n2.5\t5\tsing\n"));
    for (int person = 0; person < 2; person++) {
        const DescantVoice voice = descant_voice_get_default(150.0f * (float)(person + 1));
        g_autoptr(GArray) note = descant_synthesize_note(&voice, 2, 6);
        g_autoptr(GArray) speech = test_synthesize_syllables(48 + 9.0f * (float)person, 7);
        g_autoptr(GArray) impulse_response = descant_synthesize_room_response(&random, 0.3f);
        g_autoptr(GArray) noise = descant_synthesize_noise(&random, DESCANT_RATE_HZ, 500);
        g_autoptr(DescantLabeledClip) piano = descant_generate_piano_clip(500, false, &random);
        descant_set_level(noise, -30);
        add_row(index, "trained", person, note, "voice,trained,");
        add_row(index, "untrained", person, note, "voice,untrained,");
        add_row(index, "speech", person, speech, "speech,,");
        add_row(index, "room", person, impulse_response, "room,,");
        add_row(index, "noise", person, noise, "noise,,");
        add_row(index, "piano", person, piano->samples, "instrument,,");
        add_row(index, "song", person, piano->samples, "song,,song.tsv");
    }
    g_string_append(index, "never-opened.wav,test,9,voice,trained,\n");
    g_autofree char *path = test_save_text("index.csv", index->str);
    return g_path_get_dirname(path);
}

char *test_run_training(const char *model, const char *corpus, const char *effort, const char *thread_count)
{
    g_setenv("DESCANT_THREADS", thread_count, TRUE);
    g_auto(TestProcessResult) run =
        test_run_cli("train", model, corpus, "--output", corpus, "--force", "--effort", effort);
    g_assert_cmpstr(run.err, ==, "");
    g_assert_cmpint(run.status, ==, 0);
    return g_strdup_printf("%s/%s.json", corpus, model);
}
