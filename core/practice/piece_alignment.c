#include "practice/piece_alignment.h"

#include "dsp/vector.h"
#include "practice/alignment.h"
#include "practice/pitch_classification.h"
#include "practice/rejected_notes.h"

/* The key is searched on the opening only, since every candidate key needs a whole alignment. */
constexpr guint KEY_SEARCH_TARGETS = 100;
constexpr guint KEY_SEARCH_NOTES = 200;
constexpr int TEMPO_RADIUS = 8;
constexpr int ONSET_RADIUS = 2;
constexpr int TEMPO_PASSES = 2;
constexpr float OMISSION_COST = 0.1f;
/* With accompaniment, a note that starts further than this from its time is another note. */
constexpr double MAX_ENTRY_ERROR_S = 0.6;

typedef struct {
    const DescantPieceAttempt *attempt;
    guint count;
    DescantTarget *targets;
    DescantSpan *written_spans, *expected_spans;
    const DescantSungNote *notes;
    guint note_count;
    int *note_indices;
    float offset;
} Alignment;

static double get_duration_s(DescantSpan span)
{
    return span.end_s - span.start_s;
}

static double get_sung_start_s(const Alignment *alignment, guint index)
{
    return alignment->notes[alignment->note_indices[index]].start_s;
}

/* Predicts the span of target @index from the other paired targets, of which @pairs[@next]
 * is the first after it. Medians keep a pause or a wrong pairing from moving it. */
static DescantSpan predict_span(const Alignment *alignment, const guint *pairs, int pair_count, int next,
                                guint index)
{
    const DescantSpan *written = alignment->written_spans;
    float values[2 * TEMPO_RADIUS + 1] = {1};
    size_t count = 0;
    for (int i = MAX(next - TEMPO_RADIUS, 0); i < next + TEMPO_RADIUS && i + 2 < pair_count; i++)
        values[count++] =
            (float)((get_sung_start_s(alignment, pairs[i + 2]) - get_sung_start_s(alignment, pairs[i])) /
                    MAX(written[pairs[i + 2]].start_s - written[pairs[i]].start_s, 0.01));
    const double stretch = descant_compute_quantile(values, MAX(count, 1), 0.5f);
    count = 0;
    const int own = next > 0 && pairs[next - 1] == index;
    for (int i = MAX(next - own - ONSET_RADIUS, 0); i < MIN(next + ONSET_RADIUS, pair_count); i++)
        if (pairs[i] != index || pair_count == 1)
            values[count++] = (float)(get_sung_start_s(alignment, pairs[i]) +
                                      stretch * (written[index].start_s - written[pairs[i]].start_s));
    const double start_s =
        (descant_compute_quantile(values, count, 0.4f) + descant_compute_quantile(values, count, 0.7f)) / 2;
    return (DescantSpan){start_s, start_s + stretch * get_duration_s(written[index])};
}

static void estimate_expected_spans(const Alignment *alignment)
{
    g_autofree guint *pairs = g_new(guint, alignment->count);
    int pair_count = 0;
    for (guint i = 0; i < alignment->count; i++)
        if (alignment->note_indices[i] != DESCANT_UNPAIRED)
            pairs[pair_count++] = i;
    for (guint i = 0, next = 0; i < alignment->count; i++) {
        next += (int)next < pair_count && pairs[next] == i;
        alignment->expected_spans[i] = pair_count > 0
                                           ? predict_span(alignment, pairs, pair_count, (int)next, i)
                                           : alignment->written_spans[i];
    }
}

static void align_with_timing(const Alignment *alignment)
{
    for (guint i = 0; i < alignment->count; i++) {
        const DescantSpan span = alignment->expected_spans[i];
        DescantTarget *target = &alignment->targets[i];
        target->expected_start_s = span.start_s;
        target->timing_tolerance_s = (float)CLAMP(0.5 * get_duration_s(span), 0.1, 0.35);
        if (alignment->attempt->expected_spans)
            target->window =
                (DescantSpan){span.start_s - MAX_ENTRY_ERROR_S / 2, span.end_s + MAX_ENTRY_ERROR_S};
    }
    descant_align_notes_at_offset(alignment->targets, alignment->count, alignment->notes,
                                  alignment->note_count, alignment->offset, alignment->note_indices);
}

static void pair_notes(Alignment *alignment)
{
    const float offset =
        descant_align_notes(alignment->targets, MIN(alignment->count, KEY_SEARCH_TARGETS), alignment->notes,
                            MIN(alignment->note_count, KEY_SEARCH_NOTES), alignment->note_indices);
    if (alignment->attempt->expected_spans) {
        alignment->offset = 12 * roundf(offset / 12);
        memcpy(alignment->expected_spans, alignment->attempt->expected_spans,
               alignment->count * sizeof(DescantSpan));
        align_with_timing(alignment);
        return;
    }
    alignment->offset = offset;
    descant_align_notes_at_offset(alignment->targets, alignment->count, alignment->notes,
                                  alignment->note_count, offset, alignment->note_indices);
    for (int pass = 0; pass < TEMPO_PASSES; pass++) {
        estimate_expected_spans(alignment);
        align_with_timing(alignment);
    }
    estimate_expected_spans(alignment);
}

