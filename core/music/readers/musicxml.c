/* Reads a MusicXML score, then performs it: unfolds its repeats, merges its ties and splits its parts into
 * lines. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/error.h"
#include "music/readers/line_splitter.h"
#include "music/readers/printed_score.h"
#include "music/readers/readers.h"

/* Absorbs tuplet durations that were rounded to whole divisions. */
constexpr double TOLERANCE_QUARTERS = 0.02;
constexpr int MAX_OPEN_TIES = 32;

static void clear_printed_score(DescantPrintedScore *score)
{
    for (guint i = 0; i < score->parts->len; i++) {
        g_array_unref(g_array_index(score->parts, DescantPrintedPart, i).measures);
        g_array_unref(g_array_index(score->parts, DescantPrintedPart, i).events);
    }
    g_array_unref(score->parts);
    g_array_unref(score->measures);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DescantPrintedScore, clear_printed_score)

static void read_header(DescantPiece *piece, const xmlNode *root)
{
    const char *title = descant_xml_get_child_text(root, "movement-title");
    if (!*title)
        title = descant_xml_get_child_text(descant_xml_find_child(root, "work"), "work-title");
    piece->title = descant_piece_store_text(piece, title);
    DESCANT_XML_FOREACH(creator, descant_xml_find_child(root, "identification"), "creator")
    if (g_str_equal(descant_xml_get_attribute(creator, "type"), "composer"))
        piece->composer = descant_piece_store_text(piece, descant_xml_get_text(creator));
}

/* Returns: (transfer full) (element-type utf8 GPtrArray<xmlNode>): the measures of each part id. */
static GHashTable *collect_measure_nodes(const xmlNode *root)
{
    GHashTable *nodes_by_id =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_ptr_array_unref);
    const bool is_partwise = descant_xml_is_named(root, "score-partwise");
    DESCANT_XML_FOREACH(outer, root, is_partwise ? "part" : "measure")
    {
        DESCANT_XML_FOREACH(inner, outer, is_partwise ? "measure" : "part")
        {
            const char *id = descant_xml_get_attribute(is_partwise ? outer : inner, "id");
            if (!g_hash_table_contains(nodes_by_id, id))
                g_hash_table_insert(nodes_by_id, (char *)id, g_ptr_array_new());
            g_ptr_array_add(g_hash_table_lookup(nodes_by_id, id), (xmlNode *)inner);
        }
    }
    return nodes_by_id;
}

static bool read_parts(DescantPrintedScore *score, const xmlNode *root, GError **error)
{
    g_autoptr(GHashTable) nodes_by_id = collect_measure_nodes(root);
    DESCANT_XML_FOREACH(score_part, descant_xml_find_child(root, "part-list"), "score-part")
    {
        const char *id = descant_xml_get_attribute(score_part, "id");
        const GPtrArray *measure_nodes = g_hash_table_lookup(nodes_by_id, id);
        if (score->parts->len == DESCANT_MAX_PIECE_PARTS)
            return descant_set_error(error, DESCANT_ERROR_LIMIT, _("the piece has more than %d parts"),
                                     DESCANT_MAX_PIECE_PARTS);
        if (measure_nodes)
            descant_printed_score_read_part(score, score_part, measure_nodes);
        g_hash_table_remove(nodes_by_id, id);
    }
    return true;
}

/* Carries signatures forward, and sets each measure's duration and pickup. */
static void complete_measures(GArray *measures)
{
    DescantPieceMeasure previous = {.beat_count = 4, .beat_type = 4};
    for (guint i = 0; i < measures->len; i++) {
        DescantPrintedMeasure *printed = &g_array_index(measures, DescantPrintedMeasure, i);
        DescantPieceMeasure *measure = &printed->measure;
        measure->printed_index = i;
        if (!printed->has_key)
            measure->key_fifths = previous.key_fifths;
        if (!printed->has_time) {
            measure->beat_count = previous.beat_count;
            measure->beat_type = previous.beat_type;
        }
        const double full_quarters = 4.0 * measure->beat_count / measure->beat_type;
        if (measure->duration_quarters < DESCANT_QUARTERS_EPSILON)
            measure->duration_quarters =
                printed->rest_quarters > DESCANT_QUARTERS_EPSILON ? printed->rest_quarters : full_quarters;
        /* The first measure is a pickup if it is short, and so is one that completes the measure before it.
         */
        const double missing_quarters = full_quarters - measure->duration_quarters;
        if (missing_quarters > TOLERANCE_QUARTERS &&
            (i == 0 || (previous.pickup_quarters == 0 &&
                        fabs(previous.duration_quarters - missing_quarters) < TOLERANCE_QUARTERS)))
            measure->pickup_quarters = missing_quarters;
        /* Programs number a measure that has no printed number "X1". */
        if (i > 0 && !g_ascii_isdigit(*measure->number))
            measure->number = previous.number;
        previous = *measure;
    }
}

