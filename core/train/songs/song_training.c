#include "train/songs/song_training.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/parallel.h"
#include "dsp/samples.h"
#include "train/songs/cotraining.h"
#include "train/songs/song_clip_pool.h"
#include "train/songs/song_trainer.h"

constexpr int MIN_LABELED_S = 20;
/* With more labeled songs, pseudo-labels increase the error of the hidden Markov models. */
constexpr guint MAX_COTRAINING_LABELED_SONGS = 3;

static const DescantSongSchedule full_schedule = {8500, 0.02f}, fine_tuning_schedule = {600, 0.002f};

bool descant_check_song_labels(const GPtrArray *songs, GError **error)
{
    g_return_val_if_fail(songs != nullptr, false);
    size_t vocal_frame_count = 0, nonvocal_frame_count = 0;
    bool any_labels = false;
    for (guint i = 0; i < songs->len; i++) {
        const DescantSong *song = songs->pdata[i];
        any_labels |= song->labels != nullptr;
        for (guint k = 0; k < song->segments->len; k++) {
            const DescantSegment segment = g_array_index(song->segments, DescantSegment, k);
            *(segment.class == DESCANT_SEGMENT_NONVOCAL ? &nonvocal_frame_count : &vocal_frame_count) +=
                segment.count;
        }
    }
    if (!any_labels)
        return descant_set_error(
            error, DESCANT_ERROR_DATA,
            _("no song has a label track; export one from Audacity beside the song, with the "
              "song’s name and the extension .txt"));
    if (MIN(vocal_frame_count, nonvocal_frame_count) < descant_seconds_to_cepstral_frame(MIN_LABELED_S))
        return descant_set_error(
            error, DESCANT_ERROR_DATA,
            _("the label tracks must cover at least %d seconds with singing and as many without"),
            MIN_LABELED_S);
    return true;
}

typedef struct {
    const DescantSongModel *model;
    const GPtrArray *songs;
} PseudoLabelJob;

/* Labels the frames of a song where the network, adapted to that song, is confident. */
static void assign_pseudo_labels(void *data, [[maybe_unused]] guint thread, size_t index,
                                 [[maybe_unused]] size_t end)
{
    constexpr float min_confident_logit = 1.5f;
    const PseudoLabelJob *job = data;
    DescantSongTrack *track = ((DescantSong *)job->songs->pdata[index])->track;
    g_autoptr(GArray) logits = descant_song_compute_logits(job->songs->pdata[index], job->model);
    for (size_t frame = 0; frame < track->frame_count; frame++) {
        const float logit = descant_samples_get_data(logits)[frame / DESCANT_SONG_STEP_FRAMES];
        track->voice_labels[frame] = fabsf(logit) < min_confident_logit ? DESCANT_VOICE_UNKNOWN
                                     : logit > 0                        ? DESCANT_VOICE_PRESENT
                                                                        : DESCANT_VOICE_ABSENT;
    }
}

static void fit_network(DescantSongNetwork *network, const GPtrArray *songs, GPtrArray *clip_pool,
                        DescantSongSchedule schedule, double training_scale, const DescantProgress *progress)
{
    g_autoptr(GPtrArray) tracks = g_ptr_array_new();
    for (guint i = 0; i < songs->len; i++)
        g_ptr_array_add(tracks, ((DescantSong *)songs->pdata[i])->track);
    g_ptr_array_extend(tracks, clip_pool, nullptr, nullptr);
    schedule.batch_count = (size_t)ceil((double)schedule.batch_count * training_scale);
    descant_song_network_fit(network, tracks, schedule, progress);
}

static size_t count_labeled_frames(const DescantSongTrack *track, DescantVoicePresence presence)
{
    size_t count = 0;
    for (size_t frame = 0; frame < track->frame_count; frame++)
        count += track->voice_labels[frame] == presence;
    return count;
}

/* Normalization removes the differences between songs, so it requires both classes within a song. Returns
 * whether songs with both classes hold most of the labeled time. */
static bool can_normalize_songs(const GPtrArray *labeled)
{
    constexpr double min_class_fraction = 0.1;
    size_t mixed_frame_count = 0, total_frame_count = 0;
    for (guint i = 0; i < labeled->len; i++) {
        const DescantSong *song = labeled->pdata[i];
        const size_t vocal_count = count_labeled_frames(song->track, DESCANT_VOICE_PRESENT),
                     nonvocal_count = count_labeled_frames(song->track, DESCANT_VOICE_ABSENT),
                     count = vocal_count + nonvocal_count;
        if (song->length_s >= DESCANT_MIN_ADAPTATION_S &&
            (double)MIN(vocal_count, nonvocal_count) >= min_class_fraction * (double)count)
            mixed_frame_count += count;
        total_frame_count += count;
    }
    return 2 * mixed_frame_count > total_frame_count;
}

