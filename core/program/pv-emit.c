/* The emitters that compute. */
#include "core/program/pv-emit.h"

#include <float.h>
#include <math.h>

/* A longer count is made on the device, so that the host never holds it. */
#define LONGEST_SPELLED_COUNT 4096

PvOperand
pv_emit_constant (PvProgram *self, PvTensor *tensor)
{
  return pv_program_add_constant (self, tensor);
}

PvOperand
pv_emit_datum (PvProgram *self, const PvDatum *datum)
{
  PvOperand out;

  if (datum->is_constant && datum->tensor)
    {
      out = pv_emit_constant (self, datum->tensor);
      out.dtype = datum->dtype;
      return out;
    }

  out = pv_program_add_buffer (self, datum->dtype, &datum->shape);
  pv_program_get_buffer (self, out.buffer)->is_imported = TRUE;
  pv_program_get_buffer (self, out.buffer)->varies = !datum->is_constant;
  return out;
}

PvOperand
pv_emit_scalar (PvProgram *self, PvDType dtype, double value)
{
  g_autoptr (PvTensor) tensor =
      pv_tensor_new_scalar (pv_dtype_is_runnable (dtype) ? dtype : PV_DTYPE_INT64, value);
  PvOperand out = pv_emit_constant (self, tensor);

  out.dtype = dtype;
  return out;
}

PvOperand
pv_emit_integers (PvProgram *self, PvDType dtype, const PvShape *shape, const gint64 *values)
{
  g_autoptr (PvTensor) tensor = pv_tensor_new_integers (dtype, shape, values);

  return pv_emit_constant (self, tensor);
}

PvOperand
pv_emit_reals (PvProgram *self, PvDType dtype, const PvShape *shape, const double *values)
{
  gsize count = (gsize) pv_shape_count (shape);
  gsize size = pv_dtype_get_size (dtype);
  char *elements = g_malloc_n (count, size);
  g_autoptr (PvTensor) tensor = NULL;

  for (gsize i = 0; i < count; i++)
    pv_element_store (elements + i * size, dtype, values[i]);
  tensor = pv_tensor_new (dtype, shape, g_bytes_new_take (elements, count * size));
  return pv_emit_constant (self, tensor);
}

PvOperand
pv_emit_count (PvProgram *self, gint64 length)
{
  g_autofree gint64 *values = NULL;

  if (length > LONGEST_SPELLED_COUNT)
    {
      PvOperand ones = pv_emit_filled (self, PV_DTYPE_INT64, &PV_SHAPE (length), 1);

      return pv_emit_scan (self, (PvScan){ .reduce.reducer = PV_REDUCER_SUM, .is_exclusive = TRUE }, &ones,
                           0);
    }

  values = g_new (gint64, (gsize) length);
  for (gint64 i = 0; i < length; i++)
    values[i] = i;
  return pv_emit_integers (self, PV_DTYPE_INT64, &PV_SHAPE (length), values);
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

  primitive.dtype = a && primitive.kind != PV_PRIMITIVE_RANDOM ? a->dtype : dtype;
  primitive.count = pv_shape_count (shape);
  instruction = pv_program_add (self, PV_INSTRUCTION_LAUNCH, a ? a->buffer : PV_NONE, out.buffer);
  instruction->primitive = primitive;
  if (b)
    instruction->in[instruction->n_in++] = b->buffer;
  return out;
}