/* One part being performed. */
typedef struct {
    GArray *staff_events[DESCANT_MAX_STAVES]; /* (element-type DescantVoiceEvent) */
    struct {
        int staff_index;
        guint event_index;
    } open_ties[MAX_OPEN_TIES];
    guint open_tie_count;
} Performance;

/* Extends the note that @event is tied to, if any. A tie without a stop counts unless a new syllable follows.
 */
static bool continue_tie(Performance *performance, const DescantPrintedEvent *event)
{
    if (!event->stops_tie && event->note.lyrics)
        return false;
    DescantVoiceEvent *best = nullptr;
    guint best_index = 0;
    for (guint i = 0; i < performance->open_tie_count; i++) {
        DescantVoiceEvent *open =
            &g_array_index(performance->staff_events[performance->open_ties[i].staff_index],
                           DescantVoiceEvent, performance->open_ties[i].event_index);
        const bool is_same_voice = open->voice == event->voice;
        if (open->note.midi == event->note.midi && (is_same_voice || (event->stops_tie && !best)) &&
            fabs(open->note.onset_quarters + open->note.duration_quarters - event->note.onset_quarters) <
                TOLERANCE_QUARTERS) {
            best = open;
            best_index = i;
        }
    }
    if (!best)
        return false;
    best->note.duration_quarters =
        event->note.onset_quarters + event->note.duration_quarters - best->note.onset_quarters;
    if (!event->starts_tie)
        memmove(&performance->open_ties[best_index], &performance->open_ties[best_index + 1],
                (--performance->open_tie_count - best_index) * sizeof performance->open_ties[0]);
    return true;
}

static void perform_note(Performance *performance, const DescantPrintedEvent *event)
{
    const bool is_rest = event->kind == DESCANT_EVENT_REST;
    if (!is_rest && continue_tie(performance, event))
        return;
    GArray *events = performance->staff_events[event->staff_index];
    if (event->starts_tie && !is_rest) {
        if (performance->open_tie_count == MAX_OPEN_TIES)
            memmove(performance->open_ties, performance->open_ties + 1,
                    --performance->open_tie_count * sizeof performance->open_ties[0]);
        performance->open_ties[performance->open_tie_count].staff_index = event->staff_index;
        performance->open_ties[performance->open_tie_count++].event_index = events->len;
    }
    g_array_append_vals(events, &(DescantVoiceEvent){event->note, event->voice, is_rest}, 1);
}

static void perform_measure(DescantPiece *piece, Performance *performance, const DescantPrintedPart *part,
                            const DescantPieceMeasure *measure, guint pass_index)
{
    const DescantPartMeasure *content =
        &g_array_index(part->measures, DescantPartMeasure, measure->printed_index);
    /* A refrain has its words in one verse only. */
    const bool has_verse = pass_index < DESCANT_MAX_VERSES && content->verse_mask >> pass_index & 1;
    const int verse_index = has_verse ? (int)pass_index : MAX(g_bit_nth_lsf(content->verse_mask, -1), 0);
    for (guint i = 0; i < content->event_count; i++) {
        DescantPrintedEvent event =
            g_array_index(part->events, DescantPrintedEvent, content->first_event + i);
        if (event.kind == DESCANT_EVENT_REST)
            event.note.duration_quarters =
                MIN(event.note.duration_quarters, measure->duration_quarters - event.note.onset_quarters);
        event.note.onset_quarters += measure->start_quarters;
        event.note.verse_index = (uint8_t)verse_index;
        event.note.verse_count = (uint8_t)g_bit_storage(content->verse_mask);
        if (event.kind == DESCANT_EVENT_TEMPO)
            descant_piece_add_tempo(piece, event.note.onset_quarters, event.bpm);
        else if (event.kind == DESCANT_EVENT_PERCUSSION)
            g_array_append_val(piece->percussion_notes, event.note);
        else if (event.note.duration_quarters > 0)
            perform_note(performance, &event);
    }
}

