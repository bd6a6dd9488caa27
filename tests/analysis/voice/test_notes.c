#include "analysis/detect/gate.h"
#include "analysis/pipeline/analyzer.h"
#include "analysis/voice/note_features.h"
#include "analysis/voice/note_measurement.h"
#include "analysis/voice/note_segmenter.h"
#include "dsp/biquad.h"
#include "tests/support/support.h"

typedef struct {
    GArray *notes;
    DescantNoteSegmenter *segmenter;
    double max_latency_s; /* from a note's end to its report, in gated time */
    double gated_s;
} NoteCollector;

static_assert(DESCANT_NOTE_LOOKAHEAD_FRAMES <= DESCANT_GATE_DELAY_FRAMES);

static void on_note(void *data, const DescantSungNote *note)
{
    NoteCollector *collector = data;
    g_test_message("%.2f to %.2f s: MIDI %.2f", note->start_s, note->end_s, note->midi);
    g_array_append_vals(collector->notes, note, 1);
    collector->max_latency_s = MAX(collector->max_latency_s, collector->gated_s - note->end_s);
}

/* Marks every frame as sung, to test the segmenter independently of the gate. */
static void run_mock_gate(void *data, const DescantAnalysisBuffer *buffer, DescantFrameRange new_range,
                          [[maybe_unused]] DescantFrameRange gated_range)
{
    NoteCollector *collector = data;
    if (!collector->segmenter)
        collector->segmenter = descant_note_segmenter_new((DescantAnalysisBuffer *)buffer);
    for (gint64 index = new_range.first; index < new_range.first + (gint64)new_range.count; index++) {
        descant_analysis_buffer_get_frame(buffer, index)->sung = true;
        collector->gated_s = descant_frame_index_to_seconds(index - DESCANT_GATE_DELAY_FRAMES);
        if (index >= DESCANT_GATE_DELAY_FRAMES)
            descant_note_segmenter_process_range(collector->segmenter,
                                                 (DescantFrameRange){index - DESCANT_GATE_DELAY_FRAMES, 1},
                                                 on_note, collector);
    }
}

/* @samples: (transfer full). Returns: (transfer full) (element-type DescantSungNote) */
static GArray *find_notes(GArray *samples)
{
    NoteCollector collector = {.notes = g_array_new(FALSE, FALSE, sizeof(DescantSungNote))};
    descant_samples_extend(samples, DESCANT_RATE_HZ * 6 / 10);
    descant_analyze_samples(samples, &(DescantAnalyzerOptions){.stages = DESCANT_STAGE_METRICS,
                                                               .thread_count = 1,
                                                               .sink.data = &collector,
                                                               .extra_stage = run_mock_gate});
    descant_note_segmenter_free(collector.segmenter);
    g_array_unref(samples);
    g_assert_cmpfloat(collector.max_latency_s, <, 0.3);
    return collector.notes;
}

static DescantSungNote find_single_note(GArray *samples)
{
    g_autoptr(GArray) notes = find_notes(samples);
    g_assert_cmpuint(notes->len, ==, 1);
    return g_array_index(notes, DescantSungNote, 0);
}

static void test_vibrato(const void *data)
{
    const bool without_fundamental = GPOINTER_TO_INT(data);
    static const float cases[][3] = {{65, 5.5f, 50}, {98, 6.5f, 80}, {147, 4.5f, 30}, {220, 8, 60},
                                     {330, 5, 120},  {523, 7, 20},   {880, 6, 100},   {1245, 7.5f, 45}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        DescantVoice voice = descant_voice_get_default(cases[i][0]);
        voice.vibrato_hz = cases[i][1];
        voice.vibrato_cents = cases[i][2];
        GArray *samples = descant_synthesize_note(&voice, 2, i);
        const DescantBiquad high_pass = descant_biquad_design_high_pass(1.9 * voice.f0_hz, 0.8);
        for (int pass = 0; pass < 4 * without_fundamental; pass++)
            descant_biquad_process_block(&high_pass, &(DescantBiquadState){},
                                         descant_samples_get_data(samples), samples->len);
        const DescantSungNote note = find_single_note(samples);
        g_test_message("%.0f Hz: rate error %.3f Hz, extent error %.1f %%", voice.f0_hz,
                       note.vibrato_hz - voice.vibrato_hz,
                       100 * (note.vibrato_cents / voice.vibrato_cents - 1));
        g_assert_cmpfloat_with_epsilon(note.vibrato_hz, voice.vibrato_hz, 0.1);
        g_assert_cmpfloat_with_epsilon(note.vibrato_cents / voice.vibrato_cents, 1, 0.05);
        g_assert_cmpfloat(note.vibrato_regularity, >, 0.9);
        g_assert_cmpfloat_with_epsilon(note.midi, descant_hz_to_midi(voice.f0_hz), 0.03);
        g_assert_cmpfloat(note.unsteadiness_cents, <, 4);
    }
}

static void test_random_pitch_variation_is_unsteadiness(void)
{
    for (guint64 seed = 0; seed < 6; seed++) {
        DescantVoice voice = descant_voice_get_default(196);
        voice.pitch_noise_cents = 12;
        const DescantSungNote note = find_single_note(descant_synthesize_note(&voice, 3, seed));
        g_assert_true(isnan(note.vibrato_hz) && isnan(note.vibrato_cents));
        g_assert_cmpfloat_with_epsilon(note.unsteadiness_cents, 12, 6);
    }
}

