/* Ops that join tensors, or take parts of one. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* Which elements a slice takes along each axis. */
typedef struct
{
  gint64 starts[PV_MAX_RANK];
  gint64 steps[PV_MAX_RANK];
} Slice;

/* An element's place in a tensor that is seen as [outer, axis, inner]. */
typedef struct
{
  gint64 outer;
  gint64 along;
  gint64 inner;
  gint64 n_inner;
} Place;

/* The axes from @first to before @end of @shape, which has elements, count as the middle one. */
static Place
find_place (const PvShape *shape, int first, int end, gint64 index)
{
  gint64 n_inner = pv_shape_count_range (shape, end, shape->rank);
  gint64 length = pv_shape_count_range (shape, first, end);

  return (Place){
    .outer = index / n_inner / length,
    .along = index / n_inner % length,
    .inner = index % n_inner,
    .n_inner = n_inner,
  };
}

static double
read_at (const PvTensorInfo *info, int axis, Place place)
{
  if (pv_shape_count (&info->shape) <= 0 || place.along < 0 || place.along >= info->shape.dim[axis])
    return NAN;
  return pv_onnx_get_number (info, (place.outer * info->shape.dim[axis] + place.along) * place.n_inner
                                       + place.inner);
}

static double
read_joined (const PvOpContext *context, gint64 index, gconstpointer data)
{
  int axis = *(const int *) data;
  Place place = find_place (&context->out[0].shape, axis, axis + 1, index);
  guint part = 0;

  while (place.along >= context->in[part]->shape.dim[axis])
    place.along -= context->in[part++]->shape.dim[axis];
  return read_at (context->in[part], axis, place);
}

static gboolean
infer_concat (const PvOpContext *context, GError **error)
{
  int axis;

  if (!pv_infer_joined (context, context->in, context->n_in, pv_onnx_get_axis (context, 1), error))
    return FALSE;
  if (pv_op_context_find_axis (context, pv_onnx_get_axis (context, 1), context->out[0].shape.rank, &axis,
                               NULL))
    pv_onnx_work_out (context, read_joined, &axis);
  return TRUE;
}

static gboolean
lower_concat (const PvLowering *self, GError **error)
{
  int axis;

  if (!pv_onnx_read_axis (&self->context, 1, &axis, error))
    return FALSE;
  self->out[0] =
      pv_emit_join (self->program, self->in, self->context.n_in, pv_lowering_locate_axis (self, axis));
  return TRUE;
}

/* From opset 18 on, an axis that cannot be shared evenly leaves the last part smaller. */
static void
cut_roughly (const PvOpContext *context, int axis)
{
  gint64 rest = context->in[0]->shape.dim[axis];
  gint64 size = rest / context->n_out + (rest % context->n_out != 0);

  for (guint i = 0; i < context->n_out; i++)
    {
      context->out[i].shape = context->in[0]->shape;
      context->out[i].shape.dim[axis] = MIN (size, rest);
      rest -= MIN (size, rest);
    }
}

typedef struct
{
  int axis;
  gint64 offset;
} Part;

static double
read_part (const PvOpContext *context, gint64 index, gconstpointer data)
{
  const Part *part = data;
  Place place = find_place (&context->out[0].shape, part->axis, part->axis + 1, index);

  place.along += part->offset;
  return read_at (context->in[0], part->axis, place);
}

static void
work_out_parts (const PvOpContext *context, int axis)
{
  Part part = { .axis = axis };
  PvOpContext of_part = *context;

  for (guint i = 0; i < context->n_out && part.offset != PV_UNKNOWN && context->in[0]->values; i++)
    {
      of_part.out = &context->out[i];
      pv_onnx_work_out (&of_part, read_part, &part);
      part.offset = pv_dim_add (part.offset, context->out[i].shape.dim[axis]);
    }
}

static gboolean
infer_split (const PvOpContext *context, GError **error)
{
  PvTensorInfo sizes = pv_onnx_read_list (context, "split", 1);
  const PvShape *whole = &context->in[0]->shape;
  int axis;

  if (!pv_op_context_find_axis (context, pv_onnx_get_axis (context, 0), whole->rank, &axis, error))
    return FALSE;
  if (axis == PV_UNKNOWN)
    return TRUE;

  if (pv_node_get_attr (context->node, "num_outputs") && whole->dim[axis] != PV_UNKNOWN)
    cut_roughly (context, axis);
  else if (!pv_infer_cut (context, whole, axis, sizes.shape.dim[0] != 0 ? &sizes : NULL, error))
    return FALSE;
  work_out_parts (context, axis);
  return TRUE;
}

