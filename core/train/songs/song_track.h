/* A training recording for the song network: its spectrogram at one byte per bin, and its voice labels.
 * Excerpts are transposed, stretched and mixed as spectra, which is much faster than as samples. */
#pragma once

#include "analysis/detect/label_track.h"
#include "analysis/detect/song_network.h"

typedef enum {
    DESCANT_TRACK_SONG,
    DESCANT_TRACK_SINGER, /* unaccompanied */
    DESCANT_TRACK_SPEECH,
    DESCANT_TRACK_SOLO,          /* a melody instrument */
    DESCANT_TRACK_ACCOMPANIMENT, /* a piano or a guitar */
    DESCANT_TRACK_BAND,          /* instrumental music */
    DESCANT_TRACK_NOISE,
    DESCANT_TRACK_KINDS,
} DescantTrackKind;

typedef enum {
    DESCANT_VOICE_ABSENT,
    DESCANT_VOICE_PRESENT,
    DESCANT_VOICE_UNKNOWN,
} DescantVoicePresence;

typedef struct {
    DescantTrackKind kind;
    size_t frame_count;
    GByteArray *bins;     /* (owned) */
    guint8 *voice_labels; /* (owned): one DescantVoicePresence per frame */
    float power;          /* the mean, weighted to exclude near-silent frames */
} DescantSongTrack;

/* @samples: (element-type float). @labels: (nullable): without them the voice is unknown.
 * Returns: (transfer full) */
[[nodiscard]] DescantSongTrack *descant_song_track_new(DescantTrackKind kind, const GArray *samples,
                                                       const DescantLabelTrack *labels);
void descant_song_track_free(DescantSongTrack *track);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSongTrack, descant_song_track_free)

/* Writes @count rows of bins from frame @first on, wrapping around at the end. */
void descant_song_track_read(const DescantSongTrack *track, size_t first, size_t count, float *bins);
