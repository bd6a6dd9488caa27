/* The input of the song network: a level-normalized spectrogram that resolves the frequency modulation of
 * each harmonic and separates modulated from stationary partials. */
#pragma once

#include "dsp/filter_bank.h"
#include "dsp/framer.h"
#include "dsp/units.h"

constexpr int DESCANT_SONG_FRAMES_PER_S = 50;
constexpr int DESCANT_SONG_BINS = 640; /* up to 10 kHz, which allows downward transposition */
constexpr int DESCANT_SONG_BANDS = 192;
constexpr int DESCANT_SONG_FEATURE_MAPS = 4;
/* A spectrogram line holds two frames, so each band has the feature maps of both. */
constexpr int DESCANT_SONG_CHANNELS = 2 * DESCANT_SONG_FEATURE_MAPS;
/* Number of frames on each side that affect the features of a frame. */
constexpr int DESCANT_SONG_SPECTROGRAM_CONTEXT_FRAMES = 50;

constexpr float DESCANT_SONG_BIN_HZ = 15.625f;

/* A 64 ms window with a 20 ms hop. */
extern const DescantFraming descant_song_framing;

/* Creates bands from 60 Hz to 7.2 kHz that analyze the input as if its frequencies were multiplied by
 * @transposition.
 * Returns: (transfer full) */
[[nodiscard]] DescantFilterBank *descant_song_bands_new(float transposition);

/* Returns the power of one frame's @bands in the vocal range, excluding the bass bands. */
float descant_song_compute_frame_power(const float *bands);

/* Converts @frame_count (even) rows of band powers to @frame_count / 2 @lines, @line_stride floats apart. */
void descant_song_spectrogram_compute(const float *bands, size_t frame_count, float *lines,
                                      size_t line_stride);
