#include "report/export/analysis_export.h"

#include "analysis/bayes/model.h"
#include "base/csv.h"
#include "base/json_line.h"
#include "report/text/prediction_text.h"

static const char *const prediction_keys[DESCANT_PREDICTION_KIND_COUNT] = {"singer", "male", "scale", "own"};
static const char *const model_keys[DESCANT_PREDICTION_KIND_COUNT] = {"singer", "gender", "scale", "own"};

static void add_predictions(GString *text, const DescantPredictionMean *predictions,
                            DescantPredictionKind end_kind)
{
    for (DescantPredictionKind kind = 0; kind < end_kind; kind++) {
        if (kind < DESCANT_PREDICTION_SCALE ||
            descant_prediction_mean_get_rejection_reason(&predictions[kind])) {
            descant_json_line_add_number(text, prediction_keys[kind],
                                         descant_prediction_mean_get_posterior(&predictions[kind], 0), 4);
            continue;
        }
        descant_json_line_add_raw(text, prediction_keys[kind], "[");
        for (guint i = 0; i < predictions[kind].class_count; i++)
            descant_json_line_add_number(text, nullptr,
                                         descant_prediction_mean_get_posterior(&predictions[kind], i), 4);
        g_string_append_c(text, ']');
    }
    const DescantPredictionMean *singer = &predictions[DESCANT_PREDICTION_SINGER];
    descant_json_line_add_number(text, "singer_tone", descant_prediction_mean_get_tone(singer), 4);
    descant_json_line_add_number(text, "singer_vibrato", descant_prediction_mean_get_vibrato(singer), 4);
    descant_json_line_add_raw(text, "withheld", "{");
    for (DescantPredictionKind kind = 0; kind < end_kind; kind++) {
        const DescantRejectionReason rejection_reason =
            descant_prediction_mean_get_rejection_reason(&predictions[kind]);
        if (rejection_reason)
            descant_json_line_add_string(text, prediction_keys[kind],
                                         descant_rejection_reason_to_string(rejection_reason));
    }
    g_string_append_c(text, '}');
    descant_json_line_add_raw(text, "selected_hz", "{");
    for (DescantPredictionKind kind = 0; kind < end_kind; kind++) {
        descant_json_line_add_raw(text, model_keys[kind], "[");
        for (guint i = 0; i < predictions[kind].hz_count; i++)
            descant_json_line_add_number(text, nullptr, predictions[kind].hz[i], 1);
        g_string_append_c(text, ']');
    }
    g_string_append_c(text, '}');
}

static void add_notes(GString *text, const DescantAnalysis *analysis)
{
    descant_json_line_add_raw(text, "means", "{");
    for (DescantNoteMetric metric = 0; metric < DESCANT_NOTE_METRIC_COUNT; metric++)
        descant_json_line_add_number(text, descant_note_metric_get_key(metric),
                                     descant_analysis_get_metric(analysis, metric),
                                     descant_note_metric_get_decimals(metric));
    g_string_append_c(text, '}');
    descant_json_line_add_raw(text, "notes", "[");
    for (guint i = 0; i < analysis->notes->len; i++) {
        const DescantSungNote *note = descant_analysis_get_note(analysis, i);
        descant_json_line_add_raw(text, nullptr, "{");
        descant_json_line_add_number(text, "start", note->start_s, 2);
        descant_json_line_add_number(text, "end", note->end_s, 2);
        descant_json_line_add_number(text, "midi", note->midi, 3);
        for (DescantNoteMetric metric = 0; metric < DESCANT_NOTE_METRIC_COUNT; metric++)
            descant_json_line_add_number(text, descant_note_metric_get_key(metric),
                                         descant_sung_note_get_metric(note, metric),
                                         descant_note_metric_get_decimals(metric));
        g_string_append_c(text, '}');
    }
    g_string_append_c(text, ']');
}

