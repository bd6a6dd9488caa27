/* The current singer's takes. Every change is written to disk and the list is then reloaded, so the model
 * always matches the stored state. */
#include <glib/gi18n-lib.h>

#include "dsp/samples.h"
#include "dsp/units.h"
#include "library/library_private.h"
#include "library/record.h"
#include "library/take_import.h"
#include "library/take_links.h"
#include "library/take_list.h"
#include "library/take_metrics.h"
#include "library/take_writer.h"
#include "library/transfer.h"

GListModel *descant_library_get_takes(DescantLibrary *library)
{
    g_return_val_if_fail(library != nullptr, nullptr);
    return G_LIST_MODEL(library->takes);
}

DescantTake *descant_library_find_take(DescantLibrary *library, const char *path)
{
    g_return_val_if_fail(library != nullptr && path != nullptr, nullptr);
    for (guint i = 0; library->stored_takes && i < library->stored_takes->len; i++) {
        g_autofree char *audio_path = descant_take_dup_audio_path(library->stored_takes->pdata[i]);
        if (g_str_equal(audio_path, path))
            return library->stored_takes->pdata[i];
    }
    return nullptr;
}

bool descant_library_is_loading(DescantLibrary *library)
{
    g_return_val_if_fail(library != nullptr, false);
    return library->stored_takes == nullptr;
}

static bool is_same_take_at(GListModel *model, guint position, const DescantTake *take)
{
    g_autoptr(DescantTake) existing = g_list_model_get_item(model, position);
    return existing->change_stamp == take->change_stamp && existing->has_audio == take->has_audio &&
           g_str_equal(existing->id, take->id) && existing->is_unsaved == take->is_unsaved &&
           existing->linked_result_count == take->linked_result_count &&
           g_strcmp0(existing->merged_result_id, take->merged_result_id) == 0 &&
           g_strcmp0(existing->recording_path, take->recording_path) == 0;
}

void descant_library_sync_take_model(DescantLibrary *library)
{
    g_return_if_fail(library != nullptr);
    g_autoptr(GPtrArray) visible_takes = g_ptr_array_new();
    for (guint i = 0; library->stored_takes && i < library->stored_takes->len; i++) {
        DescantTake *take = library->stored_takes->pdata[i];
        if (!g_hash_table_contains(library->hidden_ids, take->id))
            g_ptr_array_add(visible_takes, take);
    }
    /* Replace only the changed range, so that views keep their scroll position. */
    GListModel *model = G_LIST_MODEL(library->takes);
    guint first_changed = 0, old_end = g_list_model_get_n_items(model), new_end = visible_takes->len;
    while (first_changed < MIN(old_end, new_end) &&
           is_same_take_at(model, first_changed, visible_takes->pdata[first_changed]))
        first_changed++;
    for (; first_changed < MIN(old_end, new_end) &&
           is_same_take_at(model, old_end - 1, visible_takes->pdata[new_end - 1]);
         old_end--)
        new_end--;
    if (first_changed < MAX(old_end, new_end))
        g_list_store_splice(library->takes, first_changed, old_end - first_changed,
                            new_end > first_changed ? visible_takes->pdata + first_changed : nullptr,
                            new_end - first_changed);
    g_signal_emit_by_name(library, "takes-changed");
}

static void on_takes_modified(DescantJob *job)
{
    descant_library_refresh(job->library);
}

static bool compute_take_metrics(DescantJob *job, GError **error)
{
    return descant_take_compute_metrics(job->take, job->library->cancellable, error);
}

static void queue_next_metrics_job(DescantLibrary *library);

static void on_metrics_computed(DescantJob *job)
{
    descant_prediction_policy_filter_for_storage(job->policy, &job->take->result.metrics);
    /* Failures are not reported: the computation is retried at the next start. */
    if (!job->error)
        descant_library_push_write(job->library, (DescantWrite){DESCANT_WRITE_TAKE_FIELDS,
                                                                .take = g_steal_pointer(&job->take),
                                                                .take_fields = DESCANT_TAKE_FIELD_METRICS});
    job->library->is_computing_metrics = false;
    queue_next_metrics_job(job->library);
}

