#include "core/program/pv-strings.h"

struct PvStrings
{
  GPtrArray *list;     /* GString, by number */
  GHashTable *numbers; /* from each of those */
};

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

PvStrings *
pv_strings_new (void)
{
  PvStrings *self = g_new (PvStrings, 1);

  self->list = g_ptr_array_new_with_free_func (free_string);
  self->numbers = g_hash_table_new ((GHashFunc) g_string_hash, (GEqualFunc) g_string_equal);
  pv_strings_add (self, "", 0);
  return self;
}

void
pv_strings_free (PvStrings *self)
{
  g_hash_table_unref (self->numbers);
  g_ptr_array_unref (self->list);
  g_free (self);
}

gint64
pv_strings_add (PvStrings *self, const char *bytes, gsize length)
{
  gpointer number;

  if (g_hash_table_lookup_extended (self->numbers, &(GString){ .str = (char *) bytes, .len = length }, NULL,
                                    &number))
    return GPOINTER_TO_UINT (number);

  g_ptr_array_add (self->list, g_string_new_len (bytes, (gssize) length));
  g_hash_table_insert (self->numbers, self->list->pdata[self->list->len - 1],
                       GUINT_TO_POINTER (self->list->len - 1));
  return self->list->len - 1;
}

const GString *
pv_strings_get (const PvStrings *self, gint64 number)
{
  g_return_val_if_fail (number >= 0 && number < self->list->len, self->list->pdata[0]);

  return self->list->pdata[number];
}

/* Where the strings end early, the numbers do too, so that the last repeats in both. */
PvTensor *
pv_strings_number (PvStrings *self, const PvTensor *strings)
{
  GByteArray *numbers = g_byte_array_new ();
  PvStringReader reader = pv_string_reader_start (strings);

  for (gint64 i = 0; i < pv_shape_count (&strings->shape) && pv_string_reader_next (&reader); i++)
    {
      gint64 number = pv_strings_add (self, reader.bytes, reader.length);

      g_byte_array_append (numbers, (const guint8 *) &number, sizeof number);
    }
  return pv_tensor_new (PV_DTYPE_INT64, &strings->shape, g_byte_array_free_to_bytes (numbers));
}

PvTensor *
pv_strings_spell (const PvStrings *self, const PvTensor *numbers)
{
  GString *data = g_string_new (NULL);

  for (gint64 i = 0; i < pv_shape_count (&numbers->shape); i++)
    {
      const GString *string = pv_strings_get (self, pv_tensor_get_int (numbers, i));

      pv_append_string_element (data, string->str, string->len);
    }
  return pv_tensor_new (PV_DTYPE_STRING, &numbers->shape, g_string_free_to_bytes (data));
}
