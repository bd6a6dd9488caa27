#include "analysis/pipeline/analyzer.h"
#include "engine/passage_store.h"
#include "engine/rehearsal.h"
#include "tests/support/choir.h"
#include "train/data/augment.h"

static DescantRehearsalSummary *summarize_samples(GArray *samples)
{
    g_autoptr(DescantSource) source = descant_source_new_for_samples(samples);
    return descant_summarize_rehearsal(source, &(DescantRehearsalOptions){}, nullptr, nullptr);
}

static const DescantRunThrough *get_run_through(const DescantRehearsalSummary *summary, guint index)
{
    g_assert_cmpuint(index, <, summary->run_throughs->len);
    return &g_array_index(summary->run_throughs, DescantRunThrough, index);
}

static float get_drift_cents(const DescantRehearsalSummary *summary)
{
    float cents;
    descant_compute_overall_drift(summary->run_throughs, &cents);
    return cents;
}

static void test_chord(void)
{
    const float midi[] = {48, 55, 64.25f, 70};
    g_autoptr(GArray) samples =
        test_synthesize_chord((TestChoir){.singer_count = 3, .spread_cents = 5}, midi, 4, 3);
    descant_samples_extend(samples, DESCANT_RATE_HZ);
    g_autoptr(DescantRehearsalSummary) summary = summarize_samples(samples);
    const DescantChord *chord = descant_rehearsal_find_chord_at(summary, summary->duration_s);
    g_assert_nonnull(chord);
    g_assert_cmpuint(chord->count, ==, 4);
    for (size_t i = 0; i < 4; i++)
        g_assert_cmpfloat_with_epsilon(chord->midi[i], midi[i], 0.05);
    g_autoptr(GArray) passages = descant_rehearsal_find_passages(summary);
    g_assert_cmpuint(passages->len, ==, 1);
    g_assert_cmpint(g_array_index(passages, DescantPassage, 0).kind, ==, DESCANT_PASSAGE_CHORD);
    g_assert_cmpuint(summary->blends->len, ==, 0);
}

static void test_drift_exceeding_a_semitone(void)
{
    g_autoptr(GArray) samples = test_synthesize_hymn((TestChoir){.to_cents = -150, .vibrato_cents = 20}, 40);
    DescantRandom random = {1};
    g_autoptr(GArray) impulse_response = descant_synthesize_room_response(&random, 1.2f);
    descant_add_reverb(samples, impulse_response, -3);
    g_autoptr(DescantRehearsalSummary) summary = summarize_samples(samples);
    g_assert_cmpuint(summary->run_throughs->len, ==, 1);
    g_assert_cmpint(get_run_through(summary, 0)->reference, ==, DESCANT_REFERENCE_INITIAL);
    g_assert_cmpfloat_with_epsilon(get_drift_cents(summary), -150.0 * 36 / 39, 5);
}

static void test_pitch_shift_is_detected(void)
{
    g_autoptr(GArray) samples = test_synthesize_hymn((TestChoir){.to_cents = -35, .abrupt_drift = true}, 24);
    g_autoptr(DescantRehearsalSummary) summary = summarize_samples(samples);
    g_autoptr(GArray) passages = descant_rehearsal_find_passages(summary);
    g_assert_cmpuint(passages->len, ==, 1);
    const DescantPassage *shift = &g_array_index(passages, DescantPassage, 0);
    g_assert_cmpint(shift->kind, ==, DESCANT_PASSAGE_PITCH_SHIFT);
    g_assert_cmpfloat_with_epsilon(shift->cents, -35, 5);
    g_assert_cmpfloat_with_epsilon((shift->span.start_s + shift->span.end_s) / 2, 12, 1);
}

static void test_speech_and_key_change_are_not_drift(void)
{
    g_autoptr(GArray) samples = test_synthesize_speech(8);
    g_autoptr(DescantRehearsalSummary) speech_summary = summarize_samples(samples);
    g_assert_cmpuint(
        speech_summary->run_throughs->len + speech_summary->chords->len + speech_summary->blends->len, ==, 0);
    g_assert_true(isnan(get_drift_cents(speech_summary)));

    test_append_samples(samples, test_synthesize_hymn((TestChoir){}, 8));
    test_append_samples(samples, test_synthesize_hymn((TestChoir){.transposition_semitones = 1}, 8));
    test_append_samples(samples, test_synthesize_speech(4));
    g_autoptr(DescantRehearsalSummary) summary = summarize_samples(samples);
    g_assert_cmpuint(summary->run_throughs->len, ==, 1);
    g_assert_cmpfloat_with_epsilon(get_run_through(summary, 0)->span.start_s, 8, 0.6);
    g_assert_cmpfloat_with_epsilon(get_drift_cents(summary), 0, 3);
}

/* After a drift of -95 cents, the second run-through starts either at the drifted pitch or at the original
 * pitch. */
