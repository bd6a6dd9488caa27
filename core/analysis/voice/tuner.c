#include "analysis/voice/tuner.h"

#include "dsp/units.h"

constexpr int PROVISIONAL_FRAMES = 7; /* the final pitch matches the provisional pitch within this time */
constexpr int MAX_GAP_FRAMES = 8;     /* a consonant does not end a note */
constexpr int UNSUNG_FRAMES = 12;
constexpr int RESET_TIMEOUT_FRAMES = DESCANT_FRAMES_PER_S;

static float hz_to_midi_or_zero(float hz)
{
    return hz > 0 ? (float)descant_hz_to_midi(hz) : 0;
}

static void push_history(float *history, size_t length, float midi)
{
    memmove(history + 1, history, (length - 1) * sizeof midi);
    history[0] = midi;
}

/* Whether @provisional_midi is outside the range of the last vibrato cycle. */
static bool is_note_step(const DescantTuner *tuner, float provisional_midi)
{
    constexpr float step_semitones = 0.8f;
    constexpr float octave_semitones = 11;
    float min_distance = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(tuner->recent_midi); i++)
        min_distance = MIN(min_distance, fabsf(provisional_midi - tuner->recent_midi[i]));
    /* An octave jump within a note is more often an estimation error than a sung leap. */
    return min_distance > step_semitones && min_distance < octave_semitones;
}

/* Uses the provisional pitch only at an onset or a step; elsewhere it has too much noise and vibrato. */
static float select_display_midi(DescantTuner *tuner, const DescantAnalysisFrame *frame)
{
    constexpr float min_glide_semitones = 0.25f;
    constexpr float max_glide_semitones = 1.7f;
    constexpr float tolerance_semitones = 0.5f;
    const float provisional_midi = hz_to_midi_or_zero(frame->provisional_f0_hz),
                current_midi = hz_to_midi_or_zero(frame->f0_hz);
    const float center = frame->center_hz > 0 ? hz_to_midi_or_zero(frame->center_hz) : current_midi;
    push_history(tuner->recent_midi, G_N_ELEMENTS(tuner->recent_midi), current_midi);
    tuner->provisional_frames =
        is_note_step(tuner, provisional_midi) ? PROVISIONAL_FRAMES : MAX(tuner->provisional_frames - 1, 0);
    const float target_midi =
        provisional_midi > 0 && (center == 0 || tuner->provisional_frames > 0) ? provisional_midi : center;

    /* Intermediate notes of a fast glide are not displayed. */
    const float change_semitones = fabsf(target_midi - tuner->target_midi);
    const bool is_gliding = tuner->voiced && change_semitones > min_glide_semitones &&
                            change_semitones < max_glide_semitones &&
                            fabsf(target_midi - tuner->midi) > tolerance_semitones;
    tuner->target_midi = target_midi;
    return is_gliding ? tuner->midi : target_midi;
}

void descant_tuner_add_frame(DescantTuner *tuner, const DescantAnalysisFrame *frame)
{
    g_return_if_fail(tuner != nullptr && frame != nullptr);
    constexpr float max_clipped_fraction = 0.004f;
    constexpr float same_note_semitones = 0.6f;
    const int history_length = G_N_ELEMENTS(tuner->stable_midi_history);
    tuner->clipping_frames = frame->clipped_fraction > max_clipped_fraction
                                 ? RESET_TIMEOUT_FRAMES
                                 : MAX(tuner->clipping_frames - 1, 0);
    tuner->clipping = tuner->clipping_frames > 0;

    const float midi = select_display_midi(tuner, frame);
    if (midi > 0) {
        const bool is_same_note = tuner->voiced && fabsf(midi - tuner->mean_midi) < same_note_semitones;
        tuner->stable_frames = is_same_note ? tuner->stable_frames + 1 : 0;
        tuner->mean_midi += (midi - tuner->mean_midi) / (float)MIN(tuner->stable_frames + 1, 30);
        tuner->reported_midi = is_same_note ? tuner->reported_midi : 0;
        tuner->midi = midi;
        tuner->voiced = true;
        tuner->silent_frames = 0;
        tuner->voiced_s = descant_frame_index_to_seconds(frame->index);
        push_history(tuner->stable_midi_history, history_length,
                     tuner->stable_frames >= history_length ? midi : 0);
        return;
    }
    tuner->silent_frames = MIN(tuner->silent_frames + 1, RESET_TIMEOUT_FRAMES);
    if (tuner->silent_frames == RESET_TIMEOUT_FRAMES)
        tuner->unsung_frames = tuner->not_singing = false;
    if (tuner->voiced && tuner->silent_frames >= MAX_GAP_FRAMES) {
        /* The pitch drops during the release, so the display keeps the pitch from just before it. */
        if (tuner->reported_midi > 0)
            tuner->midi = tuner->reported_midi;
        else if (tuner->stable_midi_history[history_length - 1] > 0)
            tuner->midi = tuner->stable_midi_history[history_length - 1];
        memset(tuner->stable_midi_history, 0, sizeof tuner->stable_midi_history);
        tuner->voiced = false;
        tuner->stable_frames = 0;
    }
}

void descant_tuner_add_gated_frame(DescantTuner *tuner, const DescantAnalysisFrame *frame)
{
    g_return_if_fail(tuner != nullptr && frame != nullptr);
    if (frame->f0_hz <= 0)
        return;
    tuner->unsung_frames = frame->sung ? 0 : MIN(tuner->unsung_frames + 1, UNSUNG_FRAMES);
    tuner->not_singing = tuner->unsung_frames == UNSUNG_FRAMES;
}

void descant_tuner_add_note(DescantTuner *tuner, const DescantSungNote *note)
{
    g_return_if_fail(tuner != nullptr && note != nullptr);
    constexpr double max_release_s = 0.3;
    constexpr float same_note_semitones = 1;
    if (tuner->voiced_s > note->end_s + max_release_s &&
        fabsf(tuner->midi - note->midi) > same_note_semitones)
        return;
    if (!tuner->voiced)
        tuner->midi = note->midi;
    else if (tuner->voiced_s - descant_frame_index_to_seconds(tuner->stable_frames) < note->end_s)
        tuner->reported_midi = note->midi;
}
