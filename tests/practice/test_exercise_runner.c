/* Drives the exercise runner with a synthesized voice, faster than real time. */
#include "practice/catalog.h"
#include "practice/exercise_runner.h"
#include "practice/sing_back.h"
#include "tests/support/support.h"

typedef struct {
    double onset_delay_s;
    double duration_ratio;  /* relative to the written length */
    float offset_semitones; /* above the targets */
    guint stop_turn_index;  /* 0 for never */
} SingerBehavior;

typedef struct {
    DescantExerciseRunner *runner;
    DescantAnalyzer *analyzer;
    DescantVoiceSynth *synth;
    guint cue_count;
} Fixture;

static void on_cue(void *fixture, DescantSource *cue)
{
    ((Fixture *)fixture)->cue_count++;
    descant_source_free(cue);
}

static void fixture_init(Fixture *fixture, const DescantExercise *exercise, DescantRunnerOptions options)
{
    options.tempo_bpm = exercise->tempo_bpm;
    options.notation = DESCANT_NOTATION_DEFAULT;
    *fixture = (Fixture){.runner = descant_exercise_runner_new(exercise, &options, on_cue, fixture),
                         .synth = descant_voice_synth_new(1)};
    fixture->analyzer = descant_analyzer_new(
        &(DescantAnalyzerOptions){.stages = DESCANT_STAGE_NOTES | DESCANT_STAGE_PREDICTIONS,
                                  .thread_count = 1,
                                  .sink = descant_exercise_runner_get_sink(fixture->runner)});
}

static void fixture_clear(Fixture *fixture)
{
    descant_analyzer_free(fixture->analyzer);
    descant_voice_synth_free(fixture->synth);
    descant_exercise_runner_free(fixture->runner);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)

/* @midi: 0 for silence. */
static void synthesize_input(Fixture *fixture, double midi, double length_s)
{
    const DescantVoice voice = descant_voice_get_default(midi > 0 ? (float)descant_midi_to_hz(midi) : 0);
    for (long frame = 0; frame < lround(length_s * DESCANT_FRAMES_PER_S); frame++) {
        float samples[DESCANT_HOP_SAMPLES];
        descant_voice_synth_render(fixture->synth, &voice, samples, DESCANT_HOP_SAMPLES);
        descant_analyzer_push(fixture->analyzer, samples, DESCANT_HOP_SAMPLES);
    }
    g_assert_cmpfloat(fixture->runner->now_s, <, 120);
}

static void wait_for_phase(Fixture *fixture, DescantRunnerPhase phase)
{
    while (fixture->runner->phase != phase && fixture->runner->phase != DESCANT_RUNNER_FINISHED)
        synthesize_input(fixture, 0, 0.01);
}

/* Returns: (transfer full) (element-type DescantAssessment) */
static GPtrArray *simulate_singer(Fixture *fixture, SingerBehavior behavior)
{
    const DescantExerciseRunner *runner = fixture->runner;
    for (guint i = 0; i < (behavior.stop_turn_index ? behavior.stop_turn_index : runner->turns->len); i++) {
        while (runner->turn_index < i)
            synthesize_input(fixture, 0, 0.01);
        wait_for_phase(fixture, runner->options.sing_along ? DESCANT_RUNNER_SINGING : DESCANT_RUNNER_WAITING);
        synthesize_input(fixture, 0, behavior.onset_delay_s);
        const DescantTurn *turn = descant_exercise_runner_get_turn(runner, i);
        for (guint k = 0; k < turn->phrase.step_count; k++) {
            const DescantStep *step =
                descant_exercise_get_step(runner->exercise, turn->phrase.first_step + k);
            synthesize_input(fixture, (float)turn->tonic_midi + step->semitones + behavior.offset_semitones,
                             behavior.duration_ratio * step->beats * 60 / runner->options.tempo_bpm);
        }
    }
    wait_for_phase(fixture, DESCANT_RUNNER_FINISHED);
    return descant_exercise_runner_assess(runner);
}

