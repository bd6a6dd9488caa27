/* Shared by piece_panel.c (the display), piece_panel_runs.c and piece_panel_exports.c. */
#pragma once

#include "ui/pages/practice/piece_controls.h"
#include "ui/pages/practice/piece_mixer.h"
#include "ui/pages/practice/piece_panel.h"
#include "ui/pages/practice/piece_result.h"
#include "ui/pages/practice/piece_run.h"
#include "ui/pages/practice/piece_score.h"

struct _DescantPiecePanel {
    GtkBox parent_instance;
    DescantServices services;
    GSettings *page_settings;
    DescantRepertoireModel *model;
    const DescantRepertoireState *state; /* the model's */
    DescantPieceRun *run;
    GActionMap *actions;

    /* What is shown. While the model emits `changed`, these still describe the previous state. */
    DescantPiece *piece;           /* (owned) (nullable) */
    DescantRepertoireEntry *entry; /* (unowned) (nullable) */
    guint part_index;
    GArray *listed_parts; /* (element-type guint): the part of each row of @part_chooser */
    bool is_updating;

    /* The last run that reached a note. */
    DescantPieceAssessment *assessment; /* (owned) (nullable) */
    GArray *trace, *marks;              /* (owned) (nullable) */
    guint pass_count;                   /* the completed passes of the current loop */

    GtkStack *pages;
    AdwStatusPage *error_page;
    GtkLabel *title, *subtitle, *status, *missing_audio_label;
    GtkWidget *missing_audio_bar, *choosers;
    GtkDropDown *part_chooser, *verse_chooser;
    AdwBin *score_bin, *result_bin;
    GtkToggleButton *loop_button;
    GtkButton *start_button;
    DescantPieceScore *score;
    DescantPieceResult *result;
    DescantPieceControls *controls;
    DescantPieceMixer *mixer;
};

/* piece_panel.c */
void descant_piece_panel_update_score(DescantPiecePanel *self);
/* Shows the controls for a running or an idle panel. */
void descant_piece_panel_update_controls(DescantPiecePanel *self);
void descant_piece_panel_scroll_to_measure(DescantPiecePanel *self, guint measure_index);

/* piece_panel_runs.c */
void descant_piece_panel_connect_run(DescantPiecePanel *self);
/* Applies the levels and the metronome setting to the active player, if any. */
void descant_piece_panel_apply_levels(DescantPiecePanel *self);
/* Shows the weakest measures of earlier runs in place of the last result. */
void descant_piece_panel_clear_result(DescantPiecePanel *self);

/* piece_panel_exports.c: each asks for the destination first. */
void descant_piece_panel_export_tracks(DescantPiecePanel *self);
void descant_piece_panel_export_report(DescantPiecePanel *self);
