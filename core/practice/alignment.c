#include "practice/alignment.h"

#include <math.h>

#include "dsp/vector.h"

/* Rewards and costs: an exact match is about 1 and an unmatched target 0. */
constexpr float wrong_note_reward = 0.3f;
constexpr float other_octave_reward = 0.55f;
constexpr float pairing_cost = 0.15f; /* keeps a transient pitch from matching as a wrong note */
constexpr float insertion_cost = 0.3f;
constexpr float rejected_weight = 0.75f; /* of a note that the gate rejected */
constexpr float timing_reward = 1.2f;
constexpr float transposition_cost = 1;
constexpr float offset_step_semitones = 0.5f;

typedef enum {
    EDIT_MATCH,
    EDIT_DELETE,
    EDIT_INSERT,
} EditOperation;

typedef struct {
    const DescantTarget *targets;
    const DescantSungNote *notes;
    size_t target_count, note_count;
    float *weights, *insertion_costs; /* per note */
    float *rewards;                   /* one row of the table */
    guint8 *operations;               /* target_count x note_count */
} AlignmentTable;

float descant_fold_octaves(float semitones)
{
    return semitones - 12 * rintf(semitones / 12);
}

static float compute_pitch_similarity(float semitones)
{
    const float squared = semitones * semitones / (0.6f * 0.6f);
    return 1 / (1 + squared * squared);
}

static float compute_match_reward(const AlignmentTable *table, size_t target, size_t note, float offset)
{
    const DescantSpan window = table->targets[target].window;
    const double midpoint_s = (table->notes[note].start_s + table->notes[note].end_s) / 2;
    if (midpoint_s < window.start_s || midpoint_s > window.end_s)
        return -INFINITY;
    const float error_semitones = table->notes[note].midi - table->targets[target].midi - offset;
    const float max_reward = fabsf(error_semitones) < 6 ? 1 : other_octave_reward;
    /* Among wrong notes, prefer the one nearest to the target. */
    const float min_reward = wrong_note_reward - 0.004f * fminf(fabsf(error_semitones), 12);
    const float reward = min_reward + (max_reward - min_reward) *
                                          compute_pitch_similarity(descant_fold_octaves(error_semitones));
    const DescantTarget *timed = &table->targets[target];
    if (timed->timing_tolerance_s <= 0)
        return table->weights[note] * reward - pairing_cost;
    const float timing_error =
        (float)(table->notes[note].start_s - timed->expected_start_s) / timed->timing_tolerance_s;
    return table->weights[note] * reward + timing_reward / (1 + timing_error * timing_error) -
           0.5f * timing_reward - pairing_cost;
}

/* Returns the reward of the best alignment at @offset and stores its operations in @table. */
static float fill_table(const AlignmentTable *table, float offset)
{
    float *rewards = table->rewards;
    memset(rewards, 0, (table->note_count + 1) * sizeof(float));
    for (size_t target = 0; target < table->target_count; target++) {
        guint8 *operations = table->operations + target * table->note_count;
        /* A note between two targets is penalized as an insertion, unless the targets have separate
         * windows. */
        const DescantTarget *current_target = table->targets + target;
        const float is_interior = target + 1 < table->target_count &&
                                  current_target[0].window.start_s == current_target[1].window.start_s;
        float diagonal = 0;
        for (size_t note = 0; note < table->note_count; note++) {
            const float match_reward = diagonal + compute_match_reward(table, target, note, offset);
            diagonal = rewards[note + 1];
            const float delete_reward =
                diagonal - (note + 1 < table->note_count ? current_target->omission_cost : 0);
            const float insert_reward = rewards[note] - is_interior * table->insertion_costs[note];
            operations[note] = match_reward > delete_reward && match_reward > insert_reward ? EDIT_MATCH
                               : insert_reward >= delete_reward                             ? EDIT_INSERT
                                                                                            : EDIT_DELETE;
            rewards[note + 1] = MAX(match_reward, MAX(delete_reward, insert_reward));
        }
    }
    return rewards[table->note_count];
}