static void assert_all_note_errors(const GPtrArray *attempts, guint attempt_count, float expected_cents)
{
    g_assert_cmpuint(attempts->len, ==, attempt_count);
    for (guint i = 0; i < attempts->len; i++) {
        const DescantAssessment *assessment = attempts->pdata[i];
        for (guint step = 0; step < assessment->note_count; step++)
            g_assert_cmpfloat_with_epsilon(assessment->notes[step].cents, expected_cents, 3);
    }
}

static void test_published_scale_protocol(void)
{
    g_autoptr(DescantExercise) exercise = descant_catalog_load("major-scale");
    g_auto(Fixture) fixture;
    fixture_init(&fixture, exercise, (DescantRunnerOptions){.tonic_midi = 60, .attempt_count = 1});
    g_autoptr(GPtrArray) attempts =
        simulate_singer(&fixture, (SingerBehavior){.onset_delay_s = 0.5, .duration_ratio = 1});
    assert_all_note_errors(attempts, 1, 0);
    g_assert_cmpuint(fixture.cue_count, ==, 8);
    g_assert_cmpfloat(descant_exercise_runner_get_turn(fixture.runner, 0)->length_s, ==, 1.5);
    g_assert_cmpfloat(descant_exercise_runner_compute_scale_probability(fixture.runner, attempts), >, 0.8);
}

static void test_unstable_notes_are_detected(void)
{
    g_autoptr(DescantExercise) exercise =
        descant_exercise_parse("x", "tempo: 40\nnotes: do | mi | so | do", nullptr);
    g_auto(Fixture) fixture;
    fixture_init(&fixture, exercise, (DescantRunnerOptions){.tonic_midi = 60, .attempt_count = 1});
    for (guint i = 0; i < exercise->steps->len; i++) {
        wait_for_phase(&fixture, DESCANT_RUNNER_WAITING);
        const double target_midi = 60 + descant_exercise_get_step(exercise, i)->semitones;
        static const double offsets_semitones[] = {-1.5, 0, -0.6, 0.9, -0.6, -1.5, 0.9};
        for (size_t k = 0; k < G_N_ELEMENTS(offsets_semitones); k++)
            synthesize_input(&fixture, target_midi + offsets_semitones[k], 0.3);
    }
    wait_for_phase(&fixture, DESCANT_RUNNER_FINISHED);
    g_autoptr(GPtrArray) attempts = descant_exercise_runner_assess(fixture.runner);
    const DescantAssessment *assessment = attempts->pdata[0];
    for (guint i = 0; i < assessment->note_count; i++) {
        g_assert_cmpint(assessment->notes[i].outcome, ==, DESCANT_NOTE_OUTCOME_FLAT);
        g_assert_cmpfloat(assessment->notes[i].sung_note.end_s - assessment->notes[i].sung_note.start_s, >,
                          2);
    }
}

static void test_transposing_run_tolerates_slow_tempo_and_ends_on_silence(void)
{
    g_autoptr(DescantExercise) exercise = descant_catalog_load("five-notes");
    g_auto(Fixture) fixture;
    fixture_init(&fixture, exercise,
                 (DescantRunnerOptions){.tonic_midi = 60, .attempt_count = 9, .transposes_up = true});
    g_autoptr(GPtrArray) attempts = simulate_singer(&fixture, (SingerBehavior){.onset_delay_s = 3,
                                                                               .duration_ratio = 1.8,
                                                                               .offset_semitones = -12.25f,
                                                                               .stop_turn_index = 2});
    assert_all_note_errors(attempts, 2, -25);
    g_assert_cmpint(((DescantAssessment *)attempts->pdata[1])->tonic_midi, ==, 61);
    g_assert_cmpint(descant_exercise_runner_get_turn(fixture.runner, 1)->octave_offset, ==, -1);
    g_assert_cmpuint(fixture.cue_count, ==, 3);
}

