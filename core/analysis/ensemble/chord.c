#include "analysis/ensemble/chord.h"

#include "analysis/ensemble/drift.h"
#include "music/note_names.h"

typedef struct {
    int semitones;
    DescantChordRole role;
    float just_ratio;
} ChordInterval;

typedef struct {
    DescantChordQuality quality;
    size_t count;
    ChordInterval intervals[DESCANT_MAX_VOICES - 1]; /* above the root */
} ChordType;

/* Five-limit ratios, as in classical harmony; the barbershop seventh of 7:4 is not assumed. */
/* clang-format off */
#define SECOND {2, DESCANT_ROLE_SECOND, 9 / 8.0f}
#define MINOR_THIRD {3, DESCANT_ROLE_THIRD, 6 / 5.0f}
#define MAJOR_THIRD {4, DESCANT_ROLE_THIRD, 5 / 4.0f}
#define FOURTH {5, DESCANT_ROLE_FOURTH, 4 / 3.0f}
#define DIMINISHED_FIFTH {6, DESCANT_ROLE_FIFTH, 64 / 45.0f}
#define FIFTH {7, DESCANT_ROLE_FIFTH, 3 / 2.0f}
#define AUGMENTED_FIFTH {8, DESCANT_ROLE_FIFTH, 25 / 16.0f}
#define DIMINISHED_SEVENTH {9, DESCANT_ROLE_SEVENTH, 128 / 75.0f}
#define DOMINANT_SEVENTH {10, DESCANT_ROLE_SEVENTH, 16 / 9.0f}
#define MINOR_SEVENTH {10, DESCANT_ROLE_SEVENTH, 9 / 5.0f}
#define MAJOR_SEVENTH {11, DESCANT_ROLE_SEVENTH, 15 / 8.0f}
/* clang-format on */

static const ChordType chord_types[] = {
    {DESCANT_CHORD_OCTAVES, 0, {{0}}},
    {DESCANT_CHORD_OPEN_FIFTH, 1, {FIFTH}},
    {DESCANT_CHORD_MAJOR_THIRD, 1, {MAJOR_THIRD}},
    {DESCANT_CHORD_MINOR_THIRD, 1, {MINOR_THIRD}},
    {DESCANT_CHORD_MAJOR, 2, {MAJOR_THIRD, FIFTH}},
    {DESCANT_CHORD_MINOR, 2, {MINOR_THIRD, FIFTH}},
    {DESCANT_CHORD_DIMINISHED, 2, {MINOR_THIRD, DIMINISHED_FIFTH}},
    {DESCANT_CHORD_AUGMENTED, 2, {MAJOR_THIRD, AUGMENTED_FIFTH}},
    {DESCANT_CHORD_SUSPENDED_FOURTH, 2, {FOURTH, FIFTH}},
    {DESCANT_CHORD_SUSPENDED_SECOND, 2, {SECOND, FIFTH}},
    {DESCANT_CHORD_DOMINANT_SEVENTH, 2, {MAJOR_THIRD, DOMINANT_SEVENTH}},
    {DESCANT_CHORD_MINOR_SEVENTH, 2, {MINOR_THIRD, MINOR_SEVENTH}},
    {DESCANT_CHORD_MAJOR_SEVENTH, 2, {MAJOR_THIRD, MAJOR_SEVENTH}},
    {DESCANT_CHORD_DOMINANT_SEVENTH, 3, {MAJOR_THIRD, FIFTH, DOMINANT_SEVENTH}},
    {DESCANT_CHORD_MINOR_SEVENTH, 3, {MINOR_THIRD, FIFTH, MINOR_SEVENTH}},
    {DESCANT_CHORD_MAJOR_SEVENTH, 3, {MAJOR_THIRD, FIFTH, MAJOR_SEVENTH}},
    {DESCANT_CHORD_HALF_DIMINISHED, 3, {MINOR_THIRD, DIMINISHED_FIFTH, DOMINANT_SEVENTH}},
    {DESCANT_CHORD_DIMINISHED_SEVENTH, 3, {MINOR_THIRD, DIMINISHED_FIFTH, DIMINISHED_SEVENTH}},
    {DESCANT_CHORD_ADDED_SECOND, 3, {SECOND, MAJOR_THIRD, FIFTH}},
    {DESCANT_CHORD_SUSPENDED_SEVENTH, 3, {FOURTH, FIFTH, DOMINANT_SEVENTH}},
};

