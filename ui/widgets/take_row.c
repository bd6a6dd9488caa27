#include "ui/widgets/take_row.h"

#include <glib/gi18n.h>

#include "report/plot/style.h"

#define DESCANT_TYPE_TAKE_ROW (descant_take_row_get_type())
G_DECLARE_FINAL_TYPE(DescantTakeRow, descant_take_row, DESCANT, TAKE_ROW, GtkBox)

struct _DescantTakeRow {
    GtkBox parent_instance;
    GtkImage *icon;
    GtkInscription *title, *subtitle;
};

G_DEFINE_FINAL_TYPE(DescantTakeRow, descant_take_row, GTK_TYPE_BOX)

static bool is_same_day(GDateTime *a, GDateTime *b)
{
    return g_date_time_get_year(a) == g_date_time_get_year(b) &&
           g_date_time_get_day_of_year(a) == g_date_time_get_day_of_year(b);
}

char *descant_take_format_time(const DescantTake *take)
{
    g_return_val_if_fail(take != nullptr, nullptr);
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(take->time_us / G_USEC_PER_SEC);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autoptr(GDateTime) yesterday = g_date_time_add_days(now, -1);
    /* Translators: when a take was made; see g_date_time_format(). */
    const char *format = is_same_day(time, now)         ? _("Today, %H:%M")
                         : is_same_day(time, yesterday) ? _("Yesterday, %H:%M")
                                                        : _("%-d %b %Y, %H:%M");
    return g_date_time_format(time, format);
}

static void on_row_setup([[maybe_unused]] GtkListItemFactory *factory, GtkListItem *item)
{
    gtk_list_item_set_child(item, g_object_new(DESCANT_TYPE_TAKE_ROW, nullptr));
}

static void on_row_bind([[maybe_unused]] GtkListItemFactory *factory, GtkListItem *item)
{
    DescantTakeRow *self = DESCANT_TAKE_ROW(gtk_list_item_get_child(item));
    const DescantTake *take = gtk_list_item_get_item(item);
    const DescantLabel duration = descant_format_time_label(take->length_s);
    g_autofree char *time = descant_take_format_time(take);
    const bool is_audio_missing = descant_take_is_audio_missing(take);
    const char *status = take->is_unsaved       ? _("not saved yet")
                         : is_audio_missing     ? _("sound file missing")
                         : take->has_audio      ? duration.text
                         : take->recording_path ? _("part of a take")
                                                : _("result only");
    g_autofree char *subtitle = g_strconcat(time, " · ", status, nullptr);
    gtk_inscription_set_text(self->title, descant_take_get_title(take));
    gtk_inscription_set_text(self->subtitle, subtitle);
    const char *icon = take->load_error || is_audio_missing || take->is_unsaved ? "dialog-warning-symbolic"
                       : take->has_audio                                        ? "audio-x-generic-symbolic"
                                                                                : "object-select-symbolic";
    if (g_strcmp0(icon, gtk_image_get_icon_name(self->icon)) != 0)
        gtk_image_set_from_icon_name(self->icon, icon);
    g_autofree char *label = g_strconcat(descant_take_get_title(take), ", ", subtitle, nullptr);
    GtkWidget *row = gtk_widget_get_parent(GTK_WIDGET(self));
    if (row)
        gtk_accessible_update_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

static void descant_take_row_class_init(DescantTakeRowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/library/take_row.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantTakeRow, icon);
    gtk_widget_class_bind_template_child(widget_class, DescantTakeRow, title);
    gtk_widget_class_bind_template_child(widget_class, DescantTakeRow, subtitle);
}

static void descant_take_row_init(DescantTakeRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkListItemFactory *descant_take_row_factory_new(void)
{
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect(factory, "setup", G_CALLBACK(on_row_setup), nullptr);
    g_signal_connect(factory, "bind", G_CALLBACK(on_row_bind), nullptr);
    return factory;
}
