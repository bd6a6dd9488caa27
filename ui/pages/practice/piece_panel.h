/* The selected piece: its part, the player's controls and the last result. Its actions have the prefix
 * "piece". Signal: running-changed (). */
#pragma once

#include "ui/pages/practice/repertoire_model.h"

#define DESCANT_TYPE_PIECE_PANEL (descant_piece_panel_get_type())
G_DECLARE_FINAL_TYPE(DescantPiecePanel, descant_piece_panel, DESCANT, PIECE_PANEL, GtkBox)

/* @page_settings: the Practice page's settings. Returns: (transfer floating) */
[[nodiscard]] DescantPiecePanel *descant_piece_panel_new(const DescantServices *services,
                                                         DescantRepertoireModel *model,
                                                         GSettings *page_settings);

bool descant_piece_panel_is_running(DescantPiecePanel *self);
/* Starts a run with the current controls, or stops the active one. */
void descant_piece_panel_toggle_run(DescantPiecePanel *self);
/* A no-op when idle. */
void descant_piece_panel_stop_run(DescantPiecePanel *self);
