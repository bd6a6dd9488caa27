/* The features of Khine, Nwe and Li, "Singing voice detection in pop songs using co-training algorithm": from
 * a 20 ms Hamming frame every 7 ms, 13 cepstral coefficients and their deltas through each of three filter
 * banks. */
#pragma once

#include "analysis/detect/hmm.h"
#include "dsp/filter_bank.h"

typedef enum {
    DESCANT_FEATURE_VIBRATO,  /* five sub-bands of a trapezoid around each of 96 semitones */
    DESCANT_FEATURE_HARMONIC, /* half a semitone on each side of the same 96 semitones */
    DESCANT_FEATURE_MEL,
    DESCANT_FEATURE_TIMBRE, /* vibrato and harmonic features concatenated; has no filter bank */
} DescantFeature;

constexpr int DESCANT_CEPSTRAL_BANK_COUNT = DESCANT_FEATURE_TIMBRE;
constexpr int DESCANT_CEPSTRAL_HOP_SAMPLES = 336;
constexpr int DESCANT_CEPSTRUM_LENGTH = 13;
constexpr int DESCANT_FEATURE_LENGTH = 2 * DESCANT_CEPSTRUM_LENGTH;
constexpr int DESCANT_CEPSTRAL_ROW_LENGTH = DESCANT_CEPSTRAL_BANK_COUNT * DESCANT_FEATURE_LENGTH;

size_t descant_feature_get_dimensions(DescantFeature feature);

/* Returns: (transfer full) (element-type DescantFilter): in ascending frequency order. */
[[nodiscard]] GArray *descant_feature_create_filters(DescantFeature feature);

/* Returns a view of the @feature columns in @frame_count frames of @rows, starting at @first_frame. */
DescantSequence descant_feature_get_sequence(const GArray *rows, DescantFeature feature, size_t first_frame,
                                             size_t frame_count);

/* Accumulates the mean and the standard deviation of each dimension. Initialize it to zero. */
typedef struct {
    double count, sums[DESCANT_HMM_MAX_DIMENSIONS], square_sums[DESCANT_HMM_MAX_DIMENSIONS];
} DescantFeatureMoments;

void descant_feature_moments_add(DescantFeatureMoments *moments, const float *values, size_t dimensions);
float descant_feature_moments_get_mean(const DescantFeatureMoments *moments, size_t dimension);
/* The result is positive, also for constant values. */
float descant_feature_moments_get_deviation(const DescantFeatureMoments *moments, size_t dimension);

/* Returns: (transfer full): the @feature columns of the first @frame_count @rows, without padding, normalized
 * to zero mean and unit variance over the frames that are not silent. */
[[nodiscard]] float *descant_feature_dup_normalized(const GArray *rows, DescantFeature feature,
                                                    size_t frame_count);

/* Returns the index of the frame whose hop contains @time_s. */
size_t descant_seconds_to_cepstral_frame(double time_s);

typedef struct DescantCepstra DescantCepstra;

/* Returns: (transfer full) */
[[nodiscard]] DescantCepstra *descant_cepstra_new(void);
/* Computes only the mel columns, which need no zero-padded frames, and leaves the others zero. Returns:
 * (transfer full) */
[[nodiscard]] DescantCepstra *descant_cepstra_new_mel_only(void);
void descant_cepstra_free(DescantCepstra *cepstra);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantCepstra, descant_cepstra_free)

void descant_cepstra_push(DescantCepstra *cepstra, const float *samples, size_t count);
void descant_cepstra_finish(DescantCepstra *cepstra);

/* One element of DESCANT_CEPSTRAL_ROW_LENGTH floats per frame. The deltas of the last row are incomplete
 * until the next frame arrives; the caller may remove any earlier row. Returns: (transfer none) */
GArray *descant_cepstra_get_rows(DescantCepstra *cepstra);
