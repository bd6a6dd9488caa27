#include "analysis/pipeline/analyzer.h"
#include "practice/builtin_pieces.h"
#include "practice/piece_runner.h"
#include "report/export/report_piece.h"
#include "report/text/piece_assessment_text.h"
#include "tests/support/support.h"

/* The first four measures of "Ode to Joy": A A B♭ C, C B♭ A G, F F G A, A G G. */
constexpr guint NOTE_COUNT = 15;
static const DescantRunOptions run_options = {.last_measure = 3, .tempo_ratio = 1};

typedef struct {
    float stretch, transposition;
    float semitone_errors[NOTE_COUNT]; /* NaN omits the note */
    float delays_s[NOTE_COUNT];
} Singing;

/* Returns: (transfer full) (element-type float): the notes, each ended by a consonant's gap, then silence. */
static GArray *synthesize_singing(const DescantPiece *piece, const Singing *singing)
{
    constexpr float gap_s = 0.07f;
    DescantMelodyNote melody[3 * NOTE_COUNT + 1];
    size_t count = 0;
    for (guint i = 0; i < NOTE_COUNT; i++) {
        const DescantPieceNote *note = descant_part_get_note(descant_piece_get_part(piece, 0), i);
        const float duration_s =
            singing->stretch * (float)descant_piece_quarters_to_seconds(piece, note->duration_quarters);
        const float midi = (float)note->midi + singing->transposition + singing->semitone_errors[i];
        melody[count++] = (DescantMelodyNote){0, singing->delays_s[i]};
        melody[count++] =
            (DescantMelodyNote){isnan(midi) ? 0 : midi, duration_s - gap_s - singing->delays_s[i]};
        melody[count++] = (DescantMelodyNote){0, gap_s};
    }
    melody[count++] = (DescantMelodyNote){0, 1.5f};
    DescantVoice voice = descant_voice_get_default(330);
    voice.vibrato_hz = 5.5f;
    voice.vibrato_cents = 30;
    return descant_synthesize_melody(&voice, melody, count, 1);
}

static void on_frame(void *runner, const DescantAnalysisFrame *frame)
{
    descant_piece_runner_add_frame(runner, frame);
}

static void on_gated_frame(void *runner, const DescantAnalysisFrame *frame)
{
    descant_piece_runner_add_gated_frame(runner, frame);
}

static void on_note(void *runner, const DescantSungNote *note)
{
    descant_piece_runner_add_note(runner, note);
}

/* Plays and analyzes block by block, as the live engine does. Returns: (transfer full) */
static DescantPieceAssessment *sing_with_player(const Singing *singing, bool waits)
{
    constexpr size_t block_samples = 480;
    g_autoptr(DescantPiece) piece = descant_load_builtin_piece("ode-to-joy");
    g_autoptr(DescantSoundfontSynth) synth = descant_soundfont_synth_new(nullptr);
    g_autoptr(DescantPiecePlayer) player = descant_piece_player_new(piece, run_options, 440, synth);
    g_autoptr(DescantPieceRunner) runner =
        descant_piece_runner_new(piece, player, &DESCANT_NOTATION_DEFAULT, waits);
    g_autoptr(DescantSource) source = descant_piece_player_create_source(player, nullptr);
    g_autoptr(GArray) samples = synthesize_singing(piece, singing);
    g_autoptr(DescantAnalyzer) analyzer = descant_analyzer_new(&(DescantAnalyzerOptions){
        .stages = DESCANT_STAGE_NOTES,
        .thread_count = 1,
        .sink = {
            .on_frame = on_frame, .on_gated_frame = on_gated_frame, .on_note = on_note, .data = runner}});
    descant_piece_runner_set_origin(runner, 0);
    for (size_t offset = 0; offset + block_samples <= samples->len; offset += block_samples) {
        float played[block_samples];
        source->read(source, played, block_samples);
        descant_analyzer_push(analyzer, descant_samples_get_data(samples) + offset, block_samples);
    }
    g_assert_true(waits || descant_piece_runner_is_finished(runner));
    return descant_piece_runner_assess(runner);
}

/* @expected has one character a note: "-" missed, "." in tune, "b" flat, "#" sharp, "x" wrong. */
static void assert_outcomes(const DescantPieceAssessment *assessment, const char *expected)
{
    char actual[NOTE_COUNT + 1] = {};
    for (guint i = 0; i < assessment->pitches->note_count; i++)
        actual[i] = "-.b#x"[assessment->pitches->notes[i].outcome];
    g_assert_cmpstr(actual, ==, expected);
}

