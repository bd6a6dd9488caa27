/* Reads the measures of one MusicXML part into printed events. */
#include <math.h>

#include "music/piece_builder.h"
#include "music/readers/line_splitter.h"
#include "music/readers/printed_score.h"

constexpr double MAX_DURATION_QUARTERS = 4096;
constexpr int DEFAULT_PERCUSSION_KEY = 38;
constexpr int MAX_VOICE = 63;

typedef struct {
    DescantPiece *piece;
    const xmlNode *score_part;
    DescantPrintedPart part;
    DescantPrintedMeasure *measure;
    double divisions; /* per quarter note */
    double position_quarters, chord_onset_quarters;
    int transposition_semitones, transposition_steps;
    uint8_t velocity;
    uint32_t ending_mask;
} PartReader;

static int get_child_integer(const xmlNode *node, const char *name, int min, int max, int fallback)
{
    return (int)lround(descant_xml_parse_number(descant_xml_get_child_text(node, name), min, max, fallback));
}

static double get_duration_quarters(const PartReader *reader, const xmlNode *node)
{
    return descant_xml_parse_number(descant_xml_get_child_text(node, "duration"), 0,
                                    MAX_DURATION_QUARTERS * reader->divisions, 0) /
           reader->divisions;
}

static void read_clef(PartReader *reader, const xmlNode *clef)
{
    const int staff_index =
        (int)descant_xml_parse_number(descant_xml_get_attribute(clef, "number"), 1, DESCANT_MAX_STAVES, 1) -
        1;
    const char *sign = descant_xml_get_child_text(clef, "sign");
    if (reader->part.has_clef[staff_index] || (!g_str_equal(sign, "G") && !g_str_equal(sign, "F")))
        return;
    reader->part.has_clef[staff_index] = true;
    reader->part.clefs[staff_index] = *sign == 'F' ? DESCANT_CLEF_BASS
                                      : get_child_integer(clef, "clef-octave-change", -1, 0, 0)
                                          ? DESCANT_CLEF_TREBLE_OCTAVE_DOWN
                                          : DESCANT_CLEF_TREBLE;
}

static void read_time(DescantPrintedMeasure *measure, const xmlNode *time)
{
    /* An additive signature is written "3+2". */
    g_auto(GStrv) terms = g_strsplit(descant_xml_get_child_text(time, "beats"), "+", 8);
    int beat_count = 0;
    for (char **term = terms; *term; term++)
        beat_count += (int)descant_xml_parse_number(*term, 1, 31, 0);
    const int beat_type = get_child_integer(time, "beat-type", 1, 128, 0);
    if (measure->has_time || beat_count == 0 || beat_type == 0)
        return;
    measure->has_time = true;
    measure->measure.beat_count = (uint8_t)beat_count;
    measure->measure.beat_type = (uint8_t)beat_type;
}

static void read_attributes(PartReader *reader, const xmlNode *attributes)
{
    reader->divisions = descant_xml_parse_number(descant_xml_get_child_text(attributes, "divisions"), 1e-3,
                                                 1e9, reader->divisions);
    DESCANT_XML_FOREACH(clef, attributes, "clef")
    read_clef(reader, clef);
    read_time(reader->measure, descant_xml_find_child(attributes, "time"));

    const xmlNode *transpose = descant_xml_find_child(attributes, "transpose");
    if (transpose) {
        const int octaves = get_child_integer(transpose, "octave-change", -4, 4, 0);
        reader->transposition_semitones =
            get_child_integer(transpose, "chromatic", -48, 48, 0) + 12 * octaves;
        reader->transposition_steps = get_child_integer(transpose, "diatonic", -28, 28, 0) + 7 * octaves;
        reader->part.has_octave_transposition = reader->transposition_semitones == -12;
    }
    const xmlNode *key = descant_xml_find_child(attributes, "key");
    if (key && !reader->measure->has_key) {
        /* An interval of s semitones and d steps moves the key by 7 s - 12 d fifths. */
        int fifths = get_child_integer(key, "fifths", -7, 7, 0) + 7 * reader->transposition_semitones -
                     12 * reader->transposition_steps;
        if (ABS(fifths) > 7)
            fifths = (fifths % 12 + 18) % 12 - 6;
        reader->measure->has_key = true;
        reader->measure->measure.key_fifths = (int8_t)fifths;
    }
}

