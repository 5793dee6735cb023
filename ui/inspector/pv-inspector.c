#include "ui/inspector/pv-inspector.h"

#include "core/study/pv-assign.h"
#include "ui/state/pv-drawing.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-style.h"

/* A longer name does not fit its entry, which then has only the last part. */
#define MAX_NAME_CHARACTERS 24

struct _PvInspector
{
  GtkScrolledWindow parent_instance;

  GtkContainer *viewport;
  PvRunner *runner;
  PvGraphView *graph_view;
  PvAdvisor *advisor;
  guint rebuild_source;
  int first_to_edit; /* as the form has it */

  /* What the form shows, so that moving a box does not rebuild it. */
  PvStudy *study;
  PvTree *tree;
  const PvCopy *copy;
  char *selection;
};

G_DEFINE_FINAL_TYPE (PvInspector, pv_inspector, GTK_TYPE_SCROLLED_WINDOW)

static PvDocument *
rename_subject (const PvRow *row, const char *text, GError **error)
{
  g_autofree char *name = g_strconcat (row->key, text, NULL);

  return pv_drawing_rename (row->graph_view, &row->subject, row->is_group, name, error);
}

static PvDocument *
request_device (const PvRow *row, const char *text, GError **error)
{
  g_autoptr (GArray) scopes = pv_scopes_new (row->subject.scope, row->subject.node_only);
  PvPin pin;

  if (!pv_pin_init (&pin, "", text, error))
    return NULL;
  return pv_assign_move (pv_row_get_study (row), scopes, pin.spec,
                         pv_graph_view_get_move_flags (row->graph_view));
}

static void
request_changed_cb (GtkEntry *entry)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *remark =
      pv_assign_describe_scope (pv_row_get_study (pv_row_from_widget (GTK_WIDGET (entry)))->machine,
                                gtk_entry_get_text (entry), &error);

  pv_form_show_remark (entry, remark ? remark : error->message, !remark);
}

static void
add_request (PvForm *form, const GArray *scopes)
{
  const char *request = pv_assign_get_common_request (form->picture->study, scopes);
  PvDeviceName name;
  GtkEntry *entry;

  pv_form_add_heading (form, _ ("Device"));
  entry = pv_form_add_entry (form, _ ("Requested"), _ ("Requested device"), request ? request : "",
                             request_device);
  gtk_entry_set_placeholder_text (entry, request ? _ ("Automatic") : _ ("Several"));
  gtk_widget_set_tooltip_text (GTK_WIDGET (entry), request && request[0] ? request : NULL);
  g_signal_connect (entry, "changed", G_CALLBACK (request_changed_cb), NULL);
  if (request && pv_device_name_parse (request, &name)
      && !pv_machine_find (form->picture->study->machine, &name))
    request_changed_cb (entry);
}

static void
add_problems (PvForm *form, const GArray *problems, guint node)
{
  for (guint i = 0; i < problems->len; i++)
    if (pv_problems_get (problems, i)->node == node)
      pv_form_add_text (form, NULL, pv_problems_get (problems, i)->message, "problem");
}

static void
add_op (PvForm *form, guint node)
{
  const PvStudy *study = form->picture->study;
  const PvOp *op = pv_graph_find_op (study->graph, study->graph->nodes[node]->op);

  pv_form_add_text (form, NULL, pv_graph_get_shown_op (study->graph, node), "op");
  if (op && op->summary && !pv_graph_is_compiled_call (study->graph, node))
    pv_form_add_text (form, NULL, _ (op->summary), "detail");
  else if (!pv_op_can_run (op) && !pv_typing_runs_functions (study->typing, node))
    pv_form_add_text (form, NULL, _ ("Placeviz places this op, but cannot run it."), "detail");
  add_problems (form, study->shapes->problems, node);
  add_problems (form, study->hazards, node);
}

