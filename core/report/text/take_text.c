#include "report/text/take_text.h"

#include <glib/gi18n-lib.h>

char *descant_result_format_metric(const DescantResult *result, DescantTrendKind kind,
                                   const DescantNotation *notation)
{
    g_return_val_if_fail(result != nullptr && kind < DESCANT_TREND_KIND_COUNT && notation != nullptr,
                         nullptr);
    const float value = descant_trend_get_value(kind, &result->metrics);
    if (!isfinite(value))
        return nullptr;
    if (kind != DESCANT_TREND_RANGE) {
        g_autofree char *text = descant_trend_format_value(kind, value);
        const bool is_lower_bound = kind == DESCANT_TREND_TUNING && descant_result_lacks_run_summary(result);
        return g_strdup_printf(is_lower_bound ? _("%s or more") : "%s", text);
    }
    const int low_midi = (int)lround(descant_sounding_to_tuned_midi(notation, result->metrics.low_midi));
    const int high_midi = (int)lround(descant_sounding_to_tuned_midi(notation, result->metrics.high_midi));
    return g_strconcat(descant_format_note_name(notation, low_midi).text,
                       low_midi == high_midi ? nullptr : "–",
                       descant_format_note_name(notation, high_midi).text, nullptr);
}

char *descant_take_describe_tuning(const DescantTake *take)
{
    g_return_val_if_fail(take != nullptr, nullptr);
    const DescantRunSummary *run = &take->result.run;
    if (descant_result_lacks_run_summary(&take->result))
        return g_strdup(_("This older result does not count missed notes or a change of key."));
    if (take->linked_result_count > 0)
        return g_strdup_printf(ngettext("Includes %u exercise, listed with its own tuning.",
                                        "Includes %u exercises, listed with their own tuning.",
                                        take->linked_result_count),
                               take->linked_result_count);
    GString *text = g_string_new("");
    if (run->missed_count > 0)
        g_string_printf(text, ngettext("Missed %u of %u note.", "Missed %u of %u notes.", run->note_count),
                        run->missed_count, run->note_count);
    const guint semitones = (guint)lroundf(fabsf(run->key_change_cents) / 100);
    if (semitones > 0)
        g_string_append_printf(g_string_append(text, text->len ? " " : ""),
                               run->key_change_cents < 0
                                   ? ngettext("Sung about %u semitone below the key.",
                                              "Sung about %u semitones below the key.", semitones)
                                   : ngettext("Sung about %u semitone above the key.",
                                              "Sung about %u semitones above the key.", semitones),
                               semitones);
    return g_string_free(text, FALSE);
}