PvOperand
pv_emit_ternary (PvProgram *self, PvPrimitive primitive, const PvShape *shape, const PvOperand *a,
                 const PvOperand *b, const PvOperand *c)
{
  PvOperand out = pv_emit_primitive (self, primitive, a->dtype, shape, a, b);
  PvInstruction *instruction;

  if (pv_operand_is_empty (&out))
    return out;
  instruction = pv_program_get_instruction (self, self->instructions->len - 1);
  instruction->in[instruction->n_in++] = c->buffer;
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

/* Passes over the axes of @shape before @axis along which @x either @is_repeated or is not. Returns their
 * elements. */
static gint64
pass_over_axes (const PvShape *x, const PvShape *shape, gboolean is_repeated, int *axis)
{
  gint64 count = 1;

  for (; *axis > 0; --*axis)
    {
      int own_axis = *axis - 1 + x->rank - shape->rank;
      gint64 size = shape->dim[*axis - 1];

      if (size > 1 && is_repeated != (own_axis < 0 || x->dim[own_axis] == 1))
        break;
      count *= size;
    }
  return count;
}

/* A broadcast does when the axes that @x has lie side by side in @shape, but for some at the front. Otherwise
 * @x is broadcast first. */
static PvBroadcast
broadcast_over (PvProgram *self, PvOperand *x, const PvShape *shape)
{
  int axis = shape->rank;
  gint64 inner = pass_over_axes (&x->shape, shape, TRUE, &axis);
  gint64 length = pass_over_axes (&x->shape, shape, FALSE, &axis);
  gint64 repeats = pass_over_axes (&x->shape, shape, TRUE, &axis);
  gint64 n_periods = pass_over_axes (&x->shape, shape, FALSE, &axis);

  if (axis > 0)
    {
      *x = pv_emit_broadcast (self, x, shape);
      return (PvBroadcast){ .inner = 1, .length = pv_shape_count (shape) };
    }
  return (PvBroadcast){ .inner = length > 1 ? inner : 1,
                        .length = length,
                        .period = n_periods > 1 ? inner * length * repeats : 0 };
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
pv_emit_from_scalar (PvProgram *self, PvScalarOp op, double value, const PvOperand *x)
{
  PvOperand scalar = pv_emit_scalar (self, x->dtype, value);

  return pv_emit_binary (self, op, &scalar, x);
}

PvOperand
pv_emit_comparison (PvProgram *self, PvScalarOp op, const PvOperand *a, const PvOperand *b)
{
  PvOperand holds = pv_emit_binary (self, op, a, b);

  return pv_emit_cast (self, &holds, PV_DTYPE_BOOL);
}

PvOperand
pv_emit_select (PvProgram *self, const PvOperand *condition, const PvOperand *a, const PvOperand *b)
{
  PvPrimitive select = { .kind = PV_PRIMITIVE_SELECT };
  PvOperand in[] = { *a, *b, *condition };
  PvShape shape;

  pv_shape_broadcast (&a->shape, &b->shape, &shape);
  pv_shape_broadcast (&shape, &condition->shape, &shape);
  for (guint i = 0; i < G_N_ELEMENTS (in) && pv_shape_count (&shape) > 0; i++)
    select.select.broadcasts[i] = broadcast_over (self, &in[i], &shape);
  return pv_emit_ternary (self, select, &shape, &in[0], &in[1], &in[2]);
}

static PvOperand
cast_directly (PvProgram *self, const PvOperand *x, PvDType dtype)
{
  return pv_emit_primitive (self, (PvPrimitive){ .kind = PV_PRIMITIVE_CAST, .cast = dtype }, dtype, &x->shape,
                            x, NULL);
}

PvOperand
pv_emit_cast (PvProgram *self, const PvOperand *x, PvDType dtype)
{
  PvOperand wide;

  g_return_val_if_fail (x != NULL, PV_NO_OPERAND);

  if (x->dtype == dtype)
    return *x;
  if (pv_is_direct_cast (x->dtype, dtype))
    return cast_directly (self, x, dtype);
  wide = cast_directly (self, x, pv_dtype_widen (x->dtype));
  return cast_directly (self, &wide, dtype);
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

/* Adds up in 64 bits and then rounds towards zero, once, as TensorFlow does. */
static PvOperand
emit_integer_mean (PvProgram *self, const PvOperand *x, guint axes)
{
  PvOperand sum = pv_emit_cast (self, x, PV_DTYPE_INT64);
  gint64 n_terms;

  sum = pv_emit_reduce (self, PV_REDUCER_SUM, &sum, axes);
  n_terms = pv_shape_count (&x->shape) / MAX (pv_shape_count (&sum.shape), 1);
  sum = pv_emit_by_scalar (self, PV_SCALAR_DIV, &sum, (double) MAX (n_terms, 1));
  return pv_emit_cast (self, &sum, x->dtype);
}

PvOperand
pv_emit_reduce (PvProgram *self, PvReducer reducer, const PvOperand *x, guint axes)
{
  PvOperand out = *x;

  g_return_val_if_fail (axes >> x->shape.rank == 0, PV_NO_OPERAND);

  if (reducer == PV_REDUCER_MEAN && !pv_dtype_is_float (x->dtype))
    return emit_integer_mean (self, x, axes);

  for (int first = 0, end = 0; first < x->shape.rank; first = ++end)
    {
      while (axes >> end & 1)
        end++;
      if (end > first)
        out = reduce_range (self, reducer, &out, first, end);
    }
  return out;
}

PvOperand
pv_emit_scan (PvProgram *self, PvScan scan, const PvOperand *x, int axis)
{
  g_return_val_if_fail (axis >= 0 && axis < x->shape.rank, PV_NO_OPERAND);

  scan.reduce.outer = pv_shape_count_range (&x->shape, 0, axis);
  scan.reduce.length = x->shape.dim[axis];
  scan.reduce.inner = pv_shape_count_range (&x->shape, axis + 1, x->shape.rank);
  return pv_emit_primitive (self, (PvPrimitive){ .kind = PV_PRIMITIVE_SCAN, .scan = scan }, x->dtype,
                            &x->shape, x, NULL);
}

static int
count_fraction_bits (PvDType dtype)
{
  if (dtype == PV_DTYPE_FLOAT16)
    return 10;
  if (dtype == PV_DTYPE_BFLOAT16)
    return 7;
  return dtype == PV_DTYPE_FLOAT32 ? FLT_MANT_DIG - 1 : DBL_MANT_DIG - 1;
}

PvOperand
pv_emit_random (PvProgram *self, PvDistribution distribution, PvDType dtype, const PvShape *shape,
                const PvOperand *state)
{
  PvPrimitive random = { .kind = PV_PRIMITIVE_RANDOM,
                         .random = { .distribution = distribution, .n_bits = count_fraction_bits (dtype) } };

  return pv_emit_primitive (self, random, pv_dtype_widen (dtype), shape, state, NULL);
}
