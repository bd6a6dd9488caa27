/* Gated, K-weighted loudness as defined by ITU-R BS.1770. */
#pragma once

#include <glib.h>

typedef struct {
    double lufs; /* NaN for silence */
    float peak;
} DescantLoudness;

typedef struct DescantLoudnessMeter DescantLoudnessMeter;

/* Returns: (transfer full) */
[[nodiscard]] DescantLoudnessMeter *descant_loudness_meter_new(void);
void descant_loudness_meter_free(DescantLoudnessMeter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantLoudnessMeter, descant_loudness_meter_free)

void descant_loudness_meter_push(DescantLoudnessMeter *meter, const float *samples, size_t count);
/* Ends the input, and returns the loudness of all of it. */
DescantLoudness descant_loudness_meter_finish(DescantLoudnessMeter *meter);

/* Computes @gains that bring both signals to the higher loudness, or to the highest common loudness that
 * does not clip. */
void descant_match_loudness(const DescantLoudness loudness[2], float gains[2]);
