#include "ui/widgets/timeline.h"

#include <glib/gi18n.h>

#include "report/plot/timeline.h"
#include "ui/services/song_scan.h"
#include "ui/widgets/seek_input.h"
#include "ui/widgets/shortcuts.h"

#define DESCANT_TYPE_TIMELINE (descant_timeline_get_type())
G_DECLARE_FINAL_TYPE(DescantTimeline, descant_timeline, DESCANT, TIMELINE, GtkBox)

struct _DescantTimeline {
    GtkBox parent_instance;
    DescantPlayback *playback;
    DescantSongScan *scan;
    DescantCanvas *seek_bar;
    GtkToggleButton *loop_button;
    GtkWidget *stop_scan_button, *rescan_button;
    /* Values at the last update, used to skip redundant updates. */
    double drawn_x, accessible_position_s, drawn_length_s;
};

G_DEFINE_FINAL_TYPE(DescantTimeline, descant_timeline, GTK_TYPE_BOX)

static const DescantShortcut shortcuts[] = {
    {"<Control>Left", "timeline.previous", N_("Previous sung stretch")},
    {"<Control>Right", "timeline.next", N_("Next sung stretch")},
    {"<Control>l", "timeline.toggle-loop", N_("Loop the sung stretch, or stop looping")},
    {"<Shift>Right", nullptr, N_("On the timeline: move the end of the loop")},
    {"<Control><Shift>Right", nullptr, N_("On the timeline: move the start of the loop")},
};

/* Margin played before and after a segment. */
constexpr double segment_margin_s = 0.25;
/* Within this time of a segment's start, "previous" seeks to the preceding segment. */
constexpr double previous_threshold_s = 1.5;

static const DescantLiveStatus *get_status(DescantTimeline *self)
{
    return descant_playback_get_status(self->playback);
}

static bool is_looping(DescantTimeline *self)
{
    const DescantSpan loop = descant_playback_get_loop(self->playback);
    return loop.end_s > loop.start_s;
}

static guint count_segments(DescantTimeline *self)
{
    const DescantSongMap *map = descant_song_scan_get_map(self->scan);
    return map ? map->sung->len : 0;
}

static DescantSpan get_padded_segment(DescantTimeline *self, guint index)
{
    const DescantSongMap *map = descant_song_scan_get_map(self->scan);
    const DescantSpan sung = g_array_index(map->sung, DescantSpan, index);
    return (DescantSpan){fmax(sung.start_s - segment_margin_s, 0),
                         fmin(sung.end_s + segment_margin_s, map->length_s)};
}

/* Returns the number of segments that start by @time_s, with 0.05 s tolerance because a seek may end
 * slightly early. */
static guint count_started_segments(DescantTimeline *self, double time_s)
{
    guint count = 0;
    while (count < count_segments(self) && get_padded_segment(self, count).start_s <= time_s + 0.05)
        count++;
    return count;
}

/* An active loop moves to the segment. */
static void seek_to_segment(DescantTimeline *self, guint index)
{
    const DescantSpan segment = get_padded_segment(self, index);
    if (is_looping(self))
        descant_playback_set_loop(self->playback, segment);
    descant_playback_seek(self->playback, segment.start_s);
}

static void on_next_action(GtkWidget *widget, const char *action [[maybe_unused]],
                           GVariant *parameter [[maybe_unused]])
{
    DescantTimeline *self = DESCANT_TIMELINE(widget);
    const guint next_index = count_started_segments(self, get_status(self)->position_s);
    if (next_index < count_segments(self))
        seek_to_segment(self, next_index);
}

static void on_previous_action(GtkWidget *widget, const char *action [[maybe_unused]],
                               GVariant *parameter [[maybe_unused]])
{
    DescantTimeline *self = DESCANT_TIMELINE(widget);
    const guint started_count =
        count_started_segments(self, get_status(self)->position_s - previous_threshold_s);
    if (started_count > 0 || count_started_segments(self, get_status(self)->position_s) > 0)
        seek_to_segment(self, MAX(started_count, 1) - 1);
}

/* Loops the segment that contains @time_s, or the nearest one. */
static void loop_nearest_segment(DescantTimeline *self, double time_s)
{
    if (count_segments(self) == 0)
        return;
    guint index = MAX(count_started_segments(self, time_s), 1) - 1;
    if (index + 1 < count_segments(self) &&
        get_padded_segment(self, index + 1).start_s - time_s < time_s - get_padded_segment(self, index).end_s)
        index++;
    descant_start_loop(self->playback, get_padded_segment(self, index));
}

