#include "analysis/detect/song_detector.h"

#include "analysis/detect/song_adapter.h"
#include "analysis/detect/song_fusion.h"
#include "dsp/samples.h"

constexpr int VALUES_PER_STEP = DESCANT_SONG_STEP_FRAMES * DESCANT_SONG_BANDS;
constexpr int CONTEXT_STEPS = DESCANT_SONG_CONTEXT_STEPS;
constexpr int EXCERPT_STEPS = 480;
/* Six minutes. A shorter recording is adapted as a whole, a longer one in windows with 50% overlap. */
constexpr int ADAPTATION_WINDOW_STEPS = 4500;

struct DescantSongDetector {
    const DescantSongModel *model;
    DescantFramer *framer;
    DescantFilterBank *bank;
    DescantSongActivations *activations;
    GArray *bands; /* of the next excerpt */
    size_t
        context_step_count; /* leading steps of @bands that are already processed and serve only as context */
    GArray *features;       /* of the trailing steps of @logits, which are not yet adapted */
    GArray *speech_weights; /* of the same steps */
    DescantCepstra *cepstra; /* from the same step on; nullptr without a fusion classifier */
    GArray *logits;
};

/* Fuses the @step_count pending @logits, and discards the cepstra of the first @final_count. */
static void fuse_logits(DescantSongDetector *detector, size_t step_count, size_t final_count, float *logits)
{
    GArray *rows = descant_cepstra_get_rows(detector->cepstra);
    const guint start_s = (guint)lround((double)(detector->logits->len - step_count) * DESCANT_SONG_STEP_S);
    const DescantFusionWindow window = {rows, descant_samples_get_data(detector->speech_weights), start_s,
                                        step_count};
    descant_fuse_hmm_decisions(detector->model->fusion_classifier, window, logits);
    const size_t final_frame_count =
        descant_seconds_to_cepstral_frame(start_s + (double)final_count * DESCANT_SONG_STEP_S) -
        descant_seconds_to_cepstral_frame(start_s);
    g_array_remove_range(rows, 0, (guint)MIN(final_frame_count, rows->len));
}

/* Runs adaptation on the steps that have features and finalizes the first @final_count logits. */
static void finalize_logits(DescantSongDetector *detector, size_t final_count)
{
    const size_t step_count = detector->features->len / DESCANT_STEP_FEATURE_COUNT;
    float *logits = descant_samples_get_data(detector->logits) + detector->logits->len - step_count;
    g_autofree float *adapted_logits = g_memdup2(logits, step_count * sizeof *logits);
    if (detector->cepstra)
        fuse_logits(detector, step_count, final_count, adapted_logits);
    descant_adapt_to_song(descant_samples_get_data(detector->features), adapted_logits, step_count,
                          adapted_logits);
    memcpy(logits, adapted_logits, final_count * sizeof *logits);
    g_array_remove_range(detector->speech_weights, 0, (guint)final_count);
    g_array_remove_range(detector->features, 0, (guint)(final_count * DESCANT_STEP_FEATURE_COUNT));
}

/* A half-spoken verse is part of the song, so the any-voice output raises the singing logit.
 * max_voice_bias is too small to classify ordinary speech as singing. */
static float combine_outputs(const float *outputs)
{
    const float max_voice_bias = 1.5f, singing_logit = outputs[DESCANT_SONG_SINGING];
    return singing_logit +
           fminf(fmaxf((outputs[DESCANT_SONG_ANY_VOICE] - singing_logit) / 2, 0), max_voice_bias);
}

/* Returns 1 if the @outputs of a step indicate a voice but no singing, falling to 0 as the two agree. */
static float compute_speech_weight(const float *outputs)
{
    constexpr float min_evidence = 1;
    constexpr float full_evidence = 2.5f;
    const float evidence = outputs[DESCANT_SONG_ANY_VOICE] - outputs[DESCANT_SONG_SINGING];
    return fminf(fmaxf((evidence - min_evidence) / (full_evidence - min_evidence), 0), 1);
}

/* Returns: (transfer none): the outputs of each step, valid until the next call. */
static const float *run_network(DescantSongDetector *detector, const DescantSongNetwork *network,
                                size_t step_count)
{
    descant_song_network_run_spectrogram_layers(network, descant_samples_get_data(detector->bands),
                                                step_count, detector->activations);
    return descant_song_network_run_temporal_layers(network, step_count, detector->activations);
}

