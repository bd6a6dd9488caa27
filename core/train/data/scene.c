#include "train/data/scene.h"

#include "analysis/analysis_buffer.h"
#include "dsp/vector.h"
#include "train/data/augment.h"
#include "train/data/augmentation_policy.h"
#include "train/data/psola.h"
#include "train/data/synthetic_clips.h"

DescantLabeledClip *descant_generate_sung_speech(const DescantClipBank *bank, size_t frame_count,
                                                 DescantRandom *random)
{
    constexpr size_t sentence_frames = 250;
    g_autoptr(DescantLabeledClip) speech_clip = descant_labeled_clip_sample_excerpt(
        descant_clip_bank_sample_clip(bank, DESCANT_CLIP_CATEGORY_SPEECH, random), sentence_frames,
        descant_random_draw_log_uniform(random, 0.9f, 1.2f), random);
    return descant_resynthesize_as_singing(speech_clip, frame_count, random);
}

DescantLabeledClip *descant_generate_synthetic_voice([[maybe_unused]] const DescantClipBank *bank,
                                                     size_t frame_count, DescantRandom *random)
{
    return descant_generate_voice_clip(frame_count, random);
}

const DescantWeightedGenerator *descant_sample_generator(const DescantWeightedGenerator *generators,
                                                         size_t generator_count, DescantRandom *random)
{
    g_return_val_if_fail(generators != nullptr, nullptr);
    float remainder = descant_random_draw_uniform(random, 0, 1);
    for (; generator_count > 1 && remainder >= generators->probability; generator_count--)
        remainder -= generators++->probability;
    return generators;
}

DescantLabeledClip *descant_concatenate_clips(const DescantClipBank *bank, DescantClipGenerator generator,
                                              size_t frame_count, DescantRandom *random)
{
    constexpr size_t min_clip_frames = 40;
    DescantLabeledClip *scene = descant_labeled_clip_new(descant_random_draw_index(random, 2) *
                                                         descant_random_draw_index(random, 90));
    while (scene->f0_hz->len + min_clip_frames < frame_count) {
        g_autoptr(DescantLabeledClip) clip = generator(bank, frame_count - scene->f0_hz->len, random);
        descant_set_level(clip->samples, -20 + 2 * descant_random_draw_normal(random));
        descant_labeled_clip_append(scene, clip);
        descant_labeled_clip_resize(scene, scene->f0_hz->len +
                                               (size_t)descant_random_draw_log_uniform(random, 8, 110));
    }
    descant_labeled_clip_resize(scene, frame_count);
    return scene;
}

static const GArray *sample_room_response(const void *bank, DescantRandom *random)
{
    return descant_clip_bank_sample_clip(bank, DESCANT_CLIP_CATEGORY_ROOMS, random)->samples;
}

static const GArray *sample_noise(const void *bank, DescantRandom *random)
{
    return descant_clip_bank_sample_clip(bank, DESCANT_CLIP_CATEGORY_NOISES, random)->samples;
}

void descant_add_random_reverb(const DescantClipBank *bank, GArray *samples, DescantRandom *random)
{
    static const DescantAugmentationPolicy policy = {.reverb = {.probability = 1,
                                                                .stored_probability = 0.15f,
                                                                .reverb_s = {0.25f, 1.9f},
                                                                .wet_db = {-4, 4},
                                                                .near_probability = 0.35f,
                                                                .near_wet_db = {-16, -4}}};
    descant_augment_samples(samples, &policy,
                            &(DescantAugmentationSources){.room_responses = {sample_room_response, bank}},
                            random);
}

void descant_add_random_noise(const DescantClipBank *bank, GArray *samples, float snr_db,
                              DescantRandom *random)
{
    const DescantAugmentationPolicy policy = {.noise = {.probability = 1,
                                                        .snr_db = {snr_db, snr_db},
                                                        .stored_probability = 0.25f,
                                                        .hum_probability = 0.12f,
                                                        .corner_hz = {40, 8000}}};
    descant_augment_samples(samples, &policy, &(DescantAugmentationSources){.noises = {sample_noise, bank}},
                            random);
}

void descant_add_random_backing(const DescantClipBank *bank, GArray *samples, float snr_db,
                                DescantRandom *random)
{
    g_return_if_fail(samples != nullptr);
    const size_t frame_count = samples->len / DESCANT_HOP_SAMPLES + 1;
    const float kind_selector = descant_random_draw_uniform(random, 0, 1);
    const DescantClipCategory category =
        kind_selector < 0.3f ? DESCANT_CLIP_CATEGORY_INSTRUMENTS : DESCANT_CLIP_CATEGORY_BACKING;
    g_autoptr(DescantLabeledClip) backing =
        kind_selector < 0.08f ? descant_generate_piano_clip(frame_count, kind_selector < 0.05f, random)
                              : descant_labeled_clip_sample_excerpt(
                                    descant_clip_bank_sample_clip(bank, category, random), frame_count,
                                    descant_random_draw_log_uniform(random, 0.8f, 1.4f), random);
    descant_mix_interference(samples, backing->samples, snr_db, random);
}

void descant_apply_random_microphone(GArray *samples, DescantRandom *random)
{
    static const DescantAugmentationPolicy policy = {.microphone = {.equalizer_probability = 0.5f,
                                                                    .equalizer_deviation_db = 4,
                                                                    .high_pass_probability = 0.25f,
                                                                    .high_pass_hz = {80, 400},
                                                                    .telephone_probability = 0.08f}};
    descant_augment_samples(samples, &policy, nullptr, random);
}

void descant_process_clip_in_batches(const GArray *samples, size_t extra_frames,
                                     DescantAnalysisBuffer *buffer,
                                     void (*on_batch)(void *data, DescantFrameRange range), void *data)
{
    g_return_if_fail(samples != nullptr);
    const size_t padded_count =
        samples->len + (extra_frames + DESCANT_LOOKAHEAD_FRAMES) * DESCANT_HOP_SAMPLES;
    const unsigned denormal_mode = descant_flush_denormals();
    for (size_t appended_count = 0; appended_count < padded_count;) {
        appended_count +=
            appended_count < samples->len
                ? descant_analysis_buffer_append(buffer, descant_samples_get_data(samples) + appended_count,
                                                 samples->len - appended_count)
                : descant_analysis_buffer_append(buffer, nullptr, padded_count - appended_count);
        const DescantFrameRange range = descant_analysis_buffer_advance(buffer);
        if (range.count > 0)
            on_batch(data, range);
    }
    descant_restore_denormals(denormal_mode);
}
