#include "analysis/bayes/predictor.h"

#include <string.h>

#include "analysis/bayes/evidence.h"
#include "analysis/bayes/model_private.h"
#include "analysis/bayes/prediction_smoother.h"
#include "analysis/bayes/recording_conditions.h"
#include "base/parallel.h"
#include "dsp/vector.h"
#include "music/note_names.h"

constexpr int FRAMES_PER_CHUNK = 16;
constexpr int OCTAVE_SEMITONES = 12;
constexpr int NOTE_HISTORY_LENGTH = 12;
constexpr int MAX_SCOOP_FRAMES = 3;

/* Detecting the singer's formant requires the roll-off above it. */
constexpr int SINGER_MIN_CUTOFF_HZ = 5400;

/* The singer may change, so the displayed gender discards its evidence after a pause longer than a breath
 * or a short rest, and otherwise with a time constant of 20 s of singing. */
constexpr double GENDER_TIMEOUT_S = 4;
constexpr double GENDER_EVIDENCE_DECAY = 0.995;

/* The stateless results for one frame, which any thread can compute. */
typedef struct {
    DescantRejectionReason rejection_reason;
    float power[DESCANT_CLASSIFIER_FRAME_BINS];
    DescantClassifierFrame frame;
    float feature_vector[DESCANT_FEATURE_COLUMNS], offset_db;
} FrameFeatures;

struct DescantPredictor {
    const DescantAnalysisBuffer *buffer;
    const DescantClassifier *builtin_classifiers[DESCANT_BUILTIN_MODEL_COUNT], *user_classifier;
    DescantFft *ffts[DESCANT_MAX_THREADS];
    FrameFeatures *batch;
    gint64 first_frame; /* of the batch */
    DescantRecordingConditions conditions;
    DescantPredictionSmoother smoothers[DESCANT_PREDICTION_KIND_COUNT];
    float novelty[DESCANT_PREDICTION_KIND_COUNT]; /* exponential moving averages */
    DescantEvidence gender_evidence;
    double last_gender_time_s;
    /* Tuned MIDI pitches of the scale's low do, and of the last frames that had a degree, newest first. */
    int do_midi, recent_midi[NOTE_HISTORY_LENGTH];
    bool last_do_was_high;
};

DescantPredictor *descant_predictor_new(const DescantAnalysisBuffer *buffer, const DescantModel *user_model)
{
    DescantPredictor *predictor = g_new0(DescantPredictor, 1);
    predictor->buffer = buffer;
    for (DescantBuiltinModelId model_id = 0; model_id < DESCANT_BUILTIN_MODEL_COUNT; model_id++)
        predictor->builtin_classifiers[model_id] = &descant_get_builtin_model(model_id)->classifier;
    predictor->user_classifier = user_model ? &user_model->classifier : nullptr;
    for (guint i = 0; i < descant_analysis_buffer_get_thread_count(buffer); i++)
        predictor->ffts[i] = descant_classifier_frame_fft_new();
    predictor->batch = g_new(
        FrameFeatures, descant_analysis_buffer_get_max_batch(buffer) / DESCANT_CLASSIFIER_FRAME_HOPS + 2);
    return predictor;
}

void descant_predictor_free(DescantPredictor *predictor)
{
    for (guint i = 0; i < DESCANT_MAX_THREADS; i++)
        g_clear_pointer(&predictor->ffts[i], descant_fft_free);
    g_free(predictor->batch);
    g_free(predictor);
}

static void extract_scale_features(void *data, guint thread, size_t begin, size_t end)
{
    const DescantPredictor *predictor = data;
    for (size_t i = begin; i < end; i++) {
        const gint64 frame_index = predictor->first_frame + (gint64)i;
        FrameFeatures *features = &predictor->batch[i];
        features->rejection_reason = descant_classifier_frame_check(predictor->buffer, frame_index, false);
        /* Clipping changes the timbre but not the pitch. */
        if (features->rejection_reason == DESCANT_REJECTION_CLIPPING)
            features->rejection_reason = DESCANT_REJECTION_NONE;
        if (!features->rejection_reason)
            descant_classifier_frame_compute_power(predictor->ffts[thread], predictor->buffer, frame_index,
                                                   features->power);
    }
}

