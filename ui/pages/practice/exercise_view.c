#include "ui/pages/practice/exercise_view.h"

#include <glib/gi18n.h>

#include "report/plot/practice_plot.h"
#include "report/text/assessment_text.h"
#include "ui/widgets/canvas.h"

/* Minimum interval between prompt updates within a phase, for legibility. */
constexpr int PROMPT_INTERVAL_FRAMES = 25;

struct _DescantExerciseView {
    GtkBox parent_instance;
    DescantSettings *settings;
    DescantPlayback *playback;
    DescantExerciseRunner *runner; /* (nullable) */
    DescantSink sink;
    DescantRunnerPhase last_prompt_phase;
    double last_prompt_time_s;

    GtkLabel *prompt, *detail;
    GtkProgressBar *progress;
    DescantCanvas *targets;
};

G_DEFINE_FINAL_TYPE(DescantExerciseView, descant_exercise_view, GTK_TYPE_BOX)

static guint finished_signal;

static bool is_capturing(DescantExerciseView *self)
{
    return descant_playback_get_status(self->playback)->state == DESCANT_LIVE_CAPTURING;
}

static const char *get_pitch_hint(float error_cents)
{
    constexpr float large_error_cents = 150;
    if (isnan(error_cents))
        return _("Your turn");
    if (fabsf(error_cents) <= DESCANT_MATCH_TOLERANCE_CENTS)
        return _("That’s it, hold it");
    if (error_cents < 0)
        return error_cents < -large_error_cents ? _("↑ Higher") : _("↑ A little higher");
    return error_cents > large_error_cents ? _("↓ Lower") : _("↓ A little lower");
}

/* Returns: (transfer full) */
static char *format_prompt(const DescantExerciseRunner *runner)
{
    const DescantTurn *turn = descant_exercise_runner_get_turn(runner, runner->turn_index);
    const DescantStep *step = descant_exercise_get_step(runner->exercise, turn->phrase.first_step);
    if (runner->phase == DESCANT_RUNNER_CALIBRATING)
        return g_strdup(_("Sing any easy note on “ah”"));
    if (runner->phase == DESCANT_RUNNER_PLAYING_CUE)
        return g_strdup(runner->options.sing_along ? _("Get ready") : _("Listen"));
    if (runner->phase == DESCANT_RUNNER_AWAITING_SILENCE)
        return g_strdup(_("Good. Take a breath"));
    if (runner->phase >= DESCANT_RUNNER_DRAINING)
        return g_strdup(_("Done"));
    if (runner->exercise->kind == DESCANT_EXERCISE_MATCH)
        return g_strdup(get_pitch_hint(runner->error_cents));
    if (turn->phrase.step_count > 1)
        return g_strdup(runner->options.sing_along ? _("Sing along") : _("Your turn"));
    return g_strdup_printf(_("Sing %s"),
                           descant_step_get_name(step, &runner->options.notation, turn->tonic_midi).text);
}

/* Returns: (transfer full) */
static char *format_detail(const DescantExerciseRunner *runner)
{
    const guint turn_index = MIN(runner->turn_index, runner->turns->len - 1);
    const int octave_offset = descant_exercise_runner_get_turn(runner, turn_index)->octave_offset;
    GString *text = g_string_new(runner->exercise->title);
    if (runner->options.attempt_count > 1)
        g_string_append_printf(g_string_append(text, " · "), _("try %u of %u"),
                               turn_index / descant_exercise_count_phrases(runner->exercise) + 1,
                               runner->options.attempt_count);
    if (octave_offset != 0)
        g_string_append_printf(text, " · %s",
                               octave_offset < 0 ? _("you are in a lower octave")
                                                 : _("you are in a higher octave"));
    return g_string_free(text, FALSE);
}

static void update_prompt(DescantExerciseView *self)
{
    const DescantExerciseRunner *runner = self->runner;
    g_autofree char *prompt =
        is_capturing(self) ? format_prompt(runner) : g_strdup(_("Waiting for the microphone"));
    g_autofree char *detail = format_detail(runner);
    if (!g_str_equal(prompt, gtk_label_get_text(self->prompt)))
        gtk_label_set_text(self->prompt, prompt);
    if (!g_str_equal(detail, gtk_label_get_text(self->detail)))
        gtk_label_set_text(self->detail, detail);
    descant_canvas_set_accessible_value(self->targets, prompt);
    const DescantTurn *turn = descant_exercise_runner_get_turn(runner, runner->turn_index);
    const double turn_fraction =
        runner->phase == DESCANT_RUNNER_SINGING ? (runner->now_s - turn->start_s) / turn->length_s : 0;
    gtk_progress_bar_set_fraction(self->progress,
                                  (runner->turn_index + CLAMP(turn_fraction, 0, 1)) / runner->turns->len);
    self->last_prompt_phase = runner->phase;
    self->last_prompt_time_s = runner->now_s;
}

/* Also sets the tonic of the scale prediction to that of the current turn. */
static void play_cue(void *data, DescantSource *cue)
{
    DescantExerciseView *self = data;
    DescantLive *live = descant_playback_get_engine(self->playback);
    const int tonic = descant_semitones_to_pitch_class(
        descant_exercise_runner_get_turn(self->runner, self->runner->turn_index)->tonic_midi);
    descant_live_set_tuning(live, (DescantTuning){self->runner->options.notation.a4_hz, tonic});
    descant_live_play_cue(live, cue);
}

