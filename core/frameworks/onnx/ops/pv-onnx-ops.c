#include "core/frameworks/onnx/ops/pv-onnx-ops.h"

#include "core/frameworks/onnx/ops/pv-onnx-families.h"
#include "core/frameworks/onnx/ops/pv-onnx-typing.h"
#include "core/ops/pv-shapes.h"

static const PvOpFamily families[] = {
  { .title = N_ ("Sources"), .ops = pv_onnx_source_ops },
  { .title = N_ ("Arithmetic"), .ops = pv_onnx_elementwise_ops },
  { .title = N_ ("Shapes"), .ops = pv_onnx_shape_ops },
  { .title = N_ ("Slicing"), .ops = pv_onnx_slice_ops },
  { .title = N_ ("Reductions"), .ops = pv_onnx_reduction_ops },
  { .title = N_ ("Matrices"), .ops = pv_onnx_matrix_ops },
  { .title = N_ ("Images"), .ops = pv_onnx_window_ops },
  { .title = N_ ("Neural network"), .ops = pv_onnx_attention_ops },
  { .title = N_ ("Control flow and state"), .ops = pv_onnx_control_ops },
  { 0 },
};

/* An op's definition depends on the opset, so there is none to look up by a name alone. */
static const PvCatalogue no_catalogue = { .defs = &(const PvOpDef){ 0 } };

static gpointer
index_ops (gpointer unused)
{
  return pv_op_families_index (families);
}

static const PvOp *
find_op (const char *name)
{
  static GOnce once = G_ONCE_INIT;

  return g_hash_table_lookup (g_once (&once, index_ops, NULL), name);
}

static const PvValue *
get_declared_shapes (const PvNode *node)
{
  return pv_node_get_attr (node, PV_DECLARED_SHAPES_ATTR);
}

static PvShape
get_variable_shape (const PvNode *weight)
{
  return pv_value_get_shape (get_declared_shapes (weight), 0);
}

/* There are no handles. */
static PvVariableClues
get_variable_clues (const PvNode *user)
{
  return 0;
}

/* All bodies are part of the graph. */
static PvCalling
list_bodies (const PvGraph *graph, const PvNode *node, GPtrArray *names)
{
  return PV_CALLING_ONCE;
}

const PvOpSet pv_onnx_ops = {
  .catalogue = &no_catalogue,
  .families = families,
  .value_attr = PV_ONNX_VALUE_ATTR,
  .dtype_attr = "dtype",
  .is_drawable = FALSE,
  .type_nodes = pv_onnx_type_nodes,
  .find_op = find_op,
  .get_variable_shape = get_variable_shape,
  .get_variable_clues = get_variable_clues,
  .get_input_shapes = get_declared_shapes,
  .list_bodies = list_bodies,
};
