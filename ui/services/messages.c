#include "ui/services/messages.h"

#include "ui/services/service_private.h"

struct _DescantMessages {
    GObject parent_instance;
};

G_DEFINE_FINAL_TYPE(DescantMessages, descant_messages, G_TYPE_OBJECT)

static guint toast_added_signal;

/* Uses a custom label: the default title is parsed as markup and ellipsized. */
AdwToast *descant_plain_toast_new(const char *text)
{
    const glong max_line_length = 44;
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", valid_text, "wrap",
                                    g_utf8_strlen(valid_text, -1) > max_line_length, "wrap-mode",
                                    PANGO_WRAP_WORD_CHAR, "xalign", 0.0, nullptr);
    gtk_widget_add_css_class(label, "heading");
    return g_object_new(ADW_TYPE_TOAST, "custom-title", label, nullptr);
}

void descant_messages_show_toast(DescantMessages *self, const char *format, ...)
{
    g_return_if_fail(DESCANT_IS_MESSAGES(self));
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    descant_messages_add_toast(self, descant_plain_toast_new(text));
}

void descant_messages_add_toast(DescantMessages *self, AdwToast *toast)
{
    g_return_if_fail(DESCANT_IS_MESSAGES(self));
    g_signal_emit(self, toast_added_signal, 0, toast);
    g_object_unref(toast);
}

static void descant_messages_class_init(DescantMessagesClass *class)
{
    toast_added_signal = descant_register_signal(class, "toast-added", ADW_TYPE_TOAST);
}

static void descant_messages_init(DescantMessages *self [[maybe_unused]])
{
}

DescantMessages *descant_messages_new(void)
{
    return g_object_new(DESCANT_TYPE_MESSAGES, nullptr);
}
