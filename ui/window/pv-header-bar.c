#include "ui/window/pv-header-bar.h"

#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-menu.h"
#include "ui/widgets/pv-style.h"

struct _PvHeaderBar
{
  GtkHeaderBar parent_instance;

  GtkMenuButton *open_button;
  GtkWidget *new_button;
  GtkMenuButton *placer_button;
  GtkMenuButton *machine_button;
  GtkMenuButton *primary_button;
  GtkSpinner *spinner;
  GtkLabel *machine_label;
  GtkStack *run_stack;
  GtkWidget *run_button;

  PvWorkspace *workspace;
  PvGraphView *graph_view;
  PvRunner *runner;
  PvSearchController *search_controller;
  gboolean is_narrow;
};

G_DEFINE_FINAL_TYPE (PvHeaderBar, pv_header_bar, GTK_TYPE_HEADER_BAR)

/* NULL for a file that is in no folder. */
static char *
describe_folder (GFile *file)
{
  g_autoptr (GFile) folder = g_file_get_parent (file);
  g_autoptr (GFile) home = g_file_new_for_path (g_get_home_dir ());
  g_autofree char *below_home = NULL;
  g_autofree char *shown = NULL;

  if (!g_file_is_native (file))
    return g_strdup (_ ("Example"));
  if (!folder)
    return NULL;

  below_home = g_file_get_relative_path (home, folder);
  if (!below_home)
    return g_file_get_parse_name (folder);
  shown = g_filename_display_name (below_home);
  return g_build_filename ("~", shown, NULL);
}

static void
update_title (PvHeaderBar *self)
{
  GFile *file = pv_workspace_get_file (self->workspace);
  g_autofree char *base_name = file ? g_file_get_basename (file) : g_strdup (_ ("New graph"));
  g_autofree char *name = g_filename_display_name (base_name);
  g_autofree char *title = g_strconcat (pv_workspace_is_modified (self->workspace) ? "• " : "", name, NULL);
  g_autofree char *folder = file ? describe_folder (file) : NULL;

  gtk_header_bar_set_title (GTK_HEADER_BAR (self), title);
  gtk_header_bar_set_subtitle (GTK_HEADER_BAR (self), folder);
}

static void
update_machine (PvHeaderBar *self)
{
  g_autofree char *summary = pv_machine_dup_summary (pv_workspace_get_study (self->workspace)->machine);

  gtk_label_set_text (self->machine_label, summary);
}

static void
update_placer (PvHeaderBar *self)
{
  static const char *const titles[] = {
    [PV_PLACER_RULES] = N_ ("Rules"),
    [PV_PLACER_GREEDY] = N_ ("Quick"),
    [PV_PLACER_SEARCH] = N_ ("Search"),
  };
  PvPlacerKind kind = pv_search_controller_get_placer (self->search_controller);
  g_autofree char *label = g_strdup_printf (_ ("Placer: %s"), _ (titles[kind]));

  gtk_button_set_label (GTK_BUTTON (self->placer_button), self->is_narrow ? _ (titles[kind]) : label);
}

static void
update_run_button (PvHeaderBar *self)
{
  const char *obstacle = pv_runner_get_readiness (self->runner)->obstacle;

  pv_style_set_class (self->run_button, "suggested-action", obstacle == NULL);
  gtk_widget_set_tooltip_text (self->run_button, obstacle ? obstacle : _ ("Run the step"));
}

static void
update_spinner (PvHeaderBar *self)
{
  gboolean is_at_work = pv_workspace_is_busy (self->workspace) || pv_runner_is_running (self->runner)
                        || pv_search_controller_get_watch (self->search_controller)
                        || !pv_graph_view_get_picture (self->graph_view);

  g_object_set (self->spinner, "active", is_at_work, NULL);
}

/* A template cannot do this, since the bar is in no window while it is being built. */
static void
add_menu_key (PvHeaderBar *self)
{
  g_autoptr (GtkAccelGroup) keys = gtk_accel_group_new ();

  gtk_window_add_accel_group (GTK_WINDOW (gtk_widget_get_toplevel (GTK_WIDGET (self))), keys);
  gtk_widget_add_accelerator (GTK_WIDGET (self->primary_button), "clicked", keys, GDK_KEY_F10, 0,
                              GTK_ACCEL_VISIBLE);
}

