#include "core/ops/pv-fold.h"

#include "core/ops/pv-op.h"

/* All values are folded as int64. */
#define ELEMENT gint64
#define IS_FLOAT 0
#include "core/program/pv-scalar-math.h"

/* Within this, no op that folds can overflow. What lies beyond it is no size, and is left unknown. */
#define LIMIT G_MAXINT32

static gint64
apply (PvScalarOp op, gint64 x, gint64 y)
{
  if (x < -LIMIT || x > LIMIT || y < -LIMIT || y > LIMIT)
    return PV_NO_VALUE;
  if (!pv_scalar_has_result (op, y) || !pv_scalar_op_get_info (op)->is_folded)
    return PV_NO_VALUE;
  return pv_scalar_compute (op, x, y);
}

static gint64
read_broadcast (const gint64 *values, PvBroadcast broadcast, gint64 index)
{
  return values[pv_broadcast_locate (broadcast, index)];
}

/* A map that has not been fused has one link. */
static gint64
map_element (const PvPrimitive *map, const gint64 *a, const gint64 *b, gint64 index)
{
  const PvChainLink *link = &map->chain[0];
  gint64 x = read_broadcast (a, map->map, index);
  gint64 y = pv_scalar_op_is_binary (link->op) ? read_broadcast (b, link->broadcast, index) : 0;

  return apply (link->op, x, y);
}

static gint64
combine (PvReducer reducer, gint64 result, gint64 x)
{
  switch (reducer)
    {
    case PV_REDUCER_SUM:
      return apply (PV_SCALAR_ADD, result, x);
    case PV_REDUCER_PRODUCT:
      return apply (PV_SCALAR_MUL, result, x);
    case PV_REDUCER_MAX:
      return apply (PV_SCALAR_MAX, result, x);
    case PV_REDUCER_MIN:
      return apply (PV_SCALAR_MIN, result, x);
    case PV_REDUCER_MEAN:
    case PV_REDUCER_ARG_MAX:
    case PV_REDUCER_ARG_MIN:
      break;
    }
  return PV_NO_VALUE;
}

static gint64
reduce_element (const PvReduce *reduce, const gint64 *x, gint64 index)
{
  const gint64 *column = &x[index / reduce->inner * reduce->length * reduce->inner + index % reduce->inner];
  gint64 result = column[0];

  if (pv_reducer_gives_position (reduce->reducer))
    return PV_NO_VALUE;
  for (gint64 i = 1; i < reduce->length; i++)
    result = combine (reduce->reducer, result, column[i * reduce->inner]);
  return result;
}

static gint64
gather_element (const PvGather *gather, const gint64 *x, const gint64 *indices, gint64 index)
{
  gint64 slot = index / gather->inner;
  gint64 row = slot / gather->n_indices;
  gint64 picked = indices[row / gather->outer * gather->n_indices + slot % gather->n_indices];

  if (picked < 0 || picked >= gather->length)
    return PV_NO_VALUE;
  return x[(row * gather->length + picked) * gather->inner + index % gather->inner];
}

static gint64
locate (const PvShape *shape, const PvStrides *strides, gint64 index)
{
  gint64 offset = strides->offset;

  for (int axis = shape->rank; axis-- > 0; index /= shape->dim[axis])
    offset += index % shape->dim[axis] * strides->stride[axis];
  return offset;
}

static gint64
find_element (const PvPrimitive *p, const gint64 *a, const gint64 *b, gint64 index)
{
  switch (p->kind)
    {
    case PV_PRIMITIVE_COPY:
      return a[locate (&p->copy.shape, &p->copy.from, index)];
    case PV_PRIMITIVE_CAST:
      return a[index];
    case PV_PRIMITIVE_MAP:
      return map_element (p, a, b, index);
    case PV_PRIMITIVE_REDUCE:
      return reduce_element (&p->reduce, a, index);
    case PV_PRIMITIVE_GATHER:
      return gather_element (&p->gather, a, b, index);
    case PV_PRIMITIVE_SELECT:
    case PV_PRIMITIVE_SCATTER:
    case PV_PRIMITIVE_SCAN:
    case PV_PRIMITIVE_GEMM:
    case PV_PRIMITIVE_CONV:
    case PV_PRIMITIVE_IMAGE_GRADIENT:
    case PV_PRIMITIVE_FILTER_GRADIENT:
    case PV_PRIMITIVE_POOL:
    case PV_PRIMITIVE_POOL_GRADIENT:
    case PV_PRIMITIVE_RANDOM:
    case PV_PRIMITIVE_SOFTMAX:
    case PV_PRIMITIVE_NORMALISE:
      break;
    }
  return PV_NO_VALUE;
}

