#include "engine/capture_aligner.h"

#include "engine/aligned_buffer.h"

/* The longest delay of a block for a secondary input. One that lags further is treated as missing. */
constexpr double max_input_wait_s = 0.15;
/* The reference is early by up to this much, so that it precedes its echo despite the alignment error. */
constexpr gint64 MAX_REFERENCE_LEAD_SAMPLES = 2 * DESCANT_ALIGNMENT_TOLERANCE_SAMPLES;
constexpr int POSITION_HISTORY_BLOCKS = 32;

typedef struct {
    DescantAlignedBuffer *buffer;
    float channels[DESCANT_MAX_CHANNELS][DESCANT_MAX_INPUT_BLOCK_SAMPLES];
} SecondaryInput;

struct DescantCaptureAligner {
    DescantDevices *devices;
    DescantStreamClock clock; /* of the primary input */
    DescantInputBlock primary_block, secondary_block;
    bool has_primary_block; /* read, and waiting for the secondary inputs */
    size_t gap_sample_count;
    SecondaryInput secondary_inputs[DESCANT_MAX_INPUT_DEVICES - 1];

    DescantAlignedBuffer *playback_buffer;
    gint64 reference_lead_samples;
    float playback[DESCANT_MAX_INPUT_BLOCK_SAMPLES];
    double source_positions_s[POSITION_HISTORY_BLOCKS]; /* circular, by output block index */

    DescantBlockInput inputs[DESCANT_MAX_INPUT_DEVICES];
    float *planes[DESCANT_MAX_INPUT_DEVICES][DESCANT_MAX_CHANNELS];
    DescantLiveBlock block;
};

DescantCaptureAligner *descant_capture_aligner_new(DescantDevices *devices)
{
    g_return_val_if_fail(devices != nullptr, nullptr);
    DescantCaptureAligner *aligner = g_new0(DescantCaptureAligner, 1);
    aligner->devices = devices;
    aligner->reference_lead_samples = MAX_REFERENCE_LEAD_SAMPLES;
    aligner->playback_buffer = descant_aligned_buffer_new(1);
    for (size_t i = 0; i < G_N_ELEMENTS(aligner->secondary_inputs); i++)
        aligner->secondary_inputs[i].buffer = descant_aligned_buffer_new(DESCANT_MAX_CHANNELS);
    return aligner;
}

void descant_capture_aligner_free(DescantCaptureAligner *aligner)
{
    for (size_t i = 0; i < G_N_ELEMENTS(aligner->secondary_inputs); i++)
        descant_aligned_buffer_free(aligner->secondary_inputs[i].buffer);
    descant_aligned_buffer_free(aligner->playback_buffer);
    g_free(aligner);
}

void descant_capture_aligner_reset(DescantCaptureAligner *aligner)
{
    g_return_if_fail(aligner != nullptr);
    aligner->clock.is_valid = aligner->has_primary_block = false;
    aligner->gap_sample_count = 0;
}

/* A ring buffer overflow has an exact length; any other interruption is measured on the monotonic clock. */
static void advance_clock(DescantCaptureAligner *aligner, const DescantTransfer *transfer)
{
    DescantStreamClock *clock = &aligner->clock;
    const DescantStreamClock previous = *clock;
    descant_stream_clock_update(clock, transfer);
    if (!previous.is_valid)
        return;
    size_t gap_sample_count = transfer->gap_sample_count;
    if (transfer->is_discontinuous)
        gap_sample_count = descant_seconds_to_samples(
            fmax(0, descant_stream_clock_get_time_s(clock, 0) -
                        descant_stream_clock_get_time_s(&previous, previous.end_index)));
    aligner->gap_sample_count += gap_sample_count;
    descant_aligned_buffer_skip(aligner->playback_buffer, gap_sample_count);
    for (size_t i = 0; i < G_N_ELEMENTS(aligner->secondary_inputs); i++)
        descant_aligned_buffer_skip(aligner->secondary_inputs[i].buffer, gap_sample_count);
}

static bool read_primary_block(DescantCaptureAligner *aligner)
{
    while (!aligner->has_primary_block &&
           descant_devices_read_input(aligner->devices, 0, &aligner->primary_block)) {
        advance_clock(aligner, &aligner->primary_block.transfer);
        aligner->has_primary_block = aligner->primary_block.transfer.sample_count > 0;
    }
    return aligner->has_primary_block;
}

/* Buffers input @input_index up to the end of the block. Returns false if the samples are expected shortly.
 */
static bool fill_secondary_buffer(DescantCaptureAligner *aligner, size_t input_index, double time_s,
                                  size_t sample_count)
{
    DescantAlignedBuffer *buffer = aligner->secondary_inputs[input_index - 1].buffer;
    DescantInputBlock *block = &aligner->secondary_block;
    const float *channels[DESCANT_MAX_CHANNELS];
    for (size_t channel = 0; channel < DESCANT_MAX_CHANNELS; channel++)
        channels[channel] = block->channels[channel];
    gint64 available_count;
    while ((available_count = descant_aligned_buffer_seek(buffer, time_s)) < (gint64)sample_count &&
           descant_devices_read_input(aligner->devices, input_index, block))
        descant_aligned_buffer_append(buffer, &block->transfer, channels, block->channel_count);
    const double lag_s =
        (double)g_get_monotonic_time() / G_USEC_PER_SEC - time_s - (double)available_count / DESCANT_RATE_HZ;
    return available_count >= (gint64)sample_count || lag_s > max_input_wait_s;
}

