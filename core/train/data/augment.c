#include "train/data/augment.h"

#include <libavutil/opt.h>
#include <libswresample/swresample.h>

#include "dsp/biquad.h"
#include "dsp/fft.h"
#include "dsp/units.h"
#include "dsp/vector.h"

static float compute_mean_power(const GArray *samples)
{
    return descant_compute_mean_power(descant_samples_get_data(samples), samples->len);
}

void descant_set_level(GArray *samples, float level_db)
{
    g_return_if_fail(samples != nullptr);
    const float gain = descant_db_to_gain(level_db - descant_power_to_db(compute_mean_power(samples)));
    descant_scale_values(descant_samples_get_data(samples), gain, samples->len);
}

static GArray *normalize_energy(GArray *samples)
{
    descant_set_level(samples, -descant_power_to_db((float)samples->len));
    return samples;
}

GArray *descant_samples_copy_range(const GArray *samples, size_t start, size_t sample_count)
{
    g_return_val_if_fail(samples != nullptr, nullptr);
    start = MIN(start, samples->len);
    return g_array_append_vals(descant_samples_new(0), descant_samples_get_data(samples) + start,
                               (guint)MIN(sample_count, samples->len - start));
}

GArray *descant_synthesize_room_response(DescantRandom *random, float reverb_s)
{
    /* The last third of the decay is below -40 dB and is omitted to shorten the convolution. */
    GArray *room_response = descant_samples_new(descant_seconds_to_samples(0.03 + 0.67 * reverb_s));
    float *coefficients = descant_samples_get_data(room_response);
    const size_t first_reflection_index =
        descant_seconds_to_samples(descant_random_draw_uniform(random, 0.0025f, 0.02f));
    const float mixing_time_samples = DESCANT_RATE_HZ * descant_random_draw_uniform(random, 0.02f, 0.08f);
    const float decay_factor = powf(1e-3f, 1 / (reverb_s * DESCANT_RATE_HZ));
    const float damping =
        powf(descant_random_draw_uniform(random, 0.05f, 0.5f), 1 / (float)room_response->len);
    float amplitude = 1, lowpass_coefficient = descant_random_draw_uniform(random, 0.4f, 1), smoothed = 0;
    for (size_t i = first_reflection_index; i < room_response->len; i++) {
        const float normalized_time = (float)i / mixing_time_samples,
                    density = CLAMP(normalized_time * normalized_time * normalized_time, 0.004f, 1);
        const float reflection = descant_random_draw_bernoulli(random, density)
                                     ? descant_random_draw_normal(random) / sqrtf(density)
                                     : 0;
        smoothed += lowpass_coefficient * (reflection - smoothed);
        coefficients[i] = amplitude * smoothed;
        amplitude *= decay_factor;
        lowpass_coefficient *= damping;
    }
    return normalize_energy(room_response);
}

GArray *descant_extract_room_response(const GArray *response)
{
    g_return_val_if_fail(response != nullptr, nullptr);
    const float *values = descant_samples_get_data(response);
    size_t direct_path_index = 0;
    for (size_t i = 0; i < response->len; i++)
        direct_path_index = fabsf(values[i]) > fabsf(values[direct_path_index]) ? i : direct_path_index;
    GArray *room_response =
        descant_samples_copy_range(response, direct_path_index, 2 * (size_t)DESCANT_RATE_HZ);
    memset(room_response->data, 0,
           MIN(room_response->len, descant_seconds_to_samples(0.0025)) * sizeof(float));
    return normalize_energy(room_response);
}

void descant_add_reverb(GArray *samples, const GArray *room_response, float wet_db)
{
    g_return_if_fail(samples != nullptr && room_response != nullptr);
    const size_t fft_size = (size_t)2 << g_bit_storage(room_response->len),
                 block_length = fft_size - room_response->len, bin_count = fft_size / 2 + 1;
    g_autoptr(DescantFft) fft = descant_fft_new(fft_size, fft_size, DESCANT_WINDOW_NONE);
    descant_fft_plan_inverse(fft);
    g_autofree float *block = g_new0(float, fft_size);
    memcpy(block, room_response->data, room_response->len * sizeof *block);
    g_autofree DescantBin *frequency_response =
        g_memdup2(descant_fft_compute_forward(fft, block), bin_count * sizeof *frequency_response);

    /* Blocks are processed in reverse order, so that each input block is unmodified when it is read. */
    float *values = descant_samples_get_data(samples);
    for (size_t end = samples->len; end > 0;) {
        const size_t length = MIN(block_length, end), start = end - length;
        memcpy(block, values + start, length * sizeof *block);
        memset(block + length, 0, (fft_size - length) * sizeof *block);
        DescantBin *bins = descant_fft_compute_forward(fft, block);
        for (size_t i = 0; i < bin_count; i++)
            bins[i] =
                (DescantBin){bins[i].re * frequency_response[i].re - bins[i].im * frequency_response[i].im,
                             bins[i].re * frequency_response[i].im + bins[i].im * frequency_response[i].re};
        descant_fft_compute_inverse(fft, block);
        descant_add_scaled(values + start, block, descant_db_to_gain(wet_db),
                           MIN(fft_size, samples->len - start));
        end = start;
    }
}

