#include "ui/widgets/pv-rows.h"

#include "ui/widgets/pv-style.h"

/* Announcing rows one by one is far slower than starting again. */
#define MAX_ANNOUNCED 200
#define MIN_SHARED_WIDTH 60
#define CELL_PADDING_X 8
#define CELL_PADDING_Y 3
#define HINT_X 10
#define HINT_Y 6

struct _PvRows
{
  GObject parent_instance;
  guint n_rows;
};

static void implement_tree_model (GtkTreeModelIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (PvRows, pv_rows, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_TREE_MODEL, implement_tree_model))

guint
pv_rows_get_index (const GtkTreeIter *iter)
{
  g_return_val_if_fail (iter != NULL, 0);

  return GPOINTER_TO_UINT (iter->user_data);
}

static GtkTreeModelFlags
get_flags (GtkTreeModel *model)
{
  return GTK_TREE_MODEL_LIST_ONLY | GTK_TREE_MODEL_ITERS_PERSIST;
}

static int
get_n_columns (GtkTreeModel *model)
{
  return 0;
}

static gboolean
get_nth_child (GtkTreeModel *model, GtkTreeIter *iter, GtkTreeIter *parent, int index)
{
  iter->user_data = GINT_TO_POINTER (index);
  return !parent && index >= 0 && (guint) index < PV_ROWS (model)->n_rows;
}

static gboolean
get_iter (GtkTreeModel *model, GtkTreeIter *iter, GtkTreePath *path)
{
  return get_nth_child (model, iter, NULL, gtk_tree_path_get_indices (path)[0]);
}

static GtkTreePath *
get_path (GtkTreeModel *model, GtkTreeIter *iter)
{
  return gtk_tree_path_new_from_indices ((int) pv_rows_get_index (iter), -1);
}

static gboolean
get_next (GtkTreeModel *model, GtkTreeIter *iter)
{
  return get_nth_child (model, iter, NULL, (int) pv_rows_get_index (iter) + 1);
}

static gboolean
get_first_child (GtkTreeModel *model, GtkTreeIter *iter, GtkTreeIter *parent)
{
  return get_nth_child (model, iter, parent, 0);
}

static gboolean
has_child (GtkTreeModel *model, GtkTreeIter *iter)
{
  return FALSE;
}

static int
count_children (GtkTreeModel *model, GtkTreeIter *parent)
{
  return parent ? 0 : (int) PV_ROWS (model)->n_rows;
}

static gboolean
get_parent (GtkTreeModel *model, GtkTreeIter *iter, GtkTreeIter *child)
{
  return FALSE;
}

static void
implement_tree_model (GtkTreeModelIface *iface)
{
  iface->get_flags = get_flags;
  iface->get_n_columns = get_n_columns;
  iface->get_iter = get_iter;
  iface->get_path = get_path;
  iface->iter_next = get_next;
  iface->iter_children = get_first_child;
  iface->iter_has_child = has_child;
  iface->iter_n_children = count_children;
  iface->iter_nth_child = get_nth_child;
  iface->iter_parent = get_parent;
}

static void
pv_rows_class_init (PvRowsClass *klass)
{
}

static void
pv_rows_init (PvRows *self)
{
}

void
pv_rows_reset (GtkTreeView *view, guint n_rows)
{
  g_return_if_fail (GTK_IS_TREE_VIEW (view));

  g_autoptr (PvRows) rows = g_object_new (PV_TYPE_ROWS, NULL);

  rows->n_rows = n_rows;
  gtk_tree_view_set_model (view, GTK_TREE_MODEL (rows));
}

static void
append_row (PvRows *self)
{
  GtkTreeIter iter = { .user_data = GUINT_TO_POINTER (self->n_rows) };
  g_autoptr (GtkTreePath) path = get_path (GTK_TREE_MODEL (self), &iter);

  self->n_rows++;
  gtk_tree_model_row_inserted (GTK_TREE_MODEL (self), path, &iter);
}

