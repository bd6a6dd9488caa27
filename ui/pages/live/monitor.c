#include "ui/pages/live/monitor.h"

#include <glib/gi18n.h>

#include "analysis/voice/sustained_note.h"

constexpr int THROTTLE_FRAMES = 4; /* redraw interval of the non-scrolling views */
constexpr int VOWEL_TIMEOUT_FRAMES = 50;

/* Maximum duration of the previous source that the worker may still analyze after a source change. */
constexpr double SOURCE_SWITCH_LATENCY_S = 0.03;

struct _DescantMonitor {
    GObject parent_instance;
    DescantSettings *settings;
    DescantPlayback *playback;
    DescantResults *results;
    DescantMonitorState *state; /* heap-allocated: exceeds the GObject instance size limit */
    DescantChangeFlags changes, throttled_changes;
    bool frozen;
    bool voicing_continues; /* past the newest frame, so its spectrum is not from a note's release */
    int selected_kind;
    double source_start_s; /* earlier results belong to the previous source */
    const char *input_status_text;
    DescantSpectrum last_voiced_spectrum;
    DescantSustainedNoteTracker *sustained_note_tracker;
};

G_DEFINE_FINAL_TYPE(DescantMonitor, descant_monitor, G_TYPE_OBJECT)

enum {
    PROP_FROZEN = 1,
    PROP_SELECTED,
    PROP_COUNT
};

static GParamSpec *properties[PROP_COUNT];
static guint changed_signal;

static void emit_changes(DescantMonitor *self)
{
    const DescantNotation notation = descant_settings_get_notation(self->settings);
    if (descant_prediction_display_sync_with_tuner(&self->state->predictions[DESCANT_PREDICTION_SCALE],
                                                   &self->state->tuner, &notation))
        self->changes |= DESCANT_CHANGED_PREDICTION << DESCANT_PREDICTION_SCALE;
    const guint changes = self->changes;
    self->changes = 0;
    if (changes)
        g_signal_emit(self, changed_signal, 0, changes);
}

static void emit_all_changes(DescantMonitor *self)
{
    self->changes = DESCANT_CHANGED_ALL;
    emit_changes(self);
}

static bool should_accept_result(DescantMonitor *self, double time_s)
{
    return !self->frozen && time_s >= self->source_start_s;
}

static void update_tuner(DescantMonitor *self, const DescantAnalysisFrame *frame)
{
    DescantTuner *tuner = &self->state->tuner;
    const DescantTuner previous = *tuner;
    descant_tuner_add_frame(tuner, frame);
    const bool is_note_onset = tuner->voiced && tuner->stable_frames == 0;
    if (is_note_onset || tuner->voiced != previous.voiced || tuner->clipping != previous.clipping ||
        tuner->not_singing != previous.not_singing)
        self->changes |= DESCANT_CHANGED_TUNER | DESCANT_CHANGED_VOWEL;
    else if (tuner->voiced)
        self->throttled_changes |= DESCANT_CHANGED_TUNER;
}

static void update_vowel(DescantMonitor *self, const DescantAnalysisFrame *frame)
{
    DescantMonitorState *state = self->state;
    const bool has_formants = frame->formant_hz[0] > 0 && frame->formant_hz[1] > 0;
    if (!has_formants && !state->vowel_is_rejected && state->tuner.stable_frames > VOWEL_TIMEOUT_FRAMES &&
        frame->f0_hz > 0) {
        state->vowel_is_rejected = true;
        self->changes |= DESCANT_CHANGED_VOWEL;
    }
    if (!has_formants || state->tuner.not_singing)
        return;
    state->vowel_is_rejected = false;
    if (state->vowel_count == DESCANT_VOWEL_HISTORY_LENGTH)
        memmove(state->vowels, state->vowels + 1, --state->vowel_count * sizeof *state->vowels);
    state->vowels[state->vowel_count++] = (DescantVowelPoint){frame->formant_hz[0], frame->formant_hz[1]};
    self->changes |= DESCANT_CHANGED_VOWEL;
}

