#include "report/text/summary_table.h"

#include <glib/gi18n.h>

#include "analysis/bayes/model.h"
#include "report/text/analysis_text.h"
#include "report/text/note_metric_text.h"
#include "report/text/prediction_text.h"

static void summary_row_free(void *data)
{
    DescantSummaryRow *row = data;
    g_free(row->title);
    for (size_t i = 0; i < G_N_ELEMENTS(row->texts); i++)
        g_free(row->texts[i]);
    g_free(row);
}

/* Column 0 appends the rows; column 1 fills the existing rows. */
typedef struct {
    GPtrArray *rows;
    int column;
    guint row_index;
} TableBuilder;

/* @text: (transfer full). The difference is formatted in the unit of @unit_metric. */
static void set_next_cell(TableBuilder *builder, const char *key, const char *title, double value, char *text,
                          DescantNoteMetric unit_metric)
{
    if (builder->column == 0) {
        const DescantSummaryRow empty_row = {
            key, g_strdup(title), {NAN, NAN}, {nullptr, g_strdup(""), g_strdup("")}};
        g_ptr_array_add(builder->rows, g_memdup2(&empty_row, sizeof empty_row));
    }
    DescantSummaryRow *row = builder->rows->pdata[builder->row_index++];
    row->values[builder->column] = value;
    g_free(row->texts[builder->column]);
    row->texts[builder->column] = text;
    if (isfinite(row->values[1] - row->values[0])) {
        g_free(row->texts[2]);
        row->texts[2] = descant_note_metric_format_value(unit_metric, row->values[1] - row->values[0], true);
    }
}

static void set_next_text_cell(TableBuilder *builder, const char *title, char *text)
{
    set_next_cell(builder, nullptr, title, NAN, text, 0);
}

static void set_singer_cells(TableBuilder *builder, const DescantAnalysis *analysis)
{
    const DescantNoteMetric fraction_metric = DESCANT_NOTE_METRIC_VIBRATO_REGULARITY;
    const DescantPredictionMean *mean = &analysis->predictions[DESCANT_PREDICTION_SINGER];
    const double score = descant_prediction_mean_get_posterior(mean, 0),
                 tone = descant_prediction_mean_get_tone(mean);
    set_next_cell(builder, "singer", _("Singer"), score,
                  descant_analysis_format_prediction(analysis, DESCANT_PREDICTION_SINGER, nullptr),
                  fraction_metric);
    set_next_cell(builder, "singer_tone", _("Singer, from tone"), tone,
                  descant_note_metric_format_value(fraction_metric, tone, false), fraction_metric);
    set_next_cell(builder, "singer_vibrato", _("Singer, from vibrato"),
                  descant_prediction_mean_get_vibrato(mean),
                  descant_note_metric_format_value(fraction_metric,
                                                   descant_compute_displayed_vibrato(score, tone), false),
                  fraction_metric);
}

static void fill_column(TableBuilder *builder, const DescantAnalysis *analysis,
                        const DescantTextOptions *options)
{
    const DescantNoteMetric cents_metric = DESCANT_NOTE_METRIC_DRIFT;
    const DescantModel *user_model = options->user_model;
    set_next_text_cell(builder, _("Length"), descant_format_timestamp(analysis->duration_s));
    set_next_text_cell(builder, _("Sung"), descant_format_timestamp(analysis->sung_s));
    set_next_text_cell(builder, _("Notes"), g_strdup_printf("%u", analysis->notes->len));
    set_next_text_cell(builder, _("Range"), descant_analysis_format_range(analysis, &options->notation));
    if (descant_prediction_policy_allows_display(options->policy, DESCANT_PREDICTION_SINGER))
        set_singer_cells(builder, analysis);
    if (descant_prediction_policy_allows_display(options->policy, DESCANT_PREDICTION_GENDER))
        set_next_text_cell(builder, _("Voice"),
                           descant_analysis_format_prediction(analysis, DESCANT_PREDICTION_GENDER, nullptr));
    set_next_text_cell(builder, _("Scale"),
                       descant_analysis_format_prediction(analysis, DESCANT_PREDICTION_SCALE, nullptr));
    if (user_model)
        set_next_text_cell(
            builder, descant_model_get_title(user_model),
            descant_analysis_format_prediction(analysis, DESCANT_PREDICTION_USER_MODEL, user_model));
    const double mistuning_cents = descant_analysis_get_mistuning_cents(analysis, &options->notation);
    set_next_cell(builder, "mistuning_cents", _("Off the nearest note"), mistuning_cents,
                  descant_note_metric_format_value(cents_metric, mistuning_cents, false), cents_metric);
    for (DescantNoteMetric metric = 0; metric < DESCANT_NOTE_METRIC_COUNT; metric++) {
        const double value = descant_analysis_get_metric(analysis, metric);
        set_next_cell(builder, descant_note_metric_get_key(metric), descant_note_metric_get_title(metric),
                      value, descant_note_metric_format_value(metric, value, false), metric);
    }
}

GPtrArray *descant_create_summary_rows(const DescantAnalysis *first, const DescantAnalysis *second,
                                       const DescantTextOptions *options)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(summary_row_free);
    fill_column(&(TableBuilder){rows, 0, 0}, first, options);
    if (second)
        fill_column(&(TableBuilder){rows, 1, 0}, second, options);
    return rows;
}

const DescantSummaryRow *descant_find_summary_row(const GPtrArray *rows, const char *key)
{
    g_return_val_if_fail(rows != nullptr, nullptr);
    for (guint i = 0; i < rows->len; i++)
        if (g_strcmp0(((const DescantSummaryRow *)rows->pdata[i])->key, key) == 0)
            return rows->pdata[i];
    return nullptr;
}
