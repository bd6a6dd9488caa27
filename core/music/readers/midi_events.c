#include "music/readers/midi_events.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"

constexpr uint8_t META_END_OF_TRACK = 0x2f;
constexpr uint8_t META_TEMPO = 0x51;
constexpr size_t CHUNK_HEADER_BYTES = 8;
constexpr size_t FILE_HEADER_BYTES = 14;

typedef struct {
    const uint8_t *data;
    size_t size;
    bool is_truncated;
} Cursor;

typedef struct {
    double ticks_per_quarter;
    bool is_smpte;
    DescantMidiEventFunc func;
    void *user_data;
} Parser;

/* Returns: (nullable): the next @count bytes. */
static const uint8_t *read_bytes(Cursor *cursor, size_t count)
{
    cursor->is_truncated |= count > cursor->size;
    if (cursor->is_truncated)
        return nullptr;
    cursor->data += count;
    cursor->size -= count;
    return cursor->data - count;
}

static uint32_t read_big_endian(Cursor *cursor, size_t byte_count)
{
    const uint8_t *bytes = read_bytes(cursor, byte_count);
    uint32_t value = 0;
    for (size_t i = 0; bytes && i < byte_count; i++)
        value = value << 8 | bytes[i];
    return value;
}

static uint32_t read_variable_length(Cursor *cursor)
{
    uint32_t value = 0, byte = 0x80;
    for (int i = 0; i < 4 && byte & 0x80; i++) {
        byte = read_big_endian(cursor, 1);
        value = value << 7 | (byte & 0x7f);
    }
    return value;
}

static bool parse_track(const Parser *parser, Cursor cursor, guint track_index, GError **error)
{
    DescantMidiEvent event = {.track_index = track_index};
    uint64_t tick = 0;
    /* The standard ends running status at a meta event, but real files rely on it continuing. */
    uint8_t running_status = 0;
    while (cursor.size > 0) {
        tick += read_variable_length(&cursor);
        event.position_quarters = (double)tick / parser->ticks_per_quarter;
        event.status =
            cursor.size > 0 && *cursor.data & 0x80 ? (uint8_t)read_big_endian(&cursor, 1) : running_status;
        event.meta_type = event.status == DESCANT_MIDI_META ? (uint8_t)read_big_endian(&cursor, 1) : 0;
        if (event.status >= 0xf0) {
            event.size = read_variable_length(&cursor);
        } else {
            running_status = event.status;
            event.size = (event.status & 0xe0) == 0xc0 ? 1 : 2;
        }
        event.data = read_bytes(&cursor, event.size);
        if (event.meta_type == META_END_OF_TRACK)
            break;
        if (cursor.is_truncated || event.status == 0)
            return descant_set_error(error, DESCANT_ERROR_FORMAT,
                                     _("track %u of the MIDI file is damaged or cut off"), track_index + 1);
        const bool is_ignored = event.status == DESCANT_MIDI_META
                                    ? parser->is_smpte && event.meta_type == META_TEMPO
                                    : event.status >= 0xf0;
        if (!is_ignored && !parser->func(parser->user_data, &event, error))
            return false;
    }
    return parser->func(parser->user_data,
                        &(DescantMidiEvent){event.position_quarters, track_index, DESCANT_MIDI_META,
                                            META_END_OF_TRACK, nullptr, 0},
                        error);
}

bool descant_parse_midi_events(const uint8_t *data, size_t size, DescantMidiEventFunc func, void *user_data,
                               GError **error)
{
    g_return_val_if_fail(data != nullptr && func != nullptr, false);
    /* A RIFF container puts its own header first. */
    const uint8_t *start = memmem(data, MIN(size, 64), "MThd", 4);
    Cursor cursor = {start ? start : data, start ? size - (size_t)(start - data) : 0, false};
    read_bytes(&cursor, 4);
    const uint32_t header_size = read_big_endian(&cursor, 4), format = read_big_endian(&cursor, 2);
    const uint32_t track_count = read_big_endian(&cursor, 2), division = read_big_endian(&cursor, 2);
    read_bytes(&cursor, header_size - (FILE_HEADER_BYTES - CHUNK_HEADER_BYTES));
    Parser parser = {division, division & 0x8000, func, user_data};
    if (parser.is_smpte)
        parser.ticks_per_quarter = (256 - (division >> 8)) * (division & 0xff) / 2.0;
    if (cursor.is_truncated || parser.ticks_per_quarter <= 0)
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("the header of the MIDI file is damaged"));
    if (format > 1)
        return descant_set_error(error, DESCANT_ERROR_FORMAT,
                                 _("it is MIDI format %u; save it as format 0 or 1"), format);

    for (guint track_index = 0; track_index < track_count;) {
        const uint8_t *chunk_type = read_bytes(&cursor, 4);
        const size_t chunk_size = read_big_endian(&cursor, 4);
        const uint8_t *chunk = read_bytes(&cursor, chunk_size);
        if (!chunk)
            return descant_set_error(error, DESCANT_ERROR_FORMAT,
                                     _("track %u of the MIDI file is damaged or cut off"), track_index + 1);
        if (memcmp(chunk_type, "MTrk", 4) == 0 &&
            !parse_track(&parser, (Cursor){chunk, chunk_size, false}, track_index++, error))
            return false;
    }
    return true;
}
