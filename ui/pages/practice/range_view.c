#include "ui/pages/practice/range_view.h"

#include <glib/gi18n.h>

#include "report/plot/practice_plot.h"
#include "ui/widgets/canvas.h"

/* Duration of silence after which the voice map is saved. */
constexpr int SAVE_DELAY_FRAMES = 150;
constexpr int REDRAW_INTERVAL_FRAMES = 25;
constexpr int MIN_RANGE_SEMITONES = 4;

typedef enum {
    FINDER_IDLE,
    FINDER_DESCENDING,
    FINDER_ASCENDING,
} FinderState;

struct _DescantRangeView {
    GtkBox parent_instance;
    DescantServices services;
    DescantLibrary *library;
    char *singer_id; /* (nullable): the owner of the voice map */
    DescantVoiceMap map;
    bool map_is_unreadable; /* the stored map failed to parse and must not be overwritten */
    guint unsaved_frame_count, silent_frame_count;
    DescantAnalysisFrame current_frame;
    FinderState finder_state;
    DescantRangeFinder finder;
    bool updating;

    GtkLabel *title, *instructions;
    GtkButton *advance_button;
    GtkWidget *limits;
    GtkSpinButton *low_spin_button, *high_spin_button;
    DescantCanvas *chart;
};

G_DEFINE_FINAL_TYPE(DescantRangeView, descant_range_view, GTK_TYPE_BOX)

static DescantVoiceRange get_range(DescantRangeView *self)
{
    const DescantSinger *singer = descant_library_get_singer(self->library);
    return self->finder_state == FINDER_IDLE ? (DescantVoiceRange){singer->low_midi, singer->high_midi}
                                             : DESCANT_RANGE_UNKNOWN;
}

/* In tuned MIDI numbers, rounded to semitones. */
static DescantVoiceRange get_measured_range(DescantRangeView *self)
{
    const DescantNotation notation = descant_settings_get_notation(self->services.settings);
    const DescantVoiceRange measured_range = descant_range_finder_get_full_range(&self->finder);
    return (DescantVoiceRange){
        (float)round(descant_sounding_to_tuned_midi(&notation, measured_range.low_midi)),
        (float)round(descant_sounding_to_tuned_midi(&notation, measured_range.high_midi))};
}

static DescantNoteName format_note_name(DescantRangeView *self, double midi)
{
    const DescantNotation notation = descant_settings_get_notation(self->services.settings);
    return descant_format_absolute_note_name(&notation, (int)lround(midi));
}

/* Returns: (transfer full) */
static char *format_title(DescantRangeView *self)
{
    const DescantVoiceRange range =
        self->finder_state == FINDER_IDLE ? get_range(self) : get_measured_range(self);
    if (isnan(range.low_midi))
        return g_strdup(self->finder_state == FINDER_IDLE ? _("Your range") : _("Sing an easy note"));
    if (self->finder_state == FINDER_IDLE)
        return g_strdup_printf(_("Comfortable from %s to %s"), format_note_name(self, range.low_midi).text,
                               format_note_name(self, range.high_midi).text);
    return self->finder_state == FINDER_DESCENDING
               ? g_strdup_printf(_("↓ Down to %s"), format_note_name(self, range.low_midi).text)
               : g_strdup_printf(_("↑ Up to %s"), format_note_name(self, range.high_midi).text);
}

static void update_title(DescantRangeView *self)
{
    g_autofree char *title = format_title(self);
    if (!g_str_equal(title, gtk_label_get_text(self->title)))
        gtk_label_set_text(self->title, title);
    descant_canvas_set_accessible_value(self->chart, title);
    descant_canvas_invalidate_background(self->chart);
}

