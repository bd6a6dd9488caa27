#include "analysis/bayes/prediction_mean.h"
#include "analysis/pipeline/analyzer.h"
#include "dsp/biquad.h"
#include "dsp/vector.h"
#include "music/note_names.h"
#include "report/text/prediction_text.h"
#include "tests/support/support.h"
#include "train/data/augment.h"

typedef struct {
    DescantPredictionMean means[DESCANT_PREDICTION_KIND_COUNT];
    DescantPrediction last[DESCANT_PREDICTION_KIND_COUNT]; /* latest prediction that was not rejected */
    char degrees[32]; /* predicted degrees without consecutive duplicates; "0" is do */
    float tuner_hz[1000];
    guint tuner_mismatch_count;
    DescantSpectrum spectrum;
} Results;

static void on_frame(void *data, const DescantAnalysisFrame *frame)
{
    ((Results *)data)->tuner_hz[frame->index % 1000] = frame->center_hz;
}

static void on_spectrum(void *data, const DescantSpectrum *spectrum)
{
    if (spectrum->time_s < 1)
        ((Results *)data)->spectrum = *spectrum;
}

static void on_prediction(void *data, const DescantPrediction *prediction)
{
    Results *results = data;
    descant_prediction_mean_add(&results->means[prediction->kind], prediction);
    if (prediction->rejection_reason)
        return;
    results->last[prediction->kind] = *prediction;
    if (prediction->kind != DESCANT_PREDICTION_SCALE)
        return;
    const size_t length = strlen(results->degrees);
    if (length + 1 < sizeof results->degrees &&
        (length == 0 || results->degrees[length - 1] != '0' + (int)prediction->best_class))
        results->degrees[length] = (char)('0' + prediction->best_class);
    const float tuner_hz = results->tuner_hz[(lround(100 * prediction->time_s) + 4) % 1000];
    results->tuner_mismatch_count +=
        tuner_hz > 0 &&
        descant_semitones_to_pitch_class((int)lround(descant_hz_to_midi(tuner_hz)) -
                                         descant_major_degree_to_semitones(prediction->best_class)) != 0;
}

static Results analyze_with_tuning(const GArray *samples, DescantTuning tuning)
{
    Results results = {};
    const DescantAnalyzerOptions options = {DESCANT_STAGE_PREDICTIONS | DESCANT_STAGE_SPECTRUM, 1, tuning,
                                            .sink = {.on_frame = on_frame,
                                                     .on_spectrum = on_spectrum,
                                                     .on_prediction = on_prediction,
                                                     .data = &results}};
    descant_analyze_samples(samples, &options);
    return results;
}

static Results analyze_samples(const GArray *samples)
{
    return analyze_with_tuning(samples, DESCANT_TUNING_DEFAULT);
}

static Results analyze_voice(DescantVoice voice)
{
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 1.5, 1);
    return analyze_samples(samples);
}

static double get_mean_posterior(const Results *results, DescantPredictionKind kind)
{
    g_assert_cmpstr(descant_rejection_reason_to_string(
                        descant_prediction_mean_get_rejection_reason(&results->means[kind])),
                    ==, "scored");
    return descant_prediction_mean_get_posterior(&results->means[kind], 0);
}

static void assert_rejection_reason(const Results *results, DescantPredictionKind kind,
                                    DescantRejectionReason reason)
{
    g_assert_cmpstr(descant_rejection_reason_to_string(
                        descant_prediction_mean_get_rejection_reason(&results->means[kind])),
                    ==, descant_rejection_reason_to_string(reason));
}

static GArray *synthesize_scale(const DescantVoice *voice, float do_midi)
{
    DescantMelodyNote notes[DESCANT_SCALE_DEGREES];
    for (guint degree = 0; degree < DESCANT_SCALE_DEGREES; degree++)
        notes[degree] = (DescantMelodyNote){do_midi + (float)descant_major_degree_to_semitones(degree), 0.5f};
    return descant_synthesize_melody(voice, notes, DESCANT_SCALE_DEGREES, 1);
}

