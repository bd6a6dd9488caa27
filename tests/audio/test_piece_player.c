#include "analysis/pipeline/analyzer.h"
#include "audio/decoder.h"
#include "audio/piece_player.h"
#include "dsp/vector.h"
#include "music/readers/piece_file.h"
#include "synth/piece_schedule.h"
#include "tests/support/support.h"

/* At 60 beats a minute in 2/4: a pickup D4, then B4 A4 B4 G4 in half notes, with a second voice below. */
static const char *get_score_path(void)
{
    return g_test_get_filename(G_TEST_DIST, "fuzz", "seeds", "score.musicxml", nullptr);
}

/* Returns: (transfer full) */
static DescantPiecePlayer *create_player(DescantRunOptions options, double a4_hz)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantSoundfontSynth) synth = descant_soundfont_synth_new(&error);
    g_assert_no_error(error);
    g_autoptr(DescantPiece) piece = descant_piece_load(get_score_path(), nullptr);
    DescantPiecePlayer *player = descant_piece_player_new(piece, options, a4_hz, synth);
    descant_piece_player_set_part_gain(player, 1, 0);
    return player;
}

static void append_pitch(void *data, const DescantAnalysisFrame *frame)
{
    g_array_append_val((GArray *)data, frame->f0_hz);
}

static double measure_midi(const GArray *samples, double time_s)
{
    g_autoptr(GArray) track_hz = descant_samples_new(0);
    descant_analyze_samples(samples,
                            &(DescantAnalyzerOptions){.stages = DESCANT_STAGE_PITCH,
                                                      .sink = {.on_frame = append_pitch, .data = track_hz}});
    return descant_hz_to_midi(g_array_index(track_hz, float, lround(time_s * DESCANT_FRAMES_PER_S)));
}

static void test_tempo_key_and_tuning(void)
{
    g_autoptr(DescantPiecePlayer) player = create_player((DescantRunOptions){.first_measure = 1,
                                                                             .last_measure = 2,
                                                                             .tempo_ratio = 1.25,
                                                                             .transposition = -3,
                                                                             .has_starting_note = true},
                                                         432);
    g_autoptr(DescantSource) source = descant_piece_player_create_source(player, nullptr);
    g_autoptr(GArray) samples = descant_source_read_all(source, 60);
    const double music_s = descant_piece_player_get_plan(player)->music_s,
                 tuning_semitones = 12 * log2(432.0 / 440);
    g_assert_cmpfloat_with_epsilon(descant_samples_to_seconds(samples->len), music_s + 3.2 + 0.6, 1e-3);
    g_assert_cmpfloat_with_epsilon(measure_midi(samples, 0.3), 68 + tuning_semitones, 0.1);
    g_assert_cmpfloat_with_epsilon(measure_midi(samples, music_s + 1.4), 68 + tuning_semitones, 0.1);
    g_assert_cmpfloat_with_epsilon(measure_midi(samples, music_s + 1.8), 66 + tuning_semitones, 0.1);
}

static void test_muted_parts_are_silent(void)
{
    g_autoptr(DescantPiecePlayer) player =
        create_player((DescantRunOptions){.last_measure = 1, .tempo_ratio = 1}, 440);
    descant_piece_player_set_part_gain(player, 0, 0);
    g_autoptr(DescantSource) source = descant_piece_player_create_source(player, nullptr);
    g_autoptr(GArray) muted = descant_source_read_all(source, 0.9);
    g_assert_cmpfloat(descant_compute_mean_power(descant_samples_get_data(muted), muted->len), <, 1e-12);
    descant_piece_player_set_metronome(player, true);
    g_autoptr(GArray) clicks = descant_source_read_all(source, 0.3);
    g_assert_cmpfloat(descant_compute_mean_power(descant_samples_get_data(clicks), clicks->len), >, 1e-5);
}

static void test_playback_waits_on_a_note(void)
{
    g_autoptr(DescantPiecePlayer) player =
        create_player((DescantRunOptions){.last_measure = 2, .tempo_ratio = 1}, 440);
    descant_piece_player_set_wait_position(player, 1);
    g_autoptr(DescantSource) source = descant_piece_player_create_source(player, nullptr);
    g_autoptr(GArray) waiting = descant_source_read_all(source, 5);
    g_assert_cmpfloat_with_epsilon(measure_midi(waiting, 4.5), 71, 0.1);
    g_assert_cmpfloat_with_epsilon(descant_piece_player_get_position_quarters(player, 4.9), 1, 0.01);

    descant_piece_player_set_wait_position(player, INFINITY);
    g_autoptr(GArray) resumed = descant_source_read_all(source, 3);
    g_array_append_vals(waiting, resumed->data, resumed->len);
    g_assert_cmpfloat_with_epsilon(measure_midi(waiting, 7.5), 69, 0.1);
    g_assert_cmpfloat_with_epsilon(descant_piece_player_get_position_quarters(player, 7.5), 3.5, 0.01);
}

