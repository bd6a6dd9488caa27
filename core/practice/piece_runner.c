#include "practice/piece_runner.h"

#include "practice/alignment.h"

/* In wait mode, a note is sung once its pitch has been held this long. */
constexpr int MATCH_FRAMES = 15;
constexpr float MATCH_TOLERANCE_SEMITONES = 0.6f;
/* A note is marked this long after its end, when the segmenter has reported it. */
constexpr double MARK_DELAY_S = 0.45;
/* The notes before a new one that are assessed again with it, as its context. */
constexpr guint CONTEXT_NOTES = 8;

struct DescantPieceRunner {
    DescantPiece *piece;
    DescantPiecePlayer *player;
    const DescantRunPlan *plan;
    const DescantPart *part;
    DescantNotation notation;
    bool waits;
    double origin_s; /* NaN until it is known */
    double gated_s;  /* the time of the last gated frame, from the origin */
    double voiced_s; /* the same for the last one with a pitch */
    GArray *frames, *notes, *trace, *marks;
    DescantSpan *spans; /* when each note of the run is due, from the origin */
    guint note_count, marked_count;
    guint awaited_index; /* in wait mode; the spans before it are known */
    int matched_frames;
};

static const DescantPieceNote *get_note(const DescantPieceRunner *runner, guint index)
{
    return descant_part_get_note(runner->part, runner->plan->first_note + index);
}

static void update_wait_position(const DescantPieceRunner *runner)
{
    descant_piece_player_set_wait_position(runner->player,
                                           runner->awaited_index < runner->note_count
                                               ? get_note(runner, runner->awaited_index)->onset_quarters
                                               : INFINITY);
}

DescantPieceRunner *descant_piece_runner_new(DescantPiece *piece, DescantPiecePlayer *player,
                                             const DescantNotation *notation, bool waits)
{
    g_return_val_if_fail(piece != nullptr && player != nullptr && notation != nullptr, nullptr);
    const DescantRunPlan *plan = descant_piece_player_get_plan(player);
    const DescantPart *part = descant_piece_get_part(piece, plan->options.part_index);
    const guint note_count = MIN(plan->note_count, DESCANT_MAX_ASSESSED_NOTES);
    DescantPieceRunner *runner = g_new(DescantPieceRunner, 1);
    *runner = (DescantPieceRunner){
        .piece = descant_piece_ref(piece),
        .player = player,
        .plan = plan,
        .part = part,
        .notation = *notation,
        .waits = waits,
        .origin_s = NAN,
        .frames = g_array_new(FALSE, FALSE, sizeof(DescantAnalysisFrame)),
        .notes = g_array_new(FALSE, FALSE, sizeof(DescantSungNote)),
        .trace = g_array_new(FALSE, FALSE, sizeof(DescantPieceTracePoint)),
        .marks = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(DescantPieceNoteMark)), part->notes->len),
        .spans = g_new(DescantSpan, note_count),
        .note_count = note_count,
        .awaited_index = waits ? 0 : note_count,
    };
    for (guint i = 0; i < note_count; i++) {
        const DescantPieceNote *note = get_note(runner, i);
        runner->spans[i] =
            (DescantSpan){descant_run_plan_quarters_to_seconds(plan, note->onset_quarters),
                          descant_run_plan_quarters_to_seconds(
                              plan, MIN(note->onset_quarters + note->duration_quarters, plan->end_quarters))};
    }
    update_wait_position(runner);
    return runner;
}

void descant_piece_runner_free(DescantPieceRunner *runner)
{
    descant_piece_unref(runner->piece);
    g_array_unref(runner->frames);
    g_array_unref(runner->notes);
    g_array_unref(runner->trace);
    g_array_unref(runner->marks);
    g_free(runner->spans);
    g_free(runner);
}

void descant_piece_runner_set_origin(DescantPieceRunner *runner, double clock_s)
{
    g_return_if_fail(runner != nullptr && isfinite(clock_s));
    runner->origin_s = clock_s;
}

double descant_piece_runner_get_position_quarters(const DescantPieceRunner *runner, double clock_s)
{
    g_return_val_if_fail(runner != nullptr, 0);
    return descant_piece_player_get_position_quarters(
        runner->player, isnan(runner->origin_s) ? 0 : clock_s - runner->origin_s);
}

static void match_awaited_note(DescantPieceRunner *runner, DescantPieceTracePoint point, double time_s)
{
    const DescantPieceNote *note = get_note(runner, runner->awaited_index);
    const float error_semitones =
        descant_fold_octaves(point.midi - (float)(note->midi + runner->plan->options.transposition));
    const bool is_due = point.position_quarters > note->onset_quarters - 0.01;
    runner->matched_frames =
        is_due && fabsf(error_semitones) < MATCH_TOLERANCE_SEMITONES ? runner->matched_frames + 1 : 0;
    if (runner->matched_frames < MATCH_FRAMES)
        return;
    DescantSpan *span = &runner->spans[runner->awaited_index++];
    *span = (DescantSpan){time_s - descant_frame_index_to_seconds(MATCH_FRAMES),
                          time_s + span->end_s - span->start_s};
    runner->matched_frames = 0;
    update_wait_position(runner);
}

