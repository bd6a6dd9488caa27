/* Filters another source: boosts or cuts one band, or adds band-limited noise. Controllable from any
 * thread. The output is normalized to the input power, because listeners prefer the louder of two signals. */
#pragma once

#include "audio/source.h"

typedef struct {
    bool bypassed;
    float band_hz, band_octaves, band_gain_db;
    float noise_hz; /* center frequency of a third-octave band; 0 disables the noise */
    float noise_db; /* relative to the input's envelope */
} DescantEffect;

#define DESCANT_EFFECT_NONE ((DescantEffect){.band_hz = 3000, .band_octaves = 1, .noise_db = -20})

/* Reference-counted state shared by the sources and the controlling threads. */
typedef struct DescantEffectControl DescantEffectControl;

/* Returns: (transfer full) */
[[nodiscard]] DescantEffectControl *descant_effect_control_new(const DescantEffect *effect);
void descant_effect_control_unref(DescantEffectControl *control);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantEffectControl, descant_effect_control_unref)

void descant_effect_control_set_effect(DescantEffectControl *control, const DescantEffect *effect);

/* @input: (transfer full). Returns: (transfer full) */
[[nodiscard]] DescantSource *descant_effect_source_new(DescantSource *input, DescantEffectControl *control);
