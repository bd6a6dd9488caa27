#include "music/run_plan.h"

#include <math.h>

constexpr double STARTING_NOTE_S = 1.6;

double descant_measure_get_beat_quarters(const DescantPieceMeasure *measure)
{
    g_return_val_if_fail(measure != nullptr, 1);
    const bool is_compound =
        measure->beat_type >= 8 && measure->beat_count > 3 && measure->beat_count % 3 == 0;
    return measure->beat_type ? (is_compound ? 12.0 : 4.0) / measure->beat_type : 1;
}

guint descant_part_find_note(const DescantPart *part, double position_quarters)
{
    g_return_val_if_fail(part != nullptr, 0);
    guint low = 0, high = part->notes->len;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (descant_part_get_note(part, middle)->onset_quarters <
            position_quarters - DESCANT_QUARTERS_EPSILON)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The start of the singer's phrase if that is in the two measures before the run; otherwise one measure
 * before it. */
static double find_lead_in(const DescantRunPlan *plan)
{
    constexpr double min_breath_quarters = 0.45;
    const guint first = plan->options.first_measure;
    const DescantPart *part = descant_piece_get_part(plan->piece, plan->options.part_index);
    const double earliest_quarters =
        descant_piece_get_measure(plan->piece, first - MIN(first, 2))->start_quarters;
    double phrase_quarters = plan->start_quarters;
    for (guint index = plan->first_note; phrase_quarters >= earliest_quarters; index--) {
        const DescantPieceNote *previous = index > 0 ? descant_part_get_note(part, index - 1) : nullptr;
        if (!previous ||
            previous->onset_quarters + previous->duration_quarters < phrase_quarters - min_breath_quarters)
            break;
        phrase_quarters = previous->onset_quarters;
    }
    const bool is_phrase_near =
        phrase_quarters >= earliest_quarters && phrase_quarters < plan->start_quarters;
    return is_phrase_near ? phrase_quarters
                          : descant_piece_get_measure(plan->piece, first - MIN(first, 1))->start_quarters;
}

/* The count-in starts on a downbeat, and lasts at least two beats. */
static double compute_count_in_quarters(const DescantRunPlan *plan)
{
    const DescantPieceMeasure *measure =
        descant_piece_get_measure(plan->piece, descant_piece_find_measure(plan->piece, plan->start_quarters));
    if (measure->beat_type == 0)
        return 4;
    double count_in_quarters = plan->start_quarters - measure->start_quarters + measure->pickup_quarters;
    while (count_in_quarters < 2 * descant_measure_get_beat_quarters(measure) - DESCANT_QUARTERS_EPSILON)
        count_in_quarters += 4.0 * measure->beat_count / measure->beat_type;
    return count_in_quarters;
}

static double compute_first_quarter_s(const DescantRunPlan *plan)
{
    constexpr double step_quarters = 1.0 / 1024;
    const double step_s =
        descant_piece_quarters_to_seconds(plan->piece, plan->start_quarters + step_quarters) -
        descant_piece_quarters_to_seconds(plan->piece, plan->start_quarters);
    return step_s / step_quarters / plan->options.tempo_ratio;
}

DescantRunPlan descant_plan_run(const DescantPiece *piece, DescantRunOptions options)
{
    g_return_val_if_fail(piece != nullptr && options.part_index < piece->parts->len, (DescantRunPlan){});
    g_return_val_if_fail(options.first_measure < piece->measures->len &&
                             options.first_measure <= options.last_measure,
                         (DescantRunPlan){});
    g_return_val_if_fail(options.tempo_ratio >= DESCANT_MIN_TEMPO_RATIO &&
                             options.tempo_ratio <= DESCANT_MAX_TEMPO_RATIO,
                         (DescantRunPlan){});
    options.last_measure = MIN(options.last_measure, piece->measures->len - 1);
    const DescantPart *part = descant_piece_get_part(piece, options.part_index);
    const DescantPieceMeasure *last = descant_piece_get_measure(piece, options.last_measure);
    DescantRunPlan plan = {
        .piece = piece,
        .options = options,
        .start_quarters = descant_piece_get_measure(piece, options.first_measure)->start_quarters,
        .end_quarters = last->start_quarters + last->duration_quarters,
        .count_in_s = options.has_starting_note ? STARTING_NOTE_S : 0,
    };
    plan.first_note = descant_part_find_note(part, plan.start_quarters);
    plan.note_count = descant_part_find_note(part, plan.end_quarters) - plan.first_note;
    if (options.has_lead_in)
        plan.start_quarters = find_lead_in(&plan);
    plan.music_s =
        plan.count_in_s +
        (options.has_count_in ? compute_count_in_quarters(&plan) * compute_first_quarter_s(&plan) : 0);
    plan.end_s = descant_run_plan_quarters_to_seconds(&plan, plan.end_quarters);
    return plan;
}

double descant_run_plan_quarters_to_seconds(const DescantRunPlan *plan, double position_quarters)
{
    g_return_val_if_fail(plan != nullptr, 0);
    if (position_quarters < plan->start_quarters)
        return plan->music_s + (position_quarters - plan->start_quarters) * compute_first_quarter_s(plan);
    const double written_s = descant_piece_quarters_to_seconds(plan->piece, position_quarters) -
                             descant_piece_quarters_to_seconds(plan->piece, plan->start_quarters);
    return plan->music_s + written_s / plan->options.tempo_ratio;
}

double descant_run_plan_seconds_to_quarters(const DescantRunPlan *plan, double time_s)
{
    g_return_val_if_fail(plan != nullptr, 0);
    if (time_s < plan->music_s)
        return plan->start_quarters + (time_s - plan->music_s) / compute_first_quarter_s(plan);
    return descant_piece_seconds_to_quarters(
        plan->piece, descant_piece_quarters_to_seconds(plan->piece, plan->start_quarters) +
                         (time_s - plan->music_s) * plan->options.tempo_ratio);
}
