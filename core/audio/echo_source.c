#include "audio/echo_source.h"

#include <string.h>

#include "dsp/echo_canceller.h"
#include "dsp/units.h"

constexpr int BLOCK_SAMPLES = DESCANT_RATE_HZ / 25;
constexpr int MAX_ESTIMATION_BLOCKS = 20 * DESCANT_RATE_HZ / BLOCK_SAMPLES;

typedef struct {
    float microphone[BLOCK_SAMPLES], reference[BLOCK_SAMPLES];
    size_t sample_count;
} InputBlock;

typedef struct {
    DescantSource source;
    DescantSource *recording, *played;
    DescantEchoCanceller *canceller;
    GQueue buffered_blocks; /* (element-type InputBlock): read for the first estimate */
    /* One block of silence precedes the recording, so that the reference leads any echo, as in the live
     * engine. This much of it remains to be removed from the output. */
    size_t padding_count;
    bool is_started, is_ended;
    float output[BLOCK_SAMPLES + DESCANT_ECHO_MAX_LAG_SAMPLES];
    size_t output_index, output_count;
} EchoSource;

static void read_block(EchoSource *self, InputBlock *block)
{
    *block = (InputBlock){};
    block->sample_count = self->is_started
                              ? self->recording->read(self->recording, block->microphone, BLOCK_SAMPLES)
                              : BLOCK_SAMPLES;
    self->is_started = true;
    self->played->read(self->played, block->reference, BLOCK_SAMPLES);
}

static DescantEchoEstimate estimate_echo(EchoSource *self)
{
    g_autoptr(DescantEchoCanceller) canceller = descant_echo_canceller_new(&(DescantEchoEstimate){NAN, 0});
    DescantEchoEstimate estimate = {NAN, 0};
    for (int i = 0; i < MAX_ESTIMATION_BLOCKS && isnan(estimate.delay_s); i++) {
        InputBlock *block = g_new(InputBlock, 1);
        read_block(self, block);
        g_queue_push_tail(&self->buffered_blocks, block);
        if (block->sample_count < BLOCK_SAMPLES)
            break;
        descant_echo_canceller_process(canceller, block->microphone, block->reference, BLOCK_SAMPLES,
                                       self->output);
        estimate = descant_echo_canceller_get_estimate(canceller);
    }
    return estimate;
}

static void process_block(EchoSource *self)
{
    InputBlock block;
    g_autofree InputBlock *buffered_block = g_queue_pop_head(&self->buffered_blocks);
    if (buffered_block)
        block = *buffered_block;
    else
        read_block(self, &block);
    self->output_count = descant_echo_canceller_process(self->canceller, block.microphone, block.reference,
                                                        block.sample_count, self->output);
    self->is_ended = block.sample_count < BLOCK_SAMPLES;
    if (self->is_ended)
        self->output_count +=
            descant_echo_canceller_flush(self->canceller, self->output + self->output_count);
    self->output_index = MIN(self->padding_count, self->output_count);
    self->padding_count -= self->output_index;
}

static size_t read_samples(DescantSource *source, float *samples, size_t count)
{
    EchoSource *self = (EchoSource *)source;
    size_t written_count = 0;
    for (;;) {
        const size_t copy_count = MIN(count - written_count, self->output_count - self->output_index);
        memcpy(samples + written_count, self->output + self->output_index, copy_count * sizeof *samples);
        self->output_index += copy_count;
        written_count += copy_count;
        if (written_count == count || self->is_ended)
            return written_count;
        process_block(self);
    }
}

static void free_source(DescantSource *source)
{
    EchoSource *self = (EchoSource *)source;
    g_queue_clear_full(&self->buffered_blocks, g_free);
    descant_echo_canceller_free(self->canceller);
    g_free(self);
}

DescantSource *descant_echo_source_new(DescantSource *recording, DescantSource *played)
{
    g_return_val_if_fail(recording != nullptr && played != nullptr, nullptr);
    EchoSource *self = g_new0(EchoSource, 1);
    self->source =
        (DescantSource){.read = read_samples, .free = free_source, .length_s = recording->length_s};
    self->recording = recording;
    self->played = played;
    self->padding_count = BLOCK_SAMPLES;
    const DescantEchoEstimate estimate = estimate_echo(self);
    self->canceller = descant_echo_canceller_new(&estimate);
    return &self->source;
}
