#include "train/classifiers/builtin_evaluation.h"

#include <glib/gi18n-lib.h>

#include "analysis/bayes/evidence.h"
#include "analysis/bayes/prediction_smoother.h"
#include "analysis/bayes/predictor.h"

typedef struct {
    double weight, sum;
} WeightedMean;

/* Ignores a NaN @value. */
static void mean_add(WeightedMean *mean, double value, double weight)
{
    if (isnan(value))
        return;
    mean->weight += weight;
    mean->sum += weight * value;
}

static double mean_get(WeightedMean mean)
{
    return mean.weight > 0 ? mean.sum / mean.weight : NAN;
}

/* All NaN if no frame was classified. */
typedef struct {
    double singer, tone, male;
} ClipPosteriors;

/* Transposes by @pitch_ratio, then selects the frames from @min_midi to @max_midi. */
typedef struct {
    float pitch_ratio, min_midi, max_midi;
} FrameSelection;

static const FrameSelection all_frames = {1, 0, DESCANT_SINGER_MAX_MIDI};

typedef struct {
    const GArray *clips;
    DescantCrossValidation *const *models;
    ClipPosteriors *posteriors; /* of each clip's dry frames */
} Evaluator;

static const DescantVoiceClip *get_clip(const Evaluator *evaluator, guint index)
{
    return &g_array_index(evaluator->clips, DescantVoiceClip, index);
}

/* Classifies as DescantPredictor does. */
static ClipPosteriors classify_frames(const Evaluator *evaluator, guint fold, const GArray *frames,
                                      FrameSelection selection)
{
    const DescantAugmentation augmentation = {.frequency_scale = 1, .pitch_ratio = selection.pitch_ratio};
    DescantCrossValidation *const *models = evaluator->models;
    DescantEvidence evidence = {};
    WeightedMean singer_mean = {}, tone_mean = {};
    for (guint i = 0; i < frames->len; i++) {
        float feature_vector[DESCANT_FEATURE_COLUMNS];
        descant_extract_augmented_features(&augmentation, &g_array_index(frames, DescantClassifierFrame, i),
                                           feature_vector);
        if (feature_vector[DESCANT_COLUMN_PITCH] < selection.min_midi ||
            feature_vector[DESCANT_COLUMN_PITCH] >= selection.max_midi)
            continue;
        DescantWeightedPosterior gender = {}, singer = {};
        descant_weighted_posterior_add(&gender, &models[DESCANT_BUILTIN_GENDER]->fold_classifiers[fold],
                                       feature_vector, DESCANT_FEATURE_COLUMNS, 1);
        descant_evidence_add_frame(&evidence, gender.posterior[0], 1);
        descant_weighted_posterior_add_singer(
            &singer, &models[DESCANT_BUILTIN_SINGER_MALE]->fold_classifiers[fold],
            &models[DESCANT_BUILTIN_SINGER_FEMALE]->fold_classifiers[fold],
            (float)descant_evidence_get_posterior(&evidence), feature_vector, DESCANT_FEATURE_COLUMNS);
        mean_add(&singer_mean, singer.posterior[0], 1);
        mean_add(&tone_mean, singer.tone, 1);
    }
    return (ClipPosteriors){mean_get(singer_mean), mean_get(tone_mean),
                            singer_mean.weight > 0 ? descant_evidence_get_posterior(&evidence) : NAN};
}

static bool is_gender_correct(const DescantVoiceClip *clip, double male_posterior)
{
    return (male_posterior > 0.5) == (clip->gender == DESCANT_GENDER_MALE);
}