static void add_tempo(PartReader *reader, double bpm)
{
    const DescantPrintedEvent event = {
        .kind = DESCANT_EVENT_TEMPO, .note.onset_quarters = reader->position_quarters, .bpm = bpm};
    if (bpm > 0)
        g_array_append_val(reader->part.events, event);
}

static void read_sound(PartReader *reader, const xmlNode *sound)
{
    descant_printed_measure_read_sound(reader->measure, sound);
    add_tempo(reader, descant_xml_parse_number(descant_xml_get_attribute(sound, "tempo"), 1, 1000, 0));
    /* A percentage of forte, which is velocity 90. */
    const double dynamics = descant_xml_parse_number(descant_xml_get_attribute(sound, "dynamics"), 2, 141, 0);
    if (dynamics > 0)
        reader->velocity = (uint8_t)(0.9 * dynamics);
}

static void read_metronome(PartReader *reader, const xmlNode *metronome)
{
    static const char *const units[] = {"16th", "eighth", "quarter", "half", "whole"};
    const double per_minute =
        descant_xml_parse_number(descant_xml_get_child_text(metronome, "per-minute"), 1, 1000, 0);
    for (int i = 0; i < (int)G_N_ELEMENTS(units); i++)
        if (g_str_equal(units[i], descant_xml_get_child_text(metronome, "beat-unit")))
            add_tempo(reader, ldexp(per_minute, i - 2) *
                                  (descant_xml_find_child(metronome, "beat-unit-dot") ? 1.5 : 1));
}

static void read_direction(PartReader *reader, const xmlNode *direction)
{
    DESCANT_XML_FOREACH(type, direction, "direction-type")
    {
        descant_printed_measure_read_direction_type(reader->measure, type, reader->piece);
        read_metronome(reader, descant_xml_find_child(type, "metronome"));
    }
    read_sound(reader, descant_xml_find_child(direction, "sound"));
}

/* Sibelius numbers lyrics "part1verse2". */
static int get_verse_index(const xmlNode *lyric)
{
    const char *number = descant_xml_get_attribute(lyric, "number"), *digits = number + strlen(number);
    while (digits > number && g_ascii_isdigit(digits[-1]))
        digits--;
    return (int)descant_xml_parse_number(digits, 1, DESCANT_MAX_VERSES, 1) - 1;
}

static void read_lyrics(PartReader *reader, const xmlNode *node, DescantPieceNote *note)
{
    const char **lyrics = nullptr;
    DESCANT_XML_FOREACH(lyric, node, "lyric")
    {
        g_autoptr(GString) syllable = g_string_new(nullptr);
        DESCANT_XML_FOREACH(text, lyric, "text")
        g_string_append(g_string_append_c(syllable, ' '), descant_xml_get_text(text));
        if (syllable->len <= 1)
            continue;
        const char *syllabic = descant_xml_get_child_text(lyric, "syllabic");
        if ((g_str_equal(syllabic, "begin") || g_str_equal(syllabic, "middle")) &&
            !g_str_has_suffix(syllable->str, "-"))
            g_string_append_c(syllable, '-');
        if (!lyrics) {
            note->lyrics = lyrics = g_new0(const char *, DESCANT_MAX_VERSES);
            g_ptr_array_add(reader->piece->lyric_lists, lyrics);
        }
        const int verse_index = get_verse_index(lyric);
        lyrics[verse_index] = descant_piece_store_text(reader->piece, syllable->str);
        g_array_index(reader->part.measures, DescantPartMeasure, reader->part.measures->len - 1).verse_mask |=
            1u << verse_index;
        reader->part.has_lyrics = true;
    }
}

