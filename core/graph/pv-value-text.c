#include "core/graph/pv-value-text.h"

#include <string.h>

#include "core/graph/pv-tensor-parse.h"
#include "core/graph/pv-tensor-text.h"

#define MAX_ITEMS_SHOWN 64
#define MAX_ELEMENTS_TYPED 256

PvValue
pv_value_from_tensor (PvTensor *tensor, PvArena *arena)
{
  pv_arena_keep (arena, pv_tensor_ref (tensor), (GDestroyNotify) pv_tensor_unref);
  return (PvValue){ .kind = PV_VALUE_TENSOR, .tensor = tensor };
}

PvValue
pv_value_from_string (const char *text, PvArena *arena)
{
  return (PvValue){ .kind = PV_VALUE_STRING,
                    .length = (guint) strlen (text),
                    .s = pv_arena_strdup (arena, text) };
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
      g_string_append (out, text);
      break;
    case PV_VALUE_OPAQUE:
      g_string_append (out, _ ("(kept as it is)"));
      break;
    case PV_VALUE_TENSOR:
      text = pv_tensor_to_string (self->tensor, MAX_ELEMENTS_TYPED);
      if (text)
        g_string_append (out, text);
      else
        g_string_append_printf (out, "%s %s", pv_dtype_get_name (self->tensor->dtype),
                                PV_SHAPE_TEXT (&self->tensor->shape));
      break;
    case PV_VALUE_LIST:
      g_string_append_c (out, '[');
      for (guint i = 0; i < MIN (self->length, MAX_ITEMS_SHOWN); i++)
        {
          if (i > 0)
            g_string_append (out, ", ");
          append_value (out, &self->items[i]);
        }
      g_string_append (out, self->length > MAX_ITEMS_SHOWN ? ", ...]" : "]");
      break;
    }
}

char *
pv_value_to_string (const PvValue *self)
{
  GString *out = g_string_new (NULL);

  append_value (out, self);
  return g_string_free (out, FALSE);
}

/* A list is split at its commas, so no item may hold one. */
static gboolean
is_typeable_in_list (const PvValue *item)
{
  if (item->kind == PV_VALUE_SHAPE || item->kind == PV_VALUE_TENSOR || item->kind == PV_VALUE_LIST)
    return FALSE;
  if (item->kind == PV_VALUE_STRING && strchr (item->s, ','))
    return FALSE;
  return pv_value_is_typeable (item);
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
        if (!is_typeable_in_list (item))
          return FALSE;
      return self->length <= MAX_ITEMS_SHOWN;
    case PV_VALUE_INT:
    case PV_VALUE_FLOAT:
    case PV_VALUE_BOOL:
    case PV_VALUE_TYPE:
    case PV_VALUE_SHAPE:
      return TRUE;
    }
  g_return_val_if_reached (FALSE);
}

/* @kind is that of an integer, a float or a truth value. */
static PvDType
get_dtype_of_kind (PvValueKind kind)
{
  if (kind == PV_VALUE_INT)
    return PV_DTYPE_INT64;
  if (kind == PV_VALUE_FLOAT)
    return PV_DTYPE_FLOAT32;
  return PV_DTYPE_BOOL;
}

static gboolean
parse_scalar (const char *word, PvValueKind kind, PvValue *out, GError **error)
{
  g_autoptr (GByteArray) data = g_byte_array_new ();

  *out = (PvValue){ .kind = kind };
  if (kind == PV_VALUE_TYPE)
    {
      out->type = pv_dtype_from_name (word);
      if (out->type == PV_DTYPE_UNKNOWN)
        return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' is not a type, such as float32"), word);
      return TRUE;
    }
  if (!pv_element_parse (word, get_dtype_of_kind (kind), data, error))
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

static char *
dup_without_brackets (const char *text)
{
  char *inner = g_strdup (text[0] == '[' ? text + 1 : text);

  if (g_str_has_suffix (inner, "]"))
    inner[strlen (inner) - 1] = '\0';
  return inner;
}

static gboolean
parse_list (const char *text, const PvValue *like, PvArena *arena, PvValue *out, GError **error)
{
  g_autofree char *inner = dup_without_brackets (text);
  g_auto (GStrv) words = g_strsplit (g_strstrip (inner), ",", -1);
  PvValue *items = pv_arena_new0 (arena, PvValue, g_strv_length (words));
  const PvValue *like_item = like && like->length > 0 ? like->items : NULL;

  *out = (PvValue){ .kind = PV_VALUE_LIST, .length = g_strv_length (words), .items = items };
  for (guint i = 0; words[i]; i++)
    {
      if (strchr (words[i], '['))
        return pv_fail (error, PV_ERROR_USAGE, _ ("a list cannot hold a list"));
      if (!pv_value_parse (g_strstrip (words[i]), like_item, arena, &items[i], error))
        return FALSE;

      /* Without a model, the first item sets the kind of the others. */
      if (!like_item)
        like_item = &items[0];
    }
  return TRUE;
}

static gboolean
parse_tensor (const char *text, const PvValue *like, PvArena *arena, PvValue *out, GError **error)
{
  g_autoptr (PvTensor) tensor = NULL;
  PvDType dtype = PV_DTYPE_FLOAT32;

  if (like && pv_tensor_is_numeric (like->tensor))
    dtype = like->tensor->dtype;

  tensor = pv_tensor_parse (text, dtype, error);
  if (!tensor)
    return FALSE;
  *out = pv_value_from_tensor (tensor, arena);
  return TRUE;
}

gboolean
pv_value_parse (const char *text, const PvValue *like, PvArena *arena, PvValue *out, GError **error)
{
  g_autofree char *word = g_strstrip (g_strdup (text));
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
      *out = (PvValue){ .kind = PV_VALUE_SHAPE, .shape = shape };
      return pv_shape_parse (word, shape, error);
    case PV_VALUE_TENSOR:
      return parse_tensor (text, like, arena, out, error);
    case PV_VALUE_INT:
    case PV_VALUE_FLOAT:
    case PV_VALUE_BOOL:
    case PV_VALUE_TYPE:
      return parse_scalar (word, kind, out, error);
    }
  g_return_val_if_reached (FALSE);
}
