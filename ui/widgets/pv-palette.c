#include "ui/widgets/pv-palette.h"

#include <string.h>

#include "core/frameworks/pv-framework.h"
#include "core/ops/pv-op-search.h"
#include "core/ops/pv-op.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-rows.h"
#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"

#define POPOVER_WIDTH 290
#define POPOVER_HEIGHT 260
#define MARGIN 6
#define OP_INDENT 8
#define HEADING_SCALE 0.8
#define NAME_SCALE 0.94
#define BITS_PER_BYTE 8

struct _PvPalette
{
  GtkBox parent_instance;
  GtkEntry *search;
  GtkTreeView *view;
  GArray *entries;
  gboolean needs_input;
};

const GtkTargetEntry pv_palette_drag_target = { .target = (char *) "application/x-placeviz-op",
                                                .flags = GTK_TARGET_SAME_APP };

static guint chosen_signal;

G_DEFINE_FINAL_TYPE (PvPalette, pv_palette, GTK_TYPE_BOX)

static const PvOpEntry *
get_entry (PvPalette *self, guint index)
{
  static const PvOpEntry none = { .heading = "" };

  return index < self->entries->len ? &g_array_index (self->entries, PvOpEntry, index) : &none;
}

static const PvOpEntry *
get_entry_at (PvPalette *self, GtkTreePath *path)
{
  return get_entry (self, path ? (guint) gtk_tree_path_get_indices (path)[0] : G_MAXUINT);
}

static const PvOpEntry *
get_current (PvPalette *self)
{
  g_autoptr (GtkTreePath) path = NULL;

  gtk_tree_view_get_cursor (self->view, &path, NULL);
  return get_entry_at (self, path);
}

/* Most ops run on both kinds of device, so only the others are marked. */
static const char *
describe_kernels (const PvOpDef *def)
{
  gboolean has_cpu = pv_op_def_has_kernels (def, "CPU");

  if (has_cpu == pv_op_def_has_kernels (def, "GPU"))
    return "";
  return has_cpu ? _ ("CPU only") : _ ("GPU only");
}

static void
fill_name (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer self)
{
  const PvOpEntry *entry = get_entry (self, pv_rows_get_index (iter));
  g_autofree char *markup = NULL;

  if (!entry->def)
    {
      g_object_set (cell, "text", entry->heading, "attributes", NULL, "weight", PANGO_WEIGHT_BOLD, "scale",
                    HEADING_SCALE, "style", PANGO_STYLE_NORMAL, "xpad", MARGIN, "yalign", 1.0, NULL);
      return;
    }

  markup =
      g_markup_printf_escaped ("%s<span size='smaller' alpha='65%%'>%s%s</span>", entry->def->name,
                               describe_kernels (entry->def)[0] ? "  " : "", describe_kernels (entry->def));
  g_object_set (cell, "markup", markup, "weight", PANGO_WEIGHT_NORMAL, "scale", NAME_SCALE, "style",
                entry->runnable ? PANGO_STYLE_NORMAL : PANGO_STYLE_ITALIC, "xpad", OP_INDENT, "yalign", 0.5,
                NULL);
}

static gboolean
query_tooltip_cb (PvPalette *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  g_autoptr (GtkTreePath) path = NULL;
  g_autofree char *markup = NULL;
  const PvOpEntry *entry;

  if (!gtk_tree_view_get_tooltip_context (self->view, &x, &y, by_keyboard, NULL, &path, NULL))
    return FALSE;
  entry = get_entry_at (self, path);
  if (!entry->def)
    return FALSE;

  markup = g_markup_printf_escaped ("<b>%s</b>\n%s", entry->def->name,
                                    entry->runnable ? _ (entry->runnable->summary)
                                                    : _ ("Can be drawn and placed, but not run."));
  gtk_tooltip_set_markup (tooltip, markup);
  gtk_tree_view_set_tooltip_row (self->view, tooltip, path);
  return TRUE;
}

/* To the next op from row @from, over any heading. */
static void
move_cursor (PvPalette *self, int from, int direction)
{
  int row = from + direction;
  g_autoptr (GtkTreePath) path = NULL;

  if (row >= 0 && !get_entry (self, (guint) row)->def)
    row += direction;
  if (row < 0 || !get_entry (self, (guint) row)->def)
    return;

  path = gtk_tree_path_new_from_indices (row, -1);
  gtk_tree_view_set_cursor (self->view, path, NULL, FALSE);
}

static void
search_changed_cb (PvPalette *self)
{
  g_clear_pointer (&self->entries, g_array_unref);
  self->entries =
      pv_op_search (pv_framework_get_default ()->ops, gtk_entry_get_text (self->search), self->needs_input);
  pv_rows_reset (self->view, self->entries->len);
  if (gtk_entry_get_text_length (self->search) > 0)
    move_cursor (self, 0, 1);
}