static void update_widgets(DescantRangeView *self)
{
    const DescantVoiceRange range = get_range(self);
    const bool has_range = !isnan(range.low_midi);
    const char *const instructions[] = {
        _("Exercises are set in keys that suit your range, and a warm-up stops climbing at its top."),
        _("On “ah”, go down step by step, a second on each note, for as long as it is easy."),
        _("Now go up step by step, a second on each note, for as long as it is easy."),
    };
    const char *const button_labels[] = {has_range ? _("_Find It Again") : _("_Find My Range"),
                                         _("That Is My _Lowest"), _("That Is My _Highest")};
    gtk_label_set_text(self->instructions, instructions[self->finder_state]);
    gtk_button_set_label(self->advance_button, button_labels[self->finder_state]);
    gtk_widget_set_visible(self->limits, has_range);
    if (has_range) {
        self->updating = true;
        gtk_spin_button_set_range(self->low_spin_button, DESCANT_MIN_MIDI,
                                  range.high_midi - MIN_RANGE_SEMITONES);
        gtk_spin_button_set_range(self->high_spin_button, range.low_midi + MIN_RANGE_SEMITONES,
                                  DESCANT_MAX_MIDI);
        gtk_spin_button_set_value(self->low_spin_button, range.low_midi);
        gtk_spin_button_set_value(self->high_spin_button, range.high_midi);
        self->updating = false;
    }
    update_title(self);
}

static void save_map(DescantRangeView *self)
{
    if (self->unsaved_frame_count == 0 || self->map_is_unreadable)
        return;
    g_autoptr(JsonObject) object = descant_voice_map_to_json(&self->map);
    descant_library_set_voice_map(self->library, object);
    self->unsaved_frame_count = 0;
}

void descant_range_view_add_frame(DescantRangeView *self, const DescantAnalysisFrame *frame)
{
    g_return_if_fail(DESCANT_IS_RANGE_VIEW(self) && frame != nullptr);
    const bool was_added = descant_voice_map_add_frame(&self->map, frame);
    self->unsaved_frame_count += was_added;
    self->silent_frame_count = was_added ? 0 : self->silent_frame_count + 1;
    if (self->silent_frame_count == SAVE_DELAY_FRAMES)
        save_map(self);
    if (self->finder_state != FINDER_IDLE)
        descant_range_finder_add_frame(&self->finder, frame);
    if (frame->index % REDRAW_INTERVAL_FRAMES == 0 && self->silent_frame_count <= REDRAW_INTERVAL_FRAMES)
        update_title(self);
}

static void save_range(DescantRangeView *self)
{
    const DescantVoiceRange measured_range = get_measured_range(self),
                            range = descant_range_compute_comfortable(measured_range);
    if (isnan(range.low_midi)) {
        descant_messages_show_toast(self->services.messages,
                                    _("Too few notes were heard to tell your range."));
        return;
    }
    DescantResult result = {
        .exercise = "range", .exercise_title = _("Range finder"), .metrics = DESCANT_TAKE_METRICS_NONE};
    result.metrics.low_midi = measured_range.low_midi;
    result.metrics.high_midi = measured_range.high_midi;
    descant_profile_add_result(self->services.profile, &result, nullptr);
    descant_library_set_range(self->library, range.low_midi, range.high_midi);
}

void descant_range_view_advance_finder(DescantRangeView *self)
{
    g_return_if_fail(DESCANT_IS_RANGE_VIEW(self));
    self->finder_state = self->finder_state == FINDER_ASCENDING ? FINDER_IDLE : self->finder_state + 1;
    if (self->finder_state == FINDER_DESCENDING) {
        self->finder = (DescantRangeFinder){};
        descant_playback_start_capture(self->services.playback);
    } else if (self->finder_state == FINDER_IDLE) {
        save_range(self);
    }
    update_widgets(self);
}

void descant_range_view_cancel_finder(DescantRangeView *self)
{
    g_return_if_fail(DESCANT_IS_RANGE_VIEW(self));
    self->finder_state = FINDER_IDLE;
    update_widgets(self);
}

static void on_singer_changed(DescantRangeView *self)
{
    const char *id = descant_library_get_singer(self->library)->id;
    if (g_strcmp0(id, self->singer_id) != 0) {
        JsonObject *stored_map = descant_library_get_voice_map(self->library);
        g_free(self->singer_id);
        self->singer_id = g_strdup(id);
        self->map = (DescantVoiceMap){};
        self->map_is_unreadable = stored_map && !descant_voice_map_from_json(&self->map, stored_map, nullptr);
        self->unsaved_frame_count = 0;
        self->finder_state = FINDER_IDLE;
    }
    update_widgets(self);
}

static void on_limit_changed(DescantRangeView *self)
{
    if (!self->updating)
        descant_library_set_range(self->library, (float)gtk_spin_button_get_value(self->low_spin_button),
                                  (float)gtk_spin_button_get_value(self->high_spin_button));
}

