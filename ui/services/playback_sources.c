/* The sources of ui/services/playback.h: the microphone, files and the synthesizer. */
#include <glib/gi18n.h>

#include "audio/decoder.h"
#include "ui/services/playback_private.h"

static void set_source(DescantPlayback *self, DescantPlaybackSource source, const char *path,
                       const char *title)
{
    g_autofree char *old_path = self->path, *old_title = self->title;
    self->source = source;
    self->path = g_strdup(path);
    self->title = g_strdup(title);
    self->loop = (DescantSpan){0, 0};
    descant_playback_refresh_status(self);
    g_signal_emit_by_name(self, "source-changed");
    g_signal_emit_by_name(self, "loop-changed");
}

void descant_playback_open_input(DescantPlayback *self)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    GSettings *gsettings = descant_settings_get_gsettings(self->settings);
    g_autofree char *name = g_settings_get_string(gsettings, "input-name");
    descant_live_start_capture(self->engine, *name ? name : nullptr,
                               descant_playback_get_input_channel(self));
}

int descant_playback_get_input_channel(DescantPlayback *self)
{
    g_return_val_if_fail(DESCANT_IS_PLAYBACK(self), DESCANT_ANY_CHANNEL);
    return g_settings_get_int(descant_settings_get_gsettings(self->settings), "input-channel");
}

void descant_playback_start_capture(DescantPlayback *self)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    descant_cancel_and_clear(&self->file_cancellable);
    if (self->source == DESCANT_PLAYBACK_SOURCE_MICROPHONE && self->status.state != DESCANT_LIVE_IDLE)
        return;
    descant_playback_open_input(self);
    set_source(self, DESCANT_PLAYBACK_SOURCE_MICROPHONE, nullptr, nullptr);
}

typedef struct {
    char *path, *title;
    DescantSpan span;
    bool looped;
} OpenFileRequest;

static void open_file_request_free(void *data)
{
    OpenFileRequest *request = data;
    g_free(request->path);
    g_free(request->title);
    g_free(request);
}

static void open_file_in_thread(GTask *task, void *self [[maybe_unused]], void *data,
                                GCancellable *cancellable [[maybe_unused]])
{
    GError *error = nullptr;
    DescantSource *source = descant_decoder_open(((OpenFileRequest *)data)->path, &error);
    if (source)
        g_task_return_pointer(task, source, (GDestroyNotify)descant_source_free);
    else
        g_task_return_error(task, error);
}

static void on_file_opened(GObject *object, GAsyncResult *result, void *data [[maybe_unused]])
{
    DescantPlayback *self = DESCANT_PLAYBACK(object);
    const OpenFileRequest *request = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = nullptr;
    DescantSource *source = g_task_propagate_pointer(G_TASK(result), &error);
    if (source) {
        g_strfreev(self->track_names);
        self->track_names = g_strdupv((char **)descant_decoder_get_track_names(source));
        self->track = descant_decoder_get_track_info(source).track;
        descant_live_play_source(self->engine, source, request->span.start_s, self->audible);
        set_source(self, DESCANT_PLAYBACK_SOURCE_FILE, request->path, request->title);
        if (request->looped)
            descant_playback_set_loop(self, request->span);
    } else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        descant_messages_show_toast(self->messages, _("Cannot open “%s”: %s"), request->title,
                                    error->message);
        if (g_strcmp0(request->path, self->path) == 0)
            descant_set_file_selection(self->path, (DescantFileSelection){self->track, DESCANT_ANY_CHANNEL});
        if (self->status.state == DESCANT_LIVE_IDLE)
            descant_playback_start_capture(self);
    }
}

static void open_file_async(DescantPlayback *self, const char *path, const char *title, DescantSpan span,
                            bool looped)
{
    OpenFileRequest *request = g_new(OpenFileRequest, 1);
    *request = (OpenFileRequest){g_strdup(path), title ? g_strdup(title) : g_filename_display_basename(path),
                                 span, looped};
    self->file_cancellable = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(self, self->file_cancellable, on_file_opened, nullptr);
    g_task_set_task_data(task, request, open_file_request_free);
    g_task_run_in_thread(task, open_file_in_thread);
}

