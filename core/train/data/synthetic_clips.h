/* Random synthetic training clips. Each has @frame_count frames and is (transfer full). */
#pragma once

#include "train/data/labeled_clip.h"

/* The voice synthesizer from A1 to F6: melodies, long notes, sirens, hums and lip trills. */
DescantLabeledClip *descant_generate_voice_clip(size_t frame_count, DescantRandom *random);

/* The piano synthesizer: single notes, or chords if @chords. */
DescantLabeledClip *descant_generate_piano_clip(size_t frame_count, bool chords, DescantRandom *random);

/* Constant-pitch tones: sinusoids if @sines, otherwise a random harmonic timbre. */
DescantLabeledClip *descant_generate_tone_clip(size_t frame_count, bool sines, DescantRandom *random);

/* A random wind, bowed or plucked instrument. Its pitch labels are 0. */
DescantLabeledClip *descant_generate_instrument_clip(size_t frame_count, DescantRandom *random);

/* 50 or 60 Hz mains hum, labeled as unvoiced. */
DescantLabeledClip *descant_generate_mains_hum_clip(size_t frame_count, DescantRandom *random);

/* Filters the voice in @samples (element-type float) to simulate humming or a lip trill. */
void descant_apply_closed_mouth_filter(GArray *samples, DescantRandom *random);
