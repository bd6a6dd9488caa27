#include "audio/channel_classifier.h"

#include <math.h>
#include <string.h>

#include "dsp/fft.h"
#include "dsp/vector.h"

constexpr int FRAME_SAMPLES = 1024;
constexpr int HOP_SAMPLES = FRAME_SAMPLES / 2;
constexpr int BIN_COUNT = FRAME_SAMPLES / 2;
constexpr int BAND_BINS = 32;
constexpr float time_constant_s = 3;

/* An exponentially weighted mean. */
typedef struct {
    float sum, weight;
} RunningMean;

struct DescantChannelClassifier {
    int rate_hz;
    DescantFft *fft;
    float samples[FRAME_SAMPLES];
    size_t sample_count;
    DescantBin previous_bins[2][BIN_COUNT]; /* the newer frame first */
    float previous_power;
    RunningMean peak_fraction;    /* of the power, in spectral peaks */
    RunningMean phase_coherence;  /* 1 if every peak has a constant frequency */
    RunningMean decay_fraction;   /* of the frames, that are quieter than the one before */
    float held_power;             /* the decaying maximum of the blocks' mean power */
    size_t onset_remaining_count; /* samples until the frames cover the last onset */
};

DescantChannelClassifier *descant_channel_classifier_new(int rate_hz)
{
    g_return_val_if_fail(rate_hz > 0, nullptr);
    DescantChannelClassifier *classifier = g_new0(DescantChannelClassifier, 1);
    classifier->rate_hz = rate_hz;
    classifier->fft = descant_fft_new(FRAME_SAMPLES, FRAME_SAMPLES, DESCANT_WINDOW_HANN);
    return classifier;
}

void descant_channel_classifier_free(DescantChannelClassifier *classifier)
{
    descant_fft_free(classifier->fft);
    g_free(classifier);
}

static void update_mean(RunningMean *mean, float decay, float sum, float weight)
{
    *mean = (RunningMean){decay * mean->sum + sum, decay * mean->weight + weight};
}

static bool is_mean_above(RunningMean mean, float threshold)
{
    return mean.sum > threshold * mean.weight;
}

/* Sets each band's threshold for a peak, 10 dB above its geometric mean power. Returns the total power. */
DESCANT_VECTORIZED static float compute_peak_thresholds(const DescantBin *bins, float *power,
                                                        float *thresholds)
{
    float total_power = 0;
    for (int band = 0; band < BIN_COUNT / BAND_BINS; band++) {
        float log_sum = 0;
#pragma omp simd reduction(+ : log_sum, total_power)
        for (int k = band * BAND_BINS; k < (band + 1) * BAND_BINS; k++) {
            power[k] = bins[k].re * bins[k].re + bins[k].im * bins[k].im;
            total_power += power[k];
            log_sum += descant_approximate_log2(power[k] + 1e-20f);
        }
        thresholds[band] = 10 * exp2f(log_sum / BAND_BINS);
    }
    return total_power;
}

static DescantBin multiply_by_conjugate(DescantBin a, DescantBin b)
{
    return (DescantBin){a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im};
}

static void analyze_frame(DescantChannelClassifier *classifier)
{
    constexpr int MIN_PEAK_HZ = 75; /* above mains hum */
    const DescantBin *bins = descant_fft_compute_forward(classifier->fft, classifier->samples),
                     *previous = classifier->previous_bins[0], *oldest = classifier->previous_bins[1];
    float power[BIN_COUNT], thresholds[BIN_COUNT / BAND_BINS], peak_power = 0;
    const float total_power = compute_peak_thresholds(bins, power, thresholds);
    RunningMean coherence = {};
    for (int k = MIN_PEAK_HZ * FRAME_SAMPLES / classifier->rate_hz + 1; k < BIN_COUNT; k++) {
        if (power[k] <= thresholds[k / BAND_BINS])
            continue;
        peak_power += power[k];
        /* The phase advances equally in two hops only if the frequency is constant. */
        const DescantBin a = multiply_by_conjugate(bins[k], previous[k]),
                         b = multiply_by_conjugate(previous[k], oldest[k]);
        const double re = (double)a.re * b.re + (double)a.im * b.im,
                     im = (double)a.im * b.re - (double)a.re * b.im;
        const double weight = sqrt(sqrt(re * re + im * im));
        if (weight > 0)
            update_mean(&coherence, 1, (float)(re / weight), (float)weight);
    }
    const float decay = expf(-HOP_SAMPLES / (time_constant_s * (float)classifier->rate_hz));
    const float previous_amplitude = sqrtf(classifier->previous_power);
    update_mean(&classifier->peak_fraction, decay, peak_power, total_power);
    update_mean(&classifier->phase_coherence, decay, coherence.sum, coherence.weight);
    update_mean(&classifier->decay_fraction, decay,
                total_power < classifier->previous_power ? previous_amplitude : 0, previous_amplitude);
    classifier->previous_power = total_power;
    memcpy(classifier->previous_bins[1], previous, sizeof classifier->previous_bins[1]);
    memcpy(classifier->previous_bins[0], bins, sizeof classifier->previous_bins[0]);
}

static void detect_onset(DescantChannelClassifier *classifier, const float *samples, size_t count)
{
    constexpr float onset_power_ratio = 8;
    const float power = descant_compute_mean_power(samples, count);
    classifier->onset_remaining_count -= MIN(count, classifier->onset_remaining_count);
    if (power > onset_power_ratio * classifier->held_power)
        classifier->onset_remaining_count = 2 * FRAME_SAMPLES;
    const float decay = expf(-(float)count / (time_constant_s * (float)classifier->rate_hz));
    classifier->held_power = fmaxf(power, decay * classifier->held_power);
}

/* A steady voice with one dominant harmonic can exceed a coherence of 0.93, and losing a voice is worse than
 * keeping an organ. Struck and plucked notes are less coherent, because of their attacks, but they decay. */
static bool has_fixed_pitch(const DescantChannelClassifier *classifier)
{
    return is_mean_above(classifier->phase_coherence, 0.985f) ||
           (is_mean_above(classifier->phase_coherence, 0.6f) &&
            is_mean_above(classifier->decay_fraction, 0.72f));
}

DescantChannelClass descant_channel_classifier_push(DescantChannelClassifier *classifier,
                                                    const float *samples, size_t count)
{
    g_return_val_if_fail(classifier != nullptr && count > 0, DESCANT_CHANNEL_NOISE);
    constexpr float min_peak_fraction = 0.2f;
    detect_onset(classifier, samples, count);
    for (size_t offset = 0; offset < count;) {
        const size_t length = MIN(count - offset, FRAME_SAMPLES - classifier->sample_count);
        memcpy(classifier->samples + classifier->sample_count, samples + offset, length * sizeof *samples);
        offset += length;
        classifier->sample_count += length;
        if (classifier->sample_count == FRAME_SAMPLES) {
            analyze_frame(classifier);
            classifier->sample_count -= HOP_SAMPLES;
            memcpy(classifier->samples, classifier->samples + HOP_SAMPLES, HOP_SAMPLES * sizeof *samples);
        }
    }
    if (classifier->onset_remaining_count > 0)
        return DESCANT_CHANNEL_ONSET;
    if (!is_mean_above(classifier->peak_fraction, min_peak_fraction))
        return DESCANT_CHANNEL_NOISE;
    return has_fixed_pitch(classifier) ? DESCANT_CHANNEL_FIXED_PITCH : DESCANT_CHANNEL_SINGING;
}
