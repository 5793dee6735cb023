/* Ops that read an image at places which another tensor gives. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

#define MAX_TAPS 4
#define MAX_SAMPLED_AXES 3
#define CUBIC_COEFFICIENT (-0.75)
#define MAX_SAMPLES_IN_BIN 1024

typedef enum
{
  LINEAR,
  BILINEAR,
  NEAREST,
  CUBIC,
  BICUBIC,
} Mode;

typedef enum
{
  ZEROS,
  BORDER,
  REFLECTION,
} Padding;

typedef struct
{
  PvProgram *program;
  Mode mode;
  Padding padding;
  gboolean aligns_corners;
} Sampler;

/* The pixels along one axis that each point of a grid is made of. */
typedef struct
{
  int n_taps;
  PvOperand indices[MAX_TAPS];
  PvOperand weights[MAX_TAPS];
} Taps;

/* The grid has a point for each pixel of the result. */
static gboolean
infer_grid_sample (const PvOpContext *context, GError **error)
{
  const PvShape *grid = &context->in[1]->shape;
  PvShape shape = PV_SHAPE (pv_onnx_get_dim (context, 0, 0), pv_onnx_get_dim (context, 0, 1));

  if (grid->rank <= 2)
    return TRUE;
  pv_shape_append (&shape, grid, 1, grid->rank - 1);
  context->out[0].shape = shape;
  return TRUE;
}

static PvOperand
by (const Sampler *self, PvScalarOp op, PvOperand x, double value)
{
  return pv_emit_by_scalar (self->program, op, &x, value);
}

static PvOperand
combine (const Sampler *self, PvScalarOp op, PvOperand a, PvOperand b)
{
  return pv_emit_binary (self->program, op, &a, &b);
}

static PvOperand
apply (const Sampler *self, PvScalarOp op, PvOperand x)
{
  return pv_emit_unary (self->program, op, &x);
}

/* @places brought within an axis of @length. A NaN becomes no index, and so fails the run. */
static PvOperand
bring_within (const Sampler *self, PvOperand places, gint64 length)
{
  double edge = self->aligns_corners ? 0 : -0.5;
  double span = (double) length - 1 - 2 * edge;

  if (self->padding == REFLECTION && span > 0)
    {
      places = by (self, PV_SCALAR_FLOOR_MOD, by (self, PV_SCALAR_SUB, places, edge), 2 * span);
      places = apply (self, PV_SCALAR_ABS, by (self, PV_SCALAR_SUB, places, span));
      places = pv_emit_from_scalar (self->program, PV_SCALAR_SUB, span + edge, &places);
    }
  return by (self, PV_SCALAR_MIN, apply (self, PV_SCALAR_RELU, places), (double) length - 1);
}

/* The weight of a pixel at that @distance, which is at most 1 unless it @is_outer. */
static PvOperand
weigh (const Sampler *self, PvOperand distance, gboolean is_outer)
{
  const double a = CUBIC_COEFFICIENT;
  const double inner[] = { a + 2, -(a + 3), 0, 1 };
  const double outer[] = { a, -5 * a, 8 * a, -4 * a };
  const double *terms = is_outer ? outer : inner;
  PvOperand weight;

  if (self->mode == NEAREST)
    return pv_emit_scalar (self->program, distance.dtype, 1);
  if (self->mode != CUBIC)
    return pv_emit_from_scalar (self->program, PV_SCALAR_SUB, 1, &distance);

  weight = pv_emit_scalar (self->program, distance.dtype, terms[0]);
  for (guint i = 1; i < G_N_ELEMENTS (inner); i++)
    weight = by (self, PV_SCALAR_ADD, combine (self, PV_SCALAR_MUL, weight, distance), terms[i]);
  return weight;
}

/* The @coordinates go from -1 to 1 along an axis of @length. */
static Taps
find_taps (const Sampler *self, PvOperand coordinates, gint64 length)
{
  double last = (double) length - 1;
  PvOperand places =
      by (self, PV_SCALAR_ADD,
          by (self, PV_SCALAR_MUL, coordinates, (self->aligns_corners ? last : last + 1) / 2), last / 2);
  PvOperand base = apply (self, self->mode == NEAREST ? PV_SCALAR_RINT : PV_SCALAR_FLOOR, places);
  int first = self->mode == CUBIC ? -1 : 0;
  Taps taps = { .n_taps = self->mode == NEAREST ? 1 : 2 - 2 * first };

  for (int i = 0; i < taps.n_taps; i++)
    {
      PvOperand pixels = by (self, PV_SCALAR_ADD, base, first + i);
      PvOperand within = bring_within (self, pixels, length);

      taps.weights[i] =
          weigh (self, apply (self, PV_SCALAR_ABS, combine (self, PV_SCALAR_SUB, places, pixels)),
                 i == 0 || i == MAX_TAPS - 1);
      if (self->padding == ZEROS)
        taps.weights[i] =
            combine (self, PV_SCALAR_MUL, combine (self, PV_SCALAR_EQUAL, within, pixels), taps.weights[i]);
      taps.indices[i] = pv_emit_cast (self->program, &within, PV_DTYPE_INT64);
    }
  return taps;
}

