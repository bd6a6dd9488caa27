/* Assesses the pitch, entry and length of each note of a part. Shared by the window and the command line. */
#pragma once

#include "music/piece.h"
#include "practice/assessment.h"

/* The alignment table grows with the product of the written and the sung notes. */
constexpr int DESCANT_MAX_ASSESSED_NOTES = 10'000;

typedef struct {
    DescantPiece *piece;
    guint part_index;
    guint first_note, note_count; /* in the part; at most DESCANT_MAX_ASSESSED_NOTES */
    int transposition;            /* of the targets, in semitones */
    const GArray *frames;         /* (element-type DescantAnalysisFrame): gated, in time order */
    const GArray *notes;          /* (element-type DescantSungNote): including those that the gate rejected */
    /* (array length=note_count) (nullable): when the accompaniment played each note. Without it the singer
     * keeps their own tempo, and may sing in another key. */
    const DescantSpan *expected_spans;
    DescantNotation notation;
    bool ignores_timing; /* the timings are then NaN */
} DescantPieceAttempt;

/* Both are NaN for a missed note. */
typedef struct {
    float entry_s; /* positive if late; without accompaniment, against the tempo of the neighboring notes */
    float length_error_s; /* negative if short */
} DescantNoteTiming;

/* From the most serious. */
typedef enum : uint8_t {
    DESCANT_NOTE_FAULT_WRONG,
    DESCANT_NOTE_FAULT_MISSED,
    DESCANT_NOTE_FAULT_FLAT,
    DESCANT_NOTE_FAULT_SHARP,
    DESCANT_NOTE_FAULT_LATE,
    DESCANT_NOTE_FAULT_EARLY,
    DESCANT_NOTE_FAULT_SHORT,
    DESCANT_NOTE_FAULT_NONE,
} DescantNoteFault;

typedef struct {
    guint measure_index;
    float error;            /* 0 to 1: the mean over its notes; 1 for a missed or wrong note */
    DescantNoteFault fault; /* of its worst note */
    guint worst_note;       /* an index into the assessment's notes */
} DescantMeasureResult;

constexpr int DESCANT_MAX_WEAK_MEASURES = 3;

typedef struct {
    DescantPiece *piece; /* (owned) */
    guint part_index, first_note;
    int transposition;
    DescantAssessment
        *pitches; /* (owned): one entry for each note; descant_summarize_attempts() accepts it */
    DescantNoteTiming *timings; /* (owned): likewise */
    GArray *measures; /* (owned) (element-type DescantMeasureResult): those in which a note starts */
    /* The measures to work on, worst first, as indices into @measures; a repeated measure is listed once. */
    guint weak_measures[DESCANT_MAX_WEAK_MEASURES];
    guint weak_measure_count;
} DescantPieceAssessment;

/* Returns: (transfer full) */
[[nodiscard]] DescantPieceAssessment *descant_assess_piece(const DescantPieceAttempt *attempt);
void descant_piece_assessment_free(DescantPieceAssessment *assessment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantPieceAssessment, descant_piece_assessment_free)

/* Whether a loop may speed up: no note is wrong or missed, and few are out of tune or time. */
bool descant_piece_assessment_is_good(const DescantPieceAssessment *assessment);
