/* Finds the pitch candidates of an ensemble frame and extracts their features for the candidate network. */
#pragma once

#include "analysis/ensemble/ensemble_spectra.h"

constexpr int DESCANT_ENSEMBLE_CANDIDATES = 24;
constexpr int DESCANT_ENSEMBLE_FEATURES = 227;
constexpr int DESCANT_ENSEMBLE_ESTIMATES = 12;

#define DESCANT_CHORD_MODEL_FORMAT "descant-chords"
constexpr int DESCANT_CHORD_MODEL_VERSION = 2;

/* The outputs of both networks, all logits. */
enum {
    DESCANT_ENSEMBLE_OUTPUT_PRESENT, /* some source has this pitch */
    DESCANT_ENSEMBLE_OUTPUT_SUNG,
    DESCANT_ENSEMBLE_OUTPUT_STRUCK,   /* a piano or a similar instrument */
    DESCANT_ENSEMBLE_OUTPUT_ACCURATE, /* the refined pitch is within a few cents */
    DESCANT_ENSEMBLE_OUTPUT_WEIGHTS,  /* the first of the weights of the pitch estimates */
    DESCANT_ENSEMBLE_OUTPUT_COUNT = DESCANT_ENSEMBLE_OUTPUT_WEIGHTS + DESCANT_ENSEMBLE_ESTIMATES
};

typedef struct {
    float midi;
    /* Relative to @midi. The candidate network weights one estimate per partial, because another source may
     * overlap a partial; the context network weights estimates from adjacent frames. */
    float estimate_cents[DESCANT_ENSEMBLE_ESTIMATES];
} DescantEnsembleCandidate;

typedef struct {
    size_t count;
    DescantEnsembleCandidate items[DESCANT_ENSEMBLE_CANDIDATES];            /* the most salient first */
    float features[DESCANT_ENSEMBLE_CANDIDATES][DESCANT_ENSEMBLE_FEATURES]; /* all in [-4, 4] */
    const DescantEnsembleSpectrum *spectrum;                                /* (unowned): of this frame */
} DescantEnsembleCandidates;

void descant_ensemble_find_candidates(const DescantEnsembleSpectra *spectra, gint64 frame,
                                      DescantEnsembleCandidates *candidates);

/* Returns the weighted mean of @estimate_cents, relative to the candidate. Converts their logits
 * in @outputs to weights in place. */
float descant_ensemble_compute_correction_cents(const float *estimate_cents, float *outputs);
