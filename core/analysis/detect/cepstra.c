#include "analysis/detect/cepstra.h"

#include "dsp/framer.h"
#include "dsp/units.h"
#include "dsp/vector.h"

constexpr int NOTE_COUNT = 96;
constexpr int LOWEST_MIDI = 36; /* eight octaves from C2 end near 16 kHz */
constexpr int SUB_BAND_COUNT = 5;
constexpr int MEL_FILTER_COUNT = 32;
constexpr int CEPSTRUM_LENGTH = DESCANT_CEPSTRUM_LENGTH;
constexpr int BATCH_FRAMES = 12;

/* Both retain the bins up to 17.3 kHz. */
static const DescantFraming padded_framing = {960, 4096, DESCANT_CEPSTRAL_HOP_SAMPLES, DESCANT_WINDOW_HAMMING,
                                              1480};
static const DescantFraming mel_framing = {960, 1024, DESCANT_CEPSTRAL_HOP_SAMPLES, DESCANT_WINDOW_HAMMING,
                                           370};

typedef struct {
    size_t filter_count;
    DescantFilterBank *filters;
    float *dct_matrix; /* DESCANT_LANES coefficients per filter */
} CepstralBank;

struct DescantCepstra {
    DescantFramer *framer;
    size_t bin_count;
    DescantFeature first_feature; /* the earlier banks are unset */
    CepstralBank banks[DESCANT_CEPSTRAL_BANK_COUNT];
    GArray *rows;
};

size_t descant_feature_get_dimensions(DescantFeature feature)
{
    return feature == DESCANT_FEATURE_TIMBRE ? 2 * DESCANT_FEATURE_LENGTH : DESCANT_FEATURE_LENGTH;
}

static float *get_row(const GArray *rows, size_t frame)
{
    return (float *)(void *)rows->data + frame * DESCANT_CEPSTRAL_ROW_LENGTH;
}

DescantSequence descant_feature_get_sequence(const GArray *rows, DescantFeature feature, size_t first_frame,
                                             size_t frame_count)
{
    const size_t column = feature == DESCANT_FEATURE_TIMBRE ? 0 : feature * DESCANT_FEATURE_LENGTH;
    return (DescantSequence){get_row(rows, first_frame) + column, DESCANT_CEPSTRAL_ROW_LENGTH, frame_count};
}

void descant_feature_moments_add(DescantFeatureMoments *moments, const float *values, size_t dimensions)
{
    g_return_if_fail(dimensions <= DESCANT_HMM_MAX_DIMENSIONS);
    moments->count++;
    for (size_t d = 0; d < dimensions; d++) {
        moments->sums[d] += values[d];
        moments->square_sums[d] += (double)values[d] * values[d];
    }
}

float descant_feature_moments_get_mean(const DescantFeatureMoments *moments, size_t dimension)
{
    return (float)(moments->sums[dimension] / MAX(moments->count, 1));
}

float descant_feature_moments_get_deviation(const DescantFeatureMoments *moments, size_t dimension)
{
    constexpr double min_variance = 1e-4;
    const double count = MAX(moments->count, 1), mean = moments->sums[dimension] / count;
    return (float)sqrt(fmax(moments->square_sums[dimension] / count - mean * mean, min_variance));
}

static float get_level_db(const GArray *rows, size_t frame)
{
    return descant_feature_get_sequence(rows, DESCANT_FEATURE_MEL, frame, 1).values[0];
}

float *descant_feature_dup_normalized(const GArray *rows, DescantFeature feature, size_t frame_count)
{
    g_return_val_if_fail(rows != nullptr && frame_count > 0 && frame_count <= rows->len, nullptr);
    constexpr float dynamic_range_db = 40; /* below the mean power; quieter frames count as silent */
    double power = 0;
    for (size_t frame = 0; frame < frame_count; frame++)
        power += descant_db_to_gain(2 * get_level_db(rows, frame));
    const double min_level_db = 10 * log10(power / (double)frame_count) - dynamic_range_db;

    const size_t dimensions = descant_feature_get_dimensions(feature);
    const DescantSequence sequence = descant_feature_get_sequence(rows, feature, 0, frame_count);
    DescantFeatureMoments moments = {};
    for (size_t frame = 0; frame < frame_count; frame++)
        if (get_level_db(rows, frame) > min_level_db)
            descant_feature_moments_add(&moments, sequence.values + frame * sequence.stride, dimensions);
    float means[DESCANT_HMM_MAX_DIMENSIONS], deviations[DESCANT_HMM_MAX_DIMENSIONS];
    for (size_t d = 0; d < dimensions; d++) {
        means[d] = descant_feature_moments_get_mean(&moments, d);
        deviations[d] = descant_feature_moments_get_deviation(&moments, d);
    }
    float *values = g_new(float, (frame_count * dimensions));
    for (size_t frame = 0; frame < frame_count; frame++)
        for (size_t d = 0; d < dimensions; d++)
            values[frame * dimensions + d] =
                (sequence.values[frame * sequence.stride + d] - means[d]) / deviations[d];
    return values;
}

