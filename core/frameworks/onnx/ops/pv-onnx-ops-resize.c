/* Resize, one axis at a time. The host works out which samples each new one is made of. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

#define MAX_LENGTH (1 << 24)
#define MAX_TAPS 1024

/* The inputs. Until opset 11 the scales were the second, and before that an attribute. */
enum
{
  REGION = 1,
  SCALES,
  SIZES,
};

typedef enum
{
  NEAREST,
  LINEAR,
  CUBIC,
} Mode;

typedef enum
{
  HALF_PIXEL,
  HALF_PIXEL_SYMMETRIC,
  PYTORCH_HALF_PIXEL,
  ALIGN_CORNERS,
  ASYMMETRIC,
  TF_HALF_PIXEL,
  TF_CROP,
} Mapping;

typedef enum
{
  HALF_DOWN,
  HALF_UP,
  DOWN,
  UP,
} Rounding;

typedef enum
{
  STRETCH,
  NOT_LARGER,
  NOT_SMALLER,
} Policy;

typedef struct
{
  gint64 in;
  gint64 out;
  double scale; /* a float32, as ONNX Runtime has it */
  double start; /* of the region, from 0 to 1 */
  double end;
} Axis;

typedef struct
{
  Mode mode;
  Mapping mapping;
  Rounding rounding;
  gboolean smooths;
  gboolean excludes_outside;
  double cubic_coefficient;
} Method;

static gboolean
is_older (const PvOpContext *context)
{
  return context->n_in <= 2;
}

static void
scale_axis (const PvOpContext *context, Axis *axis, guint index)
{
  const PvValue *listed = pv_onnx_node_get_item (context->node, "scales", index, PV_VALUE_FLOAT);
  float scale = listed ? listed->f
                       : (float) pv_onnx_get_number (
                           pv_op_context_find_input (context, is_older (context) ? 1 : SCALES), index);

  axis->scale = (double) scale;
  axis->out = axis->in == PV_UNKNOWN ? PV_UNKNOWN : pv_onnx_to_size ((double) (scale * (float) axis->in));
}

static void
size_axis (Axis *axis, gint64 size)
{
  axis->out = size;
  axis->scale =
      MIN (axis->in, size) == PV_UNKNOWN ? (double) NAN : (double) ((float) size / (float) axis->in);
}

/* Gives all the @named axes the least or the greatest of their scales. */
static void
keep_proportions (Axis *axes, guint named, int rank, Policy policy)
{
  double scale = policy == NOT_LARGER ? HUGE_VAL : 0;

  for (int i = 0; i < rank; i++)
    if ((named >> i & 1)
        && (isnan (axes[i].scale) || (policy == NOT_LARGER ? axes[i].scale < scale : axes[i].scale > scale)))
      scale = axes[i].scale;

  for (int i = 0; i < rank; i++)
    if (named >> i & 1)
      {
        axes[i].scale = scale;
        axes[i].out = pv_onnx_to_size (round (scale * (double) axes[i].in));
      }
}

/* The rank is known. */
static gboolean
read_axes (const PvOpContext *context, Axis *axes, GError **error)
{
  static const char *const policies[] = {
    [STRETCH] = "stretch", [NOT_LARGER] = "not_larger", [NOT_SMALLER] = "not_smaller", NULL
  };
  const PvTensorInfo *region = is_older (context) ? NULL : pv_op_context_find_input (context, REGION);
  PvTensorInfo sizes = pv_onnx_read_list (context, "sizes", SIZES);
  const PvShape *shape = &context->in[0]->shape;
  guint n_named = pv_onnx_node_count_items (context->node, "axes");
  guint named = 0;
  int policy;

  if (!pv_onnx_read_choice (context, "keep_aspect_ratio_policy", policies, &policy, error))
    return FALSE;
  for (int i = 0; i < shape->rank; i++)
    axes[i] = (Axis){ .in = shape->dim[i], .out = shape->dim[i], .scale = 1, .start = 0, .end = 1 };

  n_named = n_named > 0 ? n_named : (guint) shape->rank;
  for (guint i = 0; i < n_named; i++)
    {
      int axis;

      if (!pv_op_context_find_axis (
              context, MAX (pv_onnx_node_get_int_at (context->node, "axes", i, i), PV_NO_VALUE + 1),
              shape->rank, &axis, error))
        return FALSE;
      named |= 1u << axis;
      axes[axis].start = pv_onnx_get_number (region, i);
      axes[axis].end = pv_onnx_get_number (region, n_named + i);
      if (sizes.shape.dim[0] != 0)
        size_axis (&axes[axis], pv_tensor_info_get_size (&sizes, i));
      else
        scale_axis (context, &axes[axis], i);
    }
  if (sizes.shape.dim[0] != 0 && policy != STRETCH)
    keep_proportions (axes, named, shape->rank, (Policy) policy);
  return TRUE;
}

