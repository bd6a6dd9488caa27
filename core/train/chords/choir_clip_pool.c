#include "train/chords/choir_clip_pool.h"

#include <glib/gi18n-lib.h>

#include "analysis/pipeline/analyzer.h"
#include "base/error.h"
#include "base/parallel.h"
#include "dsp/vector.h"
#include "synth/piano_synth.h"
#include "synth/voice_synth.h"
#include "train/data/augment.h"
#include "train/data/corpus.h"
#include "train/data/folds.h"

constexpr int FOLD_COUNT = 8;
constexpr int MAX_CLIP_S = 12;
constexpr int MIN_NOTE_FRAMES = 36;
constexpr int MAX_NOTE_FRAMES = 200;
constexpr int SYNTHETIC_NOTE_COUNT = 450;
constexpr int VIBRATO_NOTE_COUNT = 320;
constexpr int SYNTHETIC_INSTRUMENT_NOTE_COUNT = 90;
constexpr int ROOM_RESPONSE_COUNT = 60;

/* @samples: (transfer full) */
static DescantLabeledClip *add_clip(DescantChoirClipPool *pool, GArray *samples)
{
    DescantLabeledClip *clip = g_new(DescantLabeledClip, 1);
    *clip = (DescantLabeledClip){samples, descant_samples_new(0)};
    descant_labeled_clip_resize(clip, samples->len / DESCANT_HOP_SAMPLES);
    g_ptr_array_add(pool->clips, clip);
    return clip;
}

static void on_frame(void *data, const DescantAnalysisFrame *frame)
{
    *descant_samples_extend(data, 1) = frame->f0_hz;
}

static void track_pitch(void *data, [[maybe_unused]] guint thread, size_t index, [[maybe_unused]] size_t end)
{
    DescantLabeledClip *clip = ((GPtrArray *)data)->pdata[index];
    g_array_set_size(clip->f0_hz, 0);
    descant_analyze_samples(clip->samples,
                            &(DescantAnalyzerOptions){.stages = DESCANT_STAGE_PITCH,
                                                      .thread_count = 1,
                                                      .sink = {.on_frame = on_frame, .data = clip->f0_hz}});
    descant_labeled_clip_resize(clip, clip->samples->len / DESCANT_HOP_SAMPLES);
}

typedef enum {
    KIND_INSTRUMENT,
    KIND_VOICE,
    KIND_SPEECH,
    KIND_NOISE,
    KIND_ROOM,
} RowKind;

/* Returns: (transfer full) (nullable) (element-type GArray) */
static GPtrArray *decode_split(const GPtrArray *corpus, RowKind kind, DescantFoldAssigner *assigner,
                               bool held_out, GError **error)
{
    static const char *const kind_names[] = {"instrument", "voice", "speech", "noise", "room"};
    g_autoptr(GPtrArray) rows = descant_corpus_select(corpus, kind_names[kind], "train");
    for (guint i = rows->len; i-- > 0;) {
        const DescantCorpusRow *row = rows->pdata[i];
        const bool is_piano_or_guitar = g_str_equal(row->content, "piano; single note") ||
                                        g_str_equal(row->content, "guitar; single note");
        /* The last fold is held out, so that a kind with few people is used only for training. */
        const bool in_other_split =
            *row->person &&
            (descant_fold_assigner_get_fold(assigner, row->person, kind) == FOLD_COUNT - 1) != held_out;
        if (in_other_split || (kind == KIND_INSTRUMENT && !is_piano_or_guitar))
            g_ptr_array_remove_index(rows, i);
    }
    return descant_corpus_decode(rows, MAX_CLIP_S, error);
}

/* Returns: (transfer container) (nullable) (element-type DescantLabeledClip) */
static GPtrArray *load_clips(DescantChoirClipPool *pool, const GPtrArray *corpus, RowKind kind,
                             DescantFoldAssigner *assigner, bool held_out, GError **error)
{
    g_autoptr(GPtrArray) sample_arrays = decode_split(corpus, kind, assigner, held_out, error);
    if (!sample_arrays)
        return nullptr;
    GPtrArray *clips = g_ptr_array_new();
    for (guint i = 0; i < sample_arrays->len; i++)
        if (((GArray *)sample_arrays->pdata[i])->len >= DESCANT_RATE_HZ / 2)
            g_ptr_array_add(clips, add_clip(pool, g_array_ref(sample_arrays->pdata[i])));
    if (kind != KIND_NOISE)
        descant_parallel_for(descant_get_thread_count(), clips->len, 1, track_pitch, clips);
    return clips;
}

