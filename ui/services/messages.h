/* Routes toasts from any widget or service to the window.
 *
 * Signal: toast-added (AdwToast *), handled by the window. */
#pragma once

#include <adwaita.h>

#define DESCANT_TYPE_MESSAGES (descant_messages_get_type())
G_DECLARE_FINAL_TYPE(DescantMessages, descant_messages, DESCANT, MESSAGES, GObject)

/* Returns: (transfer full) */
[[nodiscard]] DescantMessages *descant_messages_new(void);

/* Returns: (transfer full) */
[[nodiscard]] AdwToast *descant_plain_toast_new(const char *text);
/* Plain text, not markup. */
void descant_messages_show_toast(DescantMessages *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* For a toast with a button. The title is parsed as markup. @toast: (transfer full) */
void descant_messages_add_toast(DescantMessages *self, AdwToast *toast);