static gboolean
infer_resize (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;
  Axis axes[PV_MAX_RANK] = { 0 };

  if (shape.rank == PV_UNKNOWN)
    return TRUE;
  if (!read_axes (context, axes, error))
    return FALSE;

  for (int i = 0; i < shape.rank; i++)
    shape.dim[i] = axes[i].out;
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
read_method (const PvOpContext *context, Method *method, GError **error)
{
  static const char *const modes[] = { [NEAREST] = "nearest", [LINEAR] = "linear", [CUBIC] = "cubic", NULL };
  static const char *const mappings[] = {
    [HALF_PIXEL] = "half_pixel",
    [HALF_PIXEL_SYMMETRIC] = "half_pixel_symmetric",
    [PYTORCH_HALF_PIXEL] = "pytorch_half_pixel",
    [ALIGN_CORNERS] = "align_corners",
    [ASYMMETRIC] = "asymmetric",
    [TF_HALF_PIXEL] = "tf_half_pixel_for_nn",
    [TF_CROP] = "tf_crop_and_resize",
    NULL,
  };
  static const char *const roundings[] = {
    [HALF_DOWN] = "round_prefer_floor", [HALF_UP] = "round_prefer_ceil", [DOWN] = "floor", [UP] = "ceil", NULL
  };
  int mode, mapping, rounding;

  if (!pv_onnx_read_choice (context, "mode", modes, &mode, error)
      || !pv_onnx_read_choice (context, "coordinate_transformation_mode", mappings, &mapping, error)
      || !pv_onnx_read_choice (context, "nearest_mode", roundings, &rounding, error))
    return FALSE;

  *method = (Method){
    .mode = (Mode) mode,
    .mapping = is_older (context) ? ASYMMETRIC : (Mapping) mapping,
    .rounding = is_older (context) ? DOWN : (Rounding) rounding,
    .smooths = pv_onnx_has_flag (context, "antialias"),
    .excludes_outside = pv_onnx_has_flag (context, "exclude_outside"),
    .cubic_coefficient = pv_onnx_get_real (context, "cubic_coeff_a", -0.75),
  };
  return TRUE;
}

/* Where the new sample with that @index lies among the old ones. */
static double
find_place (const Method *method, const Axis *axis, gint64 index)
{
  double last = (double) axis->in - 1;
  double share = axis->out > 1 ? (double) index / (double) (axis->out - 1) : 0;
  double centred = ((double) index + 0.5) / axis->scale - 0.5;

  switch (method->mapping)
    {
    case HALF_PIXEL:
      return centred;
    case HALF_PIXEL_SYMMETRIC:
      return centred + ((double) axis->in - (double) axis->out / axis->scale) / 2;
    case PYTORCH_HALF_PIXEL:
      return axis->out > 1 ? centred : 0;
    case ALIGN_CORNERS:
      return share * last;
    case ASYMMETRIC:
      return (double) index / axis->scale;
    case TF_HALF_PIXEL:
      return centred + 0.5;
    case TF_CROP:
      return last * (axis->start + (axis->end - axis->start) * (axis->out > 1 ? share : 0.5));
    }
  g_return_val_if_reached (0);
}

static double
round_place (Rounding rounding, double place)
{
  switch (rounding)
    {
    case HALF_DOWN:
      return ceil (place - 0.5);
    case HALF_UP:
      return floor (place + 0.5);
    case DOWN:
      return floor (place);
    case UP:
      return ceil (place);
    }
  g_return_val_if_reached (0);
}

/* A NaN gives 0. */
static double
clamp_place (const Axis *axis, double place)
{
  return fmin (fmax (place, 0), (double) axis->in - 1);
}

static double
weigh (const Method *method, double distance)
{
  double a = method->cubic_coefficient;
  double x = fabs (distance);

  if (method->mode == LINEAR)
    return fmax (1 - x, 0);
  if (x <= 1)
    return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

/* Smoothing widens the filter by as much as the axis shrinks. */
static double
get_narrowing (const Method *method, const Axis *axis)
{
  return method->smooths ? fmin (axis->scale, 1) : 1;
}

/* The old samples on either side of a new one. */
static double
count_neighbours (const Method *method, const Axis *axis)
{
  return ceil ((method->mode == CUBIC ? 2 : 1) / get_narrowing (method, axis));
}

/* The weighted sum of the neighbours of each of the @places. */
static PvOperand
filter (PvProgram *program, const PvOperand *x, int position, const Method *method, const Axis *axis,
        const double *places)
{
  gint64 reach = (gint64) count_neighbours (method, axis);
  g_autofree gint64 *indices = g_new (gint64, (gsize) axis->out);
  g_autofree double *weights = g_new (double, (gsize) axis->out);
  PvOperand total = PV_NO_OPERAND;
  PvOperand sum = PV_NO_OPERAND;

  for (gint64 tap = 1 - reach; tap <= reach; tap++)
    {
      PvOperand samples;
      PvOperand factors;

      for (gint64 i = 0; i < axis->out; i++)
        {
          double neighbour = floor (places[i]) + (double) tap;

          indices[i] = (gint64) clamp_place (axis, neighbour);
          weights[i] = weigh (method, (neighbour - places[i]) * get_narrowing (method, axis));
          if (method->excludes_outside && (double) indices[i] != neighbour)
            weights[i] = 0;
        }
      factors = pv_emit_reals (program, x->dtype, &PV_SHAPE (axis->out), weights);
      factors = pv_operand_along (&factors, position, x->shape.rank);
      samples = pv_emit_pick (program, x, position, indices, axis->out);
      samples = pv_emit_binary (program, PV_SCALAR_MUL, &samples, &factors);
      sum = tap == 1 - reach ? samples : pv_emit_binary (program, PV_SCALAR_ADD, &samples, &sum);
      total = tap == 1 - reach ? factors : pv_emit_binary (program, PV_SCALAR_ADD, &factors, &total);
    }
  return pv_emit_binary (program, PV_SCALAR_DIV, &sum, &total);
}

/* @x has the axis at that @position. */
static PvOperand
resize_axis (PvProgram *program, const PvOperand *x, int position, const Method *method, const Axis *axis)
{
  g_autofree double *places = g_new0 (double, (gsize) axis->out);
  gboolean is_filtered =
      method->mode == CUBIC || (method->mode == LINEAR && get_narrowing (method, axis) < 1);

  for (gint64 i = 0; i < axis->out; i++)
    {
      places[i] = (double) (float) find_place (method, axis, i);
      if (method->mode == NEAREST)
        places[i] = round_place (method->rounding, places[i]);
      if (!is_filtered)
        places[i] = clamp_place (axis, places[i]);
    }
  return is_filtered ? filter (program, x, position, method, axis, places)
                     : pv_emit_resample (program, x, position, places, axis->out);
}

/* What a region has beyond the image is a constant. */
static PvOperand
blank_outside (const PvLowering *self, const PvOperand *x, int position, const Method *method,
               const Axis *axis)
{
  g_autofree double *is_inside = g_new (double, (gsize) axis->out);
  PvOperand blank =
      pv_emit_scalar (self->program, x->dtype, pv_onnx_get_real (&self->context, "extrapolation_value", 0));
  PvOperand mask;

  for (gint64 i = 0; i < axis->out; i++)
    is_inside[i] = clamp_place (axis, find_place (method, axis, i)) == find_place (method, axis, i);
  mask = pv_emit_reals (self->program, PV_DTYPE_BOOL, &PV_SHAPE (axis->out), is_inside);
  mask = pv_operand_along (&mask, position, x->shape.rank);
  return pv_emit_select (self->program, &mask, x, &blank);
}

static gboolean
is_untouched (const Method *method, const Axis *axis)
{
  return axis->in == axis->out
         && (method->mapping == TF_CROP ? axis->start == 0 && axis->end == 1 : axis->scale == 1);
}

static gboolean
lower_resize (const PvLowering *self, GError **error)
{
  PvOperand x = self->in[0];
  Axis axes[PV_MAX_RANK] = { 0 };
  Method method;

  if (!read_axes (&self->context, axes, error) || !read_method (&self->context, &method, error))
    return FALSE;
  if (method.mode != NEAREST && !pv_dtype_is_float (x.dtype))
    x = pv_emit_cast (self->program, &x, PV_DTYPE_FLOAT32);

  for (int i = x.shape.rank; i-- > 0;)
    {
      if (is_untouched (&method, &axes[i]))
        continue;
      if (axes[i].in == 0 || axes[i].out > MAX_LENGTH || !(count_neighbours (&method, &axes[i]) <= MAX_TAPS))
        return pv_op_context_refuse (&self->context, error, _ ("Placeviz cannot make %lld samples of %lld"),
                                     (long long) axes[i].out, (long long) axes[i].in);
      x = resize_axis (self->program, &x, pv_lowering_locate_axis (self, i), &method, &axes[i]);
    }
  for (int i = 0; method.mapping == TF_CROP && i < x.shape.rank; i++)
    if (!is_untouched (&method, &axes[i]))
      x = blank_outside (self, &x, pv_lowering_locate_axis (self, i), &method, &axes[i]);
  self->out[0] = x;
  return TRUE;
}

const PvOpCost pv_onnx_cost_interpolation = { .kind = PV_WORK_OTHER, .operations_per_element = 8 };

const PvOp pv_onnx_resize_ops[] = {
  { .name = "Resize Upsample",
    .infer = infer_resize,
    .cost = &pv_onnx_cost_interpolation,
    .lower = lower_resize,
    .dtypes = PV_NUMBERS,
    .needs = PV_INPUT (1) | PV_INPUT (2) | PV_INPUT (3),
    .layout = PV_LAYOUT_OF_FIRST },
  { 0 },
};
