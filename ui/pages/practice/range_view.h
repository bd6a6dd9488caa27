/* The range finder and the current singer's voice map (level against pitch), which is stored in the
 * library. */
#pragma once

#include "practice/range.h"
#include "ui/services/services.h"

#define DESCANT_TYPE_RANGE_VIEW (descant_range_view_get_type())
G_DECLARE_FINAL_TYPE(DescantRangeView, descant_range_view, DESCANT, RANGE_VIEW, GtkBox)

/* Returns: (transfer floating) */
[[nodiscard]] DescantRangeView *descant_range_view_new(const DescantServices *services);

/* Adds a gated microphone frame to the voice map, and to the range finder if it is running. */
void descant_range_view_add_frame(DescantRangeView *self, const DescantAnalysisFrame *frame);

/* Starts the range finder or advances it to its next state. */
void descant_range_view_advance_finder(DescantRangeView *self);
/* Stops the range finder without changing the stored range. */
void descant_range_view_cancel_finder(DescantRangeView *self);
