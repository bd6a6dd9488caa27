/* The voice lab's sliders. Signals: changed, and passage-start-changed. */
#pragma once

#include <adwaita.h>

#include "audio/effect_source.h"
#include "music/note_names.h"
#include "synth/voice_synth.h"

#define DESCANT_TYPE_LAB_CONTROLS (descant_lab_controls_get_type())
G_DECLARE_FINAL_TYPE(DescantLabControls, descant_lab_controls, DESCANT, LAB_CONTROLS, AdwBin)

void descant_lab_controls_set_notation(DescantLabControls *self, DescantNotation notation);
/* Its pages are "voice" and "recording". Returns: (transfer none) */
GtkStack *descant_lab_controls_get_stack(DescantLabControls *self);

DescantVoice descant_lab_controls_get_voice(DescantLabControls *self);
DescantEffect descant_lab_controls_get_effect(DescantLabControls *self);

double descant_lab_controls_get_start_s(DescantLabControls *self);
/* Emits no signal. */
void descant_lab_controls_set_recording(DescantLabControls *self, const char *title, double start_s,
                                        double length_s);
