/* Assembles blocks on the clock of the first input device: the other inputs and the played mix are aligned to
 * it. Used by the worker thread only; reading does not allocate. */
#pragma once

#include "audio/devices.h"
#include "engine/live_block.h"

typedef struct DescantCaptureAligner DescantCaptureAligner;

/* @devices: (transfer none). Returns: (transfer full) */
[[nodiscard]] DescantCaptureAligner *descant_capture_aligner_new(DescantDevices *devices);
void descant_capture_aligner_free(DescantCaptureAligner *aligner);

/* Starts a new capture: the interval since the last block is not reported as a gap. */
void descant_capture_aligner_reset(DescantCaptureAligner *aligner);

/* Returns: (transfer none) (nullable): the next block of the first @input_count inputs, valid until the next
 * call, or nullptr if it has not arrived yet. The caller sets first_sample_index, round_trip_s and analyzed.
 */
DescantLiveBlock *descant_capture_aligner_read(DescantCaptureAligner *aligner, size_t input_count);
