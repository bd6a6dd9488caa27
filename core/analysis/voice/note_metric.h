/* Enumerates the metrics of a sung note, for tables and reports. */
#pragma once

#include <stdint.h>

#include "analysis/voice/sung_note.h"

/* The order is that of the CSV columns, so new metrics go last. */
typedef enum {
    DESCANT_NOTE_METRIC_UNSTEADINESS,
    DESCANT_NOTE_METRIC_SCOOP,
    DESCANT_NOTE_METRIC_DRIFT,
    DESCANT_NOTE_METRIC_VIBRATO_RATE,
    DESCANT_NOTE_METRIC_VIBRATO_EXTENT,
    DESCANT_NOTE_METRIC_VIBRATO_REGULARITY,
    DESCANT_NOTE_METRIC_LEVEL,
    DESCANT_NOTE_METRIC_HNR,
    DESCANT_NOTE_METRIC_RING,
    DESCANT_NOTE_METRIC_F1,
    DESCANT_NOTE_METRIC_F2,
    DESCANT_NOTE_METRIC_F3,
    DESCANT_NOTE_METRIC_FALL,
    DESCANT_NOTE_METRIC_COUNT,
} DescantNoteMetric;

typedef enum : uint8_t {
    DESCANT_UNIT_CENTS,
    DESCANT_UNIT_HERTZ,
    DESCANT_UNIT_DECIBELS,
    DESCANT_UNIT_FRACTION,
} DescantMetricUnit;

/* Its name in JSON and CSV, such as "ring_db". Returns: (transfer none) */
const char *descant_note_metric_get_key(DescantNoteMetric metric);
/* The number of decimals to store. */
int descant_note_metric_get_decimals(DescantNoteMetric metric);
DescantMetricUnit descant_note_metric_get_unit(DescantNoteMetric metric);

float descant_sung_note_get_metric(const DescantSungNote *note, DescantNoteMetric metric);
