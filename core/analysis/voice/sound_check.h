/* Detects faults of the microphone or the desktop's audio processing from a sequence of silence, a
 * sustained note, and silence. */
#pragma once

#include "analysis/voice/spectrum.h"

typedef enum {
    DESCANT_CHECK_QUIET_BEFORE,
    DESCANT_CHECK_AWAIT_NOTE,
    DESCANT_CHECK_HOLD,
    DESCANT_CHECK_QUIET_AFTER,
    DESCANT_CHECK_DONE,
} DescantCheckStep;

typedef enum {
    DESCANT_FAULT_NO_NOTE,
    DESCANT_FAULT_CLIPPING,
    DESCANT_FAULT_SUPPRESSION,
    DESCANT_FAULT_AUTOMATIC_GAIN,
    DESCANT_FAULT_NARROW_BAND,
    DESCANT_FAULT_NOISE,
    DESCANT_FAULT_COUNT,
} DescantInputFault;

typedef struct DescantSoundCheck DescantSoundCheck;

/* Returns: (transfer full) */
[[nodiscard]] DescantSoundCheck *descant_sound_check_new(void);
void descant_sound_check_free(DescantSoundCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSoundCheck, descant_sound_check_free)

void descant_sound_check_add_frame(DescantSoundCheck *check, const DescantAnalysisFrame *frame);
void descant_sound_check_add_spectrum(DescantSoundCheck *check, const DescantSpectrum *spectrum);

/* @fraction: (out) (optional): the progress of the step, 0 to 1. */
DescantCheckStep descant_sound_check_get_step(const DescantSoundCheck *check, double *fraction);

/* Valid once the step is DESCANT_CHECK_DONE. */
bool descant_sound_check_has_fault(const DescantSoundCheck *check, DescantInputFault fault);
