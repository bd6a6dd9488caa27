#include "train/classifiers/voice_examples.h"

#include "music/note_names.h"

constexpr int SINGER_SEQUENCES_PER_CLASS = 4000;
constexpr int GENDER_SEQUENCES_PER_CLASS = 8000;
constexpr int CANDIDATE_COUNT = 64;

/* Samples clips in proportion to their weights. */
typedef struct {
    const GArray *clips;
    float *cumulative_weights; /* (owned) */
} ClipSampler;

static void clip_sampler_clear(ClipSampler *sampler)
{
    g_free(sampler->cumulative_weights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClipSampler, clip_sampler_clear)

typedef struct {
    /* Each category's total weight is normalized to its fraction. */
    float category_fractions[DESCANT_VOICE_CATEGORY_COUNT];
    float gender_weights[DESCANT_GENDER_UNKNOWN + 1];
    bool excludes_breathy;
} ClipMix;

static float get_clip_weight(const DescantVoiceClip *clip, const ClipMix *mix)
{
    return mix->excludes_breathy && strstr(clip->row->content, "breathy")
               ? 0
               : clip->weight * mix->gender_weights[clip->gender];
}

static ClipSampler create_clip_sampler(const GArray *clips, const ClipMix *mix)
{
    float category_weights[DESCANT_VOICE_CATEGORY_COUNT] = {}, total = 0;
    for (guint i = 0; i < clips->len; i++) {
        const DescantVoiceClip *clip = &g_array_index(clips, DescantVoiceClip, i);
        category_weights[clip->category] += get_clip_weight(clip, mix);
    }
    const ClipSampler sampler = {clips, g_new(float, clips->len)};
    for (guint i = 0; i < clips->len; i++) {
        const DescantVoiceClip *clip = &g_array_index(clips, DescantVoiceClip, i);
        total += get_clip_weight(clip, mix) * mix->category_fractions[clip->category] /
                 MAX(category_weights[clip->category], FLT_MIN);
        sampler.cumulative_weights[i] = total;
    }
    return sampler;
}

static const DescantVoiceClip *sample_clip(const ClipSampler *sampler, DescantRandom *random)
{
    guint low = 0, high = sampler->clips->len - 1;
    const float threshold = descant_random_draw_uniform(random, 0, sampler->cumulative_weights[high]);
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (sampler->cumulative_weights[middle] > threshold)
            high = middle;
        else
            low = middle + 1;
    }
    return &g_array_index(sampler->clips, DescantVoiceClip, low);
}

/* Each sequence is transposed, keeping its formants, to a pitch sampled from a singing range. Otherwise the
 * models would learn the pitches at which each class happens to be recorded. */
typedef struct {
    float mean_midi, deviation_semitones; /* of the target pitch distribution */
    float max_shift_semitones;
    float shift_penalty; /* per semitone, in log probability */
    float frequency_scale_deviation;
    float frequency_scale_per_semitone; /* most singers' larynx rises with pitch */
    float tilt_db_per_semitone;         /* mean; vocal effort rises with pitch */
} TranspositionOptions;

typedef struct {
    const GArray *frames; /* (nullable): nullptr if no candidate can be transposed to the target */
    size_t center;
    guint fold;
    float shift_semitones;
} Excerpt;

static float sample_target_midi(const TranspositionOptions *options, DescantRandom *random)
{
    return options->mean_midi + options->deviation_semitones * descant_random_draw_normal(random);
}

/* Weighted reservoir sampling over random candidates, half of them reverberant. */
static Excerpt sample_excerpt(const ClipSampler *sampler, const TranspositionOptions *options,
                              float target_midi, DescantRandom *random)
{
    constexpr float min_shift_semitones = -4;
    Excerpt excerpt = {};
    float total_weight = 0;
    for (int i = 0; i < CANDIDATE_COUNT; i++) {
        const DescantVoiceClip *clip = sample_clip(sampler, random);
        const GArray *frames = clip->room_count > 0 && descant_random_draw_bernoulli(random, 0.5f)
                                   ? clip->rooms[descant_random_draw_index(random, clip->room_count)].frames
                                   : clip->frames;
        const size_t center = descant_random_draw_index(random, frames->len);
        const float f0_hz = g_array_index(frames, DescantClassifierFrame, center).harmonics.f0_hz,
                    shift = target_midi - (float)descant_hz_to_midi(f0_hz);
        if (shift < min_shift_semitones || shift > options->max_shift_semitones)
            continue;
        const float weight = expf(-options->shift_penalty * fabsf(shift));
        total_weight += weight;
        if (descant_random_draw_uniform(random, 0, total_weight) <= weight)
            excerpt = (Excerpt){frames, center, clip->fold, shift};
    }
    return excerpt;
}

static void add_excerpt(DescantExamples *examples, guint class_index, Excerpt excerpt,
                        const TranspositionOptions *options, DescantRandom *random)
{
    DescantAugmentation augmentation;
    descant_augmentation_init(&augmentation, random);
    augmentation.frequency_scale =
        expf(options->frequency_scale_deviation * descant_random_draw_normal(random) +
             options->frequency_scale_per_semitone * excerpt.shift_semitones);
    augmentation.pitch_ratio = exp2f(excerpt.shift_semitones / 12) / augmentation.frequency_scale;
    augmentation.source_tilt_db =
        options->tilt_db_per_semitone * excerpt.shift_semitones * descant_random_draw_uniform(random, 0, 2);
    descant_add_example_sequence(examples, (DescantExampleLabel){class_index, excerpt.fold, 0},
                                 excerpt.frames, excerpt.center, &augmentation);
}

