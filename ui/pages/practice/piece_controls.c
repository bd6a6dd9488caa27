#include "ui/pages/practice/piece_controls.h"

struct _DescantPieceControls {
    GtkBox parent_instance;
    DescantRepertoireModel *model; /* (nullable) */
    DescantPiece *piece;           /* (nullable) */
    bool is_updating;
    GtkSpinButton *first_measure_spin, *last_measure_spin, *tempo_percent_spin, *transposition_spin;
};

G_DEFINE_FINAL_TYPE(DescantPieceControls, descant_piece_controls, GTK_TYPE_BOX)

static guint changed_signal, measure_entered_signal;

static void set_spin_text(GtkSpinButton *spin, const char *text)
{
    if (!g_str_equal(text, gtk_editable_get_text(GTK_EDITABLE(spin))))
        gtk_editable_set_text(GTK_EDITABLE(spin), text);
}

/* A measure spin button holds an index, and shows the printed number. */
static gboolean format_measure(DescantPieceControls *self, GtkSpinButton *spin)
{
    if (self->piece) {
        const guint index =
            MIN((guint)gtk_spin_button_get_value_as_int(spin), self->piece->measures->len - 1);
        set_spin_text(spin, descant_piece_get_measure(self->piece, index)->number);
    }
    return self->piece != nullptr;
}

/* Of the passes through a repeated measure, selects the one nearest to the current value. */
static int parse_measure(DescantPieceControls *self, double *value, GtkSpinButton *spin)
{
    g_autofree char *number = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(spin))));
    const int current_index = gtk_spin_button_get_value_as_int(spin);
    int best_index = -1;
    for (int i = 0; self->piece && i < (int)self->piece->measures->len; i++)
        if (g_str_equal(descant_piece_get_measure(self->piece, i)->number, number) &&
            (best_index < 0 || abs(i - current_index) < abs(best_index - current_index)))
            best_index = i;
    *value = best_index < 0 ? current_index : best_index;
    return TRUE;
}

static void on_measure_changed(DescantPieceControls *self, GtkSpinButton *spin)
{
    if (self->is_updating)
        return;
    const DescantRunOptions options = descant_piece_controls_get_options(self);
    const guint index = gtk_spin_button_get_value_as_int(spin);
    descant_piece_controls_set_range(self, MIN(options.first_measure, index),
                                     MAX(options.last_measure, index));
    g_signal_emit(self, measure_entered_signal, 0, index);
}

static void on_stored_value_changed(DescantPieceControls *self)
{
    if (self->is_updating || !self->model)
        return;
    DescantRepertoireEntry *entry = descant_repertoire_model_get_state(self->model)->entry;
    entry->tempo_percent = gtk_spin_button_get_value_as_int(self->tempo_percent_spin);
    entry->transposition = gtk_spin_button_get_value_as_int(self->transposition_spin);
    descant_repertoire_model_save_entry(self->model);
    g_signal_emit(self, changed_signal, 0);
}

void descant_piece_controls_show_piece(DescantPieceControls *self, DescantRepertoireModel *model,
                                       bool keeps_range)
{
    g_return_if_fail(DESCANT_IS_PIECE_CONTROLS(self) && descant_repertoire_model_get_state(model)->piece);
    const DescantRepertoireState *state = descant_repertoire_model_get_state(model);
    g_set_object(&self->model, model);
    g_clear_pointer(&self->piece, descant_piece_unref);
    self->piece = descant_piece_ref(state->piece);
    const guint last_index = self->piece->measures->len - 1;
    self->is_updating = true;
    gtk_spin_button_set_range(self->first_measure_spin, 0, last_index);
    gtk_spin_button_set_range(self->last_measure_spin, 0, last_index);
    if (!keeps_range) {
        gtk_spin_button_set_value(self->first_measure_spin, 0);
        gtk_spin_button_set_value(self->last_measure_spin, last_index);
    }
    gtk_spin_button_set_value(self->tempo_percent_spin, state->entry->tempo_percent);
    gtk_spin_button_set_value(self->transposition_spin, state->entry->transposition);
    self->is_updating = false;
}

void descant_piece_controls_commit_text(DescantPieceControls *self)
{
    g_return_if_fail(DESCANT_IS_PIECE_CONTROLS(self));
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
    if (focus && gtk_widget_is_ancestor(focus, GTK_WIDGET(self)))
        gtk_spin_button_update(GTK_SPIN_BUTTON(gtk_widget_get_ancestor(focus, GTK_TYPE_SPIN_BUTTON)));
}

