#include "engine/passage_store.h"

#include "dsp/samples.h"

constexpr int CHUNK_SAMPLES = DESCANT_RATE_HZ;
constexpr int RECENT_S = 60;
constexpr int MAX_RETAINED_S = 600;

struct DescantPassageStore {
    GPtrArray *chunks; /* 1 s of gint16 each, or nullptr if pruned */
    size_t sample_count;
};

DescantPassageStore *descant_passage_store_new(void)
{
    DescantPassageStore *store = g_new0(DescantPassageStore, 1);
    store->chunks = g_ptr_array_new_with_free_func(g_free);
    return store;
}

void descant_passage_store_free(DescantPassageStore *store)
{
    g_ptr_array_unref(store->chunks);
    g_free(store);
}

void descant_passage_store_append(DescantPassageStore *store, const float *samples, size_t count)
{
    g_return_if_fail(store != nullptr);
    for (size_t i = 0; i < count; i++, store->sample_count++) {
        if (store->sample_count % CHUNK_SAMPLES == 0)
            g_ptr_array_add(store->chunks, g_new(gint16, CHUNK_SAMPLES));
        gint16 *chunk = store->chunks->pdata[store->chunks->len - 1];
        chunk[store->sample_count % CHUNK_SAMPLES] = (gint16)lrintf(G_MAXINT16 * CLAMP(samples[i], -1, 1));
    }
}

void descant_passage_store_prune(DescantPassageStore *store, const GArray *passages)
{
    g_return_if_fail(store != nullptr && passages != nullptr);
    if (store->chunks->len <= RECENT_S)
        return;
    const guint old_chunk_count = store->chunks->len - RECENT_S;
    g_autofree bool *referenced = g_new0(bool, old_chunk_count);
    for (guint i = 0; i < passages->len; i++) {
        const DescantSpan span =
            descant_passage_get_playback_span(&g_array_index(passages, DescantPassage, i));
        for (guint chunk_index = (guint)span.start_s;
             chunk_index < old_chunk_count && chunk_index < span.end_s; chunk_index++)
            referenced[chunk_index] = true;
    }
    for (guint chunk_index = old_chunk_count, retained_count = 0; chunk_index-- > 0;)
        if (!referenced[chunk_index] || ++retained_count > MAX_RETAINED_S)
            g_clear_pointer(&store->chunks->pdata[chunk_index], g_free);
}

GArray *descant_passage_store_read(const DescantPassageStore *store, DescantSpan span)
{
    g_return_val_if_fail(store != nullptr, nullptr);
    const size_t first = MIN(descant_seconds_to_samples(span.start_s), store->sample_count);
    const size_t end = CLAMP(descant_seconds_to_samples(span.end_s), first, store->sample_count);
    GArray *samples = descant_samples_new(end - first);
    guint count = 0;
    for (size_t i = first; i < end; i++) {
        const gint16 *chunk = store->chunks->pdata[i / CHUNK_SAMPLES];
        if (chunk)
            descant_samples_get_data(samples)[count++] = (float)chunk[i % CHUNK_SAMPLES] / G_MAXINT16;
    }
    return g_array_set_size(samples, count);
}
