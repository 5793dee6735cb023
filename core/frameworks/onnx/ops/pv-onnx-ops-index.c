/* Ops that read or write the elements that a tensor of indices picks. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

static gboolean
infer_gather_nd (const PvOpContext *context, GError **error)
{
  pv_infer_gathered_slices (context,
                            (int) CLAMP (pv_node_get_int (context->node, "batch_dims", 0), 0, PV_MAX_RANK));
  return TRUE;
}

static gboolean
refuse_indices (const PvLowering *self, GError **error)
{
  return pv_op_context_fail (&self->context, error,
                             _ ("indices of shape %s do not suit a tensor of shape %s"),
                             PV_SHAPE_TEXT (&self->in[1].shape), PV_SHAPE_TEXT (&self->in[0].shape));
}

/* Sets @positions to those in the flat first input of the elements that the second picks along an axis. */
static gboolean
locate_elements (const PvLowering *self, PvOperand *positions, GError **error)
{
  PvProgram *program = self->program;
  const PvShape *shape = &self->in[0].shape;
  const PvShape *picked = &self->in[1].shape;
  PvStrides strides = pv_strides_dense (shape);
  int named;

  if (!pv_onnx_read_axis (&self->context, 0, &named, error))
    return FALSE;
  if (picked->rank != shape->rank || pv_operand_is_empty (&self->in[0]))
    return refuse_indices (self, error);

  *positions = pv_emit_from_end (program, &self->in[1], shape->dim[named]);
  *positions = pv_emit_checked_indices (program, positions, shape->dim[named]);
  *positions = pv_emit_by_scalar (program, PV_SCALAR_MUL, positions, (double) strides.stride[named]);
  for (int axis = 0; axis < shape->rank; axis++)
    {
      PvOperand offsets;

      if (axis == named)
        continue;
      if (picked->dim[axis] > shape->dim[axis])
        return refuse_indices (self, error);
      offsets = pv_emit_count (program, picked->dim[axis]);
      offsets = pv_emit_by_scalar (program, PV_SCALAR_MUL, &offsets, (double) strides.stride[axis]);
      offsets = pv_operand_along (&offsets, axis, shape->rank);
      *positions = pv_emit_binary (program, PV_SCALAR_ADD, positions, &offsets);
    }
  return TRUE;
}

static PvOperand
flatten (const PvOperand *x)
{
  return pv_operand_reshape (x, &PV_SHAPE (pv_shape_count (&x->shape)));
}

static gboolean
lower_gather_elements (const PvLowering *self, GError **error)
{
  PvOperand flat = flatten (&self->in[0]);
  PvOperand positions;

  if (!locate_elements (self, &positions, error))
    return FALSE;
  self->out[0] = pv_emit_gather (self->program, &flat, &positions, 0, 0);
  return TRUE;
}

/* Sets @slices to the first input as [batch, slices, inner], and @positions to the [batch, picked] of them
 * that the rows of the second name. */
static gboolean
locate_slices (const PvLowering *self, PvOperand *slices, PvOperand *positions, GError **error)
{
  const PvShape *shape = &self->in[0].shape;
  const PvShape *rows = &self->in[1].shape;
  gint64 n_shared = pv_node_get_int (self->context.node, "batch_dims", 0);
  PvShape indexed = PV_SHAPE_SCALAR;
  PvOperand coordinates, lengths, shifts;
  gint64 batch;
  int end;

  if (n_shared < 0 || n_shared >= rows->rank || pv_shape_get_dim (rows, -1) > shape->rank - n_shared
      || pv_operand_is_empty (&self->in[0]))
    return refuse_indices (self, error);
  batch = pv_shape_count_range (shape, 0, (int) n_shared);
  if (batch != pv_shape_count_range (rows, 0, (int) n_shared))
    return refuse_indices (self, error);

  end = (int) (n_shared + pv_shape_get_dim (rows, -1));
  pv_shape_append (&indexed, shape, (int) n_shared, end);
  *slices = pv_operand_reshape (&self->in[0], &PV_SHAPE (batch, pv_shape_count (&indexed),
                                                         pv_shape_count_range (shape, end, shape->rank)));

  coordinates = pv_emit_cast (self->program, &self->in[1], PV_DTYPE_INT64);
  coordinates.shape =
      PV_SHAPE (batch, pv_shape_count_range (rows, (int) n_shared, rows->rank - 1), indexed.rank);
  lengths = pv_emit_integers (self->program, PV_DTYPE_INT64, &PV_SHAPE (indexed.rank), indexed.dim);
  shifts = pv_emit_by_scalar (self->program, PV_SCALAR_LESS, &coordinates, 0);
  shifts = pv_emit_binary (self->program, PV_SCALAR_MUL, &shifts, &lengths);
  coordinates = pv_emit_binary (self->program, PV_SCALAR_ADD, &shifts, &coordinates);
  *positions = pv_emit_positions (self->program, &coordinates, &indexed);
  return TRUE;
}

static gboolean
lower_gather_nd (const PvLowering *self, GError **error)
{
  PvOperand slices;
  PvOperand positions;

  if (!locate_slices (self, &slices, &positions, error))
    return FALSE;
  self->out[0] = pv_emit_gather (self->program, &slices, &positions, 1, 1);
  if (pv_shape_count (&self->out[0].shape) != pv_shape_count (&self->context.out[0].shape))
    return refuse_indices (self, error);
  self->out[0].shape = self->context.out[0].shape;
  return TRUE;
}

/* Applies the third input to the @slices at the @positions along @axis. The axes before that are the batch.
 */
