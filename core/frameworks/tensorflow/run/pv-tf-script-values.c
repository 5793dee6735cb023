#include "core/frameworks/tensorflow/run/pv-tf-writer.h"

/* A function that stays whole uses each variable where that is. */
static guint
find_device_in_body (const PvWriter *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);

  for (guint i = 0; i < in.n; i++)
    {
      guint value = pv_edge_is_control (in.items[i])
                        ? PV_NONE
                        : *pv_writer_locate (self, pv_edge_get_source (in.items[i]));

      if (value != PV_NONE && pv_script_get_value (self->script, value)->dtype == PV_DTYPE_RESOURCE)
        return pv_script_get_value (self->script, value)->device;
    }
  return self->device;
}

void
pv_writer_turn_to (PvWriter *self, guint node)
{
  if (!self->optimised)
    {
      self->script->device = find_device_in_body (self, node);
      return;
    }
  self->script->node = node;
  self->script->device = self->optimised->placement->devices[node];
}

guint *
pv_writer_locate (const PvWriter *self, PvEndpoint tensor)
{
  return &self->values[pv_typing_get_tensor_id (self->typing, tensor)];
}

static PvEndpoint
name_copy (const PvWriter *self, PvEndpoint tensor)
{
  if (self->optimised)
    return pv_optimised_get_source (self->optimised, tensor);
  return (PvEndpoint){ .node = self->script->node, .port = MIN (tensor.port, 0) };
}

/* A reference is read where its variable is. */
static guint
dereference (PvWriter *self, guint value)
{
  guint device = self->script->device;
  guint read;

  self->script->device = pv_script_get_value (self->script, value)->device;
  read = pv_script_dereference (self->script, value);
  self->script->device = device;
  return read;
}

guint
pv_writer_bring (PvWriter *self, guint value, PvEndpoint tensor)
{
  gsize cargo = (gsize) value * 2 + (tensor.port == PV_CONTROL);
  gpointer route = GSIZE_TO_POINTER (cargo * PV_MAX_DEVICES + self->script->device);
  PvEndpoint sent = name_copy (self, tensor);
  guint node = self->script->node;
  gpointer known;
  guint copy;

  if (pv_script_get_value (self->script, value)->device == self->script->device)
    return dereference (self, value);
  if (g_hash_table_lookup_extended (self->arrivals, route, NULL, &known))
    return GPOINTER_TO_UINT (known);

  self->script->node = sent.node;
  copy = pv_script_add_copy (self->script, dereference (self, value), sent);
  self->script->node = node;

  /* A variable may have changed before its next reader. */
  if (!pv_script_get_value (self->script, value)->is_ref)
    g_hash_table_insert (self->arrivals, route, GUINT_TO_POINTER (copy));
  return copy;
}

static PvFate
get_fate (const PvWriter *self, guint node)
{
  return self->optimised ? pv_optimised_get_fate (self->optimised, node) : PV_FATE_KEPT;
}

static gboolean
needs_copy (const PvWriter *self, const PvEdge *edge)
{
  const PvSlot *slot = pv_typing_get_input (self->typing, edge);

  if (slot->is_ref || get_fate (self, edge->to) == PV_FATE_FOLDED_SHAPE)
    return FALSE;
  return slot->dtype != PV_DTYPE_RESOURCE || !pv_writer_is_call (self, edge->to);
}

gboolean
pv_writer_read_input (PvWriter *self, guint node, guint input, guint *value, GError **error)
{
  const PvEdge *edge = pv_graph_get_input (self->graph, node, input);

  *value = edge && !pv_edge_is_control (edge) ? *pv_writer_locate (self, pv_edge_get_source (edge)) : PV_NONE;
  if (*value == PV_NONE)
    return pv_node_fail (self->graph->nodes[node], error, PV_ERROR_UNSUPPORTED,
                         _ ("its input %u has no value when it runs"), input);
  if (pv_typing_get_input (self->typing, edge)->is_ref)
    return pv_script_get_value (self->script, *value)->is_ref
           || pv_node_fail (self->graph->nodes[node], error, PV_ERROR_SHAPE,
                            _ ("its input %u must be a variable"), input);

  *value = needs_copy (self, edge) ? pv_writer_bring (self, *value, pv_edge_get_source (edge))
                                   : dereference (self, *value);
  return TRUE;
}

GArray *
pv_writer_read_inputs (PvWriter *self, guint node, GError **error)
{
  g_autoptr (GArray) values = pv_value_array_new ();

  g_array_set_size (values, self->typing->node_types[node].n_inputs);
  for (guint i = 0; i < values->len; i++)
    if (!pv_writer_read_input (self, node, i, &g_array_index (values, guint, i), error))
      return NULL;
  return g_steal_pointer (&values);
}