static void queue_next_metrics_job(DescantLibrary *library)
{
    if (library->is_computing_metrics || !library->stored_takes ||
        g_cancellable_is_cancelled(library->cancellable))
        return;
    for (guint i = 0; i < library->stored_takes->len && !library->is_computing_metrics; i++) {
        const DescantTake *take = library->stored_takes->pdata[i];
        library->is_computing_metrics = take->has_audio && !take->has_metrics && !take->load_error &&
                                        g_hash_table_add(library->metrics_attempted_ids, g_strdup(take->id));
        if (library->is_computing_metrics)
            descant_library_push_job(library, DESCANT_QUEUE_METRICS,
                                     (DescantJob){compute_take_metrics, on_metrics_computed,
                                                  .take = descant_take_copy(take),
                                                  .policy = descant_library_get_prediction_policy(library)});
    }
}

static bool list_takes(DescantJob *job, GError **error)
{
    g_autofree char *directory = descant_singer_dup_directory(job->library->directory, job->singer->id);
    g_autofree char *takes_directory = descant_takes_dup_directory(directory);
    job->items = descant_list_takes(directory, error);
    if (job->items) {
        descant_write_queue_overlay(job->library->write_queue, takes_directory, job->items);
        descant_link_takes(job->items);
    }
    for (guint i = 0; job->items && i < job->items->len; i++)
        descant_prediction_policy_filter_for_display(job->policy,
                                                     &DESCANT_TAKE(job->items->pdata[i])->result.metrics);
    return job->items != nullptr;
}

static void notify_recovered_takes(DescantLibrary *library)
{
    guint recovered_count = 0;
    for (guint i = 0; i < library->stored_takes->len; i++)
        recovered_count += DESCANT_TAKE(library->stored_takes->pdata[i])->change_stamp == 0;
    if (recovered_count > 0)
        descant_library_emit_notice(library,
                                    ngettext("%u interrupted take was recovered, and is in the Library",
                                             "%u interrupted takes were recovered, and are in the Library",
                                             recovered_count),
                                    recovered_count);
}

static void on_takes_listed(DescantJob *job)
{
    DescantLibrary *library = job->library;
    library->is_listing = false;
    if (g_str_equal(job->singer->id, library->singer->id) &&
        descant_prediction_policy_is_equal(job->policy, descant_library_get_prediction_policy(library))) {
        const bool is_first_load = !library->stored_takes;
        g_clear_pointer(&library->stored_takes, g_ptr_array_unref);
        library->stored_takes = job->items ? g_steal_pointer(&job->items) : g_ptr_array_new();
        descant_library_sync_take_model(library);
        if (is_first_load)
            notify_recovered_takes(library);
    }
    if (library->needs_refresh)
        descant_library_refresh(library);
    queue_next_metrics_job(library);
}

void descant_library_refresh(DescantLibrary *library)
{
    g_return_if_fail(library != nullptr);
    library->needs_refresh = library->is_listing;
    if (library->is_listing || !library->singer->id)
        return;
    library->is_listing = true;
    descant_library_push_job(library, DESCANT_QUEUE_RECORDS,
                             (DescantJob){list_takes, on_takes_listed, _("Could not read the takes"),
                                          .singer = descant_singer_copy(library->singer),
                                          .policy = descant_library_get_prediction_policy(library)});
}

void descant_library_reload_takes(DescantLibrary *library)
{
    g_return_if_fail(library != nullptr);
    g_clear_pointer(&library->stored_takes, g_ptr_array_unref);
    descant_library_sync_take_model(library);
    descant_library_refresh(library);
}

DescantTake *descant_library_create_take(DescantLibrary *library, const char *microphone)
{
    g_return_val_if_fail(library != nullptr, nullptr);
    g_autofree char *directory =
        descant_singer_dup_directory(library->directory, descant_library_wait_for_singer(library)->id);
    DescantTake *take = descant_take_new(directory);
    descant_take_set_result(take,
                            &(DescantResult){.microphone = microphone, .metrics = DESCANT_TAKE_METRICS_NONE});
    return take;
}

static bool save_new_take(DescantJob *job, GError **error)
{
    g_autoptr(DescantTakeWriter) writer = descant_take_writer_open(job->take, error);
    if (!writer)
        return false;
    const bool write_ok =
        descant_take_writer_append(writer, descant_samples_get_data(job->samples), job->samples->len, error);
    return descant_take_writer_finish(writer, nullptr, write_ok ? error : nullptr) && write_ok;
}

/* @take: (transfer full) */
static void queue_new_take(DescantLibrary *library, DescantTake *take, GArray *samples, DescantJob job)
{
    if (!samples || samples->len == 0) {
        take->time_us -= llround((double)take->result.run.duration_s * G_USEC_PER_SEC);
        descant_library_push_write(library,
                                   (DescantWrite){DESCANT_WRITE_NEW_TAKE, job.error_prefix, .take = take});
        return;
    }
    take->time_us -= llround(descant_samples_to_seconds(samples->len) * G_USEC_PER_SEC);
    job.run = save_new_take;
    job.take = take;
    job.samples = g_array_ref(samples);
    descant_library_push_job(library, DESCANT_QUEUE_RECORDS, job);
}

