#include "base/json.h"
#include "engine/analysis.h"
#include "practice/catalog.h"
#include "practice/cue.h"
#include "report/text/advice.h"
#include "synth/piano_synth.h"
#include "tests/support/support.h"

#define MELODY(...)                                                                                          \
    (const DescantMelodyNote[]){__VA_ARGS__},                                                                \
        sizeof((DescantMelodyNote[]){__VA_ARGS__}) / sizeof(DescantMelodyNote)

static const float major_scale_semitones[] = {0, 2, 4, 5, 7, 9, 11, 12};
static const DescantNotation standard_notation = {440, 0, DESCANT_NAMING_LETTERS};

static DescantAssessment *assess_samples(const DescantExercise *exercise, GArray *samples,
                                         const DescantNotation *notation)
{
    g_autoptr(DescantSource) source = descant_source_new_for_samples(samples);
    g_autoptr(DescantAnalysis) analysis = descant_analysis_new_from_source(
        source, &(DescantAnalysisOptions){.keep_flags = DESCANT_KEEP_FRAMES});
    return descant_assess_attempt(
        exercise, &(DescantAttempt){analysis->frames, analysis->ungated_notes, nullptr, 60, *notation});
}

/* A major scale from @tonic with a late start, uneven durations and a rest after the fourth note. A NaN in
 * @error_cents omits that note. */
static GArray *synthesize_scale(float tonic, const float error_cents[8])
{
    DescantMelodyNote melody[11] = {{0, 1.3f}};
    size_t count = 1;
    for (int i = 0; i < 8; i++) {
        if (!isnan(error_cents[i]))
            melody[count++] = (DescantMelodyNote){tonic + major_scale_semitones[i] + error_cents[i] / 100,
                                                  0.7f + 0.06f * (float)i};
        if (i == 3)
            melody[count++] = (DescantMelodyNote){0, 0.5f};
    }
    DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(tonic));
    voice.vibrato_cents = 30;
    return descant_synthesize_melody(&voice, melody, count, 1);
}

static DescantAssessment *assess_scale(float tonic, const float error_cents[8])
{
    g_autoptr(DescantExercise) exercise = descant_catalog_load("major-scale");
    g_autoptr(GArray) samples = synthesize_scale(tonic, error_cents);
    return assess_samples(exercise, samples, &standard_notation);
}

/* @expected has one character per note: _ missed, . in tune, b flat, # sharp, x wrong. */
static void assert_outcomes(const DescantAssessment *assessment, const char *expected)
{
    char outcomes[DESCANT_MAX_STEPS + 1] = "";
    for (guint i = 0; i < assessment->note_count; i++)
        outcomes[i] = "_.b#x"[assessment->notes[i].outcome];
    g_assert_cmpstr(outcomes, ==, expected);
}

static DescantAdvice create_single_attempt_advice(const DescantExercise *exercise,
                                                  DescantAssessment *assessment)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    g_ptr_array_add(attempts, assessment);
    return descant_create_advice(exercise, attempts, &standard_notation);
}

static void test_detects_injected_errors(void)
{
    const float error_cents[8] = {0, 10, -30, 0, NAN, 45, -100, 0};
    g_autoptr(DescantAssessment) assessment = assess_scale(48, error_cents);
    assert_outcomes(assessment, "..b._#x.");
    for (int i = 0; i < 8; i++)
        if (!isnan(error_cents[i]))
            g_assert_cmpfloat_with_epsilon(assessment->notes[i].cents, error_cents[i], 3);

    g_autoptr(DescantExercise) exercise = descant_catalog_load("major-scale");
    g_auto(DescantAdvice) advice = create_single_attempt_advice(exercise, assessment);
    assert_contains(advice.transposition_notice, "1 octave lower");
    g_assert_cmpstr(advice.remarks[0], ==, "ti was a different note, a semitone too low.");
    g_assert_cmpstr(advice.remarks[1], ==, "so was not heard.");
    assert_contains(advice.remarks[2], "cents sharp");
    g_assert_null(advice.remarks[3]);
}

