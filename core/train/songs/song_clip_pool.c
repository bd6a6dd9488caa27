#include "train/songs/song_clip_pool.h"

#include "base/parallel.h"
#include "dsp/vector.h"
#include "synth/voice_synth.h"
#include "train/data/augment.h"
#include "train/data/augmentation_policy.h"
#include "train/data/corpus.h"
#include "train/data/pitch_labels.h"
#include "train/data/psola.h"
#include "train/data/synthetic_clips.h"

constexpr double track_s = 30;
constexpr double level_frame_s = 0.02;
/* A voice is active while its level relative to the clip's mean exceeds @activity_threshold_db, and during
 * pauses shorter than @max_merged_pause_s. */
constexpr float activity_threshold_db = -20;
constexpr float max_merged_pause_s = 0.35f;

/* Accumulates the samples and labels of one track. */
typedef struct {
    DescantRandom random;
    GArray *samples;
    DescantLabelTrack labels;
} TrackBuilder;

static TrackBuilder track_builder_create(guint64 seed)
{
    return (TrackBuilder){{seed}, descant_samples_new(0), {descant_spans_new(), INFINITY}};
}

/* Consumes @builder and augments its samples. @room_responses: (nullable) (element-type GArray).
 * Returns: (transfer full) */
static DescantSongTrack *track_builder_finish(TrackBuilder *builder, DescantTrackKind kind,
                                              const GPtrArray *room_responses)
{
    g_autoptr(GArray) samples = builder->samples;
    g_autoptr(GArray) sung = builder->labels.sung;
    static const DescantAugmentationPolicy policy = {
        .reverb = {
            .probability = 0.65f, .stored_probability = 0.6f, .reverb_s = {0.3f, 2}, .wet_db = {-15, 3}}};
    const DescantAugmentationSources sources = {.room_responses =
                                                    descant_audio_source_from_arrays(room_responses)};
    descant_augment_samples(samples, &policy, &sources, &builder->random);
    return descant_song_track_new(kind, samples, &builder->labels);
}

/* Returns: (transfer none): @count samples from @start_s; the track is extended if necessary. */
static float *track_builder_reserve(TrackBuilder *builder, double start_s, size_t count)
{
    const size_t start = descant_seconds_to_samples(start_s);
    if (start + count > builder->samples->len)
        g_array_set_size(builder->samples, (guint)(start + count));
    return descant_samples_get_data(builder->samples) + start;
}

static void label_voice_activity(TrackBuilder *builder, const GArray *clip, double start_s)
{
    const size_t frame_samples = descant_seconds_to_samples(level_frame_s);
    const float *samples = descant_samples_get_data(clip);
    const float threshold_power =
        descant_compute_mean_power(samples, clip->len) * descant_db_to_gain(2 * activity_threshold_db);
    GArray *sung = builder->labels.sung;
    for (size_t index = 0; index + frame_samples <= clip->len; index += frame_samples) {
        if (descant_compute_mean_power(samples + index, frame_samples) <= threshold_power)
            continue;
        const double time_s = start_s + descant_samples_to_seconds(index);
        const double last_s = sung->len > 0 ? g_array_index(sung, DescantSpan, sung->len - 1).end_s : -1;
        descant_spans_append(sung, (DescantSpan){time_s - last_s < max_merged_pause_s ? last_s : time_s,
                                                 time_s + level_frame_s});
    }
}

/* Adds up to @length_s of @clip at @start_s, level-normalized and faded out. */
static void track_builder_add_clip(TrackBuilder *builder, const GArray *clip, double start_s, double length_s)
{
    const size_t count = MIN(clip->len, descant_seconds_to_samples(length_s));
    const size_t fade_samples = MIN(count, descant_seconds_to_samples(0.04));
    const float *input = descant_samples_get_data(clip);
    if (count == 0)
        return;
    const float gain = descant_db_to_gain(descant_random_draw_uniform(&builder->random, -30, -24) -
                                          descant_power_to_db(descant_compute_mean_power(input, count)));
    float *output = track_builder_reserve(builder, start_s, count);
    descant_add_scaled(output, input, gain, count - fade_samples);
    for (size_t i = count - fade_samples; i < count; i++)
        output[i] += gain * input[i] * (float)(count - i) / (float)fade_samples;
}

