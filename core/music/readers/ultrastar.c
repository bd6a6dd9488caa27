/* Reads an UltraStar song. It has no meter, so each phrase is a measure. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/error.h"
#include "music/readers/readers.h"

constexpr int MAX_SINGERS = 4;
constexpr double BEATS_PER_QUARTER = 4;
constexpr double MAX_BEAT = 1e8;
constexpr int MIDDLE_C_MIDI = 60;

typedef struct {
    const char *name;
    GArray *notes, *spoken_notes; /* (owned) (element-type DescantPieceNote) */
    double origin_beats;          /* of the current phrase, if times are relative */
} Singer;

typedef struct {
    DescantPiece *piece;
    bool is_relative, has_tempo, starts_phrase;
    Singer singers[MAX_SINGERS];
    unsigned singer_mask;
    size_t note_count;
    GArray *phrase_starts; /* (owned) (element-type double): in quarter notes */
    double end_quarters;
} SongReader;

/* Reads a number, with a point or a comma, at *@cursor and moves past it. Returns NaN if there is none. */
static double read_number(const char **cursor)
{
    const char *start = *cursor + strspn(*cursor, " \t");
    const size_t length = strspn(start, "+-0123456789.,");
    g_autofree char *text = g_strdelimit(g_strndup(start, length), ",", '.');
    char *end;
    const double value = g_ascii_strtod(text, &end);
    *cursor = start + (end - text);
    return end > text && fabs(value) <= MAX_BEAT ? value : NAN;
}

static void read_header(SongReader *reader, const char *line)
{
    DescantPiece *piece = reader->piece;
    g_auto(GStrv) fields = g_strsplit(line + 1, ":", 2);
    if (g_strv_length(fields) < 2)
        return;
    g_autofree char *key = g_ascii_strup(g_strstrip(fields[0]), -1);
    const char *value = g_strstrip(fields[1]);
    if (g_str_equal(key, "TITLE")) {
        piece->title = descant_piece_store_text(piece, value);
    } else if (g_str_equal(key, "ARTIST")) {
        piece->composer = descant_piece_store_text(piece, value);
    } else if (g_str_equal(key, "AUDIO") || (g_str_equal(key, "MP3") && !piece->audio_name)) {
        /* Only the last component, so that no path reaches another directory. */
        g_autofree char *name = g_path_get_basename(g_strdelimit(fields[1], "\\", '/'));
        piece->audio_name = *value ? g_string_chunk_insert(piece->strings, name) : nullptr;
    } else if (g_str_equal(key, "BPM")) {
        const guint old_count = piece->tempo_changes->len;
        descant_piece_add_tempo(piece, 0, read_number(&value));
        reader->has_tempo |= piece->tempo_changes->len > old_count;
    } else if (g_str_equal(key, "GAP")) {
        const double gap_ms = read_number(&value);
        piece->audio_offset_s = isnan(gap_ms) ? 0 : gap_ms / 1000;
    } else if (g_str_equal(key, "RELATIVE")) {
        reader->is_relative = g_ascii_strcasecmp(value, "yes") == 0;
    } else {
        const char *singer_key = g_str_has_prefix(key, "DUETSINGER") ? key + strlen("DUETSINGER") : key;
        if (singer_key[0] == 'P' && singer_key[1] >= '1' && singer_key[1] < '1' + MAX_SINGERS &&
            !singer_key[2])
            reader->singers[singer_key[1] - '1'].name = descant_piece_store_text(piece, value);
    }
}

static bool is_note_line(const char *line)
{
    return line && *line && strchr(":*FRG", *line);
}

/* Splits a note line into @numbers (start, length, pitch). Returns: (nullable): its text. */
static const char *parse_note_line(const char *line, double numbers[3])
{
    const char *cursor = line + 1;
    for (int i = 0; i < 3; i++)
        if (isnan(numbers[i] = read_number(&cursor)))
            return nullptr;
    /* One space separates the text; a second one starts a word. */
    return cursor + (*cursor == ' ' || *cursor == '\t');
}

static bool read_note(SongReader *reader, char *const *lines)
{
    double numbers[3], next_numbers[3];
    const char *text = parse_note_line(lines[0], numbers);
    const bool is_spoken = lines[0][0] != ':' && lines[0][0] != '*';
    if (!text || numbers[1] < 0 || (!is_spoken && fabs(numbers[2]) > MIDDLE_C_MIDI))
        return false;
    /* A tilde continues the syllable before it on another pitch. */
    const char *next_text = is_note_line(lines[1]) ? parse_note_line(lines[1], next_numbers) : nullptr;
    const bool word_continues = descant_is_word_continued(text, next_text) && !g_str_equal(next_text, "~ ");
    text += *text == '~';

    for (int i = 0; i < MAX_SINGERS; i++) {
        if (!(reader->singer_mask >> i & 1))
            continue;
        DescantPieceNote note = {
            .onset_quarters = MAX(reader->singers[i].origin_beats + numbers[0], 0) / BEATS_PER_QUARTER,
            .duration_quarters = MAX(numbers[1], 1) / BEATS_PER_QUARTER,
            .midi = MIDDLE_C_MIDI + (is_spoken ? 0 : (int)numbers[2]),
            .velocity = DESCANT_DEFAULT_VELOCITY,
        };
        if (text[strspn(text, " ")])
            descant_piece_set_lyric(reader->piece, &note, text, word_continues);
        g_array_append_val(is_spoken ? reader->singers[i].spoken_notes : reader->singers[i].notes, note);
        if (reader->starts_phrase)
            g_array_append_val(reader->phrase_starts, note.onset_quarters);
        reader->starts_phrase = false;
        reader->end_quarters = MAX(reader->end_quarters, note.onset_quarters + note.duration_quarters);
        reader->note_count++;
    }
    return true;
}

