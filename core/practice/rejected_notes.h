/* Reviews the gate's rejections during an assessment. A singer is expected then, so a pitched sound counts
 * as singing unless it is evidently speech or a struck or plucked instrument. Every @frames is (element-type
 * DescantAnalysisFrame), gated and in time order. */
#pragma once

#include "analysis/voice/sung_note.h"

/* Whether @span has an immediate attack, a decaying level and a fixed pitch, like a piano note. */
bool descant_is_struck_sound(const GArray *frames, DescantSpan span);

/* Whether note @index of @notes (element-type DescantSungNote) is to be assessed. */
bool descant_is_assessable_note(const GArray *frames, const GArray *notes, guint index);
