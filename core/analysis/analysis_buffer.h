/* The recent samples and their analysis frames, which every analyzer stage reads.
 *
 * A stage runs on consecutive ranges of up to descant_analysis_buffer_get_max_batch() frames. For each
 * frame of the range it may read the samples and frames from DESCANT_HISTORY_FRAMES before it, and the
 * samples (not the frames) up to DESCANT_LOOKAHEAD_FRAMES after it. Reading further would make results
 * depend on the block size. Samples before the start and after the end are 0. A stage allocates only in
 * its constructor. */
#pragma once

#include "analysis/analysis_frame.h"
#include "dsp/units.h"

/* The narrowband signal: flat from 50 Hz to 7 kHz, with the DC offset removed. */
constexpr int DESCANT_NARROWBAND_RATE_HZ = 16000;
constexpr int DESCANT_HOP_SAMPLES = DESCANT_RATE_HZ / DESCANT_FRAMES_PER_S;
constexpr int DESCANT_NARROWBAND_HOP_SAMPLES = DESCANT_NARROWBAND_RATE_HZ / DESCANT_FRAMES_PER_S;

constexpr int DESCANT_HISTORY_FRAMES = 200;
constexpr int DESCANT_LOOKAHEAD_FRAMES = 6;
/* The narrowband lookahead is 1 ms shorter, because of the decimation filter. */
constexpr int DESCANT_NARROWBAND_LOOKAHEAD_SAMPLES =
    DESCANT_LOOKAHEAD_FRAMES * DESCANT_NARROWBAND_HOP_SAMPLES - 16;

typedef struct DescantAnalysisBuffer DescantAnalysisBuffer;

/* Returns: (transfer full) */
[[nodiscard]] DescantAnalysisBuffer *descant_analysis_buffer_new(size_t max_batch_frames, guint thread_count);
void descant_analysis_buffer_free(DescantAnalysisBuffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantAnalysisBuffer, descant_analysis_buffer_free)

size_t descant_analysis_buffer_get_max_batch(const DescantAnalysisBuffer *buffer);
/* The thread count that a stage may pass to descant_parallel_for(). */
guint descant_analysis_buffer_get_thread_count(const DescantAnalysisBuffer *buffer);

/* Appends up to one batch of @samples, and returns the number consumed. nullptr appends silence. */
size_t descant_analysis_buffer_append(DescantAnalysisBuffer *buffer, const float *samples, size_t count);

/* Initializes the frames completed by the appended samples, including their levels. Call it after each
 * append. */
DescantFrameRange descant_analysis_buffer_advance(DescantAnalysisBuffer *buffer);

/* Each result is (transfer none), points at the center of frame @index, and may be indexed in both
 * directions. The wideband signal is the unmodified input, including any DC offset. */
const float *descant_analysis_buffer_get_wideband(const DescantAnalysisBuffer *buffer, gint64 index);
const float *descant_analysis_buffer_get_narrowband(const DescantAnalysisBuffer *buffer, gint64 index);
DescantAnalysisFrame *descant_analysis_buffer_get_frame(const DescantAnalysisBuffer *buffer, gint64 index);
