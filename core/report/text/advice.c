#include "report/text/advice.h"

#include <glib/gi18n-lib.h>

#include "practice/mean.h"
#include "report/text/assessment_text.h"
#include "report/text/fault_rules.h"

#define ALL_STEPS G_MAXUINT

typedef struct {
    DescantTopic topic;
    float weight;
    guint step_index; /* or ALL_STEPS */
    int tonic_midi;
    char *text; /* (owned) */
} Finding;

typedef struct {
    const DescantExercise *exercise;
    const DescantNotation *notation;
    const GPtrArray *attempts;
    GArray *findings;
} AdviceContext;

static const DescantAssessment *get_attempt(const AdviceContext *context, guint index)
{
    return context->attempts->pdata[index];
}

static void add_finding(const AdviceContext *context, Finding finding)
{
    g_array_append_val(context->findings, finding);
}

/* Returns: (transfer full) */
static char *format_count(guint count)
{
    static const char *const number_names[] = {N_("one"), N_("two"),   N_("three"), N_("four"), N_("five"),
                                               N_("six"), N_("seven"), N_("eight"), N_("nine"), N_("ten")};
    return count <= G_N_ELEMENTS(number_names) ? g_strdup(_(number_names[count - 1]))
                                               : g_strdup_printf("%u", count);
}

/* Appends the step number if the pitch occurs more than once in the exercise. Returns: (transfer full) */
static char *format_step_name(const AdviceContext *context, guint index, int tonic_midi)
{
    const DescantStep *step = descant_exercise_get_step(context->exercise, index);
    const DescantNoteName name = descant_step_get_name(step, context->notation, tonic_midi);
    for (guint i = 0; i < context->exercise->steps->len; i++)
        if (i != index &&
            lroundf(descant_exercise_get_step(context->exercise, i)->semitones) == lroundf(step->semitones))
            return g_strdup_printf(_("%s (note %u)"), name.text, index + 1);
    return g_strdup(name.text);
}

/* Returns: (transfer full) */
static char *format_fault(const DescantFaultRule *rule, const char *note_name, float magnitude,
                          guint occurrence_count, guint attempt_count)
{
    g_autofree char *occurrence_text = format_count(occurrence_count),
                    *total_text = format_count(attempt_count);
    g_autofree char *ratio_text = g_strdup_printf(ngettext("%s of %s try", "%s of %s tries", attempt_count),
                                                  occurrence_text, total_text);
    g_autofree char *magnitude_text = g_strdup_printf("%.0f", magnitude);
    GString *text = g_string_new(_(attempt_count > 1 ? rule->repeated_template : rule->single_template));
    g_string_replace(text, "{note}", note_name, 0);
    g_string_replace(text, "{size}", magnitude_text, 0);
    g_string_replace(text, "{tries}", ratio_text, 0);
    return g_string_free(text, FALSE);
}

/* The weight is scaled by the fraction of attempts that have the fault. */
static void detect_fault(const AdviceContext *context, const DescantFaultRule *rule, guint step_index)
{
    DescantMean magnitude = {};
    int tonic_midi = 0;
    for (guint i = 0; i < context->attempts->len; i++) {
        const DescantNoteAssessment *note_assessment = &get_attempt(context, i)->notes[step_index];
        if (note_assessment->outcome == DESCANT_NOTE_OUTCOME_MISSED && rule->topic != DESCANT_TOPIC_MISSED)
            continue;
        const float value = rule->compute_magnitude(note_assessment,
                                                    descant_exercise_get_step(context->exercise, step_index));
        descant_mean_add(&magnitude, value);
        tonic_midi = isnan(value) ? tonic_midi : get_attempt(context, i)->tonic_midi;
    }
    if (magnitude.count == 0)
        return;
    const float mean = descant_mean_get(magnitude),
                fraction = (float)magnitude.count / (float)context->attempts->len;
    g_autofree char *note_name = format_step_name(context, step_index, tonic_midi);
    add_finding(context,
                (Finding){rule->topic, fraction * (rule->base_weight + rule->unit_weight * mean), step_index,
                          tonic_midi,
                          format_fault(rule, note_name, mean, magnitude.count, context->attempts->len)});
}

static void detect_breaks(const AdviceContext *context, const DescantAssessment *attempt)
{
    for (guint i = 0; i < attempt->note_count; i++) {
        if (isnan(attempt->notes[i].break_midi))
            continue;
        const DescantNoteName name =
            descant_format_note_name(context->notation, (int)lroundf(attempt->notes[i].break_midi));
        const bool rising = attempt->notes[i].target_midi > attempt->notes[i - 1].target_midi;
        add_finding(
            context,
            (Finding){DESCANT_TOPIC_TECHNIQUE, 90, i, attempt->tonic_midi,
                      g_strdup_printf(rising ? _("The slide broke off or jumped near %s on the way up.")
                                             : _("The slide broke off or jumped near %s on the way down."),
                                      name.text)});
    }
}

