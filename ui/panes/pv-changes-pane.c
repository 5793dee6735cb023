#include "ui/panes/pv-changes-pane.h"

#include "core/report/pv-csv.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/widgets/pv-rows.h"
#include "ui/widgets/pv-style.h"

#define VALUE_WIDTH 104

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
  PvDifference *difference; /* its rows are the figures, then the nodes that moved */
  GArray *figures;
};

G_DEFINE_FINAL_TYPE (PvChangesPane, pv_changes_pane, GTK_TYPE_BOX)

/* PV_NONE for the row of a figure. */
static guint
get_node (PvChangesPane *self, guint row)
{
  if (row < self->figures->len)
    return PV_NONE;
  return g_array_index (self->difference->moved, guint, row - self->figures->len);
}

static char *
dup_figure_text (const PvFigure *figure, guint column)
{
  const gint64 values[N_COLUMNS] = {
    [COLUMN_BEFORE] = figure->before,
    [COLUMN_AFTER] = figure->after,
    [COLUMN_CHANGE] = figure->after - figure->before,
  };

  if (column == COLUMN_WHAT)
    return g_strdup (figure->what);
  return pv_figure_dup_text (figure, values[column], column == COLUMN_CHANGE);
}

static char *
dup_node_text (const PvDifference *difference, guint node, guint column)
{
  const PvDevice *device = column == COLUMN_BEFORE
                               ? pv_difference_get_old_device (difference, node)
                               : pv_placement_get_device (difference->after->placement, node);

  if (column == COLUMN_WHAT)
    return g_strdup (difference->after->graph->nodes[node]->name);
  if (column == COLUMN_CHANGE)
    return g_strdup (_ ("moved"));
  return g_strdup (device ? device->label : _ ("no device"));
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
  g_autofree char *text = node == PV_NONE
                              ? dup_figure_text (&g_array_index (self->figures, PvFigure, row), number)
                              : dup_node_text (self->difference, node, number);
  GdkRGBA link = pv_style_to_rgba (pv_style_get_theme (GTK_WIDGET (self))->selection);
  gboolean is_link = node != PV_NONE && number == COLUMN_WHAT;

  g_object_set (cell, "text", text, "xalign", get_alignment (number), "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                "foreground-rgba", is_link ? &link : NULL, NULL);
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
  pv_rows_reset (self->view, self->figures->len + difference->moved->len);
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
