#include "ui/pages/practice/piece_run.h"

#include <glib/gi18n.h>
#include <stdatomic.h>

#include "audio/decoder.h"
#include "dsp/units.h"

struct _DescantPieceRun {
    GObject parent_instance;
    DescantServices services;
    DescantSoundfontSynth *synth; /* (nullable): kept, because it is slow to load */
    GCancellable *cancellable;    /* (nullable): set while a run is active */
    DescantPiecePlayer *player;   /* (nullable) */
    DescantPieceRunner *runner;   /* (nullable) */
    double start_clock_s;
    _Atomic double source_origin_s; /* the clock time of the source's start; written by the tap */
    bool has_origin;
};

G_DEFINE_FINAL_TYPE(DescantPieceRun, descant_piece_run, G_TYPE_OBJECT)

static guint prepared_signal, updated_signal, finished_signal;

typedef struct {
    DescantPiece *piece;
    DescantRunOptions options;
    DescantNotation notation;
    char *audio_path; /* (nullable) */
    bool waits;
    DescantSoundfontSynth *synth;
    DescantPiecePlayer *player;
    DescantSource *source;
} Preparation;

static void free_preparation(void *data)
{
    Preparation *preparation = data;
    g_clear_pointer(&preparation->source, descant_source_free);
    g_clear_pointer(&preparation->player, descant_piece_player_unref);
    g_clear_pointer(&preparation->synth, descant_soundfont_synth_unref);
    descant_piece_unref(preparation->piece);
    g_free(preparation->audio_path);
    g_free(preparation);
}

static void prepare_in_thread(GTask *task, [[maybe_unused]] void *source_object, void *data,
                              [[maybe_unused]] GCancellable *cancellable)
{
    Preparation *preparation = data;
    GError *error = nullptr;
    if (!preparation->synth)
        preparation->synth = descant_soundfont_synth_new(&error);
    DescantSource *recording =
        !error && preparation->audio_path ? descant_decoder_open(preparation->audio_path, &error) : nullptr;
    if (error) {
        g_task_return_error(task, error);
        return;
    }
    preparation->player = descant_piece_player_new(preparation->piece, preparation->options,
                                                   preparation->notation.a4_hz, preparation->synth);
    preparation->source = descant_piece_player_create_source(preparation->player, recording);
    g_task_return_boolean(task, TRUE);
}

/* Runs on the engine's worker. */
static void record_source_origin(void *data, const DescantLiveBlock *block)
{
    DescantPieceRun *self = data;
    if (!isnan(block->source_position_s))
        self->source_origin_s =
            descant_samples_to_seconds((size_t)block->first_sample_index) - block->source_position_s;
}

static void release_engine(DescantPieceRun *self)
{
    DescantLive *live = descant_playback_get_engine(self->services.playback);
    descant_live_remove_tap(live, record_source_origin, self);
    if (descant_playback_get_source(self->services.playback) == DESCANT_PLAYBACK_SOURCE_MICROPHONE)
        descant_live_play_accompaniment(live, nullptr, 0);
}

static void finish_run(DescantPieceRun *self, bool is_complete)
{
    g_cancellable_cancel(self->cancellable);
    g_clear_object(&self->cancellable);
    if (self->runner)
        release_engine(self);
    g_signal_emit(self, finished_signal, 0, (gboolean)is_complete);
    g_clear_pointer(&self->runner, descant_piece_runner_free);
    g_clear_pointer(&self->player, descant_piece_player_unref);
}

