/* Subtracts the predicted echo, attenuates the residual in each bin, and outputs silence while the remainder
 * is no louder than the expected residual. */
#pragma once

#include "dsp/echo_history.h"

typedef struct DescantEchoSuppressor DescantEchoSuppressor;

/* Returns: (transfer full) */
[[nodiscard]] DescantEchoSuppressor *descant_echo_suppressor_new(void);
void descant_echo_suppressor_free(DescantEchoSuppressor *suppressor);
void descant_echo_suppressor_reset(DescantEchoSuppressor *suppressor);

/* Analyzes the frame that ends at @end_index, and writes the DESCANT_ECHO_HOP_SAMPLES that start two hops
 * before it to @output. @uncertainty: from descant_echo_filter_get_uncertainty(). */
void descant_echo_suppressor_process_frame(DescantEchoSuppressor *suppressor,
                                           const DescantEchoSignals *signals, gint64 end_index,
                                           const float *uncertainty, float *output);

/* Whether the microphone contradicts the predicted echo, as after a delay jump or a volume change. The
 * output is then silent. */
bool descant_echo_suppressor_is_mismatched(const DescantEchoSuppressor *suppressor);
