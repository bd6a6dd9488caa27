/* The augmentation pipeline of every model: interference, reverberation, noise and microphone response, in
 * that order. A policy holds one model's parameters; a stage with zero probability is skipped. */
#pragma once

#include "dsp/random.h"
#include "dsp/samples.h"

/* Levels are sampled uniformly from it; durations and frequencies log-uniformly. */
typedef struct {
    float min, max;
} DescantParameterRange;

/* Samples stored audio. A source with a nullptr @sample is empty. */
typedef struct {
    const GArray *(*sample)(const void *data, DescantRandom *random); /* (nullable) (transfer none) */
    const void *data;
} DescantAudioSource;

/* Borrows @arrays (nullable) (element-type GArray), and samples its elements uniformly. */
DescantAudioSource descant_audio_source_from_arrays(const GPtrArray *arrays);

typedef struct {
    DescantAudioSource room_responses, noises;
} DescantAugmentationSources;

/* A recording from the source of noises, which reverberates with the signal. */
typedef struct {
    float probability;
    DescantParameterRange snr_db;
} DescantInterferencePolicy;

typedef struct {
    float probability;
    float stored_probability;       /* of a response from the source instead of a synthesized one */
    DescantParameterRange reverb_s; /* of a synthesized response */
    DescantParameterRange wet_db;
    float near_probability; /* of sampling @near_wet_db instead of @wet_db */
    DescantParameterRange near_wet_db;
} DescantReverbPolicy;

/* A recording from the source, otherwise mains hum, otherwise low-pass filtered white noise. */
typedef struct {
    float probability;
    DescantParameterRange snr_db; /* of the filtered noise; recordings and hum are 5 and 3 dB quieter */
    float stored_probability, hum_probability;
    DescantParameterRange corner_hz;
} DescantNoisePolicy;

typedef struct {
    float equalizer_probability, equalizer_deviation_db;
    float high_pass_probability;
    DescantParameterRange high_pass_hz;
    float telephone_probability; /* of a steep low-pass filter at 3.6 kHz */
} DescantMicrophonePolicy;

typedef struct {
    DescantInterferencePolicy interference;
    DescantReverbPolicy reverb;
    DescantNoisePolicy noise;
    DescantMicrophonePolicy microphone;
} DescantAugmentationPolicy;

/* Modifies @samples (element-type float) in place. @sources: (nullable) */
void descant_augment_samples(GArray *samples, const DescantAugmentationPolicy *policy,
                             const DescantAugmentationSources *sources, DescantRandom *random);
