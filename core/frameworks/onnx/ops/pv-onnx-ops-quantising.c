/* Tensors of small integers that stand for real numbers, and their products. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* A float32 holds every integer up to 2^24, and so a sum of this many products of two differences of bytes.
 */
#define LONGEST_EXACT_SUM 256

#define SMALL_INTEGERS (PV_ONNX_BYTES | PV_DTYPE_BIT (PV_DTYPE_INT16) | PV_DTYPE_BIT (PV_DTYPE_UINT16))

/* An operand of the quantised ops is followed by these. */
enum
{
  SCALE = 1,
  ZERO_POINT,
};

/* Sets @spread to the scales or zero points in an @input as float32, shaped to broadcast over the first
 * input. There is one for all, or for each slice along an axis, or for each block of those. */
static gboolean
spread_over_first (const PvLowering *self, guint input, const char *what, PvOperand *spread, GError **error)
{
  gint64 block_size = pv_onnx_get_size (&self->context, "block_size");
  PvShape shape = self->context.in[0]->shape;
  PvOperand blocks;
  int axis;

  *spread = pv_lowering_find_input (self, input)
                ? pv_emit_cast (self->program, &self->in[input], PV_DTYPE_FLOAT32)
                : pv_emit_scalar (self->program, PV_DTYPE_FLOAT32, 0);
  if (pv_shape_count (&spread->shape) == 1)
    {
      spread->shape = PV_SHAPE_SCALAR;
      return TRUE;
    }

  if (!pv_onnx_read_axis (&self->context, 1, &axis, error))
    return FALSE;
  if (block_size < 1)
    {
      *spread = pv_operand_along (spread, pv_lowering_locate_axis (self, axis), shape.rank);
      return pv_onnx_check_count (self, input, what, shape.dim[axis], error);
    }

  blocks = pv_emit_count (self->program, shape.dim[axis]);
  blocks = pv_emit_by_scalar (self->program, PV_SCALAR_DIV, &blocks, (double) block_size);
  shape.dim[axis] = (shape.dim[axis] + block_size - 1) / block_size;
  if (!pv_lowering_check_shape (self, input, what, &shape, error))
    return FALSE;
  *spread = pv_emit_gather (self->program, spread, &blocks, axis, 0);
  if (*self->layout == PV_LAYOUT_CHANNELS_LAST)
    *spread = pv_emit_move_axis (self->program, spread, PV_CHANNEL_AXIS, shape.rank - 1);
  return TRUE;
}

PvOperand
pv_onnx_round_to_type (PvProgram *program, const PvOperand *x, const PvOperand *zero, PvDType dtype)
{
  double n_values = ldexp (1, CHAR_BIT * (int) pv_dtype_get_size (dtype));
  double lowest = dtype == PV_DTYPE_UINT8 || dtype == PV_DTYPE_UINT16 ? 0 : -n_values / 2;
  PvOperand y = pv_emit_unary (program, PV_SCALAR_RINT, x);

  y = pv_emit_binary (program, PV_SCALAR_ADD, &y, zero);
  y = pv_emit_by_scalar (program, PV_SCALAR_MAX, &y, lowest);
  return pv_emit_by_scalar (program, PV_SCALAR_MIN, &y, lowest + n_values - 1);
}

static gboolean
lower_quantise (const PvLowering *self, GError **error)
{
  PvOperand x = pv_emit_cast (self->program, &self->in[0], PV_DTYPE_FLOAT32);
  PvOperand scale;
  PvOperand zero;

  if (!spread_over_first (self, SCALE, "y_scale", &scale, error)
      || !spread_over_first (self, ZERO_POINT, "y_zero_point", &zero, error))
    return FALSE;
  x = pv_emit_binary (self->program, PV_SCALAR_DIV, &x, &scale);
  self->out[0] = pv_onnx_round_to_type (self->program, &x, &zero, self->context.out[0].dtype);
  return TRUE;
}

static gboolean
lower_dequantise (const PvLowering *self, GError **error)
{
  PvOperand x = pv_emit_cast (self->program, &self->in[0], PV_DTYPE_FLOAT32);
  PvOperand scale;
  PvOperand zero;

  if (!spread_over_first (self, SCALE, "x_scale", &scale, error)
      || !spread_over_first (self, ZERO_POINT, "x_zero_point", &zero, error))
    return FALSE;
  x = pv_emit_binary (self->program, PV_SCALAR_SUB, &x, &zero);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &x, &scale);
  return TRUE;
}

