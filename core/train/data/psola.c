#include "train/data/psola.h"

#include "analysis/analysis_buffer.h"
#include "dsp/vector.h"

constexpr int HOP_SAMPLES = DESCANT_HOP_SAMPLES;
constexpr int UNVOICED_PERIOD = 240;
constexpr int MARGIN = 1000; /* the longest period */
constexpr int MIN_SYLLABLE_FRAMES = 9;

/* The synthesis parameters of one output frame. */
typedef struct {
    double source_frame;
    float f0_hz, gain;
} SynthesisFrame;

typedef struct {
    size_t center, period;
} Grain;

/* Returns: (transfer full) (element-type Grain): one per glottal pulse, and evenly spaced in unvoiced
 * segments. */
static GArray *find_grains(const DescantLabeledClip *speech)
{
    const float *samples = descant_samples_get_data(speech->samples);
    float skew = 0;
    for (size_t i = 0; i < speech->samples->len; i++)
        skew += samples[i] * samples[i] * samples[i];
    GArray *grains = g_array_new(FALSE, FALSE, sizeof(Grain));
    bool voiced = false;
    for (size_t position = MARGIN; position + 2 * (size_t)MARGIN < speech->samples->len;) {
        const float hz = descant_labeled_clip_interpolate_f0_hz(speech, (double)position / HOP_SAMPLES);
        Grain grain = {position, hz > 0 ? (size_t)MIN(DESCANT_RATE_HZ / hz, MARGIN) : UNVOICED_PERIOD};
        /* The first pulse is searched for over a whole period; later pulses move gradually towards the
         * waveform peak. */
        const size_t radius = hz > 0 ? grain.period / (voiced ? 24 : 2) : 0;
        for (size_t i = position - radius; i <= position + radius; i++)
            grain.center = samples[i] * skew > samples[grain.center] * skew ? i : grain.center;
        grain.center = MAX(grain.center, MARGIN);
        g_array_append_val(grains, grain);
        voiced = hz > 0;
        position = grain.center + grain.period;
    }
    return grains;
}

DESCANT_VECTORIZED static void add_grain(float *output, const float *input, int radius, float gain)
{
    for (int i = -radius; i < radius; i++) {
        const float x = 1 - fabsf((float)i) / (float)radius;
        output[i] += gain * x * x * (3 - 2 * x) * input[i];
    }
}

static DescantLabeledClip *render_grains(const DescantLabeledClip *speech, const GArray *synthesis_frames,
                                         DescantRandom *random)
{
    g_autoptr(GArray) grains = find_grains(speech);
    DescantLabeledClip *result = descant_labeled_clip_new(synthesis_frames->len);
    for (size_t frame = 0; frame < synthesis_frames->len; frame++)
        descant_labeled_clip_get_f0_hz(result)[frame] =
            g_array_index(synthesis_frames, SynthesisFrame, frame).f0_hz;
    const float jitter = descant_random_draw_log_uniform(random, 0.001f, 0.008f);
    const float *input = descant_samples_get_data(speech->samples);
    size_t next = 1;
    for (double position = MARGIN;
         grains->len > 1 && position + MARGIN + HOP_SAMPLES < result->samples->len;) {
        const SynthesisFrame *synthesis_frame =
            &g_array_index(synthesis_frames, SynthesisFrame, (size_t)(position / HOP_SAMPLES));
        const double source =
            HOP_SAMPLES * (synthesis_frame->source_frame +
                           fmod(position / HOP_SAMPLES, 1) *
                               (synthesis_frame[1].source_frame - synthesis_frame->source_frame));
        while (next + 1 < grains->len && (double)g_array_index(grains, Grain, next).center < source)
            next++;
        const Grain *pair = &g_array_index(grains, Grain, next - 1);
        const float hz = descant_labeled_clip_interpolate_f0_hz(result, position / HOP_SAMPLES);
        const double period = hz > 0 ? DESCANT_RATE_HZ / hz : (double)pair->period;
        const double fraction =
            (source - (double)pair[0].center) / MAX((double)pair[1].center - (double)pair[0].center, 1);
        const float next_weight = hz > 0 ? (float)CLAMP(fraction, 0, 1) : 0;
        const float gain = synthesis_frame->gain * (1 + 6 * jitter * descant_random_draw_normal(random));
        /* Repeating an unvoiced grain exactly would make it periodic. */
        const size_t random_offset = hz == 0 ? descant_random_draw_index(random, UNVOICED_PERIOD) : 0;
        for (int i = 0; i < 2; i++)
            add_grain(descant_samples_get_data(result->samples) + lround(position),
                      input + pair[i].center + (pair[i].period == UNVOICED_PERIOD ? random_offset : 0),
                      (int)MIN((double)pair[i].period, 1.5 * period),
                      gain * (i ? next_weight : 1 - next_weight));
        position += period * (1 + jitter * descant_random_draw_normal(random));
    }
    return result;
}