static void concatenate_clips(TrackBuilder *builder, const GPtrArray *clips, bool is_voice)
{
    for (guint i = 0; i < clips->len; i++) {
        const double pause_s = is_voice ? descant_random_draw_log_uniform(&builder->random, 0.05f, 2) : 0;
        const double start_s = descant_samples_to_seconds(builder->samples->len) + pause_s;
        track_builder_add_clip(builder, clips->pdata[i], start_s, 3600);
        if (is_voice)
            label_voice_activity(builder, clips->pdata[i], start_s);
    }
}

/* Adds @notes in a random rhythm: one at a time, or overlapping chords if @in_chords. */
static void add_note_sequence(TrackBuilder *builder, const GPtrArray *notes, bool in_chords)
{
    DescantRandom *random = &builder->random;
    for (double time_s = 0; time_s < track_s;) {
        const double beat_s = descant_random_draw_log_uniform(random, 0.15f, 1.5f);
        for (size_t remaining_count = in_chords ? 1 + descant_random_draw_index(random, 4) : 1;
             remaining_count > 0; remaining_count--)
            track_builder_add_clip(
                builder, notes->pdata[descant_random_draw_index(random, notes->len)], time_s,
                in_chords ? beat_s * descant_random_draw_uniform(random, 1, 3) : beat_s + 0.03);
        time_s += beat_s;
    }
}

typedef DescantLabeledClip *(*ResynthesisFunc)(const DescantLabeledClip *speech, size_t max_frames,
                                               DescantRandom *random);

/* Maps corpus rows to tracks. Among the rules without resynthesis, only the first match applies. Openly
 * licensed singing with lyrics is scarce, so it is duplicated, and speech is resynthesized as singing. */
static const struct {
    const char *row_kind, *content_substring;
    DescantTrackKind kind;
    double max_s;
    guint clips_per_track; /* 0 to use the clips as single notes */
    guint copy_count;
    ResynthesisFunc resynthesize; /* (nullable) */
} track_rules[] = {
    {"voice", "long vowel", DESCANT_TRACK_SINGER, 2, 16, 1, nullptr},
    {"voice", "chant", DESCANT_TRACK_SINGER, 15, 4, 1, nullptr},
    {"voice", "lyrics", DESCANT_TRACK_SINGER, 40, 2, 3, nullptr},
    {"voice", "", DESCANT_TRACK_SINGER, 15, 6, 1, nullptr},
    {"speech", "", DESCANT_TRACK_SPEECH, 8, 8, 1, nullptr},
    {"speech", "", DESCANT_TRACK_SINGER, 8, 6, 1, descant_resynthesize_as_singing},
    {"speech", "", DESCANT_TRACK_SPEECH, 2, 16, 1, descant_resynthesize_as_speech},
    {"noise", "", DESCANT_TRACK_NOISE, 15, 6, 1, nullptr},
    {"instrument", "piano; single note", DESCANT_TRACK_ACCOMPANIMENT, 3, 0, 1, nullptr},
    {"instrument", "guitar; single note", DESCANT_TRACK_ACCOMPANIMENT, 3, 0, 1, nullptr},
    {"instrument", "single note", DESCANT_TRACK_SOLO, 3, 0, 1, nullptr},
    {"instrument", "instrumental music", DESCANT_TRACK_BAND, 300, 1, 2, nullptr},
    {"instrument", "", DESCANT_TRACK_SOLO, 15, 2, 2, nullptr},
};

constexpr int ACCOMPANIMENT_TRACK_COUNT = 4;
constexpr int NOTES_PER_SOLO_TRACK = 14;
constexpr double max_room_response_s = 3;
constexpr int SYNTHETIC_FRAME_COUNT = 1000;

typedef struct {
    size_t rule_index;
    GPtrArray *rows; /* (owned) */
    const GPtrArray *room_responses;
    DescantSongTrack *track;
    GError *error;
} TrackJob;

