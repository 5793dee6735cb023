#include "core/graph/pv-graph.h"

#include <string.h>

#include "core/base/pv-hash.h"
#include "core/base/pv-name.h"
#include "core/base/pv-parallel.h"
#include "core/graph/pv-expansion.h"

/* The slot of @name in the index, or the free one where it belongs. Not a GHashTable, which cannot be sized
 * in advance, and took a sixth of the time to open a large graph. */
static struct PvNameSlot *
find_slot (const PvGraph *self, const char *name, guint hash)
{
  for (guint at = hash;; at++)
    {
      struct PvNameSlot *slot = &self->by_name[at & self->slot_mask];

      if (slot->number == 0
          || (slot->hash == hash && g_str_equal (self->nodes[slot->number - 1]->name, name)))
        return slot;
    }
}

static gboolean
fail_on_duplicate (const PvGraph *self, guint earlier, guint later, GError **error)
{
  const PvNode *node = self->nodes[later];
  g_autofree char *place = pv_origin_to_string (self->nodes[earlier]->origin);

  if (node->origin.offset == PV_NO_ORIGIN.offset)
    return pv_fail (error, PV_ERROR_FILE, _ ("duplicate name '%s': nodes %u and %u both have it"), node->name,
                    earlier + 1, later + 1);
  /* Translators: the last %s is a place in a file, such as "line 3". */
  return pv_origin_fail (node->origin, error, _ ("duplicate name '%s': an earlier node, in %s, has it too"),
                         node->name, place);
}

static gboolean
index_name (PvGraph *self, guint index, GError **error)
{
  const PvNode *node = self->nodes[index];
  guint hash = pv_hash_name (node->name);
  struct PvNameSlot *slot = find_slot (self, node->name, hash);

  if (slot->number != 0)
    return fail_on_duplicate (self, slot->number - 1, index, error);
  *slot = (struct PvNameSlot){ .hash = hash, .number = index + 1 };
  return TRUE;
}

static gboolean
check_depth (const PvNode *node, GError **error)
{
  guint depth = 0;

  for (const char *slash = strchr (pv_node_get_path (node), '/'); slash; slash = strchr (slash + 1, '/'))
    depth++;
  if (depth > PV_MAX_SCOPE_DEPTH)
    return pv_origin_fail (node->origin, error, _ ("a name lies in %u nested scopes, and the limit is %d"),
                           depth, PV_MAX_SCOPE_DEPTH);
  return TRUE;
}

/* The source of an edge is PV_NONE if no node has its name. */
static void
add_edges (guint part, guint n_parts, gpointer graph)
{
  PvGraph *self = graph;
  guint end = pv_parallel_find_start (self->n_nodes, part + 1, n_parts);

  for (guint to = pv_parallel_find_start (self->n_nodes, part, n_parts); to < end; to++)
    {
      const PvNode *node = self->nodes[to];
      PvEdge *edge = &self->edges[self->in.first[to]];

      for (guint i = 0; i < node->n_inputs; i++)
        if (node->inputs[i].node)
          *edge++ = (PvEdge){
            .from = pv_graph_find (self, node->inputs[i].node),
            .to = to,
            .output = node->inputs[i].port,
            .input = i,
          };
    }
}

static void
count_edges (PvGraph *self, guint to)
{
  const PvNode *node = self->nodes[to];

  for (guint i = 0; i < node->n_inputs; i++)
    self->n_edges += node->inputs[i].node != NULL;
  self->in.first[to + 1] = self->n_edges;
}

static gboolean
has_weights (const PvGraph *self)
{
  for (guint i = 0; i < self->n_nodes; i++)
    if (g_str_equal (self->nodes[i]->op, "Const") || g_str_has_prefix (self->nodes[i]->op, "Var"))
      return TRUE;
  return FALSE;
}

static const char *
get_source_name (const PvGraph *self, const PvEdge *edge)
{
  return self->nodes[edge->to]->inputs[edge->input].node;
}

