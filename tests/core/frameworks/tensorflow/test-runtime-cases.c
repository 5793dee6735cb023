/* The function runtime against what TensorFlow did; see tests/data/README.md. */
#include "tests/pv-test.h"

/* Where the devices are right, but one copy is not. docs/runtimes.md has the limits. */
static const char *const known_misses[] = { "graph/3", "shapes/4", "training/1", NULL };

static PvStudy *
open_case (const json_t *one)
{
  gsize size;
  g_autofree guchar *content = g_base64_decode (pv_test_get_string (one, "base64"), &size);
  g_autoptr (GString) machine = g_string_new ("CPU:0=planned");
  g_autoptr (GError) error = NULL;
  PvStudy *study;

  for (int i = 0; i < json_integer_value (json_object_get (one, "gpus")); i++)
    g_string_append_printf (machine, ",GPU:%d=planned", i);
  study = pv_test_try_open (
      (const char *) content, (gssize) size,
      &(PvOptions){ .machine = machine->str, .settings[PV_TF_RUNTIME].text = (char *) "function" }, &error);
  g_assert_no_error (error);
  return study;
}

static void
assert_devices (const PvStudy *study, json_t *expected)
{
  const char *name;
  json_t *device;

  json_object_foreach (expected, name, device)
    g_assert_cmpstr (pv_test_device (study, name), ==, json_string_value (device));
}

/* Names are not compared, since TensorFlow's optimiser changes them. */
static gboolean
fits (const PvStudy *study, const PvCopy *copy, const json_t *expected)
{
  const json_t *bytes = json_object_get (expected, "bytes");
  const char *from = study->machine->devices[copy->from].label;
  const char *to = study->machine->devices[copy->to].label;

  if (json_is_integer (bytes) && json_integer_value (bytes) != copy->bytes)
    return FALSE;
  if (json_object_get (expected, "device"))
    return g_str_equal (from, pv_test_get_string (expected, "device"))
           && json_is_true (json_object_get (expected, "to_host")) == (copy->to_host != FALSE);
  return g_str_equal (from, pv_test_get_string (expected, "from"))
         && g_str_equal (to, pv_test_get_string (expected, "to"));
}

static gboolean
take_match (const PvStudy *study, GArray *unmatched, const json_t *expected)
{
  for (guint i = 0; i < unmatched->len; i++)
    if (fits (study, pv_copies_get (unmatched, i), expected))
      {
        g_array_remove_index (unmatched, i);
        return TRUE;
      }
  return FALSE;
}

/* Those with a size choose first, since the others fit any. */
static guint
count_wrong_copies (const PvStudy *study, GArray *copies, const json_t *expected)
{
  g_autoptr (GArray) unmatched = g_array_copy (copies);
  guint n_missed = 0;

  for (int has_size = TRUE; has_size >= FALSE; has_size--)
    for (size_t i = 0; i < json_array_size (expected); i++)
      {
        const json_t *one = json_array_get (expected, i);

        if (json_is_integer (json_object_get (one, "bytes")) == has_size
            && !take_match (study, unmatched, one))
          n_missed++;
      }
  return n_missed + unmatched->len;
}

static void
test_case (gconstpointer data)
{
  const json_t *expected = json_object_get (data, "expect");
  g_autoptr (PvStudy) study = open_case (data);
  guint n_wrong =
      count_wrong_copies (study, study->copies->between, json_object_get (expected, "copies"))
      + count_wrong_copies (study, study->copies->within, json_object_get (expected, "host_copies"));

  assert_devices (study, json_object_get (expected, "placement"));
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      g_autofree char *reason = pv_study_dup_reason (study, node);

      g_assert_nonnull (pv_placement_get_device (study->placement, node));
      g_assert_true (g_str_has_suffix (reason, "."));
    }

  if (n_wrong > 0 && g_strv_contains (known_misses, pv_test_get_string (data, "name")))
    g_test_skip ("The devices agree, but the copies are known to differ from TensorFlow's");
  else
    g_assert_cmpuint (n_wrong, ==, 0);
}

int
main (int argc, char **argv)
{
  json_t *cases;

  pv_test_init (&argc, &argv);
  cases = pv_test_read_cases ("runtime.jsonl.gz");
  for (size_t i = 0; i < json_array_size (cases); i++)
    {
      g_autofree char *path =
          g_strconcat ("/runtime/", pv_test_get_string (json_array_get (cases, i), "name"), NULL);

      g_test_add_data_func (path, json_array_get (cases, i), test_case);
    }
  return g_test_run ();
}
