#include <glib/gi18n.h>

#include "audio/synth_source.h"
#include "dsp/units.h"
#include "engine/experiment.h"
#include "report/plot/performance_plot.h"
#include "ui/pages/teach/lab_controls.h"
#include "ui/pages/teach/teach.h"
#include "ui/pages/teach/tool_window.h"
#include "ui/widgets/adaptive_box.h"
#include "ui/widgets/canvas.h"
#include "ui/widgets/shortcuts.h"
#include "ui/widgets/summary_grid.h"
#include "ui/widgets/take_chooser.h"

#define LAB_KEY "descant-lab"

#define DESCANT_TYPE_LAB (descant_lab_get_type())
G_DECLARE_FINAL_TYPE(DescantLab, descant_lab, DESCANT, LAB, AdwWindow)

/* The inputs and results of one analysis on a worker thread. The controls may change while it runs. */
typedef struct {
    DescantTuning tuning;
    DescantVoice voice;
    DescantEffect effect;
    char *path; /* nullptr for the synthetic voice */
    double start_s, length_s;
    GArray *passage; /* (nullable): read from @path if nullptr */
    bool is_new_passage;
    DescantAnalysis *analyses[2];
    GError *error;
} AnalysisJob;

struct _DescantLab {
    AdwWindow parent_instance;
    DescantServices services;
    DescantSynthControl *synth;
    DescantEffectControl *effect;
    char *path, *title;
    GArray *passage;                    /* (nullable) */
    DescantAnalysis *original_analysis; /* (nullable): of the unprocessed passage */
    bool is_analyzing, analysis_stale, passage_stale;
    bool owns_source, is_setting_source; /* the lab's source is playing; that source is being set */
    DescantSpectrum spectra[2];
    guint spectrum_count;
    DescantLabControls *controls;
    GtkStackSwitcher *switcher;
    GtkBox *columns;
    GtkStack *results_stack;
    DescantCanvas *spectrum;
    GtkGrid *summary_grid;
    AdwButtonContent *play_button_content;
};

G_DEFINE_FINAL_TYPE(DescantLab, descant_lab, ADW_TYPE_WINDOW)

static const DescantShortcut shortcuts[] = {
    {"<Control>space", "lab.play", N_("Play or stop")},
    {"<Control>o", "lab.select-recording", N_("Choose a recording to alter")},
};

static bool is_voice_page_visible(DescantLab *self)
{
    return g_strcmp0(gtk_stack_get_visible_child_name(descant_lab_controls_get_stack(self->controls)),
                     "voice") == 0;
}

static bool is_playing(DescantLab *self)
{
    return self->owns_source &&
           descant_playback_get_status(self->services.playback)->state == DESCANT_LIVE_PLAYING;
}

static void update_play_button(DescantLab *self)
{
    adw_button_content_set_label(self->play_button_content, is_playing(self) ? _("Stop") : _("Play"));
    adw_button_content_set_icon_name(self->play_button_content, is_playing(self)
                                                                    ? "media-playback-stop-symbolic"
                                                                    : "media-playback-start-symbolic");
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "lab.play", is_voice_page_visible(self) || self->passage);
}

static void on_source_changed(DescantLab *self)
{
    self->owns_source = self->is_setting_source;
    update_play_button(self);
}

static void stop_playback(DescantLab *self)
{
    if (self->owns_source)
        descant_playback_start_capture(self->services.playback);
}

static void start_playback(DescantLab *self)
{
    self->is_setting_source = true;
    if (is_voice_page_visible(self)) {
        descant_playback_play_source(self->services.playback, descant_synth_source_new(self->synth),
                                     _("Voice Lab: synthetic voice"), 0);
    } else if (self->passage) {
        g_autofree char *title = g_strdup_printf(_("Voice Lab: %s, altered"), self->title);
        descant_playback_play_source(
            self->services.playback,
            descant_effect_source_new(descant_source_new_for_samples(self->passage), self->effect), title, 0);
        descant_playback_set_loop(self->services.playback,
                                  (DescantSpan){0, descant_samples_to_seconds(self->passage->len)});
    } else {
        self->is_setting_source = false;
        stop_playback(self);
    }
    self->is_setting_source = false;
}

