#include "ui/state/pv-drawing.h"

#include <math.h>
#include <string.h>

#include "core/base/pv-name.h"
#include "core/base/pv-text.h"

#define NEW_WIDTH 160
#define CLEARANCE 14
#define SEARCH_STEP 20
#define MAX_SEARCH_STEPS 400

static PvDocument *
copy_document (PvGraphView *graph_view)
{
  PvDocument *document =
      pv_document_copy (pv_workspace_get_document (pv_graph_view_get_workspace (graph_view)));

  pv_document_edit_positions (document);
  return document;
}

/* The open group that shows @item, or the closed group around it. */
static guint
find_group_on_show (const PvLayout *layout, guint item)
{
  const PvItem *items = layout->tree->items;
  guint group = items[pv_layout_get_box_of (layout, item)->item].parent;

  while (items[group].kind != PV_ITEM_GROUP)
    group = items[group].parent;
  return group;
}

static void
freeze_around_node (const PvLayout *layout, const char *name, PvDocument *document)
{
  guint node = name ? pv_graph_find (layout->tree->typing->graph, name) : PV_NONE;

  if (node != PV_NONE && !pv_tree_hides (layout->tree, node))
    pv_layout_freeze (layout, find_group_on_show (layout, layout->tree->item_of_node[node]),
                      document->positions);
}

static void
freeze_around_items (const PvLayout *layout, const GArray *items, PvDocument *document)
{
  g_autoptr (GHashTable) frozen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < items->len; i++)
    {
      guint group = find_group_on_show (layout, g_array_index (items, guint, i));

      if (g_hash_table_add (frozen, GUINT_TO_POINTER (group)))
        pv_layout_freeze (layout, group, document->positions);
    }
}

/* The outermost of what is selected, less what has no place of its own: chips, and the members of crowds. */
GArray *
pv_drawing_list_movable (PvGraphView *graph_view)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (graph_view), NULL);

  const PvTree *tree = pv_graph_view_get_layout (graph_view)->tree;
  g_autofree guint8 *moves = g_new0 (guint8, tree->n_items);
  GArray *items = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = PV_ROOT + 1; i < tree->n_items; i++)
    {
      moves[i] = moves[tree->items[i].parent] || pv_graph_view_get_selected (graph_view)[i];
      if (moves[i] && !moves[tree->items[i].parent] && tree->items[i].kind != PV_ITEM_CHIP
          && !tree->items[tree->items[i].parent].is_auto_grouped
          && pv_layout_get_box_of (pv_graph_view_get_layout (graph_view), i)->item == i)
        g_array_append_val (items, i);
    }
  return items;
}

static PvDocument *
freeze_around_selection (PvGraphView *graph_view)
{
  g_autoptr (GArray) items = pv_drawing_list_movable (graph_view);
  PvDocument *document = copy_document (graph_view);

  freeze_around_items (pv_graph_view_get_layout (graph_view), items, document);
  return document;
}

static gboolean
is_free (const PvLayout *layout, guint group, PvRect rect)
{
  for (guint i = 0; i < layout->tree->items[group].n_children; i++)
    if (pv_rect_overlaps (pv_layout_get_box_of (layout, layout->tree->items[group].children[i])->rect,
                          pv_rect_grow (rect, CLEARANCE)))
      return FALSE;
  return TRUE;
}

/* The nearest free place: a node with inputs goes below what is in its way, and a source beside it. */
static void
place_new_node (const PvLayout *layout, guint group, const char *name, PvPoint at, PvDocument *document)
{
  gboolean is_source = document->graph->nodes[pv_graph_find (document->graph, name)]->n_data_inputs == 0;
  PvRect rect = pv_rect_around (at, NEW_WIDTH, PV_NODE_HEIGHT);
  PvPoint origin = pv_layout_get_box_of (layout, group)->origin;
  guint n_steps = 0;

  if (layout->tree->items[group].is_auto_grouped)
    return;
  for (; n_steps < MAX_SEARCH_STEPS && !is_free (layout, group, rect); n_steps++)
    {
      if (is_source)
        rect.x += SEARCH_STEP;
      else
        rect.y += SEARCH_STEP;
    }
  if (n_steps > 0 && !is_source)
    rect.y += SEARCH_STEP;
  pv_positions_set (document->positions, name, FALSE,
                    (PvPosition){ .x = round (rect.x - origin.x), .y = round (rect.y - origin.y) });
}

