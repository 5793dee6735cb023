#include "core/report/pv-filter.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-menu.h"
#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"
#include "ui/window/pv-window-private.h"

G_DEFINE_FINAL_TYPE (PvWindow, pv_window, GTK_TYPE_APPLICATION_WINDOW)

void
pv_window_focus_canvas (PvWindow *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->canvas));
}

void
pv_window_show_page (gpointer page)
{
  GtkNotebook *notebook = GTK_NOTEBOOK (gtk_widget_get_parent (page));

  gtk_notebook_set_current_page (notebook, gtk_notebook_page_num (notebook, page));
}

void
pv_window_present_page (gpointer page)
{
  gtk_widget_show (gtk_widget_get_parent (page));
  pv_window_show_page (page);
}

static void
page_switched_cb (PvWindow *self, GtkWidget *page)
{
  if (self->log_tools)
    gtk_widget_set_visible (self->log_tools, PV_IS_LOG_PANE (page));
}

static void
workspace_opened_cb (PvWindow *self)
{
  const PvStudy *study = pv_workspace_get_study (self->workspace);

  if (pv_study_is_of_model (study) || !pv_graph_is_drawable (study->graph))
    pv_window_show_page (self->finder);
  else
    pv_window_show_page (self->palette);
  pv_window_remember_file (self);
  pv_window_focus_canvas (self);
}

static void
view_changed_cb (PvWindow *self)
{
  double percent = 100 * pv_canvas_get_viewport (self->canvas)->zoom;
  int n_decimals = percent < 1 ? 1 : 0;
  g_autofree char *label = g_strdup_printf ("%.*f%%", n_decimals, percent);

  if (!g_str_equal (label, gtk_button_get_label (self->zoom_button)))
    gtk_button_set_label (self->zoom_button, label);
}

static void
node_activated_cb (PvWindow *self)
{
  g_action_group_activate_action (G_ACTION_GROUP (self), "inspect", NULL);
}

static void
op_chosen_cb (PvWindow *self, const char *op)
{
  pv_window_focus_canvas (self);
  pv_canvas_add_node (self->canvas, op);
}

static void
close_now (PvWindow *self, GFile *unused)
{
  pv_window_store_state (self);
  pv_widget_destroy_later (GTK_WIDGET (self));
}

static gboolean
pv_window_delete_event (GtkWidget *widget, GdkEventAny *event)
{
  pv_window_guard_work (PV_WINDOW (widget), close_now, NULL);
  return GDK_EVENT_STOP;
}

/* Work in the background holds on to these, so they are told to stop rather than waited for. */
static void
pv_window_dispose (GObject *object)
{
  PvWindow *self = PV_WINDOW (object);

  /* A popover that closes hands the focus back, which must come before GTK forgets the focus. */
  gtk_widget_hide (GTK_WIDGET (self));
  self->pending = NULL;
  pv_job_abandon (&self->opening_baseline);
  g_clear_pointer (&self->export_request, pv_export_request_free);
  g_clear_object (&self->file_reloader);
  pv_search_controller_shutdown (self->search_controller);
  pv_runner_shutdown (self->runner);
  pv_graph_view_shutdown (self->graph_view);
  pv_workspace_shutdown (self->workspace);
  g_signal_handlers_disconnect_by_data (self->settings, self);
  G_OBJECT_CLASS (pv_window_parent_class)->dispose (object);
}

static void
pv_window_finalize (GObject *object)
{
  PvWindow *self = PV_WINDOW (object);

  g_object_unref (self->search_controller);
  g_object_unref (self->runner);
  g_object_unref (self->graph_view);
  g_object_unref (self->workspace);
  g_object_unref (self->settings);
  g_clear_object (&self->pending_file);
  g_object_unref (self->menus);
  G_OBJECT_CLASS (pv_window_parent_class)->finalize (object);
}

static void
bind_children (GtkWidgetClass *widget_class)
{
  gtk_widget_class_bind_template_child (widget_class, PvWindow, header_bar);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, message_bar);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, model_bar);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, proposal_bar);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, recovery_bar);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, status_bar);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, palette_paned);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, inspector_paned);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, log_paned);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, sidebar);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, zoom_bar);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, palette);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, finder);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, canvas);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, minimap);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, lens_bar);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, empty_state);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, view_button);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, zoom_button);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, notebook);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, log_pane);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, log_tools);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, copies_pane);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, off_gpu_pane);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, changes_pane);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, problems_pane);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, pins_pane);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, timeline_pane);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, memory_pane);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, observed_pane);
  gtk_widget_class_bind_template_child (widget_class, PvWindow, inspector);
}

static void
pv_window_class_init (PvWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const GType children[] = {
    PV_TYPE_CANVAS,        PV_TYPE_CHANGES_PANE,  PV_TYPE_FINDER,       PV_TYPE_LENS_BAR,
    PV_TYPE_MINIMAP,       PV_TYPE_COPIES_PANE,   PV_TYPE_INSPECTOR,    PV_TYPE_LOG_PANE,
    PV_TYPE_OFF_GPU_PANE,  PV_TYPE_PALETTE,       PV_TYPE_PINS_PANE,    PV_TYPE_PROBLEMS_PANE,
    PV_TYPE_TIMELINE_PANE, PV_TYPE_OBSERVED_PANE, PV_TYPE_HEADER_BAR,   PV_TYPE_MESSAGE_BAR,
    PV_TYPE_MODEL_BAR,     PV_TYPE_PROPOSAL_BAR,  PV_TYPE_RECOVERY_BAR, PV_TYPE_STATUS_BAR,
    PV_TYPE_MEMORY_PANE,
  };

  G_OBJECT_CLASS (klass)->dispose = pv_window_dispose;
  G_OBJECT_CLASS (klass)->finalize = pv_window_finalize;
  widget_class->delete_event = pv_window_delete_event;

  for (guint i = 0; i < G_N_ELEMENTS (children); i++)
    g_type_ensure (children[i]);
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-window.ui");
  bind_children (widget_class);
  gtk_widget_class_bind_template_callback (widget_class, pv_window_recover);
  gtk_widget_class_bind_template_callback (widget_class, pv_window_pop_up_menu);
  gtk_widget_class_bind_template_callback (widget_class, node_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, pv_window_focus_canvas);
  gtk_widget_class_bind_template_callback (widget_class, pv_log_pane_filter);
  gtk_widget_class_bind_template_callback (widget_class, pv_log_pane_save);
  gtk_widget_class_bind_template_callback (widget_class, page_switched_cb);
  gtk_widget_class_bind_template_callback (widget_class, op_chosen_cb);
  gtk_widget_class_bind_template_callback (widget_class, view_changed_cb);
}