static void on_loop_at_action(GtkWidget *widget, const char *action [[maybe_unused]], GVariant *time_s)
{
    loop_nearest_segment(DESCANT_TIMELINE(widget), g_variant_get_double(time_s));
}

static void on_toggle_loop_action(GtkWidget *widget, const char *action [[maybe_unused]],
                                  GVariant *parameter [[maybe_unused]])
{
    DescantTimeline *self = DESCANT_TIMELINE(widget);
    if (is_looping(self))
        descant_playback_set_loop(self->playback, (DescantSpan){0, 0});
    else
        loop_nearest_segment(self, get_status(self)->position_s);
    gtk_toggle_button_set_active(self->loop_button, is_looping(self));
}

static void start_scan(DescantTimeline *self)
{
    descant_song_scan_start(self->scan, descant_playback_get_path(self->playback));
}

static void on_toggle_scan_action(GtkWidget *widget, const char *action [[maybe_unused]],
                                  GVariant *parameter [[maybe_unused]])
{
    DescantTimeline *self = DESCANT_TIMELINE(widget);
    if (descant_song_scan_get_state(self->scan) == DESCANT_SCAN_RUNNING)
        descant_song_scan_stop(self->scan);
    else
        start_scan(self);
}

/* Returns: (transfer full) */
static char *format_scan_status(DescantTimeline *self)
{
    const guint count = count_segments(self);
    switch (descant_song_scan_get_state(self->scan)) {
    case DESCANT_SCAN_RUNNING:
        return g_strdup(_("Looking for singing…"));
    case DESCANT_SCAN_STOPPED:
        return g_strdup(_("The search for singing was stopped."));
    default:
        return count == 0 ? g_strdup(_("No singing was found."))
                          : g_strdup_printf(ngettext("%u sung stretch.", "%u sung stretches.", count), count);
    }
}

static void update_accessible_value(DescantTimeline *self)
{
    const DescantLiveStatus *status = get_status(self);
    const DescantSpan loop = descant_playback_get_loop(self->playback);
    const guint started_count = count_started_segments(self, status->position_s);
    const DescantLabel position = descant_format_time_label(status->position_s);
    g_autoptr(GString) text = g_string_new(nullptr);
    if (started_count > 0 && status->position_s < get_padded_segment(self, started_count - 1).end_s)
        g_string_printf(text, _("At %s, in sung stretch %u."), position.text, started_count);
    else
        g_string_printf(text, _("At %s."), position.text);
    if (is_looping(self))
        g_string_append_printf(g_string_append_c(text, ' '), _("Looping from %s to %s."),
                               descant_format_time_label(loop.start_s).text,
                               descant_format_time_label(loop.end_s).text);
    g_autofree char *scan_status = format_scan_status(self);
    g_string_append_printf(text, " %s", scan_status);
    descant_canvas_set_accessible_value(self->seek_bar, text->str);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->seek_bar), GTK_ACCESSIBLE_PROPERTY_VALUE_MIN, 0.0,
                                   GTK_ACCESSIBLE_PROPERTY_VALUE_MAX, status->length_s,
                                   GTK_ACCESSIBLE_PROPERTY_VALUE_NOW, status->position_s, -1);
}

static void update_controls(DescantTimeline *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    const bool has_segments = count_segments(self) > 0;
    gtk_widget_action_set_enabled(widget, "timeline.previous", has_segments);
    gtk_widget_action_set_enabled(widget, "timeline.next", has_segments);
    gtk_widget_action_set_enabled(widget, "timeline.toggle-loop", has_segments || is_looping(self));
    gtk_toggle_button_set_active(self->loop_button, is_looping(self));
    gtk_widget_set_visible(self->stop_scan_button,
                           descant_song_scan_get_state(self->scan) == DESCANT_SCAN_RUNNING);
    gtk_widget_set_visible(self->rescan_button,
                           descant_song_scan_get_state(self->scan) == DESCANT_SCAN_STOPPED);
    update_accessible_value(self);
    gtk_widget_queue_draw(GTK_WIDGET(self->seek_bar));
}

static void on_scan_changed(DescantTimeline *self)
{
    g_autofree char *scan_status = format_scan_status(self);
    g_autofree char *tooltip = g_strdup_printf(
        "%s\n%s", scan_status, _("Double-click a stretch to loop it, or drag with Shift to loop any span."));
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->seek_bar), tooltip);
    descant_canvas_invalidate_background(self->seek_bar);
    update_controls(self);
}