static void on_frame(DescantMonitor *self, const DescantAnalysisFrame *frame)
{
    if (!should_accept_result(self, descant_frame_index_to_seconds(frame->index)))
        return;
    DescantPitchTrace *trace = &self->state->trace;
    const float previous_low_midi = trace->low_midi, previous_high_midi = trace->high_midi;
    self->voicing_continues = frame->f0_hz > 0 && frame->provisional_f0_hz > 0;
    update_tuner(self, frame);
    if (descant_pitch_trace_add_frame(trace, frame, self->state->tuner.not_singing))
        self->changes |= DESCANT_CHANGED_TRACE;
    if (previous_low_midi != trace->low_midi || previous_high_midi != trace->high_midi)
        self->changes |= DESCANT_CHANGED_PITCH_RANGE;
    if (frame->index % THROTTLE_FRAMES == 0) {
        update_vowel(self, frame);
        self->changes |= self->throttled_changes;
        self->throttled_changes = 0;
    }
}

static void on_gated_frame(DescantMonitor *self, const DescantAnalysisFrame *frame)
{
    if (!should_accept_result(self, descant_frame_index_to_seconds(frame->index)))
        return;
    const bool was_not_singing = self->state->tuner.not_singing;
    descant_tuner_add_gated_frame(&self->state->tuner, frame);
    descant_pitch_trace_add_gated_frame(&self->state->trace, frame);
    if (was_not_singing != self->state->tuner.not_singing)
        self->changes |= DESCANT_CHANGED_TUNER;
    if (descant_sustained_note_tracker_add_frame(self->sustained_note_tracker, frame, &self->state->note)) {
        self->state->has_note = self->state->note_is_sustained = true;
        self->changes |= DESCANT_CHANGED_NOTE;
    }
}

static void on_note(DescantMonitor *self, const DescantSungNote *note)
{
    if (note->is_rejected || !should_accept_result(self, note->start_s + SOURCE_SWITCH_LATENCY_S) ||
        (self->state->note_is_sustained && note->end_s <= self->state->note.start_s))
        return;
    self->state->note = *note;
    self->state->has_note = true;
    self->state->note_is_sustained = false;
    descant_tuner_add_note(&self->state->tuner, note);
    self->changes |= DESCANT_CHANGED_NOTE | DESCANT_CHANGED_TUNER;
}

static void on_spectrum(DescantMonitor *self, const DescantSpectrum *spectrum)
{
    const float smoothing_factor = 0.45f, visibility_threshold_db = DESCANT_PLOT_FLOOR_DB - 1;
    if (!should_accept_result(self, spectrum->time_s))
        return;
    DescantMonitorState *state = self->state;
    bool visible = false;
    for (int i = 0; i < DESCANT_SPECTRUM_POINTS; i++) {
        float *level_db = &state->spectrum.level_db[i];
        visible |= MAX(*level_db, spectrum->level_db[i]) > visibility_threshold_db;
        *level_db = spectrum->level_db[i] + smoothing_factor * (*level_db - spectrum->level_db[i]);
    }
    if (state->tuner.stable_frames > 2 * THROTTLE_FRAMES && self->voicing_continues)
        self->last_voiced_spectrum = state->spectrum;
    if (visible)
        self->throttled_changes |= DESCANT_CHANGED_SPECTRUM;
    if (descant_spectrogram_add_column(&state->spectrogram, spectrum))
        self->throttled_changes |= DESCANT_CHANGED_SPECTROGRAM;
}

static void on_prediction(DescantMonitor *self, const DescantPrediction *prediction)
{
    if (!should_accept_result(self, prediction->time_s))
        return;
    DescantPredictionDisplay *displayed = &self->state->predictions[prediction->kind];
    const DescantRejectionReason previous = displayed->rejection_reason;
    descant_prediction_display_update(displayed, prediction);
    if (!prediction->rejection_reason || displayed->rejection_reason != previous)
        self->throttled_changes |= DESCANT_CHANGED_PREDICTION << prediction->kind;
}

static const char *get_input_status_text(const DescantLiveStatus *status)
{
    if (status->state == DESCANT_LIVE_NO_MICROPHONE || status->state == DESCANT_LIVE_INPUT_LOST)
        return _("no microphone");
    if (status->state == DESCANT_LIVE_CONNECTING)
        return _("connecting…");
    return status->input_muted ? _("adjusting to the loudspeakers") : nullptr;
}

