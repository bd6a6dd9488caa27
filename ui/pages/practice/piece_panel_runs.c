/* Starting, looping and assessing the runs of a DescantPiecePanel. */
#include <glib/gi18n.h>

#include "practice/assessment_summary.h"
#include "report/text/piece_assessment_text.h"
#include "ui/pages/practice/piece_panel_private.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/shortcuts.h"

constexpr int SPEED_UP_STEP_PERCENT = 5;

/* A page-turner pedal sends one of the three pairs of keys. */
static const DescantShortcut shortcuts[] = {
    {"Page_Down|Right|Down", "view.turn-page(1)", N_("Start or stop")},
    {"Page_Up|Left|Up", "view.turn-page(-1)", N_("Loop here, or leave the loop")},
    {"1", "piece.loop-weak-measure(0)", N_("Loop the first measure to work on")},
    {"2", "piece.loop-weak-measure(1)", N_("Loop the second")},
    {"3", "piece.loop-weak-measure(2)", N_("Loop the third")},
    {"Home", "piece.select-all", N_("Back to the whole piece")},
    {"<Control>p", "piece.annotate", N_("Pencil a breath or a remark")},
};

bool descant_piece_panel_is_running(DescantPiecePanel *self)
{
    g_return_val_if_fail(DESCANT_IS_PIECE_PANEL(self), false);
    return descant_piece_run_is_active(self->run);
}

static void start_pass(DescantPiecePanel *self)
{
    DescantRunOptions options = descant_piece_controls_get_options(self->controls);
    options.part_index = self->part_index;
    options.has_lead_in = gtk_toggle_button_get_active(self->loop_button) && options.first_measure > 0;
    options.has_starting_note =
        self->pass_count == 0 && g_settings_get_boolean(self->page_settings, "starting-note");
    options.has_count_in = g_settings_get_boolean(self->page_settings, "count-in");
    descant_piece_run_start(self->run, self->piece, options, self->state->audio_path,
                            g_settings_get_boolean(self->page_settings, "wait-mode"));
}

static void start_run(DescantPiecePanel *self)
{
    if (!self->piece)
        return;
    descant_piece_controls_commit_text(self->controls);
    /* GTK would move the focus from the hidden sidebar to a button, which would consume Space. */
    gtk_root_set_focus(gtk_widget_get_root(GTK_WIDGET(self)), nullptr);
    self->pass_count = 0;
    start_pass(self);
    descant_piece_panel_update_controls(self);
}

void descant_piece_panel_stop_run(DescantPiecePanel *self)
{
    g_return_if_fail(DESCANT_IS_PIECE_PANEL(self));
    if (self->run)
        descant_piece_run_stop(self->run);
}

void descant_piece_panel_toggle_run(DescantPiecePanel *self)
{
    g_return_if_fail(DESCANT_IS_PIECE_PANEL(self));
    (descant_piece_panel_is_running(self) ? descant_piece_panel_stop_run : start_run)(self);
}

static void restart_run(DescantPiecePanel *self, guint first_measure, guint last_measure, bool is_looped)
{
    descant_piece_panel_stop_run(self);
    descant_piece_controls_set_range(self->controls, first_measure, last_measure);
    gtk_toggle_button_set_active(self->loop_button, is_looped);
    start_run(self);
}

static void on_loop_weak_measure_action(DescantPiecePanel *self, GVariant *rank)
{
    const int index = descant_piece_result_get_weak_measure(self->result, g_variant_get_int32(rank));
    if (self->piece && index >= 0)
        restart_run(self, index, index, true);
}

static void select_all_measures(DescantPiecePanel *self)
{
    if (!self->piece)
        return;
    descant_piece_panel_stop_run(self);
    descant_piece_controls_set_range(self->controls, 0, G_MAXUINT);
    gtk_toggle_button_set_active(self->loop_button, FALSE);
    descant_piece_panel_scroll_to_measure(self, 0);
}

static void toggle_loop(DescantPiecePanel *self)
{
    const DescantRunOptions options = descant_piece_controls_get_options(self->controls);
    const int weak_index = descant_piece_result_get_weak_measure(self->result, 0);
    const bool is_looped = gtk_toggle_button_get_active(self->loop_button);
    if (!descant_piece_panel_is_running(self)) {
        if (is_looped)
            select_all_measures(self);
        else
            restart_run(self, weak_index < 0 ? options.first_measure : (guint)weak_index,
                        weak_index < 0 ? options.last_measure : (guint)weak_index, true);
    } else if (is_looped) {
        restart_run(self, options.first_measure, G_MAXUINT, false);
    } else if (descant_piece_run_get_runner(self->run)) {
        /* A singer presses the pedal after the mistake, so the previous measure is included. */
        const guint index =
            CLAMP(descant_piece_find_measure(self->piece, descant_piece_run_get_position_quarters(self->run)),
                  options.first_measure, options.last_measure);
        restart_run(self, index - MIN(index, 1), index, true);
    }
}