static void
load_menus (PvWindow *self)
{
  self->menus = gtk_builder_new_from_resource (PV_RESOURCE_PATH "/menus.ui");
  self->recent_menu = G_MENU (gtk_builder_get_object (self->menus, "recent_menu"));
  self->model_menu = G_MENU (gtk_builder_get_object (self->menus, "model_menu"));
  pv_menu_set_on_button (self->view_button, self->menus, "view_menu");
}

static void
attach_panes (PvWindow *self)
{
  pv_canvas_attach (self->canvas, self->runner, self->graph_view);
  pv_minimap_attach (self->minimap, self->canvas, self->graph_view);
  pv_lens_bar_attach (self->lens_bar, self->graph_view);
  pv_finder_attach (self->finder, self->graph_view);
  pv_changes_pane_attach (self->changes_pane, self->graph_view);
  pv_log_pane_attach (self->log_pane, self->runner, self->graph_view);
  pv_copies_pane_attach (self->copies_pane, self->graph_view);
  pv_off_gpu_pane_attach (self->off_gpu_pane, self->graph_view);
  pv_problems_pane_attach (self->problems_pane, self->runner, self->graph_view);
  pv_pins_pane_attach (self->pins_pane, self->workspace);
  pv_timeline_pane_attach (self->timeline_pane, self->runner, self->graph_view);
  pv_memory_pane_attach (self->memory_pane, self->graph_view);
  pv_observed_pane_attach (self->observed_pane, self->graph_view);
  pv_inspector_attach (self->inspector, self->runner, self->graph_view);
}

static void
attach_bars (PvWindow *self)
{
  pv_header_bar_attach (self->header_bar, self->menus, self->graph_view, self->runner,
                        self->search_controller);
  pv_status_bar_attach (self->status_bar, self->graph_view, self->runner, self->search_controller);
  pv_proposal_bar_attach (self->proposal_bar, self->menus, self->workspace);
  pv_message_bar_attach (self->message_bar, self->workspace);
  pv_model_bar_attach (self->model_bar, self->workspace, self->runner);
}

static void
add_actions (PvWindow *self)
{
  pv_window_add_file_actions (self);
  pv_window_add_model_actions (self);
  pv_window_add_observe_actions (self);
  pv_window_add_write_back_actions (self);
  pv_window_add_edit_actions (self);
  pv_window_add_device_actions (self);
  pv_window_add_placer_actions (self);
  pv_window_add_view_actions (self);
  pv_window_add_lens_actions (self);
  pv_window_add_export_actions (self);
  pv_window_add_baseline_actions (self);
  pv_window_add_run_actions (self);
  pv_window_add_pane_actions (self);
}

static void
pv_window_init (PvWindow *self)
{
  self->workspace = pv_workspace_new ();
  self->graph_view = pv_graph_view_new (self->workspace);
  self->runner = pv_runner_new (self->workspace);
  self->search_controller = pv_search_controller_new (self->workspace);
  self->file_reloader = pv_file_reloader_new (self->workspace);

  gtk_widget_init_template (GTK_WIDGET (self));
  pv_widget_prepare_window (GTK_WINDOW (self));
  load_menus (self);
  pv_window_restore_state (self);
  attach_panes (self);
  attach_bars (self);
  add_actions (self);

  pv_listen (self->workspace, "opened", workspace_opened_cb, self);
  pv_listen (self->workspace, "written", pv_window_resume_after_writing, self);
  pv_window_follow_state (self);
  pv_workspace_start (self->workspace);
}

PvWindow *
pv_window_new (GtkApplication *application)
{
  g_return_val_if_fail (GTK_IS_APPLICATION (application), NULL);

  return g_object_new (PV_TYPE_WINDOW, "application", application, NULL);
}

PvWorkspace *
pv_window_get_workspace (PvWindow *self)
{
  g_return_val_if_fail (PV_IS_WINDOW (self), NULL);

  return self->workspace;
}

PvGraphView *
pv_window_get_graph_view (PvWindow *self)
{
  g_return_val_if_fail (PV_IS_WINDOW (self), NULL);

  return self->graph_view;
}

PvRunner *
pv_window_get_runner (PvWindow *self)
{
  g_return_val_if_fail (PV_IS_WINDOW (self), NULL);

  return self->runner;
}

PvSearchController *
pv_window_get_search_controller (PvWindow *self)
{
  g_return_val_if_fail (PV_IS_WINDOW (self), NULL);

  return self->search_controller;
}

PvCanvas *
pv_window_get_canvas (PvWindow *self)
{
  g_return_val_if_fail (PV_IS_WINDOW (self), NULL);

  return self->canvas;
}

GSettings *
pv_window_get_settings (PvWindow *self)
{
  g_return_val_if_fail (PV_IS_WINDOW (self), NULL);

  return self->settings;
}
