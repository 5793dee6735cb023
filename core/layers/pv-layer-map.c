#include "core/base/pv-hash.h"
#include "core/layers/pv-layer-map-private.h"

PvLayerMap *
pv_layer_map_new (PvTyping *typing, PvStep *step)
{
  guint n_nodes = typing->graph->n_nodes;
  PvLayerMap *self = g_atomic_rc_box_new0 (PvLayerMap);
  PvArena *arena = pv_arena_new (NULL);
  g_autoptr (PvArena) scratch = pv_arena_new (NULL);
  PvLayerFinder finder = {
    .map = self,
    .typing = typing,
    .graph = typing->graph,
    .step = step,
    .names = pv_arena_new0 (scratch, const char *, n_nodes),
    .variables = pv_arena_new0 (scratch, guint, n_nodes),
    .weights = pv_arena_new0 (scratch, guint, n_nodes),
    .flows = pv_arena_new0 (scratch, guint8, n_nodes),
    .layers =
        pv_arena_keep (arena, g_array_new (FALSE, TRUE, sizeof (PvLayer)), (GDestroyNotify) g_array_unref),
    .tallies = g_array_new (FALSE, TRUE, sizeof (PvLayerTally)),
    .by_scope = g_hash_table_new (pv_hash_name, g_str_equal),
    .scratch = g_string_new (NULL),
  };

  *self = (PvLayerMap){
    .typing = pv_typing_ref (typing),
    .by_node = pv_arena_new0 (arena, guint, n_nodes),
    .parts = pv_arena_new0 (arena, guint8, n_nodes),
    .is_named = pv_arena_new0 (arena, guint8, n_nodes),
    .follows = pv_arena_new0 (arena, guint8, n_nodes),
    .step = pv_step_ref (step),
    .arena = arena,
  };

  pv_layer_finder_trace_flow (&finder);
  pv_layer_finder_read_scopes (&finder);
  pv_layer_finder_name_layers (&finder);
  pv_layer_finder_make_chain (&finder);
  pv_layer_finder_title_layers (&finder);
  pv_layer_finder_add_members (&finder);

  g_string_free (finder.scratch, TRUE);
  g_hash_table_unref (finder.by_scope);
  g_array_unref (finder.tallies);
  return self;
}

PvLayerMap *
pv_layer_map_ref (PvLayerMap *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvLayerMap *self = data;

  if (self->scope_tree.status == G_ONCE_STATUS_READY)
    pv_scope_tree_free (self->scope_tree.retval);
  pv_arena_unref (self->arena);
  pv_step_unref (self->step);
  pv_typing_unref (self->typing);
}

void
pv_layer_map_unref (PvLayerMap *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
pv_layer_map_is_within (const PvLayerMap *self, guint layer, guint outer)
{
  while (layer > outer)
    layer = self->layers[layer].parent;
  return layer == outer;
}

gboolean
pv_node_is_funnel (const PvTyping *typing, guint node)
{
  const PvNode *subject = typing->graph->nodes[node];
  const PvOp *op;

  if (subject->n_data_inputs < 3 || subject->n_data_inputs != typing->node_types[node].n_outputs)
    return FALSE;
  op = pv_graph_find_op (typing->graph, subject->op);
  return op && op->infer == pv_infer_forwarded;
}
