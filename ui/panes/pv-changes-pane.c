#include "ui/panes/pv-changes-pane.h"

#include "core/report/pv-csv.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/widgets/pv-rows.h"
#include "ui/widgets/pv-style.h"

#define VALUE_WIDTH 104
#define LEAST_VALUE_WIDTH 144

enum
{
  COLUMN_WHAT,
  COLUMN_BEFORE,
  COLUMN_AFTER,
  COLUMN_CHANGE,
  N_COLUMNS
};

struct _PvChangesPane
{
  GtkBox parent_instance;

  GtkScrolledWindow *list;
  GtkLabel *subject;
  GtkWidget *export_button;
  GtkTreeView *view;

  PvGraphView *graph_view;
  PvDifference *difference; /* its rows are the runs, the figures, then the nodes that moved, came and went */
  GPtrArray *runs;          /* a line for each run of layers, if a proposal made the difference */
  GArray *figures;
};

G_DEFINE_FINAL_TYPE (PvChangesPane, pv_changes_pane, GTK_TYPE_BOX)

static guint
count_rows_before_nodes (PvChangesPane *self)
{
  return self->runs->len + self->figures->len;
}

/* The list of the difference that @row is in, and @row's place there. NULL for the row of a run or a figure.
 */
static const GArray *
find_list (PvChangesPane *self, guint *row)
{
  const GArray *const lists[] = { self->difference->moved, self->difference->added,
                                  self->difference->removed };

  if (*row < count_rows_before_nodes (self))
    return NULL;

  *row -= count_rows_before_nodes (self);
  for (guint i = 0; i < G_N_ELEMENTS (lists); *row -= lists[i++]->len)
    if (*row < lists[i]->len)
      return lists[i];
  return NULL;
}

/* PV_NONE unless @row is of a node that is there now. */
static guint
get_node (PvChangesPane *self, guint row)
{
  const GArray *list = find_list (self, &row);

  return list && list != self->difference->removed ? g_array_index (list, guint, row) : PV_NONE;
}

static char *
dup_figure_text (const PvFigure *figure, guint column)
{
  if (column == COLUMN_WHAT)
    return g_strdup (figure->what);
  if (column == COLUMN_CHANGE)
    return pv_figure_dup_text (figure, figure->after - figure->before, TRUE);
  return pv_figure_dup_side (figure, column == COLUMN_AFTER);
}

static const char *
get_label (const PvDevice *device)
{
  return device ? device->label : _ ("no device");
}

static const char *
get_node_text (const PvDifference *difference, const GArray *list, guint node, guint column)
{
  gboolean is_removed = list == difference->removed;
  gboolean is_added = list == difference->added;
  const PvStudy *study = is_removed ? difference->before : difference->after;

  if (column == COLUMN_WHAT)
    return study->graph->nodes[node]->name;
  if (column == COLUMN_CHANGE && is_removed)
    return _ ("removed");
  if (column == COLUMN_CHANGE)
    return is_added ? _ ("added") : _ ("moved");
  if (column == (is_removed ? COLUMN_BEFORE : COLUMN_AFTER))
    return get_label (pv_placement_get_device (study->placement, node));
  if (is_added || is_removed)
    return "";
  return get_label (pv_difference_get_old_device (difference, node));
}

static char *
dup_text (PvChangesPane *self, guint row, guint column)
{
  const GArray *list;

  if (row < self->runs->len)
    return g_strdup (column == COLUMN_WHAT ? self->runs->pdata[row] : "");
  if (row < count_rows_before_nodes (self))
    return dup_figure_text (&g_array_index (self->figures, PvFigure, row - self->runs->len), column);

  list = find_list (self, &row);
  return g_strdup (list ? get_node_text (self->difference, list, g_array_index (list, guint, row), column)
                        : "");
}

/* Names stand to the left, and values to the right. */
static double
get_alignment (guint column)
{
  return column == COLUMN_WHAT ? 0.0 : 1.0;
}

static void
fill_cell (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer data)
{
  PvChangesPane *self = data;
  guint row = pv_rows_get_index (iter);
  guint node = get_node (self, row);
  guint number = pv_rows_get_column (column);
  g_autofree char *text = dup_text (self, row, number);
  GdkRGBA link = pv_style_to_rgba (pv_style_get_theme (GTK_WIDGET (self))->selection);
  gboolean is_link = node != PV_NONE && number == COLUMN_WHAT;

  g_object_set (cell, "text", text, "xalign", get_alignment (number), "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                "foreground-rgba", is_link ? &link : NULL, "weight",
                row < self->runs->len ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL, NULL);
}

static void
row_activated_cb (PvChangesPane *self, GtkTreePath *path)
{
  guint node = get_node (self, (guint) gtk_tree_path_get_indices (path)[0]);

  if (node != PV_NONE)
    pv_graph_view_reveal (self->graph_view, self->difference->after->graph->nodes[node]->name);
}

