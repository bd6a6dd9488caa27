/* Plots of the Practice page. */
#pragma once

#include "practice/exercise_runner.h"
#include "practice/voice_map.h"
#include "report/plot/style.h"

/* Plots all targets of @exercise. */
void descant_plot_exercise(cairo_t *cr, const DescantStyle *style, DescantRect area,
                           const DescantExercise *exercise, int tonic_midi);

/* Plots the scrolling targets with the sung pitch overlaid. */
void descant_plot_exercise_runner(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                  const DescantExerciseRunner *runner);

/* Plots the deviation of each note. @attempts: (element-type DescantAssessment): at least one. */
void descant_plot_assessments(cairo_t *cr, const DescantStyle *style, DescantRect area,
                              const DescantExercise *exercise, const GPtrArray *attempts);

/* Returns: (transfer full): the text equivalent of descant_plot_assessments(). */
[[nodiscard]] char *descant_format_assessments(const DescantExercise *exercise, const GPtrArray *attempts,
                                               const DescantNotation *notation);

/* Plots level against pitch, with @range shaded. */
void descant_plot_voice_map(cairo_t *cr, const DescantStyle *style, DescantRect area,
                            const DescantVoiceMap *map, DescantVoiceRange range);

/* Draws the pitch and level of @frame over descant_plot_voice_map(). */
void descant_plot_voice_map_cursor(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                   const DescantVoiceMap *map, DescantVoiceRange range,
                                   const DescantAnalysisFrame *frame);
