#include "ui/scene/tree/pv-tree.h"

#include <string.h>

#include "core/base/pv-hash.h"
#include "core/base/pv-name.h"
#include "core/base/pv-text.h"
#include "core/report/pv-filter.h"
#include "ui/scene/tree/pv-tree-private.h"

/* A graph of no more nodes than this has neither chips nor automatic groups. */
#define MAX_NODES_PLAIN 200

/* A group with this share of the nodes starts open. A model of functions needs less, since its variables all
 * lie outside them. */
#define OPEN_SHARE 0.8
#define OPEN_SHARE_WITH_FUNCTIONS 0.4

/* A name scope. It becomes a group only if it holds more than one thing. */
typedef struct Scope Scope;
struct Scope
{
  const char *name;
  Scope *parent;
  guint n_children;
  guint item;
};

typedef struct
{
  PvTree *tree;
  const PvGraph *graph;
  GArray *items;
  GHashTable *scopes;
  GHashTable *positions;
  const guint8 *is_hidden;
  GString *prefix;
  Scope root;
} Builder;

/* The one node that reads a constant, if they are near enough in the tree to share a box. */
static guint
find_host (const PvTyping *typing, guint node)
{
  const PvGraph *graph = typing->graph;
  PvEdgeList out = pv_graph_get_out_edges (graph, node);
  const char *host, *slash;

  if (pv_graph_count_shown_nodes (graph) <= MAX_NODES_PLAIN
      || !pv_typing_has_role (typing, node, PV_ROLE_CONSTANT) || graph->nodes[node]->n_inputs > 0
      || out.n == 0)
    return PV_NONE;
  for (guint i = 0; i < out.n; i++)
    if (pv_edge_is_control (out.items[i]) || out.items[i]->to != out.items[0]->to)
      return PV_NONE;

  host = pv_node_get_path (graph->nodes[out.items[0]->to]);
  slash = strrchr (host, '/');
  if (slash && strncmp (host, pv_node_get_path (graph->nodes[node]), (gsize) (slash - host) + 1) != 0)
    return PV_NONE;
  return out.items[0]->to;
}

static guint *
find_hosts (const PvTyping *typing, const guint8 *is_hidden, gboolean has_chips)
{
  g_autofree guint8 *n_chips = g_new0 (guint8, typing->graph->n_nodes + 1);
  guint *hosts = g_new0 (guint, typing->graph->n_nodes + 1);

  for (guint node = 0; node < typing->graph->n_nodes; node++)
    {
      guint host = has_chips ? find_host (typing, node) : PV_NONE;

      hosts[node] = PV_NONE;
      if (host == PV_NONE || is_hidden[node] || is_hidden[host] || n_chips[host] == PV_MAX_ROWS)
        continue;
      hosts[node] = host;
      n_chips[host]++;
    }
  return hosts;
}

/* The scope that the first @length bytes of @name spell, made along with its parents if it is new. */
static Scope *
get_scope (Builder *self, const char *name, gsize length)
{
  const char *slash;
  Scope *scope;

  if (length == 0)
    return &self->root;
  scope = g_hash_table_lookup (
      self->scopes, g_string_append_len (g_string_truncate (self->prefix, 0), name, (gssize) length)->str);
  if (scope)
    return scope;

  slash = g_strrstr_len (name, (gssize) length, "/");
  scope = pv_arena_new0 (self->tree->arena, Scope, 1);
  *scope = (Scope){ .name = pv_arena_strndup (self->tree->arena, name, length),
                    .parent = get_scope (self, name, slash ? (gsize) (slash - name) : 0),
                    .n_children = 0,
                    .item = PV_NONE };
  scope->parent->n_children++;
  g_hash_table_insert (self->scopes, (gpointer) scope->name, scope);
  return scope;
}

static Scope *
get_enclosing_scope (Builder *self, const char *name)
{
  const char *slash = strrchr (name, '/');

  return get_scope (self, name, slash ? (gsize) (slash - name) : 0);
}

static const char *
find_label (const char *name, const char *parent)
{
  const char *slash = strrchr (name, '/');
  gsize length = strlen (parent);

  if (length == 0)
    return name[0] == '/' && name[1] ? name + 1 : name;
  if (pv_name_is_in_scope (name, parent) && name[length] && name[length + 1])
    return name + length + 1;
  return slash && slash[1] ? slash + 1 : name;
}