static void add_note(GArray *notes, const DescantLabeledClip *clip, size_t first_frame, size_t frame_count,
                     float midi, size_t power_frame_count)
{
    const float power = descant_compute_mean_power(descant_samples_get_data(clip->samples) +
                                                       first_frame * DESCANT_HOP_SAMPLES,
                                                   power_frame_count * DESCANT_HOP_SAMPLES);
    const DescantPoolNote note = {clip, first_frame, frame_count, midi, 1 / sqrtf(power + 1e-12f)};
    g_array_append_val(notes, note);
}

/* Appends the segments of @clip with a constant pitch, allowing for vibrato. */
static void find_sung_notes(GArray *notes, const DescantLabeledClip *clip)
{
    for (size_t first = 0, count; first + 2 < clip->f0_hz->len; first += count + 1) {
        float sum = 0;
        for (count = 0; count < MAX_NOTE_FRAMES && first + count + 2 < clip->f0_hz->len; count++) {
            const float frame_midi = descant_labeled_clip_get_midi(clip, first + count);
            if (frame_midi == 0 || (count > 0 && fabsf(frame_midi - sum / (float)count) > 1.1f))
                break;
            sum += frame_midi;
        }
        if (count >= MIN_NOTE_FRAMES)
            add_note(notes, clip, first + 3, count - 6, sum / (float)count, count - 6);
    }
}

/* Appends the whole of @clip as one note if its tracked pitch is stable. */
static void find_instrument_note(GArray *notes, const DescantLabeledClip *clip)
{
    float onset_pitches[40];
    for (size_t i = 0; i < G_N_ELEMENTS(onset_pitches); i++)
        onset_pitches[i] = descant_labeled_clip_get_midi(clip, 8 + i);
    const float midi = descant_compute_quantile(onset_pitches, G_N_ELEMENTS(onset_pitches), 0.5f);
    if (midi >= 36 &&
        descant_compute_quantile(onset_pitches, G_N_ELEMENTS(onset_pitches), 0.1f) > midi - 0.15f &&
        descant_compute_quantile(onset_pitches, G_N_ELEMENTS(onset_pitches), 0.9f) < midi + 0.15f)
        add_note(notes, clip, 0, clip->f0_hz->len - 2, midi, 30);
}

/* Synthesizes a harmonic tone like an organ's or an electronic keyboard's. Returns: (transfer full) */
static GArray *synthesize_tone(DescantRandom *random, double f0_hz, double length_s, double decay_per_s)
{
    GArray *samples = descant_samples_new(descant_seconds_to_samples(length_s));
    const double slope = descant_random_draw_uniform(random, 0.7f, 2.2f);
    const double treble_decay = descant_random_draw_uniform(random, -0.3f, 0.6f);
    const int partial_count = (int)descant_random_draw_log_uniform(random, 1, 30);
    for (int n = 1; n <= partial_count && n * f0_hz < 7000; n++) {
        const double phase_step = 2 * G_PI * n * f0_hz / DESCANT_RATE_HZ;
        const double decay_factor =
            exp(-decay_per_s * (1 + MAX(treble_decay, 0) * (n - 1)) / DESCANT_RATE_HZ);
        const double feedback = 2 * decay_factor * cos(phase_step);
        double current = pow(n, -slope) * sin(phase_step), previous = 0;
        for (guint i = 1; i < samples->len; i++) {
            descant_samples_get_data(samples)[i] += (float)current;
            const double next = feedback * current - decay_factor * decay_factor * previous;
            previous = current;
            current = next;
        }
    }
    return samples;
}

static DescantVoice sample_voice(DescantRandom *random, float f0_hz)
{
    DescantVoice voice = descant_voice_get_default(f0_hz);
    /* The vowel "a" is overrepresented: choirs warm up on it, and its first formant can make one high
     * harmonic dominant. */
    if (descant_random_draw_index(random, 5) < 4)
        descant_voice_set_vowel(&voice, (DescantVowel)descant_random_draw_index(random, DESCANT_VOWEL_COUNT));
    for (size_t i = 0; i < DESCANT_SYNTH_FORMANTS; i++)
        voice.formant_hz[i] *= descant_random_draw_uniform(random, 0.9f, 1.1f);
    voice.pitch_noise_cents = MAX(descant_random_draw_uniform(random, -3, 9), 0);
    voice.tract_scale *= descant_random_draw_uniform(random, 0.93f, 1.07f);
    voice.breathiness = descant_random_draw_uniform(random, 0, 0.4f);
    voice.brightness = descant_random_draw_uniform(random, 0, 1);
    voice.singers_formant = descant_random_draw_uniform(random, 0, 0.8f);
    return voice;
}