static void evaluate_group(const Evaluator *evaluator, DescantVoiceGroup group, DescantVoiceCategory category,
                           DescantBuiltinEvaluation *evaluation)
{
    constexpr float a3_midi = 57;
    constexpr float above_g5_midi = 79.5f;
    const FrameSelection selections[DESCANT_GROUP_COUNT] = {
        [DESCANT_GROUP_MEN] = all_frames,
        [DESCANT_GROUP_MEN_ABOVE_A3] = {1, a3_midi, DESCANT_SINGER_MAX_MIDI},
        [DESCANT_GROUP_WOMEN_BELOW_A3] = {1, 0, a3_midi},
        [DESCANT_GROUP_WOMEN] = all_frames,
        [DESCANT_GROUP_WOMEN_ABOVE_G5] = {category == DESCANT_VOICE_TRAINED ? 1.5f : 3, above_g5_midi,
                                          DESCANT_SINGER_MAX_MIDI},
    };
    const DescantGenderLabel gender =
        group <= DESCANT_GROUP_MEN_ABOVE_A3 ? DESCANT_GENDER_MALE : DESCANT_GENDER_FEMALE;
    WeightedMean tone = {}, accuracy = {};
    for (guint i = 0; i < evaluator->clips->len; i++) {
        const DescantVoiceClip *clip = get_clip(evaluator, i);
        if (clip->gender != gender || clip->category != category)
            continue;
        const ClipPosteriors posteriors =
            classify_frames(evaluator, clip->fold, clip->frames, selections[group]);
        mean_add(&tone, posteriors.tone, clip->weight);
        if (!isnan(posteriors.male))
            mean_add(&accuracy, is_gender_correct(clip, posteriors.male), clip->weight);
    }
    evaluation->tone[group][category] = mean_get(tone);
    evaluation->gender_accuracy[group][category] = mean_get(accuracy);
}

static void evaluate_category(const Evaluator *evaluator, DescantVoiceCategory category,
                              DescantBuiltinEvaluation *evaluation)
{
    WeightedMean score = {}, auc = {};
    for (guint i = 0; i < evaluator->clips->len; i++) {
        if (get_clip(evaluator, i)->category != category)
            continue;
        mean_add(&score, evaluator->posteriors[i].singer, get_clip(evaluator, i)->weight);
        for (guint k = 0; k < evaluator->clips->len; k++) {
            const double difference = evaluator->posteriors[k].singer - evaluator->posteriors[i].singer;
            if (get_clip(evaluator, k)->category == DESCANT_VOICE_TRAINED && !isnan(difference))
                mean_add(&auc, difference > 0,
                         get_clip(evaluator, i)->weight * get_clip(evaluator, k)->weight);
        }
    }
    evaluation->singer_score[category] = mean_get(score);
    evaluation->singer_auc[category] = mean_get(auc);
}

static void evaluate_gender_confidence(const Evaluator *evaluator, DescantBuiltinEvaluation *evaluation)
{
    WeightedMean fraction = {}, accuracy = {};
    for (guint i = 0; i < evaluator->clips->len; i++) {
        const DescantVoiceClip *clip = get_clip(evaluator, i);
        const double male = evaluator->posteriors[i].male;
        if (clip->gender == DESCANT_GENDER_UNKNOWN || clip->category == DESCANT_VOICE_SPEECH || isnan(male))
            continue;
        const bool is_confident = MAX(male, 1 - male) >= DESCANT_MIN_GENDER_CONFIDENCE;
        mean_add(&fraction, is_confident, clip->weight);
        mean_add(&accuracy, is_gender_correct(clip, male), is_confident ? clip->weight : 0);
    }
    evaluation->confident_fraction = mean_get(fraction);
    evaluation->confident_accuracy = mean_get(accuracy);
}

/* The means for other singers and for trained singers. */
typedef struct {
    WeightedMean by_class[2];
} BalancedMean;

static double balanced_mean_get(const BalancedMean *mean)
{
    WeightedMean total = {};
    for (size_t i = 0; i < G_N_ELEMENTS(mean->by_class); i++)
        mean_add(&total, mean_get(mean->by_class[i]), 1);
    return mean_get(total);
}

static DescantRoomShift evaluate_rooms(const Evaluator *evaluator)
{
    g_autoptr(GArray) room_shifts = g_array_new(FALSE, TRUE, sizeof(BalancedMean));
    BalancedMean singer_shift = {}, tone_shift = {};
    for (guint i = 0; i < evaluator->clips->len; i++) {
        const DescantVoiceClip *clip = get_clip(evaluator, i);
        const bool is_trained = clip->category == DESCANT_VOICE_TRAINED;
        for (guint k = 0; k < clip->room_count && clip->category != DESCANT_VOICE_SPEECH; k++) {
            const DescantReverberantClip *room = &clip->rooms[k];
            const ClipPosteriors posteriors =
                classify_frames(evaluator, clip->fold, room->frames, all_frames);
            const double shift = fabs(posteriors.singer - evaluator->posteriors[i].singer);
            mean_add(&singer_shift.by_class[is_trained], shift, clip->weight);
            mean_add(&tone_shift.by_class[is_trained], fabs(posteriors.tone - evaluator->posteriors[i].tone),
                     clip->weight);
            g_array_set_size(room_shifts, MAX(room_shifts->len, room->room_index + 1));
            mean_add(&g_array_index(room_shifts, BalancedMean, room->room_index).by_class[is_trained], shift,
                     clip->weight);
        }
    }
    DescantRoomShift result = {0, balanced_mean_get(&singer_shift), balanced_mean_get(&tone_shift), NAN};
    for (guint i = 0; i < room_shifts->len; i++) {
        const double shift = balanced_mean_get(&g_array_index(room_shifts, BalancedMean, i));
        result.room_count += !isnan(shift);
        result.worst_room_mean = fmax(result.worst_room_mean, shift);
    }
    return result;
}

