/* The kernels that move or convert elements; see pv-gpu-kernels.h. */
#pragma once

/* Copies element @from of an @operand to element @to of the output. */
PV_INLINE void
move_element (PV_GLOBAL char *const *slots, gint64 size, int operand, gint64 from, gint64 to)
{
  if (size == sizeof (guint32))
    OUT (guint32)[to] = IN (guint32, operand)[from];
  else if (size == sizeof (guint64))
    OUT (guint64)[to] = IN (guint64, operand)[from];
  else if (size == sizeof (guint16))
    OUT (guint16)[to] = IN (guint16, operand)[from];
  else
    OUT (guint8)[to] = IN (guint8, operand)[from];
}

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
  move_element (slots, args->element_size, 0, from, to);
}

#define WIDEN_IF_GIVEN(ID, From, size, WIDE, class) \
  if (args->p.dtype == PV_DTYPE_##ID)               \
    return (T) PV_WIDEN_##class(IN (From, 0)[i]);

PV_INLINE T
read_widened (PV_GLOBAL char *const *slots, PV_CONSTANT PvKernelArgs *args, gint64 i)
{
  PV_NARROW_TYPES (WIDEN_IF_GIVEN)
  return IN (T, 0)[i];
}

#define CAST_IF_WANTED(ID, suffix, To, size, class) \
  if (args->p.cast == PV_DTYPE_##ID)                \
    OUT (To)[i] = PV_CAST_TO_##class(To, x);
#define NARROW_IF_WANTED(ID, To, size, WIDE, class) \
  if (args->p.cast == PV_DTYPE_##ID)                \
    OUT (To)[i] = PV_CAST_TO_NARROW (To, class, x);

PV_KERNEL (cast)
{
  T x = read_widened (slots, args, i);

  PV_COMPUTED_TYPES (CAST_IF_WANTED)
  PV_NARROW_TYPES (NARROW_IF_WANTED)
}

PV_KERNEL (select)
{
  PV_CONSTANT PvBroadcast *broadcasts = args->p.select.broadcasts;

  if (IN (guint8, 2)[pv_broadcast_locate (broadcasts[2], i)])
    move_element (slots, args->element_size, 0, pv_broadcast_locate (broadcasts[0], i), i);
  else
    move_element (slots, args->element_size, 1, pv_broadcast_locate (broadcasts[1], i), i);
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
    move_element (slots, args->element_size, 0, (row * p->length + picked) * p->inner + i % p->inner, i);
}
