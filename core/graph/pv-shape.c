#include "core/graph/pv-shape.h"

#include <string.h>

gint64
pv_dim_add (gint64 a, gint64 b)
{
  if (a < 0 || b < 0 || a > G_MAXINT64 - b)
    return PV_UNKNOWN;
  return a + b;
}

gint64
pv_dim_multiply (gint64 a, gint64 b)
{
  guint64 product;

  if (a == 0 || b == 0)
    return 0;
  if (a < 0 || b < 0 || !g_uint64_checked_mul (&product, (guint64) a, (guint64) b) || product > G_MAXINT64)
    return PV_UNKNOWN;
  return (gint64) product;
}

gint64
pv_shape_count_range (const PvShape *self, int first_axis, int end_axis)
{
  gint64 count = 1;

  for (int i = first_axis; i < end_axis; i++)
    count = pv_dim_multiply (count, self->dim[i]);
  return count;
}

gint64
pv_shape_count (const PvShape *self)
{
  return self->rank == PV_UNKNOWN ? PV_UNKNOWN : pv_shape_count_range (self, 0, self->rank);
}

gint64
pv_shape_bytes (const PvShape *self, PvDType dtype)
{
  gsize size = pv_dtype_get_size (dtype);

  return size ? pv_dim_multiply (pv_shape_count (self), (gint64) size) : PV_UNKNOWN;
}

gboolean
pv_dim_merge (gint64 *dim, gint64 other)
{
  if (*dim == PV_UNKNOWN)
    *dim = other;
  return other == PV_UNKNOWN || other == *dim;
}

gboolean
pv_shape_merge (PvShape *self, const PvShape *other)
{
  PvShape merged = self->rank == PV_UNKNOWN ? *other : *self;

  if (other->rank != PV_UNKNOWN && other->rank != merged.rank)
    return FALSE;
  for (int i = 0; i < other->rank; i++)
    if (!pv_dim_merge (&merged.dim[i], other->dim[i]))
      return FALSE;
  *self = merged;
  return TRUE;
}

void
pv_shape_relax (PvShape *self, const PvShape *other)
{
  if (self->rank != other->rank)
    *self = PV_SHAPE_UNKNOWN;
  for (int i = 0; i < self->rank; i++)
    if (self->dim[i] != other->dim[i])
      self->dim[i] = PV_UNKNOWN;
}

gboolean
pv_shape_equal (const PvShape *a, const PvShape *b)
{
  return a->rank == b->rank && memcmp (a->dim, b->dim, (gsize) MAX (a->rank, 0) * sizeof *a->dim) == 0;
}

gint64
pv_shape_get_dim (const PvShape *self, int axis)
{
  if (axis < 0)
    axis += self->rank;
  return axis >= 0 && axis < self->rank ? self->dim[axis] : PV_UNKNOWN;
}

void
pv_shape_insert (PvShape *self, int axis, gint64 dim)
{
  if (self->rank == PV_UNKNOWN || self->rank == PV_MAX_RANK)
    {
      *self = PV_SHAPE_UNKNOWN;
      return;
    }
  for (int i = self->rank++; i > axis; i--)
    self->dim[i] = self->dim[i - 1];
  self->dim[axis] = dim;
}

void
pv_shape_append (PvShape *self, const PvShape *other, int first_axis, int end_axis)
{
  if (other->rank == PV_UNKNOWN)
    *self = PV_SHAPE_UNKNOWN;
  for (int i = first_axis; i < end_axis && self->rank != PV_UNKNOWN; i++)
    pv_shape_insert (self, self->rank, other->dim[i]);
}

void
pv_shape_remove (PvShape *self, int axis)
{
  for (int i = axis; i + 1 < self->rank; i++)
    self->dim[i] = self->dim[i + 1];
  if (self->rank > 0)
    self->rank--;
}

gboolean
pv_shape_broadcast (const PvShape *a, const PvShape *b, PvShape *out)
{
  PvShape result = { .rank = MAX (a->rank, b->rank) };

  if (a->rank == PV_UNKNOWN || b->rank == PV_UNKNOWN)
    result.rank = PV_UNKNOWN;

  for (int back = 1; back <= result.rank; back++)
    {
      gint64 x = back <= a->rank ? a->dim[a->rank - back] : 1;
      gint64 y = back <= b->rank ? b->dim[b->rank - back] : 1;

      if (x == 1)
        x = y;
      else if (y != 1 && !pv_dim_merge (&x, y))
        return FALSE;
      result.dim[result.rank - back] = x;
    }
  *out = result;
  return TRUE;
}

gboolean
pv_shape_set_rank (PvShape *self, int rank)
{
  if (self->rank == PV_UNKNOWN && rank >= 0 && rank <= PV_MAX_RANK)
    for (self->rank = 0; self->rank < rank; self->rank++)
      self->dim[self->rank] = PV_UNKNOWN;
  return self->rank == rank;
}

PvShapeText
pv_shape_format (const PvShape *self)
{
  PvShapeText result = { "[" };

  if (self->rank == PV_UNKNOWN)
    g_strlcat (result.text, "...", sizeof result.text);
  for (int i = 0; i < self->rank; i++)
    {
      char dim[sizeof "-9223372036854775808"] = "?";

      if (self->dim[i] != PV_UNKNOWN)
        g_snprintf (dim, sizeof dim, "%" G_GINT64_FORMAT, self->dim[i]);
      g_strlcat (result.text, i ? ", " : "", sizeof result.text);
      g_strlcat (result.text, dim, sizeof result.text);
    }
  g_strlcat (result.text, "]", sizeof result.text);
  return result;
}

PvShape
pv_shape_get_batch (const PvShape *self)
{
  PvShape batch = PV_SHAPE_SCALAR;

  pv_shape_append (&batch, self, 0, self->rank - 2);
  return batch;
}
