/* Reads a Standard MIDI File. Each channel of each track is a part, or several if it holds a few voices. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/error.h"
#include "music/readers/line_splitter.h"
#include "music/readers/midi_events.h"
#include "music/readers/midi_lyrics.h"
#include "music/readers/readers.h"

constexpr int CHANNEL_COUNT = 16;
constexpr int KEY_COUNT = 128;
constexpr int PERCUSSION_CHANNEL = 9;
constexpr double DEFAULT_BPM = 120;
/* Played notes overlap, and a chord's notes do not start together. */
constexpr double LEGATO_QUARTERS = 0.3;
constexpr double MIN_DURATION_QUARTERS = 0.125;
constexpr guint MAX_SIGNATURES = 2 * DESCANT_MAX_PIECE_MEASURES;
constexpr guint MAX_LYRIC_TRACKS = 64;

typedef enum : uint8_t {
    META_TEXT = 0x01,
    META_TRACK_NAME = 0x03,
    META_LYRIC = 0x05,
    META_END_OF_TRACK = 0x2f,
    META_TEMPO = 0x51,
    META_TIME_SIGNATURE = 0x58,
    META_KEY_SIGNATURE = 0x59,
} MetaType;

typedef struct {
    double position_quarters;
    bool is_key;
    int8_t key_fifths;
    uint8_t beat_count, beat_type;
} Signature;

typedef struct {
    GArray *events;                  /* (owned) (element-type DescantVoiceEvent) */
    guint held_notes[KEY_COUNT];     /* 1 + the index in @events, or 0 */
    guint stale_releases[KEY_COUNT]; /* note-offs still to come for notes that a repeated key ended */
    uint8_t program;
} Channel;

typedef struct {
    DescantPiece *piece;
    GArray *signatures; /* (owned) (element-type Signature) */
    GPtrArray
        *unmatched_lyrics; /* (owned) (element-type GArray<DescantMidiSyllable>): of tracks without notes */
    size_t event_count;
    double end_quarters;
    /* The current track. */
    Channel channels[CHANNEL_COUNT];
    const char *track_name;
    GArray *lyrics, *texts; /* (owned) (element-type DescantMidiSyllable) */
} MidiReader;

static void end_note(MidiReader *reader, Channel *channel, int key, double position_quarters)
{
    if (!channel->held_notes[key])
        return;
    DescantPieceNote *note =
        &g_array_index(channel->events, DescantVoiceEvent, channel->held_notes[key] - 1).note;
    channel->held_notes[key] = 0;
    note->duration_quarters = position_quarters > note->onset_quarters
                                  ? position_quarters - note->onset_quarters
                                  : MIN_DURATION_QUARTERS;
    reader->end_quarters = MAX(reader->end_quarters, note->onset_quarters + note->duration_quarters);
}

static void read_channel_event(MidiReader *reader, const DescantMidiEvent *event)
{
    Channel *channel = &reader->channels[event->status & 0x0f];
    const int type = event->status & 0xf0, key = event->data[0] & 0x7f;
    const uint8_t velocity = type == 0x90 ? event->data[1] & 0x7f : 0;
    if (type == 0xc0 && channel->events->len == 0) {
        channel->program = (uint8_t)key;
    } else if (velocity > 0) {
        /* A repeated key ends the note before it, unless both start together: then two voices are in unison.
         */
        const guint held = channel->held_notes[key];
        channel->stale_releases[key] += held > 0;
        if (held && g_array_index(channel->events, DescantVoiceEvent, held - 1).note.onset_quarters ==
                        event->position_quarters)
            return;
        end_note(reader, channel, key, event->position_quarters);
        g_array_append_vals(
            channel->events,
            &(DescantVoiceEvent){
                .note = {.onset_quarters = event->position_quarters, .midi = key, .velocity = velocity}},
            1);
        channel->held_notes[key] = channel->events->len;
        reader->event_count++;
    } else if (type == 0x80 || type == 0x90) {
        if (channel->stale_releases[key] > 0)
            channel->stale_releases[key]--;
        else
            end_note(reader, channel, key, event->position_quarters);
    }
}

