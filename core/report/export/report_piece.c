#include "report/export/report_piece.h"

#include <glib/gi18n-lib.h>

#include "report/export/pdf_writer.h"
#include "report/plot/measure_map.h"
#include "report/plot/piece_plot.h"
#include "report/text/piece_assessment_text.h"
#include "report/text/piece_text.h"

constexpr double PASSAGE_HEIGHT = 190;

static void add_weak_measures(DescantPdfWriter *writer, const DescantPieceAssessment *assessment,
                              const GArray *trace, const DescantNotation *notation)
{
    g_autoptr(GArray) marks =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(DescantPieceNoteMark)), assessment->first_note);
    for (guint i = 0; i < assessment->pitches->note_count; i++)
        g_array_append_vals(marks, &(DescantPieceNoteMark){true, assessment->pitches->notes[i].outcome}, 1);
    for (guint rank = 0; rank < assessment->weak_measure_count; rank++) {
        const guint measure_index =
            g_array_index(assessment->measures, DescantMeasureResult, assessment->weak_measures[rank])
                .measure_index;
        const DescantPieceMeasure *measure = descant_piece_get_measure(assessment->piece, measure_index);
        g_autofree char *reason = descant_piece_assessment_format_reason(assessment, rank, notation);
        descant_pdf_writer_add_heading(writer, reason, PASSAGE_HEIGHT);
        const DescantPieceView view = {
            .piece = assessment->piece,
            .part_index = assessment->part_index,
            .transposition = assessment->transposition,
            .position_quarters = measure->start_quarters,
            .selection_start_quarters = measure->start_quarters,
            .selection_end_quarters = measure->start_quarters + measure->duration_quarters,
            .trace = trace,
            .marks = marks,
        };
        descant_plot_piece(descant_pdf_writer_get_cairo(writer), descant_pdf_writer_get_style(writer),
                           descant_pdf_writer_allocate_area(writer, PASSAGE_HEIGHT), &view);
    }
}

bool descant_save_piece_report(const DescantPieceAssessment *assessment, const GArray *trace,
                               const char *singer_name, const DescantNotation *notation, const char *path,
                               GError **error)
{
    g_return_val_if_fail(assessment != nullptr && notation != nullptr && path != nullptr, false);
    g_autoptr(DescantPdfWriter) writer =
        descant_pdf_writer_new(_("Practice run"), assessment->piece->title, notation);
    const DescantStyle *style = descant_pdf_writer_get_style(writer);
    g_autofree char *part_name = descant_piece_format_part_name(assessment->piece, assessment->part_index);
    g_autofree char *summary = descant_piece_assessment_format_summary(assessment);
    g_autofree char *line = g_strconcat(singer_name ? singer_name : "", singer_name ? " · " : "", part_name,
                                        " · ", summary, nullptr);
    g_autofree char *transposition = descant_piece_assessment_format_transposition(assessment);
    descant_pdf_writer_add_paragraph(writer, style->text_color, line);
    if (transposition)
        descant_pdf_writer_add_paragraph(writer, style->label_color, transposition);

    const double map_height = MIN(44 * ceil(assessment->measures->len / 12.0), 260);
    descant_pdf_writer_add_heading(writer, _("Measure by measure"), map_height);
    descant_plot_measure_map(descant_pdf_writer_get_cairo(writer), style,
                             descant_pdf_writer_allocate_area(writer, map_height), assessment);
    add_weak_measures(writer, assessment, trace, notation);
    return descant_pdf_writer_save(writer, path, error);
}
