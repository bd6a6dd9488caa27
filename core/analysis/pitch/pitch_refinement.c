#include "analysis/pitch/pitch_refinement.h"

#include "analysis/pitch/period.h"
#include "analysis/pitch/pitch_features.h"

/* The time-domain period is more accurate than the comb filter, unless other sources lower the
 * periodicity. */
static void refine_candidate(DescantPitchCandidate *candidate, const float *center)
{
    const DescantPeriod period = descant_measure_period(center, exp2f(candidate->octaves));
    candidate->periodicity = period.periodicity;
    candidate->refinement_octaves = log2f(period.f0_hz) - candidate->octaves;
    candidate->octaves +=
        descant_compute_ramp(period.periodicity, 0.5f, 0.85f) * candidate->refinement_octaves;
}

/* Whether the fundamental of @candidate is 16 dB above the spectrum midway to its second harmonic. */
static bool has_prominent_fundamental(const DescantPitchFrame *frame, const DescantPitchCandidate *candidate)
{
    constexpr float min_root_ratio = 2.5f;
    const float bin = exp2f(candidate->octaves) / DESCANT_LONG_WINDOW_BIN_HZ;
    return candidate->salience > 0 &&
           frame->long_window[lroundf(bin)] >
               min_root_ratio * frame->long_window[MIN(lroundf(1.5f * bin), DESCANT_LONG_WINDOW_BINS - 1)];
}

/* The candidate network attributes a long, soft, steady note to the background. A minimum probability keeps a
 * clean tone among the candidates that the context network and the stationary-tone rule evaluate. */
static void retain_clean_tone(DescantPitchFrame *frame, const float *center)
{
    constexpr float min_probability = 0.1f;
    DescantPitchCandidate *candidate = &frame->candidates[0];
    if (frame->unvoiced_probability < 0.5f || candidate->probability >= min_probability ||
        !has_prominent_fundamental(frame, candidate))
        return;
    if (candidate->probability <= DESCANT_MIN_CANDIDATE_PROBABILITY)
        refine_candidate(candidate, center);
    if (candidate->periodicity > 0.97f && descant_compute_mains_similarity(candidate->octaves) < 0.05f) {
        frame->unvoiced_probability -= min_probability - candidate->probability;
        candidate->probability = min_probability;
    }
}

/* Whether the waveform shows that @other is the pitch rather than @best, the most probable candidate. */
static bool should_replace_best(const DescantPitchCandidate *best, const DescantPitchCandidate *other)
{
    const float interval_octaves = best->octaves - other->octaves;
    /* Above 2.5 kHz the spectra hold one harmonic, which may be the second harmonic of @other. */
    if (best->octaves > log2f(2500) && fabsf(interval_octaves - 1) < 0.02f)
        return other->probability > 0.1f && other->periodicity > 0.97f;
    /* Of two voices, the louder one is more periodic. This does not hold for a subharmonic, which always is.
     */
    return fabsf(interval_octaves) < 0.9f && other->periodicity > 0.8f &&
           other->periodicity > best->periodicity + 0.3f;
}

void descant_pitch_frame_refine_candidates(DescantPitchFrame *frame, const float *center)
{
    DescantPitchCandidate *best = frame->candidates;
    for (int i = 1; i < DESCANT_PITCH_CANDIDATES; i++)
        best = frame->candidates[i].probability > best->probability ? &frame->candidates[i] : best;
    /* Below 100 Hz, the comb filter can split the wide peak of a sinusoid into two candidates. */
    const bool may_be_split = best->probability > 0.5f && best->octaves < log2f(100);
    for (int i = 0; i < DESCANT_PITCH_CANDIDATES; i++) {
        DescantPitchCandidate *candidate = &frame->candidates[i];
        if (candidate->probability > DESCANT_MIN_CANDIDATE_PROBABILITY ||
            (may_be_split && fabsf(candidate->octaves - best->octaves) < 0.3f))
            refine_candidate(candidate, center);
    }
    retain_clean_tone(frame, center);
    for (int i = 0; i < DESCANT_PITCH_CANDIDATES && best->probability > 0.5f; i++) {
        DescantPitchCandidate *other = &frame->candidates[i];
        if (should_replace_best(best, other)) {
            const float probability = other->probability;
            other->probability = best->probability;
            best->probability = probability;
        }
    }
}
