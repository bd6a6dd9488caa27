/* Splits a Standard MIDI File into events. */
#pragma once

#include <glib.h>
#include <stdint.h>

constexpr uint8_t DESCANT_MIDI_META = 0xff;

typedef struct {
    double position_quarters;
    guint track_index;
    uint8_t status; /* with the channel in the low four bits, or DESCANT_MIDI_META */
    uint8_t meta_type;
    const uint8_t *data; /* (array length=size): borrowed from the file */
    size_t size;
} DescantMidiEvent;

/* Return false, with @error set, to stop the parsing. */
typedef bool (*DescantMidiEventFunc)(void *user_data, const DescantMidiEvent *event, GError **error);

/* Calls @func with each event but system exclusive ones, track by track; each track ends with an end-of-track
 * event. A file timed in SMPTE frames is read as 120 quarter notes a minute, and its tempo events are left
 * out. */
[[nodiscard]] bool descant_parse_midi_events(const uint8_t *data, size_t size, DescantMidiEventFunc func,
                                             void *user_data, GError **error);
