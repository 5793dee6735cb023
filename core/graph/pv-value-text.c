#include "core/graph/pv-value-text.h"

#include <string.h>

#include "core/graph/pv-tensor-parse.h"
#include "core/graph/pv-tensor-text.h"

#define MAX_ITEMS_SHOWN 64
#define MAX_ELEMENTS_TYPED 256

PvValue
pv_value_from_tensor (PvTensor *tensor, PvArena *arena)
{
  return (PvValue){ PV_VALUE_TENSOR, .tensor = pv_arena_keep (arena, pv_tensor_ref (tensor),
                                                              (GDestroyNotify) pv_tensor_unref) };
}

PvValue
pv_value_from_string (const char *text, PvArena *arena)
{
  return (PvValue){ PV_VALUE_STRING, (guint) strlen (text), .s = pv_arena_strdup (arena, text) };
}

static void
append_value (GString *out, const PvValue *self)
{
  g_autofree char *text = NULL;

  switch (self->kind)
    {
    case PV_VALUE_INT:
      g_string_append_printf (out, "%" G_GINT64_FORMAT, self->i);
      break;
    case PV_VALUE_FLOAT:
      pv_append_real (out, (double) self->f, PV_DTYPE_FLOAT32);
      break;
    case PV_VALUE_BOOL:
      g_string_append (out, self->b ? "true" : "false");
      break;
    case PV_VALUE_TYPE:
      g_string_append (out, pv_dtype_get_name (self->type));
      break;
    case PV_VALUE_SHAPE:
      g_string_append (out, PV_SHAPE_TEXT (self->shape));
      break;
    case PV_VALUE_STRING:
      text = g_utf8_make_valid (self->s, self->length);
      break;
    case PV_VALUE_OPAQUE:
      g_string_append (out, _ ("(kept as it is)"));
      break;
    case PV_VALUE_TENSOR:
      text = pv_tensor_to_string (self->tensor, MAX_ELEMENTS_TYPED);
      text = text ? text
                  : g_strdup_printf ("%s %s", pv_dtype_get_name (self->tensor->dtype),
                                     PV_SHAPE_TEXT (&self->tensor->shape));
      break;
    case PV_VALUE_LIST:
      g_string_append_c (out, '[');
      for (guint i = 0; i < MIN (self->length, MAX_ITEMS_SHOWN); i++)
        append_value (g_string_append (out, i ? ", " : ""), &self->items[i]);
      g_string_append (out, self->length > MAX_ITEMS_SHOWN ? ", ...]" : "]");
      break;
    }
  g_string_append (out, text ? text : "");
}

char *
pv_value_to_string (const PvValue *self)
{
  GString *out = g_string_new (NULL);

  append_value (out, self);
  return g_string_free (out, FALSE);
}

gboolean
pv_value_is_typeable (const PvValue *self)
{
  switch (self->kind)
    {
    case PV_VALUE_OPAQUE:
      return FALSE;
    case PV_VALUE_STRING:
      return g_utf8_validate_len (self->s, self->length, NULL);
    case PV_VALUE_TENSOR:
      return pv_tensor_is_numeric (self->tensor) && pv_shape_count (&self->tensor->shape) > 0
             && pv_shape_count (&self->tensor->shape) <= MAX_ELEMENTS_TYPED;
    case PV_VALUE_LIST:
      for (const PvValue *item = self->items; item < self->items + self->length; item++)
        if (item->kind >= PV_VALUE_SHAPE || !pv_value_is_typeable (item)
            || (item->kind == PV_VALUE_STRING && strchr (item->s, ',')))
          return FALSE;
      return self->length <= MAX_ITEMS_SHOWN;
    default:
      return TRUE;
    }
}

static gboolean
parse_scalar (const char *word, PvValueKind kind, PvValue *out, GError **error)
{
  g_autoptr (GByteArray) data = g_byte_array_new ();

  *out = (PvValue){ .kind = kind };
  if (kind == PV_VALUE_TYPE)
    {
      out->type = pv_dtype_from_name (word);
      return out->type != PV_DTYPE_UNKNOWN
             || pv_fail (error, PV_ERROR_USAGE, _ ("'%s' is not a type, such as float32"), word);
    }
  if (!pv_element_parse (word,
                         kind == PV_VALUE_INT     ? PV_DTYPE_INT64
                         : kind == PV_VALUE_FLOAT ? PV_DTYPE_FLOAT32
                                                  : PV_DTYPE_BOOL,
                         data, error))
    return FALSE;
  memcpy (&out->i, data->data, data->len);
  return TRUE;
}

static PvValueKind
guess_kind (const char *text)
{
  PvValue value;

  if (text[0] == '[')
    return PV_VALUE_LIST;
  if (g_ascii_strcasecmp (text, "true") == 0 || g_ascii_strcasecmp (text, "false") == 0)
    return PV_VALUE_BOOL;
  if (parse_scalar (text, PV_VALUE_FLOAT, &value, NULL))
    return strpbrk (text, ".eEnN") ? PV_VALUE_FLOAT : PV_VALUE_INT;
  return pv_dtype_from_name (text) != PV_DTYPE_UNKNOWN ? PV_VALUE_TYPE : PV_VALUE_STRING;
}

static gboolean
parse_list (const char *text, const PvValue *like, PvArena *arena, PvValue *out, GError **error)
{
  g_autofree char *inner = g_strndup (text + (text[0] == '['), strlen (text) - (text[0] == '[')
                                                                   - (guint) g_str_has_suffix (text, "]"));
  g_auto (GStrv) words = g_strsplit (g_strstrip (inner), ",", -1);
  PvValue *items = pv_arena_new0 (arena, PvValue, g_strv_length (words));

  *out = (PvValue){ PV_VALUE_LIST, g_strv_length (words), .items = items };
  for (guint i = 0; words[i]; i++)
    {
      if (strchr (words[i], '['))
        return pv_fail (error, PV_ERROR_USAGE, _ ("a list cannot hold a list"));
      if (!pv_value_parse (g_strstrip (words[i]),
                           like && like->length ? like->items
                           : i                  ? items
                                                : NULL,
                           arena, &items[i], error))
        return FALSE;
    }
  return TRUE;
}

gboolean
pv_value_parse (const char *text, const PvValue *like, PvArena *arena, PvValue *out, GError **error)
{
  g_autofree char *word = g_strstrip (g_strdup (text));
  g_autoptr (PvTensor) tensor = NULL;
  PvValueKind kind = like ? like->kind : guess_kind (word);
  PvShape *shape;

  switch (kind)
    {
    case PV_VALUE_LIST:
      return parse_list (word, like, arena, out, error);
    case PV_VALUE_OPAQUE:
      return pv_fail (error, PV_ERROR_USAGE, _ ("a value of this kind cannot be typed"));
    case PV_VALUE_STRING:
      *out = pv_value_from_string (like ? text : word, arena);
      return TRUE;
    case PV_VALUE_SHAPE:
      shape = pv_arena_new0 (arena, PvShape, 1);
      *out = (PvValue){ PV_VALUE_SHAPE, .shape = shape };
      return pv_shape_parse (word, shape, error);
    case PV_VALUE_TENSOR:
      tensor = pv_tensor_parse (
          text, like && pv_tensor_is_numeric (like->tensor) ? like->tensor->dtype : PV_DTYPE_FLOAT32, error);
      if (tensor)
        *out = pv_value_from_tensor (tensor, arena);
      return tensor != NULL;
    default:
      return parse_scalar (word, kind, out, error);
    }
}
