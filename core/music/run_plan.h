/* One run through some measures of a piece, and the mapping between its time and the piece's positions. Time
 * 0 is the start of the starting note or the count-in, which precede the music. */
#pragma once

#include "music/piece.h"

constexpr double DESCANT_MIN_TEMPO_RATIO = 0.4;
constexpr double DESCANT_MAX_TEMPO_RATIO = 1.5;
constexpr int DESCANT_MAX_TRANSPOSITION = 12;

typedef struct {
    guint part_index;                  /* the singer's */
    guint first_measure, last_measure; /* indices; @last_measure is clamped to the piece */
    double tempo_ratio;                /* DESCANT_MIN_TEMPO_RATIO to DESCANT_MAX_TEMPO_RATIO */
    int transposition;                 /* in semitones */
    bool has_lead_in;                  /* starts at the phrase that leads into @first_measure */
    bool has_starting_note, has_count_in;
} DescantRunOptions;

typedef struct {
    const DescantPiece *piece; /* must outlive the plan */
    DescantRunOptions options;
    double start_quarters, end_quarters; /* of the music, with the lead-in */
    double count_in_s, music_s;          /* the times at which the count-in and the music start */
    double end_s;
    /* The singer's notes that start in the chosen measures; those of the lead-in come before them. */
    guint first_note, note_count;
} DescantRunPlan;

DescantRunPlan descant_plan_run(const DescantPiece *piece, DescantRunOptions options);

/* Before the music, both continue its first tempo backward. */
double descant_run_plan_quarters_to_seconds(const DescantRunPlan *plan, double position_quarters);
double descant_run_plan_seconds_to_quarters(const DescantRunPlan *plan, double time_s);

/* The length of a conducted beat: a dotted quarter in 6/8. */
double descant_measure_get_beat_quarters(const DescantPieceMeasure *measure);

/* The index of the first note of @part that starts at or after @position_quarters; its note count if there is
 * none. */
guint descant_part_find_note(const DescantPart *part, double position_quarters);
