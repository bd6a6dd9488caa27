#include <glib/gi18n.h>

#include "report/plot/card_plot.h"
#include "report/plot/pitch_plot.h"
#include "report/text/prediction_text.h"
#include "ui/pages/live/panels.h"
#include "ui/widgets/canvas.h"
#include "ui/widgets/key_chooser.h"

#define DESCANT_TYPE_CARD_COLUMN (descant_card_column_get_type())
G_DECLARE_FINAL_TYPE(DescantCardColumn, descant_card_column, DESCANT, CARD_COLUMN, GtkBox)

/* Minimum duration of the sung note that sets the tonic. */
constexpr int TONIC_HOLD_FRAMES = 70;

typedef struct {
    DescantMonitor *monitor;
    DescantPredictionKind kind;
    GtkWidget *container, *button;
    DescantCanvas *canvas;
} Card;

struct _DescantCardColumn {
    GtkBox parent_instance;
    DescantSettings *settings;
    DescantMessages *messages;
    DescantMonitor *monitor;
    DescantCanvas *tuner;
    GtkBox *singer_box, *gender_box, *scale_box, *user_model_box;
    GtkDropDown *key;
    GtkToggleButton *detect_tonic_button;
    Card cards[DESCANT_PREDICTION_KIND_COUNT];
};

G_DEFINE_FINAL_TYPE(DescantCardColumn, descant_card_column, GTK_TYPE_BOX)

/* Returns: (transfer none) (nullable) */
static const char *get_tuner_status_text(DescantCardColumn *self)
{
    const DescantTuner *tuner = &descant_monitor_get_state(self->monitor)->tuner;
    if (descant_monitor_get_input_status_text(self->monitor))
        return descant_monitor_get_input_status_text(self->monitor);
    if (tuner->clipping)
        return _("too loud: the sound is clipping");
    if (gtk_toggle_button_get_active(self->detect_tonic_button))
        return _("sing your do, and hold it");
    if (tuner->midi == 0)
        return _("sing a note");
    return tuner->not_singing ? descant_rejection_reason_to_string(DESCANT_REJECTION_NOT_SINGING) : nullptr;
}

static void draw_tuner(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    DescantCardColumn *self = data;
    descant_plot_tuner(cr, style, area, &descant_monitor_get_state(self->monitor)->tuner,
                       get_tuner_status_text(self));
}

static void update_tuner(DescantCardColumn *self)
{
    constexpr double accessible_step_cents = 5;
    const DescantTuner *tuner = &descant_monitor_get_state(self->monitor)->tuner;
    const DescantNotation notation = descant_settings_get_notation(self->settings);
    const double tuned_midi = descant_sounding_to_tuned_midi(&notation, tuner->midi);
    const char *status_text = get_tuner_status_text(self);
    g_autofree char *value = g_strdup_printf(
        "%s %s, %s", descant_format_note_name(&notation, (int)lround(tuned_midi)).text,
        descant_format_cents_label(accessible_step_cents *
                                   round(descant_compute_cents_offset(tuned_midi) / accessible_step_cents))
            .text,
        status_text     ? status_text
        : tuner->voiced ? _("sounding")
                        : _("ended"));
    descant_canvas_set_accessible_value(self->tuner, tuner->midi > 0 ? value : status_text);
    gtk_widget_queue_draw(GTK_WIDGET(self->tuner));
}

static void set_tonic_from_sustained_note(DescantCardColumn *self)
{
    const DescantTuner *tuner = &descant_monitor_get_state(self->monitor)->tuner;
    if (!gtk_toggle_button_get_active(self->detect_tonic_button) || tuner->stable_frames < TONIC_HOLD_FRAMES)
        return;
    DescantNotation notation = descant_settings_get_notation(self->settings);
    notation.tonic =
        descant_semitones_to_pitch_class((int)lround(descant_sounding_to_tuned_midi(&notation, tuner->midi)));
    gtk_toggle_button_set_active(self->detect_tonic_button, FALSE);
    g_settings_set_uint(descant_settings_get_gsettings(self->settings), "tonic", notation.tonic);
    descant_messages_show_toast(self->messages, _("The key is now %s major"),
                                descant_format_key_name(&notation).text);
}