static void draw_spectrum(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    const DescantLab *self = data;
    if (self->spectrum_count > 0)
        descant_plot_spectrum_pair(cr, style, area, &self->spectra[0],
                                   self->spectrum_count > 1 ? &self->spectra[1] : nullptr,
                                   (const char *const[]){_("Original"), _("Altered")});
}

static void show_results(DescantLab *self, const DescantAnalysis *first, const DescantAnalysis *second)
{
    static const char *const voice_keys[] = {"singer",  "vibrato_hz", "vibrato_cents", "hnr_db",
                                             "ring_db", "f1_hz",      "f2_hz",         nullptr};
    static const char *const effect_keys[] = {"singer", "hnr_db", "ring_db", nullptr};
    const DescantTextOptions text_options = descant_results_get_text_options(self->services.results);
    g_autoptr(GPtrArray) rows = descant_create_summary_rows(first, second, &text_options);
    const char *const column_headers[] = {_("Original"), _("Altered")};
    descant_fill_summary_grid(self->summary_grid, rows, second ? column_headers : nullptr,
                              second ? effect_keys : voice_keys);
    self->spectrum_count = second ? 2 : 1;
    descant_analysis_get_spectrum(first, &self->spectra[0]);
    if (second)
        descant_analysis_get_spectrum(second, &self->spectra[1]);
    const DescantSummaryRow *ring_row = descant_find_summary_row(rows, "ring_db");
    g_autofree char *value =
        g_strdup_printf(_("%s: %s"), ring_row->title, ring_row->texts[second != nullptr]);
    descant_canvas_set_accessible_value(self->spectrum, value);
    gtk_widget_queue_draw(GTK_WIDGET(self->spectrum));
    gtk_stack_set_visible_child_name(self->results_stack, "results");
}

static void analysis_job_free(AnalysisJob *job)
{
    g_free(job->path);
    g_clear_pointer(&job->passage, g_array_unref);
    g_clear_pointer(&job->analyses[0], descant_analysis_free);
    g_clear_pointer(&job->analyses[1], descant_analysis_free);
    g_clear_error(&job->error);
    g_free(job);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AnalysisJob, analysis_job_free)

static void analyze_in_thread(GTask *task, void *self [[maybe_unused]], void *data,
                              GCancellable *cancellable [[maybe_unused]])
{
    AnalysisJob *job = data;
    if (!job->path)
        job->analyses[0] = descant_analyze_voice(&job->voice, job->tuning);
    if (job->is_new_passage)
        job->passage = descant_read_excerpt(job->path, job->start_s, &job->length_s, &job->error);
    if (job->is_new_passage && job->passage)
        job->analyses[0] = descant_analyze_effect(job->passage, &DESCANT_EFFECT_NONE, job->tuning);
    if (job->passage)
        job->analyses[1] = descant_analyze_effect(job->passage, &job->effect, job->tuning);
    g_task_return_boolean(task, TRUE);
}

static void apply_loaded_passage(DescantLab *self, AnalysisJob *job)
{
    g_clear_pointer(&self->passage, g_array_unref);
    g_clear_pointer(&self->original_analysis, descant_analysis_free);
    self->passage = g_steal_pointer(&job->passage);
    self->original_analysis = g_steal_pointer(&job->analyses[0]);
    descant_lab_controls_set_recording(self->controls, self->passage ? self->title : _("Choose a Recording…"),
                                       job->start_s, job->length_s);
    if (job->error) {
        g_autofree char *text = g_strdup_printf(_("Cannot open “%s”: %s"), self->title, job->error->message);
        descant_show_tool_window_toast(self, self->services.messages, text);
        g_clear_pointer(&self->path, g_free);
        self->analysis_stale = true;
    }
    if (is_playing(self) && !is_voice_page_visible(self))
        start_playback(self);
    update_play_button(self);
}

static void start_analysis(DescantLab *self);

static void on_analysis_finished(GObject *object, GAsyncResult *result [[maybe_unused]], void *data)
{
    DescantLab *self = DESCANT_LAB(object);
    g_autoptr(AnalysisJob) job = data;
    self->is_analyzing = false;
    if (!gtk_widget_get_realized(GTK_WIDGET(self)))
        return;
    if (job->is_new_passage && !self->passage_stale)
        apply_loaded_passage(self, job);
    if (is_voice_page_visible(self) && !job->path)
        show_results(self, job->analyses[0], nullptr);
    else if (!is_voice_page_visible(self) && job->analyses[1] && !self->passage_stale)
        show_results(self, self->original_analysis, job->analyses[1]);
    if (self->analysis_stale)
        start_analysis(self);
}