/* Returns: (transfer none) (nullable): the chord type that the notes form above @root. */
static const ChordType *find_chord_type(const DescantChordAnalysis *analysis, int root)
{
    unsigned actual_mask = 0;
    for (size_t i = 0; i < analysis->count; i++)
        actual_mask |= 1u << descant_semitones_to_pitch_class(analysis->notes[i].midi - root);
    for (const ChordType *chord_type = chord_types; chord_type < chord_types + G_N_ELEMENTS(chord_types);
         chord_type++) {
        unsigned expected_mask = 1;
        for (size_t i = 0; i < chord_type->count; i++)
            expected_mask |= 1u << chord_type->intervals[i].semitones;
        if (expected_mask == actual_mask)
            return chord_type;
    }
    return nullptr;
}

static void assign_role(DescantChordAnalysis *analysis, DescantChordNote *note, const ChordType *chord_type,
                        DescantTemperament temperament)
{
    note->role = DESCANT_ROLE_ROOT;
    for (const ChordInterval *interval = chord_type->intervals;
         interval < chord_type->intervals + chord_type->count; interval++) {
        if (interval->semitones != descant_semitones_to_pitch_class(note->midi - analysis->root))
            continue;
        note->role = interval->role;
        analysis->is_minor |= interval->semitones == 3;
        if (temperament == DESCANT_TEMPERAMENT_JUST)
            note->cents -= 1200 * log2f(interval->just_ratio) - 100 * (float)interval->semitones;
    }
}

/* Returns the error of the medoid note, so that the deviation is attributed to an outlier even if it is
 * the root. Ties go to the root, then to the lowest note. */
static float find_reference_cents(const DescantChordAnalysis *analysis)
{
    float reference_cents = 0, min_distance = INFINITY;
    for (size_t i = 0; i < analysis->count; i++) {
        float distance = (analysis->notes[i].role == DESCANT_ROLE_ROOT ? -1 : 0) + 0.1f * (float)i;
        for (size_t k = 0; k < analysis->count; k++)
            distance += fabsf(analysis->notes[k].cents - analysis->notes[i].cents);
        reference_cents = distance < min_distance ? analysis->notes[i].cents : reference_cents;
        min_distance = MIN(min_distance, distance);
    }
    return reference_cents;
}

DescantChordAnalysis descant_analyze_chord(const DescantChord *chord, DescantTemperament temperament)
{
    g_return_val_if_fail(chord != nullptr, (DescantChordAnalysis){});
    DescantTuningSum tuning_sum = {};
    descant_tuning_sum_add(&tuning_sum, chord->tuning_cents / 100, 0.7f);
    for (size_t i = 0; i < chord->count; i++)
        descant_tuning_sum_add(&tuning_sum, chord->midi[i], 1);
    const float chord_tuning_cents = descant_tuning_sum_to_cents(tuning_sum, chord->tuning_cents);

    DescantChordAnalysis analysis = {.count = chord->count};
    for (size_t i = 0; i < chord->count; i++) {
        const int midi = (int)lroundf(chord->midi[i] - chord_tuning_cents / 100);
        analysis.notes[i] = (DescantChordNote){.midi = midi, .cents = 100 * (chord->midi[i] - (float)midi)};
    }

    /* If two chord types match, the one with the lower root is used. */
    const ChordType *chord_type = nullptr;
    analysis.root = descant_semitones_to_pitch_class(analysis.notes[0].midi);
    for (size_t i = 0; i < analysis.count && !chord_type && analysis.count > 1; i++)
        if ((chord_type = find_chord_type(&analysis, analysis.notes[i].midi)))
            analysis.root = descant_semitones_to_pitch_class(analysis.notes[i].midi);
    analysis.quality = chord_type ? chord_type->quality : DESCANT_CHORD_UNNAMED;
    for (size_t i = 0; chord_type && i < analysis.count; i++)
        assign_role(&analysis, &analysis.notes[i], chord_type, temperament);

    const float reference_cents = analysis.count > 1 ? find_reference_cents(&analysis) : chord->tuning_cents;
    for (size_t i = 0; i < analysis.count; i++) {
        analysis.notes[i].cents -= reference_cents;
        if (fabsf(analysis.notes[i].cents) > fabsf(analysis.notes[analysis.worst_index].cents))
            analysis.worst_index = i;
    }
    return analysis;
}

float descant_chord_compute_max_error_cents(const DescantChord *chord)
{
    const DescantChordAnalysis equal = descant_analyze_chord(chord, DESCANT_TEMPERAMENT_EQUAL);
    const DescantChordAnalysis just = descant_analyze_chord(chord, DESCANT_TEMPERAMENT_JUST);
    return MIN(fabsf(equal.notes[equal.worst_index].cents), fabsf(just.notes[just.worst_index].cents));
}
