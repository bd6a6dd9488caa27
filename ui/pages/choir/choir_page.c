#include "ui/pages/choir/choir_page.h"

#include <glib/gi18n.h>

#include "config.h"
#include "practice/cue.h"
#include "ui/pages/choir/choir_summary.h"
#include "ui/pages/choir/choir_views.h"
#include "ui/widgets/shortcuts.h"

#define DESCANT_TYPE_CHOIR_PAGE (descant_choir_page_get_type())
G_DECLARE_FINAL_TYPE(DescantChoirPage, descant_choir_page, DESCANT, CHOIR_PAGE, AdwBin)

struct _DescantChoirPage {
    AdwBin parent_instance;
    DescantServices services;
    DescantChoirModel *model;
    GSettings *page_settings;
    DescantChoirViews views;
    DescantCanvas *drift_canvas, *chord_canvas, *blend_canvas;
    DescantChoirSummary *summary;
    AdwFlap *flap;
    AdwSplitButton *cue_button;
    GtkDropDown *note_dropdown;
    GtkWidget *restart_button, *end_button;
};

G_DEFINE_FINAL_TYPE(DescantChoirPage, descant_choir_page, ADW_TYPE_BIN)

/* Values match the enum in the GSettings schema. */
typedef enum {
    START_NOTE,
    START_MAJOR,
    START_MINOR,
} StartChord;

static const DescantShortcut shortcuts[] = {
    {"g", "choir.play-cue", N_("Give the starting note or chord")},
    {"n", "choir.restart", N_("Start a new run-through")},
    {"e", "choir.toggle-ended", N_("End or resume the rehearsal")},
    {"space|m", "choir.add-bookmark", N_("Mark a spot to return to")},
    {"j", "choir-settings.just-tuning", N_("Measure chords in just or in equal tuning")},
    {"s", "choir.toggle-summary", N_("Show or hide the summary")},
    {"Escape", "choir.stop", N_("Stop playing a passage")},
};

/* Plays the starting note or chord. A chord is arpeggiated from the bass up and then sustained. */
static void on_play_cue_action(GtkWidget *widget, const char *action [[maybe_unused]],
                               GVariant *parameter [[maybe_unused]])
{
    DescantChoirPage *self = DESCANT_CHOIR_PAGE(widget);
    const StartChord kind = g_settings_get_enum(self->page_settings, "starting-chord");
    const DescantNotation notation = descant_settings_get_notation(self->services.settings);
    const int pitch_class = (int)g_settings_get_uint(self->page_settings, "starting-note");
    const int bass_midi = 43 + descant_semitones_to_pitch_class(pitch_class - 43);
    const int chord_midi[] = {bass_midi, bass_midi + 7, bass_midi + (kind == START_MINOR ? 15 : 16),
                              bass_midi + 24};
    const size_t tone_count = kind == START_NOTE ? 1 : G_N_ELEMENTS(chord_midi);
    constexpr double onset_interval_s = 0.4;
    constexpr double sustain_s = 1.6;
    DescantTone tones[G_N_ELEMENTS(chord_midi)];
    for (size_t i = 0; i < tone_count; i++) {
        const double midi = descant_hz_to_midi(
            descant_tuned_midi_to_hz(&notation, kind == START_NOTE ? 60 + pitch_class : chord_midi[i]));
        tones[i] = (DescantTone){DESCANT_TONE_PIANO, onset_interval_s * (double)i,
                                 sustain_s + onset_interval_s * (double)(tone_count - 1 - i), midi, midi};
    }
    descant_live_play_cue(descant_playback_get_engine(self->services.playback),
                          descant_cue_new(tones, tone_count));
    descant_choir_model_start_run_through(self->model, true);
}

static void on_restart_action(GtkWidget *widget, const char *action [[maybe_unused]],
                              GVariant *parameter [[maybe_unused]])
{
    descant_choir_model_start_run_through(DESCANT_CHOIR_PAGE(widget)->model, false);
}

static void on_toggle_ended_action(GtkWidget *widget, const char *action [[maybe_unused]],
                                   GVariant *parameter [[maybe_unused]])
{
    DescantChoirModel *model = DESCANT_CHOIR_PAGE(widget)->model;
    descant_choir_model_set_ended(model, !descant_choir_model_is_ended(model));
}

