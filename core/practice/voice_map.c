#include "practice/voice_map.h"

#include "base/json.h"
#include "dsp/units.h"

#define FORMAT "descant-voice-map"
constexpr int VERSION = 1;
constexpr int MAX_FRAMES = 1 << 24; /* a float represents integers exactly up to 2^24 */

bool descant_voice_map_add_frame(DescantVoiceMap *map, const DescantAnalysisFrame *frame)
{
    g_return_val_if_fail(map != nullptr && frame != nullptr, false);
    if (!frame->sung || frame->center_hz <= 0 || frame->clipped_fraction > 0)
        return false;
    const long pitch_index = lround(descant_hz_to_midi(frame->center_hz)) - DESCANT_MIN_MIDI;
    const long level_index = lroundf(floorf((frame->level_db - DESCANT_MAP_MIN_DB) / DESCANT_MAP_STEP_DB));
    if (pitch_index < 0 || pitch_index >= DESCANT_SEMITONE_COUNT || level_index < 0 ||
        level_index >= DESCANT_MAP_LEVEL_COUNT)
        return false;
    map->frame_counts[pitch_index][level_index] =
        MIN(map->frame_counts[pitch_index][level_index] + 1, MAX_FRAMES);
    return true;
}

DescantVoiceRange descant_voice_map_get_range(const DescantVoiceMap *map)
{
    g_return_val_if_fail(map != nullptr, (DescantVoiceRange){});
    DescantVoiceRange range = DESCANT_RANGE_UNKNOWN;
    for (int pitch_index = 0; pitch_index < DESCANT_SEMITONE_COUNT; pitch_index++) {
        for (int level_index = 0; level_index < DESCANT_MAP_LEVEL_COUNT; level_index++) {
            if (map->frame_counts[pitch_index][level_index] >= DESCANT_MAP_MIN_FRAMES) {
                range.high_midi = (float)(pitch_index + DESCANT_MIN_MIDI);
                range.low_midi = fminf(range.low_midi, range.high_midi);
            }
        }
    }
    return range;
}

JsonObject *descant_voice_map_to_json(const DescantVoiceMap *map)
{
    g_return_val_if_fail(map != nullptr, nullptr);
    JsonObject *object = descant_json_new_document(FORMAT, VERSION);
    for (int pitch_index = 0; pitch_index < DESCANT_SEMITONE_COUNT; pitch_index++) {
        float frame_counts[DESCANT_MAP_LEVEL_COUNT], sum = 0;
        for (int level_index = 0; level_index < DESCANT_MAP_LEVEL_COUNT; level_index++)
            sum += frame_counts[level_index] = (float)map->frame_counts[pitch_index][level_index];
        g_autofree char *member = g_strdup_printf("%d", pitch_index + DESCANT_MIN_MIDI);
        if (sum > 0)
            descant_json_set_floats(object, member, frame_counts, DESCANT_MAP_LEVEL_COUNT, 0);
    }
    return object;
}

bool descant_voice_map_from_json(DescantVoiceMap *map, JsonObject *object, GError **error)
{
    double version;
    bool ok = descant_json_get_number(object, "version", 1, VERSION, &version, error);
    for (int pitch_index = 0; ok && pitch_index < DESCANT_SEMITONE_COUNT; pitch_index++) {
        float frame_counts[DESCANT_MAP_LEVEL_COUNT] = {};
        g_autofree char *member = g_strdup_printf("%d", pitch_index + DESCANT_MIN_MIDI);
        ok = !json_object_has_member(object, member) ||
             descant_json_get_floats(object, member, frame_counts, DESCANT_MAP_LEVEL_COUNT, error);
        for (int level_index = 0; level_index < DESCANT_MAP_LEVEL_COUNT; level_index++)
            map->frame_counts[pitch_index][level_index] =
                (guint32)CLAMP(frame_counts[level_index], 0, MAX_FRAMES);
    }
    if (!ok)
        *map = (DescantVoiceMap){};
    return ok;
}
