/* Tests the Live page's frame consumers: the tuner, the pitch trace and the sustained note tracker. */
#include "analysis/pipeline/analyzer.h"
#include "analysis/voice/pitch_trace.h"
#include "analysis/voice/sustained_note.h"
#include "report/text/prediction_display.h"
#include "tests/support/support.h"

typedef struct {
    DescantTuner tuner;
    int displayed_notes[8], displayed_count; /* every note that the tuner displayed */
    gint64 display_frames[8];
    DescantSustainedNoteTracker sustained_note_tracker;
    DescantSungNote note, ended_note;
} ResultCollector;

static void on_frame(void *data, const DescantAnalysisFrame *frame)
{
    ResultCollector *collector = data;
    descant_tuner_add_frame(&collector->tuner, frame);
    const int midi = (int)lroundf(collector->tuner.midi);
    if (midi == 0 || (collector->displayed_count > 0 &&
                      midi == collector->displayed_notes[collector->displayed_count - 1]))
        return;
    g_assert_cmpint(collector->displayed_count, <, G_N_ELEMENTS(collector->displayed_notes));
    collector->display_frames[collector->displayed_count] = frame->index + DESCANT_LOOKAHEAD_FRAMES;
    collector->displayed_notes[collector->displayed_count++] = midi;
}

static void on_gated_frame(void *data, const DescantAnalysisFrame *frame)
{
    ResultCollector *collector = data;
    descant_sustained_note_tracker_add_frame(&collector->sustained_note_tracker, frame, &collector->note);
}

static void on_note(void *data, const DescantSungNote *note)
{
    ResultCollector *collector = data;
    collector->ended_note = *note;
    descant_tuner_add_note(&collector->tuner, note);
}

/* Returns: (transfer full) */
static ResultCollector *analyze_melody(const DescantVoice *voice, const DescantMelodyNote *melody,
                                       size_t count)
{
    ResultCollector *collector = g_new0(ResultCollector, 1);
    g_autoptr(GArray) samples = descant_synthesize_melody(voice, melody, count, 1);
    descant_analyze_samples(samples, &(DescantAnalyzerOptions){DESCANT_STAGE_NOTES, 1,
                                                               .sink = {.on_frame = on_frame,
                                                                        .on_gated_frame = on_gated_frame,
                                                                        .on_note = on_note,
                                                                        .data = collector}});
    return collector;
}

static void test_note_display_latency(void)
{
    const DescantMelodyNote melody[] = {{0, 0.5f}, {57, 0.5f}, {64, 0.5f}, {62, 0.5f}, {0, 0.5f}};
    DescantVoice voice = descant_voice_get_default(220);
    voice.glide_s = 0.002f;
    g_autofree ResultCollector *collector = analyze_melody(&voice, melody, G_N_ELEMENTS(melody));
    g_assert_cmpint(collector->displayed_count, ==, 3);
    for (int i = 0; i < 3; i++) {
        g_assert_cmpint(collector->displayed_notes[i], ==, (int)melody[i + 1].midi);
        g_assert_cmpint(collector->display_frames[i] - 50 * (i + 1), <=, 8);
    }
    g_assert_false(collector->tuner.voiced);
    g_assert_cmpfloat_with_epsilon(collector->tuner.midi, 62, 0.03);
}

static void test_long_note_with_vibrato(void)
{
    DescantVoice voice = descant_voice_get_default(220);
    voice.vibrato_cents = 45;
    g_autofree ResultCollector *collector = analyze_melody(&voice, &(DescantMelodyNote){57, 8}, 1);
    g_assert_cmpint(collector->displayed_count, ==, 1);
    g_assert_cmpfloat_with_epsilon(collector->note.midi, 57, 0.03);
    g_assert_cmpfloat_with_epsilon(collector->note.vibrato_cents, 45, 3);
    g_assert_cmpfloat(collector->note.end_s - collector->note.start_s, >, 7);
}

