#include "base/ring_buffer.h"

#include <stdatomic.h>
#include <string.h>

struct DescantRingBuffer {
    size_t item_bytes, capacity;
    char *items;
    /* Monotonic counters, each written by one thread. Their difference is the number of queued items. */
    atomic_uint_fast64_t write_count, read_count;
};

DescantRingBuffer *descant_ring_buffer_new(size_t item_bytes, size_t capacity)
{
    DescantRingBuffer *buffer = g_new0(DescantRingBuffer, 1);
    buffer->item_bytes = item_bytes;
    buffer->capacity = capacity;
    buffer->items = g_malloc0_n(capacity, item_bytes);
    return buffer;
}

void descant_ring_buffer_free(DescantRingBuffer *buffer)
{
    g_free(buffer->items);
    g_free(buffer);
}

size_t descant_ring_buffer_get_count(const DescantRingBuffer *buffer)
{
    g_return_val_if_fail(buffer != nullptr, 0);
    const guint64 read_count = atomic_load(&buffer->read_count);
    return (size_t)(atomic_load(&buffer->write_count) - read_count);
}

size_t descant_ring_buffer_write(DescantRingBuffer *buffer, const void *items, size_t count)
{
    g_return_val_if_fail(buffer != nullptr, 0);
    const size_t free_count = buffer->capacity - descant_ring_buffer_get_count(buffer),
                 item_bytes = buffer->item_bytes;
    count = MIN(count, free_count);
    const size_t start = atomic_load(&buffer->write_count) % buffer->capacity;
    const size_t count_before_wrap = MIN(count, buffer->capacity - start);
    memcpy(buffer->items + start * item_bytes, items, count_before_wrap * item_bytes);
    memcpy(buffer->items, (const char *)items + count_before_wrap * item_bytes,
           (count - count_before_wrap) * item_bytes);
    atomic_fetch_add(&buffer->write_count, count);
    return count;
}

size_t descant_ring_buffer_read(DescantRingBuffer *buffer, void *items, size_t count)
{
    g_return_val_if_fail(buffer != nullptr, 0);
    const size_t available_count = descant_ring_buffer_get_count(buffer), item_bytes = buffer->item_bytes;
    count = MIN(count, available_count);
    const size_t start = atomic_load(&buffer->read_count) % buffer->capacity;
    const size_t count_before_wrap = MIN(count, buffer->capacity - start);
    if (items) {
        memcpy(items, buffer->items + start * item_bytes, count_before_wrap * item_bytes);
        memcpy((char *)items + count_before_wrap * item_bytes, buffer->items,
               (count - count_before_wrap) * item_bytes);
    }
    atomic_fetch_add(&buffer->read_count, count);
    return count;
}