static void
remove_last_row (PvRows *self)
{
  g_autoptr (GtkTreePath) path = gtk_tree_path_new_from_indices ((int) self->n_rows - 1, -1);

  self->n_rows--;
  gtk_tree_model_row_deleted (GTK_TREE_MODEL (self), path);
}

static void
announce_rows (PvRows *self, guint n_rows)
{
  while (self->n_rows < n_rows)
    append_row (self);
  while (self->n_rows > n_rows)
    remove_last_row (self);
}

void
pv_rows_resize (GtkTreeView *view, guint n_rows)
{
  g_return_if_fail (GTK_IS_TREE_VIEW (view));

  PvRows *self = PV_ROWS (gtk_tree_view_get_model (view));
  g_autoptr (GtkTreePath) top = NULL;

  gtk_widget_queue_draw (GTK_WIDGET (view));
  if (self && MAX (n_rows, self->n_rows) - MIN (n_rows, self->n_rows) <= MAX_ANNOUNCED)
    {
      announce_rows (self, n_rows);
      return;
    }

  gtk_tree_view_get_visible_range (view, &top, NULL);
  pv_rows_reset (view, n_rows);
  if (top && (guint) gtk_tree_path_get_indices (top)[0] < n_rows)
    gtk_tree_view_scroll_to_cell (view, top, NULL, TRUE, 0, 0);
}

guint
pv_rows_find_row (GtkTreeView *view, const GdkEventButton *event)
{
  g_return_val_if_fail (GTK_IS_TREE_VIEW (view), G_MAXUINT);

  g_autoptr (GtkTreePath) path = NULL;

  gtk_tree_view_get_path_at_pos (view, (int) event->x, (int) event->y, &path, NULL, NULL, NULL);
  return path ? (guint) gtk_tree_path_get_indices (path)[0] : G_MAXUINT;
}

guint
pv_rows_get_cursor (GtkTreeView *view)
{
  g_return_val_if_fail (GTK_IS_TREE_VIEW (view), G_MAXUINT);

  g_autoptr (GtkTreePath) path = NULL;

  gtk_tree_view_get_cursor (view, &path, NULL);
  return path ? (guint) gtk_tree_path_get_indices (path)[0] : G_MAXUINT;
}

void
pv_rows_select (GtkTreeView *view, guint row)
{
  g_return_if_fail (GTK_IS_TREE_VIEW (view));

  g_autoptr (GtkTreePath) path = gtk_tree_path_new_from_indices ((int) row, -1);

  gtk_tree_view_set_cursor (view, path, NULL, FALSE);
  gtk_tree_view_scroll_to_cell (view, path, NULL, FALSE, 0, 0);
}

GtkTreeView *
pv_rows_new_view (const char *name)
{
  GtkTreeView *view =
      g_object_new (GTK_TYPE_TREE_VIEW, "visible", TRUE, "headers-visible", FALSE, "enable-search", FALSE,
                    "fixed-height-mode", TRUE, "activate-on-single-click", TRUE, NULL);

  atk_object_set_name (gtk_widget_get_accessible (GTK_WIDGET (view)), name);
  return view;
}

GtkTreeViewColumn *
pv_rows_add_column (GtkTreeView *view, int width, GtkTreeCellDataFunc func, gpointer data)
{
  g_return_val_if_fail (GTK_IS_TREE_VIEW (view), NULL);

  GtkTreeViewColumn *column =
      g_object_new (GTK_TYPE_TREE_VIEW_COLUMN, "sizing", GTK_TREE_VIEW_COLUMN_FIXED, "fixed-width",
                    width ? width : MIN_SHARED_WIDTH, "expand", width == 0, NULL);
  GtkCellRenderer *cell =
      g_object_new (GTK_TYPE_CELL_RENDERER_TEXT, "ellipsize", PANGO_ELLIPSIZE_END, "single-paragraph-mode",
                    TRUE, "xpad", CELL_PADDING_X, "ypad", CELL_PADDING_Y, NULL);

  gtk_cell_area_add_with_properties (gtk_cell_layout_get_area (GTK_CELL_LAYOUT (column)), cell, "expand",
                                     TRUE, "fixed-size", FALSE, NULL);
  gtk_tree_view_column_set_cell_data_func (column, cell, func, data, NULL);
  g_object_set_data (G_OBJECT (column), "number",
                     GINT_TO_POINTER (gtk_tree_view_append_column (view, column) - 1));
  return column;
}

