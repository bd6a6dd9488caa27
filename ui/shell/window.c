#include "ui/shell/window.h"

#include <glib/gi18n.h>

#include "config.h"
#include "music/readers/piece_file.h"
#include "ui/pages/choir/choir_page.h"
#include "ui/pages/library/library_page.h"
#include "ui/pages/library/record_button.h"
#include "ui/pages/library/singer_switcher.h"
#include "ui/pages/live/live_page.h"
#include "ui/pages/practice/practice_page.h"
#include "ui/pages/teach/reference.h"
#include "ui/pages/teach/teach.h"
#include "ui/shell/input_banner.h"
#include "ui/shell/input_menu.h"
#include "ui/shell/preferences.h"
#include "ui/shell/presentation.h"
#include "ui/shell/transport_bar.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/canvas.h"
#include "ui/widgets/file_dialog.h"
#include "ui/widgets/shortcuts.h"
#include "ui/widgets/take_chooser.h"

struct _DescantWindow {
    AdwApplicationWindow parent_instance;
    DescantServices services;
    DescantPresentation *presentation;
    GtkWidget *content, *header;
    GtkBox *header_start, *header_end;
    AdwBin *banner, *transport_bar;
    AdwViewStack *pages;
    AdwViewSwitcherTitle *switcher;
    AdwViewSwitcherBar *switcher_bar;
    AdwToastOverlay *toast_overlay;
    bool focus_was_in_menu;
};

G_DEFINE_FINAL_TYPE(DescantWindow, descant_window, ADW_TYPE_APPLICATION_WINDOW)

static const DescantShortcut general_shortcuts[] = {
    {"<Control>o", "win.open", N_("Open a recording")},
    {"<Control>m", "win.start-capture", N_("Listen to the microphone")},
    {"<Control>d", "win.play-demo", N_("Play the demonstration voice")},
    {"F11", "win.toggle-presentation", N_("Present a view")},
    {"F10", nullptr, N_("Main menu")},
    {"<Control>comma", "win.preferences", N_("Preferences")},
    {"<Control>question", "win.shortcuts", N_("Keyboard shortcuts")},
    {"<Control>q|<Control>w", "window.close", N_("Quit")},
};

static const DescantShortcut page_shortcuts[] = {
    {"<Alt>1", "win.page::live", N_("Live")},
    {"<Alt>2", "win.page::practice", N_("Practice")},
    {"<Alt>3", "win.page::choir", N_("Choir")},
    {"<Alt>4", "win.page::library", N_("Library")},
};

const DescantServices *descant_window_get_services(DescantWindow *self)
{
    g_return_val_if_fail(DESCANT_IS_WINDOW(self), nullptr);
    return &self->services;
}

static void start_capture_if_idle(DescantWindow *self)
{
    if (descant_playback_get_status(self->services.playback)->state == DESCANT_LIVE_IDLE)
        descant_playback_start_capture(self->services.playback);
}

static void detect_piece_in_thread(GTask *task, void *self [[maybe_unused]], void *path,
                                   GCancellable *cancellable [[maybe_unused]])
{
    g_task_return_boolean(task, descant_is_piece_file(path));
}

static void on_piece_detected(GObject *object, GAsyncResult *result, void *data [[maybe_unused]])
{
    DescantWindow *self = DESCANT_WINDOW(object);
    const char *path = g_task_get_task_data(G_TASK(result));
    const bool is_piece = g_task_propagate_boolean(G_TASK(result), nullptr);
    if (!gtk_widget_get_visible(GTK_WIDGET(self)))
        return;
    if (!is_piece) {
        descant_playback_open_file(self->services.playback, path, nullptr);
        return;
    }
    adw_view_stack_set_visible_child_name(self->pages, "practice");
    descant_practice_page_open_piece(adw_view_stack_get_visible_child(self->pages), path);
    start_capture_if_idle(self);
}

static void open_recording_or_piece(void *self, const char *path)
{
    g_autoptr(GTask) task = g_task_new(self, nullptr, on_piece_detected, nullptr);
    g_task_set_task_data(task, g_strdup(path), g_free);
    g_task_run_in_thread(task, detect_piece_in_thread);
}

