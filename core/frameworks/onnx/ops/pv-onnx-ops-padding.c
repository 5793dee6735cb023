/* Ops that add margins to a tensor, or cut them off. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* What is added on either side of each axis; NAN where that is not known. A margin that is negative cuts. */
typedef struct
{
  double before[PV_MAX_RANK];
  double after[PV_MAX_RANK];
} Margins;

/* All the paddings before come first. The rank and the axes are known. */
static gboolean
read_margins (const PvOpContext *context, Margins *margins, GError **error)
{
  PvTensorInfo pads =
      pv_onnx_read_list (context, pv_node_get_attr (context->node, "pads") ? "pads" : "paddings", 1);
  PvTensorInfo axes = pv_onnx_read_list (context, "axes", 3);
  int rank = context->in[0]->shape.rank;
  gint64 n_axes = axes.shape.dim[0] != 0 ? axes.shape.dim[0] : rank;

  *margins = (Margins){ 0 };
  for (int i = 0, axis; i < n_axes; i++)
    {
      if (!pv_op_context_find_axis (context, pv_onnx_get_item_or (&axes, i, i), rank, &axis, error))
        return FALSE;
      margins->before[axis] = pv_onnx_get_number (&pads, i);
      margins->after[axis] = pv_onnx_get_number (&pads, n_axes + i);
    }
  return TRUE;
}

static gboolean
infer_pad (const PvOpContext *context, GError **error)
{
  PvTensorInfo axes = pv_onnx_read_list (context, "axes", 3);
  PvShape shape = context->in[0]->shape;
  Margins margins;

  pv_shape_set_rank (&context->out[0].shape, shape.rank);
  if (shape.rank == PV_UNKNOWN || !pv_tensor_info_is_known (&axes))
    return TRUE;
  if (!read_margins (context, &margins, error))
    return FALSE;

  for (int axis = 0; axis < shape.rank; axis++)
    if (shape.dim[axis] != PV_UNKNOWN)
      shape.dim[axis] =
          pv_onnx_to_size ((double) shape.dim[axis] + margins.before[axis] + margins.after[axis]);
  context->out[0].shape = shape;
  return TRUE;
}

typedef enum
{
  PAD_CONSTANT,
  PAD_REFLECT,
  PAD_EDGE,
  PAD_WRAP,
} PadMode;

/* For each of @n_places along an axis of @length, the slice that it has. The first lies @before the axis. */
static PvOperand
emit_sources (PvProgram *program, PadMode mode, gint64 length, gint64 before, gint64 n_places)
{
  double last = (double) length - 1;
  PvOperand places = pv_emit_count (program, n_places);

  places = pv_emit_by_scalar (program, PV_SCALAR_SUB, &places, (double) before);
  if (mode == PAD_WRAP)
    return pv_emit_by_scalar (program, PV_SCALAR_FLOOR_MOD, &places, (double) length);
  if (mode == PAD_EDGE || length == 1)
    {
      places = pv_emit_unary (program, PV_SCALAR_RELU, &places);
      return pv_emit_by_scalar (program, PV_SCALAR_MIN, &places, last);
    }

  places = pv_emit_by_scalar (program, PV_SCALAR_FLOOR_MOD, &places, 2 * last);
  places = pv_emit_by_scalar (program, PV_SCALAR_SUB, &places, last);
  places = pv_emit_unary (program, PV_SCALAR_ABS, &places);
  return pv_emit_from_scalar (program, PV_SCALAR_SUB, last, &places);
}

/* Cuts what the negative @margins take from the first input, and sets @corner to where the rest goes. */
static PvOperand
crop (const PvLowering *self, const Margins *margins, gint64 *corner)
{
  PvShape shape = self->in[0].shape;
  gint64 start[PV_MAX_RANK];

  for (int written = 0; written < shape.rank; written++)
    {
      int axis = pv_lowering_locate_axis (self, written);
      double size = (double) shape.dim[axis];

      start[axis] = (gint64) CLAMP (-margins->before[written], 0, size);
      corner[axis] =
          (gint64) CLAMP (margins->before[written], 0, (double) self->context.out[0].shape.dim[written]);
      shape.dim[axis] =
          (gint64) CLAMP (size + margins->after[written], (double) start[axis], size) - start[axis];
    }
  return pv_emit_cut (self->program, &self->in[0], start, &shape);
}

