#include "core/frameworks/tensorflow/expand/pv-expand.h"

#include "core/base/pv-hash.h"
#include "core/frameworks/tensorflow/expand/pv-rewrite.h"
#include "core/graph/pv-sort.h"

static void
copy_graph (PvRewrite *self, const PvGraph *graph)
{
  for (guint node = 0; node < graph->n_nodes; node++)
    {
      PvRewriteNode *part = pv_rewrite_add (self, graph->nodes[node], graph->nodes[node]->name);

      part->lineage.is_result = pv_graph_get_out_edges (graph, node).n == 0;
    }
  for (const PvEdge *edge = graph->edges; edge < graph->edges + graph->n_edges; edge++)
    pv_rewrite_connect (self, (PvRewritePort){ self->parts->pdata[edge->from], edge->output },
                        self->parts->pdata[edge->to], edge->input);
}

/* What takes the place of a node goes to the end of the list, where this walk comes to it too. */
static void
expand_all (PvRewrite *self)
{
  static void (*const fillers[]) (PvCallSite *) = {
    [PV_SITE_CALL] = pv_call_site_fill_with_call,   [PV_SITE_DIRECT_CALL] = pv_call_site_fill_with_call,
    [PV_SITE_IF] = pv_call_site_fill_with_branches, [PV_SITE_CASE] = pv_call_site_fill_with_branches,
    [PV_SITE_WHILE] = pv_call_site_fill_with_loop,
  };

  for (guint i = 0; i < self->order->len; i++)
    if (((PvRewriteNode *) self->order->pdata[i])->site)
      {
        g_auto (PvCallSite) call_site;

        pv_call_site_open (&call_site, self, self->order->pdata[i]);
        if (call_site.call->compiled_call != call_site.call)
          self->order->pdata[i] = NULL;
        fillers[call_site.site->kind](&call_site);
      }
}

static void
spell_inputs (PvRewriteNode *part, PvArena *arena)
{
  PvInput *inputs;
  guint end = part->node.n_data_inputs;

  for (const PvWiring *in = part->last_in; in; in = in->next_in)
    end += in->to && in->from.port == PV_CONTROL;
  part->node.n_inputs = end;
  inputs = pv_arena_new0 (arena, PvInput, end);
  part->node.inputs = inputs;
  for (PvWiring *in = part->last_in; in; in = in->next_in)
    if (in->to)
      {
        if (in->from.port == PV_CONTROL)
          in->input = --end;
        inputs[in->input] = (PvInput){ in->from.part->node.name, in->from.port };
      }
}

static PvGraph *
link_parts (PvRewrite *self, const PvLibrary *library, GError **error)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_sized_new (self->parts->len);
  g_autoptr (PvGraph) unsorted = NULL;

  for (guint i = 0; i < self->order->len; i++)
    if (self->order->pdata[i])
      {
        spell_inputs (self->order->pdata[i], self->arena);
        g_ptr_array_add (nodes, &((PvRewriteNode *) self->order->pdata[i])->node);
      }
  unsorted = pv_graph_new (self->arena, (const PvNode *const *) nodes->pdata, nodes->len, library, error);
  return unsorted ? pv_graph_sort (unsorted, error) : NULL;
}

/* Each node of the finished graph is the start of its part. */
static PvRewriteNode *
get_part (const PvGraph *graph, guint node)
{
  return (PvRewriteNode *) graph->nodes[node];
}

static PvLineage
make_lineage (const PvGraph *graph, const PvLineage *earlier, guint node)
{
  const PvRewriteNode *part = get_part (graph, node);
  const PvEdge *input = part->node.n_data_inputs > 0 ? pv_graph_get_input (graph, node, 0) : NULL;
  PvLineage lineage = part->lineage;

  lineage.gate = part->gate ? part->gate->index : PV_NONE;
  lineage.owner = part->owner ? part->owner->index : PV_NONE;
  lineage.compiled_call = part->compiled_call ? part->compiled_call->index : PV_NONE;
  lineage.device_source = part->device_source ? part->device_source->index : PV_NONE;
  if (part->shown_tensor.part)
    lineage.shown_tensor = (PvEndpoint){ part->shown_tensor.part->index, part->shown_tensor.port };
  else if (input && input->from < node && !lineage.stands_in)
    lineage.shown_tensor =
        earlier[input->from].written ? pv_edge_get_source (input) : earlier[input->from].shown_tensor;
  else
    lineage.shown_tensor = (PvEndpoint){ lineage.owner, PV_CONTROL };
  return lineage;
}