void descant_piece_runner_add_frame(DescantPieceRunner *runner, const DescantAnalysisFrame *frame)
{
    g_return_if_fail(runner != nullptr && frame != nullptr);
    const double clock_s = descant_frame_index_to_seconds(frame->index);
    if (!(clock_s >= runner->origin_s))
        return;
    DescantPieceTracePoint point = {
        descant_piece_runner_get_position_quarters(runner, clock_s),
        frame->f0_hz > 0 ? (float)descant_hz_to_tuned_midi(&runner->notation, frame->f0_hz) : NAN};
    const bool has_advanced =
        runner->trace->len == 0 ||
        point.position_quarters >
            g_array_index(runner->trace, DescantPieceTracePoint, runner->trace->len - 1).position_quarters;
    if (has_advanced)
        g_array_append_val(runner->trace, point);
    if (runner->awaited_index < runner->note_count) {
        point.midi = frame->center_hz > 0
                         ? (float)descant_hz_to_tuned_midi(&runner->notation, frame->center_hz)
                         : point.midi;
        match_awaited_note(runner, point, clock_s - runner->origin_s);
    }
}

/* Assesses the notes from @first up to @end, and marks those from @first_marked on. Returns: (transfer full)
 */
static DescantPieceAssessment *assess_range(const DescantPieceRunner *runner, guint first, guint first_marked,
                                            guint end)
{
    g_autofree DescantSpan *spans = g_new(DescantSpan, end - first + 1);
    for (guint i = first; i < end; i++)
        spans[i - first] = (DescantSpan){runner->origin_s + runner->spans[i].start_s,
                                         runner->origin_s + runner->spans[i].end_s};
    DescantPieceAssessment *assessment = descant_assess_piece(&(DescantPieceAttempt){
        .piece = runner->piece,
        .part_index = runner->plan->options.part_index,
        .first_note = runner->plan->first_note + first,
        .note_count = end - first,
        .transposition = runner->plan->options.transposition,
        .frames = runner->frames,
        .notes = runner->notes,
        .expected_spans = spans,
        .notation = runner->notation,
        .ignores_timing = runner->waits,
    });
    for (guint i = first_marked; i < end; i++)
        g_array_index(runner->marks, DescantPieceNoteMark, runner->plan->first_note + i) =
            (DescantPieceNoteMark){true, assessment->pitches->notes[i - first].outcome};
    return assessment;
}

/* Whether singing that began before @clock_s is still unreported by the segmenter, as in repeated notes on
 * one vowel. */
static bool is_note_open(const DescantPieceRunner *runner, double clock_s)
{
    const double reported_s =
        runner->notes->len > 0 ? g_array_index(runner->notes, DescantSungNote, runner->notes->len - 1).end_s
                               : 0;
    size_t count;
    const DescantAnalysisFrame *frames = descant_contour_get_frames(
        runner->frames, (DescantSpan){MAX(reported_s, clock_s - 0.3), clock_s}, &count);
    size_t voiced_count = 0;
    for (size_t i = 0; i < count; i++)
        voiced_count += frames[i].f0_hz > 0;
    return voiced_count > MATCH_FRAMES && runner->gated_s < runner->voiced_s + MARK_DELAY_S;
}

void descant_piece_runner_add_gated_frame(DescantPieceRunner *runner, const DescantAnalysisFrame *frame)
{
    g_return_if_fail(runner != nullptr && frame != nullptr);
    if (isnan(runner->origin_s))
        return;
    g_array_append_vals(runner->frames, frame, 1);
    runner->gated_s = descant_frame_index_to_seconds(frame->index) - runner->origin_s;
    if (frame->f0_hz > 0)
        runner->voiced_s = runner->gated_s;
    const guint index = runner->marked_count;
    if (index >= runner->awaited_index || runner->gated_s < runner->spans[index].end_s + MARK_DELAY_S ||
        is_note_open(runner, runner->origin_s + runner->spans[index].end_s))
        return;
    runner->marked_count++;
    descant_piece_assessment_free(
        assess_range(runner, index - MIN(index, CONTEXT_NOTES), index - MIN(index, 2), index + 1));
}

void descant_piece_runner_add_note(DescantPieceRunner *runner, const DescantSungNote *note)
{
    g_return_if_fail(runner != nullptr && note != nullptr);
    if (note->end_s > runner->origin_s)
        g_array_append_vals(runner->notes, note, 1);
}

bool descant_piece_runner_is_finished(const DescantPieceRunner *runner)
{
    g_return_val_if_fail(runner != nullptr, true);
    /* A singer who never stops must not keep the run from ending. */
    constexpr double max_overrun_s = 4;
    const double reached_s = descant_run_plan_quarters_to_seconds(
        runner->plan, descant_piece_player_get_position_quarters(runner->player, runner->gated_s));
    return reached_s > runner->plan->end_s + (runner->marked_count == runner->note_count ? 0 : max_overrun_s);
}

GArray *descant_piece_runner_get_trace(const DescantPieceRunner *runner)
{
    g_return_val_if_fail(runner != nullptr, nullptr);
    return runner->trace;
}

GArray *descant_piece_runner_get_marks(const DescantPieceRunner *runner)
{
    g_return_val_if_fail(runner != nullptr, nullptr);
    return runner->marks;
}

DescantPieceAssessment *descant_piece_runner_assess(DescantPieceRunner *runner)
{
    g_return_val_if_fail(runner != nullptr, nullptr);
    return assess_range(runner, 0, 0, runner->marked_count);
}
