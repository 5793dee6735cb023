/* An estimate of the constant folding that ONNX Runtime does at its default level, before it places anything.
 */
#include "core/frameworks/onnx/place/pv-onnx-placer-private.h"
#include "core/frameworks/onnx/tables/pv-onnx-header.h"

#define MAX_SMALL_ELEMENTS 100

/* From this version on, a caller can replace an initialiser that is also an input. */
#define FIRST_IR_VERSION_WITH_OVERRIDES 4

typedef enum
{
  VARIES,
  HAS_FIXED_LENGTH, /* it is a shape, or is made from some */
  IS_CONSTANT,
} Knowledge;

typedef struct
{
  PvOnnxPlacer *placer;
  const PvShapes *shapes;
  guint8 *knowledge; /* by node, of its outputs */
} Folder;

gboolean
pv_onnx_is_small (const PvShape *shape)
{
  gint64 count = pv_shape_count (shape);

  return count != PV_UNKNOWN && count <= MAX_SMALL_ELEMENTS;
}

static gboolean
is_never_folded (const Folder *self, guint index)
{
  const PvNode *node = self->placer->graph->nodes[index];

  return pv_typing_has_role (self->placer->typing, index, PV_ROLE_STATEFUL)
         || pv_node_get_attr (node, PV_ONNX_N_INPUTS_ATTR) || g_str_equal (node->op, "DequantizeLinear");
}

static Knowledge
find_least_of_inputs (const Folder *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->placer->graph, node);
  Knowledge least = IS_CONSTANT;

  for (guint i = 0; i < in.n; i++)
    least = MIN (least, self->knowledge[in.items[i]->from]);
  return least;
}

static gboolean
has_only_small_inputs (const Folder *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->placer->graph, node);

  for (guint i = 0; i < in.n; i++)
    if (!self->placer->is_small[in.items[i]->from])
      return FALSE;
  return TRUE;
}

/* Shapes inside a loop may rest on what we assume of its turns. */
static gboolean
reads_known_shape (const Folder *self, guint node)
{
  const PvEdge *edge = pv_graph_get_input (self->placer->graph, node, 0);

  return edge && !pv_edge_is_control (edge)
         && self->placer->facts->nodes[edge->from].graph == PV_ONNX_MAIN_GRAPH
         && pv_shape_count (&pv_shapes_get (self->shapes, pv_edge_get_source (edge))->shape) != PV_UNKNOWN;
}

static void
fold (const Folder *self, guint node, PvFate fate, gboolean is_small)
{
  self->knowledge[node] = IS_CONSTANT;
  self->placer->choices[node].fate = fate;
  self->placer->is_small[node] = (guint8) is_small;
}

static void
visit_op (const Folder *self, guint node)
{
  static const char *const sized_by_values[] = {
    "ConstantOfShape", "Expand", "NonZero", "Range", "Tile", NULL
  };
  const PvOnnxNodeFacts *facts = &self->placer->facts->nodes[node];
  const char *op = self->placer->graph->nodes[node]->op;
  gboolean is_shape = g_str_equal (op, "Shape");
  gboolean measures = is_shape || g_str_equal (op, "Size");
  gboolean gives_tensor = self->placer->typing->node_types[node].outputs[0].dtype != PV_DTYPE_VARIANT;
  gboolean can_fold = (facts->fit.cpu || facts->fit.widened) && gives_tensor;
  Knowledge inputs = find_least_of_inputs (self, node);

  if (can_fold && inputs == IS_CONSTANT)
    fold (self, node, PV_FATE_FOLDED, measures || has_only_small_inputs (self, node));
  else if (can_fold && is_shape && (inputs == HAS_FIXED_LENGTH || reads_known_shape (self, node)))
    fold (self, node, PV_FATE_FOLDED_SHAPE, TRUE);
  else if (measures || (inputs != VARIES && !g_strv_contains (sized_by_values, op)))
    self->knowledge[node] = HAS_FIXED_LENGTH;
}

static gboolean
serves_only_folded_nodes (const PvOnnxPlacer *self, guint node)
{
  PvEdgeList out = pv_graph_get_out_edges (self->graph, node);

  for (guint i = 0; i < out.n; i++)
    if (self->choices[out.items[i]->to].fate == PV_FATE_KEPT)
      return FALSE;
  return out.n > 0 && !pv_node_get_attr (self->graph->nodes[node], PV_ONNX_RESULTS_ATTR);
}

static void
drop_unused (const Folder *self)
{
  for (guint node = self->placer->graph->n_nodes; node-- > 0;)
    if (self->knowledge[node] == IS_CONSTANT && serves_only_folded_nodes (self->placer, node))
      self->placer->choices[node].fate = PV_FATE_UNUSED;
}

void
pv_onnx_fold_constants (PvOnnxPlacer *self, const PvShapes *file_shapes)
{
  g_autofree guint8 *knowledge = g_new0 (guint8, self->graph->n_nodes + 1);
  Folder folder = { .placer = self, .shapes = file_shapes, .knowledge = knowledge };
  gboolean has_overrides =
      pv_onnx_header_get_ir_version (&self->graph->library) >= FIRST_IR_VERSION_WITH_OVERRIDES;

  for (guint index = 0; index < self->graph->n_nodes; index++)
    {
      const PvNode *node = self->graph->nodes[index];
      PvOnnxNodeKind kind = self->facts->nodes[index].kind;

      if (kind == PV_ONNX_NODE_INITIALISER)
        {
          PvShape shape = pv_value_get_shape (pv_node_get_attr (node, PV_DECLARED_SHAPES_ATTR), 0);
          gboolean is_replaceable = has_overrides && pv_node_get_bool (node, PV_ONNX_IS_INPUT_ATTR, FALSE);

          self->is_small[index] = (guint8) pv_onnx_is_small (&shape);
          knowledge[index] = is_replaceable ? VARIES : IS_CONSTANT;
        }
      else if (kind == PV_ONNX_NODE_OP && file_shapes && !is_never_folded (&folder, index))
        visit_op (&folder, index);
    }
  drop_unused (&folder);
}
