/* Follows a singer through one run of a piece: collects the trace, marks each note once it has been sung, and
 * in wait mode lets the player go on. One thread makes all calls. */
#pragma once

#include "analysis/pipeline/sink.h"
#include "audio/piece_player.h"
#include "practice/piece_assessment.h"
#include "practice/piece_marks.h"

typedef struct DescantPieceRunner DescantPieceRunner;

/* Create it before the player's source is read. @player plays @piece, and must outlive the runner. With
 * @waits, playback stops on each note until it is sung, and timing is not assessed. Returns: (transfer full)
 */
[[nodiscard]] DescantPieceRunner *descant_piece_runner_new(DescantPiece *piece, DescantPiecePlayer *player,
                                                           const DescantNotation *notation, bool waits);
void descant_piece_runner_free(DescantPieceRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantPieceRunner, descant_piece_runner_free)

/* A singer who is exactly with the start of the player's source is captured at @clock_s on the results'
 * clock. That is a block's time minus its source_position_s, plus the round-trip delay. Results are ignored
 * until the first call. */
void descant_piece_runner_set_origin(DescantPieceRunner *runner, double clock_s);

/* Pass every live result of each kind, in order. */
void descant_piece_runner_add_frame(DescantPieceRunner *runner, const DescantAnalysisFrame *frame);
void descant_piece_runner_add_gated_frame(DescantPieceRunner *runner, const DescantAnalysisFrame *frame);
void descant_piece_runner_add_note(DescantPieceRunner *runner, const DescantSungNote *note);

/* The position that the singer has reached at @clock_s. */
double descant_piece_runner_get_position_quarters(const DescantPieceRunner *runner, double clock_s);
/* Whether the gated frames have passed the end of the run. */
bool descant_piece_runner_is_finished(const DescantPieceRunner *runner);

/* Each returns: (transfer none): a GArray for DescantPieceView. Take a reference to keep it. */
GArray *descant_piece_runner_get_trace(const DescantPieceRunner *runner);
GArray *descant_piece_runner_get_marks(const DescantPieceRunner *runner);

/* Assesses the notes reached so far, and updates their marks. Returns: (transfer full) */
[[nodiscard]] DescantPieceAssessment *descant_piece_runner_assess(DescantPieceRunner *runner);
