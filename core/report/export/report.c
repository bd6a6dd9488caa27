#include "report/export/report.h"

#include <glib/gi18n.h>

#include "library/take_metrics.h"
#include "report/export/analysis_export.h"
#include "report/export/pdf_writer.h"
#include "report/plot/performance_plot.h"
#include "report/text/analysis_text.h"
#include "report/text/take_text.h"

/* The pitch plot is wrapped into rows. */
constexpr int MAX_PITCH_ROWS = 8;
constexpr int PITCH_ROW_S = 20;
constexpr int PITCH_ROW_HEIGHT = 270;
constexpr int SPECTRUM_HEIGHT = 280;
constexpr int MAX_LISTED_NOTES = 500;

static void add_introduction(DescantPdfWriter *writer, const DescantPerformance *const performances[2])
{
    const DescantStyle *style = descant_pdf_writer_get_style(writer);
    g_autofree char *tuning_text =
        g_strdup_printf(_("Measured with A4 at %g Hz, in %s major."), style->notation.a4_hz,
                        descant_format_key_name(&style->notation).text);
    descant_pdf_writer_add_paragraph(writer, style->label_color, tuning_text);
    for (int performance_index = 0; performance_index < 2 && performances[performance_index];
         performance_index++) {
        g_auto(GStrv) warnings = descant_analysis_dup_warnings(performances[performance_index]->analysis);
        for (char **warning = warnings; *warning; warning++)
            descant_pdf_writer_add_warning(writer, performances[performance_index]->title, *warning);
    }
}

/* Shows the values of one performance, or the differences if @is_comparison. */
static void add_summary_cards(DescantPdfWriter *writer, const GPtrArray *summary_rows, bool is_comparison)
{
    static const char *const keys[] = {"singer",  "mistuning_cents", "vibrato_hz",
                                       "ring_db", "hnr_db",          "unsteadiness_cents"};
    DescantSummaryCard cards[4];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && count < G_N_ELEMENTS(cards); i++) {
        const DescantSummaryRow *summary_row = descant_find_summary_row(summary_rows, keys[i]);
        if (summary_row && isfinite(summary_row->values[0] + summary_row->values[is_comparison]))
            cards[count++] =
                (DescantSummaryCard){summary_row->title, summary_row->texts[is_comparison ? 2 : 0]};
    }
    if (count > 0 && is_comparison)
        descant_pdf_writer_add_heading(writer, _("From A to B"), 0);
    if (count > 0)
        descant_pdf_writer_add_summary_cards(writer, cards, count);
}

static void add_take_metadata(DescantPdfWriter *writer, const DescantReport *report)
{
    const DescantTake *take = report->take;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(take->time_us / G_USEC_PER_SEC);
    g_autofree char *time_text = g_date_time_format(time, _("%-d %b %Y, %H:%M"));
    g_autofree char *text =
        g_strjoin(" · ", report->singer_name, time_text, take->result.exercise_title, nullptr);
    descant_pdf_writer_add_paragraph(writer, descant_pdf_writer_get_style(writer)->text_color, text);
}

/* Shows the figures of the Library page, and removes the rows that measure the same by another method. */
static void add_take_cards(DescantPdfWriter *writer, const DescantReport *report,
                           const DescantAnalysis *analysis, GPtrArray *summary_rows)
{
    DescantResult result = report->take->result;
    if (!report->take->has_metrics)
        result.metrics = descant_compute_analysis_metrics(analysis);
    descant_prediction_policy_filter_for_display(report->text_options.policy, &result.metrics);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    DescantSummaryCard cards[DESCANT_TREND_KIND_COUNT];
    for (DescantTrendKind kind = 0; kind < DESCANT_TREND_KIND_COUNT; kind++) {
        char *value = descant_result_format_metric(&result, kind, &report->text_options.notation);
        if (!value)
            continue;
        cards[values->len] = (DescantSummaryCard){descant_trend_get_title(kind), value};
        g_ptr_array_add(values, value);
    }
    if (values->len > 0)
        descant_pdf_writer_add_summary_cards(writer, cards, values->len);
    g_autofree char *tuning_text = descant_take_describe_tuning(report->take);
    if (*tuning_text)
        descant_pdf_writer_add_paragraph(writer, descant_pdf_writer_get_style(writer)->text_color,
                                         tuning_text);

    static const char *const keys[] = {"singer",  "singer_tone", "mistuning_cents", "unsteadiness_cents",
                                       "ring_db", nullptr};
    for (guint i = summary_rows->len; i-- > 0;) {
        const DescantSummaryRow *row = summary_rows->pdata[i];
        if (row->key ? g_strv_contains(keys, row->key) : g_str_equal(row->title, _("Range")))
            g_ptr_array_remove_index(summary_rows, i);
    }
}

