#include <glib/gi18n.h>

#include "base/csv.h"
#include "report/export/pdf_writer.h"
#include "report/export/report.h"
#include "report/plot/choir.h"
#include "report/text/analysis_text.h"
#include "report/text/rehearsal_text.h"

constexpr int CURVE_HEIGHT = 230;
constexpr int MAX_LISTED_CHORDS = 200;

static void add_summary_cards(DescantPdfWriter *writer, const DescantRehearsalSummary *summary,
                              guint passage_count)
{
    float cents;
    const DescantDriftState state = descant_compute_overall_drift(summary->run_throughs, &cents);
    const DescantBlend blend =
        descant_rehearsal_compute_median_blend(summary, (DescantSpan){0, summary->duration_s});
    const DescantLabel length = descant_format_time_label(summary->duration_s);
    g_autofree char *drift = state == DESCANT_DRIFT_VALID ? descant_format_drift(cents) : g_strdup("–");
    g_autofree char *passages = g_strdup_printf("%u", passage_count);
    const DescantSummaryCard cards[] = {
        {_("Drift"), drift},
        {_("Blend in unison"),
         isfinite(blend.spread_cents) ? descant_get_spread_description(blend.spread_cents) : "–"},
        {_("Passages to revisit"), passages},
        {_("Length"), length.text},
    };
    descant_pdf_writer_add_summary_cards(writer, cards, G_N_ELEMENTS(cards));
    if (state != DESCANT_DRIFT_VALID) {
        descant_pdf_writer_add_heading(writer, _("Drift"), 30);
        descant_pdf_writer_add_paragraph(writer, descant_pdf_writer_get_style(writer)->text_color,
                                         descant_drift_state_get_description(state));
    }
}

static void add_run_throughs(DescantPdfWriter *writer, const DescantRehearsalSummary *summary,
                             const GArray *passages)
{
    const DescantStyle *style = descant_pdf_writer_get_style(writer);
    for (guint i = 0; i < summary->run_throughs->len; i++) {
        const DescantRunThrough *run_through = &g_array_index(summary->run_throughs, DescantRunThrough, i);
        const bool drift_valid = run_through->state == DESCANT_DRIFT_VALID;
        g_autofree char *summary_text = descant_run_through_format_drift(run_through);
        g_autofree char *heading = g_strdup_printf(_("Run-through %u, from %s to %s"), i + 1,
                                                   descant_format_time_label(run_through->span.start_s).text,
                                                   descant_format_time_label(run_through->span.end_s).text);
        descant_pdf_writer_add_heading(writer, heading, 30 + (drift_valid ? CURVE_HEIGHT : 0));
        descant_pdf_writer_add_paragraph(writer, style->text_color, summary_text);
        if (drift_valid)
            descant_plot_drift_curve(descant_pdf_writer_get_cairo(writer), style,
                                     descant_pdf_writer_allocate_area(writer, CURVE_HEIGHT),
                                     &(DescantDriftCurve){summary, passages, run_through->span, NAN});
    }
}

static void add_passages(DescantPdfWriter *writer, const DescantReport *report, const GArray *passages)
{
    const DescantColumn columns[] = {{_("From"), nullptr, 1, false},
                                     {_("To"), nullptr, 1, false},
                                     {"", nullptr, 0.3, true},
                                     {_("What happened"), nullptr, 8, true}};
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (guint i = 0; i < passages->len; i++) {
        const DescantPassage *passage = &g_array_index(passages, DescantPassage, i);
        g_autofree char *title =
            descant_passage_format_title(passage, report->temperament, &report->text_options.notation);
        g_ptr_array_add(rows, DESCANT_ROW(descant_format_time_label(passage->span.start_s).text,
                                          descant_format_time_label(passage->span.end_s).text, "", title));
    }
    descant_pdf_writer_add_heading(writer, _("Passages to revisit"), 100);
    descant_pdf_writer_add_table(writer, columns, G_N_ELEMENTS(columns), rows);
}

static void add_chords(DescantPdfWriter *writer, const DescantReport *report, const GArray *chords)
{
    const DescantColumn columns[] = {{_("Start"), nullptr, 1, false},
                                     {"", nullptr, 0.3, true},
                                     {_("Chord"), nullptr, 3, true},
                                     {_("Tuning"), nullptr, 6, true}};
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (guint i = 0; i < MIN(chords->len, MAX_LISTED_CHORDS); i++) {
        const DescantChord *chord = &g_array_index(chords, DescantChord, i);
        const DescantChordAnalysis tuning = descant_analyze_chord(chord, report->temperament);
        g_autofree char *name = descant_chord_format_name(&tuning, &report->text_options.notation);
        g_autofree char *summary_text = descant_chord_format_tuning(&tuning, &report->text_options.notation);
        g_ptr_array_add(
            rows, DESCANT_ROW(descant_format_time_label(chord->span.start_s).text, "", name, summary_text));
    }
    descant_pdf_writer_add_heading(writer,
                                   report->temperament == DESCANT_TEMPERAMENT_JUST
                                       ? _("Held chords, against just tuning")
                                       : _("Held chords, against equal tuning"),
                                   100);
    descant_pdf_writer_add_table(writer, columns, G_N_ELEMENTS(columns), rows);
    if (rows->len < chords->len) {
        g_autofree char *truncation_note =
            g_strdup_printf(_("The table stops at chord %u of %u. A report saved as CSV lists them all."),
                            rows->len, chords->len);
        descant_pdf_writer_add_paragraph(writer, descant_pdf_writer_get_style(writer)->label_color,
                                         truncation_note);
    }
}

