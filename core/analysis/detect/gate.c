#include "analysis/detect/gate.h"

#include <pthread.h>

#include "analysis/detect/gate_features.h"
#include "base/parallel.h"

constexpr int INFERENCE_BATCH_FRAMES = 6; /* fills a tile of the matrix product */
constexpr int FRAMES_PER_TASK = 96;
constexpr int MAX_CONSONANT_FRAMES = 18;

/* Added to the logits, and chosen by cross-validation. Fast singing resembles speech, and a false negative
 * costs more than a false positive. VOICE_LOGIT_BIAS offsets part of the hysteresis that
 * classify_pitched_frame() applies to long notes, including a saxophone's. */
constexpr float VOICE_LOGIT_BIAS = -0.6f;
constexpr float SINGING_LOGIT_BIAS = 0.45f;

struct DescantGate {
    DescantAnalysisBuffer *buffer;
    const DescantGateModel *model;
    DescantGateFeatureExtractor *extractor;
    float *voice_scratch[DESCANT_MAX_THREADS], *singing_scratch[DESCANT_MAX_THREADS];
    float *logits; /* of the current batch, starting at @first_frame */
    gint64 first_frame;
    float latest_logit;
    float smoothed_logit; /* exponential moving average of the logits */
    float context_prior;  /* -1 to 1: moving average of the singing probability over the last seconds of
                             pitched frames */
    gint64 last_pitched_frame, last_sung_frame;
    gint64 supporting_frame_count; /* frames of the current sung pitch whose smoothed logit is positive */
};

/* Loaded once, shared by all gates and never freed. */
static DescantGateModel builtin_model;

static void load_builtin_model(void)
{
    g_autoptr(JsonObject) document =
        descant_json_load_builtin("gate", DESCANT_GATE_FORMAT, DESCANT_GATE_VERSION);
    builtin_model.voice = descant_network_read(document, "voice", DESCANT_GATE_INPUTS, 1, nullptr);
    builtin_model.singing =
        descant_network_read(document, "singing", DESCANT_GATE_SINGING_INPUTS, 1, nullptr);
    g_assert(builtin_model.voice && builtin_model.singing);
}

DescantGate *descant_gate_new(DescantAnalysisBuffer *buffer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_builtin_model);
    return descant_gate_new_with_model(buffer, &builtin_model);
}

DescantGate *descant_gate_new_with_model(DescantAnalysisBuffer *buffer, const DescantGateModel *model)
{
    g_return_val_if_fail(model != nullptr, nullptr);
    DescantGate *gate = g_new0(DescantGate, 1);
    gate->buffer = buffer;
    gate->model = model;
    gate->extractor = descant_gate_feature_extractor_new(buffer);
    for (guint i = 0; i < descant_analysis_buffer_get_thread_count(buffer); i++) {
        gate->voice_scratch[i] = descant_network_new_scratch(model->voice, INFERENCE_BATCH_FRAMES);
        gate->singing_scratch[i] = descant_network_new_scratch(model->singing, INFERENCE_BATCH_FRAMES);
    }
    gate->logits = g_new(float, descant_analysis_buffer_get_max_batch(buffer));
    gate->last_pitched_frame = gate->last_sung_frame = -DESCANT_HISTORY_FRAMES;
    return gate;
}

void descant_gate_free(DescantGate *gate)
{
    for (guint i = 0; i < DESCANT_MAX_THREADS; i++) {
        g_free(gate->voice_scratch[i]);
        g_free(gate->singing_scratch[i]);
    }
    descant_gate_feature_extractor_free(gate->extractor);
    g_free(gate->logits);
    g_free(gate);
}

static bool has_pitch(const DescantGate *gate, gint64 index)
{
    return descant_analysis_buffer_get_frame(gate->buffer, index)->f0_hz > 0;
}

/* The logits change slowly, so an odd frame reuses those of a pitched predecessor. */
static bool needs_inference(const DescantGate *gate, gint64 index)
{
    return has_pitch(gate, index) && (index % 2 == 0 || !has_pitch(gate, index - 1));
}

static void compute_logits(void *data, guint thread, size_t begin, size_t end)
{
    const DescantGate *gate = data;
    while (begin < end) {
        float rows[INFERENCE_BATCH_FRAMES][DESCANT_GATE_INPUTS];
        size_t indices[INFERENCE_BATCH_FRAMES], count = 0;
        for (; begin < end && count < INFERENCE_BATCH_FRAMES; begin++) {
            if (needs_inference(gate, gate->first_frame + (gint64)begin)) {
                descant_gate_feature_extractor_write_features(gate->extractor,
                                                              gate->first_frame + (gint64)begin, rows[count]);
                indices[count++] = begin;
            }
        }
        const float *voice = descant_network_run(gate->model->voice, rows[0], DESCANT_GATE_INPUTS, count,
                                                 gate->voice_scratch[thread]);
        const float *singing = descant_network_run(gate->model->singing, rows[0], DESCANT_GATE_INPUTS, count,
                                                   gate->singing_scratch[thread]);
        for (size_t i = 0; i < count; i++)
            gate->logits[indices[i]] = MIN(voice[i * DESCANT_LANES] + VOICE_LOGIT_BIAS,
                                           singing[i * DESCANT_LANES] + SINGING_LOGIT_BIAS);
    }
}

