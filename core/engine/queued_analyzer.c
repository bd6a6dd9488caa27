#include "engine/queued_analyzer.h"

#include <stdatomic.h>
#include <string.h>

#include "base/ring_buffer.h"

constexpr size_t QUEUE_BYTES = 2 << 20; /* about 10 s of the default stages' results */

/* A queue entry. Only the stage's result_size bytes of @value are queued. */
typedef struct {
    guint stage_index;
    alignas(max_align_t) unsigned char value[];
} Record;

struct DescantQueuedAnalyzer {
    DescantRingBuffer *queue;                                 /* of bytes; contains only complete records */
    atomic_size_t dropped_result_count, dropped_sample_count; /* since the last poll */

    /* Producer side. */
    DescantAnalyzerOptions options;
    DescantAnalyzer *analyzer; /* (nullable): created on the first push */
    gint64 first_frame;        /* the index of the current analyzer's frame 0 on the continuous clock */
    size_t sample_count;
    size_t block_dropped_count; /* results dropped during the current block */
    Record *write_record;

    /* Consumer side. */
    Record *read_record;
};

static void enqueue_result(void *data, const DescantStageResult *result)
{
    DescantQueuedAnalyzer *self = data;
    Record *record = self->write_record;
    record->stage_index = (guint)g_bit_nth_lsf(result->stage, -1);
    const DescantStage *stage = descant_get_stage(record->stage_index);
    const size_t record_size = sizeof(Record) + stage->result_size;
    if (descant_ring_buffer_get_count(self->queue) + record_size > QUEUE_BYTES) {
        self->block_dropped_count++;
        return;
    }
    memcpy(record->value, result->value, stage->result_size);
    stage->offset_result(record->value, self->first_frame);
    descant_ring_buffer_write(self->queue, record, record_size);
}

static void publish_overflow(DescantQueuedAnalyzer *self, size_t block_sample_count)
{
    if (self->block_dropped_count == 0)
        return;
    atomic_fetch_add(&self->dropped_sample_count, block_sample_count);
    atomic_fetch_add(&self->dropped_result_count, self->block_dropped_count);
    self->block_dropped_count = 0;
}

DescantQueuedAnalyzer *descant_queued_analyzer_new(void)
{
    size_t max_result_size = 0;
    for (guint index = 0; index < descant_get_stage_count(); index++)
        max_result_size = MAX(max_result_size, descant_get_stage(index)->result_size);
    DescantQueuedAnalyzer *self = g_new0(DescantQueuedAnalyzer, 1);
    self->queue = descant_ring_buffer_new(1, QUEUE_BYTES);
    self->options = (DescantAnalyzerOptions){.stages = descant_get_default_stages(),
                                             .thread_count = 1,
                                             .sink = {.on_result = enqueue_result, .data = self}};
    self->write_record = g_malloc0(sizeof(Record) + max_result_size);
    self->read_record = g_malloc0(sizeof(Record) + max_result_size);
    return self;
}

void descant_queued_analyzer_free(DescantQueuedAnalyzer *self)
{
    g_clear_pointer(&self->analyzer, descant_analyzer_free);
    descant_ring_buffer_free(self->queue);
    g_free(self->write_record);
    g_free(self->read_record);
    g_free(self);
}

void descant_queued_analyzer_push(DescantQueuedAnalyzer *self, const float *samples, size_t count,
                                  DescantTuning tuning)
{
    g_return_if_fail(self != nullptr);
    if (!self->analyzer)
        self->analyzer = descant_analyzer_new(&self->options);
    descant_analyzer_set_tuning(self->analyzer, tuning);
    descant_analyzer_push(self->analyzer, samples, count);
    self->sample_count += count;
    publish_overflow(self, count);
}

double descant_queued_analyzer_get_clock_s(const DescantQueuedAnalyzer *self)
{
    g_return_val_if_fail(self != nullptr, 0);
    return descant_frame_index_to_seconds(self->first_frame) + descant_samples_to_seconds(self->sample_count);
}

void descant_queued_analyzer_restart(DescantQueuedAnalyzer *self)
{
    g_return_if_fail(self != nullptr);
    if (!self->analyzer)
        return;
    descant_analyzer_finish(self->analyzer);
    publish_overflow(self, 0);
    g_clear_pointer(&self->analyzer, descant_analyzer_free);
    self->first_frame += (gint64)((self->sample_count + DESCANT_HOP_SAMPLES - 1) / DESCANT_HOP_SAMPLES);
    self->sample_count = 0;
}

void descant_queued_analyzer_skip_to(DescantQueuedAnalyzer *self, gint64 sample_index, DescantTuning tuning)
{
    static const float silence[DESCANT_HOP_SAMPLES];
    g_return_if_fail(self != nullptr);
    const gint64 frame_index = sample_index / DESCANT_HOP_SAMPLES;
    if (frame_index > self->first_frame + (gint64)self->sample_count / DESCANT_HOP_SAMPLES) {
        descant_queued_analyzer_restart(self);
        self->first_frame = frame_index;
    }
    const gint64 padding_count =
        sample_index - self->first_frame * DESCANT_HOP_SAMPLES - (gint64)self->sample_count;
    if (padding_count > 0)
        descant_queued_analyzer_push(self, silence, (size_t)padding_count, tuning);
}

void descant_queued_analyzer_set_user_model(DescantQueuedAnalyzer *self, const DescantModel *user_model)
{
    g_return_if_fail(self != nullptr);
    descant_queued_analyzer_restart(self);
    self->options.user_model = user_model;
}

void descant_queued_analyzer_set_stages(DescantQueuedAnalyzer *self, DescantStages stages,
                                        const DescantStageConfig *configs, size_t config_count)
{
    g_return_if_fail(self != nullptr && (configs != nullptr || config_count == 0));
    descant_queued_analyzer_restart(self);
    self->options.stages = stages;
    self->options.configs = configs;
    self->options.config_count = config_count;
}

static void report_overflow(DescantQueuedAnalyzer *self, const DescantSink *sink)
{
    const size_t result_count = atomic_exchange(&self->dropped_result_count, 0);
    if (result_count == 0)
        return;
    const DescantOverflow overflow = {
        result_count, descant_samples_to_seconds(atomic_exchange(&self->dropped_sample_count, 0))};
    g_info("results queue overflow: dropped %zu results of %.2f s of input", overflow.result_count,
           overflow.duration_s);
    if (sink->on_overflow)
        sink->on_overflow(sink->data, &overflow);
}

void descant_queued_analyzer_poll(DescantQueuedAnalyzer *self, const DescantSink *sink)
{
    g_return_if_fail(self != nullptr && sink != nullptr);
    Record *record = self->read_record;
    for (size_t remaining_bytes = descant_ring_buffer_get_count(self->queue);
         remaining_bytes > 0 && descant_ring_buffer_read(self->queue, record, sizeof(Record)) > 0;) {
        const size_t result_size = descant_get_stage(record->stage_index)->result_size;
        descant_ring_buffer_read(self->queue, record->value, result_size);
        remaining_bytes -= MIN(remaining_bytes, sizeof(Record) + result_size);
        descant_sink_dispatch_result(sink, &(DescantStageResult){1u << record->stage_index, record->value});
    }
    report_overflow(self, sink);
}
