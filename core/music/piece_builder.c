#include "music/piece_builder.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "music/note_names.h"

constexpr int MAX_TEXT_CHARS = 200;

DescantPiece *descant_piece_new(void)
{
    DescantPiece *piece = g_atomic_rc_box_new(DescantPiece);
    *piece = (DescantPiece){
        .title = "",
        .composer = "",
        .parts = g_array_new(FALSE, FALSE, sizeof(DescantPart)),
        .percussion_notes = descant_piece_notes_new(),
        .measures = g_array_new(FALSE, FALSE, sizeof(DescantPieceMeasure)),
        .tempo_changes = g_array_new(FALSE, FALSE, sizeof(DescantTempoChange)),
        .strings = g_string_chunk_new(4096),
        .lyric_lists = g_ptr_array_new_with_free_func(g_free),
    };
    return piece;
}

GArray *descant_piece_notes_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(DescantPieceNote));
}

const char *descant_piece_store_text(DescantPiece *piece, const char *text)
{
    g_return_val_if_fail(piece != nullptr && text != nullptr, "");
    g_autoptr(GString) line = g_string_new(nullptr);
    bool needs_space = false;
    for (int char_count = 0; *text && char_count < MAX_TEXT_CHARS; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        if (g_unichar_isspace(character) || !g_unichar_isprint(character)) {
            needs_space |= line->len > 0 && g_unichar_isspace(character);
            continue;
        }
        g_string_append_unichar(needs_space ? g_string_append_c(line, ' ') : line, character);
        needs_space = false;
        char_count++;
    }
    return g_string_chunk_insert_const(piece->strings, line->str);
}

void descant_piece_set_lyric(DescantPiece *piece, DescantPieceNote *note, const char *text,
                             bool word_continues)
{
    g_return_if_fail(piece != nullptr && note != nullptr && text != nullptr);
    g_autofree char *syllable =
        g_strconcat(text, word_continues && !g_str_has_suffix(text, "-") ? "-" : "", nullptr);
    const char **lyrics = g_new(const char *, 1);
    lyrics[0] = descant_piece_store_text(piece, syllable);
    g_ptr_array_add(piece->lyric_lists, lyrics);
    note->lyrics = lyrics;
    note->verse_count = 1;
}

static_assert(offsetof(DescantPieceNote, onset_quarters) == 0);
static_assert(offsetof(DescantTempoChange, position_quarters) == 0);

int descant_compare_positions(const void *first, const void *second)
{
    const double difference = *(const double *)first - *(const double *)second;
    return (difference > 0) - (difference < 0);
}

void descant_piece_add_part(DescantPiece *piece, DescantPart part)
{
    g_return_if_fail(piece != nullptr && part.notes != nullptr && part.name != nullptr);
    if (part.notes->len == 0) {
        g_array_unref(part.notes);
        g_clear_pointer(&part.spoken_notes, g_array_unref);
        return;
    }
    if (!part.spoken_notes)
        part.spoken_notes = descant_piece_notes_new();
    g_array_sort(part.notes, descant_compare_positions);
    g_array_sort(part.spoken_notes, descant_compare_positions);
    part.low_midi = part.high_midi = descant_part_get_note(&part, 0)->midi;
    for (guint i = 0; i < part.notes->len; i++) {
        part.low_midi = MIN(part.low_midi, descant_part_get_note(&part, i)->midi);
        part.high_midi = MAX(part.high_midi, descant_part_get_note(&part, i)->midi);
    }
    g_array_append_val(piece->parts, part);
}

DescantClef descant_choose_clef(const GArray *notes)
{
    g_return_val_if_fail(notes != nullptr, DESCANT_CLEF_TREBLE);
    constexpr double min_treble_midi = 62.5;
    constexpr double min_tenor_midi = 56;
    double mean_midi = 0;
    for (guint i = 0; i < notes->len; i++)
        mean_midi += (double)g_array_index(notes, DescantPieceNote, i).midi / notes->len;
    return mean_midi >= min_treble_midi  ? DESCANT_CLEF_TREBLE
           : mean_midi >= min_tenor_midi ? DESCANT_CLEF_TREBLE_OCTAVE_DOWN
                                         : DESCANT_CLEF_BASS;
}

