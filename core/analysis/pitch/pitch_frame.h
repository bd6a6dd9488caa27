/* The pitch tracker's data for one 10 ms frame: two spectra and their pitch candidates. */
#pragma once

#include "analysis/analysis_buffer.h"
#include "dsp/fft.h"

/* E1 to G7, with a margin for vibrato. */
constexpr float DESCANT_MIN_PITCH_HZ = 38.0f;
constexpr float DESCANT_MAX_PITCH_HZ = 3350.0f;

constexpr int DESCANT_PITCH_CANDIDATES = 6;
constexpr int DESCANT_PITCH_EMBEDDING_SIZE = 32;
/* The 64 ms window resolves the harmonics of E1; the 32 ms window tracks fast changes. Both spectra
 * end at 5 kHz. */
constexpr int DESCANT_LONG_WINDOW_BINS = 640;
constexpr int DESCANT_SHORT_WINDOW_BINS = 320;
/* The short window is centered this many frames later, within the same lookahead. */
constexpr int DESCANT_SHORT_WINDOW_LEAD_FRAMES = 2;
/* The context network evaluates a frame once this many later frames are available. */
constexpr int DESCANT_PITCH_LAG_FRAMES = 2;
constexpr int DESCANT_PITCH_HISTORY_FRAMES = 30;

constexpr float DESCANT_LONG_WINDOW_BIN_HZ = 5000.0f / DESCANT_LONG_WINDOW_BINS;

/* The log-frequency axis starts an octave below the lowest candidate and covers the spectra. */
constexpr float DESCANT_LOG_AXIS_START_HZ = 18.0f;
constexpr int DESCANT_LOG_AXIS_STEPS_PER_OCTAVE = 60;
constexpr int DESCANT_LOG_AXIS_STEPS = 496;

typedef struct {
    float octaves;                         /* the pitch, as log2 of Hz */
    float salience;                        /* harmonic magnitudes minus those between the harmonics */
    float probability;                     /* that the candidate is the voice, given this frame's spectra */
    float forward_probability;             /* the same, summed over all paths up to this frame */
    float periodicity, refinement_octaves; /* 0 for a candidate too unlikely to be refined */
} DescantPitchCandidate;

typedef struct {
    bool silent;
    /* Levels are log10 of amplitude (units of 20 dB), a suitable scale for network inputs. */
    float short_window_level;
    float recent_peak, recent_floor; /* of the level, with slow decay */
    float max_decay; /* the largest recent decrease in level over 60 ms; small in reverberation */
    /* Running means, weighted by the voice probability. They describe the singer and the acoustics. */
    float voice_level, voice_octaves, voice_periodicity;
    float voice_embedding[DESCANT_PITCH_EMBEDDING_SIZE];
    float voice_weight;                                       /* accumulated weight of those means, 0 to 1 */
    float unvoiced_probability, unvoiced_forward_probability; /* that no candidate is the voice */
    DescantPitchCandidate candidates[DESCANT_PITCH_CANDIDATES];
    float smoothed_probabilities[DESCANT_PITCH_CANDIDATES]; /* forward-backward probabilities, using
                                                               DESCANT_PITCH_LAG_FRAMES later frames */
    float embeddings[DESCANT_PITCH_CANDIDATES]
                    [DESCANT_PITCH_EMBEDDING_SIZE]; /* the candidate network's last hidden layer */
    /* Square roots of amplitudes. The last bin of each is 0 and represents all higher frequencies. */
    float long_window[DESCANT_LONG_WINDOW_BINS], short_window[DESCANT_SHORT_WINDOW_BINS];
    float background[DESCANT_LONG_WINDOW_BINS]; /* the stationary part of @long_window: noise or a drone */
    float log_axis[DESCANT_LOG_AXIS_STEPS];     /* @short_window, resampled to the log-frequency axis */
} DescantPitchFrame;

/* Ring buffer of the frames of a batch and its history. */
typedef struct {
    DescantPitchFrame *frames; /* (owned) */
    size_t count;
} DescantPitchHistory;

static inline DescantPitchFrame *descant_pitch_history_get_frame(const DescantPitchHistory *history,
                                                                 gint64 index)
{
    return &history->frames[(size_t)(index + 2 * DESCANT_PITCH_HISTORY_FRAMES) % history->count];
}

/* Returns the frame that stores the short-window spectrum centered on frame @index. */
static inline const DescantPitchFrame *
descant_pitch_history_get_short_window_frame(const DescantPitchHistory *history, gint64 index)
{
    return descant_pitch_history_get_frame(history, index - DESCANT_SHORT_WINDOW_LEAD_FRAMES);
}

/* Per-thread FFTs. */
typedef struct {
    DescantFft *long_window, *short_window; /* (owned) */
} DescantPitchTransforms;

DescantPitchTransforms descant_pitch_transforms_new(void);
void descant_pitch_transforms_clear(DescantPitchTransforms *transforms);

/* Sets the spectra and level of @frame, which is centered on @center in the narrowband signal. */
void descant_pitch_frame_measure(DescantPitchFrame *frame, const DescantPitchTransforms *transforms,
                                 const float *center);

/* Finds the candidates of frame @index, in descending order of salience. */
void descant_pitch_frame_find_candidates(const DescantPitchHistory *history, gint64 index);
