#include "analysis/ensemble/ensemble_candidates.h"

#include "analysis/ensemble/drift.h"
#include "dsp/vector.h"

constexpr int PARTIALS = DESCANT_ENSEMBLE_ESTIMATES;
constexpr int TRACKED_PARTIALS = 8;
constexpr int CENTS_PER_CELL = 100 / DESCANT_CELLS_PER_SEMITONE;
constexpr int STATIONARITY_FRAMES = 2;
constexpr int MIXTURE_CANDIDATES = 20;

/* A signal below min_reference_db is not normalized up to singing level; a frame below min_peak_db is
 * skipped. */
constexpr float min_reference_db = -62;
constexpr float min_peak_db = -88;

/* In cells: harmonics 1 to 12. */
static const float harmonic_cells[PARTIALS] = {0,        60,  95.098f,  120,      139.316f, 155.098f,
                                               168.441f, 180, 190.196f, 199.316f, 207.566f, 215.098f};
/* Offsets at which a lower voice has partials if the candidate is only its harmonic: 1/5, 1/4, 1/3, 1/2,
 * 2/3, 3/4, 4/5, 5/6, 6/7, 8/7, 7/6, 6/5, 5/4, 4/3, 3/2, 5/3, 5/2 and 7/2 of the pitch. */
static const int subharmonic_cells[] = {-139, -120, -95, -60, -35, -25, -19, -16, -13,
                                        11,   13,   16,  19,  25,  35,  44,  79,  108};
/* Exact offsets of 1/2, 3/2, 5/2, 2/3 and 4/3: a harmonic keeps these ratios exactly, and another singer
 * does not. */
static const float exact_ratio_cells[] = {-60, 35.098f, 79.316f, -35.098f, 24.902f};
static const int competitor_cells[] = {-168, -155, -139, -120, -95, -60, -35, -25, -10,
                                       -5,   -3,   3,    5,    10,  35,  60,  95};
static const int level_frames[] = {-8, -4, -2, 2, 5};
static const int context_frames[] = {-16, -12, -9, -6, -4, -3, -2, -1, 1, 2, 3, 5, 7};
static const int glide_frames[] = {-4, -2, -1, 1, 2, 4};

typedef struct {
    float cell; /* 0 if there is no peak */
    float priority_db, nonstationarity;
} Peak;

typedef struct {
    const DescantEnsembleSpectrum *const *spectra; /* indexed by offset from the current frame */
    float reference_db, max_salience;
    DescantTuningSum stationary_tuning, nonstationary_tuning;
    Peak peaks[DESCANT_CELLS];
} FeatureContext;

/* Keeps the best peak of each cell, and accumulates the tuning of the stationary and nonstationary peaks.
 * A voice's peak has priority over a slightly stronger piano peak. */
DESCANT_INLINE void find_peaks(FeatureContext *context)
{
    const DescantEnsembleSpectrum *current = context->spectra[0];
    const float *db = current->mixture.bin_db, floor_db = current->peak_db - 65, tuning_range_db = 30;
    const float first_bin_cell =
        (float)descant_hz_to_midi(DESCANT_ENSEMBLE_BIN_HZ) * DESCANT_CELLS_PER_SEMITONE;
    short bins[DESCANT_ENSEMBLE_BINS / 2 + 1];
    size_t count = 0;
    for (short bin = 10; bin < DESCANT_ENSEMBLE_BINS - 1; bin++) {
        bins[count] = bin;
        count += (db[bin] > db[bin - 1]) & (db[bin] >= db[bin + 1]) & (db[bin] > floor_db);
    }
    for (int cell = 0; cell < DESCANT_CELLS; cell++)
        context->peaks[cell] = (Peak){0, 2 * DESCANT_SILENCE_DB, 1};
    for (size_t i = 0; i < count; i++) {
        const int bin = bins[i];
        const float left_difference = db[bin] - db[bin - 1], right_difference = db[bin] - db[bin + 1];
        const float cell =
            first_bin_cell + descant_ratio_to_cells((float)bin + 0.5f * (left_difference - right_difference) /
                                                                     (left_difference + right_difference));
        const float nonstationarity = sqrtf(descant_compute_nonstationarity(
            context->spectra[-STATIONARITY_FRAMES]->bins[bin], current->bins[bin],
            context->spectra[STATIONARITY_FRAMES]->bins[bin]));
        const float priority_db = db[bin] + 3 * descant_approximate_log2(MIN(nonstationarity, 0.7f) + 0.05f);
        Peak *cell_peak = &context->peaks[(int)(cell + 0.5f)];
        if (priority_db > cell_peak->priority_db)
            *cell_peak = (Peak){cell, priority_db, nonstationarity};
        const float level_weight = 1 + (db[bin] - current->peak_db) / tuning_range_db;
        if (level_weight > 0)
            descant_tuning_sum_add(nonstationarity < 0.25f ? &context->stationary_tuning
                                                           : &context->nonstationary_tuning,
                                   cell / DESCANT_CELLS_PER_SEMITONE, level_weight * level_weight);
    }
}