static void build_track(void *data, [[maybe_unused]] guint thread, size_t index, [[maybe_unused]] size_t end)
{
    TrackJob *job = (TrackJob *)data + index;
    const DescantTrackKind kind = track_rules[job->rule_index].kind;
    g_autoptr(GPtrArray) clips =
        descant_corpus_decode(job->rows, track_rules[job->rule_index].max_s, &job->error);
    if (!clips)
        return;
    TrackBuilder builder = track_builder_create(index);
    for (guint i = 0; track_rules[job->rule_index].resynthesize && i < clips->len; i++) {
        g_autoptr(GArray) clip = clips->pdata[i];
        g_autoptr(DescantLabeledClip) speech = descant_label_pitch(clip);
        g_autoptr(DescantLabeledClip) resynthesized =
            track_rules[job->rule_index].resynthesize(speech, SYNTHETIC_FRAME_COUNT, &builder.random);
        clips->pdata[i] = g_array_ref(resynthesized->samples);
    }
    if (track_rules[job->rule_index].clips_per_track == 0)
        add_note_sequence(&builder, clips, kind == DESCANT_TRACK_ACCOMPANIMENT);
    else
        concatenate_clips(&builder, clips, kind == DESCANT_TRACK_SINGER || kind == DESCANT_TRACK_SPEECH);
    job->track = track_builder_finish(&builder, kind, job->room_responses);
}

static bool rule_matches_row(size_t rule_index, const DescantCorpusRow *row)
{
    for (size_t i = 0; i < rule_index && !track_rules[rule_index].resynthesize; i++)
        if (g_str_equal(row->kind, track_rules[i].row_kind) &&
            strstr(row->content, track_rules[i].content_substring))
            return false;
    return strstr(row->content, track_rules[rule_index].content_substring) != nullptr;
}

/* Distributes the rule's rows round-robin, so that each track has several persons or the whole pitch
 * range. The notes of a solo track are consecutive rows instead, which are mostly of one instrument. */
static void add_track_jobs(GArray *jobs, const GPtrArray *corpus, const GPtrArray *room_responses,
                           size_t rule_index)
{
    g_autoptr(GPtrArray) rows = descant_corpus_select(corpus, track_rules[rule_index].row_kind, "train");
    for (guint i = rows->len; i-- > 0;)
        if (!rule_matches_row(rule_index, rows->pdata[i]))
            g_ptr_array_remove_index(rows, i);
    const bool is_solo_notes =
        track_rules[rule_index].clips_per_track == 0 && track_rules[rule_index].kind == DESCANT_TRACK_SOLO;
    const guint clips_per_track =
        is_solo_notes ? NOTES_PER_SOLO_TRACK : track_rules[rule_index].clips_per_track;
    const guint track_count = clips_per_track ? (rows->len + clips_per_track - 1) / clips_per_track
                                              : MIN(rows->len, ACCOMPANIMENT_TRACK_COUNT);
    for (guint track_index = 0; track_index < track_count; track_index++) {
        const TrackJob job = {
            .rule_index = rule_index, .rows = g_ptr_array_new(), .room_responses = room_responses};
        for (guint i = 0; i < rows->len; i++)
            if ((is_solo_notes ? i / clips_per_track : i % track_count) == track_index)
                g_ptr_array_add(job.rows, rows->pdata[i]);
        g_array_append_val(jobs, job);
    }
}

bool descant_song_clip_pool_add_recorded(GPtrArray *tracks, const GPtrArray *corpus, GError **error)
{
    g_return_val_if_fail(tracks != nullptr && corpus != nullptr, false);
    g_autoptr(GPtrArray) room_rows = descant_corpus_select(corpus, "room", "train");
    g_autoptr(GPtrArray) room_responses = descant_corpus_decode(room_rows, max_room_response_s, error);
    if (!room_responses)
        return false;
    for (guint i = 0; i < room_responses->len; i++) {
        g_autoptr(GArray) recording = room_responses->pdata[i];
        room_responses->pdata[i] = descant_extract_room_response(recording);
    }
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(TrackJob));
    for (size_t rule_index = 0; rule_index < G_N_ELEMENTS(track_rules); rule_index++)
        for (guint copy = 0; copy < track_rules[rule_index].copy_count; copy++)
            add_track_jobs(jobs, corpus, room_responses, rule_index);
    descant_parallel_for(descant_get_thread_count(), jobs->len, 1, build_track, jobs->data);

    bool failed = false;
    for (guint i = 0; i < jobs->len; i++) {
        const TrackJob *job = &g_array_index(jobs, TrackJob, i);
        g_ptr_array_unref(job->rows);
        if (job->track)
            g_ptr_array_add(tracks, job->track);
        else
            g_propagate_error(failed ? nullptr : error, job->error);
        failed |= !job->track;
    }
    return !failed;
}