/* The range always has 0 in it. If it has nothing else, the scale is 1. */
void
pv_onnx_quantise_dynamically (PvProgram *program, const PvOperand *x, PvOperand *quantised, PvOperand *scale,
                              PvOperand *zero)
{
  guint all_axes = pv_onnx_list_axes_from (0, x->shape.rank);
  PvOperand low = pv_emit_reduce (program, PV_REDUCER_MIN, x, all_axes);
  PvOperand high = pv_emit_reduce (program, PV_REDUCER_MAX, x, all_axes);
  PvOperand nothing = pv_emit_scalar (program, x->dtype, 0);
  PvOperand is_flat;

  low.shape = PV_SHAPE_SCALAR;
  high.shape = PV_SHAPE_SCALAR;
  low = pv_emit_by_scalar (program, PV_SCALAR_MIN, &low, 0);
  high = pv_emit_unary (program, PV_SCALAR_RELU, &high);
  *scale = pv_emit_binary (program, PV_SCALAR_SUB, &high, &low);
  *scale = pv_emit_by_scalar (program, PV_SCALAR_DIV, scale, G_MAXUINT8);
  is_flat = pv_emit_by_scalar (program, PV_SCALAR_EQUAL, scale, 0);
  *scale = pv_emit_binary (program, PV_SCALAR_ADD, &is_flat, scale);

  *zero = pv_emit_binary (program, PV_SCALAR_DIV, &low, scale);
  *zero = pv_emit_unary (program, PV_SCALAR_NEG, zero);
  *zero = pv_onnx_round_to_type (program, zero, &nothing, PV_DTYPE_UINT8);
  *quantised = pv_emit_binary (program, PV_SCALAR_DIV, x, scale);
  *quantised = pv_onnx_round_to_type (program, quantised, zero, PV_DTYPE_UINT8);
}

/* The result, and then its scale and its zero point. */
static gboolean
infer_quantised_dynamically (const PvOpContext *context, GError **error)
{
  pv_infer_scalars (context, error);
  return pv_infer_same (context, error);
}

static gboolean
lower_quantise_dynamically (const PvLowering *self, GError **error)
{
  PvOperand x = pv_emit_cast (self->program, &self->in[0], PV_DTYPE_FLOAT32);
  PvOperand scale;
  PvOperand zero;

  pv_onnx_quantise_dynamically (self->program, &x, &self->out[0], &scale, &zero);
  pv_lowering_give (self, SCALE, &scale);
  pv_lowering_give (self, ZERO_POINT, &zero);
  return TRUE;
}

/* Every device multiplies floats far faster than integers. So the sums are cut into stretches that floats
 * hold. */
PvOperand
pv_onnx_multiply_exactly (PvProgram *program, const PvOperand *a, const PvOperand *b)
{
  gint64 depth = pv_shape_get_dim (&a->shape, -1);
  PvOperand sum = PV_NO_OPERAND;

  for (gint64 start = 0; start == 0 || start < depth; start += LONGEST_EXACT_SUM)
    {
      gint64 length = MIN (depth - start, LONGEST_EXACT_SUM);
      PvOperand columns = pv_emit_slices (program, a, a->shape.rank - 1, start, length);
      PvOperand rows = pv_emit_slices (program, b, b->shape.rank - 2, start, length);
      PvOperand part = pv_emit_product (program, &columns, FALSE, &rows, FALSE);

      part = pv_emit_cast (program, &part, PV_DTYPE_INT32);
      sum = start == 0 ? part : pv_emit_binary (program, PV_SCALAR_ADD, &sum, &part);
    }
  return sum;
}

/* Sets @figures to an optional @input as float32, or to 0 if it is left out. It has a number for all of a
 * tensor of @shape, for each of its columns or, with @is_by_row, for each of its rows. */
static gboolean
read_figures (const PvLowering *self, guint input, const PvShape *shape, gboolean is_by_row,
              PvOperand *figures, GError **error)
{
  PvShape joined;

  *figures = pv_lowering_find_input (self, input)
                 ? pv_emit_cast (self->program, &self->in[input], PV_DTYPE_FLOAT32)
                 : pv_emit_scalar (self->program, PV_DTYPE_FLOAT32, 0);
  if (pv_shape_count (&figures->shape) == 1)
    figures->shape = PV_SHAPE_SCALAR;
  else if (is_by_row && figures->shape.rank == 1)
    *figures = pv_operand_along (figures, 0, 2);

  if (pv_shape_broadcast (&figures->shape, shape, &joined) && pv_shape_equal (&joined, shape))
    return TRUE;
  return pv_op_context_fail (&self->context, error,
                             _ ("its input %u, of shape %s, does not suit a matrix of shape %s"), input,
                             PV_SHAPE_TEXT (&self->in[input].shape), PV_SHAPE_TEXT (shape));
}

