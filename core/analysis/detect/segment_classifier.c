#include "analysis/detect/segment_classifier.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/detect/segment_adapter.h"
#include "base/error.h"

static const char *const feature_names[] = {"vibrato", "harmonic", "mel", "timbre"};

const char *descant_segment_class_get_name(DescantSegmentClass class)
{
    static const char *const names[DESCANT_SEGMENT_CLASS_COUNT] = {
        "nonvocal", "male_slow", "male_medium", "male_fast", "female_slow", "female_medium", "female_fast"};
    return names[class];
}

/* Returns the log-likelihood per frame of the best vocal class minus that of the nonvocal class.
 * @vocal_class: (out): that class, or DESCANT_SEGMENT_NONVOCAL if no vocal class is trained. */
static float compute_margin(const DescantSegmentClassifier *classifier, DescantSequence sequence,
                            DescantSegmentClass *vocal_class)
{
    double nonvocal_log_likelihood = -INFINITY, vocal_log_likelihood = -INFINITY;
    *vocal_class = DESCANT_SEGMENT_NONVOCAL;
    for (DescantSegmentClass class = 0; class < DESCANT_SEGMENT_CLASS_COUNT; class++) {
        if (!classifier->trained[class])
            continue;
        const double log_likelihood =
            descant_hmm_compute_log_likelihood(&classifier->models[class], sequence, nullptr);
        if (class == DESCANT_SEGMENT_NONVOCAL) {
            nonvocal_log_likelihood = fmax(log_likelihood, -INFINITY); /* replaces NaN */
        } else if (log_likelihood > vocal_log_likelihood) {
            vocal_log_likelihood = log_likelihood;
            *vocal_class = class;
        }
    }
    return *vocal_class == DESCANT_SEGMENT_NONVOCAL
               ? -INFINITY
               : (float)((vocal_log_likelihood - nonvocal_log_likelihood) / (double)sequence.frame_count);
}

GArray *descant_classify_seconds(const DescantSegmentClassifier *classifier, const GArray *rows,
                                 size_t frame_count, guint start_s)
{
    g_return_val_if_fail(classifier != nullptr && rows != nullptr, nullptr);
    g_return_val_if_fail(frame_count > 0 && frame_count <= rows->len, nullptr);
    const size_t max_second_count = frame_count / descant_seconds_to_cepstral_frame(1) + 2;
    g_autofree size_t *boundaries = g_new0(size_t, max_second_count + 1);
    g_autofree float *margins = g_new(float, max_second_count);
    g_autofree float *normalized =
        classifier->variant == DESCANT_SEGMENT_LITERAL
            ? nullptr
            : descant_feature_dup_normalized(rows, classifier->feature, frame_count);
    const size_t dimensions = descant_feature_get_dimensions(classifier->feature);

    GArray *segments = g_array_new(FALSE, FALSE, sizeof(DescantSegment));
    for (guint i = 0; boundaries[i] < frame_count; i++) {
        const size_t end =
            descant_seconds_to_cepstral_frame(start_s + i + 1) - descant_seconds_to_cepstral_frame(start_s);
        boundaries[i + 1] = MIN(end, frame_count);
        DescantSegment segment = {.first = boundaries[i], .count = boundaries[i + 1] - boundaries[i]};
        const DescantSequence sequence =
            normalized
                ? (DescantSequence){normalized + segment.first * dimensions, dimensions, segment.count}
                : descant_feature_get_sequence(rows, classifier->feature, segment.first, segment.count);
        margins[i] = compute_margin(classifier, sequence, &segment.class);
        g_array_append_val(segments, segment);
    }
    if (classifier->variant == DESCANT_SEGMENT_ADAPTED)
        descant_adapt_segment_margins(rows, boundaries, segments->len, margins);
    for (guint i = 0; i < segments->len; i++) {
        DescantSegment *segment = &g_array_index(segments, DescantSegment, i);
        segment->class = margins[i] > 0 ? segment->class : DESCANT_SEGMENT_NONVOCAL;
        segment->confidence = fabsf(margins[i]);
    }
    return segments;
}

bool descant_segment_classifier_read(DescantSegmentClassifier *classifier, JsonObject *object, GError **error)
{
    g_return_val_if_fail(classifier != nullptr, false);
    const char *name = descant_json_get_string(object, "feature", error);
    if (!name)
        return false;
    classifier->feature = 0;
    while (!g_str_equal(name, feature_names[classifier->feature]))
        if (++classifier->feature == G_N_ELEMENTS(feature_names))
            return descant_set_error(error, DESCANT_ERROR_FORMAT, _("it names an unknown feature"));

    for (DescantSegmentClass class = 0; class < DESCANT_SEGMENT_CLASS_COUNT; class++) {
        name = descant_segment_class_get_name(class);
        classifier->trained[class] = json_object_has_member(object, name);
        if (!classifier->trained[class])
            continue;
        JsonObject *model = descant_json_get_object(object, name, error);
        if (!model || !descant_hmm_read(&classifier->models[class], model,
                                        descant_feature_get_dimensions(classifier->feature), error))
            return false;
    }
    return true;
}

void descant_segment_classifier_write(const DescantSegmentClassifier *classifier, JsonObject *object)
{
    g_return_if_fail(classifier != nullptr);
    json_object_set_string_member(object, "feature", feature_names[classifier->feature]);
    for (DescantSegmentClass class = 0; class < DESCANT_SEGMENT_CLASS_COUNT; class++) {
        if (!classifier->trained[class])
            continue;
        JsonObject *model = json_object_new();
        descant_hmm_write(&classifier->models[class], model);
        json_object_set_object_member(object, descant_segment_class_get_name(class), model);
    }
}