/* Prefixes @remark with the attempt count if there are several.
 * @remark: (transfer full). Returns: (transfer full) */
static char *prefix_attempt_count(const AdviceContext *context, char *remark)
{
    const guint attempt_count = context->attempts->len;
    if (attempt_count == 1)
        return remark;
    g_autofree char *sentence = remark, *count_text = format_count(attempt_count);
    /* Translators: as in “Over two tries, 12 of 16 notes were not heard.” */
    return g_strdup_printf(ngettext("Over %s try, %s", "Over %s tries, %s", attempt_count), count_text,
                           sentence);
}

/* Reports a fault that affects many notes as a single finding. */
static void detect_global_faults(const AdviceContext *context)
{
    DescantMean flat = {}, sharp = {};
    guint sung_count = 0, target_count = 0;
    for (guint i = 0; i < context->attempts->len; i++) {
        const DescantAssessment *assessment = get_attempt(context, i);
        sung_count += assessment->sung_count;
        target_count += assessment->note_count;
        for (const DescantNoteAssessment *note_assessment = assessment->notes;
             note_assessment < assessment->notes + assessment->note_count; note_assessment++) {
            descant_mean_add(&flat, note_assessment->outcome == DESCANT_NOTE_OUTCOME_FLAT
                                        ? -note_assessment->cents_in_key
                                        : NAN);
            descant_mean_add(&sharp, note_assessment->outcome == DESCANT_NOTE_OUTCOME_SHARP
                                         ? note_assessment->cents_in_key
                                         : NAN);
        }
    }
    const int tonic_midi = get_attempt(context, context->attempts->len - 1)->tonic_midi;
    const bool is_flat = flat.count > sharp.count;
    const DescantMean dominant_error = is_flat ? flat : sharp;
    if (context->exercise->steps->len >= 3 && dominant_error.count >= 3 &&
        2 * dominant_error.count > sung_count)
        add_finding(
            context,
            (Finding){DESCANT_TOPIC_TUNING, 95, ALL_STEPS, tonic_midi,
                      prefix_attempt_count(
                          context, g_strdup_printf(
                                       is_flat ? _("%u of %u notes were flat, by %.0f cents on average.")
                                               : _("%u of %u notes were sharp, by %.0f cents on average."),
                                       dominant_error.count, sung_count, descant_mean_get(dominant_error)))});
    if (target_count - sung_count >= 3 && 4 * (target_count - sung_count) > target_count)
        add_finding(context,
                    (Finding){DESCANT_TOPIC_MISSED, 120, ALL_STEPS, tonic_midi,
                              prefix_attempt_count(
                                  context, g_strdup_printf(_("%u of %u notes were not heard."),
                                                           target_count - sung_count, target_count))});
}

/* Returns: (transfer full) */
static char *format_success_remark(const AdviceContext *context)
{
    if (context->exercise->kind == DESCANT_EXERCISE_SIREN)
        return g_strdup(_("The slide was unbroken, and turned within a semitone of its marks."));
    float max_error_cents = 1;
    for (guint i = 0; i < context->attempts->len; i++)
        for (guint step = 0; step < context->exercise->steps->len; step++)
            max_error_cents =
                fmaxf(max_error_cents, fabsf(get_attempt(context, i)->notes[step].cents_in_key));
    const int cents = (int)lroundf(max_error_cents);
    return g_strdup_printf(context->exercise->steps->len == 1
                               ? ngettext("You held the note within %d cent of its pitch.",
                                          "You held the note within %d cents of its pitch.", cents)
                               : ngettext("Every note was within %d cent of its pitch.",
                                          "Every note was within %d cents of its pitch.", cents),
                           cents);
}

/* Returns: (transfer full) (nullable) */
char *descant_format_transposition_notice(const DescantAssessment *assessment)
{
    if (assessment->transposed_cents != 0) {
        const int semitones =
            abs((int)lroundf(assessment->transposed_cents / 100) + 12 * assessment->octave_offset);
        const bool is_lower = assessment->transposed_cents + 1200 * (float)assessment->octave_offset < 0;
        return g_strdup_printf(
            is_lower ? ngettext("You sang it all about %d semitone lower, so it is marked in that key.",
                                "You sang it all about %d semitones lower, so it is marked in that key.",
                                semitones)
                     : ngettext("You sang it all about %d semitone higher, so it is marked in that key.",
                                "You sang it all about %d semitones higher, so it is marked in that key.",
                                semitones),
            semitones);
    }
    guint octave_change_count = 0;
    for (const DescantNoteAssessment *note_assessment = assessment->notes;
         note_assessment < assessment->notes + assessment->note_count; note_assessment++)
        octave_change_count += note_assessment->outcome != DESCANT_NOTE_OUTCOME_MISSED &&
                               note_assessment->octave_offset != assessment->octave_offset;
    if (octave_change_count > 0)
        return g_strdup_printf(
            ngettext("You changed octave for %u note; it is marked where you sang it.",
                     "You changed octave for %u notes; they are marked where you sang them.",
                     octave_change_count),
            octave_change_count);
    const int octaves = abs(assessment->octave_offset);
    if (octaves == 0)
        return nullptr;
    return g_strdup_printf(assessment->octave_offset < 0
                               ? ngettext("You sang %d octave lower, which is fine.",
                                          "You sang %d octaves lower, which is fine.", octaves)
                               : ngettext("You sang %d octave higher, which is fine.",
                                          "You sang %d octaves higher, which is fine.", octaves),
                           octaves);
}

