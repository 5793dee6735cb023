#include "core/graph/pv-node.h"

#include <string.h>

/* A longer number is taken as part of the name, so that no port can claim a vast list of outputs. */
#define MAX_PORT_DIGITS 5

/* Most names differ in their first two bytes, which saves a call. */
static inline gboolean
is_same_name (const char *a, const char *b)
{
  if (a[0] != b[0])
    return FALSE;
  if (a[0] == '\0')
    return TRUE;
  return a[1] == b[1] && g_str_equal (a, b);
}

const PvValue *
pv_node_get_attr (const PvNode *self, const char *name)
{
  for (guint i = 0; i < self->n_attrs; i++)
    if (is_same_name (self->attrs[i].name, name))
      return &self->attrs[i].value;
  return NULL;
}

const PvValue *
pv_node_get_attr_of_kind (const PvNode *self, const char *name, PvValueKind kind)
{
  const PvValue *value = pv_node_get_attr (self, name);

  return value && value->kind == kind ? value : NULL;
}

gint64
pv_node_get_int (const PvNode *self, const char *name, gint64 fallback)
{
  const PvValue *value = pv_node_get_attr_of_kind (self, name, PV_VALUE_INT);

  return value ? value->i : fallback;
}

gboolean
pv_node_get_bool (const PvNode *self, const char *name, gboolean fallback)
{
  const PvValue *value = pv_node_get_attr_of_kind (self, name, PV_VALUE_BOOL);

  return value ? value->b : fallback;
}

const char *
pv_node_get_string (const PvNode *self, const char *name, const char *fallback)
{
  const PvValue *value = pv_node_get_attr_of_kind (self, name, PV_VALUE_STRING);

  return value ? value->s : fallback;
}

PvDType
pv_node_get_type (const PvNode *self, const char *name)
{
  const PvValue *value = pv_node_get_attr_of_kind (self, name, PV_VALUE_TYPE);

  return value ? value->type : PV_DTYPE_UNKNOWN;
}

const char *
pv_node_next_colocation (const PvNode *self, guint *cursor)
{
  const PvValue *labels = pv_node_get_attr_of_kind (self, PV_COLOCATION_ATTR, PV_VALUE_LIST);

  while (labels && *cursor < labels->length)
    {
      const PvValue *label = &labels->items[(*cursor)++];

      if (label->kind == PV_VALUE_STRING && g_str_has_prefix (label->s, PV_COLOCATION_PREFIX))
        return label->s + strlen (PV_COLOCATION_PREFIX);
    }
  return NULL;
}

const char *
pv_node_get_output_name (const PvNode *self, int port)
{
  if (port < 0 || (guint) port >= self->n_output_names || self->output_names[port][0] == '\0')
    return NULL;
  return self->output_names[port];
}

char *
pv_input_to_string (const PvInput *self)
{
  const char *name;
  gsize length;

  if (!self->node)
    return g_strdup ("");
  if (self->port == PV_CONTROL)
    return g_strconcat ("^", self->node, NULL);

  /* A name that itself ends like a port needs its own spelled out. */
  pv_input_split (self->node, strlen (self->node), &name, &length);
  if (self->port == 0 && name[length] == '\0')
    return g_strdup (self->node);
  return g_strdup_printf ("%s:%d", self->node, self->port);
}

int
pv_input_split (const char *text, gsize text_length, const char **name, gsize *length)
{
  gsize digits = text_length;
  int port = 0;

  *name = text;
  *length = text_length;
  if (text_length > 0 && text[0] == '^')
    {
      *name += 1;
      *length -= 1;
      return PV_CONTROL;
    }

  while (digits > 0 && g_ascii_isdigit (text[digits - 1]))
    digits--;
  if (digits < 2 || digits == text_length || text[digits - 1] != ':'
      || text_length - digits > MAX_PORT_DIGITS)
    return 0;

  *length = digits - 1;
  for (gsize i = digits; i < text_length; i++)
    port = 10 * port + g_ascii_digit_value (text[i]);
  return port;
}

void
pv_node_set_error (const PvNode *self, GError **error, PvError code, const char *format, ...)
{
  g_autofree char *cause = NULL;
  va_list args;

  va_start (args, format);
  cause = g_strdup_vprintf (format, args);
  va_end (args);
  g_set_error (error, PV_ERROR, code, "%s (%s): %s", self->name, self->op, cause);
}

char *
pv_origin_to_string (PvOrigin origin)
{
  if (origin.offset == PV_NO_ORIGIN.offset)
    return g_strdup (_ ("the list of nodes"));
  if (origin.line > 0)
    return g_strdup_printf (_ ("line %u"), origin.line);
  return g_strdup_printf (_ ("byte %u"), origin.offset);
}

void
pv_origin_set_error (PvOrigin origin, GError **error, const char *format, ...)
{
  g_autofree char *place = pv_origin_to_string (origin);
  g_autofree char *cause = NULL;
  va_list args;

  va_start (args, format);
  cause = g_strdup_vprintf (format, args);
  va_end (args);
  g_set_error (error, PV_ERROR, PV_ERROR_FILE, "%s: %s", place, cause);
}
