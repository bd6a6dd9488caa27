#include "train/classifiers/voice_clips.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "music/note_names.h"
#include "train/data/augment.h"
#include "train/data/augmentation_policy.h"
#include "train/data/folds.h"

constexpr int MAX_CLIP_S = 12;
constexpr int MIN_FRAMES = 4;
constexpr int SCALE_FRAME_STEP = 8;

typedef struct {
    GArray *clips;
    const GPtrArray *room_responses; /* a room's fold is its index modulo DESCANT_VOICE_FOLDS */
} LoadJob;

typedef struct {
    DescantVoiceClip *clip;
    DescantRandom random;
} AnalysisState;

/* Shifting the tonic is equivalent to resampling the voice, so one frame gives an example of every degree. */
static void on_frame(void *data, const DescantAnalysisBuffer *buffer, gint64 frame, const float *power)
{
    AnalysisState *state = data;
    DescantVoiceClip *clip = state->clip;
    DescantClassifierFrame measured;
    descant_classifier_frame_measure(buffer, frame, power, &measured);
    g_array_append_val(clip->frames, measured);
    if (clip->category == DESCANT_VOICE_SPEECH || frame % SCALE_FRAME_STEP != SCALE_FRAME_STEP - 1)
        return;
    const float center_hz = descant_classifier_frame_get_center_hz(buffer, frame),
                radius = DESCANT_SCALE_TOLERANCE_CENTS / 100.0f;
    for (guint degree = 0; degree < DESCANT_SCALE_DEGREES; degree++) {
        const float semitones = (float)descant_major_degree_to_semitones(degree) +
                                descant_random_draw_uniform(&state->random, -radius, radius);
        float feature_vector[DESCANT_FEATURE_COLUMNS];
        descant_extract_scale_features(power, center_hz, center_hz / exp2f(semitones / 12), feature_vector);
        g_array_append_vals(clip->scale_feature_vectors, feature_vector, DESCANT_FEATURE_COLUMNS);
    }
}

static void add_room(DescantVoiceClip *clip, const GArray *dry_samples, const GPtrArray *room_responses,
                     DescantRandom *random)
{
    static const DescantAugmentationPolicy noise_policy = {
        .noise = {.probability = 1, .snr_db = {35, 55}, .corner_hz = {200, 10000}}};
    const guint fold_room_count = (room_responses->len - 1 - clip->fold) / DESCANT_VOICE_FOLDS + 1,
                room_index = clip->fold +
                             DESCANT_VOICE_FOLDS * (guint)descant_random_draw_index(random, fold_room_count);
    g_autoptr(GArray) samples = descant_samples_copy_range(dry_samples, 0, dry_samples->len);
    descant_add_reverb(samples, room_responses->pdata[room_index], 0);
    descant_augment_samples(samples, &noise_policy, nullptr, random);
    descant_set_level(samples, -30);
    g_autoptr(GArray) frames = descant_collect_frames(samples);
    if (frames->len >= MIN_FRAMES)
        clip->rooms[clip->room_count++] = (DescantReverberantClip){room_index, g_steal_pointer(&frames)};
}

static void analyze_clip(void *data, size_t index, GArray *samples)
{
    const LoadJob *job = data;
    DescantVoiceClip *clip = &g_array_index(job->clips, DescantVoiceClip, index);
    AnalysisState state = {clip, {index}};
    clip->frames = g_array_new(FALSE, FALSE, sizeof(DescantClassifierFrame));
    clip->scale_feature_vectors = g_array_new(FALSE, FALSE, sizeof(float));
    descant_visit_frames(samples,
                         clip->category == DESCANT_VOICE_SPEECH ? DESCANT_STAGE_PITCH : DESCANT_STAGE_METRICS,
                         on_frame, &state);
    /* The trained singers are few, so each of their clips is reused in more rooms. */
    const guint room_count = clip->category == DESCANT_VOICE_TRAINED ? DESCANT_MAX_CLIP_ROOMS : 1;
    for (guint i = 0; i < room_count && clip->frames->len >= MIN_FRAMES; i++)
        add_room(clip, samples, job->room_responses, &state.random);
}

static void clip_clear(void *data)
{
    DescantVoiceClip *clip = data;
    g_clear_pointer(&clip->frames, g_array_unref);
    for (guint i = 0; i < clip->room_count; i++)
        g_array_unref(clip->rooms[i].frames);
    g_clear_pointer(&clip->scale_feature_vectors, g_array_unref);
}

