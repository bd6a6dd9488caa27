#include "train/songs/song_study.h"

#include <glib/gi18n-lib.h>

#include "analysis/detect/song_map.h"
#include "base/error.h"
#include "dsp/random.h"
#include "dsp/samples.h"
#include "train/songs/song_training.h"

#define VIBRATO DESCANT_FEATURE_VIBRATO
#define HARMONIC DESCANT_FEATURE_HARMONIC
#define MEL DESCANT_FEATURE_MEL

const DescantSongExperiment descant_song_experiments[DESCANT_SONG_EXPERIMENTS] = {
    {"MFCC", {.features = {MEL}, 1, true, 1}, 0.2036},
    {"OFCC vib", {.features = {VIBRATO}, 1, true, 1}, 0.191},
    {"OFCC har", {.features = {HARMONIC}, 1, true, 1}, 0.1904},
    {"TBCC", {.features = {DESCANT_FEATURE_TIMBRE}, 1, true, 1}, 0.2136},
    {"CoAL vib,har", {.features = {VIBRATO, HARMONIC}, 2, false, 1}, 0.1799},
    {"CoAL vib,har,MFCC", {.features = {VIBRATO, HARMONIC, MEL}, 3, false, 1}, 0.181},
    {"CoALL vib,har", {.features = {VIBRATO, HARMONIC}, 2, true, 1}, 0.1794},
    {"CoALL vib,har,MFCC", {.features = {VIBRATO, HARMONIC, MEL}, 3, true, 1}, 0.1705},
};

const DescantSongExperiment descant_song_extensions[DESCANT_SONG_EXTENSIONS] = {
    {"Normalized MFCC", {{MEL}, 1, true, 1, DESCANT_SEGMENT_NORMALIZED, false}, NAN},
    {"Normalized vib", {{VIBRATO}, 1, true, 1, DESCANT_SEGMENT_NORMALIZED, false}, NAN},
    {"Normalized har", {{HARMONIC}, 1, true, 1, DESCANT_SEGMENT_NORMALIZED, false}, NAN},
    {"Adapted MFCC", {{MEL}, 1, true, 1, DESCANT_SEGMENT_ADAPTED, false}, NAN},
    {"Adapted CoALL", {{VIBRATO, HARMONIC, MEL}, 3, true, 1, DESCANT_SEGMENT_ADAPTED, false}, NAN},
    {"Confident CoALL", {{VIBRATO, HARMONIC, MEL}, 3, true, 1, DESCANT_SEGMENT_ADAPTED, true}, NAN},
};

bool descant_check_song_study(const GPtrArray *training, const GPtrArray *test, GError **error)
{
    g_return_val_if_fail(training != nullptr && test != nullptr, false);
    if (training->len == 0 || test->len == 0)
        return descant_set_error(error, DESCANT_ERROR_DATA,
                                 _("the study needs labelled songs marked “train” and others marked “test”"));
    for (guint i = 0; i < test->len; i++) {
        const DescantSong *song = test->pdata[i];
        for (guint k = 0; k < training->len; k++)
            if (*song->artist && g_str_equal(song->artist, ((DescantSong *)training->pdata[k])->artist))
                return descant_set_error(error, DESCANT_ERROR_DATA,
                                         _("“%s” has songs among both the training and the test songs"),
                                         song->artist);
    }
    return descant_check_song_labels(training, error);
}

typedef struct {
    double total_s, misclassified_s;
} ErrorCounts;

/* A second is labeled as sung if more than half of it is. */
static void count_errors(ErrorCounts *counts, const DescantSong *song, const GArray *sung)
{
    for (int second = 0; second + 1 <= MIN(song->length_s, song->labels->end_s); second++) {
        const DescantSpan span = {second, second + 1};
        counts->misclassified_s += (descant_spans_compute_coverage(song->labels->sung, span) > 0.5) !=
                                   (descant_spans_compute_coverage(sung, span) > 0.5);
        counts->total_s++;
    }
}

static double compute_classifier_error_rate(const DescantSegmentClassifier *classifier,
                                            const GPtrArray *songs)
{
    g_autoptr(GPtrArray) predictions = descant_label_seconds(classifier, songs);
    ErrorCounts counts = {};
    for (guint i = 0; i < songs->len; i++) {
        const GArray *segments = predictions->pdata[i];
        g_autoptr(GArray) sung = descant_spans_new();
        for (guint second = 0; second < segments->len; second++)
            if (g_array_index(segments, DescantSegment, second).class != DESCANT_SEGMENT_NONVOCAL)
                descant_spans_append(sung, (DescantSpan){second, second + 1});
        count_errors(&counts, songs->pdata[i], sung);
    }
    return counts.misclassified_s / counts.total_s;
}

double descant_compute_song_network_error_rate(const DescantSongModel *model, const GPtrArray *songs)
{
    g_return_val_if_fail(songs != nullptr, 0);
    ErrorCounts counts = {};
    for (guint i = 0; i < songs->len; i++) {
        const DescantSong *song = songs->pdata[i];
        g_autoptr(GArray) logits = descant_song_compute_logits(song, model);
        g_autoptr(GArray) sung = descant_find_sung_spans(descant_samples_get_data(logits), logits->len);
        count_errors(&counts, song, sung);
    }
    return counts.misclassified_s / counts.total_s;
}

double descant_compute_cotraining_error_rate(const DescantCotraining *method, const GPtrArray *training,
                                             guint song_count, const GPtrArray *test)
{
    g_return_val_if_fail(training != nullptr, 0);
    const guint subset_count = song_count < training->len ? 3 : 1;
    g_autofree DescantSegmentClassifier *classifier = g_new(DescantSegmentClassifier, 1);
    double error_rate = 0;
    for (guint subset_index = 0; subset_index < subset_count; subset_index++) {
        /* Removing songs in a fixed order makes each smaller subset a subset of the larger ones. */
        DescantRandom random = {subset_index};
        g_autoptr(GPtrArray) subset = g_ptr_array_new();
        g_ptr_array_extend(subset, (GPtrArray *)training, nullptr, nullptr);
        while (subset->len > song_count)
            g_ptr_array_remove_index(subset, (guint)descant_random_draw_index(&random, subset->len));
        descant_cotrain_classifier(method, subset, test, classifier);
        error_rate += compute_classifier_error_rate(classifier, test) / subset_count;
    }
    return error_rate;
}
