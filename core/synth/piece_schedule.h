/* The synthesizer events of one run through a piece. */
#pragma once

#include "music/run_plan.h"
#include "synth/soundfont_synth.h"

/* Part N plays on channel N; these follow the parts. */
constexpr int DESCANT_PART_CHANNEL_COUNT = DESCANT_SYNTH_CHANNEL_COUNT - 4;
constexpr int DESCANT_DRUM_CHANNEL = DESCANT_PART_CHANNEL_COUNT;
constexpr int DESCANT_METRONOME_CHANNEL = DESCANT_PART_CHANNEL_COUNT + 1;
constexpr int DESCANT_COUNT_IN_CHANNEL = DESCANT_PART_CHANNEL_COUNT + 2;
constexpr int DESCANT_STARTING_NOTE_CHANNEL = DESCANT_PART_CHANNEL_COUNT + 3;

typedef struct {
    double time_s;
    uint8_t channel, key;
    uint8_t velocity; /* 0 releases the key */
} DescantSynthEvent;

/* Returns: (transfer full) (element-type DescantSynthEvent): by time, with releases first. */
[[nodiscard]] GArray *descant_schedule_run(const DescantRunPlan *plan);
