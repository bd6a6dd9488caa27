/* A recording without the echo of what was played during it. */
#pragma once

#include "audio/source.h"

/* Estimates the delay from the first seconds in which @played is audible, rewinds, and then cancels
 * causally. Neither source needs to be seekable. @recording, @played: (transfer none): must outlive the
 * result. Returns: (transfer full) */
[[nodiscard]] DescantSource *descant_echo_source_new(DescantSource *recording, DescantSource *played);
