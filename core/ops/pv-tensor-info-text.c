#include "core/ops/pv-tensor-info-text.h"

#include "core/base/pv-text.h"

static char *
describe_list (const PvTensorInfo *self, const char *size)
{
  const char *dtype = pv_dtype_get_name (self->held_dtype);

  if (self->list->length == PV_UNKNOWN)
    /* Translators: a data type, a shape and a size. */
    return g_strdup_printf (_ ("list of %s %s, %s"), dtype, PV_SHAPE_TEXT (&self->list->element), size);
  /* Translators: a count, a data type, a shape and a size. */
  return g_strdup_printf (_ ("list of %lld %s %s, %s"), (long long) self->list->length, dtype,
                          PV_SHAPE_TEXT (&self->list->element), size);
}

static char *
describe_variable (const PvTensorInfo *self)
{
  PvShape shape = pv_tensor_info_get_handle_shape (self, 0);
  g_autofree char *size = pv_text_size (pv_shape_bytes (&shape, self->held_dtype));

  /* Translators: a data type, a shape and a size. */
  return g_strdup_printf (_ ("variable of %s %s, %s"), pv_dtype_get_name (self->held_dtype),
                          PV_SHAPE_TEXT (&shape), size);
}

char *
pv_tensor_info_describe (const PvTensorInfo *self)
{
  g_autofree char *size = pv_text_size (pv_tensor_info_get_bytes (self));

  if (self->list)
    return describe_list (self, size);
  if (self->dtype == PV_DTYPE_RESOURCE && self->held_dtype != PV_DTYPE_UNKNOWN)
    return describe_variable (self);
  return g_strdup_printf ("%s %s, %s", pv_dtype_get_name (self->dtype), PV_SHAPE_TEXT (&self->shape), size);
}

char *
pv_tensor_info_describe_shape (const PvTensorInfo *self)
{
  PvShape shape = self->dtype == PV_DTYPE_RESOURCE ? pv_tensor_info_get_handle_shape (self, 0) : self->shape;
  GString *text;

  if (shape.rank == PV_UNKNOWN)
    return NULL;

  text = g_string_new (shape.rank == 0 ? _ ("scalar") : "");
  for (int axis = 0; axis < shape.rank; axis++)
    {
      if (axis > 0)
        g_string_append (text, "×");
      if (shape.dim[axis] == PV_UNKNOWN)
        g_string_append_c (text, '?');
      else
        g_string_append_printf (text, "%" G_GINT64_FORMAT, shape.dim[axis]);
    }
  return g_string_free (text, FALSE);
}
