/* Helpers shared by the implementations of the services. */
#pragma once

#include <gio/gio.h>

/* Registers a signal without a return value. @parameter_type: G_TYPE_NONE for no parameter. */
static inline guint descant_register_signal(void *class, const char *name, GType parameter_type)
{
    return g_signal_new(name, G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                        G_TYPE_NONE, parameter_type != G_TYPE_NONE, parameter_type);
}

static inline void descant_cancel_and_clear(GCancellable **cancellable)
{
    g_cancellable_cancel(*cancellable);
    g_clear_object(cancellable);
}
