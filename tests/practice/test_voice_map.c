#include "practice/voice_map.h"
#include "tests/support/support.h"

/* The level of a clipped frame is lower than what was sung, and the map is permanent. */
static void test_clipped_frames_are_not_counted(void)
{
    DescantVoiceMap map = {};
    DescantAnalysisFrame frame = {.sung = true, .center_hz = 440, .level_db = -6, .clipped_fraction = 0.05f};
    for (int i = 0; i < DESCANT_MAP_MIN_FRAMES; i++)
        g_assert_false(descant_voice_map_add_frame(&map, &frame));
    g_assert_true(isnan(descant_voice_map_get_range(&map).high_midi));

    frame.clipped_fraction = 0;
    for (int i = 0; i < DESCANT_MAP_MIN_FRAMES; i++)
        g_assert_true(descant_voice_map_add_frame(&map, &frame));
    g_assert_cmpfloat(descant_voice_map_get_range(&map).high_midi, ==, 69);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/voice-map/clipped-frames", test_clipped_frames_are_not_counted);
    return g_test_run();
}
