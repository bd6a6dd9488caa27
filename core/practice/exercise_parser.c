#include "practice/exercise.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/error.h"
#include "base/file.h"
#include "music/note_names.h"

constexpr int FORMAT_VERSION = 1;
constexpr int MAX_BEATS = 32;
constexpr int MAX_PHRASE_BEATS = 128;
constexpr int MAX_PITCH_RANGE_SEMITONES = 36;
constexpr int MAX_QUOTED_CHARS = 24;

typedef struct {
    DescantExercise *exercise;
    guint seen_keys; /* bit mask */
    guint phrase_index;
    float phrase_beats;
    int tonic_line_number;
    int line_number;
} Parser;

typedef struct {
    const char *name;
    int value;
} Keyword;

static const Keyword syllables[] = {
    {"do", 0}, {"di", 1}, {"ra", 1},  {"re", 2}, {"ri", 3}, {"me", 3},  {"mi", 4},  {"fa", 5},  {"fi", 6},
    {"se", 6}, {"so", 7}, {"sol", 7}, {"le", 8}, {"la", 9}, {"li", 10}, {"te", 10}, {"ti", 11}, {nullptr, 0},
};

/* Returns: (nullable) */
static const Keyword *find_keyword(const Keyword *keywords, const char *text)
{
    for (; keywords->name; keywords++)
        if (g_ascii_strcasecmp(keywords->name, text) == 0)
            return keywords;
    return nullptr;
}

/* @format receives @text truncated to MAX_QUOTED_CHARS, so the message fits on one line. */
static bool set_parse_error(GError **error, const char *format, const char *text)
{
    const bool is_long = g_utf8_strlen(text, -1) > MAX_QUOTED_CHARS;
    g_autofree char *prefix = is_long ? g_utf8_substring(text, 0, MAX_QUOTED_CHARS) : g_strdup(text);
    g_autofree char *quoted = g_strconcat(prefix, is_long ? "…" : "", nullptr);
    return descant_set_error(error, DESCANT_ERROR_FORMAT, format, quoted);
}

/* Accepts forms such as 2, 0.5, 0,5 and 1/2; returns NaN otherwise. */
static double parse_number(const char *text)
{
    if (strspn(text, "0123456789.,/") != strlen(text))
        return NAN;
    g_autofree char *normalized = g_strdelimit(g_strdup(text), ",", '.');
    char *end;
    double value = g_ascii_strtod(normalized, &end);
    if (end != normalized && *end == '/')
        value /= g_ascii_strtod(end + 1, &end);
    return end != normalized && *end == '\0' ? value : NAN;
}

/* Parses a solfa syllable or a degree such as b3, followed by optional octave suffixes. */
static bool parse_pitch(const char *text, DescantStep *step, GError **error)
{
    const size_t length = strcspn(text, "'_");
    g_autofree char *name = g_strndup(text, length);
    int semitones = 0;
    for (const char *octave_suffix = text + length; *octave_suffix; octave_suffix++) {
        if (*octave_suffix != '\'' && *octave_suffix != '_')
            return set_parse_error(error, _("“%s” is not a note; put a space between notes"), text);
        semitones += *octave_suffix == '_' ? -12 : 12;
    }

    const int accidental = (name[0] == '#') - (name[0] == 'b');
    const Keyword *syllable = find_keyword(syllables, name);
    guint64 degree;
    if (syllable) {
        semitones += syllable->value;
    } else if (g_ascii_string_to_unsigned(name + abs(accidental), 10, 1, 22, &degree, nullptr)) {
        semitones +=
            descant_major_degree_to_semitones((degree - 1) % 7) + 12 * (int)((degree - 1) / 7) + accidental;
    } else if (g_ascii_strcasecmp(name, "si") == 0) {
        return set_parse_error(error, _("“%s” can mean two notes; write ti for the seventh, or #5"), text);
    } else if (strchr(name, ',')) {
        return set_parse_error(error, _("“%s” has a comma; put spaces between notes, and _ after a low one"),
                               text);
    } else {
        return set_parse_error(error, _("“%s” is not a note; write do re mi fa so la ti do', or 1 to 8"),
                               text);
    }
    if (abs(semitones) > MAX_PITCH_RANGE_SEMITONES)
        return set_parse_error(error, _("“%s” is more than three octaves from do"), text);
    step->semitones = (float)semitones;
    return true;
}

static bool parse_length_or_technique(const char *text, DescantStep *step, GError **error)
{
    static const Keyword techniques[] = {{"straight", DESCANT_TECHNIQUE_STRAIGHT},
                                         {"vibrato", DESCANT_TECHNIQUE_VIBRATO},
                                         {"swell", DESCANT_TECHNIQUE_SWELL},
                                         {nullptr, 0}};
    const Keyword *technique = find_keyword(techniques, text);
    const double beats = parse_number(text);
    if (technique)
        step->technique = (DescantTechnique)technique->value;
    else if (beats >= 0.125 && beats <= MAX_BEATS)
        step->beats = (float)beats;
    else
        return set_parse_error(
            error, _("“%s” is not a length from 1/8 to 32 beats, nor straight, vibrato or swell"), text);
    return true;
}

