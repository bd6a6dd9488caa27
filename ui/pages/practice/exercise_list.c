#include "ui/pages/practice/exercise_list.h"

#include <glib/gi18n.h>

#include "practice/catalog.h"
#include "practice/sing_back.h"

#define NAME_KEY "descant-exercise-name"
#define RANGE_ROW_NAME "range"
#define SING_BACK_ROW_NAME "sing-back"

struct _DescantExerciseList {
    GtkBox parent_instance;
    DescantSettings *settings;
    DescantPlayback *playback;
    GSettings *page_settings;
    DescantExercise *exercise;      /* (owned) (nullable) */
    char *status_message;           /* (owned) (nullable) */
    GCancellable *load_cancellable; /* (nullable) */
    /* A copy of the last loop, because starting a sing-back exercise closes the open file. */
    char *loop_path, *loop_title; /* (owned) (nullable) */
    DescantSpan loop;

    GtkListBox *rows;
    /* (nullable) (unowned): a file that has never loaded. It is listed only while selected, to show why. */
    GtkListBoxRow *provisional_row;
};

G_DEFINE_FINAL_TYPE(DescantExerciseList, descant_exercise_list, GTK_TYPE_BOX)

static guint changed_signal;

/* Returns: (transfer none) (nullable) */
static const char *get_row_name(GtkListBoxRow *row)
{
    return row ? g_object_get_data(G_OBJECT(row), NAME_KEY) : nullptr;
}

static const char *get_selected_name(DescantExerciseList *self)
{
    return get_row_name(gtk_list_box_get_selected_row(self->rows));
}

bool descant_exercise_list_is_range_selected(DescantExerciseList *self)
{
    g_return_val_if_fail(DESCANT_IS_EXERCISE_LIST(self), false);
    return g_strcmp0(get_selected_name(self), RANGE_ROW_NAME) == 0;
}

const DescantExercise *descant_exercise_list_get_exercise(DescantExerciseList *self)
{
    g_return_val_if_fail(DESCANT_IS_EXERCISE_LIST(self), nullptr);
    return self->exercise;
}

const char *descant_exercise_list_get_status_message(DescantExerciseList *self)
{
    g_return_val_if_fail(DESCANT_IS_EXERCISE_LIST(self), nullptr);
    return self->status_message;
}

bool descant_exercise_list_needs_loop(DescantExerciseList *self)
{
    g_return_val_if_fail(DESCANT_IS_EXERCISE_LIST(self), false);
    return g_strcmp0(get_selected_name(self), SING_BACK_ROW_NAME) == 0 && !self->loop_path;
}

/* @exercise, @status_message: (transfer full) (nullable) */
static void set_exercise(DescantExerciseList *self, DescantExercise *exercise, char *status_message)
{
    DescantExercise *previous_exercise = self->exercise;
    self->exercise = exercise;
    g_free(self->status_message);
    self->status_message = status_message;
    g_signal_emit(self, changed_signal, 0);
    g_clear_pointer(&previous_exercise, descant_exercise_free);
}

typedef struct {
    char *path, *title;
    DescantSpan loop; /* empty for an exercise file */
    DescantNotation notation;
} LoadRequest;

static void load_request_free(void *data)
{
    LoadRequest *request = data;
    g_free(request->path);
    g_free(request->title);
    g_free(request);
}

static void load_exercise_in_thread(GTask *task, [[maybe_unused]] void *self, void *data,
                                    [[maybe_unused]] GCancellable *cancellable)
{
    const LoadRequest *request = data;
    GError *error = nullptr;
    DescantExercise *exercise =
        request->loop.end_s > request->loop.start_s
            ? descant_sing_back_load(request->path, request->loop, request->title, &request->notation, &error)
            : descant_exercise_load(request->path, &error);
    if (exercise)
        g_task_return_pointer(task, exercise, (GDestroyNotify)descant_exercise_free);
    else
        g_task_return_error(task, error);
}

static void save_file_list(DescantExerciseList *self)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    const char *name;
    for (int i = 0; (name = get_row_name(gtk_list_box_get_row_at_index(self->rows, i))); i++)
        if (g_path_is_absolute(name) && g_strcmp0(name, get_row_name(self->provisional_row)) != 0)
            g_ptr_array_add(paths, (char *)name);
    g_settings_set_value(self->page_settings, "files",
                         g_variant_new_bytestring_array((const char *const *)paths->pdata, paths->len));
}

static void save_selection(DescantExerciseList *self)
{
    const char *name = get_selected_name(self);
    g_settings_set_string(self->page_settings, "exercise", g_utf8_validate(name, -1, nullptr) ? name : "");
}

static void keep_provisional_row(DescantExerciseList *self)
{
    if (!g_steal_pointer(&self->provisional_row))
        return;
    save_file_list(self);
    save_selection(self);
}

static void remove_provisional_row(DescantExerciseList *self)
{
    if (self->provisional_row)
        gtk_list_box_remove(self->rows, GTK_WIDGET(g_steal_pointer(&self->provisional_row)));
}

