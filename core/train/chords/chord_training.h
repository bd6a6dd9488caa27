/* Trains the ensemble's candidate and context networks on choirs mixed from the solo voices of a corpus. */
#pragma once

#include "base/json.h"
#include "base/progress.h"

/* Measured on mixes of held-out singers. */
typedef struct {
    double f1;                 /* of all pitches, within 50 cents */
    double unaccompanied_f1;   /* of the four most confident pitches, in unaccompanied polyphony */
    double wide_vibrato_f1;    /* the same, where the vibrato exceeds ±50 cents */
    double sung_f1;            /* of the sung pitches */
    double false_singing_rate; /* the fraction of speech-only or piano-only frames with a pitch classified as
                                  sung */
    double error_cents;        /* the mean over correctly detected sung pitches */
} DescantChordMetrics;

constexpr int DESCANT_CHORD_TRAINING_MINUTES = 525;

/* @corpus: (element-type DescantCorpusRow). @minutes: the total duration of the synthetic mixes. Returns:
 * (transfer full) (nullable): the model's JSON document. */
[[nodiscard]] JsonObject *descant_train_chords(const GPtrArray *corpus, guint minutes,
                                               const DescantProgress *progress, DescantChordMetrics *metrics,
                                               GError **error);
