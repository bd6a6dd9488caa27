#include "report/text/classifier_text.h"

#include <glib/gi18n-lib.h>

char *descant_classifier_format_inputs(const DescantClassifier *classifier, DescantFrequencyAxis axis)
{
    g_return_val_if_fail(classifier != nullptr, nullptr);
    static const char *const named_inputs[DESCANT_FIRST_LEVEL_COLUMN] = {N_("pitch"), N_("vibrato")};
    GString *text = g_string_new(nullptr);
    for (guint i = 0; i < classifier->input_count; i++) {
        const guint column = classifier->columns[i];
        g_string_append(text, i > 0 ? ", " : "");
        if (column < DESCANT_FIRST_LEVEL_COLUMN)
            g_string_append(text, _(named_inputs[column]));
        else
            g_string_append_printf(text, _("%.0f Hz"), descant_axis_column_to_hz(axis, column));
    }
    return g_string_free(text, FALSE);
}