static void synthesize_phrases(TrackBuilder *builder)
{
    DescantRandom *random = &builder->random;
    for (double time_s = 0; time_s < track_s;) {
        const float base_midi = descant_random_draw_uniform(random, 45, 72);
        DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(base_midi));
        descant_voice_set_vowel(&voice, (DescantVowel)descant_random_draw_index(random, DESCANT_VOWEL_COUNT));
        voice.vibrato_hz = descant_random_draw_uniform(random, 4.5f, 7);
        voice.vibrato_cents = fmaxf(0, descant_random_draw_uniform(random, -60, 90));
        voice.pitch_noise_cents = fmaxf(0, descant_random_draw_uniform(random, -10, 15));
        voice.breathiness = descant_random_draw_log_uniform(random, 0.03f, 0.6f);
        voice.brightness = descant_random_draw_uniform(random, 0, 1);
        voice.singers_formant = fmaxf(0, descant_random_draw_uniform(random, -1, 1));
        DescantMelodyNote notes[5];
        for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
            notes[i] = (DescantMelodyNote){base_midi + (float)descant_random_draw_index(random, 8),
                                           descant_random_draw_log_uniform(random, 0.2f, 1.6f)};
        g_autoptr(GArray) phrase =
            descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), descant_random_next_bits(random));
        track_builder_add_clip(builder, phrase, time_s, track_s);
        label_voice_activity(builder, phrase, time_s);
        time_s += descant_samples_to_seconds(phrase->len) + descant_random_draw_log_uniform(random, 0.1f, 2);
    }
}

/* @clip: (transfer full) */
static void append_synthetic_clip(TrackBuilder *builder, DescantLabeledClip *clip, bool is_voice)
{
    g_autoptr(DescantLabeledClip) owned_clip = clip;
    g_autoptr(GPtrArray) clips = g_ptr_array_new();
    g_ptr_array_add(clips, owned_clip->samples);
    concatenate_clips(builder, clips, is_voice);
}

static void synthesize_exercises(TrackBuilder *builder)
{
    for (int i = 0; i < 6; i++)
        append_synthetic_clip(builder,
                              descant_generate_voice_clip(SYNTHETIC_FRAME_COUNT / 2, &builder->random), true);
}

static void synthesize_piano(TrackBuilder *builder)
{
    for (int i = 0; i < 3; i++)
        append_synthetic_clip(
            builder, descant_generate_piano_clip(SYNTHETIC_FRAME_COUNT, i > 0, &builder->random), false);
}

/* One period of a random waveform, with its first sample repeated at the end. */
constexpr int WAVETABLE_SIZE = 512;

static void sample_wavetable(DescantRandom *random, float *wavetable)
{
    const float slope = descant_random_draw_uniform(random, 0.3f, 1.8f);
    const int partial_count = 3 + (int)descant_random_draw_index(random, 16);
    memset(wavetable, 0, (WAVETABLE_SIZE + 1) * sizeof *wavetable);
    for (int partial = 1; partial <= partial_count; partial++) {
        const float gain =
            powf((float)partial, -slope) * descant_db_to_gain(4 * descant_random_draw_normal(random));
        for (int i = 0; i <= WAVETABLE_SIZE; i++)
            wavetable[i] += gain * sinf(2 * (float)G_PI * (float)(partial * i) / WAVETABLE_SIZE);
    }
}