/* Returns the means over the clips of @person whose content contains @keyword. */
static ClipPosteriors compute_person_mean(const Evaluator *evaluator, const char *person, const char *keyword)
{
    WeightedMean singer = {}, tone = {};
    for (guint i = 0; i < evaluator->clips->len; i++) {
        const DescantCorpusRow *row = get_clip(evaluator, i)->row;
        if (g_str_equal(row->person, person) && strstr(row->content, keyword)) {
            mean_add(&singer, evaluator->posteriors[i].singer, 1);
            mean_add(&tone, evaluator->posteriors[i].tone, 1);
        }
    }
    return (ClipPosteriors){mean_get(singer), mean_get(tone), NAN};
}

static DescantContrast compute_contrast(const Evaluator *evaluator, const char *name,
                                        const char *baseline_keyword, const char *comparison_keyword)
{
    g_autoptr(GHashTable) seen_persons = g_hash_table_new(g_str_hash, g_str_equal);
    WeightedMean singer_change = {}, tone_change = {};
    for (guint i = 0; i < evaluator->clips->len; i++) {
        const DescantVoiceClip *clip = get_clip(evaluator, i);
        if (clip->category != DESCANT_VOICE_TRAINED || !g_hash_table_add(seen_persons, clip->row->person))
            continue;
        const ClipPosteriors baseline = compute_person_mean(evaluator, clip->row->person, baseline_keyword),
                             comparison =
                                 compute_person_mean(evaluator, clip->row->person, comparison_keyword);
        mean_add(&singer_change, comparison.singer - baseline.singer, 1);
        mean_add(&tone_change, comparison.tone - baseline.tone, 1);
    }
    return (DescantContrast){name, (guint)singer_change.weight, mean_get(singer_change),
                             mean_get(tone_change)};
}

DescantBuiltinEvaluation descant_evaluate_builtin_models(const GArray *clips,
                                                         DescantCrossValidation *const *models)
{
    g_return_val_if_fail(clips != nullptr && models != nullptr, (DescantBuiltinEvaluation){});
    g_autofree ClipPosteriors *posteriors = g_new(ClipPosteriors, clips->len);
    const Evaluator evaluator = {clips, models, posteriors};
    for (guint i = 0; i < clips->len; i++)
        posteriors[i] = classify_frames(&evaluator, get_clip(&evaluator, i)->fold,
                                        get_clip(&evaluator, i)->frames, all_frames);

    DescantBuiltinEvaluation evaluation = {
        .room_shift = evaluate_rooms(&evaluator),
        .contrasts = {
            compute_contrast(&evaluator, N_("from “a” to “i”"), "; a;", "; i;"),
            compute_contrast(&evaluator, N_("from “a” to “u”"), "; a;", "; u;"),
            compute_contrast(&evaluator, N_("from “a” to words"), "; a;", "lyrics"),
            compute_contrast(&evaluator, N_("from soft to loud"), "piano", "forte"),
            compute_contrast(&evaluator, N_("from straight to vibrato"), "straight", "vibrato"),
        }};
    for (DescantVoiceGroup group = 0; group < DESCANT_GROUP_COUNT; group++) {
        evaluate_group(&evaluator, group, DESCANT_VOICE_TRAINED, &evaluation);
        evaluate_group(&evaluator, group, DESCANT_VOICE_UNTRAINED, &evaluation);
    }
    for (DescantVoiceCategory category = 0; category < DESCANT_VOICE_CATEGORY_COUNT; category++)
        evaluate_category(&evaluator, category, &evaluation);
    evaluate_gender_confidence(&evaluator, &evaluation);
    return evaluation;
}
