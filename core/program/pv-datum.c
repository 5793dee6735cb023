#include "core/program/pv-datum.h"

PvMemoryBlock *
pv_memory_block_ref (PvMemoryBlock *self)
{
  g_ref_count_inc (&self->references);
  return self;
}

void
pv_memory_block_unref (PvMemoryBlock *self)
{
  if (g_ref_count_dec (&self->references))
    self->give_back (self);
}

PvDatum *
pv_datum_new (PvDType dtype, const PvShape *shape)
{
  PvDatum *self = g_new (PvDatum, 1);

  *self = (PvDatum){ .dtype = dtype, .shape = *shape };
  g_ref_count_init (&self->references);
  return self;
}

PvDatum *
pv_datum_new_for_tensor (PvDType dtype, PvTensor *tensor)
{
  PvDatum *self = pv_datum_new (dtype, &tensor->shape);

  self->tensor = pv_tensor_ref (tensor);
  return self;
}

PvDatum *
pv_datum_new_on_host (PvDType dtype, const PvShape *shape, gpointer *elements)
{
  gint64 size = pv_shape_bytes (shape, pv_dtype_get_carrier (dtype));
  PvDatum *self;

  *elements = size >= 0 ? g_try_malloc0 (MAX ((gsize) size, 1)) : NULL;
  if (!*elements)
    return NULL;

  self = pv_datum_new (dtype, shape);
  self->tensor =
      pv_tensor_new (pv_dtype_get_carrier (dtype), shape, g_bytes_new_take (*elements, (gsize) size));
  return self;
}

PvDatum *
pv_datum_new_list (const PvShape *item_shape, guint length)
{
  PvDatum *self = pv_datum_new (PV_DTYPE_VARIANT, &PV_SHAPE_SCALAR);

  self->item_shape = *item_shape;
  self->items = g_ptr_array_new_full (length, (GDestroyNotify) pv_datum_unref);
  g_ptr_array_set_size (self->items, (int) length);
  return self;
}

/* A tensor that repeats its last element is spelled out first, unless the view keeps all its elements. */
static GBytes *
dup_part (const PvTensor *tensor, const PvDatum *view, gsize offset)
{
  gsize whole = (gsize) pv_shape_bytes (&tensor->shape, tensor->dtype);
  g_autoptr (GBytes) dense = NULL;
  gpointer elements;

  if (tensor->dtype == pv_dtype_get_carrier (view->dtype) && pv_datum_get_size (view) == whole)
    return g_bytes_ref (tensor->data);
  if (pv_tensor_is_dense (tensor))
    return g_bytes_new_from_bytes (tensor->data, offset, pv_datum_get_size (view));

  elements = g_malloc (whole);
  pv_tensor_read (tensor, elements);
  dense = g_bytes_new_take (elements, whole);
  return g_bytes_new_from_bytes (dense, offset, pv_datum_get_size (view));
}

static gpointer
copy_item (gconstpointer item, gpointer unused)
{
  return pv_datum_ref ((PvDatum *) item);
}

PvDatum *
pv_datum_new_view (const PvDatum *self, PvDType dtype, const PvShape *shape, gsize offset)
{
  PvDatum *view = pv_datum_new (dtype, shape);

  view->resource = self->resource;
  view->item_shape = self->item_shape;
  if (self->items)
    view->items = g_ptr_array_copy (self->items, copy_item, NULL);
  if (self->tensor)
    view->tensor = pv_tensor_new (pv_dtype_get_carrier (dtype), shape, dup_part (self->tensor, view, offset));
  if (self->block)
    {
      view->block = pv_memory_block_ref (self->block);
      view->offset = self->offset + offset;
    }
  return view;
}

PvDatum *
pv_datum_thaw (PvDatum *self)
{
  if (!self || !self->is_constant)
    return pv_datum_ref (self);
  return pv_datum_new_view (self, self->dtype, &self->shape, 0);
}

PvDatum *
pv_datum_ref (PvDatum *self)
{
  if (self)
    g_ref_count_inc (&self->references);
  return self;
}

void
pv_datum_unref (PvDatum *self)
{
  if (!self || !g_ref_count_dec (&self->references))
    return;
  g_clear_pointer (&self->tensor, pv_tensor_unref);
  g_clear_pointer (&self->block, pv_memory_block_unref);
  g_clear_pointer (&self->items, g_ptr_array_unref);
  g_free (self);
}

void
pv_datum_replace (PvDatum **place, PvDatum *datum)
{
  PvDatum *old = *place;

  *place = datum;
  pv_datum_unref (old);
}

gboolean
pv_datum_is_unshared (const PvDatum *self)
{
  if (self->is_constant || !g_ref_count_compare ((grefcount *) &self->references, 1))
    return FALSE;
  return !self->block || g_ref_count_compare (&self->block->references, 1);
}

gsize
pv_datum_get_size (const PvDatum *self)
{
  return (gsize) (pv_shape_count (&self->shape) * pv_dtype_get_runnable_size (self->dtype));
}

gboolean
pv_datum_is_true (const PvDatum *self)
{
  if (self->shape.rank > 0 || !self->tensor || !pv_dtype_is_runnable (self->tensor->dtype))
    return pv_shape_count (&self->shape) > 0;
  return pv_tensor_get_double (self->tensor, 0) != 0;
}
