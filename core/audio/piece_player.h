/* Plays one run through a piece. Its controls may be used from any thread while another reads its source. */
#pragma once

#include "audio/source.h"
#include "music/run_plan.h"
#include "synth/soundfont_synth.h"

/* Gains of the singer's own part, and the initial gain of each other part. */
constexpr float DESCANT_GAIN_LOUD = 1;
constexpr float DESCANT_GAIN_SOFT = 0.25f;
constexpr float DESCANT_GAIN_OTHER_PART = 0.4f;

typedef struct DescantPiecePlayer DescantPiecePlayer;

/* Keeps references to @piece and @synth. Players may share a synthesizer if only one is read at a time. It
 * starts with the own part loud and the metronome off. Returns: (transfer full) */
[[nodiscard]] DescantPiecePlayer *descant_piece_player_new(DescantPiece *piece, DescantRunOptions options,
                                                           double a4_hz, DescantSoundfontSynth *synth);
void descant_piece_player_unref(DescantPiecePlayer *player);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantPiecePlayer, descant_piece_player_unref)

/* Returns: (transfer none) */
const DescantRunPlan *descant_piece_player_get_plan(const DescantPiecePlayer *player);

/* Call it once. The source cannot seek, and holds a reference to @player.
 * @recording: (transfer full) (nullable): the piece's own audio. It is mixed in only at the written tempo and
 * key. Returns: (transfer full) */
[[nodiscard]] DescantSource *descant_piece_player_create_source(DescantPiecePlayer *player,
                                                                DescantSource *recording);

/* @gain: 0 to 1. */
void descant_piece_player_set_part_gain(DescantPiecePlayer *player, guint part_index, float gain);
void descant_piece_player_set_metronome(DescantPiecePlayer *player, bool enabled);

/* Playback waits just after the notes that start at @position_quarters, which keep sounding, until this is
 * raised. It is INFINITY at first. */
void descant_piece_player_set_wait_position(DescantPiecePlayer *player, double position_quarters);

/* The position that was played at @source_s of the source. After a wait it is exact only for later times. */
double descant_piece_player_get_position_quarters(const DescantPiecePlayer *player, double source_s);
