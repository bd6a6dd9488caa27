/* Analyses for the voice lab: of a synthetic voice, or of an excerpt of a recording with and without an
 * effect. */
#pragma once

#include "audio/effect_source.h"
#include "engine/analysis.h"
#include "synth/voice_synth.h"

constexpr int DESCANT_EXCERPT_DURATION_S = 15;

/* Reads DESCANT_EXCERPT_DURATION_S of @path from @start_s, starting earlier if the file would end before
 * that. The error message omits the file name. @length_s: (out): the file's duration. Returns: (transfer
 * full) (nullable) (element-type float) */
[[nodiscard]] GArray *descant_read_excerpt(const char *path, double start_s, double *length_s,
                                           GError **error);

/* Both results include the average spectrum. Returns: (transfer full) */
[[nodiscard]] DescantAnalysis *descant_analyze_voice(const DescantVoice *voice, DescantTuning tuning);
DescantAnalysis *descant_analyze_effect(GArray *samples, const DescantEffect *effect, DescantTuning tuning);
