#include "core/frameworks/onnx/ops/pv-onnx-ops.h"

#include "core/frameworks/onnx/ops/pv-onnx-families.h"
#include "core/frameworks/onnx/ops/pv-onnx-typing.h"
#include "core/frameworks/onnx/tables/pv-onnx-header.h"
#include "core/ops/pv-shapes.h"

static const PvOpFamily families[] = {
  { .title = N_ ("Sources"), .ops = pv_onnx_source_ops },
  { .title = N_ ("Arithmetic"), .ops = pv_onnx_elementwise_ops },
  { .title = N_ ("Comparisons and logic"), .ops = pv_onnx_logic_ops },
  { .title = N_ ("Activations"), .ops = pv_onnx_activation_ops },
  { .title = N_ ("Normalisation"), .ops = pv_onnx_norm_ops },
  { .title = N_ ("Quantisation"), .ops = pv_onnx_quantising_ops },
  { .title = N_ ("Shapes"), .ops = pv_onnx_shape_ops },
  { .title = N_ ("Slicing"), .ops = pv_onnx_slice_ops },
  { .title = N_ ("Padding"), .ops = pv_onnx_padding_ops },
  { .title = N_ ("Indices"), .ops = pv_onnx_index_ops },
  { .title = N_ ("Reductions"), .ops = pv_onnx_reduction_ops },
  { .title = N_ ("Sorting and searching"), .ops = pv_onnx_search_ops },
  { .title = N_ ("Matrices"), .ops = pv_onnx_matrix_ops },
  { .title = N_ ("Recurrent layers"), .ops = pv_onnx_recurrent_ops },
  { .title = N_ ("Convolutions"), .ops = pv_onnx_convolution_ops },
  { .title = N_ ("Pools"), .ops = pv_onnx_pool_ops },
  { .title = N_ ("Resizing"), .ops = pv_onnx_resize_ops },
  { .title = N_ ("Sampling"), .ops = pv_onnx_sampling_ops },
  { .title = N_ ("Signals"), .ops = pv_onnx_signal_ops },
  { .title = N_ ("Attention"), .ops = pv_onnx_attention_ops },
  { .title = N_ ("Linear attention"), .ops = pv_onnx_linear_attention_ops },
  { .title = N_ ("Losses"), .ops = pv_onnx_loss_ops },
  { .title = N_ ("Sequences"), .ops = pv_onnx_sequence_ops },
  { .title = N_ ("Control flow"), .ops = pv_onnx_control_ops },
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

static const PvOp *
find_older_op (const PvOp *latest, const PvGraph *graph)
{
  static const struct
  {
    const PvOp *op;
    gint64 last_opset;
  } older[] = {
    { .op = &pv_onnx_older_softmax, .last_opset = 12 },
    { .op = &pv_onnx_older_log_softmax, .last_opset = 12 },
    { .op = &pv_onnx_older_hardmax, .last_opset = 12 },
    { .op = &pv_onnx_older_roi_align, .last_opset = 15 },
    { .op = &pv_onnx_older_transform, .last_opset = 19 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (older); i++)
    if (g_str_equal (older[i].op->name, latest->name)
        && pv_onnx_header_get_opset (&graph->library, PV_ONNX_DEFAULT_DOMAIN) <= older[i].last_opset)
      return older[i].op;
  return latest;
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

static gboolean
is_in_subgraph (const PvTyping *typing, guint node)
{
  return pv_onnx_get_facts (typing)->nodes[node].graph != PV_ONNX_MAIN_GRAPH;
}

const PvOpSet pv_onnx_ops = {
  .catalogue = &no_catalogue,
  .families = families,
  .value_attr = PV_ONNX_VALUE_ATTR,
  .dtype_attr = "dtype",
  .is_drawable = FALSE,
  .type_nodes = pv_onnx_type_nodes,
  .find_op = find_op,
  .find_older_op = find_older_op,
  .get_variable_shape = get_variable_shape,
  .get_variable_clues = get_variable_clues,
  .get_input_shapes = get_declared_shapes,
  .list_bodies = list_bodies,
  .is_in_subgraph = is_in_subgraph,
};
