/* The result of an exercise: three predictions, the tuning of each note, and feedback messages. */
#pragma once

#include "practice/exercise_runner.h"
#include "report/text/advice.h"
#include "ui/services/results.h"
#include "ui/services/settings.h"

#define DESCANT_TYPE_RESULT_CARD (descant_result_card_get_type())
G_DECLARE_FINAL_TYPE(DescantResultCard, descant_result_card, DESCANT, RESULT_CARD, GtkBox)

/* Returns: (transfer floating) */
[[nodiscard]] DescantResultCard *descant_result_card_new(DescantSettings *settings, DescantResults *results);

/* Holds a reference to @attempts (element-type DescantAssessment), the assessments of @runner. */
void descant_result_card_set_result(DescantResultCard *self, const DescantExerciseRunner *runner,
                                    GPtrArray *attempts, const DescantAdvice *feedback);
