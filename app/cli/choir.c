#include <stdio.h>

#include "app/cli/commands.h"
#include "app/cli/scoring_options.h"
#include "base/json_line.h"
#include "engine/rehearsal.h"
#include "report/text/analysis_text.h"
#include "report/text/rehearsal_text.h"

typedef struct {
    const DescantRehearsalSummary *summary;
    const GArray *passages;
    DescantTemperament temperament;
    const DescantNotation *notation;
} RehearsalResult;

/* Opens a JSON object as an array element and adds the start and end of @span. */
static void begin_span(GString *line, DescantSpan span)
{
    descant_json_line_add_raw(line, nullptr, "{");
    descant_json_line_add_number(line, "start", span.start_s, 2);
    descant_json_line_add_number(line, "end", span.end_s, 2);
}

static void add_rejection_reason(GString *line, DescantDriftState state)
{
    descant_json_line_add_raw(line, "withheld", "{");
    if (state != DESCANT_DRIFT_VALID)
        descant_json_line_add_string(line, "drift_cents", descant_drift_state_get_description(state));
    g_string_append_c(line, '}');
}

static void add_run_through(GString *line, const DescantRunThrough *run_through)
{
    static const char *const reference_names[] = {"own", "given", "piano"};
    const guint points_per_second = (guint)lround(1 / DESCANT_DRIFT_STEP_S);
    begin_span(line, run_through->span);
    descant_json_line_add_string(line, "reference", reference_names[run_through->reference]);
    descant_json_line_add_number(line, "reference_cents", run_through->reference_cents, 1);
    descant_json_line_add_number(line, "drift_cents", run_through->drift_cents, 1);
    descant_json_line_add_number(line, "end_cents", run_through->end_cents, 1);
    add_rejection_reason(line, run_through->state);
    descant_json_line_add_raw(line, "curve", "[");
    for (guint i = 0; i < run_through->points->len && run_through->state == DESCANT_DRIFT_VALID;
         i += points_per_second) {
        descant_json_line_add_raw(line, nullptr, "[");
        descant_json_line_add_number(line, nullptr, descant_run_through_get_point(run_through, i)->time_s, 2);
        descant_json_line_add_number(
            line, nullptr, descant_run_through_get_point(run_through, i)->cents - run_through->zero_cents, 1);
        g_string_append_c(line, ']');
    }
    g_string_append(line, "]}");
}

static void add_chord(GString *line, const RehearsalResult *result, const DescantChord *chord)
{
    const DescantChordAnalysis interpretation = descant_analyze_chord(chord, result->temperament);
    g_autofree char *name = descant_chord_format_name(&interpretation, result->notation);
    begin_span(line, chord->span);
    descant_json_line_add_string(line, "name", name);
    descant_json_line_add_raw(line, "notes", "[");
    for (size_t i = 0; i < interpretation.count; i++) {
        descant_json_line_add_raw(line, nullptr, "{");
        descant_json_line_add_number(line, "midi", interpretation.notes[i].midi, 0);
        descant_json_line_add_number(line, "cents", interpretation.notes[i].cents, 1);
        g_string_append_c(line, '}');
    }
    g_string_append(line, "]}");
}

static void print_json(const RehearsalResult *result, const char *name)
{
    const DescantRehearsalSummary *summary = result->summary;
    const DescantBlend blend =
        descant_rehearsal_compute_median_blend(summary, (DescantSpan){0, summary->duration_s});
    float drift_cents;
    const DescantDriftState state = descant_compute_overall_drift(summary->run_throughs, &drift_cents);
    g_autoptr(GString) line = g_string_new("{");
    descant_json_line_add_string(line, "file", name);
    descant_json_line_add_number(line, "seconds", summary->duration_s, 2);
    descant_json_line_add_number(line, "drift_cents", drift_cents, 1);
    add_rejection_reason(line, state);
    descant_json_line_add_number(line, "spread_cents", blend.spread_cents, 1);
    descant_json_line_add_number(line, "ring_db", blend.ring_db, 1);
    descant_json_line_add_raw(line, "runs", "[");
    for (guint i = 0; i < summary->run_throughs->len; i++)
        add_run_through(line, &g_array_index(summary->run_throughs, DescantRunThrough, i));
    descant_json_line_add_raw(g_string_append_c(line, ']'), "chords", "[");
    for (guint i = 0; i < summary->chords->len; i++)
        add_chord(line, result, &g_array_index(summary->chords, DescantChord, i));
    descant_json_line_add_raw(g_string_append_c(line, ']'), "passages", "[");
    for (guint i = 0; i < result->passages->len; i++) {
        const DescantPassage *passage = &g_array_index(result->passages, DescantPassage, i);
        g_autofree char *title = descant_passage_format_title(passage, result->temperament, result->notation);
        begin_span(line, passage->span);
        descant_json_line_add_string(line, "kind", descant_passage_kind_get_id(passage->kind));
        descant_json_line_add_number(line, "cents", passage->cents, 1);
        descant_json_line_add_string(line, "text", title);
        g_string_append_c(line, '}');
    }
    puts(g_string_append(line, "]}")->str);
}

