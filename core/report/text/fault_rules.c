#include "report/text/fault_rules.h"

#include <glib/gi18n-lib.h>

#include "music/tolerances.h"

constexpr int DRIFT_THRESHOLD_CENTS = 30;
constexpr int UNSTEADINESS_THRESHOLD_CENTS = 18;
constexpr int SCOOP_THRESHOLD_CENTS = 120;
constexpr int FALL_THRESHOLD_CENTS = 200;
constexpr int MIN_SWELL_DB = 6;
constexpr int VIBRATO_THRESHOLD_CENTS = 20;

static float apply_threshold(float value, float threshold)
{
    return value >= threshold ? value : NAN;
}

/* Notes under 1 s consist mostly of onset and release. */
static bool is_sustained(const DescantNoteAssessment *note_assessment)
{
    return note_assessment->sung_note.end_s - note_assessment->sung_note.start_s >= 1;
}

static float compute_wrong_note_semitones(const DescantNoteAssessment *note_assessment)
{
    return note_assessment->outcome == DESCANT_NOTE_OUTCOME_WRONG
               ? roundf(note_assessment->cents_in_key / 100)
               : 0;
}

#define DEFINE_DETECTOR(name, magnitude)                                                                     \
    static float name([[maybe_unused]] const DescantNoteAssessment *note_assessment,                         \
                      [[maybe_unused]] const DescantStep *step)                                              \
    {                                                                                                        \
        return magnitude;                                                                                    \
    }

// clang-format off
DEFINE_DETECTOR(detect_missed_note, note_assessment->outcome == DESCANT_NOTE_OUTCOME_MISSED ? 0 : NAN)
DEFINE_DETECTOR(detect_semitone_below, compute_wrong_note_semitones(note_assessment) == -1 ? 1 : NAN)
DEFINE_DETECTOR(detect_semitone_above, compute_wrong_note_semitones(note_assessment) == 1 ? 1 : NAN)
DEFINE_DETECTOR(detect_wrong_note_below, apply_threshold(-compute_wrong_note_semitones(note_assessment), 2))
DEFINE_DETECTOR(detect_wrong_note_above, apply_threshold(compute_wrong_note_semitones(note_assessment), 2))
DEFINE_DETECTOR(detect_flat, note_assessment->outcome == DESCANT_NOTE_OUTCOME_FLAT ? -note_assessment->cents_in_key : NAN)
DEFINE_DETECTOR(detect_sharp, note_assessment->outcome == DESCANT_NOTE_OUTCOME_SHARP ? note_assessment->cents_in_key : NAN)
DEFINE_DETECTOR(detect_downward_drift, is_sustained(note_assessment) ? apply_threshold(-note_assessment->sung_note.drift_cents, DRIFT_THRESHOLD_CENTS) : NAN)
DEFINE_DETECTOR(detect_upward_drift, is_sustained(note_assessment) ? apply_threshold(note_assessment->sung_note.drift_cents, DRIFT_THRESHOLD_CENTS) : NAN)
DEFINE_DETECTOR(detect_unsteadiness, is_sustained(note_assessment) ? apply_threshold(note_assessment->sung_note.unsteadiness_cents, UNSTEADINESS_THRESHOLD_CENTS) : NAN)
DEFINE_DETECTOR(detect_scoop, apply_threshold(note_assessment->sung_note.scoop_cents, SCOOP_THRESHOLD_CENTS))
DEFINE_DETECTOR(detect_fall, apply_threshold(note_assessment->sung_note.fall_cents, FALL_THRESHOLD_CENTS))
DEFINE_DETECTOR(detect_unexpected_vibrato, step->technique == DESCANT_TECHNIQUE_STRAIGHT ? apply_threshold(note_assessment->sung_note.vibrato_cents, VIBRATO_THRESHOLD_CENTS) : NAN)
DEFINE_DETECTOR(detect_missing_vibrato, step->technique == DESCANT_TECHNIQUE_VIBRATO && isnan(note_assessment->sung_note.vibrato_hz) ? 0 : NAN)
DEFINE_DETECTOR(detect_small_crescendo, note_assessment->swell.rise_db < MIN_SWELL_DB ? note_assessment->swell.rise_db : NAN)
DEFINE_DETECTOR(detect_small_decrescendo, note_assessment->swell.fall_db < MIN_SWELL_DB ? note_assessment->swell.fall_db : NAN)
DEFINE_DETECTOR(detect_sharp_at_peak, apply_threshold(note_assessment->swell.peak_cents, DESCANT_EXERCISE_TOLERANCE_CENTS))
DEFINE_DETECTOR(detect_flat_at_peak, apply_threshold(-note_assessment->swell.peak_cents, DESCANT_EXERCISE_TOLERANCE_CENTS))