DescantLabeledClip *descant_resynthesize_as_speech(const DescantLabeledClip *speech, size_t max_frames,
                                                   DescantRandom *random)
{
    g_return_val_if_fail(speech != nullptr, nullptr);
    const float ratio = descant_random_draw_log_uniform(random, 0.9f, 1.6f);
    const double speed = descant_random_draw_log_uniform(random, 0.7f, 1.1f);
    g_autoptr(GArray) synthesis_frames = g_array_new(FALSE, FALSE, sizeof(SynthesisFrame));
    while (synthesis_frames->len < max_frames && synthesis_frames->len * speed < speech->f0_hz->len) {
        const SynthesisFrame synthesis_frame = {
            synthesis_frames->len * speed,
            ratio * descant_labeled_clip_interpolate_f0_hz(speech, synthesis_frames->len * speed), 1};
        g_array_append_val(synthesis_frames, synthesis_frame);
    }
    return render_grains(speech, synthesis_frames, random);
}

float descant_sample_melodic_interval(DescantRandom *random, float offset)
{
    static const float sizes[] = {0, 0, 0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4, 5, 5, 7};
    const float size = sizes[descant_random_draw_index(random, G_N_ELEMENTS(sizes))];
    return descant_random_draw_uniform(random, -7, 7) > offset ? size : -size;
}

/* The parameters of one singer in one song. Pitches are in semitones. */
typedef struct {
    float center_midi, beat_frames, natural_frequency, damping, onset_offset, drift_deviation, vibrato,
        vibrato_hz, compression, inflection_weight, time_stretch;
    float note, pitch, pitch_velocity, drift, phase; /* state updated every frame */
    size_t note_elapsed_frames;
} SingerModel;

static SingerModel sample_singer_model(DescantRandom *random, float speaking_hz)
{
    SingerModel singer = {.center_midi = (float)descant_hz_to_midi(speaking_hz) +
                                         descant_random_draw_uniform(random, -1, 10)};
    singer.note = singer.center_midi;
    singer.beat_frames = descant_random_draw_log_uniform(random, 4, 55);
    singer.natural_frequency = descant_random_draw_uniform(random, 0.2f, 0.6f);
    singer.damping = descant_random_draw_uniform(random, 0.5f, 1);
    singer.onset_offset = descant_random_draw_uniform(random, 0, 3.5f);
    singer.drift_deviation = descant_random_draw_log_uniform(random, 0.08f, 0.5f);
    singer.vibrato = descant_random_draw_bernoulli(random, 0.35f)
                         ? descant_random_draw_log_uniform(random, 0.15f, 0.9f)
                         : 0;
    singer.vibrato_hz = descant_random_draw_uniform(random, 4.5f, 7);
    singer.compression = descant_random_draw_uniform(random, 0, 0.6f);
    singer.inflection_weight = descant_random_draw_uniform(random, 0, 0.8f);
    singer.time_stretch = descant_random_draw_uniform(random, 1, 1.7f);
    return singer;
}

static SingerModel sample_quick_singer_model(DescantRandom *random, float speaking_hz)
{
    SingerModel singer = sample_singer_model(random, speaking_hz);
    singer.beat_frames = descant_random_draw_log_uniform(random, 1.5f, 8);
    singer.time_stretch = descant_random_draw_uniform(random, 0.8f, 1.2f);
    singer.natural_frequency = descant_random_draw_uniform(random, 0.4f, 0.7f);
    singer.drift_deviation /= 2;
    singer.inflection_weight /= 2;
    singer.onset_offset /= 2;
    singer.vibrato = 0;
    return singer;
}

/* The pitch follows the note as a damped second-order system, so it glides and overshoots. */
static float advance_pitch(SingerModel *singer, DescantRandom *random)
{
    singer->drift =
        0.95f * singer->drift + 0.31f * singer->drift_deviation * descant_random_draw_normal(random);
    singer->pitch_velocity += singer->natural_frequency * singer->natural_frequency *
                                  (singer->note + singer->drift - singer->pitch) -
                              2 * singer->damping * singer->natural_frequency * singer->pitch_velocity;
    singer->pitch += singer->pitch_velocity;
    singer->phase += 2 * (float)G_PI * singer->vibrato_hz / DESCANT_FRAMES_PER_S;
    const float onset_frames = 17.5f,
                onset_fraction = ((float)singer->note_elapsed_frames++ + 0.5f) / onset_frames;
    const float vibrato = singer->vibrato * MIN(onset_fraction, 1) * sinf(singer->phase);
    return (float)descant_midi_to_hz(singer->pitch + vibrato);
}

static void start_note(SingerModel *singer, DescantRandom *random)
{
    singer->note += descant_sample_melodic_interval(random, singer->note - singer->center_midi) +
                    0.2f * descant_random_draw_normal(random);
    singer->note_elapsed_frames = 0;
}

