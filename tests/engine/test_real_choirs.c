#include "analysis/pipeline/analyzer.h"
#include "audio/decoder.h"
#include "base/csv.h"
#include "base/file.h"
#include "dsp/vector.h"
#include "engine/rehearsal.h"
#include "synth/piano_synth.h"
#include "tests/support/support.h"

constexpr int STEM_COUNT = 16;

static const char *const parts[] = {"soprano", "alto", "tenor", "bass"};

static GArray *decode_file(const char *directory, char *name)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    g_free(name);
    GArray *samples = descant_decode_file(path, 200, nullptr);
    g_assert_nonnull(samples);
    return samples;
}

static GArray *decode_stem(const char *directory, int index)
{
    return decode_file(directory, g_strdup_printf("%s-%d.ogg", parts[index / 4], index % 4 + 1));
}

static void add_stem(GArray *mix, const GArray *stem)
{
    g_array_set_size(mix, MAX(mix->len, stem->len));
    descant_add_scaled(descant_samples_get_data(mix), descant_samples_get_data(stem), 0.25f, stem->len);
}

static GPtrArray *load_note_rows(const char *directory)
{
    g_autofree char *path = g_build_filename(directory, "score.csv", nullptr);
    g_autofree char *text = descant_read_text(path, 1 << 20, nullptr);
    return descant_csv_parse(text, ',', nullptr);
}

/* @samples: (transfer full) */
static DescantRehearsalSummary *summarize_samples(GArray *samples)
{
    g_autoptr(DescantSource) source = descant_source_new_for_samples(samples);
    g_array_unref(samples);
    return descant_summarize_rehearsal(source, &(DescantRehearsalOptions){}, nullptr, nullptr);
}

static void collect_pitch(void *track, const DescantAnalysisFrame *frame)
{
    *descant_samples_extend(track, 1) = frame->f0_hz > 0 ? (float)descant_hz_to_midi(frame->f0_hz) : 0;
}

/* Appends to @cents the deviations of @track from @part's written notes within @span. */
static void append_pitch_errors(const GPtrArray *note_rows, const char *part, const GArray *track,
                                DescantSpan span, GArray *cents)
{
    for (guint row = 1; row < note_rows->len; row++) {
        char **cells = note_rows->pdata[row];
        if (g_strv_length(cells) < 4 || !g_str_equal(cells[0], part))
            continue;
        const double start_s = MAX(g_ascii_strtod(cells[1], nullptr), span.start_s);
        const double end_s = MIN(g_ascii_strtod(cells[2], nullptr), span.end_s);
        for (guint i = (guint)(start_s * DESCANT_FRAMES_PER_S);
             i < MIN(end_s * DESCANT_FRAMES_PER_S, track->len); i++) {
            const float error_cents =
                100 * (descant_samples_get_data(track)[i] - (float)g_ascii_strtod(cells[3], nullptr));
            if (fabsf(error_cents) < 80)
                g_array_append_val(cents, error_cents);
        }
    }
}

/* Resamples @samples at a rate that changes gradually, reaching a shift of @cents at the end. Returns:
 * (transfer full) */
static GArray *apply_drift(const GArray *samples, double cents)
{
    GArray *resampled = descant_samples_new(0);
    const float *input = descant_samples_get_data(samples);
    for (double position = 0; position + 1 < samples->len;) {
        const size_t lower_index = (size_t)position;
        const float value = input[lower_index] + (float)(position - (double)lower_index) *
                                                     (input[lower_index + 1] - input[lower_index]);
        g_array_append_val(resampled, value);
        position += exp2(cents / 1200 * position / samples->len);
    }
    return resampled;
}

static void test_drift(void)
{
    g_autofree char *directory = test_build_corpus_path("choir/nino-dios");
    if (!directory)
        return;
    g_autoptr(GArray) mix = descant_samples_new(0);
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int i = 0; i < STEM_COUNT; i++) {
        g_autoptr(GArray) stem = decode_stem(directory, i);
        add_stem(mix, stem);
        g_ptr_array_add(tracks, descant_samples_new(0));
        descant_analyze_samples(
            stem, &(DescantAnalyzerOptions){.stages = DESCANT_STAGE_PITCH,
                                            .sink = {.on_frame = collect_pitch, .data = tracks->pdata[i]}});
    }
    g_autoptr(DescantRehearsalSummary) baseline = summarize_samples(g_array_ref(mix));
    g_assert_cmpuint(baseline->run_throughs->len, ==, 1);
    const DescantRunThrough *run_through = &g_array_index(baseline->run_throughs, DescantRunThrough, 0);
    const double tenth_s = (run_through->span.end_s - run_through->span.start_s) / 10;

    g_autoptr(GPtrArray) note_rows = load_note_rows(directory);
    const DescantSpan edge_spans[] = {{run_through->span.start_s, run_through->span.start_s + tenth_s},
                                      {run_through->span.end_s - tenth_s, run_through->span.end_s}};
    float tuning_cents[2];
    for (size_t span_index = 0; span_index < 2; span_index++) {
        g_autoptr(GArray) cents = descant_samples_new(0);
        for (int i = 0; i < STEM_COUNT; i++)
            append_pitch_errors(note_rows, parts[i / 4], tracks->pdata[i], edge_spans[span_index], cents);
        tuning_cents[span_index] =
            descant_compute_quantile(descant_samples_get_data(cents), cents->len, 0.5f);
    }
    g_test_message("mix drift %.1f cents, stem drift %.1f cents", run_through->drift_cents,
                   tuning_cents[1] - tuning_cents[0]);
    g_assert_cmpfloat_with_epsilon(run_through->drift_cents, tuning_cents[1] - tuning_cents[0], 10);

    const double applied_cents[] = {-150, -60, 150};
    for (size_t i = 0; i < G_N_ELEMENTS(applied_cents); i++) {
        g_autoptr(DescantRehearsalSummary) drifted = summarize_samples(apply_drift(mix, applied_cents[i]));
        const double expected = applied_cents[i] * 9 * tenth_s / baseline->duration_s;
        float cents;
        descant_compute_overall_drift(drifted->run_throughs, &cents);
        g_test_message("expected %.1f cents, measured %.1f cents", expected,
                       cents - run_through->drift_cents);
        g_assert_cmpfloat_with_epsilon(cents - run_through->drift_cents, expected, 5);
    }
}