static void test_correct_singing_in_another_octave(void)
{
    g_autoptr(DescantPieceAssessment) assessment =
        sing_with_player(&(Singing){.stretch = 1, .transposition = -12}, false);
    assert_outcomes(assessment, "...............");
    for (guint i = 0; i < NOTE_COUNT; i++)
        g_assert_cmpfloat_with_epsilon(assessment->timings[i].entry_s, 0, 0.05);
    g_assert_cmpint(assessment->pitches->octave_offset, ==, -1);
    g_assert_cmpuint(assessment->weak_measure_count, ==, 0);
    g_assert_true(descant_piece_assessment_is_good(assessment));
}

static void test_faults_are_named_with_their_measure(void)
{
    const Singing singing = {1, 0, .semitone_errors = {[2] = 1, [6] = NAN, [10] = -0.4f},
                             .delays_s = {[12] = 0.3f}};
    g_autoptr(DescantPieceAssessment) assessment = sing_with_player(&singing, false);
    assert_outcomes(assessment, "..x...-...b....");
    g_assert_cmpint(g_array_index(assessment->measures, DescantMeasureResult, 3).fault, ==,
                    DESCANT_NOTE_FAULT_LATE);
    g_autofree char *first = descant_piece_assessment_format_reason(assessment, 0, &DESCANT_NOTATION_DEFAULT);
    g_assert_cmpstr(first, ==, "Measure 1: the B♭ is sung as B");
    g_assert_false(descant_piece_assessment_is_good(assessment));

    g_autofree char *path = test_build_path("run.pdf");
    g_assert_true(
        descant_save_piece_report(assessment, nullptr, "Ann <b>", &DESCANT_NOTATION_DEFAULT, path, nullptr));
    g_auto(TestProcessResult) text = test_run_process((const char *const[]){"pdftotext", path, "-", nullptr});
    assert_contains(text.out, "Ann <b>");
    assert_contains(text.out, "Measure 2: the A is missing");
}

static void test_another_key_is_wrong_with_accompaniment(void)
{
    g_autoptr(DescantPieceAssessment) assessment =
        sing_with_player(&(Singing){.stretch = 1, .transposition = -3}, false);
    assert_outcomes(assessment, "xxxxxxxxxxxxxxx");
}

static void test_wait_mode_stops_at_a_wrong_note(void)
{
    g_autoptr(DescantPieceAssessment) slow =
        sing_with_player(&(Singing){.stretch = 1.6f, .transposition = 0}, true);
    assert_outcomes(slow, "...............");
    g_autoptr(DescantPieceAssessment) stuck =
        sing_with_player(&(Singing){1.6f, 0, .semitone_errors = {[2] = 1, [5] = 1}}, true);
    assert_outcomes(stuck, "..");
}

static void test_own_tempo_and_key_on_the_command_line(void)
{
    g_autoptr(DescantPiece) piece = descant_load_builtin_piece("ode-to-joy");
    g_autoptr(GArray) samples = synthesize_singing(piece, &(Singing){0.7f, -3, .semitone_errors = {[7] = 2}});
    g_autofree char *path = test_save_audio("singing.wav", samples);
    const char *piece_path =
        g_test_get_filename(G_TEST_DIST, "..", "resources", "pieces", "ode-to-joy.musicxml", nullptr);
    g_auto(TestProcessResult) result = test_run_cli("exercise", "--part", "1", piece_path, path);
    assert_contains(result.out, "14 of 62 notes in tune");
    assert_contains(result.out, "    2  G4    wrong note, 2 semitones high");
    assert_contains(result.out, "3 semitones lower");
    assert_contains(result.out, "Measure 2: the G is sung as A");
    g_auto(TestProcessResult) accompaniment = test_run_cli("exercise", "--part", "2", piece_path, path);
    g_assert_cmpint(accompaniment.status, ==, 2);
}

static void test_builtin_pieces_have_words(void)
{
    guint count = 0;
    for (; descant_get_builtin_piece_id(count); count++) {
        g_autoptr(DescantPiece) piece = descant_load_builtin_piece(descant_get_builtin_piece_id(count));
        g_assert_cmpstr(
            descant_piece_note_get_lyric(descant_part_get_note(descant_piece_get_part(piece, 0), 0), 0), !=,
            "");
    }
    g_assert_cmpuint(count, ==, 6);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/piece-assessment/correct", test_correct_singing_in_another_octave);
    g_test_add_func("/piece-assessment/faults", test_faults_are_named_with_their_measure);
    g_test_add_func("/piece-assessment/another-key", test_another_key_is_wrong_with_accompaniment);
    g_test_add_func("/piece-assessment/wait-mode", test_wait_mode_stops_at_a_wrong_note);
    g_test_add_func("/piece-assessment/command-line", test_own_tempo_and_key_on_the_command_line);
    g_test_add_func("/piece-assessment/builtin-pieces", test_builtin_pieces_have_words);
    return g_test_run();
}