static void on_exercise_loaded([[maybe_unused]] GObject *source, GAsyncResult *result, void *self)
{
    const LoadRequest *request = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = nullptr;
    DescantExercise *exercise = g_task_propagate_pointer(G_TASK(result), &error);
    if (exercise)
        keep_provisional_row(self);
    if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        set_exercise(self, exercise,
                     error ? g_strdup_printf(_("Cannot use “%s”: %s"), request->title, error->message)
                           : nullptr);
}

static void load_exercise_async(DescantExerciseList *self, const char *path, const char *title,
                                DescantSpan loop)
{
    LoadRequest *request = g_new(LoadRequest, 1);
    *request =
        (LoadRequest){g_strdup(path), g_strdup(title), loop, descant_settings_get_notation(self->settings)};
    self->load_cancellable = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(nullptr, self->load_cancellable, on_exercise_loaded, self);
    g_task_set_task_data(task, request, load_request_free);
    set_exercise(self, nullptr, g_strdup(_("Opening…")));
    g_task_run_in_thread(task, load_exercise_in_thread);
}

static void cancel_loading(DescantExerciseList *self)
{
    g_cancellable_cancel(self->load_cancellable);
    g_clear_object(&self->load_cancellable);
}

/* Reloads a file on every selection, so that edits take effect. */
static void load_selected_exercise(DescantExerciseList *self)
{
    const char *name = get_selected_name(self);
    if (!name)
        return;
    cancel_loading(self);
    if (gtk_list_box_get_selected_row(self->rows) != self->provisional_row) {
        remove_provisional_row(self);
        save_selection(self);
    }
    if (g_path_is_absolute(name)) {
        g_autofree char *title = g_filename_display_basename(name);
        load_exercise_async(self, name, title, (DescantSpan){0, 0});
    } else if (!g_str_equal(name, SING_BACK_ROW_NAME)) {
        set_exercise(self, descant_catalog_load(name), nullptr);
    } else if (self->loop_path) {
        load_exercise_async(self, self->loop_path, self->loop_title, self->loop);
    } else {
        set_exercise(
            self, nullptr,
            g_strdup(_("Open a recording or a take, and loop a phrase on its timeline (Ctrl+L). It is then "
                       "played here for you to sing back over its own trace.")));
    }
}

static void on_loop_changed(DescantExerciseList *self)
{
    const DescantSpan loop = descant_playback_get_loop(self->playback);
    if (loop.end_s <= loop.start_s || !descant_playback_get_path(self->playback))
        return;
    g_free(self->loop_path);
    g_free(self->loop_title);
    self->loop_path = g_strdup(descant_playback_get_path(self->playback));
    self->loop_title = g_strdup(descant_playback_get_title(self->playback));
    self->loop = loop;
    if (g_strcmp0(get_selected_name(self), SING_BACK_ROW_NAME) == 0)
        load_selected_exercise(self);
}

static void on_remove_file_clicked(DescantExerciseList *self, GtkWidget *button)
{
    GtkWidget *row = gtk_widget_get_ancestor(button, GTK_TYPE_LIST_BOX_ROW);
    if (GTK_LIST_BOX_ROW(row) == self->provisional_row)
        self->provisional_row = nullptr;
    if (gtk_list_box_row_is_selected(GTK_LIST_BOX_ROW(row)))
        descant_exercise_list_move_selection(self, -1);
    gtk_list_box_remove(self->rows, row);
    save_file_list(self);
}

static GtkListBoxRow *add_row(DescantExerciseList *self, const char *name, const char *title)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_box_append(GTK_BOX(box),
                   g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 0.0f, "hexpand", TRUE, "ellipsize",
                                PANGO_ELLIPSIZE_END, "max-width-chars", 24, nullptr));
    if (g_path_is_absolute(name)) {
        GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "has-frame",
                                         FALSE, "tooltip-text", _("Remove from the List"), nullptr);
        gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                       _("Remove from the List"), -1);
        g_signal_connect_object(button, "clicked", G_CALLBACK(on_remove_file_clicked), self,
                                G_CONNECT_SWAPPED);
        gtk_box_append(GTK_BOX(box), button);
    }
    GtkListBoxRow *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "focus-on-click", FALSE, nullptr);
    g_object_set_data_full(G_OBJECT(row), NAME_KEY, g_strdup(name), g_free);
    gtk_list_box_append(self->rows, GTK_WIDGET(row));
    return row;
}

static GtkListBoxRow *add_file_row(DescantExerciseList *self, const char *path)
{
    g_autofree char *title = g_filename_display_basename(path);
    return add_row(self, path, title);
}

void descant_exercise_list_select_by_name(DescantExerciseList *self, const char *name)
{
    g_return_if_fail(DESCANT_IS_EXERCISE_LIST(self));
    GtkListBoxRow *row;
    int index = 0;
    while ((row = gtk_list_box_get_row_at_index(self->rows, index)) && !g_str_equal(get_row_name(row), name))
        index++;
    if (!row && g_path_is_absolute(name)) {
        remove_provisional_row(self);
        row = self->provisional_row = add_file_row(self, name);
    }
    row = row ? row : gtk_list_box_get_row_at_index(self->rows, 0);
    if (gtk_list_box_row_is_selected(row))
        load_selected_exercise(self);
    else
        gtk_list_box_select_row(self->rows, row);
}

