#include "ui/pages/teach/lab_controls.h"

#include <glib/gi18n.h>

#include "audio/synth_source.h"
#include "engine/experiment.h"
#include "report/plot/annotation.h"
#include "report/text/note_metric_text.h"

typedef enum {
    SLIDER_PITCH,
    SLIDER_VOWEL,
    SLIDER_VIBRATO_EXTENT,
    SLIDER_VIBRATO_RATE,
    SLIDER_BREATHINESS,
    SLIDER_SINGERS_FORMANT,
    SLIDER_START,
    SLIDER_BAND,
    SLIDER_BAND_GAIN,
    SLIDER_BAND_WIDTH,
    SLIDER_NOISE_LEVEL,
    SLIDER_COUNT
} Slider;

static const struct {
    const char *title;
    double min, max, step, initial;
} sliders[SLIDER_COUNT] = {
    [SLIDER_PITCH] = {N_("_Pitch"), 40, 84, 1, 55},
    [SLIDER_VOWEL] = {N_("_Vowel"), 0, 4, 0.1, 2},
    [SLIDER_VIBRATO_EXTENT] = {N_("Vibrato _extent"), 0, 120, 5, 35},
    [SLIDER_VIBRATO_RATE] = {N_("Vibrato _rate"), 4, 8.5, 0.1, 5.5},
    [SLIDER_BREATHINESS] = {N_("_Breathiness"), 0, 1, 0.05, 0.1},
    [SLIDER_SINGERS_FORMANT] = {N_("_Singer’s formant"), 0, 1, 0.05, 0.3},
    [SLIDER_START] = {N_("_Passage from"), 0, 0, 1, 0},
    /* In octaves from 3 kHz. */
    [SLIDER_BAND] = {N_("_Band"), -4.5, 2, 1 / 12.0, 0},
    [SLIDER_BAND_GAIN] = {N_("Boost or _cut"), -18, 18, 1, 0},
    [SLIDER_BAND_WIDTH] = {N_("_Width"), 0.25, 2, 0.25, 1},
    [SLIDER_NOISE_LEVEL] = {N_("Noise _level"), -40, 0, 1, -20},
};

/* Ordered from front to back, so that interpolating adjacent entries gives real vowels. */
static const DescantVowel vowels[] = {DESCANT_VOWEL_I, DESCANT_VOWEL_E, DESCANT_VOWEL_A, DESCANT_VOWEL_O,
                                      DESCANT_VOWEL_U};
static const char *const vowel_names[] = {"i", "e", "a", "o", "u"};

struct _DescantLabControls {
    AdwBin parent_instance;
    DescantNotation notation;
    bool suppress_signals;
    GtkRange *scales[SLIDER_COUNT];
    GtkLabel *value_labels[SLIDER_COUNT];
    GtkStack *stack;
    GtkBox *voice_box, *passage_box, *band_box, *noise_box;
    GtkLabel *file_name;
    GtkToggleButton *noise_3k, *noise_10k, *bypass_button;
};

G_DEFINE_FINAL_TYPE(DescantLabControls, descant_lab_controls, ADW_TYPE_BIN)

static guint changed_signal, passage_start_changed_signal;

static float get_slider_value(DescantLabControls *self, Slider slider)
{
    const double step = sliders[slider].step;
    return (float)(round(gtk_range_get_value(self->scales[slider]) / step) * step);
}

DescantVoice descant_lab_controls_get_voice(DescantLabControls *self)
{
    g_return_val_if_fail(DESCANT_IS_LAB_CONTROLS(self), (DescantVoice){});
    const float position = get_slider_value(self, SLIDER_VOWEL), midi = get_slider_value(self, SLIDER_PITCH);
    const size_t lower_index = MIN((size_t)position, G_N_ELEMENTS(vowels) - 2);
    DescantVoice voice = descant_get_demo_voice(), next_voice = voice;
    descant_voice_set_vowel(&voice, vowels[lower_index]);
    descant_voice_set_vowel(&next_voice, vowels[lower_index + 1]);
    for (int i = 0; i < DESCANT_SYNTH_FORMANTS; i++)
        voice.formant_hz[i] +=
            (position - (float)lower_index) * (next_voice.formant_hz[i] - voice.formant_hz[i]);
    voice.f0_hz = (float)descant_tuned_midi_to_hz(&self->notation, midi);
    voice.tract_scale = descant_voice_get_default(voice.f0_hz).tract_scale;
    voice.vibrato_cents = get_slider_value(self, SLIDER_VIBRATO_EXTENT);
    voice.vibrato_hz = get_slider_value(self, SLIDER_VIBRATO_RATE);
    voice.breathiness = get_slider_value(self, SLIDER_BREATHINESS);
    voice.singers_formant = get_slider_value(self, SLIDER_SINGERS_FORMANT);
    return voice;
}

