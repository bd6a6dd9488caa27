#include "ui/widgets/take_chooser.h"

#include "ui/widgets/file_dialog.h"
#include "ui/widgets/take_row.h"

#define REQUEST_KEY "descant-recording-request"

#define DESCANT_TYPE_TAKE_CHOOSER (descant_take_chooser_get_type())
G_DECLARE_FINAL_TYPE(DescantTakeChooser, descant_take_chooser, DESCANT, TAKE_CHOOSER, AdwWindow)

struct _DescantTakeChooser {
    AdwWindow parent_instance;
    GtkWidget *requester; /* (unowned): the chooser is destroyed with its window */
    GtkListView *list;
};

G_DEFINE_FINAL_TYPE(DescantTakeChooser, descant_take_chooser, ADW_TYPE_WINDOW)

typedef struct {
    DescantRecordingSelectedFunc callback;
} RecordingRequest;

static void invoke_callback(GtkWidget *requester, const char *path, const char *title)
{
    const RecordingRequest *request = g_object_get_data(G_OBJECT(requester), REQUEST_KEY);
    if (gtk_widget_get_realized(requester))
        request->callback(requester, path, title);
}

static void on_file_selected(void *requester, const char *path)
{
    invoke_callback(requester, path, nullptr);
}

static void show_file_dialog(GtkWidget *requester, const char *dialog_title)
{
    descant_show_file_dialog(
        requester, &(DescantFileDialog){.title = dialog_title, .filter = descant_create_media_file_filter()},
        on_file_selected);
}

static void on_other_file_clicked(DescantTakeChooser *self)
{
    GtkWidget *requester = self->requester;
    g_autofree char *dialog_title = g_strdup(gtk_window_get_title(GTK_WINDOW(self)));
    gtk_window_destroy(GTK_WINDOW(self));
    show_file_dialog(requester, dialog_title);
}

static void on_take_activated(DescantTakeChooser *self, guint position)
{
    GtkWidget *requester = self->requester;
    g_autoptr(DescantTake) take =
        g_list_model_get_item(G_LIST_MODEL(gtk_list_view_get_model(self->list)), position);
    g_autofree char *path = descant_take_dup_audio_path(take);
    g_autofree char *title = descant_take_dup_full_title(take);
    gtk_window_destroy(GTK_WINDOW(self));
    invoke_callback(requester, path, title);
}

static gboolean has_audio(void *take, void *data [[maybe_unused]])
{
    return ((const DescantTake *)take)->has_audio;
}

static void descant_take_chooser_class_init(DescantTakeChooserClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/library/take_chooser.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantTakeChooser, list);
    gtk_widget_class_bind_template_callback(widget_class, on_take_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_other_file_clicked);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", nullptr);
}

static void descant_take_chooser_init(DescantTakeChooser *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(GtkListItemFactory) factory = descant_take_row_factory_new();
    gtk_list_view_set_factory(self->list, factory);
}

void descant_show_recording_chooser(GtkWidget *widget, DescantProfile *profile, const char *dialog_title,
                                    DescantRecordingSelectedFunc callback)
{
    g_object_set_data_full(G_OBJECT(widget), REQUEST_KEY,
                           g_memdup2(&(RecordingRequest){callback}, sizeof(RecordingRequest)), g_free);
    GListModel *all_takes = descant_library_get_takes(descant_profile_get_library(profile));
    GtkFilterListModel *takes = gtk_filter_list_model_new(
        g_object_ref(all_takes), GTK_FILTER(gtk_custom_filter_new(has_audio, nullptr, nullptr)));
    g_autoptr(GtkSingleSelection) selection = gtk_single_selection_new(G_LIST_MODEL(takes));
    if (g_list_model_get_n_items(G_LIST_MODEL(selection)) == 0) {
        show_file_dialog(widget, dialog_title);
        return;
    }
    DescantTakeChooser *self = g_object_new(DESCANT_TYPE_TAKE_CHOOSER, "title", dialog_title, "transient-for",
                                            gtk_widget_get_root(widget), nullptr);
    self->requester = widget;
    gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(selection));
    gtk_window_present(GTK_WINDOW(self));
    gtk_widget_child_focus(GTK_WIDGET(self->list), GTK_DIR_TAB_FORWARD);
}