/* Synthesizes the notes of score.csv in tune, at the times that they have after apply_drift() by @cents of
 * @source_s of audio. Returns: (transfer full): @sample_count samples. */
static GArray *synthesize_piano(const GPtrArray *note_rows, double source_s, double cents,
                                size_t sample_count)
{
    GArray *samples = descant_samples_new(sample_count);
    const double rate_per_s = G_LN2 * cents / 1200 / source_s;
    for (guint row = 1; row < note_rows->len; row++) {
        char **cells = note_rows->pdata[row];
        if (g_strv_length(cells) < 4)
            continue;
        const double start_s = -expm1(-rate_per_s * g_ascii_strtod(cells[1], nullptr)) / rate_per_s,
                     end_s = -expm1(-rate_per_s * g_ascii_strtod(cells[2], nullptr)) / rate_per_s;
        const size_t start = MIN(descant_seconds_to_samples(start_s), sample_count);
        descant_piano_add_note(descant_samples_get_data(samples) + start, sample_count - start,
                               descant_midi_to_hz(g_ascii_strtod(cells[3], nullptr)), end_s - start_s, -30);
    }
    return samples;
}

static void test_drift_over_piano(void)
{
    g_autofree char *directory = test_build_corpus_path("choir/nino-dios");
    if (!directory)
        return;
    g_autoptr(GArray) mix = descant_samples_new(0);
    for (int i = 0; i < STEM_COUNT; i++) {
        g_autoptr(GArray) stem = decode_stem(directory, i);
        add_stem(mix, stem);
    }
    g_autoptr(GPtrArray) note_rows = load_note_rows(directory);
    const double applied_cents[] = {-30, -60, -150};
    for (size_t i = 0; i < G_N_ELEMENTS(applied_cents); i++) {
        g_autoptr(GArray) choir = apply_drift(mix, applied_cents[i]),
                          piano = synthesize_piano(note_rows, descant_samples_to_seconds(mix->len),
                                                   applied_cents[i], choir->len);
        g_autoptr(DescantRehearsalSummary) unaccompanied = summarize_samples(g_array_ref(choir));
        float expected_cents, actual_cents;
        descant_compute_overall_drift(unaccompanied->run_throughs, &expected_cents);
        const float equal_power_gain =
            sqrtf(descant_compute_mean_power(descant_samples_get_data(choir), choir->len) /
                  descant_compute_mean_power(descant_samples_get_data(piano), piano->len));
        for (int piano_db = -6; piano_db <= 6; piano_db += 6) {
            GArray *samples = g_array_copy(choir);
            descant_add_scaled(descant_samples_get_data(samples), descant_samples_get_data(piano),
                               equal_power_gain * descant_db_to_gain((float)piano_db), samples->len);
            g_autoptr(DescantRehearsalSummary) summary = summarize_samples(samples);
            const bool is_valid =
                descant_compute_overall_drift(summary->run_throughs, &actual_cents) == DESCANT_DRIFT_VALID;
            g_test_message("piano at %+d dB: expected %.1f cents, measured %.1f cents", piano_db,
                           expected_cents, actual_cents);
            if (is_valid || piano_db < 0)
                g_assert_cmpfloat_with_epsilon(actual_cents, expected_cents, 10);
        }
    }
}

static float measure_spread_cents(const char *directory, const char *prefix, int pair_index)
{
    g_autoptr(DescantRehearsalSummary) summary = summarize_samples(
        decode_file(directory, g_strdup_printf("%s-%s-%s.ogg", prefix, parts[pair_index / 2],
                                               pair_index % 2 ? "nin" : "loc")));
    return descant_rehearsal_compute_median_blend(summary, (DescantSpan){0, summary->duration_s})
        .spread_cents;
}

static void test_section_spread_exceeds_solo_spread(void)
{
    g_autofree char *directory = test_build_corpus_path("choir/unison");
    if (!directory)
        return;
    int wider_count = 0;
    for (int pair_index = 0; pair_index < 8; pair_index++) {
        const float section = measure_spread_cents(directory, "section", pair_index),
                    solo = measure_spread_cents(directory, "solo", pair_index);
        g_test_message("section %.1f cents, solo %.1f", section, solo);
        wider_count += section > solo;
    }
    g_assert_cmpint(wider_count, >=, 7);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/real-choirs/drift", test_drift);
    g_test_add_func("/real-choirs/drift-over-piano", test_drift_over_piano);
    g_test_add_func("/real-choirs/section-spread", test_section_spread_exceeds_solo_spread);
    return g_test_run();
}
