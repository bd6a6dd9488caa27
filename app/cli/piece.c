#include <stdio.h>

#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "app/cli/scoring_options.h"
#include "audio/practice_tracks.h"
#include "base/json_line.h"
#include "music/readers/piece_file.h"
#include "report/text/analysis_text.h"
#include "report/text/piece_text.h"

constexpr int POSITION_DECIMALS = 6;

static void append_note(GString *line, const DescantPiece *piece, const DescantPieceNote *note)
{
    const DescantPieceMeasure *measure =
        descant_piece_get_measure(piece, descant_piece_find_measure(piece, note->onset_quarters));
    descant_json_line_add_raw(line, nullptr, "{");
    descant_json_line_add_number(line, "onset_quarters", note->onset_quarters, POSITION_DECIMALS);
    descant_json_line_add_number(line, "duration_quarters", note->duration_quarters, POSITION_DECIMALS);
    descant_json_line_add_number(line, "midi", note->midi, 0);
    descant_json_line_add_number(line, "start",
                                 descant_piece_quarters_to_seconds(piece, note->onset_quarters), 3);
    descant_json_line_add_string(line, "measure", measure->number);
    descant_json_line_add_number(line, "beat", descant_piece_measure_get_beat(measure, note->onset_quarters),
                                 3);
    descant_json_line_add_string(line, "lyric", descant_piece_note_get_lyric(note, 0));
    g_string_append_c(line, '}');
}

static void print_json(const DescantPiece *piece)
{
    static const char *const kind_ids[] = {[DESCANT_PART_VOICE] = "voice",
                                           [DESCANT_PART_LINE] = "line",
                                           [DESCANT_PART_ACCOMPANIMENT] = "accompaniment"};
    g_autoptr(GString) line = g_string_new("{");
    descant_json_line_add_string(line, "title", piece->title);
    descant_json_line_add_string(line, "composer", piece->composer);
    descant_json_line_add_number(line, "seconds",
                                 descant_piece_quarters_to_seconds(piece, piece->duration_quarters), 3);
    descant_json_line_add_raw(line, "parts", "[");
    for (guint i = 0; i < piece->parts->len; i++) {
        const DescantPart *part = descant_piece_get_part(piece, i);
        g_autofree char *name = descant_piece_format_part_name(piece, i);
        descant_json_line_add_raw(line, nullptr, "{");
        descant_json_line_add_string(line, "name", name);
        descant_json_line_add_string(line, "kind", kind_ids[part->kind]);
        descant_json_line_add_raw(line, "notes", "[");
        for (guint k = 0; k < part->notes->len; k++)
            append_note(line, piece, descant_part_get_note(part, k));
        g_string_append(line, "]}");
    }
    printf("%s]}\n", line->str);
}

static void print_table(const DescantPiece *piece)
{
    constexpr int name_width = 24;
    constexpr int range_width = 12;
    g_autofree char *duration =
        descant_format_timestamp(descant_piece_quarters_to_seconds(piece, piece->duration_quarters));
    printf("%s%s%s\n", piece->title, *piece->composer ? " – " : "", piece->composer);
    printf(
        ngettext("%u measure with repeats, %s\n\n", "%u measures with repeats, %s\n\n", piece->measures->len),
        piece->measures->len, duration);
    for (guint i = 0; i < piece->parts->len; i++) {
        const DescantPart *part = descant_piece_get_part(piece, i);
        g_autofree char *name = descant_piece_format_part_name(piece, i);
        g_autofree char *range = descant_part_format_range(part, &DESCANT_NOTATION_DEFAULT);
        printf("%3u  %s%*s %s%*s ", i + 1, name, cli_compute_padding(name, name_width), "", range,
               cli_compute_padding(range, range_width), "");
        printf(ngettext("%u note", "%u notes", part->notes->len), part->notes->len);
        puts(part->kind == DESCANT_PART_ACCOMPANIMENT ? _(", accompaniment") : "");
    }
}

static CliStatus export_tracks(DescantPiece *piece, const CliOutput *output, double a4_hz)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(paths, (int)piece->parts->len);
    for (guint i = 0; i < piece->parts->len; i++) {
        g_autofree char *name = descant_piece_format_track_name(piece, i);
        if (descant_part_has_practice_track(piece, i) &&
            !(paths->pdata[i] = cli_output_prepare(output, name)))
            return CLI_FAILED;
    }
    g_autoptr(GError) error = nullptr;
    return descant_export_practice_tracks(piece, (const char *const *)paths->pdata, a4_hz, &error)
               ? CLI_OK
               : cli_report_error(output->path, error);
}

CliStatus cli_run_piece(int argc, char **argv)
{
    gboolean use_json = FALSE;
    g_auto(CliOutput) output = {};
    g_auto(CliScoringOptions) scoring = {};
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &use_json, N_("Print every note as JSON"), nullptr},
        {"tracks", 0, 0, G_OPTION_ARG_FILENAME, &output.path,
         N_("Write a practice track for each voice, with that voice louder"), N_("FOLDER")},
        CLI_FORCE_OPTION(&output.force),
        CLI_A4_OPTION(&scoring),
        G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        .operands = N_("FILE"),
        .summary = N_("Lists the parts of a MusicXML, MIDI or UltraStar file."),
        .details =
            N_("Repeats are unfolded and ties merged. Voices that share a staff become separate parts."),
        .options = options,
        .min_operands = 1,
        .max_operands = 1,
    };
    g_auto(GStrv) paths = cli_parse_arguments(argc, argv, &syntax);
    if (!paths || cli_scoring_options_resolve(&scoring) != CLI_OK)
        return CLI_USAGE_ERROR;
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantPiece) piece = descant_piece_load(paths[0], &error);
    if (!piece)
        return cli_report_error(paths[0], error);
    (use_json ? print_json : print_table)(piece);
    return output.path ? export_tracks(piece, &output, scoring.notation.a4_hz) : CLI_OK;
}
