/* User-facing text for the faults that the sound check finds. */
#pragma once

#include "analysis/voice/sound_check.h"

/* Translated. Returns: (transfer none) */
const char *descant_input_fault_get_title(DescantInputFault fault);
const char *descant_input_fault_get_advice(DescantInputFault fault);
