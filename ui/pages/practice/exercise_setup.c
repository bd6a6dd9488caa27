#include "ui/pages/practice/exercise_setup.h"

#include <glib/gi18n.h>

#include "practice/cue.h"
#include "report/plot/practice_plot.h"
#include "ui/widgets/canvas.h"

constexpr int SING_BACK_ATTEMPTS = 5;

struct _DescantExerciseSetup {
    GtkBox parent_instance;
    DescantSettings *settings;
    DescantPlayback *playback;
    const DescantExercise *exercise; /* (nullable) */
    DescantVoiceRange range;
    bool tonic_is_default; /* the singer's range is unknown and no key was selected */
    bool updating, is_drone_playing;

    GtkLabel *title, *instructions, *summary;
    GtkWidget *warning_label, *melody_controls, *melody_switches, *attempts_box;
    DescantCanvas *preview;
    GtkDropDown *key;
    GtkStringList *key_names;
    GtkAdjustment *octave, *tempo, *attempt_count;
    GtkCheckButton *ascend_button, *drone, *headphones;
};

G_DEFINE_FINAL_TYPE(DescantExerciseSetup, descant_exercise_setup, GTK_TYPE_BOX)

static int get_selected_tonic(DescantExerciseSetup *self)
{
    return 12 * ((int)gtk_adjustment_get_value(self->octave) + 1) +
           (int)gtk_drop_down_get_selected(self->key);
}

static void set_tonic(DescantExerciseSetup *self, int tonic_midi)
{
    const int octave = tonic_midi / 12 - 1;
    self->updating = true;
    gtk_drop_down_set_selected(self->key, (guint)descant_semitones_to_pitch_class(tonic_midi));
    gtk_adjustment_set_value(self->octave, octave);
    self->updating = false;
}

DescantRunnerOptions descant_exercise_setup_get_options(DescantExerciseSetup *self)
{
    g_return_val_if_fail(DESCANT_IS_EXERCISE_SETUP(self), (DescantRunnerOptions){});
    const DescantExercise *exercise = self->exercise;
    const int tonic_midi = exercise->samples ? exercise->tonic_midi : get_selected_tonic(self);
    const bool ascends = gtk_check_button_get_active(self->ascend_button);
    return (DescantRunnerOptions){
        .tonic_midi = tonic_midi,
        .tempo_bpm = gtk_adjustment_get_value(self->tempo),
        .attempt_count = ascends ? descant_range_count_keys(self->range, exercise, tonic_midi)
                                 : (guint)gtk_adjustment_get_value(self->attempt_count),
        .transposes_up = ascends,
        .sing_along = descant_settings_get_headphones(self->settings),
        .drone = gtk_check_button_get_active(self->drone),
        .calibrate_tonic = self->tonic_is_default && exercise->kind == DESCANT_EXERCISE_MATCH,
        .notation = descant_settings_get_notation(self->settings),
    };
}

/* On loudspeakers a drone alters the analyzed input, so it plays only while this widget is mapped. */
static void update_drone(DescantExerciseSetup *self)
{
    const bool is_drone_allowed = gtk_widget_get_mapped(GTK_WIDGET(self)) ||
                                  (self->is_drone_playing && descant_settings_get_headphones(self->settings));
    const bool should_play = self->exercise && gtk_check_button_get_active(self->drone) && is_drone_allowed;
    const DescantNotation notation = descant_settings_get_notation(self->settings);
    const double midi = descant_hz_to_midi(descant_tuned_midi_to_hz(&notation, get_selected_tonic(self)));
    if (should_play || self->is_drone_playing)
        descant_live_play_cue(descant_playback_get_engine(self->playback),
                              should_play ? descant_cue_new_drone(midi) : nullptr);
    self->is_drone_playing = should_play;
}

static void on_unmap(DescantExerciseSetup *self)
{
    if (!descant_settings_get_headphones(self->settings))
        update_drone(self);
}

/* Returns: (transfer full) */
static char *format_summary(DescantExerciseSetup *self, const DescantRunnerOptions *options)
{
    int low_midi, high_midi;
    descant_exercise_get_pitch_range(self->exercise, &low_midi, &high_midi);
    low_midi += options->tonic_midi;
    high_midi += options->tonic_midi + (options->transposes_up ? (int)options->attempt_count - 1 : 0);
    const DescantNoteName low_name = descant_format_absolute_note_name(&options->notation, low_midi);
    const DescantNoteName high_name = descant_format_absolute_note_name(&options->notation, high_midi);
    if (options->calibrate_tonic)
        return g_strdup(_("You sing any easy note first, so that this one suits your voice."));
    if (options->transposes_up && isnan(self->range.high_midi))
        return g_strdup_printf(_("Climbs from %s to %s. Find your range, and it will stop where that does."),
                               low_name.text, high_name.text);
    if (low_midi < self->range.low_midi || high_midi > self->range.high_midi)
        return g_strdup_printf(_("%s to %s goes outside your comfortable range."), low_name.text,
                               high_name.text);
    if (options->transposes_up)
        return g_strdup_printf(_("Climbs from %s to %s, where your comfortable range ends."), low_name.text,
                               high_name.text);
    return low_midi == high_midi
               ? g_strdup_printf(_("On %s, or in any octave that suits you."), low_name.text)
               : g_strdup_printf(_("%s to %s, or in any octave that suits you."), low_name.text,
                                 high_name.text);
}

