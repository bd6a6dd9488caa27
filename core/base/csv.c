#include "base/csv.h"

#include <csv.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/error.h"

typedef struct {
    GPtrArray *rows;
    GStrvBuilder *cells;
    bool row_has_cells;
    int last_terminator;
} ParserState;

static void on_cell_end(void *text, size_t length, void *data)
{
    ParserState *state = data;
    g_autofree char *cell = g_strndup(text ? text : "", length);
    g_strv_builder_add(state->cells, cell);
    state->row_has_cells = true;
}

static void on_row_end(int terminator, void *data)
{
    ParserState *state = data;
    const bool second_half_of_crlf =
        terminator == '\n' && state->last_terminator == '\r' && !state->row_has_cells;
    if (!second_half_of_crlf)
        g_ptr_array_add(state->rows, g_strv_builder_end(state->cells));
    state->last_terminator = terminator;
    state->row_has_cells = false;
}

GPtrArray *descant_csv_parse(const char *text, char separator, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GStrvBuilder) cells = g_strv_builder_new();
    ParserState state = {.rows = rows, .cells = cells};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL | CSV_STRICT_FINI | CSV_STRICT);
    csv_set_delim(&parser, (unsigned char)separator);
    const size_t length = strlen(text);
    const bool succeeded = csv_parse(&parser, text, length, on_cell_end, on_row_end, &state) == length &&
                           csv_fini(&parser, on_cell_end, on_row_end, &state) == 0;
    csv_free(&parser);
    if (!succeeded) {
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("row %u has a stray or unclosed quotation mark"),
                          rows->len + 1);
        return nullptr;
    }
    return g_steal_pointer(&rows);
}

void descant_csv_append_text(GString *line, const char *text)
{
    g_return_if_fail(line != nullptr);
    g_autofree char *escaped = g_strconcat(*text && strchr("=+-@\t\r", *text) ? "'" : "", text, nullptr);
    const size_t start = line->len, size = csv_write(nullptr, 0, escaped, strlen(escaped));
    csv_write(g_string_set_size(line, start + size)->str + start, size, escaped, strlen(escaped));
}

void descant_csv_append_number(GString *line, double value, int decimals)
{
    if (!isfinite(value))
        return;
    /* Formatted manually, because printf() would take longer than the pitch analysis that produces the
     * values. */
    char digits[32], *first_digit = digits + sizeof digits;
    double scaled = fabs(value);
    for (int i = 0; i < decimals; i++)
        scaled *= 10;
    guint64 remainder = (guint64)MIN(scaled + 0.5, 1e18);
    if (value < 0 && remainder > 0)
        g_string_append_c(line, '-');
    for (int digit_index = 0; remainder > 0 || digit_index <= decimals; digit_index++, remainder /= 10) {
        if (digit_index == decimals && decimals > 0)
            *--first_digit = '.';
        *--first_digit = (char)('0' + remainder % 10);
    }
    g_string_append_len(line, first_digit, digits + sizeof digits - first_digit);
}