/* Whether the pitch of frame @index continues that of the previous frame. A jump may be a change of source.
 */
static bool continues_pitch(const DescantGate *gate, gint64 index)
{
    constexpr double max_step_cents = 250;
    return has_pitch(gate, index - 1) &&
           fabs(descant_compute_interval_cents(
               descant_analysis_buffer_get_frame(gate->buffer, index - 1)->f0_hz,
               descant_analysis_buffer_get_frame(gate->buffer, index)->f0_hz)) < max_step_cents;
}

/* Whether frame @index starts a louder sound at another pitch, over one that has been steady and rejected
 * for 1.2 s. */
static bool enters_over_drone(const DescantGate *gate, gint64 index)
{
    constexpr int transition_frames = 8;
    constexpr int drone_frames = 120;
    constexpr float min_rise_db = 4;
    if (index - gate->last_sung_frame < transition_frames + drone_frames)
        return false;
    const DescantAnalysisFrame *drone =
        descant_analysis_buffer_get_frame(gate->buffer, index - transition_frames);
    const DescantAnalysisFrame *entry =
        descant_analysis_buffer_get_frame(gate->buffer, index + transition_frames);
    for (int age = 0; age < drone_frames; age++)
        if (fabsf(drone[-age].f0_hz - drone->f0_hz) >= 0.02f * drone->f0_hz ||
            drone[-age].level_db > entry->level_db - min_rise_db)
            return false;
    return true;
}

/* The context prior and the hysteresis bias the logit toward sung during a song, and further during a note.
 * The middle of a long straight note has less evidence than its onset, so only sustained contrary evidence
 * ends an accepted note. */
static bool classify_pitched_frame(DescantGate *gate, gint64 index, float logit)
{
    constexpr float max_logit = 3;
    constexpr float hysteresis = 1.3f;
    constexpr float smoothing_rate = 0.1f;
    constexpr float prior_rate = 0.005f;
    constexpr float drone_prior = 0.8f;
    constexpr float prior_decay = 0.999f;
    const gint64 elapsed_frames = index - gate->last_pitched_frame;
    const bool is_continuous = continues_pitch(gate, index),
               follows_sung_frame = gate->last_sung_frame == index - 1;
    logit = CLAMP(logit, -max_logit, max_logit);
    /* A voice that enters over an instrument does not inherit the instrument's average. */
    if (elapsed_frames == 1 && !is_continuous && !follows_sung_frame)
        gate->smoothed_logit = logit;
    gate->smoothed_logit += MIN(smoothing_rate * (float)elapsed_frames, 1) * (logit - gate->smoothed_logit);
    /* A drone is there to be sung over, so it is evidence for a singer rather than against one. */
    if (!is_continuous && enters_over_drone(gate, index))
        gate->context_prior = drone_prior;
    gate->context_prior *= powf(prior_decay, (float)elapsed_frames);
    gate->context_prior += prior_rate * (2 * descant_compute_sigmoid(logit) - 1 - gate->context_prior);
    gate->last_pitched_frame = index;
    gate->supporting_frame_count =
        follows_sung_frame && is_continuous ? gate->supporting_frame_count + (gate->smoothed_logit > 0) : 0;
    const float hysteresis_bias = follows_sung_frame
                                      ? hysteresis + 2.5f * MIN((float)gate->supporting_frame_count / 60, 1)
                                  : is_continuous ? -hysteresis
                                                  : 0;
    const float prior_bias = (gate->context_prior > 0 ? 5.0f : 1.5f) * gate->context_prior;
    return gate->smoothed_logit + prior_bias + hysteresis_bias > 0;
}

/* An unpitched frame after a sung frame is a consonant if pitch resumes within MAX_CONSONANT_FRAMES. */
static bool is_consonant(const DescantGate *gate, gint64 index)
{
    for (gint64 next_index = index + 1; gate->last_sung_frame == gate->last_pitched_frame &&
                                        next_index <= gate->last_sung_frame + MAX_CONSONANT_FRAMES + 1;
         next_index++)
        if (has_pitch(gate, next_index))
            return true;
    return false;
}

void descant_gate_run(DescantGate *gate, DescantFrameRange range)
{
    g_return_if_fail(gate != nullptr);
    descant_gate_feature_extractor_process_frames(gate->extractor, range);
    gate->first_frame = range.first - DESCANT_GATE_DELAY_FRAMES;
    descant_parallel_for(descant_analysis_buffer_get_thread_count(gate->buffer), range.count, FRAMES_PER_TASK,
                         compute_logits, gate);
    for (size_t i = 0; i < range.count; i++) {
        const gint64 index = gate->first_frame + (gint64)i;
        DescantAnalysisFrame *frame = descant_analysis_buffer_get_frame(gate->buffer, index);
        if (needs_inference(gate, index))
            gate->latest_logit = gate->logits[i];
        frame->sung = frame->f0_hz > 0 ? classify_pitched_frame(gate, index, gate->latest_logit)
                                       : is_consonant(gate, index);
        if (frame->sung && frame->f0_hz > 0)
            gate->last_sung_frame = index;
    }
}
