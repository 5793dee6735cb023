/* CUDA takes the nodes that it has kernels for, but leaves arithmetic on shapes alone. The CPU takes the
 * rest. What neither has a kernel for is expanded, or else computed in float. */
#include "core/frameworks/onnx/place/pv-onnx-gaps.h"
#include "core/frameworks/onnx/place/pv-onnx-placer-private.h"
#include "core/frameworks/onnx/tables/pv-onnx-header.h"

typedef struct
{
  PvOnnxPlacer *placer;
  guint *wanted;     /* by node: the device that it tries first */
  guint8 *is_marked; /* by tensor id: it is a shape in host memory, or has been made from one */
  guint8 *is_large;  /* by node: a large input of its graph has gone into its outputs, on the CPU */
} Chooser;

static gboolean
wants_gpu (const Chooser *self, guint node)
{
  return pv_device_is_gpu (&self->placer->placement->machine->devices[self->wanted[node]]);
}

static gboolean
is_waiting (const Chooser *self, guint node)
{
  return pv_onnx_placer_runs (self->placer, node) && self->placer->placement->devices[node] == PV_NONE;
}

/* An op that gives way to several is taken to run anywhere, with all its values on the device. */
static gboolean
has_body_of_ops (const Chooser *self, guint node)
{
  return self->placer->choices[node].is_expanded && !self->placer->facts->nodes[node].becomes_cast;
}

static PvOnnxFit
get_fit (const Chooser *self, guint node)
{
  const PvOnnxNodeFacts *facts = &self->placer->facts->nodes[node];

  if (has_body_of_ops (self, node))
    return (PvOnnxFit){ 0 };
  return self->placer->choices[node].is_expanded ? facts->fit_as_cast : facts->fit;
}

static gboolean
suits_cuda (const Chooser *self, guint node)
{
  return has_body_of_ops (self, node)
         || (get_fit (self, node).cuda && !self->placer->facts->nodes[node].refusal);
}

static void
give_to_cuda (const Chooser *self, guint node)
{
  PvOnnxPlacer *placer = self->placer;

  placer->placement->devices[node] = wants_gpu (self, node) ? self->wanted[node] : placer->outcome->gpu;
  placer->choices[node].cause = PV_ONNX_ON_CUDA;
  placer->choices[node].kernel = get_fit (self, node).cuda;
}

static void
give_to_cpu (const Chooser *self, guint node)
{
  self->placer->placement->devices[node] =
      wants_gpu (self, node) ? self->placer->outcome->host : self->wanted[node];
}

static PvOnnxCause
explain_leaving_out (const Chooser *self, guint node)
{
  if (self->placer->outcome->gpu == PV_NONE)
    return PV_ONNX_NO_GPU;
  if (suits_cuda (self, node))
    return PV_ONNX_PINNED;
  return self->placer->facts->nodes[node].refusal ? PV_ONNX_REFUSED : PV_ONNX_NO_KERNEL;
}

static gboolean
is_marked (const Chooser *self, const PvEdge *edge)
{
  return !pv_edge_is_control (edge)
         && self->is_marked[pv_typing_get_tensor_id (self->placer->typing, pv_edge_get_source (edge))];
}

/* A mark does not enter a subgraph, but reaches the node that holds it. */
static void
spread_marks (const Chooser *self, guint node)
{
  const PvOnnxFacts *facts = self->placer->facts;
  PvEdgeList in = pv_graph_get_in_edges (self->placer->graph, node);
  guint n_own = pv_onnx_placer_count_inputs (self->placer, node);

  for (guint i = 0; i < in.n; i++)
    {
      const PvEdge *edge = in.items[i];
      guint graph = facts->nodes[edge->from].graph;
      guint source = self->placer->choices[edge->from].shape_source;
      guint reached = graph == facts->nodes[node].graph
                          ? node
                          : pv_onnx_facts_find_holder (facts, facts->nodes[node].graph, graph);
      gboolean is_dropped = edge->input >= n_own && edge->input < facts->nodes[node].signature.n_inputs;

      if (!is_marked (self, edge) || reached == PV_NONE || is_dropped)
        continue;
      if (self->placer->choices[edge->from].cause == PV_ONNX_ON_CUDA)
        source = edge->from;
      self->placer->choices[reached].shape_source = source;
    }
}

