#include "core/frameworks/pv-settings.h"

#include <string.h>

PvSettings
pv_settings_new (const PvSetting *definitions)
{
  PvSettings self = { .definitions = definitions };

  for (guint i = 0; definitions[i].key; i++)
    {
      g_assert (i < PV_MAX_SETTINGS);
      self.values[i] = definitions[i].usual;
    }
  return self;
}

void
pv_settings_choose (PvSettings *self, const PvGraph *graph, const PvSource *source)
{
  for (guint i = 0; self->definitions[i].key; i++)
    if (self->definitions[i].choose)
      self->values[i] = self->definitions[i].choose (graph, source);
}

gboolean
pv_settings_equal (const PvSettings *a, const PvSettings *b)
{
  return a->definitions == b->definitions && memcmp (a->values, b->values, sizeof a->values) == 0;
}

const PvSetting *
pv_settings_find (const PvSettings *self, PvSettingRole role)
{
  for (const PvSetting *setting = self->definitions; setting->key; setting++)
    if (setting->role == role)
      return setting;
  return NULL;
}

guint
pv_settings_get (const PvSettings *self, PvSettingRole role)
{
  const PvSetting *setting = pv_settings_find (self, role);

  return setting ? self->values[setting - self->definitions] : 0;
}

void
pv_settings_set (PvSettings *self, PvSettingRole role, guint value)
{
  const PvSetting *setting = pv_settings_find (self, role);

  if (setting)
    self->values[setting - self->definitions] = value;
}

const PvSettingChoice *
pv_settings_get_choice (const PvSettings *self, PvSettingRole role)
{
  const PvSetting *setting = pv_settings_find (self, role);

  return setting && setting->choices ? &setting->choices[pv_settings_get (self, role)] : NULL;
}

static gboolean
is_called (const PvSettingChoice *choice, const char *key)
{
  return g_ascii_strcasecmp (key, choice->key) == 0
         || (choice->synonym && g_ascii_strcasecmp (key, choice->synonym) == 0);
}

gboolean
pv_setting_parse_choice (const PvSetting *self, const char *key, guint *value, GError **error)
{
  g_return_val_if_fail (self->choices != NULL, FALSE);

  for (guint i = 0; self->choices[i].key; i++)
    if (is_called (&self->choices[i], key))
      {
        *value = i;
        return TRUE;
      }
  /* Translators: the first %s is a clause such as "a runtime is 'function' or 'session'". */
  return pv_fail (error, PV_ERROR_USAGE, _ ("%s, not '%s'"), _ (self->choices_in_words), key);
}

static gboolean
parse_option (const PvSetting *setting, const char *text, guint *value, GError **error)
{
  guint64 number;

  if (setting->choices)
    {
      if (pv_setting_parse_choice (setting, text, value, error))
        return TRUE;
      g_prefix_error (error, "--%s: ", setting->option);
      return FALSE;
    }
  if (!g_ascii_string_to_unsigned (text, 10, 0, setting->largest, &number, NULL))
    return pv_fail (error, PV_ERROR_USAGE, _ ("--%s takes a number from 0 to %u, not '%s'"), setting->option,
                    setting->largest, text);
  *value = (guint) number;
  return TRUE;
}

gboolean
pv_settings_apply_option (PvSettings *self, const PvSetting *setting, PvTypedSetting typed, GPtrArray *notes,
                          GError **error)
{
  guint value = !setting->usual;

  if (!typed.is_flipped && !typed.text)
    return TRUE;
  if (typed.text && !parse_option (setting, typed.text, &value, error))
    return FALSE;

  if (pv_settings_find (self, setting->role) == setting)
    pv_settings_set (self, setting->role, value);
  else
    g_ptr_array_add (
        notes, g_strdup_printf (_ ("--%s is for graphs of another framework, and changes nothing here."),
                                setting->option));
  return TRUE;
}

static json_t *
value_to_json (const PvSetting *setting, guint value)
{
  switch (setting->role)
    {
    case PV_SETTING_LENIENCE:
      return json_boolean (value);
    case PV_SETTING_PARAMETER_SERVERS:
      return json_integer (value);
    case PV_SETTING_RUNTIME:
      g_return_val_if_fail (setting->choices != NULL, NULL);
      return json_string (setting->choices[value].key);
    }
  g_assert_not_reached ();
}

void
pv_settings_add_numbers_to_json (const PvSettings *self, json_t *object)
{
  for (guint i = 0; self->definitions[i].key; i++)
    if (!self->definitions[i].choices)
      json_object_set_new (object, self->definitions[i].key,
                           value_to_json (&self->definitions[i], self->values[i]));
}

void
pv_settings_add_choices_to_json (const PvSettings *self, json_t *object)
{
  for (guint i = 0; self->definitions[i].key; i++)
    if (self->definitions[i].choices)
      json_object_set_new (object, self->definitions[i].key,
                           value_to_json (&self->definitions[i], self->values[i]));
}

gboolean
pv_settings_has_key (const PvSettings *self, const char *key)
{
  for (const PvSetting *setting = self->definitions; setting->key; setting++)
    if (g_str_equal (setting->key, key))
      return TRUE;
  return FALSE;
}

static gboolean
value_from_json (const PvSetting *setting, json_t *json, guint *value, GError **error)
{
  json_int_t number = json_integer_value (json);
  const char *key;

  switch (setting->role)
    {
    case PV_SETTING_LENIENCE:
      *value = json_is_true (json);
      return pv_json_unpack (json, error, "b", &(int){ 0 });
    case PV_SETTING_PARAMETER_SERVERS:
      if (!json_is_integer (json) || number < 0 || number > setting->largest)
        return pv_fail (error, PV_ERROR_FILE, _ ("expected a number from 0 to %u"), setting->largest);
      *value = (guint) number;
      return TRUE;
    case PV_SETTING_RUNTIME:
      return pv_json_unpack (json, error, "s", &key) && pv_setting_parse_choice (setting, key, value, error);
    }
  g_assert_not_reached ();
}

gboolean
pv_settings_read_json (PvSettings *self, json_t *object, GError **error)
{
  for (guint i = 0; self->definitions[i].key; i++)
    {
      const PvSetting *setting = &self->definitions[i];
      json_t *member = json_object_get (object, setting->key);

      if (member && !value_from_json (setting, member, &self->values[i], error))
        {
          g_prefix_error (error, "%s: ", setting->key);
          return FALSE;
        }
    }
  return TRUE;
}
