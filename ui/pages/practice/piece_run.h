/* Plays one run of a piece at a time, and follows the singer through it.
 *
 * Signals:
 * - prepared (): the player exists and has not been read yet; set its gains here
 * - updated (): the position, the trace or the marks changed
 * - finished (gboolean is_complete): the run ended, was stopped or failed to start. The runner is valid until
 *   the emission returns; a handler may start the next run. */
#pragma once

#include "practice/piece_runner.h"
#include "ui/services/services.h"

#define DESCANT_TYPE_PIECE_RUN (descant_piece_run_get_type())
G_DECLARE_FINAL_TYPE(DescantPieceRun, descant_piece_run, DESCANT, PIECE_RUN, GObject)

/* Returns: (transfer full) */
[[nodiscard]] DescantPieceRun *descant_piece_run_new(const DescantServices *services);

/* Switches the source to the microphone, and prepares the player on a thread.
 * @audio_path: (nullable): the piece's recording. */
void descant_piece_run_start(DescantPieceRun *self, DescantPiece *piece, DescantRunOptions options,
                             const char *audio_path, bool waits);
/* Emits `finished` synchronously. A no-op when idle. */
void descant_piece_run_stop(DescantPieceRun *self);
bool descant_piece_run_is_active(DescantPieceRun *self);

/* Each returns: (transfer none) (nullable): nullptr until the player is prepared. */
DescantPiecePlayer *descant_piece_run_get_player(DescantPieceRun *self);
DescantPieceRunner *descant_piece_run_get_runner(DescantPieceRun *self);

/* Requires a runner. */
double descant_piece_run_get_position_quarters(DescantPieceRun *self);
