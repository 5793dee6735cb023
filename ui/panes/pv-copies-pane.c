#include "ui/panes/pv-copies-pane.h"

#include "core/report/pv-copy-table.h"
#include "core/report/pv-csv.h"
#include "core/report/pv-filter.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/widgets/pv-rows.h"
#include "ui/widgets/pv-style.h"

#define CELL_PADDING 20
#define MAX_ROUTE_WIDTH 240
#define NARROW_WIDTH 84
#define MAX_LINKS_MEASURED 64
#define TEXT_PADDING 6

struct _PvCopiesPane
{
  GtkBox parent_instance;

  GtkScrolledWindow *list;
  GtkLabel *totals;
  GtkTreeView *view;

  PvGraphView *graph_view;
  PvStudy *study; /* the table is worked out only while it is on show */
  GArray *rows;
  PvCopyColumn order;
  gboolean descending;
};

G_DEFINE_FINAL_TYPE (PvCopiesPane, pv_copies_pane, GTK_TYPE_BOX)

static void
fill_cell (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer data)
{
  PvCopiesPane *self = data;
  const PvCopyRow *row = &g_array_index (self->rows, PvCopyRow, pv_rows_get_index (iter));
  g_autofree char *text = pv_copy_row_dup_text (row, self->study, pv_rows_get_column (column));
  GdkRGBA dim = pv_style_to_rgba (pv_style_get_theme (GTK_WIDGET (self))->dim_text);
  gboolean is_dim = !row->copy->in_step
                    && !gtk_tree_selection_iter_is_selected (gtk_tree_view_get_selection (self->view), iter);
  double alignment = pv_rows_get_column (column) == PV_COPY_COLUMN_BYTES ? 1.0 : 0.0;

  g_object_set (cell, "text", text, "foreground-rgba", is_dim ? &dim : NULL, "ellipsize",
                PANGO_ELLIPSIZE_MIDDLE, "xpad", TEXT_PADDING, "xalign", alignment, NULL);
}

static void
sort (PvCopiesPane *self)
{
  gtk_tree_view_set_model (self->view, NULL);
  g_clear_pointer (&self->rows, g_array_unref);
  self->rows = pv_copy_table_new (self->study, self->order, self->descending);
  pv_rows_reset (self->view, self->rows->len);
  for (PvCopyColumn id = 0; id < PV_N_COPY_COLUMNS; id++)
    g_object_set (gtk_tree_view_get_column (self->view, (int) id), "sort-indicator", id == self->order,
                  "sort-order", self->descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING, NULL);
}

/* Numbers start with the largest. */
static void
header_clicked_cb (PvCopiesPane *self, GtkTreeViewColumn *column)
{
  PvCopyColumn id = pv_rows_get_column (column);

  self->descending = id == self->order ? !self->descending : id >= PV_COPY_COLUMN_BYTES;
  self->order = id;
  sort (self);
}

static void
row_activated_cb (PvCopiesPane *self, GtkTreePath *path)
{
  const PvCopyRow *row = &g_array_index (self->rows, PvCopyRow, gtk_tree_path_get_indices (path)[0]);

  pv_graph_view_select_copy (self->graph_view, pv_copy_get_name (row->copy, self->study), TRUE);
}

static void
fit_route_column (PvCopiesPane *self)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self->view), NULL);
  g_autoptr (GPtrArray) links = pv_copies_list_links (self->study->copies);
  int widest = NARROW_WIDTH;
  int width;

  for (guint i = 0; i < MIN (links->len, MAX_LINKS_MEASURED); i++)
    {
      const PvLinkTotal *link = links->pdata[i];
      g_autofree char *route =
          pv_copy_dup_route (&(PvCopy){ .from = link->from, .to = link->to }, self->study);

      pango_layout_set_text (layout, route, -1);
      pango_layout_get_pixel_size (layout, &width, NULL);
      widest = MAX (widest, width);
    }
  gtk_tree_view_column_set_fixed_width (gtk_tree_view_get_column (self->view, PV_COPY_COLUMN_ROUTE),
                                        MIN (widest + CELL_PADDING, MAX_ROUTE_WIDTH));
}

