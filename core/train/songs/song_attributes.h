/* Approximates the attributes that Khine, Nwe and Li labeled manually: a song's tempo and the singer's
 * gender. They are used only to assign singing to the paper's six classes. */
#pragma once

#include "analysis/detect/segment_classifier.h"
#include "train/songs/song_track.h"

/* Returns the tempo, from 60 to 190 bpm, that maximizes the onset autocorrelation. */
float descant_estimate_tempo_bpm(const DescantSongTrack *track);

/* Returns the median pitch in @span after subtracting the mean spectrum of the song's nonvocal frames. */
float descant_estimate_voice_hz(const DescantSongTrack *track, DescantSpan span);

DescantSegmentClass descant_get_vocal_class(float voice_hz, float tempo_bpm);
