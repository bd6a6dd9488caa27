/* The services that the pages of one window share. GTK thread only.
 *
 * A page or tool window receives this struct; other widgets receive only the services that they use. */
#pragma once

#include "ui/services/results.h"

/* Holds one reference to each service. A service depends only on those listed before it. */
typedef struct {
    DescantSettings *settings;
    DescantMessages *messages;
    DescantShutdown *shutdown;
    DescantPlayback *playback;
    DescantProfile *profile;
    DescantResults *results;
} DescantServices;

/* Playback starts idle. Returns: (transfer full) */
[[nodiscard]] DescantServices descant_services_create(void);
/* Returns: (transfer full): new references to the same services. */
[[nodiscard]] DescantServices descant_services_copy(const DescantServices *services);
/* Releases the references. A no-op if @services is already cleared. */
void descant_services_clear(DescantServices *services);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DescantServices, descant_services_clear)

/* Disconnects the signal handlers with the user data @data from every service. */
void descant_services_disconnect_by_data(const DescantServices *services, void *data);
