#include "analysis/pipeline/analyzer.h"
#include "engine/queued_analyzer.h"
#include "tests/support/support.h"
#include "train/data/augment.h"

/* The analyzer's numeric output, by result kind. */
typedef struct {
    GArray *frames, *gated_frames, *spectra, *predictions[DESCANT_PREDICTION_KIND_COUNT], *notes;
} Results;

#define append_floats(array, ...)                                                                            \
    g_array_append_vals(array, (const float[]){__VA_ARGS__}, G_N_ELEMENTS(((const float[]){__VA_ARGS__})))

static void collect_frame(void *data, const DescantAnalysisFrame *frame)
{
    append_floats(((Results *)data)->frames, (float)frame->index, frame->level_db, frame->f0_hz,
                  frame->provisional_f0_hz, frame->voicing, frame->periodicity, frame->center_hz,
                  frame->hnr_db, frame->ring_db, frame->formant_hz[0], frame->formant_hz[1]);
}

static void collect_gated_frame(void *data, const DescantAnalysisFrame *frame)
{
    append_floats(((Results *)data)->gated_frames, (float)frame->index, frame->sung);
}

static void collect_spectrum(void *data, const DescantSpectrum *spectrum)
{
    g_array_append_vals(((Results *)data)->spectra, spectrum->level_db, DESCANT_SPECTRUM_POINTS);
}

static void collect_prediction(void *data, const DescantPrediction *prediction)
{
    GArray *predictions = ((Results *)data)->predictions[prediction->kind];
    append_floats(predictions, (float)prediction->time_s, (float)prediction->rejection_reason);
    if (prediction->rejection_reason == DESCANT_REJECTION_NONE)
        g_array_append_vals(predictions, prediction->posterior, prediction->class_count);
}

static void collect_note(void *data, const DescantSungNote *note)
{
    append_floats(((Results *)data)->notes, (float)note->start_s, (float)note->end_s, note->midi,
                  note->vibrato_hz, note->vibrato_cents);
}

static void results_clear(Results *results)
{
    g_array_unref(results->frames);
    g_array_unref(results->gated_frames);
    g_array_unref(results->spectra);
    g_array_unref(results->notes);
    for (int kind = 0; kind < DESCANT_PREDICTION_KIND_COUNT; kind++)
        g_array_unref(results->predictions[kind]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Results, results_clear)

static Results analyze_in_blocks(const GArray *samples, size_t block_size, guint thread_count)
{
    Results results = {descant_samples_new(0),
                       descant_samples_new(0),
                       descant_samples_new(0),
                       {nullptr},
                       descant_samples_new(0)};
    for (int kind = 0; kind < DESCANT_PREDICTION_KIND_COUNT; kind++)
        results.predictions[kind] = descant_samples_new(0);
    g_autoptr(DescantAnalyzer) analyzer =
        descant_analyzer_new(&(DescantAnalyzerOptions){.stages = descant_get_default_stages(),
                                                       .thread_count = thread_count,
                                                       .sink = {.on_frame = collect_frame,
                                                                .on_gated_frame = collect_gated_frame,
                                                                .on_spectrum = collect_spectrum,
                                                                .on_prediction = collect_prediction,
                                                                .on_note = collect_note,
                                                                .data = &results}});
    for (size_t offset = 0; offset < samples->len; offset += block_size)
        descant_analyzer_push(analyzer, descant_samples_get_data(samples) + offset,
                              MIN(block_size, samples->len - offset));
    descant_analyzer_finish(analyzer);
    return results;
}

static void assert_arrays_equal(const GArray *a, const GArray *b)
{
    g_assert_cmpuint(a->len, ==, b->len);
    for (guint i = 0; i < a->len; i++)
        if (!isnan(descant_samples_get_data(a)[i]) || !isnan(descant_samples_get_data(b)[i]))
            g_assert_cmpfloat(descant_samples_get_data(a)[i], ==, descant_samples_get_data(b)[i]);
}

static void assert_results_equal(const Results *a, const Results *b)
{
    assert_arrays_equal(a->frames, b->frames);
    assert_arrays_equal(a->gated_frames, b->gated_frames);
    assert_arrays_equal(a->spectra, b->spectra);
    assert_arrays_equal(a->notes, b->notes);
    for (int kind = 0; kind < DESCANT_PREDICTION_KIND_COUNT; kind++)
        assert_arrays_equal(a->predictions[kind], b->predictions[kind]);
}

/* Longer than one multithreaded batch, and not a multiple of the hop size. */
static GArray *synthesize_phrase(void)
{
    const DescantMelodyNote notes[] = {{48, 1}, {52, 2}, {0, 0.5f}, {55, 3}, {0, 1}, {60, 2}, {59, 2.003f}};
    DescantVoice voice = descant_voice_get_default(130);
    voice.vibrato_cents = 40;
    voice.pitch_noise_cents = 5;
    GArray *samples = descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), 1);
    DescantRandom random = {1};
    g_autoptr(GArray) noise = descant_synthesize_noise(&random, samples->len, 500);
    descant_mix_interference(samples, noise, 35, &random);
    return samples;
}

