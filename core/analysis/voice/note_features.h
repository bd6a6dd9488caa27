/* Features for note segmentation: pitch stability and vowel onsets. */
#pragma once

#include "analysis/analysis_buffer.h"

/* The pitch must be known this many frames past the current one. */
constexpr int DESCANT_NOTE_LOOKAHEAD_FRAMES = 34;

typedef struct {
    float center_midi;             /* vibrato removed, steps between notes preserved; NaN if unvoiced */
    float stable_midi;             /* the pitch that is stable from this frame on, or NaN if it is changing */
    float short_stable_midi;       /* as stable_midi, but over the duration of a note in a fast passage */
    float vibrato_range_semitones; /* peak to peak */
    float onset_db;      /* at an onset, the abrupt rise of the band levels in excess of the background
                            fluctuation; otherwise 0 */
    float vowel_db;      /* the mean level of the bands, which even a voiced consonant lowers */
    float next_vowel_db; /* vowel_db averaged over the 0.1 s after an onset */
} DescantNoteFeatures;

/* The frame's pitch, or 0 if it explains so little of the power that it belongs to a background voice. */
static inline float descant_get_foreground_f0_hz(const DescantAnalysisFrame *frame)
{
    constexpr float min_periodicity = 0.15f;
    return frame->periodicity >= min_periodicity ? frame->f0_hz : 0;
}

typedef struct DescantNoteFeatureExtractor DescantNoteFeatureExtractor;

/* Borrows @buffer, which must outlive the extractor. Returns: (transfer full) */
[[nodiscard]] DescantNoteFeatureExtractor *
descant_note_feature_extractor_new(const DescantAnalysisBuffer *buffer);
void descant_note_feature_extractor_free(DescantNoteFeatureExtractor *extractor);

/* Call with consecutive values of @index. */
DescantNoteFeatures descant_note_feature_extractor_process_frame(DescantNoteFeatureExtractor *extractor,
                                                                 gint64 index);
