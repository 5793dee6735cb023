/* The primitives that move or draw elements, and so need no loops for each type. */
#include <string.h>

#include "kernels/cpu/pv-cpu.h"
#include "kernels/pv-philox.h"

/* Finding a slice takes about as long as touching this many elements. */
#define SLICE_COST 8

#define MOVE_ROW(Type)           \
  for (gint64 i = 0; i < n; i++) \
  ((Type *) to)[i * to_stride] = ((const Type *) from)[i * from_stride]

static inline void
move_row (const char *from, gint64 from_stride, char *to, gint64 to_stride, gint64 n, gint64 size)
{
  if (size == sizeof (guint32))
    MOVE_ROW (guint32);
  else if (size == sizeof (guint64))
    MOVE_ROW (guint64);
  else if (size == sizeof (guint8))
    MOVE_ROW (guint8);
  else
    for (gint64 i = 0; i < n; i++)
      memcpy (to + i * to_stride * size, from + i * from_stride * size, (gsize) size);
}

PV_VECTORISED gboolean
pv_cpu_copy (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvStridedCopy *p = &launch->primitive->copy;
  gint64 size = pv_dtype_get_runnable_size (launch->primitive->dtype);
  gint64 n;
  int last = p->shape.rank - 1;

  for (; start < end; start += n)
    {
      const char *from = (const char *) PV_IN (launch, 0) + p->from.offset * size;
      char *to = (char *) PV_OUT (launch) + p->to.offset * size;
      gint64 rest = start;

      for (int axis = last; axis >= 0; axis--)
        {
          gint64 index = rest % p->shape.dim[axis];

          from += index * p->from.stride[axis] * size;
          to += index * p->to.stride[axis] * size;
          rest /= p->shape.dim[axis];
        }
      n = MIN (p->shape.dim[last] - start % p->shape.dim[last], end - start);

      /* With constant strides, the compiler makes a vector loop of the fill. */
      if (p->from.stride[last] == 1 && p->to.stride[last] == 1)
        memcpy (to, from, (gsize) (n * size));
      else if (p->from.stride[last] == 0 && p->to.stride[last] == 1)
        move_row (from, 0, to, 1, n, size);
      else
        move_row (from, p->from.stride[last], to, p->to.stride[last], n, size);
    }
  return TRUE;
}

static gboolean
gather_slices (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvGather *p = &launch->primitive->gather;
  const gint64 *indices = PV_IN (launch, 1);
  gint64 size = p->inner * pv_dtype_get_runnable_size (launch->primitive->dtype);

  for (gint64 slot = start; slot < end; slot++)
    {
      gint64 row = slot / p->n_indices;
      gint64 picked = indices[row / p->outer * p->n_indices + slot % p->n_indices];

      memcpy ((char *) PV_OUT (launch) + slot * size,
              (char *) PV_IN (launch, 0) + (row * p->length + picked) * size, (gsize) size);
    }
  return TRUE;
}

gboolean
pv_cpu_gather (const PvLaunch *launch, GError **error)
{
  const PvGather *p = &launch->primitive->gather;
  const gint64 *indices = PV_IN (launch, 1);

  for (gint64 i = 0; i < p->batch * p->n_indices; i++)
    if (indices[i] < 0 || indices[i] >= p->length)
      return pv_fail_in_gather (launch->primitive, i, indices[i], error);
  return pv_cpu_share (launch, launch->primitive->count / p->inner, p->inner + SLICE_COST, gather_slices,
                       NULL);
}

gboolean
pv_cpu_random (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvPrimitive *p = launch->primitive;
  guint64 first_block = launch->step * (guint64) p->count * PV_PHILOX_BLOCKS_PER_ELEMENT;
  gint64 per_block = p->dtype == PV_DTYPE_FLOAT32 ? PV_PHILOX_FLOATS_PER_BLOCK : PV_PHILOX_DOUBLES_PER_BLOCK;
  PvPhiloxBlock block = { 0 };

  for (gint64 i = start; i < end; i++)
    {
      if (i == start || i % per_block == 0)
        block = pv_philox (p->random, first_block + (guint64) (i / per_block));
      if (p->dtype == PV_DTYPE_FLOAT32)
        ((float *) PV_OUT (launch))[i] = pv_philox_get_float (block, i % PV_PHILOX_FLOATS_PER_BLOCK);
      else if (p->dtype == PV_DTYPE_FLOAT64)
        ((double *) PV_OUT (launch))[i] = pv_philox_get_double (block, i % PV_PHILOX_DOUBLES_PER_BLOCK);
    }
  return TRUE;
}
