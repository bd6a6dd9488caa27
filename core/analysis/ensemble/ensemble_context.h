/* Two classification passes over each ensemble frame. The candidate network rates each candidate from the
 * spectrum; the context network rates the resulting hypotheses against one another and the adjacent
 * frames, fills gaps in a pitch track, and moves each pitch to the center of its vibrato. */
#pragma once

#include "analysis/ensemble/ensemble_candidates.h"
#include "nn/network.h"

constexpr int DESCANT_MAX_PITCH_HYPOTHESES = 12;
constexpr int DESCANT_CONTEXT_HISTORY_FRAMES = 14;
constexpr int DESCANT_CONTEXT_LOOKAHEAD_FRAMES = 7;
constexpr int DESCANT_CONTEXT_FEATURES = 151;
/* Four sections, plus two piano notes. */
constexpr int DESCANT_ENSEMBLE_PITCHES = 6;

typedef struct {
    float midi;
    float presence, sung, struck,
        accuracy; /* probabilities; see DESCANT_ENSEMBLE_OUTPUT_PRESENT and the following outputs */
} DescantEnsemblePitch;

static inline bool descant_pitch_is_sung(const DescantEnsemblePitch *pitch)
{
    return pitch->sung > 0.45f;
}

typedef struct {
    size_t count;
    DescantEnsemblePitch pitches[DESCANT_MAX_PITCH_HYPOTHESES]; /* in descending order of presence + sung */
    float prominence_db[DESCANT_CELLS];                         /* of the frame's spectrum */
} DescantPitchHypotheses;

/* @scratch: network scratch space for DESCANT_ENSEMBLE_CANDIDATES rows. */
void descant_ensemble_classify_candidates(const DescantNetwork *candidate_network,
                                          const DescantEnsembleCandidates *candidates, float *scratch,
                                          DescantPitchHypotheses *hypotheses);

typedef struct {
    size_t count;
    DescantEnsembleCandidate items[DESCANT_MAX_PITCH_HYPOTHESES];
    float features[DESCANT_MAX_PITCH_HYPOTHESES][DESCANT_CONTEXT_FEATURES]; /* all in [-4, 4] */
} DescantContextInput;

/* @current: an array element with DESCANT_CONTEXT_HISTORY_FRAMES valid frames before it and
 * DESCANT_CONTEXT_LOOKAHEAD_FRAMES after it. */
void descant_ensemble_extract_context_features(const DescantPitchHypotheses *current,
                                               DescantContextInput *input);

/* Writes up to DESCANT_ENSEMBLE_PITCHES @pitches and returns their number. @scratch: network scratch space
 * for DESCANT_MAX_PITCH_HYPOTHESES rows. */
size_t descant_ensemble_select_pitches(const DescantNetwork *context_network,
                                       const DescantContextInput *input, float *scratch,
                                       DescantEnsemblePitch *pitches);