size_t descant_seconds_to_cepstral_frame(double time_s)
{
    return descant_seconds_to_samples(time_s) / DESCANT_CEPSTRAL_HOP_SAMPLES;
}

static DescantTrapezoid make_note_trapezoid(int note, double top_semitones, double base_semitones)
{
    const double midi = LOWEST_MIDI + note;
    return (DescantTrapezoid){
        (float)descant_midi_to_hz(midi - base_semitones), (float)descant_midi_to_hz(midi - top_semitones),
        (float)descant_midi_to_hz(midi + top_semitones), (float)descant_midi_to_hz(midi + base_semitones)};
}

static float compute_mel_edge_hz(int edge)
{
    constexpr float knee_hz = 700;
    constexpr float max_hz = 16000;
    return knee_hz * (powf(1 + max_hz / knee_hz, (float)edge / (MEL_FILTER_COUNT + 1)) - 1);
}

static DescantFilter make_filter(DescantFeature feature, int index)
{
    if (feature == DESCANT_FEATURE_MEL)
        return descant_trapezoid_to_filter(
            (DescantTrapezoid){compute_mel_edge_hz(index), compute_mel_edge_hz(index + 1),
                               compute_mel_edge_hz(index + 1), compute_mel_edge_hz(index + 2)});
    if (feature == DESCANT_FEATURE_HARMONIC)
        return descant_trapezoid_to_filter(make_note_trapezoid(index, 0, 0.5));
    const DescantTrapezoid shape = make_note_trapezoid(index / SUB_BAND_COUNT, 0.5, 1.5);
    const float width_hz = (shape.high_hz - shape.low_hz) / SUB_BAND_COUNT;
    const float from_hz = shape.low_hz + width_hz * (float)(index % SUB_BAND_COUNT);
    return (DescantFilter){shape, from_hz, from_hz + width_hz};
}

GArray *descant_feature_create_filters(DescantFeature feature)
{
    static const int filter_counts[DESCANT_CEPSTRAL_BANK_COUNT] = {NOTE_COUNT * SUB_BAND_COUNT, NOTE_COUNT,
                                                                   MEL_FILTER_COUNT};
    GArray *filters = g_array_new(FALSE, FALSE, sizeof(DescantFilter));
    for (int i = 0; i < filter_counts[feature]; i++) {
        const DescantFilter filter = make_filter(feature, i);
        g_array_append_val(filters, filter);
    }
    return filters;
}

static CepstralBank make_bank(DescantFeature feature, const DescantFraming *framing)
{
    g_autoptr(GArray) filters = descant_feature_create_filters(feature);
    const size_t count = filters->len;
    const CepstralBank bank = {count,
                               descant_filter_bank_new(&g_array_index(filters, DescantFilter, 0), count,
                                                       framing->bin_count,
                                                       (float)DESCANT_RATE_HZ / (float)framing->fft_size),
                               g_new0(float, (count * DESCANT_LANES))};
    /* Scaled so that the first coefficient is the mean level in dB for any filter count. */
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < CEPSTRUM_LENGTH; k++)
            bank.dct_matrix[i * DESCANT_LANES + k] =
                (float)(cos(G_PI * (double)k * ((double)i + 0.5) / (double)count) / (double)count);
    return bank;
}

