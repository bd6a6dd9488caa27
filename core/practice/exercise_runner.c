#include "practice/exercise_runner.h"

#include "practice/alignment.h"
#include "practice/range.h"

constexpr int ONSET_FRAMES = 6;
constexpr int FALSE_START_FRAMES = 20;
constexpr int CALIBRATION_FRAMES = 80;
constexpr int MAX_NO_RESPONSE_COUNT = 3;

static const double response_delay_s =
    0.7;                              /* from the end of a cue to the response; exceeds the room's echo */
constexpr double onset_timeout_s = 4; /* also the delay before an untimed cue repeats */
constexpr double note_end_silence_s = 0.35;
constexpr double phrase_end_silence_s = 1; /* longer than a breath */
constexpr double max_duration_ratio = 2.5; /* relative to the written length */
constexpr double drain_s = 0.8;
constexpr double idle_timeout_s = 60;

static bool is_untimed(const DescantExerciseRunner *runner)
{
    return runner->exercise->kind == DESCANT_EXERCISE_MATCH;
}

static void set_phase(DescantExerciseRunner *runner, DescantRunnerPhase phase)
{
    runner->phase = phase;
    runner->phase_start_s = runner->now_s;
    runner->voiced_frame_count = 0;
}

static void assign_tonics(DescantExerciseRunner *runner, int tonic_midi)
{
    const guint phrase_count = descant_exercise_count_phrases(runner->exercise);
    runner->options.tonic_midi = tonic_midi;
    for (guint i = 0; i < runner->turns->len; i++)
        descant_exercise_runner_get_turn(runner, i)->tonic_midi =
            tonic_midi + (runner->options.transposes_up ? (int)(i / phrase_count) : 0);
}

static void schedule_turn(DescantTurn *turn, double cue_start_s)
{
    turn->cue_start_s = cue_start_s;
    turn->start_s = cue_start_s + turn->cue_length_s + response_delay_s;
}

static double get_end_silence_s(const DescantExerciseRunner *runner, const DescantTurn *turn)
{
    return turn->phrase.step_count == 1 || runner->options.sing_along ? note_end_silence_s
                                                                      : phrase_end_silence_s;
}

static void schedule_next_turns(DescantExerciseRunner *runner)
{
    for (guint i = runner->turn_index + 1;
         i < MIN(runner->turn_index + DESCANT_RUNNER_SCHEDULED_TURNS, runner->turns->len); i++) {
        const DescantTurn *previous_turn = descant_exercise_runner_get_turn(runner, i - 1);
        const double end_s = MAX(previous_turn->start_s + previous_turn->length_s, runner->last_voice_s);
        schedule_turn(descant_exercise_runner_get_turn(runner, i),
                      end_s + get_end_silence_s(runner, previous_turn));
    }
}

static void start_cue(DescantExerciseRunner *runner)
{
    DescantTurn *turn = descant_exercise_runner_get_turn(runner, runner->turn_index);
    schedule_turn(turn, runner->now_s);
    runner->hold_fraction = 0;
    set_phase(runner, DESCANT_RUNNER_PLAYING_CUE);
    runner->play_cue(runner->play_cue_data, descant_turn_new_cue(runner->exercise, &runner->options, turn));
}

static void end_turn(DescantExerciseRunner *runner, bool has_response)
{
    const guint phrase_count = descant_exercise_count_phrases(runner->exercise);
    DescantTurn *turn = descant_exercise_runner_get_turn(runner, runner->turn_index++);
    turn->response_window = (DescantSpan){turn->cue_start_s + turn->cue_length_s, runner->now_s};
    runner->no_response_count = has_response ? 0 : runner->no_response_count + 1;
    if (runner->turn_index == runner->turns->len) {
        set_phase(runner, DESCANT_RUNNER_DRAINING);
    } else if (runner->no_response_count >= MIN(MAX_NO_RESPONSE_COUNT, phrase_count)) {
        /* The singer has stopped: the remaining turns of this attempt are missed, and later attempts are
         * skipped. */
        while (runner->turn_index % phrase_count != 0)
            descant_exercise_runner_get_turn(runner, runner->turn_index++)->response_window =
                (DescantSpan){runner->now_s, runner->now_s};
        set_phase(runner, DESCANT_RUNNER_DRAINING);
    } else {
        descant_exercise_runner_get_turn(runner, runner->turn_index)->octave_offset = turn->octave_offset;
        start_cue(runner);
    }
}

