/* The emitters that compute. */
#include "core/program/pv-emit.h"

#include <math.h>

PvOperand
pv_emit_constant (PvProgram *self, PvTensor *tensor)
{
  PvOperand out = pv_program_add_buffer (self, tensor->dtype, &tensor->shape);

  if (!pv_operand_is_empty (&out))
    pv_program_add (self, PV_INSTRUCTION_UPLOAD, PV_NONE, out.buffer)->uploaded = pv_tensor_ref (tensor);
  return out;
}

PvOperand
pv_emit_scalar (PvProgram *self, PvDType dtype, double value)
{
  g_autoptr (PvTensor) tensor = pv_tensor_new_scalar (dtype, value);

  return pv_emit_constant (self, tensor);
}

PvOperand
pv_emit_integers (PvProgram *self, PvDType dtype, const PvShape *shape, const gint64 *values)
{
  g_autoptr (PvTensor) tensor = pv_tensor_new_integers (dtype, shape, values);

  return pv_emit_constant (self, tensor);
}

PvOperand
pv_emit_filled (PvProgram *self, PvDType dtype, const PvShape *shape, double value)
{
  PvOperand scalar = pv_emit_scalar (self, dtype, value);

  return pv_emit_broadcast (self, &scalar, shape);
}

PvOperand
pv_emit_primitive (PvProgram *self, PvPrimitive primitive, PvDType dtype, const PvShape *shape,
                   const PvOperand *a, const PvOperand *b)
{
  PvOperand out = pv_program_add_buffer (self, dtype, shape);
  PvInstruction *instruction;

  g_return_val_if_fail (a != NULL || b == NULL, PV_NO_OPERAND);

  if (pv_operand_is_empty (&out))
    return out;

  primitive.dtype = a ? a->dtype : dtype;
  primitive.count = pv_shape_count (shape);
  instruction = pv_program_add (self, PV_INSTRUCTION_LAUNCH, a ? a->buffer : PV_NONE, out.buffer);
  instruction->primitive = primitive;
  if (b)
    instruction->in[instruction->n_in++] = b->buffer;
  return out;
}

PvOperand
pv_emit_link (PvProgram *self, PvChainLink link, const PvOperand *x)
{
  PvPrimitive map = { .kind = PV_PRIMITIVE_MAP,
                      .map = { .inner = 1, .length = pv_shape_count (&x->shape) },
                      .chain = { link },
                      .n_links = 1 };

  g_return_val_if_fail (!pv_scalar_op_is_binary (link.op), PV_NO_OPERAND);

  return pv_emit_primitive (self, map, x->dtype, &x->shape, x, NULL);
}

PvOperand
pv_emit_unary (PvProgram *self, PvScalarOp op, const PvOperand *x)
{
  return pv_emit_link (self, (PvChainLink){ .op = op }, x);
}

/* A broadcast does when the axes that @x has lie side by side in @shape. Otherwise @x is broadcast first. */
static PvBroadcast
broadcast_over (PvProgram *self, PvOperand *x, const PvShape *shape)
{
  PvBroadcast broadcast = { .inner = 1, .length = pv_shape_count (&x->shape) };
  int axis = shape->rank;

  for (int i = x->shape.rank - 1; broadcast.length > 1 && x->shape.dim[i] == 1; i--)
    {
      axis--;
      broadcast.inner *= shape->dim[axis];
    }
  for (gint64 covered = 1; covered < broadcast.length; covered *= shape->dim[axis])
    {
      axis--;
      if (x->shape.dim[axis + x->shape.rank - shape->rank] != shape->dim[axis])
        {
          *x = pv_emit_broadcast (self, x, shape);
          return (PvBroadcast){ .inner = 1, .length = pv_shape_count (shape) };
        }
    }
  return broadcast;
}

PvOperand
pv_emit_binary (PvProgram *self, PvScalarOp op, const PvOperand *a, const PvOperand *b)
{
  PvPrimitive map = { .kind = PV_PRIMITIVE_MAP, .chain = { { .op = op } }, .n_links = 1 };
  PvOperand x = *a;
  PvOperand y = *b;
  PvShape shape;

  g_return_val_if_fail (pv_scalar_op_is_binary (op), PV_NO_OPERAND);

  pv_shape_broadcast (&x.shape, &y.shape, &shape);
  if (pv_shape_count (&shape) > 0)
    {
      map.map = broadcast_over (self, &x, &shape);
      map.chain[0].broadcast = broadcast_over (self, &y, &shape);
    }
  return pv_emit_primitive (self, map, x.dtype, &shape, &x, &y);
}

PvOperand
pv_emit_by_scalar (PvProgram *self, PvScalarOp op, const PvOperand *x, double value)
{
  PvOperand scalar = pv_emit_scalar (self, x->dtype, value);

  return pv_emit_binary (self, op, x, &scalar);
}

PvOperand
pv_emit_cast (PvProgram *self, const PvOperand *x, PvDType dtype)
{
  g_return_val_if_fail (x != NULL, PV_NO_OPERAND);

  if (x->dtype == dtype)
    return *x;
  return pv_emit_primitive (self, (PvPrimitive){ .kind = PV_PRIMITIVE_CAST, .cast = dtype }, dtype, &x->shape,
                            x, NULL);
}

/* The result of @reducer over no elements. */
static double
reduce_nothing (PvReducer reducer)
{
  switch (reducer)
    {
    case PV_REDUCER_MEAN:
      return (double) NAN;
    case PV_REDUCER_PRODUCT:
      return 1;
    case PV_REDUCER_MAX:
      return -HUGE_VAL;
    case PV_REDUCER_MIN:
      return HUGE_VAL;
    case PV_REDUCER_SUM:
    case PV_REDUCER_ARG_MAX:
    case PV_REDUCER_ARG_MIN:
      break;
    }
  return 0;
}

/* Over the axes from @first up to @end. */
static PvOperand
reduce_range (PvProgram *self, PvReducer reducer, const PvOperand *x, int first, int end)
{

  PvReduce reduce = { .reducer = reducer,
                      .outer = pv_shape_count_range (&x->shape, 0, first),
                      .length = pv_shape_count_range (&x->shape, first, end),
                      .inner = pv_shape_count_range (&x->shape, end, x->shape.rank) };
  PvDType dtype = pv_reducer_gives_position (reducer) ? PV_DTYPE_INT64 : x->dtype;
  PvShape shape = x->shape;

  for (int i = first; i < end; i++)
    shape.dim[i] = 1;
  if (reduce.length == 0)
    return pv_emit_filled (self, dtype, &shape, reduce_nothing (reducer));
  return pv_emit_primitive (self, (PvPrimitive){ .kind = PV_PRIMITIVE_REDUCE, .reduce = reduce }, dtype,
                            &shape, x, NULL);
}

PvOperand
pv_emit_reduce (PvProgram *self, PvReducer reducer, const PvOperand *x, guint axes)
{
  PvOperand out = *x;

  g_return_val_if_fail (axes >> x->shape.rank == 0, PV_NO_OPERAND);

  for (int first = 0, end = 0; first < x->shape.rank; first = ++end)
    {
      while (axes >> end & 1)
        end++;
      if (end > first)
        out = reduce_range (self, reducer, &out, first, end);
    }
  return out;
}