/* A hummed or covered tone has few strong partials, and the synthesizer's vowels have many. */
static void attenuate_treble_at_random(GArray *samples, float f0_hz, DescantRandom *random)
{
    if (descant_random_draw_bernoulli(random, 0.35f))
        descant_limit_band(samples, 0, descant_random_draw_log_uniform(random, MAX(f0_hz, 300), 2500));
}

static void add_vibrato_note(DescantChoirClipPool *pool, DescantRandom *random, float midi)
{
    constexpr size_t frame_count = 160;
    constexpr size_t onset_frame_count = 30;
    DescantVoice voice = sample_voice(random, (float)descant_midi_to_hz(midi));
    voice.vibrato_hz = descant_random_draw_uniform(random, 4.5f, 7.2f);
    voice.vibrato_cents = descant_random_draw_uniform(random, 35, 115);
    g_autoptr(DescantVoiceSynth) synth = descant_voice_synth_new(descant_random_next_bits(random));
    const DescantLabeledClip *clip = add_clip(pool, descant_samples_new(frame_count * DESCANT_HOP_SAMPLES));
    for (size_t i = 0; i < frame_count; i++) {
        float *hop = descant_samples_get_data(clip->samples) + i * DESCANT_HOP_SAMPLES;
        descant_labeled_clip_get_f0_hz(clip)[i] = descant_voice_synth_get_f0_hz(synth);
        descant_voice_synth_render(synth, &voice, hop, DESCANT_HOP_SAMPLES);
    }
    attenuate_treble_at_random(clip->samples, voice.f0_hz, random);
    add_note(pool->vibrato_notes, clip, onset_frame_count, frame_count - onset_frame_count - 2, midi, 30);
}

static void add_steady_note(DescantChoirClipPool *pool, GArray *notes, GArray *samples, float midi)
{
    const DescantLabeledClip *clip = add_clip(pool, samples);
    const size_t frame_count = samples->len / DESCANT_HOP_SAMPLES,
                 skipped_frame_count = notes == pool->instrument_notes ? 0 : 6;
    for (size_t i = 0; i < frame_count; i++)
        descant_labeled_clip_get_f0_hz(clip)[i] = (float)descant_midi_to_hz(midi);
    add_note(notes, clip, skipped_frame_count, frame_count - skipped_frame_count - 2, midi, 30);
}

static void add_synthetic_clips(DescantChoirClipPool *pool, DescantRandom *random)
{
    for (int i = 0; i < SYNTHETIC_NOTE_COUNT; i++) {
        const float midi = 35 + 52.0f * (float)i / SYNTHETIC_NOTE_COUNT, hz = (float)descant_midi_to_hz(midi);
        const DescantVoice voice = sample_voice(random, hz);
        GArray *samples = i % 4 ? descant_synthesize_note(&voice, 1.6, descant_random_next_bits(random))
                                : synthesize_tone(random, hz, 1.6, 0);
        attenuate_treble_at_random(samples, hz, random);
        add_steady_note(pool, pool->synthetic_notes, samples, midi);
    }
    for (int i = 0; i < VIBRATO_NOTE_COUNT; i++)
        add_vibrato_note(pool, random, 38 + 48.0f * (float)i / VIBRATO_NOTE_COUNT);
    for (int i = 0; i < SYNTHETIC_INSTRUMENT_NOTE_COUNT; i++) {
        const float midi = 36 + 50.0f * (float)i / SYNTHETIC_INSTRUMENT_NOTE_COUNT;
        const double hz = descant_midi_to_hz(midi), length_s = 3;
        GArray *samples =
            i % 3 ? synthesize_tone(random, hz, length_s, descant_random_draw_log_uniform(random, 0.7f, 4))
                  : descant_samples_new(descant_seconds_to_samples(length_s));
        if (i % 3 == 0)
            descant_piano_add_note(descant_samples_get_data(samples), samples->len, hz, length_s, -20);
        add_steady_note(pool, pool->instrument_notes, samples, midi);
    }
    for (int i = 0; i < ROOM_RESPONSE_COUNT; i++)
        g_ptr_array_add(pool->room_responses, descant_synthesize_room_response(
                                                  random, descant_random_draw_log_uniform(random, 0.3f, 2)));
}

