/* Voice range profile: a cumulative histogram of sung frames by pitch and level. Levels are in dBFS, not
 * dB SPL. */
#pragma once

#include <json-glib/json-glib.h>

#include "practice/range.h"

constexpr int DESCANT_MAP_MIN_DB = -72;
constexpr int DESCANT_MAP_STEP_DB = 3;
constexpr int DESCANT_MAP_LEVEL_COUNT = 24;
/* Cells with fewer frames are treated as outliers. */
constexpr int DESCANT_MAP_MIN_FRAMES = 5;

/* Zero-initialize before use. */
typedef struct {
    guint32 frame_counts[DESCANT_SEMITONE_COUNT][DESCANT_MAP_LEVEL_COUNT];
} DescantVoiceMap;

/* @frame must be gated. Returns whether it was counted. */
bool descant_voice_map_add_frame(DescantVoiceMap *map, const DescantAnalysisFrame *frame);

/* The pitch range of the cells with at least DESCANT_MAP_MIN_FRAMES. */
DescantVoiceRange descant_voice_map_get_range(const DescantVoiceMap *map);

/* Returns: (transfer full) */
[[nodiscard]] JsonObject *descant_voice_map_to_json(const DescantVoiceMap *map);

/* Fails and clears @map unless @object is a valid map of a supported version. */
[[nodiscard]] bool descant_voice_map_from_json(DescantVoiceMap *map, JsonObject *object, GError **error);