static void test_scale_in_any_key(void)
{
    static const struct {
        int do_midi;
        double a4_hz;
    } scales[] = {{36, 440}, {48, 440}, {60, 440}, {72, 440}, {54, 415}, {63, 442}};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        const float do_midi = (float)(scales[i].do_midi + 12 * log2(scales[i].a4_hz / 440));
        DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(do_midi));
        voice.glide_s = 0.01f;
        g_autoptr(GArray) samples = synthesize_scale(&voice, do_midi);
        const Results results =
            analyze_with_tuning(samples, (DescantTuning){scales[i].a4_hz, scales[i].do_midi % 12});
        g_assert_cmpstr(results.degrees, ==, "01234567");
        g_assert_cmpuint(results.means[DESCANT_PREDICTION_SCALE].frame_counts[DESCANT_REJECTION_NONE], >=,
                         32);
    }
}

static void test_scale_agrees_with_tuner(void)
{
    const Results sharp = analyze_voice(descant_voice_get_default((float)descant_midi_to_hz(61)));
    assert_rejection_reason(&sharp, DESCANT_PREDICTION_SCALE, DESCANT_REJECTION_BETWEEN_NOTES);

    DescantVoice voice = descant_voice_get_default(330);
    voice.vibrato_hz = 5.5f;
    voice.vibrato_cents = 90;
    const Results wide_vibrato = analyze_voice(voice);
    g_assert_cmpfloat(descant_prediction_mean_get_posterior(&wide_vibrato.means[DESCANT_PREDICTION_SCALE], 2),
                      >, 0.85);

    voice.glide_s = 0.7f;
    g_autoptr(GArray) glide =
        descant_synthesize_melody(&voice, (const DescantMelodyNote[]){{55, 0.5f}, {74, 2}, {50, 2}}, 3, 1);
    const Results results = analyze_samples(glide);
    g_assert_cmpuint(strlen(results.degrees), >, 5);
    g_assert_cmpuint(results.tuner_mismatch_count, ==, 0);
}

static void test_scoop_is_not_high_do(void)
{
    const DescantVoice voice = descant_voice_get_default(262);
    g_autoptr(GArray) samples =
        descant_synthesize_melody(&voice, (const DescantMelodyNote[]){{59, 0.2f}, {60, 1}}, 2, 1);
    g_assert_cmpuint(analyze_samples(samples).last[DESCANT_PREDICTION_SCALE].best_class, ==, 0);
}

static double compute_singer_posterior(float f0_hz, float tract_scale, float singers_formant)
{
    DescantVoice voice = descant_voice_get_default(f0_hz);
    voice.tract_scale = tract_scale;
    voice.singers_formant = singers_formant;
    const Results results = analyze_voice(voice);
    return get_mean_posterior(&results, DESCANT_PREDICTION_SINGER);
}

static void test_singer_depends_on_formant_not_pitch(void)
{
    for (int female = 0; female < 2; female++) {
        const float low_hz = female ? 247 : 131, tract_scale = female ? 1.17f : 1;
        double previous_posterior = 0;
        for (int step = 0; step <= 4; step++) {
            const double posterior = compute_singer_posterior(1.5f * low_hz, tract_scale, (float)step / 4);
            g_assert_cmpfloat(posterior, >, previous_posterior + 0.03);
            previous_posterior = posterior;
        }
        for (int step = 0; step <= 2; step++) {
            double min_posterior = 1, max_posterior = 0;
            for (int third = 0; third <= 3; third++) {
                const double posterior =
                    compute_singer_posterior(low_hz * exp2f((float)third / 3), tract_scale, (float)step / 2);
                min_posterior = MIN(min_posterior, posterior);
                max_posterior = MAX(max_posterior, posterior);
            }
            g_assert_cmpfloat(max_posterior - min_posterior, <, 0.1);
        }
    }
}

static void test_vibrato_and_formant_both_raise_posterior(void)
{
    DescantVoice voice = descant_voice_get_default(165);
    voice.singers_formant = 0;
    const Results straight = analyze_voice(voice);
    voice.vibrato_hz = 5.5f;
    voice.vibrato_cents = 45;
    const Results without_formant = analyze_voice(voice);
    voice.singers_formant = 1;
    const Results with_formant = analyze_voice(voice);
    g_assert_cmpfloat(get_mean_posterior(&without_formant, DESCANT_PREDICTION_SINGER), >,
                      get_mean_posterior(&straight, DESCANT_PREDICTION_SINGER) + 0.1);
    g_assert_cmpfloat(get_mean_posterior(&with_formant, DESCANT_PREDICTION_SINGER), >,
                      get_mean_posterior(&without_formant, DESCANT_PREDICTION_SINGER) + 0.05);
}

