#include "music/note_names.h"

#include <glib/gi18n-lib.h>

typedef struct {
    int letter;     /* 0 for C to 6 for B */
    int accidental; /* -1 flat, 1 sharp */
} Spelling;

int descant_major_degree_to_semitones(guint degree)
{
    static const int semitones[] = {0, 2, 4, 5, 7, 9, 11};
    return semitones[degree % 7] + 12 * (int)(degree / 7);
}

bool descant_is_in_key(const DescantNotation *notation, int midi)
{
    g_return_val_if_fail(notation != nullptr, false);
    /* Seven semitones are a fifth, and a major scale is the fifths from fa to ti. */
    return descant_semitones_to_pitch_class(7 * (midi - notation->tonic) + 1) < 7;
}

/* Works on the line of fifths, where F is -1, C is 0 and F sharp is 6. */
static Spelling spell_note(const DescantNotation *notation, int midi)
{
    int key = descant_semitones_to_pitch_class(7 * notation->tonic + 5) - 5;
    int fifths = key + descant_semitones_to_pitch_class(7 * (midi - notation->tonic) + 4) - 4;
    /* Outside the key, use the enharmonic equivalent instead of F flat or a double sharp. */
    if (!descant_is_in_key(notation, midi))
        fifths += fifths > 10 ? -12 : fifths < -6 ? 12 : 0;
    return (Spelling){(4 * fifths + 28) % 7, (fifths + 8) / 7 - 1};
}

const char *descant_get_solfa_name(int semitones)
{
    static const char *const names[] = {
        NC_("solfa", "do"), NC_("solfa", "di"), NC_("solfa", "re"), NC_("solfa", "me"),
        NC_("solfa", "mi"), NC_("solfa", "fa"), NC_("solfa", "fi"), NC_("solfa", "so"),
        NC_("solfa", "le"), NC_("solfa", "la"), NC_("solfa", "te"), NC_("solfa", "ti"),
    };
    return g_dpgettext2(GETTEXT_PACKAGE, "solfa", names[descant_semitones_to_pitch_class(semitones)]);
}

DescantNoteName descant_format_pitch_class_name(const DescantNotation *notation, int midi)
{
    g_return_val_if_fail(notation != nullptr, (DescantNoteName){});
    static const char *const signs[] = {"♭", "", "♯"};
    static const char *const fixed_do_names[] = {"Do", "Re", "Mi", "Fa", "Sol", "La", "Si"};
    static const char *const german_names[3][7] = {
        {"Ces", "Des", "Es", "Fes", "Ges", "As", "B"},
        {"C", "D", "E", "F", "G", "A", "H"},
        {"Cis", "Dis", "Eis", "Fis", "Gis", "Ais", "His"},
    };
    Spelling spelling = spell_note(notation, midi);
    const char *sign = signs[spelling.accidental + 1];
    DescantNoteName name = {};
    switch (notation->naming) {
    case DESCANT_NAMING_LETTERS:
        g_snprintf(name.text, sizeof name.text, "%c%s", "CDEFGAB"[spelling.letter], sign);
        break;
    case DESCANT_NAMING_GERMAN:
        g_strlcpy(name.text, german_names[spelling.accidental + 1][spelling.letter], sizeof name.text);
        break;
    case DESCANT_NAMING_FIXED_DO:
        g_snprintf(name.text, sizeof name.text, "%s%s", fixed_do_names[spelling.letter], sign);
        break;
    case DESCANT_NAMING_MOVABLE_DO:
        g_strlcpy(name.text, descant_get_solfa_name(midi - notation->tonic), sizeof name.text);
        break;
    }
    return name;
}

DescantNoteName descant_format_note_name(const DescantNotation *notation, int midi)
{
    g_return_val_if_fail(notation != nullptr, (DescantNoteName){});
    DescantNoteName name = descant_format_pitch_class_name(notation, midi);
    if (notation->naming != DESCANT_NAMING_MOVABLE_DO) {
        size_t length = strlen(name.text);
        g_snprintf(name.text + length, sizeof name.text - length, "%d", (int)floor(midi / 12.0) - 1);
    }
    return name;
}

static DescantNotation replace_movable_do(DescantNotation notation)
{
    if (notation.naming == DESCANT_NAMING_MOVABLE_DO)
        notation.naming = DESCANT_NAMING_LETTERS;
    return notation;
}

DescantNoteName descant_format_absolute_note_name(const DescantNotation *notation, int midi)
{
    const DescantNotation absolute = replace_movable_do(*notation);
    return descant_format_note_name(&absolute, midi);
}

DescantNoteName descant_format_key_name(const DescantNotation *notation)
{
    g_return_val_if_fail(notation != nullptr, (DescantNoteName){});
    const DescantNotation absolute = replace_movable_do(*notation);
    return descant_format_pitch_class_name(&absolute, notation->tonic);
}

/* Returns the text after the letter and its accidental, or nullptr. */
static const char *parse_letter(const char *text, int *semitones)
{
    char letter = g_ascii_toupper(*text);
    if (letter < 'A' || letter > 'G')
        return nullptr;
    *semitones = descant_major_degree_to_semitones((letter - 'A' + 5) % 7);
    text++;
    bool sharp = *text == '#' || g_str_has_prefix(text, "♯");
    bool flat = *text == 'b' || g_str_has_prefix(text, "♭");
    *semitones += sharp - flat;
    return sharp || flat ? g_utf8_next_char(text) : text;
}

bool descant_parse_note(const char *text, int *midi)
{
    int semitones;
    gint64 octave;
    const char *suffix = parse_letter(text, &semitones);
    if (!suffix || !g_ascii_string_to_signed(suffix, 10, -1, 9, &octave, nullptr))
        return false;
    *midi = 12 * ((int)octave + 1) + semitones;
    return *midi >= 0 && *midi <= 127;
}

bool descant_parse_pitch_class(const char *text, int *pitch_class)
{
    int semitones;
    const char *suffix = parse_letter(text, &semitones);
    if (!suffix || (*suffix && !descant_parse_note(text, &semitones)))
        return false;
    *pitch_class = descant_semitones_to_pitch_class(semitones);
    return true;
}