static gboolean
search_key_cb (PvPalette *self, GdkEventKey *event)
{
  const PvOpEntry *current = get_current (self);
  int row = current->def ? (int) (current - get_entry (self, 0)) : 0;

  if (event->keyval != GDK_KEY_Up && event->keyval != GDK_KEY_Down)
    return GDK_EVENT_PROPAGATE;
  move_cursor (self, row, event->keyval == GDK_KEY_Up ? -1 : 1);
  return GDK_EVENT_STOP;
}

static void
choose_current (PvPalette *self)
{
  const PvOpDef *def = get_current (self)->def;

  if (def)
    g_signal_emit (self, chosen_signal, 0, def->name);
}

static void
drag_data_get_cb (PvPalette *self, GdkDragContext *context, GtkSelectionData *data)
{
  const PvOpDef *def = get_current (self)->def;
  const char *op = def ? def->name : "";

  gtk_selection_data_set (data, gtk_selection_data_get_target (data), BITS_PER_BYTE, (const guchar *) op,
                          (int) strlen (op));
}

static gboolean
is_selectable (GtkTreeSelection *selection, GtkTreeModel *model, GtkTreePath *path, gboolean is_selected,
               gpointer self)
{
  return is_selected || get_entry_at (self, path)->def;
}

void
pv_palette_focus (PvPalette *self)
{
  g_return_if_fail (PV_IS_PALETTE (self));

  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}

PvPalette *
pv_palette_pop_up (GtkWidget *parent, GdkRectangle area, gboolean needs_input)
{
  g_return_val_if_fail (GTK_IS_WIDGET (parent), NULL);

  PvPalette *self = g_object_new (PV_TYPE_PALETTE, "visible", TRUE, "width-request", POPOVER_WIDTH,
                                  "height-request", POPOVER_HEIGHT, "margin-bottom", MARGIN, NULL);
  GtkWidget *popover = g_object_new (GTK_TYPE_POPOVER, "relative-to", parent, "pointing-to", &area,
                                     "position", GTK_POS_BOTTOM, "child", self, NULL);

  self->needs_input = needs_input;
  search_changed_cb (self);
  g_signal_connect (popover, "closed", G_CALLBACK (pv_widget_destroy_later), NULL);
  pv_listen (self, "chosen", gtk_widget_hide, popover);
  pv_listen (self->search, "stop-search", gtk_widget_hide, popover);
  gtk_widget_show (popover);
  pv_palette_focus (self);
  return self;
}

static void
pv_palette_finalize (GObject *object)
{
  g_array_unref (PV_PALETTE (object)->entries);
  G_OBJECT_CLASS (pv_palette_parent_class)->finalize (object);
}

static void
pv_palette_class_init (PvPaletteClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pv_palette_finalize;
  chosen_signal = pv_signal_new (klass, "chosen", G_TYPE_STRING);
}

static void
pv_palette_init (PvPalette *self)
{
  self->search = g_object_new (GTK_TYPE_SEARCH_ENTRY, "visible", TRUE, "margin", MARGIN, "width-chars", 10,
                               "placeholder-text", _ ("Search ops"), NULL);
  self->view = pv_rows_new_view (_ ("Ops"));
  atk_object_set_name (gtk_widget_get_accessible (GTK_WIDGET (self->search)), _ ("Search ops"));
  pv_rows_add_column (self->view, 0, fill_name, self);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self->view), TRUE);
  gtk_tree_selection_set_select_function (gtk_tree_view_get_selection (self->view), is_selectable, self,
                                          NULL);
  gtk_drag_source_set (GTK_WIDGET (self->view), GDK_BUTTON1_MASK, &pv_palette_drag_target, 1,
                       GDK_ACTION_COPY);

  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_container_add (GTK_CONTAINER (self), GTK_WIDGET (self->search));
  gtk_container_add (GTK_CONTAINER (self),
                     g_object_new (GTK_TYPE_SCROLLED_WINDOW, "visible", TRUE, "vexpand", TRUE,
                                   "hscrollbar-policy", GTK_POLICY_NEVER, "child", self->view, NULL));

  pv_listen (self->search, "changed", search_changed_cb, self);
  pv_listen (self->search, "key-press-event", search_key_cb, self);
  pv_listen (self->search, "activate", choose_current, self);
  pv_listen (self->view, "row-activated", choose_current, self);
  pv_listen (self->view, "query-tooltip", query_tooltip_cb, self);
  pv_listen (self->view, "drag-data-get", drag_data_get_cb, self);
  search_changed_cb (self);
}