static gboolean
give_scattered (const PvLowering *self, const PvOperand *slices, const PvOperand *positions, int axis,
                GError **error)
{
  static const char *const reductions[] = { "none", "add", "mul", "max", "min", NULL };
  static const PvScalarOp ops[] = { PV_SCALAR_REPLACE, PV_SCALAR_ADD, PV_SCALAR_MUL, PV_SCALAR_MAX,
                                    PV_SCALAR_MIN };
  gint64 n_updates = pv_shape_count (&positions->shape)
                     * pv_shape_count_range (&slices->shape, axis + 1, slices->shape.rank);
  int reduction;

  if (!pv_onnx_read_choice (&self->context, "reduction", reductions, &reduction, error)
      || !pv_onnx_check_count (self, 2, "updates", n_updates, error))
    return FALSE;
  self->out[0] = pv_emit_scatter (self->program, (PvScatter){ .op = ops[reduction] }, slices, positions,
                                  &self->in[2], axis, axis);
  self->out[0].shape = self->in[0].shape;
  return TRUE;
}

static gboolean
lower_scatter_elements (const PvLowering *self, GError **error)
{
  PvOperand flat = flatten (&self->in[0]);
  PvOperand positions;

  return locate_elements (self, &positions, error) && give_scattered (self, &flat, &positions, 0, error);
}

static gboolean
lower_scatter_nd (const PvLowering *self, GError **error)
{
  PvOperand slices;
  PvOperand positions;

  return locate_slices (self, &slices, &positions, error)
         && give_scattered (self, &slices, &positions, 1, error);
}

/* Each sample of the batch writes its update into the cache from a place of its own on. */
static gboolean
lower_cache_update (const PvLowering *self, GError **error)
{
  static const char *const modes[] = { "linear", "circular", NULL };
  PvShape update = self->in[0].shape;
  PvOperand starts, places;
  int is_circular;
  int axis;

  if (!pv_onnx_read_axis (&self->context, -2, &axis, error)
      || !pv_onnx_read_choice (&self->context, "mode", modes, &is_circular, error))
    return FALSE;
  if (axis == 0)
    return pv_op_context_fail (&self->context, error, _ ("its axis must not be that of the batch"));
  update.dim[axis] = pv_onnx_get_dim (&self->context, 1, axis);
  if (!pv_lowering_check_shape (self, 1, "update", &update, error)
      || !pv_onnx_check_count (self, 2, "write_indices", update.dim[0], error))
    return FALSE;

  starts = pv_lowering_find_input (self, 2)
               ? pv_emit_cast (self->program, &self->in[2], PV_DTYPE_INT64)
               : pv_emit_filled (self->program, PV_DTYPE_INT64, &PV_SHAPE (update.dim[0]), 0);
  starts = pv_operand_along (&starts, 0, 2);
  places = pv_emit_count (self->program, update.dim[axis]);
  places = pv_emit_binary (self->program, PV_SCALAR_ADD, &starts, &places);
  if (is_circular)
    places =
        pv_emit_by_scalar (self->program, PV_SCALAR_FLOOR_MOD, &places, (double) self->in[0].shape.dim[axis]);
  self->out[0] = pv_emit_scatter (self->program, (PvScatter){ .op = PV_SCALAR_REPLACE }, &self->in[0],
                                  &places, &self->in[1], axis, 1);
  return TRUE;
}

static gboolean
lower_triangle (const PvLowering *self, GError **error)
{
  gint64 diagonal = 0;

  if (!pv_lowering_check_least_rank (self, 2, error))
    return FALSE;
  if (pv_lowering_find_input (self, 1)
      && !pv_op_context_read_scalar (&self->context, 1, "k", &diagonal, error))
    return FALSE;

  if (pv_node_get_int (self->context.node, "upper", 1))
    self->out[0] = pv_emit_band (self->program, &self->in[0], diagonal, G_MAXINT64);
  else
    self->out[0] = pv_emit_band (self->program, &self->in[0], -G_MAXINT64, diagonal);
  return TRUE;
}

static gboolean
lower_reverse_sequences (const PvLowering *self, GError **error)
{
  int batch_axis = pv_node_get_int (self->context.node, "batch_axis", 1) != 0;

  if (!pv_lowering_check_least_rank (self, 2, error)
      || !pv_lowering_check_shape (self, 1, "sequence_lens", &PV_SHAPE (self->in[0].shape.dim[batch_axis]),
                                   error))
    return FALSE;
  self->out[0] =
      pv_emit_reverse_sequences (self->program, &self->in[0], &self->in[1], batch_axis, 1 - batch_axis);
  return TRUE;
}

const PvOp pv_onnx_index_ops[] = {
  { .name = "GatherElements",
    .infer = pv_infer_like,
    .cost = &pv_cost_pick,
    .lower = lower_gather_elements,
    .dtypes = PV_ANY_MOVABLE,
    .input = 1 },
  { .name = "GatherND com.microsoft.GatherND",
    .infer = infer_gather_nd,
    .cost = &pv_cost_pick,
    .lower = lower_gather_nd,
    .dtypes = PV_ANY_MOVABLE },
  { .name = "Scatter ScatterElements",
    .infer = pv_infer_same,
    .lower = lower_scatter_elements,
    .dtypes = PV_NUMBERS },
  { .name = "ScatterND", .infer = pv_infer_same, .lower = lower_scatter_nd, .dtypes = PV_NUMBERS },
  { .name = "TensorScatter", .infer = pv_infer_same, .lower = lower_cache_update, .dtypes = PV_NUMBERS },
  { .name = "Trilu com.microsoft.Trilu",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_triangle,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) },
  { .name = "ReverseSequence",
    .infer = pv_infer_same,
    .lower = lower_reverse_sequences,
    .dtypes = PV_ANY_MOVABLE },
  { 0 },
};
