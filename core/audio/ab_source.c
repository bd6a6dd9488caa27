#include "audio/ab_source.h"

#include <stdatomic.h>
#include <string.h>

#include "dsp/units.h"

constexpr int BLOCK_SAMPLES = 480;
constexpr int FADE_SAMPLES = DESCANT_RATE_HZ / 50;

struct DescantAbControl {
    atomic_int side;
    atomic_size_t position;
    atomic_bool finished;
};

typedef struct {
    DescantSource source;
    DescantAbSide sides[2];
    DescantAbControl *control;
    bool ended[2];
    int fade_position; /* crossfade position: 0 is side 0, FADE_SAMPLES is side 1 */
} AbSource;

DescantAbControl *descant_ab_control_new(void)
{
    return g_atomic_rc_box_new0(DescantAbControl);
}

DescantAbControl *descant_ab_control_ref(DescantAbControl *control)
{
    return g_atomic_rc_box_acquire(control);
}

void descant_ab_control_unref(DescantAbControl *control)
{
    g_atomic_rc_box_release(control);
}

void descant_ab_control_select_side(DescantAbControl *control, int side)
{
    g_return_if_fail(control != nullptr);
    atomic_store(&control->side, side);
}

double descant_ab_control_get_position_s(DescantAbControl *control)
{
    g_return_val_if_fail(control != nullptr, 0);
    return descant_samples_to_seconds(atomic_load(&control->position));
}

bool descant_ab_control_is_finished(DescantAbControl *control)
{
    g_return_val_if_fail(control != nullptr, false);
    return atomic_load(&control->finished);
}

static void ab_source_seek(DescantSource *source, double time_s)
{
    AbSource *self = (AbSource *)source;
    for (int side = 0; side < 2; side++) {
        self->sides[side].source->seek(self->sides[side].source, self->sides[side].start_s + time_s);
        self->ended[side] = false;
    }
    atomic_store(&self->control->position, descant_seconds_to_samples(time_s));
}

static size_t read_block(AbSource *self, int selected_side, float *samples, size_t count)
{
    float side_samples[2][BLOCK_SAMPLES] = {};
    size_t counts[2];
    for (int side = 0; side < 2; side++) {
        counts[side] = self->sides[side].source->read(self->sides[side].source, side_samples[side], count);
        self->ended[side] = counts[side] < count;
    }
    for (size_t i = 0; i < counts[selected_side]; i++) {
        self->fade_position =
            selected_side ? MIN(self->fade_position + 1, FADE_SAMPLES) : MAX(self->fade_position - 1, 0);
        const float fraction = (float)self->fade_position / FADE_SAMPLES;
        samples[i] = (1 - fraction) * self->sides[0].gain * side_samples[0][i] +
                     fraction * self->sides[1].gain * side_samples[1][i];
    }
    atomic_fetch_add(&self->control->position, counts[selected_side]);
    return counts[selected_side];
}

static size_t ab_source_read(DescantSource *source, float *samples, size_t count)
{
    AbSource *self = (AbSource *)source;
    const int selected_side = atomic_load(&self->control->side);
    if (self->ended[selected_side] && self->fade_position != selected_side * FADE_SAMPLES)
        ab_source_seek(source, 0);
    size_t read_count = 0;
    while (read_count < count && !self->ended[selected_side])
        read_count +=
            read_block(self, selected_side, samples + read_count, MIN(count - read_count, BLOCK_SAMPLES));
    return read_count;
}

static void ab_source_free(DescantSource *source)
{
    AbSource *self = (AbSource *)source;
    descant_source_free(self->sides[0].source);
    descant_source_free(self->sides[1].source);
    atomic_store(&self->control->finished, true);
    descant_ab_control_unref(self->control);
    g_free(self);
}

DescantSource *descant_ab_source_new(const DescantAbSide sides[2], double position_s,
                                     DescantAbControl *control)
{
    g_return_val_if_fail(control != nullptr, nullptr);
    AbSource *self = g_new0(AbSource, 1);
    self->source = (DescantSource){.read = ab_source_read, .seek = ab_source_seek, .free = ab_source_free};
    memcpy(self->sides, sides, sizeof self->sides);
    self->control = descant_ab_control_ref(control);
    self->fade_position = atomic_load(&control->side) * FADE_SAMPLES;
    ab_source_seek(&self->source, position_s);
    return &self->source;
}
