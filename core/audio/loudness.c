#include "audio/loudness.h"

#include "dsp/biquad.h"
#include "dsp/units.h"
#include "dsp/vector.h"

constexpr int STEP_SAMPLES = DESCANT_RATE_HZ / 10;
constexpr int STEPS_PER_BLOCK = 4;

constexpr double OFFSET_DB = -0.691;
constexpr int ABSOLUTE_GATE_LUFS = -70;
constexpr double RELATIVE_GATE = 0.1;

static double compute_gated_mean(const GArray *powers, double threshold)
{
    double sum = 0, count = 0;
    for (guint i = 0; i < powers->len; i++) {
        const float power = g_array_index(powers, float, i);
        sum += power > threshold ? power : 0;
        count += power > threshold;
    }
    return count > 0 ? sum / count : NAN;
}

struct DescantLoudnessMeter {
    DescantBiquadState shelf_state, high_pass_state;
    float step_samples[STEP_SAMPLES], step_powers[STEPS_PER_BLOCK], peak;
    size_t step_sample_count;
    GArray *block_powers; /* (element-type float) */
};

DescantLoudnessMeter *descant_loudness_meter_new(void)
{
    DescantLoudnessMeter *meter = g_new0(DescantLoudnessMeter, 1);
    meter->block_powers = g_array_new(FALSE, FALSE, sizeof(float));
    return meter;
}

void descant_loudness_meter_free(DescantLoudnessMeter *meter)
{
    g_array_unref(meter->block_powers);
    g_free(meter);
}

static void end_step(DescantLoudnessMeter *meter)
{
    /* The BS.1770 coefficients for 48 kHz. */
    const DescantBiquad shelf_filter = {1.53512485958697, -2.69169618940638, 1.19839281085285,
                                        -1.69065929318241, 0.73248077421585};
    const DescantBiquad high_pass = {1, -2, 1, -1.99004745483398, 0.99007225036621};
    float *samples = meter->step_samples, *step_powers = meter->step_powers, peak = meter->peak;
    const size_t count = meter->step_sample_count;
    const unsigned saved_fp_mode = descant_flush_denormals();
    for (size_t i = 0; i < count; i++)
        peak = MAX(peak, fabsf(samples[i]));
    descant_biquad_process_block(&shelf_filter, &meter->shelf_state, samples, count);
    descant_biquad_process_block(&high_pass, &meter->high_pass_state, samples, count);
    step_powers[meter->block_powers->len % STEPS_PER_BLOCK] = descant_compute_mean_power(samples, count);
    descant_restore_denormals(saved_fp_mode);
    const float power = (step_powers[0] + step_powers[1] + step_powers[2] + step_powers[3]) /
                        (float)MIN(meter->block_powers->len + 1, STEPS_PER_BLOCK);
    g_array_append_val(meter->block_powers, power);
    meter->peak = peak;
    meter->step_sample_count = 0;
}

void descant_loudness_meter_push(DescantLoudnessMeter *meter, const float *samples, size_t count)
{
    g_return_if_fail(meter != nullptr && (samples != nullptr || count == 0));
    for (size_t offset = 0; offset < count;) {
        const size_t copied_count = MIN(count - offset, STEP_SAMPLES - meter->step_sample_count);
        memcpy(meter->step_samples + meter->step_sample_count, samples + offset,
               copied_count * sizeof *samples);
        offset += copied_count;
        meter->step_sample_count += copied_count;
        if (meter->step_sample_count == STEP_SAMPLES)
            end_step(meter);
    }
}

DescantLoudness descant_loudness_meter_finish(DescantLoudnessMeter *meter)
{
    g_return_val_if_fail(meter != nullptr, (DescantLoudness){});
    if (meter->step_sample_count > 0)
        end_step(meter);
    const GArray *block_powers = meter->block_powers;
    const double absolute_gate_power = pow(10, (ABSOLUTE_GATE_LUFS - OFFSET_DB) / 10);
    const double power = compute_gated_mean(
        block_powers,
        fmax(absolute_gate_power, RELATIVE_GATE * compute_gated_mean(block_powers, absolute_gate_power)));
    return (DescantLoudness){OFFSET_DB + 10 * log10(power), meter->peak};
}

void descant_match_loudness(const DescantLoudness loudness[2], float gains[2])
{
    double target_lufs = fmax(loudness[0].lufs, loudness[1].lufs);
    for (int i = 0; i < 2; i++)
        target_lufs = fmin(target_lufs, loudness[i].lufs - 20 * log10f(loudness[i].peak));
    for (int i = 0; i < 2; i++)
        gains[i] = isnan(loudness[i].lufs) ? 1 : descant_db_to_gain((float)(target_lufs - loudness[i].lufs));
}
