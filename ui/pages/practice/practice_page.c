#include "ui/pages/practice/practice_page.h"

#include <glib/gi18n.h>

#include "config.h"
#include "library/take_metrics.h"
#include "practice/assessment_summary.h"
#include "ui/pages/practice/exercise_list.h"
#include "ui/pages/practice/exercise_setup.h"
#include "ui/pages/practice/exercise_view.h"
#include "ui/pages/practice/piece_list.h"
#include "ui/pages/practice/piece_panel.h"
#include "ui/pages/practice/range_view.h"
#include "ui/pages/practice/result_card.h"
#include "ui/widgets/file_dialog.h"
#include "ui/widgets/shortcuts.h"

constexpr int WEAKEST_EXCERPT_ATTEMPTS = 3;

#define DESCANT_TYPE_PRACTICE_PAGE (descant_practice_page_get_type())
G_DECLARE_FINAL_TYPE(DescantPracticePage, descant_practice_page, DESCANT, PRACTICE_PAGE, GtkBox)

struct _DescantPracticePage {
    GtkBox parent_instance;
    DescantServices services;
    GSettings *page_settings;
    char *singer_id; /* (nullable) */
    float comfortable_midi;
    DescantExercise *weakest_excerpt; /* (owned) (nullable) */
    int weakest_tonic_midi;
    DescantRepertoireModel *repertoire;

    GtkStack *views, *lists;
    GtkWidget *sidebar, *list_switcher;
    DescantPieceList *piece_list;
    DescantPiecePanel *piece_panel;
    AdwStatusPage *status_page;
    GtkWidget *open_recording_button;
    DescantExerciseList *list;
    DescantExerciseSetup *setup;
    DescantExerciseView *exercise_view;
    DescantResultCard *result_card;
    DescantRangeView *range_view;
};

G_DEFINE_FINAL_TYPE(DescantPracticePage, descant_practice_page, GTK_TYPE_BOX)

static const DescantShortcut shortcuts[] = {
    {"space", "practice.advance", N_("Start, stop or sing again")},
    {"Escape", "practice.back", N_("Back to the exercise’s settings")},
    {"<Control>k", "practice.repeat-weakest", N_("Repeat the weakest part")},
    {"<Alt>Up", "practice.move-selection(-1)", N_("Previous exercise or piece")},
    {"<Alt>Down", "practice.move-selection(1)", N_("Next exercise or piece")},
    {"<Control><Shift>o", "practice.open", N_("Open an exercise or a piece")},
};

static bool is_view_visible(DescantPracticePage *self, void *view)
{
    return gtk_stack_get_visible_child(self->views) == view;
}

static bool is_piece_list_visible(DescantPracticePage *self)
{
    return gtk_stack_get_visible_child(self->lists) == GTK_WIDGET(self->piece_list);
}

/* Shows the piece panel instead of @exercise_view while the pieces are listed. */
static void show_view(DescantPracticePage *self, void *exercise_view)
{
    void *view = is_piece_list_visible(self) ? self->piece_panel : exercise_view;
    const bool is_running = view == self->exercise_view || descant_piece_panel_is_running(self->piece_panel);
    gtk_stack_set_visible_child(self->views, view);
    gtk_widget_set_visible(self->sidebar, !is_running);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "practice.repeat-weakest",
                                  view == self->result_card && self->weakest_excerpt);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "practice.move-selection", !is_running);
}

static void show_selected_exercise(DescantPracticePage *self)
{
    const DescantSinger *singer =
        descant_library_get_singer(descant_profile_get_library(self->services.profile));
    const DescantExercise *exercise = descant_exercise_list_get_exercise(self->list);
    const char *status_message = descant_exercise_list_get_status_message(self->list);
    g_autofree char *description = g_markup_escape_text(status_message ? status_message : "", -1);
    adw_status_page_set_description(self->status_page, description);
    gtk_widget_set_visible(self->open_recording_button, descant_exercise_list_needs_loop(self->list));
    descant_exercise_setup_set_exercise(self->setup, exercise,
                                        (DescantVoiceRange){singer->low_midi, singer->high_midi},
                                        self->comfortable_midi);
    show_view(self, exercise         ? (void *)self->setup
                    : status_message ? (void *)self->status_page
                                     : self->range_view);
}

static void on_selection_changed(DescantPracticePage *self)
{
    descant_exercise_view_stop_exercise(self->exercise_view, true);
    show_selected_exercise(self);
}