/* Describes the last attempt in another key, or else the last one that was sung.
 * Returns: (transfer full) (nullable) */
static char *format_run_transposition_notice(const GPtrArray *attempts)
{
    guint described_index = 0, transposed_count = 0;
    for (guint i = 0; i < attempts->len; i++) {
        const DescantAssessment *attempt = attempts->pdata[i];
        transposed_count += attempt->transposed_cents != 0;
        if (attempt->transposed_cents != 0 || (transposed_count == 0 && attempt->sung_count > 0))
            described_index = i;
    }
    g_autofree char *notice = descant_format_transposition_notice(attempts->pdata[described_index]);
    if (transposed_count == 0 || transposed_count == attempts->len)
        return g_steal_pointer(&notice);
    /* Translators: the number of an attempt, then a sentence about it. */
    return g_strdup_printf(_("Try %u: %s"), described_index + 1, notice);
}

/* Includes the adjacent steps, because the approach interval determines most of a note's difficulty. */
static void select_weakest_steps(const AdviceContext *context, const Finding *finding, DescantAdvice *advice)
{
    const DescantExercise *exercise = context->exercise;
    const DescantPhrase phrase = descant_exercise_get_phrase(
        exercise, descant_exercise_get_step(exercise, finding->step_index)->phrase_index);
    const bool is_single_step = phrase.step_count == 1;
    const guint min_step = is_single_step ? 0 : phrase.first_step,
                end_step = is_single_step ? finding->step_index + 1 : phrase.first_step + phrase.step_count;
    advice->weakest_first_step =
        finding->step_index - MIN(finding->step_index - min_step, is_single_step ? 1 : 2);
    advice->weakest_step_count = MIN(finding->step_index + 2, end_step) - advice->weakest_first_step;
    advice->weakest_tonic_midi = finding->tonic_midi;
}

static int compare_weight_descending(const void *a, const void *b)
{
    const float weight_a = ((const Finding *)a)->weight, weight_b = ((const Finding *)b)->weight;
    return (weight_a < weight_b) - (weight_a > weight_b);
}

static void select_remarks(const AdviceContext *context, DescantAdvice *advice)
{
    guint topic_counts[DESCANT_TOPIC_COUNT] = {}, remark_count = 0;
    g_array_sort(context->findings, compare_weight_descending);
    for (guint i = 0; i < context->findings->len; i++) {
        Finding *finding = &g_array_index(context->findings, Finding, i);
        if (advice->weakest_step_count == 0 && finding->step_index != ALL_STEPS)
            select_weakest_steps(context, finding, advice);
        if (remark_count < DESCANT_MAX_REMARKS &&
            topic_counts[finding->topic]++ <= (finding->topic == DESCANT_TOPIC_TUNING))
            advice->remarks[remark_count++] = g_steal_pointer(&finding->text);
        g_free(finding->text);
    }
    if (remark_count == 0)
        advice->remarks[0] = format_success_remark(context);
}

DescantAdvice descant_create_advice(const DescantExercise *exercise, const GPtrArray *attempts,
                                    const DescantNotation *notation)
{
    g_return_val_if_fail(exercise != nullptr && attempts != nullptr, (DescantAdvice){});
    guint sung_count = 0;
    for (guint i = 0; i < attempts->len; i++)
        sung_count += ((const DescantAssessment *)attempts->pdata[i])->sung_count;
    if (sung_count == 0)
        return (DescantAdvice){.remarks = {g_strdup(_("No singing was heard, so nothing is marked."))}};

    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    const AdviceContext context = {exercise, notation, attempts, findings};
    for (guint rule_index = 0; descant_get_fault_rule(rule_index); rule_index++)
        for (guint step = 0; step < exercise->steps->len; step++)
            detect_fault(&context, descant_get_fault_rule(rule_index), step);
    /* Newest first: of findings with equal weight, the first is reported. */
    for (guint i = attempts->len; i-- > 0;)
        detect_breaks(&context, attempts->pdata[i]);
    detect_global_faults(&context);
    DescantAdvice advice = {.transposition_notice = format_run_transposition_notice(attempts)};
    select_remarks(&context, &advice);
    return advice;
}

void descant_advice_clear(DescantAdvice *advice)
{
    for (int i = 0; i < DESCANT_MAX_REMARKS; i++)
        g_free(advice->remarks[i]);
    g_free(advice->transposition_notice);
    *advice = (DescantAdvice){};
}
