#include "ui/services/song_scan.h"

constexpr int POLL_INTERVAL_MS = 120;

struct _DescantSongScan {
    GObject parent_instance;
    DescantSettings *settings;
    DescantResults *results;
    DescantFileScan *file_scan; /* (nullable): set while running */
    guint poll_id;
    DescantScanState state;
    DescantSongMap *map;
};

G_DEFINE_FINAL_TYPE(DescantSongScan, descant_song_scan, G_TYPE_OBJECT)

static guint changed_signal;

static void cancel_job(DescantSongScan *self)
{
    g_clear_handle_id(&self->poll_id, g_source_remove);
    g_clear_pointer(&self->file_scan, descant_file_scan_free);
}

static gboolean poll_job(void *data)
{
    DescantSongScan *self = data;
    DescantSongMap *new_map;
    self->state = descant_file_scan_poll(self->file_scan, &new_map);
    if (self->state != DESCANT_SCAN_RUNNING)
        cancel_job(self);
    if (new_map) {
        g_clear_pointer(&self->map, descant_song_map_free);
        self->map = new_map;
    }
    if (new_map || self->state != DESCANT_SCAN_RUNNING)
        g_signal_emit(self, changed_signal, 0);
    return G_SOURCE_CONTINUE;
}

void descant_song_scan_start(DescantSongScan *self, const char *path)
{
    g_return_if_fail(DESCANT_IS_SONG_SCAN(self));
    cancel_job(self);
    g_clear_pointer(&self->map, descant_song_map_free);
    self->state = path ? DESCANT_SCAN_RUNNING : DESCANT_SCAN_STOPPED;
    if (path) {
        self->file_scan = descant_file_scan_start(descant_file_cache_get_default(), path,
                                                  descant_settings_get_tuning(self->settings),
                                                  descant_results_get_user_model(self->results));
        self->poll_id = g_timeout_add(POLL_INTERVAL_MS, poll_job, self);
    }
    g_signal_emit(self, changed_signal, 0);
}

void descant_song_scan_stop(DescantSongScan *self)
{
    g_return_if_fail(DESCANT_IS_SONG_SCAN(self));
    if (self->state != DESCANT_SCAN_RUNNING)
        return;
    cancel_job(self);
    self->state = DESCANT_SCAN_STOPPED;
    g_signal_emit(self, changed_signal, 0);
}

DescantScanState descant_song_scan_get_state(DescantSongScan *self)
{
    g_return_val_if_fail(DESCANT_IS_SONG_SCAN(self), 0);
    return self->state;
}

const DescantSongMap *descant_song_scan_get_map(DescantSongScan *self)
{
    g_return_val_if_fail(DESCANT_IS_SONG_SCAN(self), nullptr);
    return self->map;
}

static void descant_song_scan_finalize(GObject *object)
{
    DescantSongScan *self = DESCANT_SONG_SCAN(object);
    cancel_job(self);
    g_clear_pointer(&self->map, descant_song_map_free);
    g_object_unref(self->results);
    g_object_unref(self->settings);
    G_OBJECT_CLASS(descant_song_scan_parent_class)->finalize(object);
}

static void descant_song_scan_class_init(DescantSongScanClass *class)
{
    G_OBJECT_CLASS(class)->finalize = descant_song_scan_finalize;
    changed_signal = g_signal_new("changed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                                  nullptr, G_TYPE_NONE, 0);
}

static void descant_song_scan_init(DescantSongScan *self [[maybe_unused]])
{
}

DescantSongScan *descant_song_scan_new(DescantSettings *settings, DescantResults *results)
{
    DescantSongScan *self = g_object_new(DESCANT_TYPE_SONG_SCAN, nullptr);
    self->settings = g_object_ref(settings);
    self->results = g_object_ref(results);
    return self;
}
