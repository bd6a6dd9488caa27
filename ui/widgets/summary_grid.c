#include "ui/widgets/summary_grid.h"

#include <glib/gi18n.h>

static void attach_label(GtkGrid *grid, int column, int row, const char *text, const char *css_class)
{
    const glong max_unwrapped_length = 16;
    g_autoptr(GString) lines = g_string_new(text);
    const bool is_list = g_string_replace(lines, ", ", "\n", 0) > 0;
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", lines->str, "yalign", 0.0, nullptr);
    /* Label heights must not depend on the grid's width: newer GTK versions reserve the height for the
     * minimum width. */
    if (column == 0)
        g_object_set(label, "xalign", 0.0, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, nullptr);
    else
        g_object_set(label, "xalign", 1.0, "justify", GTK_JUSTIFY_RIGHT, nullptr);
    if (column > 0 && !is_list && g_utf8_strlen(text, -1) > max_unwrapped_length)
        g_object_set(label, "wrap", TRUE, "width-chars", 11, "max-width-chars", 11, nullptr);
    gtk_widget_add_css_class(label, "numeric");
    if (css_class)
        gtk_widget_add_css_class(label, css_class);
    gtk_grid_attach(grid, label, column, row, 1, 1);
}

void descant_fill_summary_grid(GtkGrid *grid, const GPtrArray *rows, const char *const column_headers[2],
                               const char *const *keys)
{
    g_return_if_fail(rows != nullptr);
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(grid)));)
        gtk_grid_remove(grid, child);
    int row = 0;
    if (column_headers) {
        attach_label(grid, 1, row, column_headers[0], "value-label");
        attach_label(grid, 2, row, column_headers[1], "value-label");
        attach_label(grid, 3, row++, _("Change"), "value-label");
    }
    for (guint i = 0; i < rows->len; i++) {
        const DescantSummaryRow *summary_row = rows->pdata[i];
        if (keys && !(summary_row->key && g_strv_contains(keys, summary_row->key)))
            continue;
        attach_label(grid, 0, row, summary_row->title, nullptr);
        for (int value_column = 0; value_column < (column_headers ? 3 : 1); value_column++)
            attach_label(grid, 1 + value_column, row, summary_row->texts[value_column],
                         value_column == 2 || !column_headers ? "value-label" : nullptr);
        row++;
    }
}