/* Returns: (transfer none): @name, modified in place, or "" if it is a sequencer's placeholder. */
static const char *clean_track_name(char *name)
{
    /* LilyPond writes "staff:voice". */
    name += *name == ':';
    if (!strchr(name, ' '))
        name[strcspn(name, ":")] = '\0';
    const char *placeholders = "^ *(control track|tempo track|conductor( track)?|soft "
                               "karaoke|words|untitled|unnamed|(new )?track)[- 0-9]*$";
    return g_regex_match_simple(placeholders, name, G_REGEX_CASELESS, 0) ? "" : name;
}

static void read_text(MidiReader *reader, const DescantMidiEvent *event)
{
    DescantPiece *piece = reader->piece;
    g_autofree char *text = descant_decode_legacy_text(event->data, event->size);
    reader->event_count++;
    if (event->meta_type == META_TRACK_NAME) {
        if (!*reader->track_name)
            reader->track_name = descant_piece_store_text(piece, clean_track_name(text));
    } else if (text[0] == '@') {
        /* Karaoke headers: the first "@T" is the title, and the second the artist. */
        if (text[1] == 'T' && !*piece->composer)
            *(*piece->title ? &piece->composer : &piece->title) = descant_piece_store_text(piece, text + 2);
    } else {
        GArray *syllables = event->meta_type == META_LYRIC ? reader->lyrics : reader->texts;
        g_strdelimit(text, "/\\\r\n", ' ');
        if (text[strspn(text, " ")]) {
            g_array_append_vals(syllables,
                                &(DescantMidiSyllable){event->position_quarters, g_steal_pointer(&text)}, 1);
        } else if (syllables->len > 0) {
            char **previous = &g_array_index(syllables, DescantMidiSyllable, syllables->len - 1).text;
            g_autofree char *word = *previous;
            *previous = g_strconcat(g_strchomp(word), " ", nullptr);
        }
    }
}

/* Attaches @syllables to the single line from part @first_index on that they fit best, and to its divisi. */
static bool attach_to_best_part(DescantPiece *piece, const GArray *syllables, guint first_index)
{
    constexpr double min_match = 0.4;
    double best_match = min_match;
    DescantPart *best = nullptr;
    for (guint i = first_index; i < piece->parts->len; i++) {
        DescantPart *part = &g_array_index(piece->parts, DescantPart, i);
        const double match = part->kind == DESCANT_PART_ACCOMPANIMENT
                                 ? 0
                                 : descant_compute_lyric_match(syllables, part->notes);
        if (match > best_match) {
            best_match = match;
            best = part;
        }
    }
    if (!best)
        return false;
    DescantPart *part = best->line_number ? best - (best->line_number - 1) : best;
    const DescantPart *const end = &g_array_index(piece->parts, DescantPart, piece->parts->len);
    do {
        descant_attach_lyrics(piece, syllables, part->notes);
        part->kind = DESCANT_PART_VOICE;
    } while (++part < end && part->line_number > 1);
    return true;
}

static void add_channel_parts(MidiReader *reader, const Channel *channel, bool has_lyrics)
{
    constexpr int voice_program_count = 3;
    const char *name = reader->track_name;
    const bool has_voice_program = channel->program >= DESCANT_PROGRAM_CHOIR &&
                                   channel->program < DESCANT_PROGRAM_CHOIR + voice_program_count;
    /* "Bass" is an instrument if its program is one of the bass guitars. */
    const bool is_voice = has_voice_program || (descant_is_voice_name(name) && channel->program / 8 != 4);
    const guint max_line_count = is_voice || has_lyrics                   ? DESCANT_MAX_LINES
                                 : descant_is_chord_instrument_name(name) ? 1
                                                                          : 2;
    g_autoptr(GPtrArray) lines = descant_split_lines(channel->events, max_line_count, LEGATO_QUARTERS);
    DescantPart part = {
        .name = name, .kind = is_voice ? DESCANT_PART_VOICE : DESCANT_PART_LINE, .program = channel->program};
    for (guint i = 0; lines && i < lines->len; i++) {
        part.line_number = lines->len > 1 ? i + 1 : 0;
        part.notes = g_array_ref(lines->pdata[i]);
        part.clef = descant_choose_clef(part.notes);
        descant_piece_add_part(reader->piece, part);
    }
    if (lines)
        return;
    part.kind = DESCANT_PART_ACCOMPANIMENT;
    part.notes = descant_piece_notes_new();
    descant_append_event_notes(part.notes, channel->events);
    descant_piece_add_part(reader->piece, part);
}

