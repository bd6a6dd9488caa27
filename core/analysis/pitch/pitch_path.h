/* The stateful steps of the pitch tracker: the only ones that must process frames in order. */
#pragma once

#include "analysis/pitch/pitch_frame.h"

/* Updates the background spectrum, and the recent peak, floor and decay of the level, for frame @index. */
void descant_pitch_update_background(const DescantPitchHistory *history, gint64 index);

/* Sums over the paths through the candidates: sets the forward probabilities and running means of frame
 * @index, and the smoothed probabilities of the frame DESCANT_PITCH_LAG_FRAMES before it. */
void descant_pitch_run_forward_backward(const DescantPitchHistory *history, gint64 index);
