#include "practice/assessment_summary.h"

#include "dsp/units.h"
#include "practice/alignment.h"
#include "practice/mean.h"

/* Uses cents rather than cents_in_key: otherwise singing flat enough to count as another key would remove
 * the error. */
static float compute_error_cents(const DescantNoteAssessment *note)
{
    if (note->outcome == DESCANT_NOTE_OUTCOME_MISSED)
        return DESCANT_MAX_NOTE_ERROR_CENTS;
    return fminf(100 * fabsf(descant_fold_octaves(note->cents / 100)), DESCANT_MAX_NOTE_ERROR_CENTS);
}

DescantResult descant_summarize_attempts(const GPtrArray *assessments, const DescantNotation *notation)
{
    g_return_val_if_fail(assessments != nullptr && notation != nullptr, (DescantResult){});
    DescantTakeMetrics metrics = DESCANT_TAKE_METRICS_NONE;
    DescantRunSummary run = {.a4_hz = (float)notation->a4_hz};
    DescantMean tuning = {}, unsteadiness = {}, ring = {};
    for (guint i = 0; i < assessments->len; i++) {
        const DescantAssessment *assessment = assessments->pdata[i];
        run.note_count += assessment->note_count;
        run.missed_count += assessment->note_count - assessment->sung_count;
        if (fabsf(assessment->transposed_cents) > fabsf(run.key_change_cents))
            run.key_change_cents = assessment->transposed_cents;
        for (const DescantNoteAssessment *note = assessment->notes;
             note < assessment->notes + assessment->note_count; note++) {
            descant_mean_add(&tuning, compute_error_cents(note));
            if (note->outcome == DESCANT_NOTE_OUTCOME_MISSED)
                continue;
            descant_mean_add(&unsteadiness, note->sung_note.unsteadiness_cents);
            descant_mean_add(&ring, note->sung_note.ring_db);
            /* A wrong note must not widen the range. */
            if (note->outcome == DESCANT_NOTE_OUTCOME_WRONG)
                continue;
            const float midi =
                (float)descant_hz_to_midi(descant_tuned_midi_to_hz(notation, note->sung_note.midi));
            metrics.low_midi = fminf(metrics.low_midi, midi);
            metrics.high_midi = fmaxf(metrics.high_midi, midi);
        }
    }
    metrics.tuning_cents = run.missed_count < run.note_count ? descant_mean_get(tuning) : NAN;
    metrics.unsteadiness_cents = descant_mean_get(unsteadiness);
    metrics.ring_db = descant_mean_get(ring);
    return (DescantResult){.metrics = metrics, .run = run};
}

char *descant_exercise_compute_checksum(const DescantExercise *exercise)
{
    g_return_val_if_fail(exercise != nullptr, nullptr);
    if (!g_str_has_prefix(exercise->name, "file:"))
        return nullptr;
    /* Stored in results, so this serialization must not change. Integers make it independent of the locale.
     */
    g_autoptr(GString) text = g_string_new(exercise->title);
    g_string_append_printf(text, "\n%d %ld %d", exercise->kind, lround(exercise->tempo_bpm),
                           exercise->tonic_midi);
    for (guint i = 0; i < exercise->steps->len; i++) {
        const DescantStep *step = descant_exercise_get_step(exercise, i);
        g_string_append_printf(text, "\n%ld %ld %ld %u %d", lroundf(step->semitones),
                               lroundf(96 * step->start_beats), lroundf(96 * step->beats), step->phrase_index,
                               step->technique);
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    return g_strndup(digest, 16);
}