/* Returns: (transfer full): the RMS around each voiced frame, and 0 for the others. */
static float *compute_voiced_rms(const DescantLabeledClip *speech)
{
    float *rms_values = g_new0(float, speech->f0_hz->len + 1);
    for (size_t frame = 2; frame + 2 < speech->f0_hz->len; frame++)
        if (descant_labeled_clip_get_f0_hz(speech)[frame] > 0)
            rms_values[frame] = sqrtf(descant_compute_mean_power(descant_samples_get_data(speech->samples) +
                                                                     (frame - 2) * HOP_SAMPLES,
                                                                 4 * (size_t)HOP_SAMPLES));
    return rms_values;
}

/* Returns the center frame of the first vowel from @start_frame on, or @frame_count if there is none. */
static size_t find_next_vowel(const float *rms_values, size_t frame_count, size_t start_frame, float max_rms)
{
    const size_t radius = MIN_SYLLABLE_FRAMES - 2;
    for (size_t frame = MAX(start_frame, radius); frame + radius < frame_count; frame++)
        if (rms_values[frame] > 0.15f * max_rms && rms_values[frame - 1] > 0 && rms_values[frame + 2] > 0 &&
            descant_find_max_index(rms_values + frame - radius, 2 * radius + 1) == radius)
            return frame;
    return frame_count;
}

typedef SingerModel (*SingerSampler)(DescantRandom *random, float speaking_hz);

static DescantLabeledClip *resynthesize_melody(const DescantLabeledClip *speech, size_t max_frames,
                                               SingerSampler sample_singer, DescantRandom *random)
{
    static const float beats[] = {0.5f, 1, 1, 1, 1, 1.5f, 2, 2, 4};
    const size_t frame_count = speech->f0_hz->len;
    const float *spoken_hz = descant_labeled_clip_get_f0_hz(speech);
    g_autofree float *rms_values = compute_voiced_rms(speech);
    const size_t peak_frame = descant_find_max_index(rms_values, frame_count + 1);
    if (rms_values[peak_frame] == 0)
        return descant_labeled_clip_new(0);
    SingerModel singer = sample_singer(random, MIN(spoken_hz[peak_frame], 260));
    g_autoptr(GArray) synthesis_frames = g_array_new(FALSE, FALSE, sizeof(SynthesisFrame));
    size_t vowel_frame = 0;
    float hold_frames = 0;
    bool was_voiced = false;
    for (double position = 0; position + 1 < (double)frame_count && synthesis_frames->len < max_frames;) {
        if (vowel_frame == 0 || position > (double)vowel_frame + 5) {
            vowel_frame =
                find_next_vowel(rms_values, frame_count, (size_t)position + 2, rms_values[peak_frame]);
            hold_frames = singer.beat_frames * beats[descant_random_draw_index(random, G_N_ELEMENTS(beats))];
            start_note(&singer, random);
        } else if (singer.note_elapsed_frames > 12 && descant_random_draw_bernoulli(random, 0.008f)) {
            start_note(&singer, random);
        }
        const float hz = descant_labeled_clip_interpolate_f0_hz(speech, position),
                    rms = rms_values[lround(position)];
        if (hz > 0 && !was_voiced)
            singer.pitch = singer.note - singer.onset_offset * descant_random_draw_uniform(random, -0.3f, 1);
        was_voiced = hz != 0;

        /* The time stretch is greatest at the vowel's center; away from it, part of the speech inflection
         * is kept. */
        const float distance = (float)(position - (double)vowel_frame) / 1.6f,
                    vowel_weight = expf(-distance * distance / 2);
        const float inflection =
            hz > 0 && vowel_frame < frame_count ? CLAMP(hz / spoken_hz[vowel_frame], 0.8f, 1.15f) : 1;
        SynthesisFrame synthesis_frame = {position, hz, 1};
        if (hz > 0 && rms > 0) {
            synthesis_frame.f0_hz = advance_pitch(&singer, random) *
                                    powf(inflection, singer.inflection_weight * (1 - vowel_weight));
            synthesis_frame.gain = MIN(powf(rms_values[peak_frame] / rms, singer.compression), 3);
        } else if (hz > 0) {
            synthesis_frame.f0_hz = NAN;
        }
        g_array_append_val(synthesis_frames, synthesis_frame);
        position += 1 / (hz > 0 ? singer.time_stretch + hold_frames * vowel_weight / 4 : 1);
    }
    return render_grains(speech, synthesis_frames, random);
}

DescantLabeledClip *descant_resynthesize_as_singing(const DescantLabeledClip *speech, size_t max_frames,
                                                    DescantRandom *random)
{
    g_return_val_if_fail(speech != nullptr, nullptr);
    return resynthesize_melody(speech, max_frames, sample_singer_model, random);
}

DescantLabeledClip *descant_resynthesize_as_quick_singing(const DescantLabeledClip *speech, size_t max_frames,
                                                          DescantRandom *random)
{
    g_return_val_if_fail(speech != nullptr, nullptr);
    return resynthesize_melody(speech, max_frames, sample_quick_singer_model, random);
}