/* Writes the cells of up to @max_count highest peaks of @salience in descending order, skipping those
 * adjacent to one of the @selected_count entries before @cells. Returns the number written. */
static size_t select_peak_cells(const float *salience, int *cells, size_t selected_count, size_t max_count)
{
    size_t count = 0;
    for (int cell = DESCANT_LOWEST_PITCH_CELL; cell <= DESCANT_HIGHEST_PITCH_CELL; cell++) {
        const float *s = salience + cell;
        bool is_candidate =
            (s[0] >= 0.04f) & (s[0] > s[-1]) & (s[0] >= s[1]) & (s[0] > s[-2]) & (s[0] >= s[2]);
        for (size_t i = 1; is_candidate && i <= selected_count; i++)
            is_candidate = ABS(*(cells - i) - cell) > 1;
        if (!is_candidate)
            continue;
        size_t index = count;
        count = MIN(count + 1, max_count);
        for (; index > 0 && salience[cells[index - 1]] < s[0]; index--)
            if (index < count)
                cells[index] = cells[index - 1];
        if (index < count)
            cells[index] = cell;
    }
    return count;
}

static float normalize_level(const FeatureContext *context, float level_db)
{
    return MAX(level_db - context->reference_db, -66) / 15 + 2;
}

static const Peak *find_peak_near(const FeatureContext *context, int cell)
{
    const Peak *best = &context->peaks[cell - 2];
    for (int other = cell - 1; other <= cell + 2; other++)
        best = context->peaks[other].priority_db > best->priority_db ? &context->peaks[other] : best;
    return best;
}

/* Each append_ function writes at @out and returns the new end. */
static float *append_partial_features(const FeatureContext *context, float position,
                                      DescantEnsembleCandidate *candidate, float *out)
{
    const DescantEnsembleSpectrum *current = context->spectra[0];
    const Peak *partial_peaks[PARTIALS];
    float sum = 0, total_weight = 1e-6f;
    for (int h = 0; h < PARTIALS; h++) {
        const float expected_position = position + harmonic_cells[h];
        const int cell = (int)(expected_position + 0.5f);
        const Peak *best = partial_peaks[h] = find_peak_near(context, cell);
        candidate->estimate_cents[h] = best->cell > 0 ? (best->cell - expected_position) * CENTS_PER_CELL : 0;
        const float weight = best->cell > 0 ? MAX(current->mixture.prominence_db[cell], 0) : 0;
        sum += weight * weight * candidate->estimate_cents[h];
        total_weight += weight * weight;

        const float level = normalize_level(context, current->mixture.level_db[cell]);
        *out++ = level;
        *out++ = current->mixture.prominence_db[cell] / 10 - 1;
        for (size_t i = 0; h < TRACKED_PARTIALS && i < G_N_ELEMENTS(level_frames); i++)
            *out++ =
                2 *
                (normalize_level(context, context->spectra[level_frames[i]]->mixture.level_db[cell]) - level);
    }
    for (int h = 0; h < PARTIALS; h++) {
        const float error_cents = candidate->estimate_cents[h] - sum / total_weight;
        *out++ = partial_peaks[h]->cell > 0 ? error_cents / 20 : 0;
        *out++ = partial_peaks[h]->cell > 0 ? sqrtf(fabsf(error_cents)) / 2 - 1.5f : 3;
        *out++ = 0.7f * descant_approximate_log2(partial_peaks[h]->nonstationarity + 0.03f) + 0.5f;
    }
    const float fundamental_position = position + candidate->estimate_cents[0] / CENTS_PER_CELL;
    for (size_t i = 0; i < G_N_ELEMENTS(exact_ratio_cells); i++) {
        const Peak *related_peak = find_peak_near(context, (int)(position + exact_ratio_cells[i] + 0.5f));
        const float error_cents =
            (related_peak->cell - exact_ratio_cells[i] - fundamental_position) * CENTS_PER_CELL;
        *out++ = related_peak->cell > 0 ? sqrtf(fabsf(error_cents)) / 2 - 1.5f : 3;
        *out++ = 0.7f * descant_approximate_log2(related_peak->nonstationarity + 0.03f) + 0.5f;
    }
    return out;
}

