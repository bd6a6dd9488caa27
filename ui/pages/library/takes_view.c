#include "ui/pages/library/takes_view.h"

#include <glib/gi18n.h>

#include "ui/pages/library/take_details.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/shortcuts.h"
#include "ui/widgets/take_row.h"

struct _DescantTakesView {
    AdwBin parent_instance;
    DescantProfile *profile;
    DescantLibrary *library; /* (unowned) */
    GtkFilter *filter;       /* (unowned) */
    GtkSingleSelection *selection;
    char *pending_selection_id; /* (nullable): the take to select after the model update */
    bool is_model_changing;     /* automatic selection changes are ignored while true */
    char *search_text;
    GtkStack *state_stack;
    GtkWidget *search, *no_matches_label;
    GtkToggleButton *audio_only_button;
    GtkListView *list;
    GtkPaned *panes;
    GtkWidget *details;
};

G_DEFINE_FINAL_TYPE(DescantTakesView, descant_takes_view, ADW_TYPE_BIN)

static const DescantShortcut shortcuts[] = {
    {"<Control>f", "takes.search", N_("Search the takes")},
};

/* Casefolding does not normalize, and an imported file's name may have decomposed accents.
 * Returns: (transfer full) */
static char *fold_text(const char *text)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_ALL_COMPOSE);
}

static bool contains_casefolded(const char *text, const char *folded_query)
{
    g_autofree char *folded = text ? fold_text(text) : nullptr;
    return folded && strstr(folded, folded_query);
}

static gboolean matches_filter(void *item, void *data)
{
    DescantTakesView *self = data;
    const DescantTake *take = item;
    if (!take->has_audio && gtk_toggle_button_get_active(self->audio_only_button))
        return FALSE;
    return !*self->search_text || contains_casefolded(descant_take_get_title(take), self->search_text) ||
           contains_casefolded(take->notes, self->search_text) ||
           contains_casefolded(take->result.exercise_title, self->search_text);
}

static void update_details(DescantTakesView *self)
{
    if (self->is_model_changing)
        return;
    DescantTake *take = gtk_single_selection_get_selected_item(self->selection);
    g_free(self->pending_selection_id);
    self->pending_selection_id = take ? g_strdup(take->id) : nullptr;
    gtk_widget_set_visible(self->no_matches_label, take == nullptr);
    descant_take_details_set_take(DESCANT_TAKE_DETAILS(self->details), take);
}

static void update_filter(DescantTakesView *self)
{
    g_free(self->search_text);
    self->search_text = g_strstrip(fold_text(gtk_editable_get_text(GTK_EDITABLE(self->search))));
    gtk_filter_changed(self->filter, GTK_FILTER_CHANGE_DIFFERENT);
    update_details(self);
}

static bool is_editing_details(DescantTakesView *self)
{
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
    return (GTK_IS_TEXT(focus) || GTK_IS_TEXT_VIEW(focus)) && gtk_widget_is_ancestor(focus, self->details);
}

/* Selects a newly recorded, imported or restored take, unless a text field of the details has the focus. */
static void on_items_changed(DescantTakesView *self, guint position, guint removed, guint added,
                             GListModel *takes)
{
    self->is_model_changing = true;
    if (added <= removed || (gtk_widget_get_mapped(self->details) && is_editing_details(self)))
        return;
    g_autoptr(DescantTake) take = g_list_model_get_item(takes, position);
    g_free(self->pending_selection_id);
    self->pending_selection_id = g_strdup(take->id);
}

static void apply_pending_selection(DescantTakesView *self)
{
    GListModel *filtered_takes = G_LIST_MODEL(self->selection);
    for (guint i = 0, take_count = g_list_model_get_n_items(filtered_takes);
         self->pending_selection_id && i < take_count; i++) {
        g_autoptr(DescantTake) take = g_list_model_get_item(filtered_takes, i);
        if (!g_str_equal(take->id, self->pending_selection_id))
            continue;
        if (i != gtk_single_selection_get_selected(self->selection)) {
            gtk_single_selection_set_selected(self->selection, i);
            gtk_widget_activate_action(GTK_WIDGET(self->list), "list.scroll-to-item", "u", i);
        }
        return;
    }
}

