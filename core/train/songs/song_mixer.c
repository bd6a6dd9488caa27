#include "train/songs/song_mixer.h"

#include <string.h>

#include "train/data/labeled_clip.h"

enum {
    BANDS = DESCANT_SONG_BANDS,
    FRAMES = DESCANT_EXAMPLE_FRAMES,
    TRANSPOSITIONS = 101, /* tenths of a semitone, up to a fourth in each direction */
    MAX_SOURCE_FRAMES = 3 * FRAMES / 2 + 2,
    EXCERPT_SPACING = 25,
    /* A category in addition to the track kinds: the nonvocal segments of songs and instrumental music. */
    BACKING = DESCANT_TRACK_KINDS,
    CATEGORY_COUNT,
};

typedef struct {
    const DescantSongTrack *track;
    size_t first;
} Excerpt;

struct DescantSongMixer {
    GArray *categories[CATEGORY_COUNT]; /* (element-type Excerpt) */
    DescantFilterBank *banks[TRANSPOSITIONS];
};

static void index_excerpts(DescantSongMixer *mixer, const DescantSongTrack *track)
{
    for (size_t first = 0; first < track->frame_count; first += EXCERPT_SPACING) {
        const Excerpt excerpt = {track, first};
        size_t counts[DESCANT_VOICE_UNKNOWN + 1] = {};
        for (size_t frame = first; frame < first + FRAMES; frame++)
            counts[track->voice_labels[frame % track->frame_count]]++;
        if (counts[DESCANT_VOICE_UNKNOWN] < FRAMES / 2)
            g_array_append_val(mixer->categories[track->kind], excerpt);
        if (counts[DESCANT_VOICE_ABSENT] == FRAMES &&
            (track->kind == DESCANT_TRACK_SONG || track->kind == DESCANT_TRACK_BAND))
            g_array_append_val(mixer->categories[BACKING], excerpt);
    }
}

DescantSongMixer *descant_song_mixer_new(const GPtrArray *tracks)
{
    g_return_val_if_fail(tracks != nullptr, nullptr);
    DescantSongMixer *mixer = g_new(DescantSongMixer, 1);
    for (size_t i = 0; i < CATEGORY_COUNT; i++)
        mixer->categories[i] = g_array_new(FALSE, FALSE, sizeof(Excerpt));
    for (guint i = 0; i < tracks->len; i++)
        index_excerpts(mixer, tracks->pdata[i]);
    for (int i = 0; i < TRANSPOSITIONS; i++)
        mixer->banks[i] = descant_song_bands_new(exp2f((float)(2 * i + 1 - TRANSPOSITIONS) / 240));
    return mixer;
}

void descant_song_mixer_free(DescantSongMixer *mixer)
{
    for (size_t i = 0; i < CATEGORY_COUNT; i++)
        g_array_unref(mixer->categories[i]);
    for (size_t i = 0; i < TRANSPOSITIONS; i++)
        descant_filter_bank_free(mixer->banks[i]);
    g_free(mixer);
}

/* The context for generating one example. */
typedef struct {
    const DescantSongMixer *mixer;
    DescantRandom *random;
    DescantSongExample *example;
} Mix;

static bool sample_bernoulli(const Mix *mix, float probability)
{
    return descant_random_draw_bernoulli(mix->random, probability);
}

/* Fills @gains with a random smooth equalization with a mean of 0 dB. */
static void sample_equalizer(DescantRandom *random, float deviation_db, float *gains)
{
    constexpr int BANDS_PER_KNOT = 24;
    float from_db = deviation_db * descant_random_draw_normal(random);
    for (size_t first = 0; first < BANDS; first += BANDS_PER_KNOT) {
        const float to_db = 0.5f * from_db + 0.87f * deviation_db * descant_random_draw_normal(random);
        const float ratio = descant_db_to_gain(2 * (to_db - from_db) / BANDS_PER_KNOT);
        gains[first] = descant_db_to_gain(2 * from_db);
        for (size_t band = first + 1; band < first + BANDS_PER_KNOT; band++)
            gains[band] = gains[band - 1] * ratio;
        from_db = to_db;
    }
}

static void merge_voice_label(guint8 *label, DescantVoicePresence presence)
{
    if (presence != DESCANT_VOICE_ABSENT && *label != DESCANT_VOICE_PRESENT)
        *label = presence;
}

