#include "analysis/detect/segment_adapter.h"
#include "analysis/detect/song_fusion.h"
#include "analysis/detect/song_map.h"
#include "dsp/random.h"
#include "tests/support/support.h"
#include "train/songs/cotraining.h"

constexpr int SONG_S = 120;
constexpr int SONG_STEPS = 1500;
constexpr int PHRASE_S = 5;

static bool is_sung(double time_s)
{
    return (int)time_s / PHRASE_S % 2;
}

/* Returns: (transfer full): noise cepstra times @scale plus @offset, which singing shifts by one deviation.
 */
static GArray *generate_cepstra(float offset, float scale, guint64 seed)
{
    DescantRandom random = {seed};
    GArray *rows = g_array_new(FALSE, TRUE, DESCANT_CEPSTRAL_ROW_LENGTH * sizeof(float));
    for (int second = 0; second < SONG_S; second++) {
        while (rows->len < descant_seconds_to_cepstral_frame(second + 1)) {
            float row[DESCANT_CEPSTRAL_ROW_LENGTH] = {};
            for (size_t k = 0; k < DESCANT_FEATURE_LENGTH; k++)
                row[DESCANT_FEATURE_MEL * (size_t)DESCANT_FEATURE_LENGTH + k] =
                    offset +
                    scale * (descant_random_draw_uniform(&random, -1.7f, 1.7f) + (float)is_sung(second));
            g_array_append_vals(rows, row, 1);
        }
    }
    return rows;
}

/* @rows: (transfer full). Returns: (transfer full): a classifier trained on their first 20 s. */
static DescantSegmentClassifier *train_classifier(GArray *rows, DescantSegmentVariant variant)
{
    g_autoptr(GArray) cepstra = rows, segments = g_array_new(FALSE, FALSE, sizeof(DescantSegment));
    for (int second = 0; second < 4 * PHRASE_S; second++) {
        const DescantSegment segment = {
            descant_seconds_to_cepstral_frame(second), descant_seconds_to_cepstral_frame(1),
            is_sung(second) ? DESCANT_SEGMENT_MALE_SLOW : DESCANT_SEGMENT_NONVOCAL, 0};
        g_array_append_val(segments, segment);
    }
    DescantSong song = {.cepstra = cepstra, .segments = segments};
    g_autoptr(GPtrArray) labeled = g_ptr_array_new(), unlabeled = g_ptr_array_new();
    g_ptr_array_add(labeled, &song);
    DescantSegmentClassifier *classifier = g_new(DescantSegmentClassifier, 1);
    descant_cotrain_classifier(
        &(DescantCotraining){.features = {DESCANT_FEATURE_MEL}, .feature_count = 1, .variant = variant},
        labeled, unlabeled, classifier);
    return classifier;
}

static void test_normalization_removes_song_offset_and_scale(void)
{
    g_autoptr(GArray) cepstra = generate_cepstra(20, 3, 2);
    for (DescantSegmentVariant variant = 0; variant < DESCANT_SEGMENT_VARIANT_COUNT; variant++) {
        g_autofree DescantSegmentClassifier *classifier =
            train_classifier(generate_cepstra(0, 1, 1), variant);
        g_autoptr(GArray) segments = descant_classify_seconds(classifier, cepstra, cepstra->len, 0);
        g_assert_cmpuint(segments->len, ==, SONG_S);
        int error_count = 0;
        for (guint second = 0; second < segments->len; second++)
            error_count += (g_array_index(segments, DescantSegment, second).class !=
                            DESCANT_SEGMENT_NONVOCAL) != is_sung(second);
        g_assert_cmpint(error_count, ==, variant == DESCANT_SEGMENT_LITERAL ? SONG_S / 2 : 0);
    }
}

/* All margins have a positive offset, and every eleventh has the wrong sign. */
static void test_adaptation_corrects_margins(void)
{
    g_autoptr(GArray) cepstra = generate_cepstra(0, 1, 2);
    size_t boundaries[SONG_S + 1] = {};
    float margins[SONG_S];
    for (int second = 0; second < SONG_S; second++) {
        boundaries[second + 1] = descant_seconds_to_cepstral_frame(second + 1);
        margins[second] = 0.7f + (is_sung(second) ? 0.6f : -0.6f) * (second % 11 ? 1 : -0.3f);
    }
    descant_adapt_segment_margins(cepstra, boundaries, SONG_S, margins);
    for (int second = 0; second < SONG_S; second++)
        g_assert_cmpint(margins[second] > 0, ==, is_sung(second));
}

static void test_confidence_limit_keeps_half_of_each_class(void)
{
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(DescantSegment));
    for (size_t i = 0; i < 8; i++) {
        const DescantSegment segment = {
            i, 1, i < 4 ? DESCANT_SEGMENT_NONVOCAL : DESCANT_SEGMENT_MALE_SLOW + i % 2, (float)i};
        g_array_append_val(segments, segment);
    }
    descant_remove_unconfident_segments(segments);
    static const size_t expected_frames[] = {2, 3, 6, 7};
    g_assert_cmpuint(segments->len, ==, G_N_ELEMENTS(expected_frames));
    for (guint i = 0; i < segments->len; i++)
        g_assert_cmpuint(g_array_index(segments, DescantSegment, i).first, ==, expected_frames[i]);
}

