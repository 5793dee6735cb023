#include "core/formats/pv-value-json.h"

#include <string.h>

#include "core/graph/pv-tensor-parse.h"
#include "core/graph/pv-tensor-text.h"
#include "core/graph/pv-value-text.h"

#define MAX_ELEMENTS_AS_TEXT 256
#define BASE64_ALPHABET G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/"
#define BASE64_GROUP_SIZE 4
#define BASE64_MAX_PADDING 2

static const char *const kind_keys[] = {
  [PV_VALUE_OPAQUE] = "opaque", [PV_VALUE_STRING] = "string", [PV_VALUE_INT] = "int",
  [PV_VALUE_FLOAT] = "float",   [PV_VALUE_BOOL] = "bool",     [PV_VALUE_TYPE] = "type",
  [PV_VALUE_SHAPE] = "shape",   [PV_VALUE_TENSOR] = "tensor", [PV_VALUE_LIST] = "list",
};

static json_t *
encode (gconstpointer data, gsize size, const PvByteStore *store)
{
  g_autofree char *text = NULL;

  if (store)
    {
      json_t *reference = store->put (data, size, store->data);

      if (reference)
        return reference;
    }
  text = g_base64_encode (data, size);
  return json_string_nocheck (text);
}

static gboolean
is_base64 (const char *text, gsize length)
{
  gsize n_digits = strspn (text, BASE64_ALPHABET);
  gsize n_padding = strspn (text + n_digits, "=");

  return length % BASE64_GROUP_SIZE == 0 && n_padding <= BASE64_MAX_PADDING && n_digits + n_padding == length;
}

/* GLib's decoder passes over anything that is not base 64, which would hide damage. */
static GBytes *
decode (json_t *json, const PvByteStore *store, GError **error)
{
  const char *text = json_string_value (json);
  GBytes *stored = store ? store->get (json, store->data) : NULL;
  guchar *data;
  gsize size;

  if (stored)
    return stored;
  if (!text || !is_base64 (text, json_string_length (json)))
    {
      g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("expected a string in base 64"));
      return NULL;
    }
  data = g_base64_decode (text, &size);
  return g_bytes_new_take (data, size);
}

json_t *
pv_opaque_to_json (const PvValue *value, const PvByteStore *store)
{
  return encode (value->s, value->length, store);
}

gboolean
pv_opaque_from_json (json_t *json, const PvByteStore *store, PvArena *arena, PvValue *out, GError **error)
{
  g_autoptr (GBytes) bytes = decode (json, store, error);
  const char *data;
  gsize size;

  if (!bytes)
    return FALSE;

  data = g_bytes_get_data (bytes, &size);
  *out =
      (PvValue){ .kind = PV_VALUE_OPAQUE, .length = (guint) size, .s = pv_arena_strndup (arena, data, size) };
  return TRUE;
}

json_t *
pv_shape_to_json (const PvShape *shape)
{
  json_t *dims = shape->rank == PV_UNKNOWN ? json_null () : json_array ();

  for (int i = 0; i < shape->rank; i++)
    json_array_append_new (dims, json_integer (shape->dim[i]));
  return dims;
}

gboolean
pv_shape_from_json (json_t *json, PvShape *shape, GError **error)
{
  if (json_is_null (json))
    {
      *shape = PV_SHAPE_UNKNOWN;
      return TRUE;
    }

  *shape = PV_SHAPE_SCALAR;
  if (!json_is_array (json) || json_array_size (json) > PV_MAX_RANK)
    return pv_fail (error, PV_ERROR_FILE, _ ("a shape is null, or a list of at most %d sizes"), PV_MAX_RANK);

  for (size_t i = 0; i < json_array_size (json); i++)
    {
      json_int_t size;

      if (!pv_json_unpack (json_array_get (json, i), error, "I", &size))
        return FALSE;
      shape->dim[shape->rank++] = MAX (size, PV_UNKNOWN);
    }
  return TRUE;
}

/* A type without a name of its own, such as a reference, keeps its number. */
static json_t *
dtype_to_json (PvDType dtype)
{
  if (dtype == PV_DTYPE_UNKNOWN || !pv_dtype_get_symbol (dtype))
    return json_integer (dtype);
  return json_string (pv_dtype_get_name (dtype));
}

static gboolean
read_dtype (json_t *json, PvDType *dtype, GError **error)
{
  if (json_is_integer (json))
    {
      *dtype = (PvDType) json_integer_value (json);
      return TRUE;
    }

  *dtype = json_is_string (json) ? pv_dtype_from_name (json_string_value (json)) : PV_DTYPE_UNKNOWN;
  if (*dtype == PV_DTYPE_UNKNOWN)
    return pv_fail (error, PV_ERROR_FILE, _ ("expected a type, such as \"float32\""));
  return TRUE;
}

