#include "ui/pages/teach/teach.h"

#include <glib/gi18n.h>

#include "config.h"
#include "engine/file_cache.h"
#include "report/export/report.h"
#include "ui/pages/teach/tool_window.h"
#include "ui/widgets/canvas.h"
#include "ui/widgets/file_dialog.h"

#define PENDING_JOB_KEY "descant-export"

typedef struct {
    GtkWindow *parent;
    DescantServices services;
    char *title;
    char *output_path;
    DescantReport report;
    DescantTuning tuning;
    DescantModel *user_model;  /* (nullable) */
    DescantTake *library_take; /* (nullable): the take whose audio is @take_path */
    char *singer_name;         /* (nullable) */
    /* Exactly one of the following inputs is set. */
    char *take_path, *rehearsal_path;
    DescantPerformance *performances[2];
    DescantDrawing *image;
} ExportJob;

static void export_job_free(void *data)
{
    ExportJob *job = data;
    g_clear_weak_pointer(&job->parent);
    descant_services_clear(&job->services);
    g_free(job->title);
    g_free(job->output_path);
    g_clear_pointer(&job->user_model, descant_model_free);
    g_clear_object(&job->library_take);
    g_free(job->singer_name);
    g_free(job->take_path);
    g_free(job->rehearsal_path);
    g_clear_pointer(&job->performances[0], descant_performance_unref);
    g_clear_pointer(&job->performances[1], descant_performance_unref);
    g_clear_pointer(&job->image, cairo_destroy);
    g_free(job);
}

/* @title: (transfer full) */
static ExportJob *export_job_new(GtkWindow *parent, const DescantServices *services, char *title)
{
    ExportJob *job = g_new0(ExportJob, 1);
    g_set_weak_pointer(&job->parent, parent);
    job->services = descant_services_copy(services);
    job->title = title;
    job->report.text_options = descant_results_get_text_options(services->results);
    job->report.text_options.user_model = job->user_model = descant_results_dup_user_model(services->results);
    job->tuning = descant_settings_get_tuning(services->settings);
    return job;
}

static bool save_take(const ExportJob *job, GError **error)
{
    g_autoptr(DescantPerformance) take = descant_file_cache_load_performance(
        descant_file_cache_get_default(), job->take_path, job->title,
        &(DescantAnalysisOptions){.tuning = job->tuning, .user_model = job->user_model}, error);
    if (!take)
        g_prefix_error(error, _("Cannot open “%s”: "), job->title);
    return take && descant_report_save_performances(&job->report, take, nullptr, error);
}

static bool save_rehearsal(const ExportJob *job, GError **error)
{
    g_autofree char *decoder_warning = nullptr;
    g_autoptr(DescantRehearsalSummary) summary = descant_file_cache_load_rehearsal(
        descant_file_cache_get_default(), job->rehearsal_path,
        &(DescantAnalysisOptions){.tuning = job->tuning, .user_model = job->user_model}, &decoder_warning,
        error);
    if (!summary)
        g_prefix_error(error, _("Cannot open “%s”: "), job->title);
    return summary &&
           descant_report_save_rehearsal(&job->report, summary, job->title, decoder_warning, error);
}

static bool save_export(const ExportJob *job, GError **error)
{
    if (job->image)
        return descant_drawing_save(job->image, job->report.format, job->output_path, error);
    if (job->performances[0])
        return descant_report_save_performances(&job->report, job->performances[0], job->performances[1],
                                                error);
    return job->take_path ? save_take(job, error) : save_rehearsal(job, error);
}

