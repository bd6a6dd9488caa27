#include "train/classifiers/study_clips.h"

#include "audio/decoder.h"
#include "dsp/vector.h"
#include "music/note_names.h"
#include "train/classifiers/clip_frames.h"
#include "train/data/folds.h"

constexpr int MAX_CLIP_S = 12;
constexpr int CLIPS_PER_PERSON = 8;
constexpr int FRAME_SAMPLES = DESCANT_CLASSIFIER_FRAME_HOPS * DESCANT_HOP_SAMPLES;
constexpr int BINS_TO_20_KHZ = 20000 / DESCANT_BIN_HZ + 1;
constexpr int WIDE_BAND_RATE_HZ = 32000;

constexpr int NO_FLOOR_DB = -130;

DescantFrequencyAxis descant_get_study_axis(DescantFeatureSet features, bool for_scale)
{
    if (features == DESCANT_FEATURES_PAPER)
        return (DescantFrequencyAxis){53.5f, 24, 208};
    return for_scale ? DESCANT_SCALE_AXIS : DESCANT_ENVELOPE_AXIS;
}

double descant_get_study_length_fraction(guint length_index)
{
    return (const double[DESCANT_STUDY_LENGTHS]){1, 0.5, 0.2, 0.1}[length_index];
}

typedef struct {
    guint count;
    float powers[DESCANT_STUDY_FRAMES], f0_hz[DESCANT_STUDY_FRAMES];
    float samples[DESCANT_STUDY_FRAMES][FRAME_SAMPLES];
} LoudestFrames;

static void update_loudest_frames(void *data, const DescantAnalysisBuffer *buffer, gint64 frame,
                                  [[maybe_unused]] const float *power)
{
    LoudestFrames *loudest = data;
    const gint64 first_analysis_frame = frame * DESCANT_CLASSIFIER_FRAME_HOPS;
    const float mean_power =
        descant_compute_mean_power(descant_analysis_buffer_get_narrowband(buffer, first_analysis_frame),
                                   DESCANT_CLASSIFIER_FRAME_SAMPLES);
    guint min_index = 0;
    for (guint i = 1; i < DESCANT_STUDY_FRAMES; i++)
        min_index = loudest->powers[i] < loudest->powers[min_index] ? i : min_index;
    if (mean_power <= loudest->powers[min_index])
        return;
    loudest->count += loudest->powers[min_index] == 0;
    loudest->powers[min_index] = mean_power;
    loudest->f0_hz[min_index] = descant_classifier_frame_compute_f0_hz(buffer, frame);
    memcpy(loudest->samples[min_index], descant_analysis_buffer_get_wideband(buffer, first_analysis_frame),
           sizeof *loudest->samples);
}

/* Returns the feature vector of @frame; allocates all vectors when @frame is 0. */
static float *get_feature_vector(float **feature_vectors, guint frame, DescantFrequencyAxis axis)
{
    if (frame == 0)
        *feature_vectors = g_new0(float, DESCANT_STUDY_FRAMES *axis.column_count);
    return *feature_vectors + frame * axis.column_count;
}

/* The corpus has no note labels, so each frame is transposed to every degree, keeping its offset from the
 * nearest semitone. Scaling the axis does this without resampling. */
static void extract_degree_features(DescantStudyClip *clip, guint frame, const float *power, float f0_hz)
{
    const int tonic_midi = clip->gender == 0 ? 48 : 60;
    const double sung_midi = round(descant_hz_to_midi(f0_hz));
    for (guint degree = 0; degree < DESCANT_SCALE_DEGREES; degree++) {
        const float tonic_hz =
            (float)descant_midi_to_hz(sung_midi - descant_major_degree_to_semitones(degree));
        DescantFrequencyAxis axis = descant_get_study_axis(DESCANT_FEATURES_PAPER, true);
        axis.low_hz *= tonic_hz / (float)descant_midi_to_hz(tonic_midi);
        descant_extract_bin_features(
            power, BINS_TO_20_KHZ, axis, NO_FLOOR_DB,
            get_feature_vector(&clip->scale_feature_vectors[DESCANT_FEATURES_PAPER][degree], frame, axis));
        descant_extract_scale_features(
            power, f0_hz, tonic_hz,
            get_feature_vector(&clip->scale_feature_vectors[DESCANT_FEATURES_ENVELOPE][degree], frame,
                               DESCANT_SCALE_AXIS));
    }
}

