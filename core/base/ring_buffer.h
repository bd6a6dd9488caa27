/* A lock-free single-producer, single-consumer queue of fixed-size items. */
#pragma once

#include <glib.h>

typedef struct DescantRingBuffer DescantRingBuffer;

/* Returns: (transfer full) */
[[nodiscard]] DescantRingBuffer *descant_ring_buffer_new(size_t item_bytes, size_t capacity);
void descant_ring_buffer_free(DescantRingBuffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantRingBuffer, descant_ring_buffer_free)

/* Write and read transfer up to @count items without blocking, and return the number transferred. */
size_t descant_ring_buffer_write(DescantRingBuffer *buffer, const void *items, size_t count);
/* @items: (nullable): nullptr discards the items. */
size_t descant_ring_buffer_read(DescantRingBuffer *buffer, void *items, size_t count);

/* The number of queued items: a lower bound for the consumer, an upper bound for the producer. */
size_t descant_ring_buffer_get_count(const DescantRingBuffer *buffer);