static guint *
list_parts (const GPtrArray *parts, PvArena *arena)
{
  guint *nodes = pv_arena_new0 (arena, guint, parts->len);

  for (guint i = 0, n_listed = 0; i < parts->len; i++)
    if (parts->pdata[i])
      nodes[n_listed++] = ((PvRewriteNode *) parts->pdata[i])->index;
  return nodes;
}

static guint *
list_wirings (const PvRewrite *self, const PvGraph *graph)
{
  guint *edges = pv_arena_new0 (self->arena, guint, graph->n_edges);

  for (guint i = 0, n_listed = 0; i < self->wirings->len; i++)
    {
      const PvWiring *wiring = self->wirings->pdata[i];

      if (wiring->to)
        edges[n_listed++] =
            (guint) (pv_graph_get_input (graph, wiring->to->index, wiring->input) - graph->edges);
    }
  return edges;
}

static void
record_expansion (const PvRewrite *self, PvGraph *graph)
{
  PvExpansion *expansion = pv_arena_new0 (self->arena, PvExpansion, 1);

  for (guint node = 0; node < graph->n_nodes; node++)
    get_part (graph, node)->index = node;
  *expansion = (PvExpansion){
    .lineages = pv_arena_new0 (self->arena, PvLineage, graph->n_nodes),
    .by_age = list_parts (self->parts, self->arena),
    .node_order = list_parts (self->order, self->arena),
    .edge_order = list_wirings (self, graph),
    .bodies = self->bodies,
  };
  for (guint node = 0; node < graph->n_nodes; node++)
    {
      expansion->lineages[node] = make_lineage (graph, expansion->lineages, node);
      expansion->n_helpers += !expansion->lineages[node].written;
    }
  graph->expansion = expansion;
  pv_expansion_find_shown_edges (expansion, graph);
}

static PvGraph *
rewrite (const PvGraph *sorted, const PvSurvey *survey, GError **error)
{
  g_autoptr (PvArena) arena = pv_arena_new (sorted->arena);
  g_autoptr (GHashTable) names = g_hash_table_new (pv_hash_name, g_str_equal);
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  g_autoptr (GPtrArray) order = g_ptr_array_new ();
  g_autoptr (GPtrArray) wirings = g_ptr_array_new ();
  GHashTable *bodies = pv_arena_keep (arena, g_hash_table_new (pv_hash_name, g_str_equal),
                                      (GDestroyNotify) g_hash_table_unref);
  PvRewrite self = {
    .arena = arena,
    .survey = survey,
    .names = names,
    .bodies = bodies,
    .parts = parts,
    .order = order,
    .wirings = wirings,
  };
  PvGraph *graph;

  copy_graph (&self, sorted);
  expand_all (&self);
  graph = link_parts (&self, &sorted->library, error);
  if (graph)
    record_expansion (&self, graph);
  return graph;
}

PvGraph *
pv_graph_expand (PvGraph *graph, GPtrArray *notes, GError **error)
{
  g_autoptr (PvGraph) sorted = NULL;
  g_autoptr (PvSurvey) survey = NULL;

  g_return_val_if_fail (graph != NULL, NULL);

  if (!pv_graph_check_size (graph->n_nodes, error))
    return NULL;
  sorted = pv_graph_sort (graph, error);
  if (!sorted)
    return NULL;
  survey = pv_survey_new (sorted, notes, error);
  if (!survey)
    return NULL;

  if (g_hash_table_size (survey->sites) == 0)
    return g_steal_pointer (&sorted);
  return rewrite (sorted, survey, error);
}