/* The transformations applied to an excerpt. */
typedef struct {
    float level_db, speed;
    size_t transposition;
    bool is_speech; /* the voice is not labeled as singing */
} ExcerptOptions;

DESCANT_VECTORIZED static void add_excerpt(const Mix *mix, Excerpt excerpt, ExcerptOptions options)
{
    constexpr int BLOCK_FRAMES = 24;
    const size_t frame_count = (size_t)(FRAMES * options.speed) + 2;
    g_autofree float *bands = g_new(float, (frame_count * BANDS));
    for (size_t first_frame = 0; first_frame < frame_count; first_frame += BLOCK_FRAMES) {
        float bins[BLOCK_FRAMES * DESCANT_SONG_BINS];
        const size_t count = MIN(BLOCK_FRAMES, frame_count - first_frame);
        descant_song_track_read(excerpt.track, excerpt.first + first_frame, count, bins);
        descant_filter_bank_run(mix->mixer->banks[options.transposition], bins, count,
                                bands + first_frame * BANDS);
    }
    float power = 0, gains[BANDS];
    for (size_t frame = 0; frame < frame_count; frame++)
        power += descant_song_compute_frame_power(bands + frame * BANDS) / (float)frame_count;
    sample_equalizer(mix->random, 4, gains);
    /* The gain is limited, so that quiet passages are normalized but pauses are not amplified. */
    descant_scale_values(
        gains, descant_db_to_gain(2 * options.level_db) / fmaxf(power, 0.2f * excerpt.track->power), BANDS);

    for (size_t frame = 0; frame < FRAMES; frame++) {
        const float position = (float)frame * options.speed, fraction = position - floorf(position);
        const float *source = bands + (size_t)position * BANDS;
        float *target = mix->example->bands[frame];
#pragma omp simd
        for (size_t band = 0; band < BANDS; band++)
            target[band] += gains[band] * (source[band] + fraction * (source[BANDS + band] - source[band]));
    }
    for (size_t step = 0; step < DESCANT_EXAMPLE_STEPS; step++) {
        const size_t frame = (size_t)(((float)step + 0.5f) * DESCANT_SONG_STEP_FRAMES * options.speed);
        const DescantVoicePresence voice =
            excerpt.track->voice_labels[(excerpt.first + frame) % excerpt.track->frame_count];
        merge_voice_label(&mix->example->labels[DESCANT_SONG_ANY_VOICE][step], voice);
        if (!options.is_speech)
            merge_voice_label(&mix->example->labels[DESCANT_SONG_SINGING][step], voice);
    }
}

static ExcerptOptions sample_options(const Mix *mix, float min_db, float max_db)
{
    ExcerptOptions options = {.level_db = descant_random_draw_uniform(mix->random, min_db, max_db),
                              .speed = 1};
    options.transposition = descant_random_draw_index(mix->random, TRANSPOSITIONS);
    if (sample_bernoulli(mix, 0.7f))
        options.speed = descant_random_draw_log_uniform(mix->random, 0.72f, 1.38f);
    return options;
}

static Excerpt sample_excerpt(const Mix *mix, size_t category)
{
    const GArray *excerpts = mix->mixer->categories[category];
    Excerpt excerpt = g_array_index(excerpts, Excerpt, descant_random_draw_index(mix->random, excerpts->len));
    excerpt.first += descant_random_draw_index(mix->random, EXCERPT_SPACING);
    return excerpt;
}

static void add_excerpt_from_category(const Mix *mix, size_t category, ExcerptOptions options)
{
    if (mix->mixer->categories[category]->len > 0)
        add_excerpt(mix, sample_excerpt(mix, category), options);
}

static void add_random_excerpt(const Mix *mix, size_t category, float min_db, float max_db)
{
    add_excerpt_from_category(mix, category, sample_options(mix, min_db, max_db));
}

/* Adds three singers on each of up to three parts, with small random offsets in time and pitch. */
static void add_choir(const Mix *mix, float level_db)
{
    if (mix->mixer->categories[DESCANT_TRACK_SINGER]->len == 0)
        return;
    for (size_t parts = 1 + descant_random_draw_index(mix->random, 3); parts > 0; parts--) {
        const Excerpt part = sample_excerpt(mix, DESCANT_TRACK_SINGER);
        const ExcerptOptions part_options = sample_options(mix, level_db - 9, level_db - 5);
        for (int singer = 0; singer < 3; singer++) {
            ExcerptOptions singer_options = part_options;
            singer_options.transposition = MIN(part_options.transposition, TRANSPOSITIONS - 5);
            singer_options.transposition += descant_random_draw_index(mix->random, 5);
            add_excerpt(mix, (Excerpt){part.track, part.first + descant_random_draw_index(mix->random, 10)},
                        singer_options);
        }
    }
}

