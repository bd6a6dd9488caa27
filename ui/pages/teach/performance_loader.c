#include "ui/pages/teach/performance_loader.h"

#include <glib/gi18n.h>

#include "engine/file_cache.h"

typedef struct {
    char *path, *title;
    DescantTuning tuning;
    DescantModel *user_model; /* (nullable) */
} LoadRequest;

static void load_request_free(void *data)
{
    LoadRequest *request = data;
    g_free(request->path);
    g_free(request->title);
    g_clear_pointer(&request->user_model, descant_model_free);
    g_free(request);
}

static void load_in_thread(GTask *task, void *source_object [[maybe_unused]], void *data,
                           GCancellable *cancellable)
{
    const LoadRequest *request = data;
    GError *error = nullptr;
    DescantPerformance *performance = descant_file_cache_load_performance(
        descant_file_cache_get_default(), request->path, request->title,
        &(DescantAnalysisOptions){
            .tuning = request->tuning, .user_model = request->user_model, .cancellable = cancellable},
        &error);
    if (performance) {
        g_task_return_pointer(task, performance, (GDestroyNotify)descant_performance_unref);
    } else {
        g_prefix_error(&error, _("Cannot open “%s”: "), request->title);
        g_task_return_error(task, error);
    }
}

void descant_load_performance(void *source_object, DescantSettings *settings, DescantResults *results,
                              DescantTitledPath recording, GCancellable *cancellable,
                              GAsyncReadyCallback callback, void *data)
{
    const LoadRequest request = {
        g_strdup(recording.path),
        recording.title ? g_strdup(recording.title) : g_filename_display_basename(recording.path),
        descant_settings_get_tuning(settings), descant_results_dup_user_model(results)};
    g_autoptr(GTask) task = g_task_new(source_object, cancellable, callback, data);
    g_task_set_task_data(task, g_memdup2(&request, sizeof request), load_request_free);
    g_task_run_in_thread(task, load_in_thread);
}

DescantPerformance *descant_load_performance_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}
