#include "base/json_line.h"

#include <math.h>

#include "base/csv.h"

void descant_json_line_add_raw(GString *line, const char *key, const char *raw)
{
    g_return_if_fail(line != nullptr);
    if (!strchr("[{", line->str[line->len - 1]))
        g_string_append_c(line, ',');
    if (key)
        g_string_append(g_string_append(g_string_append_c(line, '"'), key), "\":");
    g_string_append(line, raw);
}

void descant_json_line_add_number(GString *line, const char *key, double value, int decimals)
{
    descant_json_line_add_raw(line, key, isfinite(value) ? "" : "null");
    descant_csv_append_number(line, value, decimals);
}

void descant_json_line_add_string(GString *line, const char *key, const char *value)
{
    descant_json_line_add_raw(line, key, "\"");
    for (; *value; value++) {
        if ((guchar)*value < ' ' || *value == '"' || *value == '\\')
            g_string_append_printf(line, "\\u%04x", (guint)*value);
        else
            g_string_append_c(line, *value);
    }
    g_string_append_c(line, '"');
}
