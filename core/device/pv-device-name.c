#include "core/device/pv-device-name.h"

#include <glib/gi18n.h>
#include <string.h>

static gboolean
skip (const char **at, const char *prefix)
{
  if (!g_str_has_prefix (*at, prefix))
    return FALSE;
  *at += strlen (prefix);
  return TRUE;
}

static gboolean
parse_word (const char **at, PvDeviceName *out, PvField field)
{
  const char *start = *at;
  g_autofree char *word = NULL;

  pv_device_name_unset (out, PV_FIELD_BIT (field));
  if (skip (at, "*"))
    return TRUE;
  if (!g_ascii_isalpha (**at))
    return FALSE;

  while (g_ascii_isalnum (**at) || **at == '_')
    (*at)++;
  word = g_strndup (start, (gsize) (*at - start));
  pv_device_name_set (out, field, (gint32) g_quark_from_string (word));
  return TRUE;
}

static gboolean
parse_number (const char **at, PvDeviceName *out, PvField field)
{
  guint64 number = 0;

  pv_device_name_unset (out, PV_FIELD_BIT (field));
  if (skip (at, "*"))
    return TRUE;
  if (!g_ascii_isdigit (**at))
    return FALSE;

  for (; g_ascii_isdigit (**at); (*at)++)
    if (!g_uint64_checked_mul (&number, number, 10)
        || !g_uint64_checked_add (&number, number, (guint64) g_ascii_digit_value (**at)))
      return FALSE;

  /* TensorFlow reads 64 bits and keeps 32. */
  pv_device_name_set (out, field, (gint32) (guint32) number);
  return TRUE;
}

static gboolean
parse_short_form (const char **at, PvDeviceName *out, const char *type)
{
  pv_device_name_set (out, PV_FIELD_TYPE, (gint32) g_quark_from_static_string (type));
  return parse_number (at, out, PV_FIELD_INDEX);
}

static gboolean
parse_piece (const char **at, PvDeviceName *out)
{
  if (skip (at, "/job:"))
    return parse_word (at, out, PV_FIELD_JOB);
  if (skip (at, "/replica:"))
    return parse_number (at, out, PV_FIELD_REPLICA);
  if (skip (at, "/task:"))
    return parse_number (at, out, PV_FIELD_TASK);
  if (skip (at, "/cpu:") || skip (at, "/CPU:"))
    return parse_short_form (at, out, "CPU");
  if (skip (at, "/gpu:") || skip (at, "/GPU:"))
    return parse_short_form (at, out, "GPU");
  if (!skip (at, "/device:") || !parse_word (at, out, PV_FIELD_TYPE))
    return FALSE;

  pv_device_name_unset (out, PV_FIELD_BIT (PV_FIELD_INDEX));
  if (!skip (at, ":"))
    return TRUE;
  return parse_number (at, out, PV_FIELD_INDEX);
}

gboolean
pv_device_name_parse (const char *text, PvDeviceName *out)
{
  PvDeviceName name = { 0 };

  *out = name;
  if (g_str_equal (text, "/"))
    return TRUE;
  while (*text)
    if (!parse_piece (&text, &name))
      return FALSE;
  *out = name;
  return TRUE;
}

const char *
pv_device_name_get_job (const PvDeviceName *self)
{
  return g_quark_to_string ((GQuark) self->value[PV_FIELD_JOB]);
}

const char *
pv_device_name_get_type (const PvDeviceName *self)
{
  return g_quark_to_string ((GQuark) self->value[PV_FIELD_TYPE]);
}

char *
pv_device_name_to_string (const PvDeviceName *self)
{
  GString *text = g_string_new (NULL);

  if (pv_device_name_has (self, PV_FIELD_JOB))
    g_string_append_printf (text, "/job:%s", pv_device_name_get_job (self));
  if (pv_device_name_has (self, PV_FIELD_REPLICA))
    g_string_append_printf (text, "/replica:%d", self->value[PV_FIELD_REPLICA]);
  if (pv_device_name_has (self, PV_FIELD_TASK))
    g_string_append_printf (text, "/task:%d", self->value[PV_FIELD_TASK]);
  if (pv_device_name_has (self, PV_FIELD_TYPE))
    {
      g_string_append_printf (text, "/device:%s:", pv_device_name_get_type (self));
      if (pv_device_name_has (self, PV_FIELD_INDEX))
        g_string_append_printf (text, "%d", self->value[PV_FIELD_INDEX]);
      else
        g_string_append_c (text, '*');
    }
  return g_string_free (text, FALSE);
}

char *
pv_device_name_describe (const PvDeviceName *self)
{
  if (self->set == 0)
    return g_strdup (_ ("no device"));
  if (self->set == PV_FIELDS_OF_DEVICE)
    return g_strdup_printf ("%s:%d", pv_device_name_get_type (self), self->value[PV_FIELD_INDEX]);
  if (self->set == PV_FIELD_BIT (PV_FIELD_TYPE))
    return g_strdup_printf (_ ("any %s"), pv_device_name_get_type (self));
  if (self->set == PV_FIELD_BIT (PV_FIELD_INDEX))
    return g_strdup_printf (_ ("any device numbered %d"), self->value[PV_FIELD_INDEX]);
  return pv_device_name_to_string (self);
}

void
pv_device_name_set (PvDeviceName *self, PvField field, gint32 value)
{
  self->set |= PV_FIELD_BIT (field);
  self->value[field] = value;
}

void
pv_device_name_unset (PvDeviceName *self, guint fields)
{
  self->set &= ~fields;
  for (PvField field = 0; field < PV_N_FIELDS; field++)
    if (fields & PV_FIELD_BIT (field))
      self->value[field] = 0;
}

guint
pv_device_name_count_fields (const PvDeviceName *self)
{
  return (guint) __builtin_popcount (self->set);
}

void
pv_device_name_overwrite (PvDeviceName *self, const PvDeviceName *other)
{
  for (PvField field = 0; field < PV_N_FIELDS && other->set; field++)
    if (pv_device_name_has (other, field))
      pv_device_name_set (self, field, other->value[field]);
}

guint
pv_device_name_clashes (const PvDeviceName *a, const PvDeviceName *b)
{
  guint differing = 0;

  for (PvField field = 0; field < PV_N_FIELDS && (a->set & b->set); field++)
    if (a->value[field] != b->value[field])
      differing |= PV_FIELD_BIT (field);
  return differing & a->set & b->set;
}

gboolean
pv_device_name_combine (PvDeviceName *self, const PvDeviceName *other, gboolean lenient)
{
  guint clashes = pv_device_name_clashes (self, other);
  guint tolerated = lenient ? PV_FIELDS_OF_DEVICE : 0;

  if (other->set == 0)
    return TRUE;
  if (clashes & ~tolerated)
    return FALSE;

  /* An index means nothing without its type. */
  if (clashes & PV_FIELD_BIT (PV_FIELD_TYPE))
    clashes = PV_FIELDS_OF_DEVICE;
  pv_device_name_overwrite (self, other);
  pv_device_name_unset (self, clashes);
  return TRUE;
}

gboolean
pv_device_name_equal (const PvDeviceName *a, const PvDeviceName *b)
{
  return a->set == b->set && !pv_device_name_clashes (a, b);
}
