#include "core/device/pv-device-spec.h"

#include "core/base/pv-error.h"

static const char *
skip_spaces (const char *text)
{
  while (*text && g_unichar_isspace (g_utf8_get_char (text)))
    text = g_utf8_next_char (text);
  return text;
}

/* Python's int(): spaces around, a sign, digits of any script, and single underscores between them. */
static gboolean
parse_integer (const char *text, const char **out, GError **error)
{
  g_autoptr (GString) digits = g_string_new (NULL);
  const char *at = skip_spaces (text);
  gboolean negative = *at == '-';
  gboolean after_digit = FALSE;

  if (*at == '-' || *at == '+')
    at++;
  for (; *at; at = g_utf8_next_char (at))
    {
      int digit = g_unichar_digit_value (g_utf8_get_char (at));

      if (digit < 0 && !(*at == '_' && after_digit))
        break;
      after_digit = digit >= 0;
      if (digit > 0 || (digit == 0 && digits->len > 0))
        g_string_append_c (digits, (char) ('0' + digit));
    }
  if (!after_digit || *skip_spaces (at))
    return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' is not a whole number"), text);

  if (digits->len == 0)
    g_string_append_c (digits, '0');
  else if (negative)
    g_string_prepend_c (digits, '-');
  *out = g_intern_string (digits->str);
  return TRUE;
}

static const char *
find_short_type (const char *word)
{
  static const char *const types[] = { "CPU", "GPU", "TPU", "EPU", "CUSTOM" };

  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_ascii_strcasecmp (word, types[i]) == 0)
      return types[i];
  return NULL;
}

static gboolean
set_device (PvDeviceSpec *self, const char *type, const char *index, GError **error)
{
  if (self->field[PV_FIELD_TYPE])
    return pv_fail (error, PV_ERROR_USAGE, _ ("it names two device types"));

  if (g_str_equal (type, "cpu") || g_str_equal (type, "gpu"))
    type = find_short_type (type);
  self->field[PV_FIELD_TYPE] = g_intern_string (type);
  if (!index || g_str_equal (index, "*"))
    return TRUE;
  return parse_integer (index, &self->field[PV_FIELD_INDEX], error);
}

static gboolean
parse_piece (PvDeviceSpec *self, const char *piece, GError **error)
{
  static const char *const keys[] = { "job", "replica", "task" };
  g_auto (GStrv) words = g_strsplit (piece, ":", -1);
  guint n_words = g_strv_length (words);

  if (n_words == 0 || words[0][0] == '\0')
    return TRUE;

  for (PvField field = 0; field < G_N_ELEMENTS (keys); field++)
    if (n_words == 2 && g_str_equal (words[0], keys[field]))
      {
        self->field[field] = g_intern_string (words[1]);
        return TRUE;
      }
  if (n_words <= 2 && find_short_type (words[0]))
    return set_device (self, find_short_type (words[0]), words[1], error);
  if (n_words == 3 && g_str_equal (words[0], "device"))
    return set_device (self, words[1], words[2], error);

  return pv_fail (error, PV_ERROR_USAGE,
                  _ ("'%s' is none of job:NAME, replica:N, task:N, device:TYPE:N, CPU:N and GPU:N"), piece);
}

static gboolean
parse_pieces (const char *text, PvDeviceSpec *out, GError **error)
{
  g_auto (GStrv) pieces = g_strsplit (text, "/", -1);

  for (guint i = 0; pieces[i]; i++)
    if (!parse_piece (out, pieces[i], error))
      return FALSE;
  for (PvField field = PV_FIELD_REPLICA; field <= PV_FIELD_TASK; field++)
    if (out->field[field] && !parse_integer (out->field[field], &out->field[field], error))
      return FALSE;
  return TRUE;
}

gboolean
pv_device_spec_parse (const char *text, PvDeviceSpec *out, GError **error)
{
  *out = (PvDeviceSpec){ 0 };
  if (!g_utf8_validate (text, -1, NULL))
    return pv_fail (error, PV_ERROR_USAGE, _ ("a device scope must be UTF-8 text"));
  if (parse_pieces (text, out, error))
    return TRUE;

  *out = (PvDeviceSpec){ 0 };
  g_prefix_error (error, _ ("'%s' is not a device scope: "), text);
  return FALSE;
}

const char *
pv_device_spec_to_string (const PvDeviceSpec *self)
{
  static const char *const prefixes[] = { "/job:", "/replica:", "/task:", "/device:" };
  g_autoptr (GString) text = g_string_new (NULL);

  for (PvField field = 0; field < G_N_ELEMENTS (prefixes); field++)
    if (self->field[field])
      g_string_append_printf (text, "%s%s", prefixes[field], self->field[field]);
  if (self->field[PV_FIELD_TYPE])
    g_string_append_printf (text, ":%s", self->field[PV_FIELD_INDEX] ? self->field[PV_FIELD_INDEX] : "*");
  return g_intern_string (text->str);
}

gboolean
pv_device_spec_parse_stored (const char *device, PvDeviceSpec *out)
{
  g_autofree char *respelled = NULL;
  PvDeviceName name;

  if (pv_device_spec_parse (device, out, NULL))
    return TRUE;
  if (!pv_device_name_parse (device, &name))
    return FALSE;

  respelled = pv_device_name_to_string (&name);
  return pv_device_spec_parse (respelled, out, NULL);
}

const char *
pv_device_spec_nest (const char *device, const PvDeviceSpec *inner)
{
  PvDeviceSpec merged;

  /* What cannot be read sets nothing, and so is replaced. */
  pv_device_spec_parse_stored (device, &merged);
  for (PvField field = 0; field < PV_N_FIELDS; field++)
    if (inner->field[field])
      merged.field[field] = inner->field[field];
  return pv_device_spec_to_string (&merged);
}
