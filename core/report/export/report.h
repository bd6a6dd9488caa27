/* Reports of a take, a comparison or a rehearsal: a PDF, measurements as CSV, or one view as PNG or SVG. */
#pragma once

#include "engine/performance.h"
#include "engine/rehearsal_summary.h"
#include "library/take.h"
#include "report/export/drawing.h"
#include "report/text/summary_table.h"

typedef enum {
    DESCANT_REPORT_VIEW_PITCH,
    DESCANT_REPORT_VIEW_SPECTRUM,
} DescantReportView;

typedef struct {
    const char *path;
    DescantFormat format;
    DescantReportView view; /* for a PNG or SVG of a take or a comparison */
    DescantTextOptions text_options;
    DescantTemperament temperament; /* for the chords of a rehearsal */
    /* (nullable): both are set if the PDF is of a library take, whose stored metrics it then shows */
    const DescantTake *take;
    const char *singer_name;
} DescantReport;

/* Creates the drawing of a PNG or SVG report and initializes @style and @area. Returns: (transfer full) */
[[nodiscard]] DescantDrawing *descant_report_create_drawing(const DescantReport *report, DescantStyle *style,
                                                            DescantRect *area);

/* @second: (nullable): if set, the report is a comparison. The error message does not include the path. */
[[nodiscard]] bool descant_report_save_performances(const DescantReport *report,
                                                    const DescantPerformance *first,
                                                    const DescantPerformance *second, GError **error);

/* PNG and SVG reports show the drift curve. @warning: (nullable): a one-line warning about the recording. */
[[nodiscard]] bool descant_report_save_rehearsal(const DescantReport *report,
                                                 const DescantRehearsalSummary *summary, const char *title,
                                                 const char *warning, GError **error);
