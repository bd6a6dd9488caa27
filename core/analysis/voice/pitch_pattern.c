#include "analysis/voice/pitch_pattern.h"

#include <math.h>

constexpr int MIN_RUN_NOTE_FRAMES = 7;
constexpr int MAX_RUN_NOTE_FRAMES = 17;
constexpr int MIN_RUN_NOTES = 4;
/* Wider than the half-cycles of most vibrato. */
constexpr float MIN_RUN_SPAN_SEMITONES = 1.7f;
constexpr float MAX_RUN_SPREAD_SEMITONES = 0.3f;
/* With its transitions, a note of a run may be monotonic like a slide, but its middle is level. */
constexpr float MAX_RUN_TREND_SEMITONES = 0.2f;
constexpr float MAX_VIBRATO_SPREAD_SEMITONES = 0.25f;
constexpr int MIN_VIBRATO_FRAMES = 70; /* unless it continues */
constexpr int MIN_STEADY_FRAMES = 26;
constexpr float MAX_STEADY_SPREAD_SEMITONES = 0.1f;
constexpr float MIN_SMALL_STEP_SEMITONES = 0.38f;
/* The pitch of one note also shifts by that much, so a shorter note must have a lower spread. */
constexpr int MIN_SMALL_STEP_FRAMES = 40;
constexpr float MAX_SHORT_STEP_SPREAD_SEMITONES = 0.06f;
/* A curved slide flattens at one end, so only the half next to its note must move by this much. */
constexpr float MIN_CURVE_SEMITONES = 0.16f;
constexpr int MIN_CURVE_FRAMES = 10;
constexpr int MAX_FALL_END_FRAMES = 18; /* a shorter final pitch after a slide is the end of that slide */
constexpr int MAX_CURVE_FRAMES = 45;

/* Returns the segment at @index, which is unvoiced if that is outside the history. */
static DescantPitchSegment find_neighbor(const DescantPitchPartition *partition, gint64 frame_count,
                                         gint64 index)
{
    if (index < MAX(frame_count - DESCANT_PITCH_PARTITION_MAX_AGE_FRAMES, 0) || index >= frame_count)
        return (DescantPitchSegment){.midi = NAN};
    return descant_pitch_partition_find_segment(partition, index);
}

static bool is_run_note(const DescantPitchSegment *segment)
{
    const gint64 length = segment->end - segment->first;
    return length >= MIN_RUN_NOTE_FRAMES && length <= MAX_RUN_NOTE_FRAMES &&
           (!segment->is_slide || fabsf(segment->early_trend_semitones + segment->late_trend_semitones) <
                                      MAX_RUN_TREND_SEMITONES) &&
           segment->spread_semitones < MAX_RUN_SPREAD_SEMITONES;
}

static bool is_in_run(const DescantPitchPartition *partition, gint64 frame_count,
                      const DescantPitchSegment *segment)
{
    if (!is_run_note(segment))
        return false;
    int note_count = 1;
    float low_midi = segment->midi, high_midi = segment->midi;
    for (int is_forward = 0; is_forward < 2; is_forward++) {
        for (DescantPitchSegment neighbor = *segment;;) {
            neighbor = find_neighbor(partition, frame_count, is_forward ? neighbor.end : neighbor.first - 1);
            /* A shorter segment is the transition of a leap. */
            if (!isnan(neighbor.midi) && neighbor.end - neighbor.first < MIN_RUN_NOTE_FRAMES)
                continue;
            if (!is_run_note(&neighbor))
                break;
            note_count++;
            low_midi = fminf(low_midi, neighbor.midi);
            high_midi = fmaxf(high_midi, neighbor.midi);
        }
    }
    return note_count >= MIN_RUN_NOTES && high_midi - low_midi > MIN_RUN_SPAN_SEMITONES;
}

static bool is_steady(const DescantPitchSegment *segment)
{
    return segment->end - segment->first >= MIN_STEADY_FRAMES &&
           segment->spread_semitones < MAX_STEADY_SPREAD_SEMITONES;
}

static bool can_form_small_step(const DescantPitchSegment *segment)
{
    return is_steady(segment) && (segment->end - segment->first >= MIN_SMALL_STEP_FRAMES ||
                                  segment->spread_semitones < MAX_SHORT_STEP_SPREAD_SEMITONES);
}

/* Whether @segment is the flattening end of a slide: the start of a scoop or the end of a fall. */
static bool is_curve(const DescantPitchSegment *previous, const DescantPitchSegment *segment,
                     const DescantPitchSegment *next)
{
    const gint64 length = segment->end - segment->first;
    if (length < MIN_CURVE_FRAMES || length > MAX_CURVE_FRAMES || isnan(previous->midi) == isnan(next->midi))
        return false;
    if (isnan(previous->midi))
        return copysignf(1, next->midi - segment->midi) * segment->late_trend_semitones > MIN_CURVE_SEMITONES;
    if (previous->is_slide && previous->end - previous->first >= MIN_CURVE_FRAMES &&
        length <= MAX_FALL_END_FRAMES)
        return true;
    return copysignf(1, segment->midi - previous->midi) * segment->early_trend_semitones >
           MIN_CURVE_SEMITONES;
}

DescantPitchPattern descant_classify_pitch_segment(const DescantPitchPartition *partition, gint64 frame_count,
                                                   const DescantPitchSegment *segment)
{
    g_return_val_if_fail(partition != nullptr && segment != nullptr, DESCANT_PITCH_PATTERN_NONE);
    if (is_in_run(partition, frame_count, segment))
        return DESCANT_PITCH_PATTERN_RUN;
    const DescantPitchSegment previous = find_neighbor(partition, frame_count, segment->first - 1);
    /* A segment that reaches the newest frame has no known successor, and is treated as its own. */
    const DescantPitchSegment next =
        find_neighbor(partition, frame_count, MIN(segment->end, frame_count - 1));
    if (segment->is_slide || is_curve(&previous, segment, &next))
        return DESCANT_PITCH_PATTERN_SLIDE;
    if (can_form_small_step(&previous) && can_form_small_step(segment) &&
        fminf(fabsf(segment->midi - previous.midi), fabsf(segment->jump_semitones)) >
            MIN_SMALL_STEP_SEMITONES)
        return DESCANT_PITCH_PATTERN_SMALL_STEP;
    const bool is_long = segment->end - segment->first >= MIN_VIBRATO_FRAMES ||
                         frame_count - segment->end < MIN_RUN_NOTE_FRAMES;
    if (segment->has_slow_vibrato && is_long && segment->spread_semitones < MAX_VIBRATO_SPREAD_SEMITONES)
        return DESCANT_PITCH_PATTERN_SLOW_VIBRATO;
    return is_steady(segment) ? DESCANT_PITCH_PATTERN_STEADY : DESCANT_PITCH_PATTERN_NONE;
}