/* One name that is missing is a slip. Several, where there is no weight at all, have been taken out. */
static gboolean
fail_on_missing_input (const PvGraph *self, const PvEdge *edge, GError **error)
{
  const PvNode *node = self->nodes[edge->to];
  guint n_missing = 0;

  for (guint i = 0; i < self->n_edges; i++)
    if (pv_graph_find (self, get_source_name (self, &self->edges[i])) == PV_NONE)
      n_missing++;

  if (n_missing > 1 && !has_weights (self))
    return pv_origin_fail (node->origin, error,
                           _ ("missing input: '%s' reads '%s', but no node has that name. The graph has no "
                              "constants at all, like the text graphs that OpenCV reads beside a frozen "
                              "model. TensorFlow cannot load those either. Open the .pb file that belongs "
                              "to it"),
                           node->name, get_source_name (self, edge));
  return pv_origin_fail (node->origin, error, _ ("missing input: '%s' reads '%s', but no node has that name"),
                         node->name, get_source_name (self, edge));
}

static gboolean
link_nodes (PvGraph *self, GError **error)
{
  for (guint i = 0; i < self->n_nodes; i++)
    {
      if (!check_depth (self->nodes[i], error) || !index_name (self, i, error))
        return FALSE;
      count_edges (self, i);
    }

  pv_parallel_run (pv_parallel_count_parts (self->n_nodes), add_edges, self);
  for (PvEdge *edge = self->edges; edge < self->edges + self->n_edges; edge++)
    if (edge->from == PV_NONE)
      return fail_on_missing_input (self, edge, error);
  return TRUE;
}

/* The edges are in the order of consumers, which is just what the lists of incoming edges need. Then those
 * that point backwards go to the end. */
static void
index_in_edges (PvGraph *self)
{
  g_autofree PvEdge *original = NULL;
  guint n_forward = 0;
  guint next_forward = 0;
  guint next_backward;

  for (guint i = 0; i < self->n_edges; i++)
    n_forward += self->edges[i].from < self->edges[i].to;

  /* Where no edge points backwards, none moves. */
  if (n_forward < self->n_edges)
    original = g_memdup2 (self->edges, self->n_edges * sizeof (PvEdge));

  self->in.edges = pv_arena_new0 (self->tables, const PvEdge *, self->n_edges);
  next_backward = n_forward;
  for (guint i = 0; i < self->n_edges; i++)
    {
      PvEdge edge = original ? original[i] : self->edges[i];
      guint *next = edge.from < edge.to ? &next_forward : &next_backward;
      PvEdge *stored = &self->edges[*next];

      (*next)++;
      *stored = edge;
      self->in.edges[i] = stored;
    }
}

static void
index_out_edges (PvGraph *self)
{
  self->out.first = pv_arena_new0 (self->tables, guint, self->n_nodes + 1);
  self->out.edges = pv_arena_new0 (self->tables, const PvEdge *, self->n_edges);
  for (guint i = 0; i < self->n_edges; i++)
    self->out.first[self->edges[i].from]++;
  for (guint i = 0; i < self->n_nodes; i++)
    self->out.first[i + 1] += self->out.first[i];
  for (guint i = self->n_edges; i-- > 0;)
    self->out.edges[--self->out.first[self->edges[i].from]] = &self->edges[i];
}

gboolean
pv_graph_check_size (gsize n_nodes, GError **error)
{
  if (n_nodes > PV_MAX_NODES)
    return pv_fail (error, PV_ERROR_FILE, _ ("the graph is larger than the limit of 2,000,000 nodes"));
  return TRUE;
}

