/* The primitives that move elements, and so need no loops for each type. */
#include <string.h>

#include "kernels/cpu/pv-cpu.h"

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
  else if (size == sizeof (guint16))
    MOVE_ROW (guint16);
  else
    MOVE_ROW (guint8);
}

/* With constant strides, the compiler makes a vector loop of the fill. */
static inline void
copy_row (const char *from, gint64 from_stride, char *to, gint64 to_stride, gint64 n, gint64 size)
{
  if (from_stride == 1 && to_stride == 1)
    memcpy (to, from, (gsize) (n * size));
  else if (from_stride == 0 && to_stride == 1)
    move_row (from, 0, to, 1, n, size);
  else
    move_row (from, from_stride, to, to_stride, n, size);
}

/* Finding an element takes a division for each axis, so whole rows are copied as many as lie side by side. */
PV_VECTORISED gboolean
pv_cpu_copy (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvStridedCopy *p = &launch->primitive->copy;
  gint64 size = pv_dtype_get_runnable_size (launch->primitive->dtype);
  int last = p->shape.rank - 1;
  int outer = MAX (last - 1, 0);
  gint64 width = p->shape.dim[last];

  while (start < end)
    {
      const char *from = (const char *) PV_IN (launch, 0) + p->from.offset * size;
      char *to = (char *) PV_OUT (launch) + p->to.offset * size;
      gint64 n = MIN (width - start % width, end - start);
      gint64 n_rows = 1;
      gint64 rest = start;

      for (int axis = last; axis >= 0; axis--)
        {
          gint64 index = rest % p->shape.dim[axis];

          from += index * p->from.stride[axis] * size;
          to += index * p->to.stride[axis] * size;
          rest /= p->shape.dim[axis];
          if (axis == last - 1 && n == width)
            n_rows = MIN (p->shape.dim[axis] - index, (end - start) / width);
        }

      for (gint64 row = 0; row < n_rows; row++)
        copy_row (from + row * p->from.stride[outer] * size, p->from.stride[last],
                  to + row * p->to.stride[outer] * size, p->to.stride[last], n, size);
      start += n_rows * n;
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

  if (!pv_primitive_check_indices (launch->primitive, PV_IN (launch, 1), error))
    return FALSE;
  return pv_cpu_share (launch, launch->primitive->count / p->inner, p->inner + SLICE_COST, gather_slices,
                       NULL);
}

gboolean
pv_cpu_scatter (const PvLaunch *launch, GError **error)
{
  const PvPrimitive *p = launch->primitive;

  if (!pv_primitive_check_indices (p, PV_IN (launch, 1), error))
    return FALSE;
  if (!pv_address_equal (launch->in[0], launch->out))
    memcpy (PV_OUT (launch), PV_IN (launch, 0), (gsize) (p->count * pv_dtype_get_runnable_size (p->dtype)));
  return pv_cpu_share_columns (launch, p->count / p->scatter.indexing.length, p->scatter.indexing.n_indices,
                               pv_cpu_get_loops (p->dtype)->scatter);
}

/* A stretch of the output within which an operand is either read in order, or one element over and over. */
typedef struct
{
  gint64 at;
  gint64 stride;
  gint64 length;
} Stretch;

static inline Stretch
find_stretch (PvBroadcast broadcast, gint64 start)
{
  gint64 at = pv_broadcast_locate (broadcast, start);

  if (broadcast.length == 1)
    return (Stretch){ .at = 0, .stride = 0, .length = G_MAXINT64 };
  if (broadcast.inner == 1)
    return (Stretch){ .at = at, .stride = 1, .length = broadcast.length - start % broadcast.length };
  return (Stretch){ .at = at, .stride = 0, .length = broadcast.inner - start % broadcast.inner };
}

#define SELECT_ROW(Type)                                                                          \
  for (gint64 i = 0; i < n; i++)                                                                  \
    {                                                                                             \
      Type if_true = ((const Type *) first)[a.at + i * a.stride];                                 \
      Type if_false = ((const Type *) second)[b.at + i * b.stride];                               \
                                                                                                  \
      ((Type *) out)[start + i] = conditions[choice.at + i * choice.stride] ? if_true : if_false; \
    }

PV_VECTORISED gboolean
pv_cpu_select (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvBroadcast *broadcasts = launch->primitive->select.broadcasts;
  gint64 size = pv_dtype_get_runnable_size (launch->primitive->dtype);
  gconstpointer first = PV_IN (launch, 0);
  gconstpointer second = PV_IN (launch, 1);
  const guint8 *conditions = PV_IN (launch, 2);
  gpointer out = PV_OUT (launch);

  for (gint64 n; start < end; start += n)
    {
      Stretch a = find_stretch (broadcasts[0], start);
      Stretch b = find_stretch (broadcasts[1], start);
      Stretch choice = find_stretch (broadcasts[2], start);

      n = MIN (MIN (a.length, b.length), MIN (choice.length, end - start));
      if (size == sizeof (guint32))
        SELECT_ROW (guint32)
      else if (size == sizeof (guint64))
        SELECT_ROW (guint64)
      else if (size == sizeof (guint16))
        SELECT_ROW (guint16)
      else
        SELECT_ROW (guint8)
    }
  return TRUE;
}