static void test_any_note_may_be_skipped(void)
{
    for (int skipped_index = 0; skipped_index < 8; skipped_index++) {
        float error_cents[8] = {};
        char expected[] = "........";
        error_cents[skipped_index] = NAN;
        expected[skipped_index] = '_';
        g_autoptr(DescantAssessment) assessment = assess_scale(60, error_cents);
        assert_outcomes(assessment, expected);
    }
}

static void test_transposed_is_not_mistuned_or_wrong(void)
{
    g_autoptr(DescantAssessment) transposed = assess_scale(62, (float[8]){[6] = -30});
    assert_outcomes(transposed, "......b.");
    g_assert_cmpfloat_with_epsilon(transposed->transposed_cents, 200, 3);
    g_assert_cmpfloat_with_epsilon(transposed->notes[6].cents, 170, 3);

    g_autoptr(DescantAssessment) flat = assess_scale(59.45f, (float[8]){});
    assert_outcomes(flat, "bbbbbbbb");
    g_autoptr(DescantAssessment) drifting =
        assess_scale(60, (float[8]){0, -10, -25, -40, -50, -65, -80, -90});
    assert_outcomes(drifting, "..bbbbbb");
    g_autoptr(DescantAssessment) minor = assess_scale(60, (float[8]){[2] = -100, [5] = -100, [6] = -100});
    assert_outcomes(minor, "..x..xx.");
    g_autoptr(DescantAssessment) octave_lower = assess_scale(60, (float[8]){[6] = -1200, [7] = -1200});
    assert_outcomes(octave_lower, "........");
    g_assert_cmpint(octave_lower->notes[7].octave_offset, ==, -1);
}

static void test_baroque_pitch_and_repeated_notes(void)
{
    g_autoptr(DescantExercise) exercise = descant_exercise_parse("x", "notes: do do so so la", nullptr);
    const DescantVoice voice = descant_voice_get_default(260);
    g_autoptr(GArray) samples =
        descant_synthesize_melody(&voice, MELODY({59, 1.6f}, {66, 1.6f}, {68, 0.8f}), 1);
    g_autoptr(DescantAssessment) assessment =
        assess_samples(exercise, samples, &(DescantNotation){.a4_hz = 415.3});
    assert_outcomes(assessment, ".....");
    g_assert_cmpfloat(assessment->transposed_cents, ==, 0);
}

static void test_advice_counts_attempts(void)
{
    g_autoptr(DescantExercise) exercise = descant_catalog_load("major-scale");
    g_autoptr(DescantAssessment) flat = assess_scale(60, (float[8]){[6] = -28});
    g_autoptr(DescantAssessment) in_tune = assess_scale(60, (float[8]){});
    flat->notes[6].cents_in_key = -28;
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    for (int i = 0; i < 5; i++)
        g_ptr_array_add(attempts, i == 1 ? in_tune : flat);
    g_auto(DescantAdvice) advice = descant_create_advice(exercise, attempts, &standard_notation);
    g_assert_cmpstr(advice.remarks[0], ==, "ti was 28 cents flat in four of five tries.");
    g_assert_null(advice.remarks[1]);
    g_assert_cmpuint(advice.weakest_first_step, ==, 5);
    g_assert_cmpuint(advice.weakest_step_count, ==, 2);

    g_auto(DescantAdvice) success_advice = create_single_attempt_advice(exercise, in_tune);
    assert_contains(success_advice.remarks[0], "Every note was within");
    g_assert_cmpuint(success_advice.weakest_step_count, ==, 0);
}

typedef void (*ModulationFunc)(DescantVoice *voice, float envelope);

/* Synthesizes 4 s on C4, calling @modulate with a raised-cosine envelope that goes from 0 to 1 and back. */
static void assert_remark(const char *text, ModulationFunc modulate, const char *expected)
{
    g_autoptr(DescantVoiceSynth) synth = descant_voice_synth_new(1);
    g_autoptr(GArray) samples = descant_samples_new(DESCANT_RATE_HZ / 2);
    for (int frame = 0; frame < 400; frame++) {
        DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(60));
        modulate(&voice, (1 - cosf(2 * (float)G_PI * (float)frame / 400)) / 2);
        descant_voice_synth_render(synth, &voice, descant_samples_extend(samples, 480), 480);
    }
    g_autoptr(DescantExercise) exercise = descant_exercise_parse("x", text, nullptr);
    g_autoptr(DescantAssessment) assessment = assess_samples(exercise, samples, &standard_notation);
    g_auto(DescantAdvice) advice = create_single_attempt_advice(exercise, assessment);
    assert_contains(advice.remarks[0], expected);
}

