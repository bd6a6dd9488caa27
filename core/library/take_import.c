#include "library/take_import.h"

#include <glib/gi18n-lib.h>

#include "audio/decoder.h"
#include "library/take_writer.h"

/* Stops without an error at a block that has more than @channel_count channels, and raises @channel_count. */
static bool copy_audio(const DescantTake *take, DescantSource *decoder, int *channel_count, GError **error)
{
    static const float silence[DESCANT_MAX_BLOCK_SAMPLES];
    const DescantTrackInfo info = descant_decoder_get_track_info(decoder);
    const DescantTakeWriterOptions options = {*channel_count, info.selected_channel, info.exceeds_24_bits,
                                              .is_atomic = true};
    g_autoptr(DescantTakeWriter) writer = descant_take_writer_open_full(take, options, error);
    if (!writer)
        return false;
    for (DescantChannelBlock block; descant_decoder_read_channels(decoder, &block);) {
        *channel_count = MAX(*channel_count, block.channel_count);
        for (int c = block.channel_count; c < options.channel_count; c++)
            block.channels[c] = silence;
        if (*channel_count > options.channel_count ||
            !descant_take_writer_append_channels(writer, block.channels, block.sample_count, error)) {
            descant_take_writer_discard(writer);
            return false;
        }
    }
    return descant_take_writer_finish(writer, nullptr, error);
}

/* Concatenated recordings can gain channels, and the copy then starts again. */
static bool import_track(const DescantTake *take, const char *path, int track, char **warning, GError **error)
{
    for (int channel_count = 0;;) {
        g_autoptr(DescantSource) decoder = descant_decoder_open_multichannel(path, track, error);
        if (!decoder)
            return false;
        const int initial_count = channel_count =
            MAX(channel_count, descant_decoder_get_track_info(decoder).channel_count);
        if (copy_audio(take, decoder, &channel_count, error)) {
            *warning = *warning ? *warning : g_strdup(descant_decoder_get_warning(decoder));
            return true;
        }
        if (channel_count == initial_count)
            return false;
    }
}

static DescantTake *create_track_take(const DescantTake *take, int track)
{
    DescantTake *track_take = descant_take_copy(take);
    g_free(track_take->id);
    g_free(track_take->title);
    track_take->id = g_strdup_printf("%s-%d", take->id, track + 1);
    track_take->title = g_strdup_printf(_("%s (track %d)"), descant_take_get_title(take), track + 1);
    return track_take;
}

bool descant_take_import(const DescantTake *take, const char *path, char **warning, GError **error)
{
    g_return_val_if_fail(take != nullptr && path != nullptr && warning != nullptr, false);
    *warning = nullptr;
    g_autoptr(DescantSource) decoder = descant_decoder_open_multichannel(path, DESCANT_DEFAULT_TRACK, error);
    if (!decoder)
        return false;
    const DescantTrackInfo info = descant_decoder_get_track_info(decoder);
    if (!import_track(take, path, info.track, warning, error))
        return false;
    for (int track = 0; track < info.track_count; track++) {
        g_autoptr(DescantTake) track_take = create_track_take(take, track);
        g_autoptr(GError) cause = nullptr;
        if (track != info.track && !import_track(track_take, path, track, warning, &cause)) {
            g_free(*warning);
            *warning = g_strdup_printf(_("track %d was left out: %s"), track + 1, cause->message);
        }
    }
    return true;
}
