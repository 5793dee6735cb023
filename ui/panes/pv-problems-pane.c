#include "ui/panes/pv-problems-pane.h"

#include "core/study/pv-remedy.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-rows.h"
#include "ui/widgets/pv-style.h"

#define MAX_PROBLEMS_SEARCHED 100
#define REMEDY_PADDING 24

struct _PvProblemsPane
{
  GtkScrolledWindow parent_instance;

  GtkTreeView *view;
  GtkTreeViewColumn *remedies[PV_N_REMEDIES];
  PvRunner *runner;
  PvGraphView *graph_view;
  GArray *problems; /* about the runner's study */
};

G_DEFINE_FINAL_TYPE (PvProblemsPane, pv_problems_pane, GTK_TYPE_SCROLLED_WINDOW)

static const PvProblem *
get_problem (PvProblemsPane *self, guint index)
{
  return index < self->problems->len ? pv_problems_get (self->problems, index) : NULL;
}

/* PV_N_REMEDIES unless the column has one for this problem. */
static PvRemedy
find_remedy (PvProblemsPane *self, GtkTreeViewColumn *column, const PvProblem *problem)
{
  for (PvRemedy remedy = 0; problem && remedy < PV_N_REMEDIES; remedy++)
    if (self->remedies[remedy] == column
        && pv_remedy_applies (remedy, pv_runner_get_study (self->runner), problem))
      return remedy;
  return PV_N_REMEDIES;
}

static void
fill_message (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
              gpointer self)
{
  const PvProblem *problem = get_problem (self, pv_rows_get_index (iter));

  g_object_set (cell, "text", problem ? problem->message : "", NULL);
}

static void
fill_remedy (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
             gpointer self)
{
  PvRemedy remedy = find_remedy (self, column, get_problem (self, pv_rows_get_index (iter)));

  pv_rows_set_link (cell, self, remedy < PV_N_REMEDIES ? pv_remedy_get_label (remedy) : "");
}

static void
row_activated_cb (PvProblemsPane *self, GtkTreePath *path, GtkTreeViewColumn *column)
{
  PvWorkspace *workspace = pv_graph_view_get_workspace (self->graph_view);
  const PvProblem *problem = get_problem (self, (guint) gtk_tree_path_get_indices (path)[0]);
  PvRemedy remedy = find_remedy (self, column, problem);
  g_autoptr (GError) error = NULL;

  if (remedy < PV_N_REMEDIES)
    pv_workspace_try_edit (
        workspace, pv_remedy_apply (remedy, pv_workspace_get_study (workspace), problem, &error), &error);
  else if (problem && problem->node != PV_NONE)
    pv_graph_view_reveal (self->graph_view,
                          pv_workspace_get_study (workspace)->graph->nodes[problem->node]->name);
}

static gboolean
query_tooltip_cb (PvProblemsPane *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  g_autoptr (GtkTreePath) path = NULL;

  if (!gtk_tree_view_get_tooltip_context (self->view, &x, &y, by_keyboard, NULL, &path, NULL))
    return FALSE;

  gtk_tooltip_set_text (tooltip, get_problem (self, (guint) gtk_tree_path_get_indices (path)[0])->message);
  gtk_tree_view_set_tooltip_row (self->view, tooltip, path);
  return TRUE;
}

static void
add_all (PvProblemsPane *self, const GArray *problems, PvProblemKind first_kind)
{
  for (guint i = 0; i < problems->len; i++)
    if (pv_problems_get (problems, i)->kind >= first_kind)
      pv_problems_add_copy (self->problems, pv_problems_get (problems, i));
}

static void
add_shortage (PvProblemsPane *self, const PvStudy *study)
{
  const PvPrediction *prediction = pv_study_get_prediction (study);

  for (guint device = 0; prediction && device < study->machine->n_devices; device++)
    {
      g_autofree char *shortage = pv_prediction_dup_shortage (prediction, device);

      if (shortage)
        pv_problems_add (self->problems, PV_PROBLEM_HAZARD, PV_NONE, "%s", shortage);
    }
}

/* A remedy's column takes room only while some problem near the top has that remedy. */
static void
size_column (PvProblemsPane *self, PvRemedy remedy)
{
  g_autoptr (PangoLayout) label =
      gtk_widget_create_pango_layout (GTK_WIDGET (self), pv_remedy_get_label (remedy));
  gboolean is_needed = self->problems->len > MAX_PROBLEMS_SEARCHED;
  int width;

  for (guint i = 0; i < self->problems->len && !is_needed; i++)
    is_needed = pv_remedy_applies (remedy, pv_runner_get_study (self->runner), get_problem (self, i));
  pango_layout_get_pixel_size (label, &width, NULL);
  g_object_set (self->remedies[remedy], "visible", is_needed, "fixed-width", width + REMEDY_PADDING, NULL);
}

static void
update (PvProblemsPane *self)
{
  const PvStudy *study = pv_runner_get_study (self->runner);

  g_array_set_size (self->problems, 0);
  add_all (self, study->placement->errors, PV_PROBLEM_NODE);
  add_all (self, study->shapes->problems, PV_PROBLEM_NODE);
  add_all (self, study->hazards, PV_PROBLEM_NODE);
  if (!pv_study_is_slow_to_predict (study))
    add_shortage (self, study);
  if (pv_runner_get_run (self->runner))
    add_all (self, pv_runner_get_run (self->runner)->problems, PV_PROBLEM_NOT_FED);

  for (PvRemedy remedy = 0; remedy < PV_N_REMEDIES; remedy++)
    size_column (self, remedy);
  pv_rows_reset (self->view, self->problems->len);
}

guint
pv_problems_pane_count (PvProblemsPane *self)
{
  g_return_val_if_fail (PV_IS_PROBLEMS_PANE (self), 0);

  return self->problems->len;
}

void
pv_problems_pane_attach (PvProblemsPane *self, PvRunner *runner, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_PROBLEMS_PANE (self));
  g_return_if_fail (PV_IS_RUNNER (runner));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->runner = g_object_ref (runner);
  self->graph_view = g_object_ref (graph_view);
  pv_listen (runner, "state-changed", update, self);
  pv_listen (graph_view, "predicted", update, self);
}

static void
pv_problems_pane_finalize (GObject *object)
{
  PvProblemsPane *self = PV_PROBLEMS_PANE (object);

  g_clear_object (&self->runner);
  g_clear_object (&self->graph_view);
  g_array_unref (self->problems);
  G_OBJECT_CLASS (pv_problems_pane_parent_class)->finalize (object);
}

static void
pv_problems_pane_class_init (PvProblemsPaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pv_problems_pane_finalize;
}

static void
pv_problems_pane_init (PvProblemsPane *self)
{
  self->problems = pv_problems_new ();
  self->view = pv_rows_new_view (_ ("List of problems"));
  pv_rows_add_column (self->view, 0, fill_message, self);
  for (PvRemedy remedy = 0; remedy < PV_N_REMEDIES; remedy++)
    self->remedies[remedy] = pv_rows_add_column (self->view, 1, fill_remedy, self);

  gtk_widget_set_has_tooltip (GTK_WIDGET (self->view), TRUE);
  pv_listen (self->view, "row-activated", row_activated_cb, self);
  pv_listen (self->view, "query-tooltip", query_tooltip_cb, self);
  pv_rows_put_into (self->view, GTK_SCROLLED_WINDOW (self), _ ("No problems."));
}
