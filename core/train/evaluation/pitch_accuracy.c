/* Frame-level F1 of the pitch tracker and of the chord finder. */
#include "dsp/vector.h"
#include "engine/rehearsal.h"
#include "train/data/augment.h"
#include "train/evaluation/test_set.h"

constexpr double TOLERANCE_CENTS = 50;
constexpr float NOISE_SNR_DB = 5;
constexpr float NOISE_CORNER_HZ = 130;
constexpr float BACKING_SNR_DB = 10;

typedef enum : uint8_t {
    CONDITION_CLEAN,
    CONDITION_ROOM,
    CONDITION_NOISE,
    CONDITION_BACKING,
    CONDITION_COUNT,
} Condition;

typedef struct {
    const DescantTestSet *test_set;
    const GPtrArray *room_responses; /* (element-type GArray<float>) */
    const GPtrArray *backings;       /* (element-type GArray<float>): one per row */
    DescantMatchCounts counts[CONDITION_COUNT];
} PitchContext;

static bool is_same_pitch(double first_hz, double second_hz)
{
    return first_hz > 0 && second_hz > 0 &&
           fabs(descant_compute_interval_cents(first_hz, second_hz)) < TOLERANCE_CENTS;
}

static guint find_nearest_index(double time_s, double step_s, const GArray *frames)
{
    return (guint)MIN(round(time_s / step_s), frames->len - 1);
}

static void append_pitch(void *data, const DescantAnalysisFrame *frame)
{
    g_array_append_val((GArray *)data, frame->f0_hz);
}

static void count_pitch_matches(const GArray *samples, const GArray *labels, DescantMatchCounts *counts)
{
    g_autoptr(GArray) track_hz = descant_samples_new(0);
    descant_analyze_samples(samples,
                            &(DescantAnalyzerOptions){.stages = DESCANT_STAGE_PITCH,
                                                      .thread_count = 1,
                                                      .sink = {.on_frame = append_pitch, .data = track_hz}});
    for (guint i = 0; i < labels->len && track_hz->len > 0; i++) {
        const double *cells = descant_labels_get_cells(labels, i);
        const float actual_hz = g_array_index(
            track_hz, float, find_nearest_index(cells[0], 1.0 / DESCANT_FRAMES_PER_S, track_hz));
        counts->correct += is_same_pitch(actual_hz, cells[1]);
        counts->reported += actual_hz > 0;
        counts->expected += cells[1] > 0;
    }
}

static void evaluate_pitch_row(void *data, size_t index, GArray *clean_samples)
{
    PitchContext *context = data;
    DescantRandom random = {index};
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        g_autoptr(GArray) samples = g_array_copy(clean_samples);
        if (condition == CONDITION_ROOM) {
            if (context->room_responses->len == 0)
                continue;
            descant_add_reverb(samples, context->room_responses->pdata[index % context->room_responses->len],
                               0);
        } else if (condition == CONDITION_NOISE) {
            g_autoptr(GArray) noise = descant_synthesize_noise(&random, samples->len + 1, NOISE_CORNER_HZ);
            descant_mix_interference(samples, noise, NOISE_SNR_DB, &random);
        } else if (condition == CONDITION_BACKING) {
            /* One sample longer than the voice, so that the random offset is 0 and the two stay aligned. */
            GArray *backing = g_array_set_size(context->backings->pdata[index], samples->len + 1);
            descant_mix_interference(samples, backing, BACKING_SNR_DB, &random);
        }
        count_pitch_matches(samples, context->test_set->labels->pdata[index], &context->counts[condition]);
    }
}

/* Removes the rows that have no backing: the row of kind "backing" named NAME-backing.EXTENSION.
 * Returns: (transfer container) (element-type DescantCorpusRow): the backing of each remaining row. */
static GPtrArray *pair_with_backings(DescantTestSet *test_set, const GPtrArray *corpus)
{
    g_autoptr(GPtrArray) candidates = descant_corpus_select(corpus, "backing", "test");
    GPtrArray *backings = g_ptr_array_new();
    while (backings->len < test_set->rows->len) {
        const guint index = backings->len;
        const char *path = ((const DescantCorpusRow *)test_set->rows->pdata[index])->path;
        const char *extension = strrchr(path, '.');
        g_autofree char *prefix =
            g_strdup_printf("%.*s-backing.", extension ? (int)(extension - path) : -1, path);
        for (guint i = 0; i < candidates->len && backings->len == index; i++)
            if (g_str_has_prefix(((const DescantCorpusRow *)candidates->pdata[i])->path, prefix))
                g_ptr_array_add(backings, candidates->pdata[i]);
        if (backings->len == index) {
            g_ptr_array_remove_index(test_set->rows, index);
            g_ptr_array_remove_index(test_set->labels, index);
        }
    }
    return backings;
}