static void open_model(void *self, const char *path)
{
    descant_results_open_user_model(DESCANT_WINDOW(self)->services.results, path);
    adw_view_stack_set_visible_child_name(DESCANT_WINDOW(self)->pages, "live");
}

void descant_window_open_file(DescantWindow *self, GFile *file)
{
    g_return_if_fail(DESCANT_IS_WINDOW(self));
    const char *path = g_file_peek_path(file);
    if (path && !g_str_has_suffix(path, ".json")) {
        open_recording_or_piece(self, path);
        return;
    }
    if (path)
        open_model(self, path);
    else
        descant_messages_show_toast(self->services.messages, _("Only files on this computer can be opened"));
    start_capture_if_idle(self);
}

static gboolean on_drop(DescantWindow *self, const GValue *value)
{
    descant_window_open_file(self, g_value_get_object(value));
    return TRUE;
}

static void show_open_recording_dialog(DescantWindow *self)
{
    descant_show_file_dialog(
        GTK_WIDGET(self),
        &(DescantFileDialog){.title = _("Open a Recording"), .filter = descant_create_media_file_filter()},
        open_recording_or_piece);
}

static void show_open_model_dialog(DescantWindow *self)
{
    GtkFileFilter *filter = gtk_file_filter_new();
    gtk_file_filter_set_name(filter, _("Models"));
    gtk_file_filter_add_suffix(filter, "json");
    descant_show_file_dialog(GTK_WIDGET(self),
                             &(DescantFileDialog){.title = _("Open a Model"), .filter = filter}, open_model);
}

static void show_preferences(DescantWindow *self)
{
    descant_show_preferences(GTK_WINDOW(self), self->services.settings);
}

static void toggle_presentation(DescantWindow *self)
{
    if (!descant_presentation_toggle_active(self->presentation, GTK_WIDGET(self->pages)))
        descant_messages_show_toast(self->services.messages, _("This page has no view to present"));
}

/* Focuses the page stack. By default GTK focuses the first button, which then consumes Space. */
static void on_presenting_changed(DescantWindow *self)
{
    const bool presenting = gtk_widget_get_visible(GTK_WIDGET(self->presentation));
    gtk_widget_set_can_focus(self->content, !presenting);
    if (!presenting)
        gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->pages));
}

/* Focuses the page stack if the focus was on the previous page; see on_presenting_changed(). */
static void on_page_changed(DescantWindow *self)
{
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(self));
    if (!focus || gtk_widget_is_ancestor(focus, GTK_WIDGET(self->pages)))
        gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->pages));
}

/* Focuses the page stack when a header bar menu closes; see on_presenting_changed(). */
static void on_focus_changed(DescantWindow *self)
{
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(self));
    if (!focus)
        return;
    const bool in_header = gtk_widget_is_ancestor(focus, self->header), was_in_menu = self->focus_was_in_menu;
    self->focus_was_in_menu = in_header && gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER);
    if (was_in_menu && in_header && !self->focus_was_in_menu)
        gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->pages));
}

static void show_about_window(DescantWindow *self)
{
    adw_show_about_window(
        GTK_WINDOW(self), "application-name", _("Descant"), "application-icon", DESCANT_APP_ID, "version",
        DESCANT_VERSION, "license-type", GTK_LICENSE_GPL_3_0, "comments",
        _("A vocal trainer. Its scores describe a sound, not a person. What you sing stays on "
          "this computer, and is saved only when you ask."),
        "translator-credits", _("translator-credits"), nullptr);
}

static void show_page(GtkWidget *self, const char *action [[maybe_unused]], GVariant *name)
{
    adw_view_stack_set_visible_child_name(DESCANT_WINDOW(self)->pages, g_variant_get_string(name, nullptr));
}

static void show_comparison(DescantWindow *self)
{
    descant_compare_present(GTK_WINDOW(self), &self->services,
                            descant_playback_get_recording(self->services.playback), (DescantTitledPath){});
}

static void show_voice_lab(DescantWindow *self)
{
    descant_lab_present(GTK_WINDOW(self), &self->services);
}

