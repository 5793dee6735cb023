#include "core/ops/pv-host-call.h"

#include <math.h>
#include <string.h>

gpointer
pv_host_call_give (const PvHostCall *self, guint port, const PvShape *shape, GError **error)
{
  gpointer elements;

  pv_datum_replace (&self->out[port], pv_datum_new_on_host (self->context.out[port].dtype, shape, &elements));
  if (!elements)
    pv_node_set_error (self->context.node, error, PV_ERROR_RUN, _ ("out of memory for a tensor of shape %s"),
                       PV_SHAPE_TEXT (shape));
  return elements;
}

gboolean
pv_host_call_give_integers (const PvHostCall *self, guint port, const PvShape *shape, const gint64 *values,
                            GError **error)
{
  PvDType dtype = pv_dtype_get_carrier (self->context.out[port].dtype);
  gint64 size = pv_dtype_get_runnable_size (dtype);
  char *elements = pv_host_call_give (self, port, shape, error);

  for (gint64 i = 0; elements && i < pv_shape_count (shape); i++)
    if (dtype == PV_DTYPE_INT64)
      memcpy (elements + i * size, &values[i], sizeof *values);
    else
      pv_element_store (elements + i * size, dtype, (double) values[i]);
  return elements != NULL;
}

gboolean
pv_host_call_give_vector (const PvHostCall *self, guint port, const GArray *values, GError **error)
{
  return pv_host_call_give_integers (self, port, &PV_SHAPE (values->len), (const gint64 *) values->data,
                                     error);
}

gboolean
pv_host_call_check_rank (const PvHostCall *self, guint input, const char *what, int rank, GError **error)
{
  if (self->in[input]->shape.rank == rank)
    return TRUE;
  return pv_host_call_fail (self, error, _ ("%s must have the rank %d, but has the shape %s"), what, rank,
                            PV_SHAPE_TEXT (&self->in[input]->shape));
}

static gboolean
read_single (const PvHostCall *self, guint input, const char *what, GError **error)
{
  if (pv_datum_count (self->in[input]) != 1)
    return pv_host_call_fail (self, error, _ ("%s must be one number, but has the shape %s"), what,
                              PV_SHAPE_TEXT (&self->in[input]->shape));
  return self->read (self, self->in[input], error);
}

gboolean
pv_host_call_read_integer (const PvHostCall *self, guint input, const char *what, gint64 *value,
                           GError **error)
{
  if (!read_single (self, input, what, error))
    return FALSE;
  *value = pv_tensor_get_int (self->in[input]->tensor, 0);
  return TRUE;
}

gboolean
pv_host_call_read_real (const PvHostCall *self, guint input, const char *what, double *value, GError **error)
{
  if (!read_single (self, input, what, error))
    return FALSE;
  *value = pv_tensor_get_double (self->in[input]->tensor, 0);
  return TRUE;
}

const GString *
pv_host_call_get_string (const PvHostCall *self, guint input, gint64 index)
{
  return pv_strings_get (self->resources->strings, pv_tensor_get_int (self->in[input]->tensor, index));
}

void
pv_datum_copy_element (const PvDatum *datum, gint64 index, gpointer elements, gint64 position)
{
  gsize size = (gsize) pv_dtype_get_runnable_size (datum->dtype);
  char *target = (char *) elements + (gsize) position * size;
  gsize stored;
  const char *data = g_bytes_get_data (datum->tensor->data, &stored);

  if (stored == 0)
    memset (target, 0, size);
  else
    memcpy (target, data + MIN ((gsize) index * size, stored - size), size);
}

gboolean
pv_host_call_give_picked (const PvHostCall *self, guint port, const PvShape *shape, const gint64 *positions,
                          GError **error)
{
  gpointer elements = pv_host_call_give (self, port, shape, error);

  for (gint64 i = 0; elements && i < pv_shape_count (shape); i++)
    pv_datum_copy_element (self->in[0], positions[i], elements, i);
  return elements != NULL;
}

int
pv_compare_elements (gconstpointer a, gconstpointer b, gpointer tensor)
{
  double x = pv_tensor_get_double (tensor, *(const gint64 *) a);
  double y = pv_tensor_get_double (tensor, *(const gint64 *) b);

  if (!pv_dtype_is_real (((const PvTensor *) tensor)->dtype))
    return PV_COMPARE (pv_tensor_get_int (tensor, *(const gint64 *) b),
                       pv_tensor_get_int (tensor, *(const gint64 *) a));
  return isnan (x) || isnan (y) ? PV_COMPARE (!isnan (x), !isnan (y)) : PV_COMPARE (y, x);
}

/* In a loop nothing else has that input, so a turn costs the same however long the list is. */
GPtrArray *
pv_host_call_give_changed (const PvHostCall *self)
{
  PvDatum *list = self->in[0];

  self->out[0] = pv_datum_is_unshared (list) ? pv_datum_ref (list)
                                             : pv_datum_new_view (list, list->dtype, &list->shape, 0);
  return self->out[0]->items;
}