DescantExerciseRunner *descant_exercise_runner_new(const DescantExercise *exercise,
                                                   const DescantRunnerOptions *options,
                                                   DescantCueFunc play_cue, void *data)
{
    g_return_val_if_fail(options != nullptr, nullptr);
    DescantExerciseRunner *runner = g_new(DescantExerciseRunner, 1);
    *runner = (DescantExerciseRunner){
        .exercise = exercise,
        .options = *options,
        .phase = options->calibrate_tonic ? DESCANT_RUNNER_CALIBRATING : DESCANT_RUNNER_PLAYING_CUE,
        .turns = g_array_new(FALSE, FALSE, sizeof(DescantTurn)),
        .error_cents = NAN,
        .comfortable_midi = NAN,
        .pitch_contour = g_array_new(FALSE, FALSE, sizeof(float)),
        .analysis = descant_analysis_new(DESCANT_KEEP_FRAMES),
        .scale_frames = g_array_new(FALSE, FALSE, sizeof(DescantScaleFrame)),
        .play_cue = play_cue,
        .play_cue_data = data,
    };
    runner->options.sing_along = options->sing_along && !is_untimed(runner);
    const guint phrase_count = descant_exercise_count_phrases(exercise);
    for (guint i = 0; i < options->attempt_count * phrase_count; i++) {
        const DescantPhrase phrase = descant_exercise_get_phrase(exercise, i % phrase_count);
        const DescantTurn turn = {
            .phrase = phrase,
            .cue_start_s = INFINITY,
            .cue_length_s = descant_turn_compute_cue_length_s(exercise, &runner->options, phrase),
            .start_s = INFINITY,
            .length_s = phrase.beats * 60 / options->tempo_bpm,
        };
        g_array_append_val(runner->turns, turn);
    }
    assign_tonics(runner, options->tonic_midi);
    return runner;
}

void descant_exercise_runner_free(DescantExerciseRunner *runner)
{
    g_array_unref(runner->turns);
    g_array_unref(runner->pitch_contour);
    g_array_unref(runner->scale_frames);
    descant_analysis_free(runner->analysis);
    g_free(runner);
}

void descant_exercise_runner_set_input_muted(DescantExerciseRunner *runner, bool muted)
{
    g_return_if_fail(runner != nullptr);
    runner->input_muted = muted;
}

void descant_exercise_runner_stop(DescantExerciseRunner *runner)
{
    g_return_if_fail(runner != nullptr);
    if (runner->phase < DESCANT_RUNNER_DRAINING)
        set_phase(runner, DESCANT_RUNNER_DRAINING);
}

/* Also tracks the sung octave, so that error_cents and the displayed contour are relative to it. */
static void compare_with_target(DescantExerciseRunner *runner, float center_midi)
{
    DescantTurn *turn = descant_exercise_runner_get_turn(runner, runner->turn_index);
    const double beats = (runner->now_s - turn->start_s) * runner->options.tempo_bpm / 60;
    const float error_semitones =
        center_midi - descant_turn_compute_target_midi(runner->exercise, turn, beats, &runner->step_index);
    const bool responding =
        runner->phase == DESCANT_RUNNER_SINGING || runner->phase == DESCANT_RUNNER_WAITING;
    if (responding && !isnan(error_semitones)) {
        runner->mean_error_semitones += (error_semitones - runner->mean_error_semitones) /
                                        (float)MIN(MAX(runner->voiced_frame_count, 1), 100);
        if (is_untimed(runner))
            turn->octave_offset =
                fabsf(descant_fold_octaves(error_semitones)) < 3 ? (int)lroundf(error_semitones / 12) : 0;
        else
            turn->octave_offset = (int)lroundf(runner->mean_error_semitones / 12);
    }
    runner->error_cents = responding ? 100 * (error_semitones - 12 * (float)turn->octave_offset) : NAN;
}

