/* Draws a rehearsal's drift, chord and blend on three canvases and updates them. */
#pragma once

#include "ui/pages/choir/choir_model.h"
#include "ui/widgets/canvas.h"

typedef struct {
    /* (unowned): set by the owner, whose lifetime the struct shares */
    DescantSettings *settings;
    DescantPlayback *playback;
    DescantChoirModel *model;
    DescantCanvas *drift, *chord, *blend;
    DescantTemperament temperament;

    /* State at the last redraw. */
    double drawn_position_s, drawn_chord_end_s;
} DescantChoirViews;

void descant_choir_views_attach(DescantChoirViews *views);

/* Redraws the canvases affected by a position change, or all of them if @redraw_all. */
void descant_choir_views_update(DescantChoirViews *views, bool redraw_all);