/* @text: (transfer full) (nullable) */
static void append_row(GString *csv, const char *kind, DescantSpan span, double cents, char *text)
{
    descant_csv_append_number(g_string_append_c(g_string_append(csv, kind), ','), span.start_s, 2);
    descant_csv_append_number(g_string_append_c(csv, ','), span.end_s, 2);
    descant_csv_append_number(g_string_append_c(csv, ','), cents, 1);
    g_string_append_c(csv, ',');
    if (text)
        descant_csv_append_text(csv, text);
    g_string_append_c(csv, '\n');
    g_free(text);
}

static bool save_csv(const DescantReport *report, const DescantRehearsalSummary *summary,
                     const GArray *passages, GError **error)
{
    const DescantNotation *notation = &report->text_options.notation;
    g_autoptr(GString) csv = g_string_new("kind,start_s,end_s,cents,text\n");
    for (guint i = 0; i < summary->run_throughs->len; i++) {
        const DescantRunThrough *run_through = &g_array_index(summary->run_throughs, DescantRunThrough, i);
        append_row(csv, "run", run_through->span, run_through->drift_cents,
                   descant_run_through_format_drift(run_through));
        for (guint k = 0; k < run_through->points->len && run_through->state == DESCANT_DRIFT_VALID; k++) {
            const double time_s = descant_run_through_get_point(run_through, k)->time_s;
            append_row(csv, "drift", (DescantSpan){time_s, time_s},
                       descant_run_through_get_point(run_through, k)->cents - run_through->zero_cents,
                       nullptr);
        }
    }
    for (guint i = 0; i < passages->len; i++) {
        const DescantPassage *passage = &g_array_index(passages, DescantPassage, i);
        append_row(csv, descant_passage_kind_get_id(passage->kind), passage->span, passage->cents,
                   descant_passage_format_title(passage, report->temperament, notation));
    }
    for (guint i = 0; i < summary->chords->len; i++) {
        const DescantChord *chord = &g_array_index(summary->chords, DescantChord, i);
        const DescantChordAnalysis tuning = descant_analyze_chord(chord, report->temperament);
        for (size_t note = 0; note < tuning.count; note++)
            append_row(csv, "chord-note", chord->span, tuning.notes[note].cents,
                       g_strdup(descant_chord_get_note_name(&tuning, note, notation).text));
    }
    for (guint i = 0; i < summary->blends->len; i++) {
        const DescantBlend *blend = &g_array_index(summary->blends, DescantBlend, i);
        append_row(csv, "spread", blend->span, blend->spread_cents, nullptr);
    }
    return descant_save_bytes(report->path, csv->str, csv->len, error);
}

bool descant_report_save_rehearsal(const DescantReport *report, const DescantRehearsalSummary *summary,
                                   const char *title, const char *warning, GError **error)
{
    g_return_val_if_fail(report != nullptr && summary != nullptr, false);
    g_autoptr(GArray) passages = descant_rehearsal_find_passages(summary);
    if (report->format == DESCANT_FORMAT_CSV)
        return save_csv(report, summary, passages, error);
    if (report->format != DESCANT_FORMAT_PDF) {
        DescantStyle style;
        DescantRect area;
        g_autoptr(DescantDrawing) drawing = descant_report_create_drawing(report, &style, &area);
        descant_plot_drift_curve(drawing, &style, area,
                                 &(DescantDriftCurve){summary, passages, {0, summary->duration_s}, NAN});
        return descant_drawing_save(drawing, report->format, report->path, error);
    }
    g_autoptr(DescantPdfWriter) writer =
        descant_pdf_writer_new(_("Rehearsal report"), title, &report->text_options.notation);
    descant_pdf_writer_add_paragraph(
        writer, descant_pdf_writer_get_style(writer)->label_color,
        _("A hundred cents make a semitone. Drift is the last tenth of the singing against the first."));
    if (warning)
        descant_pdf_writer_add_warning(writer, title, warning);
    add_summary_cards(writer, summary, passages->len);
    if (passages->len > 0)
        add_passages(writer, report, passages);
    add_run_throughs(writer, summary, passages);
    if (summary->chords->len > 0)
        add_chords(writer, report, summary->chords);
    return descant_pdf_writer_save(writer, report->path, error);
}
