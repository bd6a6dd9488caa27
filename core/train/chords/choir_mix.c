#include "train/chords/choir_mix.h"

#include "analysis/analysis_buffer.h"
#include "dsp/vector.h"
#include "train/data/augment.h"
#include "train/data/augmentation_policy.h"

constexpr int PARTS = DESCANT_MIX_PARTS;
constexpr int FRAME_COUNT = DESCANT_MIX_FRAME_COUNT;
constexpr int HOP_SAMPLES = DESCANT_HOP_SAMPLES;
constexpr int MAX_SINGERS = 4;
constexpr int FADE_FRAMES = 4;

typedef struct {
    const DescantChoirClipPool *pool;
    DescantRandom random;
    DescantChoirMix *mix;
    DescantPartWriting writing;
} Mixer;

static float sample_uniform(Mixer *mixer, float low, float high)
{
    return descant_random_draw_uniform(&mixer->random, low, high);
}

static bool sample_bernoulli(Mixer *mixer, float probability)
{
    return descant_random_draw_bernoulli(&mixer->random, probability);
}

static void *select_random_item(Mixer *mixer, const GPtrArray *items)
{
    return items->pdata[descant_random_draw_index(&mixer->random, items->len)];
}

/* Adds one hop of @input, read from @position in steps of @speed, with a linear ramp from @gain to
 * @next_gain. */
DESCANT_VECTORIZED static void add_resampled_hop(float *restrict output, const float *restrict input,
                                                 double position, float speed, float gain, float next_gain)
{
    const int start_index = (int)position;
    const float start = (float)(position - start_index), gain_step = (next_gain - gain) / HOP_SAMPLES;
#pragma omp simd
    for (int i = 0; i < HOP_SAMPLES; i++) {
        const float offset = start + speed * (float)i;
        const int index = start_index + (int)offset;
        const float fraction = offset - (float)(int)offset;
        output[i] +=
            (gain + gain_step * (float)i) * (input[index] + fraction * (input[index + 1] - input[index]));
    }
}

typedef struct {
    int start, end; /* frame indices */
    float midi, gain;
    float onset_offset, onset_decay_frames; /* the initial pitch offset in semitones, and its time constant */
    float gain_change_db;                   /* over the note */
    float pitch_variation_scale; /* the fraction of the recording's vibrato and jitter that is kept */
    float vibrato;               /* added, in semitones */
} NoteRenderOptions;

static float compute_center_midi(const NoteRenderOptions *options, int frame)
{
    return options->midi +
           options->onset_offset * expf((float)(options->start - frame) / options->onset_decay_frames);
}

static float compute_envelope_gain(const NoteRenderOptions *options, int frame)
{
    const float fade_gain = (float)MIN(frame - options->start, options->end - frame) / FADE_FRAMES;
    const float elapsed_fraction = (float)(frame - options->start) / (float)(options->end - options->start);
    return options->gain * MIN(fade_gain, 1) *
           descant_db_to_gain(options->gain_change_db * (elapsed_fraction - 0.5f));
}

/* Per-frame sums over the singers of a section. */
typedef struct {
    float midi[FRAME_COUNT], vibrato_semitones[FRAME_COUNT], counts[FRAME_COUNT];
} SectionSums;

/* Adds the mean and the peak deviation of @variation over one vibrato cycle around each frame of a note. */
static void add_note_labels(SectionSums *sums, const NoteRenderOptions *options, const float *variation)
{
    constexpr int cycle_frames = 17;
    const int start = MAX(options->start, 0), end = MIN(options->end, FRAME_COUNT);
    const int length = MIN(cycle_frames, end - start);
    for (int frame = start; frame < end; frame++) {
        if (MIN(frame - options->start, options->end - frame) < FADE_FRAMES / 2)
            continue;
        const float *cycle = variation + CLAMP(frame - length / 2, start, end - length);
        float mean = 0, mean_square = 0;
        for (int i = 0; i < length; i++) {
            mean += cycle[i] / (float)length;
            mean_square += cycle[i] * cycle[i] / (float)length;
        }
        sums->midi[frame] += compute_center_midi(options, frame) + mean;
        sums->vibrato_semitones[frame] += sqrtf(2 * MAX(mean_square - mean * mean, 0));
        sums->counts[frame]++;
    }
}