void descant_playback_play_file(DescantPlayback *self, const char *path, const char *title, DescantSpan span,
                                bool looped)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    descant_cancel_and_clear(&self->file_cancellable);
    if (g_strcmp0(path, self->path) == 0) {
        descant_playback_set_loop(self, looped ? span : (DescantSpan){0, 0});
        descant_playback_seek(self, span.start_s);
        descant_playback_set_paused(self, false);
        return;
    }
    open_file_async(self, path, title, span, looped);
}

const char *const *descant_playback_get_track_names(DescantPlayback *self, int *track)
{
    g_return_val_if_fail(DESCANT_IS_PLAYBACK(self) && track != nullptr, nullptr);
    *track = self->track;
    return self->path ? (const char *const *)self->track_names : nullptr;
}

void descant_playback_select_track(DescantPlayback *self, int track)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self) && self->path != nullptr && track >= 0);
    descant_cancel_and_clear(&self->file_cancellable);
    descant_set_file_selection(self->path, (DescantFileSelection){track, DESCANT_ANY_CHANNEL});
    open_file_async(
        self, self->path, self->title,
        (DescantSpan){self->status.state == DESCANT_LIVE_PLAYING ? self->status.position_s : 0, 0}, false);
}

void descant_playback_open_file(DescantPlayback *self, const char *path, const char *title)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    descant_playback_play_file(self, path, title, (DescantSpan){0, 0}, false);
}

void descant_playback_play_demo(DescantPlayback *self)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    descant_cancel_and_clear(&self->file_cancellable);
    descant_live_play_source(self->engine, descant_synth_source_new_scale(self->demo_control), 0,
                             self->audible);
    set_source(self, DESCANT_PLAYBACK_SOURCE_DEMO, nullptr, _("Synthetic demonstration voice"));
}

void descant_playback_set_demo_singers_formant(DescantPlayback *self, double singers_formant)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    DescantVoice voice = descant_get_demo_voice();
    voice.singers_formant = (float)singers_formant;
    descant_synth_control_set_voice(self->demo_control, &voice);
}

void descant_playback_play_source(DescantPlayback *self, DescantSource *source, const char *title,
                                  double start_s)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    descant_cancel_and_clear(&self->file_cancellable);
    descant_live_play_source(self->engine, source, start_s, self->audible);
    set_source(self, DESCANT_PLAYBACK_SOURCE_OTHER, nullptr, title);
}

DescantPlaybackSource descant_playback_get_source(DescantPlayback *self)
{
    g_return_val_if_fail(DESCANT_IS_PLAYBACK(self), 0);
    return self->source;
}

const char *descant_playback_get_path(DescantPlayback *self)
{
    g_return_val_if_fail(DESCANT_IS_PLAYBACK(self), nullptr);
    return self->path;
}

const char *descant_playback_get_title(DescantPlayback *self)
{
    g_return_val_if_fail(DESCANT_IS_PLAYBACK(self), nullptr);
    return self->title;
}

DescantTitledPath descant_playback_get_recording(DescantPlayback *self)
{
    g_return_val_if_fail(DESCANT_IS_PLAYBACK(self), (DescantTitledPath){});
    g_autofree char *name = self->path ? g_filename_display_basename(self->path) : nullptr;
    return (DescantTitledPath){self->path,
                               self->path && g_strcmp0(name, self->title) != 0 ? self->title : nullptr};
}

void descant_playback_set_paused(DescantPlayback *self, bool paused)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    descant_live_set_paused(self->engine, paused);
    descant_playback_refresh_status(self);
}

void descant_playback_seek(DescantPlayback *self, double position_s)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    descant_live_seek(self->engine,
                      self->status.length_s > 0 ? MIN(position_s, self->status.length_s) : position_s);
    descant_playback_refresh_status(self);
}

void descant_playback_set_loop(DescantPlayback *self, DescantSpan loop)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    self->loop = loop;
    descant_live_set_loop(self->engine, loop);
    g_signal_emit_by_name(self, "loop-changed");
}

DescantSpan descant_playback_get_loop(DescantPlayback *self)
{
    g_return_val_if_fail(DESCANT_IS_PLAYBACK(self), (DescantSpan){});
    return self->loop;
}
