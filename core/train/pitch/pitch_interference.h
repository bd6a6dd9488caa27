/* Adds the sounds and effects through which the pitch tracker must keep following the singer. */
#pragma once

#include "train/data/clip_bank.h"

/* Each modifies the samples of @scene, and sets its pitch labels to NaN where no answer is wrong. */
typedef void (*DescantInterferenceFunc)(const DescantClipBank *bank, DescantLabeledClip *scene,
                                        DescantRandom *random);

/* Adds clicks at a constant tempo, with peaks up to 12 dB above the peak of the voice. */
void descant_add_metronome(const DescantClipBank *bank, DescantLabeledClip *scene, DescantRandom *random);

/* Adds speech or singing 4 to 18 dB below the voice. */
void descant_add_second_voice(const DescantClipBank *bank, DescantLabeledClip *scene, DescantRandom *random);

/* Adds a tone that doubles the melody at a consonant interval, 7 to 18 dB below the voice. */
void descant_add_harmony(const DescantClipBank *bank, DescantLabeledClip *scene, DescantRandom *random);

/* Overtone singing: amplifies one harmonic at a time, between 600 and 2,800 Hz, to as much as 16 dB above the
 * rest of the voice. Has no effect on pitches above 280 Hz. */
void descant_add_overtone_resonance(const DescantClipBank *bank, DescantLabeledClip *scene,
                                    DescantRandom *random);

/* Applies a feedback delay of 80 to 500 ms. */
void descant_add_echo_effect(const DescantClipBank *bank, DescantLabeledClip *scene, DescantRandom *random);

/* Zeroes 5 to 30 ms of samples at random intervals. */
void descant_add_dropouts(const DescantClipBank *bank, DescantLabeledClip *scene, DescantRandom *random);

/* Modulates the amplitude at a half or a third of the pitch, in random spans. */
void descant_add_growl(const DescantClipBank *bank, DescantLabeledClip *scene, DescantRandom *random);

/* Modulates the amplitude at 17 to 36 Hz. */
void descant_add_lip_trill(const DescantClipBank *bank, DescantLabeledClip *scene, DescantRandom *random);

/* Adds a constant tone, usually consonant with a sung note, and prepends up to 3 s of that tone alone. */
void descant_add_drone(const DescantClipBank *bank, DescantLabeledClip *scene, DescantRandom *random);