/* Retunes @note by resampling, reversing direction at its ends if it is too short. */
static void render_sung_note(Mixer *mixer, const DescantPoolNote *note, const NoteRenderOptions *options,
                             SectionSums *sums)
{
    const double first = (double)note->first_frame * HOP_SAMPLES,
                 last = first + (double)note->frame_count * HOP_SAMPLES - 2;
    const float vibrato_phase_step = sample_uniform(mixer, 0.28f, 0.46f),
                vibrato_phase = sample_uniform(mixer, 0, 6.3f);
    double position = first + sample_uniform(mixer, 0, 0.5f) * (last - first);
    float direction = 1, variation[FRAME_COUNT];
    for (int frame = MAX(options->start, 0); frame < MIN(options->end, FRAME_COUNT); frame++) {
        const float source_midi =
            descant_labeled_clip_get_midi(note->clip, (size_t)(position / HOP_SAMPLES + 0.5));
        variation[frame] = options->pitch_variation_scale * (source_midi - note->midi) +
                           options->vibrato * sinf(vibrato_phase + vibrato_phase_step * (float)frame);
        const float speed =
            MIN(exp2f((compute_center_midi(options, frame) + variation[frame] - source_midi) / 12), 8);
        if (position + direction * speed * HOP_SAMPLES > last ||
            position + direction * speed * HOP_SAMPLES < first)
            direction = -direction;
        add_resampled_hop(descant_samples_get_data(mixer->mix->samples) + frame * HOP_SAMPLES,
                          descant_samples_get_data(note->clip->samples), position, direction * speed,
                          note->gain * compute_envelope_gain(options, frame),
                          note->gain * compute_envelope_gain(options, frame + 1));
        position += direction * speed * HOP_SAMPLES;
    }
    add_note_labels(sums, options, variation);
}

typedef struct {
    const GArray *notes;
    int singer_count;
    float tuning, singer_deviation,
        note_deviation; /* in semitones: global offset; between singers; between notes */
    float pitch_variation_scale, vibrato, timing_deviation_frames, imbalance_db;
} ChoirOptions;

static int find_note_end_beat(const Mixer *mixer, int beat, int part)
{
    while (mixer->writing.beats[++beat].tied[part])
        ;
    return beat;
}

/* Returns the section's mean pitch over about one analysis window, within one note. */
static float compute_section_pitch(const float *pitch_sums, const float *counts, int frame)
{
    constexpr int radius = 6;
    const float current_midi = pitch_sums[frame] / counts[frame];
    float sum = 0, total = 0;
    for (int i = MAX(frame - radius, 0); i <= MIN(frame + radius, FRAME_COUNT - 1); i++) {
        if (fabsf(pitch_sums[i] - current_midi * counts[i]) < 0.9f * counts[i]) {
            sum += pitch_sums[i];
            total += counts[i];
        }
    }
    return sum / total;
}

static void add_section(Mixer *mixer, const ChoirOptions *choir, int part)
{
    DescantRandom *random = &mixer->random;
    SectionSums sums = {};
    const float level_db =
        choir->imbalance_db * descant_random_draw_normal(random) + sample_uniform(mixer, 0.6f, 1.2f) * part;
    for (int b = 0; b < mixer->writing.beat_count; b = find_note_end_beat(mixer, b, part)) {
        const DescantBeat *beat = &mixer->writing.beats[b],
                          *next = &mixer->writing.beats[find_note_end_beat(mixer, b, part)];
        const int previous_note =
            b > 0 && beat[-1].notes[part] ? beat[-1].notes[part] : beat->notes[part] - 2;
        const float midi = (float)beat->notes[part] + choir->tuning +
                           choir->note_deviation * descant_random_draw_normal(random);
        const float note_db = level_db - 3 + 2 * descant_random_draw_normal(random);
        const float gain_change_db =
            choir->pitch_variation_scale > 0 ? 4 * descant_random_draw_normal(random) : 0;
        const float legato = sample_uniform(mixer, 0.3f, 1),
                    onset_decay_frames = descant_random_draw_log_uniform(random, 2, 11);
        /* Singers of the same vowel have similar formants, which amplify the same harmonics. */
        const DescantPoolNote *shared_note =
            sample_bernoulli(mixer, 0.4f) ? descant_select_pool_note(choir->notes, midi, random) : nullptr;
        for (int singer = 0; singer < choir->singer_count && beat->notes[part]; singer++) {
            const NoteRenderOptions options = {
                .start = beat->start - 2 +
                         (int)(choir->timing_deviation_frames * descant_random_draw_normal(random)),
                .end = next->start + 2 - next->consonant_frames +
                       (int)(choir->timing_deviation_frames * descant_random_draw_normal(random)),
                .midi = midi + choir->singer_deviation * descant_random_draw_normal(random),
                .gain = descant_db_to_gain(note_db + 2 * descant_random_draw_normal(random)) /
                        sqrtf((float)choir->singer_count),
                .onset_offset =
                    (float)CLAMP(previous_note - beat->notes[part], -4, 4) * sample_uniform(mixer, 0, legato),
                .onset_decay_frames = onset_decay_frames,
                .gain_change_db = gain_change_db,
                .pitch_variation_scale = choir->pitch_variation_scale,
                .vibrato = choir->vibrato,
            };
            render_sung_note(mixer,
                             shared_note ? shared_note : descant_select_pool_note(choir->notes, midi, random),
                             &options, &sums);
        }
    }
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        if (2 * sums.counts[frame] < (float)choir->singer_count)
            continue;
        DescantMixLabels *labels = &mixer->mix->labels[frame];
        labels->sung[part] = compute_section_pitch(sums.midi, sums.counts, frame);
        labels->vibrato_semitones[part] = sums.vibrato_semitones[frame] / sums.counts[frame];
    }
}