static void on_status_changed(DescantMonitor *self)
{
    const DescantLiveStatus *status = descant_playback_get_status(self->playback);
    const char *input_status_text = get_input_status_text(status);
    /* For playback sources, pausing replaces freezing; pending results are still delivered. */
    self->frozen &= descant_playback_get_source(self->playback) == DESCANT_PLAYBACK_SOURCE_MICROPHONE;
    g_object_notify_by_pspec(G_OBJECT(self), properties[PROP_FROZEN]);
    if (input_status_text == self->input_status_text)
        return;
    self->input_status_text = input_status_text;
    self->state->tuner.voiced &= !input_status_text;
    emit_all_changes(self);
}

static void on_reference_changed(DescantMonitor *self)
{
    const DescantReference *reference = descant_results_get_reference(self->results);
    descant_pitch_trace_set_reference(&self->state->trace, reference ? reference->f0_hz : nullptr);
    emit_all_changes(self);
}

static void on_cards_changed(DescantMonitor *self)
{
    const DescantModel *model = descant_results_get_user_model(self->results);
    if (model != self->state->predictions[DESCANT_PREDICTION_USER_MODEL].model) {
        self->state->predictions[DESCANT_PREDICTION_USER_MODEL] =
            descant_prediction_display_create(DESCANT_PREDICTION_USER_MODEL, model);
        self->selected_kind = model ? DESCANT_PREDICTION_USER_MODEL : self->selected_kind;
    }
    for (DescantPredictionKind kind = 0; kind < DESCANT_PREDICTION_KIND_COUNT; kind++)
        if (!descant_monitor_has_card(self, kind))
            self->state->predictions[kind] = descant_prediction_display_create(kind, model);
    if (self->selected_kind != DESCANT_NO_CARD && !descant_monitor_has_card(self, self->selected_kind))
        self->selected_kind = DESCANT_PREDICTION_SCALE;
    emit_all_changes(self);
}

static void on_source_changed(DescantMonitor *self)
{
    DescantMonitorState *state = self->state;
    descant_pitch_trace_clear(&state->trace);
    memset(state, 0, sizeof *state);
    for (int i = 0; i < DESCANT_SPECTRUM_POINTS; i++)
        state->spectrum.level_db[i] = DESCANT_SILENCE_DB;
    self->last_voiced_spectrum = state->spectrum;
    for (DescantPredictionKind kind = 0; kind < DESCANT_PREDICTION_KIND_COUNT; kind++)
        state->predictions[kind] =
            descant_prediction_display_create(kind, descant_results_get_user_model(self->results));
    self->sustained_note_tracker->frame_count = 0;
    self->source_start_s = descant_playback_get_status(self->playback)->clock_s + SOURCE_SWITCH_LATENCY_S;
    self->frozen = false;
    on_status_changed(self);
    on_reference_changed(self);
}

const DescantMonitorState *descant_monitor_get_state(DescantMonitor *self)
{
    g_return_val_if_fail(DESCANT_IS_MONITOR(self), nullptr);
    return self->state;
}

bool descant_monitor_has_card(DescantMonitor *self, DescantPredictionKind kind)
{
    g_return_val_if_fail(DESCANT_IS_MONITOR(self), false);
    return descant_results_has_prediction_kind(self->results, kind);
}

const DescantPredictionDisplay *descant_monitor_get_selected_prediction(DescantMonitor *self)
{
    g_return_val_if_fail(DESCANT_IS_MONITOR(self), nullptr);
    return self->selected_kind == DESCANT_NO_CARD ? nullptr : &self->state->predictions[self->selected_kind];
}

const char *descant_monitor_get_input_status_text(DescantMonitor *self)
{
    g_return_val_if_fail(DESCANT_IS_MONITOR(self), nullptr);
    return self->input_status_text;
}

