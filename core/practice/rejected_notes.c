#include "practice/rejected_notes.h"

#include "dsp/units.h"
#include "practice/contour.h"

constexpr int MAX_ATTACK_FRAMES = 10;
constexpr float MIN_DECAY_DB = 2;
constexpr float FIXED_PITCH_CENTS_PER_FRAME = 1.2f;

/* A frame is held if it is this close to its note's center, beyond any vibrato. */
constexpr float HELD_SEMITONES = 0.35f;
/* Speech rarely holds a pitch for this many frames, or for this fraction of its voiced frames. */
constexpr int MIN_HELD_FRAMES = 35;
constexpr double MIN_HELD_FRACTION = 0.6;
constexpr double CONTEXT_S = 1;

static float compute_mean_level_db(const DescantAnalysisFrame *frames, size_t count)
{
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += frames[i].level_db;
    return sum / (float)count;
}

bool descant_is_struck_sound(const GArray *frames, DescantSpan span)
{
    g_return_val_if_fail(frames != nullptr, false);
    size_t count, peak_index = 0, pair_count = 0, fixed_count = 0;
    const DescantAnalysisFrame *first = descant_contour_get_frames(frames, span, &count);
    for (size_t i = 1; i < count; i++) {
        peak_index = first[i].level_db > first[peak_index].level_db ? i : peak_index;
        if (first[i].f0_hz > 0 && first[i - 1].f0_hz > 0) {
            pair_count++;
            fixed_count += fabs(descant_compute_interval_cents(first[i - 1].f0_hz, first[i].f0_hz)) <
                           FIXED_PITCH_CENTS_PER_FRAME;
        }
    }
    const size_t half = count / 2;
    return 2 * fixed_count > pair_count && peak_index <= MAX(MAX_ATTACK_FRAMES, count / 5) &&
           compute_mean_level_db(first, half) - compute_mean_level_db(first + half, count - half) >
               MIN_DECAY_DB * MIN((float)count / DESCANT_FRAMES_PER_S, 1);
}

static size_t count_held_frames(const GArray *frames, const DescantSungNote *note)
{
    const float max_semitones = HELD_SEMITONES + (isnan(note->vibrato_cents) ? 0 : note->vibrato_cents / 100);
    size_t count, held_count = 0;
    const DescantAnalysisFrame *first =
        descant_contour_get_frames(frames, (DescantSpan){note->start_s, note->end_s}, &count);
    for (size_t i = 0; i < count; i++)
        held_count +=
            first[i].f0_hz > 0 && fabs(descant_hz_to_midi(first[i].f0_hz) - note->midi) < max_semitones;
    return held_count;
}

/* Whether note @index is short, and the pitch within CONTEXT_S of it is mostly gliding. */
static bool is_speech(const GArray *frames, const GArray *notes, guint index)
{
    const DescantSungNote *all = &g_array_index(notes, DescantSungNote, 0), *note = all + index;
    if (count_held_frames(frames, note) >= MIN_HELD_FRAMES)
        return false;
    DescantSpan context = {note->start_s - CONTEXT_S, note->end_s + CONTEXT_S};
    guint first_index = index;
    while (first_index > 0 && all[first_index - 1].start_s >= context.start_s)
        first_index--;
    if (first_index > 0)
        context.start_s = MAX(context.start_s, all[first_index - 1].end_s);
    size_t count, held_count = 0, voiced_count = 0;
    guint end_index = first_index;
    for (; end_index < notes->len && all[end_index].end_s <= context.end_s; end_index++)
        held_count += count_held_frames(frames, &all[end_index]);
    if (end_index < notes->len)
        context.end_s = MIN(context.end_s, all[end_index].start_s);
    const DescantAnalysisFrame *first = descant_contour_get_frames(frames, context, &count);
    for (size_t i = 0; i < count; i++)
        voiced_count += first[i].f0_hz > 0;
    return (double)held_count < MIN_HELD_FRACTION * (double)voiced_count;
}

bool descant_is_assessable_note(const GArray *frames, const GArray *notes, guint index)
{
    g_return_val_if_fail(frames != nullptr && notes != nullptr && index < notes->len, false);
    const DescantSungNote *note = &g_array_index(notes, DescantSungNote, index);
    return isfinite(note->midi) &&
           (!note->is_rejected ||
            (!descant_is_struck_sound(frames, (DescantSpan){note->start_s, note->end_s}) &&
             !is_speech(frames, notes, index)));
}
