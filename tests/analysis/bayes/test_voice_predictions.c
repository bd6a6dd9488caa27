/* The singer score's contributions, range and robustness to rooms, and the evidence for gender. */
#include "analysis/bayes/prediction_mean.h"
#include "analysis/pipeline/analyzer.h"
#include "music/note_names.h"
#include "report/text/prediction_display.h"
#include "tests/support/support.h"
#include "train/data/augment.h"

typedef struct {
    DescantPredictionMean singer, gender;
    DescantPrediction last_singer;
    guint male_count;
    float male_posteriors[200]; /* as displayed, for each accepted frame */
} Results;

static void on_prediction(void *data, const DescantPrediction *prediction)
{
    Results *results = data;
    if (prediction->kind == DESCANT_PREDICTION_SINGER) {
        descant_prediction_mean_add(&results->singer, prediction);
        if (!prediction->rejection_reason)
            results->last_singer = *prediction;
    } else if (prediction->kind == DESCANT_PREDICTION_GENDER) {
        descant_prediction_mean_add(&results->gender, prediction);
        if (!prediction->rejection_reason && results->male_count < G_N_ELEMENTS(results->male_posteriors))
            results->male_posteriors[results->male_count++] = prediction->posterior[0];
    }
}

static Results analyze_samples(const GArray *samples)
{
    Results results = {};
    descant_analyze_samples(
        samples, &(DescantAnalyzerOptions){DESCANT_STAGE_PREDICTIONS, 1, DESCANT_TUNING_DEFAULT,
                                           .sink = {.on_prediction = on_prediction, .data = &results}});
    g_assert_cmpint(descant_prediction_mean_get_rejection_reason(&results.singer), ==,
                    DESCANT_REJECTION_NONE);
    return results;
}

static DescantVoice create_voice(float f0_hz, float singers_formant, float vibrato_cents)
{
    DescantVoice voice = descant_voice_get_default(f0_hz);
    voice.singers_formant = singers_formant;
    voice.vibrato_hz = 5.5f;
    voice.vibrato_cents = vibrato_cents;
    return voice;
}

static Results analyze_voice(DescantVoice voice)
{
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 2, 1);
    return analyze_samples(samples);
}

static void test_tone_and_vibrato_are_separate(void)
{
    const float pitches_hz[] = {165, 392};
    for (size_t i = 0; i < G_N_ELEMENTS(pitches_hz); i++) {
        const Results straight = analyze_voice(create_voice(pitches_hz[i], 0.7f, 0)),
                      vibrato = analyze_voice(create_voice(pitches_hz[i], 0.7f, 45));
        g_assert_cmpfloat(descant_prediction_mean_get_vibrato(&straight.singer), <, 0.01);
        g_assert_cmpfloat(descant_prediction_mean_get_vibrato(&vibrato.singer), >, 0.12);
        g_assert_cmpfloat_with_epsilon(descant_prediction_mean_get_tone(&vibrato.singer),
                                       descant_prediction_mean_get_tone(&straight.singer), 0.03);
        g_assert_cmpfloat(descant_prediction_mean_get_posterior(&straight.singer, 0), >, 0.5);
        g_assert_cmpfloat_with_epsilon(vibrato.last_singer.tone,
                                       descant_prediction_mean_get_tone(&vibrato.singer), 0.03);
    }
}

static void test_soprano_range_is_scored(void)
{
    const int midi_pitches[] = {81, 84, 88};
    for (size_t i = 0; i < G_N_ELEMENTS(midi_pitches); i++) {
        const float f0_hz = (float)descant_midi_to_hz(midi_pitches[i]);
        DescantVoice voice = create_voice(f0_hz, 0, 45);
        const Results plain = analyze_voice(voice);
        voice.singers_formant = 1;
        const Results ringing = analyze_voice(voice);
        g_test_message("MIDI %d: tone %.2f and %.2f", midi_pitches[i],
                       descant_prediction_mean_get_tone(&plain.singer),
                       descant_prediction_mean_get_tone(&ringing.singer));
        g_assert_cmpfloat(descant_prediction_mean_get_tone(&ringing.singer), >,
                          descant_prediction_mean_get_tone(&plain.singer) + 0.02);
        g_assert_cmpfloat(descant_prediction_mean_get_vibrato(&ringing.singer), >, 0.1);
        g_assert_cmpfloat(descant_prediction_mean_get_posterior(&plain.gender, 0), <, 0.25);
    }
}

static void test_room_shift_is_small(void)
{
    constexpr int room_count = 8;
    DescantRandom random = {7};
    double shift_sum = 0;
    for (int i = 0; i < room_count; i++) {
        const float midi = i % 2 ? 62 : 50;
        const DescantVoice voice = create_voice((float)descant_midi_to_hz(midi), i % 4 < 2 ? 1 : 0.2f, 45);
        g_autoptr(GArray) samples = descant_synthesize_melody(
            &voice, (const DescantMelodyNote[]){{midi, 1}, {midi + 4, 1}, {midi + 7, 1}}, 3, 1);
        const Results dry = analyze_samples(samples);
        g_autoptr(GArray) response = descant_synthesize_room_response(&random, 0.4f + 0.2f * (float)i);
        descant_add_reverb(samples, response, 0);
        descant_set_level(samples, -25);
        const Results reverberant = analyze_samples(samples);
        const double shift = fabs(descant_prediction_mean_get_posterior(&reverberant.singer, 0) -
                                  descant_prediction_mean_get_posterior(&dry.singer, 0));
        g_assert_cmpfloat(shift, <, 0.15);
        shift_sum += shift;
    }
    g_assert_cmpfloat(shift_sum / room_count, <, 0.05);
}

