#include <math.h>
#include <stdio.h>

#include "app/cli/commands.h"
#include "base/csv.h"
#include "train/data/corpus.h"
#include "train/evaluation/accuracy.h"

typedef struct {
    const char *name;
    bool (*evaluate)(const DescantEvaluation *evaluation, GError **error);
} Task;

static const Task tasks[] = {
    {"pitch", descant_evaluate_pitch},   {"notes", descant_evaluate_notes},
    {"chords", descant_evaluate_chords}, {"songs", descant_evaluate_songs},
    {"gate", descant_evaluate_gate},     {"singer", descant_evaluate_singer},
    {"gender", descant_evaluate_gender}, {"scale", descant_evaluate_scale},
};

static void print_figure(void *data, const char *name, double value)
{
    g_autoptr(GString) text = g_string_new(isfinite(value) ? "" : "-");
    descant_csv_append_number(text, value, 3);
    printf("%s.%s %s\n", ((const Task *)data)->name, name, text->str);
    fflush(stdout);
}

static bool is_task_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++)
        if (g_str_equal(tasks[i].name, name))
            return true;
    return false;
}

CliStatus cli_evaluate_accuracy(int argc, char **argv)
{
    const CliSyntax syntax = {
        .operands = N_("CORPUS [TASK...]"),
        .summary = N_("Measures the built-in models against the labels of a corpus."),
        .details =
            N_("TASK is pitch, notes, chords, songs, gate, singer, gender or scale; by default, all.\n"
               "Each line has a figure’s name and its value, or “-” if the corpus has no rows for it."),
        .min_operands = 1,
        .max_operands = 1 + G_N_ELEMENTS(tasks),
    };
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    if (!operands)
        return CLI_USAGE_ERROR;
    const char *const *task_names = (const char *const *)operands + 1;
    for (const char *const *name = task_names; *name; name++)
        if (!is_task_name(*name))
            return cli_report_usage_error(_("there is no task “%s”"), *name);

    g_autoptr(GError) error = nullptr;
    g_autoptr(GPtrArray) corpus = descant_corpus_load(operands[0], &error);
    if (!corpus)
        return cli_report_error(nullptr, error);
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        Task task = tasks[i];
        if ((!*task_names || g_strv_contains(task_names, task.name)) &&
            !task.evaluate(&(DescantEvaluation){corpus, print_figure, &task}, &error))
            return cli_report_error(nullptr, error);
    }
    return CLI_OK;
}
