#include "ui/pages/practice/piece_result.h"

#include <glib/gi18n.h>

#include "report/plot/measure_map.h"
#include "report/text/piece_assessment_text.h"

struct _DescantPieceResult {
    GtkBox parent_instance;
    DescantSettings *settings;
    const DescantPieceAssessment *assessment; /* (nullable) */
    guint weak_measures[DESCANT_MAX_WEAK_MEASURES];
    guint weak_measure_count;
    GHashTable *reasons; /* printed index -> text: from the assessments since the part was chosen */

    GtkLabel *headline, *remark;
    DescantCanvas *measure_map;
    GtkBox *weak_measure_rows;
};

G_DEFINE_FINAL_TYPE(DescantPieceResult, descant_piece_result, GTK_TYPE_BOX)

static guint measure_selected_signal;

static void clear_result(DescantPieceResult *self)
{
    self->assessment = nullptr;
    self->weak_measure_count = 0;
    for (GtkWidget *row; (row = gtk_widget_get_first_child(GTK_WIDGET(self->weak_measure_rows)));)
        gtk_box_remove(self->weak_measure_rows, row);
    gtk_label_set_text(self->remark, "");
    gtk_widget_hide(GTK_WIDGET(self->measure_map));
}

static void add_weak_measure(DescantPieceResult *self, guint measure_index, const char *text)
{
    const guint rank = self->weak_measure_count++;
    self->weak_measures[rank] = measure_index;
    g_autofree char *key_name = g_strdup_printf("%u", rank + 1);
    g_autofree char *tooltip = g_strdup_printf(_("Loop This Measure (%s)"), key_name);
    GtkWidget *key = g_object_new(GTK_TYPE_LABEL, "label", key_name, "valign", GTK_ALIGN_CENTER, nullptr);
    gtk_widget_add_css_class(key, "key");
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10));
    gtk_box_append(box, key);
    gtk_box_append(box, g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0f, "hexpand", TRUE, "wrap",
                                     TRUE, nullptr));
    gtk_box_append(box, gtk_image_new_from_icon_name("media-playlist-repeat-symbolic"));
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", box, "has-frame", FALSE, "focus-on-click",
                                     FALSE, "tooltip-text", tooltip, nullptr);
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "i", (int)rank);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "piece.loop-weak-measure");
    gtk_box_append(self->weak_measure_rows, button);
}

static bool is_measure_listed(DescantPieceResult *self, const DescantPiece *piece, guint printed_index)
{
    for (guint i = 0; i < self->weak_measure_count; i++)
        if (descant_piece_get_measure(piece, self->weak_measures[i])->printed_index == printed_index)
            return true;
    return false;
}

/* Fills the remaining rows, so that looping one measure does not hide the others to work on. */
static void add_stored_weak_measures(DescantPieceResult *self, const DescantPiece *piece,
                                     const DescantRepertoireEntry *entry, guint part_index)
{
    g_autoptr(GArray) stored = descant_repertoire_entry_list_weak_measures(entry, part_index);
    for (guint i = 0; i < stored->len && self->weak_measure_count < DESCANT_MAX_WEAK_MEASURES; i++) {
        const guint printed_index = g_array_index(stored, DescantMeasureProgress, i).printed_index;
        guint index = 0;
        while (index < piece->measures->len &&
               descant_piece_get_measure(piece, index)->printed_index != printed_index)
            index++;
        if (index == piece->measures->len || is_measure_listed(self, piece, printed_index))
            continue;
        const char *reason = g_hash_table_lookup(self->reasons, GUINT_TO_POINTER(printed_index));
        g_autofree char *name =
            g_strdup_printf(_("Measure %s"), descant_piece_get_measure(piece, index)->number);
        add_weak_measure(self, index, reason ? reason : name);
    }
}