/* Sets @factor to the first or the second factor as floats, less the zero points in @zero_input. */
static gboolean
centre_factor (const PvLowering *self, gboolean is_first, guint zero_input, PvOperand *factor, GError **error)
{
  PvOperand zero;

  *factor = pv_emit_cast (self->program, &self->in[is_first ? 0 : self->context.op->input], PV_DTYPE_FLOAT32);
  if (factor->shape.rank == 1)
    pv_shape_insert (&factor->shape, is_first ? 0 : 1, 1);
  if (!read_figures (self, zero_input, &factor->shape, is_first, &zero, error))
    return FALSE;
  *factor = pv_emit_binary (self->program, PV_SCALAR_SUB, factor, &zero);
  return TRUE;
}

/* Makes the exact product the first output. The arguments are the inputs with the zero points. */
static gboolean
give_product (const PvLowering *self, guint zero_of_a, guint zero_of_b, GError **error)
{
  PvOperand a;
  PvOperand b;

  if (!centre_factor (self, TRUE, zero_of_a, &a, error) || !centre_factor (self, FALSE, zero_of_b, &b, error))
    return FALSE;
  self->out[0] = pv_onnx_multiply_exactly (self->program, &a, &b);
  self->out[0].shape = self->context.out[0].shape;
  return TRUE;
}

/* Applies @op to the first output and the scales in an @input. */
static gboolean
rescale (const PvLowering *self, PvScalarOp op, guint input, gboolean is_by_row, GError **error)
{
  PvOperand scale;

  if (!read_figures (self, input, &self->out[0].shape, is_by_row, &scale, error))
    return FALSE;
  self->out[0] = pv_emit_cast (self->program, &self->out[0], PV_DTYPE_FLOAT32);
  self->out[0] = pv_emit_binary (self->program, op, &self->out[0], &scale);
  return TRUE;
}

static gboolean
lower_integer_product (const PvLowering *self, GError **error)
{
  return give_product (self, 2, 3, error);
}

/* Both factors and the result each have a scale and a zero point. */
static gboolean
lower_linear_product (const PvLowering *self, GError **error)
{
  guint b = self->context.op->input;
  guint result = b + ZERO_POINT;
  PvOperand zero;

  if (!give_product (self, ZERO_POINT, b + ZERO_POINT, error)
      || !rescale (self, PV_SCALAR_MUL, SCALE, TRUE, error)
      || !rescale (self, PV_SCALAR_MUL, b + SCALE, FALSE, error)
      || !rescale (self, PV_SCALAR_DIV, result + SCALE, TRUE, error)
      || !read_figures (self, result + ZERO_POINT, &self->out[0].shape, TRUE, &zero, error))
    return FALSE;
  self->out[0] = pv_onnx_round_to_type (self->program, &self->out[0], &zero, self->context.out[0].dtype);
  return TRUE;
}

static gboolean
add_bias (const PvLowering *self, guint input, GError **error)
{
  if (!pv_lowering_check_broadcast (self, input, "bias", &self->out[0].shape, error))
    return FALSE;
  self->out[0] = pv_onnx_add_input (self, &self->out[0], input);
  return TRUE;
}

/* The inputs are two factors, two scales, two zero points and a bias. */
static gboolean
lower_product_to_float (const PvLowering *self, GError **error)
{
  return give_product (self, 4, 5, error) && rescale (self, PV_SCALAR_MUL, 2, TRUE, error)
         && rescale (self, PV_SCALAR_MUL, 3, FALSE, error) && add_bias (self, 6, error);
}