static void save_in_thread(GTask *task, void *source_object [[maybe_unused]], void *job,
                           GCancellable *cancellable [[maybe_unused]])
{
    GError *error = nullptr;
    if (save_export(job, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_saved(GObject *source_object [[maybe_unused]], GAsyncResult *result, void *data)
{
    ExportJob *job = data;
    g_autofree char *name = g_filename_display_basename(job->output_path);
    g_autoptr(GError) error = nullptr;
    const bool saved = g_task_propagate_boolean(G_TASK(result), &error);
    g_autofree char *text = saved ? g_strdup_printf(_("Saved “%s”"), name)
                                  : g_strdup_printf(_("“%s” was not saved: %s"), name, error->message);
    descant_show_tool_window_toast(job->parent, job->services.messages, text);
    descant_shutdown_uninhibit(job->services.shutdown);
    export_job_free(job);
}

static void on_file_chosen(void *window, const char *path)
{
    ExportJob *job = g_object_steal_data(window, PENDING_JOB_KEY);
    if (!job)
        return;
    /* A typed suffix of either offered format overrides the selected format. */
    const DescantFormat typed_format = descant_path_to_format(path),
                        default_format = job->image ? DESCANT_FORMAT_PNG : DESCANT_FORMAT_PDF;
    if (typed_format == default_format || typed_format == default_format + 1)
        job->report.format = typed_format;
    job->report.path = job->output_path = g_strdup(path);
    /* Looked up only now, so that it includes the notes that were typed just before the export. */
    DescantLibrary *library = descant_profile_get_library(job->services.profile);
    DescantTake *take = job->take_path ? descant_library_find_take(library, job->take_path) : nullptr;
    if (take) {
        job->report.take = job->library_take = g_object_ref(take);
        job->report.singer_name = job->singer_name = g_strdup(descant_library_get_singer(library)->name);
    }
    descant_shutdown_inhibit(job->services.shutdown);
    g_autoptr(GTask) task = g_task_new(nullptr, nullptr, on_saved, job);
    g_task_set_task_data(task, job, nullptr);
    g_task_run_in_thread(task, save_in_thread);
}

static void on_format_chosen(GtkWidget *window, const char *suffix)
{
    ExportJob *job = g_object_get_data(G_OBJECT(window), PENDING_JOB_KEY);
    const DescantFormat format = descant_path_to_format(suffix);
    if (!job || format == DESCANT_FORMAT_COUNT) {
        g_object_set_data(G_OBJECT(window), PENDING_JOB_KEY, nullptr);
        return;
    }
    job->report.format = format;
    g_autofree char *name = g_strconcat(job->title, suffix, nullptr);
    descant_show_file_dialog(window,
                             &(DescantFileDialog){GTK_FILE_CHOOSER_ACTION_SAVE, _("Export"), name, nullptr},
                             on_file_chosen);
}

/* @job: (transfer full): stored on its parent window until both dialogs are closed. */
static void show_format_dialog(ExportJob *job)
{
    const bool is_image = job->image != nullptr;
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        job->parent, is_image ? _("Export View") : _("Export Report"),
        is_image ? _("A PNG suits slides and messages. An SVG stays sharp at any size.")
                 : _("A PDF is for reading and printing. A CSV holds the measurements, for a spreadsheet.")));
    const char *default_suffix = is_image ? ".png" : ".pdf";
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), is_image ? ".svg" : ".csv",
                                     is_image ? _("_SVG") : _("C_SV"), default_suffix,
                                     is_image ? _("_PNG") : _("_PDF"), nullptr);
    adw_message_dialog_set_default_response(dialog, default_suffix);
    adw_message_dialog_set_response_appearance(dialog, default_suffix, ADW_RESPONSE_SUGGESTED);
    g_object_set_data_full(G_OBJECT(job->parent), PENDING_JOB_KEY, job, export_job_free);
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_format_chosen), job->parent, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

/* Returns: (transfer full) */
static char *dup_recording_title(DescantTitledPath recording)
{
    if (recording.title)
        return g_strdup(recording.title);
    char *name = g_filename_display_basename(recording.path), *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return name;
}

void descant_export_report(GtkWindow *parent, const DescantServices *services, DescantTitledPath recording)
{
    ExportJob *job = export_job_new(parent, services, dup_recording_title(recording));
    job->take_path = g_strdup(recording.path);
    show_format_dialog(job);
}

void descant_export_rehearsal(GtkWindow *parent, const DescantServices *services, DescantTitledPath recording)
{
    ExportJob *job = export_job_new(parent, services, dup_recording_title(recording));
    g_autoptr(GSettings) choir_settings = g_settings_new(DESCANT_APP_ID ".Choir");
    job->rehearsal_path = g_strdup(recording.path);
    job->report.temperament = g_settings_get_boolean(choir_settings, "just-tuning")
                                  ? DESCANT_TEMPERAMENT_JUST
                                  : DESCANT_TEMPERAMENT_EQUAL;
    show_format_dialog(job);
}

void descant_export_comparison(GtkWindow *parent, const DescantServices *services, DescantPerformance *first,
                               DescantPerformance *second)
{
    ExportJob *job = export_job_new(parent, services, g_strdup(_("Comparison")));
    job->performances[0] = descant_performance_ref(first);
    job->performances[1] = descant_performance_ref(second);
    show_format_dialog(job);
}

void descant_export_view(GtkWindow *parent, const DescantServices *services, GtkWidget *view)
{
    DescantCanvas *canvas = DESCANT_CANVAS(view);
    const DescantStyle style = descant_canvas_get_style(canvas);
    const DescantRect area = descant_canvas_get_area(canvas);
    ExportJob *job = export_job_new(parent, services, g_strdup(descant_canvas_get_name(canvas)));
    job->image = descant_drawing_new(&style, area);
    descant_canvas_draw_view(canvas, job->image, &style, area);
    show_format_dialog(job);
}
