#include "train/data/clip_bank.h"

#include <glib/gi18n-lib.h>

#include "analysis/analysis_buffer.h"
#include "analysis/detect/label_track.h"
#include "audio/decoder.h"
#include "base/error.h"
#include "base/parallel.h"
#include "train/data/augment.h"
#include "train/data/folds.h"
#include "train/data/pitch_labels.h"

constexpr int MAX_CLIP_S = 240;
constexpr int MIN_SEGMENT_S = 2;
/* The sampling weight is the clip's length up to this limit, so that long clips do not dominate. */
constexpr int FULL_WEIGHT_FRAMES = 800;

typedef struct {
    const DescantCorpusRow *row;
    GPtrArray *clips[DESCANT_CLIP_CATEGORY_COUNT]; /* (element-type DescantLabeledClip) */
    GError *error;
} RowJob;

static DescantClipCategory get_row_category(const DescantCorpusRow *row)
{
    static const char *const kinds[DESCANT_CLIP_CATEGORY_COUNT] = {"",      "voice", "speech", "instrument",
                                                                   "noise", "",      "song",   "room"};
    if (g_str_equal(row->kind, "voice") && g_str_equal(row->singer, "trained"))
        return DESCANT_CLIP_CATEGORY_SINGING;
    DescantClipCategory category = DESCANT_CLIP_CATEGORY_VOWELS;
    while (category < DESCANT_CLIP_CATEGORY_COUNT &&
           (!*row->kind || !g_str_equal(row->kind, kinds[category])))
        category++;
    return category;
}

/* @samples: (transfer full) */
static void add_clip(RowJob *job, DescantClipCategory category, GArray *samples)
{
    DescantLabeledClip *clip;
    if (category < DESCANT_CLIP_CATEGORY_NOISES) {
        clip = descant_label_pitch(samples);
    } else {
        clip = descant_labeled_clip_new(samples->len / DESCANT_HOP_SAMPLES);
        memcpy(clip->samples->data, samples->data, clip->samples->len * sizeof(float));
    }
    g_array_unref(samples);
    if (!job->clips[category])
        job->clips[category] = g_ptr_array_new();
    g_ptr_array_add(job->clips[category], clip);
}

/* Trims both ends of @span, because labels are inexact and a voice reverberates. */
static void add_segment(RowJob *job, DescantClipCategory category, const GArray *samples, DescantSpan span)
{
    const double start_s = span.start_s + 0.2,
                 end_s = MIN(span.end_s - 0.1, descant_samples_to_seconds(samples->len));
    if (end_s - start_s >= MIN_SEGMENT_S)
        add_clip(job, category,
                 descant_samples_copy_range(samples, descant_seconds_to_samples(start_s),
                                            descant_seconds_to_samples(end_s - start_s)));
}

static void add_song_segments(RowJob *job, const GArray *samples)
{
    g_autoptr(DescantLabelTrack) labels = descant_label_track_load(job->row->labels_path, &job->error);
    if (!labels)
        return;
    double rest_start_s = 0;
    for (guint i = 0; i < labels->sung->len; i++) {
        const DescantSpan sung = g_array_index(labels->sung, DescantSpan, i);
        add_segment(job, DESCANT_CLIP_CATEGORY_BACKING, samples, (DescantSpan){rest_start_s, sung.start_s});
        add_segment(job, DESCANT_CLIP_CATEGORY_SONGS, samples, sung);
        rest_start_s = sung.end_s;
    }
    add_segment(job, DESCANT_CLIP_CATEGORY_BACKING, samples, (DescantSpan){rest_start_s, labels->end_s});
}

static void load_row(void *data, [[maybe_unused]] guint thread, size_t index, [[maybe_unused]] size_t end)
{
    RowJob *job = (RowJob *)data + index;
    const DescantClipCategory category = get_row_category(job->row);
    if (category == DESCANT_CLIP_CATEGORY_COUNT || !g_str_equal(job->row->use, "train") ||
        (category == DESCANT_CLIP_CATEGORY_SONGS && !*job->row->labels_path))
        return;
    g_autoptr(GArray) samples = descant_decode_file(job->row->path, MAX_CLIP_S, &job->error);
    if (samples && category == DESCANT_CLIP_CATEGORY_SONGS)
        add_song_segments(job, samples);
    else if (samples)
        add_clip(job, category,
                 category == DESCANT_CLIP_CATEGORY_ROOMS ? descant_extract_room_response(samples)
                                                         : g_steal_pointer(&samples));
    g_prefix_error(&job->error, "%s: ", job->row->path);
}