bool descant_monitor_pin_reference(DescantMonitor *self, const char *name)
{
    g_return_val_if_fail(DESCANT_IS_MONITOR(self), false);
    if (self->state->trace.point_count == 0)
        return false;
    g_autofree char *name_copy = g_strdup(name);
    g_autoptr(GArray) f0_hz = descant_pitch_trace_dup_f0_hz(&self->state->trace);
    descant_results_set_reference(self->results,
                                  &(DescantReference){name_copy, self->last_voiced_spectrum, f0_hz});
    return true;
}

static void descant_monitor_get_property(GObject *object, guint id, GValue *value,
                                         GParamSpec *spec [[maybe_unused]])
{
    DescantMonitor *self = DESCANT_MONITOR(object);
    if (id == PROP_SELECTED)
        g_value_set_int(value, self->selected_kind);
    else
        g_value_set_boolean(value, self->frozen || descant_playback_get_status(self->playback)->state ==
                                                       DESCANT_LIVE_PAUSED);
}

static void descant_monitor_set_property(GObject *object, guint id, const GValue *value,
                                         GParamSpec *spec [[maybe_unused]])
{
    DescantMonitor *self = DESCANT_MONITOR(object);
    if (id == PROP_SELECTED) {
        const int kind = g_value_get_int(value);
        if (kind == DESCANT_NO_CARD || descant_monitor_has_card(self, kind))
            self->selected_kind = kind;
    } else if (descant_playback_get_source(self->playback) == DESCANT_PLAYBACK_SOURCE_MICROPHONE) {
        self->frozen = g_value_get_boolean(value);
    } else {
        descant_playback_set_paused(self->playback, g_value_get_boolean(value));
    }
    emit_all_changes(self);
}

static void descant_monitor_finalize(GObject *object)
{
    DescantMonitor *self = DESCANT_MONITOR(object);
    descant_pitch_trace_clear(&self->state->trace);
    g_free(self->state);
    g_free(self->sustained_note_tracker);
    g_object_unref(self->results);
    g_object_unref(self->playback);
    g_object_unref(self->settings);
    G_OBJECT_CLASS(descant_monitor_parent_class)->finalize(object);
}

static void descant_monitor_class_init(DescantMonitorClass *class)
{
    const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->get_property = descant_monitor_get_property;
    object_class->set_property = descant_monitor_set_property;
    object_class->finalize = descant_monitor_finalize;
    properties[PROP_FROZEN] = g_param_spec_boolean("frozen", nullptr, nullptr, FALSE, flags);
    properties[PROP_SELECTED] = g_param_spec_int("selected-kind", nullptr, nullptr, DESCANT_NO_CARD,
                                                 DESCANT_PREDICTION_USER_MODEL, 0, flags);
    g_object_class_install_properties(object_class, PROP_COUNT, properties);
    changed_signal = g_signal_new("changed", DESCANT_TYPE_MONITOR, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                                  nullptr, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void descant_monitor_init(DescantMonitor *self)
{
    self->state = g_new0(DescantMonitorState, 1);
    self->sustained_note_tracker = g_new0(DescantSustainedNoteTracker, 1);
    self->selected_kind = DESCANT_PREDICTION_SINGER;
}

DescantMonitor *descant_monitor_new(DescantSettings *settings, DescantPlayback *playback,
                                    DescantProfile *profile, DescantResults *results)
{
    DescantMonitor *self = g_object_new(DESCANT_TYPE_MONITOR, nullptr);
    self->settings = g_object_ref(settings);
    self->playback = g_object_ref(playback);
    self->results = g_object_ref(results);
    g_signal_connect_object(results, "frame", G_CALLBACK(on_frame), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "gated-frame", G_CALLBACK(on_gated_frame), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "spectrum", G_CALLBACK(on_spectrum), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "prediction", G_CALLBACK(on_prediction), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "note", G_CALLBACK(on_note), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "updated", G_CALLBACK(emit_changes), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "status-changed", G_CALLBACK(on_status_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "source-changed", G_CALLBACK(on_source_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(settings, "notation-changed", G_CALLBACK(emit_all_changes), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "reference-changed", G_CALLBACK(on_reference_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(profile, "child-mode-ended", G_CALLBACK(on_source_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "prediction-kinds-changed", G_CALLBACK(on_cards_changed), self,
                            G_CONNECT_SWAPPED);
    on_source_changed(self);
    on_cards_changed(self);
    return self;
}