static guint
add_item (Builder *self, PvItemKind kind, const char *name, guint node, guint parent)
{
  PvItem *outer = &g_array_index (self->items, PvItem, parent);
  PvItem item = {
    .kind = kind,
    .name = name,
    .label = find_label (name, outer->name),
    .node = node,
    .parent = parent,
  };

  g_array_append_val (self->items, item);
  if (kind != PV_ITEM_GROUP)
    self->tree->item_of_node[node] = self->items->len - 1;
  return self->items->len - 1;
}

static guint
get_group (Builder *self, Scope *scope)
{
  if (scope->item == PV_NONE)
    {
      guint outer = get_group (self, scope->parent);

      if (scope->n_children > 1 || pv_positions_get (self->positions, scope->name, TRUE))
        scope->item = add_item (self, PV_ITEM_GROUP, scope->name, PV_NONE, outer);
      else
        scope->item = outer;
    }
  return scope->item;
}

static void
add_items (Builder *self, const guint *hosts)
{
  const PvGraph *graph = self->graph;
  g_autofree Scope **homes = g_new0 (Scope *, graph->n_nodes + 1);

  for (guint node = 0; node < graph->n_nodes; node++)
    if (hosts[node] == PV_NONE && !self->is_hidden[node])
      homes[node] = get_enclosing_scope (self, pv_node_get_path (graph->nodes[node]));

  /* A node that is named like a scope goes inside it. */
  for (guint node = 0; node < graph->n_nodes; node++)
    if (homes[node])
      {
        Scope *namesake = g_hash_table_lookup (self->scopes, pv_node_get_path (graph->nodes[node]));

        if (namesake)
          homes[node] = namesake;
        homes[node]->n_children++;
      }

  for (guint node = 0; node < graph->n_nodes; node++)
    if (homes[node])
      add_item (self, PV_ITEM_NODE, graph->nodes[node]->name, node, get_group (self, homes[node]));
  for (guint node = 0; node < graph->n_nodes; node++)
    if (hosts[node] != PV_NONE)
      add_item (self, PV_ITEM_CHIP, graph->nodes[node]->name, node, self->tree->item_of_node[hosts[node]]);
}

static void
list_children (PvTree *self)
{
  for (guint i = PV_ROOT + 1; i < self->n_items; i++)
    {
      PvItem *item = &self->items[i];

      item->depth = self->items[item->parent].depth + 1;
      item->position = self->items[item->parent].n_children++;
      if (item->kind == PV_ITEM_CHIP && !item->is_silent)
        self->items[item->parent].n_rows++;
      if (item->kind == PV_ITEM_GROUP)
        g_hash_table_insert (self->groups, (gpointer) item->name, GUINT_TO_POINTER (i));
      else
        self->item_of_node[item->node] = i;
    }
  for (guint i = 0; i < self->n_items; i++)
    if (self->items[i].n_children > 0)
      self->items[i].children = pv_arena_new0 (self->lists, guint, self->items[i].n_children);
  for (guint i = self->n_items - 1; i > PV_ROOT; i--)
    {
      PvItem *item = &self->items[i];

      item->n_nodes += item->kind != PV_ITEM_GROUP;
      item->n_listed += item->kind != PV_ITEM_GROUP && pv_typing_is_listed (self->typing, item->node);
      self->items[item->parent].n_nodes += item->n_nodes;
      self->items[item->parent].n_listed += item->n_listed;
      self->items[item->parent].children[item->position] = i;
    }
}

GArray *
pv_tree_get_spare_items (PvTree *self)
{
  if (!self->spare)
    self->spare =
        g_array_sized_new (FALSE, FALSE, sizeof (PvItem), MAX (self->n_items, self->typing->graph->n_nodes));
  return g_array_set_size (self->spare, 0);
}

void
pv_tree_take_items (PvTree *self, GArray *items)
{
  if (items == self->spare)
    {
      self->spare = self->store;
      self->store = items;
    }

  g_clear_pointer (&self->lists, pv_arena_unref);
  self->lists = pv_arena_new (NULL);
  self->n_items = items->len;
  self->items = &g_array_index (items, PvItem, 0);
  g_hash_table_remove_all (self->groups);
  list_children (self);
}

PvTree *
pv_tree_finish (PvTree *self)
{
  g_clear_pointer (&self->spare, g_array_unref);
  return self;
}

