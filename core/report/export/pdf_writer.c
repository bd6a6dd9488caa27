#include "report/export/pdf_writer.h"

#include <cairo-pdf.h>
#include <glib/gi18n.h>

#include "base/error.h"
#include "report/export/drawing.h"

constexpr double POINTS_PER_PIXEL = 0.62;
constexpr double PAGE_WIDTH = 595.28 / POINTS_PER_PIXEL;
constexpr double PAGE_HEIGHT = 841.89 / POINTS_PER_PIXEL;
constexpr double MARGIN = 72.0;
constexpr double BODY_WIDTH = PAGE_WIDTH - 2 * MARGIN;
constexpr double BODY_BOTTOM = PAGE_HEIGHT - MARGIN - 16;
constexpr double ROW_HEIGHT = 23.0;
constexpr double CELL_PADDING = 8.0;

struct DescantPdfWriter {
    cairo_t *cr;
    GByteArray *bytes;
    DescantStyle style;
    char *title;
    double y;
    int page_number;
};

DescantPdfWriter *descant_pdf_writer_new(const char *document_type, const char *title,
                                         const DescantNotation *notation)
{
    constexpr double title_size = 32;
    DescantPdfWriter *writer = g_new(DescantPdfWriter, 1);
    *writer = (DescantPdfWriter){.bytes = g_byte_array_new(),
                                 .style = descant_make_style(DESCANT_THEME_PRINT, 1),
                                 .title = descant_make_drawable_text(title),
                                 .y = MARGIN,
                                 .page_number = 1};
    writer->style.notation = *notation;
    cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(
        descant_append_bytes, writer->bytes, PAGE_WIDTH * POINTS_PER_PIXEL, PAGE_HEIGHT * POINTS_PER_PIXEL);
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_TITLE, writer->title);
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "Descant");
    writer->cr = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_scale(writer->cr, POINTS_PER_PIXEL, POINTS_PER_PIXEL);

    const DescantStyle *style = &writer->style;
    descant_draw_text(writer->cr, style, MARGIN, writer->y, DESCANT_TEXT_BODY,
                      DESCANT_TEXT_TOP | DESCANT_TEXT_BOLD, style->voice, document_type);
    writer->y += 22;
    writer->y += descant_draw_paragraph(writer->cr, style,
                                        (DescantRect){MARGIN, writer->y, BODY_WIDTH, 3 * title_size},
                                        title_size, DESCANT_TEXT_BOLD, style->text_color, writer->title) +
                 6;
    g_strdelimit(writer->title, "\n", ' '); /* for the page footer */
    return writer;
}

void descant_pdf_writer_free(DescantPdfWriter *writer)
{
    cairo_destroy(writer->cr);
    g_byte_array_unref(writer->bytes);
    g_free(writer->title);
    g_free(writer);
}

cairo_t *descant_pdf_writer_get_cairo(DescantPdfWriter *writer)
{
    g_return_val_if_fail(writer != nullptr, nullptr);
    return writer->cr;
}

const DescantStyle *descant_pdf_writer_get_style(const DescantPdfWriter *writer)
{
    g_return_val_if_fail(writer != nullptr, nullptr);
    return &writer->style;
}

static void end_page(DescantPdfWriter *writer)
{
    const DescantStyle *style = &writer->style;
    DescantRect footer = {MARGIN, PAGE_HEIGHT - MARGIN + 8, BODY_WIDTH, 20};
    g_autofree char *page_label = g_strdup_printf(_("Descant · page %d"), writer->page_number++);
    descant_draw_horizontal_line(writer->cr, footer, footer.y - 8, style->grid);
    footer.width -=
        30 + descant_draw_text(writer->cr, style, footer.x + footer.width, footer.y, DESCANT_TEXT_SMALL,
                               DESCANT_TEXT_RIGHT | DESCANT_TEXT_TOP, style->label_color, page_label);
    descant_draw_paragraph(writer->cr, style, footer, DESCANT_TEXT_SMALL, 0, style->label_color,
                           writer->title);
    cairo_show_page(writer->cr);
    writer->y = MARGIN;
}

/* Starts a new page if @height does not fit. Returns true if it did. */
static bool ensure_page_space(DescantPdfWriter *writer, double height)
{
    const bool page_full = writer->y + height > BODY_BOTTOM;
    if (page_full)
        end_page(writer);
    return page_full;
}

DescantRect descant_pdf_writer_allocate_area(DescantPdfWriter *writer, double height)
{
    g_return_val_if_fail(writer != nullptr, (DescantRect){});
    ensure_page_space(writer, height);
    writer->y += height;
    return (DescantRect){MARGIN, writer->y - height, BODY_WIDTH, height};
}

void descant_pdf_writer_add_heading(DescantPdfWriter *writer, const char *text, double keep_with_next_height)
{
    g_return_if_fail(writer != nullptr);
    constexpr double gap = 22;
    constexpr double height = 34;
    if (!ensure_page_space(writer, gap + height + keep_with_next_height))
        writer->y += gap;
    const DescantRect line = descant_pdf_writer_allocate_area(writer, height);
    descant_draw_text(writer->cr, &writer->style, line.x, line.y, DESCANT_TEXT_TITLE,
                      DESCANT_TEXT_TOP | DESCANT_TEXT_BOLD, writer->style.text_color, text);
}

void descant_pdf_writer_add_paragraph(DescantPdfWriter *writer, DescantColor color, const char *text)
{
    g_return_if_fail(writer != nullptr);
    DescantRect box = {.width = BODY_WIDTH};
    box = descant_pdf_writer_allocate_area(
        writer, descant_draw_paragraph(nullptr, &writer->style, box, DESCANT_TEXT_BODY, 0, color, text) + 8);
    box.height = 0;
    descant_draw_paragraph(writer->cr, &writer->style, box, DESCANT_TEXT_BODY, 0, color, text);
}

