#include "ui/widgets/file_dialog.h"

#include <glib/gi18n.h>

typedef struct {
    GtkWidget *widget;
    DescantFileSelectedFunc callback;
} FileRequest;

static void on_response(GtkFileChooserNative *chooser, int response, FileRequest *request)
{
    g_autoptr(GFile) file = gtk_file_chooser_get_file(GTK_FILE_CHOOSER(chooser));
    if (response == GTK_RESPONSE_ACCEPT && file && g_file_peek_path(file))
        request->callback(request->widget, g_file_peek_path(file));
    g_object_unref(request->widget);
    g_free(request);
    g_object_unref(chooser);
}

void descant_show_file_dialog(GtkWidget *widget, const DescantFileDialog *dialog,
                              DescantFileSelectedFunc callback)
{
    g_return_if_fail(dialog != nullptr);
    GtkFileChooserNative *chooser = gtk_file_chooser_native_new(
        dialog->title, GTK_WINDOW(gtk_widget_get_root(widget)), dialog->action, nullptr, nullptr);
    if (dialog->suggested_name) {
        g_autofree char *name = g_strdelimit(g_strdup(dialog->suggested_name), "/", '-');
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(chooser), name);
    }
    if (dialog->filter) {
        g_autoptr(GtkFileFilter) filter = dialog->filter, all_files_filter = gtk_file_filter_new();
        gtk_file_filter_set_name(all_files_filter, _("All files"));
        gtk_file_filter_add_pattern(all_files_filter, "*");
        gtk_file_chooser_add_filter(GTK_FILE_CHOOSER(chooser), filter);
        gtk_file_chooser_add_filter(GTK_FILE_CHOOSER(chooser), all_files_filter);
    }
    FileRequest *request = g_new(FileRequest, 1);
    *request = (FileRequest){g_object_ref(widget), callback};
    g_signal_connect(chooser, "response", G_CALLBACK(on_response), request);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

GtkFileFilter *descant_create_media_file_filter(void)
{
    GtkFileFilter *filter = gtk_file_filter_new();
    gtk_file_filter_set_name(filter, _("Sound and video"));
    gtk_file_filter_add_mime_type(filter, "audio/*");
    gtk_file_filter_add_mime_type(filter, "video/*");
    return filter;
}
