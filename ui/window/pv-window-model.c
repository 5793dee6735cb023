/* Where the model is, and the choice among its graphs and signatures. */
#include "core/document/pv-source-find.h"
#include "core/jobs/pv-layer-table.h"
#include "ui/dialogs/pv-python-dialog.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/widgets/pv-menu.h"
#include "ui/widgets/pv-style.h"
#include "ui/window/pv-window-private.h"

static void
reload_cb (GSimpleAction *action, GVariant *name, gpointer window)
{
  pv_workspace_reload (PV_WINDOW (window)->workspace, name ? g_variant_get_string (name, NULL) : NULL);
}

static void
located_cb (GtkWidget *window, GFile *file)
{
  pv_workspace_relocate (PV_WINDOW (window)->workspace, file);
}

static void
locate_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static PvFileKind kinds[] = {
    { .name = N_ ("Graphs"), .patterns = NULL },
    { .name = N_ ("All files"), .patterns = "*" },
    { 0 },
  };
  PvWorkspace *workspace = PV_WINDOW (window)->workspace;

  kinds[0].patterns = pv_open_get_patterns ();
  if (pv_source_is_folder (pv_workspace_get_document (workspace)->source))
    pv_choose_folder (window, _ ("Locate the Model"), pv_workspace_get_file (workspace), located_cb);
  else
    pv_choose_to_open (window, _ ("Locate the Model"), kinds, pv_workspace_get_file (workspace), located_cb);
}

static void
python_needed_cb (PvWindow *self, const char *path)
{
  pv_python_dialog_show (GTK_WINDOW (self), self->workspace, self->settings, path);
}

static void
signature_cb (GSimpleAction *action, GVariant *name, gpointer window)
{
  PvWorkspace *workspace = PV_WINDOW (window)->workspace;
  GPtrArray *outputs = pv_source_dup_outputs (pv_workspace_get_document (workspace)->source,
                                              g_variant_get_string (name, NULL));
  PvDocument *document;

  if (!outputs)
    return;
  document = pv_document_copy (pv_workspace_get_document (workspace));
  pv_document_take_targets (document, outputs);
  pv_workspace_edit (workspace, document);
}

static void
list_choices (PvWindow *self, const PvSource *source)
{
  g_autoptr (GMenu) graphs = g_menu_new ();
  g_autoptr (GMenu) signatures = g_menu_new ();
  const char *name;
  json_t *unused;

  for (guint i = 0; source && source->graph_names && source->graph_names[i]; i++)
    pv_menu_append_name (graphs, source->graph_names[i], "win.graph", source->graph_names[i]);
  json_object_foreach (source ? source->signatures : NULL, name, unused)
    pv_menu_append_name (signatures, name, "win.signature", name);

  g_menu_remove_all (self->model_menu);
  if (g_menu_model_get_n_items (G_MENU_MODEL (graphs)) > 1)
    g_menu_append_submenu (self->model_menu, _ ("_Graph"), G_MENU_MODEL (graphs));
  if (g_menu_model_get_n_items (G_MENU_MODEL (signatures)) > 0)
    g_menu_append_submenu (self->model_menu, _ ("Sig_nature"), G_MENU_MODEL (signatures));
}

static void
workspace_changed_cb (PvWindow *self)
{
  const PvDocument *document = pv_workspace_get_document (self->workspace);
  const PvSource *source = document->source;
  const char *signature = pv_source_find_signature (source, document->targets);

  list_choices (self, source);
  pv_window_set_state (self, "graph",
                       g_variant_new_string (source && source->graph_name ? source->graph_name : ""));
  pv_window_set_state (self, "signature", g_variant_new_string (signature ? signature : ""));
  pv_window_enable_actions (self, "reload locate-model", source && source->location);
  pv_window_enable_actions (self, "write-pins bake", document->graph->n_nodes > 0);
  pv_window_enable_actions (self, "write-plan copy-plan",
                            pv_layer_table_suits (pv_workspace_get_study (self->workspace)));
}

void
pv_window_add_model_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "reload", .activate = reload_cb },
    { .name = "locate-model", .activate = locate_cb },
    { .name = "graph", .activate = reload_cb, .parameter_type = "s", .state = "''" },
    { .name = "signature", .activate = signature_cb, .parameter_type = "s", .state = "''" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  pv_listen (self->workspace, "changed", workspace_changed_cb, self);
  pv_listen (self->workspace, "python-needed", python_needed_cb, self);
}
