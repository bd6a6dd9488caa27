#include "music/readers/midi_lyrics.h"

#include <math.h>

#include "music/readers/readers.h"

/* Karaoke files show a syllable slightly before its note. */
constexpr double TOLERANCE_QUARTERS = 0.26;

static void clear_syllable(void *syllable)
{
    g_free(((DescantMidiSyllable *)syllable)->text);
}

GArray *descant_midi_syllables_new(void)
{
    GArray *syllables = g_array_new(FALSE, FALSE, sizeof(DescantMidiSyllable));
    g_array_set_clear_func(syllables, clear_syllable);
    return syllables;
}

bool descant_are_syllables(const GArray *texts)
{
    g_return_val_if_fail(texts != nullptr, false);
    constexpr guint min_count = 8;
    constexpr size_t max_mean_length = 7;
    size_t total_length = 0;
    for (guint i = 0; i < texts->len; i++)
        total_length += (size_t)g_utf8_strlen(g_array_index(texts, DescantMidiSyllable, i).text, -1);
    return texts->len >= min_count && total_length <= max_mean_length * texts->len;
}

/* Moves @index forward to the note nearest to @position_quarters, and returns its distance. */
static double seek_nearest_note(const GArray *notes, guint *index, double position_quarters)
{
    const DescantPieceNote *note = &g_array_index(notes, DescantPieceNote, *index);
    for (; *index + 1 < notes->len &&
           fabs(note[1].onset_quarters - position_quarters) <= fabs(note->onset_quarters - position_quarters);
         note++)
        ++*index;
    return fabs(note->onset_quarters - position_quarters);
}

double descant_compute_lyric_match(const GArray *syllables, const GArray *notes)
{
    g_return_val_if_fail(syllables != nullptr && notes != nullptr && syllables->len > 0 && notes->len > 0, 0);
    constexpr double extra_note_penalty = 0.1;
    double match_count = 0;
    for (guint i = 0, note_index = 0; i < syllables->len; i++)
        match_count += seek_nearest_note(notes, &note_index,
                                         g_array_index(syllables, DescantMidiSyllable, i).position_quarters) <
                       TOLERANCE_QUARTERS;
    /* A few stray events are not the words of a part. */
    if (8 * match_count < notes->len)
        return 0;
    return match_count / syllables->len - extra_note_penalty * MAX(1 - match_count / notes->len, 0);
}

void descant_attach_lyrics(DescantPiece *piece, const GArray *syllables, GArray *notes)
{
    g_return_if_fail(piece != nullptr && syllables != nullptr && notes != nullptr && notes->len > 0);
    /* Without any spaces, each event is a word, or has its own hyphen. */
    guint spaced_count = 0;
    for (guint i = 0; i < syllables->len; i++)
        spaced_count += strchr(g_array_index(syllables, DescantMidiSyllable, i).text, ' ') != nullptr;
    const bool marks_words = 3 * spaced_count > syllables->len;

    for (guint i = 0, note_index = 0; i < syllables->len; i++) {
        const DescantMidiSyllable *syllable = &g_array_index(syllables, DescantMidiSyllable, i);
        const double distance_quarters = seek_nearest_note(notes, &note_index, syllable->position_quarters);
        DescantPieceNote *note = &g_array_index(notes, DescantPieceNote, note_index);
        if (distance_quarters < TOLERANCE_QUARTERS && !note->lyrics)
            descant_piece_set_lyric(
                piece, note, syllable->text,
                marks_words && descant_is_word_continued(
                                   syllable->text, i + 1 < syllables->len ? syllable[1].text : nullptr));
    }
}