static GPtrArray *load_room_responses(const GPtrArray *corpus, GError **error)
{
    g_autoptr(GPtrArray) rows = descant_corpus_select(corpus, "room", "train");
    GPtrArray *room_responses = descant_corpus_decode(rows, MAX_CLIP_S, error);
    for (guint i = 0; room_responses && i < room_responses->len; i++) {
        g_autoptr(GArray) response = room_responses->pdata[i];
        room_responses->pdata[i] = descant_extract_room_response(response);
    }
    DescantRandom random = {1};
    while (room_responses && room_responses->len < DESCANT_VOICE_FOLDS)
        g_ptr_array_add(room_responses, descant_synthesize_room_response(
                                            &random, descant_random_draw_log_uniform(&random, 0.25f, 1.2f)));
    return room_responses;
}

/* A person's total weight increases with their frame count, but saturates at 1. */
static void assign_weights(GArray *clips)
{
    constexpr float half_weight_frames = 40;
    for (guint i = 0; i < clips->len; i++) {
        DescantVoiceClip *clip = &g_array_index(clips, DescantVoiceClip, i);
        float person_frame_count = 0;
        for (guint k = 0; k < clips->len; k++) {
            const DescantVoiceClip *other = &g_array_index(clips, DescantVoiceClip, k);
            if (g_str_equal(other->row->person, clip->row->person))
                person_frame_count += (float)other->frames->len;
        }
        clip->weight = (float)clip->frames->len / (person_frame_count + half_weight_frames);
    }
}

static bool check_data_sufficiency(const GArray *clips, GError **error)
{
    guint fold_masks[2][2] = {};
    for (guint i = 0; i < clips->len; i++) {
        const DescantVoiceClip *clip = &g_array_index(clips, DescantVoiceClip, i);
        if (clip->gender != DESCANT_GENDER_UNKNOWN && clip->category <= DESCANT_VOICE_UNTRAINED)
            fold_masks[clip->gender][clip->category] |= 1u << clip->fold;
    }
    return (fold_masks[0][0] & fold_masks[0][1] & fold_masks[1][0] & fold_masks[1][1]) ==
               (1u << DESCANT_VOICE_FOLDS) - 1 ||
           descant_set_error(
               error, DESCANT_ERROR_DATA,
               _("the rows marked “train” need the singing of at least %d men and %d women, both "
                 "trained and untrained"),
               DESCANT_VOICE_FOLDS, DESCANT_VOICE_FOLDS);
}

static DescantVoiceCategory get_category(const DescantCorpusRow *row)
{
    if (g_str_equal(row->kind, "speech"))
        return DESCANT_VOICE_SPEECH;
    if (g_str_equal(row->singer, "trained"))
        return DESCANT_VOICE_TRAINED;
    if (g_str_equal(row->singer, "untrained"))
        return DESCANT_VOICE_UNTRAINED;
    return g_regex_match_simple("lyrics|syllables|phrase", row->content, 0, 0) ? DESCANT_VOICE_AMATEUR_SONG
                                                                               : DESCANT_VOICE_UNLABELED;
}

static DescantGenderLabel get_gender(const DescantCorpusRow *row)
{
    return g_str_equal(row->gender, "male")     ? DESCANT_GENDER_MALE
           : g_str_equal(row->gender, "female") ? DESCANT_GENDER_FEMALE
                                                : DESCANT_GENDER_UNKNOWN;
}

GArray *descant_voice_clips_load(const GPtrArray *corpus, const DescantProgress *progress, GError **error)
{
    g_autoptr(GPtrArray) rows = descant_corpus_select(corpus, "voice", "train");
    g_ptr_array_extend_and_steal(rows, descant_corpus_select(corpus, "speech", "train"));
    g_autoptr(GArray) clips = g_array_new(FALSE, FALSE, sizeof(DescantVoiceClip));
    g_array_set_clear_func(clips, clip_clear);
    g_autoptr(DescantFoldAssigner) assigner = descant_fold_assigner_new(DESCANT_VOICE_FOLDS);
    for (guint i = 0; i < rows->len; i++) {
        const DescantCorpusRow *row = rows->pdata[i];
        DescantVoiceClip clip = {row, get_category(row), .gender = get_gender(row)};
        clip.fold = descant_fold_assigner_get_fold(
            assigner, row->person, clip.gender * DESCANT_VOICE_CATEGORY_COUNT + clip.category);
        g_array_append_val(clips, clip);
    }
    g_autoptr(GPtrArray) room_responses = load_room_responses(corpus, error);
    if (!room_responses || !descant_corpus_visit(rows, MAX_CLIP_S, analyze_clip,
                                                 &(LoadJob){clips, room_responses}, progress, error))
        return nullptr;
    for (guint i = clips->len; i-- > 0;)
        if (g_array_index(clips, DescantVoiceClip, i).frames->len < MIN_FRAMES)
            g_array_remove_index(clips, i);
    assign_weights(clips);
    return check_data_sufficiency(clips, error) ? g_steal_pointer(&clips) : nullptr;
}