DescantRunOptions descant_piece_controls_get_options(DescantPieceControls *self)
{
    g_return_val_if_fail(DESCANT_IS_PIECE_CONTROLS(self), (DescantRunOptions){});
    return (DescantRunOptions){
        .first_measure = gtk_spin_button_get_value_as_int(self->first_measure_spin),
        .last_measure = gtk_spin_button_get_value_as_int(self->last_measure_spin),
        .tempo_ratio = gtk_spin_button_get_value_as_int(self->tempo_percent_spin) / 100.0,
        .transposition = gtk_spin_button_get_value_as_int(self->transposition_spin),
    };
}

void descant_piece_controls_set_range(DescantPieceControls *self, guint first_measure, guint last_measure)
{
    g_return_if_fail(DESCANT_IS_PIECE_CONTROLS(self) && first_measure <= last_measure);
    self->is_updating = true;
    gtk_spin_button_set_value(self->first_measure_spin, first_measure);
    gtk_spin_button_set_value(self->last_measure_spin, last_measure);
    self->is_updating = false;
    g_signal_emit(self, changed_signal, 0);
}

void descant_piece_controls_set_tempo(DescantPieceControls *self, int tempo_percent)
{
    g_return_if_fail(DESCANT_IS_PIECE_CONTROLS(self));
    gtk_spin_button_set_value(self->tempo_percent_spin, tempo_percent);
}

static void descant_piece_controls_dispose(GObject *object)
{
    DescantPieceControls *self = DESCANT_PIECE_CONTROLS(object);
    self->is_updating = true;
    g_clear_object(&self->model);
    g_clear_pointer(&self->piece, descant_piece_unref);
    G_OBJECT_CLASS(descant_piece_controls_parent_class)->dispose(object);
}

static void descant_piece_controls_class_init(DescantPieceControlsClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_piece_controls_dispose;
    changed_signal = g_signal_new("changed", DESCANT_TYPE_PIECE_CONTROLS, G_SIGNAL_RUN_LAST, 0, nullptr,
                                  nullptr, nullptr, G_TYPE_NONE, 0);
    measure_entered_signal = g_signal_new("measure-entered", DESCANT_TYPE_PIECE_CONTROLS, G_SIGNAL_RUN_LAST,
                                          0, nullptr, nullptr, nullptr, G_TYPE_NONE, 1, G_TYPE_UINT);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/piece_controls.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantPieceControls, first_measure_spin);
    gtk_widget_class_bind_template_child(widget_class, DescantPieceControls, last_measure_spin);
    gtk_widget_class_bind_template_child(widget_class, DescantPieceControls, tempo_percent_spin);
    gtk_widget_class_bind_template_child(widget_class, DescantPieceControls, transposition_spin);
}

/* A spin button that keeps the focus after a click would consume these keys. */
static void forward_player_keys(DescantPieceControls *self)
{
    GtkShortcutController *controller =
        g_object_new(GTK_TYPE_SHORTCUT_CONTROLLER, "propagation-phase", GTK_PHASE_CAPTURE, nullptr);
    static const char *const keys[] = {"space|Page_Down", "Page_Up"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        gtk_shortcut_controller_add_shortcut(
            controller,
            gtk_shortcut_new_with_arguments(gtk_shortcut_trigger_parse_string(keys[i]),
                                            gtk_named_action_new("view.turn-page"), "i", i == 0 ? 1 : -1));
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(controller));
}

static void descant_piece_controls_init(DescantPieceControls *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    forward_player_keys(self);
    gtk_spin_button_set_range(self->tempo_percent_spin, 100 * DESCANT_MIN_TEMPO_RATIO,
                              100 * DESCANT_MAX_TEMPO_RATIO);
    gtk_spin_button_set_range(self->transposition_spin, -DESCANT_MAX_TRANSPOSITION,
                              DESCANT_MAX_TRANSPOSITION);
    GtkSpinButton *const measure_spins[] = {self->first_measure_spin, self->last_measure_spin};
    for (size_t i = 0; i < G_N_ELEMENTS(measure_spins); i++) {
        g_signal_connect_swapped(measure_spins[i], "output", G_CALLBACK(format_measure), self);
        g_signal_connect_swapped(measure_spins[i], "input", G_CALLBACK(parse_measure), self);
        g_signal_connect_swapped(measure_spins[i], "value-changed", G_CALLBACK(on_measure_changed), self);
    }
    g_signal_connect_swapped(self->tempo_percent_spin, "value-changed", G_CALLBACK(on_stored_value_changed),
                             self);
    g_signal_connect_swapped(self->transposition_spin, "value-changed", G_CALLBACK(on_stored_value_changed),
                             self);
}
