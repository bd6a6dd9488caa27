/* Measures the center pitch, harmonics-to-noise ratio, singing power ratio and formants of voiced frames. */
#pragma once

#include "analysis/analysis_buffer.h"

typedef struct DescantVoiceMeter DescantVoiceMeter;

/* Borrows @buffer, which must outlive the meter. Returns: (transfer full) */
[[nodiscard]] DescantVoiceMeter *descant_voice_meter_new(DescantAnalysisBuffer *buffer);
void descant_voice_meter_free(DescantVoiceMeter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantVoiceMeter, descant_voice_meter_free)

/* Sets the metrics of the frames in @range, whose pitch must be set. */
void descant_voice_meter_process_range(DescantVoiceMeter *meter, DescantFrameRange range);