static void on_bookmark_action(GtkWidget *widget, const char *action [[maybe_unused]],
                               GVariant *parameter [[maybe_unused]])
{
    DescantChoirPage *self = DESCANT_CHOIR_PAGE(widget);
    if (!descant_choir_model_add_bookmark(self->model)) {
        descant_messages_show_toast(self->services.messages, _("There is nothing to mark yet"));
    } else if (!adw_flap_get_reveal_flap(self->flap)) {
        descant_messages_show_toast(
            self->services.messages, _("Marked %s"),
            descant_format_time_label(descant_choir_model_get_position_s(self->model)).text);
    }
}

static void on_stop_action(GtkWidget *widget, const char *action [[maybe_unused]],
                           GVariant *parameter [[maybe_unused]])
{
    DescantChoirPage *self = DESCANT_CHOIR_PAGE(widget);
    const DescantSpan loop = descant_playback_get_loop(self->services.playback);
    descant_live_play_cue(descant_playback_get_engine(self->services.playback), nullptr);
    if (loop.end_s > loop.start_s) {
        descant_playback_set_loop(self->services.playback, (DescantSpan){0, 0});
        descant_playback_set_paused(self->services.playback, true);
    }
}

/* While the action is disabled, Escape propagates to the summary and the presentation view. */
static void update_stop_action(DescantChoirPage *self)
{
    const DescantSpan loop = descant_playback_get_loop(self->services.playback);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "choir.stop",
                                  descant_playback_get_status(self->services.playback)->cue_playing ||
                                      loop.end_s > loop.start_s);
}

static void on_toggle_summary_action(GtkWidget *widget, const char *action [[maybe_unused]],
                                     GVariant *parameter [[maybe_unused]])
{
    AdwFlap *flap = DESCANT_CHOIR_PAGE(widget)->flap;
    adw_flap_set_reveal_flap(flap, !adw_flap_get_reveal_flap(flap));
}

static void on_position_changed(DescantChoirPage *self)
{
    descant_choir_views_update(&self->views, false);
}

static void on_summary_changed(DescantChoirPage *self)
{
    const bool is_live = !descant_choir_model_has_file_source(self->model);
    const bool is_ended = is_live && descant_choir_model_is_ended(self->model);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "choir.play-cue", is_live && !is_ended);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "choir.restart", is_live && !is_ended);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "choir.add-bookmark", !is_ended);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "choir.toggle-ended", is_live);
    gtk_widget_set_visible(GTK_WIDGET(self->cue_button), is_live);
    gtk_widget_set_visible(self->restart_button, is_live);
    gtk_widget_set_visible(self->end_button, is_live);
    gtk_button_set_label(GTK_BUTTON(self->end_button), is_ended ? _("Resume") : _("End Rehearsal"));
    gtk_widget_set_tooltip_text(self->end_button, is_ended ? _("Listen to the choir again (E)")
                                                           : _("Stop listening and keep the summary (E)"));
    (is_ended ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(self->end_button, "suggested-action");
    descant_choir_summary_update(self->summary, self->services.settings, self->model,
                                 self->views.temperament);
    descant_choir_views_update(&self->views, true);
}

static DescantNoteName get_starting_note_name(DescantChoirPage *self, int pitch_class)
{
    DescantNotation notation = descant_settings_get_notation(self->services.settings);
    notation.tonic = pitch_class;
    return descant_format_key_name(&notation);
}

static void on_settings_changed(DescantChoirPage *self)
{
    /* Translators: %s is a note, such as B♭. */
    const char *const labels[] = {_("Give %s"), _("Give %s Major"), _("Give %s Minor")};
    const int pitch_class = (int)g_settings_get_uint(self->page_settings, "starting-note");
    g_autofree char *label =
        g_strdup_printf(labels[g_settings_get_enum(self->page_settings, "starting-chord")],
                        get_starting_note_name(self, pitch_class).text);
    adw_split_button_set_label(self->cue_button, label);
    self->views.temperament = g_settings_get_boolean(self->page_settings, "just-tuning")
                                  ? DESCANT_TEMPERAMENT_JUST
                                  : DESCANT_TEMPERAMENT_EQUAL;
    on_summary_changed(self);
}