static gboolean
lower_split (const PvLowering *self, GError **error)
{
  gint64 start = 0;
  int axis;

  if (!pv_onnx_read_axis (&self->context, 0, &axis, error))
    return FALSE;

  for (guint i = 0; i < self->context.n_out; i++)
    {
      gint64 length = self->context.out[i].shape.dim[axis];

      self->out[i] =
          pv_emit_slices (self->program, &self->in[0], pv_lowering_locate_axis (self, axis), start, length);
      start += length;
    }
  return TRUE;
}

/* The number of elements from @start to before @end, among @size. Sets @start to the first of them. */
static gint64
count_sliced (gint64 size, gint64 *start, gint64 end, gint64 step)
{
  gint64 last = step > 0 ? size : size - 1;
  gint64 span;

  if (size <= 0)
    return size;
  if (*start == PV_NO_VALUE || end == PV_NO_VALUE || step == PV_NO_VALUE)
    return PV_UNKNOWN;

  *start = CLAMP (*start < 0 ? *start + size : *start, 0, last);
  end = CLAMP (end < 0 ? end + size : end, step > 0 ? 0 : -1, last);
  span = step > 0 ? end - *start : *start - end;
  return span > 0 ? (span - 1) / ABS (step) + 1 : 0;
}

static double
read_sliced (const PvOpContext *context, gint64 index, gconstpointer data)
{
  const Slice *slice = data;
  const PvShape *whole = &context->in[0]->shape;
  gint64 source = 0;

  for (int axis = whole->rank; axis-- > 0; index /= context->out[0].shape.dim[axis])
    source += (slice->starts[axis] + index % context->out[0].shape.dim[axis] * slice->steps[axis])
              * pv_shape_count_range (whole, axis + 1, whole->rank);
  return pv_onnx_get_number (context->in[0], source);
}

