#include "report/text/piece_text.h"

#include <glib/gi18n-lib.h>

char *descant_piece_format_part_name(const DescantPiece *piece, guint part_index)
{
    g_return_val_if_fail(piece != nullptr && part_index < piece->parts->len, nullptr);
    const DescantPart *part = descant_piece_get_part(piece, part_index);
    if (!*part->name)
        return g_strdup_printf(_("Part %u"), part_index + 1);
    if (part->line_number == 0)
        return g_strdup(part->name);

    /* A shared staff is often named "Soprano/Alto" or "S A". */
    guint line_count = part->line_number;
    for (guint i = part_index + 1; i < piece->parts->len && descant_piece_get_part(piece, i)->line_number > 1;
         i++)
        line_count++;
    g_auto(GStrv) names = g_regex_split_simple(
        " *[/&+,] *| +(?:and|und|et) +|(?<=^[ST]) (?=[AB]$)|(?<=^Soprano|^Tenor) (?=Alto$|Bass$)", part->name,
        G_REGEX_CASELESS, 0);
    if (g_strv_length(names) == line_count && *names[part->line_number - 1])
        return g_strdup(names[part->line_number - 1]);
    /* Translators: a part's name and the number of one of its lines, as in "Soprano 2". */
    return g_strdup_printf(C_("divided part", "%s %u"), part->name, part->line_number);
}

char *descant_part_format_range(const DescantPart *part, const DescantNotation *notation)
{
    g_return_val_if_fail(part != nullptr && notation != nullptr, nullptr);
    return g_strdup_printf(_("%s to %s"), descant_format_absolute_note_name(notation, part->low_midi).text,
                           descant_format_absolute_note_name(notation, part->high_midi).text);
}

char *descant_piece_format_track_name(const DescantPiece *piece, guint part_index)
{
    constexpr int max_name_chars = 50;
    g_autofree char *name = descant_piece_format_part_name(piece, part_index);
    g_autofree char *short_name = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), max_name_chars));
    /* Tracks are handed out, so the name must be valid on Windows too. */
    return g_strdup_printf("%u %s.flac", part_index + 1, g_strdelimit(short_name, "/\\:*?\"<>|", '-'));
}
