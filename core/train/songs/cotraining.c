#include "train/songs/cotraining.h"

#include "base/parallel.h"
#include "dsp/vector.h"
#include "train/songs/baum_welch.h"

constexpr int MIN_CLASS_FRAMES = 400; /* about the parameter count of one model */
constexpr int MAX_REESTIMATIONS = 12;
constexpr double convergence_threshold = 0.01; /* in log-likelihood per frame */

typedef struct {
    DescantSegmentClassifier *classifier;
    GArray *sequences[DESCANT_SEGMENT_CLASS_COUNT];
    size_t frame_counts[DESCANT_SEGMENT_CLASS_COUNT];
    GPtrArray *normalized_features; /* owns the values of @sequences, unless the variant is literal */
} DatasetBuilder;

static void add_examples(DatasetBuilder *builder, const DescantSong *song, const GArray *segments)
{
    const DescantFeature feature = builder->classifier->feature;
    DescantSequence frames = descant_feature_get_sequence(song->cepstra, feature, 0, song->cepstra->len);
    if (builder->classifier->variant != DESCANT_SEGMENT_LITERAL) {
        float *values = descant_feature_dup_normalized(song->cepstra, feature, frames.frame_count);
        g_ptr_array_add(builder->normalized_features, values);
        frames.values = values;
        frames.stride = descant_feature_get_dimensions(feature);
    }
    for (guint i = 0; i < segments->len; i++) {
        const DescantSegment segment = g_array_index(segments, DescantSegment, i);
        const DescantSequence sequence = {frames.values + segment.first * frames.stride, frames.stride,
                                          segment.count};
        g_array_append_val(builder->sequences[segment.class], sequence);
        builder->frame_counts[segment.class] += segment.count;
    }
}

static void fit_class(void *data, [[maybe_unused]] guint thread, size_t class, [[maybe_unused]] size_t end)
{
    const DatasetBuilder *builder = data;
    g_autoptr(GArray) sequences = builder->sequences[class];
    builder->classifier->trained[class] = builder->frame_counts[class] >= MIN_CLASS_FRAMES;
    if (!builder->classifier->trained[class])
        return;
    DescantHmm *hmm = &builder->classifier->models[class];
    descant_hmm_initialize(hmm, descant_feature_get_dimensions(builder->classifier->feature), sequences);
    double previous_log_likelihood = -INFINITY;
    for (int iteration = 0; iteration < MAX_REESTIMATIONS; iteration++) {
        const double log_likelihood = descant_hmm_reestimate(hmm, sequences);
        if (log_likelihood - previous_log_likelihood < convergence_threshold)
            break;
        previous_log_likelihood = log_likelihood;
    }
}

/* @labeled: (nullable). @pseudo_labels: (nullable): the segments of each song in @unlabeled. */
static void fit_classifier(DescantSegmentClassifier *classifier, const GPtrArray *labeled,
                           const GPtrArray *unlabeled, const GPtrArray *pseudo_labels)
{
    g_autoptr(GPtrArray) normalized_features = g_ptr_array_new_with_free_func(g_free);
    DatasetBuilder builder = {.classifier = classifier, .normalized_features = normalized_features};
    for (size_t class = 0; class < DESCANT_SEGMENT_CLASS_COUNT; class++)
        builder.sequences[class] = g_array_new(FALSE, FALSE, sizeof(DescantSequence));
    for (guint i = 0; labeled && i < labeled->len; i++)
        add_examples(&builder, labeled->pdata[i], ((DescantSong *)labeled->pdata[i])->segments);
    for (guint i = 0; pseudo_labels && i < pseudo_labels->len; i++)
        add_examples(&builder, unlabeled->pdata[i], pseudo_labels->pdata[i]);
    descant_parallel_for(descant_get_thread_count(), DESCANT_SEGMENT_CLASS_COUNT, 1, fit_class, &builder);
}

typedef struct {
    const DescantSegmentClassifier *classifier;
    const GPtrArray *songs;
    GPtrArray *pseudo_labels;
} LabelingJob;

static void label_song(void *data, [[maybe_unused]] guint thread, size_t index, [[maybe_unused]] size_t end)
{
    const LabelingJob *job = data;
    const DescantSong *song = job->songs->pdata[index];
    job->pseudo_labels->pdata[index] =
        descant_classify_seconds(job->classifier, song->cepstra, song->cepstra->len, 0);
}

GPtrArray *descant_label_seconds(const DescantSegmentClassifier *classifier, const GPtrArray *songs)
{
    g_return_val_if_fail(songs != nullptr, nullptr);
    GPtrArray *pseudo_labels = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_ptr_array_set_size(pseudo_labels, (int)songs->len);
    descant_parallel_for(descant_get_thread_count(), songs->len, 1, label_song,
                         &(LabelingJob){classifier, songs, pseudo_labels});
    return pseudo_labels;
}

void descant_remove_unconfident_segments(GArray *segments)
{
    g_return_if_fail(segments != nullptr);
    g_autofree float *confidences = g_new(float, segments->len);
    for (int is_vocal = 0; is_vocal <= 1; is_vocal++) {
        size_t count = 0;
        for (guint i = 0; i < segments->len; i++) {
            const DescantSegment segment = g_array_index(segments, DescantSegment, i);
            if ((segment.class != DESCANT_SEGMENT_NONVOCAL) == is_vocal)
                confidences[count++] = fminf(segment.confidence, G_MAXFLOAT);
        }
        const float median = count > 0 ? descant_compute_quantile(confidences, count, 0.5f) : 0;
        for (guint i = segments->len; i-- > 0;) {
            const DescantSegment segment = g_array_index(segments, DescantSegment, i);
            if ((segment.class != DESCANT_SEGMENT_NONVOCAL) == is_vocal && segment.confidence < median)
                g_array_remove_index(segments, i);
        }
    }
}

void descant_cotrain_classifier(const DescantCotraining *method, const GPtrArray *labeled,
                                const GPtrArray *unlabeled, DescantSegmentClassifier *classifier)
{
    g_return_if_fail(method != nullptr && unlabeled != nullptr && classifier != nullptr);
    const bool can_cotrain = method->feature_count > 1 && unlabeled->len > 0;
    classifier->feature = method->features[can_cotrain ? 0 : method->feature_count - 1];
    classifier->variant = method->variant;
    fit_classifier(classifier, labeled, unlabeled, nullptr);
    for (size_t iteration = 1; can_cotrain && iteration < method->cycle_count * method->feature_count;
         iteration++) {
        g_autoptr(GPtrArray) pseudo_labels = descant_label_seconds(classifier, unlabeled);
        for (guint i = 0; method->is_confidence_limited && i < pseudo_labels->len; i++)
            descant_remove_unconfident_segments(pseudo_labels->pdata[i]);
        classifier->feature = method->features[iteration % method->feature_count];
        fit_classifier(classifier, method->keep_labeled ? labeled : nullptr, unlabeled, pseudo_labels);
    }
}