static void
interpret (const PvPrimitive *p, const gint64 *a, const gint64 *b, gint64 *out)
{
  PvDType result_type = p->kind == PV_PRIMITIVE_CAST ? p->cast : p->dtype;

  for (gint64 i = 0; i < p->count; i++)
    {
      gint64 position = p->kind == PV_PRIMITIVE_COPY ? locate (&p->copy.shape, &p->copy.to, i) : i;
      gint64 value = find_element (p, a, b, i);

      if (!pv_dtype_is_index (result_type) || (result_type == PV_DTYPE_INT32 && value != (gint32) value))
        value = PV_NO_VALUE;
      out[position] = value;
    }
}

/* @buffers has the values of the inputs, and gains the others. */
static void
run_program (const PvProgram *program, GPtrArray *buffers)
{
  /* There is room to spare unless the elements are single bytes. */
  while (buffers->len < program->buffers->len)
    g_ptr_array_add (buffers, g_new0 (gint64, pv_program_get_buffer (program, buffers->len)->size));

  for (guint i = 0; i < program->instructions->len; i++)
    {
      const PvInstruction *one = pv_program_get_instruction (program, i);
      gint64 *out = buffers->pdata[one->out];

      if (one->kind == PV_INSTRUCTION_LAUNCH)
        interpret (&one->primitive, buffers->pdata[one->in[0]], buffers->pdata[one->in[one->n_in - 1]], out);
      else
        for (gint64 k = 0; k < pv_shape_count (&one->uploaded->shape); k++)
          out[k] =
              pv_dtype_is_index (one->uploaded->dtype) ? pv_tensor_get_int (one->uploaded, k) : PV_NO_VALUE;
    }
}

static gboolean
is_small (const PvTensorInfo *info)
{
  gint64 count = pv_shape_count (&info->shape);

  return pv_dtype_is_index (info->dtype) && count >= 0 && count <= PV_MAX_KNOWN_VALUES;
}

static gboolean
is_foldable (const PvOpContext *context)
{
  gboolean has_values = FALSE;
  gboolean wants_values = FALSE;

  for (guint i = 0; i < context->n_out; i++)
    {
      if (!is_small (&context->out[i]) || context->out[i].values)
        return FALSE;
      wants_values |= pv_shape_count (&context->out[i].shape) > 0;
    }
  for (guint i = 0; i < context->n_in; i++)
    {
      if (!is_small (context->in[i])
          || (pv_op_needs_input (context, i) && !pv_tensor_info_is_known (context->in[i])))
        return FALSE;
      has_values |= context->in[i]->values || pv_shape_count (&context->in[i]->shape) == 0;
    }
  return context->op->lower && !context->op->has_state && (context->op->dtypes & PV_INDICES) && has_values
         && wants_values;
}

gboolean
pv_fold (const PvOpContext *context, GError **error)
{
  g_autoptr (PvProgram) program = NULL;
  g_autoptr (GPtrArray) buffers = NULL;
  g_autofree PvOperand *operands = NULL;
  PvTensorLayout layout = PV_LAYOUT_AS_WRITTEN;
  PvLowering lowering;

  g_return_val_if_fail (context->op != NULL, FALSE);

  if (!is_foldable (context))
    return TRUE;

  program = pv_program_new ();
  buffers = g_ptr_array_new_with_free_func (g_free);
  operands = g_new0 (PvOperand, context->n_in + context->n_out);
  for (guint i = 0; i < context->n_in; i++)
    {
      gint64 count = pv_shape_count (&context->in[i]->shape);
      gint64 *values = g_new (gint64, (gsize) count);

      for (gint64 k = 0; k < count; k++)
        values[k] = pv_tensor_info_get_value (context->in[i], k);
      g_ptr_array_add (buffers, values);
      operands[i] = pv_program_add_buffer (program, context->in[i]->dtype, &context->in[i]->shape);
    }
  lowering = (PvLowering){
    .context = *context,
    .program = program,
    .in = operands,
    .out = operands + context->n_in,
    .layout = &layout,
  };
  if (!context->op->lower (&lowering, error))
    return FALSE;

  if (layout != PV_LAYOUT_AS_WRITTEN)
    return TRUE;

  /* It has read the bytes of an input as another type. */
  if (lowering.out[0].buffer < context->n_in
      && operands[lowering.out[0].buffer].dtype != lowering.out[0].dtype)
    return TRUE;

  run_program (program, buffers);
  for (guint i = 0; i < context->n_out; i++)
    if (pv_shape_count (&context->out[i].shape) > 0)
      context->out[i].values =
          pv_arena_memdup (context->arena, buffers->pdata[operands[context->n_in + i].buffer],
                           (gsize) pv_shape_count (&context->out[i].shape) * sizeof (gint64));
  return TRUE;
}
