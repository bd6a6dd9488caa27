#include "analysis/detect/song_adapter.h"
#include "analysis/detect/song_map.h"
#include "nn/trainer.h"
#include "synth/piano_synth.h"
#include "tests/support/call_response.h"
#include "train/data/augment.h"

static DescantSongMap *map_in_blocks(const GArray *samples, size_t block_size, DescantSongMethod method)
{
    g_autoptr(DescantSongModel) model = descant_song_model_load_builtin();
    g_autoptr(DescantSongMapper) mapper = descant_song_mapper_new(model, method);
    for (size_t offset = 0; offset < samples->len; offset += block_size)
        descant_song_mapper_push(mapper, descant_samples_get_data(samples) + offset,
                                 MIN(block_size, samples->len - offset));
    descant_song_mapper_finish(mapper);
    return descant_song_mapper_dup_map(mapper);
}

static double compute_sung_fraction(const GArray *samples)
{
    g_autoptr(DescantSongMap) map = map_in_blocks(samples, DESCANT_RATE_HZ, DESCANT_SONG_METHOD_NETWORK);
    return descant_spans_compute_coverage(map->sung, (DescantSpan){0, map->length_s});
}

/* Eleven repeats of the lesson recording exceed the adaptation window, and their phrases cross the
 * network's excerpt boundaries. */
static void test_long_rehearsal(void)
{
    constexpr guint repeat_count = 11;
    g_autoptr(DescantSongModel) model = descant_song_model_load_builtin();
    g_autoptr(DescantSongMapper) mapper = descant_song_mapper_new(model, DESCANT_SONG_METHOD_NETWORK);
    g_autoptr(GArray) lesson = test_call_response_new(50);
    for (guint i = 0; i < repeat_count; i++) {
        descant_song_mapper_push(mapper, descant_samples_get_data(lesson), lesson->len);
        descant_scale_values(descant_samples_get_data(lesson), descant_db_to_gain(-3), lesson->len);
    }
    g_autoptr(DescantSongMap) partial_map = descant_song_mapper_dup_map(mapper);
    g_assert_cmpuint(partial_map->sung->len, >=, (repeat_count - 1) * TEST_CALL_RESPONSE_PHRASE_COUNT);

    descant_song_mapper_finish(mapper);
    g_autoptr(DescantSongMap) map = descant_song_mapper_dup_map(mapper);
    g_assert_cmpuint(map->sung->len, ==, repeat_count * TEST_CALL_RESPONSE_PHRASE_COUNT);
    for (guint i = 0; i < map->sung->len; i++) {
        const guint repeat = i / TEST_CALL_RESPONSE_PHRASE_COUNT;
        const DescantSpan actual_span = g_array_index(map->sung, DescantSpan, i);
        const DescantSpan expected_span = test_call_response_phrases[i % TEST_CALL_RESPONSE_PHRASE_COUNT];
        g_assert_cmpfloat_with_epsilon(actual_span.start_s,
                                       repeat * TEST_CALL_RESPONSE_S + expected_span.start_s, 0.3);
        g_assert_cmpfloat_with_epsilon(actual_span.end_s, repeat * TEST_CALL_RESPONSE_S + expected_span.end_s,
                                       0.3);
    }
}

static void test_single_class_recordings(void)
{
    DescantRandom random = {1};
    g_autoptr(GArray) piano = descant_samples_new(40 * (size_t)DESCANT_RATE_HZ);
    g_assert_cmpfloat(compute_sung_fraction(piano), ==, 0);
    DescantMelodyNote notes[50];
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++) {
        notes[i] = (DescantMelodyNote){55 + (float)descant_random_draw_index(&random, 12), 0.8f};
        const size_t offset = descant_seconds_to_samples(0.8 * (double)i);
        for (int interval = -12; interval <= 7; interval += 19)
            descant_piano_add_note(descant_samples_get_data(piano) + offset, piano->len - offset,
                                   descant_midi_to_hz(notes[i].midi + (float)interval), 0.8, -24);
    }
    g_assert_cmpfloat(compute_sung_fraction(piano), ==, 0);

    /* No vibrato, but 8 cents of random pitch variation: a constant-pitch voice can be classified as a
     * synthesizer. */
    DescantVoice voice = descant_voice_get_default(220);
    voice.pitch_noise_cents = 8;
    g_autoptr(GArray) singing = descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), 1);
    g_assert_cmpfloat(compute_sung_fraction(singing), >, 0.98);
    descant_mix_interference(singing, piano, 3, &random);
    g_assert_cmpfloat(compute_sung_fraction(singing), >, 0.95);

    g_autoptr(GArray) noise = descant_synthesize_noise(&random, 10 * (size_t)DESCANT_RATE_HZ, 300);
    descant_set_level(noise, -40);
    g_assert_cmpfloat(compute_sung_fraction(noise), ==, 0);
}

static void test_block_size_invariance_at_any_length(void)
{
    DescantVoice voice = descant_voice_get_default(220);
    voice.pitch_noise_cents = 8;
    g_autoptr(GArray) note = descant_synthesize_note(&voice, 3, 1);
    static const size_t lengths[] = {0, 1, 959, 3840, 3841, 48000, 130001};
    for (DescantSongMethod method = 0; method <= DESCANT_SONG_METHOD_HMM; method++) {
        for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
            g_autoptr(GArray) clip = descant_samples_copy_range(note, 0, lengths[i]);
            g_autoptr(DescantSongMap) single_block_map = map_in_blocks(clip, 1 << 20, method);
            g_autoptr(DescantSongMap) small_block_map = map_in_blocks(clip, 777, method);
            g_assert_cmpfloat(single_block_map->length_s, ==, descant_samples_to_seconds(lengths[i]));
            g_assert_cmpmem(single_block_map->sung->data, single_block_map->sung->len * sizeof(DescantSpan),
                            small_block_map->sung->data, small_block_map->sung->len * sizeof(DescantSpan));
            if (method == DESCANT_SONG_METHOD_NETWORK && lengths[i] >= DESCANT_RATE_HZ)
                g_assert_cmpfloat(descant_spans_compute_coverage(
                                      single_block_map->sung, (DescantSpan){0, single_block_map->length_s}),
                                  >, 0.8);
        }
    }
}

