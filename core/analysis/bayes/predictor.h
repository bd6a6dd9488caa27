/* The analyzer stage that runs the Gaussian classifiers. */
#pragma once

#include "analysis/analysis_buffer.h"
#include "analysis/bayes/model.h"

/* A pitch farther than this from a note of the key is rejected as between notes. */
constexpr int DESCANT_SCALE_TOLERANCE_CENTS = 45;
/* Above F6 the harmonics are so far apart that the singer's formant can fall between two of them. */
constexpr float DESCANT_SINGER_MAX_MIDI = 89.5f;

/* descant_predictor_predict_voice() reads the pitch of this many classifier frames past its range. */
constexpr int DESCANT_PREDICTOR_LOOKAHEAD_FRAMES = 3;

typedef struct DescantPredictor DescantPredictor;

/* Borrows @buffer and @user_model (nullable), which must outlive the predictor. Returns: (transfer full) */
[[nodiscard]] DescantPredictor *descant_predictor_new(const DescantAnalysisBuffer *buffer,
                                                      const DescantModel *user_model);
void descant_predictor_free(DescantPredictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantPredictor, descant_predictor_free)

/* Both call @func once per model for every classifier frame whose last analysis frame is in @range. The
 * scale model needs only the pitch; the other models also need the gate's decision. */
void descant_predictor_predict_scale(DescantPredictor *predictor, DescantFrameRange range,
                                     DescantTuning tuning, DescantPredictionFunc func, void *data);
void descant_predictor_predict_voice(DescantPredictor *predictor, DescantFrameRange range,
                                     DescantPredictionFunc func, void *data);
