#include "train/classifiers/user_model.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "train/classifiers/clip_frames.h"
#include "train/data/corpus.h"
#include "train/data/folds.h"

constexpr int MIN_CLIP_FRAMES = 3;
constexpr int MIN_CLASS_S = 5;
constexpr int MAX_FOLDS = 8;
constexpr int SEQUENCES_PER_CLASS = 800;
constexpr int MIN_PERSONS_FOR_TWO_GAUSSIANS = 8;

/* One person's clips in one class: each recording's frames, dry and reverberant. */
typedef struct {
    const char *person;
    guint class_index, fold;
    GPtrArray *clips; /* (owned) (element-type GArray) */
} ClipGroup;

static void clip_group_clear(void *group)
{
    g_ptr_array_unref(((ClipGroup *)group)->clips);
}

void descant_user_model_result_free(DescantUserModelResult *result)
{
    g_clear_pointer(&result->model, descant_model_free);
    g_ptr_array_unref(result->unvoiced_paths);
    g_free(result);
}

static ClipGroup *find_or_add_group(GArray *groups, const DescantManifestEntry *entry)
{
    for (guint i = 0; i < groups->len; i++) {
        ClipGroup *group = &g_array_index(groups, ClipGroup, i);
        if (group->class_index == entry->class_index && g_str_equal(group->person, entry->person))
            return group;
    }
    const ClipGroup group = {entry->person, entry->class_index, 0,
                             g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    g_array_append_val(groups, group);
    return &g_array_index(groups, ClipGroup, groups->len - 1);
}

typedef struct {
    GArray *dry, *reverberant; /* (owned) (nullable) (element-type DescantClassifierFrame) */
} ClipFrames;

static void analyze_clip(void *data, size_t index, GArray *samples)
{
    ClipFrames *clip_frames = (ClipFrames *)data + index;
    clip_frames->dry = descant_collect_frames(samples);
    descant_simulate_room(samples, &(DescantRandom){index});
    clip_frames->reverberant = descant_collect_frames(samples);
}

static bool load_clip_groups(const DescantManifest *manifest, GArray *groups, DescantUserModelResult *result,
                             const DescantProgress *progress, GError **error)
{
    const guint entry_count = manifest->entries->len;
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < entry_count; i++) {
        const DescantCorpusRow row = {.path = g_array_index(manifest->entries, DescantManifestEntry, i).path};
        g_ptr_array_add(rows, g_memdup2(&row, sizeof row));
    }
    g_autofree ClipFrames *clip_frames = g_new0(ClipFrames, entry_count);
    const bool succeeded =
        descant_corpus_visit(rows, DESCANT_USER_MODEL_MAX_CLIP_S, analyze_clip, clip_frames, progress, error);
    for (guint i = 0; i < entry_count; i++) {
        const DescantManifestEntry *entry = &g_array_index(manifest->entries, DescantManifestEntry, i);
        g_autoptr(GArray) dry = clip_frames[i].dry, reverberant = clip_frames[i].reverberant;
        if (!dry || dry->len < MIN_CLIP_FRAMES) {
            g_ptr_array_add(result->unvoiced_paths, g_strdup(entry->path));
            continue;
        }
        ClipGroup *group = find_or_add_group(groups, entry);
        result->person_counts[entry->class_index] += group->clips->len == 0;
        result->voiced_s[entry->class_index] +=
            descant_frame_index_to_seconds((gint64)dry->len * DESCANT_CLASSIFIER_FRAME_HOPS);
        g_ptr_array_add(group->clips, g_steal_pointer(&dry));
        if (reverberant->len >= MIN_CLIP_FRAMES)
            g_ptr_array_add(group->clips, g_steal_pointer(&reverberant));
    }
    return succeeded;
}

static bool check_data_sufficiency(const DescantManifest *manifest, const GArray *groups,
                                   const DescantUserModelResult *result, GError **error)
{
    for (guint c = 0; c < manifest->class_names->len; c++) {
        if (result->voiced_s[c] < MIN_CLASS_S)
            return descant_set_error(
                error, DESCANT_ERROR_DATA,
                _("the class “%s” has only %.1f s of singing; each class needs at least %d "
                  "s, and a minute is better"),
                (const char *)manifest->class_names->pdata[c], result->voiced_s[c], MIN_CLASS_S);
    }
    for (guint i = 0; i < groups->len; i++) {
        const ClipGroup *group = &g_array_index(groups, ClipGroup, i);
        if (result->person_counts[group->class_index] == 1)
            return descant_set_error(
                error, DESCANT_ERROR_DATA,
                _("all of the class “%s” is by one person (“%s”), so a model would learn that person and not "
                  "the class; each class needs at least two people, named as --help says"),
                (const char *)manifest->class_names->pdata[group->class_index], group->person);
    }
    return true;
}

