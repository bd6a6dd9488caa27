/* Measures the delay from the reference to its echo, by cross-correlation with the phase transform. */
#pragma once

#include "dsp/echo_history.h"

constexpr int DESCANT_ECHO_MAX_DELAY_SAMPLES = DESCANT_ECHO_RATE_HZ;
constexpr int DESCANT_ECHO_DELAY_INTERVAL_SAMPLES = 4096;

typedef struct DescantEchoDelay DescantEchoDelay;

/* Returns: (transfer full) */
[[nodiscard]] DescantEchoDelay *descant_echo_delay_new(void);
void descant_echo_delay_free(DescantEchoDelay *estimator);
void descant_echo_delay_reset(DescantEchoDelay *estimator);

typedef struct {
    double delay_samples;        /* NAN unless several calls found the same significant peak */
    double skew, skew_tolerance; /* the change of the delay per sample, and its error bound, or INFINITY */
} DescantEchoDelayEstimate;

/* Adds the audio before @end_index; call it every DESCANT_ECHO_DELAY_INTERVAL_SAMPLES. */
DescantEchoDelayEstimate descant_echo_delay_update(DescantEchoDelay *estimator,
                                                   const DescantEchoSignals *signals, gint64 end_index);
