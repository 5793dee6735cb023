#include "core/place/pv-step.h"

typedef enum
{
  KEEPS_BOOKS = 1 << 0, /* is or depends on a save, restore, summary or check */
  INITIALISES = 1 << 1, /* is a plain assignment, or only groups such */
} Purpose;

static Purpose
find_purpose (const PvTyping *typing, guint node, const guint8 *earlier)
{
  PvEdgeList in = pv_graph_get_in_edges (typing->graph, node);
  gboolean keeps_books = pv_typing_has_role (typing, node, PV_ROLE_BOOKKEEPING);
  gboolean only_groups = pv_typing_has_role (typing, node, PV_ROLE_BARRIER);
  Purpose purpose = 0;

  for (guint i = 0; i < in.n; i++)
    {
      keeps_books |= (earlier[in.items[i]->from] & KEEPS_BOOKS) != 0;
      only_groups &= (earlier[in.items[i]->from] & INITIALISES) != 0;
    }

  if (keeps_books)
    purpose |= KEEPS_BOOKS;
  if (only_groups || pv_typing_has_role (typing, node, PV_ROLE_ASSIGNMENT))
    purpose |= INITIALISES;
  return purpose;
}

static GArray *
find_default_targets (const PvTyping *typing)
{
  g_autofree guint8 *purposes = g_new0 (guint8, typing->graph->n_nodes + 1);
  GArray *targets = g_array_new (FALSE, FALSE, sizeof (PvEndpoint));

  for (guint node = 0; node < typing->graph->n_nodes; node++)
    {
      PvEndpoint target = { .node = node, .port = typing->node_types[node].n_outputs > 0 ? 0 : PV_CONTROL };
      Purpose excluding = KEEPS_BOOKS;

      if (pv_typing_has_role (typing, node, PV_ROLE_BARRIER))
        excluding |= INITIALISES;
      purposes[node] = (guint8) find_purpose (typing, node, purposes);
      if (pv_graph_is_sink (typing->graph, node) && !(purposes[node] & excluding))
        g_array_append_val (targets, target);
    }
  return targets;
}

static void
need (PvStep *self, const PvTyping *typing, PvEndpoint tensor, GArray *pending)
{
  /* A feed stands in for a placeholder itself, but only for the output of any other node. */
  if (tensor.port == PV_CONTROL && pv_typing_has_role (typing, tensor.node, PV_ROLE_PLACEHOLDER))
    tensor.port = 0;
  if (self->runs[tensor.node])
    return;
  if (tensor.port != PV_CONTROL && self->is_fed[pv_typing_get_tensor_id (typing, tensor)])
    return;

  self->runs[tensor.node] = TRUE;
  g_array_append_val (pending, tensor.node);
}

static gboolean
is_changing_use (const PvStep *self, const PvTyping *typing, const PvEdge *edge)
{
  const PvSlot *input;

  if (pv_edge_is_control (edge) || !self->runs[edge->to])
    return FALSE;
  input = pv_typing_get_input (typing, edge);
  return input->is_ref || (input->dtype == PV_DTYPE_RESOURCE && typing->node_types[edge->to].n_outputs == 0);
}

gboolean
pv_step_changes_variable (const PvStep *self, const PvTyping *typing, guint node)
{
  PvEdgeList out = pv_graph_get_out_edges (typing->graph, node);

  for (guint i = 0; i < out.n; i++)
    if (is_changing_use (self, typing, out.items[i]))
      return TRUE;
  return FALSE;
}

static gboolean
trains (const PvStep *self, const PvTyping *typing)
{
  for (guint node = 0; node < typing->graph->n_nodes; node++)
    if (pv_typing_has_role (typing, node, PV_ROLE_VARIABLE) && pv_step_changes_variable (self, typing, node))
      return TRUE;
  return FALSE;
}

PvStep *
pv_step_new (const PvTyping *typing, GArray *targets, GArray *feeds)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint));
  PvStep *self = g_atomic_rc_box_new0 (PvStep);
  gboolean has_default_targets = !targets || targets->len == 0;

  self->targets = has_default_targets ? find_default_targets (typing) : g_array_ref (targets);
  self->feeds = feeds ? g_array_ref (feeds) : g_array_new (FALSE, FALSE, sizeof (PvFeed));
  self->runs = g_new0 (guint8, typing->graph->n_nodes + 1);
  self->is_fed = g_new0 (guint8, typing->n_tensors + 1);
  for (guint i = 0; i < self->feeds->len; i++)
    self->is_fed[pv_typing_get_tensor_id (typing, g_array_index (self->feeds, PvFeed, i).at)] = TRUE;

  for (guint i = 0; i < self->targets->len; i++)
    need (self, typing, g_array_index (self->targets, PvEndpoint, i), pending);
  for (guint i = 0; i < pending->len; i++)
    {
      guint node = g_array_index (pending, guint, i);
      PvEdgeList in = pv_graph_get_in_edges (typing->graph, node);
      PvEndpoint gate = { .node = pv_graph_get_gate (typing->graph, node), .port = PV_CONTROL };

      if (gate.node != PV_NONE)
        need (self, typing, gate, pending);
      for (guint k = 0; k < in.n; k++)
        need (self, typing, pv_edge_get_source (in.items[k]), pending);
    }
  self->fetches_targets = !has_default_targets || !trains (self, typing);
  return self;
}

PvStep *
pv_step_ref (PvStep *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvStep *self = data;

  g_array_unref (self->targets);
  g_array_unref (self->feeds);
  g_free (self->runs);
  g_free (self->is_fed);
}

void
pv_step_unref (PvStep *self)
{
  g_atomic_rc_box_release_full (self, clear);
}
