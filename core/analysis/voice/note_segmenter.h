/* Segments sung frames into notes. */
#pragma once

#include "analysis/analysis_buffer.h"
#include "analysis/voice/sung_note.h"

typedef struct DescantNoteSegmenter DescantNoteSegmenter;

/* Borrows @buffer, which must outlive the segmenter. Returns: (transfer full) */
[[nodiscard]] DescantNoteSegmenter *descant_note_segmenter_new(DescantAnalysisBuffer *buffer);
void descant_note_segmenter_free(DescantNoteSegmenter *segmenter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantNoteSegmenter, descant_note_segmenter_free)

/* @range must be gated. Calls @func with each note that has ended. The analysis buffer must contain the
 * pitch of DESCANT_GATE_DELAY_FRAMES further frames. */
void descant_note_segmenter_process_range(DescantNoteSegmenter *segmenter, DescantFrameRange range,
                                          DescantSungNoteFunc func, void *data);

/* Ends the note in progress. */
void descant_note_segmenter_flush(DescantNoteSegmenter *segmenter, DescantSungNoteFunc func, void *data);