/* Returns false if the pitch is missing or outside the MIDI range. */
static bool read_pitch(const PartReader *reader, const xmlNode *pitch, DescantPieceNote *note)
{
    static const char letters[] = "CDEFGAB";
    const char *step_text = descant_xml_get_child_text(pitch, "step");
    const char *letter = strchr(letters, g_ascii_toupper(step_text[strspn(step_text, " \t\r\n")]));
    if (!letter || !*letter)
        return false;
    const DescantSpelling written = {(int8_t)(letter - letters),
                                     (int8_t)get_child_integer(pitch, "alter", -3, 3, 0),
                                     (int8_t)get_child_integer(pitch, "octave", 0, 9, 4)};
    note->midi = descant_spelling_to_midi(written) + reader->transposition_semitones;
    if (note->midi < 0 || note->midi > 127)
        return false;
    const int steps = MAX(7 * written.octave + written.step + reader->transposition_steps, 0);
    note->spelling = (DescantSpelling){.step = (int8_t)(steps % 7), .octave = (int8_t)(steps / 7)};
    const int alter = note->midi - descant_spelling_to_midi(note->spelling);
    if (ABS(alter) <= 2)
        note->spelling.alter = (int8_t)alter;
    else
        note->spelling = descant_spell_in_key(note->midi, 0);
    return true;
}

static int get_percussion_key(const PartReader *reader, const xmlNode *node)
{
    constexpr int max_instrument_count = 128;
    const char *id = descant_xml_get_attribute(descant_xml_find_child(node, "instrument"), "id");
    const xmlNode *instrument = descant_xml_find_child(reader->score_part, "midi-instrument");
    for (int i = 0; instrument && *id && i < max_instrument_count &&
                    !g_str_equal(descant_xml_get_attribute(instrument, "id"), id);
         i++)
        instrument = descant_xml_find_next(instrument, "midi-instrument");
    return get_child_integer(instrument, "midi-unpitched", 1, 128, DEFAULT_PERCUSSION_KEY + 1) - 1;
}

static void read_ties(const xmlNode *parent, const char *name, DescantPrintedEvent *event)
{
    DESCANT_XML_FOREACH(tie, parent, name)
    {
        event->starts_tie |= g_str_equal(descant_xml_get_attribute(tie, "type"), "start");
        event->stops_tie |= g_str_equal(descant_xml_get_attribute(tie, "type"), "stop");
    }
}

static void read_note(PartReader *reader, const xmlNode *node)
{
    if (descant_xml_find_child(node, "grace"))
        return;
    const double duration_quarters = get_duration_quarters(reader, node);
    const xmlNode *rest = descant_xml_find_child(node, "rest");
    if (!descant_xml_find_child(node, "chord")) {
        reader->chord_onset_quarters = reader->position_quarters;
        reader->position_quarters += duration_quarters;
        double *end_quarters = g_str_equal(descant_xml_get_attribute(rest, "measure"), "yes")
                                   ? &reader->measure->rest_quarters
                                   : &reader->measure->measure.duration_quarters;
        *end_quarters = MAX(*end_quarters, reader->position_quarters);
    }
    if (duration_quarters < DESCANT_QUARTERS_EPSILON || descant_xml_find_child(node, "cue"))
        return;

    DescantPrintedEvent event = {
        .note = {.onset_quarters = reader->chord_onset_quarters,
                 .duration_quarters = duration_quarters,
                 .velocity = reader->velocity},
        .staff_index = get_child_integer(node, "staff", 1, DESCANT_MAX_STAVES, 1) - 1,
        .voice = get_child_integer(node, "voice", 0, MAX_VOICE, 1),
    };
    if (rest) {
        if (g_str_equal(descant_xml_get_attribute(node, "print-object"), "no"))
            return;
        event.kind = DESCANT_EVENT_REST;
    } else if (descant_xml_find_child(node, "unpitched")) {
        event.kind = DESCANT_EVENT_PERCUSSION;
        event.note.midi = get_percussion_key(reader, node);
    } else if (!read_pitch(reader, descant_xml_find_child(node, "pitch"), &event.note)) {
        return;
    }
    read_ties(node, "tie", &event);
    read_ties(descant_xml_find_child(node, "notations"), "tied", &event);
    read_lyrics(reader, node, &event.note);
    reader->part.staff_count = MAX(reader->part.staff_count, event.staff_index + 1);
    g_array_append_val(reader->part.events, event);
}