/* Only one job runs at a time. The next job reads the controls when it starts. */
static void start_analysis(DescantLab *self)
{
    self->analysis_stale = self->is_analyzing;
    if (self->is_analyzing)
        return;
    if (!is_voice_page_visible(self) && !self->path) {
        gtk_stack_set_visible_child_name(self->results_stack, "empty");
        return;
    }
    AnalysisJob *job = g_new(AnalysisJob, 1);
    *job = (AnalysisJob){.tuning = descant_settings_get_tuning(self->services.settings),
                         .voice = descant_lab_controls_get_voice(self->controls),
                         .effect = descant_lab_controls_get_effect(self->controls),
                         .start_s = descant_lab_controls_get_start_s(self->controls)};
    job->effect.bypassed = false;
    if (!is_voice_page_visible(self)) {
        job->path = g_strdup(self->path);
        job->is_new_passage = self->passage_stale;
        job->passage = self->passage_stale ? nullptr : g_array_ref(self->passage);
        self->passage_stale = false;
    }
    self->is_analyzing = true;
    g_autoptr(GTask) task = g_task_new(self, nullptr, on_analysis_finished, job);
    g_task_set_task_data(task, job, nullptr);
    g_task_run_in_thread(task, analyze_in_thread);
}

static void on_controls_changed(DescantLab *self)
{
    const DescantVoice voice = descant_lab_controls_get_voice(self->controls);
    const DescantEffect effect = descant_lab_controls_get_effect(self->controls);
    descant_synth_control_set_voice(self->synth, &voice);
    descant_effect_control_set_effect(self->effect, &effect);
    start_analysis(self);
}

static void on_passage_start_changed(DescantLab *self)
{
    self->passage_stale = true;
    start_analysis(self);
}

static void on_page_changed(DescantLab *self)
{
    if (!gtk_widget_get_realized(GTK_WIDGET(self)))
        return;
    if (is_playing(self))
        start_playback(self);
    update_play_button(self);
    start_analysis(self);
}

static void on_settings_changed(DescantLab *self)
{
    descant_lab_controls_set_notation(self->controls, descant_settings_get_notation(self->services.settings));
}

static void set_recording(DescantLab *self, const char *path, const char *title, double start_s)
{
    g_free(self->path);
    g_free(self->title);
    self->path = g_strdup(path);
    self->title = title ? g_strdup(title) : g_filename_display_basename(path);
    descant_lab_controls_set_recording(self->controls, self->title, start_s,
                                       start_s + DESCANT_EXCERPT_DURATION_S);
    on_passage_start_changed(self);
}

static void on_recording_selected(void *widget, const char *path, const char *title)
{
    DescantLab *self = widget;
    set_recording(self, path, title, 0);
    gtk_stack_set_visible_child_name(descant_lab_controls_get_stack(self->controls), "recording");
}

static void on_select_recording_action(GtkWidget *widget, const char *action [[maybe_unused]],
                                       GVariant *parameter [[maybe_unused]])
{
    descant_show_recording_chooser(widget, DESCANT_LAB(widget)->services.profile,
                                   _("Choose a Recording to Alter"), on_recording_selected);
}

static void on_play_action(GtkWidget *widget, const char *action [[maybe_unused]],
                           GVariant *parameter [[maybe_unused]])
{
    DescantLab *self = DESCANT_LAB(widget);
    (is_playing(self) ? stop_playback : start_playback)(self);
}

static void on_save_view_action(GtkWidget *widget, const char *action [[maybe_unused]],
                                GVariant *parameter [[maybe_unused]])
{
    if (gtk_widget_get_mapped(GTK_WIDGET(DESCANT_LAB(widget)->spectrum)))
        descant_export_view(GTK_WINDOW(widget), &DESCANT_LAB(widget)->services,
                            GTK_WIDGET(DESCANT_LAB(widget)->spectrum));
}

static void on_shutdown_started(DescantLab *self)
{
    self->owns_source = false;
}

static void descant_lab_unrealize(GtkWidget *widget)
{
    DescantLab *self = DESCANT_LAB(widget);
    descant_services_disconnect_by_data(&self->services, self);
    g_object_set_data(G_OBJECT(self->services.playback), LAB_KEY, nullptr);
    stop_playback(self);
    GTK_WIDGET_CLASS(descant_lab_parent_class)->unrealize(widget);
}

