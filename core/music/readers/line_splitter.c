#include "music/readers/line_splitter.h"

#include "music/piece_builder.h"

/* Rests take slots too, so this is more than DESCANT_MAX_LINES. */
constexpr int MAX_ACTIVE_EVENTS = 16;

/* The events that sound, or rest, at one onset. */
typedef struct {
    const DescantVoiceEvent *events[MAX_ACTIVE_EVENTS]; /* from the top down */
    guint count;
    const DescantVoiceEvent *first_new, *end; /* the range that starts at this onset */
} Sonority;

static_assert(offsetof(DescantVoiceEvent, note.onset_quarters) == 0);

static bool is_above(const DescantVoiceEvent *first, const DescantVoiceEvent *second)
{
    return first->voice != second->voice ? first->voice < second->voice
                                         : first->note.midi > second->note.midi;
}

static bool is_held_at(const DescantPieceNote *note, double position_quarters, double tolerance_quarters)
{
    return note->onset_quarters + note->duration_quarters >
           position_quarters + MIN(tolerance_quarters, note->duration_quarters / 2);
}

/* Moves @sonority on to the next onset. Returns false after the last one. */
static bool advance_sonority(Sonority *sonority, const GArray *events, double tolerance_quarters)
{
    const DescantVoiceEvent *const last = &g_array_index(events, DescantVoiceEvent, events->len - 1);
    sonority->first_new = sonority->end ? sonority->end : &g_array_index(events, DescantVoiceEvent, 0);
    if (sonority->first_new > last)
        return false;
    const DescantPieceNote *first_note = &sonority->first_new->note;
    guint held_count = 0;
    for (guint i = 0; i < sonority->count; i++)
        if (is_held_at(&sonority->events[i]->note, first_note->onset_quarters, tolerance_quarters))
            sonority->events[held_count++] = sonority->events[i];
    sonority->count = held_count;

    const double max_onset_quarters =
        first_note->onset_quarters + MIN(tolerance_quarters, first_note->duration_quarters) / 4;
    for (sonority->end = sonority->first_new;
         sonority->end <= last && sonority->end->note.onset_quarters <= max_onset_quarters; sonority->end++) {
        if (sonority->count == MAX_ACTIVE_EVENTS)
            continue;
        guint index = sonority->count++;
        for (; index > 0 && is_above(sonority->end, sonority->events[index - 1]); index--)
            sonority->events[index] = sonority->events[index - 1];
        sonority->events[index] = sonority->end;
    }
    return true;
}

static guint count_lines(const GArray *events, double tolerance_quarters)
{
    guint line_count = 0;
    for (Sonority sonority = {}; advance_sonority(&sonority, events, tolerance_quarters);) {
        bool has_note = false;
        for (guint i = 0; i < sonority.count; i++)
            has_note |= !sonority.events[i]->is_rest;
        line_count = MAX(line_count, has_note ? sonority.count : 0);
    }
    return line_count;
}

/* A chord's lyric is written under one of its notes. */
static void inherit_lyrics(DescantPieceNote *note, const Sonority *sonority)
{
    for (const DescantVoiceEvent *event = sonority->first_new; event < sonority->end && !note->lyrics;
         event++) {
        note->lyrics = event->note.lyrics;
        note->verse_index = event->note.verse_index;
        note->verse_count = event->note.verse_count;
    }
}

GPtrArray *descant_split_lines(GArray *events, guint max_line_count, double tolerance_quarters)
{
    g_return_val_if_fail(events != nullptr && max_line_count <= DESCANT_MAX_LINES && tolerance_quarters > 0,
                         nullptr);
    g_array_sort(events, descant_compare_positions);
    const guint line_count = events->len > 0 ? count_lines(events, tolerance_quarters) : 0;
    if (line_count > max_line_count)
        return nullptr;
    GPtrArray *lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (lines->len < line_count)
        g_ptr_array_add(lines, descant_piece_notes_new());

    const DescantVoiceEvent *last_events[DESCANT_MAX_LINES] = {};
    for (Sonority sonority = {}; line_count > 0 && advance_sonority(&sonority, events, tolerance_quarters);) {
        for (guint line = 0; line < line_count; line++) {
            const guint rank =
                line_count > 1 ? (2 * line * (sonority.count - 1) + line_count - 1) / (2 * (line_count - 1))
                               : 0;
            const DescantVoiceEvent *event = sonority.events[rank];
            if (event->is_rest || event < sonority.first_new)
                continue;
            /* A held unison that another voice now leaves belongs to the line that keeps it. */
            GArray *notes = lines->pdata[line];
            const DescantVoiceEvent *previous = g_steal_pointer(&last_events[line]);
            bool is_shared = false;
            for (guint other = 0; other < line_count; other++)
                is_shared |= previous && last_events[other] == previous;
            if (is_shared && is_held_at(&previous->note, event->note.onset_quarters, tolerance_quarters))
                g_array_set_size(notes, notes->len - 1);

            DescantPieceNote note = event->note;
            inherit_lyrics(&note, &sonority);
            g_array_append_val(notes, note);
            last_events[line] = event;
        }
    }
    return lines;
}