/* The share of one @corner, which has a tap of each axis. @image has its channels last. */
static PvOperand
sample_corner (const Sampler *self, const PvOperand *image, const Taps *taps, int corner)
{
  int n_axes = image->shape.rank - 2;
  PvOperand flat = pv_operand_reshape (image, &PV_SHAPE (image->shape.dim[0],
                                                         pv_shape_count_range (&image->shape, 1, 1 + n_axes),
                                                         image->shape.dim[1 + n_axes]));
  PvOperand pixels = taps[0].indices[corner % taps[0].n_taps];
  PvOperand weights = taps[0].weights[corner % taps[0].n_taps];

  for (int axis = 1; axis < n_axes; axis++)
    {
      corner /= taps[axis].n_taps;
      pixels =
          combine (self, PV_SCALAR_ADD, by (self, PV_SCALAR_MUL, pixels, (double) image->shape.dim[1 + axis]),
                   taps[axis].indices[corner % taps[axis].n_taps]);
      weights = combine (self, PV_SCALAR_MUL, weights, taps[axis].weights[corner % taps[axis].n_taps]);
    }
  pixels.shape.rank--;
  return combine (self, PV_SCALAR_MUL, pv_emit_gather (self->program, &flat, &pixels, 1, 1), weights);
}

static gboolean
read_sampler (const PvLowering *self, Sampler *sampler, GError **error)
{
  static const char *const modes[] = { [LINEAR] = "linear", [BILINEAR] = "bilinear", [NEAREST] = "nearest",
                                       [CUBIC] = "cubic",   [BICUBIC] = "bicubic",   NULL };
  static const char *const paddings[] = {
    [ZEROS] = "zeros", [BORDER] = "border", [REFLECTION] = "reflection", NULL
  };
  int mode;
  int padding;

  if (!pv_onnx_read_choice (&self->context, "mode", modes, &mode, error)
      || !pv_onnx_read_choice (&self->context, "padding_mode", paddings, &padding, error))
    return FALSE;
  *sampler = (Sampler){
    .program = self->program,
    .mode = mode == BICUBIC ? CUBIC : (Mode) mode,
    .padding = (Padding) padding,
    .aligns_corners = pv_onnx_has_flag (&self->context, "align_corners"),
  };
  return TRUE;
}

/* A point has the coordinate of the last axis first. */
static gboolean
lower_grid_sample (const PvLowering *self, GError **error)
{
  const PvShape *grid = &self->in[1].shape;
  int n_axes = grid->rank - 2;
  Taps taps[MAX_SAMPLED_AXES] = { 0 };
  PvOperand image, points;
  Sampler sampler;
  int n_corners = 1;

  if (n_axes < 1 || self->in[0].shape.rank != grid->rank || grid->dim[0] != self->in[0].shape.dim[0]
      || grid->dim[1 + n_axes] != n_axes || n_axes > MAX_SAMPLED_AXES || pv_operand_is_empty (&self->in[0]))
    return pv_op_context_fail (&self->context, error,
                               _ ("a grid of shape %s does not suit an image of shape %s"),
                               PV_SHAPE_TEXT (grid), PV_SHAPE_TEXT (&self->context.in[0]->shape));
  if (!read_sampler (self, &sampler, error))
    return FALSE;

  image = pv_lowering_take_channels_last (self);
  points = pv_emit_cast (self->program, &self->in[1], image.dtype);
  for (int axis = 0; axis < n_axes; axis++)
    {
      taps[axis] =
          find_taps (&sampler, pv_emit_slices (self->program, &points, 1 + n_axes, n_axes - 1 - axis, 1),
                     image.shape.dim[1 + axis]);
      n_corners *= taps[axis].n_taps;
    }

  self->out[0] = sample_corner (&sampler, &image, taps, 0);
  for (int corner = 1; corner < n_corners; corner++)
    self->out[0] =
        combine (&sampler, PV_SCALAR_ADD, sample_corner (&sampler, &image, taps, corner), self->out[0]);
  return TRUE;
}

