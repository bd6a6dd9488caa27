#include "synth/piece_schedule.h"

#include <math.h>

#include "music/piece_builder.h"

constexpr int DOWNBEAT_KEY = 76; /* high wood block */
constexpr int BEAT_KEY = 77;     /* low wood block */
constexpr double CLICK_S = 0.05;
/* A silence before the next note, so that repeated pitches are heard as two. */
constexpr double ARTICULATION_S = 0.03;

static void add_note(GArray *events, int channel, int key, int velocity, double start_s, double end_s)
{
    if (key < 0 || key > 127 || end_s <= start_s)
        return;
    const DescantSynthEvent pair[] = {
        {start_s, (uint8_t)channel, (uint8_t)key, (uint8_t)velocity},
        {end_s - MIN(ARTICULATION_S, (end_s - start_s) / 4), (uint8_t)channel, (uint8_t)key, 0},
    };
    g_array_append_vals(events, pair, G_N_ELEMENTS(pair));
}

/* A note that is held into the run is struck at its start. @velocity: 0 to keep each note's own. */
static void add_notes(GArray *events, const DescantRunPlan *plan, const GArray *notes, int channel,
                      int velocity)
{
    const bool is_percussion = channel == DESCANT_DRUM_CHANNEL;
    for (guint i = 0; i < notes->len; i++) {
        const DescantPieceNote *note = &g_array_index(notes, DescantPieceNote, i);
        const double start_quarters = MAX(note->onset_quarters, plan->start_quarters);
        const double end_quarters = MIN(note->onset_quarters + note->duration_quarters, plan->end_quarters);
        if (end_quarters > start_quarters + DESCANT_QUARTERS_EPSILON)
            add_note(events, channel, note->midi + (is_percussion ? 0 : plan->options.transposition),
                     velocity ? velocity : note->velocity,
                     descant_run_plan_quarters_to_seconds(plan, start_quarters),
                     descant_run_plan_quarters_to_seconds(plan, end_quarters));
    }
}

/* Clicks the beats of @measure's grid from @from_quarters up to @to_quarters. */
static void add_clicks(GArray *events, const DescantRunPlan *plan, const DescantPieceMeasure *measure,
                       int channel, double from_quarters, double to_quarters)
{
    const double beat_quarters = descant_measure_get_beat_quarters(measure);
    const double downbeat_quarters =
        measure->beat_type ? measure->start_quarters - measure->pickup_quarters : to_quarters;
    const long beats_per_measure =
        measure->beat_type ? lround(4.0 * measure->beat_count / measure->beat_type / beat_quarters) : 4;
    for (long beat = lround(ceil((from_quarters - downbeat_quarters) / beat_quarters - 1e-3));; beat++) {
        const double position_quarters = downbeat_quarters + (double)beat * beat_quarters;
        if (position_quarters >= to_quarters - DESCANT_QUARTERS_EPSILON)
            return;
        const double time_s = MAX(descant_run_plan_quarters_to_seconds(plan, position_quarters), 0);
        const bool is_downbeat = beat % beats_per_measure == 0;
        add_note(events, channel, is_downbeat ? DOWNBEAT_KEY : BEAT_KEY, is_downbeat ? 110 : 90, time_s,
                 time_s + CLICK_S);
    }
}

static void add_beats(GArray *events, const DescantRunPlan *plan)
{
    const guint first_index = descant_piece_find_measure(plan->piece, plan->start_quarters);
    add_clicks(events, plan, descant_piece_get_measure(plan->piece, first_index), DESCANT_COUNT_IN_CHANNEL,
               descant_run_plan_seconds_to_quarters(plan, plan->count_in_s), plan->start_quarters);
    for (guint i = first_index; i <= plan->options.last_measure && events->len < 4 * DESCANT_MAX_PIECE_NOTES;
         i++) {
        const DescantPieceMeasure *measure = descant_piece_get_measure(plan->piece, i);
        if (measure->beat_type)
            add_clicks(events, plan, measure, DESCANT_METRONOME_CHANNEL,
                       MAX(measure->start_quarters, plan->start_quarters),
                       measure->start_quarters + measure->duration_quarters);
    }
}

static int compare_events(const void *first_data, const void *second_data)
{
    const DescantSynthEvent *first = first_data, *second = second_data;
    return first->time_s != second->time_s
               ? (first->time_s > second->time_s) - (first->time_s < second->time_s)
               : first->velocity - second->velocity;
}

GArray *descant_schedule_run(const DescantRunPlan *plan)
{
    g_return_val_if_fail(plan != nullptr, nullptr);
    GArray *events = g_array_new(FALSE, FALSE, sizeof(DescantSynthEvent));
    const DescantPart *own_part = descant_piece_get_part(plan->piece, plan->options.part_index);
    const guint first_note = descant_part_find_note(own_part, plan->start_quarters);
    if (first_note < own_part->notes->len)
        add_note(events, DESCANT_STARTING_NOTE_CHANNEL,
                 descant_part_get_note(own_part, first_note)->midi + plan->options.transposition,
                 DESCANT_DEFAULT_VELOCITY, 0, 0.8 * plan->count_in_s);
    add_beats(events, plan);
    /* Voices play at one level, so that no line is lost in a soft passage. */
    for (guint i = 0; i < plan->piece->parts->len; i++) {
        const DescantPart *part = descant_piece_get_part(plan->piece, i);
        add_notes(events, plan, part->notes, (int)i % DESCANT_PART_CHANNEL_COUNT,
                  part == own_part || part->kind == DESCANT_PART_VOICE ? DESCANT_DEFAULT_VELOCITY : 0);
    }
    add_notes(events, plan, plan->piece->percussion_notes, DESCANT_DRUM_CHANNEL, 0);
    g_array_sort(events, compare_events);
    return events;
}