static void
forget_table (PvChangesPane *self)
{
  g_clear_pointer (&self->difference, pv_difference_unref);
  g_clear_pointer (&self->figures, g_array_unref);
  g_clear_pointer (&self->runs, g_ptr_array_unref);
}

static GPtrArray *
describe_runs (PvChangesPane *self)
{
  const PvProposal *proposal = pv_workspace_get_proposal (pv_graph_view_get_workspace (self->graph_view));

  if (proposal && proposal->pins->len > 0
      && pv_placement_is_alike (proposal->after->placement, self->difference->after->placement))
    return pv_proposal_describe_runs (proposal);
  return g_ptr_array_new ();
}

static void
fit_columns (PvChangesPane *self)
{
  int width = VALUE_WIDTH;

  for (guint i = 0; i < self->figures->len; i++)
    {
      const PvFigure *figure = &g_array_index (self->figures, PvFigure, i);

      if (figure->is_least_before || figure->is_least_after)
        width = LEAST_VALUE_WIDTH;
    }
  gtk_tree_view_column_set_fixed_width (gtk_tree_view_get_column (self->view, COLUMN_BEFORE), width);
  gtk_tree_view_column_set_fixed_width (gtk_tree_view_get_column (self->view, COLUMN_AFTER), width);
}

static void
update (PvChangesPane *self)
{
  PvDifference *difference = pv_graph_view_get_overlay (self->graph_view)->difference;

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) || difference == self->difference)
    return;

  gtk_tree_view_set_model (self->view, NULL);
  forget_table (self);
  gtk_widget_set_sensitive (self->export_button, difference != NULL);
  gtk_label_set_text (self->subject, pv_graph_view_has_baseline (self->graph_view) ? _ ("Since the baseline")
                                                                                   : _ ("The last change"));
  if (!difference)
    return;
  self->difference = pv_difference_ref (difference);
  self->figures = pv_difference_list_figures (difference);
  self->runs = describe_runs (self);
  fit_columns (self);
  pv_rows_reset (self->view, count_rows_before_nodes (self) + difference->moved->len + difference->added->len
                                 + difference->removed->len);
}

static void
csv_chosen_cb (GtkWidget *pane, GFile *file)
{
  PvChangesPane *self = PV_CHANGES_PANE (pane);

  if (self->difference)
    pv_workspace_write (pv_graph_view_get_workspace (self->graph_view), file,
                        pv_csv_of_difference (self->difference));
}

static void
export_clicked_cb (PvChangesPane *self)
{
  static const PvFileKind kinds[] = {
    { .name = N_ ("CSV table"), .patterns = "*.csv" },
    { 0 },
  };

  pv_choose_to_save (GTK_WIDGET (self), _ ("Export the Changes"), kinds,
                     pv_workspace_get_file (pv_graph_view_get_workspace (self->graph_view)), csv_chosen_cb);
}

void
pv_changes_pane_attach (PvChangesPane *self, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_CHANGES_PANE (self));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->graph_view = g_object_ref (graph_view);
  pv_listen (graph_view, "picture-changed", update, self);
  g_signal_connect_after (self, "map", G_CALLBACK (update), NULL);
}

static void
pv_changes_pane_finalize (GObject *object)
{
  forget_table (PV_CHANGES_PANE (object));
  g_clear_object (&PV_CHANGES_PANE (object)->graph_view);
  G_OBJECT_CLASS (pv_changes_pane_parent_class)->finalize (object);
}

static void
pv_changes_pane_class_init (PvChangesPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_changes_pane_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-changes-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, PvChangesPane, list);
  gtk_widget_class_bind_template_child (widget_class, PvChangesPane, subject);
  gtk_widget_class_bind_template_child (widget_class, PvChangesPane, export_button);
  gtk_widget_class_bind_template_callback (widget_class, export_clicked_cb);
}

static void
pv_changes_pane_init (PvChangesPane *self)
{
  static const char *const titles[N_COLUMNS] = {
    [COLUMN_WHAT] = N_ ("What"),
    [COLUMN_BEFORE] = N_ ("Before"),
    [COLUMN_AFTER] = N_ ("After"),
    [COLUMN_CHANGE] = N_ ("Change"),
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->view = pv_rows_new_view (_ ("Before and after"));
  for (guint i = 0; i < N_COLUMNS; i++)
    g_object_set (pv_rows_add_column (self->view, i == COLUMN_WHAT ? 0 : VALUE_WIDTH, fill_cell, self),
                  "title", _ (titles[i]), "alignment", get_alignment (i), NULL);
  pv_rows_add_tooltips (self->view);
  pv_listen (self->view, "row-activated", row_activated_cb, self);
  pv_rows_put_into (self->view, self->list,
                    _ ("Give a node another device, and see here what that changes."));
  gtk_tree_view_set_headers_visible (self->view, TRUE);
}
