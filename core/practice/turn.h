/* A turn is one phrase in one key: its cue and the singer's response. */
#pragma once

#include "analysis/analysis_frame.h"
#include "audio/source.h"
#include "music/note_names.h"
#include "practice/exercise.h"

typedef struct {
    int tonic_midi;
    double tempo_bpm;
    guint attempt_count;
    bool transposes_up;   /* each attempt is a semitone above the previous one */
    bool sing_along;      /* for headphones: the phrase plays during the response instead of before it */
    bool drone;           /* on the tonic, during cues and responses */
    bool calibrate_tonic; /* a note sung first replaces @tonic_midi */
    DescantNotation notation;
} DescantRunnerOptions;

/* Times are on the analysis clock; for future turns they are estimates. */
typedef struct {
    DescantPhrase phrase;
    int tonic_midi;
    double cue_start_s, cue_length_s;
    double start_s, length_s;    /* nominal timing of the response */
    DescantSpan response_window; /* only notes in this span are assessed */
    int octave_offset;           /* running estimate, in octaves above the targets */
} DescantTurn;

/* With sing_along, the cue is only the reference note before each attempt. */
double descant_turn_compute_cue_length_s(const DescantExercise *exercise, const DescantRunnerOptions *options,
                                         DescantPhrase phrase);

/* Creates all audio of @turn, starting at cue_start_s. Returns: (transfer full) */
[[nodiscard]] DescantSource *descant_turn_new_cue(const DescantExercise *exercise,
                                                  const DescantRunnerOptions *options,
                                                  const DescantTurn *turn);

/* The target pitch @beats into the phrase. @step_index: (out): the current step, or the next one during a
 * rest. */
float descant_turn_compute_target_midi(const DescantExercise *exercise, const DescantTurn *turn, double beats,
                                       guint *step_index);
