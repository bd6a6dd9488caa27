#include "ui/pages/teach/reference.h"

#include <glib/gi18n.h>

#include "ui/pages/teach/performance_loader.h"
#include "ui/pages/teach/tool_window.h"

void descant_pin_performance(void *window, const DescantServices *services,
                             const DescantPerformance *performance)
{
    g_return_if_fail(performance != nullptr);
    /* Trims the reference to its first note, which the pitch trace aligns with the singer's first note. */
    const DescantAnalysis *analysis = performance->analysis;
    g_autoptr(GArray) f0_hz = g_array_copy(performance->f0_hz);
    const double start_s =
        analysis->notes->len > 0 ? descant_analysis_get_note(analysis, 0)->start_s : INFINITY;
    g_array_remove_range(f0_hz, 0, (guint)fmin(start_s * DESCANT_FRAMES_PER_S, f0_hz->len));
    descant_results_set_reference(services->results,
                                  &(DescantReference){performance->title, performance->spectrum, f0_hz});
    g_autofree char *text = g_strdup_printf(_("“%s” is pinned behind the Live page"), performance->title);
    descant_show_tool_window_toast(window, services->messages, text);
}

static void on_reference_loaded(GObject *object [[maybe_unused]], GAsyncResult *result, void *data)
{
    g_autofree DescantServices *services = data;
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantPerformance) performance = descant_load_performance_finish(result, &error);
    if (performance)
        descant_pin_performance(nullptr, services, performance);
    else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        descant_messages_show_toast(services->messages, "%s", error->message);
    descant_services_clear(services);
}

void descant_pin_recording(const DescantServices *services, DescantTitledPath recording)
{
    g_return_if_fail(recording.path != nullptr);
    /* Any other change of the reference cancels this load. */
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    descant_results_set_reference(services->results, nullptr);
    g_signal_connect_object(services->results, "reference-changed", G_CALLBACK(g_cancellable_cancel),
                            cancellable, G_CONNECT_SWAPPED);
    g_signal_connect_object(services->shutdown, "started", G_CALLBACK(g_cancellable_cancel), cancellable,
                            G_CONNECT_SWAPPED);
    const DescantServices references = descant_services_copy(services);
    descant_load_performance(nullptr, services->settings, services->results, recording, cancellable,
                             on_reference_loaded, g_memdup2(&references, sizeof references));
}
