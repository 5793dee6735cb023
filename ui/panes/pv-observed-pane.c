#include "ui/panes/pv-observed-pane.h"

#include "core/report/pv-evidence-table.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-rows.h"
#include "ui/widgets/pv-style.h"

#define KIND_WIDTH 150
#define FINDING_WIDTH 290
#define COUNT_WIDTH 120

/* The column that names the node. */
#define COLUMN_SUBJECT 1

struct _PvObservedPane
{
  GtkBox parent_instance;

  GtkScrolledWindow *list;
  GtkLabel *title;
  GtkLabel *summary;

  GtkTreeView *view;
  PvGraphView *graph_view;
  PvStudy *study;
  GArray *rows;
};

G_DEFINE_FINAL_TYPE (PvObservedPane, pv_observed_pane, GTK_TYPE_BOX)

static void
fill_cell (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer data)
{
  PvObservedPane *self = data;
  const PvEvidenceRow *row = &g_array_index (self->rows, PvEvidenceRow, pv_rows_get_index (iter));
  const PvTheme *theme = pv_style_get_theme (GTK_WIDGET (self));
  guint number = pv_rows_get_column (column);
  GdkRGBA colour =
      pv_style_to_rgba (number == COLUMN_SUBJECT && row->node != PV_NONE ? theme->selection : theme->text);

  g_object_set (cell, "text", row->cells[number], "foreground-rgba", &colour, "ellipsize",
                pv_study_has_only_evidence (self->study) ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_MIDDLE,
                NULL);
}

static void
row_activated_cb (PvObservedPane *self, GtkTreePath *path)
{
  guint node = g_array_index (self->rows, PvEvidenceRow, gtk_tree_path_get_indices (path)[0]).node;

  if (node != PV_NONE)
    pv_graph_view_reveal (self->graph_view, self->study->graph->nodes[node]->name);
}

static void
update (PvObservedPane *self)
{
  PvStudy *study = pv_workspace_get_study (pv_graph_view_get_workspace (self->graph_view));
  g_autofree char *summary = NULL;

  gtk_widget_set_visible (GTK_WIDGET (self), study->evidence != NULL);
  if (self->study && self->study->placement == study->placement && self->study->evidence == study->evidence)
    return;

  gtk_tree_view_set_model (self->view, NULL);
  g_clear_pointer (&self->rows, g_array_unref);
  g_clear_pointer (&self->study, pv_study_unref);
  if (!study->evidence)
    return;
  self->study = pv_study_ref (study);
  self->rows = pv_evidence_table_new (study);
  summary = pv_evidence_table_dup_summary (study);
  gtk_label_set_text (self->title, study->evidence->observation->title);
  gtk_label_set_text (self->summary, summary);
  gtk_tree_view_column_set_fixed_width (gtk_tree_view_get_column (self->view, PV_N_EVIDENCE_COLUMNS - 1),
                                        pv_study_has_only_evidence (study) ? COUNT_WIDTH : FINDING_WIDTH);
  pv_rows_reset (self->view, self->rows->len);
}

void
pv_observed_pane_attach (PvObservedPane *self, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_OBSERVED_PANE (self));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->graph_view = g_object_ref (graph_view);
  pv_listen (pv_graph_view_get_workspace (graph_view), "changed", update, self);
}

static void
pv_observed_pane_finalize (GObject *object)
{
  PvObservedPane *self = PV_OBSERVED_PANE (object);

  g_clear_pointer (&self->rows, g_array_unref);
  g_clear_pointer (&self->study, pv_study_unref);
  g_clear_object (&self->graph_view);
  G_OBJECT_CLASS (pv_observed_pane_parent_class)->finalize (object);
}

static void
pv_observed_pane_class_init (PvObservedPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_observed_pane_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-observed-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, PvObservedPane, list);
  gtk_widget_class_bind_template_child (widget_class, PvObservedPane, title);
  gtk_widget_class_bind_template_child (widget_class, PvObservedPane, summary);
}

static void
pv_observed_pane_init (PvObservedPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->view = pv_rows_new_view (_ ("What was observed"));
  pv_rows_add_column (self->view, KIND_WIDTH, fill_cell, self);
  pv_rows_add_column (self->view, 0, fill_cell, self);
  pv_rows_add_column (self->view, FINDING_WIDTH, fill_cell, self);
  pv_rows_add_tooltips (self->view);
  pv_listen (self->view, "row-activated", row_activated_cb, self);
  pv_rows_put_into (self->view, self->list, _ ("Nothing differs from the prediction."));
}