static void on_prepared([[maybe_unused]] GObject *source_object, GAsyncResult *result, void *data)
{
    Preparation *preparation = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = nullptr;
    const bool is_prepared = g_task_propagate_boolean(G_TASK(result), &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    DescantPieceRun *self = data;
    if (!is_prepared) {
        descant_messages_show_toast(self->services.messages, _("Cannot play this piece: %s"), error->message);
        finish_run(self, false);
        return;
    }
    if (!self->synth)
        self->synth = g_steal_pointer(&preparation->synth);
    self->player = g_steal_pointer(&preparation->player);
    self->runner = descant_piece_runner_new(preparation->piece, self->player, &preparation->notation,
                                            preparation->waits);
    self->source_origin_s = NAN;
    self->has_origin = false;
    g_signal_emit(self, prepared_signal, 0);
    DescantLive *live = descant_playback_get_engine(self->services.playback);
    self->start_clock_s = descant_live_get_status(live).clock_s;
    descant_live_add_tap(live, record_source_origin, self);
    descant_live_play_accompaniment(live, g_steal_pointer(&preparation->source), 0);
}

void descant_piece_run_start(DescantPieceRun *self, DescantPiece *piece, DescantRunOptions options,
                             const char *audio_path, bool waits)
{
    g_return_if_fail(DESCANT_IS_PIECE_RUN(self) && piece != nullptr && !self->cancellable);
    descant_playback_start_capture(self->services.playback);
    Preparation *preparation = g_new(Preparation, 1);
    *preparation = (Preparation){
        .piece = descant_piece_ref(piece),
        .options = options,
        .notation = descant_settings_get_notation(self->services.settings),
        .audio_path = g_strdup(audio_path),
        .waits = waits,
        .synth = self->synth ? descant_soundfont_synth_ref(self->synth) : nullptr,
    };
    self->cancellable = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(nullptr, self->cancellable, on_prepared, self);
    g_task_set_task_data(task, preparation, free_preparation);
    g_task_run_in_thread(task, prepare_in_thread);
}

void descant_piece_run_stop(DescantPieceRun *self)
{
    g_return_if_fail(DESCANT_IS_PIECE_RUN(self));
    if (self->cancellable)
        finish_run(self, false);
}

bool descant_piece_run_is_active(DescantPieceRun *self)
{
    g_return_val_if_fail(DESCANT_IS_PIECE_RUN(self), false);
    return self->cancellable != nullptr;
}

DescantPiecePlayer *descant_piece_run_get_player(DescantPieceRun *self)
{
    g_return_val_if_fail(DESCANT_IS_PIECE_RUN(self), nullptr);
    return self->player;
}

DescantPieceRunner *descant_piece_run_get_runner(DescantPieceRun *self)
{
    g_return_val_if_fail(DESCANT_IS_PIECE_RUN(self), nullptr);
    return self->runner;
}

double descant_piece_run_get_position_quarters(DescantPieceRun *self)
{
    g_return_val_if_fail(DESCANT_IS_PIECE_RUN(self) && self->runner != nullptr, 0);
    return self->has_origin ? descant_piece_runner_get_position_quarters(
                                  self->runner, descant_playback_get_status(self->services.playback)->clock_s)
                            : descant_piece_player_get_position_quarters(self->player, 0);
}

/* Blocks of the previous run may still be queued; their origin is before this run's start. */
static void update_origin(DescantPieceRun *self)
{
    constexpr double alignment_tolerance_s = 0.25;
    const double origin_s = self->source_origin_s;
    if (!(origin_s > self->start_clock_s - alignment_tolerance_s))
        return;
    /* Without an echo to measure, only the driver's latency is known. */
    const DescantLiveStatus *status = descant_playback_get_status(self->services.playback);
    descant_piece_runner_set_origin(
        self->runner,
        origin_s + (isnan(status->round_trip_s) ? status->output_latency_s : status->round_trip_s));
    self->has_origin = true;
}

static void on_frame(DescantPieceRun *self, const DescantAnalysisFrame *frame)
{
    if (self->runner)
        descant_piece_runner_add_frame(self->runner, frame);
}

static void on_gated_frame(DescantPieceRun *self, const DescantAnalysisFrame *frame)
{
    if (self->runner)
        descant_piece_runner_add_gated_frame(self->runner, frame);
}

/* An assessment normally accepts a pitched sound that the gate rejected. On loudspeakers that may be residual
 * echo of the singer's own part. */
static void on_note(DescantPieceRun *self, const DescantSungNote *note)
{
    if (self->runner &&
        !(note->is_rejected && descant_playback_get_status(self->services.playback)->echo_expected))
        descant_piece_runner_add_note(self->runner, note);
}

static void on_playback_updated(DescantPieceRun *self)
{
    if (!self->runner)
        return;
    update_origin(self);
    g_signal_emit(self, updated_signal, 0);
    if (descant_piece_runner_is_finished(self->runner))
        finish_run(self, true);
}

static void on_source_changed(DescantPieceRun *self)
{
    if (descant_playback_get_source(self->services.playback) != DESCANT_PLAYBACK_SOURCE_MICROPHONE)
        descant_piece_run_stop(self);
}

static void descant_piece_run_dispose(GObject *object)
{
    descant_piece_run_stop(DESCANT_PIECE_RUN(object));
    G_OBJECT_CLASS(descant_piece_run_parent_class)->dispose(object);
}

static void descant_piece_run_finalize(GObject *object)
{
    DescantPieceRun *self = DESCANT_PIECE_RUN(object);
    g_clear_pointer(&self->synth, descant_soundfont_synth_unref);
    descant_services_clear(&self->services);
    G_OBJECT_CLASS(descant_piece_run_parent_class)->finalize(object);
}

static void descant_piece_run_class_init(DescantPieceRunClass *class)
{
    G_OBJECT_CLASS(class)->dispose = descant_piece_run_dispose;
    G_OBJECT_CLASS(class)->finalize = descant_piece_run_finalize;
    prepared_signal = g_signal_new("prepared", DESCANT_TYPE_PIECE_RUN, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                                   nullptr, G_TYPE_NONE, 0);
    updated_signal = g_signal_new("updated", DESCANT_TYPE_PIECE_RUN, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                                  nullptr, G_TYPE_NONE, 0);
    finished_signal = g_signal_new("finished", DESCANT_TYPE_PIECE_RUN, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                                   nullptr, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
}

static void descant_piece_run_init([[maybe_unused]] DescantPieceRun *self)
{
}

DescantPieceRun *descant_piece_run_new(const DescantServices *services)
{
    DescantPieceRun *self = g_object_new(DESCANT_TYPE_PIECE_RUN, nullptr);
    self->services = descant_services_copy(services);
    g_signal_connect_object(services->results, "frame", G_CALLBACK(on_frame), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(services->results, "gated-frame", G_CALLBACK(on_gated_frame), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(services->results, "note", G_CALLBACK(on_note), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(services->playback, "updated", G_CALLBACK(on_playback_updated), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(services->playback, "source-changed", G_CALLBACK(on_source_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(services->shutdown, "started", G_CALLBACK(descant_piece_run_stop), self,
                            G_CONNECT_SWAPPED);
    return self;
}