static const char *
describe_part (PvLayerPart part)
{
  switch (part)
    {
    case PV_LAYER_PART_OPS:
      return _ ("One of the layer's own ops.");
    case PV_LAYER_PART_WEIGHTS:
      return _ ("Part of the layer's weights.");
    case PV_LAYER_PART_GRADIENTS:
      return _ ("One of the layer's gradient ops.");
    case PV_LAYER_PART_OPTIMISER:
      return _ ("Part of the optimiser's slots and updates for the layer.");
    case PV_N_LAYER_PARTS:
      break;
    }
  g_return_val_if_reached ("");
}

/* The innermost one that the user has named. */
static void
add_layer (PvForm *form, guint node)
{
  const PvLayerMap *map = pv_study_get_layers (form->picture->study);
  guint layer = map->by_node[node];

  while (layer != PV_ROOT_LAYER && (map->layers[layer].is_op || !map->layers[layer].is_certain))
    layer = map->layers[layer].parent;
  if (layer == PV_ROOT_LAYER)
    return;
  pv_form_add_heading (form, _ ("Layer"));
  pv_form_add_text (form, NULL, map->layers[layer].title, NULL);
  pv_form_add_text (form, NULL, describe_part (map->parts[node]), "detail");
}

static void
add_placement (PvForm *form, guint node)
{
  const PvPlacement *placement = form->picture->study->placement;
  const PvEvidence *evidence = form->picture->study->evidence;
  g_autofree char *reason = pv_study_dup_reason (form->picture->study, node);
  g_autofree char *seen = evidence ? pv_evidence_describe_node (evidence, placement, node) : NULL;

  pv_form_add_device (form, _ ("Placed on"), placement->devices[node], "");
  pv_form_add_text (form, NULL, reason, "reason");
  if (seen)
    pv_form_add_text (form, _ ("Observed"), seen, NULL);
}

/* What the last run measured, or else what is predicted. NULL for a node that is not in the step. */
static char *
describe_time (const PvForm *form, guint node)
{
  const PvTimeline *timeline = pv_form_get_timeline (form);
  const PvDevice *device = pv_placement_get_device (form->picture->study->placement, node);
  gboolean is_real = device && !pv_device_is_planned (device);
  const PvPrediction *prediction;

  if (timeline && is_real && pv_runner_get_study (form->row.runner)->step->runs[node])
    {
      char *measured = pv_timeline_describe_node (timeline, node);

      if (measured)
        return measured;
    }

  prediction = form->picture->times;
  if (!prediction || prediction->workload->tasks[node] == PV_NONE)
    return NULL;
  return pv_prediction_describe_node (prediction, node);
}

static void
add_time (PvForm *form, guint node)
{
  g_autofree char *text = describe_time (form, node);

  if (!text)
    return;
  pv_form_add_heading (form, _ ("Time"));
  pv_form_add_text (form, NULL, text, "detail");
}

static void
name_entered_cb (GtkWidget *entry)
{
  if (!gtk_style_context_has_class (gtk_widget_get_style_context (entry), "error"))
    g_action_group_activate_action (gtk_widget_get_action_group (entry, "win"), "focus-canvas", NULL);
}

static void
add_name (PvForm *form)
{
  const char *name = form->row.subject.scope;
  const char *slash = strlen (name) > MAX_NAME_CHARACTERS ? strrchr (name, '/') : NULL;
  const char *leaf = slash && slash[1] ? slash + 1 : name;
  g_autofree char *path = g_strndup (name, (gsize) (leaf - name));
  GtkWidget *entry;

  if (path[0])
    pv_form_add_text (form, NULL, path, "path");
  if (pv_study_find_function (form->picture->study, name)
      || !pv_graph_is_drawable (form->picture->study->graph))
    {
      pv_form_add_text (form, NULL, leaf, "heading");
      return;
    }

  form->row.key = g_intern_string (path);
  entry = GTK_WIDGET (pv_form_add_entry (form, NULL, _ ("Name"), leaf, rename_subject));
  pv_style_set_class (entry, "heading", TRUE);
  g_signal_connect (entry, "activate", G_CALLBACK (name_entered_cb), NULL);
}

