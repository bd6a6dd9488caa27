/* User-facing text for an analysis, shared by the CLI, the GUI and the reports. */
#pragma once

#include "engine/analysis.h"
#include "music/note_names.h"

/* The number of columns in the note table. */
constexpr int DESCANT_NOTE_COLUMN_COUNT = 12;

/* Each is translated. Returns: (transfer none) */
const char *descant_note_column_get_title(guint column);
const char *descant_note_column_get_unit(guint column);

/* Returns: (transfer full): DESCANT_NOTE_COLUMN_COUNT cells. */
GStrv descant_note_dup_cells(const DescantSungNote *note, const DescantNotation *notation);

/* Example: "1:05.2". Returns: (transfer full) */
[[nodiscard]] char *descant_format_timestamp(double seconds);

/* Examples: "72 %", "la 60 %, so 31 %", or the rejection reason. @user_model: (nullable). Returns:
 * (transfer full) */
[[nodiscard]] char *descant_analysis_format_prediction(const DescantAnalysis *analysis,
                                                       DescantPredictionKind kind,
                                                       const DescantModel *user_model);

/* Example: "C3 to G4"; a dash without notes. Returns: (transfer full) */
[[nodiscard]] char *descant_analysis_format_range(const DescantAnalysis *analysis,
                                                  const DescantNotation *notation);

/* The duration-weighted mean distance of the notes from the nearest semitone; NaN without notes. */
double descant_analysis_get_mistuning_cents(const DescantAnalysis *analysis, const DescantNotation *notation);

/* Each returns one translated paragraph. Returns: (transfer none) */
const char *descant_get_metrics_help(void);
const char *descant_get_singer_help(void);