void descant_append_event_notes(GArray *notes, const GArray *events)
{
    g_return_if_fail(notes != nullptr && events != nullptr);
    for (guint i = 0; i < events->len; i++)
        if (!g_array_index(events, DescantVoiceEvent, i).is_rest)
            g_array_append_val(notes, g_array_index(events, DescantVoiceEvent, i).note);
}

/* Returns: (transfer full) (element-type DescantPieceNote): each note that is the highest when it starts. */
static GArray *extract_top_line(const DescantPart *part)
{
    constexpr double tolerance_quarters = 0.1;
    GArray *line = descant_piece_notes_new();
    for (guint i = 0; i < part->notes->len; i++) {
        const DescantPieceNote *note = descant_part_get_note(part, i);
        DescantPieceNote *top =
            line->len > 0 ? &g_array_index(line, DescantPieceNote, line->len - 1) : nullptr;
        if (!top || !is_held_at(top, note->onset_quarters, tolerance_quarters))
            g_array_append_vals(line, note, 1);
        else if (note->midi > top->midi)
            *top = *note;
    }
    return line;
}

void descant_ensure_singable_part(DescantPiece *piece)
{
    g_return_if_fail(piece != nullptr);
    const DescantPart *highest = nullptr;
    for (guint i = 0; i < piece->parts->len; i++) {
        const DescantPart *part = descant_piece_get_part(piece, i);
        if (part->kind != DESCANT_PART_ACCOMPANIMENT)
            return;
        if (!highest || part->low_midi + part->high_midi > highest->low_midi + highest->high_midi)
            highest = part;
    }
    if (!highest)
        return;
    GArray *notes = extract_top_line(highest);
    descant_piece_add_part(piece, (DescantPart){.name = "",
                                                .kind = DESCANT_PART_LINE,
                                                .clef = descant_choose_clef(notes),
                                                .program = highest->program,
                                                .notes = notes});
    const DescantPart line = *descant_piece_get_part(piece, piece->parts->len - 1);
    g_array_prepend_val(g_array_set_size(piece->parts, piece->parts->len - 1), line);
}

static bool matches_pattern(const char *pattern, const char *name)
{
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS, 0);
}

bool descant_is_chord_instrument_name(const char *name)
{
    g_return_val_if_fail(name != nullptr, false);
    return matches_pattern("pian|pno|klavier|keyboard|organ|org[eu]|harp|cembalo|clave|guitar|gitarre|"
                           "chitarra|lute|accomp|continuo|reduction",
                           name);
}

bool descant_is_voice_name(const char *name)
{
    g_return_val_if_fail(name != nullptr, false);
    return matches_pattern("sopr|mezzo|\\balt(o|os|i|us)?\\b|contralt|t[eé]nor|bar[iy]ton|\\bbass(e|es|i|o|"
                           "us)?\\b|\\bcant|descant|treble|quint[ou]|"
                           "voi[cx]|\\bvo[cxz]|sing|gesang|choir|\\bchor(us)?\\b|\\bcoro|ch(oe|œ)ur|melod|"
                           "\\blead\\b|\\b(wo)?men\\b|^[SATB./ +&]+[12]?$",
                           name) &&
           !matches_pattern("sax|flut|flöt|clari|klari|tromb|posaun|recorder|horn|viol|drum|guitar|double|"
                            "string|electric|acoustic|synth|contrab|kontra|continuo|brass",
                            name);
}
