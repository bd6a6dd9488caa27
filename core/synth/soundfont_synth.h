/* A General MIDI synthesizer: FluidSynth with the system's SoundFont, mono at DESCANT_RATE_HZ. References may
 * be taken on any thread; all other calls come from one thread at a time. */
#pragma once

#include <glib.h>

/* A multiple of 16. A controller change on channel 255 crashes FluidSynth 2.3. */
constexpr int DESCANT_SYNTH_CHANNEL_COUNT = 240;
/* A program number that selects the drum kit. */
constexpr int DESCANT_PROGRAM_PERCUSSION = 128;
/* FluidSynth starts and ends notes only at multiples of this many samples. */
constexpr int DESCANT_SYNTH_BLOCK_SAMPLES = 64;

typedef struct DescantSoundfontSynth DescantSoundfontSynth;

/* Reads the SoundFont from the disk. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantSoundfontSynth *descant_soundfont_synth_new(GError **error);
DescantSoundfontSynth *descant_soundfont_synth_ref(DescantSoundfontSynth *synth);
void descant_soundfont_synth_unref(DescantSoundfontSynth *synth);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSoundfontSynth, descant_soundfont_synth_unref)

/* Tunes @channel by @cents, from -1200 to 1200. @program: 0 to 127, or DESCANT_PROGRAM_PERCUSSION. */
void descant_soundfont_synth_set_program(DescantSoundfontSynth *synth, int channel, int program,
                                         double cents);
/* @gain: 0 to 1. */
void descant_soundfont_synth_set_gain(DescantSoundfontSynth *synth, int channel, float gain);
/* A @velocity of 0 releases the key. */
void descant_soundfont_synth_send_note(DescantSoundfontSynth *synth, int channel, int key, int velocity);
/* Stops every note at once. */
void descant_soundfont_synth_stop_all(DescantSoundfontSynth *synth);

void descant_soundfont_synth_render(DescantSoundfontSynth *synth, float *samples, size_t count);