static void fit_hmm_classifiers(DescantSongModel *model, const GPtrArray *labeled, const GPtrArray *unlabeled)
{
    static const DescantCotraining supervised_method = {.features = {DESCANT_FEATURE_MEL},
                                                        .feature_count = 1};
    static const DescantCotraining cotraining_method = {
        .features = {DESCANT_FEATURE_VIBRATO, DESCANT_FEATURE_HARMONIC, DESCANT_FEATURE_MEL},
        .feature_count = 3,
        .keep_labeled = true,
        .cycle_count = 1,
        .is_confidence_limited = true};
    DescantCotraining method =
        labeled->len <= MAX_COTRAINING_LABELED_SONGS ? cotraining_method : supervised_method;
    descant_cotrain_classifier(&method, labeled, unlabeled, &model->hmm_classifier);
    g_clear_pointer(&model->adapted_hmm_classifier, g_free);
    if (!can_normalize_songs(labeled))
        return;
    method.variant = DESCANT_SEGMENT_ADAPTED;
    model->adapted_hmm_classifier = g_new(DescantSegmentClassifier, 1);
    descant_cotrain_classifier(&method, labeled, unlabeled, model->adapted_hmm_classifier);
}

/* Returns the fraction of the frames labeled as sung that @model detects. */
static double compute_recall(const DescantSongModel *model, const GPtrArray *labeled)
{
    size_t detected_count = 0, vocal_count = 0;
    for (guint i = 0; i < labeled->len; i++) {
        const DescantSongTrack *track = ((DescantSong *)labeled->pdata[i])->track;
        g_autoptr(GArray) logits = descant_song_compute_logits(labeled->pdata[i], model);
        for (size_t frame = 0; frame < track->frame_count; frame++)
            detected_count += track->voice_labels[frame] == DESCANT_VOICE_PRESENT &&
                              descant_samples_get_data(logits)[frame / DESCANT_SONG_STEP_FRAMES] > 0;
        vocal_count += count_labeled_frames(track, DESCANT_VOICE_PRESENT);
    }
    return (double)detected_count / (double)vocal_count;
}

/* Adds the built-in network as the speech network, unless the labels mark speech as sung. */
static void add_speech_network(DescantSongModel *model, const GPtrArray *labeled)
{
    constexpr double max_recall_loss = 0.2;
    const double unconstrained_recall = compute_recall(model, labeled);
    g_autoptr(DescantSongModel) builtin_model = descant_song_model_load_builtin();
    model->speech_network = g_steal_pointer(&builtin_model->network);
    if (compute_recall(model, labeled) < unconstrained_recall - max_recall_loss)
        g_clear_pointer(&model->speech_network, descant_song_network_free);
}

DescantSongModel *descant_train_song_model(const GPtrArray *songs, const GPtrArray *corpus,
                                           double training_scale, const DescantProgress *progress,
                                           GError **error)
{
    g_return_val_if_fail(songs != nullptr, nullptr);
    if (!descant_check_song_labels(songs, error))
        return nullptr;
    g_autoptr(GPtrArray) labeled = g_ptr_array_new(), unlabeled = g_ptr_array_new();
    for (guint i = 0; i < songs->len; i++)
        g_ptr_array_add(((DescantSong *)songs->pdata[i])->labels ? labeled : unlabeled, songs->pdata[i]);

    descant_progress_report(progress, _("Preparing other sounds"), 0);
    g_autoptr(GPtrArray) clip_pool = g_ptr_array_new_with_free_func((GDestroyNotify)descant_song_track_free);
    if (corpus && !descant_song_clip_pool_add_recorded(clip_pool, corpus, error))
        return nullptr;
    descant_song_clip_pool_add_synthetic(clip_pool, (size_t)ceil(8 * MIN(training_scale, 1)));

    DescantSongModel *model = corpus ? g_new0(DescantSongModel, 1) : descant_song_model_load_builtin();
    descant_progress_report(progress, _("Fitting the hidden Markov models"), 0);
    fit_hmm_classifiers(model, labeled, unlabeled);

    /* A fine-tuned model keeps the built-in fusion classifier, which was trained on more songs. */
    if (corpus) {
        model->fusion_classifier = g_memdup2(model->adapted_hmm_classifier, sizeof *model->fusion_classifier);
        model->network = descant_song_network_new_random(1);
    }
    fit_network(model->network, labeled, clip_pool, corpus ? full_schedule : fine_tuning_schedule,
                training_scale, progress);
    if (!corpus)
        add_speech_network(model, labeled);
    if (unlabeled->len > 0) {
        descant_parallel_for(descant_get_thread_count(), unlabeled->len, 1, assign_pseudo_labels,
                             &(PseudoLabelJob){model, unlabeled});
        fit_network(model->network, songs, clip_pool, fine_tuning_schedule, training_scale, progress);
    }
    return model;
}
