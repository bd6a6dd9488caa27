/* The synthesizer as an infinite source, controllable from another thread during playback. */
#pragma once

#include "audio/source.h"
#include "synth/voice_synth.h"

/* Reference-counted state shared by the source and the controlling thread. */
typedef struct DescantSynthControl DescantSynthControl;

/* Returns: (transfer full) */
[[nodiscard]] DescantSynthControl *descant_synth_control_new(const DescantVoice *voice);
void descant_synth_control_unref(DescantSynthControl *control);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSynthControl, descant_synth_control_unref)

void descant_synth_control_set_voice(DescantSynthControl *control, const DescantVoice *voice);

/* Sustains the voice set in @control. Returns: (transfer full) */
[[nodiscard]] DescantSource *descant_synth_source_new(DescantSynthControl *control);

/* Repeats an ascending and descending major scale from @control's pitch, with a rest between repetitions.
 * Returns: (transfer full) */
[[nodiscard]] DescantSource *descant_synth_source_new_scale(DescantSynthControl *control);

/* The demo voice: a tenor with vibrato, on C3. */
DescantVoice descant_get_demo_voice(void);