static void end_phrase(Parser *parser)
{
    const DescantExercise *exercise = parser->exercise;
    parser->phrase_index = exercise->steps->len > 0 ? descant_exercise_count_phrases(exercise) : 0;
    parser->phrase_beats = 0;
}

static bool add_step(Parser *parser, const DescantStep *step, GError **error)
{
    if (parser->exercise->steps->len == DESCANT_MAX_STEPS)
        return descant_set_error(error, DESCANT_ERROR_LIMIT, _("there are more than %d notes"),
                                 DESCANT_MAX_STEPS);
    g_array_append_vals(parser->exercise->steps, step, 1);
    int min_semitones, max_semitones;
    descant_exercise_get_pitch_range(parser->exercise, &min_semitones, &max_semitones);
    return max_semitones - min_semitones <= MAX_PITCH_RANGE_SEMITONES ||
           descant_set_error(error, DESCANT_ERROR_LIMIT, _("the notes span more than three octaves"));
}

static bool parse_note(Parser *parser, const char *token, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(token, ":", 3);
    DescantStep step = {.start_beats = parser->phrase_beats,
                        .beats = 1,
                        .phrase_index = parser->phrase_index,
                        .has_degree = true};
    const bool is_rest = g_str_equal(fields[0], "-");
    if (!is_rest && !parse_pitch(fields[0], &step, error))
        return false;
    for (char **field = fields + 1; *field; field++)
        if (!parse_length_or_technique(*field, &step, error))
            return false;
    /* Leading rests are ignored, because a phrase starts at the singer's onset. */
    if (!is_rest || parser->phrase_beats > 0)
        parser->phrase_beats += step.beats;
    if (parser->phrase_beats > MAX_PHRASE_BEATS)
        return descant_set_error(error, DESCANT_ERROR_LIMIT,
                                 _("a phrase is longer than %d beats; divide it with |"), MAX_PHRASE_BEATS);
    return is_rest || add_step(parser, &step, error);
}

static bool parse_notes(Parser *parser, const char *value, GError **error)
{
    g_autoptr(GString) padded = g_string_new(value);
    g_string_replace(padded, "|", " | ", 0);
    g_auto(GStrv) tokens = g_strsplit_set(padded->str, " \t", -1);
    for (char **token = tokens; *token; token++) {
        if (g_str_equal(*token, "|"))
            end_phrase(parser);
        else if (**token && !parse_note(parser, *token, error))
            return false;
    }
    end_phrase(parser);
    return true;
}

static bool parse_format([[maybe_unused]] Parser *parser, const char *value, GError **error)
{
    return parse_number(value) == FORMAT_VERSION ||
           set_parse_error(error, _("format “%s” is not one that this version of Descant knows"), value);
}

static bool parse_title(Parser *parser, const char *value, [[maybe_unused]] GError **error)
{
    g_free(parser->exercise->title);
    parser->exercise->title = g_strdup(value);
    return true;
}

static bool parse_instructions(Parser *parser, const char *value, [[maybe_unused]] GError **error)
{
    g_autofree char *previous = parser->exercise->instructions;
    parser->exercise->instructions = previous ? g_strjoin(" ", previous, value, nullptr) : g_strdup(value);
    return true;
}

static bool parse_vowel(Parser *parser, const char *value, GError **error)
{
    parser->exercise->vowel = g_utf8_strdown(value, -1);
    return g_utf8_strlen(value, -1) <= MAX_QUOTED_CHARS ||
           set_parse_error(error, _("“%s” is too long for a vowel"), value);
}

static bool parse_tempo(Parser *parser, const char *value, GError **error)
{
    const double bpm = parser->exercise->tempo_bpm = parse_number(value);
    return (bpm >= DESCANT_MIN_TEMPO_BPM && bpm <= DESCANT_MAX_TEMPO_BPM) ||
           set_parse_error(error, _("“%s” is not a tempo from 20 to 240 beats a minute"), value);
}

static bool parse_tonic(Parser *parser, const char *value, GError **error)
{
    int *midi = &parser->exercise->tonic_midi;
    parser->tonic_line_number = parser->line_number;
    return (descant_parse_note(value, midi) && *midi >= DESCANT_MIN_MIDI && *midi <= DESCANT_MAX_MIDI) ||
           set_parse_error(error, _("“%s” is not a note from E1 to G7, such as C4 or Bb2"), value);
}

static bool parse_climb(Parser *parser, const char *value, GError **error)
{
    static const Keyword booleans[] = {
        {"yes", true}, {"true", true}, {"no", false}, {"false", false}, {nullptr, 0}};
    const Keyword *keyword = find_keyword(booleans, value);
    parser->exercise->transposes_up = keyword && keyword->value;
    return keyword || set_parse_error(error, _("“%s” is neither yes nor no"), value);
}