static gboolean
choose_run_or_stop (GBinding *binding, const GValue *is_running, GValue *page, gpointer unused)
{
  g_value_set_static_string (page, g_value_get_boolean (is_running) ? "stop" : "run");
  return TRUE;
}

void
pv_header_bar_attach (PvHeaderBar *self, GtkBuilder *menus, PvGraphView *graph_view, PvRunner *runner,
                      PvSearchController *search_controller)
{
  g_return_if_fail (PV_IS_HEADER_BAR (self));
  g_return_if_fail (GTK_IS_BUILDER (menus));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));
  g_return_if_fail (PV_IS_RUNNER (runner));
  g_return_if_fail (PV_IS_SEARCH_CONTROLLER (search_controller));

  self->workspace = g_object_ref (pv_graph_view_get_workspace (graph_view));
  self->graph_view = g_object_ref (graph_view);
  self->runner = g_object_ref (runner);
  self->search_controller = g_object_ref (search_controller);

  pv_menu_set_on_button (self->open_button, menus, "open_menu");
  pv_menu_set_on_button (self->placer_button, menus, "placer_menu");
  pv_menu_set_on_button (self->primary_button, menus, "primary_menu");
  pv_menu_append_presets (G_MENU (gtk_builder_get_object (menus, "preset_menu")));
  pv_menu_set_on_button (self->machine_button, menus, "machine_menu");
  add_menu_key (self);

  g_object_bind_property_full (runner, "running", self->run_stack, "visible-child-name",
                               G_BINDING_SYNC_CREATE, choose_run_or_stop, NULL, NULL, NULL);
  pv_listen (self->workspace, "opened", update_title, self);
  pv_listen (self->workspace, "written", update_title, self);
  pv_listen (self->workspace, "notify::modified", update_title, self);
  pv_listen (self->workspace, "changed", update_machine, self);
  pv_listen (self->workspace, "changed", update_placer, self);
  pv_listen (search_controller, "state-changed", update_placer, self);
  pv_listen (self->workspace, "notify::busy", update_spinner, self);
  pv_listen (runner, "state-changed", update_run_button, self);
  pv_listen (runner, "notify::running", update_spinner, self);
  pv_listen (search_controller, "notify::busy", update_spinner, self);
  pv_listen (graph_view, "picture-changed", update_spinner, self);
}

void
pv_header_bar_set_narrow (PvHeaderBar *self, gboolean is_narrow)
{
  g_return_if_fail (PV_IS_HEADER_BAR (self));

  gtk_widget_set_visible (self->new_button, !is_narrow);
  self->is_narrow = is_narrow;
  if (self->search_controller)
    update_placer (self);
}

static void
pv_header_bar_finalize (GObject *object)
{
  PvHeaderBar *self = PV_HEADER_BAR (object);

  g_clear_object (&self->workspace);
  g_clear_object (&self->graph_view);
  g_clear_object (&self->runner);
  g_clear_object (&self->search_controller);
  G_OBJECT_CLASS (pv_header_bar_parent_class)->finalize (object);
}

static void
pv_header_bar_class_init (PvHeaderBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_header_bar_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-header-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, PvHeaderBar, open_button);
  gtk_widget_class_bind_template_child (widget_class, PvHeaderBar, new_button);
  gtk_widget_class_bind_template_child (widget_class, PvHeaderBar, placer_button);
  gtk_widget_class_bind_template_child (widget_class, PvHeaderBar, machine_button);
  gtk_widget_class_bind_template_child (widget_class, PvHeaderBar, primary_button);
  gtk_widget_class_bind_template_child (widget_class, PvHeaderBar, spinner);
  gtk_widget_class_bind_template_child (widget_class, PvHeaderBar, machine_label);
  gtk_widget_class_bind_template_child (widget_class, PvHeaderBar, run_stack);
  gtk_widget_class_bind_template_child (widget_class, PvHeaderBar, run_button);
}

static void
pv_header_bar_init (PvHeaderBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
