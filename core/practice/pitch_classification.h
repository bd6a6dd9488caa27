/* Decides whether each sung note is in tune, flat, sharp or wrong. Shared by exercises and pieces. */
#pragma once

#include <stdint.h>

#include "practice/assessment.h"

/* Errors from this size on may be classified as a wrong note instead of flat or sharp. */
constexpr int DESCANT_WRONG_NOTE_CENTS = 70;

/* Another octave is accepted under all of them. */
typedef enum : uint8_t {
    DESCANT_PITCH_RULES_ANY_KEY,
    DESCANT_PITCH_RULES_WRITTEN_KEY,
    DESCANT_PITCH_RULES_SIREN, /* any key, a wide tolerance, and no wrong notes */
} DescantPitchRules;

/* Returns: (transfer full): @note_count missed notes, whose target_midi the caller sets. */
[[nodiscard]] DescantAssessment *descant_assessment_new(guint note_count);

static inline bool descant_note_assessment_is_sung(const DescantNoteAssessment *note_assessment)
{
    return !isnan(note_assessment->sung_note.midi);
}

/* Converts each sung_note to the tuning of @notation, and sets the cents, the outcomes and the transposition.
 * @offset: from descant_align_notes(). */
void descant_classify_pitches(DescantAssessment *assessment, const DescantNotation *notation, float offset,
                              DescantPitchRules rules);
