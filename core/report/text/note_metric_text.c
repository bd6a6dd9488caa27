#include "report/text/note_metric_text.h"

#include <glib/gi18n-lib.h>
#include <math.h>

const char *descant_note_metric_get_title(DescantNoteMetric metric)
{
    static const char *const titles[DESCANT_NOTE_METRIC_COUNT] = {
        [DESCANT_NOTE_METRIC_UNSTEADINESS] = N_("Unsteadiness"),
        [DESCANT_NOTE_METRIC_SCOOP] = N_("Scoop"),
        [DESCANT_NOTE_METRIC_FALL] = N_("Fall"),
        [DESCANT_NOTE_METRIC_DRIFT] = N_("Drift"),
        [DESCANT_NOTE_METRIC_VIBRATO_RATE] = N_("Vibrato rate"),
        [DESCANT_NOTE_METRIC_VIBRATO_EXTENT] = N_("Vibrato extent (±)"),
        [DESCANT_NOTE_METRIC_VIBRATO_REGULARITY] = N_("Vibrato regularity"),
        [DESCANT_NOTE_METRIC_LEVEL] = N_("Level"),
        [DESCANT_NOTE_METRIC_HNR] = N_("Clarity (harmonics to noise)"),
        [DESCANT_NOTE_METRIC_RING] = N_("Ring (singing power ratio)"),
        [DESCANT_NOTE_METRIC_F1] = N_("First formant"),
        [DESCANT_NOTE_METRIC_F2] = N_("Second formant"),
        [DESCANT_NOTE_METRIC_F3] = N_("Third formant"),
    };
    g_return_val_if_fail(metric < DESCANT_NOTE_METRIC_COUNT, nullptr);
    return _(titles[metric]);
}

char *descant_note_metric_format_value(DescantNoteMetric metric, double value, bool is_difference)
{
    if (!isfinite(value))
        return g_strdup("–");
    const DescantMetricUnit unit = descant_note_metric_get_unit(metric);
    /* One decimal fewer than is stored; a fraction is shown as a whole percentage. */
    const int decimals = unit == DESCANT_UNIT_FRACTION ? 0 : descant_note_metric_get_decimals(metric) - 1;
    const double step = pow(10, -decimals),
                 rounded = round(value * (unit == DESCANT_UNIT_FRACTION ? 100 : 1) / step) * step;
    char format[] = "%.0f", digits[G_ASCII_DTOSTR_BUF_SIZE];
    format[2] = (char)('0' + decimals);
    g_autofree char *number =
        g_strconcat(rounded < 0                    ? "−"
                    : rounded > 0 && is_difference ? "+"
                                                   : "",
                    g_ascii_formatd(digits, sizeof digits, format, fabs(rounded)), nullptr);
    const gulong integer_part = (gulong)fabs(rounded);
    if (unit == DESCANT_UNIT_CENTS)
        return g_strdup_printf(ngettext("%s cent", "%s cents", integer_part), number);
    if (unit == DESCANT_UNIT_FRACTION)
        return g_strdup_printf(is_difference ? ngettext("%s point", "%s points", integer_part) : _("%s %%"),
                               number);
    return g_strdup_printf(unit == DESCANT_UNIT_HERTZ ? _("%s Hz") : _("%s dB"), number);
}
