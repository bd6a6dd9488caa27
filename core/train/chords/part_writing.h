/* Random chords and rhythms for a synthetic rehearsal. */
#pragma once

#include "analysis/analysis_frame.h"
#include "dsp/random.h"

constexpr int DESCANT_MIX_FRAME_COUNT = 10 * DESCANT_FRAMES_PER_S;
constexpr int DESCANT_MIX_PARTS = 4;
constexpr int DESCANT_MIX_MAX_BEATS = 64;

typedef struct {
    int start;                    /* frame index */
    int notes[DESCANT_MIX_PARTS]; /* 0 is a rest */
    bool tied[DESCANT_MIX_PARTS];
    int consonant_frames;
} DescantBeat;

typedef struct {
    DescantBeat
        beats[DESCANT_MIX_MAX_BEATS + 1]; /* entry @beat_count is a sentinel that ends the last beat */
    int beat_count;
} DescantPartWriting;

void descant_generate_part_writing(DescantRandom *random, DescantPartWriting *writing);