static void end_track(MidiReader *reader, const DescantMidiEvent *event)
{
    DescantPiece *piece = reader->piece;
    const guint first_part_index = piece->parts->len;
    const GArray *syllables =
        reader->lyrics->len == 0 && descant_are_syllables(reader->texts) ? reader->texts : reader->lyrics;
    guint used_channel_count = 0;
    for (int i = 0; i < CHANNEL_COUNT; i++)
        used_channel_count += reader->channels[i].events->len > 0;
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        Channel *channel = &reader->channels[i];
        for (int key = 0; key < KEY_COUNT && channel->events->len > 0; key++) {
            end_note(reader, channel, key, event->position_quarters);
            channel->stale_releases[key] = 0;
        }
        if (i == PERCUSSION_CHANNEL)
            descant_append_event_notes(piece->percussion_notes, channel->events);
        else if (channel->events->len > 0)
            add_channel_parts(reader, channel, syllables->len > 0 && used_channel_count == 1);
        g_array_set_size(channel->events, 0);
    }
    /* The name of a first track that is not one part is the title. */
    if (event->track_index == 0 && used_channel_count != 1 && !*piece->title)
        piece->title = reader->track_name;
    for (guint i = first_part_index;
         event->track_index == 0 && used_channel_count > 1 && i < piece->parts->len; i++)
        g_array_index(piece->parts, DescantPart, i).name = "";
    if (syllables->len > 0 && !attach_to_best_part(piece, syllables, first_part_index) &&
        reader->unmatched_lyrics->len < MAX_LYRIC_TRACKS)
        g_ptr_array_add(reader->unmatched_lyrics, g_array_ref((GArray *)syllables));

    g_array_unref(reader->lyrics);
    g_array_unref(reader->texts);
    reader->lyrics = descant_midi_syllables_new();
    reader->texts = descant_midi_syllables_new();
    reader->track_name = "";
}

static bool on_event(void *data, const DescantMidiEvent *event, GError **error)
{
    MidiReader *reader = data;
    const uint8_t *bytes = event->data;
    const bool has_room = reader->signatures->len < MAX_SIGNATURES;
    if (event->status != DESCANT_MIDI_META) {
        read_channel_event(reader, event);
    } else if (event->meta_type == META_TEXT || event->meta_type == META_LYRIC ||
               event->meta_type == META_TRACK_NAME) {
        read_text(reader, event);
    } else if (event->meta_type == META_TEMPO && event->size >= 3) {
        descant_piece_add_tempo(reader->piece, event->position_quarters,
                                6e7 / MAX(bytes[0] << 16 | bytes[1] << 8 | bytes[2], 1));
        reader->event_count++;
    } else if (event->meta_type == META_TIME_SIGNATURE && has_room && event->size >= 2 && bytes[0] > 0 &&
               bytes[1] <= 6) {
        g_array_append_vals(reader->signatures,
                            &(Signature){event->position_quarters, .beat_count = bytes[0],
                                         .beat_type = (uint8_t)(1 << bytes[1])},
                            1);
    } else if (event->meta_type == META_KEY_SIGNATURE && has_room && event->size >= 1 &&
               ABS((int8_t)bytes[0]) <= 7) {
        g_array_append_vals(
            reader->signatures,
            &(Signature){event->position_quarters, .is_key = true, .key_fifths = (int8_t)bytes[0]}, 1);
    } else if (event->meta_type == META_END_OF_TRACK) {
        end_track(reader, event);
    }
    return descant_check_note_count(reader->event_count, error) &&
           (reader->piece->parts->len <= DESCANT_MAX_PIECE_PARTS ||
            descant_set_error(error, DESCANT_ERROR_LIMIT, _("the piece has more than %d parts"),
                              DESCANT_MAX_PIECE_PARTS));
}

static_assert(offsetof(Signature, position_quarters) == 0);

