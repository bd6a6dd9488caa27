#include "music/note_value.h"

#include <math.h>

constexpr double TOLERANCE_QUARTERS = 0.005;
constexpr int MAX_EXPONENT = 2;
constexpr int MIN_EXPONENT = -3;

DescantNoteValue descant_find_note_value(double duration_quarters)
{
    for (int exponent = MAX_EXPONENT; exponent >= MIN_EXPONENT; exponent--) {
        const double plain_quarters = ldexp(1, exponent);
        if (exponent > MIN_EXPONENT && duration_quarters > 1.5 * plain_quarters - TOLERANCE_QUARTERS)
            return (DescantNoteValue){exponent, true, false, 1.5 * plain_quarters};
        if (duration_quarters > plain_quarters - TOLERANCE_QUARTERS &&
            (exponent == MAX_EXPONENT ||
             fabs(duration_quarters - plain_quarters * 4 / 3) > TOLERANCE_QUARTERS))
            return (DescantNoteValue){exponent, false, false, plain_quarters};
        if (duration_quarters > plain_quarters)
            return (DescantNoteValue){exponent + 1, false, true, plain_quarters * 4 / 3};
    }
    return (DescantNoteValue){MIN_EXPONENT, false, false, ldexp(1, MIN_EXPONENT)};
}

double descant_quantize_position(double position_quarters)
{
    const double thirty_second = round(position_quarters * 8) / 8,
                 sextuplet = round(position_quarters * 6) / 6;
    if (fabs(thirty_second - position_quarters) < TOLERANCE_QUARTERS)
        return thirty_second;
    if (fabs(sextuplet - position_quarters) < TOLERANCE_QUARTERS)
        return sextuplet;
    const double sixteenth = round(position_quarters * 4) / 4, triplet = round(position_quarters * 3) / 3;
    return 3 * fabs(triplet - position_quarters) < fabs(sixteenth - position_quarters) ? triplet : sixteenth;
}

double descant_part_get_written_end_quarters(const DescantPart *part, guint index)
{
    g_return_val_if_fail(part != nullptr && index < part->notes->len, 0);
    const DescantPieceNote *note = descant_part_get_note(part, index);
    const double end = note->onset_quarters + note->duration_quarters;
    const double next = index + 1 < part->notes->len ? note[1].onset_quarters : INFINITY;
    const double quantized_end = descant_quantize_position(end);
    const bool is_played = fabs(quantized_end - end) > TOLERANCE_QUARTERS;
    if (next < end || (is_played && next - end < MIN(0.3 * (next - note->onset_quarters), 0.5)))
        return descant_quantize_position(next);
    return MAX(is_played ? ceil(2 * end - 0.1) / 2 : quantized_end,
               descant_quantize_position(note->onset_quarters) + 0.125);
}
