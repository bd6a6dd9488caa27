/* Feedback after an exercise. Every remark cites a measurement; none gives health advice. */
#pragma once

#include "practice/assessment.h"

constexpr int DESCANT_MAX_REMARKS = 3;

typedef struct {
    /* All strings are complete, translated sentences. */
    char *remarks[DESCANT_MAX_REMARKS + 1]; /* (owned) (array zero-terminated=1): by descending weight */
    char *transposition_notice;             /* (owned) (nullable): set if sung in another octave or key */
    /* The step range to repeat; weakest_step_count is 0 if no step has a fault. */
    guint weakest_first_step, weakest_step_count;
    int weakest_tonic_midi;
} DescantAdvice;

/* @attempts: (element-type DescantAssessment): at least one, oldest first. */
DescantAdvice descant_create_advice(const DescantExercise *exercise, const GPtrArray *attempts,
                                    const DescantNotation *notation);

/* Returns: (transfer full) (nullable): a sentence, if @assessment is in another octave or key. */
[[nodiscard]] char *descant_format_transposition_notice(const DescantAssessment *assessment);

void descant_advice_clear(DescantAdvice *advice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DescantAdvice, descant_advice_clear)