static void on_list_switched(DescantPracticePage *self)
{
    if (gtk_widget_in_destruction(GTK_WIDGET(self->lists)))
        return;
    g_settings_set_boolean(self->page_settings, "shows-pieces", is_piece_list_visible(self));
    if (is_piece_list_visible(self) && !descant_repertoire_model_get_state(self->repertoire)->entry) {
        g_autofree char *id = g_settings_get_string(self->page_settings, "piece");
        descant_repertoire_model_select_piece(self->repertoire, id);
    }
    descant_range_view_cancel_finder(self->range_view);
    on_selection_changed(self);
}

static void on_piece_running_changed(DescantPracticePage *self)
{
    if (is_piece_list_visible(self))
        show_view(self, self->piece_panel);
}

void descant_practice_page_open_piece(GtkWidget *page, const char *path)
{
    g_return_if_fail(DESCANT_IS_PRACTICE_PAGE(page) && path != nullptr);
    DescantPracticePage *self = DESCANT_PRACTICE_PAGE(page);
    gtk_stack_set_visible_child(self->lists, GTK_WIDGET(self->piece_list));
    descant_repertoire_model_import_piece(self->repertoire, path);
}

static void start_exercise(DescantPracticePage *self, const DescantExercise *exercise,
                           const DescantRunnerOptions *options)
{
    g_settings_set_boolean(self->page_settings, "has-practised", TRUE);
    show_view(self, self->exercise_view);
    descant_exercise_view_start_exercise(self->exercise_view, exercise, options);
}

/* Returns false if no note was sung. */
static bool save_result(DescantPracticePage *self, const DescantExerciseRunner *runner,
                        const GPtrArray *attempts)
{
    DescantResult result = descant_summarize_attempts(attempts, &runner->options.notation);
    if (isnan(result.metrics.tuning_cents))
        return false;
    g_autofree char *checksum = descant_exercise_compute_checksum(runner->exercise);
    result.exercise = runner->exercise->name;
    result.exercise_title = runner->exercise->title;
    result.exercise_checksum = checksum;
    result.vowel = runner->exercise->vowel;
    result.run.duration_s = (float)(runner->now_s - runner->contour_start_s);
    descant_take_metrics_set_singer_score(&result.metrics, runner->analysis);
    descant_profile_add_result(self->services.profile, &result, nullptr);
    return true;
}

/* An excerpt's result is not saved: it is not comparable with the complete exercise. */
static void on_exercise_finished(DescantPracticePage *self, const DescantExerciseRunner *runner)
{
    g_autoptr(GPtrArray) attempts = descant_exercise_runner_assess(runner);
    if (attempts->len == 0 || !self->singer_id) {
        show_view(self, self->setup);
        return;
    }
    const bool is_saved = runner->exercise != self->weakest_excerpt && save_result(self, runner, attempts);
    g_auto(DescantAdvice) feedback =
        descant_create_advice(runner->exercise, attempts, &runner->options.notation);
    descant_result_card_set_result(self->result_card, runner, attempts, &feedback);
    if (runner->exercise != self->weakest_excerpt) {
        g_clear_pointer(&self->weakest_excerpt, descant_exercise_free);
        if (feedback.weakest_step_count > 0)
            self->weakest_excerpt = descant_exercise_create_excerpt(
                runner->exercise, feedback.weakest_first_step, feedback.weakest_step_count);
        self->weakest_tonic_midi = feedback.weakest_tonic_midi;
    }
    if (is_saved && !isnan(runner->comfortable_midi)) {
        self->comfortable_midi = runner->comfortable_midi;
        show_selected_exercise(self);
    }
    show_view(self, self->result_card);
}

static void on_advance_action(GtkWidget *widget, [[maybe_unused]] const char *action,
                              [[maybe_unused]] GVariant *parameter)
{
    DescantPracticePage *self = DESCANT_PRACTICE_PAGE(widget);
    if (is_piece_list_visible(self)) {
        descant_piece_panel_toggle_run(self->piece_panel);
    } else if (is_view_visible(self, self->exercise_view)) {
        descant_exercise_view_stop_exercise(self->exercise_view, false);
    } else if (is_view_visible(self, self->range_view)) {
        descant_range_view_advance_finder(self->range_view);
    } else if (!is_view_visible(self, self->status_page)) {
        const DescantRunnerOptions options = descant_exercise_setup_get_options(self->setup);
        start_exercise(self, descant_exercise_list_get_exercise(self->list), &options);
    }
}