/* Takes @tables. */
static PvGraph *
build (PvArena *tables, PvArena *arena, const PvNode *const *nodes, guint n_nodes, const PvLibrary *library,
       GError **error)
{
  g_autoptr (PvGraph) self = g_atomic_rc_box_new0 (PvGraph);
  gsize n_inputs = 0;

  for (guint i = 0; i < n_nodes; i++)
    n_inputs += nodes[i]->n_inputs;
  self->tables = tables;
  self->edges = pv_arena_new0 (self->tables, PvEdge, n_inputs);
  self->in.first = pv_arena_new0 (self->tables, guint, n_nodes + 1);

  self->arena = pv_arena_ref (arena);
  self->library = library ? *library : (PvLibrary){ 0 };
  self->nodes = pv_arena_memdup (self->tables, nodes, n_nodes * sizeof (const PvNode *));
  self->n_nodes = n_nodes;
  self->slot_mask = (1u << g_bit_storage (2 * (gulong) n_nodes)) - 1;
  self->by_name = pv_arena_new0 (self->tables, struct PvNameSlot, self->slot_mask + 1);
  if (!link_nodes (self, error))
    return NULL;

  index_in_edges (self);
  index_out_edges (self);
  return g_steal_pointer (&self);
}

PvGraph *
pv_graph_new (PvArena *arena, const PvNode *const *nodes, guint n_nodes, const PvLibrary *library,
              GError **error)
{
  return build (pv_arena_new (NULL), arena, nodes, n_nodes, library, error);
}

PvGraph *
pv_graph_new_compact (PvArena *arena, const PvNode *const *nodes, guint n_nodes, const PvLibrary *library,
                      GError **error)
{
  return build (pv_arena_new_compact (), arena, nodes, n_nodes, library, error);
}

PvGraph *
pv_graph_ref (PvGraph *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvGraph *self = data;

  pv_arena_unref (self->tables);
  pv_arena_unref (self->arena);
}

void
pv_graph_unref (PvGraph *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gsize
pv_graph_measure_tables (const PvGraph *self)
{
  return pv_arena_get_size (self->tables);
}

guint
pv_graph_find (const PvGraph *self, const char *name)
{
  /* The 0 of a free slot wraps round to PV_NONE. */
  return find_slot (self, name, pv_hash_name (name))->number - 1;
}

gboolean
pv_graph_has_scope (const PvGraph *self, const char *scope)
{
  if (pv_graph_find (self, scope) != PV_NONE)
    return TRUE;
  for (guint i = 0; i < self->n_nodes; i++)
    if (pv_name_is_in_scope (self->nodes[i]->name, scope)
        || pv_name_is_in_scope (pv_node_get_path (self->nodes[i]), scope))
      return TRUE;
  return FALSE;
}

const PvFunctionDef *
pv_graph_get_function (const PvGraph *self, const char *name)
{
  return self->library.functions ? g_hash_table_lookup (self->library.functions, name) : NULL;
}

const PvEdge *
pv_graph_get_input (const PvGraph *self, guint node, guint input)
{
  PvEdgeList in = pv_graph_get_in_edges (self, node);

  /* Only unconnected inputs can move an edge, and only towards the front. */
  for (guint i = MIN (input + 1, in.n); i-- > 0 && in.items[i]->input >= input;)
    if (in.items[i]->input == input)
      return in.items[i];
  return NULL;
}

guint
pv_graph_count_used_outputs (const PvGraph *self, guint node)
{
  PvEdgeList out = pv_graph_get_out_edges (self, node);
  int highest = PV_CONTROL;

  for (guint i = 0; i < out.n; i++)
    highest = MAX (highest, out.items[i]->output);
  return (guint) highest + 1;
}

char *
pv_graph_dup_tensor_name (const PvGraph *self, PvEndpoint tensor)
{
  PvEndpoint shown_tensor;
  const char *name;

  g_return_val_if_fail (tensor.node < self->n_nodes, NULL);

  shown_tensor = pv_graph_get_shown_tensor (self, tensor);
  name = pv_node_get_output_name (self->nodes[shown_tensor.node], shown_tensor.port);
  if (name)
    return g_strdup (name);

  name = self->nodes[shown_tensor.node]->name;
  if (shown_tensor.port == PV_CONTROL)
    return g_strdup (name);
  return g_strdup_printf ("%s:%d", name, shown_tensor.port);
}
