/* State machine that runs an exercise from live analysis results: plays each cue, waits for the response
 * at the singer's own timing, and assesses all attempts at the end. */
#pragma once

#include "engine/analysis.h"
#include "practice/assessment.h"
#include "practice/turn.h"

/* An untimed note counts as held while the pitch error is within this tolerance. */
constexpr int DESCANT_MATCH_TOLERANCE_CENTS = 35;

typedef enum {
    DESCANT_RUNNER_CALIBRATING, /* waiting for the singer to sustain a comfortable pitch */
    DESCANT_RUNNER_PLAYING_CUE, /* the phrase or its starting note is playing */
    DESCANT_RUNNER_WAITING,     /* for the singer's onset */
    DESCANT_RUNNER_SINGING,
    DESCANT_RUNNER_AWAITING_SILENCE, /* an untimed note was held; the next cue waits for silence */
    DESCANT_RUNNER_DRAINING,         /* waiting for the analyzer to finalize the last notes */
    DESCANT_RUNNER_FINISHED,
} DescantRunnerPhase;

/* @cue: (transfer full) */
typedef void (*DescantCueFunc)(void *data, DescantSource *cue);

typedef struct {
    double time_s;
    float posterior[DESCANT_SCALE_DEGREES];
} DescantScaleFrame;

/* The public fields are read-only. Pitches are relative to the user's A4. */
typedef struct {
    const DescantExercise *exercise;
    DescantRunnerOptions options;
    DescantRunnerPhase phase;
    double now_s;
    GArray *turns;          /* (element-type DescantTurn): ordered by attempt, then phrase */
    guint turn_index;       /* the current turn; from DESCANT_RUNNER_DRAINING on, the completed count */
    guint step_index;       /* the current or next target step */
    float error_cents;      /* pitch error from that step; NaN if unvoiced */
    float hold_fraction;    /* progress of an untimed note, 0 to 1 */
    float comfortable_midi; /* NaN unless calibrated */
    double contour_start_s; /* time of pitch_contour[0] */
    GArray *pitch_contour;  /* (element-type float): MIDI pitch per frame, or NaN */
    DescantAnalysis *analysis;

    /*< private >*/
    GArray *scale_frames; /* (element-type DescantScaleFrame) */
    DescantCueFunc play_cue;
    void *play_cue_data;
    bool input_muted;
    double phase_start_s, last_voice_s;
    guint voiced_frame_count, no_response_count;
    float mean_error_semitones;
} DescantExerciseRunner;

/* Starts on the first frame. @exercise must outlive the runner. Returns: (transfer full) */
[[nodiscard]] DescantExerciseRunner *descant_exercise_runner_new(const DescantExercise *exercise,
                                                                 const DescantRunnerOptions *options,
                                                                 DescantCueFunc play_cue, void *data);
void descant_exercise_runner_free(DescantExerciseRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantExerciseRunner, descant_exercise_runner_free)

/* The sink expects predictions made in the key of the current turn, and ignores spectra. */
DescantSink descant_exercise_runner_get_sink(DescantExerciseRunner *runner);

/* @muted: true while the input is muted: on loudspeakers, until the echo canceller has a path. */
void descant_exercise_runner_set_input_muted(DescantExerciseRunner *runner, bool muted);

/* Stops early; the runner finishes after draining. An incomplete attempt is not assessed. */
void descant_exercise_runner_stop(DescantExerciseRunner *runner);

/* Assesses the completed attempts. Returns: (transfer full) (element-type DescantAssessment) */
[[nodiscard]] GPtrArray *descant_exercise_runner_assess(const DescantExerciseRunner *runner);

/* The scale model's mean posterior for the target degree, over the notes of @assessments that are in the
 * major scale; NaN if there are no predictions, as for a transposed attempt. */
float descant_exercise_runner_compute_scale_probability(const DescantExerciseRunner *runner,
                                                        const GPtrArray *assessments);

static inline DescantTurn *descant_exercise_runner_get_turn(const DescantExerciseRunner *runner, guint index)
{
    return &g_array_index(runner->turns, DescantTurn, MIN(index, runner->turns->len - 1));
}

/* Number of turns, from the current one, whose times are set. */
constexpr int DESCANT_RUNNER_SCHEDULED_TURNS = 8;
