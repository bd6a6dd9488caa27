#include "audio/downmix.h"

#include <math.h>
#include <string.h>

#include "audio/channel_classifier.h"
#include "dsp/vector.h"

constexpr int BLOCK_SAMPLES = 1024;
constexpr int DECIMATED_RATE_HZ = 8000;
constexpr float time_constant_s = 2;

/* The statistics use a copy that is decimated to about 8 kHz and differenced, which removes DC offset. */
typedef struct {
    DescantChannelClassifier *classifier;
    DescantChannelClass class;
    float partial_sum, previous_sums[2];
    float decimated[BLOCK_SAMPLES];
    bool is_included;
    float polarity, gain;
} Channel;

struct DescantDownmix {
    int rate_hz, channel_count, fixed_channel;
    size_t decimation_factor, partial_count;
    bool started;
    float covariance[DESCANT_MAX_CHANNELS][DESCANT_MAX_CHANNELS]; /* exponentially weighted sums */
    Channel *channels;                                            /* (nullable): unless a channel is fixed */
};

DescantDownmix *descant_downmix_new(int rate_hz, int channel_count, int channel)
{
    g_return_val_if_fail(rate_hz > 0 && channel_count >= 1 && channel_count <= DESCANT_MAX_CHANNELS, nullptr);
    DescantDownmix *downmix = g_new0(DescantDownmix, 1);
    downmix->rate_hz = rate_hz;
    downmix->channel_count = channel_count;
    downmix->decimation_factor = (size_t)MAX(1, rate_hz / DECIMATED_RATE_HZ);
    const bool is_selected = channel >= 0 && channel < channel_count;
    downmix->fixed_channel = is_selected ? channel : 0;
    if (is_selected || channel_count == 1)
        return downmix;
    downmix->channels = g_new0(Channel, (size_t)channel_count);
    for (int c = 0; c < channel_count; c++) {
        downmix->channels[c].classifier =
            descant_channel_classifier_new(rate_hz / (int)downmix->decimation_factor);
        downmix->channels[c].polarity = 1;
    }
    return downmix;
}

void descant_downmix_free(DescantDownmix *downmix)
{
    for (int c = 0; downmix->channels && c < downmix->channel_count; c++)
        descant_channel_classifier_free(downmix->channels[c].classifier);
    g_free(downmix->channels);
    g_free(downmix);
}

static void decimate_and_difference(const DescantDownmix *downmix, Channel *channel, const float *samples,
                                    size_t count)
{
    float sum = channel->partial_sum, previous = channel->previous_sums[0],
          oldest = channel->previous_sums[1];
    size_t i = 0, length = 0;
    for (size_t end = downmix->decimation_factor - downmix->partial_count; end <= count;
         end += downmix->decimation_factor) {
        for (; i < end; i++)
            sum += samples[i];
        channel->decimated[length++] = sum - oldest;
        oldest = previous;
        previous = sum;
        sum = 0;
    }
    for (; i < count; i++)
        sum += samples[i];
    channel->partial_sum = sum;
    channel->previous_sums[0] = previous;
    channel->previous_sums[1] = oldest;
}

static void update_statistics(DescantDownmix *downmix, const float *const *planes, size_t offset,
                              size_t count)
{
    const float decay = expf(-(float)count / (time_constant_s * (float)downmix->rate_hz));
    const size_t length = (downmix->partial_count + count) / downmix->decimation_factor;
    for (int c = 0; c < downmix->channel_count; c++) {
        Channel *channel = &downmix->channels[c];
        decimate_and_difference(downmix, channel, planes[c] + offset, count);
        if (length == 0)
            continue;
        channel->class = descant_channel_classifier_push(channel->classifier, channel->decimated, length);
        for (int other = 0; other <= c; other++)
            downmix->covariance[other][c] = downmix->covariance[c][other] =
                decay * downmix->covariance[c][other] +
                descant_compute_dot_product(channel->decimated, downmix->channels[other].decimated, length);
    }
    downmix->partial_count = (downmix->partial_count + count) % downmix->decimation_factor;
}

