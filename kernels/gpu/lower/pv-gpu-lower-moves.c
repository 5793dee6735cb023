/* Copies, gathers and scatters. */
#include "kernels/gpu/lower/pv-gpu-lowering.h"

/* With a shorter side, most threads of a tile would be idle. */
#define SHORTEST_TILED_SIDE 8

/* Each part of a scatter reads all the indices. */
#define MAX_SCATTER_PARTS 256

#define NO_AXIS (-1)

static gint64
count_in_widest_load (const PvGpuLowering *self)
{
  return PV_WIDEST_LOAD / MAX (pv_dtype_get_runnable_size (self->primitive->dtype), 1);
}

/* Whether one end of a copy of @shape has its elements in adjacent runs of @n, which start at multiples of
 * that.
 */
static gboolean
has_runs (const PvShape *shape, const PvStrides *end, gint64 n)
{
  int last = shape->rank - 1;

  for (int axis = 0; axis < last; axis++)
    if (end->stride[axis] % n != 0)
      return FALSE;
  return end->stride[last] == 1 && shape->dim[last] % n == 0 && end->offset % n == 0;
}

static void
count_in_runs (const PvShape *shape, PvStrides *end, gint64 n)
{
  for (int axis = 0; axis < shape->rank - 1; axis++)
    end->stride[axis] /= n;
  end->offset /= n;
}

static void
set_copy (PvGpuCall *call, const PvStridedCopy *copy, const PvShape *radices)
{
  call->args.p.kind = PV_PRIMITIVE_COPY;
  call->args.p.copy = *copy;
  for (int axis = 0; axis < radices->rank; axis++)
    call->args.radices[axis] = pv_divisor_make (radices->dim[axis]);
}

static gint64
count_positions (const PvShape *shape)
{
  gint64 count = 1;

  for (int axis = 0; axis < shape->rank; axis++)
    count *= shape->dim[axis];
  return count;
}

static void
add_copy (PvGpuLowering *self, PvStridedCopy copy)
{
  gint64 n = count_in_widest_load (self);
  gboolean moves_runs = has_runs (&copy.shape, &copy.from, n) && has_runs (&copy.shape, &copy.to, n);
  PvGpuCall *call;

  if (moves_runs)
    {
      count_in_runs (&copy.shape, &copy.from, n);
      count_in_runs (&copy.shape, &copy.to, n);
      copy.shape.dim[copy.shape.rank - 1] /= n;
    }
  call = pv_gpu_add_call (self, PV_KERNEL_COPY, count_positions (&copy.shape));
  set_copy (call, &copy, &copy.shape);
  if (moves_runs)
    call->args.element_size = PV_WIDEST_LOAD;
}

/* The axis along which one end of a copy is adjacent, if it is long enough for tiles. */
static int
find_adjacent_axis (const PvShape *shape, const PvStrides *end)
{
  for (int axis = 0; axis < shape->rank; axis++)
    if (end->stride[axis] == 1 && shape->dim[axis] >= SHORTEST_TILED_SIDE)
      return axis;
  return NO_AXIS;
}

static void
append_axis (PvStridedCopy *self, const PvStridedCopy *other, int axis)
{
  self->from.stride[self->shape.rank] = other->from.stride[axis];
  self->to.stride[self->shape.rank] = other->to.stride[axis];
  self->shape.dim[self->shape.rank++] = other->shape.dim[axis];
}

static void
add_transposition (PvGpuLowering *self, const PvStridedCopy *copy, int rows, int columns)
{
  PvStridedCopy ordered = { .from.offset = copy->from.offset, .to.offset = copy->to.offset };
  PvShape tiles;

  for (int axis = 0; axis < copy->shape.rank; axis++)
    if (axis != rows && axis != columns)
      append_axis (&ordered, copy, axis);
  append_axis (&ordered, copy, rows);
  append_axis (&ordered, copy, columns);

  tiles = ordered.shape;
  tiles.dim[tiles.rank - 2] = pv_divide_up (copy->shape.dim[rows], PV_TILE_SIDE);
  tiles.dim[tiles.rank - 1] = pv_divide_up (copy->shape.dim[columns], PV_TILE_SIDE);
  set_copy (pv_gpu_add_block_call (self, PV_KERNEL_TRANSPOSE, count_positions (&tiles), 1), &ordered, &tiles);
}

void
pv_gpu_lower_copy (PvGpuLowering *self, const PvStridedCopy *copy)
{
  int rows = find_adjacent_axis (&copy->shape, &copy->from);
  int columns = find_adjacent_axis (&copy->shape, &copy->to);

  if (rows != NO_AXIS && columns != NO_AXIS && rows != columns)
    add_transposition (self, copy, rows, columns);
  else
    add_copy (self, *copy);
}

void
pv_gpu_lower_gather (PvGpuLowering *self)
{
  const PvGather *p = &self->primitive->gather;
  gint64 run = p->inner % count_in_widest_load (self) == 0 ? count_in_widest_load (self) : 1;
  PvGpuCall *call = pv_gpu_add_call (self, PV_KERNEL_GATHER, self->primitive->count / run);

  call->args.element_size *= run;
  call->args.p.gather.inner /= run;
  call->args.radices[PV_RADIX_INNER] = pv_divisor_make (p->inner / run);
  call->args.radices[PV_RADIX_MIDDLE] = pv_divisor_make (p->n_indices);
  call->args.radices[PV_RADIX_OUTER] = pv_divisor_make (p->outer);
}

void
pv_gpu_lower_scatter (PvGpuLowering *self)
{
  const PvPrimitive *p = self->primitive;
  gint64 length = p->scatter.indexing.length;
  gint64 n_columns = p->count / length;
  gint64 n_parts = 1;

  add_copy (self, (PvStridedCopy){
                      .shape = { .rank = 1, .dim = { p->count } },
                      .from.stride = { 1 },
                      .to.stride = { 1 },
                  });

  while (n_parts < MIN (length, MAX_SCATTER_PARTS) && n_parts * n_columns < PV_ENOUGH_THREADS)
    n_parts *= 2;
  pv_gpu_add_call (self, PV_KERNEL_SCATTER, n_columns * n_parts)->args.n_parts = n_parts;
}
