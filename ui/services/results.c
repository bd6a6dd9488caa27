#include "ui/services/results.h"

#include <glib/gi18n.h>

#include "ui/services/service_private.h"

struct _DescantResults {
    GObject parent_instance;
    DescantSettings *settings;
    DescantMessages *messages;
    DescantPlayback *playback;
    DescantProfile *profile;
    bool has_new_frames;             /* in the current poll */
    DescantModel *user_model;        /* (nullable) */
    GCancellable *model_cancellable; /* (nullable) */
    DescantReference reference;
};

G_DEFINE_FINAL_TYPE(DescantResults, descant_results, G_TYPE_OBJECT)

enum {
    SIGNAL_FRAME,
    SIGNAL_GATED_FRAME,
    SIGNAL_SPECTRUM,
    SIGNAL_NOTE,
    SIGNAL_PREDICTION,
    SIGNAL_STORABLE_PREDICTION,
    SIGNAL_PREDICTION_KINDS_CHANGED,
    SIGNAL_USER_MODEL_CHANGED,
    SIGNAL_REFERENCE_CHANGED,
    SIGNAL_COUNT
};

static guint signals[SIGNAL_COUNT];

static void emit_frame(void *self, const DescantAnalysisFrame *frame)
{
    DESCANT_RESULTS(self)->has_new_frames = true;
    g_signal_emit(self, signals[SIGNAL_FRAME], 0, frame);
}

static void emit_gated_frame(void *self, const DescantAnalysisFrame *frame)
{
    g_signal_emit(self, signals[SIGNAL_GATED_FRAME], 0, frame);
}

static void emit_spectrum(void *self, const DescantSpectrum *spectrum)
{
    g_signal_emit(self, signals[SIGNAL_SPECTRUM], 0, spectrum);
}

static void emit_prediction(void *self, const DescantPrediction *prediction)
{
    const DescantPredictionPolicy policy =
        descant_profile_get_prediction_policy(DESCANT_RESULTS(self)->profile);
    if (descant_prediction_policy_allows_storage(policy, prediction->kind))
        g_signal_emit(self, signals[SIGNAL_STORABLE_PREDICTION], 0, prediction);
    if (descant_prediction_policy_allows_display(policy, prediction->kind))
        g_signal_emit(self, signals[SIGNAL_PREDICTION], 0, prediction);
}

static void emit_note(void *self, const DescantSungNote *note)
{
    g_signal_emit(self, signals[SIGNAL_NOTE], 0, note);
}

static gboolean drain_engine(DescantResults *self)
{
    self->has_new_frames = false;
    descant_live_poll(descant_playback_get_engine(self->playback),
                      &(DescantSink){.on_frame = emit_frame,
                                     .on_gated_frame = emit_gated_frame,
                                     .on_spectrum = emit_spectrum,
                                     .on_prediction = emit_prediction,
                                     .on_note = emit_note,
                                     .data = self});
    return self->has_new_frames;
}

static void emit_prediction_kinds_changed(DescantResults *self)
{
    g_signal_emit(self, signals[SIGNAL_PREDICTION_KINDS_CHANGED], 0);
}

bool descant_results_has_prediction_kind(DescantResults *self, DescantPredictionKind kind)
{
    g_return_val_if_fail(DESCANT_IS_RESULTS(self) && kind < DESCANT_PREDICTION_KIND_COUNT, false);
    return (kind != DESCANT_PREDICTION_USER_MODEL || self->user_model) &&
           descant_prediction_policy_allows_display(descant_profile_get_prediction_policy(self->profile),
                                                    kind);
}

DescantTextOptions descant_results_get_text_options(DescantResults *self)
{
    g_return_val_if_fail(DESCANT_IS_RESULTS(self), (DescantTextOptions){});
    return (DescantTextOptions){.notation = descant_settings_get_notation(self->settings),
                                .policy = descant_profile_get_prediction_policy(self->profile)};
}

/* @model: (transfer full) (nullable) */
static void set_user_model(DescantResults *self, DescantModel *model, const char *path)
{
    descant_live_set_user_model(descant_playback_get_engine(self->playback), model);
    /* Drains the queued predictions of the previous model before it is freed. */
    descant_playback_poll_engine(self->playback);
    g_clear_pointer(&self->user_model, descant_model_free);
    self->user_model = model;
    g_settings_set_value(descant_settings_get_gsettings(self->settings), "own-model",
                         g_variant_new_bytestring(path));
    g_signal_emit(self, signals[SIGNAL_USER_MODEL_CHANGED], 0);
    emit_prediction_kinds_changed(self);
}

static void load_model_in_thread(GTask *task, void *self [[maybe_unused]], void *path,
                                 GCancellable *cancellable [[maybe_unused]])
{
    GError *error = nullptr;
    DescantModel *model = descant_model_load(path, &error);
    if (model)
        g_task_return_pointer(task, model, (GDestroyNotify)descant_model_free);
    else
        g_task_return_error(task, error);
}