static void export_recording_report(void *window, const char *path, const char *title)
{
    DescantWindow *self = window;
    if (g_str_equal(adw_view_stack_get_visible_child_name(self->pages), "choir"))
        descant_export_rehearsal(window, &self->services, (DescantTitledPath){path, title});
    else
        descant_export_report(window, &self->services, (DescantTitledPath){path, title});
}

static void export_report(DescantWindow *self)
{
    const DescantTitledPath recording = descant_playback_get_recording(self->services.playback);
    if (recording.path)
        export_recording_report(self, recording.path, recording.title);
    else
        descant_show_recording_chooser(GTK_WIDGET(self), self->services.profile,
                                       _("Choose the Recording to Report On"), export_recording_report);
}

static DescantTitledPath parse_recording_parameter(GVariant *parameter)
{
    DescantTitledPath recording;
    g_variant_get(parameter, "(^&ay&s)", &recording.path, &recording.title);
    return recording;
}

/* Compares with the open recording, unless that is the same file. */
static void on_compare_recording_action(GtkWidget *widget, const char *action [[maybe_unused]],
                                        GVariant *parameter)
{
    DescantWindow *self = DESCANT_WINDOW(widget);
    const DescantTitledPath recording = parse_recording_parameter(parameter);
    const DescantTitledPath open_recording = descant_playback_get_recording(self->services.playback);
    const bool is_same_file = g_strcmp0(open_recording.path, recording.path) == 0;
    descant_compare_present(GTK_WINDOW(self), &self->services, recording,
                            is_same_file ? (DescantTitledPath){} : open_recording);
}

static void on_pin_recording_action(GtkWidget *widget, const char *action [[maybe_unused]],
                                    GVariant *parameter)
{
    descant_pin_recording(&DESCANT_WINDOW(widget)->services, parse_recording_parameter(parameter));
}

static void on_export_recording_report_action(GtkWidget *widget, const char *action [[maybe_unused]],
                                              GVariant *parameter)
{
    descant_export_report(GTK_WINDOW(widget), &DESCANT_WINDOW(widget)->services,
                          parse_recording_parameter(parameter));
}

static void on_view_selected(DescantWindow *self, const char *response, GObject *dialog)
{
    GtkWidget *view = g_object_get_data(dialog, response);
    if (view)
        descant_export_view(GTK_WINDOW(self), &self->services, view);
}

static void export_view(DescantWindow *self)
{
    g_autoptr(GPtrArray) views = descant_canvas_list_presentable(GTK_WIDGET(self->pages));
    if (views->len == 0) {
        descant_messages_show_toast(self->services.messages, _("This page has no view to export"));
        return;
    }
    if (views->len == 1) {
        descant_export_view(GTK_WINDOW(self), &self->services, views->pdata[0]);
        return;
    }
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), _("Export Which View?"), nullptr));
    adw_message_dialog_add_response(dialog, "close", _("_Cancel"));
    for (guint i = views->len; i-- > 0;) {
        g_autofree char *response = g_strdup_printf("view-%u", i);
        adw_message_dialog_add_response(dialog, response, descant_canvas_get_name(views->pdata[i]));
        g_object_set_data_full(G_OBJECT(dialog), response, g_object_ref(views->pdata[i]), g_object_unref);
    }
    g_signal_connect_swapped(dialog, "response", G_CALLBACK(on_view_selected), self);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void start_capture(DescantWindow *self)
{
    descant_playback_start_capture(self->services.playback);
}

static void play_demo(DescantWindow *self)
{
    descant_playback_play_demo(self->services.playback);
}