static void
add_item (PvForm *form, guint item, const GArray *scopes)
{
  const PvTree *tree = form->picture->layout->tree;
  guint node = tree->items[item].node;

  form->row.subject = pv_tree_get_scope (tree, item);
  form->row.subject.scope = g_intern_string (form->row.subject.scope);
  form->row.is_group = node == PV_NONE;
  add_name (form);
  form->first_to_edit = form->n_rows;
  if (node != PV_NONE)
    add_op (form, node);
  pv_inspect_lineage (form, node);
  add_request (form, scopes);
  if (node == PV_NONE)
    {
      pv_inspect_group (form);
      return;
    }
  add_placement (form, node);
  add_layer (form, node);
  add_time (form, node);
  if (!pv_graph_is_editable (tree->typing->graph, node) || !pv_graph_is_drawable (tree->typing->graph))
    {
      pv_inspect_outputs (form, node);
      pv_inspect_inlined (form, node);
      return;
    }

  /* What matters most about a constant or a placeholder is its value, and about any other node its result. */
  if (tree->typing->graph->nodes[node]->n_inputs == 0)
    {
      form->first_to_edit = form->n_rows;
      pv_inspect_attrs (form, node);
      pv_inspect_outputs (form, node);
      pv_inspect_inputs (form, node);
      return;
    }
  pv_inspect_outputs (form, node);
  form->first_to_edit = form->n_rows;
  pv_inspect_inputs (form, node);
  pv_inspect_attrs (form, node);
}

static void
add_whole_graph (PvForm *form)
{
  const char *obstacle = pv_runner_get_readiness (form->row.runner)->obstacle;

  if (form->picture->study->graph->n_nodes == 0)
    return;

  pv_inspect_findings (form);
  pv_form_add_text (form, NULL,
                    _ ("Right-click a box to choose its device. Click a box, or an orange copy, to see why."),
                    "hint");
  pv_inspect_whole_graph (form);
  pv_inspect_prediction (form);
  if (!obstacle)
    return;
  pv_form_add_heading (form, _ ("Running"));
  pv_form_add_text (form, NULL, obstacle, "detail");
}

static const char *
describe_automatic_group (const PvItem *item)
{
  switch (item->fold)
    {
    case PV_FOLD_LAYER:
      return _ ("A layer, with its weights and all that trains them.");
    case PV_FOLD_SERIES:
      return _ ("Layers that are alike. Double-click to see each.");
    case PV_FOLD_ASIDE:
      return _ ("What a training step does for all layers at once.");
    case PV_FOLD_NONE:
    case PV_FOLD_BLOCK:
    case PV_FOLD_FRAME:
      break;
    }
  return _ ("Grouped by name.");
}

static guint
count_selected (const PvForm *form)
{
  const guint8 *is_selected = pv_graph_view_get_selected (form->row.graph_view);
  guint count = 0;

  for (guint i = 0; i < form->picture->layout->tree->n_items; i++)
    count += is_selected[i];
  return count;
}

/* Of a selection that is not one scope. @only is its item if it is an automatic group, and else PV_NONE. */
static void
add_several (PvForm *form, guint only)
{
  const PvItem *item = only == PV_NONE ? NULL : &form->picture->layout->tree->items[only];
  g_autofree char *count = g_strdup_printf (_ ("%u selected"), count_selected (form));

  pv_form_add_text (form, NULL, item ? item->label : count, "heading");
  if (item)
    pv_form_add_text (form, NULL, describe_automatic_group (item), "detail");
  pv_form_add_text (form, NULL, _ ("Right-click to give them a device."), "hint");
  pv_inspect_group (form);
}

static void
fill (PvInspector *self, PvForm *form)
{
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);
  guint only = pv_graph_view_get_only_selected (self->graph_view);

  if (scopes->len > 0)
    pv_advisor_stop (self->advisor);

  if (form->picture->copy)
    pv_inspect_copy (form);
  else if (scopes->len == 0)
    add_whole_graph (form);
  else if (only != PV_NONE && !form->picture->layout->tree->items[only].is_automatic)
    add_item (form, only, scopes);
  else
    add_several (form, only);
}

