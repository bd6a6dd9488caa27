#include "analysis/detect/song_map.h"

#include <glib/gi18n-lib.h>

#include "analysis/detect/song_detector.h"
#include "dsp/samples.h"

constexpr int STEP_SAMPLES = DESCANT_SONG_STEP_FRAMES * DESCANT_RATE_HZ / DESCANT_SONG_FRAMES_PER_S;
/* The hidden Markov models adapt to a shorter recording as a whole, to a longer one in windows with 50%
 * overlap. */
constexpr int HMM_WINDOW_S = 360;

constexpr float max_logit = 3;
constexpr float transition_cost = 4;
/* Steps at or below this level are never sung, regardless of the detector output. */
constexpr float silence_threshold_db = -90;

struct DescantSongMapper {
    const DescantSongModel *model;
    size_t sample_count;
    GArray *levels_db;
    float step_energy;
    DescantSongDetector *detector; /* nullptr for DESCANT_SONG_METHOD_HMM */
    /* State of DESCANT_SONG_METHOD_HMM. */
    DescantCepstra *cepstra;
    guint classified_s;
    GArray *sung_seconds;
};

void descant_song_map_free(DescantSongMap *map)
{
    g_array_unref(map->sung);
    g_array_unref(map->levels_db);
    g_free(map);
}

DescantSongMapper *descant_song_mapper_new(const DescantSongModel *model, DescantSongMethod method)
{
    g_return_val_if_fail(model != nullptr, nullptr);
    DescantSongMapper *mapper = g_new(DescantSongMapper, 1);
    *mapper = (DescantSongMapper){
        .model = model,
        .levels_db = descant_samples_new(0),
        .detector = method == DESCANT_SONG_METHOD_NETWORK ? descant_song_detector_new(model) : nullptr,
        .cepstra = method == DESCANT_SONG_METHOD_HMM ? descant_cepstra_new() : nullptr,
        .sung_seconds = descant_spans_new(),
    };
    return mapper;
}

void descant_song_mapper_free(DescantSongMapper *mapper)
{
    g_clear_pointer(&mapper->detector, descant_song_detector_free);
    g_clear_pointer(&mapper->cepstra, descant_cepstra_free);
    g_array_unref(mapper->levels_db);
    g_array_unref(mapper->sung_seconds);
    g_free(mapper);
}

static void end_step(DescantSongMapper *mapper)
{
    *descant_samples_extend(mapper->levels_db, 1) = descant_power_to_db(mapper->step_energy / STEP_SAMPLES);
    mapper->step_energy = 0;
}

static void measure_levels(DescantSongMapper *mapper, const float *samples, size_t count)
{
    while (count > 0) {
        const size_t consumed_count = MIN(count, STEP_SAMPLES - mapper->sample_count % STEP_SAMPLES);
        mapper->step_energy += descant_compute_dot_product(samples, samples, consumed_count);
        mapper->sample_count += consumed_count;
        if (mapper->sample_count % STEP_SAMPLES == 0)
            end_step(mapper);
        samples += consumed_count;
        count -= consumed_count;
    }
}

static bool is_audible_second(const DescantSongMapper *mapper, guint second)
{
    const guint end = MIN(mapper->levels_db->len, (second + 1.0) / DESCANT_SONG_STEP_S);
    for (guint step = (guint)(second / DESCANT_SONG_STEP_S); step < end; step++)
        if (descant_samples_get_data(mapper->levels_db)[step] > silence_threshold_db)
            return true;
    return false;
}

/* Classifies the first @frame_count pending frames, and finalizes at most @max_final_s seconds of them. */
static void classify_window(DescantSongMapper *mapper, size_t frame_count, guint max_final_s)
{
    const DescantSongModel *model = mapper->model;
    const bool adapts = model->adapted_hmm_classifier &&
                        descant_samples_to_seconds(mapper->sample_count) >= DESCANT_MIN_ADAPTATION_S;
    GArray *rows = descant_cepstra_get_rows(mapper->cepstra);
    g_autoptr(GArray) segments =
        descant_classify_seconds(adapts ? model->adapted_hmm_classifier : &model->hmm_classifier, rows,
                                 frame_count, mapper->classified_s);
    size_t final_frame_count = 0;
    for (guint i = 0; i < MIN(segments->len, max_final_s); i++) {
        const DescantSegment segment = g_array_index(segments, DescantSegment, i);
        const guint second = mapper->classified_s++;
        if (segment.class != DESCANT_SEGMENT_NONVOCAL && is_audible_second(mapper, second))
            descant_spans_append(mapper->sung_seconds, (DescantSpan){second, second + 1});
        final_frame_count += segment.count;
    }
    g_array_remove_range(rows, 0, (guint)final_frame_count);
}

