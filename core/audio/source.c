#include "audio/source.h"

#include <pthread.h>
#include <string.h>

#include "dsp/samples.h"
#include "dsp/units.h"

typedef struct {
    DescantSource source;
    GArray *samples;
    size_t position;
} MemorySource;

static size_t memory_read(DescantSource *source, float *samples, size_t count)
{
    MemorySource *self = (MemorySource *)source;
    count = MIN(count, self->samples->len - self->position);
    if (count > 0)
        memcpy(samples, descant_samples_get_data(self->samples) + self->position, count * sizeof *samples);
    self->position += count;
    return count;
}

static void memory_seek(DescantSource *source, double time_s)
{
    MemorySource *self = (MemorySource *)source;
    self->position = MIN(descant_seconds_to_samples(MAX(time_s, 0)), self->samples->len);
}

static void memory_free(DescantSource *source)
{
    g_array_unref(((MemorySource *)source)->samples);
    g_free(source);
}

DescantSource *descant_source_new_for_samples(GArray *samples)
{
    g_return_val_if_fail(samples != nullptr, nullptr);
    MemorySource *self = g_new0(MemorySource, 1);
    self->source =
        (DescantSource){memory_read, memory_seek, memory_free, descant_samples_to_seconds(samples->len)};
    self->samples = g_array_ref(samples);
    return &self->source;
}

GArray *descant_source_read_all(DescantSource *source, double max_s)
{
    g_return_val_if_fail(source != nullptr, nullptr);
    GArray *samples = descant_samples_new(0);
    const size_t max_samples = descant_seconds_to_samples(max_s);
    size_t requested_count, read_count;
    do {
        requested_count = MIN(DESCANT_RATE_HZ, max_samples - samples->len);
        read_count = source->read(source, descant_samples_extend(samples, requested_count), requested_count);
        g_array_set_size(samples, samples->len - (guint)(requested_count - read_count));
    } while (read_count == requested_count && samples->len < max_samples);
    return samples;
}

/* Large enough that the cost of one thread per block is negligible. */
constexpr int READ_AHEAD_SAMPLES = 10 * DESCANT_RATE_HZ;

typedef struct {
    DescantSource *source;
    float *samples;
    size_t count;
} Block;

static void *read_block(void *data)
{
    Block *block = data;
    block->count = block->source->read(block->source, block->samples, READ_AHEAD_SAMPLES);
    return nullptr;
}

bool descant_source_foreach_block(DescantSource *source, DescantBlockFunc func, void *data)
{
    g_autofree float *buffer = g_new(float, 2 * READ_AHEAD_SAMPLES);
    Block current = {source, buffer, 0}, next = {source, buffer + READ_AHEAD_SAMPLES, 0};
    read_block(&current);
    while (current.count == READ_AHEAD_SAMPLES) {
        pthread_t reader_thread;
        const bool thread_started = pthread_create(&reader_thread, nullptr, read_block, &next) == 0;
        const bool should_continue = func(data, current.samples, current.count);
        if (thread_started)
            pthread_join(reader_thread, nullptr);
        else
            read_block(&next);
        if (!should_continue)
            return false;
        const Block processed = current;
        current = next;
        next = processed;
    }
    return func(data, current.samples, current.count);
}
