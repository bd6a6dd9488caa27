/* Relates exercise results to the recordings that were made while they were sung. The relation is derived
 * from the start times and durations, so it needs no writes and also holds for records of earlier releases.
 */
#pragma once

#include "library/take.h"

/* @takes: (element-type DescantTake): newest first, and not shared yet.
 *
 * A recording of a single exercise takes over that result, which is removed from @takes. Any other result in
 * a recording gets a recording_path. Such a recording has no tuning_cents of its own, because its results
 * measure the same notes against their targets. */
void descant_link_takes(GPtrArray *takes);