/* Imitates a synthesizer or an electric guitar: glides and vibrato like a voice's, but no formants. */
static void synthesize_lead(TrackBuilder *builder)
{
    DescantRandom *random = &builder->random;
    constexpr float ms = 0.001f;
    const size_t block = descant_seconds_to_samples(ms);
    float wavetable[WAVETABLE_SIZE + 1], phase = 0, base_midi = 0, midi = 60;
    for (size_t note_count = 0; builder->samples->len < descant_seconds_to_samples(track_s); note_count++) {
        if (note_count % 8 == 0) {
            sample_wavetable(random, wavetable);
            base_midi = descant_random_draw_uniform(random, 52, 76);
        }
        const float target_midi = base_midi + (float)descant_random_draw_index(random, 10);
        const float length_s = descant_random_draw_log_uniform(random, 0.12f, 1.6f);
        const float glide = ms / descant_random_draw_log_uniform(random, ms, 0.06f);
        const float vibrato_depth = fmaxf(0, descant_random_draw_uniform(random, -0.4f, 0.6f));
        const float vibrato_rad_per_s = 2 * (float)G_PI * descant_random_draw_uniform(random, 4.5f, 7);
        const float decay_per_s = descant_random_draw_uniform(random, 0, 1.5f);
        for (int elapsed_ms = 0; (float)elapsed_ms * ms < length_s; elapsed_ms++) {
            const float elapsed_s = (float)elapsed_ms * ms;
            midi += glide * (target_midi - midi);
            const double hz = descant_midi_to_hz(midi + vibrato_depth * fminf(1, 3 * elapsed_s) *
                                                            sinf(vibrato_rad_per_s * elapsed_s));
            const float gain = 0.05f * expf(-decay_per_s * elapsed_s) * fminf(1, 200 * elapsed_s);
            float *samples = descant_samples_extend(builder->samples, block);
            for (size_t i = 0; i < block; i++) {
                phase += (float)(hz * WAVETABLE_SIZE / DESCANT_RATE_HZ);
                phase -= phase >= WAVETABLE_SIZE ? WAVETABLE_SIZE : 0;
                const int index = (int)phase;
                samples[i] = gain * (wavetable[index] +
                                     (phase - (float)index) * (wavetable[index + 1] - wavetable[index]));
            }
        }
    }
}

static void synthesize_noise(TrackBuilder *builder)
{
    g_autoptr(GArray) noise =
        descant_synthesize_noise(&builder->random, descant_seconds_to_samples(track_s / 3),
                                 descant_random_draw_log_uniform(&builder->random, 30, 8000));
    track_builder_add_clip(builder, noise, 0, track_s);
    append_synthetic_clip(
        builder, descant_generate_mains_hum_clip(SYNTHETIC_FRAME_COUNT / 2, &builder->random), false);
}

static const struct {
    DescantTrackKind kind;
    void (*synthesize)(TrackBuilder *builder);
} synthesizers[] = {
    {DESCANT_TRACK_SINGER, synthesize_phrases},   {DESCANT_TRACK_SINGER, synthesize_phrases},
    {DESCANT_TRACK_SINGER, synthesize_exercises}, {DESCANT_TRACK_ACCOMPANIMENT, synthesize_piano},
    {DESCANT_TRACK_SOLO, synthesize_lead},        {DESCANT_TRACK_NOISE, synthesize_noise},
};

static void synthesize_track(void *data, [[maybe_unused]] guint thread, size_t index,
                             [[maybe_unused]] size_t end)
{
    void **tracks = data;
    TrackBuilder builder = track_builder_create(~index);
    synthesizers[index % G_N_ELEMENTS(synthesizers)].synthesize(&builder);
    tracks[index] =
        track_builder_finish(&builder, synthesizers[index % G_N_ELEMENTS(synthesizers)].kind, nullptr);
}

void descant_song_clip_pool_add_synthetic(GPtrArray *tracks, size_t count)
{
    g_return_if_fail(tracks != nullptr);
    const guint previous_count = tracks->len;
    count *= G_N_ELEMENTS(synthesizers);
    g_ptr_array_set_size(tracks, (int)(previous_count + count));
    descant_parallel_for(descant_get_thread_count(), count, 1, synthesize_track,
                         tracks->pdata + previous_count);
}
