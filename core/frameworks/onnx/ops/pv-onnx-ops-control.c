/* Conditions and loops. Each reads the results of its subgraphs after its own inputs. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"
#include "core/frameworks/onnx/ops/pv-onnx-ops.h"

/* A Loop has a count and a condition before the values that it carries. Its body gives a condition before
 * them. */
#define N_LOOP_CONTROLS 2

/* NULL if the subgraphs have no result at that @position. */
static const PvTensorInfo *
find_result (const PvOpContext *context, guint position)
{
  return pv_op_context_find_input (context, pv_onnx_node_count_own_inputs (context->node) + position);
}

/* Gives the output at @port what holds for both shapes. Either tensor may be NULL. */
static void
set_either (const PvOpContext *context, guint port, const PvTensorInfo *one, const PvTensorInfo *other)
{
  if (!one || !other)
    return;
  context->out[port].shape = one->shape;
  pv_shape_relax (&context->out[port].shape, &other->shape);
}

static gboolean
infer_if (const PvOpContext *context, GError **error)
{
  double condition = pv_onnx_get_number (context->in[0], 0);
  guint n_results = (context->n_in - 1) / 2;

  for (guint port = 0; port < MIN (context->n_out, n_results); port++)
    {
      const PvTensorInfo *if_true = find_result (context, port);
      const PvTensorInfo *if_false = find_result (context, n_results + port);
      const PvTensorInfo *taken = condition != 0 ? if_true : if_false;
      PvDType dtype = context->out[port].dtype;

      if (isnan (condition) || !taken || taken->dtype != dtype)
        set_either (context, port, if_true, if_false);
      else
        context->out[port] = *taken;
    }
  return TRUE;
}

gint64
pv_onnx_count_turns (const PvOpContext *context)
{
  const PvNode *node = context->node;
  guint n_inputs = pv_onnx_node_count_own_inputs (node);
  gint64 n_scanned = pv_node_get_int (node, "num_scan_inputs", 0);
  gint64 axis = pv_onnx_node_get_int_at (node, "scan_input_axes", 0, 0);
  gint64 most = pv_onnx_to_size (pv_onnx_get_number (pv_op_context_find_input (context, 0), 0));

  if (g_str_equal (node->op, "Loop"))
    return most <= G_MAXINT32 ? most : PV_UNKNOWN;

  /* The Scan of opset 8, with its batch, is not followed. It mostly leaves its first input out. */
  if (n_scanned < 1 || n_scanned > n_inputs || !pv_op_context_find_input (context, 0))
    return PV_UNKNOWN;
  return pv_onnx_get_dim (context, n_inputs - (guint) n_scanned, (int) CLAMP (axis, -G_MAXINT, G_MAXINT));
}

/* Gives the output at @port the @result of each turn, which may be NULL, along an axis. */
static gboolean
stack_turns (const PvOpContext *context, guint port, const PvTensorInfo *result, gint64 named_axis,
             gint64 n_turns, GError **error)
{
  int axis;

  if (!result || result->shape.rank == PV_UNKNOWN)
    return TRUE;
  if (!pv_op_context_find_axis (context, MAX (named_axis, PV_NO_VALUE + 1), result->shape.rank + 1, &axis,
                                error))
    return FALSE;
  context->out[port].shape = result->shape;
  pv_shape_insert (&context->out[port].shape, axis, n_turns);
  return TRUE;
}

/* A condition may end it before its count is reached. */
static gboolean
infer_loop (const PvOpContext *context, GError **error)
{
  guint n_inputs = pv_onnx_node_count_own_inputs (context->node);
  const PvTensorInfo *condition = n_inputs > 1 ? pv_op_context_find_input (context, 1) : NULL;
  gboolean goes_on =
      !condition
      || (pv_onnx_get_number (condition, 0) == 1 && pv_onnx_get_number (find_result (context, 0), 0) == 1);

  for (guint port = 0; port < context->n_out; port++)
    {
      const PvTensorInfo *result = find_result (context, 1 + port);

      if (port + N_LOOP_CONTROLS < n_inputs)
        set_either (context, port, pv_op_context_find_input (context, port + N_LOOP_CONTROLS), result);
      else if (!stack_turns (context, port, result, 0, goes_on ? pv_onnx_count_turns (context) : PV_UNKNOWN,
                             error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
infer_scan (const PvOpContext *context, GError **error)
{
  guint n_inputs = pv_onnx_node_count_own_inputs (context->node);
  guint n_states =
      n_inputs - (guint) CLAMP (pv_node_get_int (context->node, "num_scan_inputs", 0), 0, n_inputs);

  if (!pv_op_context_find_input (context, 0))
    return TRUE;
  for (guint port = 0; port < context->n_out; port++)
    {
      gint64 axis = pv_onnx_node_get_int_at (context->node, "scan_output_axes", port - n_states, 0);

      if (port < n_states)
        set_either (context, port, pv_op_context_find_input (context, port), find_result (context, port));
      else if (!stack_turns (context, port, find_result (context, port), axis, pv_onnx_count_turns (context),
                             error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
infer_body_input (const PvOpContext *context, GError **error)
{
  PvShape shape = context->n_in > 0 ? context->in[0]->shape : PV_SHAPE_UNKNOWN;
  gint64 scanned = pv_node_get_int (context->node, PV_ONNX_SCAN_AXIS_ATTR, PV_NO_VALUE);
  int axis;

  if (pv_node_get_bool (context->node, PV_ONNX_IS_PART_ATTR, FALSE))
    return TRUE;
  if (!pv_op_context_find_axis (context, scanned, shape.rank, &axis, error))
    return FALSE;
  if (axis != PV_UNKNOWN)
    pv_shape_remove (&shape, axis);
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
infer_loop_input (const PvOpContext *context, GError **error)
{
  if (context->n_in > 0)
    set_either (context, 0, context->in[0], context->in[context->n_in - 1]);
  return TRUE;
}

const PvOp pv_onnx_control_ops[] = {
  { .name = "If", .infer = infer_if, .cost = &pv_cost_pick, .is_flow = TRUE },
  { .name = "Loop", .infer = infer_loop, .cost = &pv_cost_pick, .is_flow = TRUE },
  { .name = "Scan", .infer = infer_scan, .cost = &pv_cost_pick, .is_flow = TRUE },
  { .name = "BodyInput", .infer = infer_body_input, .cost = &pv_cost_none, .is_flow = TRUE },
  { .name = "LoopInput", .infer = infer_loop_input, .cost = &pv_cost_none, .is_flow = TRUE },
  { .name = "OptionalHasElement", .infer = pv_infer_scalars, .cost = &pv_cost_none },
  { 0 },
};