static void analyze_clip(void *data, size_t index, GArray *samples)
{
    DescantStudyClip *clip = &g_array_index((GArray *)data, DescantStudyClip, index);
    g_autofree LoudestFrames *loudest = g_new0(LoudestFrames, 1);
    descant_visit_frames(samples, DESCANT_STAGE_PITCH, update_loudest_frames, loudest);
    if (loudest->count < DESCANT_STUDY_FRAMES)
        return;
    g_autoptr(DescantSource) decoder = descant_decoder_open(clip->row->path, nullptr);
    clip->wide_band = decoder && descant_decoder_get_rate_hz(decoder) >= WIDE_BAND_RATE_HZ;

    const DescantFrequencyAxis raw_axis = descant_get_study_axis(DESCANT_FEATURES_PAPER, false);
    for (guint length_index = 0; length_index < DESCANT_STUDY_LENGTHS; length_index++) {
        const size_t sample_count =
            (size_t)lround(FRAME_SAMPLES * descant_get_study_length_fraction(length_index));
        g_autoptr(DescantFft) fft = descant_fft_new(sample_count, FRAME_SAMPLES, DESCANT_WINDOW_HANN);
        for (guint frame = 0; frame < DESCANT_STUDY_FRAMES; frame++) {
            float power[FRAME_SAMPLES / 2 + 1];
            DescantHarmonics harmonics;
            descant_fft_compute_power(fft, loudest->samples[frame] + (FRAME_SAMPLES - sample_count) / 2,
                                      power);
            descant_extract_bin_features(
                power, BINS_TO_20_KHZ, raw_axis, NO_FLOOR_DB,
                get_feature_vector(&clip->feature_vectors[DESCANT_FEATURES_PAPER][length_index], frame,
                                   raw_axis));
            descant_harmonics_measure(power, DESCANT_CLASSIFIER_FRAME_BINS, loudest->f0_hz[frame],
                                      &harmonics);
            descant_extract_envelope_features(
                &harmonics, DESCANT_ENVELOPE_AXIS,
                get_feature_vector(&clip->feature_vectors[DESCANT_FEATURES_ENVELOPE][length_index], frame,
                                   DESCANT_ENVELOPE_AXIS));
            if (length_index == 0 && clip->singer == 0 && clip->gender != DESCANT_UNLABELED)
                extract_degree_features(clip, frame, power, loudest->f0_hz[frame]);
        }
    }
}

static void clip_clear(void *data)
{
    DescantStudyClip *clip = data;
    for (DescantFeatureSet features = 0; features < DESCANT_FEATURES_COUNT; features++) {
        for (guint length_index = 0; length_index < DESCANT_STUDY_LENGTHS; length_index++)
            g_free(clip->feature_vectors[features][length_index]);
        for (guint degree = 0; degree < DESCANT_SCALE_DEGREES; degree++)
            g_free(clip->scale_feature_vectors[features][degree]);
    }
}

static int parse_label(const char *cell, const char *label_0, const char *label_1)
{
    return g_ascii_strcasecmp(cell, label_0) == 0   ? 0
           : g_ascii_strcasecmp(cell, label_1) == 0 ? 1
                                                    : DESCANT_UNLABELED;
}

static float parse_rating(const char *cell)
{
    g_autofree char *normalized = g_strdelimit(g_strdup(cell), ",", '.');
    char *end;
    const float rating = (float)g_ascii_strtod(normalized, &end);
    return end > normalized && !*end && fabsf(rating) < 1e6f ? rating : NAN;
}

GArray *descant_study_clips_load(const GPtrArray *corpus, const char *use, const DescantProgress *progress,
                                 GError **error)
{
    g_return_val_if_fail(corpus != nullptr, nullptr);
    g_autoptr(GArray) clips = g_array_new(FALSE, FALSE, sizeof(DescantStudyClip));
    g_array_set_clear_func(clips, clip_clear);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < corpus->len; i++) {
        DescantCorpusRow *row = corpus->pdata[i];
        const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, row->person));
        const bool is_voice = !*row->kind || g_str_equal(row->kind, "voice");
        if (!is_voice || !*row->person || count == CLIPS_PER_PERSON || (use && !g_str_equal(row->use, use)))
            continue;
        g_hash_table_insert(counts, row->person, GUINT_TO_POINTER(count + 1));
        const DescantStudyClip clip = {row, parse_label(row->gender, "male", "female"),
                                       parse_label(row->singer, "trained", "untrained"),
                                       .rating = parse_rating(row->rating)};
        g_array_append_val(clips, clip);
        g_ptr_array_add(rows, row);
    }
    if (!descant_corpus_visit(rows, MAX_CLIP_S, analyze_clip, clips, progress, error))
        return nullptr;

    g_autoptr(DescantFoldAssigner) assigner = descant_fold_assigner_new(DESCANT_STUDY_FOLDS);
    for (guint i = clips->len; i-- > 0;) {
        DescantStudyClip *clip = &g_array_index(clips, DescantStudyClip, i);
        if (clip->feature_vectors[0][0])
            clip->fold = descant_fold_assigner_get_fold(assigner, clip->row->person,
                                                        (guint)(3 * (clip->gender + 1) + clip->singer + 1));
        else
            g_array_remove_index(clips, i);
    }
    return g_steal_pointer(&clips);
}
