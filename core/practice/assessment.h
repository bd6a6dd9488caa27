/* Assesses one attempt at an exercise. Shared by the GUI and the CLI. */
#pragma once

#include "music/note_names.h"
#include "practice/contour.h"
#include "practice/exercise.h"

constexpr int DESCANT_SIREN_TOLERANCE_CENTS = 100;

typedef enum {
    DESCANT_NOTE_OUTCOME_MISSED,
    DESCANT_NOTE_OUTCOME_IN_TUNE,
    DESCANT_NOTE_OUTCOME_FLAT,
    DESCANT_NOTE_OUTCOME_SHARP,
    DESCANT_NOTE_OUTCOME_WRONG, /* a different note rather than a tuning error */
} DescantNoteOutcome;

/* Pitches are relative to the user's A4. For a missed note only target_midi is set and the cents are NaN. */
typedef struct {
    DescantNoteOutcome outcome;
    float target_midi;
    float cents;        /* error from the target, in the sung octave */
    float cents_in_key; /* cents minus transposed_cents; determines the outcome */
    int octave_offset;  /* octaves above the target */
    DescantSungNote sung_note;
    DescantSwell swell; /* NaN unless the step has DESCANT_TECHNIQUE_SWELL */
    float break_midi;   /* siren: pitch of a break in the slide to this step; otherwise NaN */
} DescantNoteAssessment;

typedef struct {
    int tonic_midi;
    int octave_offset;      /* global, in octaves above the targets */
    float transposed_cents; /* added to octave_offset; 0 unless the attempt is in another key */
    guint sung_count;
    guint note_count;
    DescantNoteAssessment notes[]; /* one per step */
} DescantAssessment;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantAssessment, g_free)

typedef struct {
    const GArray *frames; /* (element-type DescantAnalysisFrame): gated, in time order */
    const GArray *notes;  /* (element-type DescantSungNote): including those that the gate rejected */
    const DescantSpan *phrase_spans; /* (nullable): the response window of each phrase, if known */
    int tonic_midi;
    DescantNotation notation;
} DescantAttempt;

/* Returns: (transfer full) */
[[nodiscard]] DescantAssessment *descant_assess_attempt(const DescantExercise *exercise,
                                                        const DescantAttempt *attempt);
