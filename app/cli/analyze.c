#include <pthread.h>
#include <stdio.h>

#include "app/cli/commands.h"
#include "app/cli/scoring_options.h"
#include "base/parallel.h"
#include "report/export/analysis_export.h"
#include "report/text/analysis_text.h"
#include "report/text/summary_table.h"

typedef struct {
    bool done;
    DescantAnalysis *analysis; /* (nullable) */
    GError *error;
} FileResult;

typedef struct {
    GStrv paths;
    const CliScoringOptions *scoring;
    gboolean json;
    DescantAnalysisOptions options;
    pthread_mutex_t lock; /* guards the following fields and stdout */
    FileResult *results;
    size_t printed_count;
    CliStatus status;
} Batch;

static void append_row(GString *text, const char *const *cells)
{
    static const int widths[DESCANT_NOTE_COLUMN_COUNT] = {7, 6, 4, 6, 5, 5, 5, 8, 9, 4, 7, 8};
    for (guint column = 0; column < DESCANT_NOTE_COLUMN_COUNT; column++)
        g_string_append_printf(text, " %*s%s", cli_compute_padding(cells[column], widths[column]), "",
                               cells[column]);
    g_string_append_c(text, '\n');
}

static void append_notes(GString *text, const DescantAnalysis *analysis, const DescantNotation *notation)
{
    const char *titles[DESCANT_NOTE_COLUMN_COUNT], *units[DESCANT_NOTE_COLUMN_COUNT];
    for (guint column = 0; column < DESCANT_NOTE_COLUMN_COUNT; column++) {
        titles[column] = descant_note_column_get_title(column);
        units[column] = descant_note_column_get_unit(column);
    }
    g_string_append_c(text, '\n');
    append_row(text, titles);
    append_row(text, units);
    for (guint i = 0; i < analysis->notes->len; i++) {
        g_auto(GStrv) cells = descant_note_dup_cells(descant_analysis_get_note(analysis, i), notation);
        append_row(text, (const char *const *)cells);
    }
}

static void append_table(GString *text, const DescantAnalysis *analysis, const char *name,
                         const CliScoringOptions *scoring)
{
    constexpr int title_width = 30;
    g_autoptr(GPtrArray) rows = descant_create_summary_rows(
        analysis, nullptr,
        &(DescantTextOptions){.notation = scoring->notation, .user_model = scoring->model});
    g_string_append_printf(text, "%s\n", name);
    for (guint i = 0; i < rows->len; i++) {
        const DescantSummaryRow *row = rows->pdata[i];
        if (!row->key || analysis->notes->len > 0 || g_str_equal(row->key, "singer"))
            g_string_append_printf(text, "  %s%*s %s\n", row->title,
                                   cli_compute_padding(row->title, title_width), "", row->texts[0]);
    }
    if (analysis->notes->len > 0)
        append_notes(text, analysis, &scoring->notation);
}

static void print_file_result(Batch *batch, size_t index)
{
    const char *path = batch->paths[index];
    g_autoptr(DescantAnalysis) analysis = batch->results[index].analysis;
    g_autoptr(GError) error = batch->results[index].error;
    if (!analysis) {
        batch->status = cli_report_error(path, error);
        return;
    }
    g_autofree char *name = g_utf8_make_valid(path, -1);
    g_autoptr(GString) text = g_string_new(index > 0 && !batch->json ? "\n" : "");
    if (batch->json)
        descant_analysis_append_json(analysis, name, batch->scoring->model, text);
    else
        append_table(text, analysis, g_strdelimit(name, "\n\r\033", '?'), batch->scoring);
    cli_clear_progress();
    fputs(text->str, stdout);
    fflush(stdout);
    cli_print_analysis_warnings(path, analysis);
}

static void analyze_files(void *data, [[maybe_unused]] guint thread_index, size_t begin, size_t end)
{
    Batch *batch = data;
    for (size_t index = begin; index < end; index++) {
        FileResult result = {.done = true};
        result.analysis = descant_analysis_new_from_file(batch->paths[index], &batch->options, &result.error);
        pthread_mutex_lock(&batch->lock);
        batch->results[index] = result;
        while (batch->results[batch->printed_count].done)
            print_file_result(batch, batch->printed_count++);
        pthread_mutex_unlock(&batch->lock);
    }
}

CliStatus cli_run_analyze(int argc, char **argv)
{
    g_auto(CliScoringOptions) scoring = {};
    Batch batch = {.scoring = &scoring, .lock = PTHREAD_MUTEX_INITIALIZER};
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &batch.json, N_("Print one line of JSON for each file"), nullptr},
        CLI_SCORING_OPTIONS(&scoring),
        G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("FILE…"),
        N_("Finds the singing in recordings, scores it and measures each note."),
        N_("Singer is how much the sound is like that of classically trained singers.\n"
           "A hundred cents make a semitone. Tuning is that of a note’s centre, through any\n"
           "vibrato; scoop is how far below it the note began, fall how far below it the note\n"
           "ended, and drift how far it moved. Ring is the strength near 3 kHz; a breathy\n"
           "tone has less clarity. A dash means that there is none, or that it cannot be\n"
           "told, as formants on a high note."),
        options,
        1,
        G_MAXUINT};
    g_auto(GStrv) paths = cli_parse_arguments(argc, argv, &syntax);
    const CliStatus status = paths ? cli_scoring_options_resolve(&scoring) : CLI_USAGE_ERROR;
    if (status != CLI_OK)
        return status;

    /* With enough files, one thread per file uses the cores better than splitting each file across
     * threads. */
    const size_t file_count = g_strv_length(paths);
    const guint file_thread_count =
        file_count >= 2 * (size_t)descant_get_thread_count() ? descant_get_thread_count() : 1;
    g_autofree FileResult *results = g_new0(FileResult, file_count + 1);
    batch.paths = paths;
    batch.results = results;
    batch.options =
        (DescantAnalysisOptions){.tuning = scoring.tuning,
                                 .user_model = scoring.model,
                                 .thread_count = file_thread_count > 1 ? 1 : 0,
                                 .progress = file_thread_count > 1 ? nullptr : cli_get_progress()};
    [[maybe_unused]] g_autoptr(DescantPreload) preload = descant_preload_start(DESCANT_STAGE_PREDICTIONS);
    descant_parallel_for(file_thread_count, file_count, 1, analyze_files, &batch);
    return batch.status;
}
