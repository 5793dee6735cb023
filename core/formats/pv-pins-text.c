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

/* The user's own code makes no calls of these names: saving the model has put them around it. */
static char *
dup_scope_in_code (const char *scope)
{
  g_autoptr (GRegex) calls =
      g_regex_new ("^((Stateful)?PartitionedCall(_\\d+)?(/|$))+", G_REGEX_RAW, 0, NULL);

  return g_regex_replace_literal (calls, scope, -1, 0, "", 0, NULL);
}

/* Not a `with` block for each scope, since the gradients of all scopes are made in one call. */
static const char device_function[] =
    "def with_pins(build):\n"
    "    \"\"\"Use it as tf.function(with_pins(step)), or call with_pins(build)() within a tf.Graph.\n"
    "\n"
    "    A variable that was made eagerly stays where it is, and so do its reads and updates.\n"
    "    \"\"\"\n"
    "\n"
    "    def build_pinned(*args, **kwargs):\n"
    "        unused = {scope for scope, _ in PINS}\n"
    "\n"
    "        def choose_device(op):\n"
    "            device = tf.DeviceSpec.from_string(op.device)\n"
    "            for scope, spec in PINS:\n"
    "                if not scope or (op.name + \"/\").startswith(scope + \"/\"):\n"
    "                    unused.discard(scope)\n"
    "                    pin = tf.DeviceSpec.from_string(spec)\n"
    "                    device = device.make_merged_spec(pin) if spec else pin\n"
    "            return device.to_string()\n"
    "\n"
    "        with tf.compat.v1.get_default_graph().device(choose_device):\n"
    "            result = build(*args, **kwargs)\n"
    "        if unused:\n"
    "            warnings.warn(f\"These pins match no op: {sorted(unused)}\")\n"
    "        return result\n"
    "\n"
    "    return build_pinned\n";

char *
pv_pins_to_python (const GArray *pins)
{
  GString *out = g_string_new ("import warnings\n\nimport tensorflow as tf\n\nPINS = [\n");

  for (guint i = 0; i < pins->len; i++)
    {
      const PvPin *pin = &g_array_index (pins, PvPin, i);
      g_autofree char *in_code = dup_scope_in_code (pin->scope);
      char *scope = quote (in_code);
      char *spec = quote (pin->spec);

      g_string_append_printf (out, "    (%s, %s),\n", scope, spec);
      free (scope);
      free (spec);
    }
  g_string_append_printf (out, "]\n\n\n%s", device_function);
  return g_string_free (out, FALSE);
}