/* The first factor is real. The second has a scale and a zero point, and a bias follows. */
static gboolean
lower_dynamic_product (const PvLowering *self, GError **error)
{
  PvOperand a = pv_emit_cast (self->program, &self->in[0], PV_DTYPE_FLOAT32);
  PvOperand b, scale, zero;

  if (!centre_factor (self, FALSE, 1 + ZERO_POINT, &b, error))
    return FALSE;
  if (a.shape.rank == 1)
    pv_shape_insert (&a.shape, 0, 1);

  pv_onnx_quantise_dynamically (self->program, &a, &a, &scale, &zero);
  a = pv_emit_binary (self->program, PV_SCALAR_SUB, &a, &zero);
  self->out[0] = pv_onnx_multiply_exactly (self->program, &a, &b);
  self->out[0].shape = self->context.out[0].shape;
  if (!rescale (self, PV_SCALAR_MUL, 1 + SCALE, FALSE, error))
    return FALSE;
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &self->out[0], &scale);
  return add_bias (self, 4, error);
}

/* The weights are packed into bytes, so only an attribute has their width. */
static gboolean
infer_packed_product (const PvOpContext *context, GError **error)
{
  context->out[0].shape = pv_onnx_resize_last (context->in[0]->shape, pv_onnx_get_size (context, "N"));
  return TRUE;
}

/* The numbers of @n_bits in the @bytes, the low bits first, as a float32 matrix with @n_rows. */
static PvOperand
unpack (PvProgram *program, const PvOperand *bytes, gint64 n_bits, gint64 n_rows)
{
  PvOperand numbers = pv_emit_cast (program, bytes, PV_DTYPE_INT32);
  PvOperand shifts = pv_emit_count (program, CHAR_BIT / n_bits);

  shifts = pv_emit_by_scalar (program, PV_SCALAR_MUL, &shifts, (double) n_bits);
  shifts = pv_emit_cast (program, &shifts, PV_DTYPE_INT32);
  numbers = pv_operand_along (&numbers, 0, 2);
  numbers = pv_emit_binary (program, PV_SCALAR_SHIFT_RIGHT, &numbers, &shifts);
  numbers = pv_emit_by_scalar (program, PV_SCALAR_BIT_AND, &numbers, (1 << n_bits) - 1);
  numbers.shape = PV_SHAPE (n_rows, pv_shape_count (&numbers.shape) / n_rows);
  return pv_emit_cast (program, &numbers, PV_DTYPE_FLOAT32);
}

/* Sets @zeros to a column with the zero point of each of @n_blocks in each of @n_rows. */
static gboolean
read_block_zeros (const PvLowering *self, gint64 n_bits, gint64 n_rows, gint64 n_blocks, PvOperand *zeros,
                  GError **error)
{
  const PvOperand *given = pv_lowering_find_input (self, 1 + ZERO_POINT);
  gboolean is_packed = given && given->dtype == PV_DTYPE_UINT8;

  if (!pv_onnx_check_count (self, 1 + ZERO_POINT, "zero_points",
                            n_rows * (is_packed ? (n_blocks * n_bits + CHAR_BIT - 1) / CHAR_BIT : n_blocks),
                            error))
    return FALSE;

  if (is_packed)
    {
      *zeros = unpack (self->program, given, n_bits, n_rows);
      *zeros = pv_emit_slices (self->program, zeros, 1, 0, n_blocks);
    }
  else
    *zeros = given ? pv_emit_cast (self->program, given, PV_DTYPE_FLOAT32)
                   : pv_emit_scalar (self->program, PV_DTYPE_FLOAT32, 1 << (n_bits - 1));
  *zeros = pv_operand_along (zeros, 0, 2);
  return TRUE;
}

/* Each column of the weights is cut into blocks that have a scale each. They are made real once, in the
 * set-up. */
