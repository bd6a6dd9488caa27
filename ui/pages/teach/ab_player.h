/* Plays two performances at matched loudness and switches between them.
 * Signal: position-changed, when the position changes. Actions: ab.play, ab.select-side (int), ab.skip (int
 * seconds). */
#pragma once

#include "engine/performance.h"
#include "ui/services/messages.h"
#include "ui/services/playback.h"

#define DESCANT_TYPE_AB_PLAYER (descant_ab_player_get_type())
G_DECLARE_FINAL_TYPE(DescantAbPlayer, descant_ab_player, DESCANT, AB_PLAYER, GtkBox)

/* Stops playback and sets @performances. Each is (nullable); playback requires both. */
void descant_ab_player_set_performances(DescantAbPlayer *self, DescantMessages *messages,
                                        DescantPlayback *playback, DescantPerformance *const performances[2]);

/* Relative to each performance's start; NaN before the first playback or seek. */
double descant_ab_player_get_position_s(DescantAbPlayer *self);
void descant_ab_player_seek(DescantAbPlayer *self, double position_s);
