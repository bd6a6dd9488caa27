#include "train/classifiers/nuisance.h"

#include "dsp/vector.h"
#include "synth/voice_synth.h"

constexpr int COLUMN_COUNT = DESCANT_FEATURE_COLUMNS;
constexpr int MATRIX_SIZE = COLUMN_COUNT * COLUMN_COUNT;
constexpr int NOTE_PAIR_COUNT = 300;

/* Factors by which each covariance is scaled up. */
constexpr float NOTE_WEIGHT = 3.0f;
constexpr float ROOM_WEIGHT = 10.0f;

/* Adds @sign times the mean feature vector of @frames to @sum. */
static void add_mean_feature_vector(float *sum, const GArray *frames, float sign)
{
    for (guint i = 0; i < frames->len; i++) {
        float feature_vector[COLUMN_COUNT];
        descant_classifier_frame_extract_features(&g_array_index(frames, DescantClassifierFrame, i),
                                                  feature_vector);
        descant_add_scaled(sum, feature_vector, sign / (float)frames->len, COLUMN_COUNT);
    }
}

static void add_difference_covariance(float *nuisance, const GArray *original_frames,
                                      const GArray *modified_frames, float weight)
{
    if (original_frames->len == 0 || modified_frames->len == 0)
        return;
    float difference[COLUMN_COUNT] = {};
    add_mean_feature_vector(difference, original_frames, -1);
    add_mean_feature_vector(difference, modified_frames, 1);
    for (int row = 0; row < COLUMN_COUNT; row++)
        descant_add_scaled(nuisance + row * COLUMN_COUNT, difference, weight * difference[row], COLUMN_COUNT);
}

static GArray *synthesize_frames(const DescantVoice *voice)
{
    g_autoptr(GArray) samples = descant_synthesize_note(voice, 0.3, 1);
    return descant_collect_frames(samples);
}

/* Uses the synthesizer, because only it can vary the pitch with all other parameters fixed. */
static void add_pitch_covariance(float *nuisance, bool male)
{
    DescantRandom random = {3};
    for (int pair = 0; pair < NOTE_PAIR_COUNT; pair++) {
        DescantVoice voice =
            descant_voice_get_default((male ? 110 : 196) * descant_random_draw_log_uniform(&random, 1, 1.7f));
        descant_voice_set_vowel(&voice, (DescantVowel)(pair % DESCANT_VOWEL_COUNT));
        voice.tract_scale = (male ? 1 : 1.17f) * descant_random_draw_log_uniform(&random, 0.94f, 1.06f);
        voice.brightness = descant_random_draw_uniform(&random, 0.2f, 0.8f);
        voice.singers_formant = descant_random_draw_uniform(&random, 0, 1);
        g_autoptr(GArray) low_frames = synthesize_frames(&voice);
        voice.f0_hz *= descant_random_draw_log_uniform(&random, 1.2f, 2);
        g_autoptr(GArray) high_frames = synthesize_frames(&voice);
        add_difference_covariance(nuisance, low_frames, high_frames, NOTE_WEIGHT / NOTE_PAIR_COUNT);
    }
}

float *descant_compute_singer_nuisances(const GArray *clips, DescantGenderLabel gender)
{
    g_return_val_if_fail(clips != nullptr, nullptr);
    float pitch_covariance[MATRIX_SIZE] = {}, room_sums[DESCANT_VOICE_FOLDS][MATRIX_SIZE] = {};
    guint pair_counts[DESCANT_VOICE_FOLDS + 1] = {}, total_pair_count = 0;
    add_pitch_covariance(pitch_covariance, gender == DESCANT_GENDER_MALE);
    for (guint i = 0; i < clips->len; i++) {
        const DescantVoiceClip *clip = &g_array_index(clips, DescantVoiceClip, i);
        for (guint k = 0; k < clip->room_count; k++)
            add_difference_covariance(room_sums[clip->fold], clip->frames, clip->rooms[k].frames, 1);
        pair_counts[clip->fold] += clip->room_count;
        total_pair_count += clip->room_count;
    }
    float *nuisances = g_new(float, (DESCANT_VOICE_FOLDS + 1) * MATRIX_SIZE);
    for (guint held_out_fold = 0; held_out_fold <= DESCANT_VOICE_FOLDS; held_out_fold++) {
        float *nuisance =
            memcpy(nuisances + held_out_fold * MATRIX_SIZE, pitch_covariance, sizeof pitch_covariance);
        const float weight = ROOM_WEIGHT / (float)MAX(total_pair_count - pair_counts[held_out_fold], 1);
        for (guint fold = 0; fold < DESCANT_VOICE_FOLDS; fold++)
            if (fold != held_out_fold)
                descant_add_scaled(nuisance, room_sums[fold], weight, MATRIX_SIZE);
    }
    return nuisances;
}