static void mix_song(const Mix *mix)
{
    add_random_excerpt(mix, DESCANT_TRACK_SONG, 0, 0);
    if (sample_bernoulli(mix, 0.5f))
        add_random_excerpt(mix, BACKING, -12, 0);
    if (sample_bernoulli(mix, 0.15f))
        add_random_excerpt(mix, DESCANT_TRACK_SOLO, -10, 0);
}

static void mix_over_backing(const Mix *mix)
{
    add_random_excerpt(mix, BACKING, 0, 0);
    if (sample_bernoulli(mix, 0.3f))
        add_random_excerpt(mix, sample_bernoulli(mix, 0.6f) ? BACKING : DESCANT_TRACK_ACCOMPANIMENT, -8, 2);
    const float lead_selector = descant_random_draw_uniform(mix->random, 0, 1);
    if (lead_selector < 0.35f) {
        add_random_excerpt(mix, DESCANT_TRACK_SOLO, -6, 6);
    } else if (lead_selector < 0.55f) {
        /* Slowed speech has the syllable rate of singing and adds many more voices; at its original speed
         * it resembles rap. */
        ExcerptOptions slowed_options = sample_options(mix, -6, 4);
        slowed_options.speed = descant_random_draw_log_uniform(mix->random, 0.35f, 1);
        add_excerpt_from_category(mix, DESCANT_TRACK_SPEECH, slowed_options);
    } else if (lead_selector < 0.95f) {
        add_random_excerpt(mix, DESCANT_TRACK_SINGER, -6, 6);
    } else {
        add_choir(mix, 2);
    }
}

static void mix_rehearsal(const Mix *mix)
{
    const float scene_selector = descant_random_draw_uniform(mix->random, 0, 1);
    if (scene_selector < 0.33f) {
        add_random_excerpt(mix, DESCANT_TRACK_SINGER, 0, 0);
    } else if (scene_selector < 0.42f) {
        add_choir(mix, 0);
    } else if (scene_selector < 0.72f) {
        for (int speaker_count = sample_bernoulli(mix, 0.15f) ? 2 : 1; speaker_count > 0; speaker_count--) {
            ExcerptOptions speech_options = sample_options(mix, -3, 0);
            speech_options.is_speech = true;
            speech_options.speed = sqrtf(speech_options.speed);
            add_excerpt_from_category(mix, DESCANT_TRACK_SPEECH, speech_options);
        }
    } else if (scene_selector < 0.9f) {
        add_random_excerpt(
            mix, sample_bernoulli(mix, 0.5f) ? DESCANT_TRACK_SOLO : DESCANT_TRACK_ACCOMPANIMENT, 0, 0);
    }
    if (sample_bernoulli(mix, 0.25f))
        add_random_excerpt(mix, DESCANT_TRACK_ACCOMPANIMENT, -18, scene_selector < 0.42f ? 3 : -6);
    if (sample_bernoulli(mix, 0.75f))
        add_random_excerpt(mix, DESCANT_TRACK_NOISE, -50, -12);
}

/* Simulates the limited bandwidth of telephones and old recordings. */
static void attenuate_high_bands(const Mix *mix)
{
    const size_t first = BANDS - 1 - descant_random_draw_index(mix->random, BANDS / 4);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        float gain = 1;
        for (size_t band = first; band < BANDS; band++) {
            gain = fmaxf(0.2f * gain, 1e-8f);
            mix->example->bands[frame][band] *= gain;
        }
    }
}

void descant_song_mixer_generate_example(const DescantSongMixer *mixer, DescantRandom *random,
                                         DescantSongExample *example)
{
    const Mix mix = {mixer, random, example};
    memset(example, 0, sizeof *example);
    const float style_selector = descant_random_draw_uniform(random, 0, 1);
    if (style_selector < 0.53f)
        mix_song(&mix);
    else if (style_selector < 0.76f)
        mix_over_backing(&mix);
    else
        mix_rehearsal(&mix);
    if (sample_bernoulli(&mix, 0.1f))
        attenuate_high_bands(&mix);
}
