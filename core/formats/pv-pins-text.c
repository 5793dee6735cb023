#include "core/formats/pv-pins-text.h"

#include <stdlib.h>

#include "core/formats/pv-json.h"

char *
pv_pins_to_options (const GArray *pins, const char *option)
{
  GString *out = g_string_new (NULL);

  for (guint i = 0; i < pins->len; i++)
    {
      const PvPin *pin = &g_array_index (pins, PvPin, i);
      g_autofree char *value = g_strconcat (pin->scope, "=", pin->spec, NULL);
      g_autofree char *quoted = g_shell_quote (value);

      g_string_append_printf (out, "%s %s%s\n", option, quoted, i + 1 < pins->len ? " \\" : "");
    }
  return g_string_free (out, FALSE);
}

/* A JSON string is a Python one too. */
static char *
quote (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (json_t) json = json_string (valid);

  return json_dumps (json, JSON_ENCODE_ANY);
}

/* Not a `with` block for each scope, since the gradients of all scopes are made in one call. */
char *
pv_pins_to_python (const GArray *pins)
{
  GString *out = g_string_new ("PINS = [\n");

  for (guint i = 0; i < pins->len; i++)
    {
      const PvPin *pin = &g_array_index (pins, PvPin, i);
      char *scope = quote (pin->scope);
      char *spec = quote (pin->spec);

      g_string_append_printf (out, "    (%s, %s),\n", scope, spec);
      free (scope);
      free (spec);
    }
  g_string_append (out, "]\n"
                        "\n"
                        "def pinned(op):\n"
                        "    device = tf.DeviceSpec.from_string(op.device)\n"
                        "    for scope, spec in PINS:\n"
                        "        if not scope or (op.name + \"/\").startswith(scope + \"/\"):\n"
                        "            pin = tf.DeviceSpec.from_string(spec)\n"
                        "            device = device.make_merged_spec(pin) if spec else pin\n"
                        "    return device.to_string()\n"
                        "\n"
                        "with tf.compat.v1.device(pinned):\n"
                        "    ...  # build the graph here\n");
  return g_string_free (out, FALSE);
}
