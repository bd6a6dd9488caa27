#include "train/data/labeled_clip.h"

#include "analysis/analysis_buffer.h"
#include "dsp/units.h"
#include "train/data/augment.h"

DescantLabeledClip *descant_labeled_clip_new(size_t frame_count)
{
    DescantLabeledClip *clip = g_new(DescantLabeledClip, 1);
    *clip = (DescantLabeledClip){descant_samples_new(frame_count * DESCANT_HOP_SAMPLES),
                                 descant_samples_new(frame_count)};
    return clip;
}

void descant_labeled_clip_free(DescantLabeledClip *clip)
{
    g_array_unref(clip->samples);
    g_array_unref(clip->f0_hz);
    g_free(clip);
}

float descant_labeled_clip_get_midi(const DescantLabeledClip *clip, size_t frame)
{
    g_return_val_if_fail(clip != nullptr && frame < clip->f0_hz->len, 0);
    const float f0_hz = descant_labeled_clip_get_f0_hz(clip)[frame];
    return f0_hz > 0 ? (float)descant_hz_to_midi(f0_hz) : 0;
}

void descant_labeled_clip_resize(DescantLabeledClip *clip, size_t frame_count)
{
    g_return_if_fail(clip != nullptr);
    g_array_set_size(clip->samples, (guint)frame_count * DESCANT_HOP_SAMPLES);
    g_array_set_size(clip->f0_hz, (guint)frame_count);
}

void descant_labeled_clip_append(DescantLabeledClip *clip, const DescantLabeledClip *other)
{
    g_return_if_fail(clip != nullptr && other != nullptr);
    g_array_append_vals(clip->samples, other->samples->data, other->samples->len);
    g_array_append_vals(clip->f0_hz, other->f0_hz->data, other->f0_hz->len);
}

float descant_labeled_clip_interpolate_f0_hz(const DescantLabeledClip *clip, double frame_position)
{
    g_return_val_if_fail(clip != nullptr, 0);
    const size_t index = (size_t)frame_position;
    if (index + 1 >= clip->f0_hz->len)
        return 0;
    const float *pair = descant_labeled_clip_get_f0_hz(clip) + index,
                fraction = (float)(frame_position - (double)index);
    return fabsf(pair[1] - pair[0]) < 0.15f * pair[0] ? pair[0] + fraction * (pair[1] - pair[0])
                                                      : pair[fraction > 0.5f];
}

DescantLabeledClip *descant_labeled_clip_sample_excerpt(const DescantLabeledClip *clip, size_t frame_count,
                                                        float speed, DescantRandom *random)
{
    g_return_val_if_fail(clip != nullptr, nullptr);
    const size_t source_frame_count = MIN((size_t)((float)frame_count * speed), clip->f0_hz->len);
    const size_t first_frame = descant_random_draw_index(random, clip->f0_hz->len - source_frame_count + 1);
    g_autoptr(GArray) source_samples = descant_samples_copy_range(
        clip->samples, first_frame * DESCANT_HOP_SAMPLES, source_frame_count * DESCANT_HOP_SAMPLES);
    DescantLabeledClip *excerpt = g_new(DescantLabeledClip, 1);
    *excerpt = (DescantLabeledClip){speed == 1 ? g_steal_pointer(&source_samples)
                                               : descant_change_speed(source_samples, speed),
                                    descant_samples_new(0)};
    descant_labeled_clip_resize(excerpt, excerpt->samples->len / DESCANT_HOP_SAMPLES);
    for (size_t frame = 0; frame < excerpt->f0_hz->len; frame++)
        descant_labeled_clip_get_f0_hz(excerpt)[frame] =
            speed * descant_labeled_clip_interpolate_f0_hz(clip, (double)first_frame + (double)frame * speed);

    float *samples = descant_samples_get_data(excerpt->samples);
    const size_t sample_count = excerpt->samples->len, fade_samples = MIN(DESCANT_HOP_SAMPLES, sample_count);
    for (size_t i = 0; i < fade_samples; i++) {
        samples[i] *= (float)i / (float)fade_samples;
        samples[sample_count - 1 - i] *= (float)i / (float)fade_samples;
    }
    return excerpt;
}
