/* Ops that give images another size. */
#include <math.h>

#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* The host works out a place for each row and column. */
#define MAX_SIZE (1 << 24)

enum
{
  ROWS = 1,
  COLUMNS,
};

/* The row's input gives the new size. */
static gboolean
infer_resized (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *size = context->in[context->op->input];
  PvShape *shape = &context->out[0].shape;

  if (!pv_op_context_read_ranked (context, 0, "images", 4, shape, error))
    return FALSE;

  shape->dim[1] = pv_tensor_info_get_size (size, 0);
  shape->dim[2] = pv_tensor_info_get_size (size, 1);
  return TRUE;
}

/* There is one result for each box. */
static gboolean
infer_cropped (const PvOpContext *context, GError **error)
{
  if (!infer_resized (context, error))
    return FALSE;
  context->out[0].shape.dim[0] = pv_shape_get_dim (&context->in[1]->shape, 0);
  return TRUE;
}

/* A new array that says where each of @n_new samples lies among @n_old. TensorFlow works that out in floats.
 */
static double *
dup_places (const PvOpContext *context, gboolean interpolates, gint64 n_old, gint64 n_new)
{
  gboolean aligns_corners = pv_op_context_get_attr (context, "align_corners")->b;
  float shift = pv_op_context_get_attr (context, "half_pixel_centers")->b ? 0.5f : 0;
  float scale =
      aligns_corners && n_new > 1 ? (float) (n_old - 1) / (float) (n_new - 1) : (float) n_old / (float) n_new;
  double *places = g_new (double, (gsize) n_new);

  for (gint64 i = 0; i < n_new; i++)
    {
      float place = ((float) i + shift) * scale;

      if (interpolates)
        place -= shift;
      else
        place = aligns_corners ? roundf (place) : floorf (place);
      places[i] = CLAMP ((double) place, 0, (double) (n_old - 1));
    }
  return places;
}

static gboolean
check_sizes (const PvLowering *self, GError **error)
{
  const PvShape *in = &self->in[0].shape;
  const PvShape *out = &self->context.out[0].shape;

  if (in->rank != 4 || out->rank != 4 || in->dim[0] != out->dim[0] || in->dim[3] != out->dim[3]
      || pv_operand_is_empty (&self->in[0]))
    return pv_op_context_fail (&self->context, error, _ ("images of shape %s cannot be resized to %s"),
                               PV_SHAPE_TEXT (in), PV_SHAPE_TEXT (out));
  if (MAX (MAX (in->dim[ROWS], in->dim[COLUMNS]), MAX (out->dim[ROWS], out->dim[COLUMNS])) > MAX_SIZE)
    return pv_op_context_refuse (&self->context, error, _ ("a side of an image is longer than %d"), MAX_SIZE);
  return TRUE;
}

static gboolean
resize (const PvLowering *self, gboolean interpolates, GError **error)
{
  const PvTensorInfo *out = &self->context.out[0];

  if (!check_sizes (self, error))
    return FALSE;
  self->out[0] = pv_emit_cast (self->program, &self->in[0], out->dtype);
  for (int axis = COLUMNS; axis >= ROWS; axis--)
    {
      g_autofree double *places =
          dup_places (&self->context, interpolates, self->in[0].shape.dim[axis], out->shape.dim[axis]);

      self->out[0] = pv_emit_resample (self->program, &self->out[0], axis, places, out->shape.dim[axis]);
    }
  return TRUE;
}

static gboolean
resize_back (const PvLowering *self, gboolean interpolates, GError **error)
{
  const PvShape *original = &self->context.out[0].shape;

  if (!check_sizes (self, error))
    return FALSE;
  self->out[0] = self->in[0];
  for (int axis = ROWS; axis <= COLUMNS; axis++)
    {
      g_autofree double *places =
          dup_places (&self->context, interpolates, original->dim[axis], self->in[0].shape.dim[axis]);

      self->out[0] =
          pv_emit_resample_gradient (self->program, &self->out[0], axis, places, original->dim[axis]);
    }
  return TRUE;
}

static gboolean
lower_bilinear (const PvLowering *self, GError **error)
{
  return resize (self, TRUE, error);
}

static gboolean
lower_nearest (const PvLowering *self, GError **error)
{
  return resize (self, FALSE, error);
}

static gboolean
lower_bilinear_gradient (const PvLowering *self, GError **error)
{
  return resize_back (self, TRUE, error);
}

static gboolean
lower_nearest_gradient (const PvLowering *self, GError **error)
{
  return resize_back (self, FALSE, error);
}

static const PvOpAttr resize_attrs[] = { PV_FLAG_ATTR ("align_corners", FALSE),
                                         PV_FLAG_ATTR ("half_pixel_centers", FALSE),
                                         { 0 } };

const PvOp pv_resize_ops[] = {
  { .name = "ResizeBilinear",
    .infer = infer_resized,
    .lower = lower_bilinear,
    .dtypes = PV_NUMBERS,
    .input = 1,
    .needs = PV_INPUT (1),
    .summary = N_ ("Resizes images by blending the four nearest pixels."),
    .attrs = resize_attrs },
  { .name = "ResizeNearestNeighbor",
    .infer = infer_resized,
    .lower = lower_nearest,
    .dtypes = PV_ANY_RUNNABLE,
    .input = 1,
    .needs = PV_INPUT (1),
    .summary = N_ ("Resizes images by taking the nearest pixel."),
    .attrs = resize_attrs },
  { .name = "ResizeBilinearGrad",
    .infer = pv_infer_like,
    .lower = lower_bilinear_gradient,
    .dtypes = PV_FLOATS,
    .input = 1,
    .summary = N_ ("Passes a gradient back through ResizeBilinear."),
    .attrs = resize_attrs },
  { .name = "ResizeNearestNeighborGrad",
    .infer = infer_resized,
    .lower = lower_nearest_gradient,
    .dtypes = PV_NUMBERS,
    .input = 1,
    .needs = PV_INPUT (1),
    .summary = N_ ("Passes a gradient back through ResizeNearestNeighbor."),
    .attrs = resize_attrs },

  { .name = "ResizeArea ResizeBicubic ScaleAndTranslate", .infer = infer_resized, .input = 1 },
  { .name = "ImageProjectiveTransformV2 ImageProjectiveTransformV3", .infer = infer_resized, .input = 2 },
  { .name = "CropAndResize", .infer = infer_cropped, .input = 3 },
  { 0 },
};
