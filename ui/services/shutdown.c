#include "ui/services/shutdown.h"

#include "ui/services/service_private.h"

struct _DescantShutdown {
    GObject parent_instance;
    bool is_in_progress;
    guint inhibit_count;
};

G_DEFINE_FINAL_TYPE(DescantShutdown, descant_shutdown, G_TYPE_OBJECT)

static guint started_signal, finished_signal;

void descant_shutdown_inhibit(DescantShutdown *self)
{
    g_return_if_fail(DESCANT_IS_SHUTDOWN(self));
    self->inhibit_count++;
}

void descant_shutdown_uninhibit(DescantShutdown *self)
{
    g_return_if_fail(DESCANT_IS_SHUTDOWN(self) && self->inhibit_count > 0);
    if (--self->inhibit_count == 0 && self->is_in_progress) {
        self->is_in_progress = false;
        g_signal_emit(self, finished_signal, 0);
    }
}

void descant_shutdown_start(DescantShutdown *self)
{
    g_return_if_fail(DESCANT_IS_SHUTDOWN(self));
    self->is_in_progress = true;
    descant_shutdown_inhibit(self);
    g_signal_emit(self, started_signal, 0);
    descant_shutdown_uninhibit(self);
}

static void descant_shutdown_class_init(DescantShutdownClass *class)
{
    started_signal = descant_register_signal(class, "started", G_TYPE_NONE);
    finished_signal = descant_register_signal(class, "finished", G_TYPE_NONE);
}

static void descant_shutdown_init(DescantShutdown *self [[maybe_unused]])
{
}

DescantShutdown *descant_shutdown_new(void)
{
    return g_object_new(DESCANT_TYPE_SHUTDOWN, nullptr);
}