static void test_evidence_grows_and_saturates(void)
{
    DescantEvidence evidence = {};
    g_assert_cmpfloat(descant_evidence_get_posterior(&evidence), ==, 0.5);
    for (int frame = 1; frame <= 1000; frame++) {
        const double previous_posterior = descant_evidence_get_posterior(&evidence);
        descant_evidence_add_frame(&evidence, 0.7f, 1);
        g_assert_cmpfloat(descant_evidence_get_posterior(&evidence), >, previous_posterior);
        if (frame == 10)
            g_assert_cmpfloat_with_epsilon(descant_evidence_get_posterior(&evidence), 0.7, 1e-3);
    }
    descant_evidence_add_frame(&evidence, 0, 1);
    g_assert_cmpfloat_with_epsilon(descant_evidence_get_posterior(&evidence), 0.82, 0.01);
}

/* A man sings for 6 s; after @pause_s, a woman sings for 1.2 s. */
static Results analyze_two_singers(double pause_s)
{
    const DescantVoice man = create_voice(120, 0.3f, 30), woman = create_voice(440, 0.3f, 30);
    g_autoptr(GArray) samples = descant_synthesize_note(&man, 6, 1),
                      pause = descant_samples_new(descant_seconds_to_samples(pause_s)),
                      ending = descant_synthesize_note(&woman, 1.2, 2);
    g_array_append_vals(samples, pause->data, pause->len);
    g_array_append_vals(samples, ending->data, ending->len);
    return analyze_samples(samples);
}

static void test_gender_accumulates_until_pause(void)
{
    const Results continuous = analyze_two_singers(0.3), interrupted = analyze_two_singers(5);
    g_assert_cmpfloat(continuous.male_posteriors[0], <, DESCANT_MIN_GENDER_CONFIDENCE);
    g_assert_cmpfloat(continuous.male_posteriors[40], >, continuous.male_posteriors[10]);
    g_assert_cmpfloat(continuous.male_posteriors[continuous.male_count - 1], >, 0.5);
    g_assert_cmpfloat(interrupted.male_posteriors[interrupted.male_count - 1], <, 0.5);
    g_assert_cmpfloat(descant_prediction_mean_get_posterior(&interrupted.gender, 0), >, 0.5);
}

static void test_gender_display_is_unsure_below_threshold(void)
{
    static const struct {
        float male_posterior;
        const char *expected_summary;
    } cases[] = {
        {0.5f, "unsure"}, {0.74f, "unsure"}, {0.26f, "unsure"}, {0.75f, "male 75 %"}, {0.1f, "female 90 %"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        DescantPredictionDisplay display =
            descant_prediction_display_create(DESCANT_PREDICTION_GENDER, nullptr);
        descant_prediction_display_update(
            &display,
            &(DescantPrediction){DESCANT_PREDICTION_GENDER, .class_count = 2,
                                 .posterior = {cases[i].male_posterior, 1 - cases[i].male_posterior}});
        g_autofree char *summary = descant_prediction_display_format_summary(&display, true);
        g_assert_cmpstr(summary, ==, cases[i].expected_summary);
    }
}

static void test_displayed_contributions_add_up(void)
{
    DescantPredictionDisplay display = descant_prediction_display_create(DESCANT_PREDICTION_SINGER, nullptr);
    descant_prediction_display_update(&display,
                                      &(DescantPrediction){DESCANT_PREDICTION_SINGER, .class_count = 2,
                                                           .posterior = {0.718f}, .tone = 0.514f});
    g_autofree char *summary = descant_prediction_display_format_summary(&display, true),
                    *tone = descant_prediction_display_format_tone(&display),
                    *vibrato = descant_prediction_display_format_vibrato(&display);
    g_assert_cmpstr(summary, ==, "72 %");
    g_assert_cmpstr(tone, ==, "tone 51");
    g_assert_cmpstr(vibrato, ==, "vibrato +21");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/singer/tone-and-vibrato-are-separate", test_tone_and_vibrato_are_separate);
    g_test_add_func("/singer/soprano-range", test_soprano_range_is_scored);
    g_test_add_func("/singer/room-shift", test_room_shift_is_small);
    g_test_add_func("/singer/displayed-contributions-add-up", test_displayed_contributions_add_up);
    g_test_add_func("/gender/evidence-grows-and-saturates", test_evidence_grows_and_saturates);
    g_test_add_func("/gender/accumulates-until-pause", test_gender_accumulates_until_pause);
    g_test_add_func("/gender/unsure-below-threshold", test_gender_display_is_unsure_below_threshold);
    return g_test_run();
}