static void extract_voice_features(void *data, guint thread, size_t begin, size_t end)
{
    const DescantPredictor *predictor = data;
    for (size_t i = begin; i < end; i++) {
        const gint64 frame_index = predictor->first_frame + (gint64)i;
        FrameFeatures *features = &predictor->batch[i];
        features->rejection_reason = descant_classifier_frame_check(predictor->buffer, frame_index, true);
        if (features->rejection_reason)
            continue;
        descant_classifier_frame_compute_power(predictor->ffts[thread], predictor->buffer, frame_index,
                                               features->power);
        descant_classifier_frame_measure(predictor->buffer, frame_index, features->power, &features->frame);
        /* The gate's delay allows a vibrato window centered on the frame, so that the prediction is not
         * biased low at the start of a phrase. */
        features->frame.vibrato_strength = descant_classifier_frame_measure_vibrato(
            predictor->buffer, frame_index + DESCANT_PREDICTOR_LOOKAHEAD_FRAMES);
        features->offset_db =
            descant_classifier_frame_extract_features(&features->frame, features->feature_vector);
    }
}

/* Returns the number of frames. */
static size_t extract_batch_features(DescantPredictor *predictor, DescantFrameRange range,
                                     DescantRangeFunc extract_func)
{
    const DescantFrameRange frames = descant_find_classifier_frames_ending_in(range);
    predictor->first_frame = frames.first;
    descant_parallel_for(descant_analysis_buffer_get_thread_count(predictor->buffer), frames.count,
                         FRAMES_PER_CHUNK, extract_func, predictor);
    return frames.count;
}

static DescantPrediction create_prediction(const DescantPredictor *predictor, DescantPredictionKind kind,
                                           size_t batch_index, DescantRejectionReason rejection_reason)
{
    const gint64 center_index =
        descant_classifier_frame_get_center_index(predictor->first_frame + (gint64)batch_index);
    return (DescantPrediction){kind, descant_frame_index_to_seconds(center_index), rejection_reason,
                               .class_count = 0};
}

/* A do is the high do if it was approached from below for longer than a scoop. Voting rejects single-frame
 * outliers. */
static bool is_high_do(const DescantPredictor *predictor, int midi)
{
    int votes = 0;
    for (int i = 0; i < NOTE_HISTORY_LENGTH; i++) {
        const int interval_semitones = midi - predictor->recent_midi[i];
        if (interval_semitones == 0)
            votes += predictor->last_do_was_high ? 1 : -1;
        else if (ABS(interval_semitones) <= OCTAVE_SEMITONES)
            votes += interval_semitones > 0 ? 1 : -1;
    }
    return votes > MAX_SCOOP_FRAMES;
}

static void track_note(DescantPredictor *predictor, int midi, int tonic)
{
    const int semitones_above_do = descant_semitones_to_pitch_class(midi - tonic);
    if (midi != predictor->recent_midi[0] ||
        descant_semitones_to_pitch_class(predictor->do_midi - tonic) != 0) {
        if (semitones_above_do == 0)
            predictor->last_do_was_high = is_high_do(predictor, midi);
        predictor->do_midi =
            midi -
            (semitones_above_do == 0 && predictor->last_do_was_high ? OCTAVE_SEMITONES : semitones_above_do);
        /* Reset the smoother, because its 10-frame mean would lag behind the tuner. */
        predictor->smoothers[DESCANT_PREDICTION_SCALE].frame_count = 0;
    }
    memmove(predictor->recent_midi + 1, predictor->recent_midi,
            (NOTE_HISTORY_LENGTH - 1) * sizeof *predictor->recent_midi);
    predictor->recent_midi[0] = midi;
}