static gint64 seek_playback(DescantCaptureAligner *aligner, double time_s)
{
    return descant_aligned_buffer_seek(
        aligner->playback_buffer,
        time_s + descant_samples_to_seconds((size_t)aligner->reference_lead_samples));
}

/* With a short output buffer, the full lead reaches past what has been written, and the reference would have
 * holes that no filter can model. An echo cannot precede the write, so the lead is shortened instead, with
 * one block to spare. */
static void limit_reference_lead(DescantCaptureAligner *aligner, double time_s, size_t sample_count)
{
    const gint64 available_count = seek_playback(aligner, time_s);
    if (available_count >= (gint64)sample_count || available_count < -MAX_REFERENCE_LEAD_SAMPLES)
        return;
    const gint64 reduction = MIN((gint64)sample_count - available_count + DESCANT_OUTPUT_BLOCK_SAMPLES,
                                 aligner->reference_lead_samples);
    aligner->reference_lead_samples -= reduction;
    descant_aligned_buffer_rewind(aligner->playback_buffer, (size_t)reduction);
}

/* Returns the source position of the first sample, or NAN. */
static double read_playback(DescantCaptureAligner *aligner, double time_s, size_t sample_count)
{
    DescantAlignedBuffer *buffer = aligner->playback_buffer;
    DescantTransfer transfer;
    DescantOutputBlock block;
    /* A later change of the lead is a delay jump to the canceller, so the first 0.5 s demand a margin. */
    const bool is_starting = descant_aligned_buffer_get_read_index(buffer) < DESCANT_RATE_HZ / 2;
    const size_t required_count = sample_count + (is_starting ? DESCANT_OUTPUT_BLOCK_SAMPLES : 0);
    while (seek_playback(aligner, time_s) < (gint64)required_count &&
           descant_devices_read_played(aligner->devices, &transfer, &block)) {
        if (transfer.is_discontinuous)
            aligner->reference_lead_samples = MAX_REFERENCE_LEAD_SAMPLES;
        const gint64 index =
            descant_aligned_buffer_append(buffer, &transfer, &(const float *){block.samples}, 1);
        aligner->source_positions_s[index / DESCANT_OUTPUT_BLOCK_SAMPLES % POSITION_HISTORY_BLOCKS] =
            block.source_position_s;
    }
    limit_reference_lead(aligner, time_s, required_count);
    const size_t index = (size_t)descant_aligned_buffer_get_read_index(buffer);
    if (descant_aligned_buffer_read(buffer, &(float *){aligner->playback}, sample_count) > 0)
        return NAN;
    return aligner->source_positions_s[index / DESCANT_OUTPUT_BLOCK_SAMPLES % POSITION_HISTORY_BLOCKS] +
           descant_samples_to_seconds(index % DESCANT_OUTPUT_BLOCK_SAMPLES);
}

static void add_input(DescantCaptureAligner *aligner, size_t input_index, size_t sample_count)
{
    SecondaryInput *secondary = input_index > 0 ? &aligner->secondary_inputs[input_index - 1] : nullptr;
    float **planes = aligner->planes[input_index];
    DescantBlockInput *input = &aligner->inputs[input_index];
    *input = (DescantBlockInput){
        .channel_count = secondary ? descant_aligned_buffer_get_channel_count(secondary->buffer)
                                   : aligner->primary_block.channel_count,
        .channels = (const float *const *)planes,
    };
    for (int channel = 0; channel < input->channel_count; channel++)
        planes[channel] = secondary ? secondary->channels[channel] : aligner->primary_block.channels[channel];
    if (secondary)
        input->missing_sample_count = descant_aligned_buffer_read(secondary->buffer, planes, sample_count);
}

DescantLiveBlock *descant_capture_aligner_read(DescantCaptureAligner *aligner, size_t input_count)
{
    g_return_val_if_fail(aligner != nullptr && input_count > 0 && input_count <= DESCANT_MAX_INPUT_DEVICES,
                         nullptr);
    if (!read_primary_block(aligner))
        return nullptr;
    const size_t sample_count = aligner->primary_block.transfer.sample_count;
    const double time_s =
        descant_stream_clock_get_time_s(&aligner->clock, aligner->clock.end_index - (gint64)sample_count);
    for (size_t i = 1; i < input_count; i++)
        if (!fill_secondary_buffer(aligner, i, time_s, sample_count))
            return nullptr;

    for (size_t i = 0; i < input_count; i++)
        add_input(aligner, i, sample_count);
    aligner->block = (DescantLiveBlock){
        .sample_count = sample_count,
        .gap_sample_count = aligner->gap_sample_count,
        .mono = aligner->primary_block.mono,
        .playback = aligner->playback,
        .source_position_s = read_playback(aligner, time_s, sample_count),
        .inputs = aligner->inputs,
        .input_count = input_count,
    };
    aligner->has_primary_block = false;
    aligner->gap_sample_count = 0;
    return &aligner->block;
}
