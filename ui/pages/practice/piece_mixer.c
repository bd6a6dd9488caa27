#include "ui/pages/practice/piece_mixer.h"

#include <math.h>

#include "audio/piece_player.h"

struct _DescantPieceMixer {
    GtkPopover parent_instance;
    GtkScrolledWindow *other_parts;
    /* (element-type GtkAdjustment): by part. Each holds the square root of a gain, which is nearer to
     * loudness. */
    GPtrArray *levels;
};

G_DEFINE_FINAL_TYPE(DescantPieceMixer, descant_piece_mixer, GTK_TYPE_POPOVER)

static guint changed_signal;

static void emit_changed(DescantPieceMixer *self)
{
    g_signal_emit(self, changed_signal, 0);
}

void descant_piece_mixer_set_piece(DescantPieceMixer *self, const DescantPiece *piece, guint own_part_index)
{
    g_return_if_fail(DESCANT_IS_PIECE_MIXER(self) && piece != nullptr);
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 6, nullptr);
    g_ptr_array_set_size(self->levels, 0);
    for (guint i = 0; i < piece->parts->len; i++) {
        GtkAdjustment *level = gtk_adjustment_new(sqrtf(DESCANT_GAIN_OTHER_PART), 0, 1, 0.05, 0.2, 0);
        g_ptr_array_add(self->levels, g_object_ref_sink(level));
        if (i == own_part_index)
            continue;
        GtkWidget *scale =
            g_object_new(GTK_TYPE_SCALE, "adjustment", level, "hexpand", TRUE, "width-request", 160, nullptr);
        gtk_grid_attach(grid,
                        g_object_new(GTK_TYPE_LABEL, "label", descant_piece_get_part(piece, i)->name,
                                     "xalign", 0.0f, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", 9,
                                     "max-width-chars", 16, "mnemonic-widget", scale, nullptr),
                        0, (int)i, 1, 1);
        gtk_grid_attach(grid, scale, 1, (int)i, 1, 1);
        g_signal_connect_object(level, "value-changed", G_CALLBACK(emit_changed), self, G_CONNECT_SWAPPED);
    }
    gtk_scrolled_window_set_child(self->other_parts, GTK_WIDGET(grid));
    gtk_widget_set_visible(GTK_WIDGET(self->other_parts), piece->parts->len > 1);
}

float descant_piece_mixer_get_gain(DescantPieceMixer *self, guint part_index)
{
    g_return_val_if_fail(DESCANT_IS_PIECE_MIXER(self) && part_index < self->levels->len, 0);
    const double level = gtk_adjustment_get_value(self->levels->pdata[part_index]);
    return (float)(level * level);
}

static void descant_piece_mixer_finalize(GObject *object)
{
    g_ptr_array_unref(DESCANT_PIECE_MIXER(object)->levels);
    G_OBJECT_CLASS(descant_piece_mixer_parent_class)->finalize(object);
}

static void descant_piece_mixer_class_init(DescantPieceMixerClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_piece_mixer_finalize;
    changed_signal = g_signal_new("changed", DESCANT_TYPE_PIECE_MIXER, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                                  nullptr, G_TYPE_NONE, 0);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/piece_mixer.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantPieceMixer, other_parts);
}

static void descant_piece_mixer_init(DescantPieceMixer *self)
{
    self->levels = g_ptr_array_new_with_free_func(g_object_unref);
    gtk_widget_init_template(GTK_WIDGET(self));
}
