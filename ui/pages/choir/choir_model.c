#include "ui/pages/choir/choir_model.h"

#include <glib/gi18n.h>
#include <stdatomic.h>

#include "engine/file_cache.h"
#include "engine/live_rehearsal.h"

constexpr int PROGRESS_INTERVAL_MS = 200;
constexpr int SETTLING_TIME_S = 4;

typedef struct {
    char *path;
    DescantTuning tuning;
    DescantModel *user_model; /* (nullable) */
    _Atomic double fraction;
} Job;

struct _DescantChoirModel {
    GObject parent_instance;
    DescantSettings *settings;
    DescantMessages *messages;
    DescantPlayback *playback;
    DescantResults *results;
    bool active, ended;
    GArray *passages;

    DescantLiveRehearsal *live; /* (nullable): created on first activation */
    double a4_hz, passages_updated_s;
    guint dismissed_run_through_count; /* number of run-throughs that existed at the last restart */

    GTask *task; /* (nullable): the running or completed analysis of the open file; its task data is a Job */
    DescantRehearsalSummary *file_summary; /* (nullable) */
    guint progress_id;
};

G_DEFINE_FINAL_TYPE(DescantChoirModel, descant_choir_model, G_TYPE_OBJECT)

static guint position_changed_signal, summary_changed_signal;

bool descant_choir_model_has_file_source(DescantChoirModel *self)
{
    g_return_val_if_fail(DESCANT_IS_CHOIR_MODEL(self), false);
    return descant_playback_get_source(self->playback) == DESCANT_PLAYBACK_SOURCE_FILE;
}

static DescantRehearsalSummary *get_summary(DescantChoirModel *self)
{
    if (descant_choir_model_has_file_source(self))
        return self->file_summary;
    return self->live ? descant_rehearsal_get_summary(descant_live_rehearsal_get_rehearsal(self->live))
                      : nullptr;
}

const DescantRehearsalSummary *descant_choir_model_get_summary(DescantChoirModel *self)
{
    g_return_val_if_fail(DESCANT_IS_CHOIR_MODEL(self), nullptr);
    return get_summary(self);
}

const GArray *descant_choir_model_get_passages(DescantChoirModel *self)
{
    g_return_val_if_fail(DESCANT_IS_CHOIR_MODEL(self), nullptr);
    return self->passages;
}

double descant_choir_model_get_progress(DescantChoirModel *self)
{
    g_return_val_if_fail(DESCANT_IS_CHOIR_MODEL(self), 0);
    return self->progress_id ? ((Job *)g_task_get_task_data(self->task))->fraction : NAN;
}

double descant_choir_model_get_position_s(DescantChoirModel *self)
{
    g_return_val_if_fail(DESCANT_IS_CHOIR_MODEL(self), 0);
    if (descant_choir_model_has_file_source(self))
        return descant_playback_get_status(self->playback)->position_s;
    return self->live ? get_summary(self)->duration_s : 0;
}

const DescantRunThrough *descant_choir_model_get_run_through(DescantChoirModel *self)
{
    g_return_val_if_fail(DESCANT_IS_CHOIR_MODEL(self), nullptr);
    const DescantRehearsalSummary *summary = get_summary(self);
    if (!summary || summary->run_throughs->len ==
                        (descant_choir_model_has_file_source(self) ? 0 : self->dismissed_run_through_count))
        return nullptr;
    const DescantRunThrough *run_through =
        descant_rehearsal_find_run_through_at(summary, descant_choir_model_get_position_s(self));
    return run_through ? run_through : &g_array_index(summary->run_throughs, DescantRunThrough, 0);
}

/* A hidden page is updated once, when it becomes active. */
static void emit_if_active(DescantChoirModel *self, guint signal_id)
{
    if (self->active)
        g_signal_emit(self, signal_id, 0);
}

static void update_passages(DescantChoirModel *self)
{
    const DescantRehearsalSummary *summary = get_summary(self);
    g_array_unref(self->passages);
    self->passages = summary ? descant_rehearsal_find_passages(summary)
                             : g_array_new(FALSE, FALSE, sizeof(DescantPassage));
    emit_if_active(self, summary_changed_signal);
}

static void on_playback_updated(DescantChoirModel *self)
{
    if (descant_choir_model_has_file_source(self)) {
        emit_if_active(self, position_changed_signal);
    } else if (self->live && descant_live_rehearsal_poll(self->live)) {
        const double position_s = descant_choir_model_get_position_s(self);
        /* The summary stops changing SETTLING_TIME_S after the run-through ends. */
        const DescantRunThrough *run_through =
            descant_rehearsal_find_run_through_at(get_summary(self), position_s);
        if (position_s < self->passages_updated_s + 1) {
            emit_if_active(self, position_changed_signal);
            return;
        }
        if (run_through && position_s < run_through->span.end_s + SETTLING_TIME_S)
            update_passages(self);
        self->passages_updated_s = position_s;
        descant_passage_store_prune(descant_live_rehearsal_get_store(self->live), self->passages);
    }
}