/* Translators: in these remarks {note} is a name such as "ti", {size} a number, and {tries} a phrase such as
 * "four of five tries". */
static const DescantFaultRule rules[] = {
    {DESCANT_TOPIC_MISSED, detect_missed_note, 100, 0,
     N_("{note} was not heard."),
     N_("{note} was not heard in {tries}.")},
    {DESCANT_TOPIC_WRONG_NOTE, detect_semitone_below, 110, 0,
     N_("{note} was a different note, a semitone too low."),
     N_("{note} was a different note, a semitone too low, in {tries}.")},
    {DESCANT_TOPIC_WRONG_NOTE, detect_semitone_above, 110, 0,
     N_("{note} was a different note, a semitone too high."),
     N_("{note} was a different note, a semitone too high, in {tries}.")},
    {DESCANT_TOPIC_WRONG_NOTE, detect_wrong_note_below, 110, 0,
     N_("{note} was a different note, {size} semitones too low."),
     N_("{note} was a different note, {size} semitones too low, in {tries}.")},
    {DESCANT_TOPIC_WRONG_NOTE, detect_wrong_note_above, 110, 0,
     N_("{note} was a different note, {size} semitones too high."),
     N_("{note} was a different note, {size} semitones too high, in {tries}.")},
    {DESCANT_TOPIC_TUNING, detect_flat, 10, 1,
     N_("{note} was {size} cents flat."),
     N_("{note} was {size} cents flat in {tries}.")},
    {DESCANT_TOPIC_TUNING, detect_sharp, 10, 1,
     N_("{note} was {size} cents sharp."),
     N_("{note} was {size} cents sharp in {tries}.")},
    {DESCANT_TOPIC_SUSTAIN, detect_downward_drift, 0, 0.7f,
     N_("{note} sank by {size} cents as you held it."),
     N_("{note} sank by {size} cents as you held it, in {tries}.")},
    {DESCANT_TOPIC_SUSTAIN, detect_upward_drift, 0, 0.7f,
     N_("{note} rose by {size} cents as you held it."),
     N_("{note} rose by {size} cents as you held it, in {tries}.")},
    {DESCANT_TOPIC_SUSTAIN, detect_unsteadiness, 0, 1.2f,
     N_("{note} wavered by {size} cents."),
     N_("{note} wavered by {size} cents in {tries}.")},
    {DESCANT_TOPIC_ONSET, detect_scoop, 10, 0.08f,
     N_("You slid up to {note} from {size} cents below."),
     N_("You slid up to {note} from {size} cents below in {tries}.")},
    {DESCANT_TOPIC_SUSTAIN, detect_fall, 5, 0.06f,
     N_("{note} fell by {size} cents at its end."),
     N_("{note} fell by {size} cents at its end in {tries}.")},
    {DESCANT_TOPIC_TECHNIQUE, detect_unexpected_vibrato, 50, 0.3f,
     N_("{note} was to be straight, and had a vibrato of ±{size} cents."),
     N_("{note} was to be straight, and had a vibrato of ±{size} cents in {tries}.")},
    {DESCANT_TOPIC_TECHNIQUE, detect_missing_vibrato, 55, 0,
     N_("{note} was to have vibrato, and stayed straight."),
     N_("{note} was to have vibrato, and stayed straight in {tries}.")},
    {DESCANT_TOPIC_TECHNIQUE, detect_small_crescendo, 70, -3,
     N_("{note} grew by only {size} dB; begin more softly."),
     N_("{note} grew by only {size} dB in {tries}; begin more softly.")},
    {DESCANT_TOPIC_TECHNIQUE, detect_small_decrescendo, 65, -3,
     N_("{note} faded by only {size} dB; leave more time for the way back."),
     N_("{note} faded by only {size} dB in {tries}; leave more time for the way back.")},
    {DESCANT_TOPIC_SUSTAIN, detect_sharp_at_peak, 20, 1,
     N_("{note} rose by {size} cents as it grew louder."),
     N_("{note} rose by {size} cents as it grew louder, in {tries}.")},
    {DESCANT_TOPIC_SUSTAIN, detect_flat_at_peak, 20, 1,
     N_("{note} sank by {size} cents as it grew louder."),
     N_("{note} sank by {size} cents as it grew louder, in {tries}.")},
};
// clang-format on

const DescantFaultRule *descant_get_fault_rule(guint index)
{
    return index < G_N_ELEMENTS(rules) ? &rules[index] : nullptr;
}