static int compare_pitches(const void *a, const void *b)
{
    const float first = ((const DescantPoolNote *)a)->midi, second = ((const DescantPoolNote *)b)->midi;
    return (first > second) - (first < second);
}

DescantChoirClipPool *descant_choir_clip_pool_new(const GPtrArray *corpus, gboolean held_out, GError **error)
{
    g_autoptr(DescantChoirClipPool) pool = g_new0(DescantChoirClipPool, 1);
    pool->clips = g_ptr_array_new_with_free_func((GDestroyNotify)descant_labeled_clip_free);
    pool->room_responses = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    GArray **lists[] = {&pool->sung_notes, &pool->synthetic_notes, &pool->vibrato_notes,
                        &pool->instrument_notes};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = g_array_new(FALSE, FALSE, sizeof(DescantPoolNote));

    g_autoptr(DescantFoldAssigner) assigner = descant_fold_assigner_new(FOLD_COUNT);
    g_autoptr(GPtrArray) instruments = load_clips(pool, corpus, KIND_INSTRUMENT, assigner, held_out, error);
    pool->singing = instruments ? load_clips(pool, corpus, KIND_VOICE, assigner, held_out, error) : nullptr;
    pool->speech = pool->singing ? load_clips(pool, corpus, KIND_SPEECH, assigner, held_out, error) : nullptr;
    g_autoptr(GPtrArray) noise_clips =
        pool->speech ? load_clips(pool, corpus, KIND_NOISE, assigner, held_out, error) : nullptr;
    g_autoptr(GPtrArray) rooms =
        noise_clips ? decode_split(corpus, KIND_ROOM, assigner, held_out, error) : nullptr;
    if (!rooms)
        return nullptr;
    for (guint i = 0; i < rooms->len; i++)
        g_ptr_array_add(pool->room_responses, descant_extract_room_response(rooms->pdata[i]));
    pool->noises = g_ptr_array_new();
    for (guint i = 0; i < noise_clips->len; i++)
        g_ptr_array_add(pool->noises, ((DescantLabeledClip *)noise_clips->pdata[i])->samples);
    for (guint i = 0; i < pool->singing->len; i++)
        find_sung_notes(pool->sung_notes, pool->singing->pdata[i]);
    for (guint i = 0; i < instruments->len; i++)
        find_instrument_note(pool->instrument_notes, instruments->pdata[i]);
    if (pool->sung_notes->len == 0 || pool->speech->len == 0) {
        descant_set_error(error, DESCANT_ERROR_DATA,
                          _("the corpus needs held notes and speech by more people in its training rows"));
        return nullptr;
    }
    add_synthetic_clips(pool, &(DescantRandom){held_out ? 2 : 1});
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_array_sort(*lists[i], compare_pitches);
    return g_steal_pointer(&pool);
}

void descant_choir_clip_pool_free(DescantChoirClipPool *pool)
{
    g_clear_pointer(&pool->singing, g_ptr_array_unref);
    g_clear_pointer(&pool->speech, g_ptr_array_unref);
    g_clear_pointer(&pool->noises, g_ptr_array_unref);
    g_ptr_array_unref(pool->clips);
    g_ptr_array_unref(pool->room_responses);
    g_array_unref(pool->sung_notes);
    g_array_unref(pool->synthetic_notes);
    g_array_unref(pool->vibrato_notes);
    g_array_unref(pool->instrument_notes);
    g_free(pool);
}

const DescantPoolNote *descant_select_pool_note(const GArray *notes, float midi, DescantRandom *random)
{
    g_return_val_if_fail(notes != nullptr, nullptr);
    const float target_midi = midi + descant_random_draw_uniform(random, -2.5f, 2.5f);
    int low = 0, high = (int)notes->len - 1;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (g_array_index(notes, DescantPoolNote, middle).midi < target_midi)
            low = middle + 1;
        else
            high = middle;
    }
    const int index = low + (int)descant_random_draw_index(random, 7) - 3;
    return &g_array_index(notes, DescantPoolNote, CLAMP(index, 0, (int)notes->len - 1));
}