static void classify_seconds(DescantSongMapper *mapper, bool end_of_input)
{
    const GArray *rows = descant_cepstra_get_rows(mapper->cepstra);
    for (;;) {
        const size_t window_frame_count =
            descant_seconds_to_cepstral_frame(mapper->classified_s + HMM_WINDOW_S) -
            descant_seconds_to_cepstral_frame(mapper->classified_s);
        if (rows->len <= window_frame_count)
            break;
        classify_window(mapper, window_frame_count, HMM_WINDOW_S / 2);
    }
    if (end_of_input && rows->len > 0)
        classify_window(mapper, rows->len, G_MAXUINT);
}

void descant_song_mapper_push(DescantSongMapper *mapper, const float *samples, size_t count)
{
    g_return_if_fail(mapper != nullptr);
    const unsigned denormal_mode = descant_flush_denormals();
    measure_levels(mapper, samples, count);
    if (mapper->detector) {
        descant_song_detector_push(mapper->detector, samples, count);
    } else {
        descant_cepstra_push(mapper->cepstra, samples, count);
        classify_seconds(mapper, false);
    }
    descant_restore_denormals(denormal_mode);
}

void descant_song_mapper_finish(DescantSongMapper *mapper)
{
    g_return_if_fail(mapper != nullptr);
    if (mapper->sample_count % STEP_SAMPLES != 0)
        end_step(mapper);
    if (mapper->detector) {
        descant_song_detector_finish(mapper->detector);
    } else {
        descant_cepstra_finish(mapper->cepstra);
        classify_seconds(mapper, true);
    }
}

GArray *descant_find_sung_spans(const float *logits, size_t step_count)
{
    /* Two-state Viterbi decoding needs only the log-probability difference between the best sung and the
     * best unsung path. */
    g_autofree float *path_margins = g_new(float, step_count);
    g_autofree bool *sung = g_new(bool, step_count);
    float path_margin = 0;
    for (size_t step = 0; step < step_count; step++)
        path_margins[step] = path_margin = CLAMP(path_margin, -transition_cost, transition_cost) +
                                           CLAMP(logits[step], -max_logit, max_logit);
    for (size_t step = step_count; step-- > 0;)
        sung[step] = step + 1 == step_count || fabsf(path_margins[step]) > transition_cost
                         ? path_margins[step] > 0
                         : sung[step + 1];

    GArray *spans = descant_spans_new();
    for (size_t step = 0; step < step_count; step++)
        if (sung[step])
            descant_spans_append(spans, (DescantSpan){(double)step * DESCANT_SONG_STEP_S,
                                                      (double)(step + 1) * DESCANT_SONG_STEP_S});
    return spans;
}

static GArray *dup_network_spans(const DescantSongMapper *mapper)
{
    const GArray *network_logits = descant_song_detector_get_logits(mapper->detector);
    const size_t step_count = MIN(network_logits->len, mapper->levels_db->len);
    g_autofree float *logits = g_new(float, step_count);
    for (size_t step = 0; step < step_count; step++)
        logits[step] = descant_samples_get_data(mapper->levels_db)[step] > silence_threshold_db
                           ? descant_samples_get_data(network_logits)[step]
                           : -max_logit;
    return descant_find_sung_spans(logits, step_count);
}

DescantSongMap *descant_song_mapper_dup_map(const DescantSongMapper *mapper)
{
    g_return_val_if_fail(mapper != nullptr, nullptr);
    DescantSongMap *map = g_new(DescantSongMap, 1);
    *map = (DescantSongMap){descant_samples_to_seconds(mapper->sample_count),
                            mapper->detector ? dup_network_spans(mapper) : g_array_copy(mapper->sung_seconds),
                            g_array_copy(mapper->levels_db)};
    if (map->sung->len > 0) {
        DescantSpan *last = &g_array_index(map->sung, DescantSpan, map->sung->len - 1);
        last->end_s = MIN(last->end_s, map->length_s);
    }
    return map;
}

typedef struct {
    DescantSongMapper *mapper;
    double expected_s;
    const DescantProgress *progress;
} ReadContext;

static bool on_block(void *data, const float *samples, size_t count)
{
    const ReadContext *context = data;
    descant_song_mapper_push(context->mapper, samples, count);
    descant_progress_report(
        context->progress, _("Looking for singing"),
        fmin(1, descant_samples_to_seconds(context->mapper->sample_count) / context->expected_s));
    return true;
}

DescantSongMap *descant_map_song(DescantSource *source, const DescantSongModel *model,
                                 DescantSongMethod method, const DescantProgress *progress)
{
    g_return_val_if_fail(source != nullptr, nullptr);
    g_autoptr(DescantSongMapper) mapper = descant_song_mapper_new(model, method);
    descant_source_foreach_block(source, on_block, &(ReadContext){mapper, source->length_s, progress});
    descant_song_mapper_finish(mapper);
    return descant_song_mapper_dup_map(mapper);
}