/* Unbinds the setting first, because replacing the model changes the selection. */
static void update_note_list(DescantChoirPage *self)
{
    g_settings_unbind(self->note_dropdown, "selected");
    g_autoptr(GtkStringList) names = gtk_string_list_new(nullptr);
    for (int pitch_class = 0; pitch_class < 12; pitch_class++)
        gtk_string_list_append(names, get_starting_note_name(self, pitch_class).text);
    gtk_drop_down_set_model(self->note_dropdown, G_LIST_MODEL(names));
    g_settings_bind(self->page_settings, "starting-note", self->note_dropdown, "selected",
                    G_SETTINGS_BIND_DEFAULT);
    on_settings_changed(self);
}

static void on_mapping_changed(DescantChoirPage *self)
{
    descant_choir_model_set_active(self->model, gtk_widget_get_mapped(GTK_WIDGET(self)));
}

static void descant_choir_page_dispose(GObject *object)
{
    DescantChoirPage *self = DESCANT_CHOIR_PAGE(object);
    g_clear_object(&self->model);
    g_clear_object(&self->page_settings);
    G_OBJECT_CLASS(descant_choir_page_parent_class)->dispose(object);
    descant_services_clear(&self->services);
}

static void descant_choir_page_class_init(DescantChoirPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_choir_page_dispose;
    g_type_ensure(DESCANT_TYPE_CANVAS);
    g_type_ensure(DESCANT_TYPE_CHOIR_SUMMARY);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/choir_page.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantChoirPage, drift_canvas);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirPage, chord_canvas);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirPage, blend_canvas);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirPage, summary);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirPage, flap);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirPage, cue_button);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirPage, note_dropdown);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirPage, restart_button);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirPage, end_button);
    gtk_widget_class_install_action(widget_class, "choir.toggle-ended", nullptr, on_toggle_ended_action);
    gtk_widget_class_install_action(widget_class, "choir.play-cue", nullptr, on_play_cue_action);
    gtk_widget_class_install_action(widget_class, "choir.restart", nullptr, on_restart_action);
    gtk_widget_class_install_action(widget_class, "choir.add-bookmark", nullptr, on_bookmark_action);
    gtk_widget_class_install_action(widget_class, "choir.stop", nullptr, on_stop_action);
    gtk_widget_class_install_action(widget_class, "choir.toggle-summary", nullptr, on_toggle_summary_action);
}

static void descant_choir_page_init(DescantChoirPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    descant_add_shortcuts(GTK_WIDGET(self), N_("Choir"), shortcuts, G_N_ELEMENTS(shortcuts));
    self->page_settings = g_settings_new(DESCANT_APP_ID ".Choir");
    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    for (const char *const *key = (const char *const[]){"just-tuning", "starting-chord", nullptr}; *key;
         key++) {
        g_autoptr(GAction) action = g_settings_create_action(self->page_settings, *key);
        g_action_map_add_action(G_ACTION_MAP(actions), action);
    }
    gtk_widget_insert_action_group(GTK_WIDGET(self), "choir-settings", G_ACTION_GROUP(actions));
}

GtkWidget *descant_choir_page_new(const DescantServices *services)
{
    DescantChoirPage *self = g_object_new(DESCANT_TYPE_CHOIR_PAGE, nullptr);
    self->services = descant_services_copy(services);
    self->model = descant_choir_model_new(services->settings, services->messages, services->playback,
                                          services->results);
    self->views = (DescantChoirViews){.settings = services->settings,
                                      .playback = services->playback,
                                      .model = self->model,
                                      .drift = self->drift_canvas,
                                      .chord = self->chord_canvas,
                                      .blend = self->blend_canvas};
    descant_choir_views_attach(&self->views);
    update_note_list(self);
    g_signal_connect_object(self->model, "position-changed", G_CALLBACK(on_position_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->model, "summary-changed", G_CALLBACK(on_summary_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->page_settings, "changed", G_CALLBACK(on_settings_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(services->settings, "notation-changed", G_CALLBACK(update_note_list), self,
                            G_CONNECT_SWAPPED);
    update_stop_action(self);
    g_signal_connect_object(services->playback, "status-changed", G_CALLBACK(update_stop_action), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(services->playback, "loop-changed", G_CALLBACK(update_stop_action), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(on_mapping_changed), nullptr);
    g_signal_connect_after(self, "unmap", G_CALLBACK(on_mapping_changed), nullptr);
    return GTK_WIDGET(self);
}