static void add_actions(DescantWindow *self)
{
    static const DescantAction actions[] = {
        {"open", G_CALLBACK(show_open_recording_dialog)},
        {"open-model", G_CALLBACK(show_open_model_dialog)},
        {"start-capture", G_CALLBACK(start_capture)},
        {"play-demo", G_CALLBACK(play_demo)},
        {"toggle-presentation", G_CALLBACK(toggle_presentation)},
        {"preferences", G_CALLBACK(show_preferences)},
        {"shortcuts", G_CALLBACK(descant_show_shortcuts)},
        {"compare", G_CALLBACK(show_comparison)},
        {"voice-lab", G_CALLBACK(show_voice_lab)},
        {"export-report", G_CALLBACK(export_report)},
        {"export-view", G_CALLBACK(export_view)},
        {"about", G_CALLBACK(show_about_window)},
    };
    descant_add_actions_to_map(G_ACTION_MAP(self), GTK_WIDGET(self), actions, G_N_ELEMENTS(actions));
    descant_add_shortcuts(GTK_WIDGET(self), N_("General"), general_shortcuts,
                          G_N_ELEMENTS(general_shortcuts));
    descant_add_shortcuts(GTK_WIDGET(self), N_("Pages"), page_shortcuts, G_N_ELEMENTS(page_shortcuts));
}

/* A button that stayed focused after a click would consume the page's Space shortcut. */
static void disable_focus_on_click(GtkWidget *widget)
{
    if (GTK_IS_POPOVER(widget))
        return;
    gtk_widget_set_focus_on_click(widget, FALSE);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        disable_focus_on_click(child);
}

static void add_child_widgets(DescantWindow *self)
{
    adw_view_stack_add_titled_with_icon(self->pages, descant_live_page_new(&self->services), "live",
                                        _("Live"), "audio-input-microphone-symbolic");
    adw_view_stack_add_titled_with_icon(self->pages, descant_practice_page_new(&self->services), "practice",
                                        _("Practice"), "emblem-music-symbolic");
    adw_view_stack_add_titled_with_icon(self->pages, descant_choir_page_new(&self->services), "choir",
                                        _("Choir"), "system-users-symbolic");
    adw_view_stack_add_titled_with_icon(self->pages, descant_library_page_new(&self->services), "library",
                                        _("Library"), "view-list-bullet-symbolic");

    gtk_box_append(
        self->header_start,
        descant_input_menu_new(self->services.settings, self->services.playback, self->services.results));
    gtk_box_append(self->header_start, descant_singer_switcher_new(self->services.profile));
    gtk_box_append(self->header_end,
                   descant_record_button_new(self->services.messages, self->services.shutdown,
                                             self->services.playback, self->services.profile));
    adw_bin_set_child(self->banner,
                      descant_input_banner_new(self->services.messages, self->services.playback));
    adw_bin_set_child(self->transport_bar,
                      descant_transport_bar_new(self->services.settings, self->services.shutdown,
                                                self->services.playback, self->services.results));
    descant_presentation_add_shortcuts(self->presentation);
    disable_focus_on_click(self->header);
    disable_focus_on_click(GTK_WIDGET(self->transport_bar));
}

static void show_toast(DescantWindow *self, AdwToast *toast)
{
    const bool presenting = gtk_widget_get_visible(GTK_WIDGET(self->presentation));
    adw_toast_overlay_add_toast(presenting ? descant_presentation_get_toast_overlay(self->presentation)
                                           : self->toast_overlay,
                                g_object_ref(toast));
}

static void update_title(DescantWindow *self)
{
    const char *title = descant_playback_get_title(self->services.playback);
    gtk_window_set_title(GTK_WINDOW(self), title ? title : _("Descant"));
}

static gboolean update_switcher_bar(GtkWidget *widget, GdkFrameClock *clock [[maybe_unused]],
                                    void *data [[maybe_unused]])
{
    DescantWindow *self = DESCANT_WINDOW(widget);
    adw_view_switcher_bar_set_reveal(self->switcher_bar,
                                     adw_view_switcher_title_get_title_visible(self->switcher));
    return G_SOURCE_REMOVE;
}

/* Deferred to the next tick callback: title-visible changes during size allocation, when the switcher bar
 * can no longer be revealed. */
static void queue_switcher_bar_update(GtkWidget *self)
{
    gtk_widget_add_tick_callback(self, update_switcher_bar, nullptr, nullptr);
}

