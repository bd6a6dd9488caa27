/* The view model of the Live page, accumulated from the analysis results. It is the only data source of
 * the page's views.
 *
 * Signal: changed (DescantChangeFlags), at most once per poll.
 * Properties: frozen; selected-kind (a DescantPredictionKind, or DESCANT_NO_CARD). */
#pragma once

#include "analysis/voice/pitch_trace.h"
#include "report/plot/note_plot.h"
#include "report/plot/spectrogram.h"
#include "report/text/prediction_display.h"
#include "ui/services/playback.h"
#include "ui/services/profile.h"
#include "ui/services/results.h"
#include "ui/services/settings.h"

constexpr int DESCANT_NO_CARD = -1;
constexpr int DESCANT_VOWEL_HISTORY_LENGTH = 16;

typedef enum : unsigned {
    DESCANT_CHANGED_TUNER = 1 << 0,
    DESCANT_CHANGED_TRACE = 1 << 1,
    DESCANT_CHANGED_PITCH_RANGE = 1 << 2,
    DESCANT_CHANGED_SPECTRUM = 1 << 3,
    DESCANT_CHANGED_SPECTROGRAM = 1 << 4,
    DESCANT_CHANGED_NOTE = 1 << 5,
    DESCANT_CHANGED_VOWEL = 1 << 6,
    DESCANT_CHANGED_SELECTION = 1 << 7,  /* the set of cards or the selected card */
    DESCANT_CHANGED_PREDICTION = 1 << 8, /* shifted by the DescantPredictionKind */
    DESCANT_CHANGED_ALL = (DESCANT_CHANGED_PREDICTION << DESCANT_PREDICTION_KIND_COUNT) - 1,
} DescantChangeFlags;

typedef struct {
    DescantTuner tuner;
    DescantPitchTrace trace;
    DescantSpectrum spectrum;
    DescantSpectrogram spectrogram;
    DescantPredictionDisplay predictions[DESCANT_PREDICTION_KIND_COUNT];
    bool has_note, note_is_sustained; /* note_is_sustained: the note has not ended */
    DescantSungNote note;
    DescantVowelPoint vowels[DESCANT_VOWEL_HISTORY_LENGTH];
    size_t vowel_count;
    bool vowel_is_rejected; /* a note is sustained, but its formants cannot be estimated */
} DescantMonitorState;

#define DESCANT_TYPE_MONITOR (descant_monitor_get_type())
G_DECLARE_FINAL_TYPE(DescantMonitor, descant_monitor, DESCANT, MONITOR, GObject)

/* Returns: (transfer full) */
[[nodiscard]] DescantMonitor *descant_monitor_new(DescantSettings *settings, DescantPlayback *playback,
                                                  DescantProfile *profile, DescantResults *results);

/* Returns: (transfer none) */
const DescantMonitorState *descant_monitor_get_state(DescantMonitor *self);

bool descant_monitor_has_card(DescantMonitor *self, DescantPredictionKind kind);
/* Returns: (transfer none) (nullable) */
const DescantPredictionDisplay *descant_monitor_get_selected_prediction(DescantMonitor *self);

/* The reason that no input is analyzed, such as "no microphone". Returns: (transfer none) (nullable) */
const char *descant_monitor_get_input_status_text(DescantMonitor *self);

/* Sets the reference to the trace and the last voiced spectrum. Returns false if the trace is
 * empty. */
bool descant_monitor_pin_reference(DescantMonitor *self, const char *name);
