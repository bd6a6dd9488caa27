#include "train/data/table.h"

#include "base/csv.h"
#include "base/error.h"

GPtrArray *descant_find_table(const char *text, DescantHeaderFunc is_header, void *data,
                              const char *missing_header_message, guint *header_row, GError **error)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        g_autoptr(GPtrArray) rows = descant_csv_parse(text, *separator, nullptr);
        for (guint row = 0; rows && row < rows->len; row++)
            for (char **cell = rows->pdata[row]; *cell; cell++)
                g_strstrip(*cell);
        for (*header_row = 0; rows && *header_row < rows->len; ++*header_row)
            if (is_header(rows->pdata[*header_row], data))
                return g_steal_pointer(&rows);
    }
    /* A CSV syntax error, such as an unmatched quotation mark, takes precedence. */
    g_autoptr(GPtrArray) rows = descant_csv_parse(text, strchr(text, ';') ? ';' : ',', error);
    if (rows)
        descant_set_error(error, DESCANT_ERROR_FORMAT, "%s", missing_header_message);
    return nullptr;
}
