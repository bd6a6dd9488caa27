#include "analysis/detect/cepstra.h"
#include "dsp/vector.h"
#include "synth/piano_synth.h"
#include "tests/support/support.h"
#include "train/songs/song_attributes.h"

constexpr int BIN_COUNT = 1500;
constexpr int A5_INDEX = 45; /* note index in the filter banks */
constexpr float bin_hz = 12;

/* Returns: (transfer full): the output of each filter. */
static float *dup_response(DescantFeature feature, const float *bins, guint expected_filter_count)
{
    g_autoptr(GArray) filters = descant_feature_create_filters(feature);
    g_assert_cmpuint(filters->len, ==, expected_filter_count);
    g_autoptr(DescantFilterBank) bank =
        descant_filter_bank_new(&g_array_index(filters, DescantFilter, 0), filters->len, BIN_COUNT, bin_hz);
    float *powers = g_new(float, filters->len);
    descant_filter_bank_run(bank, bins, 1, powers);
    return powers;
}

/* For a flat spectrum each filter outputs its area, including the lowest filters, which are much narrower
 * than a bin. */
static void test_flat_spectrum_response_equals_filter_area(void)
{
    float flat[BIN_COUNT];
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        flat[bin] = bin_hz;
    g_autofree float *vibrato = dup_response(DESCANT_FEATURE_VIBRATO, flat, 480);
    g_autofree float *harmonic = dup_response(DESCANT_FEATURE_HARMONIC, flat, 96);
    for (int note = 0; note < 96; note++) {
        const double top_width_hz = descant_midi_to_hz(36.5 + note) - descant_midi_to_hz(35.5 + note);
        const double base_width_hz = descant_midi_to_hz(37.5 + note) - descant_midi_to_hz(34.5 + note);
        double sum = 0;
        for (int band = 0; band < 5; band++) {
            g_assert_cmpfloat(vibrato[5 * note + band], >, 0);
            sum += vibrato[5 * note + band];
        }
        g_assert_cmpfloat_with_epsilon(sum / ((top_width_hz + base_width_hz) / 2), 1, 1e-3);
        g_assert_cmpfloat_with_epsilon(harmonic[note] / (top_width_hz / 2), 1, 1e-3);
    }
}

/* Reproduces Figure 3 of Khine, Nwe and Li. */
static void test_sub_bands_track_partial_frequency(void)
{
    for (int direction = -1; direction <= 1; direction++) {
        float bins[BIN_COUNT] = {};
        bins[lround(descant_midi_to_hz(81 + 0.6 * direction) / bin_hz)] = 1;
        g_autofree float *powers = dup_response(DESCANT_FEATURE_VIBRATO, bins, 480);
        g_assert_cmpint((int)descant_find_max_index(powers + 5 * (size_t)A5_INDEX, 5), ==, 2 + direction);
    }
}

/* For a signal with a period of one hop and a linear level ramp in dB, only the first coefficient has a
 * nonzero delta. */
static void test_deltas_of_level_ramp(void)
{
    constexpr size_t frame_count = 100;
    constexpr float db_per_frame = 0.2f;
    g_autoptr(DescantCepstra) cepstra = descant_cepstra_new();
    for (size_t frame = 0; frame < frame_count; frame++) {
        float hop[DESCANT_CEPSTRAL_HOP_SAMPLES] = {0.1f * descant_db_to_gain(db_per_frame * (float)frame)};
        descant_cepstra_push(cepstra, hop, G_N_ELEMENTS(hop));
    }
    descant_cepstra_finish(cepstra);
    const GArray *rows = descant_cepstra_get_rows(cepstra);
    g_assert_cmpuint(rows->len, ==, frame_count);
    for (DescantFeature feature = 0; feature < DESCANT_FEATURE_TIMBRE; feature++) {
        for (size_t frame = 5; frame < frame_count - 5; frame++) {
            const float *deltas =
                descant_feature_get_sequence(rows, feature, frame, 1).values + DESCANT_CEPSTRUM_LENGTH;
            for (size_t k = 0; k < DESCANT_CEPSTRUM_LENGTH; k++)
                g_assert_cmpfloat_with_epsilon(deltas[k], k == 0 ? db_per_frame : 0, 0.005);
        }
    }
}

static void test_tempo_and_voice(void)
{
    static const struct {
        float bpm, voice_hz;
        DescantSegmentClass class;
    } songs[] = {{86, 140, DESCANT_SEGMENT_MALE_SLOW}, {143, 380, DESCANT_SEGMENT_FEMALE_FAST}};
    for (size_t i = 0; i < G_N_ELEMENTS(songs); i++) {
        const DescantVoice voice = descant_voice_get_default(songs[i].voice_hz);
        g_autoptr(GArray) song = descant_synthesize_note(&voice, 5, 1);
        descant_samples_extend(song, 7 * (size_t)DESCANT_RATE_HZ);
        for (size_t offset = 0; offset < song->len; offset += descant_seconds_to_samples(60 / songs[i].bpm))
            descant_piano_add_note(descant_samples_get_data(song) + offset, song->len - offset, 196, 0.3,
                                   -24);
        g_autoptr(DescantLabelTrack) labels = descant_label_track_parse("0\t5\tsing", nullptr);
        g_autoptr(DescantSongTrack) track = descant_song_track_new(DESCANT_TRACK_SONG, song, labels);
        const float bpm = descant_estimate_tempo_bpm(track);
        const float voice_hz = descant_estimate_voice_hz(track, (DescantSpan){0, 5});
        g_assert_cmpfloat_with_epsilon(bpm, songs[i].bpm, 4);
        g_assert_cmpfloat_with_epsilon(voice_hz / songs[i].voice_hz, 1, 0.05);
        g_assert_cmpint(descant_get_vocal_class(voice_hz, bpm), ==, songs[i].class);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/cepstra/response-equals-filter-area", test_flat_spectrum_response_equals_filter_area);
    g_test_add_func("/cepstra/sub-bands-track-partial-frequency", test_sub_bands_track_partial_frequency);
    g_test_add_func("/cepstra/deltas-of-level-ramp", test_deltas_of_level_ramp);
    g_test_add_func("/cepstra/tempo-and-voice", test_tempo_and_voice);
    return g_test_run();
}
