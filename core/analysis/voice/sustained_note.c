#include "analysis/voice/sustained_note.h"

#include "dsp/units.h"

constexpr int MIN_NOTE_FRAMES = 150;
constexpr int REPORT_INTERVAL_FRAMES = 50;
constexpr int MAX_GAP_FRAMES = 10; /* a dropout or a click does not end the note */
constexpr int SAME_NOTE_CENTS = 70;

bool descant_sustained_note_tracker_add_frame(DescantSustainedNoteTracker *tracker,
                                              const DescantAnalysisFrame *frame, DescantSungNote *note)
{
    g_return_val_if_fail(tracker != nullptr && frame != nullptr, false);
    const bool is_sung = frame->sung && frame->center_hz > 0;
    const bool is_same_note =
        is_sung && tracker->frame_count > 0 &&
        fabs(descant_compute_interval_cents(tracker->frames[tracker->frame_count / 2].center_hz,
                                            frame->center_hz)) <= SAME_NOTE_CENTS;
    tracker->gap_frames = is_same_note ? 0 : tracker->gap_frames + 1;
    if (tracker->frame_count == 0 || tracker->gap_frames > MAX_GAP_FRAMES) {
        tracker->frame_count = tracker->gap_frames = 0;
        tracker->start_s = descant_frame_index_to_seconds(frame->index);
        if (!is_sung)
            return false;
    }
    if (tracker->frame_count == DESCANT_SUSTAINED_NOTE_FRAMES) {
        tracker->frame_count -= REPORT_INTERVAL_FRAMES;
        memmove(tracker->frames, tracker->frames + REPORT_INTERVAL_FRAMES,
                tracker->frame_count * sizeof *frame);
    }
    DescantAnalysisFrame *stored_frame = &tracker->frames[tracker->frame_count++];
    *stored_frame = *frame;
    if (tracker->gap_frames > 0) {
        stored_frame->f0_hz = 0;
        stored_frame->center_hz = stored_frame[-1].center_hz;
    }
    if (tracker->frame_count < MIN_NOTE_FRAMES || tracker->frame_count % REPORT_INTERVAL_FRAMES != 0)
        return false;
    *note = descant_measure_note_with_scratch(tracker->frames, tracker->frame_count, true, tracker->scratch);
    note->start_s = tracker->start_s;
    note->fall_cents = NAN;
    return true;
}