json_t *
pv_tensor_to_json (const PvTensor *tensor, const PvByteStore *store)
{
  json_t *json = json_pack ("{s:o, s:o}", "dtype", dtype_to_json (tensor->dtype), "shape",
                            pv_shape_to_json (&tensor->shape));
  g_autoptr (GString) text = g_string_new (NULL);
  gsize size;
  gconstpointer data = g_bytes_get_data (tensor->data, &size);

  if (!pv_tensor_is_numeric (tensor) || size / pv_dtype_get_size (tensor->dtype) > MAX_ELEMENTS_AS_TEXT)
    {
      json_object_set_new (json, "base64", encode (data, size, store));
      return json;
    }
  for (gsize i = 0; i < size / pv_dtype_get_size (tensor->dtype); i++)
    {
      if (i > 0)
        g_string_append_c (text, ' ');
      pv_tensor_append_element (tensor, (gint64) i, text);
    }
  json_object_set_new (json, "values", json_string (text->str));
  return json;
}

static GBytes *
read_elements (const char *text, PvDType dtype, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text, " ,", -1);
  g_autoptr (GByteArray) data = g_byte_array_new ();

  for (guint i = 0; words[i]; i++)
    if (words[i][0] && !pv_element_parse (words[i], dtype, data, error))
      return NULL;
  return g_byte_array_free_to_bytes (g_steal_pointer (&data));
}

static gboolean
holds_whole_strings (const PvTensor *tensor)
{
  gsize stored;
  const char *data = g_bytes_get_data (tensor->data, &stored);
  gint64 n_strings = 0;

  for (; stored > 0; n_strings++)
    {
      guint32 length;

      if (stored < sizeof length)
        return FALSE;
      memcpy (&length, data, sizeof length);
      if (length > stored - sizeof length)
        return FALSE;
      data += sizeof length + length;
      stored -= sizeof length + length;
    }
  return n_strings <= pv_shape_count (&tensor->shape);
}

static gboolean
holds_whole_elements (const PvTensor *tensor)
{
  gsize size = pv_dtype_get_size (tensor->dtype);
  gsize stored = g_bytes_get_size (tensor->data);

  if (tensor->dtype == PV_DTYPE_STRING)
    return holds_whole_strings (tensor);
  return size > 0 && stored % size == 0 && (gint64) stored <= pv_shape_bytes (&tensor->shape, tensor->dtype);
}

PvTensor *
pv_tensor_from_json (json_t *json, const PvByteStore *store, GError **error)
{
  g_autoptr (PvTensor) tensor = NULL;
  json_t *dtype;
  json_t *shape;
  json_t *base64 = NULL;
  const char *values = NULL;
  PvTensor plain;

  if (!pv_json_unpack (json, error, "{s:o, s:o, s?s, s?o !}", "dtype", &dtype, "shape", &shape, "values",
                       &values, "base64", &base64))
    return NULL;
  if (!read_dtype (dtype, &plain.dtype, error))
    return NULL;
  if (!pv_shape_from_json (shape, &plain.shape, error))
    return NULL;

  if (values && pv_tensor_is_numeric (&plain))
    plain.data = read_elements (values, plain.dtype, error);
  else
    plain.data = decode (base64, store, error);
  if (!plain.data)
    return NULL;

  tensor = pv_tensor_new (plain.dtype, &plain.shape, plain.data);
  if (holds_whole_elements (tensor))
    return g_steal_pointer (&tensor);

  g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("the values do not fit a %s tensor of shape %s"),
               pv_dtype_get_name (plain.dtype), PV_SHAPE_TEXT (&plain.shape));
  return NULL;
}

static json_t *
content_to_json (const PvValue *value, const PvByteStore *store)
{
  g_autofree char *text = NULL;
  json_t *items;

  switch (value->kind)
    {
    case PV_VALUE_STRING:
      return json_string (value->s);
    case PV_VALUE_INT:
      return json_integer (value->i);
    case PV_VALUE_BOOL:
      return json_boolean (value->b);
    case PV_VALUE_TYPE:
      return dtype_to_json (value->type);
    case PV_VALUE_SHAPE:
      return pv_shape_to_json (value->shape);
    case PV_VALUE_TENSOR:
      return pv_tensor_to_json (value->tensor, store);
    case PV_VALUE_FLOAT:
      /* JSON has no number for infinity. */
      text = pv_value_to_string (value);
      return json_string (text);
    case PV_VALUE_LIST:
      items = json_array ();
      for (guint i = 0; i < value->length; i++)
        json_array_append_new (items, pv_value_store_as_json (&value->items[i], store));
      return items;
    case PV_VALUE_OPAQUE:
      return pv_opaque_to_json (value, store);
    }
  g_return_val_if_reached (NULL);
}