/* The note's center rounds to C4, and its last 0.3 s to B3. */
static void test_ended_note_has_one_name(void)
{
    const DescantMelodyNote melody[] = {{59.6f, 1.5f}, {59.35f, 0.3f}, {0, 0.8f}};
    const DescantVoice voice = descant_voice_get_default(250);
    g_autofree ResultCollector *collector = analyze_melody(&voice, melody, G_N_ELEMENTS(melody));
    g_assert_cmpfloat_with_epsilon(collector->ended_note.midi, 59.6, 0.05);
    g_assert_cmpfloat(collector->tuner.midi, ==, collector->ended_note.midi);
}

static void test_sustained_note_spans_dropouts(void)
{
    g_autofree DescantSustainedNoteTracker *tracker = g_new0(DescantSustainedNoteTracker, 1);
    DescantSungNote note = {};
    for (gint64 index = 0; index < 200; index++) {
        const float hz = index % 60 < 55 ? 220 : 0;
        descant_sustained_note_tracker_add_frame(
            tracker, &(DescantAnalysisFrame){.index = index, .f0_hz = hz, .center_hz = hz, .sung = hz > 0},
            &note);
    }
    g_assert_cmpfloat_with_epsilon(note.end_s - note.start_s, 2, 0.01);
    g_assert_cmpfloat_with_epsilon(note.midi, 57, 0.01);
}

/* Returns the displayed pitch after a held A3 whose provisional pitch alone moves by @semitones. */
static float get_midi_after_provisional_jump(float semitones)
{
    DescantTuner tuner = {};
    DescantAnalysisFrame frame = {.f0_hz = 220, .provisional_f0_hz = 220, .center_hz = 220};
    for (frame.index = 0; frame.index < 50; frame.index++)
        descant_tuner_add_frame(&tuner, &frame);
    frame.provisional_f0_hz = (float)descant_midi_to_hz(57 + semitones);
    descant_tuner_add_frame(&tuner, &frame);
    return tuner.midi;
}

static void test_provisional_octave_error_is_ignored(void)
{
    g_assert_cmpfloat_with_epsilon(get_midi_after_provisional_jump(7), 64, 0.01);
    g_assert_cmpfloat_with_epsilon(get_midi_after_provisional_jump(12), 57, 0.01);
    g_assert_cmpfloat_with_epsilon(get_midi_after_provisional_jump(-12), 57, 0.01);
}

static void test_unsung_frames_are_dimmed(void)
{
    DescantTuner tuner = {};
    g_autofree DescantPitchTrace *trace = g_new0(DescantPitchTrace, 1);
    DescantAnalysisFrame frame = {.f0_hz = 220};
    for (frame.index = 0; frame.index < 50; frame.index++) {
        descant_tuner_add_frame(&tuner, &frame);
        descant_pitch_trace_add_frame(trace, &frame, false);
    }
    for (frame.index = 0; frame.index < 20; frame.index++) {
        descant_tuner_add_gated_frame(&tuner, &frame);
        descant_pitch_trace_add_gated_frame(trace, &frame);
    }
    g_assert_true(tuner.voiced && tuner.not_singing);
    g_assert_true(descant_pitch_trace_get_point(trace, 30)->dimmed);
    g_assert_false(descant_pitch_trace_get_point(trace, 29)->dimmed);
    frame.sung = true;
    descant_tuner_add_gated_frame(&tuner, &frame);
    g_assert_false(tuner.not_singing);
}

/* Returns whether the last frame changed @trace. */
static bool append_frames(DescantPitchTrace *trace, double midi, int frame_count)
{
    bool changed = false;
    while (frame_count-- > 0)
        changed = descant_pitch_trace_add_frame(
            trace, &(DescantAnalysisFrame){.f0_hz = midi > 0 ? (float)descant_midi_to_hz(midi) : 0}, false);
    return changed;
}