static void test_sing_along(void)
{
    g_autoptr(DescantExercise) exercise = descant_catalog_load("minor-scale");
    g_auto(Fixture) fixture;
    fixture_init(&fixture, exercise,
                 (DescantRunnerOptions){.tonic_midi = 57, .attempt_count = 1, .sing_along = true});
    g_autoptr(GPtrArray) attempts =
        simulate_singer(&fixture, (SingerBehavior){.onset_delay_s = 0.15, .duration_ratio = 1});
    assert_all_note_errors(attempts, 1, 0);
}

static void test_untimed_match_reports_pitch_error(void)
{
    g_autoptr(DescantExercise) exercise = descant_catalog_load("match-a-note");
    g_auto(Fixture) fixture;
    fixture_init(&fixture, exercise,
                 (DescantRunnerOptions){.tonic_midi = 60, .attempt_count = 1, .calibrate_tonic = true});
    const DescantExerciseRunner *runner = fixture.runner;
    synthesize_input(&fixture, 47.2, 1.5);
    wait_for_phase(&fixture, DESCANT_RUNNER_WAITING);
    g_assert_cmpint(runner->options.tonic_midi, ==, 49);
    synthesize_input(&fixture, 0, 5);
    g_assert_cmpuint(fixture.cue_count, ==, 2);
    wait_for_phase(&fixture, DESCANT_RUNNER_WAITING);
    synthesize_input(&fixture, 42, 6);
    g_assert_cmpfloat_with_epsilon(runner->error_cents, -700, 5);
    synthesize_input(&fixture, 49.8, 3);
    g_assert_cmpfloat_with_epsilon(runner->error_cents, 80, 5);
    g_assert_cmpint(runner->phase, ==, DESCANT_RUNNER_SINGING);
    synthesize_input(&fixture, 49.1, 2.2);
    wait_for_phase(&fixture, DESCANT_RUNNER_FINISHED);
    g_autoptr(GPtrArray) attempts = descant_exercise_runner_assess(runner);
    assert_all_note_errors(attempts, 1, 10);
}

static void test_sing_back(void)
{
    const DescantMelodyNote song[] = {{50, 1},       {0, 1}, {57.3f, 0.7f}, {60.3f, 0.7f},
                                      {59.3f, 0.9f}, {0, 1}, {52, 1}};
    const DescantVoice voice = descant_voice_get_default(220);
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, song, G_N_ELEMENTS(song), 1);
    g_autofree char *path = test_save_audio("song.wav", samples);
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantExercise) exercise =
        descant_sing_back_load(path, (DescantSpan){1.5, 4.8}, "Song", &DESCANT_NOTATION_DEFAULT, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(exercise->steps->len, ==, 3);
    g_assert_cmpfloat_with_epsilon(
        exercise->tonic_midi + descant_samples_get_data(exercise->pitch_contour)[160], 60.3, 0.05);

    g_auto(Fixture) fixture;
    fixture_init(&fixture, exercise,
                 (DescantRunnerOptions){.tonic_midi = exercise->tonic_midi, .attempt_count = 2});
    g_autoptr(GPtrArray) attempts =
        simulate_singer(&fixture, (SingerBehavior){.duration_ratio = 1, .offset_semitones = -0.3f});
    assert_all_note_errors(attempts, 2, -30);

    g_assert_null(
        descant_sing_back_load(path, (DescantSpan){1.3, 1.9}, "", &DESCANT_NOTATION_DEFAULT, &error));
    assert_contains(error->message, "nobody sings");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/exercise-runner/published-scale-protocol", test_published_scale_protocol);
    g_test_add_func("/exercise-runner/unstable-notes-are-detected", test_unstable_notes_are_detected);
    g_test_add_func("/exercise-runner/transposes-up",
                    test_transposing_run_tolerates_slow_tempo_and_ends_on_silence);
    g_test_add_func("/exercise-runner/sing-along", test_sing_along);
    g_test_add_func("/exercise-runner/untimed-match-reports-pitch-error",
                    test_untimed_match_reports_pitch_error);
    g_test_add_func("/exercise-runner/sing-back", test_sing_back);
    return g_test_run();
}