static float octaves_to_band_hz(float octaves)
{
    return DESCANT_EFFECT_NONE.band_hz * exp2f(octaves);
}

DescantEffect descant_lab_controls_get_effect(DescantLabControls *self)
{
    g_return_val_if_fail(DESCANT_IS_LAB_CONTROLS(self), (DescantEffect){});
    const float high_noise_hz = gtk_toggle_button_get_active(self->noise_10k) ? 10000 : 0;
    return (DescantEffect){.bypassed = gtk_toggle_button_get_active(self->bypass_button),
                           .band_hz = octaves_to_band_hz(get_slider_value(self, SLIDER_BAND)),
                           .band_octaves = get_slider_value(self, SLIDER_BAND_WIDTH),
                           .band_gain_db = get_slider_value(self, SLIDER_BAND_GAIN),
                           .noise_hz = gtk_toggle_button_get_active(self->noise_3k) ? 3000 : high_noise_hz,
                           .noise_db = get_slider_value(self, SLIDER_NOISE_LEVEL)};
}

double descant_lab_controls_get_start_s(DescantLabControls *self)
{
    g_return_val_if_fail(DESCANT_IS_LAB_CONTROLS(self), 0);
    return get_slider_value(self, SLIDER_START);
}

GtkStack *descant_lab_controls_get_stack(DescantLabControls *self)
{
    g_return_val_if_fail(DESCANT_IS_LAB_CONTROLS(self), nullptr);
    return self->stack;
}

/* Returns: (transfer full) */
static char *format_slider_value(DescantLabControls *self, Slider slider)
{
    const float value = get_slider_value(self, slider);
    switch (slider) {
    case SLIDER_PITCH:
        return g_strdup(descant_format_note_name(&self->notation, (int)value).text);
    case SLIDER_VOWEL:
        return fabsf(value - roundf(value)) < 0.25f
                   ? g_strdup(vowel_names[lroundf(value)])
                   : g_strdup_printf(_("between %s and %s"), vowel_names[(int)value],
                                     vowel_names[(int)value + 1]);
    case SLIDER_VIBRATO_EXTENT:
        return descant_note_metric_format_value(DESCANT_NOTE_METRIC_VIBRATO_EXTENT, value, false);
    case SLIDER_VIBRATO_RATE:
        return descant_note_metric_format_value(DESCANT_NOTE_METRIC_VIBRATO_RATE, value, false);
    case SLIDER_START:
        return g_strdup(descant_format_time_label(value).text);
    case SLIDER_BAND:
        return g_strdup(descant_format_hz_label(octaves_to_band_hz(value)).text);
    case SLIDER_BAND_WIDTH:
        return g_strdup_printf(_("%g oct."), value);
    case SLIDER_BAND_GAIN:
    case SLIDER_NOISE_LEVEL:
        return descant_note_metric_format_value(DESCANT_NOTE_METRIC_LEVEL, value, true);
    default:
        return g_strdup_printf(_("%.0f %%"), 100 * value);
    }
}

static void update_value_labels(DescantLabControls *self)
{
    for (Slider slider = 0; slider < SLIDER_COUNT; slider++) {
        g_autofree char *text = format_slider_value(self, slider);
        gtk_label_set_text(self->value_labels[slider], text);
        gtk_accessible_update_property(GTK_ACCESSIBLE(self->scales[slider]),
                                       GTK_ACCESSIBLE_PROPERTY_VALUE_TEXT, text, -1);
    }
    gtk_widget_set_sensitive(GTK_WIDGET(self->noise_box), descant_lab_controls_get_effect(self).noise_hz > 0);
}

static void on_control_changed(DescantLabControls *self, void *control)
{
    update_value_labels(self);
    if (!self->suppress_signals)
        g_signal_emit(
            self, control == self->scales[SLIDER_START] ? passage_start_changed_signal : changed_signal, 0);
}

void descant_lab_controls_set_notation(DescantLabControls *self, DescantNotation notation)
{
    g_return_if_fail(DESCANT_IS_LAB_CONTROLS(self));
    self->notation = notation;
    on_control_changed(self, nullptr);
}