static void test_count_in_leads_to_the_pickup(void)
{
    g_autoptr(DescantPiece) piece = descant_piece_load(get_score_path(), nullptr);
    const DescantRunPlan plan = descant_plan_run(piece, (DescantRunOptions){.first_measure = 1,
                                                                            .last_measure = 1,
                                                                            .tempo_ratio = 0.5,
                                                                            .has_lead_in = true,
                                                                            .has_count_in = true});
    g_assert_cmpfloat(plan.start_quarters, ==, 0);
    g_assert_cmpuint(plan.first_note, ==, 1);
    g_assert_cmpuint(plan.note_count, ==, 1);
    g_assert_cmpfloat_with_epsilon(plan.music_s, 6, 1e-6);

    g_autoptr(GArray) events = descant_schedule_run(&plan);
    g_autoptr(GString) clicks = g_string_new(nullptr);
    for (guint i = 0; i < events->len; i++) {
        const DescantSynthEvent *event = &g_array_index(events, DescantSynthEvent, i);
        if (event->velocity > 0 &&
            (event->channel == DESCANT_COUNT_IN_CHANNEL || event->channel == DESCANT_METRONOME_CHANNEL))
            g_string_append_printf(clicks, "%.0f%s ", event->time_s, event->velocity > 100 ? "!" : "");
    }
    g_assert_cmpstr(clicks->str, ==, "0! 2 4! 6 8! 10 ");
}

static void test_recording_is_aligned(void)
{
    static const char text[] = "#BPM:60\n#GAP:1000\n: 0 4 0 a\n- 8\n: 12 4 0 b\nE\n";
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    g_autoptr(DescantPiece) piece = descant_piece_parse(bytes, nullptr);
    g_autoptr(DescantSoundfontSynth) synth = descant_soundfont_synth_new(nullptr);
    g_autoptr(DescantPiecePlayer) player = descant_piece_player_new(
        piece, (DescantRunOptions){.first_measure = 1, .last_measure = 1, .tempo_ratio = 1}, 440, synth);
    descant_piece_player_set_part_gain(player, 0, 0);
    g_autoptr(GArray) recording = descant_samples_new(descant_seconds_to_samples(6));
    descant_samples_get_data(recording)[descant_seconds_to_samples(4.25)] = 1;
    g_autoptr(DescantSource) source =
        descant_piece_player_create_source(player, descant_source_new_for_samples(recording));
    g_autoptr(GArray) samples = descant_source_read_all(source, 60);
    g_assert_cmpuint(descant_find_max_index(descant_samples_get_data(samples), samples->len), ==,
                     descant_seconds_to_samples(0.25));
}

static void test_practice_tracks(void)
{
    g_autofree char *directory = test_build_path("tracks");
    g_auto(TestProcessResult) result = test_run_cli("piece", "--tracks", directory, get_score_path());
    g_assert_cmpint(result.status, ==, 0);
    static const struct {
        const char *name;
        double midi;
    } tracks[] = {{"1 Soprano.flac", 69}, {"2 Alto.flac", 64}};
    for (size_t i = 0; i < G_N_ELEMENTS(tracks); i++) {
        g_autofree char *path = g_build_filename(directory, tracks[i].name, nullptr);
        g_autoptr(GArray) samples = descant_decode_file(path, 60, nullptr);
        g_assert_nonnull(samples);
        /* The starting note and the count-in take 4.6 s. */
        g_assert_cmpfloat_with_epsilon(measure_midi(samples, 4.6 + 4.5), tracks[i].midi, 0.15);
    }
    g_auto(TestProcessResult) repeated = test_run_cli("piece", "--tracks", directory, get_score_path());
    g_assert_cmpint(repeated.status, !=, 0);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/piece-player/tempo-key-and-tuning", test_tempo_key_and_tuning);
    g_test_add_func("/piece-player/muted-parts", test_muted_parts_are_silent);
    g_test_add_func("/piece-player/wait", test_playback_waits_on_a_note);
    g_test_add_func("/piece-player/count-in", test_count_in_leads_to_the_pickup);
    g_test_add_func("/piece-player/recording", test_recording_is_aligned);
    g_test_add_func("/piece-player/practice-tracks", test_practice_tracks);
    return g_test_run();
}