GArray *descant_synthesize_noise(DescantRandom *random, size_t sample_count, float corner_hz)
{
    GArray *noise = descant_samples_new(sample_count);
    const float feedback = expf(-2 * (float)G_PI * corner_hz / DESCANT_RATE_HZ);
    float *values = descant_samples_get_data(noise), value = 0;
    for (size_t i = 0; i < sample_count; i++)
        values[i] = value = feedback * value + descant_random_draw_normal(random);
    descant_set_level(noise, 0);
    return noise;
}

void descant_mix_interference(GArray *samples, const GArray *interference, float snr_db,
                              DescantRandom *random)
{
    g_return_if_fail(samples != nullptr && interference != nullptr);
    if (interference->len == 0)
        return;
    const size_t start_range =
        interference->len > samples->len ? interference->len - samples->len : interference->len;
    g_autoptr(GArray) excerpt = descant_samples_copy_range(
        interference, descant_random_draw_index(random, start_range), samples->len);
    while (excerpt->len < samples->len)
        g_array_append_vals(excerpt, interference->data, MIN(interference->len, samples->len - excerpt->len));
    descant_set_level(excerpt, descant_power_to_db(compute_mean_power(samples)) - snr_db);
    descant_add_scaled(descant_samples_get_data(samples), descant_samples_get_data(excerpt), 1, samples->len);
}

/* Runs the cascade sample by sample, so that the CPU can pipeline the filters. */
void descant_apply_filters(GArray *samples, const DescantBiquad *filters, size_t filter_count)
{
    g_autofree DescantBiquadState *states = g_new0(DescantBiquadState, filter_count);
    float *values = descant_samples_get_data(samples);
    const unsigned denormal_mode = descant_flush_denormals();
    for (size_t i = 0; i < samples->len; i++) {
        double x = values[i];
        for (size_t k = 0; k < filter_count; k++)
            x = descant_biquad_process_sample(&filters[k], &states[k], x);
        values[i] = (float)x;
    }
    descant_restore_denormals(denormal_mode);
}

void descant_apply_random_equalizer(GArray *samples, float deviation_db, DescantRandom *random)
{
    DescantBiquad bands[5];
    for (size_t i = 0; i < G_N_ELEMENTS(bands); i++) {
        const float center_hz = 120 * powf(2.7f, (float)i + descant_random_draw_uniform(random, -0.5f, 0.5f));
        bands[i] =
            descant_biquad_design_peak(center_hz, 0.8, deviation_db * descant_random_draw_normal(random));
    }
    descant_apply_filters(samples, bands, G_N_ELEMENTS(bands));
}

void descant_limit_band(GArray *samples, float low_hz, float high_hz)
{
    DescantBiquad filters[2];
    size_t filter_count = 0;
    if (low_hz > 0)
        filters[filter_count++] = descant_biquad_design_high_pass(low_hz, M_SQRT1_2);
    if (high_hz > 0)
        filters[filter_count++] = descant_biquad_design_low_pass(high_hz, M_SQRT1_2);
    descant_apply_filters(samples, filters, filter_count);
}

GArray *descant_change_speed(const GArray *samples, double ratio)
{
    g_return_val_if_fail(samples != nullptr, nullptr);
    AVChannelLayout mono = AV_CHANNEL_LAYOUT_MONO;
    SwrContext *resampler = nullptr;
    swr_alloc_set_opts2(&resampler, &mono, AV_SAMPLE_FMT_FLT, DESCANT_RATE_HZ, &mono, AV_SAMPLE_FMT_FLT,
                        (int)lround(DESCANT_RATE_HZ * ratio), 0, nullptr);
    av_opt_set_int(resampler, "phase_shift", 7, 0); /* fewer phases initialize faster */
    swr_init(resampler);
    GArray *resampled = descant_samples_new((size_t)(samples->len / ratio));
    uint8_t *output = (uint8_t *)resampled->data;
    const uint8_t *input = (const uint8_t *)samples->data;
    const int converted_count =
        swr_convert(resampler, &output, (int)resampled->len, &input, (int)samples->len);
    output += (size_t)converted_count * sizeof(float);
    swr_convert(resampler, &output, (int)resampled->len - converted_count, nullptr, 0);
    swr_free(&resampler);
    return resampled;
}
