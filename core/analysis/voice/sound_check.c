#include "analysis/voice/sound_check.h"

#include "dsp/vector.h"

constexpr int FRAMES_PER_S = DESCANT_FRAMES_PER_S;
constexpr int NOTE_ONSET_FRAMES = 25;
constexpr int STOP_TIMEOUT_FRAMES = 10 * FRAMES_PER_S;

static const guint step_frames[DESCANT_CHECK_DONE] = {2 * FRAMES_PER_S, 15 * FRAMES_PER_S, 5 * FRAMES_PER_S,
                                                      3 * FRAMES_PER_S};

struct DescantSoundCheck {
    DescantCheckStep step;
    guint frame_counts[DESCANT_CHECK_DONE];
    float levels_db[DESCANT_CHECK_DONE][15 * FRAMES_PER_S];
    guint consecutive_voiced_frames, clipped_frames, overrun_frames;
    bool note_detected;
    DescantSpan hold_span; /* of the frames so far */
    double power[DESCANT_SPECTRUM_POINTS];
};

DescantSoundCheck *descant_sound_check_new(void)
{
    return g_new0(DescantSoundCheck, 1);
}

void descant_sound_check_free(DescantSoundCheck *check)
{
    g_free(check);
}

void descant_sound_check_add_frame(DescantSoundCheck *check, const DescantAnalysisFrame *frame)
{
    g_return_if_fail(check != nullptr && frame != nullptr);
    const DescantCheckStep step = check->step;
    if (step == DESCANT_CHECK_DONE)
        return;
    check->consecutive_voiced_frames = frame->f0_hz > 0 ? check->consecutive_voiced_frames + 1 : 0;
    check->clipped_frames += step == DESCANT_CHECK_HOLD && frame->clipped_fraction > 0;
    /* The silence step restarts while the note continues, for up to STOP_TIMEOUT_FRAMES. */
    if (step == DESCANT_CHECK_QUIET_AFTER && check->consecutive_voiced_frames >= NOTE_ONSET_FRAMES &&
        check->overrun_frames++ < STOP_TIMEOUT_FRAMES)
        check->frame_counts[step] = 0;

    if (step == DESCANT_CHECK_HOLD) {
        check->hold_span.end_s = descant_frame_index_to_seconds(frame->index + 1);
        if (check->frame_counts[step] == 0)
            check->hold_span.start_s = descant_frame_index_to_seconds(frame->index);
    }
    check->levels_db[step][check->frame_counts[step]++] = frame->level_db;
    if (step == DESCANT_CHECK_AWAIT_NOTE && check->consecutive_voiced_frames >= NOTE_ONSET_FRAMES) {
        check->note_detected = true;
        check->step = DESCANT_CHECK_HOLD;
    } else if (check->frame_counts[step] == step_frames[step]) {
        check->step = step == DESCANT_CHECK_AWAIT_NOTE ? DESCANT_CHECK_DONE : step + 1;
    }
}

void descant_sound_check_add_spectrum(DescantSoundCheck *check, const DescantSpectrum *spectrum)
{
    g_return_if_fail(check != nullptr && spectrum != nullptr);
    /* Spectra arrive after the frames of their batch, when the step may have changed. */
    const bool is_held =
        spectrum->time_s >= check->hold_span.start_s && spectrum->time_s < check->hold_span.end_s;
    for (int i = 0; is_held && i < DESCANT_SPECTRUM_POINTS; i++)
        check->power[i] += pow(10, spectrum->level_db[i] / 10);
}

DescantCheckStep descant_sound_check_get_step(const DescantSoundCheck *check, double *fraction)
{
    g_return_val_if_fail(check != nullptr, 0);
    if (fraction)
        *fraction = check->step == DESCANT_CHECK_DONE
                        ? 1
                        : (double)check->frame_counts[check->step] / step_frames[check->step];
    return check->step;
}

/* Returns the median level over the 0.5 s from @start_s within @step. */
static float compute_median_level_db(const DescantSoundCheck *check, DescantCheckStep step, double start_s)
{
    float levels_db[FRAMES_PER_S / 2];
    memcpy(levels_db, check->levels_db[step] + (size_t)(start_s * FRAMES_PER_S), sizeof levels_db);
    return descant_compute_quantile(levels_db, G_N_ELEMENTS(levels_db), 0.5f);
}

static double compute_band_level_db(const DescantSoundCheck *check, double low_hz, double high_hz)
{
    const int first = (int)(descant_spectrum_hz_to_position(low_hz) * (DESCANT_SPECTRUM_POINTS - 1));
    const int last = (int)(descant_spectrum_hz_to_position(high_hz) * (DESCANT_SPECTRUM_POINTS - 1));
    double sum = 0;
    for (int i = first; i <= last; i++)
        sum += check->power[i];
    return descant_power_to_db((float)(sum / (last - first + 1)));
}

/* Automatic gain control lowers the background level after the note, then raises it again. */
static bool has_gain_recovery(const DescantSoundCheck *check)
{
    const float min_level_db = fminf(compute_median_level_db(check, DESCANT_CHECK_QUIET_AFTER, 0),
                                     compute_median_level_db(check, DESCANT_CHECK_QUIET_AFTER, 0.5));
    return compute_median_level_db(check, DESCANT_CHECK_QUIET_BEFORE, 1.25) > min_level_db + 6 &&
           compute_median_level_db(check, DESCANT_CHECK_QUIET_AFTER, 2.5) > min_level_db + 3;
}

bool descant_sound_check_has_fault(const DescantSoundCheck *check, DescantInputFault fault)
{
    g_return_val_if_fail(check != nullptr, false);
    /* No voice spectrum drops this steeply at the cutoff of a telephone or headset. */
    constexpr double cutoff_drop_db = 32;
    if (!check->note_detected)
        return fault == DESCANT_FAULT_NO_NOTE;
    const float note_db = compute_median_level_db(check, DESCANT_CHECK_HOLD, 0);
    switch (fault) {
    case DESCANT_FAULT_CLIPPING:
        return check->clipped_frames > 10;
    case DESCANT_FAULT_SUPPRESSION:
        return compute_median_level_db(check, DESCANT_CHECK_HOLD, 4) < note_db - 12;
    case DESCANT_FAULT_AUTOMATIC_GAIN:
        return has_gain_recovery(check);
    case DESCANT_FAULT_NARROW_BAND:
        return compute_band_level_db(check, 2600, 3400) - compute_band_level_db(check, 4600, 12000) >
                   cutoff_drop_db + 20 ||
               compute_band_level_db(check, 6000, 7200) - compute_band_level_db(check, 10200, 12500) >
                   cutoff_drop_db;
    case DESCANT_FAULT_NOISE:
        return note_db < compute_median_level_db(check, DESCANT_CHECK_QUIET_BEFORE, 1.25) + 15 &&
               !has_gain_recovery(check);
    default:
        return false;
    }
}
