#include "music/piece.h"

static void clear_piece(void *data)
{
    DescantPiece *piece = data;
    for (guint i = 0; i < piece->parts->len; i++) {
        g_array_unref(descant_piece_get_part(piece, i)->notes);
        g_array_unref(descant_piece_get_part(piece, i)->spoken_notes);
    }
    g_array_unref(piece->parts);
    g_array_unref(piece->percussion_notes);
    g_array_unref(piece->measures);
    g_array_unref(piece->tempo_changes);
    g_string_chunk_free(piece->strings);
    g_ptr_array_unref(piece->lyric_lists);
}

DescantPiece *descant_piece_ref(DescantPiece *piece)
{
    return g_atomic_rc_box_acquire(piece);
}

void descant_piece_unref(DescantPiece *piece)
{
    g_atomic_rc_box_release_full(piece, clear_piece);
}

const char *descant_piece_note_get_lyric(const DescantPieceNote *note, guint verse_offset)
{
    g_return_val_if_fail(note != nullptr, "");
    const char *lyric =
        note->lyrics ? note->lyrics[MIN(note->verse_index + verse_offset, note->verse_count - 1u)] : nullptr;
    return lyric ? lyric : "";
}

/* The index of the last element of @array whose double at @member_offset is at most @value, or 0. */
static guint find_last_not_above(GArray *array, size_t member_offset, double value)
{
    const size_t element_size = g_array_get_element_size(array);
    guint low = 0, high = array->len;
    while (high - low > 1) {
        const guint middle = (low + high) / 2;
        if (G_STRUCT_MEMBER(double, array->data + middle * element_size, member_offset) <= value)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static const DescantTempoChange *find_tempo(const DescantPiece *piece, size_t member_offset, double value)
{
    return &g_array_index(piece->tempo_changes, DescantTempoChange,
                          find_last_not_above(piece->tempo_changes, member_offset, value));
}

double descant_piece_quarters_to_seconds(const DescantPiece *piece, double position_quarters)
{
    g_return_val_if_fail(piece != nullptr, 0);
    const DescantTempoChange *tempo =
        find_tempo(piece, offsetof(DescantTempoChange, position_quarters), position_quarters);
    return tempo->time_s + (position_quarters - tempo->position_quarters) * 60 / tempo->bpm;
}

double descant_piece_seconds_to_quarters(const DescantPiece *piece, double time_s)
{
    g_return_val_if_fail(piece != nullptr, 0);
    const DescantTempoChange *tempo = find_tempo(piece, offsetof(DescantTempoChange, time_s), time_s);
    return tempo->position_quarters + (time_s - tempo->time_s) * tempo->bpm / 60;
}

guint descant_piece_find_measure(const DescantPiece *piece, double position_quarters)
{
    g_return_val_if_fail(piece != nullptr, 0);
    return find_last_not_above(piece->measures, offsetof(DescantPieceMeasure, start_quarters),
                               position_quarters + DESCANT_QUARTERS_EPSILON);
}

double descant_piece_measure_get_beat(const DescantPieceMeasure *measure, double position_quarters)
{
    g_return_val_if_fail(measure != nullptr, 1);
    const double beats_per_quarter = measure->beat_type ? measure->beat_type / 4.0 : 1;
    return 1 + (position_quarters - measure->start_quarters + measure->pickup_quarters) * beats_per_quarter;
}