/* The form's row that has the focus, or NULL. */
static GtkWidget *
get_focused_row (PvInspector *self)
{
  GtkWidget *grid = gtk_bin_get_child (GTK_BIN (self->viewport));

  return grid ? gtk_container_get_focus_child (GTK_CONTAINER (grid)) : NULL;
}

static gboolean
focus_row (PvInspector *self, const char *name)
{
  GtkWidget *grid = gtk_bin_get_child (GTK_BIN (self->viewport));
  g_autoptr (GList) rows = grid ? gtk_container_get_children (GTK_CONTAINER (grid)) : NULL;

  for (const GList *row = rows; row && name; row = row->next)
    if (!GTK_IS_LABEL (row->data)
        && g_strcmp0 (atk_object_get_name (gtk_widget_get_accessible (row->data)), name) == 0)
      {
        gtk_widget_grab_focus (row->data);
        return TRUE;
      }
  return FALSE;
}

static void
rebuild (PvInspector *self)
{
  GtkWidget *old = gtk_bin_get_child (GTK_BIN (self->viewport));
  GtkWidget *focused = get_focused_row (self);
  g_autofree char *focused_name =
      focused ? g_strdup (atk_object_get_name (gtk_widget_get_accessible (focused))) : NULL;
  PvForm form = { .row = {
                      .graph_view = self->graph_view, .runner = self->runner, .advisor = self->advisor } };

  /* This commits what was being typed. */
  if (focused)
    gtk_window_set_focus (GTK_WINDOW (gtk_widget_get_toplevel (focused)), NULL);
  if (old)
    gtk_widget_destroy (old);

  form.picture = pv_graph_view_get_picture (self->graph_view);
  form.grid = g_object_new (GTK_TYPE_GRID, "visible", TRUE, "margin", 12, "row-spacing", 4, "column-spacing",
                            6, NULL);
  if (form.picture)
    fill (self, &form);
  self->first_to_edit = form.first_to_edit;
  gtk_container_add (self->viewport, GTK_WIDGET (form.grid));
  focus_row (self, focused_name);
}

static gboolean
rebuild_cb (gpointer data)
{
  PvInspector *self = data;

  self->rebuild_source = 0;
  rebuild (self);
  return G_SOURCE_REMOVE;
}

/* Later, because it is mostly one of the form's own widgets that made the change. The canvas is painted
 * first. */
static void
schedule_rebuild (PvInspector *self)
{
  if (!self->rebuild_source)
    self->rebuild_source = g_idle_add (rebuild_cb, self);
}

/* Not while the user types, since that would commit half a word. */
static void
values_arrived_cb (PvInspector *self)
{
  if (!GTK_IS_ENTRY (get_focused_row (self)) || !gtk_widget_has_focus (get_focused_row (self)))
    schedule_rebuild (self);
}

static void
selection_changed_cb (PvInspector *self)
{
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);
  g_autofree char *selection =
      picture ? g_compute_checksum_for_data (G_CHECKSUM_MD5, pv_graph_view_get_selected (self->graph_view),
                                             picture->layout->tree->n_items)
              : NULL;

  if (picture && self->study && self->study->copies == picture->study->copies && self->copy == picture->copy
      && self->tree == picture->layout->tree && self->study->measurements == picture->study->measurements
      && self->study->evidence == picture->study->evidence && g_strcmp0 (selection, self->selection) == 0)
    return;

  g_clear_pointer (&self->study, pv_study_unref);
  self->study = picture ? pv_study_ref (picture->study) : NULL;
  g_clear_pointer (&self->tree, pv_tree_unref);
  self->tree = picture ? pv_tree_ref (picture->layout->tree) : NULL;
  self->copy = picture ? picture->copy : NULL;
  g_free (self->selection);
  self->selection = g_steal_pointer (&selection);
  schedule_rebuild (self);
}