PvItem
pv_item_copy_bare (const PvItem *item)
{
  return (PvItem){
    .kind = item->kind,
    .name = item->name,
    .label = item->label,
    .node = item->node,
    .parent = item->parent,
    .is_automatic = item->is_automatic,
    .is_auto_grouped = item->is_auto_grouped,
    .is_silent = item->is_silent,
    .fold = item->fold,
  };
}

PvItem
pv_tree_make_automatic_group (PvTree *self, guint parent, const char *label)
{
  g_autoptr (GString) name = g_string_new (self->items[parent].name);
  PvItem group = {
    .kind = PV_ITEM_GROUP, .node = PV_NONE, .parent = parent, .is_automatic = TRUE, .is_auto_grouped = TRUE
  };

  g_string_append (g_string_append (name, name->len > 0 ? "/" : ""), label);
  while (g_hash_table_contains (self->groups, name->str))
    g_string_append (name, "′");

  group.name = pv_arena_strdup (self->arena, name->str);
  group.label = pv_arena_strdup (self->arena, label);
  g_hash_table_add (self->groups, (gpointer) group.name);
  return group;
}

gboolean
pv_tree_holds_layers (const PvTree *self, const PvItem *group)
{
  for (guint i = 0; self->is_folded && i < group->n_children; i++)
    {
      PvFold fold = self->items[group->children[i]].fold;

      if (fold == PV_FOLD_LAYER || fold == PV_FOLD_BLOCK || fold == PV_FOLD_SERIES)
        return TRUE;
    }
  return FALSE;
}

static guint8 *
add_helpers (const PvGraph *graph, const guint8 *is_hidden)
{
  guint8 *is_left_out = g_new0 (guint8, graph->n_nodes + 1);

  for (guint node = 0; node < graph->n_nodes; node++)
    is_left_out[node] = (is_hidden && is_hidden[node]) || pv_graph_is_helper (graph, node);
  return is_left_out;
}

static PvTree *
build (PvTyping *typing, GHashTable *positions, const guint8 *is_hidden, gboolean has_chips)
{
  g_autoptr (GHashTable) scopes = g_hash_table_new (pv_hash_name, g_str_equal);
  g_autoptr (GString) prefix = g_string_new (NULL);
  g_autofree guint8 *is_left_out = add_helpers (typing->graph, is_hidden);
  g_autofree guint *hosts = find_hosts (typing, is_left_out, has_chips);

  PvTree *self = g_atomic_rc_box_new0 (PvTree);
  Builder builder = {
    .tree = self,
    .graph = typing->graph,

    .scopes = scopes,
    .positions = positions,
    .is_hidden = is_left_out,
    .prefix = prefix,
    .root = { .name = "", .item = PV_ROOT },
  };
  PvItem root = { .kind = PV_ITEM_GROUP, .name = "", .label = "", .node = PV_NONE, .parent = PV_NONE };

  self->typing = pv_typing_ref (typing);
  self->arena = pv_arena_new (NULL);
  self->groups = g_hash_table_new (pv_hash_name, g_str_equal);
  self->item_of_node = pv_arena_new0 (self->arena, guint, typing->graph->n_nodes);
  builder.items = pv_tree_get_spare_items (self);
  g_array_append_val (builder.items, root);
  add_items (&builder, hosts);
  pv_tree_take_items (self, builder.items);
  return self;
}

PvTree *
pv_tree_new_bare (PvTyping *typing, const guint8 *is_hidden)
{
  return build (typing, NULL, is_hidden, FALSE);
}

PvTree *
pv_tree_new (PvTyping *typing, GHashTable *positions, const guint8 *is_hidden, gboolean is_flat)
{
  PvTree *self = build (typing, positions, is_hidden, TRUE);

  pv_tree_lift_edges (self);
  if (!is_flat && self->items[PV_ROOT].n_nodes > MAX_NODES_PLAIN)
    pv_tree_group_crowds (self, positions);
  return pv_tree_finish (self);
}

PvTree *
pv_tree_ref (PvTree *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvTree *self = data;

  g_hash_table_unref (self->groups);
  g_array_unref (self->store);
  pv_arena_unref (self->lists);
  pv_arena_unref (self->arena);
  pv_typing_unref (self->typing);
}

