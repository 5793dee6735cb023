#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"

#include "core/frameworks/tensorflow/ops/pv-tf-families.h"
#include "core/graph/pv-callees.h"

/* The palette shows, in this order, those that have an op that runs. */
static const PvOpFamily families[] = {
  { .title = N_ ("Sources"), .ops = pv_source_ops },
  { .title = N_ ("Matrices"), .ops = pv_matrix_ops },
  { .title = N_ ("Neural network"), .ops = pv_nn_ops },
  { .title = N_ ("Images"), .ops = pv_window_ops },
  { .title = N_ ("Activations"), .ops = pv_activation_ops },
  { .title = N_ ("Arithmetic"), .ops = pv_arithmetic_ops },
  { .title = N_ ("Comparisons and logic"), .ops = pv_logic_ops },
  { .title = N_ ("Reductions"), .ops = pv_reduction_ops },
  { .title = N_ ("Shapes"), .ops = pv_shape_ops },
  { .title = N_ ("Joining and arranging"), .ops = pv_array_ops },
  { .title = N_ ("Rearranging"), .ops = pv_rearranging_ops },
  { .title = N_ ("Slicing"), .ops = pv_slice_ops },
  { .title = N_ ("Scattering"), .ops = pv_scatter_ops },
  { .title = N_ ("Searching and segments"), .ops = pv_segment_ops },
  { .title = N_ ("Resizing"), .ops = pv_resize_ops },
  { .title = N_ ("Detection"), .ops = pv_detection_ops },
  { .title = N_ ("Signals"), .ops = pv_signal_ops },
  { .title = N_ ("Random numbers"), .ops = pv_random_ops },
  { .title = N_ ("Variables"), .ops = pv_variable_ops },
  { .title = N_ ("Losses and gradients"), .ops = pv_gradient_ops },
  { .title = N_ ("Gradients of images"), .ops = pv_window_gradient_ops },
  { .title = N_ ("Optimisers"), .ops = pv_optimiser_ops },
  { .title = N_ ("Lists"), .ops = pv_list_ops },
  { .title = N_ ("Strings"), .ops = pv_string_ops },
  { .title = N_ ("Sparse and ragged tensors"), .ops = pv_sparse_ops },
  { .title = N_ ("Tables"), .ops = pv_table_ops },
  { .title = N_ ("Control flow and state"), .ops = pv_control_ops },
  { .title = N_ ("Media and records"), .ops = pv_media_ops },
  { 0 },
};

static gpointer
index_ops (gpointer unused)
{
  return pv_op_families_index (families);
}

const PvOp *
pv_tf_find_op (const char *name)
{
  static GOnce once = G_ONCE_INIT;

  g_return_val_if_fail (name != NULL, NULL);

  return g_hash_table_lookup (g_once (&once, index_ops, NULL), name);
}

const PvOpDef *
pv_tf_find_op_def (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  return pv_catalogue_find (&pv_tf_catalogue, name);
}

static PvVariableClues
get_variable_clues (const PvNode *user)
{
  if (g_str_equal (user->op, "ReadVariableOp"))
    return PV_VARIABLE_CLUE_DTYPE | PV_VARIABLE_CLUE_OUTPUT;
  if (g_str_has_prefix (user->op, "Assign"))
    return PV_VARIABLE_CLUE_DTYPE | PV_VARIABLE_CLUE_INPUTS;
  if (g_str_has_prefix (user->op, "ResourceApply"))
    return PV_VARIABLE_CLUE_INPUTS;
  if (g_str_has_prefix (user->op, "ResourceGather"))
    return PV_VARIABLE_CLUE_DTYPE;
  return 0;
}

/* A placeholder has the first, and an iterator the second. */
static const PvValue *
get_input_shapes (const PvNode *input)
{
  const PvValue *shape = pv_node_get_attr (input, "shape");

  return shape ? shape : pv_node_get_attr (input, "output_shapes");
}

static PvCalling
list_bodies (const PvGraph *graph, const PvNode *node, GPtrArray *names)
{
  if (g_str_equal (node->op, "While") || g_str_equal (node->op, "StatelessWhile"))
    {
      pv_node_list_callees (node, "body", names);
      return PV_CALLING_LOOP;
    }
  if (g_str_equal (node->op, "PartitionedCall") || g_str_equal (node->op, "StatefulPartitionedCall"))
    {
      pv_node_list_callees (node, "f", names);
      return PV_CALLING_ONCE;
    }
  if (pv_graph_get_function (graph, node->op))
    {
      g_ptr_array_add (names, g_strdup (node->op));
      return PV_CALLING_ONCE;
    }

  pv_node_list_callees (node, "then_branch", names);
  pv_node_list_callees (node, "else_branch", names);
  pv_node_list_callees (node, "branches", names);
  return PV_CALLING_CHOICE;
}

static const PvOpAlias aliases[] = {
  { .word = "input", .op = "Placeholder" },
  { .word = "feed", .op = "Placeholder" },
  { .word = "weights", .op = "Const" },
  { .word = "+", .op = "AddV2" },
  { .word = "plus", .op = "AddV2" },
  { .word = "-", .op = "Sub" },
  { .word = "minus", .op = "Sub" },
  { .word = "*", .op = "Mul" },
  { .word = "times", .op = "Mul" },
  { .word = "/", .op = "RealDiv" },
  { .word = "divide", .op = "RealDiv" },
  { .word = "@", .op = "MatMul" },
  { .word = "dense", .op = "MatMul" },
  { .word = "linear", .op = "MatMul" },
  { .word = "flatten", .op = "Reshape" },
  { .word = "gelu", .op = "Erf" },
  { .word = "swish", .op = "Sigmoid" },
  { .word = "silu", .op = "Sigmoid" },
  { .word = "attention", .op = "Einsum" },
  { .word = "embedding", .op = "GatherV2" },
  { .word = "dropout", .op = "RandomUniform" },
  { .word = "upsample", .op = "ResizeNearestNeighbor" },
  { .word = "deconvolution", .op = "Conv2DBackpropInput" },
  { .word = "<", .op = "Less" },
  { .word = ">", .op = "Greater" },
  { .word = "==", .op = "Equal" },
  { .word = "!=", .op = "NotEqual" },
  { .word = "%", .op = "FloorMod" },
  { .word = "if", .op = "SelectV2" },
  { .word = "sort", .op = "TopKV2" },
  { .word = "flip", .op = "ReverseV2" },
  { .word = "clamp", .op = "ClipByValue" },
  { .word = "nms", .op = "NonMaxSuppressionV3" },
  { .word = "loss", .op = "SparseSoftmaxCrossEntropyWithLogits" },
  { .word = "sgd", .op = "ResourceApplyGradientDescent" },
  { .word = "vocabulary", .op = "HashTableV2" },
  { 0 },
};

const PvOpSet pv_tf_ops = {
  .catalogue = &pv_tf_catalogue,
  .families = families,
  .aliases = aliases,
  .value_attr = "value",
  .dtype_attr = "dtype",
  .is_drawable = TRUE,
  .find_op = pv_tf_find_op,
  .get_variable_shape = pv_variable_get_shape,
  .get_variable_clues = get_variable_clues,
  .get_input_shapes = get_input_shapes,
  .list_bodies = list_bodies,
};