/* A pickup is stored as a first measure with a shorter time signature. */
static void mark_pickup(GArray *measures)
{
    DescantPieceMeasure *first = &g_array_index(measures, DescantPieceMeasure, 0);
    if (measures->len < 2 || first->duration_quarters >= first[1].duration_quarters)
        return;
    first->pickup_quarters = first[1].duration_quarters - first->duration_quarters;
    first->beat_count = first[1].beat_count;
    first->beat_type = first[1].beat_type;
}

static bool add_measures(const MidiReader *reader, GError **error)
{
    DescantPiece *piece = reader->piece;
    GArray *signatures = reader->signatures;
    g_array_sort(signatures, descant_compare_positions);
    /* Sequencers write C major when the user has set no key. */
    bool has_key = false;
    for (guint i = 0; i < signatures->len; i++)
        has_key |= g_array_index(signatures, Signature, i).key_fifths != 0;
    DescantPieceMeasure measure = {.number = "",
                                   .beat_count = 4,
                                   .beat_type = 4,
                                   .key_fifths =
                                       (int8_t)(has_key ? 0 : descant_piece_estimate_key_fifths(piece))};

    for (guint next = 0; piece->duration_quarters < reader->end_quarters - DESCANT_QUARTERS_EPSILON;
         measure.printed_index++) {
        for (; next < signatures->len; next++) {
            const Signature *signature = &g_array_index(signatures, Signature, next);
            if (signature->position_quarters > piece->duration_quarters + MIN_DURATION_QUARTERS)
                break;
            if (signature->is_key) {
                measure.key_fifths = (int8_t)(has_key ? signature->key_fifths : measure.key_fifths);
            } else {
                measure.beat_count = signature->beat_count;
                measure.beat_type = signature->beat_type;
            }
        }
        measure.duration_quarters = 4.0 * measure.beat_count / measure.beat_type;
        /* A time signature always starts a measure. */
        const Signature *upcoming =
            next < signatures->len ? &g_array_index(signatures, Signature, next) : nullptr;
        if (upcoming && !upcoming->is_key)
            measure.duration_quarters =
                MIN(measure.duration_quarters, upcoming->position_quarters - piece->duration_quarters);
        if (!descant_piece_add_measure(piece, measure, error))
            return false;
    }
    if (piece->measures->len == 0)
        return true;
    mark_pickup(piece->measures);
    const guint first_number = descant_piece_get_measure(piece, 0)->pickup_quarters == 0;
    for (guint i = 0; i < piece->measures->len; i++) {
        g_autofree char *number = g_strdup_printf("%u", first_number + i);
        g_array_index(piece->measures, DescantPieceMeasure, i).number =
            descant_piece_store_text(piece, number);
    }
    descant_piece_spell_notes(piece);
    return true;
}

bool descant_read_midi(DescantPiece *piece, const uint8_t *data, size_t size, GError **error)
{
    g_return_val_if_fail(piece != nullptr && data != nullptr, false);
    g_autoptr(GArray) signatures = g_array_new(FALSE, FALSE, sizeof(Signature));
    g_autoptr(GPtrArray) unmatched_lyrics = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    MidiReader reader = {.piece = piece,
                         .signatures = signatures,
                         .unmatched_lyrics = unmatched_lyrics,
                         .track_name = "",
                         .lyrics = descant_midi_syllables_new(),
                         .texts = descant_midi_syllables_new()};
    for (int i = 0; i < CHANNEL_COUNT; i++)
        reader.channels[i].events = g_array_new(FALSE, FALSE, sizeof(DescantVoiceEvent));
    descant_piece_add_tempo(piece, 0, DEFAULT_BPM);

    const bool succeeded =
        descant_parse_midi_events(data, size, on_event, &reader, error) && add_measures(&reader, error);
    for (guint i = 0; succeeded && i < unmatched_lyrics->len; i++)
        attach_to_best_part(piece, unmatched_lyrics->pdata[i], 0);
    for (int i = 0; i < CHANNEL_COUNT; i++)
        g_array_unref(reader.channels[i].events);
    g_array_unref(reader.lyrics);
    g_array_unref(reader.texts);
    return succeeded;
}
