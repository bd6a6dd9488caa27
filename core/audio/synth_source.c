#include "audio/synth_source.h"

#include <pthread.h>

#include "dsp/units.h"

struct DescantSynthControl {
    pthread_mutex_t lock;
    DescantVoice voice;
};

typedef struct {
    DescantSource source;
    DescantSynthControl *control;
    DescantVoiceSynth *synth;
    DescantVoice voice;
    bool plays_scale;
    size_t position;
} SynthSource;

DescantSynthControl *descant_synth_control_new(const DescantVoice *voice)
{
    DescantSynthControl *control = g_atomic_rc_box_new0(DescantSynthControl);
    pthread_mutex_init(&control->lock, nullptr);
    control->voice = *voice;
    return control;
}

void descant_synth_control_unref(DescantSynthControl *control)
{
    g_atomic_rc_box_release(control);
}

void descant_synth_control_set_voice(DescantSynthControl *control, const DescantVoice *voice)
{
    g_return_if_fail(control != nullptr);
    pthread_mutex_lock(&control->lock);
    control->voice = *voice;
    pthread_mutex_unlock(&control->lock);
}

static size_t synth_read(DescantSource *source, float *samples, size_t count)
{
    constexpr int REST = -1;
    constexpr int NOTE_SAMPLES = DESCANT_RATE_HZ;
    static const int semitones[] = {0, 2, 4, 5, 7, 9, 11, 12, 12, 11, 9, 7, 5, 4, 2, 0, 0, REST};
    SynthSource *self = (SynthSource *)source;
    /* If the lock is contended, the update is deferred to the next block. */
    if (pthread_mutex_trylock(&self->control->lock) == 0) {
        self->voice = self->control->voice;
        pthread_mutex_unlock(&self->control->lock);
    }
    for (size_t written_count = 0; written_count < count;) {
        const size_t render_count = MIN(count - written_count, NOTE_SAMPLES - self->position % NOTE_SAMPLES);
        const int semitone =
            self->plays_scale ? semitones[self->position / NOTE_SAMPLES % G_N_ELEMENTS(semitones)] : 0;
        DescantVoice voice = self->voice;
        voice.f0_hz *= semitone == REST ? 0 : exp2f((float)semitone / 12);
        descant_voice_synth_render(self->synth, &voice, samples + written_count, render_count);
        self->position += render_count;
        written_count += render_count;
    }
    return count;
}

static void synth_free(DescantSource *source)
{
    SynthSource *self = (SynthSource *)source;
    descant_synth_control_unref(self->control);
    descant_voice_synth_free(self->synth);
    g_free(self);
}

DescantSource *descant_synth_source_new(DescantSynthControl *control)
{
    SynthSource *self = g_new0(SynthSource, 1);
    self->source = (DescantSource){.read = synth_read, .free = synth_free};
    self->control = g_atomic_rc_box_acquire(control);
    self->synth = descant_voice_synth_new(1);
    return &self->source;
}

DescantSource *descant_synth_source_new_scale(DescantSynthControl *control)
{
    DescantSource *source = descant_synth_source_new(control);
    ((SynthSource *)source)->plays_scale = true;
    return source;
}

DescantVoice descant_get_demo_voice(void)
{
    DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(48));
    voice.vibrato_cents = 35;
    voice.pitch_noise_cents = 4;
    voice.singers_formant = 0.6f;
    voice.glide_s = 0.03f;
    return voice;
}
