#include "core/frameworks/tensorflow/ops/pv-list-calls.h"

#define MAX_LENGTH (1 << 26)

/* -1 stands for any size, or by itself for any shape. */
static gboolean
read_item_shape (const PvHostCall *call, guint input, PvShape *shape, GError **error)
{
  PvDatum *spelled = call->in[input];

  *shape = PV_SHAPE_UNKNOWN;
  if (spelled->shape.rank == 0)
    return TRUE;
  if (pv_datum_count (spelled) > PV_MAX_RANK)
    return pv_host_call_fail (call, error, _ ("its items would have more than %d dimensions"), PV_MAX_RANK);
  if (!call->read (call, spelled, error))
    return FALSE;

  shape->rank = (int) pv_datum_count (spelled);
  for (int axis = 0; axis < shape->rank; axis++)
    shape->dim[axis] = MAX (pv_tensor_get_int (spelled->tensor, axis), PV_UNKNOWN);
  return TRUE;
}

static gboolean
check_length (const PvHostCall *call, gint64 length, GError **error)
{
  return (length >= 0 && length <= MAX_LENGTH)
         || pv_host_call_fail (call, error, _ ("a list cannot have %lld items"), (long long) length);
}

static gboolean
check_index (const PvHostCall *call, gint64 index, GError **error)
{
  if (index >= 0 && index < call->in[0]->items->len)
    return TRUE;
  return pv_host_call_fail (call, error, _ ("the index %lld is out of range for a list of length %u"),
                            (long long) index, call->in[0]->items->len);
}

static gboolean
merge_item_shape (const PvHostCall *call, PvShape *shape, const PvShape *other, GError **error)
{
  return pv_shape_merge (shape, other)
         || pv_host_call_fail (call, error, _ ("an item of shape %s does not suit a list of %s"),
                               PV_SHAPE_TEXT (other), PV_SHAPE_TEXT (shape));
}

static PvDatum *
new_zeros (PvDType dtype, const PvShape *shape)
{
  g_autoptr (PvTensor) zeros = NULL;

  if (dtype == PV_DTYPE_VARIANT)
    return pv_datum_new_list (&PV_SHAPE_UNKNOWN, 0);
  zeros = pv_tensor_new (pv_dtype_get_carrier (dtype), shape, g_bytes_new (NULL, 0));
  return pv_datum_new_for_tensor (dtype, zeros);
}

static gboolean
check_type (const PvHostCall *call, const PvDatum *item, PvDType dtype, GError **error)
{
  if (item ? item->dtype == dtype : dtype != PV_DTYPE_RESOURCE)
    return TRUE;
  return pv_host_call_fail (call, error, _ ("the list does not hold %s"), pv_dtype_get_name (dtype));
}

/* Sets @shape to the one that all @items have, and that an @input spells. One that is not set takes that too.
 */
static gboolean
find_item_shape (const PvHostCall *call, guint input, const GPtrArray *items, PvShape *shape, GError **error)
{
  if (!read_item_shape (call, input, shape, error)
      || !merge_item_shape (call, shape, &call->in[0]->item_shape, error))
    return FALSE;
  for (guint i = 0; i < items->len; i++)
    if (items->pdata[i] && !merge_item_shape (call, shape, &((PvDatum *) items->pdata[i])->shape, error))
      return FALSE;
  return pv_shape_bytes (shape, PV_DTYPE_INT64) != PV_UNKNOWN
         || pv_host_call_fail (call, error, _ ("no item has been set, so the shape %s is not known in full"),
                               PV_SHAPE_TEXT (shape));
}

/* Gives the item at @index, or zeros if that is not set. @input spells its shape. */
static gboolean
give_item (const PvHostCall *call, guint port, gint64 index, guint input, GError **error)
{
  PvDatum *item = call->in[0]->items->pdata[index];
  PvDType dtype = call->context.out[port].dtype;
  PvShape shape;

  if (!check_type (call, item, dtype, error)
      || (!item && !find_item_shape (call, input, call->in[0]->items, &shape, error)))
    return FALSE;
  call->out[port] = item ? pv_datum_ref (item) : new_zeros (dtype, &shape);
  return TRUE;
}

static gboolean
give_stacked (const PvHostCall *call, const GPtrArray *items, guint input, GError **error)
{
  PvDType dtype = call->context.out[0].dtype;
  PvShape shape;

  for (guint i = 0; i < items->len; i++)
    if (!check_type (call, items->pdata[i], dtype, error))
      return FALSE;
  if (!find_item_shape (call, input, items, &shape, error))
    return FALSE;
  if (shape.rank == PV_MAX_RANK || !pv_dtype_is_in (dtype, PV_ANY_MOVABLE))
    return pv_host_call_fail (call, error, _ ("items of type %s and shape %s cannot be stacked"),
                              pv_dtype_get_name (dtype), PV_SHAPE_TEXT (&shape));

  pv_shape_insert (&shape, 0, items->len);
  call->out[0] = call->join (call, dtype, &shape, items, error);
  return call->out[0] != NULL;
}