static const DescantPredictionDisplay *get_prediction(const Card *card)
{
    return &descant_monitor_get_state(card->monitor)->predictions[card->kind];
}

/* Returns: (transfer none) (nullable) */
static const char *get_card_status_text(const Card *card)
{
    const DescantPredictionDisplay *prediction = get_prediction(card);
    if (descant_monitor_get_input_status_text(card->monitor))
        return descant_monitor_get_input_status_text(card->monitor);
    /* The scale prediction bypasses the singing gate: it also reports an instrument's note, dimmed. */
    if (card->kind == DESCANT_PREDICTION_SCALE && !prediction->rejection_reason &&
        descant_monitor_get_state(card->monitor)->tuner.not_singing)
        return descant_rejection_reason_to_string(DESCANT_REJECTION_NOT_SINGING);
    if (!prediction->rejection_reason || prediction->rejection_reason == DESCANT_REJECTION_BETWEEN_NOTES)
        return nullptr;
    return descant_rejection_reason_to_string(prediction->rejection_reason);
}

static void draw_card(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    const Card *card = data;
    if (descant_monitor_has_card(card->monitor, card->kind))
        descant_plot_card(cr, style, area, get_prediction(card), get_card_status_text(card));
}

/* Returns: (transfer full) */
static char *format_accessible_summary(const DescantPredictionDisplay *prediction)
{
    g_autofree char *summary = descant_prediction_display_format_summary(prediction, false);
    if (prediction->kind != DESCANT_PREDICTION_SINGER || !prediction->has_prediction)
        return g_steal_pointer(&summary);
    g_autofree char *tone = descant_prediction_display_format_tone(prediction),
                    *vibrato = descant_prediction_display_format_vibrato(prediction);
    return g_strjoin(", ", summary, tone, vibrato, nullptr);
}

static void update_card(Card *card)
{
    g_autofree char *headline = format_accessible_summary(get_prediction(card));
    g_autofree char *value = g_strjoin(", ", headline, get_card_status_text(card), nullptr);
    descant_canvas_set_accessible_value(card->canvas, value);
    gtk_widget_queue_draw(GTK_WIDGET(card->canvas));
}

static void configure_card(Card *card, DescantSettings *settings)
{
    const DescantPredictionDisplay *prediction = get_prediction(card);
    const char *title = descant_prediction_display_get_title(prediction);
    descant_canvas_set_view(card->canvas, settings,
                            &(DescantView){title, draw_card, .data = card, .presentable = true});
    descant_canvas_set_design_size(card->canvas, DESCANT_CARD_WIDTH, descant_card_get_height(prediction));
    gtk_accessible_update_property(GTK_ACCESSIBLE(card->button), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
    const bool selected = descant_monitor_get_selected_prediction(card->monitor) == prediction;
    gtk_accessible_update_state(GTK_ACCESSIBLE(card->button), GTK_ACCESSIBLE_STATE_PRESSED, selected, -1);
    if (selected)
        gtk_widget_add_css_class(card->container, "selected");
    else
        gtk_widget_remove_css_class(card->container, "selected");
}

static void on_monitor_changed(DescantCardColumn *self, DescantChangeFlags changes)
{
    if (changes & DESCANT_CHANGED_TUNER) {
        set_tonic_from_sustained_note(self);
        update_tuner(self);
    }
    for (Card *card = self->cards; card < self->cards + DESCANT_PREDICTION_KIND_COUNT; card++) {
        const bool visible = descant_monitor_has_card(self->monitor, card->kind);
        gtk_widget_set_visible(card->container, visible);
        if (visible && changes & DESCANT_CHANGED_SELECTION)
            configure_card(card, self->settings);
        if (visible && changes & DESCANT_CHANGED_PREDICTION << card->kind)
            update_card(card);
    }
}

static void add_card(DescantCardColumn *self, DescantPredictionKind kind, GtkBox *container)
{
    Card *card = &self->cards[kind];
    *card = (Card){self->monitor, kind, GTK_WIDGET(container),
                   .canvas = g_object_new(DESCANT_TYPE_CANVAS, nullptr)};
    card->button = g_object_new(GTK_TYPE_BUTTON, "child", card->canvas, "focus-on-click", FALSE, "has-frame",
                                FALSE, "accessible-role", GTK_ACCESSIBLE_ROLE_BUTTON, nullptr);
    gtk_widget_add_css_class(card->button, "prediction-button");
    gtk_actionable_set_action_target(GTK_ACTIONABLE(card->button), "i", kind);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(card->button), "live.select-card");
    gtk_box_prepend(container, card->button);
}