/* @text: (transfer full) */
static void print_row(DescantSpan span, char *text)
{
    g_autofree char *start = descant_format_timestamp(span.start_s),
                    *end = descant_format_timestamp(span.end_s);
    printf("  %8s – %-8s  %s\n", start, end, text);
    g_free(text);
}

static void print_table(const RehearsalResult *result)
{
    const DescantRehearsalSummary *summary = result->summary;
    float cents;
    const DescantDriftState state = descant_compute_overall_drift(summary->run_throughs, &cents);
    g_autofree char *drift_text = state == DESCANT_DRIFT_VALID
                                      ? descant_format_drift(cents)
                                      : g_strdup(descant_drift_state_get_description(state));
    printf(_("Drift, last tenth against first: %s\n"), drift_text);
    const DescantBlend blend =
        descant_rehearsal_compute_median_blend(summary, (DescantSpan){0, summary->duration_s});
    g_autofree char *blend_text = isfinite(blend.spread_cents) ? descant_format_blend(&blend) : nullptr;
    if (blend_text)
        printf(_("Blend in unison. %s\n"), blend_text);
    if (summary->run_throughs->len == 0)
        return;

    printf("\n%s\n", _("Run-throughs"));
    for (guint i = 0; i < summary->run_throughs->len; i++) {
        const DescantRunThrough *run_through = &g_array_index(summary->run_throughs, DescantRunThrough, i);
        print_row(run_through->span, descant_run_through_format_drift(run_through));
    }
    printf("\n%s\n", result->passages->len ? _("Passages to revisit") : _("No passage needs revisiting"));
    for (guint i = 0; i < result->passages->len; i++) {
        const DescantPassage *passage = &g_array_index(result->passages, DescantPassage, i);
        print_row(passage->span,
                  descant_passage_format_title(passage, result->temperament, result->notation));
    }
}

CliStatus cli_run_choir(int argc, char **argv)
{
    g_auto(CliScoringOptions) tuning = {};
    gboolean json = FALSE, use_just_tuning = FALSE;
    const GOptionEntry options[] = {{"json", 0, 0, G_OPTION_ARG_NONE, &json,
                                     N_("Print one line of JSON, with every curve and chord"), nullptr},
                                    {"just", 0, 0, G_OPTION_ARG_NONE, &use_just_tuning,
                                     N_("Measure chords against just, not equal, tuning"), nullptr},
                                    CLI_A4_OPTION(&tuning),
                                    G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("FILE"),
        N_("Sums up a choir’s rehearsal: drift, chords, blend and the passages to revisit."),
        N_("A hundred cents make a semitone. Drift is the last tenth of the singing against the\n"
           "first; talk, the piano and changes of key do not count. A pause of five seconds\n"
           "starts a new run-through."),
        options,
        1,
        1};
    g_auto(GStrv) paths = cli_parse_arguments(argc, argv, &syntax);
    const CliStatus status = paths ? cli_scoring_options_resolve(&tuning) : CLI_USAGE_ERROR;
    if (status != CLI_OK)
        return status;
    g_autoptr(DescantSource) recording = cli_open_recording(paths[0]);
    if (!recording)
        return CLI_FAILED;

    g_autoptr(DescantRehearsalSummary) summary = descant_summarize_rehearsal(
        recording, &(DescantRehearsalOptions){.a4_hz = tuning.notation.a4_hz}, cli_get_progress(), nullptr);
    g_autoptr(GArray) passages = descant_rehearsal_find_passages(summary);
    const RehearsalResult result = {summary, passages,
                                    use_just_tuning ? DESCANT_TEMPERAMENT_JUST : DESCANT_TEMPERAMENT_EQUAL,
                                    &tuning.notation};
    g_autofree char *name = g_utf8_make_valid(paths[0], -1);
    cli_clear_progress();
    if (json)
        print_json(&result, name);
    else
        print_table(&result);
    cli_warn_if_corrupt(paths[0], recording);
    return CLI_OK;
}
