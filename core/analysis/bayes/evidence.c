#include "analysis/bayes/evidence.h"

#include <glib.h>
#include <math.h>

/* Limits the influence of one outlier frame, such as an octave error. */
constexpr double MAX_FRAME_POSTERIOR = 0.98;
/* One singer's frames are correlated, so their mean log odds is not multiplied by the frame count but by a
 * gain that saturates. It is 1 at one second, the duration for which the models are calibrated. */
constexpr double MAX_GAIN = 1.8;
constexpr double HALF_GAIN_FRAMES = 8;

void descant_evidence_add_frame(DescantEvidence *evidence, float posterior, double decay)
{
    g_return_if_fail(evidence != nullptr && decay >= 0 && decay <= 1);
    const double probability = CLAMP(posterior, 1 - MAX_FRAME_POSTERIOR, MAX_FRAME_POSTERIOR);
    evidence->log_odds_sum = decay * evidence->log_odds_sum + log(probability / (1 - probability));
    evidence->frame_count = decay * evidence->frame_count + 1;
}

double descant_evidence_get_posterior(const DescantEvidence *evidence)
{
    g_return_val_if_fail(evidence != nullptr, NAN);
    return 1 / (1 + exp(-MAX_GAIN * evidence->log_odds_sum / (evidence->frame_count + HALF_GAIN_FRAMES)));
}
