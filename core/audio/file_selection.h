/* The track and channel that the user chose for a file. descant_decoder_open() applies the choice until the
 * process ends, so that playback, analysis and reports of one file agree. Thread-safe. */
#pragma once

#include "audio/downmix.h"

constexpr int DESCANT_DEFAULT_TRACK = -1;

typedef struct {
    int track;   /* zero-based among the audio tracks, or DESCANT_DEFAULT_TRACK */
    int channel; /* zero-based, or DESCANT_ANY_CHANNEL */
} DescantFileSelection;

constexpr DescantFileSelection DESCANT_DEFAULT_SELECTION = {DESCANT_DEFAULT_TRACK, DESCANT_ANY_CHANNEL};

void descant_set_file_selection(const char *path, DescantFileSelection selection);
DescantFileSelection descant_get_file_selection(const char *path);