static DescantRejectionReason predict_scale_degree(DescantPredictor *predictor, size_t batch_index,
                                                   DescantTuning tuning, DescantPrediction *prediction)
{
    const DescantNotation notation = {tuning.a4_hz, tuning.tonic, DESCANT_NAMING_LETTERS};
    const float center_hz = descant_classifier_frame_get_center_hz(
        predictor->buffer, predictor->first_frame + (gint64)batch_index);
    const double tuned_midi = descant_hz_to_tuned_midi(&notation, center_hz);
    const int midi = (int)lround(tuned_midi);
    if (!descant_is_in_key(&notation, midi) ||
        fabs(descant_compute_cents_offset(tuned_midi)) > DESCANT_SCALE_TOLERANCE_CENTS)
        return DESCANT_REJECTION_BETWEEN_NOTES;
    track_note(predictor, midi, tuning.tonic);

    const float do_hz = (float)descant_tuned_midi_to_hz(&notation, predictor->do_midi);
    float feature_vector[DESCANT_FEATURE_COLUMNS];
    const float offset_db =
        descant_extract_scale_features(predictor->batch[batch_index].power, center_hz, do_hz, feature_vector);
    DescantWeightedPosterior weighted_posterior = {};
    descant_weighted_posterior_add(&weighted_posterior, predictor->builtin_classifiers[DESCANT_BUILTIN_SCALE],
                                   feature_vector, DESCANT_FEATURE_COLUMNS, 1);
    if (descant_major_degree_to_semitones((guint)descant_find_max_index(
            weighted_posterior.posterior, weighted_posterior.class_count)) != midi - predictor->do_midi)
        return DESCANT_REJECTION_BETWEEN_NOTES;
    descant_prediction_smoother_update(&predictor->smoothers[DESCANT_PREDICTION_SCALE], &weighted_posterior,
                                       feature_vector, descant_create_scale_axis(do_hz), offset_db,
                                       prediction);
    return DESCANT_REJECTION_NONE;
}

void descant_predictor_predict_scale(DescantPredictor *predictor, DescantFrameRange range,
                                     DescantTuning tuning, DescantPredictionFunc func, void *data)
{
    g_return_if_fail(predictor != nullptr);
    const size_t count = extract_batch_features(predictor, range, extract_scale_features);
    for (size_t i = 0; i < count; i++) {
        DescantPrediction prediction =
            create_prediction(predictor, DESCANT_PREDICTION_SCALE, i, predictor->batch[i].rejection_reason);
        if (!prediction.rejection_reason)
            prediction.rejection_reason = predict_scale_degree(predictor, i, tuning, &prediction);
        func(data, &prediction);
    }
}

/* Adds @weighted_posterior to the smoother, unless the moving average of the novelty exceeds 1. */
static DescantRejectionReason smooth_if_in_distribution(DescantPredictor *predictor,
                                                        const DescantWeightedPosterior *weighted_posterior,
                                                        const FrameFeatures *features,
                                                        DescantPrediction *prediction)
{
    constexpr float max_novelty = 4;
    constexpr float smoothing_factor = 0.3f;
    float *novelty = &predictor->novelty[prediction->kind];
    *novelty += smoothing_factor * (MIN(weighted_posterior->novelty, max_novelty) - *novelty);
    if (*novelty > 1)
        return DESCANT_REJECTION_OUT_OF_DISTRIBUTION;
    descant_prediction_smoother_update(&predictor->smoothers[prediction->kind], weighted_posterior,
                                       features->feature_vector, DESCANT_ENVELOPE_AXIS, features->offset_db,
                                       prediction);
    return DESCANT_REJECTION_NONE;
}

/* A level is smoothed up to the next column, which must also be below @cutoff_hz. */
static guint cutoff_to_end_column(float cutoff_hz)
{
    return isinf(cutoff_hz) ? DESCANT_FEATURE_COLUMNS
                            : (guint)descant_axis_hz_to_column(DESCANT_ENVELOPE_AXIS, cutoff_hz);
}

static DescantRejectionReason predict_with_classifier(DescantPredictor *predictor,
                                                      const DescantClassifier *classifier,
                                                      const FrameFeatures *features, float cutoff_hz,
                                                      DescantPrediction *prediction)
{
    if (3 * descant_classifier_count_inputs_below(classifier, cutoff_to_end_column(cutoff_hz)) <
        2 * classifier->input_count)
        return DESCANT_REJECTION_NARROW_BAND;
    DescantWeightedPosterior weighted_posterior = {};
    descant_weighted_posterior_add(&weighted_posterior, classifier, features->feature_vector,
                                   cutoff_to_end_column(cutoff_hz), 1);
    return smooth_if_in_distribution(predictor, &weighted_posterior, features, prediction);
}

