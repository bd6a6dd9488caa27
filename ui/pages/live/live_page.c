#include "ui/pages/live/live_page.h"

#include <glib/gi18n.h>

#include "ui/pages/live/panels.h"
#include "ui/widgets/shortcuts.h"

#define DESCANT_TYPE_LIVE_PAGE (descant_live_page_get_type())
G_DECLARE_FINAL_TYPE(DescantLivePage, descant_live_page, DESCANT, LIVE_PAGE, GtkWidget)

struct _DescantLivePage {
    GtkWidget parent_instance;
    DescantServices services;
    DescantMonitor *monitor;
    GSimpleActionGroup *actions;
    GtkWidget *card_column;
    GtkWidget *cards, *plots, *details;
};

G_DEFINE_FINAL_TYPE(DescantLivePage, descant_live_page, GTK_TYPE_WIDGET)

static const DescantShortcut shortcuts[] = {
    {"space", "live.frozen", N_("Freeze the view")},
    {"1", "live.select-card(0)", N_("Explain the Singer score")},
    {"2", "live.select-card(1)", N_("Explain the Voice score")},
    {"3", "live.select-card(2)", N_("Explain the Scale score")},
    {"4", "live.select-card(3)", N_("Explain your own model")},
    {"k", "live.detect-tonic", N_("Take the key from a sung do")},
    {"s", "live.toggle-frequency-view", N_("Spectrum or spectrogram")},
    {"d", "live.show-details", N_("Measures and vowel chart")},
    {"p", "live.pin-reference", N_("Pin or unpin a reference")},
    {"<Shift>Left|<Shift>Right", nullptr, N_("Read values off the focused plot")},
};

static void on_select_card_action(GSimpleAction *action [[maybe_unused]], GVariant *parameter, void *data)
{
    DescantLivePage *self = data;
    const DescantPredictionDisplay *selected = descant_monitor_get_selected_prediction(self->monitor);
    const int kind = g_variant_get_int32(parameter);
    g_object_set(self->monitor, "selected-kind",
                 selected && (int)selected->kind == kind ? DESCANT_NO_CARD : kind, nullptr);
}

static void on_detect_tonic_action(GSimpleAction *action [[maybe_unused]],
                                   GVariant *parameter [[maybe_unused]], void *self)
{
    descant_card_column_toggle_tonic_detection(DESCANT_LIVE_PAGE(self)->card_column);
}

static void on_toggle_frequency_view_action(GSimpleAction *action [[maybe_unused]],
                                            GVariant *parameter [[maybe_unused]], void *self)
{
    GSettings *gsettings = descant_settings_get_gsettings(DESCANT_LIVE_PAGE(self)->services.settings);
    g_autofree char *view = g_settings_get_string(gsettings, "frequency-view");
    g_settings_set_string(gsettings, "frequency-view",
                          g_str_equal(view, "spectrum") ? "spectrogram" : "spectrum");
}

static void on_remove_model_action(GSimpleAction *action [[maybe_unused]],
                                   GVariant *parameter [[maybe_unused]], void *self)
{
    descant_results_open_user_model(DESCANT_LIVE_PAGE(self)->services.results, nullptr);
}

static void on_pin_action(GSimpleAction *action [[maybe_unused]], GVariant *parameter [[maybe_unused]],
                          void *data)
{
    DescantLivePage *self = data;
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    /* xgettext:no-c-format */
    g_autofree char *default_name = g_date_time_format(now, _("Pinned at %H:%M"));
    const char *title = descant_playback_get_title(self->services.playback);
    if (descant_results_get_reference(self->services.results))
        descant_results_set_reference(self->services.results, nullptr);
    else if (!descant_monitor_pin_reference(self->monitor, title ? title : default_name))
        descant_messages_show_toast(self->services.messages,
                                    _("Sing something first, then pin it to compare with"));
}

static void update_pin_state(DescantLivePage *self, DescantResults *results)
{
    g_simple_action_set_state(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), "pin-reference")),
        g_variant_new_boolean(descant_results_get_reference(results) != nullptr));
}

static void add_actions(DescantLivePage *self)
{
    static const GActionEntry entries[] = {
        {.name = "select-card", .activate = on_select_card_action, .parameter_type = "i"},
        {.name = "detect-tonic", .activate = on_detect_tonic_action},
        {.name = "toggle-frequency-view", .activate = on_toggle_frequency_view_action},
        {.name = "remove-model", .activate = on_remove_model_action},
        {.name = "pin-reference", .activate = on_pin_action, .state = "false"},
    };
    GSettings *gsettings = descant_settings_get_gsettings(self->services.settings);
    GAction *actions[] = {
        G_ACTION(g_property_action_new("frozen", self->monitor, "frozen")),
        g_settings_create_action(gsettings, "frequency-view"),
        g_settings_create_action(gsettings, "show-details"),
    };
    self->actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries), self);
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        g_action_map_add_action(G_ACTION_MAP(self->actions), actions[i]);
        g_object_unref(actions[i]);
    }
    gtk_widget_insert_action_group(GTK_WIDGET(self), "live", G_ACTION_GROUP(self->actions));
    descant_add_shortcuts(GTK_WIDGET(self), N_("Live"), shortcuts, G_N_ELEMENTS(shortcuts));
}