static void on_turn_page_action(DescantPiecePanel *self, GVariant *offset)
{
    if (self->piece)
        (g_variant_get_int32(offset) > 0 ? descant_piece_panel_toggle_run : toggle_loop)(self);
}

void descant_piece_panel_apply_levels(DescantPiecePanel *self)
{
    static const float own_part_gains[] = {DESCANT_GAIN_LOUD, DESCANT_GAIN_SOFT, 0};
    DescantPiecePlayer *player = self->run ? descant_piece_run_get_player(self->run) : nullptr;
    if (!player)
        return;
    for (guint i = 0; i < self->piece->parts->len; i++)
        descant_piece_player_set_part_gain(
            player, i,
            i == self->part_index ? own_part_gains[g_settings_get_enum(self->page_settings, "own-part")]
                                  : descant_piece_mixer_get_gain(self->mixer, i));
    descant_piece_player_set_metronome(player, g_settings_get_boolean(self->page_settings, "metronome"));
}

static void on_run_updated(DescantPiecePanel *self)
{
    const DescantRunPlan *plan = descant_piece_player_get_plan(descant_piece_run_get_player(self->run));
    const double position_quarters =
        MIN(descant_piece_run_get_position_quarters(self->run), plan->end_quarters);
    descant_piece_score_set_position(self->score, position_quarters);

    g_autoptr(GString) text = g_string_new(nullptr);
    const guint index =
        MIN(descant_piece_find_measure(self->piece, position_quarters), plan->options.last_measure);
    if (descant_playback_get_status(self->services.playback)->state != DESCANT_LIVE_CAPTURING)
        g_string_append(text, _("Waiting for the microphone"));
    else if (position_quarters < plan->start_quarters)
        g_string_append(text, _("Get ready"));
    else
        g_string_append_printf(text, _("Measure %s"), descant_piece_get_measure(self->piece, index)->number);
    if (plan->options.tempo_ratio != 1)
        g_string_append_printf(g_string_append(text, " · "), _("tempo %.0f %%"),
                               100 * plan->options.tempo_ratio);
    if (self->pass_count > 0 && self->assessment) {
        g_autofree char *summary = descant_piece_assessment_format_summary(self->assessment);
        g_string_append_printf(g_string_append(text, " · "), _("last pass: %s"), summary);
    }
    if (!g_str_equal(text->str, gtk_label_get_text(self->status)))
        gtk_label_set_text(self->status, text->str);
    descant_canvas_set_accessible_value(descant_piece_score_get_canvas(self->score), text->str);
}

static void on_run_prepared(DescantPiecePanel *self)
{
    descant_piece_panel_apply_levels(self);
    descant_piece_panel_update_score(self);
    on_run_updated(self);
}

static void clear_assessment(DescantPiecePanel *self)
{
    g_clear_pointer(&self->assessment, descant_piece_assessment_free);
    g_clear_pointer(&self->trace, g_array_unref);
    g_clear_pointer(&self->marks, g_array_unref);
}

void descant_piece_panel_clear_result(DescantPiecePanel *self)
{
    descant_piece_result_show_history(self->result, self->piece, self->entry, self->part_index);
    clear_assessment(self);
}

/* Of several passes through a repeated measure, the worst counts. */
static void save_measure_progress(DescantPiecePanel *self)
{
    const GArray *measures = self->assessment->measures;
    g_autoptr(GHashTable) visited = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; i < measures->len; i++) {
        const DescantMeasureResult *result = &g_array_index(measures, DescantMeasureResult, i);
        DescantMeasureProgress *progress = descant_repertoire_entry_ensure_progress(
            self->entry, self->part_index,
            descant_piece_get_measure(self->piece, result->measure_index)->printed_index);
        const bool is_first_pass = g_hash_table_add(visited, GUINT_TO_POINTER(progress->printed_index));
        const float error = result->fault == DESCANT_NOTE_FAULT_NONE ? 0 : result->error;
        progress->error = is_first_pass ? error : MAX(progress->error, error);
    }
    self->entry->part_index = (int)self->part_index;
    descant_repertoire_model_save_entry(self->model);
}

static void save_library_result(DescantPiecePanel *self, const DescantRunPlan *plan)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    g_ptr_array_add(attempts, self->assessment->pitches);
    const DescantNotation notation = descant_settings_get_notation(self->services.settings);
    g_autofree char *name = g_strdup_printf("piece-%s-%u", self->entry->id, self->part_index + 1);
    g_autofree char *title =
        self->listed_parts->len > 1
            ? g_strdup_printf("%s · %s", self->piece->title,
                              descant_piece_get_part(self->piece, self->part_index)->name)
            : g_strdup(self->piece->title);
    DescantResult result = descant_summarize_attempts(attempts, &notation);
    result.exercise = name;
    result.exercise_title = title;
    result.run.duration_s = (float)plan->end_s;
    descant_profile_add_result(self->services.profile, &result, nullptr);
}

