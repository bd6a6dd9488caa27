/* The result of a run, or the weakest measures of earlier runs. Its buttons activate piece.loop-weak-measure.
 * Signal: measure-selected (guint measure_index), from the measure map. */
#pragma once

#include "library/repertoire.h"
#include "practice/piece_assessment.h"
#include "ui/services/settings.h"
#include "ui/widgets/canvas.h"

#define DESCANT_TYPE_PIECE_RESULT (descant_piece_result_get_type())
G_DECLARE_FINAL_TYPE(DescantPieceResult, descant_piece_result, DESCANT, PIECE_RESULT, GtkBox)

/* Returns: (transfer floating) */
[[nodiscard]] DescantPieceResult *descant_piece_result_new(DescantSettings *settings);

/* @assessment must stay valid while the widget is mapped. @entry adds the weak measures of earlier runs. */
void descant_piece_result_show_assessment(DescantPieceResult *self, const DescantPieceAssessment *assessment,
                                          const DescantRepertoireEntry *entry);
/* Hides the widget if @entry has no weak measure in the part. */
void descant_piece_result_show_history(DescantPieceResult *self, const DescantPiece *piece,
                                       const DescantRepertoireEntry *entry, guint part_index);

/* The index of the measure that is listed at @rank, from 0; -1 if there is none. */
int descant_piece_result_get_weak_measure(DescantPieceResult *self, guint rank);