static float *append_competitor_features(const FeatureContext *context, int cell, float *out)
{
    const DescantEnsembleSpectrum *current = context->spectra[0];
    for (size_t i = 0; i < G_N_ELEMENTS(subharmonic_cells); i++) {
        *out++ = normalize_level(context, current->mixture.level_db[cell + subharmonic_cells[i]]);
        *out++ = current->mixture.prominence_db[cell + subharmonic_cells[i]] / 10 - 1;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(competitor_cells); i++)
        *out++ = 3 * current->mixture.salience[cell + competitor_cells[i]] / context->max_salience - 1;

    float max_salience_below = 0, max_salience_above = 0;
#pragma omp simd reduction(max : max_salience_below, max_salience_above)
    for (int other = DESCANT_LOWEST_PITCH_CELL; other <= DESCANT_HIGHEST_PITCH_CELL; other++) {
        max_salience_below = MAX(max_salience_below, other < cell - 4 ? current->mixture.salience[other] : 0);
        max_salience_above = MAX(max_salience_above, other > cell + 4 ? current->mixture.salience[other] : 0);
    }
    *out++ = 3 * max_salience_below / context->max_salience - 2;
    *out++ = 3 * max_salience_above / context->max_salience - 2;
    *out++ = 4 * current->mixture.salience[cell] / context->max_salience - 2;
    *out++ = 2 * current->mixture.salience[cell] - 1;
    return out;
}

/* The time course of the pitch salience and the overall level, which separates singing from speech and
 * reverberation. */
static float *append_temporal_features(const FeatureContext *context, int cell, float *out)
{
    const DescantEnsembleSpectrum *current = context->spectra[0];
    for (size_t i = 0; i < G_N_ELEMENTS(context_frames); i++)
        *out++ = 3 * (context->spectra[context_frames[i]]->mixture.salience[cell] -
                      current->mixture.salience[cell]);
    for (size_t i = 0; i < G_N_ELEMENTS(context_frames); i += 2)
        *out++ = 2 * normalize_level(context, context->spectra[context_frames[i]]->peak_db) - 3;
    for (size_t i = 0; i < G_N_ELEMENTS(glide_frames); i++) {
        const float *salience = context->spectra[glide_frames[i]]->mixture.salience + cell;
        int best = 0;
        for (int shift = -6; shift <= 6; shift++)
            best = salience[shift] > salience[best] ? shift : best;
        *out++ = sqrtf((float)ABS(best)) - 1;
    }
    return out;
}

/* Features that separate a voice from a piano that doubles it slightly higher or lower. */
static float *append_source_features(const FeatureContext *context, float position, int cell, float *out)
{
    const DescantEnsembleSpectrum *current = context->spectra[0];
    for (int shift = -4; shift <= 4; shift++) {
        const float neighbor_salience = context->spectra[-2]->voices.salience[cell + shift] +
                                        context->spectra[2]->voices.salience[cell + shift];
        *out++ = 2 * current->voices.salience[cell + shift] + neighbor_salience -
                 4 * current->mixture.salience[cell];
    }
    for (int h = 0; h < 6; h++) {
        const int partial = (int)(position + harmonic_cells[h] + 0.5f);
        const float previous_db = context->spectra[-1]->mixture.level_db[partial],
                    next_db = context->spectra[1]->mixture.level_db[partial];
        *out++ = copysignf(sqrtf(fabsf(next_db - previous_db)), next_db - previous_db);
        *out++ = sqrtf(fabsf(next_db + previous_db - 2 * current->mixture.level_db[partial])) - 1;
        *out++ = (current->voices.level_db[partial] - current->mixture.level_db[partial]) / 5 + 1;
    }
    DescantTuningSum candidate_tuning = {};
    descant_tuning_sum_add(
        &candidate_tuning, position / DESCANT_CELLS_PER_SEMITONE,
        3 / (context->stationary_tuning.weight + context->nonstationary_tuning.weight + 0.1f));
    *out++ =
        candidate_tuning.x * context->stationary_tuning.x + candidate_tuning.y * context->stationary_tuning.y;
    *out++ = candidate_tuning.x * context->nonstationary_tuning.x +
             candidate_tuning.y * context->nonstationary_tuning.y;
    *out++ = candidate_tuning.weight * context->stationary_tuning.weight - 1;
    return out;
}