static gboolean
lower_packed_product (const PvLowering *self, GError **error)
{
  gint64 n_bits = pv_node_get_int (self->context.node, "bits", 4);
  gint64 block_size = pv_onnx_get_size (&self->context, "block_size");
  gint64 width = pv_onnx_get_size (&self->context, "N");
  gint64 depth = pv_onnx_get_dim (&self->context, 0, -1);
  gint64 n_blocks = pv_onnx_divide (depth + block_size - 1, block_size);
  PvOperand a = pv_emit_cast (self->program, &self->in[0], PV_DTYPE_FLOAT32);
  PvOperand weights, scales, zeros;

  if (n_bits < 1 || CHAR_BIT % n_bits != 0 || n_blocks < 1 || block_size % CHAR_BIT != 0
      || pv_lowering_find_input (self, 4))
    return pv_op_context_refuse (&self->context, error,
                                 _ ("Placeviz does not know how its weights are packed"));
  if (!pv_onnx_check_count (self, 1, "B", pv_dim_multiply (width, n_blocks * block_size * n_bits / CHAR_BIT),
                            error)
      || !pv_onnx_check_count (self, 1 + SCALE, "scales", width * n_blocks, error)
      || !read_block_zeros (self, n_bits, width, n_blocks, &zeros, error))
    return FALSE;

  scales = pv_emit_cast (self->program, &self->in[1 + SCALE], PV_DTYPE_FLOAT32);
  scales = pv_operand_along (&scales, 0, 2);
  weights = unpack (self->program, &self->in[1], n_bits, width * n_blocks);
  weights = pv_emit_binary (self->program, PV_SCALAR_SUB, &weights, &zeros);
  weights = pv_emit_binary (self->program, PV_SCALAR_MUL, &weights, &scales);
  weights.shape = PV_SHAPE (width, n_blocks * block_size);
  weights = pv_emit_slices (self->program, &weights, 1, 0, depth);

  a.shape = PV_SHAPE (pv_shape_count (&a.shape) / depth, depth);
  self->out[0] = pv_emit_product (self->program, &a, FALSE, &weights, TRUE);
  self->out[0].shape = self->context.out[0].shape;
  return add_bias (self, 5, error);
}

/* Each operand is followed by its scale and its zero point. */
static gboolean
infer_quantised_binary (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *operands[] = { context->in[0], context->in[3] };
  PvOpContext plain = *context;

  plain.in = operands;
  plain.n_in = G_N_ELEMENTS (operands);
  return pv_infer_broadcast (&plain, error);
}

const PvOp pv_onnx_quantising_ops[] = {
  { .name = "QuantizeLinear com.microsoft.QuantizeLinear",
    .infer = pv_infer_same,
    .cost = &pv_cost_division,
    .lower = lower_quantise,
    .dtypes = PV_NUMBERS | SMALL_INTEGERS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "DequantizeLinear com.microsoft.DequantizeLinear",
    .infer = pv_infer_same,
    .cost = &pv_cost_division,
    .lower = lower_dequantise,
    .dtypes = PV_NUMBERS | SMALL_INTEGERS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "DynamicQuantizeLinear",
    .infer = infer_quantised_dynamically,
    .cost = &pv_onnx_cost_norm,
    .lower = lower_quantise_dynamically,
    .dtypes = PV_FLOATS | PV_ONNX_BYTES,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "MatMulInteger",
    .infer = pv_onnx_infer_product,
    .cost = &pv_onnx_cost_product,
    .lower = lower_integer_product,
    .dtypes = PV_INTEGERS | PV_ONNX_BYTES,
    .input = 1 },
  { .name = "QLinearMatMul",
    .infer = pv_onnx_infer_product,
    .cost = &pv_onnx_cost_product,
    .lower = lower_linear_product,
    .dtypes = PV_FLOATS | PV_ONNX_BYTES,
    .input = 3 },
  { .name = "com.microsoft.MatMulIntegerToFloat",
    .infer = pv_onnx_infer_product,
    .cost = &pv_onnx_cost_product,
    .lower = lower_product_to_float,
    .dtypes = PV_FLOATS | PV_ONNX_BYTES,
    .input = 1 },
  { .name = "com.microsoft.DynamicQuantizeMatMul",
    .infer = pv_onnx_infer_product,
    .cost = &pv_onnx_cost_product,
    .lower = lower_dynamic_product,
    .dtypes = PV_FLOATS | PV_ONNX_BYTES,
    .input = 1 },
  { .name = "com.microsoft.MatMulNBits",
    .infer = infer_packed_product,
    .cost = &pv_onnx_cost_product,
    .lower = lower_packed_product,
    .dtypes = PV_NUMBERS | PV_ONNX_BYTES },
  { .name = "com.microsoft.MatMulBnb4", .infer = infer_packed_product, .cost = &pv_onnx_cost_product },
  { .name = "com.microsoft.MatMulInteger16",
    .infer = pv_onnx_infer_product,
    .cost = &pv_onnx_cost_product,
    .input = 1 },
  { .name = "com.microsoft.QGemm",
    .infer = pv_onnx_infer_product,
    .cost = &pv_onnx_cost_product,
    .input = 3 },
  { .name = "com.microsoft.QLinearAdd com.microsoft.QLinearMul",
    .infer = infer_quantised_binary,
    .cost = &pv_cost_division },
  { .name = "com.microsoft.QLinearLeakyRelu com.microsoft.QLinearSigmoid",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise },
  { 0 },
};