/* A loop's interrupted pass does not replace its last complete one. */
static void assess_run(DescantPiecePanel *self, DescantPieceRunner *runner, bool is_complete)
{
    if (!is_complete && self->pass_count > 0)
        return;
    g_autoptr(DescantPieceAssessment) assessment = descant_piece_runner_assess(runner);
    if (!assessment || assessment->pitches->note_count == 0 ||
        (!is_complete && assessment->pitches->sung_count == 0))
        return;
    clear_assessment(self);
    self->assessment = g_steal_pointer(&assessment);
    self->trace = g_array_ref(descant_piece_runner_get_trace(runner));
    self->marks = g_array_ref(descant_piece_runner_get_marks(runner));

    /* Nothing is stored if the singer only listened, or if another piece or singer has been selected. */
    g_autofree char *directory =
        descant_library_dup_repertoire_directory(descant_profile_get_library(self->services.profile));
    if (self->assessment->pitches->sung_count == 0 || self->entry != self->state->entry ||
        g_strcmp0(directory, self->state->directory) != 0)
        return;
    save_measure_progress(self);
    /* Only whole runs in time are comparable with each other. */
    const DescantRunPlan *plan = descant_piece_player_get_plan(descant_piece_run_get_player(self->run));
    if (is_complete &&
        plan->note_count == descant_piece_get_part(self->piece, self->part_index)->notes->len &&
        !g_settings_get_boolean(self->page_settings, "wait-mode"))
        save_library_result(self, plan);
}

/* A slowed loop speeds up only as far as the written tempo. */
static void speed_up_loop(DescantPiecePanel *self)
{
    const int tempo_percent =
        (int)lround(100 * descant_piece_controls_get_options(self->controls).tempo_ratio);
    if (tempo_percent < 100 && g_settings_get_boolean(self->page_settings, "speed-up") && self->assessment &&
        descant_piece_assessment_is_good(self->assessment))
        descant_piece_controls_set_tempo(self->controls, MIN(tempo_percent + SPEED_UP_STEP_PERCENT, 100));
}

static void on_run_finished(DescantPiecePanel *self, gboolean is_complete)
{
    DescantPieceRunner *runner = descant_piece_run_get_runner(self->run);
    if (runner)
        assess_run(self, runner, is_complete);
    if (is_complete && gtk_toggle_button_get_active(self->loop_button)) {
        self->pass_count++;
        speed_up_loop(self);
        descant_piece_panel_update_score(self);
        start_pass(self);
        return;
    }
    if (self->assessment)
        descant_piece_result_show_assessment(self->result, self->assessment, self->entry);
    descant_piece_panel_update_controls(self);
    descant_canvas_set_accessible_value(descant_piece_score_get_canvas(self->score), "");
    const bool has_weak_measure = self->assessment && self->assessment->pitches->sung_count > 0 &&
                                  self->assessment->weak_measure_count > 0;
    const int weak_index = has_weak_measure ? descant_piece_result_get_weak_measure(self->result, 0) : -1;
    descant_piece_panel_scroll_to_measure(
        self, weak_index >= 0 ? (guint)weak_index
                              : descant_piece_controls_get_options(self->controls).first_measure);
}

static void add_integer_action(DescantPiecePanel *self, GActionMap *map, const char *name, GCallback handler)
{
    g_autoptr(GSimpleAction) action = g_simple_action_new(name, G_VARIANT_TYPE_INT32);
    g_signal_connect_object(action, "activate", handler, self, G_CONNECT_SWAPPED);
    g_action_map_add_action(map, G_ACTION(action));
}

void descant_piece_panel_connect_run(DescantPiecePanel *self)
{
    add_integer_action(self, self->actions, "loop-weak-measure", G_CALLBACK(on_loop_weak_measure_action));
    add_integer_action(self, descant_add_action_group(GTK_WIDGET(self), "view", nullptr, 0), "turn-page",
                       G_CALLBACK(on_turn_page_action));
    descant_add_actions_to_map(self->actions, GTK_WIDGET(self),
                               &(DescantAction){"select-all", G_CALLBACK(select_all_measures)}, 1);
    descant_add_shortcuts(GTK_WIDGET(self), N_("Pieces"), shortcuts, G_N_ELEMENTS(shortcuts));

    g_signal_connect_swapped(self->run, "prepared", G_CALLBACK(on_run_prepared), self);
    g_signal_connect_swapped(self->run, "updated", G_CALLBACK(on_run_updated), self);
    g_signal_connect_swapped(self->run, "finished", G_CALLBACK(on_run_finished), self);
    g_signal_connect_swapped(self->mixer, "changed", G_CALLBACK(descant_piece_panel_apply_levels), self);
    g_signal_connect_object(self->page_settings, "changed", G_CALLBACK(descant_piece_panel_apply_levels),
                            self, G_CONNECT_SWAPPED);
    g_signal_connect(self, "unmap", G_CALLBACK(descant_piece_panel_stop_run), nullptr);
}