static void update_calibration(DescantExerciseRunner *runner, float center_midi)
{
    if (isnan(center_midi))
        return;
    if (!(fabsf(center_midi - runner->comfortable_midi) < 1.5f)) {
        runner->voiced_frame_count = 1;
        runner->comfortable_midi = center_midi;
    }
    runner->comfortable_midi += (center_midi - runner->comfortable_midi) / (float)runner->voiced_frame_count;
    runner->hold_fraction = (float)runner->voiced_frame_count / CALIBRATION_FRAMES;
    if (runner->voiced_frame_count >= CALIBRATION_FRAMES) {
        /* 2 semitones above the calibrated pitch: in range, but different from it. */
        const int tonic = descant_range_choose_tonic(DESCANT_RANGE_UNKNOWN, runner->comfortable_midi + 2,
                                                     runner->exercise, runner->options.transposes_up);
        assign_tonics(runner, tonic);
        set_phase(runner, DESCANT_RUNNER_AWAITING_SILENCE);
    }
}

static void detect_onset(DescantExerciseRunner *runner, DescantTurn *turn, double silent_s)
{
    const double lead_s = descant_exercise_get_step(runner->exercise, turn->phrase.first_step)->start_beats *
                          60 / runner->options.tempo_bpm;
    if (silent_s > 0)
        runner->voiced_frame_count = 0;
    turn->start_s = runner->now_s - descant_frame_index_to_seconds(runner->voiced_frame_count) - lead_s;
    if (runner->voiced_frame_count >= ONSET_FRAMES)
        runner->phase = DESCANT_RUNNER_SINGING;
    else if (runner->now_s - runner->phase_start_s > onset_timeout_s && runner->voiced_frame_count == 0)
        end_turn(runner, false);
}

static void update_timed_response(DescantExerciseRunner *runner, const DescantTurn *turn, double silent_s)
{
    const double overtime_s = runner->now_s - turn->start_s - turn->length_s;
    if (runner->options.sing_along) {
        if (overtime_s >= note_end_silence_s)
            end_turn(runner, runner->voiced_frame_count >= ONSET_FRAMES);
    } else if (runner->voiced_frame_count < FALSE_START_FRAMES && silent_s > note_end_silence_s &&
               overtime_s < 0) {
        runner->phase = DESCANT_RUNNER_WAITING;
    } else if ((overtime_s >= 0 && silent_s >= get_end_silence_s(runner, turn)) ||
               overtime_s > (max_duration_ratio - 1) * turn->length_s + 2) {
        end_turn(runner, true);
    }
}

/* Outside the tolerance, hold_fraction decreases at twice the rate at which it increases. */
static void update_untimed_response(DescantExerciseRunner *runner, DescantTurn *turn, double silent_s)
{
    const float increment = 1 / (float)(MAX(turn->length_s, 0.5) * DESCANT_FRAMES_PER_S);
    runner->hold_fraction =
        MAX(runner->hold_fraction +
                (fabsf(runner->error_cents) <= DESCANT_MATCH_TOLERANCE_CENTS ? increment : -2 * increment),
            0);
    runner->phase = silent_s < note_end_silence_s ? DESCANT_RUNNER_SINGING : DESCANT_RUNNER_WAITING;
    turn->start_s = runner->now_s - runner->hold_fraction * turn->length_s;
    if (runner->hold_fraction >= 1) {
        turn->response_window = (DescantSpan){runner->now_s - MAX(turn->length_s, 0.5), runner->now_s};
        runner->turn_index++;
        set_phase(runner, runner->turn_index == runner->turns->len ? DESCANT_RUNNER_DRAINING
                                                                   : DESCANT_RUNNER_AWAITING_SILENCE);
    } else if (silent_s > idle_timeout_s) {
        set_phase(runner, DESCANT_RUNNER_DRAINING);
    } else if (MIN(silent_s, runner->now_s - runner->phase_start_s) > onset_timeout_s) {
        start_cue(runner);
    }
}