static bool parse_kind(Parser *parser, const char *value, GError **error)
{
    static const Keyword kinds[] = {{"notes", DESCANT_EXERCISE_NOTES},
                                    {"match", DESCANT_EXERCISE_MATCH},
                                    {"siren", DESCANT_EXERCISE_SIREN},
                                    {nullptr, 0}};
    const Keyword *kind = find_keyword(kinds, value);
    parser->exercise->kind = kind ? (DescantExerciseKind)kind->value : DESCANT_EXERCISE_NOTES;
    return kind ||
           set_parse_error(error, _("“%s” is not a kind of exercise; write notes, match or siren"), value);
}

static bool parse_line(Parser *parser, char *line, GError **error)
{
    static const struct {
        const char *key;
        bool (*parse)(Parser *parser, const char *value, GError **error);
        bool is_repeatable;
    } keys[] = {
        {"format", parse_format, false}, {"title", parse_title, false},
        {"vowel", parse_vowel, false},   {"tempo", parse_tempo, false},
        {"tonic", parse_tonic, false},   {"climb", parse_climb, false},
        {"kind", parse_kind, false},     {"instructions", parse_instructions, true},
        {"notes", parse_notes, true},
    };
    char *colon = strchr(line, ':');
    if (!colon)
        return set_parse_error(error, _("“%s” needs a key and a colon before it, as in “notes: do re mi”"),
                               line);
    *colon = '\0';
    const char *key = g_strchomp(line), *value = g_strchug(colon + 1);
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (g_ascii_strcasecmp(keys[i].key, key) != 0)
            continue;
        if (parser->seen_keys & 1u << i && !keys[i].is_repeatable)
            return set_parse_error(error, _("“%s” is given twice"), key);
        if (*value == '\0')
            return set_parse_error(error, _("“%s” has nothing after it"), key);
        parser->seen_keys |= 1u << i;
        return keys[i].parse(parser, value, error);
    }
    return set_parse_error(
        error,
        _("“%s” is not a key; the keys are title, instructions, vowel, tempo, tonic, climb, kind, "
          "notes and format"),
        key);
}

/* Normalizes line endings and typographic characters, then splits @text. Returns: (transfer full) */
static GStrv split_lines(const char *text)
{
    static const char *const replacements[][2] = {
        {"\r\n", "\n"}, {"\u00a0", " "}, {"\u202f", " "}, {"\ufeff", ""}, {"’", "'"},
        {"‘", "'"},     {"′", "'"},      {"♭", "b"},      {"♯", "#"},     {" – ", " - "}};
    g_autoptr(GString) normalized = g_string_new(text);
    for (size_t i = 0; i < G_N_ELEMENTS(replacements); i++)
        g_string_replace(normalized, replacements[i][0], replacements[i][1], 0);
    return g_strsplit_set(normalized->str, "\r\n", -1);
}

static bool validate_exercise(Parser *parser, GError **error)
{
    DescantExercise *exercise = parser->exercise;
    if (exercise->steps->len == 0)
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("there are no notes; add “notes: do re mi”"));
    for (guint i = 0; exercise->kind == DESCANT_EXERCISE_MATCH && i < exercise->steps->len; i++) {
        DescantStep *step = &g_array_index(exercise->steps, DescantStep, i);
        step->phrase_index = i;
        step->start_beats = 0;
    }
    int min_semitones, max_semitones;
    descant_exercise_get_pitch_range(exercise, &min_semitones, &max_semitones);
    if (exercise->tonic_midi == 0 || (exercise->tonic_midi + min_semitones >= DESCANT_MIN_MIDI &&
                                      exercise->tonic_midi + max_semitones <= DESCANT_MAX_MIDI))
        return true;
    parser->line_number = parser->tonic_line_number;
    return descant_set_error(error, DESCANT_ERROR_LIMIT, _("on this tonic the notes go outside E1 to G7"));
}

DescantExercise *descant_exercise_parse(const char *name, const char *text, GError **error)
{
    if (strlen(text) > DESCANT_MAX_EXERCISE_BYTES || !g_utf8_validate(text, -1, nullptr)) {
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("it is not UTF-8 text of at most 64 KiB"));
        return nullptr;
    }
    g_autoptr(DescantExercise) exercise = descant_exercise_new(name, name);
    g_auto(GStrv) lines = split_lines(text);
    Parser parser = {.exercise = exercise, .line_number = 1};
    bool ok = true;
    for (int i = 0; ok && lines[i]; i++) {
        char *line = g_strstrip(lines[i]);
        if (*line == '\0' || *line == '#')
            continue;
        parser.line_number = i + 1;
        ok = parse_line(&parser, line, error);
    }
    if (ok && validate_exercise(&parser, error))
        return g_steal_pointer(&exercise);
    g_prefix_error(error, _("line %d: "), parser.line_number);
    return nullptr;
}

DescantExercise *descant_exercise_load(const char *path, GError **error)
{
    g_autofree char *text = descant_read_text(path, DESCANT_MAX_EXERCISE_BYTES, error);
    g_autofree char *name = g_filename_display_basename(path);
    DescantExercise *exercise = text ? descant_exercise_parse(name, text, error) : nullptr;
    if (exercise) {
        /* The prefix prevents collisions with built-in exercise names. */
        g_free(exercise->name);
        exercise->name = g_strconcat("file:", name, nullptr);
    }
    return exercise;
}