static void test_results_are_independent_of_block_size_and_threads(void)
{
    static const size_t block_sizes[] = {1, 479, 4801, 1000000};
    g_autoptr(GArray) samples = synthesize_phrase();
    g_auto(Results) reference = analyze_in_blocks(samples, DESCANT_HOP_SAMPLES, 1);
    g_assert_cmpuint(reference.gated_frames->len, ==, 2 * 1151);
    g_assert_cmpuint(reference.notes->len, ==, 5 * 5);
    g_assert_cmpuint(reference.predictions[DESCANT_PREDICTION_SINGER]->len, >, 2 * 115 + 2 * 50);
    for (guint i = 0; i < G_N_ELEMENTS(block_sizes); i++) {
        g_auto(Results) actual = analyze_in_blocks(samples, block_sizes[i], i + 1);
        assert_results_equal(&reference, &actual);
    }
}

static void test_nan_is_treated_as_silence(void)
{
    g_autoptr(GArray) samples = synthesize_phrase();
    g_array_set_size(samples, 2 * DESCANT_RATE_HZ);
    float *values = descant_samples_get_data(samples);
    values[1000] = values[30000] = values[60000] = 0;
    g_auto(Results) reference = analyze_in_blocks(samples, samples->len, 1);
    values[1000] = NAN;
    values[30000] = -INFINITY;
    values[60000] = 1e30f;
    g_auto(Results) corrupted = analyze_in_blocks(samples, samples->len, 1);
    assert_results_equal(&reference, &corrupted);
}

static void test_spectrum_peak_matches_sine_frequency(void)
{
    g_autoptr(GArray) samples = descant_samples_new(DESCANT_RATE_HZ / 2);
    for (int step = 0; step < 6; step++) {
        const double hz = 100 * pow(2.3, step);
        for (guint i = 0; i < samples->len; i++)
            descant_samples_get_data(samples)[i] = (float)(0.1 * sin(2 * G_PI * hz * i / DESCANT_RATE_HZ));
        g_auto(Results) results = analyze_in_blocks(samples, samples->len, 1);
        const float *levels_db = descant_samples_get_data(results.spectra) + 10 * DESCANT_SPECTRUM_POINTS;
        const double point = descant_spectrum_hz_to_position(hz) * (DESCANT_SPECTRUM_POINTS - 1);
        g_assert_cmpfloat_with_epsilon(levels_db[lround(point)], -23.7, 0.9);
        g_assert_cmpfloat(levels_db[lround(point) - 30], <, -50);
    }
}

/* Interposing malloc() would bypass the sanitizers' allocator. */
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
static _Thread_local guint allocation_count;

#define COUNT_CALLS(name, parameters, arguments)                                                             \
    void *__libc_##name parameters;                                                                          \
    void *name parameters                                                                                    \
    {                                                                                                        \
        allocation_count++;                                                                                  \
        return __libc_##name arguments;                                                                      \
    }
COUNT_CALLS(malloc, (size_t size), (size))
COUNT_CALLS(calloc, (size_t nmemb, size_t size), (nmemb, size))
COUNT_CALLS(realloc, (void *ptr, size_t size), (ptr, size))

static void test_no_allocation_per_frame(void)
{
    g_autoptr(GArray) samples = synthesize_phrase();
    DescantQueuedAnalyzer *analyzer = descant_queued_analyzer_new();
    descant_queued_analyzer_set_stages(analyzer, descant_get_default_stages() | DESCANT_STAGE_ENSEMBLE,
                                       nullptr, 0);
    allocation_count = 0;
    descant_queued_analyzer_push(analyzer, descant_samples_get_data(samples), 1, DESCANT_TUNING_DEFAULT);
    g_assert_cmpuint(allocation_count, >, 0);
    allocation_count = 0;
    for (size_t offset = 0; offset + DESCANT_HOP_SAMPLES < samples->len; offset += DESCANT_HOP_SAMPLES)
        descant_queued_analyzer_push(analyzer, descant_samples_get_data(samples) + offset,
                                     DESCANT_HOP_SAMPLES, DESCANT_TUNING_DEFAULT);
    g_assert_cmpuint(allocation_count, ==, 0);
    descant_queued_analyzer_free(analyzer);
}
#else
static void test_no_allocation_per_frame(void)
{
    g_test_skip("allocations cannot be counted in this build");
}
#endif

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/analyzer/spectrum", test_spectrum_peak_matches_sine_frequency);
    g_test_add_func("/analyzer/nan", test_nan_is_treated_as_silence);
    g_test_add_func("/analyzer/no-allocation", test_no_allocation_per_frame);
    g_test_add_func("/analyzer/blocks-and-threads", test_results_are_independent_of_block_size_and_threads);
    return g_test_run();
}