static void apply_vibrato(DescantVoice *voice, [[maybe_unused]] float envelope)
{
    voice->vibrato_cents = 50;
}

static void apply_swell(DescantVoice *voice, float envelope)
{
    voice->level_db = -36 + 18 * envelope;
}

static void apply_slide(DescantVoice *voice, float envelope)
{
    voice->f0_hz *= exp2f(envelope);
}

static void apply_slide_with_gap(DescantVoice *voice, float envelope)
{
    voice->f0_hz *= envelope > 0.55f && envelope < 0.75f ? 0 : exp2f(envelope);
}

static void test_technique_remarks(void)
{
    assert_remark("notes: do:4:vibrato", apply_vibrato, "You held the note");
    assert_remark("notes: do:4:straight", apply_vibrato, "was to be straight");
    assert_remark("notes: do:4:vibrato", apply_swell, "stayed straight");
    assert_remark("notes: do:4:swell", apply_swell, "You held the note");
    assert_remark("notes: do:4:swell", apply_vibrato, "grew by only");
    assert_remark("kind: siren\nnotes: do do' do", apply_slide, "The slide was unbroken");
    assert_remark("kind: siren\nnotes: do do' do", apply_slide_with_gap, "broke off or jumped");
    assert_remark("kind: siren\nnotes: do mi' do", apply_slide, "cents flat");
}

static void test_cues_are_in_tune(void)
{
    for (DescantToneKind kind = DESCANT_TONE_PIANO; kind <= DESCANT_TONE_DRONE; kind++) {
        g_autoptr(DescantSource) cue = descant_cue_new(&(DescantTone){kind, 0.2, 1, 57, 57}, 1);
        g_autoptr(DescantAnalysis) analysis = descant_analysis_new_from_source(
            cue, &(DescantAnalysisOptions){.keep_flags = DESCANT_KEEP_FRAMES});
        g_assert_cmpfloat(g_array_index(analysis->frames, DescantAnalysisFrame, 10).level_db, <, -100);
        g_assert_cmpfloat_with_epsilon(g_array_index(analysis->frames, DescantAnalysisFrame, 70).f0_hz, 220,
                                       0.4);
    }
}

/* Simulates a lesson recording: the piano plays each note, and the singer repeats all but one. */
static void test_piano_is_not_assessed(void)
{
    g_autoptr(DescantExercise) exercise = descant_catalog_load("major-scale");
    for (int has_responses = 0; has_responses < 2; has_responses++) {
        g_autoptr(GArray) samples = descant_samples_new(DESCANT_RATE_HZ / 2);
        for (int i = 0; i < 8; i++) {
            const size_t cue_sample_count = descant_seconds_to_samples(1.6);
            descant_piano_add_note(descant_samples_extend(samples, cue_sample_count), cue_sample_count,
                                   descant_midi_to_hz(60 + major_scale_semitones[i]), 1, -18);
            const DescantVoice voice =
                descant_voice_get_default((float)descant_midi_to_hz(59.7 + major_scale_semitones[i]));
            g_autoptr(GArray) response = descant_synthesize_note(&voice, 1.5, 1);
            if (has_responses && i != 4)
                g_array_append_vals(samples, response->data, response->len);
            descant_samples_extend(samples, DESCANT_RATE_HZ / 2);
        }
        g_autoptr(DescantAssessment) assessment = assess_samples(exercise, samples, &standard_notation);
        assert_outcomes(assessment, has_responses ? "bbbb_bbb" : "________");
    }
}