/* Replaces the smoothed posterior of @gender by the one from the accumulated evidence. */
static void accumulate_gender_evidence(DescantPredictor *predictor, DescantPrediction *gender)
{
    const bool timed_out = gender->time_s - predictor->last_gender_time_s > GENDER_TIMEOUT_S;
    predictor->last_gender_time_s = gender->time_s;
    descant_evidence_add_frame(&predictor->gender_evidence, gender->frame_posterior[0],
                               timed_out ? 0 : GENDER_EVIDENCE_DECAY);
    gender->posterior[0] = (float)descant_evidence_get_posterior(&predictor->gender_evidence);
    gender->posterior[1] = 1 - gender->posterior[0];
    gender->best_class = gender->posterior[1] > gender->posterior[0];
}

static DescantRejectionReason predict_singer(DescantPredictor *predictor, const FrameFeatures *features,
                                             float cutoff_hz, float male_probability,
                                             DescantPrediction *prediction)
{
    if (cutoff_hz < SINGER_MIN_CUTOFF_HZ)
        return DESCANT_REJECTION_NARROW_BAND;
    if (features->feature_vector[DESCANT_COLUMN_PITCH] > DESCANT_SINGER_MAX_MIDI)
        return DESCANT_REJECTION_TOO_HIGH;
    DescantWeightedPosterior weighted_posterior = {};
    descant_weighted_posterior_add_singer(
        &weighted_posterior, predictor->builtin_classifiers[DESCANT_BUILTIN_SINGER_MALE],
        predictor->builtin_classifiers[DESCANT_BUILTIN_SINGER_FEMALE], male_probability,
        features->feature_vector, cutoff_to_end_column(cutoff_hz));
    return smooth_if_in_distribution(predictor, &weighted_posterior, features, prediction);
}

static void predict_voice_frame(DescantPredictor *predictor, size_t batch_index, DescantPredictionFunc func,
                                void *data)
{
    const FrameFeatures *features = &predictor->batch[batch_index];
    DescantRejectionReason rejection_reason = features->rejection_reason;
    float cutoff_hz = INFINITY;
    if (!rejection_reason) {
        descant_recording_conditions_add_frame(&predictor->conditions, &features->frame);
        cutoff_hz = descant_recording_conditions_find_cutoff_hz(&predictor->conditions);
        if (descant_recording_conditions_has_multiple_voices(&predictor->conditions))
            rejection_reason = DESCANT_REJECTION_MULTIPLE_VOICES;
    }

    DescantPrediction gender =
        create_prediction(predictor, DESCANT_PREDICTION_GENDER, batch_index, rejection_reason);
    if (!gender.rejection_reason)
        gender.rejection_reason = predict_with_classifier(
            predictor, predictor->builtin_classifiers[DESCANT_BUILTIN_GENDER], features, cutoff_hz, &gender);
    if (!gender.rejection_reason)
        accumulate_gender_evidence(predictor, &gender);
    DescantPrediction prediction =
        create_prediction(predictor, DESCANT_PREDICTION_SINGER, batch_index, gender.rejection_reason);
    if (!prediction.rejection_reason)
        prediction.rejection_reason =
            predict_singer(predictor, features, cutoff_hz, gender.posterior[0], &prediction);
    func(data, &prediction);
    func(data, &gender);

    /* A user model may be trained on a choir, so multiple voices are not rejected. */
    if (predictor->user_classifier) {
        prediction = create_prediction(predictor, DESCANT_PREDICTION_USER_MODEL, batch_index,
                                       features->rejection_reason);
        if (!prediction.rejection_reason)
            prediction.rejection_reason = predict_with_classifier(predictor, predictor->user_classifier,
                                                                  features, cutoff_hz, &prediction);
        func(data, &prediction);
    }
}

void descant_predictor_predict_voice(DescantPredictor *predictor, DescantFrameRange range,
                                     DescantPredictionFunc func, void *data)
{
    const size_t count = extract_batch_features(predictor, range, extract_voice_features);
    for (size_t i = 0; i < count; i++)
        predict_voice_frame(predictor, i, func, data);
}
