#include "music/readers/measure_order.h"

typedef struct {
    guint section_start; /* for a repeat end or a volta: the first measure of the repeated section */
    guint last_ending;   /* for a volta: the highest number in its group */
    guint group_end;     /* for a volta: the index after its group */
    guint pass_index;    /* for the first measure of a section: the current pass through it */
    guint visit_count;
    bool has_jumped;
} MeasureState;

/* The index after the consecutive voltas from @first. A number that recurs starts another group. */
static guint find_group_end(const DescantNavigation *measures, guint count, guint first, uint32_t *group_mask)
{
    guint end = first;
    for (*group_mask = 0; end < count && measures[end].ending_mask; end++) {
        if (end > first && measures[end].ending_mask != measures[end - 1].ending_mask &&
            measures[end].ending_mask & *group_mask)
            break;
        *group_mask |= measures[end].ending_mask;
    }
    return end;
}

/* Pairs each repeat end and volta with the innermost open repeat start, or else with the end of the last
 * section. */
static void find_sections(const DescantNavigation *measures, guint count, MeasureState *states)
{
    g_autofree guint *open_starts = g_new(guint, count);
    guint open_count = 0, implicit_start = 0;
    for (guint index = 0, end; index < count; index = end) {
        uint32_t group_mask;
        end = MAX(find_group_end(measures, count, index, &group_mask), index + 1);
        const bool is_start = measures[index].signs & DESCANT_SIGN_REPEAT_START;
        if (is_start && !group_mask)
            open_starts[open_count++] = index;
        if (!group_mask && !(measures[index].signs & DESCANT_SIGN_REPEAT_END))
            continue;
        const guint start = open_count > 0 ? open_starts[--open_count] : implicit_start;
        for (guint i = index; i < end; i++) {
            states[i] = (MeasureState){
                .section_start = start, .last_ending = g_bit_storage(group_mask), .group_end = end};
            /* The next section often starts under the last volta. */
            if (group_mask && measures[i].signs & DESCANT_SIGN_REPEAT_START)
                open_starts[open_count++] = i;
        }
        implicit_start = end;
    }
}

/* The nearest measure from @from, in the direction @step, that has @sign; or @fallback. */
static guint find_sign(const DescantNavigation *measures, guint count, guint from, int step,
                       DescantSigns sign, guint fallback)
{
    for (guint index = from; index < count; index += (guint)step)
        if (measures[index].signs & sign)
            return index;
    return fallback;
}

static bool is_ending_taken(const DescantNavigation *measures, const MeasureState *states, guint index,
                            bool is_after_jump)
{
    const MeasureState *state = &states[index];
    /* A first volta without a second one is left out on the last pass. */
    const guint pass =
        is_after_jump ? MAX(state->last_ending, 2) : states[state->section_start].pass_index + 1;
    return pass <= 32 && measures[index].ending_mask >> (pass - 1) & 1;
}

static bool is_repeat_taken(const DescantNavigation *measures, const MeasureState *states, guint index)
{
    const MeasureState *state = &states[index];
    const guint pass_count =
        measures[index].ending_mask
            ? state->last_ending + (index + 1 == state->group_end && state->last_ending < 2)
        : measures[index].repeat_count ? measures[index].repeat_count
                                       : 2;
    return measures[index].signs & DESCANT_SIGN_REPEAT_END &&
           states[state->section_start].pass_index + 1 < pass_count;
}

GArray *descant_unfold_measures(const DescantNavigation *measures, guint count, guint max_count)
{
    g_return_val_if_fail(measures != nullptr || count == 0, nullptr);
    GArray *order = g_array_new(FALSE, FALSE, sizeof(DescantMeasurePass));
    g_autofree MeasureState *states = g_new0(MeasureState, count);
    find_sections(measures, count, states);

    /* Measures before this index are being replayed after a da capo or dal segno. */
    guint jump_end = 0;
    for (guint index = 0; index < count && order->len <= max_count;) {
        const DescantSigns signs = measures[index].signs;
        MeasureState *state = &states[index], *section = &states[state->section_start];
        const bool is_volta = measures[index].ending_mask, is_after_jump = index < jump_end;
        const bool is_taken = !is_volta || is_ending_taken(measures, states, index, is_after_jump);
        if (is_taken) {
            const guint pass_index =
                is_volta ? MAX(state->visit_count, section->pass_index) : state->visit_count;
            g_array_append_vals(order, &(DescantMeasurePass){index, pass_index}, 1);
            state->visit_count++;
            if (!is_after_jump && is_repeat_taken(measures, states, index)) {
                section->pass_index++;
                index = state->section_start;
                continue;
            }
        }
        /* An enclosing repeat starts this section afresh. */
        if (index + 1 == state->group_end)
            section->pass_index = 0;

        if (is_taken && is_after_jump && signs & DESCANT_SIGN_FINE)
            break;
        if (is_taken && is_after_jump && signs & DESCANT_SIGN_TO_CODA) {
            index = find_sign(measures, count, index + 1, 1, DESCANT_SIGN_CODA, jump_end);
            jump_end = 0;
        } else if (is_taken && !state->has_jumped &&
                   signs & (DESCANT_SIGN_DA_CAPO | DESCANT_SIGN_DAL_SEGNO)) {
            state->has_jumped = true;
            jump_end = index + 1;
            index = signs & DESCANT_SIGN_DAL_SEGNO
                        ? find_sign(measures, count, index, -1, DESCANT_SIGN_SEGNO, 0)
                        : 0;
        } else {
            index++;
        }
    }
    return order;
}
