#include "analysis/voice/note_metric.h"

static const struct {
    const char *key;
    size_t offset;
    DescantMetricUnit unit;
    int decimals;
} metrics[DESCANT_NOTE_METRIC_COUNT] = {
    {"unsteadiness_cents", offsetof(DescantSungNote, unsteadiness_cents), DESCANT_UNIT_CENTS, 1},
    {"scoop_cents", offsetof(DescantSungNote, scoop_cents), DESCANT_UNIT_CENTS, 1},
    {"drift_cents", offsetof(DescantSungNote, drift_cents), DESCANT_UNIT_CENTS, 1},
    {"vibrato_hz", offsetof(DescantSungNote, vibrato_hz), DESCANT_UNIT_HERTZ, 2},
    {"vibrato_cents", offsetof(DescantSungNote, vibrato_cents), DESCANT_UNIT_CENTS, 1},
    {"vibrato_regularity", offsetof(DescantSungNote, vibrato_regularity), DESCANT_UNIT_FRACTION, 2},
    {"level_db", offsetof(DescantSungNote, level_db), DESCANT_UNIT_DECIBELS, 2},
    {"hnr_db", offsetof(DescantSungNote, hnr_db), DESCANT_UNIT_DECIBELS, 2},
    {"ring_db", offsetof(DescantSungNote, ring_db), DESCANT_UNIT_DECIBELS, 2},
    {"f1_hz", offsetof(DescantSungNote, formant_hz[0]), DESCANT_UNIT_HERTZ, 1},
    {"f2_hz", offsetof(DescantSungNote, formant_hz[1]), DESCANT_UNIT_HERTZ, 1},
    {"f3_hz", offsetof(DescantSungNote, formant_hz[2]), DESCANT_UNIT_HERTZ, 1},
    {"fall_cents", offsetof(DescantSungNote, fall_cents), DESCANT_UNIT_CENTS, 1},
};

const char *descant_note_metric_get_key(DescantNoteMetric metric)
{
    return metrics[metric].key;
}

int descant_note_metric_get_decimals(DescantNoteMetric metric)
{
    return metrics[metric].decimals;
}

DescantMetricUnit descant_note_metric_get_unit(DescantNoteMetric metric)
{
    return metrics[metric].unit;
}

float descant_sung_note_get_metric(const DescantSungNote *note, DescantNoteMetric metric)
{
    return G_STRUCT_MEMBER(float, note, metrics[metric].offset);
}