json_t *
pv_value_store_as_json (const PvValue *value, const PvByteStore *store)
{
  if (value->kind == PV_VALUE_STRING && !g_utf8_validate_len (value->s, value->length, NULL))
    return json_pack ("{s:o}", "bytes", pv_opaque_to_json (value, store));
  return json_pack ("{s:o}", kind_keys[value->kind], content_to_json (value, store));
}

json_t *
pv_value_to_json (const PvValue *value)
{
  return pv_value_store_as_json (value, NULL);
}

static gboolean
read_list (json_t *json, const PvByteStore *store, PvArena *arena, PvValue *out, GError **error)
{
  PvValue *items = pv_arena_new0 (arena, PvValue, json_array_size (json));

  *out = (PvValue){ .kind = PV_VALUE_LIST, .length = (guint) json_array_size (json), .items = items };
  for (guint i = 0; i < out->length; i++)
    {
      if (!pv_value_from_json (json_array_get (json, i), store, arena, &items[i], error))
        return FALSE;
      if (items[i].kind == PV_VALUE_LIST || items[i].kind == PV_VALUE_OPAQUE)
        return pv_fail (error, PV_ERROR_FILE, _ ("a list cannot hold a list or an opaque value"));
    }
  return pv_json_unpack (json, error, "[]");
}

static gboolean
read_content (json_t *json, const PvByteStore *store, PvValueKind kind, PvArena *arena, PvValue *out,
              GError **error)
{
  g_autoptr (PvTensor) tensor = NULL;
  const char *text;
  PvShape *shape;
  json_int_t number;

  *out = (PvValue){ .kind = kind };
  switch (kind)
    {
    case PV_VALUE_STRING:
    case PV_VALUE_FLOAT:
      if (!pv_json_unpack (json, error, "s", &text))
        return FALSE;
      return pv_value_parse (text, &(PvValue){ .kind = kind }, arena, out, error);
    case PV_VALUE_BOOL:
      return pv_json_unpack (json, error, "b", &out->b);
    case PV_VALUE_TYPE:
      return read_dtype (json, &out->type, error);
    case PV_VALUE_SHAPE:
      shape = pv_arena_new0 (arena, PvShape, 1);
      out->shape = shape;
      return pv_shape_from_json (json, shape, error);
    case PV_VALUE_LIST:
      return read_list (json, store, arena, out, error);
    case PV_VALUE_INT:
      if (!pv_json_unpack (json, error, "I", &number))
        return FALSE;
      out->i = number;
      return TRUE;
    case PV_VALUE_TENSOR:
      tensor = pv_tensor_from_json (json, store, error);
      if (!tensor)
        return FALSE;
      *out = pv_value_from_tensor (tensor, arena);
      return TRUE;
    case PV_VALUE_OPAQUE:
      return pv_opaque_from_json (json, store, arena, out, error);
    }
  g_return_val_if_reached (FALSE);
}

gboolean
pv_value_from_json (json_t *json, const PvByteStore *store, PvArena *arena, PvValue *out, GError **error)
{
  for (PvValueKind kind = 0; json_object_size (json) == 1 && kind < G_N_ELEMENTS (kind_keys); kind++)
    if (json_object_get (json, kind_keys[kind]))
      return read_content (json_object_get (json, kind_keys[kind]), store, kind, arena, out, error);

  if (json_object_size (json) != 1 || !json_object_get (json, "bytes"))
    return pv_fail (error, PV_ERROR_FILE, _ ("expected a value, such as {\"int\": 3}"));
  if (!pv_opaque_from_json (json_object_get (json, "bytes"), store, arena, out, error))
    return FALSE;
  out->kind = PV_VALUE_STRING;
  return TRUE;
}

gboolean
pv_attrs_from_json (json_t *json, const PvByteStore *store, PvArena *arena, PvNode *node, GError **error)
{
  PvAttr *attrs = pv_arena_new0 (arena, PvAttr, json_object_size (json));
  const char *name;
  json_t *value;

  node->attrs = attrs;
  json_object_foreach (json, name, value)
    {
      PvAttr *attr = &attrs[node->n_attrs++];

      attr->name = pv_arena_strdup (arena, name);
      if (!pv_value_from_json (value, store, arena, &attr->value, error))
        {
          g_prefix_error (error, "%s: ", name);
          return FALSE;
        }
    }
  return TRUE;
}