static void
bring_up_to_date (PvInspector *self)
{
  if (self->rebuild_source)
    rebuild (self);
  g_clear_handle_id (&self->rebuild_source, g_source_remove);
}

/* Where there is none, whatever else takes the focus. */
static void
focus_first_entry (PvInspector *self, int from_row)
{
  GtkWidget *grid = gtk_bin_get_child (GTK_BIN (self->viewport));
  GtkWidget *editor;

  for (int row = from_row; grid && (editor = gtk_grid_get_child_at (GTK_GRID (grid), 1, row)); row++)
    if (GTK_IS_ENTRY (editor))
      {
        gtk_widget_grab_focus (editor);
        return;
      }
  gtk_widget_child_focus (GTK_WIDGET (self->viewport), GTK_DIR_TAB_FORWARD);
}

void
pv_inspector_start_editing (PvInspector *self)
{
  g_return_if_fail (PV_IS_INSPECTOR (self));

  bring_up_to_date (self);
  if (!focus_row (self, _ ("Value")))
    focus_first_entry (self, self->first_to_edit);
}

/* Typing then replaces the last part only, and the node stays in its group. */
void
pv_inspector_start_renaming (PvInspector *self)
{
  g_return_if_fail (PV_IS_INSPECTOR (self));

  GtkWidget *entry;
  const char *name;
  const char *slash;

  gtk_widget_show (GTK_WIDGET (self));
  bring_up_to_date (self);
  if (!focus_row (self, _ ("Name")))
    focus_first_entry (self, 0);
  entry = get_focused_row (self);
  if (!GTK_IS_ENTRY (entry))
    return;

  name = gtk_entry_get_text (GTK_ENTRY (entry));
  slash = strrchr (name, '/');
  if (slash)
    gtk_editable_select_region (GTK_EDITABLE (entry), (int) g_utf8_pointer_to_offset (name, slash) + 1, -1);
}

void
pv_inspector_attach (PvInspector *self, PvRunner *runner, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_INSPECTOR (self));
  g_return_if_fail (PV_IS_RUNNER (runner));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->runner = g_object_ref (runner);
  self->graph_view = g_object_ref (graph_view);
  pv_listen (graph_view, "selection-changed", selection_changed_cb, self);
  pv_listen (self->advisor, "advised", schedule_rebuild, self);
  pv_listen (runner, "state-changed", schedule_rebuild, self);
  pv_listen (runner, "values-arrived", values_arrived_cb, self);
}

static void
pv_inspector_dispose (GObject *object)
{
  PvInspector *self = PV_INSPECTOR (object);

  pv_advisor_stop (self->advisor);
  g_clear_handle_id (&self->rebuild_source, g_source_remove);
  G_OBJECT_CLASS (pv_inspector_parent_class)->dispose (object);
}

static void
pv_inspector_finalize (GObject *object)
{
  PvInspector *self = PV_INSPECTOR (object);

  g_object_unref (self->advisor);
  g_clear_pointer (&self->tree, pv_tree_unref);
  g_clear_object (&self->runner);
  g_clear_object (&self->graph_view);
  g_clear_pointer (&self->study, pv_study_unref);
  g_free (self->selection);
  G_OBJECT_CLASS (pv_inspector_parent_class)->finalize (object);
}

static void
pv_inspector_class_init (PvInspectorClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = pv_inspector_dispose;
  G_OBJECT_CLASS (klass)->finalize = pv_inspector_finalize;
}

static void
pv_inspector_init (PvInspector *self)
{
  self->advisor = pv_advisor_new ();
  self->viewport = g_object_new (GTK_TYPE_VIEWPORT, "visible", TRUE, "shadow-type", GTK_SHADOW_NONE, NULL);
  g_object_set (self, "hadjustment", NULL, "vadjustment", NULL, "hscrollbar-policy", GTK_POLICY_NEVER,
                "child", self->viewport, NULL);
  gtk_container_set_focus_vadjustment (self->viewport,
                                       gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (self)));
  pv_style_set_class (GTK_WIDGET (self), "inspector", TRUE);
}
