#include "train/classifiers/clip_frames.h"

#include "analysis/bayes/prediction_smoother.h"
#include "train/data/augment.h"
#include "train/data/augmentation_policy.h"

typedef struct {
    DescantFft *fft;
    DescantClipFrameFunc func;
    void *data;
} FrameVisitor;

static void visit_batch(void *data, const DescantAnalysisBuffer *buffer, DescantFrameRange new_frames,
                        [[maybe_unused]] DescantFrameRange gated_frames)
{
    const FrameVisitor *visitor = data;
    const DescantFrameRange frames = descant_find_classifier_frames_ending_in(new_frames);
    for (gint64 frame = frames.first; frame < frames.first + (gint64)frames.count; frame++) {
        if (descant_classifier_frame_check(buffer, frame, false))
            continue;
        float power[DESCANT_CLASSIFIER_FRAME_BINS];
        descant_classifier_frame_compute_power(visitor->fft, buffer, frame, power);
        visitor->func(visitor->data, buffer, frame, power);
    }
}

void descant_visit_frames(const GArray *samples, DescantStages stages, DescantClipFrameFunc func, void *data)
{
    g_autoptr(DescantFft) fft = descant_classifier_frame_fft_new();
    const DescantAnalyzerOptions options = {.stages = stages,
                                            .thread_count = 1,
                                            .sink.data = &(FrameVisitor){fft, func, data},
                                            .extra_stage = visit_batch};
    descant_analyze_samples(samples, &options);
}

static void collect_frame(void *data, const DescantAnalysisBuffer *buffer, gint64 frame, const float *power)
{
    DescantClassifierFrame measured;
    descant_classifier_frame_measure(buffer, frame, power, &measured);
    g_array_append_val(data, measured);
}

GArray *descant_collect_frames(const GArray *samples)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(DescantClassifierFrame));
    descant_visit_frames(samples, DESCANT_STAGE_PITCH, collect_frame, frames);
    return frames;
}

void descant_simulate_room(GArray *samples, DescantRandom *random)
{
    static const DescantAugmentationPolicy policy = {
        .reverb = {.probability = 1, .reverb_s = {0.25f, 1.2f}, .wet_db = {-9, 3}},
        .noise = {.probability = 1, .snr_db = {25, 50}, .corner_hz = {200, 10000}},
    };
    descant_augment_samples(samples, &policy, nullptr, random);
    descant_set_level(samples, -30);
}

void descant_augmentation_init(DescantAugmentation *augmentation, DescantRandom *random)
{
    g_return_if_fail(augmentation != nullptr);
    /* The curve is the sum of a spectral tilt (vocal effort and microphones), random peaks that are larger
     * at high frequencies (microphone response and angle), and a band-pass filter. */
    constexpr int KNOT_COUNT = 14;
    constexpr int FIRST_TREBLE_KNOT = 9;
    constexpr float deviation_db = 2;
    constexpr float knots_per_octave = 1.5f;
    const float tilt_db = deviation_db * 0.5f / knots_per_octave * descant_random_draw_normal(random);
    float knots_db[KNOT_COUNT];
    for (int i = 0; i < KNOT_COUNT; i++) {
        const float deviation_scale = 1 + 0.6f * (float)MAX(i - FIRST_TREBLE_KNOT + 1, 0);
        knots_db[i] =
            tilt_db * (float)i + deviation_scale * deviation_db * descant_random_draw_normal(random);
    }
    const float first_knot_hz = descant_random_draw_log_uniform(random, 30, 48);
    const float low_hz = descant_random_draw_log_uniform(random, 20, 300),
                high_hz = descant_random_draw_log_uniform(random, 5000, 40000);
    augmentation->frequency_scale = augmentation->pitch_ratio = 1;
    augmentation->source_tilt_db = 0;
    for (int bin = 0; bin < DESCANT_CLASSIFIER_FRAME_BINS; bin++) {
        const float hz = (float)(MAX(bin, 5) * DESCANT_BIN_HZ),
                    knot_position = knots_per_octave * log2f(hz / first_knot_hz);
        const int knot = (int)knot_position;
        const float low = low_hz * low_hz / (hz * hz), high = hz * hz / (high_hz * high_hz);
        augmentation->gain_db[bin] = knots_db[knot] +
                                     (knot_position - (float)knot) * (knots_db[knot + 1] - knots_db[knot]) -
                                     descant_power_to_db((1 + low * low) * (1 + high * high));
    }
}

void descant_extract_augmented_features(const DescantAugmentation *augmentation,
                                        const DescantClassifierFrame *frame, float *feature_vector)
{
    g_return_if_fail(augmentation != nullptr && frame != nullptr);
    const DescantHarmonics *source = &frame->harmonics;
    DescantClassifierFrame augmented = {.vibrato_strength = frame->vibrato_strength};
    DescantHarmonics *target = &augmented.harmonics;
    const float spacing_hz = source->f0_hz * augmentation->pitch_ratio;
    target->f0_hz = spacing_hz * augmentation->frequency_scale;
    target->count =
        CLAMP((guint)((DESCANT_CLASSIFIER_FRAME_BINS - 1) * DESCANT_BIN_HZ / target->f0_hz - 0.5f), 1,
              DESCANT_MAX_HARMONICS);
    for (guint i = 0; i < target->count; i++)
        target->level_db[i] = descant_harmonics_interpolate_level_db(source, spacing_hz * (float)(i + 1));
    /* Formant tuning: singers open the vowel so that the first formant stays at or above the pitch. */
    for (guint i = 0; (float)(i + 1) < augmentation->pitch_ratio && i < source->count; i++)
        target->level_db[0] = MAX(target->level_db[0], source->level_db[i]);
    constexpr guint tilted_harmonic_count = 6;
    for (guint i = 0; i < MIN(target->count, tilted_harmonic_count); i++)
        target->level_db[i] += augmentation->source_tilt_db * log2f((float)(i + 1) / tilted_harmonic_count);
    for (guint i = 0; i < target->count; i++)
        target->level_db[i] += augmentation->gain_db[MIN(
            (int)(target->f0_hz * (float)(i + 1) / DESCANT_BIN_HZ), DESCANT_CLASSIFIER_FRAME_BINS - 1)];
    descant_classifier_frame_extract_features(&augmented, feature_vector);
}

void descant_add_example_sequence(DescantExamples *examples, DescantExampleLabel label, const GArray *frames,
                                  size_t center, const DescantAugmentation *augmentation)
{
    g_return_if_fail(examples != nullptr && frames != nullptr);
    const size_t length = MIN(frames->len, DESCANT_SMOOTHING_FRAMES);
    const size_t first = MIN(center - MIN(center, length / 2), frames->len - length);
    label.sequence_id = examples->labels->len;
    for (size_t i = first; i < first + length; i++) {
        float feature_vector[DESCANT_FEATURE_COLUMNS];
        descant_extract_augmented_features(augmentation, &g_array_index(frames, DescantClassifierFrame, i),
                                           feature_vector);
        descant_examples_add(examples, label, feature_vector);
    }
}
