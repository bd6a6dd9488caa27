/* Pointer and keyboard input for the timeline's seek bar. */
#pragma once

#include "ui/services/playback.h"
#include "ui/widgets/canvas.h"

/* Clicking and dragging seek. Dragging with Shift or the secondary button, dragging a loop boundary, and
 * Shift with the arrow keys set the loop. A double click activates "timeline.loop-at" with the time.
 * @playback must outlive @seek_bar. */
void descant_add_seek_input(DescantCanvas *seek_bar, DescantPlayback *playback);

/* Returns the span being selected by a drag, or else the playback loop. */
DescantSpan descant_seek_input_get_loop(DescantCanvas *seek_bar);

DescantAxes descant_seek_input_get_axes(DescantCanvas *seek_bar);

/* Sets @loop, and seeks to its start if the position is outside it. */
void descant_start_loop(DescantPlayback *playback, DescantSpan loop);
