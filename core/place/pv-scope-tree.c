#include "core/place/pv-scope-tree.h"

#include "core/base/pv-hash.h"
#include "core/base/pv-name.h"
#include "core/base/pv-text.h"
#include "core/graph/pv-expansion.h"

/* The keys of the index are scopes, of which the parent and the last part count. */
static guint
hash_scope (gconstpointer key)
{
  const PvScope *scope = key;

  return pv_hash_bytes (scope->name + scope->start, scope->length - scope->start) + 31 * scope->parent;
}

static gboolean
is_same_scope (gconstpointer a, gconstpointer b)
{
  const PvScope *x = a, *y = b;

  return x->parent == y->parent && x->length - x->start == y->length - y->start
         && memcmp (x->name + x->start, y->name + y->start, x->length - x->start) == 0;
}

static guint
find_scope (const PvScopeTree *self, GHashTable *index, const PvScope *like)
{
  const PvScope *found = g_hash_table_lookup (index, like);

  return found ? (guint) (found - self->items) : PV_NONE;
}

static guint
add_name (PvScopeTree *self, GHashTable *index, const char *name)
{
  guint scope = 0;

  for (guint start = 0, end = 0; start == 0 || name[end]; start = end + 1)
    {
      PvScope part;

      /* What comes before a leading slash would be the whole graph. */
      end = start == 0 && name[0] == '/' ? 1 : start;
      end += (guint) strcspn (name + end, "/");
      part = (PvScope){
        .name = name,
        .length = end,
        .start = start,
        .parent = scope,
        .node = PV_NONE,
        .next_sibling = PV_NONE,
        .next_twin = self->n,
      };
      self->items[scope].has_children = TRUE;
      scope = find_scope (self, index, &part);
      if (scope != PV_NONE)
        continue;

      scope = self->n++;
      self->items[scope] = part;
      g_hash_table_add (index, &self->items[scope]);
    }
  return scope;
}

static void
link_siblings (PvScopeTree *self)
{
  g_autofree guint *latest = g_new0 (guint, self->n);

  for (guint scope = 1; scope < self->n; scope++)
    {
      if (latest[self->items[scope].parent])
        self->items[latest[self->items[scope].parent]].next_sibling = scope;
      latest[self->items[scope].parent] = scope;
    }
}

/* The gradient of "a/b" lies under "gradients/a/b" if that is a scope, and "gradients/a/b_grad" if a node. */
static void
link_twins (PvScopeTree *self, GHashTable *index)
{
  g_autofree guint *forward = g_new (guint, self->n);

  forward[0] = PV_NONE;
  for (guint scope = 1; scope < self->n; scope++)
    {
      PvScope *item = &self->items[scope];
      PvScope like = *item;
      guint suffix = sizeof PV_GRADIENT_SUFFIX - 1;

      like.parent = forward[item->parent];
      if (like.parent == PV_NONE)
        {
          gboolean holds_gradients =
              item->has_children && pv_name_measure_gradient_scope (item->name) == item->length + 1;

          forward[scope] = holds_gradients ? 0 : PV_NONE;
          continue;
        }
      if (like.length > like.start + suffix
          && memcmp (like.name + like.length - suffix, PV_GRADIENT_SUFFIX, suffix) == 0)
        like.length -= suffix;
      forward[scope] = find_scope (self, index, &like);
      if (forward[scope] == PV_NONE || forward[scope] >= scope)
        continue;
      item->next_twin = self->items[forward[scope]].next_twin;
      self->items[forward[scope]].next_twin = scope;
    }
}

/* A helper cannot be pinned, so it counts as lying where its request comes from. */
static void
house_helpers (PvScopeTree *self, const PvGraph *graph)
{
  for (guint i = 0; graph->expansion && i < graph->n_nodes; i++)
    {
      guint node = graph->expansion->by_age[i];
      const PvLineage *lineage = pv_graph_get_lineage (graph, node);

      if (!pv_graph_is_helper (graph, node))
        continue;
      if (lineage->inheritance == PV_INHERITS_ALL)
        self->by_node[node] = self->by_node[lineage->device_source];
      else
        self->by_node[node] = self->by_node[lineage->shown_tensor.node];
    }
}

PvScopeTree *
pv_scope_tree_new (const PvGraph *graph)
{
  g_autoptr (GHashTable) index = g_hash_table_new (hash_scope, is_same_scope);
  PvScopeTree *self = g_new (PvScopeTree, 1);
  gsize most = 1 + (gsize) graph->n_nodes;

  for (guint node = 0; node < graph->n_nodes; node++)
    for (const char *slash = strchr (pv_node_get_path (graph->nodes[node]), '/'); slash;
         slash = strchr (slash + 1, '/'))
      most++;
  *self =
      (PvScopeTree){ .items = g_new (PvScope, most), .n = 1, .by_node = g_new (guint, graph->n_nodes + 1) };
  self->items[0] = (PvScope){ .name = "", .node = PV_NONE, .next_sibling = PV_NONE };
  for (guint node = 0; node < graph->n_nodes; node++)
    if (!pv_graph_is_helper (graph, node))
      {
        self->by_node[node] = add_name (self, index, pv_node_get_path (graph->nodes[node]));
        self->items[self->by_node[node]].node = node;
      }
  house_helpers (self, graph);
  link_siblings (self);
  link_twins (self, index);
  return self;
}

void
pv_scope_tree_free (PvScopeTree *self)
{
  g_free (self->by_node);
  g_free (self->items);
  g_free (self);
}

PvPin
pv_scope_tree_make_pin (const PvScopeTree *self, guint scope, const char *spec)
{
  g_autofree char *name = g_strndup (self->items[scope].name, self->items[scope].length);

  return (PvPin){ .scope = g_intern_string (name), .spec = spec };
}