static void test_fusion(void)
{
    constexpr size_t missed_step = 94;  /* 7.5 s, sung */
    constexpr size_t speech_step = 219; /* 17.5 s, vocal for the classifier */
    g_autofree DescantSegmentClassifier *classifier =
        train_classifier(generate_cepstra(0, 1, 1), DESCANT_SEGMENT_ADAPTED);
    g_autoptr(GArray) cepstra = generate_cepstra(20, 3, 2);
    float speech_weights[SONG_STEPS] = {[speech_step] = 1}, logits[SONG_STEPS], unrelated_logits[SONG_STEPS],
          instrumental_logits[SONG_STEPS];
    for (size_t step = 0; step < SONG_STEPS; step++) {
        logits[step] = step == missed_step || step == speech_step    ? -1
                       : is_sung((double)step * DESCANT_SONG_STEP_S) ? 3
                                                                     : -3;
        unrelated_logits[step] = step % 2 ? 3 : -3;
        instrumental_logits[step] = logits[step] - 3;
    }
    const DescantFusionWindow window = {cepstra, speech_weights, 0, SONG_STEPS};
    descant_fuse_hmm_decisions(classifier, window, logits);
    g_assert_cmpfloat(logits[missed_step], >, 0);
    g_assert_cmpfloat(logits[speech_step], ==, -1);
    descant_fuse_hmm_decisions(classifier, window, unrelated_logits);
    for (size_t step = 0; step < SONG_STEPS; step++)
        g_assert_cmpfloat(unrelated_logits[step], ==, step % 2 ? 3 : -3);
    descant_fuse_hmm_decisions(classifier, window, instrumental_logits);
    for (size_t step = 0; step < SONG_STEPS; step++)
        g_assert_cmpfloat(instrumental_logits[step], <=, 0);
}

static double compute_sung_fraction(const DescantSongModel *model, GArray *samples)
{
    g_autoptr(DescantSource) source = descant_source_new_for_samples(samples);
    g_autoptr(DescantSongMap) map = descant_map_song(source, model, DESCANT_SONG_METHOD_NETWORK, nullptr);
    return descant_spans_compute_coverage(map->sung, (DescantSpan){0, map->length_s});
}

/* Returns: (transfer full): a network whose outputs are constant. */
static DescantSongNetwork *create_constant_network(float singing_logit, float any_voice_logit)
{
    DescantSongNetwork *network = descant_song_network_new();
    const DescantLayer *layer = network->layers[DESCANT_SONG_LAYERS - 1]->layers;
    layer->weights[layer->input_count * layer->stride + DESCANT_SONG_SINGING] = singing_logit;
    layer->weights[layer->input_count * layer->stride + DESCANT_SONG_ANY_VOICE] = any_voice_logit;
    return network;
}

/* The fine-tuned network classifies everything as sung. The speech network overrides it only for speech. */
static void test_speech_network_overrides_only_speech(void)
{
    static const struct {
        float singing_logit, any_voice_logit;
        double expected_fraction;
    } cases[] = {{-4, 4, 0}, {-4, -4, 1}, {-1, -0.5f, 1}, {4, 4, 1}};
    const DescantVoice voice = descant_voice_get_default(220);
    g_autoptr(GArray) note = descant_synthesize_note(&voice, 2, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DescantSongModel) model = g_new0(DescantSongModel, 1);
        model->network = create_constant_network(4, 4);
        model->speech_network = create_constant_network(cases[i].singing_logit, cases[i].any_voice_logit);
        g_assert_cmpfloat_with_epsilon(compute_sung_fraction(model, note), cases[i].expected_fraction, 0.01);
    }
}

/* The recording exceeds the adaptation window, so the windows' seconds must stay aligned. */
static void test_hmm_windows_stay_aligned(void)
{
    constexpr int length_s = 400;
    g_autoptr(DescantSongModel) model = g_new0(DescantSongModel, 1);
    g_autoptr(GArray) period = descant_samples_new(4 * (size_t)PHRASE_S * DESCANT_RATE_HZ);
    DescantRandom random = {1};
    for (size_t i = 0; i < period->len; i++)
        descant_samples_get_data(period)[i] = descant_random_draw_uniform(&random, -1, 1) *
                                              (is_sung(descant_samples_to_seconds(i)) ? 0.1f : 0.01f);
    g_autoptr(DescantCepstra) cepstra = descant_cepstra_new_mel_only();
    descant_cepstra_push(cepstra, descant_samples_get_data(period), period->len);
    descant_cepstra_finish(cepstra);
    model->adapted_hmm_classifier =
        train_classifier(g_array_ref(descant_cepstra_get_rows(cepstra)), DESCANT_SEGMENT_ADAPTED);
    g_autoptr(DescantSongMapper) mapper = descant_song_mapper_new(model, DESCANT_SONG_METHOD_HMM);
    for (int second = 0; second < length_s; second += 4 * PHRASE_S)
        descant_song_mapper_push(mapper, descant_samples_get_data(period), period->len);
    descant_song_mapper_finish(mapper);
    g_autoptr(DescantSongMap) map = descant_song_mapper_dup_map(mapper);
    for (int second = 0; second < length_s; second++)
        g_assert_cmpfloat(descant_spans_compute_coverage(map->sung, (DescantSpan){second, second + 1}), ==,
                          is_sung(second));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/song-adaptation/normalization", test_normalization_removes_song_offset_and_scale);
    g_test_add_func("/song-adaptation/margins", test_adaptation_corrects_margins);
    g_test_add_func("/song-adaptation/confidence-limit", test_confidence_limit_keeps_half_of_each_class);
    g_test_add_func("/song-adaptation/fusion", test_fusion);
    g_test_add_func("/song-adaptation/speech-network", test_speech_network_overrides_only_speech);
    g_test_add_func("/song-adaptation/hmm-windows", test_hmm_windows_stay_aligned);
    return g_test_run();
}
