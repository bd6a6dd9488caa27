/* The gate's training scenes: singing, speech, instruments and noises, with augmentation. */
#pragma once

#include "train/data/clip_bank.h"

constexpr int DESCANT_GATE_SCENE_FRAMES = 500;

/* Sentinel labels in a scene's f0_hz array. A positive label is a sung pitch. */
constexpr float DESCANT_GATE_LABEL_SPEECH = -1.0f;
constexpr float DESCANT_GATE_LABEL_NO_VOICE = -2.0f;
constexpr float DESCANT_GATE_LABEL_NOISE = -3.0f;
constexpr float DESCANT_GATE_LABEL_SUNG_IN_MIX = -4.0f;

/* Returns: (transfer full): DESCANT_GATE_SCENE_FRAMES frames. */
[[nodiscard]] DescantLabeledClip *descant_generate_gate_scene(const DescantClipBank *bank,
                                                              DescantRandom *random);
