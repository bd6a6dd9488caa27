#include "train/data/augmentation_policy.h"

#include "analysis/analysis_buffer.h"
#include "train/data/augment.h"
#include "train/data/synthetic_clips.h"

static const GArray *sample_array(const void *data, DescantRandom *random)
{
    const GPtrArray *arrays = data;
    return arrays->pdata[descant_random_draw_index(random, arrays->len)];
}

DescantAudioSource descant_audio_source_from_arrays(const GPtrArray *arrays)
{
    return (DescantAudioSource){arrays && arrays->len > 0 ? sample_array : nullptr, arrays};
}

/* Constant parameters consume no random values, so a disabled stage does not change the others' results. */
static bool draw_event(DescantRandom *random, float probability)
{
    return probability >= 1 || (probability > 0 && descant_random_draw_bernoulli(random, probability));
}

static float draw_uniform(DescantRandom *random, DescantParameterRange range)
{
    return range.min == range.max ? range.min : descant_random_draw_uniform(random, range.min, range.max);
}

static float draw_log_uniform(DescantRandom *random, DescantParameterRange range)
{
    return range.min == range.max ? range.min : descant_random_draw_log_uniform(random, range.min, range.max);
}

/* Returns: (transfer none) (nullable): with @probability, audio from @source unless it is empty. */
static const GArray *draw_stored_audio(DescantRandom *random, DescantAudioSource source, float probability)
{
    return source.sample && draw_event(random, probability) ? source.sample(source.data, random) : nullptr;
}

static void add_reverb(GArray *samples, const DescantReverbPolicy *policy, DescantAudioSource responses,
                       DescantRandom *random)
{
    const GArray *stored = draw_stored_audio(random, responses, policy->stored_probability);
    g_autoptr(GArray) synthesized =
        stored ? nullptr
               : descant_synthesize_room_response(random, draw_log_uniform(random, policy->reverb_s));
    const bool is_far = draw_event(random, 1 - policy->near_probability);
    descant_add_reverb(samples, stored ? stored : synthesized,
                       draw_uniform(random, is_far ? policy->wet_db : policy->near_wet_db));
}

static void add_noise(GArray *samples, const DescantNoisePolicy *policy, DescantAudioSource noises,
                      DescantRandom *random)
{
    const float snr_db = draw_uniform(random, policy->snr_db);
    const GArray *stored = draw_stored_audio(random, noises, policy->stored_probability);
    if (stored) {
        descant_mix_interference(samples, stored, snr_db + 5, random);
    } else if (draw_event(random, policy->hum_probability)) {
        g_autoptr(DescantLabeledClip) hum =
            descant_generate_mains_hum_clip(samples->len / DESCANT_HOP_SAMPLES + 1, random);
        descant_mix_interference(samples, hum->samples, snr_db + 3, random);
    } else {
        g_autoptr(GArray) noise =
            descant_synthesize_noise(random, samples->len + 1, draw_log_uniform(random, policy->corner_hz));
        descant_mix_interference(samples, noise, snr_db, random);
    }
}

static void apply_microphone(GArray *samples, const DescantMicrophonePolicy *policy, DescantRandom *random)
{
    if (draw_event(random, policy->equalizer_probability))
        descant_apply_random_equalizer(samples, policy->equalizer_deviation_db, random);
    if (draw_event(random, policy->high_pass_probability))
        descant_limit_band(samples, draw_log_uniform(random, policy->high_pass_hz), 0);
    const int telephone_pass_count = draw_event(random, policy->telephone_probability) ? 4 : 0;
    for (int i = 0; i < telephone_pass_count; i++)
        descant_limit_band(samples, 0, 3600);
}

void descant_augment_samples(GArray *samples, const DescantAugmentationPolicy *policy,
                             const DescantAugmentationSources *sources, DescantRandom *random)
{
    g_return_if_fail(samples != nullptr && policy != nullptr && random != nullptr);
    const DescantAugmentationSources available = sources ? *sources : (DescantAugmentationSources){};
    const GArray *interference =
        draw_stored_audio(random, available.noises, policy->interference.probability);
    if (interference)
        descant_mix_interference(samples, interference, draw_uniform(random, policy->interference.snr_db),
                                 random);
    if (draw_event(random, policy->reverb.probability))
        add_reverb(samples, &policy->reverb, available.room_responses, random);
    if (draw_event(random, policy->noise.probability))
        add_noise(samples, &policy->noise, available.noises, random);
    apply_microphone(samples, &policy->microphone, random);
}
