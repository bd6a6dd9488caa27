/* Plots of one note's metrics and vowel. */
#pragma once

#include "analysis/voice/sung_note.h"
#include "report/plot/style.h"

/* Formats @note as "A4 +7 cents · 1.2 s · vibrato 5.6 Hz ±35 cents". If @is_in_progress, omits the pitch: the
 * tuner shows the current one, which near a quarter tone may have a different name from the mean. Returns:
 * (transfer full) */
[[nodiscard]] char *descant_note_dup_summary(const DescantSungNote *note, const DescantNotation *notation,
                                             bool is_in_progress);

constexpr int DESCANT_NOTE_METRICS_WIDTH = 270;
constexpr int DESCANT_NOTE_METRICS_HEIGHT = 345;

/* Draws the metrics table, scaled to fit @area. @note: (nullable). If @is_in_progress, omits its name. */
void descant_plot_note_metrics(cairo_t *cr, const DescantStyle *style, DescantRect area, const char *title,
                               const DescantSungNote *note, bool is_in_progress);

/* F2 on x and F1 on y, both reversed, as is conventional in phonetics. */
DescantAxes descant_compute_vowel_axes(const DescantStyle *style, DescantRect area);

/* Draws the axes and the male-to-female formant range of the five vowels. */
void descant_plot_vowel_background(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes);

typedef struct {
    float f1_hz, f2_hz;
} DescantVowelPoint;

/* @history is ordered oldest first. */
void descant_plot_vowel_history(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                const DescantVowelPoint *history, size_t count, bool dimmed);
