/* The Memcpy nodes that ONNX Runtime adds, one for each value of a graph that is read on another side than
 * its own. */
#include "core/frameworks/onnx/place/pv-onnx-flow.h"
#include "core/frameworks/onnx/tables/pv-onnx-types.h"

/* A value that enters a graph is brought to the side that reads it, without a node. If both do, that is the
 * host. */
static guint
find_side (const PvOnnxFlow *self, guint value)
{
  const PvOnnxValue *subject = pv_onnx_flow_get_value (self, value);
  guint side = PV_NONE;

  if (subject->origin != PV_ONNX_VALUE_ENTERS)
    return subject->origin == PV_ONNX_VALUE_WRITTEN ? subject->side : PV_NONE;

  PV_ONNX_FOR_EACH_READ (index, self, value)
  {
    const PvOnnxRead *read = pv_onnx_flow_get_read (self, index);

    if (!read->is_removed && side != self->placer->outcome->host)
      side = read->side;
  }
  return side;
}

static void
refuse_strings (const PvOnnxFlow *self, const PvCopiedRead *copied)
{
  const PvGraph *graph = self->placer->graph;
  g_autofree char *name = pv_graph_dup_tensor_name (graph, copied->tensor);
  guint reader = copied->edge->to;

  pv_problems_add (
      self->placer->placement->errors, PV_PROBLEM_NO_KERNEL, reader,
      _ ("%s (%s): the strings in '%s' would have to be copied to or from the GPU, which ONNX Runtime "
         "cannot do, so the model does not load."),
      graph->nodes[reader]->name, graph->nodes[reader]->op, name);
}

/* @n_copies is by tensor id. */
static void
copy_value (const PvOnnxFlow *self, guint value, guint *n_copies)
{
  const PvOnnxValue *subject = pv_onnx_flow_get_value (self, value);
  PvEndpoint tensor = pv_onnx_flow_trace (self, value)->tensor;
  guint *count = &n_copies[pv_typing_get_tensor_id (self->placer->typing, tensor)];
  PvCopiedRead copied = {
    .tensor = tensor,
    .dtype = pv_onnx_type_to_dtype (subject->type),
    .from = find_side (self, value),
    .serial = *count,
  };

  if (copied.from == PV_NONE)
    return;
  PV_ONNX_FOR_EACH_READ (index, self, value)
  {
    const PvOnnxRead *read = pv_onnx_flow_get_read (self, index);

    if (read->is_removed || !read->edge || read->side == copied.from)
      continue;
    copied.edge = read->edge;
    copied.to = read->side;
    g_array_append_val (self->placer->placement->copied_reads, copied);
  }

  if (copied.edge)
    ++*count;
  if (copied.edge && copied.dtype == PV_DTYPE_STRING)
    refuse_strings (self, &copied);
}

/* A GPU if one reads @node, since that is where its memory counts. */
static guint
find_readers_device (const PvOnnxPlacer *self, guint node)
{
  PvEdgeList out = pv_graph_get_out_edges (self->graph, node);
  guint found = PV_NONE;

  for (guint i = 0; i < out.n; i++)
    {
      guint reader = out.items[i]->to;
      guint device = self->placement->devices[reader];
      gboolean is_gone = self->choices[reader].fate != PV_FATE_KEPT;

      if (device == PV_NONE || (is_gone && found != PV_NONE))
        continue;
      if (!is_gone && pv_device_is_gpu (&self->placement->machine->devices[device]))
        return device;
      found = device;
    }
  return found != PV_NONE ? found : self->outcome->host;
}

/* A constant with one reader cannot be anywhere else, so a search moves them as one. */
static void
tie_to_only_reader (const PvOnnxPlacer *self, guint node)
{
  PvEdgeList out = pv_graph_get_out_edges (self->graph, node);

  for (guint i = 1; i < out.n; i++)
    if (out.items[i]->to != out.items[0]->to)
      return;
  if (out.n > 0 && self->placement->devices[out.items[0]->to] == self->placement->devices[node])
    self->placement->groups[node] = self->placement->groups[out.items[0]->to];
}

static void
house_value (const PvOnnxFlow *self, guint node)
{
  const PvOnnxPlacer *placer = self->placer;
  guint side = find_side (self, placer->typing->node_types[node].first_tensor);

  placer->choices[node].cause = PV_ONNX_WITH_READERS;
  placer->placement->devices[node] = side != PV_NONE ? side : find_readers_device (placer, node);
  if (pv_onnx_placer_stores (placer, node))
    tie_to_only_reader (placer, node);
}

void
pv_onnx_add_copies (const PvOnnxFlow *self)
{
  const PvOnnxPlacer *placer = self->placer;
  g_autofree guint *n_copies = g_new0 (guint, placer->typing->n_tensors + 1);

  for (guint value = 0; value < self->values->len; value++)
    copy_value (self, value, n_copies);
  for (guint node = placer->graph->n_nodes; node-- > 0;)
    if (!pv_onnx_placer_runs (placer, node) && placer->choices[node].fate != PV_FATE_BYPASSED)
      house_value (self, node);
}
