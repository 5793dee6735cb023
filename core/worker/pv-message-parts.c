/* What several kinds of message are made of. */
#include "core/worker/pv-messages.h"

GVariant *
pv_pack_bytes (GBytes *bytes)
{
  return g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, bytes, TRUE);
}

GVariant *
pv_pack_array (const GArray *array)
{
  gsize size = (gsize) array->len * g_array_get_element_size ((GArray *) array);

  return g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, array->data, size, 1);
}

void
pv_unpack_array (GVariant *packed, GArray *array)
{
  gsize n_elements = g_variant_get_size (packed) / g_array_get_element_size (array);

  g_array_append_vals (array, g_variant_get_data (packed), (guint) n_elements);
}

const char *
pv_or_empty (const char *text)
{
  return text ? text : "";
}

char *
pv_unless_empty (char *text)
{
  if (text[0] == '\0')
    g_clear_pointer (&text, g_free);
  return text;
}