void descant_library_add_result(DescantLibrary *library, const DescantResult *result, GArray *samples)
{
    g_return_if_fail(library != nullptr);
    DescantTake *take = descant_library_create_take(library, nullptr);
    descant_take_set_result(take, result);
    take->has_metrics = true;
    descant_prediction_policy_filter_for_storage(descant_library_get_prediction_policy(library),
                                                 &take->result.metrics);
    queue_new_take(
        library, take, samples,
        (DescantJob){.on_done = on_takes_modified, .error_prefix = _("Could not save the result")});
}

static void on_recording_saved(DescantJob *job)
{
    const guint seconds = (guint)MAX(descant_samples_to_seconds(job->samples->len), 1);
    if (!job->error)
        descant_library_emit_notice(job->library,
                                    ngettext("The last %u second is in the Library",
                                             "The last %u seconds are in the Library", seconds),
                                    seconds);
    on_takes_modified(job);
}

void descant_library_add_recording(DescantLibrary *library, GArray *samples, const char *microphone)
{
    queue_new_take(
        library, descant_library_create_take(library, microphone), samples,
        (DescantJob){.on_done = on_recording_saved, .error_prefix = _("Could not save all of the take")});
}

void descant_library_rename_take(DescantLibrary *library, const DescantTake *take, const char *title)
{
    DescantTake *edited_take = descant_take_copy(take);
    g_free(edited_take->title);
    edited_take->title = descant_sanitize_text(title, DESCANT_MAX_TITLE_CHARS);
    descant_library_push_write(library,
                               (DescantWrite){DESCANT_WRITE_TAKE_FIELDS, _("Could not rename the take"),
                                              .take = edited_take, .take_fields = DESCANT_TAKE_FIELD_TITLE});
}

void descant_library_annotate_take(DescantLibrary *library, const DescantTake *take, const char *notes)
{
    DescantTake *edited_take = descant_take_copy(take);
    g_free(edited_take->notes);
    edited_take->notes = descant_sanitize_text(notes, DESCANT_MAX_NOTES_CHARS);
    descant_library_push_write(
        library, (DescantWrite){DESCANT_WRITE_TAKE_FIELDS, _("Could not save the notes"), .take = edited_take,
                                .take_fields = DESCANT_TAKE_FIELD_NOTES, .base_text = g_strdup(take->notes)});
}

static bool import_take(DescantJob *job, GError **error)
{
    if (descant_take_import(job->take, job->input_text, &job->output_text, error))
        return true;
    g_autofree char *name = g_filename_display_basename(job->input_text);
    g_prefix_error(error, "%s: ", name);
    return false;
}

static void on_take_imported(DescantJob *job)
{
    if (job->output_text)
        descant_library_emit_notice(job->library, _("Imported “%s”, but %s"),
                                    descant_take_get_title(job->take), job->output_text);
    on_takes_modified(job);
}

void descant_library_import(DescantLibrary *library, const char *path)
{
    DescantTake *take = descant_library_create_take(library, nullptr);
    g_autofree char *name = g_filename_display_basename(path);
    char *extension = strrchr(name, '.');
    if (extension && extension > name)
        *extension = '\0';
    take->title = descant_sanitize_text(name, DESCANT_MAX_TITLE_CHARS);
    take->origin = DESCANT_ORIGIN_IMPORTED;
    descant_library_push_job(library, DESCANT_QUEUE_TRANSFERS,
                             (DescantJob){import_take, on_take_imported, _("Could not import"), .take = take,
                                          .input_text = g_strdup(path)});
}

static bool export_take(DescantJob *job, GError **error)
{
    return descant_take_export(job->take, job->input_text, error);
}

static void on_take_exported(DescantJob *job)
{
    g_autofree char *name = g_filename_display_basename(job->input_text);
    if (!job->error)
        descant_library_emit_notice(job->library, _("Exported as “%s”"), name);
}

void descant_library_export_take(DescantLibrary *library, const DescantTake *take, const char *path)
{
    descant_library_push_job(library, DESCANT_QUEUE_TRANSFERS,
                             (DescantJob){export_take, on_take_exported, _("Could not export the take"),
                                          .take = descant_take_copy(take), .input_text = g_strdup(path)});
}