static void on_model_loaded(GObject *object, GAsyncResult *result, void *data [[maybe_unused]])
{
    DescantResults *self = DESCANT_RESULTS(object);
    const char *path = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = nullptr;
    DescantModel *model = g_task_propagate_pointer(G_TASK(result), &error);
    g_autofree char *name = g_filename_display_basename(path);
    if (model) {
        set_user_model(self, model, path);
    } else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        descant_messages_show_toast(self->messages, _("Cannot use the model “%s”: %s"), name, error->message);
        /* Resets the stored path: a model that fails to load has no card from which to remove it. */
        if (!self->user_model)
            g_settings_reset(descant_settings_get_gsettings(self->settings), "own-model");
    }
}

void descant_results_open_user_model(DescantResults *self, const char *path)
{
    g_return_if_fail(DESCANT_IS_RESULTS(self));
    descant_cancel_and_clear(&self->model_cancellable);
    if (!path) {
        set_user_model(self, nullptr, "");
        return;
    }
    self->model_cancellable = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(self, self->model_cancellable, on_model_loaded, nullptr);
    g_task_set_task_data(task, g_strdup(path), g_free);
    g_task_run_in_thread(task, load_model_in_thread);
}

const DescantModel *descant_results_get_user_model(DescantResults *self)
{
    g_return_val_if_fail(DESCANT_IS_RESULTS(self), nullptr);
    return self->user_model;
}

DescantModel *descant_results_dup_user_model(DescantResults *self)
{
    const DescantModel *model = descant_results_get_user_model(self);
    return model ? descant_model_copy(model) : nullptr;
}

static void reference_clear(DescantReference *reference)
{
    g_clear_pointer(&reference->name, g_free);
    g_clear_pointer(&reference->f0_hz, g_array_unref);
}

void descant_results_set_reference(DescantResults *self, const DescantReference *reference)
{
    g_return_if_fail(DESCANT_IS_RESULTS(self));
    DescantReference copy = {};
    if (reference)
        copy = (DescantReference){g_strdup(reference->name), reference->spectrum,
                                  g_array_copy(reference->f0_hz)};
    reference_clear(&self->reference);
    self->reference = copy;
    g_signal_emit(self, signals[SIGNAL_REFERENCE_CHANGED], 0);
}

const DescantReference *descant_results_get_reference(DescantResults *self)
{
    g_return_val_if_fail(DESCANT_IS_RESULTS(self), nullptr);
    return self->reference.name ? &self->reference : nullptr;
}

static void cancel_model_loading(DescantResults *self)
{
    descant_cancel_and_clear(&self->model_cancellable);
}

static void descant_results_finalize(GObject *object)
{
    DescantResults *self = DESCANT_RESULTS(object);
    /* The engine may outlive the model. */
    descant_live_set_user_model(descant_playback_get_engine(self->playback), nullptr);
    g_clear_pointer(&self->user_model, descant_model_free);
    g_clear_object(&self->model_cancellable);
    reference_clear(&self->reference);
    g_object_unref(self->profile);
    g_object_unref(self->playback);
    g_object_unref(self->messages);
    g_object_unref(self->settings);
    G_OBJECT_CLASS(descant_results_parent_class)->finalize(object);
}

static void descant_results_class_init(DescantResultsClass *class)
{
    G_OBJECT_CLASS(class)->finalize = descant_results_finalize;
    signals[SIGNAL_FRAME] = descant_register_signal(class, "frame", G_TYPE_POINTER);
    signals[SIGNAL_GATED_FRAME] = descant_register_signal(class, "gated-frame", G_TYPE_POINTER);
    signals[SIGNAL_SPECTRUM] = descant_register_signal(class, "spectrum", G_TYPE_POINTER);
    signals[SIGNAL_NOTE] = descant_register_signal(class, "note", G_TYPE_POINTER);
    signals[SIGNAL_PREDICTION] = descant_register_signal(class, "prediction", G_TYPE_POINTER);
    signals[SIGNAL_STORABLE_PREDICTION] =
        descant_register_signal(class, "storable-prediction", G_TYPE_POINTER);
    signals[SIGNAL_PREDICTION_KINDS_CHANGED] =
        descant_register_signal(class, "prediction-kinds-changed", G_TYPE_NONE);
    signals[SIGNAL_USER_MODEL_CHANGED] = descant_register_signal(class, "user-model-changed", G_TYPE_NONE);
    signals[SIGNAL_REFERENCE_CHANGED] = descant_register_signal(class, "reference-changed", G_TYPE_NONE);
}

static void descant_results_init(DescantResults *self [[maybe_unused]])
{
}

DescantResults *descant_results_new(DescantSettings *settings, DescantMessages *messages,
                                    DescantShutdown *shutdown, DescantPlayback *playback,
                                    DescantProfile *profile)
{
    DescantResults *self = g_object_new(DESCANT_TYPE_RESULTS, nullptr);
    self->settings = g_object_ref(settings);
    self->messages = g_object_ref(messages);
    self->playback = g_object_ref(playback);
    self->profile = g_object_ref(profile);
    g_signal_connect_object(playback, "poll", G_CALLBACK(drain_engine), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(profile, "policy-changed", G_CALLBACK(emit_prediction_kinds_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(shutdown, "started", G_CALLBACK(cancel_model_loading), self, G_CONNECT_SWAPPED);
    g_autoptr(GVariant) model_path =
        g_settings_get_value(descant_settings_get_gsettings(settings), "own-model");
    if (*g_variant_get_bytestring(model_path))
        descant_results_open_user_model(self, g_variant_get_bytestring(model_path));
    return self;
}