static void on_back_action(GtkWidget *widget, [[maybe_unused]] const char *action,
                           [[maybe_unused]] GVariant *parameter)
{
    DescantPracticePage *self = DESCANT_PRACTICE_PAGE(widget);
    descant_exercise_view_stop_exercise(self->exercise_view, true);
    descant_range_view_cancel_finder(self->range_view);
    descant_piece_panel_stop_run(self->piece_panel);
    if (is_view_visible(self, self->result_card))
        show_view(self, self->setup);
}

static void on_repeat_weakest_action(GtkWidget *widget, [[maybe_unused]] const char *action,
                                     [[maybe_unused]] GVariant *parameter)
{
    DescantPracticePage *self = DESCANT_PRACTICE_PAGE(widget);
    DescantRunnerOptions options = descant_exercise_setup_get_options(self->setup);
    options.tonic_midi = self->weakest_tonic_midi;
    options.attempt_count = WEAKEST_EXCERPT_ATTEMPTS;
    options.transposes_up = options.calibrate_tonic = false;
    start_exercise(self, self->weakest_excerpt, &options);
}

static void on_move_action(GtkWidget *widget, [[maybe_unused]] const char *action, GVariant *row_offset)
{
    DescantPracticePage *self = DESCANT_PRACTICE_PAGE(widget);
    if (is_piece_list_visible(self))
        descant_piece_list_move_selection(self->piece_list, g_variant_get_int32(row_offset));
    else
        descant_exercise_list_move_selection(self->list, g_variant_get_int32(row_offset));
}

static void select_exercise(void *widget, const char *name)
{
    DescantPracticePage *self = DESCANT_PRACTICE_PAGE(widget);
    gtk_stack_set_visible_child(self->lists, GTK_WIDGET(self->list));
    descant_exercise_list_select_by_name(self->list, name);
}

static void on_select_action(GtkWidget *widget, [[maybe_unused]] const char *action, GVariant *name)
{
    select_exercise(widget, g_variant_get_string(name, nullptr));
}

static void open_piece(void *widget, const char *path)
{
    descant_practice_page_open_piece(widget, path);
}

static void on_open_action(GtkWidget *widget, [[maybe_unused]] const char *action,
                           [[maybe_unused]] GVariant *parameter)
{
    GtkFileFilter *filter = gtk_file_filter_new();
    if (is_piece_list_visible(DESCANT_PRACTICE_PAGE(widget))) {
        gtk_file_filter_set_name(filter, _("MusicXML, MIDI and UltraStar"));
        static const char *const suffixes[] = {"musicxml", "xml", "mxl", "mid", "midi", "kar", "txt"};
        for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
            gtk_file_filter_add_suffix(filter, suffixes[i]);
        descant_show_file_dialog(widget, &(DescantFileDialog){.title = _("Open a Piece"), .filter = filter},
                                 open_piece);
        return;
    }
    gtk_file_filter_set_name(filter, _("Text files"));
    gtk_file_filter_add_mime_type(filter, "text/plain");
    descant_show_file_dialog(
        widget, &(DescantFileDialog){GTK_FILE_CHOOSER_ACTION_OPEN, _("Open an Exercise"), nullptr, filter},
        select_exercise);
}

/* Discards the previous singer's state. */
static void on_singer_changed(DescantPracticePage *self)
{
    const char *id = descant_library_get_singer(descant_profile_get_library(self->services.profile))->id;
    if (g_strcmp0(id, self->singer_id) == 0) {
        if (is_view_visible(self, self->setup))
            show_selected_exercise(self);
        return;
    }
    g_clear_pointer(&self->singer_id, g_free);
    self->comfortable_midi = NAN;
    on_selection_changed(self);
    self->singer_id = g_strdup(id);
}

/* The voice map is updated only while this page is mapped: on other pages the input may be a choir or a
 * teacher. */
static void on_gated_frame(DescantPracticePage *self, const DescantAnalysisFrame *frame)
{
    if (gtk_widget_get_mapped(GTK_WIDGET(self)) &&
        descant_playback_get_status(self->services.playback)->state == DESCANT_LIVE_CAPTURING)
        descant_range_view_add_frame(self->range_view, frame);
}

static void stop_exercise(DescantPracticePage *self)
{
    descant_exercise_view_stop_exercise(self->exercise_view, true);
}

static void descant_practice_page_finalize(GObject *object)
{
    DescantPracticePage *self = DESCANT_PRACTICE_PAGE(object);
    g_clear_pointer(&self->weakest_excerpt, descant_exercise_free);
    g_free(self->singer_id);
    g_object_unref(self->repertoire);
    g_object_unref(self->page_settings);
    descant_services_clear(&self->services);
    G_OBJECT_CLASS(descant_practice_page_parent_class)->finalize(object);
}

