#include "core/ops/pv-resources.h"

static void
free_resource (gpointer data)
{
  g_autofree PvResource *resource = data;

  pv_datum_unref (resource->datum);
  g_clear_pointer (&resource->table, g_hash_table_unref);
}

PvResources *
pv_resources_new (void)
{
  PvResources *self = g_new (PvResources, 1);

  *self = (PvResources){
    .list = g_ptr_array_new_with_free_func (free_resource),
    .strings = pv_strings_new (),
    .opened = g_array_new (FALSE, FALSE, sizeof (guint)),
    .by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  return self;
}

void
pv_resources_free (PvResources *self)
{
  g_return_if_fail (self != NULL);

  g_ptr_array_unref (self->list);
  pv_strings_free (self->strings);
  g_array_unref (self->opened);
  g_hash_table_unref (self->by_key);
  g_free (self);
}

guint
pv_resources_declare (PvResources *self, const PvOpContext *context, guint device, const char *key,
                      PvTensor *first)
{
  g_autofree char *full_key = g_strdup_printf ("%u\n%s", device, key);
  PvResource resource = {
    .handle = context->node,
    .facts = { .dtype = PV_DTYPE_RESOURCE,
               .shape = PV_SHAPE_SCALAR,
               .held_dtype = context->out[0].held_dtype,
               .handle_shape = context->out[0].handle_shape },
    .device = device,
  };
  gpointer index;

  if (g_hash_table_lookup_extended (self->by_key, full_key, NULL, &index))
    return GPOINTER_TO_UINT (index);

  if (first)
    resource.datum = pv_resources_adopt_tensor (self, first);
  g_hash_table_insert (self->by_key, g_steal_pointer (&full_key), GUINT_TO_POINTER (self->list->len));
  g_ptr_array_add (self->list, g_memdup2 (&resource, sizeof resource));
  return self->list->len - 1;
}

PvResource *
pv_resources_open (PvResources *self, PvProgram *program, guint index)
{
  PvResource *variable = pv_resources_get (self, index);

  if (variable->is_open)
    return variable;

  variable->is_open = TRUE;
  variable->before = variable->datum ? pv_emit_datum (program, variable->datum) : PV_NO_OPERAND;
  variable->value = variable->before;
  g_array_append_val (self->opened, index);
  return variable;
}

void
pv_resources_close (PvResources *self)
{
  for (guint i = 0; i < self->opened->len; i++)
    pv_resources_get (self, g_array_index (self->opened, guint, i))->is_open = FALSE;
  g_array_set_size (self->opened, 0);
}

void
pv_resources_freeze (PvResources *self)
{
  for (guint i = 0; i < self->list->len; i++)
    if (pv_resources_get (self, i)->datum)
      pv_resources_get (self, i)->datum->is_constant = TRUE;
}

PvDatum *
pv_resources_adopt_tensor (PvResources *self, PvTensor *tensor)
{
  g_autoptr (PvTensor) carried =
      tensor->dtype == PV_DTYPE_STRING ? pv_strings_number (self->strings, tensor) : pv_tensor_ref (tensor);
  PvDatum *datum = pv_datum_new_for_tensor (tensor->dtype, carried);

  datum->is_constant = TRUE;
  return datum;
}