static void entry_free(void *data)
{
    DescantBankEntry *entry = data;
    descant_labeled_clip_free(entry->clip);
    g_free(entry);
}

static const char *get_fold_group(const DescantCorpusRow *row)
{
    return *row->person ? row->person : g_str_equal(row->kind, "room") ? row->path : row->content;
}

/* Returns whether the entries span at least two folds. */
static bool collect_entries(GPtrArray *entries, DescantClipCategory category, RowJob *jobs, size_t job_count,
                            DescantFoldAssigner *assigner)
{
    guint fold_mask = 0;
    for (size_t i = 0; i < job_count; i++) {
        g_autoptr(GPtrArray) clips = jobs[i].clips[category];
        for (guint k = 0; clips && k < clips->len; k++) {
            const DescantBankEntry entry = {
                clips->pdata[k],
                descant_fold_assigner_get_fold(assigner, get_fold_group(jobs[i].row), category), jobs[i].row};
            fold_mask |= 1u << entry.fold;
            g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
        }
    }
    return (fold_mask & (fold_mask - 1)) != 0;
}

DescantClipBank *descant_clip_bank_load(const char *corpus_directory, GError **error)
{
    g_return_val_if_fail(corpus_directory != nullptr, nullptr);
    g_autoptr(GPtrArray) corpus = descant_corpus_load(corpus_directory, error);
    if (!corpus)
        return nullptr;
    g_autofree RowJob *jobs = g_new0(RowJob, corpus->len);
    for (guint i = 0; i < corpus->len; i++)
        jobs[i].row = corpus->pdata[i];
    descant_parallel_for(descant_get_thread_count(), corpus->len, 1, load_row, jobs);

    bool failed = false, complete = true;
    for (guint i = 0; i < corpus->len; i++) {
        if (jobs[i].error)
            g_propagate_error(failed ? nullptr : error, jobs[i].error);
        failed |= jobs[i].error != nullptr;
    }
    g_autoptr(DescantClipBank) bank = g_new0(DescantClipBank, 1);
    bank->held_out_fold = -1;
    bank->corpus = g_ptr_array_ref(corpus);
    g_autoptr(DescantFoldAssigner) assigner = descant_fold_assigner_new(DESCANT_BANK_FOLDS);
    for (DescantClipCategory category = 0; category < DESCANT_CLIP_CATEGORY_COUNT; category++) {
        bank->categories[category] = g_ptr_array_new_with_free_func(entry_free);
        complete &= collect_entries(bank->categories[category], category, jobs, corpus->len, assigner);
    }
    if (!failed && !complete)
        descant_set_error(
            error, DESCANT_ERROR_DATA,
            _("the corpus needs “train” rows from two sources or more of each kind: trained and other "
              "voices, speech, instruments, noise, labelled songs and rooms"));
    return failed || !complete ? nullptr : g_steal_pointer(&bank);
}

void descant_clip_bank_free(DescantClipBank *bank)
{
    for (DescantClipCategory category = 0; category < DESCANT_CLIP_CATEGORY_COUNT; category++)
        g_ptr_array_unref(bank->categories[category]);
    g_ptr_array_unref(bank->corpus);
    g_free(bank);
}

static size_t get_full_weight_frames(DescantClipCategory category)
{
    return category == DESCANT_CLIP_CATEGORY_INSTRUMENTS || category == DESCANT_CLIP_CATEGORY_BACKING
               ? 4 * FULL_WEIGHT_FRAMES
               : FULL_WEIGHT_FRAMES;
}

double descant_bank_entry_get_weight(const DescantBankEntry *entry, DescantClipCategory category)
{
    g_return_val_if_fail(entry != nullptr, 0);
    return MIN((entry->clip->f0_hz->len + 1.0) / (double)get_full_weight_frames(category), 1);
}

const DescantLabeledClip *descant_clip_bank_sample_clip(const DescantClipBank *bank,
                                                        DescantClipCategory category, DescantRandom *random)
{
    g_return_val_if_fail(bank != nullptr, nullptr);
    const GPtrArray *entries = bank->categories[category];
    const size_t full_weight_frames = get_full_weight_frames(category);
    for (;;) {
        const DescantBankEntry *entry = entries->pdata[descant_random_draw_index(random, entries->len)];
        if ((int)entry->fold != bank->held_out_fold &&
            descant_random_draw_index(random, full_weight_frames) <= entry->clip->f0_hz->len)
            return entry->clip;
    }
}
