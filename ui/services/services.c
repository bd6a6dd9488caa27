#include "ui/services/services.h"

DescantServices descant_services_create(void)
{
    DescantSettings *settings = descant_settings_new();
    DescantMessages *messages = descant_messages_new();
    DescantShutdown *shutdown = descant_shutdown_new();
    DescantPlayback *playback = descant_playback_new(settings, messages, shutdown);
    DescantProfile *profile = descant_profile_new(settings, messages, shutdown, playback);
    DescantResults *results = descant_results_new(settings, messages, shutdown, playback, profile);
    return (DescantServices){settings, messages, shutdown, playback, profile, results};
}

DescantServices descant_services_copy(const DescantServices *services)
{
    g_return_val_if_fail(services != nullptr, (DescantServices){});
    return (DescantServices){g_object_ref(services->settings), g_object_ref(services->messages),
                             g_object_ref(services->shutdown), g_object_ref(services->playback),
                             g_object_ref(services->profile),  g_object_ref(services->results)};
}

void descant_services_clear(DescantServices *services)
{
    g_return_if_fail(services != nullptr);
    g_clear_object(&services->results);
    g_clear_object(&services->profile);
    g_clear_object(&services->playback);
    g_clear_object(&services->shutdown);
    g_clear_object(&services->messages);
    g_clear_object(&services->settings);
}

void descant_services_disconnect_by_data(const DescantServices *services, void *data)
{
    g_return_if_fail(services != nullptr);
    g_signal_handlers_disconnect_by_data(services->settings, data);
    g_signal_handlers_disconnect_by_data(services->messages, data);
    g_signal_handlers_disconnect_by_data(services->shutdown, data);
    g_signal_handlers_disconnect_by_data(services->playback, data);
    g_signal_handlers_disconnect_by_data(services->profile, data);
    g_signal_handlers_disconnect_by_data(services->results, data);
}