void descant_piece_add_tempo(DescantPiece *piece, double position_quarters, double bpm)
{
    g_return_if_fail(piece != nullptr);
    if (bpm >= 1 && bpm <= 10'000)
        g_array_append_vals(piece->tempo_changes,
                            &(DescantTempoChange){.position_quarters = MAX(position_quarters, 0), .bpm = bpm},
                            1);
}

bool descant_piece_add_measure(DescantPiece *piece, DescantPieceMeasure measure, GError **error)
{
    g_return_val_if_fail(piece != nullptr && measure.duration_quarters > 0 && measure.number != nullptr,
                         false);
    if (piece->measures->len == DESCANT_MAX_PIECE_MEASURES)
        return descant_set_error(error, DESCANT_ERROR_LIMIT,
                                 _("the piece has more than %d measures, counting its repeats"),
                                 DESCANT_MAX_PIECE_MEASURES);
    measure.start_quarters = piece->duration_quarters;
    piece->duration_quarters += measure.duration_quarters;
    g_array_append_val(piece->measures, measure);
    return true;
}

void descant_piece_spell_notes(DescantPiece *piece)
{
    g_return_if_fail(piece != nullptr);
    for (guint i = 0; i < piece->parts->len; i++) {
        const GArray *notes = descant_piece_get_part(piece, i)->notes;
        for (guint k = 0; k < notes->len; k++) {
            DescantPieceNote *note = &g_array_index(notes, DescantPieceNote, k);
            const guint measure_index = descant_piece_find_measure(piece, note->onset_quarters);
            note->spelling =
                descant_spell_in_key(note->midi, descant_piece_get_measure(piece, measure_index)->key_fifths);
        }
    }
}

int descant_piece_estimate_key_fifths(const DescantPiece *piece)
{
    g_return_val_if_fail(piece != nullptr, 0);
    guint pitch_class_counts[12] = {};
    for (guint i = 0; i < piece->parts->len; i++) {
        const DescantPart *part = descant_piece_get_part(piece, i);
        for (guint k = 0; k < part->notes->len; k++)
            pitch_class_counts[descant_part_get_note(part, k)->midi % 12]++;
    }
    int best_fifths = 0;
    guint best_count = 0;
    /* 0, -1, 1, -2, ...: a tie goes to the simpler signature. */
    for (int rank = 0; rank < 12; rank++) {
        const int fifths = rank % 2 ? -(rank + 1) / 2 : rank / 2;
        guint count = 0;
        for (int offset = -1; offset <= 5; offset++)
            count += pitch_class_counts[descant_semitones_to_pitch_class(7 * (fifths + offset))];
        if (count > best_count) {
            best_count = count;
            best_fifths = fifths;
        }
    }
    return best_fifths;
}

bool descant_check_note_count(size_t note_count, GError **error)
{
    return note_count <= DESCANT_MAX_PIECE_NOTES ||
           descant_set_error(error, DESCANT_ERROR_LIMIT,
                             _("the piece has more than %d notes, counting its repeats"),
                             DESCANT_MAX_PIECE_NOTES);
}

static void compute_tempo_map(GArray *changes)
{
    g_array_sort(changes, descant_compare_positions); /* stable */
    if (changes->len == 0 || g_array_index(changes, DescantTempoChange, 0).position_quarters > 0)
        g_array_prepend_vals(changes, &(DescantTempoChange){.bpm = DESCANT_DEFAULT_PIECE_BPM}, 1);
    DescantTempoChange *last = &g_array_index(changes, DescantTempoChange, 0);
    for (guint i = 1; i < changes->len; i++) {
        DescantTempoChange change = g_array_index(changes, DescantTempoChange, i);
        change.time_s = last->time_s + (change.position_quarters - last->position_quarters) * 60 / last->bpm;
        if (change.position_quarters > last->position_quarters)
            last++;
        *last = change;
    }
    g_array_set_size(changes, (guint)(last - &g_array_index(changes, DescantTempoChange, 0)) + 1);
}

bool descant_piece_finish(DescantPiece *piece, GError **error)
{
    g_return_val_if_fail(piece != nullptr, false);
    if (piece->parts->len == 0)
        return descant_set_error(error, DESCANT_ERROR_DATA, _("the piece has no notes to sing"));
    if (piece->parts->len > DESCANT_MAX_PIECE_PARTS)
        return descant_set_error(error, DESCANT_ERROR_LIMIT, _("the piece has more than %d parts"),
                                 DESCANT_MAX_PIECE_PARTS);
    g_return_val_if_fail(piece->measures->len > 0, false);
    g_array_sort(piece->percussion_notes, descant_compare_positions);
    compute_tempo_map(piece->tempo_changes);
    return descant_piece_quarters_to_seconds(piece, piece->duration_quarters) <=
               DESCANT_MAX_PIECE_HOURS * 3600 ||
           descant_set_error(error, DESCANT_ERROR_LIMIT, _("the piece lasts more than %d hours"),
                             DESCANT_MAX_PIECE_HOURS);
}
