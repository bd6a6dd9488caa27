#include "ui/pages/practice/piece_list.h"

#include <glib/gi18n.h>

#define ID_KEY "descant-piece-id"
#define HAS_SCORE_KEY "descant-piece-has-score"

struct _DescantPieceList {
    GtkBox parent_instance;
    DescantRepertoireModel *model;
    GtkListBox *rows;
    bool is_updating;
};

G_DEFINE_FINAL_TYPE(DescantPieceList, descant_piece_list, GTK_TYPE_BOX)

static const char *get_row_id(GtkListBoxRow *row)
{
    return row ? g_object_get_data(G_OBJECT(row), ID_KEY) : nullptr;
}

static GtkWidget *create_row(const DescantRepertoireEntry *entry)
{
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", entry->title ? entry->title : _("Untitled"), "xalign", 0.0f,
                     "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 20, nullptr);
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", label, "focus-on-click", FALSE, nullptr);
    g_object_set_data_full(G_OBJECT(row), ID_KEY, g_strdup(entry->id), g_free);
    g_object_set_data(G_OBJECT(row), HAS_SCORE_KEY, GINT_TO_POINTER(entry->has_score));
    return row;
}

/* Separates the singer's own pieces from the built-in ones. */
static void update_row_header(GtkListBoxRow *row, GtkListBoxRow *previous_row, [[maybe_unused]] void *data)
{
    const bool needs_separator = previous_row && g_object_get_data(G_OBJECT(previous_row), HAS_SCORE_KEY) &&
                                 !g_object_get_data(G_OBJECT(row), HAS_SCORE_KEY);
    gtk_list_box_row_set_header(row,
                                needs_separator ? gtk_separator_new(GTK_ORIENTATION_HORIZONTAL) : nullptr);
}

/* Keeps the rows that are unchanged, and with them the focus and the scroll position. */
static void update_rows(DescantPieceList *self)
{
    const DescantRepertoireState *state = descant_repertoire_model_get_state(self->model);
    self->is_updating = true;
    GtkListBoxRow *row;
    for (int i = 0; i < (int)state->entries->len; i++) {
        const DescantRepertoireEntry *entry = state->entries->pdata[i];
        while ((row = gtk_list_box_get_row_at_index(self->rows, i)) &&
               !g_str_equal(get_row_id(row), entry->id))
            gtk_list_box_remove(self->rows, GTK_WIDGET(row));
        if (!row) {
            row = GTK_LIST_BOX_ROW(create_row(entry));
            gtk_list_box_append(self->rows, GTK_WIDGET(row));
        }
        if (g_str_equal(entry->id, state->entry->id))
            gtk_list_box_select_row(self->rows, row);
    }
    self->is_updating = false;
}

static void on_row_selected(DescantPieceList *self, GtkListBoxRow *row)
{
    if (row && !self->is_updating)
        descant_repertoire_model_select_piece(self->model, get_row_id(row));
}

void descant_piece_list_move_selection(DescantPieceList *self, int row_offset)
{
    g_return_if_fail(DESCANT_IS_PIECE_LIST(self));
    GtkListBoxRow *row = gtk_list_box_get_selected_row(self->rows);
    const int index = row ? gtk_list_box_row_get_index(row) + row_offset : -1;
    if (index >= 0 && (row = gtk_list_box_get_row_at_index(self->rows, index)))
        gtk_list_box_select_row(self->rows, row);
}

static void descant_piece_list_dispose(GObject *object)
{
    DescantPieceList *self = DESCANT_PIECE_LIST(object);
    self->is_updating = true;
    g_clear_object(&self->model);
    G_OBJECT_CLASS(descant_piece_list_parent_class)->dispose(object);
}

static void descant_piece_list_class_init(DescantPieceListClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_piece_list_dispose;
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/piece_list.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantPieceList, rows);
}

static void descant_piece_list_init(DescantPieceList *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

DescantPieceList *descant_piece_list_new(DescantRepertoireModel *model)
{
    DescantPieceList *self = g_object_new(DESCANT_TYPE_PIECE_LIST, nullptr);
    self->model = g_object_ref(model);
    gtk_list_box_set_header_func(self->rows, update_row_header, nullptr, nullptr);
    g_signal_connect_object(model, "changed", G_CALLBACK(update_rows), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->rows, "row-selected", G_CALLBACK(on_row_selected), self, G_CONNECT_SWAPPED);
    return self;
}