static gboolean
is_narrow_float (const char *type)
{
  return g_str_equal (type, "float16") || g_str_equal (type, "bfloat16") || g_str_has_prefix (type, "float8");
}

/* What a pinned node gives is an input to the part of the graph that CUDA is shown. */
static gboolean
gives_input (const Chooser *self, guint node)
{
  return self->placer->facts->nodes[node].kind == PV_ONNX_NODE_INPUT || !wants_gpu (self, node);
}

static gboolean
may_stay_on_host (const Chooser *self, guint node, guint input)
{
  const PvOnnxPlacer *placer = self->placer;
  const PvEdge *edge = pv_graph_get_input (placer->graph, node, input);

  if (!edge || is_narrow_float (placer->facts->nodes[node].signature.inputs[input]))
    return FALSE;
  if (pv_onnx_placer_stores (placer, edge->from))
    return placer->is_small[edge->from];
  if (placer->facts->nodes[edge->from].graph != placer->facts->nodes[node].graph)
    return FALSE;
  if (gives_input (self, edge->from))
    return TRUE;
  return is_marked (self, edge) && !pv_onnx_kernel_reads_on_host (get_fit (self, node).cuda, input);
}

static gboolean
is_shape_arithmetic (const Chooser *self, guint node)
{
  if (self->placer->choices[node].shape_source == PV_NONE)
    return FALSE;
  for (guint input = 0; input < pv_onnx_placer_count_inputs (self->placer, node); input++)
    if (!may_stay_on_host (self, node, input))
      return FALSE;
  return TRUE;
}

/* A vector of open length is taken for one number for each example, such as its length. */
static gboolean
is_large_input (const PvOnnxPlacer *self, guint node)
{
  PvShape shape =
      pv_value_get_shape (pv_node_get_attr (self->graph->nodes[node], PV_DECLARED_SHAPES_ATTR), 0);

  if (self->facts->nodes[node].kind != PV_ONNX_NODE_INPUT || pv_onnx_is_small (&shape))
    return FALSE;
  return shape.rank != 1 || shape.dim[0] != PV_UNKNOWN;
}

static gboolean
reads_large_value (const Chooser *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->placer->graph, node);

  for (guint i = 0; i < in.n; i++)
    if (self->is_large[in.items[i]->from] || is_large_input (self->placer, in.items[i]->from))
      return TRUE;
  return FALSE;
}

static void
mark_outputs (const Chooser *self, guint node)
{
  const PvOnnxChoice *choice = &self->placer->choices[node];
  const PvNodeTypes *types = &self->placer->typing->node_types[node];

  for (guint port = 0; port < types->n_outputs; port++)
    self->is_marked[types->first_tensor + port] =
        (guint8) (choice->cause == PV_ONNX_ON_CUDA ? pv_onnx_kernel_writes_on_host (choice->kernel, port)
                                                   : choice->shape_source != PV_NONE);
}

/* CUDA is not shown a node that is pinned to the CPU. If a mark leads it to one all the same, it crashes. */
static void
offer_to_cuda (const Chooser *self, guint node)
{
  PvOnnxChoice *choice = &self->placer->choices[node];

  spread_marks (self, node);
  if (!wants_gpu (self, node) || !suits_cuda (self, node))
    choice->cause = explain_leaving_out (self, node);
  else if (!is_shape_arithmetic (self, node))
    give_to_cuda (self, node);
  else
    choice->cause = reads_large_value (self, node) ? PV_ONNX_DRAGGED : PV_ONNX_SHAPE_ARITHMETIC;

  self->is_large[node] = choice->cause == PV_ONNX_DRAGGED;
  choice->breaks_load = !wants_gpu (self, node) && choice->shape_source != PV_NONE;
  if (!choice->breaks_load)
    mark_outputs (self, node);
}

