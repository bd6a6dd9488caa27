#include <pthread.h>
#include <sched.h>

#include "base/ring_buffer.h"
#include "tests/support/support.h"

constexpr int ITEM_COUNT = 100000;

static void test_write_is_limited_to_capacity(void)
{
    g_autoptr(DescantRingBuffer) buffer = descant_ring_buffer_new(1, 4);
    char text[5] = "";
    g_assert_cmpuint(descant_ring_buffer_write(buffer, "abc", 3), ==, 3);
    g_assert_cmpuint(descant_ring_buffer_read(buffer, nullptr, 2), ==, 2);
    g_assert_cmpuint(descant_ring_buffer_write(buffer, "defgh", 5), ==, 3);
    g_assert_cmpuint(descant_ring_buffer_read(buffer, text, 9), ==, 4);
    g_assert_cmpstr(text, ==, "cdef");
}

static void *write_sequence(void *buffer)
{
    for (guint next_value = 0; next_value < ITEM_COUNT;) {
        guint block[37];
        for (guint i = 0; i < G_N_ELEMENTS(block); i++)
            block[i] = next_value + i;
        next_value += (guint)descant_ring_buffer_write(buffer, block,
                                                       MIN(G_N_ELEMENTS(block), ITEM_COUNT - next_value));
    }
    return nullptr;
}

static void test_concurrent_transfer_is_lossless(void)
{
    g_autoptr(DescantRingBuffer) buffer = descant_ring_buffer_new(sizeof(guint), 4001);
    pthread_t writer;
    g_assert_cmpint(pthread_create(&writer, nullptr, write_sequence, buffer), ==, 0);
    for (guint next_value = 0; next_value < ITEM_COUNT; sched_yield()) {
        guint block[1530];
        const size_t count = descant_ring_buffer_read(buffer, block, G_N_ELEMENTS(block));
        for (size_t i = 0; i < count; i++)
            g_assert_cmpuint(block[i], ==, next_value++);
    }
    pthread_join(writer, nullptr);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/ring-buffer/full", test_write_is_limited_to_capacity);
    g_test_add_func("/ring-buffer/threads", test_concurrent_transfer_is_lossless);
    return g_test_run();
}