static void read_measure(PartReader *reader, const xmlNode *node)
{
    DescantPrintedMeasure *measure = reader->measure;
    reader->position_quarters = reader->chord_onset_quarters = 0;
    if (reader->ending_mask && !measure->navigation.ending_mask)
        measure->navigation.ending_mask = reader->ending_mask;
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (descant_xml_is_named(child, "note")) {
            read_note(reader, child);
        } else if (descant_xml_is_named(child, "backup")) {
            reader->position_quarters =
                MAX(reader->position_quarters - get_duration_quarters(reader, child), 0);
        } else if (descant_xml_is_named(child, "forward")) {
            reader->position_quarters += get_duration_quarters(reader, child);
            measure->measure.duration_quarters =
                MAX(measure->measure.duration_quarters, reader->position_quarters);
        } else if (descant_xml_is_named(child, "attributes")) {
            read_attributes(reader, child);
        } else if (descant_xml_is_named(child, "direction")) {
            read_direction(reader, child);
        } else if (descant_xml_is_named(child, "sound")) {
            read_sound(reader, child);
        } else if (descant_xml_is_named(child, "barline")) {
            descant_printed_measure_read_barline(measure, child, &reader->ending_mask);
        }
    }
}

static DescantPrintedPart read_declaration(DescantPiece *piece, const xmlNode *score_part)
{
    const xmlNode *instrument = descant_xml_find_child(score_part, "score-instrument");
    const char *name = descant_piece_store_text(piece, descant_xml_get_child_text(score_part, "part-name"));
    const char *instrument_name =
        descant_piece_store_text(piece, descant_xml_get_child_text(instrument, "instrument-name"));
    const char *sound = descant_xml_get_child_text(instrument, "instrument-sound");
    if (!*name || g_str_equal(name, "MusicXML Part")) /* Finale's placeholder */
        name = instrument_name;
    const bool is_voice = g_str_has_prefix(sound, "voice") || descant_is_voice_name(name);
    return (DescantPrintedPart){
        .name = name,
        .is_voice = is_voice,
        .is_chord_instrument = !is_voice && descant_is_chord_instrument_name(name),
        .program = (uint8_t)(get_child_integer(descant_xml_find_child(score_part, "midi-instrument"),
                                               "midi-program", 1, 128, 1) -
                             1),
        .measures = g_array_new(FALSE, FALSE, sizeof(DescantPartMeasure)),
        .events = g_array_new(FALSE, FALSE, sizeof(DescantPrintedEvent)),
    };
}

void descant_printed_score_read_part(DescantPrintedScore *score, const xmlNode *score_part,
                                     const GPtrArray *measure_nodes)
{
    g_return_if_fail(score != nullptr && measure_nodes != nullptr);
    PartReader reader = {.piece = score->piece,
                         .score_part = score_part,
                         .part = read_declaration(score->piece, score_part),
                         .divisions = 1,
                         .velocity = DESCANT_DEFAULT_VELOCITY};
    g_array_set_size(score->measures, MAX(score->measures->len, measure_nodes->len));
    for (guint i = 0; i < measure_nodes->len; i++) {
        const xmlNode *node = measure_nodes->pdata[i];
        reader.measure = &g_array_index(score->measures, DescantPrintedMeasure, i);
        if (!reader.measure->measure.number) {
            /* In a timewise score, the part is inside the measure. */
            const xmlNode *numbered = descant_xml_is_named(node, "measure") ? node : node->parent;
            reader.measure->measure.number =
                descant_piece_store_text(score->piece, descant_xml_get_attribute(numbered, "number"));
        }
        g_array_append_vals(reader.part.measures,
                            &(DescantPartMeasure){.first_event = reader.part.events->len}, 1);
        read_measure(&reader, node);
        DescantPartMeasure *part_measure = &g_array_index(reader.part.measures, DescantPartMeasure, i);
        part_measure->event_count = reader.part.events->len - part_measure->first_event;
    }
    g_array_append_val(score->parts, reader.part);
}