static void backtrack_pairs(const AlignmentTable *table, int *note_indices)
{
    for (size_t target = table->target_count, note = table->note_count; target > 0 && note > 0;) {
        const EditOperation operation = table->operations[(target - 1) * table->note_count + note - 1];
        if (operation == EDIT_MATCH)
            note_indices[target - 1] = (int)note - 1;
        target -= operation != EDIT_INSERT;
        note -= operation != EDIT_DELETE;
    }
}

/* Short notes get less weight; a note that the gate rejected, or a fragment within 0.6 semitones of an
 * adjacent note, has no insertion cost. */
static void compute_note_weights(const AlignmentTable *table)
{
    const DescantSungNote *notes = table->notes;
    for (size_t i = 0; i < table->note_count; i++)
        table->rewards[i] = (float)(notes[i].end_s - notes[i].start_s);
    const float typical_s = descant_compute_quantile(table->rewards, table->note_count, 0.6f);
    for (size_t i = 0; i < table->note_count; i++) {
        const float relative_length = (float)(notes[i].end_s - notes[i].start_s) / typical_s;
        const bool is_fragment =
            (i > 0 && fabsf(notes[i].midi - notes[i - 1].midi) < 0.6f) ||
            (i + 1 < table->note_count && fabsf(notes[i].midi - notes[i + 1].midi) < 0.6f);
        table->weights[i] =
            fminf(relative_length / 0.6f, 1) * (0.9f + 0.2f * relative_length / (1 + relative_length));
        table->weights[i] *= notes[i].is_rejected ? rejected_weight : 1;
        table->insertion_costs[i] =
            is_fragment || notes[i].is_rejected ? 0 : insertion_cost * table->weights[i];
    }
}

static float find_offset(const AlignmentTable *table)
{
    float min_offset = INFINITY, max_offset = -INFINITY;
    for (size_t note = 0; note < table->note_count; note++) {
        for (size_t target = 0; target < table->target_count; target++) {
            min_offset = fminf(min_offset, table->notes[note].midi - table->targets[target].midi);
            max_offset = fmaxf(max_offset, table->notes[note].midi - table->targets[target].midi);
        }
    }
    float best_offset = 0, best_reward = -INFINITY;
    for (long step = lroundf((min_offset - 6) / offset_step_semitones);
         (float)step * offset_step_semitones <= max_offset + 6; step++) {
        const float offset = (float)step * offset_step_semitones;
        const float cost =
            transposition_cost * fminf(fabsf(descant_fold_octaves(offset)), 1) + 0.001f * fabsf(offset);
        const float reward = fill_table(table, offset) - cost;
        if (reward > best_reward) {
            best_reward = reward;
            best_offset = offset;
        }
    }
    return best_offset;
}

/* @offset: NaN to search for it. */
static float align_notes(const DescantTarget *targets, size_t target_count, const DescantSungNote *notes,
                         size_t note_count, float offset, int *note_indices)
{
    for (size_t i = 0; i < target_count; i++)
        note_indices[i] = DESCANT_UNPAIRED;
    if (note_count == 0)
        return 0;
    g_autofree float *weights = g_new(float, note_count), *insertion_costs = g_new(float, note_count);
    g_autofree float *rewards = g_new(float, note_count + 1);
    g_autofree guint8 *operations = g_malloc_n(target_count, note_count);
    const AlignmentTable table = {targets, notes,           target_count, note_count,
                                  weights, insertion_costs, rewards,      operations};
    compute_note_weights(&table);
    if (isnan(offset))
        offset = find_offset(&table);
    fill_table(&table, offset);
    backtrack_pairs(&table, note_indices);
    return offset;
}

float descant_align_notes(const DescantTarget *targets, size_t target_count, const DescantSungNote *notes,
                          size_t note_count, int *note_indices)
{
    return align_notes(targets, target_count, notes, note_count, NAN, note_indices);
}

void descant_align_notes_at_offset(const DescantTarget *targets, size_t target_count,
                                   const DescantSungNote *notes, size_t note_count, float offset,
                                   int *note_indices)
{
    g_return_if_fail(isfinite(offset));
    align_notes(targets, target_count, notes, note_count, offset, note_indices);
}