void
pv_tree_unref (PvTree *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

guint
pv_tree_get_child_towards (const PvTree *self, guint group, guint item)
{
  while (self->items[item].parent != group)
    item = self->items[item].parent;
  return item;
}

guint
pv_tree_get_common_ancestor (const PvTree *self, guint a, guint b)
{
  while (a != b)
    if (self->items[a].depth > self->items[b].depth)
      a = self->items[a].parent;
    else
      b = self->items[b].parent;
  return a;
}

guint
pv_tree_get_host (const PvTree *self, guint item)
{
  while (self->items[item].kind == PV_ITEM_CHIP)
    item = self->items[item].parent;
  return item;
}

guint8 *
pv_tree_dup_held_flags (const PvTree *self, const guint8 *is_chosen)
{
  g_autofree guint8 *is_within = g_memdup2 (is_chosen, self->n_items);
  guint8 *is_held = g_new0 (guint8, self->typing->graph->n_nodes + 1);

  for (guint i = PV_ROOT + 1; i < self->n_items; i++)
    {
      is_within[i] |= is_within[self->items[i].parent];
      if (self->items[i].kind != PV_ITEM_GROUP)
        is_held[self->items[i].node] = is_within[i];
    }
  return is_held;
}

PvPin
pv_tree_get_scope (const PvTree *self, guint item)
{
  const PvItem *it = &self->items[item];

  return (PvPin){ .scope = it->name,
                  .spec = "",
                  .node_only = it->kind != PV_ITEM_GROUP && g_hash_table_contains (self->groups, it->name) };
}

void
pv_tree_add_scopes (const PvTree *self, guint item, GArray *scopes)
{
  const PvItem *it = &self->items[item];
  PvPin scope = pv_tree_get_scope (self, item);

  if (!it->is_automatic)
    g_array_append_val (scopes, scope);
  for (guint i = 0; i < it->n_children && it->is_automatic; i++)
    {
      const PvItem *member = &self->items[it->children[i]];

      pv_tree_add_scopes (self, it->children[i], scopes);
      for (guint k = 0; k < member->n_children && member->kind == PV_ITEM_NODE; k++)
        pv_tree_add_scopes (self, member->children[k], scopes);
    }
}

guint8 *
pv_tree_dup_open_flags (const PvTree *self, GHashTable *choices)
{
  const PvGraph *graph = self->typing->graph;
  guint n_nodes = self->items[PV_ROOT].n_nodes;
  guint8 *is_open = g_new0 (guint8, self->n_items);
  gboolean is_small =
      (graph->expansion ? pv_graph_count_shown_nodes (graph) : n_nodes) <= PV_MAX_NODES_OF_DRAWING;
  double open_share = graph->expansion ? OPEN_SHARE_WITH_FUNCTIONS : OPEN_SHARE;
  gpointer choice;

  for (guint i = 0; i < self->n_items; i++)
    if (self->items[i].kind == PV_ITEM_GROUP
        && g_hash_table_lookup_extended (choices, self->items[i].name, NULL, &choice))
      is_open[i] = choice != NULL;
    else if (self->is_folded)
      is_open[i] = self->items[i].fold == PV_FOLD_FRAME;
    else
      is_open[i] = is_small || self->items[i].n_nodes >= open_share * n_nodes;
  return is_open;
}

gboolean
pv_tree_reveal (const PvTree *self, guint item, guint8 *is_open)
{
  gboolean changed = FALSE;

  g_return_val_if_fail (item < self->n_items, FALSE);

  for (guint outer = self->items[item].parent; outer != PV_NONE; outer = self->items[outer].parent)
    if (self->items[outer].kind == PV_ITEM_GROUP)
      {
        changed |= !is_open[outer];
        is_open[outer] = TRUE;
      }
  return changed;
}

void
pv_tree_open_scope (const PvTree *self, const char *scope, guint8 *is_open)
{
  g_autofree guint8 *is_within = g_new0 (guint8, self->n_items);
  guint n_outermost = 0;
  guint outermost = PV_ROOT;

  for (guint i = PV_ROOT + 1; i < self->n_items; i++)
    {
      is_within[i] = is_within[self->items[i].parent];
      if (is_within[i] || !pv_name_is_in_scope (self->items[i].name, scope))
        continue;
      is_within[i] = TRUE;
      pv_tree_reveal (self, i, is_open);
      is_open[i] |= g_str_equal (self->items[i].name, scope);
      outermost = i;
      n_outermost++;
    }

  /* A scope that holds one thing has no group of its own, so it is that thing that opens. */
  if (n_outermost == 1)
    is_open[outermost] = TRUE;
}
