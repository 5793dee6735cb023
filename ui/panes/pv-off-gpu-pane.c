#include "ui/panes/pv-off-gpu-pane.h"

#include "core/place/pv-off-gpu.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-rows.h"
#include "ui/widgets/pv-style.h"

#define KIND_WIDTH 230
#define COUNT_WIDTH 210

enum
{
  COLUMN_KIND,
  COLUMN_WHY,   /* or the name of a node */
  COLUMN_COUNT, /* or the op of a node */
};

struct _PvOffGpuPane
{
  GtkScrolledWindow parent_instance;

  GtkTreeView *view;
  PvGraphView *graph_view;
  PvStudy *study; /* the list is worked out only while it is on show */
  GPtrArray *groups;
  guint open; /* the group whose nodes follow its row, or PV_NONE */
};

G_DEFINE_FINAL_TYPE (PvOffGpuPane, pv_off_gpu_pane, GTK_TYPE_SCROLLED_WINDOW)

static guint
count_open_nodes (PvOffGpuPane *self)
{
  return self->open == PV_NONE ? 0 : ((PvOffGpuGroup *) self->groups->pdata[self->open])->nodes->len;
}

/* The index of the row's group, and its node unless it is the group's own row. */
static guint
find_row (PvOffGpuPane *self, guint row, const PvNode **node)
{
  *node = NULL;
  if (self->open == PV_NONE || row <= self->open)
    return row;
  if (row > self->open + count_open_nodes (self))
    return row - count_open_nodes (self);
  *node = self->study->graph->nodes[g_array_index (((PvOffGpuGroup *) self->groups->pdata[self->open])->nodes,
                                                   guint, row - self->open - 1)];
  return self->open;
}

static char *
dup_node_text (const PvNode *node, guint column)
{
  if (column == COLUMN_KIND)
    return NULL;
  return g_strdup (column == COLUMN_WHY ? node->name : node->op);
}

static char *
dup_group_text (const PvOffGpuGroup *group, gboolean is_open, guint column)
{
  guint count = group->nodes->len;

  if (column == COLUMN_KIND)
    return g_strconcat (is_open ? "▾ " : "▸ ", pv_off_gpu_kind_get_title (group->kind), NULL);
  if (column == COLUMN_WHY)
    return g_strdup (group->why);
  if (group->in_step)
    return g_strdup_printf (ngettext ("%u node", "%u nodes", count), count);
  return g_strdup_printf (ngettext ("%u node, outside the step", "%u nodes, outside the step", count), count);
}

static PvColour
choose_colour (const PvTheme *theme, const PvOffGpuGroup *group, const PvNode *node, guint column)
{
  if (node)
    return column == COLUMN_WHY ? theme->selection : theme->dim_text;
  return group->in_step ? theme->text : theme->dim_text;
}

static void
fill_cell (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer data)
{
  PvOffGpuPane *self = data;
  guint number = pv_rows_get_column (column);
  const PvTheme *theme = pv_style_get_theme (GTK_WIDGET (self));
  const PvNode *node;
  guint index = find_row (self, pv_rows_get_index (iter), &node);
  const PvOffGpuGroup *group = self->groups->pdata[index];
  g_autofree char *text =
      node ? dup_node_text (node, number) : dup_group_text (group, index == self->open, number);
  GdkRGBA colour = pv_style_to_rgba (choose_colour (theme, group, node, number));

  g_object_set (cell, "text", text, "foreground-rgba", &colour, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
}

static void
row_activated_cb (PvOffGpuPane *self, GtkTreePath *path)
{
  const PvNode *node;
  guint index = find_row (self, (guint) gtk_tree_path_get_indices (path)[0], &node);
  g_autoptr (GtkTreePath) own_row = gtk_tree_path_new_from_indices ((int) index, -1);

  if (node)
    {
      pv_graph_view_reveal (self->graph_view, node->name);
      return;
    }
  gtk_tree_view_set_model (self->view, NULL);
  self->open = index == self->open ? PV_NONE : index;
  pv_rows_reset (self->view, self->groups->len + count_open_nodes (self));
  gtk_tree_view_set_cursor (self->view, own_row, NULL, FALSE);
  gtk_tree_view_scroll_to_cell (self->view, own_row, NULL, TRUE, 0, 0);
}

static void
update (PvOffGpuPane *self)
{
  PvStudy *study = pv_workspace_get_study (pv_graph_view_get_workspace (self->graph_view));

  /* Of a log alone, the pane for what was observed has the answer. */
  gtk_widget_set_visible (GTK_WIDGET (self), !pv_study_has_only_evidence (study));
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) || (self->study && self->study->copies == study->copies))
    return;

  gtk_tree_view_set_model (self->view, NULL);
  g_clear_pointer (&self->groups, g_ptr_array_unref);
  g_clear_pointer (&self->study, pv_study_unref);
  self->study = pv_study_ref (study);
  self->groups = pv_list_off_gpu (study->placement, study->step, study->copies);
  self->open = PV_NONE;
  pv_rows_reset (self->view, self->groups->len);
}

void
pv_off_gpu_pane_attach (PvOffGpuPane *self, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_OFF_GPU_PANE (self));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->graph_view = g_object_ref (graph_view);
  pv_listen (pv_graph_view_get_workspace (graph_view), "changed", update, self);
  g_signal_connect_after (self, "map", G_CALLBACK (update), NULL);
}

static void
pv_off_gpu_pane_finalize (GObject *object)
{
  PvOffGpuPane *self = PV_OFF_GPU_PANE (object);

  g_clear_pointer (&self->groups, g_ptr_array_unref);
  g_clear_pointer (&self->study, pv_study_unref);
  g_clear_object (&self->graph_view);
  G_OBJECT_CLASS (pv_off_gpu_pane_parent_class)->finalize (object);
}

static void
pv_off_gpu_pane_class_init (PvOffGpuPaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pv_off_gpu_pane_finalize;
}

static void
pv_off_gpu_pane_init (PvOffGpuPane *self)
{
  self->view = pv_rows_new_view (_ ("Nodes not on a GPU"));
  pv_rows_add_column (self->view, KIND_WIDTH, fill_cell, self);
  pv_rows_add_column (self->view, 0, fill_cell, self);
  pv_rows_add_column (self->view, COUNT_WIDTH, fill_cell, self);
  pv_rows_add_tooltips (self->view);
  pv_listen (self->view, "row-activated", row_activated_cb, self);
  pv_rows_put_into (self->view, GTK_SCROLLED_WINDOW (self),
                    _ ("Every node that could be placed is on a GPU."));
}