static void descant_practice_page_class_init(DescantPracticePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_practice_page_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/practice_page.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantPracticePage, views);
    gtk_widget_class_bind_template_child(widget_class, DescantPracticePage, lists);
    gtk_widget_class_bind_template_child(widget_class, DescantPracticePage, sidebar);
    gtk_widget_class_bind_template_child(widget_class, DescantPracticePage, list_switcher);
    gtk_widget_class_bind_template_child(widget_class, DescantPracticePage, status_page);
    gtk_widget_class_bind_template_child(widget_class, DescantPracticePage, open_recording_button);
    gtk_widget_class_install_action(widget_class, "practice.advance", nullptr, on_advance_action);
    gtk_widget_class_install_action(widget_class, "practice.back", nullptr, on_back_action);
    gtk_widget_class_install_action(widget_class, "practice.repeat-weakest", nullptr,
                                    on_repeat_weakest_action);
    gtk_widget_class_install_action(widget_class, "practice.move-selection", "i", on_move_action);
    gtk_widget_class_install_action(widget_class, "practice.select-exercise", "s", on_select_action);
    gtk_widget_class_install_action(widget_class, "practice.open", nullptr, on_open_action);
}

static void descant_practice_page_init(DescantPracticePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->page_settings = g_settings_new(DESCANT_APP_ID ".Practice");
    self->comfortable_midi = NAN;
    descant_add_shortcuts(GTK_WIDGET(self), N_("Practice"), shortcuts, G_N_ELEMENTS(shortcuts));
}

static void add_lists(DescantPracticePage *self)
{
    const DescantServices *services = &self->services;
    self->repertoire = descant_repertoire_model_new(services);
    self->list = descant_exercise_list_new(services->settings, services->playback, self->page_settings);
    self->piece_list = descant_piece_list_new(self->repertoire);
    self->piece_panel = descant_piece_panel_new(services, self->repertoire, self->page_settings);
    gtk_stack_add_titled(self->lists, GTK_WIDGET(self->list), "exercises", _("Exercises"));
    gtk_stack_add_titled(self->lists, GTK_WIDGET(self->piece_list), "pieces", _("Pieces"));
    gtk_stack_add_child(self->views, GTK_WIDGET(self->piece_panel));
    /* A focused button would consume Space. */
    for (GtkWidget *button = gtk_widget_get_first_child(self->list_switcher); button;
         button = gtk_widget_get_next_sibling(button))
        gtk_widget_set_focus_on_click(button, FALSE);
    g_signal_connect_object(self->lists, "notify::visible-child", G_CALLBACK(on_list_switched), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->piece_panel, "running-changed", G_CALLBACK(on_piece_running_changed), self,
                            G_CONNECT_SWAPPED);
}

GtkWidget *descant_practice_page_new(const DescantServices *services)
{
    DescantPracticePage *self = g_object_new(DESCANT_TYPE_PRACTICE_PAGE, nullptr);
    DescantLibrary *library = descant_profile_get_library(services->profile);
    self->services = descant_services_copy(services);
    self->singer_id = g_strdup(descant_library_get_singer(library)->id);
    add_lists(self);
    gtk_stack_add_child(self->views,
                        GTK_WIDGET(self->setup = descant_exercise_setup_new(
                                       services->settings, services->playback, self->page_settings)));
    gtk_stack_add_child(self->views,
                        GTK_WIDGET(self->exercise_view = descant_exercise_view_new(
                                       services->settings, services->playback, services->results)));
    gtk_stack_add_child(self->views, GTK_WIDGET(self->result_card = descant_result_card_new(
                                                    services->settings, services->results)));
    gtk_stack_add_child(self->views, GTK_WIDGET(self->range_view = descant_range_view_new(services)));

    g_signal_connect_object(self->list, "changed", G_CALLBACK(on_selection_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->exercise_view, "finished", G_CALLBACK(on_exercise_finished), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(library, "singer-changed", G_CALLBACK(on_singer_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(services->results, "gated-frame", G_CALLBACK(on_gated_frame), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(services->shutdown, "started", G_CALLBACK(stop_exercise), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect(self, "unmap", G_CALLBACK(stop_exercise), nullptr);
    g_autofree char *last_exercise_name = g_settings_get_string(self->page_settings, "exercise");
    descant_exercise_list_select_by_name(self->list, last_exercise_name);
    if (g_settings_get_boolean(self->page_settings, "shows-pieces"))
        gtk_stack_set_visible_child(self->lists, GTK_WIDGET(self->piece_list));
    return GTK_WIDGET(self);
}