/* As assess_samples(), with a gate that rejects everything. */
static DescantAssessment *assess_rejected_samples(const char *exercise_text, GArray *samples)
{
    g_autoptr(DescantExercise) exercise = descant_exercise_parse("x", exercise_text, nullptr);
    g_autoptr(DescantSource) source = descant_source_new_for_samples(samples);
    g_autoptr(DescantAnalysis) analysis = descant_analysis_new_from_source(
        source, &(DescantAnalysisOptions){.keep_flags = DESCANT_KEEP_FRAMES});
    for (guint i = 0; i < analysis->frames->len; i++)
        g_array_index(analysis->frames, DescantAnalysisFrame, i).sung = false;
    for (guint i = 0; i < analysis->ungated_notes->len; i++)
        g_array_index(analysis->ungated_notes, DescantSungNote, i).is_rejected = true;
    return descant_assess_attempt(exercise, &(DescantAttempt){analysis->frames, analysis->ungated_notes,
                                                              nullptr, 60, standard_notation});
}

static void test_rejected_singing_is_assessed(void)
{
    DescantVoice voice = descant_voice_get_default(260);
    g_autoptr(GArray) legato =
        descant_synthesize_melody(&voice, MELODY({60, 0.6f}, {61.6f, 0.6f}, {63, 0.6f}), 1);
    g_autoptr(DescantAssessment) legato_assessment = assess_rejected_samples("notes: do re mi", legato);
    assert_outcomes(legato_assessment, ".bx");

    g_autoptr(GArray) staccato = descant_synthesize_melody(
        &voice, MELODY({60, 0.12f}, {0, 0.3f}, {64, 0.12f}, {0, 0.3f}, {67, 0.12f}), 1);
    g_autoptr(DescantAssessment) staccato_assessment = assess_rejected_samples("notes: do mi so", staccato);
    assert_outcomes(staccato_assessment, "...");

    voice.glide_s = 0.2f;
    g_autoptr(GArray) siren =
        descant_synthesize_melody(&voice, MELODY({60, 0.4f}, {72, 1.3f}, {60, 1.3f}), 1);
    g_autoptr(DescantAssessment) siren_assessment =
        assess_rejected_samples("kind: siren\nnotes: do do' do", siren);
    assert_outcomes(siren_assessment, "...");
}

/* Syllables of 0.2 s that each glide through three semitones. */
static void test_speech_is_not_assessed(void)
{
    DescantMelodyNote melody[8 * 11];
    for (size_t i = 0; i < G_N_ELEMENTS(melody); i++)
        melody[i] = i % 11 == 10
                        ? (DescantMelodyNote){0, 0.1f}
                        : (DescantMelodyNote){(float)(62 + i / 11 % 3) - 0.3f * (float)(i % 11), 0.02f};
    DescantVoice voice = descant_voice_get_default(260);
    voice.glide_s = 0.01f;
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, melody, G_N_ELEMENTS(melody), 1);
    g_autoptr(DescantAssessment) assessment = assess_rejected_samples("notes: do re mi", samples);
    assert_outcomes(assessment, "___");
}

static void test_fall_does_not_move_the_pitch(void)
{
    DescantMelodyNote melody[3 * 42];
    for (size_t i = 0; i < G_N_ELEMENTS(melody); i++) {
        const size_t position = i % 42;
        const float midi = 60 + major_scale_semitones[i / 42] - 0.1f * (float)position;
        melody[i] = position == 41 ? (DescantMelodyNote){0, 0.3f}
                                   : (DescantMelodyNote){midi, position ? 0.015f : 0.7f};
    }
    DescantVoice voice = descant_voice_get_default(260);
    voice.glide_s = 0.01f;
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, melody, G_N_ELEMENTS(melody), 1);
    g_autoptr(DescantExercise) exercise = descant_exercise_parse("x", "notes: do re mi", nullptr);
    g_autoptr(DescantAssessment) assessment = assess_samples(exercise, samples, &standard_notation);
    assert_outcomes(assessment, "...");
    g_auto(DescantAdvice) advice = create_single_attempt_advice(exercise, assessment);
    assert_contains(advice.remarks[0], "at its end");
}