static void add_choir(Mixer *mixer, float tuning, bool synthetic)
{
    const bool has_wide_vibrato = sample_bernoulli(mixer, synthetic ? 0.42f : 0.1f);
    ChoirOptions choir = {
        .notes = synthetic ? mixer->pool->synthetic_notes : mixer->pool->sung_notes,
        .singer_count = sample_bernoulli(mixer, has_wide_vibrato ? 0.65f : 0.35f)
                            ? 1
                            : 2 + (int)descant_random_draw_index(&mixer->random, MAX_SINGERS - 1),
        .tuning = tuning,
        .singer_deviation = sample_uniform(mixer, 0.02f, sample_bernoulli(mixer, 0.2f) ? 0.4f : 0.24f),
        .note_deviation = sample_uniform(mixer, 0, 0.2f),
        .pitch_variation_scale = synthetic ? 0 : sample_uniform(mixer, 0.4f, 1),
        .vibrato = synthetic ? MAX(sample_uniform(mixer, -0.4f, 0.5f), 0) : 0,
        .timing_deviation_frames = sample_uniform(mixer, 0.5f, 4),
        .imbalance_db = sample_uniform(mixer, 1, 5),
    };
    if (has_wide_vibrato && synthetic) {
        /* Resampling would move the formants with the pitch, so these notes have a vibrato of their own. */
        choir.notes = mixer->pool->vibrato_notes;
        choir.pitch_variation_scale = 1;
        choir.vibrato = 0;
    } else if (has_wide_vibrato) {
        choir.pitch_variation_scale /= 2;
        choir.vibrato = sample_uniform(mixer, 0.4f, 1);
    }
    for (int part = 0; part < PARTS; part++)
        add_section(mixer, &choir, part);
}

/* The piano doubles the parts, as in a rehearsal, with a random time offset from the singers. */
static void add_piano(Mixer *mixer, float tuning, float level_db)
{
    const int bass_shift = sample_bernoulli(mixer, 0.2f) ? -12 : 0;
    const int delay_frames = sample_bernoulli(mixer, 0.5f) ? (int)sample_uniform(mixer, -40, 40)
                                                           : (int)sample_uniform(mixer, -8, 2);
    const int release_frames =
        sample_bernoulli(mixer, 0.25f) ? (int)sample_uniform(mixer, 5, 60) : FADE_FRAMES;
    for (int part = 0; part < PARTS; part++) {
        for (int b = 0; b < mixer->writing.beat_count; b = find_note_end_beat(mixer, b, part)) {
            const DescantBeat *beat = &mixer->writing.beats[b];
            const float midi = (float)(beat->notes[part] + (part == 0 ? bass_shift : 0)) + tuning;
            if (midi < 35)
                continue;
            const DescantPoolNote *note =
                descant_select_pool_note(mixer->pool->instrument_notes, midi, &mixer->random);
            const float speed = exp2f((midi - note->midi) / 12);
            const float gain = note->gain * descant_db_to_gain(level_db + sample_uniform(mixer, -3, 3));
            const int start = beat->start + delay_frames,
                      release = mixer->writing.beats[find_note_end_beat(mixer, b, part)].start + delay_frames;
            const int end = MIN(release + release_frames, start + (int)((float)note->frame_count / speed));
            for (int frame = MAX(start, 0); frame < MIN(end, FRAME_COUNT); frame++) {
                add_resampled_hop(descant_samples_get_data(mixer->mix->samples) + frame * HOP_SAMPLES,
                                  descant_samples_get_data(note->clip->samples),
                                  (double)speed * HOP_SAMPLES * (frame - start), speed,
                                  gain * MIN(1, (float)(end - frame) / (float)release_frames),
                                  gain * MIN(1, (float)(end - frame - 1) / (float)release_frames));
                if (frame < release + release_frames / 2)
                    mixer->mix->labels[frame].instrument[frame < release ? part : PARTS + part] = midi;
            }
        }
    }
}