static void test_gender(void)
{
    const Results male = analyze_voice(descant_voice_get_default(120)),
                  female = analyze_voice(descant_voice_get_default(392));
    g_assert_cmpfloat(get_mean_posterior(&male, DESCANT_PREDICTION_GENDER), >, 0.7);
    g_assert_cmpfloat(get_mean_posterior(&female, DESCANT_PREDICTION_GENDER), <, 0.3);
}

static GArray *synthesize_formant_scale(void)
{
    DescantVoice voice = descant_voice_get_default(131);
    voice.singers_formant = 0.6f;
    return synthesize_scale(&voice, 48);
}

static void test_invariance_to_level_and_hum(void)
{
    g_autoptr(GArray) samples = synthesize_formant_scale();
    const Results clean = analyze_samples(samples);
    float *sample_data = descant_samples_get_data(samples);
    for (guint i = 0; i < samples->len; i++)
        sample_data[i] =
            0.03f * (sample_data[i] + 0.02f * sinf(2 * (float)G_PI * 50 * (float)i / DESCANT_RATE_HZ));
    const Results degraded = analyze_samples(samples);
    for (DescantPredictionKind kind = 0; kind < DESCANT_PREDICTION_USER_MODEL; kind++)
        g_assert_cmpfloat_with_epsilon(get_mean_posterior(&degraded, kind), get_mean_posterior(&clean, kind),
                                       0.05);
}

static Results analyze_at_rate(const GArray *samples, double rate_hz)
{
    g_autoptr(GArray) downsampled = descant_change_speed(samples, DESCANT_RATE_HZ / rate_hz);
    g_autoptr(GArray) upsampled = descant_change_speed(downsampled, rate_hz / DESCANT_RATE_HZ);
    return analyze_samples(upsampled);
}

static void test_narrow_band(void)
{
    g_autoptr(GArray) samples = synthesize_formant_scale();
    const Results clean = analyze_samples(samples), wideband = analyze_at_rate(samples, 16000),
                  narrowband = analyze_at_rate(samples, 8000);
    g_assert_cmpfloat_with_epsilon(get_mean_posterior(&wideband, DESCANT_PREDICTION_SINGER),
                                   get_mean_posterior(&clean, DESCANT_PREDICTION_SINGER), 0.02);
    assert_rejection_reason(&narrowband, DESCANT_PREDICTION_SINGER, DESCANT_REJECTION_NARROW_BAND);
    g_assert_cmpfloat(get_mean_posterior(&narrowband, DESCANT_PREDICTION_GENDER), >, 0.5);
    const DescantPrediction *gender = &narrowband.last[DESCANT_PREDICTION_GENDER];
    g_assert_cmpfloat(gender->markers[gender->marker_count - 1].hz, <, 4000);
}

static void test_several_voices(void)
{
    DescantRandom random = {1};
    const DescantVoice tenor = descant_voice_get_default(196), alto = descant_voice_get_default(311),
                       soprano = descant_voice_get_default(466);
    g_autoptr(GArray) chord = descant_synthesize_note(&tenor, 3, 1);
    g_autoptr(GArray) second = descant_synthesize_note(&alto, 4, 2),
                      third = descant_synthesize_note(&soprano, 4, 3);
    descant_mix_interference(chord, second, 0, &random);
    descant_mix_interference(chord, third, 3, &random);
    const Results chord_results = analyze_samples(chord);
    assert_rejection_reason(&chord_results, DESCANT_PREDICTION_SINGER, DESCANT_REJECTION_MULTIPLE_VOICES);
    assert_rejection_reason(&chord_results, DESCANT_PREDICTION_GENDER, DESCANT_REJECTION_MULTIPLE_VOICES);

    g_autoptr(GArray) solo = synthesize_formant_scale(),
                      impulse_response = descant_synthesize_room_response(&random, 0.8f);
    descant_mix_interference(solo, second, 14, &random);
    descant_add_reverb(solo, impulse_response, -3);
    g_assert_cmpuint(analyze_samples(solo)
                         .means[DESCANT_PREDICTION_SINGER]
                         .frame_counts[DESCANT_REJECTION_MULTIPLE_VOICES],
                     <=, 2);
}

