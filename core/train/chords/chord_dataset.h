/* Runs the chord detector on one synthetic rehearsal, to collect training examples or evaluation counts. */
#pragma once

#include "analysis/ensemble/ensemble_context.h"
#include "train/chords/choir_clip_pool.h"

/* The quantized value of a feature equal to 1. */
constexpr int DESCANT_FEATURE_STEPS = 32;

/* A pitch within this distance of its label is correct. */
constexpr float DESCANT_CHORD_TOLERANCE_CENTS = 50;

typedef struct {
    gint8 features[DESCANT_ENSEMBLE_FEATURES]; /* the context network uses fewer */
    float estimate_cents[DESCANT_ENSEMBLE_ESTIMATES];
    float true_cents; /* relative to the candidate; NaN excludes it from the refinement loss */
    guint8 weight;
    bool targets[DESCANT_ENSEMBLE_OUTPUT_ACCURATE];
} DescantChordExample;

typedef struct {
    size_t correct, reported, actual;
} DescantDetectionCounts;

typedef struct {
    DescantDetectionCounts all, sung, unaccompanied, wide_vibrato;
    size_t unsung_frames, falsely_sung_frames;
    double error_cents; /* summed over the correctly detected sung pitches */
} DescantChordCounts;

/* Collects @examples for the first network that is nullptr; if both are set, accumulates @counts. */
typedef struct {
    const DescantChoirClipPool *pool;
    guint64 seed;
    const DescantNetwork *candidate_network, *context_network; /* (nullable) */
    GArray *examples;          /* (element-type DescantChordExample): appended to */
    DescantChordCounts counts; /* accumulated */
} DescantChordDatasetBuilder;

void descant_chord_dataset_builder_run(DescantChordDatasetBuilder *builder);