static void test_exercise_command(void)
{
    g_autoptr(GArray) samples = synthesize_scale(50, (float[8]){[2] = NAN});
    g_autofree char *audio_path = test_save_audio("scale.wav", samples);
    g_auto(TestProcessResult) json_run =
        test_run_cli("exercise", "--json", "major-scale", "--tonic", "D3", audio_path);
    g_assert_cmpint(json_run.status, ==, 0);
    g_autoptr(JsonNode) root = json_from_string(json_run.out, nullptr);
    JsonArray *notes = json_object_get_array_member(json_node_get_object(root), "notes");
    g_assert_cmpuint(json_array_get_length(notes), ==, 8);
    g_assert_true(json_object_get_null_member(json_array_get_object_element(notes, 2), "cents"));
    g_assert_cmpint(json_object_get_int_member(json_array_get_object_element(notes, 7), "target_midi"), ==,
                    62);

    g_autofree char *custom_path = test_save_text("own.txt", "tonic: D3\nnotes: do re mi\n");
    g_auto(TestProcessResult) table_run = test_run_cli("exercise", custom_path, audio_path);
    assert_contains(table_run.out, "own.txt, from D3");
    g_autofree char *invalid_path = test_save_text("bad.txt", "\nnotes: doh\n");
    g_auto(TestProcessResult) invalid_run = test_run_cli("exercise", invalid_path, audio_path);
    g_assert_cmpint(invalid_run.status, ==, 1);
    assert_contains(invalid_run.err, "bad.txt: line 2:");
    g_auto(TestProcessResult) unknown_run = test_run_cli("exercise", "major", audio_path);
    g_assert_cmpint(unknown_run.status, ==, 2);
    g_auto(TestProcessResult) list_run = test_run_cli("exercise", "--list");
    assert_contains(list_run.out, "messa-di-voce");
}

/* Each file is a scale to the ninth and back, starting on a pitch that the singer chose. */
static void test_vocalset_scales(void)
{
    static const struct {
        const char *file;
        int octaves;
        float transposed_cents;
    } takes[] = {{"f8-11", 0, 0}, {"f2-16", 0, 500}, {"f2-14", 0, 200}, {"m10-11", -1, 0}, {"m1-11", -1, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(takes); i++) {
        g_autofree char *name = g_strdup_printf("voices/vocalset/%s.ogg", takes[i].file);
        g_autofree char *path = test_build_corpus_path(name);
        if (!path)
            return;
        g_autoptr(DescantAnalysis) analysis = descant_analysis_new_from_file(
            path, &(DescantAnalysisOptions){.keep_flags = DESCANT_KEEP_FRAMES}, nullptr);
        for (int is_full_scale = 0; is_full_scale < 2; is_full_scale++) {
            g_autoptr(DescantExercise) exercise =
                descant_catalog_load(is_full_scale ? "nine-notes" : "major-scale");
            g_autoptr(DescantAssessment) assessment =
                descant_assess_attempt(exercise, &(DescantAttempt){analysis->frames, analysis->ungated_notes,
                                                                   nullptr, 60, standard_notation});
            g_assert_cmpuint(assessment->sung_count, ==, assessment->note_count);
            g_assert_cmpint(assessment->octave_offset, ==, takes[i].octaves);
            g_assert_cmpfloat_with_epsilon(assessment->transposed_cents, takes[i].transposed_cents, 50);
        }
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/assessment/detects-injected-errors", test_detects_injected_errors);
    g_test_add_func("/marking/any-note-may-be-skipped", test_any_note_may_be_skipped);
    g_test_add_func("/marking/transposed-is-not-mistuned-or-wrong", test_transposed_is_not_mistuned_or_wrong);
    g_test_add_func("/marking/baroque-pitch-and-repeated-notes", test_baroque_pitch_and_repeated_notes);
    g_test_add_func("/assessment/advice-counts-attempts", test_advice_counts_attempts);
    g_test_add_func("/assessment/technique-remarks", test_technique_remarks);
    g_test_add_func("/marking/cues-are-in-tune", test_cues_are_in_tune);
    g_test_add_func("/assessment/piano-is-not-assessed", test_piano_is_not_assessed);
    g_test_add_func("/assessment/rejected-singing-is-assessed", test_rejected_singing_is_assessed);
    g_test_add_func("/assessment/speech-is-not-assessed", test_speech_is_not_assessed);
    g_test_add_func("/assessment/fall-does-not-move-the-pitch", test_fall_does_not_move_the_pitch);
    g_test_add_func("/assessment/exercise-command", test_exercise_command);
    g_test_add_func("/marking/vocalset-scales", test_vocalset_scales);
    return g_test_run();
}