static void test_silence_noise_pitch_and_clipping_rejections(void)
{
    g_autoptr(GArray) silence = descant_samples_new(DESCANT_RATE_HZ);
    g_autoptr(GArray) noise = descant_synthesize_noise(&(DescantRandom){1}, DESCANT_RATE_HZ, 1000);
    descant_set_level(noise, -25);
    const Results silence_results = analyze_samples(silence), noise_results = analyze_samples(noise),
                  high_pitch_results = analyze_voice(descant_voice_get_default(1661));
    for (DescantPredictionKind kind = 0; kind < DESCANT_PREDICTION_USER_MODEL; kind++) {
        assert_rejection_reason(&silence_results, kind, DESCANT_REJECTION_TOO_QUIET);
        assert_rejection_reason(&noise_results, kind, DESCANT_REJECTION_NOT_SINGING);
    }
    assert_rejection_reason(&high_pitch_results, DESCANT_PREDICTION_SINGER, DESCANT_REJECTION_TOO_HIGH);

    g_autoptr(GArray) clipped_samples = synthesize_formant_scale();
    for (guint i = 0; i < clipped_samples->len; i++)
        descant_samples_get_data(clipped_samples)[i] =
            0.3f * CLAMP(20 * descant_samples_get_data(clipped_samples)[i], -1, 1);
    const Results clipped = analyze_samples(clipped_samples);
    assert_rejection_reason(&clipped, DESCANT_PREDICTION_SINGER, DESCANT_REJECTION_CLIPPING);
    assert_rejection_reason(&clipped, DESCANT_PREDICTION_SCALE, DESCANT_REJECTION_NONE);
}

constexpr float UNGATED_F0_HZ = 165;

typedef struct {
    DescantPredictor *predictor;
    Results results;
} UngatedContext;

static void predict_ungated(void *data, const DescantAnalysisBuffer *buffer,
                            [[maybe_unused]] DescantFrameRange new_range, DescantFrameRange gated)
{
    UngatedContext *ungated = data;
    if (!ungated->predictor)
        ungated->predictor = descant_predictor_new(buffer, nullptr);
    for (size_t i = 0; i < gated.count; i++) {
        DescantAnalysisFrame *frame = descant_analysis_buffer_get_frame(buffer, gated.first + (gint64)i);
        frame->sung = true;
        frame->f0_hz = UNGATED_F0_HZ;
    }
    descant_predictor_predict_voice(ungated->predictor, gated, on_prediction, &ungated->results);
}

/* With the gate and the pitch tracker bypassed, a signal with a 75 dB boost at 5.5 kHz, which no vocal tract
 * produces, is rejected. */
static void test_out_of_distribution(void)
{
    const DescantVoice voice = descant_voice_get_default(UNGATED_F0_HZ);
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 2, 1);
    for (int i = 0; i < 3; i++) {
        const DescantBiquad peak = descant_biquad_design_peak(5500, 0.7, 25);
        descant_biquad_process_block(&peak, &(DescantBiquadState){}, descant_samples_get_data(samples),
                                     samples->len);
    }
    descant_set_level(samples, -25);
    UngatedContext ungated = {};
    descant_analyze_samples(samples, &(DescantAnalyzerOptions){DESCANT_STAGE_GATE, .sink.data = &ungated,
                                                               .extra_stage = predict_ungated});
    descant_predictor_free(ungated.predictor);
    assert_rejection_reason(&ungated.results, DESCANT_PREDICTION_SINGER,
                            DESCANT_REJECTION_OUT_OF_DISTRIBUTION);
}

