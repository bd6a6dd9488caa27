#include "ui/services/profile.h"

#include <glib/gi18n.h>

#include "analysis/bayes/model.h"
#include "ui/services/service_private.h"

#define DELETION_ID_KEY "descant-deletion-id"

struct _DescantProfile {
    GObject parent_instance;
    DescantMessages *messages;
    DescantPlayback *playback;
    DescantLibrary *library;
    char *singer_id; /* (nullable) */
    bool is_child;
    DescantPredictionPolicy policy;
    GPtrArray *undo_toasts; /* (element-type AdwToast): oldest first */
};

G_DEFINE_FINAL_TYPE(DescantProfile, descant_profile, G_TYPE_OBJECT)

static guint child_mode_ended_signal, policy_changed_signal;

static void on_library_message(DescantProfile *self, const char *message)
{
    descant_messages_show_toast(self->messages, "%s", message);
}

static void update_policy(DescantProfile *self)
{
    const DescantPredictionPolicy policy = descant_library_get_prediction_policy(self->library);
    if (descant_prediction_policy_is_equal(policy, self->policy))
        return;
    self->policy = policy;
    g_signal_emit(self, policy_changed_signal, 0);
}

static void on_singer_changed(DescantProfile *self)
{
    const DescantSinger *singer = descant_library_get_singer(self->library);
    /* Stops playback of the previous singer's take: a child's take must not play under a profile that
     * displays voice predictions. */
    const char *path = descant_playback_get_path(self->playback);
    if (self->singer_id && !g_str_equal(self->singer_id, singer->id) && path && strstr(path, self->singer_id))
        descant_playback_start_capture(self->playback);
    g_free(self->singer_id);
    self->singer_id = g_strdup(singer->id);
    if (self->is_child && !singer->is_child)
        g_signal_emit(self, child_mode_ended_signal, 0);
    self->is_child = singer->is_child;
    update_policy(self);
}

static void apply_visibility_setting(DescantProfile *self, const char *key, GSettings *gsettings)
{
    descant_library_set_voice_predictions_enabled(self->library, g_settings_get_boolean(gsettings, key));
    update_policy(self);
}

DescantLibrary *descant_profile_get_library(DescantProfile *self)
{
    g_return_val_if_fail(DESCANT_IS_PROFILE(self), nullptr);
    return self->library;
}

DescantPredictionPolicy descant_profile_get_prediction_policy(DescantProfile *self)
{
    g_return_val_if_fail(DESCANT_IS_PROFILE(self), (DescantPredictionPolicy){});
    return self->policy;
}

void descant_profile_add_result(DescantProfile *self, const DescantResult *result, GArray *samples)
{
    g_return_if_fail(DESCANT_IS_PROFILE(self) && result != nullptr);
    DescantResult complete_result = *result;
    complete_result.microphone = descant_playback_get_status(self->playback)->input_label;
    complete_result.model_version = descant_get_builtin_models_version();
    descant_library_add_result(self->library, &complete_result, samples);
}

static guint get_deletion_id(AdwToast *toast)
{
    return GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(toast), DELETION_ID_KEY));
}

static void on_undo_clicked(DescantProfile *self, AdwToast *toast)
{
    descant_library_undo_deletion(self->library, get_deletion_id(toast));
}

static void on_undo_toast_dismissed(DescantProfile *self, AdwToast *toast)
{
    descant_library_confirm_deletion(self->library, get_deletion_id(toast));
    g_ptr_array_remove(self->undo_toasts, toast);
}

void descant_profile_show_undo_toast(DescantProfile *self, guint deletion_id, const char *name)
{
    g_return_if_fail(DESCANT_IS_PROFILE(self) && name != nullptr);
    constexpr guint timeout_s = 10;
    g_autofree char *title = g_markup_printf_escaped(_("“%s” deleted"), name);
    AdwToast *toast = adw_toast_new(title);
    adw_toast_set_button_label(toast, _("_Undo"));
    adw_toast_set_priority(toast, ADW_TOAST_PRIORITY_HIGH);
    adw_toast_set_timeout(toast, timeout_s);
    g_object_set_data(G_OBJECT(toast), DELETION_ID_KEY, GUINT_TO_POINTER(deletion_id));
    g_signal_connect_object(toast, "button-clicked", G_CALLBACK(on_undo_clicked), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(toast, "dismissed", G_CALLBACK(on_undo_toast_dismissed), self, G_CONNECT_SWAPPED);
    g_ptr_array_add(self->undo_toasts, g_object_ref(toast));
    descant_messages_add_toast(self->messages, toast);
}

void descant_profile_undo_deletion(DescantProfile *self)
{
    g_return_if_fail(DESCANT_IS_PROFILE(self));
    const GPtrArray *undo_toasts = self->undo_toasts;
    if (undo_toasts->len == 0)
        return;
    g_autoptr(AdwToast) toast = g_object_ref(undo_toasts->pdata[undo_toasts->len - 1]);
    on_undo_clicked(self, toast);
    adw_toast_dismiss(toast);
}

static void descant_profile_finalize(GObject *object)
{
    DescantProfile *self = DESCANT_PROFILE(object);
    g_object_unref(self->library);
    g_free(self->singer_id);
    g_ptr_array_unref(self->undo_toasts);
    g_object_unref(self->playback);
    g_object_unref(self->messages);
    G_OBJECT_CLASS(descant_profile_parent_class)->finalize(object);
}

static void descant_profile_class_init(DescantProfileClass *class)
{
    G_OBJECT_CLASS(class)->finalize = descant_profile_finalize;
    child_mode_ended_signal = descant_register_signal(class, "child-mode-ended", G_TYPE_NONE);
    policy_changed_signal = descant_register_signal(class, "policy-changed", G_TYPE_NONE);
}

static void descant_profile_init(DescantProfile *self)
{
    self->library = descant_library_new(nullptr);
    self->undo_toasts = g_ptr_array_new_with_free_func(g_object_unref);
    g_signal_connect_object(self->library, "notice", G_CALLBACK(on_library_message), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->library, "failed", G_CALLBACK(on_library_message), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->library, "singer-changed", G_CALLBACK(on_singer_changed), self,
                            G_CONNECT_SWAPPED);
}

DescantProfile *descant_profile_new(DescantSettings *settings, DescantMessages *messages,
                                    DescantShutdown *shutdown, DescantPlayback *playback)
{
    DescantProfile *self = g_object_new(DESCANT_TYPE_PROFILE, nullptr);
    GSettings *gsettings = descant_settings_get_gsettings(settings);
    self->messages = g_object_ref(messages);
    self->playback = g_object_ref(playback);
    g_signal_connect_object(gsettings, "changed::show-voice-scores", G_CALLBACK(apply_visibility_setting),
                            self, G_CONNECT_SWAPPED);
    apply_visibility_setting(self, "show-voice-scores", gsettings);
    /* `finished` is emitted after the window is hidden and every page has saved its state. */
    g_signal_connect_object(shutdown, "finished", G_CALLBACK(descant_library_close), self->library,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    return self;
}
