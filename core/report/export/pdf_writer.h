/* Writes an A4 PDF with top-to-bottom layout. Sizes are in the pixels of report/plot/style.h, about 0.6
 * points each. */
#pragma once

#include "report/plot/style.h"

typedef struct DescantPdfWriter DescantPdfWriter;

/* Starts the document with @title. @document_type, such as "Comparison", is drawn above it. Returns:
 * (transfer full) */
[[nodiscard]] DescantPdfWriter *descant_pdf_writer_new(const char *document_type, const char *title,
                                                       const DescantNotation *notation);
void descant_pdf_writer_free(DescantPdfWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantPdfWriter, descant_pdf_writer_free)

/* Each returns: (transfer none) */
cairo_t *descant_pdf_writer_get_cairo(DescantPdfWriter *writer);
const DescantStyle *descant_pdf_writer_get_style(const DescantPdfWriter *writer);

/* Allocates a full-width area of @height, on a new page if the current page has insufficient space. */
DescantRect descant_pdf_writer_allocate_area(DescantPdfWriter *writer, double height);

/* Keeps the heading on the same page as the following @keep_with_next_height pixels. */
void descant_pdf_writer_add_heading(DescantPdfWriter *writer, const char *text, double keep_with_next_height);
void descant_pdf_writer_add_paragraph(DescantPdfWriter *writer, DescantColor color, const char *text);
/* Adds a one-line @warning about the recording @name. */
void descant_pdf_writer_add_warning(DescantPdfWriter *writer, const char *name, const char *warning);

typedef struct {
    const char *caption;
    const char *value;
} DescantSummaryCard;

/* Adds a row of cards, each with a caption and a value in large text. */
void descant_pdf_writer_add_summary_cards(DescantPdfWriter *writer, const DescantSummaryCard *cards,
                                          size_t card_count);

typedef struct {
    const char *title;
    const char *unit;    /* (nullable) */
    double width_weight; /* relative to the other columns */
    bool left_aligned;   /* true for text; numbers are right-aligned */
} DescantColumn;

/* Copies the arguments into a GStrv table row. */
#define DESCANT_ROW(...) g_strdupv((char **)(const char *[]){__VA_ARGS__, nullptr})

/* Repeats the column titles on each page. @rows: (element-type GStrv) */
void descant_pdf_writer_add_table(DescantPdfWriter *writer, const DescantColumn *columns, size_t column_count,
                                  const GPtrArray *rows);

/* Finishes the document and writes it to @path. The error message does not include @path. */
[[nodiscard]] bool descant_pdf_writer_save(DescantPdfWriter *writer, const char *path, GError **error);