static void update_summary(DescantExerciseSetup *self)
{
    if (!self->exercise || self->updating)
        return;
    set_tonic(self, descant_range_clamp_tonic(self->exercise, get_selected_tonic(self)));
    const DescantRunnerOptions options = descant_exercise_setup_get_options(self);
    g_autofree char *summary = format_summary(self, &options);
    gtk_label_set_text(self->summary, summary);
    gtk_widget_set_sensitive(self->attempts_box, !options.transposes_up);
    descant_canvas_set_accessible_value(self->preview, summary);
    gtk_widget_queue_draw(GTK_WIDGET(self->preview));
}

static void on_key_changed(DescantExerciseSetup *self)
{
    if (self->updating)
        return;
    self->tonic_is_default = false;
    update_summary(self);
    update_drone(self);
}

static void on_audio_options_changed(DescantExerciseSetup *self)
{
    update_summary(self);
    update_drone(self);
}

static void update_key_names(DescantExerciseSetup *self)
{
    const guint selected = gtk_drop_down_get_selected(self->key);
    DescantNotation notation = descant_settings_get_notation(self->settings);
    self->updating = true;
    gtk_string_list_splice(self->key_names, 0, g_list_model_get_n_items(G_LIST_MODEL(self->key_names)),
                           nullptr);
    for (notation.tonic = 0; notation.tonic < 12; notation.tonic++)
        gtk_string_list_append(self->key_names, descant_format_key_name(&notation).text);
    gtk_drop_down_set_selected(self->key, selected < 12 ? selected : 0);
    self->updating = false;
    update_summary(self);
}

void descant_exercise_setup_set_exercise(DescantExerciseSetup *self, const DescantExercise *exercise,
                                         DescantVoiceRange range, float comfortable_midi)
{
    g_return_if_fail(DESCANT_IS_EXERCISE_SETUP(self));
    self->exercise = nullptr;
    if (exercise) {
        gtk_label_set_text(self->title, exercise->title);
        gtk_label_set_text(self->instructions, exercise->instructions ? exercise->instructions : "");
        gtk_widget_set_visible(self->melody_controls, !exercise->samples);
        gtk_widget_set_visible(self->melody_switches, !exercise->samples);
        gtk_adjustment_set_value(self->tempo, exercise->tempo_bpm);
        gtk_adjustment_set_value(self->attempt_count, exercise->samples ? SING_BACK_ATTEMPTS : 1);
        gtk_check_button_set_active(self->ascend_button, exercise->transposes_up);
        set_tonic(self,
                  descant_range_choose_tonic(range, comfortable_midi, exercise, exercise->transposes_up));
        self->tonic_is_default =
            isnan(range.low_midi) && isnan(comfortable_midi) && exercise->tonic_midi == 0;
    }
    if (!exercise || exercise->samples)
        gtk_check_button_set_active(self->drone, FALSE);
    self->exercise = exercise;
    self->range = range;
    on_audio_options_changed(self);
}

static void draw_preview(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    DescantExerciseSetup *self = data;
    if (self->exercise)
        descant_plot_exercise(cr, style, area, self->exercise,
                              descant_exercise_setup_get_options(self).tonic_midi);
}

static void descant_exercise_setup_finalize(GObject *object)
{
    g_object_unref(DESCANT_EXERCISE_SETUP(object)->playback);
    g_object_unref(DESCANT_EXERCISE_SETUP(object)->settings);
    G_OBJECT_CLASS(descant_exercise_setup_parent_class)->finalize(object);
}

static void descant_exercise_setup_class_init(DescantExerciseSetupClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_exercise_setup_finalize;
    g_type_ensure(DESCANT_TYPE_CANVAS);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/exercise_setup.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, title);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, instructions);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, summary);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, warning_label);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, melody_controls);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, melody_switches);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, attempts_box);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, preview);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, key);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, key_names);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, octave);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, tempo);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, attempt_count);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, ascend_button);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, drone);
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseSetup, headphones);
}

static void descant_exercise_setup_init(DescantExerciseSetup *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

DescantExerciseSetup *descant_exercise_setup_new(DescantSettings *settings, DescantPlayback *playback,
                                                 GSettings *page_settings)
{
    DescantExerciseSetup *self = g_object_new(DESCANT_TYPE_EXERCISE_SETUP, nullptr);
    self->settings = g_object_ref(settings);
    self->playback = g_object_ref(playback);
    update_key_names(self);
    descant_canvas_set_view(
        self->preview, settings,
        &(DescantView){.name = _("Exercise"), .draw = draw_preview, .data = self, .presentable = true});
    g_settings_bind(descant_settings_get_gsettings(settings), "headphones", self->headphones, "active",
                    G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(page_settings, "has-practised", self->warning_label, "visible",
                    G_SETTINGS_BIND_GET | G_SETTINGS_BIND_INVERT_BOOLEAN);
    g_signal_connect_object(descant_settings_get_gsettings(settings), "changed::headphones",
                            G_CALLBACK(on_audio_options_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(settings, "notation-changed", G_CALLBACK(update_key_names), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->key, "notify::selected", G_CALLBACK(on_key_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->octave, "value-changed", G_CALLBACK(on_key_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->ascend_button, "toggled", G_CALLBACK(update_summary), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->drone, "toggled", G_CALLBACK(on_audio_options_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(update_drone), nullptr);
    g_signal_connect_after(self, "unmap", G_CALLBACK(on_unmap), nullptr);
    return self;
}