static gboolean
give_new (const PvHostCall *call, gint64 length, GError **error)
{
  PvShape shape;

  if (!read_item_shape (call, 0, &shape, error) || !check_length (call, length, error))
    return FALSE;
  call->out[0] = pv_datum_new_list (&shape, (guint) length);
  return TRUE;
}

gboolean
pv_run_list_empty (const PvHostCall *call, GError **error)
{
  return give_new (call, 0, error);
}

gboolean
pv_run_list_reserve (const PvHostCall *call, GError **error)
{
  gint64 length;

  return pv_host_call_read_integer (call, 1, "num_elements", &length, error)
         && give_new (call, length, error);
}

gboolean
pv_run_list_from_tensor (const PvHostCall *call, GError **error)
{
  const PvDatum *whole = call->in[0];
  PvShape shape = whole->shape;
  PvShape declared;
  PvShape merged;

  if (shape.rank == 0)
    return pv_host_call_fail (call, error, _ ("a scalar cannot be made into a list"));
  pv_shape_remove (&shape, 0);
  if (!read_item_shape (call, 1, &declared, error) || !check_length (call, whole->shape.dim[0], error))
    return FALSE;
  merged = declared;
  if (!merge_item_shape (call, &merged, &shape, error))
    return FALSE;

  call->out[0] = pv_datum_new_list (&declared, (guint) whole->shape.dim[0]);
  for (guint i = 0; i < call->out[0]->items->len; i++)
    call->out[0]->items->pdata[i] = pv_datum_new_view (
        whole, whole->dtype, &shape, i * (pv_datum_get_size (whole) / call->out[0]->items->len));
  return TRUE;
}

/* The list grows to hold @index. */
static gboolean
store (const PvHostCall *call, gint64 index, PvDatum *item, GError **error)
{
  PvShape shape = call->in[0]->item_shape;
  GPtrArray *items;

  if (!merge_item_shape (call, &shape, &item->shape, error) || !check_length (call, index + 1, error))
    return FALSE;
  items = pv_host_call_give_changed (call);
  g_ptr_array_set_size (items, (int) MAX (items->len, index + 1));
  pv_datum_replace ((PvDatum **) &items->pdata[index], pv_datum_thaw (item));
  return TRUE;
}

gboolean
pv_run_list_set_item (const PvHostCall *call, GError **error)
{
  gboolean grows = pv_node_get_bool (call->context.node, "resize_if_index_out_of_bounds", FALSE);
  gint64 index;

  if (!pv_host_call_read_integer (call, 1, "index", &index, error))
    return FALSE;
  return ((grows && index >= 0) || check_index (call, index, error))
         && store (call, index, call->in[2], error);
}

gboolean
pv_run_list_push_back (const PvHostCall *call, GError **error)
{
  return store (call, call->in[0]->items->len, call->in[1], error);
}

gboolean
pv_run_list_pop_back (const PvHostCall *call, GError **error)
{
  guint length = call->in[0]->items->len;

  if (length == 0)
    return pv_host_call_fail (call, error, _ ("the list is empty"));
  if (!give_item (call, 1, length - 1, 1, error))
    return FALSE;
  g_ptr_array_set_size (pv_host_call_give_changed (call), (int) length - 1);
  return TRUE;
}

gboolean
pv_run_list_resize (const PvHostCall *call, GError **error)
{
  gint64 length;

  if (!pv_host_call_read_integer (call, 1, "size", &length, error) || !check_length (call, length, error))
    return FALSE;
  g_ptr_array_set_size (pv_host_call_give_changed (call), (int) length);
  return TRUE;
}

gboolean
pv_run_list_get_item (const PvHostCall *call, GError **error)
{
  gint64 index;

  return pv_host_call_read_integer (call, 1, "index", &index, error) && check_index (call, index, error)
         && give_item (call, 0, index, 2, error);
}

gboolean
pv_run_list_stack (const PvHostCall *call, GError **error)
{
  gint64 expected = pv_node_get_int (call->context.node, "num_elements", PV_UNKNOWN);

  if (expected >= 0 && expected != call->in[0]->items->len)
    return pv_host_call_fail (call, error, _ ("the list has the length %u, not %lld"),
                              call->in[0]->items->len, (long long) expected);
  return give_stacked (call, call->in[0]->items, 1, error);
}

gboolean
pv_run_list_gather (const PvHostCall *call, GError **error)
{
  g_autoptr (GPtrArray) picked = g_ptr_array_new ();

  if (!call->read (call, call->in[1], error))
    return FALSE;
  for (gint64 i = 0; i < pv_datum_count (call->in[1]); i++)
    {
      gint64 index = pv_tensor_get_int (call->in[1]->tensor, i);

      if (!check_index (call, index, error))
        return FALSE;
      g_ptr_array_add (picked, call->in[0]->items->pdata[index]);
    }
  return give_stacked (call, picked, 2, error);
}