/* The note paired with target @index, extended over the unpaired fragments of its pitch that follow it. */
static DescantSungNote merge_fragments(const Alignment *alignment, guint index, guint end_note)
{
    constexpr double max_gap_s = 0.08;
    const DescantSungNote *first = &alignment->notes[alignment->note_indices[index]], *last = first;
    while (last + 1 < alignment->notes + end_note && last[1].start_s - last->end_s < max_gap_s &&
           fabsf(last[1].midi - first->midi) < DESCANT_WRONG_NOTE_CENTS / 100.0f)
        last++;
    DescantSungNote merged = *first;
    if (last > first)
        descant_contour_measure_note(alignment->attempt->frames, (DescantSpan){first->start_s, last->end_s},
                                     &merged);
    return merged;
}

/* Repeated pitches and small steps may be segmented as one note. If the note of the target @index is long
 * enough to hold the unpaired targets after it, up to @end, it is split at their written proportions. */
static void split_note(const Alignment *alignment, DescantNoteAssessment *results, guint index, guint end)
{
    const DescantSungNote whole = results[index].sung_note;
    const DescantSpan *expected = alignment->expected_spans, *written = alignment->written_spans;
    double stretch = get_duration_s(expected[index]) / get_duration_s(written[index]);
    const double next_stretch = end < alignment->count ? (get_sung_start_s(alignment, end) - whole.start_s) /
                                                             (written[end].start_s - written[index].start_s)
                                                       : 0;
    if (fabs(next_stretch / stretch - 1) < 0.25)
        stretch = next_stretch;
    for (guint i = index + 1; i < end; i++) {
        const double start_s = whole.start_s + stretch * (written[i].start_s - written[index].start_s);
        const double duration_s = stretch * get_duration_s(written[i]);
        if (whole.end_s - start_s < 0.4 * duration_s ||
            !descant_contour_measure_note(alignment->attempt->frames, (DescantSpan){start_s, whole.end_s},
                                          &results[i].sung_note))
            return;
        DescantSungNote *previous = &results[i - 1].sung_note;
        descant_contour_measure_note(alignment->attempt->frames, (DescantSpan){previous->start_s, start_s},
                                     previous);
        previous->end_s = MIN(previous->end_s, start_s);
    }
}

float descant_align_piece(const DescantPieceAttempt *attempt, DescantAssessment *assessment,
                          DescantSpan *expected_spans)
{
    g_return_val_if_fail(
        attempt != nullptr && assessment != nullptr && assessment->note_count == attempt->note_count, 0);
    g_autoptr(GArray) notes = g_array_new(FALSE, FALSE, sizeof(DescantSungNote));
    const guint count = attempt->note_count;
    for (guint i = 0; i < attempt->notes->len && count > 0; i++) {
        const DescantSungNote *note = &g_array_index(attempt->notes, DescantSungNote, i);
        const bool is_in_run =
            !attempt->expected_spans || (note->end_s > attempt->expected_spans[0].start_s &&
                                         note->start_s < attempt->expected_spans[count - 1].end_s);
        if (is_in_run && descant_is_assessable_note(attempt->frames, attempt->notes, i))
            g_array_append_vals(notes, note, 1);
    }
    if (notes->len == 0)
        return 0;

    g_autofree DescantTarget *targets = g_new(DescantTarget, count);
    g_autofree DescantSpan *written_spans = g_new(DescantSpan, count);
    g_autofree int *note_indices = g_new(int, count);
    const DescantPart *part = descant_piece_get_part(attempt->piece, attempt->part_index);
    for (guint i = 0; i < count; i++) {
        const DescantPieceNote *note = descant_part_get_note(part, attempt->first_note + i);
        written_spans[i] =
            attempt->expected_spans
                ? attempt->expected_spans[i]
                : (DescantSpan){descant_piece_quarters_to_seconds(attempt->piece, note->onset_quarters),
                                descant_piece_quarters_to_seconds(
                                    attempt->piece, note->onset_quarters + note->duration_quarters)};
        targets[i] = (DescantTarget){.midi = (float)descant_hz_to_midi(descant_tuned_midi_to_hz(
                                         &attempt->notation, assessment->notes[i].target_midi)),
                                     .window = {-INFINITY, INFINITY},
                                     .omission_cost = OMISSION_COST};
    }
    Alignment alignment = {attempt,       count,          targets,
                           written_spans, expected_spans, &g_array_index(notes, DescantSungNote, 0),
                           notes->len,    note_indices,   0};
    pair_notes(&alignment);

    for (guint i = 0, next; i < count; i = next) {
        for (next = i + 1; next < count && note_indices[next] == DESCANT_UNPAIRED; next++)
            continue;
        if (note_indices[i] == DESCANT_UNPAIRED)
            continue;
        assessment->notes[i].sung_note =
            merge_fragments(&alignment, i, next < count ? (guint)note_indices[next] : notes->len);
        split_note(&alignment, assessment->notes, i, next);
    }
    return alignment.offset;
}
