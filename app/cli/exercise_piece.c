#include <stdio.h>

#include "app/cli/attempt.h"
#include "base/json_line.h"
#include "music/readers/piece_file.h"
#include "report/text/assessment_text.h"
#include "report/text/piece_assessment_text.h"
#include "report/text/piece_text.h"

static const char *get_measure_number(const DescantPieceAssessment *assessment, guint note_index)
{
    const DescantPart *part = descant_piece_get_part(assessment->piece, assessment->part_index);
    const guint index = descant_piece_find_measure(assessment->piece,
                                                   descant_part_get_note(part, note_index)->onset_quarters);
    return descant_piece_get_measure(assessment->piece, index)->number;
}

static void print_json(const DescantPieceAssessment *assessment, const DescantNotation *notation)
{
    const DescantAssessment *pitches = assessment->pitches;
    g_autoptr(GString) line = g_string_new("{");
    descant_json_line_add_string(line, "piece", assessment->piece->title);
    descant_json_line_add_number(line, "part", assessment->part_index + 1, 0);
    descant_json_line_add_number(line, "octaves", pitches->octave_offset, 0);
    descant_json_line_add_number(line, "transposed_cents", pitches->transposed_cents, 1);
    descant_json_line_add_raw(line, "notes", "[");
    for (guint i = 0; i < pitches->note_count; i++) {
        descant_json_line_add_raw(line, nullptr, "{");
        cli_add_note_assessment(line, &pitches->notes[i]);
        descant_json_line_add_string(line, "measure", get_measure_number(assessment, i));
        descant_json_line_add_number(line, "entry_s", assessment->timings[i].entry_s, 2);
        descant_json_line_add_number(line, "length_error_s", assessment->timings[i].length_error_s, 2);
        g_string_append_c(line, '}');
    }
    descant_json_line_add_raw(g_string_append_c(line, ']'), "remarks", "[");
    for (guint rank = 0; rank < assessment->weak_measure_count; rank++) {
        g_autofree char *reason = descant_piece_assessment_format_reason(assessment, rank, notation);
        descant_json_line_add_string(line, nullptr, reason);
    }
    printf("%s]}\n", line->str);
}

static void print_table(const DescantPieceAssessment *assessment, const DescantNotation *notation)
{
    g_autofree char *part_name = descant_piece_format_part_name(assessment->piece, assessment->part_index);
    printf("%s, %s\n\n", assessment->piece->title, part_name);
    for (guint i = 0; i < assessment->pitches->note_count; i++) {
        const DescantNoteAssessment *note = &assessment->pitches->notes[i];
        const DescantNoteName name = descant_format_absolute_note_name(notation, (int)note->target_midi);
        g_autofree char *outcome = descant_note_assessment_describe(note);
        printf("%5s  %s%*s  %s\n", get_measure_number(assessment, i), name.text,
               cli_compute_padding(name.text, 4), "", outcome);
    }
    g_autofree char *summary = descant_piece_assessment_format_summary(assessment);
    g_autofree char *transposition = descant_piece_assessment_format_transposition(assessment);
    printf("\n%s\n", summary);
    if (transposition)
        puts(transposition);
    for (guint rank = 0; rank < assessment->weak_measure_count; rank++) {
        g_autofree char *reason = descant_piece_assessment_format_reason(assessment, rank, notation);
        puts(reason);
    }
}

CliStatus cli_assess_piece(const char *piece_path, int part_number, const char *recording_path,
                           const CliScoringOptions *scoring, bool use_json)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantPiece) piece = descant_piece_load(piece_path, &error);
    if (!piece)
        return cli_report_error(piece_path, error);
    if (part_number < 1 || (guint)part_number > piece->parts->len)
        return cli_report_usage_error(_("--part must be from 1 to %u"), piece->parts->len);
    const DescantPart *part = descant_piece_get_part(piece, (guint)part_number - 1);
    if (part->kind == DESCANT_PART_ACCOMPANIMENT)
        return cli_report_usage_error(_("part %d is an accompaniment; choose a single line with --part"),
                                      part_number);
    if (part->notes->len > DESCANT_MAX_ASSESSED_NOTES)
        return cli_report_usage_error(_("part %d has more than the %d notes that can be marked"), part_number,
                                      DESCANT_MAX_ASSESSED_NOTES);
    g_autoptr(DescantAnalysis) analysis = cli_analyze_attempt(recording_path, scoring);
    if (!analysis)
        return CLI_FAILED;
    g_autoptr(DescantPieceAssessment) assessment = descant_assess_piece(&(DescantPieceAttempt){
        .piece = piece,
        .part_index = (guint)part_number - 1,
        .note_count = part->notes->len,
        .frames = analysis->frames,
        .notes = analysis->ungated_notes,
        .notation = scoring->notation,
    });
    (use_json ? print_json : print_table)(assessment, &scoring->notation);
    return CLI_OK;
}
