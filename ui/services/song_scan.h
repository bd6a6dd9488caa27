/* Detects the sung segments of a file in the background. GTK thread only.
 *
 * Signal: changed, when the map or the state changes. */
#pragma once

#include "engine/file_scan.h"
#include "ui/services/results.h"

#define DESCANT_TYPE_SONG_SCAN (descant_song_scan_get_type())
G_DECLARE_FINAL_TYPE(DescantSongScan, descant_song_scan, DESCANT, SONG_SCAN, GObject)

/* @settings and @results supply the settings for the other analyses that share the scan's decoding pass.
 * Returns: (transfer full) */
[[nodiscard]] DescantSongScan *descant_song_scan_new(DescantSettings *settings, DescantResults *results);

/* Discards the previous result and scans @path (nullable). */
void descant_song_scan_start(DescantSongScan *self, const char *path);
/* Keeps the partial map. Does not block. */
void descant_song_scan_stop(DescantSongScan *self);

DescantScanState descant_song_scan_get_state(DescantSongScan *self);
/* Returns: (transfer none) (nullable): valid until the next `changed` signal. */
const DescantSongMap *descant_song_scan_get_map(DescantSongScan *self);
