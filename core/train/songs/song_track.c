#include "train/songs/song_track.h"

#include "dsp/samples.h"
#include "dsp/vector.h"

/* A byte is the exponent and the top two bits of a float's fraction: steps of 0.75 dB, up to a power of 16.
 */
constexpr int DROPPED_BITS = 21;
constexpr int MIN_CODE = (127 + 4 - 64) * 4;

typedef union {
    float value;
    gint32 bits;
} FloatBits;

DESCANT_VECTORIZED static void append_quantized_frames(void *data, const float *bins, size_t frame_count)
{
    GByteArray *quantized = data;
    const size_t count = frame_count * DESCANT_SONG_BINS, previous_length = quantized->len;
    guint8 *codes =
        g_byte_array_set_size(quantized, (guint)(previous_length + count))->data + previous_length;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const gint32 rounded = (FloatBits){bins[i]}.bits + (1 << (DROPPED_BITS - 1));
        const gint32 code = (rounded >> DROPPED_BITS) - MIN_CODE;
        codes[i] = (guint8)CLAMP(code, 0, 255);
    }
}

DESCANT_VECTORIZED void descant_song_track_read(const DescantSongTrack *track, size_t first, size_t count,
                                                float *bins)
{
    for (size_t frame = first; frame < first + count; frame++, bins += DESCANT_SONG_BINS) {
        const guint8 *codes = track->bins->data + frame % track->frame_count * DESCANT_SONG_BINS;
#pragma omp simd
        for (size_t i = 0; i < DESCANT_SONG_BINS; i++)
            bins[i] = (FloatBits){.bits = (codes[i] + MIN_CODE) << DROPPED_BITS}.value;
    }
}

/* Weighting each frame by its amplitude excludes pauses. */
static float compute_typical_power(const DescantSongTrack *track)
{
    g_autoptr(DescantFilterBank) bank = descant_song_bands_new(1);
    double weighted_sum = 0, weight_sum = 1e-20;
    for (size_t frame = 0; frame < track->frame_count; frame += 5) {
        float bins[DESCANT_SONG_BINS], bands[DESCANT_SONG_BANDS];
        descant_song_track_read(track, frame, 1, bins);
        descant_filter_bank_run(bank, bins, 1, bands);
        const double power = descant_song_compute_frame_power(bands), weight = sqrt(sqrt(power));
        weighted_sum += weight * power;
        weight_sum += weight;
    }
    return (float)(weighted_sum / weight_sum);
}

DescantSongTrack *descant_song_track_new(DescantTrackKind kind, const GArray *samples,
                                         const DescantLabelTrack *labels)
{
    g_return_val_if_fail(samples != nullptr, nullptr);
    const size_t hop = descant_song_framing.hop, frame_count = (samples->len + hop - 1) / hop;
    DescantSongTrack *track = g_new(DescantSongTrack, 1);
    *track = (DescantSongTrack){kind, frame_count,
                                g_byte_array_sized_new((guint)(frame_count * DESCANT_SONG_BINS)),
                                g_new(guint8, frame_count), 0};
    g_autoptr(DescantFramer) framer =
        descant_framer_new(&descant_song_framing, append_quantized_frames, track->bins);
    descant_framer_push(framer, descant_samples_get_data(samples), samples->len);
    descant_framer_finish(framer);
    track->power = compute_typical_power(track);

    for (size_t frame = 0; frame < frame_count; frame++) {
        const DescantSpan span = {descant_samples_to_seconds(frame * hop),
                                  descant_samples_to_seconds((frame + 1) * hop)};
        track->voice_labels[frame] = !labels || span.start_s >= labels->end_s ? DESCANT_VOICE_UNKNOWN
                                     : descant_spans_compute_coverage(labels->sung, span) > 0.5
                                         ? DESCANT_VOICE_PRESENT
                                         : DESCANT_VOICE_ABSENT;
    }
    return track;
}

void descant_song_track_free(DescantSongTrack *track)
{
    g_byte_array_unref(track->bins);
    g_free(track->voice_labels);
    g_free(track);
}
