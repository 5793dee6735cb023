#include "ui/panes/pv-finder.h"

#include "core/report/pv-query.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-rows.h"
#include "ui/widgets/pv-style.h"

struct _PvFinder
{
  GtkBox parent_instance;

  GtkEntry *search;
  GtkStack *stack;
  PvOutline *outline;
  GtkLabel *count;
  GtkWidget *select_button;
  GtkScrolledWindow *list;
  GtkTreeView *view;

  PvGraphView *graph_view;
  PvQuery *query; /* NULL while there is nothing to look for */
  PvStudy *study;
  GArray *matches; /* guint: its nodes */
};

enum
{
  MENU_REQUESTED,
  DONE,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (PvFinder, pv_finder, GTK_TYPE_BOX)

static const PvNode *
get_node (PvFinder *self, guint row)
{
  return self->study->graph->nodes[g_array_index (self->matches, guint, row)];
}

static void
fill_cell (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer data)
{
  PvFinder *self = data;
  const PvNode *node = get_node (self, pv_rows_get_index (iter));
  const PvDevice *device = pv_placement_get_device (
      self->study->placement, g_array_index (self->matches, guint, pv_rows_get_index (iter)));
  const char *slash = strrchr (node->name, '/');
  const char *leaf = slash && slash[1] ? slash + 1 : node->name;
  g_autofree char *short_name =
      pv_study_dup_short_name (self->study, g_array_index (self->matches, guint, pv_rows_get_index (iter)));
  g_autofree char *path = g_path_get_dirname (short_name);
  g_autofree char *markup = g_markup_printf_escaped (
      "%s\n<span size='smaller' alpha='65%%'>%s\n%s · %s</span>", leaf,
      g_str_equal (path, ".") ? _ ("at the top") : path, node->op, device ? device->label : _ ("no device"));

  g_object_set (cell, "markup", markup, "single-paragraph-mode", FALSE, "ellipsize", PANGO_ELLIPSIZE_END,
                NULL);
}

static void
highlight_matches (PvFinder *self)
{
  g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (PvPin));

  for (guint row = 0; row < self->matches->len; row++)
    g_array_append_vals (scopes,
                         &(PvPin){ .scope = get_node (self, row)->name, .spec = "", .node_only = TRUE }, 1);
  if (scopes->len > 0)
    pv_graph_view_highlight (self->graph_view, PV_HIGHLIGHT_SCOPES, scopes);
  else if (pv_graph_view_get_overlay (self->graph_view)->highlight.kind == PV_HIGHLIGHT_SCOPES)
    pv_graph_view_highlight (self->graph_view, PV_HIGHLIGHT_NONE, NULL);
}

static void
list_matches (PvFinder *self)
{
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);
  g_autofree char *count = NULL;

  gtk_tree_view_set_model (self->view, NULL);
  g_array_unref (self->matches);
  g_clear_pointer (&self->study, pv_study_unref);
  if (picture && self->query)
    {
      self->study = pv_study_ref (picture->study);
      self->matches = pv_query_find_nodes (self->query, self->study);
    }
  else
    self->matches = g_array_new (FALSE, FALSE, sizeof (guint));
  pv_rows_reset (self->view, self->matches->len);

  count = g_strdup_printf (ngettext ("%u match", "%u matches", self->matches->len), self->matches->len);
  gtk_label_set_text (self->count, count);
  gtk_widget_set_sensitive (self->select_button, self->matches->len > 0);
}

static gboolean
is_in_picture (PvFinder *self, guint row)
{
  return !pv_tree_hides (pv_graph_view_get_layout (self->graph_view)->tree,
                         g_array_index (self->matches, guint, row));
}

/* Goes from @row on, in that direction, to the first match that the picture does not leave out. */
static void
peek (PvFinder *self, guint row, gboolean forwards)
{
  guint n_rows = self->matches->len;

  for (guint i = 0; i < n_rows; i++, row += forwards ? 1 : n_rows - 1)
    if (is_in_picture (self, row % n_rows))
      {
        pv_rows_select (self->view, row % n_rows);
        pv_graph_view_peek (self->graph_view, g_array_index (self->matches, guint, row % n_rows));
        return;
      }
}

static void
search_changed_cb (PvFinder *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PvQuery) query = pv_query_new (gtk_entry_get_text (self->search), &error);
  gboolean is_empty = query && pv_query_is_empty (query);

  g_clear_pointer (&self->query, pv_query_free);
  self->query = is_empty ? NULL : g_steal_pointer (&query);
  gtk_stack_set_visible_child_name (self->stack, is_empty ? "outline" : "matches");
  pv_style_set_class (GTK_WIDGET (self->search), "error", error != NULL);
  list_matches (self);
  if (error)
    gtk_label_set_text (self->count, error->message);
  peek (self, 0, TRUE);
  highlight_matches (self);
}

static void
next_match_cb (PvFinder *self)
{
  peek (self, pv_rows_get_cursor (self->view) + 1, TRUE);
}

static void
previous_match_cb (PvFinder *self)
{
  peek (self, pv_rows_get_cursor (self->view) + self->matches->len - 1, FALSE);
}

static gboolean
search_key_cb (PvFinder *self, GdkEventKey *event)
{
  if (event->keyval != GDK_KEY_Down && event->keyval != GDK_KEY_Up)
    return GDK_EVENT_PROPAGATE;

  if (event->keyval == GDK_KEY_Down)
    next_match_cb (self);
  else
    previous_match_cb (self);
  return GDK_EVENT_STOP;
}