/* The second input is the shape of the images that the grid is for. */
static gboolean
infer_affine_grid (const PvOpContext *context, GError **error)
{
  PvShape shape;

  if (!pv_op_context_read_shape (context, 1, &shape, error))
    return FALSE;
  if (shape.rank <= 2)
    return TRUE;
  pv_shape_remove (&shape, PV_CHANNEL_AXIS);
  pv_shape_insert (&shape, shape.rank, shape.rank - 1);
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
lower_affine_grid (const PvLowering *self, GError **error)
{
  const PvShape *shape = &self->context.out[0].shape;
  Sampler sampler = { .program = self->program,
                      .aligns_corners = pv_onnx_has_flag (&self->context, "align_corners") };
  int n_axes = shape->rank - 2;
  PvOperand columns[PV_MAX_RANK];
  PvShape column = *shape;
  PvOperand points;

  if (!pv_lowering_check_shape (self, 0, "theta", &PV_SHAPE (shape->dim[0], n_axes, n_axes + 1), error))
    return FALSE;

  column.dim[0] = 1;
  column.dim[1 + n_axes] = 1;
  for (int axis = 0; axis < n_axes; axis++)
    {
      double last = (double) shape->dim[1 + axis] - 1;
      PvOperand x = pv_emit_count (self->program, shape->dim[1 + axis]);

      x = by (&sampler, PV_SCALAR_SUB, pv_emit_cast (self->program, &x, self->in[0].dtype), last / 2);
      x = by (&sampler, PV_SCALAR_MUL, x, 2 / (sampler.aligns_corners ? fmax (last, 1) : last + 1));
      x = pv_operand_along (&x, 1 + axis, shape->rank);
      columns[n_axes - 1 - axis] = pv_emit_broadcast (self->program, &x, &column);
    }
  columns[n_axes] = pv_emit_filled (self->program, self->in[0].dtype, &column, 1);

  points = pv_emit_join (self->program, columns, (guint) n_axes + 1, 1 + n_axes);
  points.shape = PV_SHAPE (pv_shape_count (&column), n_axes + 1);
  self->out[0] = pv_emit_product (self->program, &points, FALSE, &self->in[0], TRUE);
  self->out[0].shape = *shape;
  return TRUE;
}

static gboolean
infer_roi_align (const PvOpContext *context, GError **error)
{
  context->out[0].shape = PV_SHAPE (pv_onnx_get_dim (context, 1, 0), pv_onnx_get_dim (context, 0, 1),
                                    MAX (pv_node_get_int (context->node, "output_height", 1), PV_UNKNOWN),
                                    MAX (pv_node_get_int (context->node, "output_width", 1), PV_UNKNOWN));
  return TRUE;
}

/* A region of a RoiAlign along one axis. It is cut into bins, and each bin into samples. */
typedef struct
{
  gint64 length; /* of the image */
  double start;
  double bin_size;
  gint64 n_samples;
} Span;

/* @axis is 0 for the rows, and 1 for the columns. */
static Span
find_span (const PvHostCall *call, gint64 region, int axis, gint64 n_bins)
{
  const PvOpContext *context = &call->context;
  gboolean is_centred = g_str_equal (pv_node_get_string (context->node, "coordinate_transformation_mode",
                                                         context->op->variant ? "half_pixel" : ""),
                                     "half_pixel");
  double scale = pv_onnx_get_real (context, "spatial_scale", 1);
  double start = pv_tensor_get_double (call->in[1]->tensor, 4 * region + 1 - axis) * scale;
  double size = pv_tensor_get_double (call->in[1]->tensor, 4 * region + 3 - axis) * scale - start;
  double bin_size = (is_centred ? size : fmax (size, 1)) / (double) n_bins;
  gint64 wanted = pv_onnx_get_size (context, "sampling_ratio");

  return (Span){
    .length = call->in[0]->shape.dim[2 + axis],
    .start = is_centred ? start - 0.5 : start,
    .bin_size = bin_size,
    .n_samples = (gint64) fmin (fmax (wanted > 0 ? (double) wanted : ceil (bin_size), 0), MAX_SAMPLES_IN_BIN),
  };
}

/* Sets the two @pixels beside a sample and their @weights, which are 0 if it lies well outside the image. */
static void
locate_sample (const Span *span, gint64 bin, gint64 sample, gint64 pixels[2], double weights[2])
{
  double place =
      span->start + span->bin_size * ((double) bin + ((double) sample + 0.5) / (double) span->n_samples);
  gboolean is_near = place >= -1 && place <= (double) span->length;

  place = fmin (fmax (place, 0), (double) span->length - 1);
  pixels[0] = (gint64) place;
  pixels[1] = MIN (pixels[0] + 1, span->length - 1);
  weights[1] = is_near ? place - (double) pixels[0] : 0;
  weights[0] = is_near ? 1 - weights[1] : 0;
}

/* The mean of the samples of a bin or, if it @takes_largest, the largest share of any. The plane starts at
 * @plane. */
static double
pool_bin (const PvTensor *images, gint64 plane, const Span spans[2], const gint64 bin[2],
          gboolean takes_largest)
{
  gint64 n_samples = spans[0].n_samples * spans[1].n_samples;
  double largest = n_samples > 0 ? -HUGE_VAL : 0;
  double sum = 0;

  for (gint64 i = 0; i < n_samples; i++)
    {
      gint64 rows[2], columns[2];
      double row_weights[2], column_weights[2];

      locate_sample (&spans[0], bin[0], i / spans[1].n_samples, rows, row_weights);
      locate_sample (&spans[1], bin[1], i % spans[1].n_samples, columns, column_weights);
      for (int k = 0; k < 4; k++)
        {
          double share =
              row_weights[k / 2] * column_weights[k % 2]
              * pv_tensor_get_double (images, plane + rows[k / 2] * spans[1].length + columns[k % 2]);

          sum += share;
          largest = fmax (largest, share);
        }
    }
  return takes_largest ? largest : sum / (double) MAX (n_samples, 1);
}

/* The host does it, since the number of samples depends on each region's size. The row's variant says whether
 * regions are centred by default. */
static gboolean
run_roi_align (const PvHostCall *call, GError **error)
{
  const PvShape *images = &call->in[0]->shape;
  gboolean takes_largest = g_str_equal (pv_node_get_string (call->context.node, "mode", ""), "max");
  PvShape shape = PV_SHAPE (pv_datum_count (call->in[2]), images->dim[1],
                            pv_node_get_int (call->context.node, "output_height", 1),
                            pv_node_get_int (call->context.node, "output_width", 1));
  char *results;

  if (images->rank != 4 || pv_datum_count (call->in[0]) == 0
      || !pv_shape_equal (&call->in[1]->shape, &PV_SHAPE (shape.dim[0], 4))
      || MIN (shape.dim[2], shape.dim[3]) < 1)
    return pv_host_call_fail (call, error, _ ("regions of shape %s do not suit images of shape %s"),
                              PV_SHAPE_TEXT (&call->in[1]->shape), PV_SHAPE_TEXT (images));
  results = pv_host_call_give (call, 0, &shape, error);

  for (gint64 region = 0; results && region < shape.dim[0]; region++)
    {
      const Span spans[] = { find_span (call, region, 0, shape.dim[2]),
                             find_span (call, region, 1, shape.dim[3]) };
      gint64 image = pv_tensor_get_int (call->in[2]->tensor, region);

      if (image < 0 || image >= images->dim[0])
        return pv_host_call_fail (call, error, _ ("the batch has no image %lld"), (long long) image);
      for (gint64 i = 0; i < pv_shape_count_range (&shape, 1, 4);
           i++, results += pv_dtype_get_size (call->out[0]->dtype))
        {
          gint64 plane =
              (image * shape.dim[1] + i / shape.dim[3] / shape.dim[2]) * images->dim[2] * images->dim[3];
          const gint64 bin[] = { i / shape.dim[3] % shape.dim[2], i % shape.dim[3] };

          pv_element_store (results, call->out[0]->dtype,
                            pool_bin (call->in[0]->tensor, plane, spans, bin, takes_largest));
        }
    }
  return results != NULL;
}

const PvOp pv_onnx_older_roi_align = { .name = "RoiAlign",
                                       .infer = infer_roi_align,
                                       .cost = &pv_cost_intricate,
                                       .run = run_roi_align,
                                       .dtypes = PV_ANY_RUNNABLE,
                                       .variant = FALSE };

const PvOp pv_onnx_sampling_ops[] = {
  { .name = "GridSample com.microsoft.GridSample",
    .infer = infer_grid_sample,
    .cost = &pv_onnx_cost_interpolation,
    .lower = lower_grid_sample,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "AffineGrid",
    .infer = infer_affine_grid,
    .lower = lower_affine_grid,
    .dtypes = PV_FLOATS,
    .needs = PV_INPUT (1) },
  { .name = "RoiAlign",
    .infer = infer_roi_align,
    .cost = &pv_cost_intricate,
    .run = run_roi_align,
    .dtypes = PV_ANY_RUNNABLE,
    .variant = TRUE },
  { 0 },
};