static void on_playback_updated(DescantTimeline *self)
{
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    const DescantLiveStatus *status = get_status(self);
    const DescantAxes axes = descant_seek_input_get_axes(self->seek_bar);
    const double x = round(descant_axes_value_to_x(&axes, status->position_s));
    if (status->length_s != self->drawn_length_s)
        descant_canvas_invalidate_background(self->seek_bar);
    if (x != self->drawn_x)
        gtk_widget_queue_draw(GTK_WIDGET(self->seek_bar));
    if (floor(status->position_s) != self->accessible_position_s)
        update_accessible_value(self);
    self->drawn_x = x;
    self->accessible_position_s = floor(status->position_s);
    self->drawn_length_s = status->length_s;
}

static void draw_map(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    DescantTimeline *self = data;
    const DescantAxes axes = descant_compute_timeline_axes(style, area, get_status(self)->length_s);
    descant_plot_song_map(cr, style, &axes, descant_song_scan_get_map(self->scan));
}

static void draw_position(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    DescantTimeline *self = data;
    const DescantAxes axes = descant_compute_timeline_axes(style, area, get_status(self)->length_s);
    const DescantSpan loop = descant_seek_input_get_loop(self->seek_bar);
    if (loop.end_s > loop.start_s)
        descant_plot_timeline_loop(cr, style, &axes, loop);
    descant_plot_timeline_position(cr, style, &axes, get_status(self)->position_s);
}

static void draw_pointer(cairo_t *cr, const DescantStyle *style, DescantRect area, double x,
                         double y [[maybe_unused]], void *data)
{
    const DescantAxes axes = descant_compute_timeline_axes(style, area, get_status(data)->length_s);
    descant_plot_timeline_pointer(cr, style, &axes, x);
}

static void descant_timeline_finalize(GObject *object)
{
    DescantTimeline *self = DESCANT_TIMELINE(object);
    g_object_unref(self->scan);
    g_object_unref(self->playback);
    G_OBJECT_CLASS(descant_timeline_parent_class)->finalize(object);
}

static void descant_timeline_class_init(DescantTimelineClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_timeline_finalize;
    g_type_ensure(DESCANT_TYPE_CANVAS);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/timeline.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantTimeline, seek_bar);
    gtk_widget_class_bind_template_child(widget_class, DescantTimeline, loop_button);
    gtk_widget_class_bind_template_child(widget_class, DescantTimeline, stop_scan_button);
    gtk_widget_class_bind_template_child(widget_class, DescantTimeline, rescan_button);
    gtk_widget_class_install_action(widget_class, "timeline.previous", nullptr, on_previous_action);
    gtk_widget_class_install_action(widget_class, "timeline.next", nullptr, on_next_action);
    gtk_widget_class_install_action(widget_class, "timeline.toggle-loop", nullptr, on_toggle_loop_action);
    gtk_widget_class_install_action(widget_class, "timeline.loop-at", "d", on_loop_at_action);
    gtk_widget_class_install_action(widget_class, "timeline.toggle-scan", nullptr, on_toggle_scan_action);
}

static void descant_timeline_init(DescantTimeline *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    descant_add_shortcuts(GTK_WIDGET(self), N_("Playback"), shortcuts, G_N_ELEMENTS(shortcuts));
}

GtkWidget *descant_timeline_new(DescantSettings *settings, DescantShutdown *shutdown,
                                DescantPlayback *playback, DescantResults *results)
{
    DescantTimeline *self = g_object_new(DESCANT_TYPE_TIMELINE, nullptr);
    self->playback = g_object_ref(playback);
    self->scan = descant_song_scan_new(settings, results);
    descant_canvas_set_view(
        self->seek_bar, settings,
        &(DescantView){_("Timeline"), draw_position, draw_map, draw_pointer, self, false});
    descant_add_seek_input(self->seek_bar, playback);
    g_signal_connect_object(self->scan, "changed", G_CALLBACK(on_scan_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "source-changed", G_CALLBACK(start_scan), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "loop-changed", G_CALLBACK(update_controls), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "updated", G_CALLBACK(on_playback_updated), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(shutdown, "started", G_CALLBACK(descant_song_scan_stop), self->scan,
                            G_CONNECT_SWAPPED);
    start_scan(self);
    return GTK_WIDGET(self);
}
