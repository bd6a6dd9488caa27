#include "analysis/voice/sound_check.h"
#include "engine/live.h"
#include "tests/support/microphone.h"
#include "tests/support/support.h"
#include "train/data/augment.h"

#define FAULT(name) (1u << DESCANT_FAULT_##name)
constexpr double note_start_s = 2.6;
constexpr double note_end_s = 8.2;
constexpr double length_s = 12;

/* Synthesizes the sound check sequence as recorded by a microphone with @faults. */
static GArray *synthesize_check_recording(guint faults)
{
    DescantVoice voice = descant_voice_get_default(196);
    voice.level_db = faults & FAULT(CLIPPING) ? -3 : -20;
    const DescantMelodyNote notes[] = {
        {0, (float)note_start_s},
        {faults & FAULT(NO_NOTE) ? 0 : 55, (float)(note_end_s - note_start_s)},
        {0, (float)(length_s - note_end_s) + (faults & FAULT(NO_NOTE) ? 6 : 0)}};
    GArray *recording = descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), 1);
    DescantRandom random = {1};
    float *samples = descant_samples_get_data(recording);
    for (size_t i = 0; i < recording->len; i++) {
        const double time_s = descant_samples_to_seconds(i);
        double gain_db = 0;
        if ((faults & FAULT(SUPPRESSION)) && time_s < note_end_s)
            gain_db = -CLAMP(10 * (time_s - note_start_s - 1), 0, 25);
        if ((faults & FAULT(AUTOMATIC_GAIN)) && time_s > note_start_s)
            gain_db = MIN(-14 + 4 * MAX(time_s - note_end_s, 0), 0);
        const float noise = (faults & FAULT(NOISE) ? 0.04f : 0.0005f) * descant_random_draw_normal(&random);
        samples[i] = CLAMP((samples[i] + noise) * descant_db_to_gain((float)gain_db), -1, 1);
    }
    if (faults & FAULT(NARROW_BAND)) {
        g_autoptr(GArray) downsampled = descant_change_speed(recording, 3);
        g_array_unref(recording);
        recording = descant_change_speed(downsampled, 1.0 / 3);
    }
    return recording;
}

static void on_frame(void *check, const DescantAnalysisFrame *frame)
{
    descant_sound_check_add_frame(check, frame);
}

static void on_spectrum(void *check, const DescantSpectrum *spectrum)
{
    descant_sound_check_add_spectrum(check, spectrum);
}

static guint get_detected_faults(const DescantSoundCheck *check)
{
    guint faults = 0;
    g_assert_cmpint(descant_sound_check_get_step(check, nullptr), ==, DESCANT_CHECK_DONE);
    for (DescantInputFault fault = 0; fault < DESCANT_FAULT_COUNT; fault++)
        faults |= (guint)descant_sound_check_has_fault(check, fault) << fault;
    return faults;
}

static void test_each_fault_in_isolation(void)
{
    for (int fault = -1; fault < DESCANT_FAULT_COUNT; fault++) {
        const guint injected_faults = fault < 0 ? 0 : 1u << fault;
        g_autoptr(GArray) recording = synthesize_check_recording(injected_faults);
        g_autoptr(DescantSoundCheck) check = descant_sound_check_new();
        descant_analyze_samples(
            recording, &(DescantAnalyzerOptions){
                           .stages = DESCANT_STAGE_PITCH | DESCANT_STAGE_SPECTRUM,
                           .sink = {.on_frame = on_frame, .on_spectrum = on_spectrum, .data = check}});
        g_assert_cmphex(get_detected_faults(check), ==, injected_faults);
    }
}

static guint run_check_with_microphone(int rate_hz, guint injected_faults)
{
    g_autoptr(GArray) recording = synthesize_check_recording(injected_faults);
    g_autoptr(TestMicrophone) microphone = test_microphone_start(rate_hz, 1);
    g_autoptr(DescantSoundCheck) check = descant_sound_check_new();
    g_autoptr(DescantLive) live = descant_live_new();
    descant_live_start_capture(live, nullptr, DESCANT_ANY_CHANNEL);
    /* Wait for the connection: an idle sound server would switch to the sample rate of the playback
     * stream. */
    while (descant_live_get_status(live).state == DESCANT_LIVE_CONNECTING)
        g_usleep(10000);
    g_assert_cmpint(descant_live_get_status(live).input_rate_hz, ==, rate_hz);
    test_microphone_play_samples(microphone, recording);
    for (int poll_count = 0;
         poll_count < 3000 && descant_sound_check_get_step(check, nullptr) != DESCANT_CHECK_DONE;
         poll_count++) {
        g_usleep(20000);
        descant_live_poll(live,
                          &(DescantSink){.on_frame = on_frame, .on_spectrum = on_spectrum, .data = check});
    }
    return get_detected_faults(check);
}

/* A 16 kHz input is inherently narrowband. */
static void test_faults_through_microphone(void)
{
    g_assert_cmphex(run_check_with_microphone(16000, FAULT(SUPPRESSION)), ==,
                    FAULT(SUPPRESSION) | FAULT(NARROW_BAND));
    g_assert_cmphex(run_check_with_microphone(44100, FAULT(CLIPPING)), ==, FAULT(CLIPPING));
    g_assert_cmphex(run_check_with_microphone(48000, FAULT(NARROW_BAND)), ==, FAULT(NARROW_BAND));
    g_assert_cmphex(run_check_with_microphone(96000, FAULT(AUTOMATIC_GAIN)), ==, FAULT(AUTOMATIC_GAIN));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/sound-check/each-fault", test_each_fault_in_isolation);
    g_test_add_func("/sound-check/microphone", test_faults_through_microphone);
    return g_test_run();
}
