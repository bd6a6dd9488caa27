#include "report/text/analysis_text.h"

#include <glib/gi18n.h>

#include "analysis/bayes/model.h"
#include "base/csv.h"
#include "dsp/vector.h"
#include "report/text/prediction_text.h"

static const char *const columns[DESCANT_NOTE_COLUMN_COUNT][2] = {
    {N_("Start"), nullptr},      {N_("Length"), N_("s")},       {N_("Note"), nullptr},
    {N_("Tuning"), N_("cents")}, {N_("Scoop"), N_("cents")},    {N_("Fall"), N_("cents")},
    {N_("Drift"), N_("cents")},  {N_("Unsteady"), N_("cents")}, {N_("Vibrato"), N_("Hz, cents")},
    {N_("Ring"), N_("dB")},      {N_("Clarity"), N_("dB")},     {N_("Formants"), N_("Hz")},
};

const char *descant_note_column_get_title(guint column)
{
    return _(columns[column][0]);
}

const char *descant_note_column_get_unit(guint column)
{
    return columns[column][1] ? _(columns[column][1]) : "";
}

static char *format_number(double value, int decimals, bool show_plus_sign)
{
    const double rounded = round(value * pow(10, decimals));
    GString *text = g_string_new(!isfinite(value)                ? "–"
                                 : rounded < 0                   ? "−"
                                 : rounded > 0 && show_plus_sign ? "+"
                                                                 : "");
    descant_csv_append_number(text, fabs(value), decimals);
    return g_string_free(text, FALSE);
}

char *descant_format_timestamp(double seconds)
{
    const long tenths = lround(seconds * 10);
    return g_strdup_printf("%ld:%02ld.%ld", tenths / 600, tenths / 10 % 60, tenths % 10);
}

GStrv descant_note_dup_cells(const DescantSungNote *note, const DescantNotation *notation)
{
    g_return_val_if_fail(note != nullptr, nullptr);
    const double tuned_midi = descant_sounding_to_tuned_midi(notation, note->midi);
    g_autofree char *vibrato_rate = format_number(note->vibrato_hz, 1, false);
    char *const cells[DESCANT_NOTE_COLUMN_COUNT + 1] = {
        descant_format_timestamp(note->start_s),
        format_number(note->end_s - note->start_s, 2, false),
        g_strdup(descant_format_note_name(notation, (int)lround(tuned_midi)).text),
        format_number(descant_compute_cents_offset(tuned_midi), 0, true),
        format_number(note->scoop_cents, 0, false),
        format_number(note->fall_cents, 0, false),
        format_number(note->drift_cents, 0, true),
        format_number(note->unsteadiness_cents, 0, false),
        isnan(note->vibrato_hz) ? g_strdup("–")
                                : g_strdup_printf("%s ±%.0f", vibrato_rate, note->vibrato_cents),
        format_number(note->ring_db, 0, false),
        format_number(note->hnr_db, 0, false),
        isnan(note->formant_hz[0] + note->formant_hz[1])
            ? g_strdup("–")
            : g_strdup_printf("%.0f/%.0f", note->formant_hz[0], note->formant_hz[1]),
        nullptr,
    };
    return g_memdup2(cells, sizeof cells);
}

static const char *get_class_name(DescantPredictionKind kind, guint index, const DescantModel *user_model)
{
    if (kind == DESCANT_PREDICTION_USER_MODEL)
        return descant_model_get_class_name(user_model, index);
    return index == DESCANT_SCALE_DEGREES - 1
               ? _("high do")
               : descant_get_solfa_name(descant_major_degree_to_semitones(index));
}

char *descant_analysis_format_prediction(const DescantAnalysis *analysis, DescantPredictionKind kind,
                                         const DescantModel *user_model)
{
    g_return_val_if_fail(analysis != nullptr, nullptr);
    constexpr guint max_listed = 3;
    constexpr float min_listed_probability = 0.1f;
    const DescantPredictionMean *mean = &analysis->predictions[kind];
    if (descant_prediction_mean_get_rejection_reason(mean))
        return g_strdup_printf(_("no score: %s"), descant_rejection_reason_to_string(
                                                      descant_prediction_mean_get_rejection_reason(mean)));
    if (kind == DESCANT_PREDICTION_SINGER)
        return g_strdup_printf(_("%.0f %%"), 100 * descant_prediction_mean_get_posterior(mean, 0));
    if (kind == DESCANT_PREDICTION_GENDER)
        return descant_format_gender(descant_prediction_mean_get_posterior(mean, 0));

    float probabilities[DESCANT_MAX_CLASSES] = {};
    for (guint i = 0; i < mean->class_count; i++)
        probabilities[i] = (float)descant_prediction_mean_get_posterior(mean, i);
    GString *text = g_string_new(nullptr);
    for (guint listed_count = 0; listed_count < max_listed; listed_count++) {
        const guint best_class = (guint)descant_find_max_index(probabilities, mean->class_count);
        if (listed_count > 0 && probabilities[best_class] < min_listed_probability)
            break;
        g_string_append(text, listed_count > 0 ? ", " : "");
        g_string_append_printf(text, _("%s %.0f %%"), get_class_name(kind, best_class, user_model),
                               100 * probabilities[best_class]);
        probabilities[best_class] = 0;
    }
    return g_string_free(text, FALSE);
}

char *descant_analysis_format_range(const DescantAnalysis *analysis, const DescantNotation *notation)
{
    g_return_val_if_fail(analysis != nullptr, nullptr);
    int min_midi = G_MAXINT, max_midi = 0;
    for (guint i = 0; i < analysis->notes->len; i++) {
        const int midi = (int)lround(
            descant_sounding_to_tuned_midi(notation, descant_analysis_get_note(analysis, i)->midi));
        min_midi = MIN(min_midi, midi);
        max_midi = MAX(max_midi, midi);
    }
    if (min_midi >= max_midi)
        return g_strdup(min_midi == max_midi ? descant_format_note_name(notation, min_midi).text : "–");
    return g_strdup_printf(_("%s to %s"), descant_format_note_name(notation, min_midi).text,
                           descant_format_note_name(notation, max_midi).text);
}

double descant_analysis_get_mistuning_cents(const DescantAnalysis *analysis, const DescantNotation *notation)
{
    g_return_val_if_fail(analysis != nullptr, 0);
    double sum = 0, total_s = 0;
    for (guint i = 0; i < analysis->notes->len; i++) {
        const DescantSungNote *note = descant_analysis_get_note(analysis, i);
        sum += fabs(descant_compute_cents_offset(descant_sounding_to_tuned_midi(notation, note->midi))) *
               (note->end_s - note->start_s);
        total_s += note->end_s - note->start_s;
    }
    return total_s > 0 ? sum / total_s : NAN;
}

const char *descant_get_metrics_help(void)
{
    return _(
        "A hundred cents make a semitone. Tuning is that of a note’s centre, through any vibrato; scoop is "
        "how far below it the note began, fall how far below it the note ended, and drift how far it moved "
        "while held. Ring is the strength of "
        "the voice between 2 and 4 kHz, and depends on the vowel. A breathy tone has less clarity. A "
        "dash means that there is none, or that it cannot be told, as with the formants of a high note.");
}

const char *descant_get_singer_help(void)
{
    return _(
        "Singer is how much the sound is like that of classically trained singers. It describes a sound, "
        "not a person, and a brighter sound is not always a better one.");
}