static gboolean on_limit_output(DescantRangeView *self, GtkSpinButton *limit)
{
    gtk_editable_set_text(GTK_EDITABLE(limit), format_note_name(self, gtk_spin_button_get_value(limit)).text);
    return TRUE;
}

/* Matches the displayed note names first, because German names denote different pitches in English. */
static int on_limit_input(DescantRangeView *self, double *value, GtkSpinButton *limit)
{
    const char *text = gtk_editable_get_text(GTK_EDITABLE(limit));
    int midi = DESCANT_MIN_MIDI;
    while (midi <= DESCANT_MAX_MIDI && !g_str_equal(text, format_note_name(self, midi).text))
        midi++;
    *value =
        midi <= DESCANT_MAX_MIDI || descant_parse_note(text, &midi) ? midi : gtk_spin_button_get_value(limit);
    return TRUE;
}

static void on_frame(DescantRangeView *self, const DescantAnalysisFrame *frame)
{
    const bool from_microphone =
        descant_playback_get_source(self->services.playback) == DESCANT_PLAYBACK_SOURCE_MICROPHONE;
    if (self->current_frame.center_hz > 0 || (from_microphone && frame->center_hz > 0))
        gtk_widget_queue_draw(GTK_WIDGET(self->chart));
    self->current_frame = from_microphone ? *frame : (DescantAnalysisFrame){};
}

static void draw_map(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    DescantRangeView *self = data;
    descant_plot_voice_map(cr, style, area, &self->map, get_range(self));
}

static void draw_cursor(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    DescantRangeView *self = data;
    descant_plot_voice_map_cursor(cr, style, area, &self->map, get_range(self), &self->current_frame);
}

static void descant_range_view_finalize(GObject *object)
{
    DescantRangeView *self = DESCANT_RANGE_VIEW(object);
    g_free(self->singer_id);
    descant_services_clear(&self->services);
    G_OBJECT_CLASS(descant_range_view_parent_class)->finalize(object);
}

static void descant_range_view_class_init(DescantRangeViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_range_view_finalize;
    g_type_ensure(DESCANT_TYPE_CANVAS);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/range_view.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantRangeView, title);
    gtk_widget_class_bind_template_child(widget_class, DescantRangeView, instructions);
    gtk_widget_class_bind_template_child(widget_class, DescantRangeView, advance_button);
    gtk_widget_class_bind_template_child(widget_class, DescantRangeView, limits);
    gtk_widget_class_bind_template_child(widget_class, DescantRangeView, low_spin_button);
    gtk_widget_class_bind_template_child(widget_class, DescantRangeView, high_spin_button);
    gtk_widget_class_bind_template_child(widget_class, DescantRangeView, chart);
}

static void descant_range_view_init(DescantRangeView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

DescantRangeView *descant_range_view_new(const DescantServices *services)
{
    DescantRangeView *self = g_object_new(DESCANT_TYPE_RANGE_VIEW, nullptr);
    self->services = descant_services_copy(services);
    self->library = descant_profile_get_library(services->profile);
    descant_canvas_set_view(self->chart, services->settings,
                            &(DescantView){.name = _("Pitch and level"),
                                           .draw = draw_cursor,
                                           .background = draw_map,
                                           .data = self,
                                           .presentable = true});
    GtkSpinButton *const limits[] = {self->low_spin_button, self->high_spin_button};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_signal_connect_object(limits[i], "output", G_CALLBACK(on_limit_output), self, G_CONNECT_SWAPPED);
        g_signal_connect_object(limits[i], "input", G_CALLBACK(on_limit_input), self, G_CONNECT_SWAPPED);
        g_signal_connect_object(limits[i], "value-changed", G_CALLBACK(on_limit_changed), self,
                                G_CONNECT_SWAPPED);
    }
    g_signal_connect_object(self->library, "singer-changed", G_CALLBACK(on_singer_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(services->results, "frame", G_CALLBACK(on_frame), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(services->settings, "notation-changed", G_CALLBACK(update_widgets), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(services->shutdown, "started", G_CALLBACK(save_map), self, G_CONNECT_SWAPPED);
    g_signal_connect(self, "unmap", G_CALLBACK(descant_range_view_cancel_finder), nullptr);
    on_singer_changed(self);
    return self;
}