/* Sets @slice, and the shape of the output, as far as they are known. */
static gboolean
describe_slice (const PvOpContext *context, Slice *slice, GError **error)
{
  PvTensorInfo starts = pv_onnx_read_list (context, "starts", 1);
  PvTensorInfo ends = pv_onnx_read_list (context, "ends", 2);
  PvTensorInfo axes = pv_onnx_read_list (context, "axes", 3);
  PvTensorInfo steps = pv_onnx_read_list (context, "steps", 4);
  const PvShape *whole = &context->in[0]->shape;
  PvShape shape = *whole;

  pv_shape_set_rank (&context->out[0].shape, whole->rank);
  if (starts.shape.dim[0] == PV_UNKNOWN || starts.shape.dim[0] > whole->rank
      || !pv_tensor_info_is_known (&axes))
    return TRUE;

  for (int axis = 0; axis < whole->rank; axis++)
    slice->steps[axis] = 1;
  for (int i = 0, axis; i < starts.shape.dim[0]; i++)
    {
      if (!pv_op_context_find_axis (context, pv_onnx_get_item_or (&axes, i, i), whole->rank, &axis, error))
        return FALSE;
      if (axis == PV_UNKNOWN || pv_onnx_get_item_or (&steps, i, 1) == 0)
        return pv_op_context_fail (context, error, _ ("each start needs an axis, and a step that is not 0"));
      slice->starts[axis] = pv_tensor_info_get_value (&starts, i);
      slice->steps[axis] = pv_onnx_get_item_or (&steps, i, 1);
      shape.dim[axis] = count_sliced (whole->dim[axis], &slice->starts[axis],
                                      pv_tensor_info_get_value (&ends, i), slice->steps[axis]);
    }
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
infer_slice (const PvOpContext *context, GError **error)
{
  Slice slice = { 0 };

  if (!describe_slice (context, &slice, error))
    return FALSE;
  pv_onnx_work_out (context, read_sliced, &slice);
  return TRUE;
}

/* Where only one slice is taken, its step can be too large to multiply. */
static gboolean
lower_slice (const PvLowering *self, GError **error)
{
  PvShape shape = pv_lowering_arrange_shape (self, &self->context.out[0].shape);
  PvStrides strides = pv_strides_dense (&self->in[0].shape);
  Slice slice = { 0 };

  if (!describe_slice (&self->context, &slice, error))
    return FALSE;

  for (int written = 0; written < shape.rank; written++)
    {
      int axis = pv_lowering_locate_axis (self, written);

      strides.offset += slice.starts[written] * strides.stride[axis];
      if (shape.dim[axis] > 1)
        strides.stride[axis] *= slice.steps[written];
    }
  self->out[0] = pv_emit_view (self->program, &self->in[0], &shape, &strides);
  return TRUE;
}

static double
read_gathered (const PvOpContext *context, gint64 index, gconstpointer data)
{
  int axis = *(const int *) data;
  Place place = find_place (&context->out[0].shape, axis, axis + context->in[1]->shape.rank, index);

  place.along = pv_tensor_info_get_value (context->in[1], place.along);
  if (place.along < 0 && place.along != PV_NO_VALUE)
    place.along += MAX (context->in[0]->shape.dim[axis], 0);
  return read_at (context->in[0], axis, place);
}

static gboolean
gather_along (const PvOpContext *context, const PvShape *table, gint64 named_axis, GError **error)
{
  int axis;

  if (!pv_op_context_find_axis (context, named_axis, table->rank, &axis, error))
    return FALSE;
  if (!pv_infer_gathered (context, table, &context->in[1]->shape, axis, 0, error))
    return FALSE;
  if (context->in[0]->values || context->in[0]->reals)
    pv_onnx_work_out (context, read_gathered, &axis);
  return TRUE;
}

static gboolean
infer_gather (const PvOpContext *context, GError **error)
{
  return gather_along (context, &context->in[0]->shape, pv_onnx_get_axis (context, 0), error);
}

/* A table of bytes holds several numbers in each. */
static gboolean
infer_quantised_gather (const PvOpContext *context, GError **error)
{
  PvShape table = context->in[0]->shape;
  gint64 per_byte = pv_onnx_divide (CHAR_BIT, pv_node_get_int (context->node, "bits", 4));

  if (context->in[0]->dtype == PV_DTYPE_UINT8)
    table = pv_onnx_resize_last (table, pv_dim_multiply (pv_onnx_get_dim (context, 0, -1), per_byte));
  return gather_along (context, &table,
                       MAX (pv_node_get_int (context->node, "gather_axis", 0), PV_NO_VALUE + 1), error);
}

static gboolean
lower_gather (const PvLowering *self, GError **error)
{
  double known = pv_onnx_get_scalar (&self->context, 1);
  PvOperand indices;
  gint64 length;
  int axis;

  if (!pv_onnx_read_axis (&self->context, 0, &axis, error))
    return FALSE;
  length = self->in[0].shape.dim[axis];
  if (length == 0)
    return pv_op_context_fail (&self->context, error, _ ("axis %d of %s is empty"), axis,
                               PV_SHAPE_TEXT (&self->in[0].shape));

  if (known >= (double) -length && known < (double) length)
    self->out[0] = pv_emit_slices (self->program, &self->in[0], axis, ((gint64) known + length) % length, 1);
  else
    {
      indices = pv_emit_from_end (self->program, &self->in[1], length);
      self->out[0] = pv_emit_gather (self->program, &self->in[0], &indices, axis, 0);
    }
  self->out[0].shape = self->context.out[0].shape;
  return TRUE;
}

const PvOp pv_onnx_slice_ops[] = {
  { .name = "Concat",
    .infer = infer_concat,
    .lower = lower_concat,
    .dtypes = PV_ANY_MOVABLE,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Split",
    .infer = infer_split,
    .lower = lower_split,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Slice DynamicSlice",
    .infer = infer_slice,
    .cost = &pv_cost_pick,
    .lower = lower_slice,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) | PV_INPUT (2) | PV_INPUT (3) | PV_INPUT (4),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Gather",
    .infer = infer_gather,
    .cost = &pv_cost_pick,
    .lower = lower_gather,
    .dtypes = PV_ANY_MOVABLE },
  { .name = "com.microsoft.GatherBlockQuantized", .infer = infer_quantised_gather, .cost = &pv_cost_pick },
  { 0 },
};