void descant_card_column_toggle_tonic_detection(GtkWidget *column)
{
    GtkToggleButton *button = DESCANT_CARD_COLUMN(column)->detect_tonic_button;
    gtk_toggle_button_set_active(button, !gtk_toggle_button_get_active(button));
}

static void descant_card_column_finalize(GObject *object)
{
    g_object_unref(DESCANT_CARD_COLUMN(object)->monitor);
    g_object_unref(DESCANT_CARD_COLUMN(object)->messages);
    g_object_unref(DESCANT_CARD_COLUMN(object)->settings);
    G_OBJECT_CLASS(descant_card_column_parent_class)->finalize(object);
}

static void descant_card_column_class_init(DescantCardColumnClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_card_column_finalize;
    g_type_ensure(DESCANT_TYPE_CANVAS);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/card_column.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantCardColumn, tuner);
    gtk_widget_class_bind_template_child(widget_class, DescantCardColumn, singer_box);
    gtk_widget_class_bind_template_child(widget_class, DescantCardColumn, gender_box);
    gtk_widget_class_bind_template_child(widget_class, DescantCardColumn, scale_box);
    gtk_widget_class_bind_template_child(widget_class, DescantCardColumn, user_model_box);
    gtk_widget_class_bind_template_child(widget_class, DescantCardColumn, key);
    gtk_widget_class_bind_template_child(widget_class, DescantCardColumn, detect_tonic_button);
}

static void descant_card_column_init(DescantCardColumn *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *descant_card_column_new(DescantMonitor *monitor, DescantSettings *settings,
                                   DescantMessages *messages)
{
    DescantCardColumn *self = g_object_new(DESCANT_TYPE_CARD_COLUMN, nullptr);
    self->settings = g_object_ref(settings);
    self->messages = g_object_ref(messages);
    self->monitor = g_object_ref(monitor);
    descant_canvas_set_view(self->tuner, settings,
                            &(DescantView){_("Note"), draw_tuner, .data = self, .presentable = true});
    descant_canvas_set_design_size(self->tuner, DESCANT_CARD_WIDTH,
                                   DESCANT_CARD_WIDTH * DESCANT_TUNER_HEIGHT_RATIO);
    add_card(self, DESCANT_PREDICTION_SINGER, self->singer_box);
    add_card(self, DESCANT_PREDICTION_GENDER, self->gender_box);
    add_card(self, DESCANT_PREDICTION_SCALE, self->scale_box);
    add_card(self, DESCANT_PREDICTION_USER_MODEL, self->user_model_box);
    descant_bind_key_chooser(self->key, settings);
    g_signal_connect_object(self->detect_tonic_button, "toggled", G_CALLBACK(update_tuner), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(monitor, "changed", G_CALLBACK(on_monitor_changed), self, G_CONNECT_SWAPPED);
    on_monitor_changed(self, DESCANT_CHANGED_ALL);
    return GTK_WIDGET(self);
}