static void update_phase(DescantExerciseRunner *runner, float center_midi)
{
    DescantTurn *turn = descant_exercise_runner_get_turn(runner, runner->turn_index);
    const double silent_s = runner->now_s - runner->last_voice_s,
                 phase_elapsed_s = runner->now_s - runner->phase_start_s;
    switch (runner->phase) {
    case DESCANT_RUNNER_CALIBRATING:
        update_calibration(runner, center_midi);
        if (silent_s > idle_timeout_s)
            set_phase(runner, DESCANT_RUNNER_DRAINING);
        break;
    case DESCANT_RUNNER_PLAYING_CUE:
        if (runner->options.sing_along && runner->now_s >= turn->start_s)
            set_phase(runner, DESCANT_RUNNER_SINGING);
        else if (!runner->options.sing_along && phase_elapsed_s > turn->cue_length_s + 0.2 &&
                 !runner->input_muted)
            set_phase(runner, DESCANT_RUNNER_WAITING);
        break;
    case DESCANT_RUNNER_WAITING:
    case DESCANT_RUNNER_SINGING:
        if (is_untimed(runner))
            update_untimed_response(runner, turn, silent_s);
        else if (runner->phase == DESCANT_RUNNER_WAITING)
            detect_onset(runner, turn, silent_s);
        else
            update_timed_response(runner, turn, silent_s);
        break;
    case DESCANT_RUNNER_AWAITING_SILENCE:
        if (silent_s > note_end_silence_s || phase_elapsed_s > onset_timeout_s)
            start_cue(runner);
        break;
    case DESCANT_RUNNER_DRAINING:
        if (phase_elapsed_s > drain_s)
            set_phase(runner, DESCANT_RUNNER_FINISHED);
        break;
    case DESCANT_RUNNER_FINISHED:
        break;
    }
}

static void on_frame(void *data, const DescantAnalysisFrame *frame)
{
    DescantExerciseRunner *runner = data;
    runner->now_s = descant_frame_index_to_seconds(frame->index);
    if (runner->pitch_contour->len == 0) {
        runner->contour_start_s = runner->phase_start_s = runner->last_voice_s = runner->now_s;
        if (runner->phase == DESCANT_RUNNER_PLAYING_CUE)
            start_cue(runner);
    }
    const bool voiced =
        frame->f0_hz > 0 && (runner->phase != DESCANT_RUNNER_PLAYING_CUE || runner->options.sing_along);
    const float midi =
        voiced ? (float)descant_hz_to_tuned_midi(&runner->options.notation, frame->f0_hz) : NAN;
    const float center_midi =
        voiced && frame->center_hz > 0
            ? (float)descant_hz_to_tuned_midi(&runner->options.notation, frame->center_hz)
            : midi;
    while (runner->contour_start_s + descant_frame_index_to_seconds(runner->pitch_contour->len) <
           runner->now_s + 0.005)
        g_array_append_val(runner->pitch_contour, midi);
    if (voiced) {
        runner->last_voice_s = runner->now_s;
        runner->voiced_frame_count++;
    }
    compare_with_target(runner, center_midi);
    update_phase(runner, center_midi);
    if (runner->phase < DESCANT_RUNNER_DRAINING)
        schedule_next_turns(runner);
}

static void on_gated_frame(void *data, const DescantAnalysisFrame *frame)
{
    const DescantSink sink = descant_analysis_get_sink(((DescantExerciseRunner *)data)->analysis);
    sink.on_gated_frame(sink.data, frame);
}

static void on_note(void *data, const DescantSungNote *note)
{
    const DescantSink sink = descant_analysis_get_sink(((DescantExerciseRunner *)data)->analysis);
    sink.on_note(sink.data, note);
}

static void on_prediction(void *data, const DescantPrediction *prediction)
{
    DescantExerciseRunner *runner = data;
    const DescantSink sink = descant_analysis_get_sink(runner->analysis);
    sink.on_prediction(sink.data, prediction);
    if (prediction->kind == DESCANT_PREDICTION_SCALE &&
        prediction->rejection_reason == DESCANT_REJECTION_NONE) {
        DescantScaleFrame frame = {.time_s = prediction->time_s};
        memcpy(frame.posterior, prediction->frame_posterior, sizeof frame.posterior);
        g_array_append_val(runner->scale_frames, frame);
    }
}

DescantSink descant_exercise_runner_get_sink(DescantExerciseRunner *runner)
{
    return (DescantSink){.on_frame = on_frame,
                         .on_gated_frame = on_gated_frame,
                         .on_prediction = on_prediction,
                         .on_note = on_note,
                         .data = runner};
}
