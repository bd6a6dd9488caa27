/* Rules that detect faults in the assessments of one step across attempts. */
#pragma once

#include "practice/assessment.h"

/* Advice has at most one remark per topic, or two for DESCANT_TOPIC_TUNING. */
typedef enum {
    DESCANT_TOPIC_MISSED,
    DESCANT_TOPIC_WRONG_NOTE,
    DESCANT_TOPIC_TUNING,
    DESCANT_TOPIC_SUSTAIN,
    DESCANT_TOPIC_ONSET,
    DESCANT_TOPIC_TECHNIQUE,
    DESCANT_TOPIC_COUNT,
} DescantTopic;

typedef struct {
    DescantTopic topic;
    /* Returns the magnitude of the fault, or NaN if it is absent. Called with a missed note only for
     * DESCANT_TOPIC_MISSED. */
    float (*compute_magnitude)(const DescantNoteAssessment *note_assessment, const DescantStep *step);
    float base_weight, unit_weight; /* scale: 100 for a missed note, 1 per cent of tuning error */
    /* N_() strings with the placeholders {note}, {size} and {tries}. */
    const char *single_template, *repeated_template;
} DescantFaultRule;

/* Returns: (transfer none) (nullable): nullptr if @index is out of range. */
const DescantFaultRule *descant_get_fault_rule(guint index);
