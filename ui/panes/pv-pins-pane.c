#include "ui/panes/pv-pins-pane.h"

#include "core/study/pv-assign.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-rows.h"

#define REMOVE_WIDTH 100

struct _PvPinsPane
{
  GtkScrolledWindow parent_instance;
  GtkTreeView *view;
  GtkTreeViewColumn *remove_column;
  PvWorkspace *workspace;
};

G_DEFINE_FINAL_TYPE (PvPinsPane, pv_pins_pane, GTK_TYPE_SCROLLED_WINDOW)

static const PvPin *
get_pin (PvPinsPane *self, const GtkTreeIter *iter)
{
  static const PvPin none = { .scope = "", .spec = "", .node_only = FALSE };
  const PvPins *pins = pv_workspace_get_document (self->workspace)->pins;
  guint row = pv_rows_get_index (iter);

  return row < pv_pins_get_n_pins (pins) ? pv_pins_get_pin (pins, row) : &none;
}

static void
fill_scope (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
            gpointer self)
{
  const PvPin *pin = get_pin (self, iter);
  const char *scope = pin->scope[0] ? pin->scope : _ ("The whole graph");
  g_autofree char *text =
      pin->node_only ? g_strdup_printf (_ ("%s (this node only)"), scope) : g_strdup (scope);

  g_object_set (cell, "text", text, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
}

static void
fill_spec (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer self)
{
  g_object_set (cell, "text", get_pin (self, iter)->spec[0] ? get_pin (self, iter)->spec : _ ("Automatic"),
                NULL);
}

static void
fill_remove (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
             gpointer self)
{
  pv_rows_set_link (cell, self, _ ("Remove"));
}

static void
row_activated_cb (PvPinsPane *self, GtkTreePath *path, GtkTreeViewColumn *column)
{
  if (column == self->remove_column)
    pv_workspace_edit (self->workspace, pv_assign_remove_pin (pv_workspace_get_document (self->workspace),
                                                              (guint) gtk_tree_path_get_indices (path)[0]));
}

static void
workspace_changed_cb (PvPinsPane *self)
{
  pv_rows_resize (self->view, pv_pins_get_n_pins (pv_workspace_get_document (self->workspace)->pins));
}

void
pv_pins_pane_attach (PvPinsPane *self, PvWorkspace *workspace)
{
  g_return_if_fail (PV_IS_PINS_PANE (self));
  g_return_if_fail (PV_IS_WORKSPACE (workspace));

  self->workspace = g_object_ref (workspace);
  pv_listen (workspace, "changed", workspace_changed_cb, self);
}

static void
pv_pins_pane_finalize (GObject *object)
{
  g_clear_object (&PV_PINS_PANE (object)->workspace);
  G_OBJECT_CLASS (pv_pins_pane_parent_class)->finalize (object);
}

static void
pv_pins_pane_class_init (PvPinsPaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pv_pins_pane_finalize;
}

static void
pv_pins_pane_init (PvPinsPane *self)
{
  self->view = pv_rows_new_view (_ ("List of pins"));
  pv_rows_add_column (self->view, 0, fill_scope, self);
  pv_rows_add_column (self->view, 0, fill_spec, self);
  self->remove_column = pv_rows_add_column (self->view, REMOVE_WIDTH, fill_remove, self);
  pv_listen (self->view, "row-activated", row_activated_cb, self);
  pv_rows_put_into (self->view, GTK_SCROLLED_WINDOW (self),
                    _ ("No pins. Right-click a node or a group to give it a device."));
}
