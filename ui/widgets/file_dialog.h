/* Options of the native file chooser, which uses the portal in a sandbox. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
    GtkFileChooserAction action;
    const char *title;
    const char *suggested_name; /* (nullable): for saving */
    GtkFileFilter *filter;      /* (nullable) (transfer full) */
} DescantFileDialog;

/* Not called if the user cancels. */
typedef void (*DescantFileSelectedFunc)(void *widget, const char *path);

/* Holds a reference to @widget until the dialog closes. */
void descant_show_file_dialog(GtkWidget *widget, const DescantFileDialog *dialog,
                              DescantFileSelectedFunc callback);

/* Matches audio and video files. Returns: (transfer full) */
[[nodiscard]] GtkFileFilter *descant_create_media_file_filter(void);
