/* Takes out the nodes that nothing needs, and those that only pass a tensor on. */
#include "core/frameworks/tensorflow/optimise/pv-grappler-private.h"
#include "core/graph/pv-reach.h"

/* Whether the node still reads, or waits for, what @edge brings. */
static gboolean
needs_edge (const PvGrappler *self, const PvEdge *edge)
{
  return self->result->fates[edge->to] == PV_FATE_BYPASSED || pv_optimised_has_edge (self->result, edge);
}

static void
need (const PvGrappler *self, guint node, guint8 *is_needed, GArray *pending)
{
  if (is_needed[node] || !self->step->runs[node])
    return;
  is_needed[node] = TRUE;
  g_array_append_val (pending, node);
}

void
pv_grappler_remove_unused (PvGrappler *self)
{
  g_autofree guint8 *is_needed = g_new0 (guint8, self->graph->n_nodes);
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < self->step->targets->len; i++)
    need (self, g_array_index (self->step->targets, PvEndpoint, i).node, is_needed, pending);
  for (guint i = 0; i < pending->len; i++)
    {
      guint node = g_array_index (pending, guint, i);
      PvEdgeList in = pv_graph_get_in_edges (self->graph, node);

      if (pv_graph_get_gate (self->graph, node) != PV_NONE)
        need (self, pv_graph_get_gate (self->graph, node), is_needed, pending);
      for (guint k = 0; k < in.n; k++)
        if (needs_edge (self, in.items[k]))
          need (self, in.items[k]->from, is_needed, pending);
    }

  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (self->step->runs[node] && !is_needed[node])
      self->result->fates[node] = PV_FATE_UNUSED;
}

static gboolean
has_op (const PvGrappler *self, guint node, const char *op)
{
  return self->result->fates[node] == PV_FATE_KEPT && g_str_equal (self->graph->nodes[node]->op, op);
}

static gboolean
has_control_inputs (const PvGrappler *self, guint node)
{
  return self->graph->nodes[node]->n_inputs > self->graph->nodes[node]->n_data_inputs;
}

static void
bypass (PvGrappler *self, guint node)
{
  self->result->fates[node] = PV_FATE_BYPASSED;
  pv_grappler_redirect (self, (PvEndpoint){ node, 0 }, pv_grappler_get_input (self, node, 0));
}

/* Grappler's first pass takes these out wherever that moves nothing, however many consumers they have. */
static void
bypass_gradient_stops (PvGrappler *self)
{
  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (pv_grappler_may_change (self, node) && has_op (self, node, "StopGradient")
        && !has_control_inputs (self, node)
        && self->devices[pv_grappler_get_input (self, node, 0).node] == self->devices[node])
      bypass (self, node);
}

static gboolean
is_identity (const PvGrappler *self, guint node)
{
  return pv_grappler_may_change (self, node)
         && (self->result->fates[node] == PV_FATE_FORWARDS || has_op (self, node, "Identity"));
}

/* Whether all that @node waits for, directly or through a NoOp, has run anyway once @is_done says so. */
static gboolean
waits_only_for (const PvGrappler *self, guint node, const guint8 *is_done, gboolean looks_through)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);

  for (guint i = 0; i < in.n; i++)
    {
      guint awaited = in.items[i]->from;

      if (is_done[awaited])
        continue;
      if (!looks_through || !has_op (self, awaited, "NoOp")
          || !waits_only_for (self, awaited, is_done, FALSE))
        return FALSE;
    }
  return TRUE;
}

/* Tracing makes each result wait for every read of a variable. Grappler drops the waits that its data
 * implies. */
static gboolean
has_only_implied_waits (const PvGrappler *self, guint node)
{
  g_autofree guint8 *is_input = g_new0 (guint8, self->graph->n_nodes + 1);
  g_autofree guint8 *is_done = g_new0 (guint8, self->graph->n_nodes + 1);

  is_input[pv_graph_get_input (self->graph, node, 0)->from] = TRUE;
  pv_graph_reach (self->graph, is_input, PV_UPSTREAM, G_MAXUINT, is_done);
  return waits_only_for (self, node, is_done, TRUE);
}

/* The caller cannot take over what a result waits for. Looking closer is dear, and matters only across
 * devices. */
static gboolean
holds_result_back (const PvGrappler *self, guint node, const PvReaders *reader, gboolean inherits_waits)
{
  if (reader->node != PV_NONE)
    return FALSE;
  if (inherits_waits)
    return TRUE;
  if (!has_control_inputs (self, node))
    return FALSE;
  return reader->device == self->devices[node] || !has_only_implied_waits (self, node);
}

static gboolean
are_all_different (guint a, guint b, guint c)
{
  return a != b && b != c && a != c;
}

void
pv_grappler_bypass_identities (PvGrappler *self)
{
  g_autofree guint8 *inherits_waits = g_new0 (guint8, self->graph->n_nodes);
  g_autofree PvReaders *readers = NULL;

  bypass_gradient_stops (self);
  readers = pv_grappler_dup_readers (self);
  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      const PvReaders *reader = &readers[node];

      if (reader->count != 1 || !is_identity (self, node)
          || holds_result_back (self, node, reader, inherits_waits[node]))
        continue;
      if (are_all_different (self->devices[pv_grappler_get_input (self, node, 0).node], self->devices[node],
                             reader->device))
        continue;

      bypass (self, node);
      if (reader->node != PV_NONE && (inherits_waits[node] || has_control_inputs (self, node)))
        inherits_waits[reader->node] = TRUE;
    }
}
