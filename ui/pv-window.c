#include "ui/pv-signal.h"
#include "ui/pv-style.h"
#include "ui/pv-window-private.h"

#define DEFAULT_WIDTH 1400
#define DEFAULT_HEIGHT 920
#define BORDERS 10

G_DEFINE_FINAL_TYPE (PvWindow, pv_window, GTK_TYPE_APPLICATION_WINDOW)

static void
enable_actions (PvWindow *self, const char *names, gboolean enabled)
{
  g_auto (GStrv) list = g_strsplit (names, " ", -1);

  for (guint i = 0; list[i]; i++)
    g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), list[i])),
                                 enabled);
}

static void
update_controls (PvWindow *self)
{
  const PvStudy *study = pv_session_get_study (self->session);
  const PvPicture *picture = pv_stage_get_picture (self->stage);
  g_autoptr (GArray) selection = pv_stage_dup_selected_scopes (self->stage);
  guint only = pv_stage_get_only_selected (self->stage);
  gboolean is_running = pv_runner_is_running (self->runner);

  enable_actions (self, "soft", study != NULL);
  enable_actions (self, "run", study && !is_running);
  enable_actions (self, "stop", is_running);
  enable_actions (self, "export zoom-in zoom-out zoom-reset zoom-fit select-all", picture != NULL);
  enable_actions (self, "open-groups close-groups",
                  picture && g_hash_table_size (picture->layout->tree->groups) > 0);
  enable_actions (self, "assign type-scope", selection->len > 0);
  enable_actions (self, "toggle-group",
                  picture && only != PV_NONE && picture->layout->tree->items[only].kind == PV_ITEM_GROUP);

  gtk_stack_set_visible_child_name (self->run_stack, is_running ? "stop" : "run");
  g_object_set (self->spinner, "active",
                is_running || pv_session_is_busy (self->session) || pv_stage_is_busy (self->stage), NULL);
}

static void
session_opened_cb (PvWindow *self)
{
  GFile *file = pv_session_get_file (self->session);
  g_autoptr (GFile) parent = g_file_get_parent (file);
  g_autofree char *base_name = g_file_get_basename (file);
  g_autofree char *title = g_filename_display_name (base_name);
  g_autofree char *folder =
      g_file_is_native (file) ? g_file_get_parse_name (parent) : g_strdup (_("Example"));

  gtk_header_bar_set_title (self->header_bar, title);
  gtk_header_bar_set_subtitle (self->header_bar, folder);
  gtk_widget_hide (GTK_WIDGET (self->info_bar));
  gtk_widget_grab_focus (GTK_WIDGET (self->canvas));
}

static void
session_changed_cb (PvWindow *self)
{
  const PvStudy *study = pv_session_get_study (self->session);
  g_autofree char *summary = pv_study_dup_summary (study);
  g_autofree char *planned = pv_machine_dup_planned_note (study->machine);

  gtk_label_set_text (self->summary_label, summary);
  gtk_label_set_text (self->planned_label, planned ? planned : "");
  g_simple_action_set_state (G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), "soft")),
                             g_variant_new_boolean (study->document->soft));
  update_controls (self);
}

static void
message_cb (PvWindow *self, const char *message)
{
  g_autofree char *valid = g_utf8_make_valid (message, -1);

  gtk_label_set_text (self->info_label, valid);
  gtk_widget_show (GTK_WIDGET (self->info_bar));
}

static void
view_changed_cb (PvWindow *self)
{
  double percent = 100 * pv_canvas_get_viewport (self->canvas)->zoom;
  g_autofree char *label = g_strdup_printf ("%.*f%%", percent < 1, percent);

  if (!g_str_equal (label, gtk_button_get_label (self->zoom_button)))
    gtk_button_set_label (self->zoom_button, label);
}

void
pv_window_open (PvWindow *self, GFile *file, const PvOptions *options)
{
  pv_session_open (self->session, file, options);
}

void
pv_window_open_example (PvWindow *self, const char *name, const PvOptions *options)
{
  g_autofree char *uri = g_strconcat ("resource://" PV_RESOURCE_PATH "/examples/", name, ".pbtxt", NULL);
  g_autoptr (GFile) file = g_file_new_for_uri (uri);

  pv_window_open (self, file, options);
}

static void
set_default_size (PvWindow *self)
{
  GdkMonitor *monitor = gdk_display_get_monitor (gtk_widget_get_display (GTK_WIDGET (self)), 0);
  GdkRectangle area = { 0, 0, DEFAULT_WIDTH, DEFAULT_HEIGHT };
  int header_height;

  if (monitor)
    gdk_monitor_get_workarea (monitor, &area);
  gtk_widget_get_preferred_height (GTK_WIDGET (self->header_bar), NULL, &header_height);
  gtk_window_set_default_size (GTK_WINDOW (self), MIN (area.width - BORDERS, DEFAULT_WIDTH),
                               MIN (area.height - BORDERS, DEFAULT_HEIGHT) - header_height);
}

/* Work in the background holds on to these, so they are told to stop rather than waited for. */
static void
pv_window_dispose (GObject *object)
{
  PvWindow *self = PV_WINDOW (object);

  pv_session_cancel (self->session);
  g_object_run_dispose (G_OBJECT (self->runner));
  g_object_run_dispose (G_OBJECT (self->stage));
  g_object_run_dispose (G_OBJECT (self->session));
  G_OBJECT_CLASS (pv_window_parent_class)->dispose (object);
}

static void
pv_window_finalize (GObject *object)
{
  PvWindow *self = PV_WINDOW (object);

  g_object_unref (self->runner);
  g_object_unref (self->stage);
  g_object_unref (self->session);
  G_OBJECT_CLASS (pv_window_parent_class)->finalize (object);
}

static void
pv_window_class_init (PvWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = pv_window_dispose;
  G_OBJECT_CLASS (klass)->finalize = pv_window_finalize;

  g_type_ensure (PV_TYPE_CANVAS);
  g_type_ensure (PV_TYPE_LOG_PANE);
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-window.ui");
  gtk_widget_class_bind_template_child (widget_class, PvWindow, header_bar);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, spinner);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, run_stack);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, info_bar);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, info_label);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, canvas);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, zoom_button);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, log_pane);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, summary_label);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, planned_label);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_hide);
  gtk_widget_class_bind_template_callback (widget_class, pv_window_pop_up_menu);
  gtk_widget_class_bind_template_callback (widget_class, view_changed_cb);
}

static void
pv_window_init (PvWindow *self)
{
  self->session = pv_session_new ();
  self->stage = pv_stage_new (self->session);
  self->runner = pv_runner_new (self->session);

  gtk_widget_init_template (GTK_WIDGET (self));
  set_default_size (self);
  pv_canvas_attach (self->canvas, self->stage);
  pv_log_pane_attach (self->log_pane, self->runner, self->stage);
  pv_window_add_file_actions (self);
  pv_window_add_device_actions (self);
  pv_window_add_view_actions (self);

  pv_listen (self->session, "opened", session_opened_cb, self);
  pv_listen (self->session, "changed", session_changed_cb, self);
  pv_listen (self->session, "message", message_cb, self);
  pv_listen (self->session, "busy-changed", update_controls, self);
  pv_listen (self->stage, "selection-changed", update_controls, self);
  pv_listen (self->runner, "state-changed", update_controls, self);
  update_controls (self);
}

PvWindow *
pv_window_new (GtkApplication *application)
{
  return g_object_new (PV_TYPE_WINDOW, "application", application, NULL);
}