static void
update (PvCopiesPane *self)
{
  PvStudy *study = pv_workspace_get_study (pv_graph_view_get_workspace (self->graph_view));
  g_autofree char *totals = NULL;

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) || (self->study && self->study->copies == study->copies))
    return;

  gtk_tree_view_set_model (self->view, NULL);
  g_clear_pointer (&self->study, pv_study_unref);
  self->study = pv_study_ref (study);
  totals = pv_copy_table_dup_totals (study);
  gtk_label_set_text (self->totals, totals[0] ? totals : _ ("Nothing is copied."));
  fit_route_column (self);
  sort (self);
}

static void
csv_chosen_cb (GtkWidget *pane, GFile *file)
{
  PvWorkspace *workspace = pv_graph_view_get_workspace (PV_COPIES_PANE (pane)->graph_view);
  g_autofree guint8 *is_hidden =
      pv_filter_dup_hidden (&pv_workspace_get_view (workspace)->filter, pv_workspace_get_study (workspace));

  pv_workspace_write (workspace, file, pv_csv_of_copies (pv_workspace_get_study (workspace), is_hidden));
}

static void
export_clicked_cb (PvCopiesPane *self)
{
  static const PvFileKind kinds[] = {
    { .name = N_ ("CSV table"), .patterns = "*.csv" },
    { 0 },
  };

  pv_choose_to_save (GTK_WIDGET (self), _ ("Export the Copies"), kinds,
                     pv_workspace_get_file (pv_graph_view_get_workspace (self->graph_view)), csv_chosen_cb);
}

void
pv_copies_pane_attach (PvCopiesPane *self, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_COPIES_PANE (self));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->graph_view = g_object_ref (graph_view);
  pv_listen (pv_graph_view_get_workspace (graph_view), "changed", update, self);
  g_signal_connect_after (self, "map", G_CALLBACK (update), NULL);
}

static void
pv_copies_pane_finalize (GObject *object)
{
  PvCopiesPane *self = PV_COPIES_PANE (object);

  g_clear_pointer (&self->rows, g_array_unref);
  g_clear_pointer (&self->study, pv_study_unref);
  g_clear_object (&self->graph_view);
  G_OBJECT_CLASS (pv_copies_pane_parent_class)->finalize (object);
}

static void
pv_copies_pane_class_init (PvCopiesPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_copies_pane_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-copies-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, PvCopiesPane, list);
  gtk_widget_class_bind_template_child (widget_class, PvCopiesPane, totals);
  gtk_widget_class_bind_template_callback (widget_class, export_clicked_cb);
}

static void
pv_copies_pane_init (PvCopiesPane *self)
{
  static const struct
  {
    const char *title;
    int width;
  } columns[PV_N_COPY_COLUMNS] = {
    { .title = N_ ("Tensor") },
    { .title = N_ ("From → To"), .width = NARROW_WIDTH },
    { .title = N_ ("Size"), .width = NARROW_WIDTH },
    { .title = N_ ("Consumers") },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->order = PV_COPY_COLUMN_BYTES;
  self->descending = TRUE;
  self->view = pv_rows_new_view (_ ("List of copies"));
  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    {
      GtkTreeViewColumn *column = pv_rows_add_column (self->view, columns[i].width, fill_cell, self);

      g_object_set (column, "title", _ (columns[i].title), "clickable", TRUE, "resizable", TRUE, NULL);
      pv_listen (column, "clicked", header_clicked_cb, self);
    }
  pv_rows_add_tooltips (self->view);
  pv_listen (self->view, "row-activated", row_activated_cb, self);
  pv_rows_put_into (self->view, self->list, _ ("No tensor crosses from one device to another."));
  gtk_tree_view_set_headers_visible (self->view, TRUE);
  gtk_tree_selection_set_mode (gtk_tree_view_get_selection (self->view), GTK_SELECTION_SINGLE);
}
