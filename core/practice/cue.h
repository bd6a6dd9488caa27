/* Synthesized reference tones: piano notes, slides and drones. */
#pragma once

#include "audio/source.h"

typedef enum {
    DESCANT_TONE_PIANO,
    DESCANT_TONE_SUSTAINED, /* glides from midi to end_midi */
    DESCANT_TONE_DRONE,
} DescantToneKind;

typedef struct {
    DescantToneKind kind;
    double start_s, length_s;
    double midi, end_midi; /* fractional, at A4 = 440 Hz; DESCANT_TONE_PIANO ignores end_midi */
} DescantTone;

/* Reading from the source does not allocate. Returns: (transfer full) */
[[nodiscard]] DescantSource *descant_cue_new(const DescantTone *tones, size_t tone_count);

/* Plays @midi until playback is stopped. Returns: (transfer full) */
[[nodiscard]] DescantSource *descant_cue_new_drone(double midi);
