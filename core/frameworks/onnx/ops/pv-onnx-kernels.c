#include "core/frameworks/onnx/ops/pv-onnx-kernels.h"

#define N_OPSET_BITS 64
#define PEEPHOLE_INPUT 7

static const struct
{
  const char *op;
  const char *activations[3]; /* of one direction */
  guint n_activations;
} recurrent_ops[] = {
  { .op = "RNN", .activations = { "Tanh" }, .n_activations = 1 },
  { .op = "GRU", .activations = { "Sigmoid", "Tanh" }, .n_activations = 2 },
  { .op = "LSTM", .activations = { "Sigmoid", "Tanh", "Tanh" }, .n_activations = 3 },
};

static gboolean
has_usual_activations (const PvNode *node, const char *const *usual, guint n_usual)
{
  for (guint i = 0; i < pv_onnx_node_count_items (node, "activations"); i++)
    {
      const PvValue *activation = pv_onnx_node_get_item (node, "activations", i, PV_VALUE_STRING);

      if (!activation || i >= 2 * n_usual || g_ascii_strcasecmp (activation->s, usual[i % n_usual]) != 0)
        return FALSE;
    }
  return TRUE;
}

static const char *
find_refusal_of_recurrence (const PvNode *node, const char *const *activations, guint n_activations)
{
  if (pv_node_get_attr (node, "clip"))
    return N_ ("the attribute clip");
  if (pv_node_get_attr (node, "activation_alpha") || pv_node_get_attr (node, "activation_beta"))
    return N_ ("activation_alpha or activation_beta");
  if (!has_usual_activations (node, activations, n_activations))
    return N_ ("activations other than the usual ones");
  if (g_str_equal (node->op, "GRU") && pv_node_get_int (node, "linear_before_reset", 0) != 1)
    return N_ ("a linear_before_reset other than 1");
  if (g_str_equal (node->op, "LSTM") && pv_node_get_int (node, "input_forget", 0) != 0)
    return N_ ("an input_forget other than 0");
  if (node->n_data_inputs > PEEPHOLE_INPUT && node->inputs[PEEPHOLE_INPUT].node)
    return N_ ("peepholes");
  return NULL;
}

static const char *
find_refusal_of_padding (const PvNode *node)
{
  guint half = pv_onnx_node_count_items (node, "pads") / 2;

  for (guint i = 0; i < half; i++)
    if (pv_onnx_node_get_int_at (node, "pads", i, 0) != pv_onnx_node_get_int_at (node, "pads", half + i, 0))
      return N_ ("pads that differ between the two ends of an axis");
  if (g_str_has_prefix (pv_node_get_string (node, "auto_pad", ""), "SAME_"))
    return N_ ("an auto_pad of SAME_UPPER or SAME_LOWER");
  return NULL;
}

static gboolean
reads_initialiser (const PvGraph *graph, guint node, guint input)
{
  const PvEdge *edge = pv_graph_get_input (graph, node, input);

  return edge && pv_onnx_node_get_kind (graph->nodes[edge->from]) == PV_ONNX_NODE_INITIALISER;
}

/* What the CUDA provider turns down, although it has a kernel. */
static const char *
find_refusal (const PvGraph *graph, guint index)
{
  const PvNode *node = graph->nodes[index];
  gboolean finds_extreme = g_str_equal (node->op, "ArgMax") || g_str_equal (node->op, "ArgMin");

  for (guint i = 0; i < G_N_ELEMENTS (recurrent_ops); i++)
    if (g_str_equal (node->op, recurrent_ops[i].op))
      return find_refusal_of_recurrence (node, recurrent_ops[i].activations, recurrent_ops[i].n_activations);
  if (g_str_equal (node->op, "ConvTranspose"))
    return find_refusal_of_padding (node);
  if (finds_extreme && pv_node_get_int (node, "select_last_index", 0) != 0)
    return N_ ("a select_last_index other than 0");
  if (g_str_equal (node->op, "NhwcConv") && !reads_initialiser (graph, index, 1))
    return N_ ("a filter that is no initialiser");
  return NULL;
}

