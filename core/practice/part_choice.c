#include "practice/part_choice.h"

/* In semitones, weighted by duration: mostly the distance outside @range, then that from its center. */
static double compute_range_cost(const DescantPart *part, DescantVoiceRange range)
{
    constexpr double center_weight = 0.1;
    double cost = 0, total_quarters = 0;
    for (guint i = 0; i < part->notes->len; i++) {
        const DescantPieceNote *note = descant_part_get_note(part, i);
        const double midi = note->midi;
        const double outside = MAX(MAX(range.low_midi - midi, midi - range.high_midi), 0);
        cost += note->duration_quarters *
                (outside + center_weight * fabs(midi - (range.low_midi + range.high_midi) / 2));
        total_quarters += note->duration_quarters;
    }
    return cost / total_quarters;
}

guint descant_suggest_part(const DescantPiece *piece, DescantVoiceRange range)
{
    g_return_val_if_fail(piece != nullptr, 0);
    guint best_index = 0;
    for (guint i = 1; i < piece->parts->len; i++) {
        const DescantPart *part = descant_piece_get_part(piece, i);
        const DescantPart *best = descant_piece_get_part(piece, best_index);
        if (part->kind < best->kind || (part->kind == best->kind && !isnan(range.low_midi) &&
                                        compute_range_cost(part, range) < compute_range_cost(best, range)))
            best_index = i;
    }
    return best_index;
}