static void descant_lab_finalize(GObject *object)
{
    DescantLab *self = DESCANT_LAB(object);
    descant_services_clear(&self->services);
    descant_synth_control_unref(self->synth);
    descant_effect_control_unref(self->effect);
    g_free(self->path);
    g_free(self->title);
    g_clear_pointer(&self->passage, g_array_unref);
    g_clear_pointer(&self->original_analysis, descant_analysis_free);
    G_OBJECT_CLASS(descant_lab_parent_class)->finalize(object);
}

static void descant_lab_class_init(DescantLabClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_lab_finalize;
    widget_class->unrealize = descant_lab_unrealize;
    g_type_ensure(DESCANT_TYPE_CANVAS);
    g_type_ensure(DESCANT_TYPE_LAB_CONTROLS);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/lab.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantLab, controls);
    gtk_widget_class_bind_template_child(widget_class, DescantLab, switcher);
    gtk_widget_class_bind_template_child(widget_class, DescantLab, columns);
    gtk_widget_class_bind_template_child(widget_class, DescantLab, results_stack);
    gtk_widget_class_bind_template_child(widget_class, DescantLab, spectrum);
    gtk_widget_class_bind_template_child(widget_class, DescantLab, summary_grid);
    gtk_widget_class_bind_template_child(widget_class, DescantLab, play_button_content);
    gtk_widget_class_bind_template_callback(widget_class, on_controls_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_passage_start_changed);
    gtk_widget_class_install_action(widget_class, "lab.play", nullptr, on_play_action);
    gtk_widget_class_install_action(widget_class, "lab.select-recording", nullptr,
                                    on_select_recording_action);
    gtk_widget_class_install_action(widget_class, "lab.save-view", nullptr, on_save_view_action);
}

static void descant_lab_init(DescantLab *self)
{
    const DescantVoice voice = descant_get_demo_voice();
    self->synth = descant_synth_control_new(&voice);
    self->effect = descant_effect_control_new(&DESCANT_EFFECT_NONE);
    gtk_widget_init_template(GTK_WIDGET(self));
    descant_enable_adaptive_orientation(self->columns);
    gtk_stack_switcher_set_stack(self->switcher, descant_lab_controls_get_stack(self->controls));
    descant_add_shortcuts(GTK_WIDGET(self), N_("Voice Lab"), shortcuts, G_N_ELEMENTS(shortcuts));
}

void descant_lab_present(GtkWindow *parent, const DescantServices *services)
{
    DescantLab *self = g_object_get_data(G_OBJECT(services->playback), LAB_KEY);
    if (self) {
        gtk_window_present(GTK_WINDOW(self));
        return;
    }
    self = g_object_new(DESCANT_TYPE_LAB, nullptr);
    self->services = descant_services_copy(services);
    g_object_set_data(G_OBJECT(services->playback), LAB_KEY, self);
    descant_canvas_set_view(
        self->spectrum, services->settings,
        &(DescantView){.name = _("Average Spectrum"), .draw = draw_spectrum, .data = self});
    GtkStack *pages = descant_lab_controls_get_stack(self->controls);
    on_settings_changed(self);
    if (descant_playback_get_path(services->playback)) {
        const DescantLiveStatus *status = descant_playback_get_status(services->playback);
        gtk_stack_set_visible_child_name(pages, "recording");
        set_recording(self, descant_playback_get_path(services->playback),
                      descant_playback_get_title(services->playback), floor(status->position_s));
    }
    g_signal_connect_object(pages, "notify::visible-child", G_CALLBACK(on_page_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_swapped(services->playback, "source-changed", G_CALLBACK(on_source_changed), self);
    g_signal_connect_swapped(services->playback, "status-changed", G_CALLBACK(update_play_button), self);
    g_signal_connect_swapped(services->settings, "notation-changed", G_CALLBACK(on_settings_changed), self);
    g_signal_connect_swapped(services->results, "prediction-kinds-changed", G_CALLBACK(on_settings_changed),
                             self);
    g_signal_connect_swapped(services->shutdown, "started", G_CALLBACK(on_shutdown_started), self);
    update_play_button(self);
    descant_present_tool_window(self, parent, services->shutdown, services->profile);
}