static gboolean
has_half (const char *const *types, guint n_types)
{
  for (guint i = 0; i < n_types; i++)
    if (g_strcmp0 (types[i], "float16") == 0)
      return TRUE;
  return FALSE;
}

static const char **
dup_widened (const char *const *types, guint n_types)
{
  const char **widened = g_new0 (const char *, n_types + 1);

  for (guint i = 0; i < n_types; i++)
    widened[i] = g_strcmp0 (types[i], "float16") == 0 ? "float" : types[i];
  return widened;
}

static const PvOnnxKernel *
find_widened_kernel (const PvOnnxOp *op, PvOnnxSignature signature)
{
  g_autofree const char **inputs = dup_widened (signature.inputs, signature.n_inputs);
  g_autofree const char **outputs = dup_widened (signature.outputs, signature.n_outputs);

  signature.inputs = inputs;
  signature.outputs = outputs;
  return pv_onnx_kernels_find (op->cpu, &signature);
}

static PvOnnxFit
find_fit (const PvOnnxOp *op, const PvOnnxSignature *signature)
{
  PvOnnxFit fit = {
    .cuda = pv_onnx_kernels_find (op->cuda, signature),
    .cpu = pv_onnx_kernels_find (op->cpu, signature),
  };

  if (!fit.cpu && has_half (signature->inputs, signature->n_inputs))
    fit.widened = find_widened_kernel (op, *signature);
  return fit;
}

static PvOnnxFit
find_fit_as_cast (const PvOnnxNodeFacts *facts)
{
  const PvOnnxOp *cast = pv_onnx_find_op (PV_ONNX_DEFAULT_DOMAIN, "Cast");
  PvOnnxSignature signature = facts->signature;

  signature.schema = pv_onnx_op_find_schema (cast, facts->opset);
  signature.n_inputs = MIN (signature.n_inputs, 1);
  return find_fit (cast, &signature);
}

void
pv_onnx_find_kernels (PvOnnxNodeFacts *facts, const PvGraph *graph, guint node)
{
  g_return_if_fail (facts->signature.schema != NULL);

  facts->fit = find_fit (facts->op, &facts->signature);
  if (pv_node_get_attr (graph->nodes[node], PV_ONNX_N_INPUTS_ATTR))
    facts->fit.widened = NULL;
  if (facts->fit.cuda)
    facts->refusal = find_refusal (graph, node);

  facts->is_expandable =
      facts->opset < N_OPSET_BITS && (facts->signature.schema->expandable >> facts->opset & 1);
  facts->becomes_cast = facts->is_expandable && g_str_equal (facts->op->name, "CastLike");
  if (facts->becomes_cast)
    facts->fit_as_cast = find_fit_as_cast (facts);
}

static PvKernelMatch
make_match (gboolean is_found, PvOnnxKernels kernels)
{
  if (is_found)
    return (PvKernelMatch){ .status = PV_KERNEL_FOUND };
  return (PvKernelMatch){ .status = kernels.n > 0 ? PV_KERNEL_MISMATCH : PV_KERNEL_NONE };
}

PvKernelMatch
pv_onnx_match_on_cpu (const PvOnnxNodeFacts *facts)
{
  return make_match (facts->fit.cpu || facts->fit.widened || facts->is_expandable, facts->op->cpu);
}

PvKernelMatch
pv_onnx_match_on_gpu (const PvOnnxNodeFacts *facts)
{
  gboolean is_expanded = facts->is_expandable && !facts->fit.cpu;

  if (facts->fit.cuda && !facts->refusal)
    return (PvKernelMatch){ .status = PV_KERNEL_FOUND, .kernel = &facts->fit.cuda->memory };
  return make_match (facts->becomes_cast ? facts->fit_as_cast.cuda != NULL : is_expanded, facts->op->cuda);
}