static void
clear_search (PvFinder *self)
{
  gtk_entry_set_text (self->search, "");
}

static void
stop_search_cb (PvFinder *self)
{
  clear_search (self);
  g_signal_emit (self, signals[DONE], 0);
}

static void
select_all_cb (PvFinder *self)
{
  if (self->matches->len == 1)
    pv_graph_view_reveal (self->graph_view, get_node (self, 0)->name);
  else
    pv_graph_view_select_nodes (self->graph_view, self->matches);
  gtk_tree_selection_unselect_all (gtk_tree_view_get_selection (self->view));
  g_signal_emit (self, signals[DONE], 0);
}

static void
row_activated_cb (PvFinder *self, GtkTreePath *path)
{
  guint row = (guint) gtk_tree_path_get_indices (path)[0];

  if (is_in_picture (self, row))
    peek (self, row, TRUE);
  else
    pv_graph_view_reveal (self->graph_view, get_node (self, row)->name);
}

static void
menu_requested_cb (PvFinder *self, GdkEvent *event)
{
  g_signal_emit (self, signals[MENU_REQUESTED], 0, event);
}

static gboolean
button_press_cb (PvFinder *self, GdkEventButton *event)
{
  g_autoptr (GArray) clicked = g_array_new (FALSE, FALSE, sizeof (guint));
  guint row = pv_rows_find_row (self->view, event);
  guint node;

  if (!gdk_event_triggers_context_menu ((GdkEvent *) event) || row == G_MAXUINT || !is_in_picture (self, row))
    return GDK_EVENT_PROPAGATE;

  node = g_array_index (self->matches, guint, row);
  if (!pv_graph_view_get_selected (
          self->graph_view)[pv_graph_view_get_layout (self->graph_view)->tree->item_of_node[node]])
    {
      pv_rows_select (self->view, row);
      pv_graph_view_select_nodes (self->graph_view, g_array_append_val (clicked, node));
    }
  menu_requested_cb (self, (GdkEvent *) event);
  return GDK_EVENT_STOP;
}

/* The matches are always of the picture's graph. Those that are lit stay as they were until the next search.
 */
static void
picture_changed_cb (PvFinder *self)
{
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);

  if (self->query && (!picture || !self->study || self->study->placement != picture->study->placement))
    list_matches (self);
}

void
pv_finder_focus (PvFinder *self)
{
  g_return_if_fail (PV_IS_FINDER (self));

  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}

void
pv_finder_attach (PvFinder *self, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_FINDER (self));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->graph_view = g_object_ref (graph_view);
  pv_outline_attach (self->outline, graph_view);
  pv_listen (graph_view, "picture-changed", picture_changed_cb, self);
  pv_listen (pv_graph_view_get_workspace (graph_view), "opened", clear_search, self);
}

static void
pv_finder_finalize (GObject *object)
{
  PvFinder *self = PV_FINDER (object);

  g_clear_object (&self->graph_view);
  g_clear_pointer (&self->query, pv_query_free);
  g_clear_pointer (&self->study, pv_study_unref);
  g_array_unref (self->matches);
  G_OBJECT_CLASS (pv_finder_parent_class)->finalize (object);
}

static void
pv_finder_class_init (PvFinderClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_finder_finalize;
  signals[MENU_REQUESTED] = pv_signal_new (klass, "menu-requested", G_TYPE_POINTER);
  signals[DONE] = pv_signal_new (klass, "done", G_TYPE_NONE);
  g_type_ensure (PV_TYPE_OUTLINE);
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-finder.ui");
  gtk_widget_class_bind_template_child (widget_class, PvFinder, search);
  gtk_widget_class_bind_template_child (widget_class, PvFinder, stack);
  gtk_widget_class_bind_template_child (widget_class, PvFinder, outline);
  gtk_widget_class_bind_template_child (widget_class, PvFinder, count);
  gtk_widget_class_bind_template_child (widget_class, PvFinder, select_button);
  gtk_widget_class_bind_template_child (widget_class, PvFinder, list);
  gtk_widget_class_bind_template_callback (widget_class, search_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, search_key_cb);
  gtk_widget_class_bind_template_callback (widget_class, next_match_cb);
  gtk_widget_class_bind_template_callback (widget_class, stop_search_cb);
  gtk_widget_class_bind_template_callback (widget_class, select_all_cb);
  gtk_widget_class_bind_template_callback (widget_class, menu_requested_cb);
}

static void
pv_finder_init (PvFinder *self)
{
  self->matches = g_array_new (FALSE, FALSE, sizeof (guint));
  gtk_widget_init_template (GTK_WIDGET (self));
  self->view = pv_rows_new_view (_ ("Matches"));
  pv_rows_add_column (self->view, 0, fill_cell, self);
  pv_rows_add_tooltips (self->view);
  pv_listen (self->view, "row-activated", row_activated_cb, self);
  pv_listen (self->view, "button-press-event", button_press_cb, self);
  pv_rows_put_into (self->view, self->list, _ ("No node matches."));
  gtk_tree_selection_set_mode (gtk_tree_view_get_selection (self->view), GTK_SELECTION_SINGLE);
}