static PvDocument *
plug (const PvDocument *document, const char *name, PvSocket socket)
{
  const PvNode *node = document->graph->nodes[pv_graph_find (document->graph, name)];
  gboolean has_output = pv_graph_find_op_def (document->graph, node->op)->prototype.n_outputs > 0;

  if (socket.is_output)
    return pv_edit_connect (
        document, (PvInput){ .node = socket.node, .port = node->n_data_inputs ? socket.port : PV_CONTROL },
        name, PV_ANY_INPUT, NULL);
  return pv_edit_connect (document, (PvInput){ .node = name, .port = has_output ? 0 : PV_CONTROL },
                          socket.node, (guint) socket.port, NULL);
}

void
pv_drawing_add (PvGraphView *graph_view, const char *op, PvPoint at, PvSocket socket)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));
  g_return_if_fail (op != NULL);

  const PvLayout *layout = pv_graph_view_get_layout (graph_view);
  const PvBox *box = pv_layout_pick (layout, at);
  guint group = box->is_open ? box->item : find_group_on_show (layout, box->item);
  g_autoptr (PvDocument) frozen = copy_document (graph_view);
  g_autoptr (PvDocument) added = NULL;
  g_autoptr (GError) error = NULL;
  PvDocument *plugged = NULL;
  const char *name;

  while (layout->tree->items[group].is_automatic)
    group = layout->tree->items[group].parent;
  pv_layout_freeze (layout, group, frozen->positions);
  added = pv_edit_add_node (frozen, op, layout->tree->items[group].name, &name, &error);
  if (!added)
    {
      pv_workspace_warn_printf (pv_graph_view_get_workspace (graph_view),
                                _ ("The node could not be added: %s"), error->message);
      return;
    }

  place_new_node (layout, group, name, at, added);
  if (socket.node)
    plugged = plug (added, name, socket);
  pv_graph_view_select_new (graph_view, &name, 1);
  pv_workspace_edit (pv_graph_view_get_workspace (graph_view), plugged ? plugged : g_steal_pointer (&added));
}

PvDocument *
pv_drawing_connect (PvGraphView *graph_view, PvInput source, PvSocket target, PvSocket loosened,
                    GError **error)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (graph_view), NULL);

  g_autoptr (PvDocument) frozen = copy_document (graph_view);
  g_autoptr (PvDocument) freed = NULL;

  freeze_around_node (pv_graph_view_get_layout (graph_view), source.node, frozen);
  freeze_around_node (pv_graph_view_get_layout (graph_view), target.node, frozen);
  freeze_around_node (pv_graph_view_get_layout (graph_view), loosened.node, frozen);
  if (loosened.node)
    freed = pv_edit_disconnect (frozen, loosened.node, (guint) loosened.port, error);
  else
    freed = pv_document_ref (frozen);
  if (!freed)
    return NULL;

  if (!source.node)
    return g_steal_pointer (&freed);
  return pv_edit_connect (freed, source, target.node, (guint) target.port, error);
}

PvDocument *
pv_drawing_move (const PvLayout *from, const GArray *items, const PvDocument *document, PvPoint by)
{
  g_return_val_if_fail (from != NULL, NULL);
  g_return_val_if_fail (items != NULL, NULL);
  g_return_val_if_fail (document != NULL, NULL);

  PvDocument *moved = pv_document_copy (document);
  GHashTable *positions = pv_document_edit_positions (moved);

  freeze_around_items (from, items, moved);
  for (guint i = 0; i < items->len; i++)
    {
      const PvItem *item = &from->tree->items[g_array_index (items, guint, i)];
      PvPosition position = *pv_positions_get (positions, item->name, item->kind == PV_ITEM_GROUP);

      position.x += round (by.x);
      position.y += round (by.y);
      pv_positions_set (positions, item->name, item->kind == PV_ITEM_GROUP, position);
    }
  return moved;
}

void
pv_drawing_delete (PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (graph_view);
  g_autoptr (PvDocument) frozen = freeze_around_selection (graph_view);
  g_autoptr (GError) error = NULL;

  pv_workspace_try_edit (pv_graph_view_get_workspace (graph_view), pv_edit_delete (frozen, scopes, &error),
                         &error);
}