/* Concatenates whole clips with their original phrasing, labeled as @part, or as speech if @part is
 * negative. */
static void add_clips(Mixer *mixer, const GPtrArray *clips, int part, float level_db)
{
    for (int frame = (int)sample_uniform(mixer, 0, 60); frame < FRAME_COUNT;
         frame += (int)sample_uniform(mixer, 5, 60)) {
        const DescantLabeledClip *clip = select_random_item(mixer, clips);
        const float *samples = descant_samples_get_data(clip->samples), shift = sample_uniform(mixer, -2, 2);
        const float speed = exp2f(shift / 12);
        const float gain = descant_db_to_gain(level_db) /
                           sqrtf(descant_compute_mean_power(samples, clip->samples->len) + 1e-12f);
        for (double position = 0; frame < FRAME_COUNT && position + 3 * HOP_SAMPLES < clip->samples->len;
             frame++) {
            DescantMixLabels *labels = &mixer->mix->labels[frame];
            const float source_midi =
                descant_labeled_clip_get_midi(clip, (size_t)(position / HOP_SAMPLES + 0.5));
            add_resampled_hop(descant_samples_get_data(mixer->mix->samples) + frame * HOP_SAMPLES, samples,
                              position, speed, gain, gain);
            *(part < 0 ? &labels->spoken : &labels->sung[part]) = source_midi > 0 ? source_midi + shift : 0;
            position += speed * HOP_SAMPLES;
        }
    }
}

static void apply_augmentation(Mixer *mixer)
{
    static const DescantAugmentationPolicy policy = {
        .interference = {.probability = 0.3f, .snr_db = {8, 35}},
        .reverb = {.probability = 0.8f, .stored_probability = 1, .wet_db = {-18, 5}},
        .noise = {.probability = 0.8f, .snr_db = {14, 50}, .corner_hz = {30, 2000}},
        .microphone = {.equalizer_probability = 0.5f,
                       .equalizer_deviation_db = 3,
                       .high_pass_probability = 0.25f,
                       .high_pass_hz = {60, 220}},
    };
    const DescantAugmentationSources sources = {descant_audio_source_from_arrays(mixer->pool->room_responses),
                                                descant_audio_source_from_arrays(mixer->pool->noises)};
    descant_augment_samples(mixer->mix->samples, &policy, &sources, &mixer->random);
}

DescantChoirMix *descant_choir_mix_new(const DescantChoirClipPool *pool, guint64 seed)
{
    g_return_val_if_fail(pool != nullptr, nullptr);
    DescantChoirMix *mix = g_new0(DescantChoirMix, 1);
    mix->samples = descant_samples_new((size_t)FRAME_COUNT * HOP_SAMPLES);
    Mixer mixer = {.pool = pool, .random = {seed}, .mix = mix};
    descant_generate_part_writing(&mixer.random, &mixer.writing);
    const float scene_selector = sample_uniform(&mixer, 0, 1), tuning = sample_uniform(&mixer, -0.5f, 0.5f);
    const bool synthetic = sample_bernoulli(&mixer, 0.27f);
    if (scene_selector < 0.72f) {
        add_choir(&mixer, tuning, synthetic);
        if (scene_selector < 0.25f)
            add_piano(&mixer, tuning + sample_uniform(&mixer, -1.1f, 1.1f), sample_uniform(&mixer, -10, 7));
        else if (scene_selector < 0.27f)
            add_clips(&mixer, pool->speech, -1, sample_uniform(&mixer, -6, 6));
    } else if (scene_selector < 0.79f) {
        add_piano(&mixer, tuning, 0);
    } else if (scene_selector < 0.92f) {
        add_clips(&mixer, pool->speech, -1, 0);
    } else if (scene_selector < 0.98f || pool->noises->len == 0) {
        for (int part = (int)descant_random_draw_index(&mixer.random, PARTS); part >= 0; part--)
            add_clips(&mixer, pool->singing, part, sample_uniform(&mixer, -4, 4));
    } else {
        const GArray *noise = select_random_item(&mixer, pool->noises);
        descant_mix_interference(mix->samples, noise, DESCANT_SILENCE_DB + 20, &mixer.random);
    }
    if (!sample_bernoulli(&mixer, synthetic ? 0.4f : 0.05f))
        apply_augmentation(&mixer);
    descant_set_level(mix->samples, sample_uniform(&mixer, -52, -14));
    return mix;
}

void descant_choir_mix_free(DescantChoirMix *mix)
{
    g_array_unref(mix->samples);
    g_free(mix);
}
