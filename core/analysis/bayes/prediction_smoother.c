#include "analysis/bayes/prediction_smoother.h"

#include <string.h>

#include "dsp/vector.h"

/* A straight tone's pitch noise gives a vibrato strength of up to MIN_VIBRATO_STRENGTH. */
constexpr float MIN_VIBRATO_STRENGTH = 0.1f;
constexpr float FULL_VIBRATO_STRENGTH = 0.8f;
constexpr float FULL_VIBRATO_LOG_ODDS = 1.5f;

void descant_weighted_posterior_add(DescantWeightedPosterior *weighted_posterior,
                                    const DescantClassifier *classifier, const float *feature_vector,
                                    guint end_column, float weight)
{
    g_return_if_fail(weighted_posterior != nullptr && classifier != nullptr);
    if (weight == 0)
        return;
    const guint input_count = descant_classifier_count_inputs_below(classifier, end_column);
    DescantClassification classification;
    float evidence[DESCANT_MAX_INPUTS];
    descant_classifier_classify_with_evidence(classifier, feature_vector, input_count, &classification,
                                              evidence);
    weighted_posterior->class_count = classifier->class_count;
    weighted_posterior->novelty += weight * classification.distance / classifier->novelty_threshold;
    descant_add_scaled(weighted_posterior->posterior, classification.posterior, weight,
                       classifier->class_count);
    for (guint i = 0; i < input_count; i++) {
        const guint column = classifier->columns[i];
        weighted_posterior->weight[column] += weight;
        weighted_posterior->evidence[column] += weight * evidence[i];
        for (guint c = 0; c < classifier->class_count; c++)
            weighted_posterior->class_level_db[column][c] +=
                weight * descant_classifier_compute_class_mean(classifier, c, i);
    }
}

/* Vibrato is evidence of training, but a straight tone is a choice of style and no evidence against it. */
static void add_vibrato_evidence(DescantWeightedPosterior *singer, float vibrato_strength)
{
    const float fraction = (vibrato_strength - MIN_VIBRATO_STRENGTH) /
                           (FULL_VIBRATO_STRENGTH - MIN_VIBRATO_STRENGTH),
                log_odds = FULL_VIBRATO_LOG_ODDS * CLAMP(fraction, 0, 1);
    singer->tone = MIN(singer->posterior[0], 1);
    singer->evidence[DESCANT_COLUMN_VIBRATO] = log_odds;
    singer->posterior[0] =
        fmaxf(singer->tone / (singer->tone + (1 - singer->tone) * expf(-log_odds)), singer->tone);
    singer->posterior[1] = 1 - singer->posterior[0];
}

void descant_weighted_posterior_add_singer(DescantWeightedPosterior *weighted_posterior,
                                           const DescantClassifier *male_classifier,
                                           const DescantClassifier *female_classifier, float male_probability,
                                           const float *feature_vector, guint end_column)
{
    /* A model below min_probability gets weight 0, so that its markers are not drawn on the spectrum. */
    const float min_probability = 0.1f,
                weight = CLAMP((male_probability - min_probability) / (1 - 2 * min_probability), 0, 1);
    descant_weighted_posterior_add(weighted_posterior, male_classifier, feature_vector, end_column, weight);
    descant_weighted_posterior_add(weighted_posterior, female_classifier, feature_vector, end_column,
                                   1 - weight);
    add_vibrato_evidence(weighted_posterior, feature_vector[DESCANT_COLUMN_VIBRATO]);
}

void descant_prediction_smoother_update(DescantPredictionSmoother *smoother,
                                        const DescantWeightedPosterior *weighted_posterior,
                                        const float *feature_vector, DescantFrequencyAxis axis,
                                        float offset_db, DescantPrediction *prediction)
{
    g_return_if_fail(smoother != nullptr && weighted_posterior != nullptr && prediction != nullptr);
    const size_t slot = smoother->frame_count++ % DESCANT_SMOOTHING_FRAMES,
                 count = MIN(smoother->frame_count, DESCANT_SMOOTHING_FRAMES);
    memcpy(smoother->posteriors[slot], weighted_posterior->posterior, sizeof weighted_posterior->posterior);
    memcpy(smoother->evidence[slot], weighted_posterior->evidence, sizeof weighted_posterior->evidence);
    smoother->tones[slot] = prediction->frame_tone = weighted_posterior->tone;

    float evidence[DESCANT_FEATURE_COLUMNS] = {};
    memcpy(prediction->frame_posterior, weighted_posterior->posterior, sizeof prediction->frame_posterior);
    memset(prediction->posterior, 0, sizeof prediction->posterior);
    prediction->tone = 0;
    for (size_t i = 0; i < count; i++) {
        prediction->tone += smoother->tones[i] / (float)count;
        descant_add_scaled(prediction->posterior, smoother->posteriors[i], 1 / (float)count,
                           weighted_posterior->class_count);
        descant_add_scaled(evidence, smoother->evidence[i], 1 / (float)count, DESCANT_FEATURE_COLUMNS);
    }
    prediction->class_count = weighted_posterior->class_count;
    prediction->best_class = (guint)descant_find_max_index(prediction->posterior, prediction->class_count);
    prediction->pitch_evidence = evidence[DESCANT_COLUMN_PITCH];
    prediction->vibrato_evidence = evidence[DESCANT_COLUMN_VIBRATO];

    prediction->marker_count = 0;
    for (guint column = DESCANT_FIRST_LEVEL_COLUMN; column < DESCANT_FEATURE_COLUMNS; column++) {
        if (weighted_posterior->weight[column] == 0)
            continue;
        g_assert(prediction->marker_count < DESCANT_MAX_MARKERS);
        DescantMarker *marker = &prediction->markers[prediction->marker_count++];
        *marker = (DescantMarker){descant_axis_column_to_hz(axis, column), feature_vector[column] + offset_db,
                                  .evidence = evidence[column]};
        for (guint c = 0; c < weighted_posterior->class_count; c++)
            marker->class_level_db[c] =
                weighted_posterior->class_level_db[column][c] / weighted_posterior->weight[column] +
                offset_db;
    }
}
