/* The timeline of a recording: level, sung spans, loop and playback position. */
#pragma once

#include "analysis/detect/song_map.h"
#include "report/plot/style.h"

/* x is time in seconds. */
DescantAxes descant_compute_timeline_axes(const DescantStyle *style, DescantRect area, double length_s);

/* Sung spans are colored and underlined. @map: (nullable): may be shorter than the x axis. */
void descant_plot_song_map(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                           const DescantSongMap *map);

void descant_plot_timeline_loop(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                DescantSpan loop);
void descant_plot_timeline_position(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                    double position_s);
/* Labels the time at pointer position @x. */
void descant_plot_timeline_pointer(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes, double x);
