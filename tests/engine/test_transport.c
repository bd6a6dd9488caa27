#include "engine/transport.h"
#include "tests/support/support.h"

constexpr size_t SOURCE_SAMPLES = DESCANT_RATE_HZ;

/* Returns the number of samples that the source supplied before it ended. */
static size_t render_to_end(DescantTransport *transport)
{
    size_t sample_count = 0;
    while (descant_transport_is_source_running(transport)) {
        DescantOutputBlock mix;
        float source_samples[DESCANT_OUTPUT_BLOCK_SAMPLES];
        sample_count += descant_transport_render(transport, &mix, source_samples);
    }
    return sample_count;
}

static void test_seek_after_end_resumes_playback(void)
{
    g_autoptr(GArray) samples = descant_samples_new(SOURCE_SAMPLES);
    DescantTransport transport = {};
    descant_transport_set_source(&transport, descant_source_new_for_samples(samples));
    g_assert_cmpuint(render_to_end(&transport), ==, SOURCE_SAMPLES);
    descant_transport_seek(&transport, 0.75);
    g_assert_cmpuint(render_to_end(&transport), ==, SOURCE_SAMPLES / 4);
    g_assert_cmpfloat_with_epsilon(transport.position_s, 1, 1e-9);
    descant_transport_clear(&transport);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/transport/seek-after-end", test_seek_after_end_resumes_playback);
    return g_test_run();
}