static void test_run_throughs(void)
{
    g_autoptr(GArray) first_run_through = test_synthesize_hymn((TestChoir){.to_cents = -95}, 20);
    test_append_samples(first_run_through, test_synthesize_speech(7));
    for (int from_cents = -95; from_cents <= 0; from_cents += 95) {
        g_autoptr(GArray) samples = g_array_copy(first_run_through);
        test_append_samples(
            samples, test_synthesize_hymn((TestChoir){.from_cents = from_cents, .to_cents = from_cents}, 8));
        g_autoptr(DescantRehearsalSummary) summary = summarize_samples(samples);
        g_assert_cmpuint(summary->run_throughs->len, ==, 2);
        g_assert_cmpfloat_with_epsilon(get_run_through(summary, 1)->end_cents, 0, 3);
        g_assert_cmpfloat_with_epsilon(get_run_through(summary, 1)->reference_cents, from_cents, 3);
    }
}

static void test_piano_reference(void)
{
    g_autoptr(GArray) piano_samples = descant_samples_new(4 * (size_t)DESCANT_RATE_HZ);
    test_add_piano_hymn(piano_samples, 3, -26);
    g_autoptr(DescantRehearsalSummary) piano_only = summarize_samples(piano_samples);
    g_assert_cmpuint(piano_only->run_throughs->len, ==, 0);

    test_append_samples(piano_samples,
                        test_synthesize_hymn((TestChoir){.from_cents = -25, .to_cents = -25}, 6));
    g_autoptr(DescantRehearsalSummary) after_piano = summarize_samples(piano_samples);
    g_assert_cmpint(get_run_through(after_piano, 0)->reference, ==, DESCANT_REFERENCE_PIANO);
    g_assert_cmpfloat_with_epsilon(get_run_through(after_piano, 0)->end_cents, -25, 4);

    g_autoptr(GArray) accompanied_samples = test_synthesize_hymn(
        (TestChoir){.singer_count = 2, .spread_cents = 8, .vibrato_cents = 15, .to_cents = -60}, 24);
    test_add_piano_hymn(accompanied_samples, 24, -27);
    g_autoptr(DescantRehearsalSummary) accompanied = summarize_samples(accompanied_samples);
    g_assert_cmpfloat_with_epsilon(get_drift_cents(accompanied), -54, 8);
}

static void test_known_spreads_are_measured(void)
{
    static const struct {
        float midi, spread_cents;
        int singer_count;
    } sections[] = {{45, 20, 4}, {55, 10, 4}, {57, 30, 8}, {64, 15, 6}, {69, 25, 4}, {74, 8, 8}};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        const TestChoir choir = {.singer_count = sections[i].singer_count,
                                 .spread_cents = sections[i].spread_cents};
        g_autoptr(GArray) samples = test_synthesize_chord(choir, &sections[i].midi, 1, 4);
        g_autoptr(DescantRehearsalSummary) summary = summarize_samples(samples);
        const float spread_cents =
            descant_rehearsal_compute_median_blend(summary, (DescantSpan){0, 4}).spread_cents;
        g_test_message("expected %.0f cents, measured %.1f cents", choir.spread_cents, spread_cents);
        g_assert_cmpfloat_with_epsilon(spread_cents / choir.spread_cents, 1, 0.25);
    }
}

static void test_one_voice_has_no_spread(void)
{
    float ring_db[2];
    for (int i = 0; i < 2; i++) {
        DescantVoice voice = descant_voice_get_default(220);
        voice.vibrato_cents = 40;
        voice.singers_formant = (float)i;
        g_autoptr(GArray) samples = descant_synthesize_note(&voice, 3, 1);
        g_autoptr(DescantRehearsalSummary) summary = summarize_samples(samples);
        const DescantBlend blend = descant_rehearsal_compute_median_blend(summary, (DescantSpan){0, 3});
        g_assert_cmpfloat(blend.spread_cents, <, 6);
        ring_db[i] = blend.ring_db;
    }
    g_assert_cmpfloat(ring_db[1], >, ring_db[0] + 8);
}

static void test_live_results_match_file_results(void)
{
    g_autoptr(GArray) samples = test_synthesize_hymn((TestChoir){.from_cents = -20, .to_cents = -20}, 12);
    descant_samples_extend(samples, DESCANT_RATE_HZ);
    g_autoptr(DescantRehearsalSummary) file_summary = summarize_samples(samples);
    g_autoptr(DescantRehearsal) rehearsal = descant_rehearsal_new(&(DescantRehearsalOptions){});
    g_autoptr(DescantAnalyzer) analyzer = descant_analyzer_new(&(DescantAnalyzerOptions){
        .stages = DESCANT_STAGE_ENSEMBLE, .thread_count = 1, .sink = descant_rehearsal_get_sink(rehearsal)});
    descant_rehearsal_restart(rehearsal, true);
    for (size_t offset = 0; offset < samples->len; offset += 333)
        descant_analyzer_push(analyzer, descant_samples_get_data(samples) + offset,
                              MIN(333, samples->len - offset));

    const DescantRehearsalSummary *live_summary = descant_rehearsal_get_summary(rehearsal);
    g_assert_cmpfloat(get_run_through(live_summary, 0)->drift_cents, ==,
                      get_run_through(file_summary, 0)->drift_cents);
    g_assert_cmpuint(live_summary->chords->len, ==, file_summary->chords->len);
    g_assert_cmpuint(live_summary->chords->len, >=, 11);
    g_assert_cmpint(get_run_through(live_summary, 0)->reference, ==, DESCANT_REFERENCE_GIVEN);
    g_assert_cmpfloat_with_epsilon(get_run_through(live_summary, 0)->end_cents, -20, 3);
}

