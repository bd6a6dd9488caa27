#include <stdio.h>

#include "app/cli/attempt.h"
#include "app/cli/commands.h"
#include "app/cli/scoring_options.h"
#include "base/json_line.h"
#include "music/readers/piece_file.h"
#include "practice/catalog.h"
#include "practice/range.h"
#include "report/text/advice.h"
#include "report/text/analysis_text.h"
#include "report/text/assessment_text.h"

typedef struct {
    const DescantExercise *exercise;
    const DescantAnalysis *analysis;
    const DescantAssessment *assessment;
    const DescantAdvice *feedback;
    const DescantNotation *notation;
} ExerciseResult;

static void print_exercises(void)
{
    for (guint i = 0; descant_catalog_get_name(i); i++) {
        g_autoptr(DescantExercise) exercise = descant_catalog_load(descant_catalog_get_name(i));
        printf("%-22s%s\n", exercise->name, exercise->title);
    }
}

static void print_json(const ExerciseResult *result)
{
    g_autoptr(GString) line = g_string_new("{");
    descant_json_line_add_string(line, "exercise", result->exercise->name);
    descant_json_line_add_number(line, "tonic_midi", result->assessment->tonic_midi, 0);
    descant_json_line_add_number(line, "octaves", result->assessment->octave_offset, 0);
    descant_json_line_add_number(line, "transposed_cents", result->assessment->transposed_cents, 1);
    descant_json_line_add_raw(line, "notes", "[");
    for (guint i = 0; i < result->assessment->note_count; i++) {
        descant_json_line_add_raw(line, nullptr, "{");
        cli_add_note_assessment(line, &result->assessment->notes[i]);
        g_string_append_c(line, '}');
    }
    g_string_append_c(line, ']');
    descant_json_line_add_raw(line, "remarks", "[");
    for (char *const *message = result->feedback->remarks; *message; message++)
        descant_json_line_add_string(line, nullptr, *message);
    printf("%s]}\n", line->str);
}

static void print_cell(const char *text, int width)
{
    printf("  %s%*s", text, cli_compute_padding(text, width), "");
}

static void print_table(const ExerciseResult *result)
{
    const int tonic_midi = result->assessment->tonic_midi;
    printf(_("%s, from %s\n\n"), result->exercise->title,
           descant_format_note_name(result->notation, tonic_midi).text);
    for (guint i = 0; i < result->assessment->note_count; i++) {
        const DescantNoteAssessment *note_assessment = &result->assessment->notes[i];
        const DescantStep *step = descant_exercise_get_step(result->exercise, i);
        g_autofree char *cents = g_strdup_printf(
            "%+5ld", lroundf(isnan(note_assessment->cents) ? 0 : note_assessment->cents_in_key));
        g_autofree char *outcome_text = descant_note_assessment_describe(note_assessment);
        print_cell(descant_step_get_name(step, result->notation, tonic_midi).text, 4);
        print_cell(
            descant_format_note_name(result->notation, (int)lroundf(note_assessment->target_midi)).text, 4);
        print_cell(isnan(note_assessment->cents) ? "" : cents, 5);
        printf("  %s\n", outcome_text);
    }
    putchar('\n');
    const char *const titles[] = {_("Singer"), _("Voice"), _("Scale")};
    for (DescantPredictionKind kind = 0; result->assessment->sung_count > 0 && kind < G_N_ELEMENTS(titles);
         kind++) {
        g_autofree char *prediction_text =
            descant_analysis_format_prediction(result->analysis, kind, nullptr);
        print_cell(titles[kind], 8);
        printf("%s\n%s", prediction_text, kind + 1 == G_N_ELEMENTS(titles) ? "\n" : "");
    }
    if (result->feedback->transposition_notice)
        puts(result->feedback->transposition_notice);
    for (char *const *message = result->feedback->remarks; *message; message++)
        puts(*message);
}

static CliStatus assess_recording(const DescantExercise *exercise, int tonic_midi, const char *path,
                                  CliScoringOptions *scoring, bool json)
{
    scoring->tuning.tonic = scoring->notation.tonic = descant_semitones_to_pitch_class(tonic_midi);
    g_autoptr(DescantAnalysis) analysis = cli_analyze_attempt(path, scoring);
    if (!analysis)
        return CLI_FAILED;
    g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(attempts, descant_assess_attempt(
                                  exercise, &(DescantAttempt){analysis->frames, analysis->ungated_notes,
                                                              nullptr, tonic_midi, scoring->notation}));
    g_auto(DescantAdvice) feedback = descant_create_advice(exercise, attempts, &scoring->notation);
    (json ? print_json : print_table)(
        &(ExerciseResult){exercise, analysis, attempts->pdata[0], &feedback, &scoring->notation});
    return CLI_OK;
}

CliStatus cli_run_exercise(int argc, char **argv)
{
    g_auto(CliScoringOptions) scoring = {};
    g_autofree char *tonic = nullptr;
    gboolean json = FALSE, list = FALSE;
    int part_number = 1;
    const GOptionEntry options[] = {
        {"part", 0, 0, G_OPTION_ARG_INT, &part_number,
         N_("The part of a piece, as “descant-cli piece” numbers them (default: 1)"), N_("N")},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, N_("Print one object of JSON"), nullptr},
        {"tonic", 0, 0, G_OPTION_ARG_STRING, &tonic,
         N_("The note that is do, such as Bb2 (default: the exercise’s own, or C4)"), N_("NOTE")},
        CLI_A4_OPTION(&scoring),
        {"list", 0, 0, G_OPTION_ARG_NONE, &list, N_("List the built-in exercises"), nullptr},
        G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("NAME FILE"),
        N_("Marks a recording of an exercise or a piece, note by note."),
        N_("NAME is a built-in exercise, an exercise file or a score. The recording may start late, go at\n"
           "any tempo and be in any octave. A hundred cents make a semitone; flat is negative."),
        options,
        0,
        2};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    const CliStatus status = operands ? cli_scoring_options_resolve(&scoring) : CLI_USAGE_ERROR;
    if (status != CLI_OK)
        return status;
    if (list) {
        print_exercises();
        return CLI_OK;
    }
    if (g_strv_length(operands) < 2)
        return cli_report_usage_error(_("an exercise and a recording are needed"));

    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantExercise) exercise = descant_catalog_load(operands[0]);
    g_autoptr(DescantExercise) swapped_exercise = exercise ? nullptr : descant_catalog_load(operands[1]);
    if (swapped_exercise)
        return cli_report_usage_error(_("the exercise comes first, and then the recording"));
    if (!exercise && !strpbrk(operands[0], "./") && !g_file_test(operands[0], G_FILE_TEST_EXISTS))
        return cli_report_usage_error(_("“%s” is neither a file nor one of the exercises in --list"),
                                      operands[0]);
    if (!exercise && descant_is_piece_file(operands[0]))
        return cli_assess_piece(operands[0], part_number, operands[1], &scoring, json);
    if (!exercise && !(exercise = descant_exercise_load(operands[0], &error)))
        return cli_report_error(operands[0], error);

    int tonic_midi = descant_range_choose_tonic(DESCANT_RANGE_UNKNOWN, NAN, exercise, false);
    if (tonic && !descant_parse_note(tonic, &tonic_midi))
        return cli_report_usage_error(_("“%s” is not a note with its octave, such as C4 or Bb2"), tonic);
    if (tonic_midi != descant_range_clamp_tonic(exercise, tonic_midi))
        return cli_report_usage_error(_("on this tonic the notes go outside E1 to G7"));
    return assess_recording(exercise, tonic_midi, operands[1], &scoring, json);
}