/* One node goes beside the selection. Several are left to the layout, which puts them beside everything. */
void
pv_drawing_paste (PvGraphView *graph_view, const char *text)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  const PvLayout *layout = pv_graph_view_get_layout (graph_view);
  guint near = pv_graph_view_get_only_selected (graph_view);
  guint group = near == PV_NONE ? PV_ROOT : find_group_on_show (layout, near);
  g_autoptr (PvDocument) frozen = copy_document (graph_view);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;
  PvDocument *pasted;

  if (!pv_edit_check_drawable (frozen, &error))
    {
      pv_workspace_warn_printf (pv_graph_view_get_workspace (graph_view), _ ("That is no log, and %s."),
                                error->message);
      return;
    }

  pv_layout_freeze (layout, group, frozen->positions);
  pasted = pv_edit_paste (frozen, text, names, &error);
  if (!pasted)
    {
      pv_workspace_warn_printf (pv_graph_view_get_workspace (graph_view),
                                _ ("That cannot be pasted as GraphDef text: %s"), error->message);
      return;
    }

  pv_graph_view_select_new (graph_view, (const char *const *) names->pdata, names->len);
  if (names->len == 1 && near != PV_NONE
      && pv_name_is_in_scope (names->pdata[0], layout->tree->items[group].name))
    place_new_node (layout, group, names->pdata[0],
                    pv_rect_get_centre (pv_layout_get_box_of (layout, near)->rect), pasted);
  pv_workspace_edit (pv_graph_view_get_workspace (graph_view), pasted);
}

PvDocument *
pv_drawing_group (PvGraphView *graph_view, const char *name, GError **error)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (graph_view), NULL);

  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (graph_view);
  g_autoptr (PvDocument) frozen = freeze_around_selection (graph_view);
  const char *group;
  PvDocument *grouped = pv_edit_group (
      frozen, scopes, name, (PvPosition){ .x = PV_GROUP_INSET_X, .y = PV_GROUP_INSET_Y }, &group, error);

  if (!grouped)
    return NULL;

  g_hash_table_insert (pv_workspace_get_view (pv_graph_view_get_workspace (graph_view))->is_open,
                       g_strdup (group), GINT_TO_POINTER (TRUE));
  pv_graph_view_select_name (graph_view, group, TRUE);
  return grouped;
}

void
pv_drawing_ungroup (PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  const PvLayout *layout = pv_graph_view_get_layout (graph_view);
  guint group = pv_graph_view_get_only_selected (graph_view);
  const PvBox *box = pv_layout_get_box_of (layout, group);
  PvPoint inner = box->is_open ? box->origin : (PvPoint){ .x = box->rect.x, .y = box->rect.y };
  PvPoint outer = pv_layout_get_box_of (layout, layout->tree->items[group].parent)->origin;
  g_autoptr (PvDocument) frozen = freeze_around_selection (graph_view);
  g_autoptr (GError) error = NULL;

  if (box->is_open)
    pv_layout_freeze (layout, group, frozen->positions);
  pv_workspace_try_edit (pv_graph_view_get_workspace (graph_view),
                         pv_edit_ungroup (frozen, layout->tree->items[group].name,
                                          (PvPosition){ .x = inner.x - outer.x, .y = inner.y - outer.y },
                                          &error),
                         &error);
}

PvDocument *
pv_drawing_rename (PvGraphView *graph_view, const PvPin *scope, gboolean is_group, const char *name,
                   GError **error)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (graph_view), NULL);

  GHashTable *is_open = pv_workspace_get_view (pv_graph_view_get_workspace (graph_view))->is_open;
  PvDocument *renamed = pv_edit_rename (pv_workspace_get_document (pv_graph_view_get_workspace (graph_view)),
                                        scope, name, error);
  gpointer was_open;

  if (!renamed)
    return NULL;

  if (g_hash_table_lookup_extended (is_open, scope->scope, NULL, &was_open))
    g_hash_table_insert (is_open, g_strdup (name), was_open);
  pv_graph_view_select_name (graph_view, name, is_group);
  return renamed;
}

static gboolean
is_beneath (gpointer key, gpointer position, gpointer scope)
{
  return pv_name_is_in_scope (key, scope) && !g_str_equal ((char *) key + strlen (scope), "/");
}

gboolean
pv_drawing_arrange (PvGraphView *graph_view)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (graph_view), FALSE);

  const PvTree *tree = pv_graph_view_get_layout (graph_view)->tree;
  guint only = pv_graph_view_get_only_selected (graph_view);
  PvDocument *document = copy_document (graph_view);
  gboolean is_all = TRUE;

  if (only != PV_NONE && tree->items[only].kind == PV_ITEM_GROUP)
    {
      guint n_removed =
          g_hash_table_foreach_remove (document->positions, is_beneath, (gpointer) tree->items[only].name);

      is_all = n_removed == 0;
    }
  if (is_all)
    g_hash_table_remove_all (document->positions);
  pv_workspace_edit (pv_graph_view_get_workspace (graph_view), document);
  return is_all;
}