/* A paragraph cannot span pages, so each line of @notes is one, and long lines are split between words. */
static void add_user_notes(DescantPdfWriter *writer, const char *notes)
{
    constexpr long max_paragraph_chars = 1000;
    descant_pdf_writer_add_heading(writer, _("Notes on this take"), 60);
    g_auto(GStrv) lines = g_strsplit(notes, "\n", -1);
    for (char **line = lines; *line; line++) {
        for (const char *start = *line; *start;) {
            const char *end =
                g_utf8_offset_to_pointer(start, MIN(g_utf8_strlen(start, -1), max_paragraph_chars));
            const char *space = *end ? g_strrstr_len(start, end - start, " ") : nullptr;
            end = space ? space + 1 : end;
            g_autofree char *paragraph = g_strndup(start, (size_t)(end - start));
            descant_pdf_writer_add_paragraph(writer, descant_pdf_writer_get_style(writer)->text_color,
                                             paragraph);
            start = end;
        }
    }
}

static void add_summary_table(DescantPdfWriter *writer, const GPtrArray *summary_rows, bool is_comparison)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    const guint row_count = is_comparison ? summary_rows->len : (summary_rows->len + 1) / 2;
    for (guint i = 0; i < row_count; i++) {
        const DescantSummaryRow *summary_row = summary_rows->pdata[i];
        const DescantSummaryRow *right_row =
            i + row_count < summary_rows->len ? summary_rows->pdata[i + row_count] : nullptr;
        g_ptr_array_add(rows, is_comparison ? DESCANT_ROW(summary_row->title, summary_row->texts[0],
                                                          summary_row->texts[1], summary_row->texts[2])
                                            : DESCANT_ROW(summary_row->title, summary_row->texts[0],
                                                          right_row ? right_row->title : "",
                                                          right_row ? right_row->texts[0] : ""));
    }
    const DescantColumn comparison_columns[] = {{_("Measure"), nullptr, 2, true},
                                                {"A", nullptr, 2.3, false},
                                                {"B", nullptr, 2.3, false},
                                                {_("Difference"), nullptr, 1.2, false}};
    const DescantColumn single_columns[] = {{_("Measure"), nullptr, 1.7, true},
                                            {_("Mean"), nullptr, 2.7, true},
                                            {_("Measure"), nullptr, 2.1, true},
                                            {_("Mean"), nullptr, 1.1, true}};
    descant_pdf_writer_add_heading(writer, _("Measures"), 200);
    descant_pdf_writer_add_table(writer, is_comparison ? comparison_columns : single_columns,
                                 G_N_ELEMENTS(comparison_columns), rows);
}

static void add_melody(DescantPdfWriter *writer, const DescantPerformance *first,
                       const DescantPerformance *second)
{
    const DescantSpan span = descant_compute_melody_span(first, second);
    const int row_count = (int)CLAMP(ceil((span.end_s - span.start_s) / PITCH_ROW_S), 1, MAX_PITCH_ROWS);
    const double row_duration_s = (span.end_s - span.start_s) / row_count;
    descant_pdf_writer_add_heading(writer, _("Pitch"), PITCH_ROW_HEIGHT);
    for (int row = 0; row < row_count; row++)
        descant_plot_melody(
            descant_pdf_writer_get_cairo(writer), descant_pdf_writer_get_style(writer),
            descant_pdf_writer_allocate_area(writer, PITCH_ROW_HEIGHT), first, second,
            (DescantSpan){span.start_s + row * row_duration_s, span.start_s + (row + 1) * row_duration_s});
}

static void add_notes(DescantPdfWriter *writer, const DescantAnalysis *analysis)
{
    static const double width_weights[DESCANT_NOTE_COLUMN_COUNT] = {7,   6.5, 5.5, 6.5, 6,   5.5,
                                                                    5.5, 8.5, 8.5, 5.5, 6.5, 9.5};
    const DescantStyle *style = descant_pdf_writer_get_style(writer);
    DescantColumn columns[DESCANT_NOTE_COLUMN_COUNT];
    for (guint i = 0; i < DESCANT_NOTE_COLUMN_COUNT; i++)
        columns[i] = (DescantColumn){descant_note_column_get_title(i), descant_note_column_get_unit(i),
                                     width_weights[i], false};
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (guint i = 0; i < MIN(analysis->notes->len, MAX_LISTED_NOTES); i++)
        g_ptr_array_add(rows,
                        descant_note_dup_cells(descant_analysis_get_note(analysis, i), &style->notation));
    descant_pdf_writer_add_heading(writer, _("Notes"), 120);
    descant_pdf_writer_add_table(writer, columns, DESCANT_NOTE_COLUMN_COUNT, rows);
    if (rows->len < analysis->notes->len) {
        g_autofree char *truncation_note =
            g_strdup_printf(_("The table stops at note %u of %u. A report saved as CSV lists them all."),
                            rows->len, analysis->notes->len);
        descant_pdf_writer_add_paragraph(writer, style->label_color, truncation_note);
    }
}