static void test_store_retains_only_passages(void)
{
    g_autoptr(DescantPassageStore) store = descant_passage_store_new();
    g_autoptr(GArray) chunk = descant_samples_new(DESCANT_RATE_HZ);
    for (int i = 0; i < 100; i++) {
        descant_samples_get_data(chunk)[0] = (float)i / 100;
        descant_passage_store_append(store, descant_samples_get_data(chunk), chunk->len);
    }
    g_autoptr(GArray) passages = g_array_new(FALSE, FALSE, sizeof(DescantPassage));
    const DescantPassage marker = {.kind = DESCANT_PASSAGE_MARKER, .span = {20, 20}};
    descant_passage_store_prune(store, g_array_append_val(passages, marker));
    g_autoptr(GArray) retained =
        descant_passage_store_read(store, descant_passage_get_playback_span(&marker));
    g_autoptr(GArray) pruned = descant_passage_store_read(store, (DescantSpan){25, 35});
    g_autoptr(GArray) recent = descant_passage_store_read(store, (DescantSpan){98, 105});
    g_assert_cmpfloat(descant_samples_to_seconds(retained->len), ==, 9.5);
    g_assert_cmpfloat_with_epsilon(descant_samples_get_data(retained)[0], 0.12, 1e-4);
    g_assert_cmpuint(pruned->len, ==, 0);
    g_assert_cmpfloat(descant_samples_to_seconds(recent->len), ==, 2);
}

static void test_cli_commands(void)
{
    g_autoptr(GArray) samples = test_synthesize_hymn((TestChoir){.to_cents = -40, .abrupt_drift = true}, 16);
    g_autofree char *path = test_save_audio("hymn.wav", samples);
    g_auto(TestProcessResult) json = test_run_cli("choir", "--json", path);
    g_autoptr(JsonNode) root = json_from_string(json.out, nullptr);
    g_assert_cmpfloat_with_epsilon(json_object_get_double_member(json_node_get_object(root), "drift_cents"),
                                   -40, 3);
    assert_contains(json.out, "\"name\":\"F major\"");
    g_auto(TestProcessResult) table = test_run_cli("choir", path);
    assert_contains(table.out, "Sank ");

    g_auto(TestProcessResult) pitches = test_run_cli("pitch", "--voices", "4", path);
    g_auto(GStrv) rows = g_strsplit(pitches.out, "\n", -1);
    g_assert_cmpuint(g_strv_length(rows), ==, 1 + 1600 + 1);
    g_auto(GStrv) cells = g_strsplit(rows[1 + 350], ",", -1);
    g_assert_cmpstr(cells[0], ==, "3.50");
    const double expected_midi[] = {43, 59, 62}; /* the fourth part coincides with a harmonic of the bass */
    for (size_t i = 0; i < G_N_ELEMENTS(expected_midi); i++)
        g_assert_cmpfloat_with_epsilon(descant_hz_to_midi(g_ascii_strtod(cells[i + 1], nullptr)),
                                       expected_midi[i], 0.1);

    g_autoptr(GArray) silence = descant_samples_new(100);
    g_autofree char *silent_path = test_save_audio("silence.wav", silence);
    g_auto(TestProcessResult) silent = test_run_cli("choir", "--json", silent_path);
    assert_contains(silent.out, "\"drift_cents\":null");
    g_auto(TestProcessResult) missing = test_run_cli("choir", "no-such.wav");
    g_assert_cmpint(missing.status, ==, 1);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/rehearsal/chord", test_chord);
    g_test_add_func("/rehearsal/drift-exceeding-a-semitone", test_drift_exceeding_a_semitone);
    g_test_add_func("/rehearsal/pitch-shift-is-detected", test_pitch_shift_is_detected);
    g_test_add_func("/rehearsal/speech-and-key-change-are-not-drift",
                    test_speech_and_key_change_are_not_drift);
    g_test_add_func("/rehearsal/run-throughs", test_run_throughs);
    g_test_add_func("/rehearsal/piano", test_piano_reference);
    g_test_add_func("/rehearsal/known-spreads", test_known_spreads_are_measured);
    g_test_add_func("/rehearsal/one-voice-has-no-spread", test_one_voice_has_no_spread);
    g_test_add_func("/rehearsal/live-matches-file", test_live_results_match_file_results);
    g_test_add_func("/rehearsal/store-retains-only-passages", test_store_retains_only_passages);
    g_test_add_func("/rehearsal/commands", test_cli_commands);
    return g_test_run();
}