/* The classes are sampled in pairs at one pitch, so that the pitch is no evidence for either. */
static void add_singer_pairs(DescantExamples *examples, const GArray *clips, DescantGenderLabel gender,
                             int pair_count, DescantRandom *random)
{
    /* Breathy clips are not classical in timbre. */
    ClipMix trained_mix = {{[DESCANT_VOICE_TRAINED] = 1}, .excludes_breathy = true},
            untrained_mix = {{[DESCANT_VOICE_UNTRAINED] = 0.3f,
                              [DESCANT_VOICE_AMATEUR_SONG] = 0.4f,
                              [DESCANT_VOICE_SPEECH] = 0.3f},
                             .gender_weights = {[DESCANT_GENDER_UNKNOWN] = 1}};
    trained_mix.gender_weights[gender] = untrained_mix.gender_weights[gender] = 1;
    g_auto(ClipSampler) trained_sampler = create_clip_sampler(clips, &trained_mix),
                        untrained_sampler = create_clip_sampler(clips, &untrained_mix);
    const TranspositionOptions options = {.mean_midi = gender == DESCANT_GENDER_MALE ? 56 : 69,
                                          .deviation_semitones = gender == DESCANT_GENDER_MALE ? 6 : 8,
                                          .max_shift_semitones = 24,
                                          .shift_penalty = 0.2f,
                                          .frequency_scale_deviation = 0.04f,
                                          .tilt_db_per_semitone = 0.3f};
    for (int pair = 0; pair < pair_count; pair++) {
        const float target_midi = sample_target_midi(&options, random);
        const Excerpt trained = sample_excerpt(&trained_sampler, &options, target_midi, random),
                      untrained = sample_excerpt(&untrained_sampler, &options, target_midi, random);
        if (!trained.frames || !untrained.frames)
            continue;
        add_excerpt(examples, 0, trained, &options, random);
        add_excerpt(examples, 1, untrained, &options, random);
    }
}

DescantExamples *descant_sample_singer_examples(const GArray *clips, DescantGenderLabel gender)
{
    g_return_val_if_fail(clips != nullptr && gender < DESCANT_GENDER_UNKNOWN, nullptr);
    /* Ten singers are too few for a class, and the gender posterior can be wrong, so each model has examples
     * of the other gender too. */
    const int other_gender_percent = 30;
    DescantExamples *examples = descant_examples_new(2, DESCANT_FEATURE_COLUMNS);
    DescantRandom random = {1};
    for (DescantGenderLabel source = 0; source < DESCANT_GENDER_UNKNOWN; source++)
        add_singer_pairs(examples, clips, source,
                         SINGER_SEQUENCES_PER_CLASS *
                             (source == gender ? 100 - other_gender_percent : other_gender_percent) / 100,
                         &random);
    return examples;
}

DescantExamples *descant_sample_gender_examples(const GArray *clips)
{
    g_return_val_if_fail(clips != nullptr, nullptr);
    /* Trained voices are sampled separately, or they would replace the others at every high pitch. */
    static const ClipMix mixes[] = {{.category_fractions = {[DESCANT_VOICE_TRAINED] = 1}},
                                    {.category_fractions = {[DESCANT_VOICE_UNTRAINED] = 0.46f,
                                                            [DESCANT_VOICE_AMATEUR_SONG] = 0.01f,
                                                            [DESCANT_VOICE_SPEECH] = 0.5f,
                                                            [DESCANT_VOICE_UNLABELED] = 0.03f}}};
    const int sequence_counts[] = {GENDER_SEQUENCES_PER_CLASS * 4 / 10, GENDER_SEQUENCES_PER_CLASS * 6 / 10};
    DescantExamples *examples = descant_examples_new(2, DESCANT_FEATURE_COLUMNS);
    DescantRandom random = {2};
    for (DescantGenderLabel gender = 0; gender < DESCANT_GENDER_UNKNOWN; gender++) {
        /* The pitch distributions overlap widely, as a tenor and an alto share notes. */
        const TranspositionOptions options = {.mean_midi = gender == DESCANT_GENDER_MALE ? 58 : 67,
                                              .deviation_semitones = 6,
                                              .max_shift_semitones = 15,
                                              .shift_penalty = 0.2f,
                                              .frequency_scale_deviation = 0.02f,
                                              .frequency_scale_per_semitone = 0.006f,
                                              .tilt_db_per_semitone = 0.4f};
        for (size_t i = 0; i < G_N_ELEMENTS(mixes); i++) {
            ClipMix mix = mixes[i];
            mix.gender_weights[gender] = 1;
            g_auto(ClipSampler) sampler = create_clip_sampler(clips, &mix);
            for (int sequence = 0; sequence < sequence_counts[i]; sequence++) {
                const Excerpt excerpt =
                    sample_excerpt(&sampler, &options, sample_target_midi(&options, &random), &random);
                if (excerpt.frames)
                    add_excerpt(examples, gender, excerpt, &options, &random);
            }
        }
    }
    return examples;
}

DescantExamples *descant_sample_scale_examples(const GArray *clips)
{
    g_return_val_if_fail(clips != nullptr, nullptr);
    DescantExamples *examples = descant_examples_new(DESCANT_SCALE_DEGREES, DESCANT_FEATURE_COLUMNS);
    for (guint i = 0; i < clips->len; i++) {
        const DescantVoiceClip *clip = &g_array_index(clips, DescantVoiceClip, i);
        for (guint k = 0; k < clip->scale_feature_vectors->len / DESCANT_FEATURE_COLUMNS; k++) {
            const DescantExampleLabel label = {k % DESCANT_SCALE_DEGREES, clip->fold, examples->labels->len};
            descant_examples_add(
                examples, label,
                &g_array_index(clip->scale_feature_vectors, float, k *DESCANT_FEATURE_COLUMNS));
        }
    }
    return examples;
}