void descant_pdf_writer_add_warning(DescantPdfWriter *writer, const char *name, const char *warning)
{
    g_return_if_fail(writer != nullptr);
    g_autofree char *line = g_strdup_printf(_("Warning about “%s”: %s."), name, warning);
    descant_pdf_writer_add_paragraph(writer, writer->style.warning_color, line);
}

void descant_pdf_writer_add_summary_cards(DescantPdfWriter *writer, const DescantSummaryCard *cards,
                                          size_t card_count)
{
    g_return_if_fail(writer != nullptr);
    constexpr double gap = 12;
    constexpr double padding = 16;
    constexpr double max_text_size = 27;
    const DescantStyle *style = &writer->style;
    const DescantRect row = descant_inset_rect(descant_pdf_writer_allocate_area(writer, 96), 0, 12, 0, 0);
    const double width = (row.width + gap) / (double)card_count - gap;
    for (size_t i = 0; i < card_count; i++) {
        const DescantRect card = {row.x + (double)i * (width + gap), row.y, width, row.height};
        const double natural_width =
            descant_measure_text_width(style, max_text_size, DESCANT_TEXT_BOLD, cards[i].value);
        descant_fill_rounded_rect(writer->cr, card, 10,
                                  descant_mix_colors(style->background, style->voice, 0.08));
        descant_draw_paragraph(writer->cr, style, descant_inset_rect(card, padding, 12, 4, 52),
                               DESCANT_TEXT_BODY, 0, style->label_color, cards[i].caption);
        descant_draw_text(writer->cr, style, card.x + padding, card.y + 66,
                          max_text_size * fmin(1, (width - 2 * padding) / natural_width),
                          DESCANT_TEXT_BOLD | DESCANT_TEXT_BASELINE, style->text_color, cards[i].value);
    }
}

static DescantRect compute_cell_area(DescantRect row, const DescantColumn *columns, size_t column_count,
                                     size_t column)
{
    double preceding_weight = 0, total_weight = 0;
    for (size_t i = 0; i < column_count; i++) {
        preceding_weight += i < column ? columns[i].width_weight : 0;
        total_weight += columns[i].width_weight;
    }
    const double width = row.width - CELL_PADDING;
    return (DescantRect){row.x + CELL_PADDING + width * preceding_weight / total_weight, row.y + 2,
                         width * columns[column].width_weight / total_weight - CELL_PADDING, row.height - 2};
}

static void draw_table_header(DescantPdfWriter *writer, const DescantColumn *columns, size_t column_count)
{
    const DescantStyle *style = &writer->style;
    bool has_units = false;
    for (size_t i = 0; i < column_count; i++)
        has_units |= columns[i].unit != nullptr;
    const DescantRect row =
        descant_pdf_writer_allocate_area(writer, has_units ? ROW_HEIGHT + 18 : ROW_HEIGHT + 2);
    for (size_t i = 0; i < column_count; i++) {
        DescantRect cell = compute_cell_area(row, columns, column_count, i);
        const DescantTextFlags alignment = columns[i].left_aligned ? DESCANT_TEXT_LEFT : DESCANT_TEXT_RIGHT;
        cell.height = ROW_HEIGHT;
        descant_draw_paragraph(writer->cr, style, cell, DESCANT_TEXT_BODY - 1, alignment | DESCANT_TEXT_BOLD,
                               style->text_color, columns[i].title);
        cell.y += 18;
        if (columns[i].unit)
            descant_draw_paragraph(writer->cr, style, cell, DESCANT_TEXT_SMALL, alignment, style->label_color,
                                   columns[i].unit);
    }
    descant_draw_horizontal_line(writer->cr, row, row.y + row.height - 1, style->label_color);
}

void descant_pdf_writer_add_table(DescantPdfWriter *writer, const DescantColumn *columns, size_t column_count,
                                  const GPtrArray *rows)
{
    g_return_if_fail(writer != nullptr && rows != nullptr);
    const DescantStyle *style = &writer->style;
    ensure_page_space(writer, 4 * ROW_HEIGHT);
    for (guint index = 0; index < rows->len; index++) {
        if (ensure_page_space(writer, ROW_HEIGHT) || index == 0)
            draw_table_header(writer, columns, column_count);
        char *const *cells = rows->pdata[index];
        const DescantRect row = descant_pdf_writer_allocate_area(writer, ROW_HEIGHT);
        if (index % 2)
            descant_fill_rect(writer->cr, row,
                              descant_mix_colors(style->background, style->text_color, 0.04));
        for (size_t i = 0; i < column_count; i++)
            descant_draw_paragraph(writer->cr, style, compute_cell_area(row, columns, column_count, i),
                                   DESCANT_TEXT_BODY,
                                   columns[i].left_aligned ? DESCANT_TEXT_LEFT : DESCANT_TEXT_RIGHT,
                                   style->text_color, cells[i]);
    }
    writer->y += 8;
}

bool descant_pdf_writer_save(DescantPdfWriter *writer, const char *path, GError **error)
{
    g_return_val_if_fail(writer != nullptr && path != nullptr, false);
    end_page(writer);
    const cairo_status_t status = cairo_status(writer->cr);
    cairo_surface_finish(cairo_get_target(writer->cr));
    if (status)
        return descant_set_error(error, DESCANT_ERROR_FILE, _("it cannot be drawn: %s"),
                                 cairo_status_to_string(status));
    return descant_save_bytes(path, writer->bytes->data, writer->bytes->len, error);
}
