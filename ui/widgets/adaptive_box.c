#include "ui/widgets/adaptive_box.h"

static gboolean update_orientation(void *columns)
{
    GtkWidget *scrolled_window = gtk_widget_get_ancestor(columns, GTK_TYPE_SCROLLED_WINDOW);
    bool is_narrow = false;
    for (GtkWidget *child = gtk_widget_get_first_child(columns); scrolled_window && child;
         child = gtk_widget_get_next_sibling(child)) {
        int min_width, natural_width;
        gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, &min_width, &natural_width, nullptr,
                           nullptr);
        is_narrow |= 2 * (gtk_widget_get_hexpand(child) ? min_width : natural_width) >
                     gtk_widget_get_width(scrolled_window);
    }
    gtk_orientable_set_orientation(columns,
                                   is_narrow ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL);
    return G_SOURCE_REMOVE;
}

/* Deferred to an idle callback: the width changes during allocation, when the layout must not be modified. */
static void on_width_changed(GtkBox *columns)
{
    g_idle_add_full(G_PRIORITY_HIGH_IDLE, update_orientation, g_object_ref(columns), g_object_unref);
}

void descant_enable_adaptive_orientation(GtkBox *columns)
{
    GtkWidget *scrolled_window = gtk_widget_get_ancestor(GTK_WIDGET(columns), GTK_TYPE_SCROLLED_WINDOW);
    g_signal_connect_object(gtk_scrolled_window_get_hadjustment(GTK_SCROLLED_WINDOW(scrolled_window)),
                            "changed", G_CALLBACK(on_width_changed), columns, G_CONNECT_SWAPPED);
}