static void assert_melody_is_segmented(float vibrato_cents, float length_s)
{
    static const float pitches[] = {57, 59, 61, 62, 61, 64, 69, 68, 69, 57};
    DescantMelodyNote melody[G_N_ELEMENTS(pitches)];
    for (size_t i = 0; i < G_N_ELEMENTS(pitches); i++)
        melody[i] = (DescantMelodyNote){pitches[i], length_s};
    DescantVoice voice = descant_voice_get_default(220);
    voice.vibrato_cents = vibrato_cents;
    g_autoptr(GArray) notes = find_notes(descant_synthesize_melody(&voice, melody, G_N_ELEMENTS(melody), 1));
    g_assert_cmpuint(notes->len, ==, G_N_ELEMENTS(melody));
    for (guint i = 0; i < notes->len; i++) {
        const DescantSungNote *note = &g_array_index(notes, DescantSungNote, i);
        g_assert_cmpfloat_with_epsilon(note->start_s, (double)i * length_s, 0.1);
        g_assert_cmpfloat_with_epsilon(note->midi, pitches[i], 0.08);
    }
}

static void test_legato(void)
{
    assert_melody_is_segmented(0, 0.25f);
    assert_melody_is_segmented(40, 0.6f);
    assert_melody_is_segmented(90, 0.8f);
}

/* Simulates "la la la": continuous voicing, low-pass filtered at each consonant. */
static void test_repeated_notes(void)
{
    const DescantVoice voice = descant_voice_get_default(165);
    GArray *samples = descant_synthesize_note(&voice, 2, 1);
    const DescantBiquad low_pass = descant_biquad_design_low_pass(450, 0.7);
    DescantBiquadState state = {};
    for (guint i = 0; i < samples->len; i++) {
        float *sample = descant_samples_get_data(samples) + i;
        const double from_consonant_s = fabs(remainder(descant_samples_to_seconds(i), 0.5));
        const double vowel_weight = CLAMP((from_consonant_s - 0.03) / 0.02, 0, 1);
        *sample = (float)(vowel_weight * *sample +
                          (1 - vowel_weight) * descant_biquad_process_sample(&low_pass, &state, *sample));
    }
    g_autoptr(GArray) notes = find_notes(samples);
    g_assert_cmpuint(notes->len, ==, 4);
    for (guint i = 0; i < notes->len; i++)
        g_assert_cmpfloat_with_epsilon(g_array_index(notes, DescantSungNote, i).start_s, 0.5 * i, 0.06);
}

static void test_scoop_and_drift(void)
{
    DescantMelodyNote melody[41] = {{58.5f, 0.09f}};
    for (int i = 1; i < 41; i++)
        melody[i] = (DescantMelodyNote){60.2f - 0.01f * (float)i, 0.05f};
    DescantVoice voice = descant_voice_get_default(260);
    voice.glide_s = 0.03f;
    const DescantSungNote note =
        find_single_note(descant_synthesize_melody(&voice, melody, G_N_ELEMENTS(melody), 1));
    g_assert_cmpfloat_with_epsilon(note.midi, 60, 0.04);
    g_assert_cmpfloat_with_epsilon(note.scoop_cents, 150, 15);
    g_assert_cmpfloat_with_epsilon(note.drift_cents, -40, 6);
    g_assert_cmpfloat(note.unsteadiness_cents, <, 4);
}

static void test_long_pianissimo(void)
{
    DescantVoice voice = descant_voice_get_default(392);
    voice.level_db = -55;
    voice.vibrato_cents = 30;
    voice.pitch_noise_cents = 5;
    const DescantSungNote note = find_single_note(descant_synthesize_note(&voice, 30, 1));
    g_assert_cmpfloat_with_epsilon(note.end_s - note.start_s, 30, 0.1);
    g_assert_cmpfloat_with_epsilon(note.level_db, -55, 2);
}

static void test_unvoiced_frames(void)
{
    DescantAnalysisFrame frames[3] = {{.index = 5}, {.index = 6}, {.index = 7}};
    g_assert_true(isnan(descant_measure_note(frames, 3).midi));
    frames[1].f0_hz = 440;
    const DescantSungNote note = descant_measure_note(frames, 3);
    g_assert_cmpfloat_with_epsilon(note.midi, 69, 1e-4);
    g_assert_cmpfloat_with_epsilon(note.start_s, 0.06, 1e-9);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/notes/vibrato", GINT_TO_POINTER(false), test_vibrato);
    g_test_add_data_func("/notes/vibrato-without-fundamental", GINT_TO_POINTER(true), test_vibrato);
    g_test_add_func("/notes/random-pitch-variation-is-unsteadiness",
                    test_random_pitch_variation_is_unsteadiness);
    g_test_add_func("/notes/legato", test_legato);
    g_test_add_func("/notes/repeated", test_repeated_notes);
    g_test_add_func("/notes/scoop-and-drift", test_scoop_and_drift);
    g_test_add_func("/notes/long-pianissimo", test_long_pianissimo);
    g_test_add_func("/notes/unvoiced-frames", test_unvoiced_frames);
    return g_test_run();
}