static void test_spans_ignore_single_step_outliers(void)
{
    float logits[100];
    for (size_t step = 0; step < G_N_ELEMENTS(logits); step++)
        logits[step] = (step >= 25 && step < 75) != (step == 10 || step == 50) ? 100 : -100;
    g_autoptr(GArray) sung = descant_find_sung_spans(logits, G_N_ELEMENTS(logits));
    g_autofree char *text = descant_label_track_format(sung, 8);
    g_assert_cmpstr(text, ==, "0.000\t2.000\tnosing\n2.000\t6.000\tsing\n6.000\t8.000\tnosing\n");
}

/* Every ninth segment has a low-confidence logit of the wrong sign, while its features match its true
 * class. */
static void test_adaptation_corrects_low_confidence_segments(void)
{
    constexpr int STEP_COUNT = 2000;
    constexpr int SEGMENT_STEPS = 50;
    DescantRandom random = {1};
    g_autofree float *features = g_new(float, (size_t)STEP_COUNT *DESCANT_STEP_FEATURE_COUNT);
    float logits[STEP_COUNT];
    for (size_t step = 0; step < STEP_COUNT; step++) {
        const float label = step / SEGMENT_STEPS % 2 ? 1 : -1;
        logits[step] = step / SEGMENT_STEPS % 9 == 0 ? -0.7f * label : 3 * label;
        for (size_t k = 0; k < DESCANT_STEP_FEATURE_COUNT; k++)
            features[step * DESCANT_STEP_FEATURE_COUNT + k] =
                descant_random_draw_normal(&random) + (k < 8 ? label : 0);
    }
    descant_adapt_to_song(features, logits, STEP_COUNT, logits);
    for (size_t step = SEGMENT_STEPS / 2; step < STEP_COUNT; step += SEGMENT_STEPS)
        g_assert_cmpint(logits[step] > 0, ==, step / SEGMENT_STEPS % 2);
}

static float convolve_directly(const DescantConvolution *shape, const DescantLayer *layer, const float *in,
                               int line_count, int line, int bin, size_t channel)
{
    float sum = layer->weights[layer->input_count * layer->stride + channel];
    const float *weight = layer->weights + channel;
    for (int tap = 0; tap < (int)shape->line_taps; tap++) {
        const int input_line = line * (int)shape->line_stride +
                               (tap - ((int)shape->line_taps - 1) / 2) * (int)shape->line_dilation;
        const int input_bin =
            bin * (int)(shape->in.bin_count / shape->out.bin_count) - ((int)shape->bin_taps - 1) / 2;
        const int input_offset = input_line * (int)descant_line_get_stride(shape->in) +
                                 (int)descant_line_get_padding(shape->in) +
                                 input_bin * (int)shape->in.channel_count;
        for (int k = 0; k < (int)(shape->bin_taps * shape->in.channel_count); k++, weight += layer->stride)
            sum += input_line >= 0 && input_line < line_count * (int)shape->line_stride
                       ? *weight * in[input_offset + k]
                       : 0;
    }
    return sum;
}

static void test_convolutions(void)
{
    constexpr int line_count = 11;
    DescantRandom random = {1};
    g_autoptr(DescantSongNetwork) network = descant_song_network_new();
    for (size_t i = 0; i < DESCANT_SONG_LAYERS; i++) {
        const DescantConvolution *shape = &descant_song_layers[i];
        descant_network_randomize(network->layers[i], i);
        const size_t count = line_count * shape->line_stride * descant_line_get_stride(shape->in);
        g_autofree float *in = g_new(float, count),
                         *out = g_new(float, (line_count * descant_line_get_stride(shape->out)));
        for (size_t k = 0; k < count; k++)
            in[k] = descant_random_draw_normal(&random);
        DescantConvolution linear_shape = *shape;
        linear_shape.has_relu = linear_shape.is_residual = false;
        descant_layer_run_forward(network->layers[i]->layers, &linear_shape, in, out, line_count);
        for (int line = 0; line < line_count; line++) {
            for (size_t bin = 0; bin < shape->out.bin_count; bin++) {
                const size_t channel = descant_random_draw_index(&random, shape->out.channel_count);
                const size_t offset = line * descant_line_get_stride(shape->out) +
                                      descant_line_get_padding(shape->out) + bin * shape->out.channel_count +
                                      channel;
                g_assert_cmpfloat_with_epsilon(out[offset],
                                               convolve_directly(shape, network->layers[i]->layers, in,
                                                                 line_count, line, (int)bin, channel),
                                               1e-4);
            }
        }
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/song-map/long-rehearsal", test_long_rehearsal);
    g_test_add_func("/song-map/single-class-recordings", test_single_class_recordings);
    g_test_add_func("/song-map/block-size-invariance", test_block_size_invariance_at_any_length);
    g_test_add_func("/song-map/spans-ignore-single-step-outliers", test_spans_ignore_single_step_outliers);
    g_test_add_func("/song-map/adaptation", test_adaptation_corrects_low_confidence_segments);
    g_test_add_func("/song-map/convolutions", test_convolutions);
    return g_test_run();
}
