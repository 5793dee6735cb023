/* Each limit that the README states lets its figure through, and refuses more. */
#include <unistd.h>

#include "core/study/pv-presets.h"
#include "tests/pv-test.h"

#define B OP ("b", "Neg", "'a'", DEVICE ("/cpu:0"))

static void
assert_refused (const char *text, gssize length, const char *machine, const char *cause)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (pv_test_try_open (text, length, &(PvOptions){ .machine = (char *) machine }, &error));
  pv_assert_contains (error->message, cause);
}

static void
test_files_are_limited (void)
{
  const char *path = pv_test_write_file ("sparse.pb", "", 0);
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (truncate (path, 1L << 31));
  g_assert_null (pv_open_file (path, &(PvOptions){ 0 }, notes, NULL, &error));
  pv_assert_contains (error->message, "sparse.pb: it is larger than the limit of 2 GiB");
}

static void
test_nodes_are_limited (void)
{
  static const char node[] = "\x0a\x06\x0a\x01n\x12\x01X";
  g_autoptr (GString) wire = g_string_new (NULL);

  for (guint i = 0; i < PV_MAX_NODES; i++)
    g_string_append (wire, node);
  assert_refused (wire->str, -1, NULL, "duplicate name");
  assert_refused (g_string_append (wire, node)->str, -1, NULL, "the limit of 2,000,000 nodes");
}

static const char *
write_nested_node (guint depth)
{
  g_autoptr (GString) name = g_string_new ("n");
  char *text;

  for (guint i = 0; i < depth; i++)
    g_string_prepend (name, "s/");
  text = g_strdup_printf ("\n" NODE ("%s", "NoOp", "", ""), name->str);
  g_test_queue_free (text);
  return text;
}

static void
test_scopes_are_limited (void)
{
  pv_study_unref (pv_test_open (write_nested_node (256), NULL));
  assert_refused (write_nested_node (257), -1, NULL, "line 2");
  assert_refused (write_nested_node (257), -1, NULL, "257 nested scopes, and the limit is 256");
}

static void
test_devices_are_limited (void)
{
  g_autoptr (GString) machine = g_string_new ("CPU:0");
  g_autoptr (PvStudy) study = NULL;

  for (guint i = 0; i < 4095; i++)
    g_string_append_printf (machine, ",GPU:%u=planned", i);
  study = pv_test_open (CONST ("a", "", "1", DEVICE ("/gpu:4094")), machine->str);
  g_assert_cmpstr (pv_test_device (study, "a"), ==, "GPU:4094");
  assert_refused (CONST ("a", "", "1", ""), -1, g_string_append (machine, ",CPU:1=planned")->str, "4096");
}

/* So many are found through an index, and each has a thread. */
static void
test_a_tensor_visits_a_thousand_devices (void)
{
  g_autoptr (GString) text = g_string_new (CONST ("n0", "", "7", ""));
  g_autoptr (PvStudy) study = NULL;
  g_autofree char *result = NULL;

  for (guint i = 1; i <= 1000; i++)
    g_string_append_printf (text, OP ("n%u", "Neg", "'n%u'", DEVICE ("/job:w/task:%u/gpu:%u")), i, i - 1,
                            i / 50, i % 50);
  study = pv_test_open (text->str, "auto");
  g_assert_cmpstr (pv_test_device (study, "n567"), ==, "w11 GPU:17");
  result = pv_test_evaluate (study);
  g_assert_cmpstr (result, ==, "7");
}

static void
test_the_last_of_many_repeated_attributes_counts (void)
{
  g_autoptr (GString) text = g_string_new ("node { name: 'n' op: 'NoOp'");
  g_autoptr (PvStudy) study = NULL;

  for (guint i = 0; i < 300; i++)
    g_string_append_printf (text, ATTR ("_k%u", "i: %u"), i % 100, i);
  study = pv_test_open (g_string_append (text, "}")->str, NULL);
  g_assert_cmpuint (study->graph->nodes[0]->n_attrs, ==, 100);
  g_assert_cmpint (pv_node_get_int (study->graph->nodes[0], "_k5", 0), ==, 205);
}

static void
test_nesting_is_limited (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 100000; i++)
    g_string_append (text, "a {");
  g_assert_null (pv_test_try_open (text->str, -1, NULL, &error));
  pv_assert_contains (error->message, "nested more than 100 deep");
}

static void
test_declared_shape_allocates_nothing (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (CONST ("a", DIM (1000000) DIM (1000000) DIM (1000), "1", DEVICE ("/gpu:0")) B, NULL);
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  g_assert_cmpint (study->copies->in_step.bytes, ==, 4000000000000000);
  pv_assert_contains (pv_problems_get (run->problems, 0)->message, "a (Const) on GPU:0: out of memory");
  pv_assert_contains (pv_problems_get (run->problems, 0)->message, "TB or more");
}

static void
test_thousands_of_parameter_servers (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CONST ("a", "", "1", ""), "CPU:0");
  g_autoptr (PvDocument) spread = pv_preset_set_ps_tasks (study->document, 4000, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (spread->machine->n_devices, ==, 4002);
  g_assert_null (pv_preset_set_ps_tasks (spread, 4095, &error));
  pv_assert_contains (error->message, "1 to 4096 devices");
}

#define UNPACK(num, port)                    \
  SHAPED ("x", "Placeholder", DIM (num), "") \
  OP ("u", "Unpack", "'x'", ATTR ("num", "i: " #num)) OP ("last", "Neg", "'u:" #port "'", "")

static void
test_outputs_are_limited (void)
{
  pv_study_unref (pv_test_open (UNPACK (65536, 65535), NULL));
  assert_refused (UNPACK (65537, 65536), -1, NULL, "'u:65536', past the limit of 65,536 outputs");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/limits/files-are-limited", test_files_are_limited);
  g_test_add_func ("/limits/nodes-are-limited", test_nodes_are_limited);
  g_test_add_func ("/limits/scopes-are-limited", test_scopes_are_limited);
  g_test_add_func ("/limits/devices-are-limited", test_devices_are_limited);
  g_test_add_func ("/limits/a-tensor-visits-a-thousand-devices", test_a_tensor_visits_a_thousand_devices);
  g_test_add_func ("/limits/the-last-of-many-repeated-attributes-counts",
                   test_the_last_of_many_repeated_attributes_counts);
  g_test_add_func ("/limits/nesting-is-limited", test_nesting_is_limited);
  g_test_add_func ("/limits/declared-shape-allocates-nothing", test_declared_shape_allocates_nothing);
  g_test_add_func ("/limits/thousands-of-parameter-servers", test_thousands_of_parameter_servers);
  g_test_add_func ("/limits/outputs-are-limited", test_outputs_are_limited);
  return g_test_run ();
}