static void read_phrase_break(SongReader *reader, const char *cursor)
{
    const double first = read_number(&cursor), second = read_number(&cursor);
    const double shift_beats = isnan(second) ? first : second;
    for (int i = 0; i < MAX_SINGERS; i++)
        if (reader->is_relative && reader->singer_mask >> i & 1 && !isnan(shift_beats))
            reader->singers[i].origin_beats += shift_beats;
    reader->starts_phrase = true;
}

/* @lines points at the line to read, and is followed by the rest. Returns false if the line is invalid. */
static bool read_line(SongReader *reader, char *const *lines)
{
    const char *cursor = lines[0] + 1;
    if (is_note_line(lines[0]))
        return read_note(reader, lines);
    switch (lines[0][0]) {
    case '#':
        read_header(reader, lines[0]);
        return true;
    case '-':
        read_phrase_break(reader, cursor);
        return true;
    case 'B':
        const double beat = read_number(&cursor), bpm = read_number(&cursor);
        if (!isnan(beat))
            descant_piece_add_tempo(reader->piece, beat / BEATS_PER_QUARTER, bpm);
        return !isnan(bpm);
    case 'P':
        /* "P3" is both singers of a duet, unless the header names a third. */
        const double number = read_number(&cursor);
        if (!(number >= 1 && number <= MAX_SINGERS))
            return false;
        reader->singer_mask = number == 3 && !*reader->singers[2].name ? 3 : 1u << ((int)number - 1);
        reader->starts_phrase = true;
        return true;
    default:
        return false;
    }
}

static bool read_lines(SongReader *reader, char *text, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_autoptr(GArray) line_numbers = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint number = 1; *text && lines->len <= 2 * DESCANT_MAX_PIECE_NOTES; number++) {
        char *line = text + strspn(text, " \t"), *end = line + strcspn(line, "\r\n");
        text = end + (g_str_has_prefix(end, "\r\n") ? 2 : *end != '\0');
        *end = '\0';
        if (*line == 'E')
            break;
        if (*line) {
            g_ptr_array_add(lines, line);
            g_array_append_val(line_numbers, number);
        }
    }
    if (!descant_check_note_count((lines->len + 1) / 2, error))
        return false;
    g_ptr_array_add(lines, nullptr);
    for (guint i = 0; lines->pdata[i]; i++) {
        if (!read_line(reader, (char *const *)lines->pdata + i))
            return descant_set_error(error, DESCANT_ERROR_FORMAT, _("line %u is not an UltraStar note"),
                                     g_array_index(line_numbers, guint, i));
        if (!descant_check_note_count(reader->note_count, error))
            return false;
    }
    return reader->has_tempo ||
           descant_set_error(error, DESCANT_ERROR_FORMAT, _("“#BPM” must be a number from 1 to 10,000"));
}

static bool add_measures(const SongReader *reader, GError **error)
{
    /* Two singers who enter almost together share a phrase. */
    constexpr double min_phrase_quarters = 2;
    DescantPiece *piece = reader->piece;
    GArray *starts = reader->phrase_starts;
    g_array_sort(starts, descant_compare_positions);
    DescantPieceMeasure measure = {.key_fifths = (int8_t)descant_piece_estimate_key_fifths(piece)};
    for (guint i = 1; i <= starts->len; i++) {
        measure.duration_quarters =
            (i < starts->len ? g_array_index(starts, double, i) : reader->end_quarters) -
            piece->duration_quarters;
        if (i < starts->len && measure.duration_quarters < min_phrase_quarters)
            continue;
        g_autofree char *number = g_strdup_printf("%u", piece->measures->len + 1);
        measure.number = descant_piece_store_text(piece, number);
        measure.printed_index = piece->measures->len;
        if (!descant_piece_add_measure(piece, measure, error))
            return false;
    }
    descant_piece_spell_notes(piece);
    return true;
}

bool descant_read_ultrastar(DescantPiece *piece, const uint8_t *data, size_t size, GError **error)
{
    g_return_val_if_fail(piece != nullptr && data != nullptr, false);
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (memchr(data, '\0', MIN(size, 4)))
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("it is not UTF-8 text; save it as UTF-8"));
    const size_t offset = size >= 3 && memcmp(data, byte_order_mark, 3) == 0 ? 3 : 0;
    g_autofree char *text = descant_decode_legacy_text(data + offset, size - offset);
    g_autoptr(GArray) phrase_starts = g_array_new(FALSE, FALSE, sizeof(double));
    SongReader reader = {
        .piece = piece, .starts_phrase = true, .singer_mask = 1, .phrase_starts = phrase_starts};
    for (int i = 0; i < MAX_SINGERS; i++)
        reader.singers[i] = (Singer){
            .name = "", .notes = descant_piece_notes_new(), .spoken_notes = descant_piece_notes_new()};

    const bool succeeded = read_lines(&reader, text, error);
    for (int i = 0; i < MAX_SINGERS; i++) {
        const Singer *singer = &reader.singers[i];
        descant_piece_add_part(piece, (DescantPart){.name = singer->name,
                                                    .kind = DESCANT_PART_VOICE,
                                                    .clef = descant_choose_clef(singer->notes),
                                                    .program = DESCANT_PROGRAM_CHOIR,
                                                    .notes = singer->notes,
                                                    .spoken_notes = singer->spoken_notes});
    }
    return succeeded && add_measures(&reader, error);
}