static gboolean descant_window_close_request(GtkWindow *window)
{
    DescantWindow *self = DESCANT_WINDOW(window);
    GSettings *gsettings = descant_settings_get_gsettings(self->services.settings);
    int width, height;
    gtk_window_get_default_size(window, &width, &height);
    g_settings_set_int(gsettings, "window-width", width);
    g_settings_set_int(gsettings, "window-height", height);
    g_settings_set_boolean(gsettings, "window-maximized", gtk_window_is_maximized(window));
    gtk_widget_hide(GTK_WIDGET(self));
    /* The services must outlive the window, which `finished` destroys. */
    g_auto(DescantServices) services = descant_services_copy(&self->services);
    descant_shutdown_start(services.shutdown);
    return TRUE;
}

static void descant_window_dispose(GObject *object)
{
    DescantWindow *self = DESCANT_WINDOW(object);
    G_OBJECT_CLASS(descant_window_parent_class)->dispose(object);
    descant_services_clear(&self->services);
}

static void descant_window_class_init(DescantWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_window_dispose;
    GTK_WINDOW_CLASS(class)->close_request = descant_window_close_request;
    g_type_ensure(DESCANT_TYPE_PRESENTATION);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/window.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantWindow, presentation);
    gtk_widget_class_bind_template_child(widget_class, DescantWindow, content);
    gtk_widget_class_bind_template_child(widget_class, DescantWindow, header);
    gtk_widget_class_bind_template_child(widget_class, DescantWindow, header_start);
    gtk_widget_class_bind_template_child(widget_class, DescantWindow, header_end);
    gtk_widget_class_bind_template_child(widget_class, DescantWindow, banner);
    gtk_widget_class_bind_template_child(widget_class, DescantWindow, transport_bar);
    gtk_widget_class_bind_template_child(widget_class, DescantWindow, pages);
    gtk_widget_class_bind_template_child(widget_class, DescantWindow, switcher);
    gtk_widget_class_bind_template_child(widget_class, DescantWindow, switcher_bar);
    gtk_widget_class_bind_template_child(widget_class, DescantWindow, toast_overlay);
    gtk_widget_class_install_action(widget_class, "win.page", "s", show_page);
    gtk_widget_class_install_action(widget_class, "win.compare-recording", "(ays)",
                                    on_compare_recording_action);
    gtk_widget_class_install_action(widget_class, "win.pin-recording", "(ays)", on_pin_recording_action);
    gtk_widget_class_install_action(widget_class, "win.export-recording-report", "(ays)",
                                    on_export_recording_report_action);
}

static void descant_window_init(DescantWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_object(self->presentation, "notify::visible", G_CALLBACK(on_presenting_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->switcher, "notify::title-visible", G_CALLBACK(queue_switcher_bar_update),
                            self, G_CONNECT_SWAPPED);
    queue_switcher_bar_update(GTK_WIDGET(self));
    GtkDropTarget *drop_target = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);
    g_signal_connect_swapped(drop_target, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop_target));
}

DescantWindow *descant_window_new(GtkApplication *application)
{
    DescantWindow *self = g_object_new(DESCANT_TYPE_WINDOW, "application", application, nullptr);
    self->services = descant_services_create();
    g_signal_connect_object(self->services.messages, "toast-added", G_CALLBACK(show_toast), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->services.playback, "source-changed", G_CALLBACK(update_title), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->services.shutdown, "finished", G_CALLBACK(gtk_window_destroy), self,
                            G_CONNECT_SWAPPED);
    add_actions(self);
    add_child_widgets(self);
    g_signal_connect(self, "notify::focus-widget", G_CALLBACK(on_focus_changed), nullptr);
    g_signal_connect_object(self->pages, "notify::visible-child", G_CALLBACK(on_page_changed), self,
                            G_CONNECT_SWAPPED);

    GSettings *gsettings = descant_settings_get_gsettings(self->services.settings);
    gtk_window_set_default_size(GTK_WINDOW(self), g_settings_get_int(gsettings, "window-width"),
                                g_settings_get_int(gsettings, "window-height"));
    if (g_settings_get_boolean(gsettings, "window-maximized"))
        gtk_window_maximize(GTK_WINDOW(self));
    gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->pages));
    return self;
}