gboolean
pv_run_list_length (const PvHostCall *call, GError **error)
{
  return pv_host_call_give_integers (call, 0, &PV_SHAPE_SCALAR, &(gint64){ call->in[0]->items->len }, error);
}

gboolean
pv_run_list_element_shape (const PvHostCall *call, GError **error)
{
  const PvShape *shape = &call->in[0]->item_shape;

  if (shape->rank == PV_UNKNOWN)
    return pv_host_call_give_integers (call, 0, &PV_SHAPE_SCALAR, &(gint64){ PV_UNKNOWN }, error);
  return pv_host_call_give_integers (call, 0, &PV_SHAPE (shape->rank), shape->dim, error);
}

static PvDatum *
new_zeros_like (PvDatum *datum)
{
  PvDatum *zeros;

  if (!datum || datum->dtype == PV_DTYPE_RESOURCE)
    return pv_datum_ref (datum);
  if (!datum->items)
    return new_zeros (datum->dtype, &datum->shape);

  zeros = pv_datum_new_list (&datum->item_shape, datum->items->len);
  for (guint i = 0; i < datum->items->len; i++)
    zeros->items->pdata[i] = new_zeros_like (datum->items->pdata[i]);
  return zeros;
}

gboolean
pv_run_list_zeros_like (const PvHostCall *call, GError **error)
{
  call->out[0] = new_zeros_like (call->in[0]);
  return TRUE;
}

static gboolean
is_blank (const PvDatum *item)
{
  return !item || (item->tensor && g_bytes_get_size (item->tensor->data) == 0);
}

/* The gradient of a loop adds lists that have an item each, so the host hardly ever has to compute. */
static gboolean
add_item (const PvHostCall *call, PvDatum **sum, PvDatum *item, GError **error)
{
  gsize size;
  gpointer elements;
  PvDatum *result;

  if (is_blank (item) || is_blank (*sum))
    {
      if (item && is_blank (*sum))
        pv_datum_replace (sum, pv_datum_ref (item));
      return TRUE;
    }
  if (item->dtype != (*sum)->dtype || !pv_dtype_is_real (item->dtype)
      || !pv_shape_equal (&item->shape, &(*sum)->shape))
    return pv_host_call_fail (call, error, _ ("the items of its lists are no floats of one shape"));
  if (!call->read (call, item, error) || !call->read (call, *sum, error))
    return FALSE;

  size = pv_dtype_get_size (item->dtype);
  result = pv_datum_new_on_host (item->dtype, &item->shape, &elements);
  if (!result)
    return pv_host_call_fail (call, error, _ ("out of memory for a tensor of shape %s"),
                              PV_SHAPE_TEXT (&item->shape));
  for (gint64 i = 0; i < pv_datum_count (item); i++)
    pv_element_store ((char *) elements + (gsize) i * size, item->dtype,
                      pv_tensor_get_double ((*sum)->tensor, i) + pv_tensor_get_double (item->tensor, i));
  pv_datum_replace (sum, result);
  return TRUE;
}

gboolean
pv_run_list_add (const PvHostCall *call, GError **error)
{
  GPtrArray *sums = pv_host_call_give_changed (call);

  for (guint i = 1; i < call->context.n_in; i++)
    {
      const GPtrArray *items = call->in[i]->items;

      if (items->len != sums->len)
        return pv_host_call_fail (call, error, _ ("the list has the length %u, not %lld"), items->len,
                                  (long long) sums->len);
      for (guint k = 0; k < items->len; k++)
        if (!add_item (call, (PvDatum **) &sums->pdata[k], items->pdata[k], error))
          return FALSE;
    }
  return TRUE;
}

gboolean
pv_run_optional_from_value (const PvHostCall *call, GError **error)
{
  call->out[0] = pv_datum_new_list (&PV_SHAPE_UNKNOWN, call->context.n_in);
  for (guint i = 0; i < call->context.n_in; i++)
    call->out[0]->items->pdata[i] = pv_datum_ref (call->in[i]);
  return TRUE;
}

gboolean
pv_run_optional_get_value (const PvHostCall *call, GError **error)
{
  const GPtrArray *values = call->in[0]->items;

  for (guint i = 0; i < call->context.n_out; i++)
    {
      if (i >= values->len || !values->pdata[i])
        return pv_host_call_fail (call, error, _ ("the optional has no value"));
      if (!check_type (call, values->pdata[i], call->context.out[i].dtype, error))
        return FALSE;
      call->out[i] = pv_datum_ref (values->pdata[i]);
    }
  return TRUE;
}