static void
offer_to_cpu (const Chooser *self, guint node)
{
  if (is_waiting (self, node) && (get_fit (self, node).cpu || has_body_of_ops (self, node)))
    give_to_cpu (self, node);
}

/* A model with functions has them inlined first, and with them the ops that have a kernel nowhere. */
static void
expand_early (const Chooser *self)
{
  for (guint node = 0; node < self->placer->graph->n_nodes; node++)
    {
      const PvOnnxNodeFacts *facts = &self->placer->facts->nodes[node];

      if (is_waiting (self, node) && facts->is_expandable && !facts->fit.cpu && !facts->fit.cuda)
        self->placer->choices[node].is_expanded = TRUE;
    }
}

static gboolean
expand_rest (const Chooser *self)
{
  gboolean has_expanded = FALSE;

  for (guint node = 0; node < self->placer->graph->n_nodes; node++)
    if (is_waiting (self, node) && self->placer->facts->nodes[node].is_expandable
        && !self->placer->choices[node].is_expanded)
      {
        self->placer->choices[node].is_expanded = TRUE;
        has_expanded = TRUE;
      }
  return has_expanded;
}

/* Nothing is left to the CPU on purpose now, and a pin that the CPU could not follow is forgotten. */
static void
offer_again (const Chooser *self, guint node)
{
  if (!is_waiting (self, node))
    return;
  if (self->placer->outcome->gpu != PV_NONE && suits_cuda (self, node))
    give_to_cuda (self, node);
  else
    offer_to_cpu (self, node);
}

static void
widen_or_fail (const Chooser *self, guint node)
{
  PvOnnxPlacer *placer = self->placer;
  g_autofree char *why = NULL;

  if (!is_waiting (self, node))
    return;
  if (get_fit (self, node).widened)
    {
      give_to_cpu (self, node);
      placer->choices[node].is_widened = TRUE;
      return;
    }

  why = pv_onnx_explain_failure (placer->placement, node, placer->choices[node].cause);
  pv_problems_add (placer->placement->errors, PV_PROBLEM_NO_KERNEL, node, "%s", why);
  placer->choices[node].cause = PV_ONNX_UNPLACED;
}

static void
find_wanted_devices (const Chooser *self)
{
  const PvPlacement *placement = self->placer->placement;

  for (guint node = 0; node < self->placer->graph->n_nodes; node++)
    if (node > 0 && placement->requests[node] == placement->requests[node - 1])
      self->wanted[node] = self->wanted[node - 1];
    else
      self->wanted[node] = pv_onnx_find_wanted_device (placement->machine, placement->requests[node]);
}

void
pv_onnx_choose_providers (PvOnnxPlacer *self)
{
  guint n_nodes = self->graph->n_nodes;
  g_autofree guint *wanted = g_new0 (guint, n_nodes + 1);
  g_autofree guint8 *marks = g_new0 (guint8, self->typing->n_tensors + 1);
  g_autofree guint8 *is_large = g_new0 (guint8, n_nodes + 1);
  Chooser chooser = { .placer = self, .wanted = wanted, .is_marked = marks, .is_large = is_large };

  find_wanted_devices (&chooser);
  if (pv_onnx_header_has_functions (&self->graph->library))
    expand_early (&chooser);
  for (guint node = 0; node < n_nodes; node++)
    if (pv_onnx_placer_runs (self, node))
      offer_to_cuda (&chooser, node);
  for (guint node = 0; node < n_nodes; node++)
    offer_to_cpu (&chooser, node);

  if (expand_rest (&chooser))
    for (guint node = 0; node < n_nodes; node++)
      offer_again (&chooser, node);
  for (guint node = 0; node < n_nodes; node++)
    widen_or_fail (&chooser, node);
}