static void extract_candidate_features(const FeatureContext *context, const float *salience, int cell,
                                       size_t rank, DescantEnsembleCandidate *candidate, float *features)
{
    const float left_difference = salience[cell] - salience[cell - 1],
                right_difference = salience[cell] - salience[cell + 1];
    const float position =
        (float)cell + 0.5f * (left_difference - right_difference) / (left_difference + right_difference);
    candidate->midi = position / DESCANT_CELLS_PER_SEMITONE;
    float *out = append_partial_features(context, position, candidate, features);
    out = append_competitor_features(context, cell, out);
    out = append_temporal_features(context, cell, out);
    out = append_source_features(context, position, cell, out);
    *out++ = (candidate->midi - 60) / 10;
    *out++ = MAX(48 - candidate->midi, 0) / 4;
    *out++ = sqrtf((float)rank) / 1.5f - 2;
    *out++ = 2 * normalize_level(context, context->spectra[0]->peak_db) - 3;
    g_assert(out == features + DESCANT_ENSEMBLE_FEATURES);
    for (size_t k = 0; k < DESCANT_ENSEMBLE_FEATURES; k++)
        features[k] = CLAMP(features[k], -3.9f, 3.9f);
}

__attribute__((flatten)) DESCANT_VECTORIZED void
descant_ensemble_find_candidates(const DescantEnsembleSpectra *spectra, gint64 frame,
                                 DescantEnsembleCandidates *candidates)
{
    const DescantEnsembleSpectrum
        *context_spectra[DESCANT_ENSEMBLE_HISTORY_FRAMES + 1 + DESCANT_ENSEMBLE_LOOKAHEAD_FRAMES];
    FeatureContext context = {.spectra = context_spectra + DESCANT_ENSEMBLE_HISTORY_FRAMES,
                              .reference_db = min_reference_db};
    for (size_t i = 0; i < G_N_ELEMENTS(context_spectra); i++) {
        context_spectra[i] =
            descant_ensemble_spectra_get_frame(spectra, frame - DESCANT_ENSEMBLE_HISTORY_FRAMES + (gint64)i);
        context.reference_db = MAX(context.reference_db, context_spectra[i]->peak_db);
    }
    const DescantEnsembleSpectrum *current = context.spectra[0];
    int cells[DESCANT_ENSEMBLE_CANDIDATES];
    const size_t mixture_count =
        current->peak_db > min_peak_db
            ? select_peak_cells(current->mixture.salience, cells, 0, MIXTURE_CANDIDATES)
            : 0;
    candidates->count = mixture_count;
    candidates->spectrum = current;
    if (mixture_count == 0)
        return;
    /* A voice near a piano note may form a peak only after stationary partials are attenuated. */
    candidates->count += select_peak_cells(current->voices.salience, cells + mixture_count, mixture_count,
                                           DESCANT_ENSEMBLE_CANDIDATES - MIXTURE_CANDIDATES);
    context.max_salience = current->mixture.salience[cells[0]];
    find_peaks(&context);
    for (size_t i = 0; i < candidates->count; i++)
        extract_candidate_features(&context,
                                   i < mixture_count ? current->mixture.salience : current->voices.salience,
                                   cells[i], i < mixture_count ? i : i - mixture_count + MIXTURE_CANDIDATES,
                                   &candidates->items[i], candidates->features[i]);
}

float descant_ensemble_compute_correction_cents(const float *estimate_cents, float *outputs)
{
    descant_apply_softmax(outputs + DESCANT_ENSEMBLE_OUTPUT_WEIGHTS, PARTIALS);
    return descant_compute_dot_product(outputs + DESCANT_ENSEMBLE_OUTPUT_WEIGHTS, estimate_cents, PARTIALS);
}