static void test_trace_view_range_and_rests(void)
{
    g_autofree DescantPitchTrace *trace = g_new0(DescantPitchTrace, 1);
    g_assert_false(append_frames(trace, 0, 10));
    append_frames(trace, 45, 100);
    const float low = trace->low_midi;
    append_frames(trace, 48, 100);
    append_frames(trace, 80, 3);
    append_frames(trace, 48, 100);
    g_assert_cmpfloat(trace->low_midi, ==, low);
    append_frames(trace, 69, 100);
    g_assert_true(trace->low_midi < 45 && trace->high_midi > 69);
    g_assert_false(append_frames(trace, 0, 2000));
    g_assert_cmpfloat_with_epsilon(descant_pitch_trace_get_point(trace, DESCANT_FRAMES_PER_S)->midi, 69,
                                   1e-3);
}

static void test_reference_starts_at_phrase_onset(void)
{
    g_autofree DescantPitchTrace *trace = g_new0(DescantPitchTrace, 1);
    append_frames(trace, 60, 50);
    append_frames(trace, 64, 50);
    append_frames(trace, 0, 400);
    g_autoptr(GArray) f0_hz = descant_pitch_trace_dup_f0_hz(trace);
    descant_pitch_trace_set_reference(trace, f0_hz);
    for (int attempt = 0; attempt < 2; attempt++) {
        append_frames(trace, 0, 500);
        append_frames(trace, 59, 50);
        g_assert_cmpfloat_with_epsilon(descant_pitch_trace_get_reference(trace, 0), 60, 1e-3);
        g_assert_cmpfloat_with_epsilon(descant_pitch_trace_get_reference(trace, -1), 64, 1e-3);
    }
    descant_pitch_trace_clear(trace);
}

static void assert_headline(const DescantPredictionDisplay *display, const char *expected)
{
    g_autofree char *headline = descant_prediction_display_format_summary(display, false);
    g_assert_cmpstr(headline, ==, expected);
}

static void test_prediction_headlines(void)
{
    DescantPredictionDisplay scale = descant_prediction_display_create(DESCANT_PREDICTION_SCALE, nullptr);
    descant_prediction_display_update(&scale,
                                      &(DescantPrediction){DESCANT_PREDICTION_SCALE, .best_class = 5});
    descant_prediction_display_sync_with_tuner(&scale, &(DescantTuner){.midi = 57.3f},
                                               &DESCANT_NOTATION_DEFAULT);
    assert_headline(&scale, "la");
    descant_prediction_display_sync_with_tuner(&scale, &(DescantTuner){.midi = 59},
                                               &DESCANT_NOTATION_DEFAULT);
    assert_headline(&scale, "–");

    DescantPredictionDisplay singer = descant_prediction_display_create(DESCANT_PREDICTION_SINGER, nullptr);
    const DescantPrediction rejected = {.rejection_reason = DESCANT_REJECTION_OUT_OF_DISTRIBUTION};
    descant_prediction_display_update(&singer, &(DescantPrediction){.posterior = {0.72f, 0.28f}});
    descant_prediction_display_update(&singer, &rejected);
    assert_headline(&singer, "72 %");
    for (int i = 0; i < 5; i++)
        descant_prediction_display_update(&singer, &rejected);
    assert_headline(&singer, "not sure");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/tuner/display-latency", test_note_display_latency);
    g_test_add_func("/tuner/long-note", test_long_note_with_vibrato);
    g_test_add_func("/tuner/ended-note", test_ended_note_has_one_name);
    g_test_add_func("/tuner/sustained-note-spans-dropouts", test_sustained_note_spans_dropouts);
    g_test_add_func("/tuner/octave-error", test_provisional_octave_error_is_ignored);
    g_test_add_func("/tuner/dimming", test_unsung_frames_are_dimmed);
    g_test_add_func("/tuner/prediction-headlines", test_prediction_headlines);
    g_test_add_func("/trace/view-range-and-rests", test_trace_view_range_and_rests);
    g_test_add_func("/trace/reference", test_reference_starts_at_phrase_onset);
    return g_test_run();
}
