#include "core/ops/pv-work.h"

#include <math.h>

#include "core/ops/pv-op.h"

/* What an element of a string, or of a type that is not known, is taken to need. */
#define ASSUMED_ELEMENT_SIZE 4

/* Keeps all sums of sizes finite, whatever a file declares. */
#define MAX_COUNT 1e18

PvShape
pv_tensor_info_guess_shape (const PvTensorInfo *self)
{
  return self->handle_shape ? pv_tensor_info_get_handle_shape (self, 0) : self->shape;
}

double
pv_shape_guess_dim (const PvShape *shape, int axis)
{
  int least_rank = axis >= 0 ? axis + 1 : -axis;

  if (shape->rank < least_rank || pv_shape_get_dim (shape, axis) == PV_UNKNOWN)
    return 1;
  return (double) pv_shape_get_dim (shape, axis);
}

double
pv_tensor_info_guess_count (const PvTensorInfo *self)
{
  PvShape shape = pv_tensor_info_guess_shape (self);
  double count = 1;

  for (int axis = 0; axis < shape.rank; axis++)
    count *= pv_shape_guess_dim (&shape, axis);
  return MIN (count, MAX_COUNT);
}

double
pv_tensor_info_guess_bytes (const PvTensorInfo *self)
{
  gsize size = pv_dtype_get_size (self->handle_shape ? self->held_dtype : self->dtype);

  return pv_tensor_info_guess_count (self) * (size ? (double) size : ASSUMED_ELEMENT_SIZE);
}

static const PvTensorInfo unknown_tensor = { .shape = { .rank = PV_UNKNOWN } };

const PvTensorInfo *
pv_work_get_input (const PvOpContext *context, guint input)
{
  return input < context->n_in ? context->in[input] : &unknown_tensor;
}

const PvTensorInfo *
pv_work_get_output (const PvOpContext *context)
{
  return context->n_out > 0 ? &context->out[0] : &unknown_tensor;
}

/* Each element of the image takes the taps of one output channel, on the way back as on the way forward. */
void
pv_work_count_convolution (PvWork *work, const PvTensorInfo *filter, const PvTensorInfo *image)
{
  double channels;

  g_return_if_fail (work->kind == PV_WORK_CONVOLUTION || work->kind == PV_WORK_DEPTHWISE);

  channels = pv_shape_guess_dim (&filter->shape, -1);
  if (work->kind == PV_WORK_DEPTHWISE)
    channels *= pv_shape_guess_dim (&filter->shape, -2);
  work->operations =
      2 * pv_tensor_info_guess_count (image) * pv_tensor_info_guess_count (filter) / MAX (channels, 1);
}

void
pv_work_count_passes (PvWork *work, const PvTensorInfo *image, double n_passes)
{
  work->traffic = n_passes * pv_tensor_info_guess_bytes (image);
  work->is_guess = pv_shape_count (&image->shape) == PV_UNKNOWN;
  work->lacks_size = work->is_guess;
}

/* It reads only what it writes. */
static void
refine_pick (const PvOpContext *context, PvWork *work)
{
  work->operations = 0;
  work->traffic = 2 * work->memory;
}

const PvOpCost pv_cost_none = { .kind = PV_WORK_NONE };
const PvOpCost pv_cost_hold = { .kind = PV_WORK_HOLD };
const PvOpCost pv_cost_padding = { .kind = PV_WORK_PADDING };
const PvOpCost pv_cost_elementwise = { .kind = PV_WORK_ELEMENTWISE, .operations_per_element = 1 };
const PvOpCost pv_cost_division = { .kind = PV_WORK_ELEMENTWISE, .operations_per_element = 4 };
const PvOpCost pv_cost_transcendental = { .kind = PV_WORK_ELEMENTWISE, .operations_per_element = 20 };
const PvOpCost pv_cost_intricate = { .kind = PV_WORK_OTHER, .operations_per_element = 30 };
const PvOpCost pv_cost_softmax = { .kind = PV_WORK_OTHER, .operations_per_element = 30, .overwrites = TRUE };
const PvOpCost pv_cost_pick = { .kind = PV_WORK_OTHER, .refine = refine_pick };

/* For an op that has no row, or whose row names no cost. */
static const PvOpCost plain_cost = { .kind = PV_WORK_OTHER, .operations_per_element = 1 };

static gboolean
is_floating_point (PvDType dtype)
{
  return pv_dtype_is_float (dtype) || dtype == PV_DTYPE_FLOAT16 || dtype == PV_DTYPE_BFLOAT16;
}

static void
add_tensor (PvWork *work, const PvTensorInfo *info, double *most_elements)
{
  PvShape shape = pv_tensor_info_guess_shape (info);
  PvDType dtype = info->handle_shape ? info->held_dtype : info->dtype;
  gboolean is_guess = pv_shape_count (&shape) == PV_UNKNOWN;

  /* An op that is given a variable reads and writes it. */
  work->traffic += pv_tensor_info_guess_bytes (info) * (info->handle_shape ? 2 : 1);
  work->is_guess |= is_guess;
  work->lacks_size |= is_guess && is_floating_point (dtype);
  if (!is_floating_point (work->dtype) && is_floating_point (dtype))
    work->dtype = dtype;
  *most_elements = MAX (*most_elements, pv_tensor_info_guess_count (info));
}

PvWork
pv_work_estimate (const PvOpContext *context)
{
  const PvOpCost *cost = context->op && context->op->cost ? context->op->cost : &plain_cost;
  PvWork work = { .kind = cost->kind, .overwrites = cost->overwrites || cost->kind == PV_WORK_ELEMENTWISE };
  double most_elements = 0;

  if (cost->kind == PV_WORK_NONE)
    return work;

  for (guint i = 0; i < context->n_in; i++)
    add_tensor (&work, context->in[i], &most_elements);
  for (guint i = 0; i < context->n_out; i++)
    {
      add_tensor (&work, &context->out[i], &most_elements);
      work.memory += pv_tensor_info_guess_bytes (&context->out[i]);
    }
  work.operations = cost->operations_per_element * most_elements;
  if (cost->refine)
    cost->refine (context, &work);
  work.operations = fmin (work.operations, MAX_COUNT * MAX_COUNT);
  return work;
}
