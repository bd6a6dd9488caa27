/* Plays two sources in sync and outputs one of them; another thread selects which. */
#pragma once

#include "audio/source.h"

/* Reference-counted state shared by the source and the controlling thread. */
typedef struct DescantAbControl DescantAbControl;

/* Returns: (transfer full) */
[[nodiscard]] DescantAbControl *descant_ab_control_new(void);
DescantAbControl *descant_ab_control_ref(DescantAbControl *control);
void descant_ab_control_unref(DescantAbControl *control);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantAbControl, descant_ab_control_unref)

/* @side: 0 or 1. If that side has already ended, both sides restart. */
void descant_ab_control_select_side(DescantAbControl *control, int side);
/* The position relative to each side's `start_s`. */
double descant_ab_control_get_position_s(DescantAbControl *control);
/* Whether the source has been freed, which happens when playback reaches its end. */
bool descant_ab_control_is_finished(DescantAbControl *control);

typedef struct {
    DescantSource *source; /* (transfer full): must be seekable */
    double start_s;        /* alignment offset, e.g. just before the first note */
    float gain;
} DescantAbSide;

/* Plays from @position_s until the selected side ends. Returns: (transfer full) */
[[nodiscard]] DescantSource *descant_ab_source_new(const DescantAbSide sides[2], double position_s,
                                                   DescantAbControl *control);
