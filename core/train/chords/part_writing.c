#include "train/chords/part_writing.h"

#include <math.h>

constexpr int PARTS = DESCANT_MIX_PARTS;

/* Returns the note in @pitch_classes (one bit per pitch class) nearest to @target_midi and not below
 * @min_note. */
static int find_nearest_note(unsigned pitch_classes, float target_midi, int min_note)
{
    int best = 0;
    for (int note = MAX(min_note, 36); note < 100; note++)
        if (pitch_classes >> note % 12 & 1 &&
            fabsf((float)note - target_midi) < fabsf((float)best - target_midi))
            best = note;
    return best;
}

static void generate_chord(DescantRandom *random, const float *center_notes, DescantBeat *beat)
{
    static const unsigned chord_masks[] = {0x091, 0x091, 0x091, 0x091, 0x089, 0x089, 0x089, 0x491,
                                           0x489, 0x049, 0x0a1, 0x081, 0x891, 0x095, 0xab5};
    const unsigned root = (unsigned)descant_random_draw_index(random, 12);
    const unsigned chord_mask = chord_masks[descant_random_draw_index(random, G_N_ELEMENTS(chord_masks))]
                                << root;
    const unsigned pitch_classes = (chord_mask | chord_mask >> 12) & 0xfff;
    unsigned unused = pitch_classes;
    for (int part = 0, lower_note = 0; part < PARTS; part++) {
        const unsigned allowed = part == 0 && descant_random_draw_bernoulli(random, 0.65f) ? 1u << root
                                 : unused && descant_random_draw_bernoulli(random, 0.55f)  ? unused
                                                                                           : pitch_classes;
        const float target_midi = center_notes[part] + 3 * descant_random_draw_normal(random);
        lower_note = beat->notes[part] =
            find_nearest_note(allowed, target_midi, lower_note + descant_random_draw_bernoulli(random, 0.7f));
        unused &= ~(1u << lower_note % 12);
    }
}

void descant_generate_part_writing(DescantRandom *random, DescantPartWriting *writing)
{
    g_return_if_fail(random != nullptr && writing != nullptr);
    *writing = (DescantPartWriting){};
    static const float part_centers[][PARTS] = {
        {48, 57, 63, 69}, {48, 57, 63, 69}, {50, 59, 65, 72}, {45, 52, 57, 62}, {58, 63, 68, 73}};
    const float *center_notes = part_centers[descant_random_draw_index(random, G_N_ELEMENTS(part_centers))];
    const float beat_frames = descant_random_draw_log_uniform(random, 30, 130);
    const float tie_probability = descant_random_draw_uniform(random, 0, 0.5f);
    /* Rests are frequent enough that the network cannot assume a bass is present. */
    const float rest_probability = descant_random_draw_log_uniform(random, 0.02f, 0.25f);
    const unsigned part_mask = descant_random_draw_bernoulli(random, 0.62f) ? 15
                               : descant_random_draw_bernoulli(random, 0.4f)
                                   ? 1u << descant_random_draw_index(random, PARTS)
                                   : 1 + (unsigned)descant_random_draw_index(random, 15);
    int start = (int)descant_random_draw_uniform(random, 0, 80);
    for (; start < DESCANT_MIX_FRAME_COUNT && writing->beat_count < DESCANT_MIX_MAX_BEATS;
         writing->beat_count++) {
        DescantBeat *beat = &writing->beats[writing->beat_count];
        const bool all_parts_rest = descant_random_draw_bernoulli(random, 0.1f);
        beat->start = start;
        beat->consonant_frames =
            descant_random_draw_bernoulli(random, 0.4f) ? (int)descant_random_draw_uniform(random, 3, 14) : 0;
        generate_chord(random, center_notes, beat);
        for (int part = 0; part < PARTS; part++) {
            beat->tied[part] = !all_parts_rest && writing->beat_count > 0 &&
                               descant_random_draw_bernoulli(random, tie_probability);
            if (beat->tied[part])
                beat->notes[part] = beat[-1].notes[part];
            else if (all_parts_rest || !(part_mask >> part & 1) ||
                     descant_random_draw_bernoulli(random, rest_probability))
                beat->notes[part] = 0;
        }
        start += (int)(beat_frames * descant_random_draw_log_uniform(random, 0.6f, 2));
    }
    writing->beats[writing->beat_count] = (DescantBeat){.start = MIN(start, DESCANT_MIX_FRAME_COUNT)};
}