/* Returns: (transfer full) (nullable) (element-type GArray<float>) */
static GPtrArray *load_room_responses(const GPtrArray *corpus, GError **error)
{
    g_autoptr(GPtrArray) rows = descant_corpus_select(corpus, "room", "test");
    GPtrArray *responses = descant_corpus_decode(rows, DESCANT_MAX_EVALUATED_S, error);
    for (guint i = 0; responses && i < responses->len; i++) {
        g_autoptr(GArray) measured = responses->pdata[i];
        g_autoptr(GArray) limited = descant_limit_to_16_khz_rate(measured);
        responses->pdata[i] = descant_extract_room_response(limited);
        /* The reverberant energy is to equal the direct energy within the band that remains. */
        descant_scale_values(descant_samples_get_data(responses->pdata[i]), sqrtf(16000.0f / DESCANT_RATE_HZ),
                             ((GArray *)responses->pdata[i])->len);
    }
    return responses;
}

bool descant_evaluate_pitch(const DescantEvaluation *evaluation, GError **error)
{
    g_return_val_if_fail(evaluation != nullptr, false);
    static const char *const names[CONDITION_COUNT] = {"f1_clean", "f1_room", "f1_noise", "f1_backing"};
    g_auto(DescantTestSet) test_set = {};
    if (!descant_test_set_load(&test_set, evaluation->corpus, "voice", ".f0.csv", error))
        return false;
    g_autoptr(GPtrArray) backing_rows = pair_with_backings(&test_set, evaluation->corpus);
    g_autoptr(GPtrArray) backings = descant_corpus_decode(backing_rows, DESCANT_MAX_EVALUATED_S, error);
    g_autoptr(GPtrArray) room_responses = backings ? load_room_responses(evaluation->corpus, error) : nullptr;
    PitchContext context = {.test_set = &test_set, .room_responses = room_responses, .backings = backings};
    if (!room_responses || !descant_corpus_visit(test_set.rows, DESCANT_MAX_EVALUATED_S, evaluate_pitch_row,
                                                 &context, nullptr, error))
        return false;

    double f1_sum = 0;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        const double f1 = descant_match_counts_compute_f1(&context.counts[condition]);
        descant_evaluation_report(evaluation, names[condition], f1);
        f1_sum += f1;
    }
    descant_evaluation_report(evaluation, "f1_mean", f1_sum / (int)CONDITION_COUNT);
    return true;
}

typedef struct {
    const DescantTestSet *test_set;
    DescantMatchCounts counts;
} ChordContext;

static void append_chord(void *data, const DescantEnsembleFrame *frame)
{
    DescantLabelRow chord = {};
    for (size_t i = 0; i < MIN(frame->count, DESCANT_MAX_VOICES); i++)
        chord.cells[1 + i] = descant_midi_to_hz(frame->pitches[i].midi);
    g_array_append_val((GArray *)data, chord);
}

/* Counts the pitches in the cells after the first of @chord that match one in @other. */
static size_t count_common_pitches(const double *chord, const double *other)
{
    size_t count = 0;
    for (int i = 1; i < DESCANT_MAX_LABEL_COLUMNS; i++) {
        bool found = false;
        for (int k = 1; k < DESCANT_MAX_LABEL_COLUMNS; k++)
            found |= is_same_pitch(chord[i], other[k]);
        count += found;
    }
    return count;
}

static void evaluate_chord_row(void *data, size_t index, GArray *samples)
{
    ChordContext *context = data;
    g_autoptr(GArray) chords = g_array_new(FALSE, FALSE, sizeof(DescantLabelRow));
    g_autoptr(DescantSource) source = descant_source_new_for_samples(samples);
    g_autoptr(DescantRehearsalSummary) summary = descant_summarize_rehearsal(
        source, &(DescantRehearsalOptions){.thread_count = 1, .frame_func = append_chord, .data = chords},
        nullptr, nullptr);
    const GArray *labels = context->test_set->labels->pdata[index];
    for (guint i = 0; i < labels->len && chords->len > 0; i++) {
        const double *expected = descant_labels_get_cells(labels, i);
        const double *actual = descant_labels_get_cells(
            chords, find_nearest_index(expected[0], DESCANT_ENSEMBLE_STEP_S, chords));
        context->counts.correct +=
            MIN(count_common_pitches(actual, expected), count_common_pitches(expected, actual));
        context->counts.reported += count_common_pitches(actual, actual);
        context->counts.expected += count_common_pitches(expected, expected);
    }
}

bool descant_evaluate_chords(const DescantEvaluation *evaluation, GError **error)
{
    g_return_val_if_fail(evaluation != nullptr, false);
    g_auto(DescantTestSet) test_set = {};
    ChordContext context = {.test_set = &test_set};
    if (!descant_test_set_load(&test_set, evaluation->corpus, "choir", ".chord.csv", error) ||
        !descant_corpus_visit(test_set.rows, DESCANT_MAX_EVALUATED_S, evaluate_chord_row, &context, nullptr,
                              error))
        return false;
    descant_evaluation_report(evaluation, "f1", descant_match_counts_compute_f1(&context.counts));
    return true;
}
