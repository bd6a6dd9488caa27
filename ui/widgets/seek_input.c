#include "ui/widgets/seek_input.h"

#include "report/plot/timeline.h"

#define INPUT_KEY "descant-seek-input"

constexpr double min_loop_s = 0.2;
constexpr double handle_radius_px = 6;
constexpr double key_step_s = 5;
constexpr double loop_key_step_s = 0.5;

typedef struct {
    DescantCanvas *seek_bar;   /* (unowned): owns this struct */
    DescantPlayback *playback; /* (unowned) */
    double start_x;
    bool is_selecting; /* the drag selects a loop from @anchor_s to @pointer_s */
    bool moved;
    double anchor_s, pointer_s;
} SeekInput;

static SeekInput *get_input(DescantCanvas *seek_bar)
{
    return g_object_get_data(G_OBJECT(seek_bar), INPUT_KEY);
}

DescantAxes descant_seek_input_get_axes(DescantCanvas *seek_bar)
{
    const DescantStyle style = descant_canvas_get_style(seek_bar);
    return descant_compute_timeline_axes(
        &style, descant_canvas_get_area(seek_bar),
        descant_playback_get_status(get_input(seek_bar)->playback)->length_s);
}

DescantSpan descant_seek_input_get_loop(DescantCanvas *seek_bar)
{
    const SeekInput *input = get_input(seek_bar);
    if (input->is_selecting && input->moved)
        return (DescantSpan){MIN(input->anchor_s, input->pointer_s), MAX(input->anchor_s, input->pointer_s)};
    return descant_playback_get_loop(input->playback);
}

void descant_start_loop(DescantPlayback *playback, DescantSpan loop)
{
    const bool too_short = loop.end_s - loop.start_s < min_loop_s;
    const double position_s = descant_playback_get_status(playback)->position_s;
    descant_playback_set_loop(playback, too_short ? (DescantSpan){0, 0} : loop);
    if (!too_short && (position_s < loop.start_s || position_s >= loop.end_s))
        descant_playback_seek(playback, loop.start_s);
}

static double x_to_time_s(const SeekInput *input, double x)
{
    const DescantAxes axes = descant_seek_input_get_axes(input->seek_bar);
    return fmin(fmax(descant_axes_x_to_value(&axes, x), 0), axes.x.high);
}

/* Whether @x is within handle_radius_px of a loop boundary. @other_end_s: (out): the opposite boundary. */
static bool is_on_loop_handle(const SeekInput *input, double x, double *other_end_s)
{
    const DescantSpan loop = descant_playback_get_loop(input->playback);
    const DescantAxes axes = descant_seek_input_get_axes(input->seek_bar);
    const double start_distance_px = fabs(x - descant_axes_value_to_x(&axes, loop.start_s));
    const double end_distance_px = fabs(x - descant_axes_value_to_x(&axes, loop.end_s));
    *other_end_s = start_distance_px < end_distance_px ? loop.end_s : loop.start_s;
    return loop.end_s > loop.start_s && MIN(start_distance_px, end_distance_px) <= handle_radius_px;
}

static void on_drag_begin(GtkGesture *gesture, double x, double y [[maybe_unused]], SeekInput *input)
{
    const bool starts_selection =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture)) & GDK_SHIFT_MASK ||
        gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)) == GDK_BUTTON_SECONDARY;
    input->start_x = x;
    input->moved = false;
    input->is_selecting = is_on_loop_handle(input, x, &input->anchor_s) || starts_selection;
    if (starts_selection)
        input->anchor_s = x_to_time_s(input, x);
    if (!input->is_selecting)
        descant_playback_seek(input->playback, x_to_time_s(input, x));
}

static void on_drag_update(SeekInput *input, double offset_x)
{
    input->moved |= fabs(offset_x) > 2;
    input->pointer_s = x_to_time_s(input, input->start_x + offset_x);
    if (input->moved && !input->is_selecting)
        descant_playback_seek(input->playback, input->pointer_s);
    gtk_widget_queue_draw(GTK_WIDGET(input->seek_bar));
}