/* Sibelius can write a tenor's octave both in the pitches and as a transposition, which leaves the line too
 * low for any choir's tenors. */
static void correct_double_transposition(GArray *notes)
{
    constexpr int min_tenor_top_midi = 58;
    for (guint i = 0; i < notes->len; i++)
        if (g_array_index(notes, DescantPieceNote, i).midi >= min_tenor_top_midi)
            return;
    for (guint i = 0; i < notes->len; i++) {
        g_array_index(notes, DescantPieceNote, i).midi += 12;
        g_array_index(notes, DescantPieceNote, i).spelling.octave++;
    }
}

static bool has_lyrics(const GArray *events)
{
    for (guint i = 0; i < events->len; i++)
        if (g_array_index(events, DescantVoiceEvent, i).note.lyrics)
            return true;
    return false;
}

/* Sets @staff_lines[N] to the lines of staff N, or to nullptr if it is accompaniment. Returns the number of
 * lines. */
static guint split_staves(const DescantPrintedPart *printed, const Performance *performance,
                          GPtrArray *staff_lines[DESCANT_MAX_STAVES])
{
    const guint max_line_count = printed->is_voice || printed->has_lyrics ? DESCANT_MAX_LINES
                                 : printed->is_chord_instrument           ? printed->staff_count == 1
                                                                          : 2;
    bool is_instrument = printed->is_chord_instrument;
    for (int staff = 0; staff < printed->staff_count; staff++) {
        staff_lines[staff] =
            descant_split_lines(performance->staff_events[staff], max_line_count, TOLERANCE_QUARTERS);
        is_instrument |= !staff_lines[staff];
    }
    /* Of a keyboard part, only a staff with words is sung. */
    guint line_count = 0;
    for (int staff = 0; staff < printed->staff_count; staff++) {
        if (is_instrument && printed->staff_count > 1 && !has_lyrics(performance->staff_events[staff]))
            g_clear_pointer(&staff_lines[staff], g_ptr_array_unref);
        line_count += staff_lines[staff] ? staff_lines[staff]->len : 0;
    }
    return line_count;
}

static void add_parts(DescantPiece *piece, const DescantPrintedPart *printed, const Performance *performance)
{
    const bool is_voice = printed->is_voice || printed->has_lyrics;
    GPtrArray *staff_lines[DESCANT_MAX_STAVES];
    const guint line_count = split_staves(printed, performance, staff_lines);
    DescantPart line = {.name = printed->name,
                        .kind = is_voice ? DESCANT_PART_VOICE : DESCANT_PART_LINE,
                        .program = printed->program};
    GArray *accompaniment = descant_piece_notes_new();
    for (int staff = 0; staff < printed->staff_count; staff++) {
        g_autoptr(GPtrArray) lines = staff_lines[staff];
        if (!lines)
            descant_append_event_notes(accompaniment, performance->staff_events[staff]);
        for (guint i = 0; lines && i < lines->len; i++) {
            const bool has_clef = printed->has_clef[staff];
            line.notes = g_array_ref(lines->pdata[i]);
            if (is_voice && printed->has_octave_transposition && has_clef &&
                printed->clefs[staff] == DESCANT_CLEF_TREBLE_OCTAVE_DOWN)
                correct_double_transposition(line.notes);
            line.line_number += line_count > 1;
            line.clef = has_clef && !printed->has_octave_transposition ? printed->clefs[staff]
                                                                       : descant_choose_clef(line.notes);
            descant_piece_add_part(piece, line);
        }
    }
    descant_piece_add_part(piece, (DescantPart){.name = printed->name,
                                                .kind = DESCANT_PART_ACCOMPANIMENT,
                                                .program = printed->program,
                                                .notes = accompaniment});
}

static void perform_part(DescantPiece *piece, const DescantPrintedPart *printed, const GArray *order)
{
    Performance performance = {};
    for (int staff = 0; staff < DESCANT_MAX_STAVES; staff++)
        performance.staff_events[staff] = g_array_new(FALSE, FALSE, sizeof(DescantVoiceEvent));
    for (guint i = 0; i < order->len; i++) {
        const DescantMeasurePass pass = g_array_index(order, DescantMeasurePass, i);
        if (pass.printed_index < printed->measures->len)
            perform_measure(piece, &performance, printed, descant_piece_get_measure(piece, i),
                            pass.pass_index);
    }
    add_parts(piece, printed, &performance);
    for (int staff = 0; staff < DESCANT_MAX_STAVES; staff++)
        g_array_unref(performance.staff_events[staff]);
}

