/* The practice tracks and the PDF report of a DescantPiecePanel. */
#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "audio/practice_tracks.h"
#include "library/record.h"
#include "library/transfer.h"
#include "report/export/report_piece.h"
#include "report/text/piece_text.h"
#include "ui/pages/practice/piece_panel_private.h"
#include "ui/widgets/file_dialog.h"

typedef struct {
    DescantServices services;
    DescantNotation notation;
    char *path;
    DescantPiece *piece;
    /* Only for a report. */
    DescantPieceAssessment *assessment;
    GArray *trace;
    char *singer_name;
} ExportJob;

/* Replaces job->path with a new subdirectory of it, so that no file is overwritten. */
static bool create_track_directory(ExportJob *job, GError **error)
{
    g_autofree char *name = descant_sanitize_file_name(job->piece->title);
    g_autofree char *base_path = g_build_filename(job->path, name, nullptr);
    for (int number = 1;; number++) {
        g_free(job->path);
        job->path = number == 1 ? g_strdup(base_path) : g_strdup_printf("%s %d", base_path, number);
        const int status = g_mkdir(job->path, 0777);
        if (status == 0 || errno != EEXIST)
            return descant_check_errno(status, error);
    }
}

static bool save_tracks(ExportJob *job, GError **error)
{
    if (!create_track_directory(job, error))
        return false;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < job->piece->parts->len; i++) {
        g_autofree char *name = descant_piece_format_track_name(job->piece, i);
        g_ptr_array_add(paths, descant_part_has_practice_track(job->piece, i)
                                   ? g_build_filename(job->path, name, nullptr)
                                   : nullptr);
    }
    return descant_export_practice_tracks(job->piece, (const char *const *)paths->pdata, job->notation.a4_hz,
                                          error);
}

static void save_in_thread(GTask *task, [[maybe_unused]] void *source_object, void *data,
                           [[maybe_unused]] GCancellable *cancellable)
{
    ExportJob *job = data;
    GError *error = nullptr;
    if (job->assessment ? descant_save_piece_report(job->assessment, job->trace, job->singer_name,
                                                    &job->notation, job->path, &error)
                        : save_tracks(job, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_saved([[maybe_unused]] GObject *source_object, GAsyncResult *result, void *data)
{
    ExportJob *job = data;
    g_autofree char *name = g_filename_display_basename(job->path);
    g_autoptr(GError) error = nullptr;
    if (g_task_propagate_boolean(G_TASK(result), &error))
        descant_messages_show_toast(job->services.messages, _("Saved “%s”"), name);
    else
        descant_messages_show_toast(job->services.messages, _("“%s” was not saved: %s"), name,
                                    error->message);
    descant_shutdown_uninhibit(job->services.shutdown);
    descant_services_clear(&job->services);
    descant_piece_unref(job->piece);
    g_clear_pointer(&job->assessment, descant_piece_assessment_free);
    g_clear_pointer(&job->trace, g_array_unref);
    g_free(job->singer_name);
    g_free(job->path);
    g_free(job);
}

static void start_export(DescantPiecePanel *self, const char *path, ExportJob request)
{
    ExportJob *job = g_memdup2(&request, sizeof request);
    job->services = descant_services_copy(&self->services);
    job->notation = descant_settings_get_notation(self->services.settings);
    job->path = g_strdup(path);
    job->piece = descant_piece_ref(self->piece);
    descant_shutdown_inhibit(self->services.shutdown);
    g_autoptr(GTask) task = g_task_new(nullptr, nullptr, on_saved, job);
    g_task_set_task_data(task, job, nullptr);
    g_task_run_in_thread(task, save_in_thread);
}

static void on_directory_chosen(void *widget, const char *path)
{
    DescantPiecePanel *self = widget;
    if (!self->piece)
        return;
    descant_messages_show_toast(self->services.messages, _("Making the practice tracks…"));
    start_export(self, path, (ExportJob){});
}

void descant_piece_panel_export_tracks(DescantPiecePanel *self)
{
    descant_show_file_dialog(GTK_WIDGET(self),
                             &(DescantFileDialog){.action = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                                                  .title = _("Export Practice Tracks")},
                             on_directory_chosen);
}

static DescantPieceAssessment *copy_assessment(const DescantPieceAssessment *assessment)
{
    DescantPieceAssessment *copy = g_memdup2(assessment, sizeof *assessment);
    descant_piece_ref(copy->piece);
    copy->pitches =
        g_memdup2(assessment->pitches, sizeof *assessment->pitches +
                                           assessment->pitches->note_count * sizeof(DescantNoteAssessment));
    copy->timings =
        g_memdup2(assessment->timings, assessment->pitches->note_count * sizeof *assessment->timings);
    g_array_ref(copy->measures);
    return copy;
}

static void on_report_path_chosen(void *widget, const char *path)
{
    DescantPiecePanel *self = widget;
    if (!self->piece || !self->assessment)
        return;
    const DescantSinger *singer =
        descant_library_get_singer(descant_profile_get_library(self->services.profile));
    start_export(self, path,
                 (ExportJob){.assessment = copy_assessment(self->assessment),
                             .trace = g_array_ref(self->trace),
                             .singer_name = g_strdup(singer->name)});
}

void descant_piece_panel_export_report(DescantPiecePanel *self)
{
    g_autofree char *name = g_strconcat(self->piece->title, ".pdf", nullptr);
    descant_show_file_dialog(GTK_WIDGET(self),
                             &(DescantFileDialog){GTK_FILE_CHOOSER_ACTION_SAVE, _("Export"), name, nullptr},
                             on_report_path_chosen);
}
