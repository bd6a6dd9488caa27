/* The display state of one classifier: its last accepted prediction, and the current rejection reason. */
#pragma once

#include "analysis/bayes/model.h"
#include "analysis/voice/tuner.h"
#include "music/note_names.h"

typedef struct {
    DescantPredictionKind kind;
    const DescantModel *model; /* only for DESCANT_PREDICTION_USER_MODEL */
    bool has_prediction;
    DescantPrediction prediction;            /* the last accepted prediction */
    DescantRejectionReason rejection_reason; /* debounced, so that a consonant does not change the display */
    int rejected_frame_count;
    bool is_stale; /* the tuner shows a different note */
} DescantPredictionDisplay;

DescantPredictionDisplay descant_prediction_display_create(DescantPredictionKind kind,
                                                           const DescantModel *model);

void descant_prediction_display_update(DescantPredictionDisplay *display,
                                       const DescantPrediction *prediction);

/* The scale prediction lags the tuner. While their pitch classes differ, @display is stale and shows no
 * note. Returns whether @display changed. */
bool descant_prediction_display_sync_with_tuner(DescantPredictionDisplay *display, const DescantTuner *tuner,
                                                const DescantNotation *notation);

/* Each is translated, or user-supplied text. Returns: (transfer none) */
const char *descant_prediction_display_get_title(const DescantPredictionDisplay *display);
const char *descant_prediction_display_get_class_name(const DescantPredictionDisplay *display,
                                                      guint class_index);
guint descant_prediction_display_get_class_count(const DescantPredictionDisplay *display);

/* The contributions to a singer score, as in "tone 52" and "vibrato +20". Each returns: (transfer full) */
[[nodiscard]] char *descant_prediction_display_format_tone(const DescantPredictionDisplay *display);
[[nodiscard]] char *descant_prediction_display_format_vibrato(const DescantPredictionDisplay *display);

/* Examples: "72 %", "male 83 %", "unsure", "la", "not sure". @compact omits a user model's class name, which
 * can be long. Returns: (transfer full) */
[[nodiscard]] char *descant_prediction_display_format_summary(const DescantPredictionDisplay *display,
                                                              bool compact);