static void test_markers_and_explanation(void)
{
    DescantVoice voice = descant_voice_get_default(110);
    voice.singers_formant = 1;
    const Results results = analyze_voice(voice);
    const DescantPrediction *prediction = &results.last[DESCANT_PREDICTION_SINGER];
    DescantEvidenceBand positive_band, negative_band;
    descant_prediction_find_evidence_bands(prediction, &positive_band, &negative_band);
    g_assert_cmpfloat(positive_band.low_hz, <, 2900);
    g_assert_cmpfloat(positive_band.high_hz, >, 2700);
    g_autofree char *explanation = descant_prediction_format_explanation(prediction, nullptr);
    assert_contains(explanation, "kHz raises the score");
    g_assert_null(strstr(explanation, "vibrato"));

    /* A marker's level matches the peak level of the adjacent harmonics. */
    guint compared_count = 0;
    for (const DescantMarker *marker = prediction->markers;
         marker < prediction->markers + prediction->marker_count; marker++) {
        if (marker->hz < 600 || marker->hz > 3200)
            continue;
        const float *levels =
            results.spectrum.level_db +
            lround(descant_spectrum_hz_to_position(marker->hz / 1.07) * (DESCANT_SPECTRUM_POINTS - 1));
        g_assert_cmpfloat_with_epsilon(marker->level_db, levels[descant_find_max_index(levels, 15)], 8);
        compared_count++;
    }
    g_assert_cmpuint(compared_count, >=, 4);
}

static void test_posterior_is_mean_of_ten_frames(void)
{
    g_autoptr(GArray) samples = synthesize_formant_scale();
    g_array_set_size(samples, DESCANT_RATE_HZ);
    const Results results = analyze_samples(samples);
    g_assert_cmpuint(results.means[DESCANT_PREDICTION_SINGER].frame_counts[DESCANT_REJECTION_NONE], >=, 5);
    g_assert_cmpfloat_with_epsilon(results.last[DESCANT_PREDICTION_SINGER].posterior[0],
                                   get_mean_posterior(&results, DESCANT_PREDICTION_SINGER), 1e-5);
}

static void test_block_size_invariance(void)
{
    g_autoptr(GArray) samples = synthesize_formant_scale();
    const Results expected = analyze_samples(samples);
    const size_t block_sizes[] = {97, 4801, 1 << 20};
    for (size_t i = 0; i < G_N_ELEMENTS(block_sizes); i++) {
        Results results = {};
        const DescantAnalyzerOptions options = {DESCANT_STAGE_PREDICTIONS, 2,
                                                .sink = {.on_prediction = on_prediction, .data = &results}};
        g_autoptr(DescantAnalyzer) analyzer = descant_analyzer_new(&options);
        for (size_t start = 0; start < samples->len; start += block_sizes[i])
            descant_analyzer_push(analyzer, descant_samples_get_data(samples) + start,
                                  MIN(block_sizes[i], samples->len - start));
        descant_analyzer_finish(analyzer);
        for (DescantPredictionKind kind = 0; kind < DESCANT_PREDICTION_USER_MODEL; kind++)
            g_assert_cmpfloat(get_mean_posterior(&results, kind), ==, get_mean_posterior(&expected, kind));
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);

    g_test_add_func("/scale/any-key", test_scale_in_any_key);
    g_test_add_func("/scale/agrees-with-tuner", test_scale_agrees_with_tuner);
    g_test_add_func("/scale/scoop-is-not-high-do", test_scoop_is_not_high_do);
    g_test_add_func("/singer/depends-on-formant-not-pitch", test_singer_depends_on_formant_not_pitch);
    g_test_add_func("/singer/vibrato-and-formant-both-raise-posterior",
                    test_vibrato_and_formant_both_raise_posterior);
    g_test_add_func("/gender/low-and-high", test_gender);
    g_test_add_func("/predictions/level-and-hum", test_invariance_to_level_and_hum);
    g_test_add_func("/predictions/markers-and-explanation", test_markers_and_explanation);
    g_test_add_func("/predictions/mean-of-ten-frames", test_posterior_is_mean_of_ten_frames);
    g_test_add_func("/predictions/block-size-invariance", test_block_size_invariance);
    g_test_add_func("/rejection/narrow-band", test_narrow_band);
    g_test_add_func("/rejection/several-voices", test_several_voices);
    g_test_add_func("/rejection/out-of-distribution", test_out_of_distribution);
    g_test_add_func("/rejection/silence-noise-pitch-and-clipping",
                    test_silence_noise_pitch_and_clipping_rejections);
    return g_test_run();
}