static void on_drag_end(SeekInput *input)
{
    if (input->is_selecting && input->moved)
        descant_start_loop(input->playback, descant_seek_input_get_loop(input->seek_bar));
    else if (input->is_selecting)
        descant_playback_seek(input->playback, x_to_time_s(input, input->start_x));
    input->is_selecting = false;
}

static void on_released(SeekInput *input, int press_count, double x)
{
    if (press_count == 2)
        gtk_widget_activate_action(GTK_WIDGET(input->seek_bar), "timeline.loop-at", "d",
                                   x_to_time_s(input, x));
}

static void on_pointer_moved(SeekInput *input, double x)
{
    double other_end_s;
    const bool is_resizing = input->is_selecting || is_on_loop_handle(input, x, &other_end_s);
    if (is_resizing != (gtk_widget_get_cursor(GTK_WIDGET(input->seek_bar)) != nullptr))
        gtk_widget_set_cursor_from_name(GTK_WIDGET(input->seek_bar), is_resizing ? "col-resize" : nullptr);
}

/* Moves the loop's end by @delta_s, or its start if @at_start. If there is no loop, creates one at the
 * position. */
static void resize_loop(const SeekInput *input, double delta_s, bool at_start)
{
    const DescantLiveStatus *status = descant_playback_get_status(input->playback);
    DescantSpan loop = descant_playback_get_loop(input->playback);
    if (loop.end_s <= loop.start_s) {
        loop = (DescantSpan){status->position_s, status->position_s};
        at_start = delta_s < 0;
    }
    *(at_start ? &loop.start_s : &loop.end_s) += delta_s;
    descant_start_loop(input->playback,
                       (DescantSpan){MAX(loop.start_s, 0), MIN(loop.end_s, status->length_s)});
}

static gboolean on_key_pressed(SeekInput *input, guint key, guint keycode [[maybe_unused]],
                               GdkModifierType modifiers)
{
    const DescantLiveStatus *status = descant_playback_get_status(input->playback);
    const int direction = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    if (direction && modifiers & GDK_SHIFT_MASK) {
        resize_loop(input, direction * loop_key_step_s, modifiers & GDK_CONTROL_MASK);
        return TRUE;
    }
    if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
        return FALSE;
    double position_s;
    if (direction)
        position_s = status->position_s + direction * fmin(key_step_s, status->length_s / 10);
    else if (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down)
        position_s = status->position_s + status->length_s / (key == GDK_KEY_Page_Up ? -10 : 10);
    else if (key == GDK_KEY_Home || key == GDK_KEY_End)
        position_s = key == GDK_KEY_Home ? 0 : status->length_s;
    else
        return FALSE;
    descant_playback_seek(input->playback, MAX(position_s, 0));
    return TRUE;
}

void descant_add_seek_input(DescantCanvas *seek_bar, DescantPlayback *playback)
{
    SeekInput *input = g_new(SeekInput, 1);
    *input = (SeekInput){.seek_bar = seek_bar, .playback = playback};
    g_object_set_data_full(G_OBJECT(seek_bar), INPUT_KEY, input, g_free);

    GtkGesture *drag = gtk_gesture_drag_new(), *click = gtk_gesture_click_new();
    GtkEventController *key_controller = gtk_event_controller_key_new(),
                       *motion = gtk_event_controller_motion_new();
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
    g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), input);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), input);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), input);
    g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), input);
    g_signal_connect_swapped(key_controller, "key-pressed", G_CALLBACK(on_key_pressed), input);
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_pointer_moved), input);
    GtkEventController *controllers[] = {GTK_EVENT_CONTROLLER(drag), GTK_EVENT_CONTROLLER(click),
                                         key_controller, motion};
    for (size_t i = 0; i < G_N_ELEMENTS(controllers); i++)
        gtk_widget_add_controller(GTK_WIDGET(seek_bar), controllers[i]);
}
