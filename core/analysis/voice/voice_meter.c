#include "analysis/voice/voice_meter.h"

#include <string.h>

#include "analysis/voice/center_line.h"
#include "analysis/voice/formants.h"
#include "analysis/voice/harmonicity.h"
#include "analysis/voice/power_ratio.h"
#include "base/parallel.h"
#include "dsp/fft.h"

/* Timbre changes slowly, so it is measured at these intervals and at voicing onsets, and copied to the
 * frames in between. */
constexpr int TIMBRE_STEP_FRAMES = 3;
constexpr int FORMANT_STEP_FRAMES = 9;
/* The long window resolves the harmonics of a low voice. */
constexpr int SHORT_WINDOW = 512;
constexpr int LONG_WINDOW = 1024;
constexpr int LOW_VOICE_HZ = 110;
constexpr int FRAMES_PER_CHUNK = 60;

struct DescantVoiceMeter {
    DescantAnalysisBuffer *buffer;
    DescantFft *short_ffts[DESCANT_MAX_THREADS], *long_ffts[DESCANT_MAX_THREADS];
    DescantCenterLine center_line;
    DescantAnalysisFrame *batch;
};

DescantVoiceMeter *descant_voice_meter_new(DescantAnalysisBuffer *buffer)
{
    DescantVoiceMeter *meter = g_new0(DescantVoiceMeter, 1);
    meter->buffer = buffer;
    for (guint i = 0; i < descant_analysis_buffer_get_thread_count(buffer); i++) {
        meter->short_ffts[i] = descant_fft_new(SHORT_WINDOW, SHORT_WINDOW, DESCANT_WINDOW_HANN);
        meter->long_ffts[i] = descant_fft_new(LONG_WINDOW, LONG_WINDOW, DESCANT_WINDOW_HANN);
    }
    return meter;
}

void descant_voice_meter_free(DescantVoiceMeter *meter)
{
    for (guint i = 0; i < DESCANT_MAX_THREADS; i++) {
        g_clear_pointer(&meter->short_ffts[i], descant_fft_free);
        g_clear_pointer(&meter->long_ffts[i], descant_fft_free);
    }
    g_free(meter);
}

static float measure_ring_db(const DescantVoiceMeter *meter, guint thread, const DescantAnalysisFrame *frame)
{
    const bool low_voice = frame->f0_hz < LOW_VOICE_HZ;
    const int length = low_voice ? LONG_WINDOW : SHORT_WINDOW;
    float power[LONG_WINDOW / 2 + 1];
    descant_fft_compute_power(
        low_voice ? meter->long_ffts[thread] : meter->short_ffts[thread],
        descant_analysis_buffer_get_narrowband(meter->buffer, frame->index) - length / 2, power);
    return descant_compute_singing_power_ratio_db(power, (float)DESCANT_NARROWBAND_RATE_HZ / (float)length,
                                                  frame->f0_hz);
}

static bool is_measurement_frame(const DescantAnalysisFrame *frame, int step_frames)
{
    return frame->f0_hz > 0 && (frame->index % step_frames == 0 || frame[-1].f0_hz == 0);
}

static void measure_timbre(void *data, guint thread, size_t begin, size_t end)
{
    const DescantVoiceMeter *meter = data;
    for (DescantAnalysisFrame *frame = meter->batch + begin; frame < meter->batch + end; frame++) {
        frame->hnr_db = frame->ring_db = NAN;
        for (int i = 0; i < DESCANT_FORMANT_COUNT; i++)
            frame->formant_hz[i] = NAN;
        if (is_measurement_frame(frame, TIMBRE_STEP_FRAMES)) {
            frame->hnr_db = descant_measure_hnr_db(
                descant_analysis_buffer_get_wideband(meter->buffer, frame->index), frame->f0_hz);
            frame->ring_db = measure_ring_db(meter, thread, frame);
        }
        if (is_measurement_frame(frame, FORMANT_STEP_FRAMES))
            descant_measure_formants(descant_analysis_buffer_get_narrowband(meter->buffer, frame->index),
                                     frame->f0_hz, frame->formant_hz);
    }
}

void descant_voice_meter_process_range(DescantVoiceMeter *meter, DescantFrameRange range)
{
    g_return_if_fail(meter != nullptr);
    meter->batch = descant_analysis_buffer_get_frame(meter->buffer, range.first);
    descant_parallel_for(descant_analysis_buffer_get_thread_count(meter->buffer), range.count,
                         FRAMES_PER_CHUNK, measure_timbre, meter);
    for (DescantAnalysisFrame *frame = meter->batch; frame < meter->batch + range.count; frame++) {
        frame->center_hz = descant_center_line_add_pitch(&meter->center_line, frame->f0_hz);
        if (frame->f0_hz > 0 && !is_measurement_frame(frame, TIMBRE_STEP_FRAMES)) {
            frame->hnr_db = frame[-1].hnr_db;
            frame->ring_db = frame[-1].ring_db;
        }
        if (frame->f0_hz > 0 && !is_measurement_frame(frame, FORMANT_STEP_FRAMES))
            memcpy(frame->formant_hz, frame[-1].formant_hz, sizeof frame->formant_hz);
    }
}
