#include "core/device/pv-device-spec.h"
#include "tests/pv-test.h"

static const char *const keys[PV_N_FIELDS] = { "job", "replica", "task", "type", "index" };

static void
assert_name (const PvDeviceName *name, const json_t *expected)
{
  g_autofree char *text = pv_device_name_to_string (name);

  g_assert_cmpstr (text, ==, pv_test_get_string (expected, "string"));
  g_assert_cmpstr (pv_device_name_get_job (name), ==, pv_test_get_string (expected, "job"));
  g_assert_cmpstr (pv_device_name_get_type (name), ==, pv_test_get_string (expected, "type"));
  for (PvField field = 0; field < PV_N_FIELDS; field++)
    {
      const json_t *value = json_object_get (expected, keys[field]);

      g_assert_cmpint (pv_device_name_has (name, field), ==, !json_is_null (value));
      if (json_is_integer (value))
        g_assert_cmpint (name->value[field], ==, json_integer_value (value));
    }
}

static void
test_parse (gconstpointer data)
{
  const char *text = pv_test_get_string (data, "text");
  const json_t *placer = json_object_get (data, "cpp"), *python = json_object_get (data, "python");
  PvDeviceName name;
  PvDeviceSpec spec;

  g_assert_cmpint (pv_device_name_parse (text, &name), ==, !json_is_null (placer));
  if (!json_is_null (placer))
    assert_name (&name, placer);

  g_assert_cmpint (pv_device_spec_parse (text, &spec, NULL), ==, !json_object_get (python, "error"));
  if (!json_object_get (python, "error"))
    g_assert_cmpstr (pv_device_spec_to_string (&spec), ==, pv_test_get_string (python, "string"));
}

/* A pin does to a node what an inner tf.device does to an outer, and an empty pin what None does. */
static void
test_scope (gconstpointer data)
{
  const char *inner = pv_test_get_string (data, "inner"), *expected = pv_test_get_string (data, "result");
  const char *device = "";
  PvPin pins[2];
  g_autoptr (PvPins) list = NULL;

  g_assert_true (pv_pin_init (&pins[0], "outer", pv_test_get_string (data, "outer"), NULL));
  g_assert_cmpint (pv_pin_init (&pins[1], "outer/inner", inner ? inner : "", NULL), ==, expected != NULL);
  if (!expected)
    return;

  list = pv_pins_new (pins, inner && !inner[0] ? 1 : 2);
  pv_pins_apply (list, 1, &(PvPinned){ .name = "outer/inner/node" }, &device);
  g_assert_cmpstr (device, ==, expected);
}

static void
test_combine (gconstpointer data)
{
  for (int lenient = FALSE; lenient <= TRUE; lenient++)
    {
      const json_t *expected = json_object_get (data, lenient ? "lenient" : "strict");
      PvDeviceName a, b;

      g_assert_true (pv_device_name_parse (pv_test_get_string (data, "a"), &a));
      g_assert_true (pv_device_name_parse (pv_test_get_string (data, "b"), &b));
      g_assert_cmpint (pv_device_name_combine (&a, &b, lenient), ==, !json_object_get (expected, "error"));
      if (!json_object_get (expected, "error"))
        assert_name (&a, expected);
    }
}

int
main (int argc, char **argv)
{
  json_t *cases, *one;
  size_t i;

  pv_test_init (&argc, &argv);
  cases = pv_test_read_cases ("device-names.jsonl.gz");
  json_array_foreach (cases, i, one)
    {
      const char *kind = pv_test_get_string (one, "kind");
      g_autofree char *path = g_strdup_printf ("/device-names/%s/%zu", kind, i);

      if (g_str_equal (kind, "parse"))
        g_test_add_data_func (path, one, test_parse);
      else if (g_str_equal (kind, "scope"))
        g_test_add_data_func (path, one, test_scope);
      else
        g_test_add_data_func (path, one, test_combine);
    }
  return g_test_run ();
}