void descant_piece_result_show_assessment(DescantPieceResult *self, const DescantPieceAssessment *assessment,
                                          const DescantRepertoireEntry *entry)
{
    g_return_if_fail(DESCANT_IS_PIECE_RESULT(self) && assessment != nullptr);
    clear_result(self);
    gtk_widget_show(GTK_WIDGET(self));
    if (assessment->pitches->sung_count == 0) {
        gtk_label_set_text(self->headline, _("No singing was heard"));
        add_stored_weak_measures(self, assessment->piece, entry, assessment->part_index);
        return;
    }
    self->assessment = assessment;
    g_autofree char *summary = descant_piece_assessment_format_summary(assessment);
    g_autofree char *remark = descant_piece_assessment_format_transposition(assessment);
    gtk_label_set_text(self->headline, summary);
    gtk_label_set_text(self->remark, remark ? remark : "");
    descant_canvas_set_accessible_value(self->measure_map, summary);
    constexpr guint cells_per_row = 24;
    constexpr int row_height = 36;
    /* GTK keeps the cached size of a widget whose request changes while it is hidden. */
    gtk_widget_show(GTK_WIDGET(self->measure_map));
    gtk_widget_set_size_request(GTK_WIDGET(self->measure_map), -1,
                                row_height * (int)MIN(assessment->measures->len / cells_per_row + 1, 3));
    gtk_widget_queue_draw(GTK_WIDGET(self->measure_map));
    const DescantNotation notation = descant_settings_get_notation(self->settings);
    for (guint rank = 0; rank < assessment->weak_measure_count; rank++) {
        char *reason = descant_piece_assessment_format_reason(assessment, rank, &notation);
        const guint index =
            g_array_index(assessment->measures, DescantMeasureResult, assessment->weak_measures[rank])
                .measure_index;
        add_weak_measure(self, index, reason);
        g_hash_table_insert(
            self->reasons,
            GUINT_TO_POINTER(descant_piece_get_measure(assessment->piece, index)->printed_index), reason);
    }
    add_stored_weak_measures(self, assessment->piece, entry, assessment->part_index);
}

void descant_piece_result_show_history(DescantPieceResult *self, const DescantPiece *piece,
                                       const DescantRepertoireEntry *entry, guint part_index)
{
    g_return_if_fail(DESCANT_IS_PIECE_RESULT(self) && piece != nullptr && entry != nullptr);
    clear_result(self);
    g_hash_table_remove_all(self->reasons);
    gtk_label_set_text(self->headline, _("To work on from last time"));
    add_stored_weak_measures(self, piece, entry, part_index);
    gtk_widget_set_visible(GTK_WIDGET(self), self->weak_measure_count > 0);
}

int descant_piece_result_get_weak_measure(DescantPieceResult *self, guint rank)
{
    g_return_val_if_fail(DESCANT_IS_PIECE_RESULT(self), -1);
    return rank < self->weak_measure_count ? (int)self->weak_measures[rank] : -1;
}

static void draw_measure_map(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    const DescantPieceResult *self = data;
    if (self->assessment)
        descant_plot_measure_map(cr, style, area, self->assessment);
}

static void on_map_pressed(DescantPieceResult *self, [[maybe_unused]] int press_count, double x, double y)
{
    const DescantStyle style = descant_canvas_get_style(self->measure_map);
    const int cell = self->assessment
                         ? descant_measure_map_find_cell(&style, descant_canvas_get_area(self->measure_map),
                                                         self->assessment, x, y)
                         : -1;
    if (cell >= 0)
        g_signal_emit(self, measure_selected_signal, 0,
                      g_array_index(self->assessment->measures, DescantMeasureResult, cell).measure_index);
}

static void descant_piece_result_finalize(GObject *object)
{
    g_hash_table_unref(DESCANT_PIECE_RESULT(object)->reasons);
    g_object_unref(DESCANT_PIECE_RESULT(object)->settings);
    G_OBJECT_CLASS(descant_piece_result_parent_class)->finalize(object);
}

static void descant_piece_result_class_init(DescantPieceResultClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_piece_result_finalize;
    measure_selected_signal = g_signal_new("measure-selected", DESCANT_TYPE_PIECE_RESULT, G_SIGNAL_RUN_LAST,
                                           0, nullptr, nullptr, nullptr, G_TYPE_NONE, 1, G_TYPE_UINT);
    g_type_ensure(DESCANT_TYPE_CANVAS);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/piece_result.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantPieceResult, headline);
    gtk_widget_class_bind_template_child(widget_class, DescantPieceResult, remark);
    gtk_widget_class_bind_template_child(widget_class, DescantPieceResult, measure_map);
    gtk_widget_class_bind_template_child(widget_class, DescantPieceResult, weak_measure_rows);
}

static void descant_piece_result_init(DescantPieceResult *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->reasons = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_map_pressed), self);
    gtk_widget_add_controller(GTK_WIDGET(self->measure_map), GTK_EVENT_CONTROLLER(click));
}

DescantPieceResult *descant_piece_result_new(DescantSettings *settings)
{
    DescantPieceResult *self = g_object_new(DESCANT_TYPE_PIECE_RESULT, nullptr);
    self->settings = g_object_ref(settings);
    descant_canvas_set_view(self->measure_map, settings,
                            &(DescantView){.name = _("Measures"), .draw = draw_measure_map, .data = self});
    return self;
}
