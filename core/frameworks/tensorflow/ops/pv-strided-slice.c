#include "core/frameworks/tensorflow/ops/pv-strided-slice.h"

/* Each mask has 32 bits, and a slice that lacks an ellipsis gets one at its end. */
#define MAX_ENTRIES 32

typedef struct
{
  const PvOpContext *context;
  const PvShape *in;
  PvStridedSlice *slice;
  guint64 open_begins, open_ends, ellipses, new_axes, shrinks;
  int axis; /* the next of the input */
} Reader;

static guint64
read_mask (const PvOpContext *context, const char *name, gint64 n_entries)
{
  return (guint64) pv_op_context_get_attr (context, name)->i & ((G_GUINT64_CONSTANT (1) << n_entries) - 1);
}

static void
take (Reader *self, gint64 start, gint64 step, gint64 length, gboolean keeps_axis)
{
  self->slice->start[self->axis] = start;
  self->slice->step[self->axis] = length > 1 ? step : 1;
  self->slice->taken.dim[self->axis++] = length;
  if (keeps_axis)
    pv_shape_insert (&self->slice->result, self->slice->result.rank, length);
}

static gboolean
take_index (Reader *self, gint64 index, gint64 step, GError **error)
{
  gint64 dim = self->in->dim[self->axis];

  if (step < 0 && step != PV_NO_VALUE)
    return pv_op_context_fail (self->context, error, _ ("a single index cannot have a negative stride"));
  if (index != PV_NO_VALUE && dim != PV_UNKNOWN && (index < -dim || index >= dim))
    return pv_op_context_fail (self->context, error, _ ("index %lld is out of range for axis %d of %s"),
                               (long long) index, self->axis, PV_SHAPE_TEXT (self->in));
  take (self, index < 0 && index != PV_NO_VALUE ? index + dim : index, 1, 1, FALSE);
  return TRUE;
}

/* Going backwards, a range starts at the last element at most, and ends just before the first at least. */
static gint64
clamp_bound (gint64 bound, gint64 dim, gint64 step)
{
  gint64 least = step > 0 ? 0 : -1;

  return CLAMP (bound < 0 ? bound + dim : bound, least, least + dim);
}

static void
take_range (Reader *self, gint64 begin, gint64 end, gint64 step)
{
  gint64 dim = self->in->dim[self->axis];
  gint64 span;

  if (dim == PV_UNKNOWN || begin == PV_NO_VALUE || end == PV_NO_VALUE || step == PV_NO_VALUE)
    {
      take (self, 0, 1, PV_UNKNOWN, TRUE);
      return;
    }
  begin = clamp_bound (begin, dim, step);
  end = clamp_bound (end, dim, step);
  span = step > 0 ? end - begin : begin - end;
  take (self, begin, step, span > 0 ? (span - 1) / ABS (step) + 1 : 0, TRUE);
}

static gboolean
take_entry (Reader *self, int entry, GError **error)
{
  gint64 begin = pv_tensor_info_get_value (self->context->in[1], entry);
  gint64 end = pv_tensor_info_get_value (self->context->in[2], entry);
  gint64 step = pv_tensor_info_get_value (self->context->in[3], entry);
  gint64 far = step > 0 ? G_MAXINT64 : -G_MAXINT64;

  if (self->axis == self->in->rank)
    return pv_op_context_fail (self->context, error, _ ("it has more indices than %s has axes"),
                               PV_SHAPE_TEXT (self->in));
  if (step == 0)
    return pv_op_context_fail (self->context, error, _ ("a stride cannot be 0"));
  if (self->shrinks >> entry & 1)
    return take_index (self, begin, step, error);

  if (self->open_begins >> entry & 1)
    begin = -far;
  if (self->open_ends >> entry & 1)
    end = far;
  take_range (self, begin, end, step);
  return TRUE;
}

/* An ellipsis stands for the axes that the entries after it leave over. */
static void
take_ellipsis (Reader *self, int entry, int n_entries)
{
  int end = self->in->rank;

  for (int later = entry + 1; later < n_entries; later++)
    end -= !(self->new_axes >> later & 1);
  while (self->axis < end)
    take (self, 0, 1, self->in->dim[self->axis], TRUE);
}

static gboolean
count_entries (const PvOpContext *context, gint64 *n_entries, GError **error)
{
  static const char *const names[] = { NULL, "begin", "end", "strides" };
  PvShape list;

  *n_entries = PV_UNKNOWN;
  for (guint i = 1; i < G_N_ELEMENTS (names); i++)
    if (!pv_op_context_read_ranked (context, i, names[i], 1, &list, error))
      return FALSE;
    else if (!pv_dim_merge (n_entries, list.dim[0]) || *n_entries > MAX_ENTRIES)
      return pv_op_context_fail (
          context, error, _ ("begin, end and strides must have one length, of at most %d"), MAX_ENTRIES);
  return TRUE;
}

gboolean
pv_strided_slice_describe (const PvOpContext *context, PvStridedSlice *slice, GError **error)
{
  Reader self = { .context = context, .in = &context->in[0]->shape, .slice = slice };
  gint64 n;

  *slice = (PvStridedSlice){ .taken = *self.in, .result = PV_SHAPE_UNKNOWN };
  if (!count_entries (context, &n, error))
    return FALSE;
  if (n == PV_UNKNOWN || self.in->rank == PV_UNKNOWN)
    return TRUE;

  self.open_begins = read_mask (context, "begin_mask", n);
  self.open_ends = read_mask (context, "end_mask", n);
  self.ellipses = read_mask (context, "ellipsis_mask", n);
  self.new_axes = read_mask (context, "new_axis_mask", n);
  self.shrinks = read_mask (context, "shrink_axis_mask", n);
  if (self.ellipses & (self.ellipses - 1))
    return pv_op_context_fail (context, error, _ ("ellipsis_mask must not have more than one bit set"));
  if (!self.ellipses)
    self.ellipses = G_GUINT64_CONSTANT (1) << n++;

  slice->result = PV_SHAPE_SCALAR;
  for (int entry = 0; entry < n; entry++)
    if (self.ellipses >> entry & 1)
      take_ellipsis (&self, entry, (int) n);
    else if (self.new_axes >> entry & 1)
      pv_shape_insert (&slice->result, slice->result.rank, 1);
    else if (!take_entry (&self, entry, error))
      return FALSE;
  return TRUE;
}