/* Every class must span at least two folds. Returns the fold count, or 0 if that is impossible. */
static guint assign_folds(GArray *groups, guint class_count)
{
    for (guint fold_count = MAX_FOLDS; fold_count >= 2; fold_count--) {
        g_autoptr(DescantFoldAssigner) assigner = descant_fold_assigner_new(fold_count);
        guint class_fold_masks[DESCANT_MAX_CLASSES] = {}, used_fold_count = 0;
        /* All classes share one round-robin group, so that with few persons each gets a separate fold. */
        for (guint c = 0; c < class_count; c++) {
            for (guint i = 0; i < groups->len; i++) {
                ClipGroup *group = &g_array_index(groups, ClipGroup, i);
                if (group->class_index != c)
                    continue;
                group->fold = descant_fold_assigner_get_fold(assigner, group->person, 0);
                class_fold_masks[c] |= 1u << group->fold;
                used_fold_count = MAX(used_fold_count, group->fold + 1);
            }
        }
        bool all_span_two_folds = true;
        for (guint c = 0; c < class_count; c++)
            all_span_two_folds &= (class_fold_masks[c] & (class_fold_masks[c] - 1)) != 0;
        if (all_span_two_folds)
            return used_fold_count;
    }
    return 0;
}

/* Persons are weighted equally, regardless of their recorded duration. Returns: (transfer full) */
static DescantExamples *sample_examples(const GArray *groups, guint class_count, const guint *person_counts)
{
    DescantExamples *examples = descant_examples_new(class_count, DESCANT_FEATURE_COLUMNS);
    DescantRandom random = {1};
    for (guint i = 0; i < groups->len; i++) {
        const ClipGroup *group = &g_array_index(groups, ClipGroup, i);
        for (guint sequence = 0; sequence * person_counts[group->class_index] < SEQUENCES_PER_CLASS;
             sequence++) {
            const GArray *frames = group->clips->pdata[descant_random_draw_index(&random, group->clips->len)];
            DescantAugmentation augmentation;
            descant_augmentation_init(&augmentation, &random);
            descant_add_example_sequence(examples, (DescantExampleLabel){group->class_index, group->fold, 0},
                                         frames, descant_random_draw_index(&random, frames->len),
                                         &augmentation);
        }
    }
    return examples;
}

DescantUserModelResult *descant_train_user_model(const DescantManifest *manifest, const char *title,
                                                 guint input_count, const DescantProgress *progress,
                                                 GError **error)
{
    g_return_val_if_fail(manifest != nullptr, nullptr);
    const guint class_count = manifest->class_names->len;
    if (class_count < 2) {
        descant_set_error(
            error, DESCANT_ERROR_DATA,
            _("a model needs recordings of at least two classes: a subfolder for each, or two names "
              "in the “class” column"));
        return nullptr;
    }
    g_autoptr(DescantUserModelResult) result = g_new0(DescantUserModelResult, 1);
    result->unvoiced_paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(ClipGroup));
    g_array_set_clear_func(groups, clip_group_clear);
    if (!load_clip_groups(manifest, groups, result, progress, error) ||
        !check_data_sufficiency(manifest, groups, result, error))
        return nullptr;
    const guint fold_count = assign_folds(groups, class_count);
    if (fold_count == 0) {
        descant_set_error(
            error, DESCANT_ERROR_DATA,
            _("the people cannot be split so that every class is tested on strangers; add people to "
              "the smallest classes"));
        return nullptr;
    }

    descant_progress_report(progress, _("Choosing frequencies"), 0);
    guint min_person_count = G_MAXUINT;
    const char *class_names[DESCANT_MAX_CLASSES + 1] = {nullptr};
    for (guint c = 0; c < class_count; c++) {
        min_person_count = MIN(min_person_count, result->person_counts[c]);
        class_names[c] = manifest->class_names->pdata[c];
    }
    const DescantClassifierConfig config = {
        {.gaussians_per_class = min_person_count >= MIN_PERSONS_FOR_TWO_GAUSSIANS ? 2 : 1,
         .pooling = 0.5f,
         .ridge = 1},
        .first_column = 0,
        .end_column = DESCANT_FEATURE_COLUMNS,
        .selected_count = input_count,
        .sharpness_scale = 1};
    g_autoptr(DescantExamples) examples = sample_examples(groups, class_count, result->person_counts);
    g_autofree DescantCrossValidation *validation =
        descant_cross_validate_classifier(examples, fold_count, &config);
    result->counts = validation->counts;
    result->model = descant_model_new(title, class_names, false);
    result->model->classifier = validation->full_classifier;
    return g_steal_pointer(&result);
}