void descant_analysis_append_json(const DescantAnalysis *analysis, const char *name,
                                  const DescantModel *user_model, GString *text)
{
    g_return_if_fail(analysis != nullptr);
    g_string_append_c(text, '{');
    descant_json_line_add_string(text, "file", name);
    descant_json_line_add_number(text, "seconds", analysis->duration_s, 3);
    descant_json_line_add_number(text, "clipped_seconds", analysis->clipped_s, 2);
    descant_json_line_add_raw(text, "warnings", "[");
    g_auto(GStrv) warnings = descant_analysis_dup_warnings(analysis);
    for (char **warning = warnings; *warning; warning++)
        descant_json_line_add_string(text, nullptr, *warning);
    g_string_append_c(text, ']');

    descant_json_line_add_raw(text, "sung", "[");
    for (guint i = 0; i < analysis->sung_spans->len; i++) {
        const DescantSpan *span = &g_array_index(analysis->sung_spans, DescantSpan, i);
        descant_json_line_add_raw(text, nullptr, "[");
        descant_json_line_add_number(text, nullptr, span->start_s, 2);
        descant_json_line_add_number(text, nullptr, MIN(span->end_s, analysis->duration_s), 3);
        g_string_append_c(text, ']');
    }
    g_string_append_c(text, ']');

    add_predictions(text, analysis->predictions,
                    user_model ? DESCANT_PREDICTION_KIND_COUNT : DESCANT_PREDICTION_USER_MODEL);
    if (user_model) {
        descant_json_line_add_raw(text, "own_classes", "[");
        for (guint i = 0; i < descant_model_get_class_count(user_model); i++)
            descant_json_line_add_string(text, nullptr, descant_model_get_class_name(user_model, i));
        g_string_append_c(text, ']');
    }
    add_notes(text, analysis);
    g_string_append(text, "}\n");
}

static void append_cell(GString *text, double value, int decimals)
{
    descant_csv_append_number(g_string_append_c(text, ','), value, decimals);
}

char *descant_notes_to_csv(const DescantAnalysis *analysis, const DescantNotation *notation)
{
    g_return_val_if_fail(analysis != nullptr, nullptr);
    GString *text = g_string_new("note,start_s,end_s,midi,tuning_cents");
    for (DescantNoteMetric metric = 0; metric < DESCANT_NOTE_METRIC_COUNT; metric++)
        g_string_append_printf(text, ",%s", descant_note_metric_get_key(metric));
    for (guint i = 0; i < analysis->notes->len; i++) {
        const DescantSungNote *note = descant_analysis_get_note(analysis, i);
        const double tuned_midi = descant_sounding_to_tuned_midi(notation, note->midi);
        descant_csv_append_text(g_string_append_c(text, '\n'),
                                descant_format_note_name(notation, (int)lround(tuned_midi)).text);
        append_cell(text, note->start_s, 2);
        append_cell(text, note->end_s, 2);
        append_cell(text, note->midi, 3);
        append_cell(text, descant_compute_cents_offset(tuned_midi), 1);
        for (DescantNoteMetric metric = 0; metric < DESCANT_NOTE_METRIC_COUNT; metric++)
            append_cell(text, descant_sung_note_get_metric(note, metric),
                        descant_note_metric_get_decimals(metric));
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

char *descant_comparison_to_csv(const GPtrArray *rows, const char *const titles[2])
{
    g_return_val_if_fail(rows != nullptr, nullptr);
    GString *text = g_string_new("measure");
    for (int side = 0; side < 2; side++)
        descant_csv_append_text(g_string_append_c(text, ','), titles[side]);
    g_string_append(text, ",difference");
    for (guint i = 0; i < rows->len; i++) {
        const DescantSummaryRow *row = rows->pdata[i];
        if (!row->key)
            continue;
        g_string_append_printf(text, "\n%s", row->key);
        append_cell(text, row->values[0], 3);
        append_cell(text, row->values[1], 3);
        append_cell(text, row->values[1] - row->values[0], 3);
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
