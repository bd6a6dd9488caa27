/* Finds the pitch of one voice, from E1 to G7.
 *
 * A comb filter finds candidates; the candidate network rates each from the spectra at its harmonics; the
 * probable ones are refined in the time domain; a forward-backward pass weights them by the adjacent
 * frames; the context network evaluates the best two. */
#pragma once

#include "analysis/analysis_buffer.h"
#include "nn/network.h"

#define DESCANT_PITCH_FORMAT "descant-pitch"
constexpr int DESCANT_PITCH_VERSION = 2;

/* Both networks output a logit per candidate, relative to 0 for unvoiced, and a pitch correction. That of the
 * candidate network is only an auxiliary training target, which makes its embedding more informative. */
constexpr int DESCANT_CANDIDATE_NETWORK_OUTPUTS = 2;
constexpr int DESCANT_CONTEXT_NETWORK_OUTPUTS = 2;

/* The unit of the context network's pitch correction. */
constexpr float DESCANT_CORRECTION_CENTS = 50.0f;

typedef struct DescantPitchTracker DescantPitchTracker;

/* Borrows @buffer, which must outlive the tracker. Returns: (transfer full) */
[[nodiscard]] DescantPitchTracker *descant_pitch_tracker_new(DescantAnalysisBuffer *buffer);
void descant_pitch_tracker_free(DescantPitchTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantPitchTracker, descant_pitch_tracker_free)

/* Sets the pitch fields of the frames in @range. */
void descant_pitch_tracker_process_range(DescantPitchTracker *tracker, DescantFrameRange range);

/* For training: the tracker stops at the first nullptr network and passes that network's input rows for frame
 * @index to @on_training_rows, with the pitch of each row as log2 of Hz. */
typedef struct {
    const DescantNetwork *candidate_network, *context_network; /* (nullable) */
    void (*on_training_rows)(void *data, gint64 index, const float *rows, const float *octaves);
    void *data;
} DescantPitchModel;

/* Borrows @buffer and the networks, which must outlive the tracker. Returns: (transfer full) */
[[nodiscard]] DescantPitchTracker *descant_pitch_tracker_new_with_model(DescantAnalysisBuffer *buffer,
                                                                        const DescantPitchModel *model);