static void compute_cepstra(const CepstralBank *bank, const float *bins, size_t frame_count,
                            float *first_cepstrum)
{
    float levels_db[BATCH_FRAMES * NOTE_COUNT * SUB_BAND_COUNT], cepstra[BATCH_FRAMES][DESCANT_LANES] = {};
    descant_filter_bank_run(bank->filters, bins, frame_count, levels_db);
    descant_powers_to_db(levels_db, levels_db, frame_count * bank->filter_count);
    descant_multiply_add((float *)cepstra, (DescantStridedMatrix){levels_db, bank->filter_count, 1},
                         bank->dct_matrix, frame_count, bank->filter_count, DESCANT_LANES);
    for (size_t frame = 0; frame < frame_count; frame++)
        memcpy(first_cepstrum + frame * DESCANT_CEPSTRAL_ROW_LENGTH, cepstra[frame],
               CEPSTRUM_LENGTH * sizeof(float));
}

/* A delta is half the difference of the two adjacent frames, so each frame-to-frame difference contributes
 * to two deltas. */
static void accumulate_deltas(float *previous_row, float *next_row)
{
    for (size_t first = 0; first < DESCANT_CEPSTRAL_ROW_LENGTH; first += DESCANT_FEATURE_LENGTH) {
        for (size_t k = first; k < first + CEPSTRUM_LENGTH; k++) {
            next_row[CEPSTRUM_LENGTH + k] = (next_row[k] - previous_row[k]) / 2;
            previous_row[CEPSTRUM_LENGTH + k] += next_row[CEPSTRUM_LENGTH + k];
        }
    }
}

static void on_frames(void *data, const float *bins, size_t frame_count)
{
    const DescantCepstra *cepstra = data;
    const size_t first_frame = cepstra->rows->len;
    g_array_set_size(cepstra->rows, (guint)(first_frame + frame_count));
    for (size_t offset = 0; offset < frame_count; offset += BATCH_FRAMES)
        for (size_t i = cepstra->first_feature; i < DESCANT_CEPSTRAL_BANK_COUNT; i++)
            compute_cepstra(&cepstra->banks[i], bins + offset * cepstra->bin_count,
                            MIN(BATCH_FRAMES, frame_count - offset),
                            get_row(cepstra->rows, first_frame + offset) + i * DESCANT_FEATURE_LENGTH);
    for (size_t frame = MAX(first_frame, 1); frame < first_frame + frame_count; frame++)
        accumulate_deltas(get_row(cepstra->rows, frame - 1), get_row(cepstra->rows, frame));
}

static DescantCepstra *create_cepstra(const DescantFraming *framing, DescantFeature first_feature)
{
    DescantCepstra *cepstra = g_new(DescantCepstra, 1);
    cepstra->framer = descant_framer_new(framing, on_frames, cepstra);
    cepstra->bin_count = framing->bin_count;
    cepstra->first_feature = first_feature;
    for (DescantFeature feature = first_feature; feature < DESCANT_FEATURE_TIMBRE; feature++)
        cepstra->banks[feature] = make_bank(feature, framing);
    cepstra->rows = g_array_new(FALSE, TRUE, DESCANT_CEPSTRAL_ROW_LENGTH * sizeof(float));
    return cepstra;
}

DescantCepstra *descant_cepstra_new(void)
{
    return create_cepstra(&padded_framing, DESCANT_FEATURE_VIBRATO);
}

DescantCepstra *descant_cepstra_new_mel_only(void)
{
    return create_cepstra(&mel_framing, DESCANT_FEATURE_MEL);
}

void descant_cepstra_free(DescantCepstra *cepstra)
{
    descant_framer_free(cepstra->framer);
    for (size_t i = cepstra->first_feature; i < DESCANT_CEPSTRAL_BANK_COUNT; i++) {
        descant_filter_bank_free(cepstra->banks[i].filters);
        g_free(cepstra->banks[i].dct_matrix);
    }
    g_array_unref(cepstra->rows);
    g_free(cepstra);
}

void descant_cepstra_push(DescantCepstra *cepstra, const float *samples, size_t count)
{
    g_return_if_fail(cepstra != nullptr);
    descant_framer_push(cepstra->framer, samples, count);
}

void descant_cepstra_finish(DescantCepstra *cepstra)
{
    g_return_if_fail(cepstra != nullptr);
    descant_framer_finish(cepstra->framer);
}

GArray *descant_cepstra_get_rows(DescantCepstra *cepstra)
{
    g_return_val_if_fail(cepstra != nullptr, nullptr);
    return cepstra->rows;
}