static void job_free(void *job)
{
    g_free(((Job *)job)->path);
    g_clear_pointer(&((Job *)job)->user_model, descant_model_free);
    g_free(job);
}

static void on_progress(void *job, const char *task [[maybe_unused]], double fraction)
{
    ((Job *)job)->fraction = fraction;
}

static void summarize_in_thread(GTask *task, void *source [[maybe_unused]], void *data,
                                GCancellable *cancellable)
{
    Job *job = data;
    GError *error = nullptr;
    const DescantAnalysisOptions options = {.tuning = job->tuning,
                                            .user_model = job->user_model,
                                            .cancellable = cancellable,
                                            .progress = &(DescantProgress){on_progress, job}};
    DescantRehearsalSummary *summary = descant_file_cache_load_rehearsal(
        descant_file_cache_get_default(), job->path, &options, nullptr, &error);
    if (summary)
        g_task_return_pointer(task, summary, (GDestroyNotify)descant_rehearsal_summary_free);
    else
        g_task_return_error(task, error);
}

/* The model cancels its task when finalized, so @model is valid unless the task was canceled. */
static void on_summarized(GObject *source [[maybe_unused]], GAsyncResult *result, void *model)
{
    g_autoptr(GError) error = nullptr;
    DescantRehearsalSummary *summary = g_task_propagate_pointer(G_TASK(result), &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    DescantChoirModel *self = model;
    g_clear_handle_id(&self->progress_id, g_source_remove);
    if (error)
        descant_messages_show_toast(self->messages, _("Cannot analyse the rehearsal: %s"), error->message);
    if (summary && self->file_summary)
        g_array_append_vals(summary->markers, self->file_summary->markers->data,
                            self->file_summary->markers->len);
    g_clear_pointer(&self->file_summary, descant_rehearsal_summary_free);
    self->file_summary = summary;
    update_passages(self);
}

static gboolean on_progress_timeout(void *self)
{
    emit_if_active(self, summary_changed_signal);
    return G_SOURCE_CONTINUE;
}

static void cancel_task(DescantChoirModel *self)
{
    if (self->task)
        g_cancellable_cancel(g_task_get_cancellable(self->task));
    g_clear_object(&self->task);
    g_clear_handle_id(&self->progress_id, g_source_remove);
}

static void start_task(DescantChoirModel *self)
{
    Job *job = g_new0(Job, 1);
    job->path = g_strdup(descant_playback_get_path(self->playback));
    job->tuning = descant_settings_get_tuning(self->settings);
    job->user_model = descant_results_dup_user_model(self->results);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    self->task = g_task_new(nullptr, cancellable, on_summarized, self);
    g_task_set_task_data(self->task, job, job_free);
    g_task_run_in_thread(self->task, summarize_in_thread);
    self->progress_id = g_timeout_add(PROGRESS_INTERVAL_MS, on_progress_timeout, self);
}

static void sync_with_source(DescantChoirModel *self)
{
    const DescantPlaybackSource source = descant_playback_get_source(self->playback);
    if (self->active && source == DESCANT_PLAYBACK_SOURCE_FILE && !self->task)
        start_task(self);
    if (self->active && source != DESCANT_PLAYBACK_SOURCE_FILE && !self->live)
        self->live = descant_live_rehearsal_new(descant_playback_get_engine(self->playback), self->a4_hz);
    /* The demonstration voice is part of the rehearsal only if it is played for this page. */
    const bool is_rehearsal_source = source == DESCANT_PLAYBACK_SOURCE_MICROPHONE ||
                                     (source == DESCANT_PLAYBACK_SOURCE_DEMO && self->active);
    if (self->live)
        descant_live_rehearsal_set_capturing(self->live, is_rehearsal_source && !self->ended);
    update_passages(self);
}

static void on_source_changed(DescantChoirModel *self)
{
    cancel_task(self);
    g_clear_pointer(&self->file_summary, descant_rehearsal_summary_free);
    sync_with_source(self);
}

static void on_notation_changed(DescantChoirModel *self)
{
    const double a4_hz = descant_settings_get_notation(self->settings).a4_hz;
    if (a4_hz != self->a4_hz) {
        self->a4_hz = a4_hz;
        cancel_task(self);
        if (self->live) {
            descant_rehearsal_restart(descant_live_rehearsal_get_rehearsal(self->live), false);
            descant_rehearsal_set_a4(descant_live_rehearsal_get_rehearsal(self->live), a4_hz);
        }
    }
    sync_with_source(self);
}

void descant_choir_model_set_active(DescantChoirModel *self, bool active)
{
    g_return_if_fail(DESCANT_IS_CHOIR_MODEL(self));
    self->active = active;
    sync_with_source(self);
}

bool descant_choir_model_add_bookmark(DescantChoirModel *self)
{
    g_return_val_if_fail(DESCANT_IS_CHOIR_MODEL(self), false);
    DescantRehearsalSummary *summary = get_summary(self);
    if (!summary || summary->duration_s == 0)
        return false;
    descant_rehearsal_add_marker(summary, descant_choir_model_get_position_s(self));
    update_passages(self);
    return true;
}

void descant_choir_model_start_run_through(DescantChoirModel *self, bool has_reference_pitch)
{
    g_return_if_fail(DESCANT_IS_CHOIR_MODEL(self));
    if (!self->live || descant_choir_model_has_file_source(self))
        return;
    descant_rehearsal_restart(descant_live_rehearsal_get_rehearsal(self->live), has_reference_pitch);
    self->dismissed_run_through_count = get_summary(self)->run_throughs->len;
    update_passages(self);
}

void descant_choir_model_set_ended(DescantChoirModel *self, bool ended)
{
    g_return_if_fail(DESCANT_IS_CHOIR_MODEL(self));
    self->ended = ended;
    sync_with_source(self);
}

bool descant_choir_model_is_ended(DescantChoirModel *self)
{
    g_return_val_if_fail(DESCANT_IS_CHOIR_MODEL(self), false);
    return self->ended;
}

void descant_choir_model_clear(DescantChoirModel *self)
{
    g_clear_pointer(&self->live, descant_live_rehearsal_free);
    self->ended = false;
    self->dismissed_run_through_count = 0;
    self->passages_updated_s = 0;
    sync_with_source(self);
}

void descant_choir_model_play_span(DescantChoirModel *self, DescantSpan span)
{
    g_return_if_fail(DESCANT_IS_CHOIR_MODEL(self));
    if (descant_choir_model_has_file_source(self)) {
        span.end_s = MIN(span.end_s, self->file_summary->duration_s);
        descant_playback_play_file(self->playback, descant_playback_get_path(self->playback), nullptr, span,
                                   true);
        return;
    }
    g_autoptr(GArray) samples =
        descant_passage_store_read(descant_live_rehearsal_get_store(self->live), span);
    if (samples->len == 0) {
        descant_messages_show_toast(self->messages,
                                    _("That sound is no longer kept. Record a rehearsal to keep it all."));
        return;
    }
    descant_rehearsal_restart(descant_live_rehearsal_get_rehearsal(self->live), false);
    descant_live_play_cue(descant_playback_get_engine(self->playback),
                          descant_source_new_for_samples(samples));
}

static void descant_choir_model_finalize(GObject *object)
{
    DescantChoirModel *self = DESCANT_CHOIR_MODEL(object);
    cancel_task(self);
    g_clear_pointer(&self->live, descant_live_rehearsal_free);
    g_clear_pointer(&self->file_summary, descant_rehearsal_summary_free);
    g_array_unref(self->passages);
    g_object_unref(self->results);
    g_object_unref(self->playback);
    g_object_unref(self->messages);
    g_object_unref(self->settings);
    G_OBJECT_CLASS(descant_choir_model_parent_class)->finalize(object);
}

static void descant_choir_model_class_init(DescantChoirModelClass *class)
{
    const GType type = G_TYPE_FROM_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_choir_model_finalize;
    position_changed_signal = g_signal_new("position-changed", type, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                                           nullptr, G_TYPE_NONE, 0);
    summary_changed_signal = g_signal_new("summary-changed", type, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                                          nullptr, G_TYPE_NONE, 0);
}

static void descant_choir_model_init(DescantChoirModel *self)
{
    self->passages = g_array_new(FALSE, FALSE, sizeof(DescantPassage));
}

DescantChoirModel *descant_choir_model_new(DescantSettings *settings, DescantMessages *messages,
                                           DescantPlayback *playback, DescantResults *results)
{
    DescantChoirModel *self = g_object_new(DESCANT_TYPE_CHOIR_MODEL, nullptr);
    self->settings = g_object_ref(settings);
    self->messages = g_object_ref(messages);
    self->playback = g_object_ref(playback);
    self->results = g_object_ref(results);
    self->a4_hz = descant_settings_get_notation(settings).a4_hz;
    g_signal_connect_object(playback, "updated", G_CALLBACK(on_playback_updated), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "source-changed", G_CALLBACK(on_source_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(settings, "notation-changed", G_CALLBACK(on_notation_changed), self,
                            G_CONNECT_SWAPPED);
    return self;
}