guint
pv_rows_get_column (GtkTreeViewColumn *column)
{
  g_return_val_if_fail (GTK_IS_TREE_VIEW_COLUMN (column), 0);

  return GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (column), "number"));
}

static gboolean
query_tooltip_cb (GtkTreeView *view, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  g_autoptr (GtkTreePath) path = NULL;
  g_autoptr (GList) cells = NULL;
  g_autofree char *text = NULL;
  GtkTreeViewColumn *column = NULL;
  GtkTreeIter iter;

  if (by_keyboard || !gtk_tree_view_get_tooltip_context (view, &x, &y, FALSE, NULL, &path, &iter)
      || !gtk_tree_view_get_path_at_pos (view, x, y, NULL, &column, NULL, NULL)
      || !gtk_tree_view_column_get_expand (column))
    return FALSE;

  cells = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (column));
  gtk_tree_view_column_cell_set_cell_data (column, gtk_tree_view_get_model (view), &iter, FALSE, FALSE);
  g_object_get (cells->data, "text", &text, NULL);
  gtk_tooltip_set_text (tooltip, text);
  gtk_tree_view_set_tooltip_cell (view, tooltip, path, column, NULL);
  return text != NULL;
}

void
pv_rows_add_tooltips (GtkTreeView *view)
{
  g_return_if_fail (GTK_IS_TREE_VIEW (view));

  gtk_widget_set_has_tooltip (GTK_WIDGET (view), TRUE);
  g_signal_connect (view, "query-tooltip", G_CALLBACK (query_tooltip_cb), NULL);
}

void
pv_rows_set_link (GtkCellRenderer *cell, GtkWidget *view, const char *text)
{
  g_return_if_fail (GTK_IS_CELL_RENDERER (cell));
  g_return_if_fail (GTK_IS_WIDGET (view));

  GdkRGBA colour = pv_style_to_rgba (pv_style_get_theme (view)->selection);

  g_object_set (cell, "text", text, "underline", PANGO_UNDERLINE_SINGLE, "foreground-rgba", &colour, NULL);
}

static gboolean
draw_hint_cb (GtkWidget *view, cairo_t *cr, const char *hint)
{
  GtkTreeModel *model = gtk_tree_view_get_model (GTK_TREE_VIEW (view));
  g_autoptr (PangoLayout) layout =
      gtk_widget_create_pango_layout (view, model && PV_ROWS (model)->n_rows > 0 ? "" : hint);
  int x, y;

  gtk_tree_view_convert_bin_window_to_widget_coords (GTK_TREE_VIEW (view), HINT_X, HINT_Y, &x, &y);
  gtk_render_layout (gtk_widget_get_style_context (view), cr, x, y, layout);
  return GDK_EVENT_PROPAGATE;
}

void
pv_rows_put_into (GtkTreeView *view, GtkScrolledWindow *window, const char *hint)
{
  g_return_if_fail (GTK_IS_TREE_VIEW (view));
  g_return_if_fail (GTK_IS_SCROLLED_WINDOW (window));

  g_signal_connect_after (view, "draw", G_CALLBACK (draw_hint_cb), (gpointer) hint);
  gtk_tree_selection_set_mode (gtk_tree_view_get_selection (view), GTK_SELECTION_NONE);
  g_object_set (window, "hadjustment", NULL, "vadjustment", NULL, "hscrollbar-policy", GTK_POLICY_NEVER,
                "child", view, NULL);
}