void descant_exercise_list_move_selection(DescantExerciseList *self, int row_offset)
{
    g_return_if_fail(DESCANT_IS_EXERCISE_LIST(self));
    const int index = gtk_list_box_row_get_index(gtk_list_box_get_selected_row(self->rows)) + row_offset;
    GtkListBoxRow *row = index >= 0 ? gtk_list_box_get_row_at_index(self->rows, index) : nullptr;
    if (row)
        gtk_list_box_select_row(self->rows, row);
}

static void scroll_to_selection(DescantExerciseList *self)
{
    GtkWidget *row = GTK_WIDGET(gtk_list_box_get_selected_row(self->rows));
    GtkAdjustment *adjustment = gtk_list_box_get_adjustment(self->rows);
    graphene_rect_t bounds;
    if (row && adjustment && gtk_widget_compute_bounds(row, GTK_WIDGET(self->rows), &bounds))
        gtk_adjustment_clamp_page(adjustment, bounds.origin.y, bounds.origin.y + 1.5 * bounds.size.height);
}

static void update_row_header(GtkListBoxRow *row, GtkListBoxRow *previous_row, [[maybe_unused]] void *data)
{
    const bool needs_separator = g_str_equal(get_row_name(row), RANGE_ROW_NAME) ||
                                 g_strcmp0(get_row_name(previous_row), SING_BACK_ROW_NAME) == 0;
    gtk_list_box_row_set_header(row,
                                needs_separator ? gtk_separator_new(GTK_ORIENTATION_HORIZONTAL) : nullptr);
}

static void descant_exercise_list_dispose(GObject *object)
{
    DescantExerciseList *self = DESCANT_EXERCISE_LIST(object);
    cancel_loading(self);
    /* Newer GTK versions emit a selection change while disposing the list. */
    if (self->rows) {
        g_signal_handlers_disconnect_by_data(gtk_list_box_get_adjustment(self->rows), self);
        g_signal_handlers_disconnect_by_data(self->rows, self);
    }
    G_OBJECT_CLASS(descant_exercise_list_parent_class)->dispose(object);
}

static void descant_exercise_list_finalize(GObject *object)
{
    DescantExerciseList *self = DESCANT_EXERCISE_LIST(object);
    g_clear_pointer(&self->exercise, descant_exercise_free);
    g_free(self->status_message);
    g_free(self->loop_path);
    g_free(self->loop_title);
    g_object_unref(self->page_settings);
    g_object_unref(self->playback);
    g_object_unref(self->settings);
    G_OBJECT_CLASS(descant_exercise_list_parent_class)->finalize(object);
}

static void descant_exercise_list_class_init(DescantExerciseListClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_exercise_list_dispose;
    G_OBJECT_CLASS(class)->finalize = descant_exercise_list_finalize;
    changed_signal = g_signal_new("changed", DESCANT_TYPE_EXERCISE_LIST, G_SIGNAL_RUN_LAST, 0, nullptr,
                                  nullptr, nullptr, G_TYPE_NONE, 0);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/exercise_list.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantExerciseList, rows);
}

static void descant_exercise_list_init(DescantExerciseList *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

DescantExerciseList *descant_exercise_list_new(DescantSettings *settings, DescantPlayback *playback,
                                               GSettings *page_settings)
{
    DescantExerciseList *self = g_object_new(DESCANT_TYPE_EXERCISE_LIST, nullptr);
    self->settings = g_object_ref(settings);
    self->playback = g_object_ref(playback);
    self->page_settings = g_object_ref(page_settings);
    for (guint i = 0; descant_catalog_get_name(i); i++) {
        g_autoptr(DescantExercise) exercise = descant_catalog_load(descant_catalog_get_name(i));
        add_row(self, exercise->name, exercise->title);
    }
    add_row(self, RANGE_ROW_NAME, _("Your range"));
    add_row(self, SING_BACK_ROW_NAME, _("Sing a phrase back"));
    g_autoptr(GVariant) files = g_settings_get_value(page_settings, "files");
    g_autofree const char **paths = g_variant_get_bytestring_array(files, nullptr);
    for (const char **path = paths; *path; path++)
        add_file_row(self, *path);
    gtk_list_box_set_header_func(self->rows, update_row_header, nullptr, nullptr);
    g_signal_connect_object(self->rows, "row-selected", G_CALLBACK(load_selected_exercise), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->rows, "row-selected", G_CALLBACK(scroll_to_selection), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(gtk_list_box_get_adjustment(self->rows), "changed",
                            G_CALLBACK(scroll_to_selection), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "loop-changed", G_CALLBACK(on_loop_changed), self, G_CONNECT_SWAPPED);
    return self;
}
