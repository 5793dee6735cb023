#include "ui/panes/pv-outline.h"

#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-rows.h"
#include "ui/widgets/pv-style.h"

#define INDENT 10
#define TRIANGLE_WIDTH 18
#define MAX_INDENT_DEPTH 8
#define DEVICE_WIDTH 22
#define TRIANGLE_SLACK 4 /* how far beside it a click still counts */

struct _PvOutline
{
  GtkScrolledWindow parent_instance;

  GtkTreeView *view;
  GtkCellRenderer *triangle;
  PvGraphView *graph_view;
  PvPicture *picture; /* the rows are worked out only while they are on show */
  GArray *items;      /* guint, by row */
};

enum
{
  MENU_REQUESTED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (PvOutline, pv_outline, GTK_TYPE_SCROLLED_WINDOW)

/* The view may ask for a row that is just being removed. */
static guint
get_item (PvOutline *self, guint row)
{
  return row < self->items->len ? g_array_index (self->items, guint, row) : PV_ROOT;
}

static int
measure_indent (const PvItem *item)
{
  return TRIANGLE_WIDTH + INDENT * ((int) CLAMP (item->depth, 1, MAX_INDENT_DEPTH) - 1);
}

static const char *
get_triangle (const PvItem *item, const PvBox *box)
{
  if (item->kind != PV_ITEM_GROUP)
    return "";
  return box->is_open ? "▾" : "▸";
}

/* A device, PV_SEVERAL or PV_NONE. */
static guint
get_device (PvOutline *self, guint item)
{
  return self->picture->boxes[self->picture->layout->box_of_item[item]].device;
}

static PvColour
get_device_colour (PvOutline *self, guint device)
{
  const PvTheme *theme = pv_style_get_theme (GTK_WIDGET (self));

  if (device == PV_NONE)
    return theme->error;
  return pv_theme_get_device_colour (theme, self->picture->shading.places[device]);
}

static const char *
get_device_label (PvOutline *self, guint device)
{
  if (device == PV_SEVERAL)
    return _ ("several devices");
  if (device == PV_NONE)
    return _ ("no device");
  return self->picture->study->machine->devices[device].label;
}

static void
fill_name (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer data)
{
  PvOutline *self = data;
  const PvBox *box = pv_layout_get_box_of (self->picture->layout, get_item (self, pv_rows_get_index (iter)));
  const PvItem *item = &self->picture->layout->tree->items[box->item];

  if (cell == self->triangle)
    g_object_set (cell, "width", measure_indent (item), "text", get_triangle (item, box), NULL);
  else
    g_object_set (cell, "text", item->label, "xpad", 2, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
}

/* A group on several devices has a half for each of the first two. In markup, the colours outlast a
 * selection. */
static char *
dup_dot (PvOutline *self, guint item)
{
  const PvBoxMarks *marks = &self->picture->boxes[self->picture->layout->box_of_item[item]];
  const PvShare *shares;

  if (marks->device != PV_SEVERAL)
    return g_strdup_printf ("<span foreground='#%06x'>●</span>", get_device_colour (self, marks->device));
  if (self->picture->shading.by != PV_COLOUR_BY_DEVICE)
    return g_strdup ("◐");

  shares = &g_array_index (marks->shares, PvShare, 0);
  return g_strdup_printf ("<span foreground='#%06x'>◖</span><span foreground='#%06x'>◗</span>",
                          get_device_colour (self, shares[0].shade),
                          get_device_colour (self, shares[1].shade));
}

static void
fill_device (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
             gpointer data)
{
  PvOutline *self = data;
  g_autofree char *dot = dup_dot (self, get_item (self, pv_rows_get_index (iter)));

  g_object_set (cell, "markup", dot, "xpad", 2, "ellipsize", PANGO_ELLIPSIZE_NONE, NULL);
}

static gboolean
query_tooltip_cb (PvOutline *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  g_autofree char *text = NULL;
  GtkTreeIter iter;
  guint item, device;

  if (!gtk_tree_view_get_tooltip_context (self->view, &x, &y, by_keyboard, NULL, NULL, &iter))
    return FALSE;

  item = get_item (self, pv_rows_get_index (&iter));
  device = get_device (self, item);
  text = g_strconcat (self->picture->layout->tree->items[item].name, "\n", get_device_label (self, device),
                      NULL);
  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

static void
add_rows (PvOutline *self, const PvItem *group)
{
  for (guint i = 0; i < group->n_children; i++)
    {
      g_array_append_val (self->items, group->children[i]);
      if (pv_layout_get_box_of (self->picture->layout, group->children[i])->is_open)
        add_rows (self, &self->picture->layout->tree->items[group->children[i]]);
    }
}

static void
follow_selection (PvOutline *self)
{
  guint item = pv_graph_view_get_only_selected (self->graph_view);

  if (self->picture != pv_graph_view_get_picture (self->graph_view))
    return;

  gtk_tree_selection_unselect_all (gtk_tree_view_get_selection (self->view));
  for (guint row = 0; row < self->items->len && item != PV_NONE; row++)
    if (get_item (self, row) == item)
      pv_rows_select (self->view, row);
}

static void
update (PvOutline *self)
{
  PvPicture *picture = pv_graph_view_get_picture (self->graph_view);

  if (picture == self->picture || (picture && !gtk_widget_get_mapped (GTK_WIDGET (self))))
    return;

  if (!picture)
    pv_rows_reset (self->view, 0);
  g_clear_pointer (&self->picture, pv_picture_unref);
  g_array_set_size (self->items, 0);
  if (!picture)
    return;

  self->picture = pv_picture_ref (picture);
  add_rows (self, &picture->layout->tree->items[PV_ROOT]);
  pv_rows_resize (self->view, self->items->len);
  follow_selection (self);
}

static void
set_open (PvOutline *self, guint item, gboolean open)
{
  if (self->picture->layout->tree->items[item].kind == PV_ITEM_GROUP)
    pv_graph_view_set_open (self->graph_view, item, open);
  pv_graph_view_reveal_item (self->graph_view, item);
}

static void
row_activated_cb (PvOutline *self, GtkTreePath *path)
{
  pv_graph_view_reveal_item (self->graph_view, get_item (self, (guint) gtk_tree_path_get_indices (path)[0]));
}

static gboolean
button_press_cb (PvOutline *self, GdkEventButton *event)
{
  guint row = pv_rows_find_row (self->view, event);
  guint item = get_item (self, row);
  gboolean on_triangle;

  if (item == PV_ROOT)
    return GDK_EVENT_PROPAGATE;

  on_triangle = event->x <= measure_indent (&self->picture->layout->tree->items[item]) + TRIANGLE_SLACK;
  if (gdk_event_triggers_context_menu ((GdkEvent *) event))
    {
      pv_graph_view_reveal_item (self->graph_view, item);
      g_signal_emit (self, signals[MENU_REQUESTED], 0, event);
    }
  else if (event->type == (on_triangle ? GDK_BUTTON_PRESS : GDK_2BUTTON_PRESS))
    set_open (self, item, !pv_layout_get_box_of (self->picture->layout, item)->is_open);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static gboolean
key_press_cb (PvOutline *self, GdkEventKey *event)
{
  guint item = get_item (self, pv_rows_get_cursor (self->view));

  if (item == PV_ROOT || (event->keyval != GDK_KEY_Left && event->keyval != GDK_KEY_Right))
    return GDK_EVENT_PROPAGATE;
  set_open (self, item, event->keyval == GDK_KEY_Right);
  return GDK_EVENT_STOP;
}

void
pv_outline_attach (PvOutline *self, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_OUTLINE (self));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->graph_view = g_object_ref (graph_view);
  pv_listen (graph_view, "picture-changed", update, self);
  pv_listen (graph_view, "selection-changed", follow_selection, self);
  g_signal_connect_after (self, "map", G_CALLBACK (update), NULL);
}

static void
pv_outline_finalize (GObject *object)
{
  PvOutline *self = PV_OUTLINE (object);

  g_clear_object (&self->graph_view);
  g_clear_pointer (&self->picture, pv_picture_unref);
  g_array_unref (self->items);
  G_OBJECT_CLASS (pv_outline_parent_class)->finalize (object);
}

static void
pv_outline_class_init (PvOutlineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pv_outline_finalize;
  signals[MENU_REQUESTED] = pv_signal_new (klass, "menu-requested", G_TYPE_POINTER);
}

static void
pv_outline_init (PvOutline *self)
{
  GtkTreeViewColumn *column;

  self->items = g_array_new (FALSE, FALSE, sizeof (guint));
  self->view = pv_rows_new_view (_ ("Tree of the graph"));
  self->triangle = g_object_new (GTK_TYPE_CELL_RENDERER_TEXT, "xalign", 1.0, NULL);
  column = pv_rows_add_column (self->view, 0, fill_name, self);
  gtk_cell_area_add_with_properties (gtk_cell_layout_get_area (GTK_CELL_LAYOUT (column)), self->triangle,
                                     "fixed-size", FALSE, NULL);
  gtk_cell_layout_reorder (GTK_CELL_LAYOUT (column), self->triangle, 0);
  gtk_tree_view_column_set_cell_data_func (column, self->triangle, fill_name, self, NULL);

  pv_rows_add_column (self->view, DEVICE_WIDTH, fill_device, self);

  gtk_widget_set_has_tooltip (GTK_WIDGET (self->view), TRUE);
  pv_listen (self->view, "query-tooltip", query_tooltip_cb, self);
  pv_listen (self->view, "row-activated", row_activated_cb, self);
  pv_listen (self->view, "button-press-event", button_press_cb, self);
  pv_listen (self->view, "key-press-event", key_press_cb, self);
  pv_rows_put_into (self->view, GTK_SCROLLED_WINDOW (self), "");
  gtk_tree_selection_set_mode (gtk_tree_view_get_selection (self->view), GTK_SELECTION_SINGLE);
}