/* A value that lives if @node has run; PV_NONE if it has neither a statement nor an output. */
static guint
find_news (PvWriter *self, guint node)
{
  if (self->positions[node] != PV_NONE)
    return pv_script_get_news (self->script, self->positions[node]);
  if (self->typing->node_types[node].n_outputs == 0)
    return PV_NONE;
  return *pv_writer_locate (self, (PvEndpoint){ .node = node, .port = 0 });
}

static gboolean
is_removed (const PvWriter *self, guint node)
{
  return get_fate (self, node) == PV_FATE_BYPASSED || get_fate (self, node) == PV_FATE_MERGED;
}

/* A device works in the script's order, so its own news matters only where that can be dead. */
static void
await (PvWriter *self, guint node, gboolean is_sent, GArray *awaited)
{
  guint news = self->step->runs[node] ? find_news (self, node) : PV_NONE;

  if (news == PV_NONE)
    return;
  if (is_sent && pv_script_get_value (self->script, news)->device != self->script->device)
    news = pv_writer_bring (self, news, (PvEndpoint){ .node = node, .port = PV_CONTROL });
  else if (!pv_script_get_value (self->script, news)->can_be_dead)
    return;
  g_array_append_val (awaited, news);
}

/* Whether one of these edges comes from a node that runs, and so has passed the gate of the body already. */
static gboolean
reads_body (const PvWriter *self, PvEdgeList in)
{
  for (guint i = 0; i < in.n; i++)
    if (pv_edge_is_control (in.items[i])
            ? self->step->runs[in.items[i]->from]
            : !self->step->is_fed[pv_typing_get_tensor_id (self->typing, pv_edge_get_source (in.items[i]))])
      return TRUE;
  return FALSE;
}

void
pv_writer_list_awaited (PvWriter *self, guint node, GArray *awaited)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);
  guint gate = pv_graph_get_gate (self->graph, node);

  if (gate != PV_NONE && (!reads_body (self, in) || get_fate (self, node) == PV_FATE_MERGED))
    await (self, gate, FALSE, awaited);
  for (guint i = 0; i < in.n; i++)
    if (pv_edge_is_control (in.items[i]))
      await (self, in.items[i]->from, self->optimised && !is_removed (self, node), awaited);
}

/* As soon as it exists, so that the other devices can get on. */
static void
send (PvWriter *self, PvEndpoint tensor)
{
  PvEdgeList out = pv_graph_get_out_edges (self->graph, tensor.node);
  guint device = self->script->device;

  for (guint i = 0; self->optimised && i < out.n; i++)
    {
      const PvEdge *edge = out.items[i];
      guint value;

      if (edge->output != tensor.port || !self->step->runs[edge->to] || is_removed (self, edge->to))
        continue;
      if (!pv_edge_is_control (edge)
          && (!needs_copy (self, edge) || pv_typing_get_output (self->typing, tensor)->is_ref))
        continue;
      value = pv_edge_is_control (edge) ? find_news (self, tensor.node) : *pv_writer_locate (self, tensor);
      self->script->device = self->optimised->placement->devices[edge->to];
      if (value != PV_NONE && pv_script_get_value (self->script, value)->device != self->script->device)
        pv_writer_bring (self, value, tensor);
    }
  self->script->device = device;
}

void
pv_writer_give (PvWriter *self, PvEndpoint tensor, guint value)
{
  if (*pv_writer_locate (self, tensor) != PV_NONE
      && self->step->is_fed[pv_typing_get_tensor_id (self->typing, tensor)])
    return;
  *pv_writer_locate (self, tensor) = value;
  send (self, tensor);
}

void
pv_writer_conclude (PvWriter *self, guint node)
{
  guint position = self->script->statements->len - 1;
  guint first = pv_script_get_statement (self->script, position)->first_out;
  guint n_outputs = pv_script_get_statement (self->script, position)->n_out;

  self->positions[node] = position;
  for (guint port = 0; port < MIN (n_outputs, self->typing->node_types[node].n_outputs); port++)
    pv_writer_give (self, (PvEndpoint){ .node = node, .port = (int) port }, first + port);
  send (self, (PvEndpoint){ .node = node, .port = PV_CONTROL });
}

void
pv_writer_forget_copies (PvWriter *self, guint position)
{
  GHashTableIter iter;
  gpointer copy;

  g_hash_table_iter_init (&iter, self->arrivals);
  while (g_hash_table_iter_next (&iter, NULL, &copy))
    if (pv_script_get_value (self->script, GPOINTER_TO_UINT (copy))->maker >= position)
      g_hash_table_iter_remove (&iter);
}