/* Zeros are left to the emitter, which lets a convolution absorb them. */
static PvOperand
pad_with_constant (const PvLowering *self, const PvOperand *x, const gint64 *corner, const PvShape *shape)
{
  const PvOperand *given = pv_lowering_find_input (self, 2);
  double older = pv_onnx_get_real (&self->context, "value", 0);
  PvOperand filler;

  if (given && !pv_operand_is_empty (given) && pv_onnx_get_scalar (&self->context, 2) != 0)
    return pv_emit_pad (self->program, x, corner, shape, given);
  if (older == 0)
    return pv_emit_pad (self->program, x, corner, shape, NULL);
  filler = pv_emit_scalar (self->program, x->dtype, older);
  return pv_emit_pad (self->program, x, corner, shape, &filler);
}

static gboolean
pad_by_margins (const PvLowering *self, PadMode mode, const Margins *margins, GError **error)
{
  PvShape shape = pv_lowering_arrange_shape (self, &self->context.out[0].shape);
  gint64 corner[PV_MAX_RANK] = { 0 };
  PvOperand x = crop (self, margins, corner);

  if (mode == PAD_CONSTANT)
    x = pad_with_constant (self, &x, corner, &shape);
  else if (pv_operand_is_empty (&x))
    return pv_op_context_fail (&self->context, error, _ ("an empty tensor has nothing to pad with"));

  for (int axis = 0; axis < shape.rank; axis++)
    if (x.shape.dim[axis] != shape.dim[axis])
      {
        PvOperand sources =
            emit_sources (self->program, mode, x.shape.dim[axis], corner[axis], shape.dim[axis]);

        x = pv_emit_gather (self->program, &x, &sources, axis, 0);
      }
  self->out[0] = x;
  return TRUE;
}

static gboolean
lower_pad (const PvLowering *self, GError **error)
{
  static const char *const modes[] = {
    [PAD_CONSTANT] = "constant", [PAD_REFLECT] = "reflect", [PAD_EDGE] = "edge", [PAD_WRAP] = "wrap", NULL
  };
  Margins margins;
  int mode;

  return pv_onnx_read_choice (&self->context, "mode", modes, &mode, error)
         && read_margins (&self->context, &margins, error)
         && pad_by_margins (self, (PadMode) mode, &margins, error);
}

static gboolean
infer_centred (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;
  gint64 n_axes = pv_shape_count (&context->in[1]->shape);

  if (shape.rank == PV_UNKNOWN || n_axes == PV_UNKNOWN)
    return TRUE;

  for (guint i = 0; i < n_axes; i++)
    {
      int axis;

      if (!pv_op_context_find_axis (
              context, MAX (pv_onnx_node_get_int_at (context->node, "axes", i, i), PV_NO_VALUE + 1),
              shape.rank, &axis, error))
        return FALSE;
      shape.dim[axis] = pv_tensor_info_get_size (context->in[1], i);
    }
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
lower_centred (const PvLowering *self, GError **error)
{
  Margins margins;

  for (int axis = 0; axis < self->in[0].shape.rank; axis++)
    {
      double growth = (double) (self->context.out[0].shape.dim[axis] - self->in[0].shape.dim[axis]);

      margins.before[axis] = trunc (growth / 2);
      margins.after[axis] = growth - margins.before[axis];
    }
  return pad_by_margins (self, PAD_CONSTANT, &margins, error);
}

const PvOp pv_onnx_padding_ops[] = {
  { .name = "Pad",
    .infer = infer_pad,
    .lower = lower_pad,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) | PV_INPUT (3),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "CenterCropPad",
    .infer = infer_centred,
    .lower = lower_centred,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) },
  { 0 },
};
