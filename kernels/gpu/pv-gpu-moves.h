/* The kernels that move or convert elements; see pv-gpu-kernels.h. */
#pragma once

PV_KERNEL (copy)
{
  PV_CONSTANT PvStridedCopy *p = &args->p.copy;
  gint64 from = p->from.offset;
  gint64 to = p->to.offset;

  for (int axis = p->shape.rank - 1; axis >= 0; axis--)
    {
      gint64 rest = axis > 0 ? i / p->shape.dim[axis] : 0;
      gint64 index = i - rest * p->shape.dim[axis];

      from += index * p->from.stride[axis];
      to += index * p->to.stride[axis];
      i = rest;
    }
  OUT (T)[to] = IN (T, 0)[from];
}

#define CAST_IF_WANTED(ID, suffix, To, size, Computed, class) \
  if (args->p.cast == PV_DTYPE_##ID)                          \
    OUT (To)[i] = PV_CAST_TO_##class(To, x);

PV_KERNEL (cast)
{
  T x = IN (T, 0)[i];

  PV_RUNNABLE_TYPES (CAST_IF_WANTED)
}

PV_KERNEL (gather)
{
  PV_CONSTANT PvGather *p = &args->p.gather;
  gint64 slot = i / p->inner;
  gint64 row = slot / p->n_indices;
  gint64 picked = IN (gint64, 1)[row / p->outer * p->n_indices + slot % p->n_indices];

  if (picked < 0 || picked >= p->length)
    FAULT = 1;
  else
    OUT (T)[i] = IN (T, 0)[(row * p->length + picked) * p->inner + i % p->inner];
}