void descant_lab_controls_set_recording(DescantLabControls *self, const char *title, double start_s,
                                        double length_s)
{
    g_return_if_fail(DESCANT_IS_LAB_CONTROLS(self));
    const double max_start_s = ceil(fmax(length_s - DESCANT_EXCERPT_DURATION_S, 0));
    self->suppress_signals = true;
    gtk_label_set_text(self->file_name, title);
    gtk_range_set_range(self->scales[SLIDER_START], 0, max_start_s);
    gtk_range_set_value(self->scales[SLIDER_START], start_s);
    gtk_widget_set_visible(GTK_WIDGET(self->passage_box), max_start_s > 0);
    self->suppress_signals = false;
}

static void add_slider(DescantLabControls *self, GtkBox *box, Slider slider)
{
    GtkWidget *scale =
        gtk_scale_new(GTK_ORIENTATION_HORIZONTAL,
                      gtk_adjustment_new(sliders[slider].initial, sliders[slider].min, sliders[slider].max,
                                         sliders[slider].step, 5 * sliders[slider].step, 0));
    GtkWidget *title = g_object_new(GTK_TYPE_LABEL, "label", _(sliders[slider].title), "use-underline", TRUE,
                                    "mnemonic-widget", scale, "xalign", 0.0, "hexpand", TRUE, nullptr);
    GtkWidget *value = g_object_new(GTK_TYPE_LABEL, "css-classes",
                                    (const char *[]){"numeric", "value-label", nullptr}, nullptr);
    GtkWidget *label_row =
        g_object_new(GTK_TYPE_BOX, "margin-start", 12, "margin-end", 12, "margin-top", 6, nullptr);
    gtk_scale_set_has_origin(GTK_SCALE(scale),
                             slider != SLIDER_VOWEL && slider != SLIDER_BAND && slider != SLIDER_BAND_GAIN);
    gtk_accessible_update_relation(GTK_ACCESSIBLE(scale), GTK_ACCESSIBLE_RELATION_LABELLED_BY, title, nullptr,
                                   -1);
    gtk_box_append(GTK_BOX(label_row), title);
    gtk_box_append(GTK_BOX(label_row), value);
    gtk_box_append(box, label_row);
    gtk_box_append(box, scale);
    self->scales[slider] = GTK_RANGE(scale);
    self->value_labels[slider] = GTK_LABEL(value);
    g_signal_connect_object(scale, "value-changed", G_CALLBACK(on_control_changed), self, G_CONNECT_SWAPPED);
}

static void descant_lab_controls_class_init(DescantLabControlsClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    changed_signal = g_signal_new("changed", DESCANT_TYPE_LAB_CONTROLS, G_SIGNAL_RUN_LAST, 0, nullptr,
                                  nullptr, nullptr, G_TYPE_NONE, 0);
    passage_start_changed_signal =
        g_signal_new("passage-start-changed", DESCANT_TYPE_LAB_CONTROLS, G_SIGNAL_RUN_LAST, 0, nullptr,
                     nullptr, nullptr, G_TYPE_NONE, 0);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/lab_controls.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantLabControls, stack);
    gtk_widget_class_bind_template_child(widget_class, DescantLabControls, voice_box);
    gtk_widget_class_bind_template_child(widget_class, DescantLabControls, passage_box);
    gtk_widget_class_bind_template_child(widget_class, DescantLabControls, band_box);
    gtk_widget_class_bind_template_child(widget_class, DescantLabControls, noise_box);
    gtk_widget_class_bind_template_child(widget_class, DescantLabControls, file_name);
    gtk_widget_class_bind_template_child(widget_class, DescantLabControls, noise_3k);
    gtk_widget_class_bind_template_child(widget_class, DescantLabControls, noise_10k);
    gtk_widget_class_bind_template_child(widget_class, DescantLabControls, bypass_button);
    gtk_widget_class_bind_template_callback(widget_class, on_control_changed);
}

static void descant_lab_controls_init(DescantLabControls *self)
{
    self->notation = DESCANT_NOTATION_DEFAULT;
    gtk_widget_init_template(GTK_WIDGET(self));
    for (Slider slider = SLIDER_PITCH; slider <= SLIDER_SINGERS_FORMANT; slider++)
        add_slider(self, self->voice_box, slider);
    add_slider(self, self->passage_box, SLIDER_START);
    for (Slider slider = SLIDER_BAND; slider <= SLIDER_BAND_WIDTH; slider++)
        add_slider(self, self->band_box, slider);
    add_slider(self, self->noise_box, SLIDER_NOISE_LEVEL);
}
