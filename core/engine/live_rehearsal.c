#include "engine/live_rehearsal.h"

#include <stdatomic.h>

#include "base/ring_buffer.h"
#include "engine/queued_analyzer.h"

constexpr size_t QUEUE_SAMPLES = 10 * (size_t)DESCANT_RATE_HZ;
constexpr size_t COPY_SAMPLES = DESCANT_RATE_HZ / 10;

struct DescantLiveRehearsal {
    DescantLive *live;
    bool capturing;
    DescantRehearsal *rehearsal;
    DescantPassageStore *store;

    /* The worker is the producer. The rehearsal has its own analyzer because its clock stops while a file
     * plays, and it must not restart with the solo analysis. */
    DescantQueuedAnalyzer *analyzer;
    DescantRingBuffer *sample_queue; /* for @store */
    size_t dropped_sample_count;     /* not yet replaced by silence in @sample_queue; worker only */
    atomic_size_t analyzed_sample_count;
};

DescantLiveRehearsal *descant_live_rehearsal_new(DescantLive *live, double a4_hz)
{
    g_return_val_if_fail(live != nullptr, nullptr);
    DescantLiveRehearsal *self = g_new0(DescantLiveRehearsal, 1);
    self->live = live;
    self->rehearsal = descant_rehearsal_new(&(DescantRehearsalOptions){.a4_hz = a4_hz});
    self->store = descant_passage_store_new();
    self->analyzer = descant_queued_analyzer_new();
    self->sample_queue = descant_ring_buffer_new(sizeof(float), QUEUE_SAMPLES);
    descant_queued_analyzer_set_stages(self->analyzer, DESCANT_STAGE_ENSEMBLE, nullptr, 0);
    return self;
}

void descant_live_rehearsal_free(DescantLiveRehearsal *self)
{
    descant_live_rehearsal_set_capturing(self, false);
    descant_queued_analyzer_free(self->analyzer);
    descant_ring_buffer_free(self->sample_queue);
    descant_rehearsal_free(self->rehearsal);
    descant_passage_store_free(self->store);
    g_free(self);
}

/* Samples that overflow the queue are replaced by silence, so that later passages stay aligned. */
static void enqueue_samples(DescantLiveRehearsal *self, const float *samples, size_t count)
{
    static const float silence[COPY_SAMPLES];
    for (size_t written_count = 1; self->dropped_sample_count > 0 && written_count > 0;
         self->dropped_sample_count -= written_count)
        written_count = descant_ring_buffer_write(self->sample_queue, silence,
                                                  MIN(self->dropped_sample_count, COPY_SAMPLES));
    if (self->dropped_sample_count == 0)
        count -= descant_ring_buffer_write(self->sample_queue, samples, count);
    self->dropped_sample_count += count;
}

static void analyze_block(void *data, const DescantLiveBlock *block)
{
    DescantLiveRehearsal *self = data;
    enqueue_samples(self, block->analyzed, block->analyzed_sample_count);
    descant_queued_analyzer_push(self->analyzer, block->analyzed, block->analyzed_sample_count,
                                 DESCANT_TUNING_DEFAULT);
    atomic_fetch_add(&self->analyzed_sample_count, block->analyzed_sample_count);
}

void descant_live_rehearsal_set_capturing(DescantLiveRehearsal *self, bool capturing)
{
    g_return_if_fail(self != nullptr);
    if (capturing == self->capturing)
        return;
    self->capturing = capturing;
    if (capturing) {
        descant_live_add_tap(self->live, analyze_block, self);
    } else {
        descant_live_remove_tap(self->live, analyze_block, self);
        descant_live_rehearsal_poll(self);
        descant_rehearsal_restart(self->rehearsal, false);
    }
}

bool descant_live_rehearsal_poll(DescantLiveRehearsal *self)
{
    g_return_val_if_fail(self != nullptr, false);
    const DescantSink sink = descant_rehearsal_get_sink(self->rehearsal);
    const double duration_s = descant_samples_to_seconds(atomic_load(&self->analyzed_sample_count));
    descant_queued_analyzer_poll(self->analyzer, &sink);
    float samples[COPY_SAMPLES];
    for (size_t count; (count = descant_ring_buffer_read(self->sample_queue, samples, COPY_SAMPLES)) > 0;)
        descant_passage_store_append(self->store, samples, count);

    DescantRehearsalSummary *summary = descant_rehearsal_get_summary(self->rehearsal);
    const bool has_advanced = duration_s > summary->duration_s;
    summary->duration_s = duration_s;
    return has_advanced;
}

DescantRehearsal *descant_live_rehearsal_get_rehearsal(const DescantLiveRehearsal *self)
{
    g_return_val_if_fail(self != nullptr, nullptr);
    return self->rehearsal;
}

DescantPassageStore *descant_live_rehearsal_get_store(const DescantLiveRehearsal *self)
{
    g_return_val_if_fail(self != nullptr, nullptr);
    return self->store;
}