/* After a jump, the tempo is the one that was in force when the target was first reached. */
static void restore_tempo_after_jumps(const DescantPrintedScore *score)
{
    DescantPiece *piece = score->piece;
    g_autofree double *initial_bpm = g_new0(double, score->measures->len + 1);
    for (guint p = 0; p < score->parts->len; p++) {
        const DescantPrintedPart *part = &g_array_index(score->parts, DescantPrintedPart, p);
        for (guint m = 0; m < part->measures->len; m++) {
            const DescantPartMeasure *content = &g_array_index(part->measures, DescantPartMeasure, m);
            for (guint i = content->first_event; i < content->first_event + content->event_count; i++)
                if (g_array_index(part->events, DescantPrintedEvent, i).kind == DESCANT_EVENT_TEMPO)
                    initial_bpm[m + 1] = g_array_index(part->events, DescantPrintedEvent, i).bpm;
        }
    }
    for (guint m = 0; m < score->measures->len; m++)
        if (initial_bpm[m] == 0)
            initial_bpm[m] = m > 0 ? initial_bpm[m - 1] : DESCANT_DEFAULT_PIECE_BPM;
    for (guint i = 1; i < piece->measures->len; i++) {
        const DescantPieceMeasure *measure = descant_piece_get_measure(piece, i);
        if (measure->printed_index <= measure[-1].printed_index)
            descant_piece_add_tempo(piece, measure->start_quarters, initial_bpm[measure->printed_index]);
    }
}

static bool perform_score(const DescantPrintedScore *score, GError **error)
{
    g_autofree DescantNavigation *navigation = descant_resolve_navigation(score->measures);
    g_autoptr(GArray) order =
        descant_unfold_measures(navigation, score->measures->len, DESCANT_MAX_PIECE_MEASURES);
    size_t event_count = 0;
    for (guint i = 0; i < order->len; i++) {
        const guint index = g_array_index(order, DescantMeasurePass, i).printed_index;
        for (guint p = 0; p < score->parts->len; p++) {
            const GArray *measures = g_array_index(score->parts, DescantPrintedPart, p).measures;
            event_count +=
                index < measures->len ? g_array_index(measures, DescantPartMeasure, index).event_count : 0;
        }
        if (!descant_check_note_count(event_count, error) ||
            !descant_piece_add_measure(
                score->piece, g_array_index(score->measures, DescantPrintedMeasure, index).measure, error))
            return false;
    }
    restore_tempo_after_jumps(score);
    for (guint p = 0; p < score->parts->len; p++)
        perform_part(score->piece, &g_array_index(score->parts, DescantPrintedPart, p), order);
    return true;
}

bool descant_read_musicxml(DescantPiece *piece, const uint8_t *data, size_t size, GError **error)
{
    g_return_val_if_fail(piece != nullptr, false);
    g_autoptr(xmlDoc) document = descant_xml_parse(data, size, error);
    if (!document)
        return false;
    const xmlNode *root = xmlDocGetRootElement(document);
    if (!descant_xml_is_named(root, "score-partwise") && !descant_xml_is_named(root, "score-timewise"))
        return descant_set_unsupported_format_error(
            error, descant_xml_is_named(root, "museScore")
                       ? _("it is in MuseScore’s own format, so export it first")
                       : _("it is XML, but not a score"));

    read_header(piece, root);
    g_auto(DescantPrintedScore) score = {piece, g_array_new(FALSE, TRUE, sizeof(DescantPrintedMeasure)),
                                         g_array_new(FALSE, FALSE, sizeof(DescantPrintedPart))};
    if (!read_parts(&score, root, error))
        return false;
    if (score.measures->len > DESCANT_MAX_PIECE_MEASURES)
        return descant_set_error(error, DESCANT_ERROR_LIMIT,
                                 _("the piece has more than %d measures, counting its repeats"),
                                 DESCANT_MAX_PIECE_MEASURES);
    complete_measures(score.measures);
    return perform_score(&score, error);
}