static void on_takes_changed(DescantTakesView *self)
{
    apply_pending_selection(self);
    self->is_model_changing = false;
    update_details(self);
    const bool has_takes = g_list_model_get_n_items(descant_library_get_takes(self->library)) > 0;
    gtk_stack_set_visible_child_name(self->state_stack, has_takes ? "takes"
                                                        : descant_library_is_loading(self->library)
                                                            ? "loading"
                                                            : "empty");
}

static void play_selected_take(DescantTakesView *self)
{
    gtk_widget_activate_action(self->details, "take.play", nullptr);
}

static void focus_search(DescantTakesView *self)
{
    gtk_widget_grab_focus(self->search);
}

static void focus_list(DescantTakesView *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->list));
}

static void end_search(DescantTakesView *self)
{
    gtk_editable_set_text(GTK_EDITABLE(self->search), "");
    focus_list(self);
}

static void descant_takes_view_dispose(GObject *object)
{
    DescantTakesView *self = DESCANT_TAKES_VIEW(object);
    self->is_model_changing = true;
    if (self->selection)
        gtk_single_selection_set_model(self->selection, nullptr);
    g_clear_object(&self->selection);
    g_clear_pointer(&self->pending_selection_id, g_free);
    g_clear_pointer(&self->search_text, g_free);
    G_OBJECT_CLASS(descant_takes_view_parent_class)->dispose(object);
    g_clear_object(&self->profile);
}

static void descant_takes_view_class_init(DescantTakesViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_takes_view_dispose;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/library/takes_view.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantTakesView, state_stack);
    gtk_widget_class_bind_template_child(widget_class, DescantTakesView, panes);
    gtk_widget_class_bind_template_child(widget_class, DescantTakesView, search);
    gtk_widget_class_bind_template_child(widget_class, DescantTakesView, audio_only_button);
    gtk_widget_class_bind_template_child(widget_class, DescantTakesView, no_matches_label);
    gtk_widget_class_bind_template_child(widget_class, DescantTakesView, list);
    gtk_widget_class_bind_template_callback(widget_class, update_filter);
    gtk_widget_class_bind_template_callback(widget_class, end_search);
    gtk_widget_class_bind_template_callback(widget_class, focus_list);
    gtk_widget_class_bind_template_callback(widget_class, play_selected_take);
}

static void descant_takes_view_init(DescantTakesView *self)
{
    static const DescantAction actions[] = {{"search", G_CALLBACK(focus_search)},
                                            {"focus-list", G_CALLBACK(focus_list)}};
    gtk_widget_init_template(GTK_WIDGET(self));
    self->search_text = g_strdup("");
    descant_add_action_group(GTK_WIDGET(self), "takes", actions, G_N_ELEMENTS(actions));
    descant_add_shortcuts(GTK_WIDGET(self), N_("Takes"), shortcuts, G_N_ELEMENTS(shortcuts));
}

/* Deferred until the widget is mapped, because the list view instantiates 200 rows. */
static void populate_list(DescantTakesView *self)
{
    g_signal_handlers_disconnect_by_func(self, populate_list, nullptr);
    GListModel *takes = descant_library_get_takes(self->library);
    g_signal_connect_object(takes, "items-changed", G_CALLBACK(on_items_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->library, "takes-changed", G_CALLBACK(on_takes_changed), self,
                            G_CONNECT_SWAPPED);
    self->filter = GTK_FILTER(gtk_custom_filter_new(matches_filter, self, nullptr));
    self->selection =
        gtk_single_selection_new(G_LIST_MODEL(gtk_filter_list_model_new(g_object_ref(takes), self->filter)));
    g_signal_connect_object(self->selection, "notify::selected-item", G_CALLBACK(update_details), self,
                            G_CONNECT_SWAPPED);
    g_autoptr(GtkListItemFactory) factory = descant_take_row_factory_new();
    gtk_list_view_set_factory(self->list, factory);
    gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(self->selection));
    on_takes_changed(self);
}

GtkWidget *descant_takes_view_new(const DescantServices *services)
{
    DescantTakesView *self = g_object_new(DESCANT_TYPE_TAKES_VIEW, nullptr);
    self->profile = g_object_ref(services->profile);
    self->library = descant_profile_get_library(services->profile);
    self->details = descant_take_details_new(services->settings, services->messages, services->shutdown,
                                             services->playback, services->profile);
    gtk_paned_set_end_child(self->panes, self->details);
    g_signal_connect(self, "map", G_CALLBACK(populate_list), nullptr);
    return GTK_WIDGET(self);
}