/* Runs the network on @step_count steps and appends the logits before @end_step. */
static void process_excerpt(DescantSongDetector *detector, size_t step_count, size_t end_step)
{
    const DescantSongModel *model = detector->model;
    const float *bands = descant_samples_get_data(detector->bands);
    g_autofree float *speech_outputs =
        model->speech_network ? g_memdup2(run_network(detector, model->speech_network, step_count),
                                          step_count * DESCANT_LANES * sizeof(float))
                              : nullptr;
    const float *outputs = run_network(detector, model->network, step_count);
    const float *pooled = detector->activations->in[DESCANT_SONG_SPECTROGRAM_LAYERS];
    const size_t pooled_stride = descant_song_layers[DESCANT_SONG_SPECTROGRAM_LAYERS].in.channel_count;
    for (size_t step = detector->context_step_count; step < end_step; step++) {
        if (detector->features->len == ADAPTATION_WINDOW_STEPS * DESCANT_STEP_FEATURE_COUNT)
            finalize_logits(detector, ADAPTATION_WINDOW_STEPS / 2);
        const float *reference_outputs = (speech_outputs ? speech_outputs : outputs) + step * DESCANT_LANES;
        const float speech_weight = compute_speech_weight(reference_outputs);
        float logit = combine_outputs(outputs + step * DESCANT_LANES);
        if (speech_outputs)
            logit += speech_weight * fminf(combine_outputs(reference_outputs) - logit, 0);
        *descant_samples_extend(detector->speech_weights, 1) = speech_weight;
        descant_copy_finite(descant_samples_extend(detector->logits, 1), &logit, 1);
        float *features = descant_samples_extend(detector->features, DESCANT_STEP_FEATURE_COUNT);
        descant_compute_step_features(bands + step * VALUES_PER_STEP, pooled + step * pooled_stride,
                                      features);
        descant_copy_finite(features, features, DESCANT_STEP_FEATURE_COUNT);
    }
}

void descant_song_detector_push_spectra(DescantSongDetector *detector, const float *bins, size_t frame_count)
{
    g_return_if_fail(detector != nullptr);
    descant_filter_bank_run(detector->bank, bins, frame_count,
                            descant_samples_extend(detector->bands, frame_count * DESCANT_SONG_BANDS));
    while (detector->bands->len > EXCERPT_STEPS * VALUES_PER_STEP) {
        process_excerpt(detector, EXCERPT_STEPS, EXCERPT_STEPS - CONTEXT_STEPS);
        g_array_remove_range(detector->bands, 0, (EXCERPT_STEPS - 2 * CONTEXT_STEPS) * VALUES_PER_STEP);
        detector->context_step_count = CONTEXT_STEPS;
    }
}

void descant_song_detector_push_cepstra(DescantSongDetector *detector, const GArray *rows)
{
    g_return_if_fail(detector != nullptr && rows != nullptr);
    if (detector->cepstra)
        g_array_append_vals(descant_cepstra_get_rows(detector->cepstra), rows->data, rows->len);
}

static void on_frames(void *data, const float *bins, size_t frame_count)
{
    descant_song_detector_push_spectra(data, bins, frame_count);
}

DescantSongDetector *descant_song_detector_new(const DescantSongModel *model)
{
    g_return_val_if_fail(model != nullptr && model->network != nullptr, nullptr);
    DescantSongDetector *detector = g_new(DescantSongDetector, 1);
    *detector = (DescantSongDetector){
        .model = model,
        .framer = descant_framer_new(&descant_song_framing, on_frames, detector),
        .bank = descant_song_bands_new(1),
        .activations = descant_song_activations_new(EXCERPT_STEPS),
        .bands = descant_samples_new(0),
        .features = descant_samples_new(0),
        .speech_weights = descant_samples_new(0),
        .cepstra = model->fusion_classifier ? descant_cepstra_new_mel_only() : nullptr,
        .logits = descant_samples_new(0),
    };
    return detector;
}

void descant_song_detector_free(DescantSongDetector *detector)
{
    descant_framer_free(detector->framer);
    descant_filter_bank_free(detector->bank);
    descant_song_activations_free(detector->activations);
    g_array_unref(detector->bands);
    g_array_unref(detector->features);
    g_array_unref(detector->speech_weights);
    g_clear_pointer(&detector->cepstra, descant_cepstra_free);
    g_array_unref(detector->logits);
    g_free(detector);
}

void descant_song_detector_push(DescantSongDetector *detector, const float *samples, size_t count)
{
    g_return_if_fail(detector != nullptr);
    if (detector->cepstra)
        descant_cepstra_push(detector->cepstra, samples, count);
    descant_framer_push(detector->framer, samples, count);
}

void descant_song_detector_finish(DescantSongDetector *detector)
{
    g_return_if_fail(detector != nullptr);
    if (detector->cepstra)
        descant_cepstra_finish(detector->cepstra);
    descant_framer_finish(detector->framer);
    const size_t step_count = (detector->bands->len + VALUES_PER_STEP - 1) / VALUES_PER_STEP;
    if (step_count == 0)
        return;
    g_array_set_size(detector->bands, (guint)(step_count * VALUES_PER_STEP));
    process_excerpt(detector, step_count, step_count);
    finalize_logits(detector, detector->features->len / DESCANT_STEP_FEATURE_COUNT);
}

const GArray *descant_song_detector_get_logits(const DescantSongDetector *detector)
{
    g_return_val_if_fail(detector != nullptr, nullptr);
    return detector->logits;
}