static bool save_pdf(const DescantReport *report, const DescantPerformance *first,
                     const DescantPerformance *second, GPtrArray *summary_rows, GError **error)
{
    g_autofree char *title =
        second ? g_strdup_printf(_("A: %s\nB: %s"), first->title, second->title) : g_strdup(first->title);
    g_autoptr(DescantPdfWriter) writer = descant_pdf_writer_new(second ? _("Comparison") : _("Voice report"),
                                                                title, &report->text_options.notation);
    const DescantStyle *style = descant_pdf_writer_get_style(writer);
    if (report->take)
        add_take_metadata(writer, report);
    add_introduction(writer, (const DescantPerformance *const[]){first, second});
    if (report->take)
        add_take_cards(writer, report, first->analysis, summary_rows);
    else
        add_summary_cards(writer, summary_rows, second != nullptr);
    if (report->take && report->take->notes)
        add_user_notes(writer, report->take->notes);
    add_summary_table(writer, summary_rows, second != nullptr);
    descant_pdf_writer_add_heading(
        writer, second ? _("Average spectra, at matched loudness") : _("Average spectrum"), SPECTRUM_HEIGHT);
    descant_plot_average_spectra(descant_pdf_writer_get_cairo(writer), style,
                                 descant_pdf_writer_allocate_area(writer, SPECTRUM_HEIGHT), first, second);
    add_melody(writer, first, second);
    if (!second && first->analysis->notes->len > 0)
        add_notes(writer, first->analysis);
    descant_pdf_writer_add_heading(writer, _("Reading this report"), 100);
    descant_pdf_writer_add_paragraph(writer, style->text_color, descant_get_metrics_help());
    if (descant_prediction_policy_allows_display(report->text_options.policy, DESCANT_PREDICTION_SINGER))
        descant_pdf_writer_add_paragraph(writer, style->text_color, descant_get_singer_help());
    return descant_pdf_writer_save(writer, report->path, error);
}

DescantDrawing *descant_report_create_drawing(const DescantReport *report, DescantStyle *style,
                                              DescantRect *area)
{
    g_return_val_if_fail(report != nullptr, nullptr);
    const DescantRect bounds = {0, 0, 1200, 600};
    *style = descant_make_style(DESCANT_THEME_PRINT, 1.25);
    style->notation = report->text_options.notation;
    *area = descant_inset_rect(bounds, 12, 12, 12, 12);
    return descant_drawing_new(style, bounds);
}

static bool save_view(const DescantReport *report, const DescantPerformance *first,
                      const DescantPerformance *second, GError **error)
{
    DescantStyle style;
    DescantRect area;
    g_autoptr(DescantDrawing) drawing = descant_report_create_drawing(report, &style, &area);
    if (report->view == DESCANT_REPORT_VIEW_SPECTRUM)
        descant_plot_average_spectra(drawing, &style, area, first, second);
    else
        descant_plot_melody(drawing, &style, area, first, second, descant_compute_melody_span(first, second));
    return descant_drawing_save(drawing, report->format, report->path, error);
}

bool descant_report_save_performances(const DescantReport *report, const DescantPerformance *first,
                                      const DescantPerformance *second, GError **error)
{
    g_return_val_if_fail(report != nullptr && first != nullptr, false);
    g_return_val_if_fail(!report->take || (report->singer_name && !second), false);
    if (report->format == DESCANT_FORMAT_PNG || report->format == DESCANT_FORMAT_SVG)
        return save_view(report, first, second, error);
    g_autoptr(GPtrArray) summary_rows = descant_create_summary_rows(
        first->analysis, second ? second->analysis : nullptr, &report->text_options);
    if (report->format == DESCANT_FORMAT_PDF)
        return save_pdf(report, first, second, summary_rows, error);
    g_autofree char *csv =
        second ? descant_comparison_to_csv(summary_rows, (const char *const[]){first->title, second->title})
               : descant_notes_to_csv(first->analysis, &report->text_options.notation);
    return descant_save_bytes(report->path, csv, strlen(csv), error);
}