static void finish_exercise(DescantExerciseView *self)
{
    g_autoptr(DescantExerciseRunner) runner = g_steal_pointer(&self->runner);
    DescantLive *live = descant_playback_get_engine(self->playback);
    descant_live_play_cue(live, nullptr);
    descant_live_set_tuning(live, descant_settings_get_tuning(self->settings));
    g_signal_emit(self, finished_signal, 0, runner);
}

void descant_exercise_view_start_exercise(DescantExerciseView *self, const DescantExercise *exercise,
                                          const DescantRunnerOptions *options)
{
    g_return_if_fail(DESCANT_IS_EXERCISE_VIEW(self));
    descant_playback_start_capture(self->playback);
    self->runner = descant_exercise_runner_new(exercise, options, play_cue, self);
    self->sink = descant_exercise_runner_get_sink(self->runner);
    update_prompt(self);
}

void descant_exercise_view_stop_exercise(DescantExerciseView *self, bool immediately)
{
    g_return_if_fail(DESCANT_IS_EXERCISE_VIEW(self));
    if (!self->runner)
        return;
    descant_exercise_runner_stop(self->runner);
    descant_live_play_cue(descant_playback_get_engine(self->playback), nullptr);
    if (immediately || !is_capturing(self))
        finish_exercise(self);
}

static void on_frame(DescantExerciseView *self, const DescantAnalysisFrame *frame)
{
    if (self->runner && is_capturing(self))
        self->sink.on_frame(self->sink.data, frame);
}

static void on_gated_frame(DescantExerciseView *self, const DescantAnalysisFrame *frame)
{
    if (self->runner && is_capturing(self))
        self->sink.on_gated_frame(self->sink.data, frame);
}

static void on_note(DescantExerciseView *self, const DescantSungNote *note)
{
    if (self->runner && is_capturing(self))
        self->sink.on_note(self->sink.data, note);
}

static void on_prediction(DescantExerciseView *self, const DescantPrediction *prediction)
{
    if (self->runner && is_capturing(self))
        self->sink.on_prediction(self->sink.data, prediction);
}

static void on_playback_updated(DescantExerciseView *self)
{
    if (!self->runner)
        return;
    descant_exercise_runner_set_input_muted(self->runner,
                                            descant_playback_get_status(self->playback)->input_muted);
    gtk_widget_queue_draw(GTK_WIDGET(self->targets));
    if (self->runner->phase == DESCANT_RUNNER_FINISHED)
        finish_exercise(self);
    else if (self->runner->phase != self->last_prompt_phase ||
             self->runner->now_s - self->last_prompt_time_s >=
                 descant_frame_index_to_seconds(PROMPT_INTERVAL_FRAMES))
        update_prompt(self);
}

static void on_status_changed(DescantExerciseView *self)
{
    if (self->runner && descant_playback_get_source(self->playback) != DESCANT_PLAYBACK_SOURCE_MICROPHONE)
        finish_exercise(self);
    else if (self->runner)
        update_prompt(self);
}

static void draw_targets(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    const DescantExerciseView *self = data;
    if (self->runner)
        descant_plot_exercise_runner(cr, style, area, self->runner);
}

static void descant_exercise_view_finalize(GObject *object)
{
    DescantExerciseView *self = DESCANT_EXERCISE_VIEW(object);
    g_clear_pointer(&self->runner, descant_exercise_runner_free);
    g_object_unref(self->playback);
    g_object_unref(self->settings);
    G_OBJECT_CLASS(descant_exercise_view_parent_class)->finalize(object);
}

static void descant_exercise_view_class_init(DescantExerciseViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_exercise_view_finalize;
    finished_signal = g_signal_new("finished", DESCANT_TYPE_EXERCISE_VIEW, G_SIGNAL_RUN_LAST, 0, nullptr,
                                   nullptr, nullptr, G_TYPE_NONE, 1, G_TYPE_POINTER);
    g_type_ensure(DESCANT_TYPE_CANVAS);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/exercise_view.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseView, prompt);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseView, detail);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseView, progress);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseView, targets);
}

static void descant_exercise_view_init(DescantExerciseView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

DescantExerciseView *descant_exercise_view_new(DescantSettings *settings, DescantPlayback *playback,
                                               DescantResults *results)
{
    DescantExerciseView *self = g_object_new(DESCANT_TYPE_EXERCISE_VIEW, nullptr);
    self->settings = g_object_ref(settings);
    self->playback = g_object_ref(playback);
    descant_canvas_set_view(
        self->targets, settings,
        &(DescantView){.name = _("Targets"), .draw = draw_targets, .data = self, .presentable = true});
    g_signal_connect_object(results, "frame", G_CALLBACK(on_frame), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "gated-frame", G_CALLBACK(on_gated_frame), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "note", G_CALLBACK(on_note), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "storable-prediction", G_CALLBACK(on_prediction), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "updated", G_CALLBACK(on_playback_updated), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "status-changed", G_CALLBACK(on_status_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "source-changed", G_CALLBACK(on_status_changed), self,
                            G_CONNECT_SWAPPED);
    return self;
}