static int measure_min_size(GtkWidget *widget, GtkOrientation orientation)
{
    int min_size;
    gtk_widget_measure(widget, orientation, -1, &min_size, nullptr, nullptr, nullptr);
    return min_size;
}

static void descant_live_page_measure(GtkWidget *widget, GtkOrientation orientation,
                                      int for_size [[maybe_unused]], int *minimum, int *natural,
                                      int *minimum_baseline, int *natural_baseline)
{
    DescantLivePage *self = DESCANT_LIVE_PAGE(widget);
    const int sidebar_size =
        MAX(measure_min_size(self->cards, orientation), measure_min_size(self->details, orientation));
    const int plots_size = measure_min_size(self->plots, orientation);
    *minimum = *natural =
        orientation == GTK_ORIENTATION_HORIZONTAL ? sidebar_size + plots_size : MAX(sidebar_size, plots_size);
    *minimum_baseline = *natural_baseline = -1;
}

static int measure_cards_height(DescantLivePage *self, int width)
{
    int height;
    gtk_widget_measure(self->card_column, GTK_ORIENTATION_VERTICAL, width, &height, nullptr, nullptr,
                       nullptr);
    return height;
}

/* The card column scales with @width, limited by @height. It is hidden if the details panel would not
 * otherwise fit. */
static void descant_live_page_size_allocate(GtkWidget *widget, int width, int height,
                                            int baseline [[maybe_unused]])
{
    constexpr double width_fraction = 0.25;
    constexpr double min_plots_to_details_ratio = 1.5;
    DescantLivePage *self = DESCANT_LIVE_PAGE(widget);
    const int details_width = measure_min_size(self->details, GTK_ORIENTATION_HORIZONTAL);
    const int min_plots_width = measure_min_size(self->plots, GTK_ORIENTATION_HORIZONTAL);
    const int min_cards_width = measure_min_size(self->cards, GTK_ORIENTATION_HORIZONTAL);
    int cards_width = MAX(min_cards_width, MIN((int)(width * width_fraction), width - min_plots_width));
    while (cards_width > min_cards_width && measure_cards_height(self, cards_width) > height)
        cards_width = MAX(cards_width - 8, min_cards_width);
    if (details_width > 0 &&
        cards_width + fmax(min_plots_width, min_plots_to_details_ratio * details_width) + details_width >
            width)
        cards_width = 0;
    gtk_widget_set_child_visible(self->cards, cards_width > 0);

    const bool is_rtl = gtk_widget_get_direction(widget) == GTK_TEXT_DIR_RTL;
    GtkWidget *const columns[] = {self->cards, self->plots, self->details};
    const int widths[] = {cards_width, width - cards_width - details_width, details_width};
    for (int i = 0, x = 0; i < 3; x += widths[i++])
        if (widths[i] > 0)
            gtk_widget_size_allocate(
                columns[i], &(GtkAllocation){is_rtl ? width - x - widths[i] : x, 0, widths[i], height}, -1);
}

static void descant_live_page_dispose(GObject *object)
{
    DescantLivePage *self = DESCANT_LIVE_PAGE(object);
    gtk_widget_dispose_template(GTK_WIDGET(self), DESCANT_TYPE_LIVE_PAGE);
    g_clear_object(&self->actions);
    g_clear_object(&self->monitor);
    descant_services_clear(&self->services);
    G_OBJECT_CLASS(descant_live_page_parent_class)->dispose(object);
}

static void descant_live_page_class_init(DescantLivePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_live_page_dispose;
    widget_class->measure = descant_live_page_measure;
    widget_class->size_allocate = descant_live_page_size_allocate;
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/live_page.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantLivePage, cards);
    gtk_widget_class_bind_template_child(widget_class, DescantLivePage, plots);
    gtk_widget_class_bind_template_child(widget_class, DescantLivePage, details);
}

static void descant_live_page_init(DescantLivePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *descant_live_page_new(const DescantServices *services)
{
    DescantLivePage *self = g_object_new(DESCANT_TYPE_LIVE_PAGE, nullptr);
    self->services = descant_services_copy(services);
    self->monitor =
        descant_monitor_new(services->settings, services->playback, services->profile, services->results);
    add_actions(self);
    self->card_column = descant_card_column_new(self->monitor, services->settings, services->messages);
    gtk_scrolled_window_set_child(GTK_SCROLLED_WINDOW(self->cards), self->card_column);
    gtk_scrolled_window_set_child(GTK_SCROLLED_WINDOW(self->details),
                                  descant_details_panel_new(self->monitor, services->settings));
    gtk_box_append(GTK_BOX(self->plots), descant_pitch_panel_new(self->monitor, services->settings,
                                                                 services->playback, services->results));
    gtk_box_append(GTK_BOX(self->plots),
                   descant_frequency_panel_new(self->monitor, services->settings, services->results));
    g_settings_bind(descant_settings_get_gsettings(services->settings), "show-details", self->details,
                    "visible", G_SETTINGS_BIND_GET);
    g_signal_connect_object(services->results, "reference-changed", G_CALLBACK(update_pin_state), self,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}