/* An onset may be a knock, so it displaces only noise, and is itself never displaced. */
static bool displaces_class(DescantChannelClass class, DescantChannelClass other)
{
    return other == DESCANT_CHANNEL_NOISE
               ? class != DESCANT_CHANNEL_NOISE
               : other == DESCANT_CHANNEL_FIXED_PITCH && class == DESCANT_CHANNEL_SINGING;
}

static void select_channels(DescantDownmix *downmix)
{
    /* Crosstalk or a distant sound on an unused input must not displace anything. */
    constexpr float min_energy_ratio = 0.001f;
    for (int c = 0; c < downmix->channel_count; c++) {
        Channel *channel = &downmix->channels[c];
        channel->is_included = true;
        for (int other = 0; other < downmix->channel_count; other++)
            if (displaces_class(downmix->channels[other].class, channel->class) &&
                downmix->covariance[other][other] > min_energy_ratio * downmix->covariance[c][c])
                channel->is_included = false;
    }
}

/* From 0 for different sounds to 1 for the same sound, at any level and in either polarity. */
static float compute_similarity(const DescantDownmix *downmix, int a, int b, const float *amplitudes)
{
    constexpr float min_correlation = 0.5f;
    constexpr float max_correlation = 0.9f;
    const float product = amplitudes[a] * amplitudes[b];
    const float correlation = product > 0 ? fabsf(downmix->covariance[a][b]) / product : 0;
    return CLAMP((correlation - min_correlation) / (max_correlation - min_correlation), 0, 1);
}

/* A channel with a sound of its own has unit gain. Channels with the same sound are weighted by amplitude, so
 * that their sum has the level of the loudest, and each takes the polarity of those louder than itself. */
static float update_gain(DescantDownmix *downmix, int c, const float *amplitudes)
{
    Channel *channel = &downmix->channels[c];
    float energy = 0, max_amplitude = 0, alignment = 0;
    for (int other = 0; other < downmix->channel_count; other++) {
        if (!downmix->channels[other].is_included)
            continue;
        const float similarity = compute_similarity(downmix, c, other, amplitudes);
        energy += similarity * downmix->covariance[other][other];
        max_amplitude = fmaxf(max_amplitude, sqrtf(similarity) * amplitudes[other]);
        if (amplitudes[other] > amplitudes[c] || (amplitudes[other] == amplitudes[c] && other < c))
            alignment += similarity * downmix->channels[other].polarity * downmix->covariance[c][other];
    }
    if (alignment != 0)
        channel->polarity = copysignf(1, alignment);
    return channel->polarity * (energy > 0 ? amplitudes[c] * max_amplitude / energy : 1);
}

DESCANT_VECTORIZED static void add_with_gain_ramp(float *sum, const float *samples, float start_gain,
                                                  float end_gain, int count)
{
    const float gain_step = (end_gain - start_gain) / (float)count;
    for (int i = 0; i < count; i++)
        sum[i] += (start_gain + gain_step * (float)i) * samples[i];
}

void descant_downmix_process(DescantDownmix *downmix, const float *const *channels, size_t count, float *mono)
{
    g_return_if_fail(downmix != nullptr);
    if (!downmix->channels) {
        memcpy(mono, channels[downmix->fixed_channel], count * sizeof *mono);
        return;
    }
    /* The running sums decay towards zero in digital silence. */
    const unsigned denormal_mode = descant_flush_denormals();
    memset(mono, 0, count * sizeof *mono);
    for (size_t offset = 0; offset < count; offset += BLOCK_SAMPLES) {
        const size_t length = MIN(BLOCK_SAMPLES, count - offset);
        update_statistics(downmix, channels, offset, length);
        select_channels(downmix);
        float amplitudes[DESCANT_MAX_CHANNELS];
        for (int c = 0; c < downmix->channel_count; c++)
            amplitudes[c] = sqrtf(downmix->covariance[c][c]);
        for (int c = 0; c < downmix->channel_count; c++) {
            Channel *channel = &downmix->channels[c];
            const float gain = channel->is_included ? update_gain(downmix, c, amplitudes) : 0;
            const float start_gain = downmix->started ? channel->gain : gain;
            if (start_gain != 0 || gain != 0)
                add_with_gain_ramp(mono + offset, channels[c] + offset, start_gain, gain, (int)length);
            channel->gain = gain;
        }
        downmix->started = true;
    }
    descant_restore_denormals(denormal_mode);
}
