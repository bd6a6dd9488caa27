/* Removes the loudspeakers' sound from the microphone signal (docs/reference/echo.md). It is causal, and
 * only creating it allocates. Output sample n corresponds to input sample n, but may be returned by a later
 * call. While there is no echo, the input is returned at once and unchanged. */
#pragma once

#include <glib.h>

/* The most samples by which the output lags the input. */
constexpr int DESCANT_ECHO_MAX_LAG_SAMPLES = 2560;

typedef enum {
    DESCANT_ECHO_BYPASSED,  /* nothing is playing, or the microphone does not capture it */
    DESCANT_ECHO_MUTED,     /* the output is silent while the echo path is measured */
    DESCANT_ECHO_CANCELING, /* the output is limited to about 7 kHz */
} DescantEchoMode;

typedef struct {
    double delay_s;   /* from the reference to its echo; NAN if none was measured */
    float power_gain; /* the microphone's power relative to the reference's */
} DescantEchoEstimate;

typedef struct DescantEchoCanceller DescantEchoCanceller;

/* @estimate: (nullable): from another instance, which spares the initial muting. A delay of NAN means that
 * there is no echo. Returns: (transfer full) */
[[nodiscard]] DescantEchoCanceller *descant_echo_canceller_new(const DescantEchoEstimate *estimate);
void descant_echo_canceller_free(DescantEchoCanceller *canceller);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantEchoCanceller, descant_echo_canceller_free)

/* Discards the echo path, as is required when a device changes. */
void descant_echo_canceller_reset(DescantEchoCanceller *canceller);

/* Until the delay is measured, the muting lasts @latency_s longer: a sound server reports the latency of a
 * wireless loudspeaker only after a stream has started, so the first reference can be early by that much. */
void descant_echo_canceller_set_output_latency(DescantEchoCanceller *canceller, double latency_s);

/* @reference is what was played, at most 1 s before its echo in @microphone. @output has a capacity of
 * @count + DESCANT_ECHO_MAX_LAG_SAMPLES. Returns the number of samples written. */
size_t descant_echo_canceller_process(DescantEchoCanceller *canceller, const float *microphone,
                                      const float *reference, size_t count, float *output);

/* Writes the samples by which the output lags, as silence. Returns their number. */
size_t descant_echo_canceller_flush(DescantEchoCanceller *canceller, float *output);

size_t descant_echo_canceller_get_lag_samples(const DescantEchoCanceller *canceller);
DescantEchoMode descant_echo_canceller_get_mode(const DescantEchoCanceller *canceller);
DescantEchoEstimate descant_echo_canceller_get_estimate(const DescantEchoCanceller *canceller);
