/* The placer against TensorFlow's own answers. */
#include "core/frameworks/tensorflow/place/pv-reason.h"
#include "tests/pv-test.h"

static void
assert_error (const PvStudy *study, const json_t *expected)
{
  static const char *const phrases[] = { "has constraint on attr",
                                         "No OpKernel was registered",
                                         "Malformed device specification",
                                         "incompatible resource devices",
                                         "connected by a reference or resource connection",
                                         "Cannot colocate nodes",
                                         "Cannot assign a device for operation" };
  const PvProblem *first;

  g_assert_cmpuint (study->placement->errors->len, >, 0);
  first = pv_problems_get (study->placement->errors, 0);
  g_assert_cmpstr (first->blames_node ? study->graph->nodes[first->node]->name : NULL, ==,
                   pv_test_get_string (expected, "node"));
  g_assert_true (study->graph->expansion || study->placement->devices[first->node] == PV_NONE);
  for (guint i = 0; i < G_N_ELEMENTS (phrases); i++)
    if (strstr (first->message, phrases[i]))
      pv_assert_contains (pv_test_get_string (expected, "message"), phrases[i]);
}

static void
assert_copies (const PvStudy *study, const json_t *expected)
{
  json_t *copy;
  size_t i;

  g_assert_cmpuint (study->copies->between->len, ==, json_array_size (expected));
  json_array_foreach (expected, i, copy)
    {
      PvDeviceName to;
      PvEndpoint tensor;

      g_assert_true (
          pv_typing_find_tensor (study->typing, pv_test_get_string (copy, "tensor"), &tensor, NULL));
      g_assert_true (pv_device_name_parse (pv_test_get_string (copy, "to"), &to));
      g_assert_cmpuint (
          pv_copies_find (study->copies, tensor,
                          (guint) (pv_machine_find (study->machine, &to) - study->machine->devices)),
          !=, PV_NONE);
    }
}

static void
assert_host_copies (const PvStudy *study, const json_t *expected)
{
  g_autoptr (GHashTable) found = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  json_t *name;
  size_t i;

  for (guint k = 0; k < study->copies->within->len; k++)
    g_hash_table_add (
        found, pv_graph_dup_tensor_name (study->graph, pv_copies_get (study->copies->within, k)->tensor));
  g_assert_cmpuint (g_hash_table_size (found), ==, json_array_size (expected));
  json_array_foreach (expected, i, name)
    g_assert_true (g_hash_table_contains (found, json_string_value (name)));
}

static void
assert_every_copy_is_shown (const PvStudy *study)
{
  g_autofree guint8 *is_shown = g_new0 (guint8, study->copies->between->len + 1);

  for (guint i = 0; i < pv_graph_count_shown_edges (study->graph); i++)
    {
      g_assert_false (pv_graph_is_helper (study->graph, pv_graph_get_shown_edge (study->graph, i)->from));
      g_assert_false (pv_graph_is_helper (study->graph, pv_graph_get_shown_edge (study->graph, i)->to));
      PV_FOR_EACH_COPY_ON (copy, study, i)
        is_shown[copy] = TRUE;
    }
  g_assert_null (memchr (is_shown, FALSE, study->copies->between->len));
}

/* TensorFlow's placer never sees the body of a compiled call. */
static void
assert_devices (const PvStudy *study, const json_t *expected)
{
  guint n_placed = 0;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (!pv_graph_is_helper (study->graph, node) && !pv_graph_is_in_compiled_body (study->graph, node))
      {
        g_assert_cmpstr (pv_placement_get_device (study->placement, node)->full_name, ==,
                         pv_test_get_string (expected, study->graph->nodes[node]->name));
        n_placed++;
      }
  g_assert_cmpuint (n_placed, ==, json_object_size (expected));
}

static void
test_case (gconstpointer data)
{
  const json_t *expected = json_object_get (data, "expect");
  g_autoptr (PvStudy) study = pv_test_open_case (data);

  g_assert_nonnull (study);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      g_autofree char *reason = pv_placement_dup_reason (study->placement, node);

      g_assert_true (g_str_has_suffix (reason, "."));
    }
  if (json_object_get (expected, "error"))
    {
      assert_error (study, json_object_get (expected, "error"));
      return;
    }

  g_assert_cmpuint (study->placement->errors->len, ==, 0);
  assert_devices (study, json_object_get (expected, "placement"));
  assert_every_copy_is_shown (study);
  if (json_object_get (expected, "copies"))
    assert_copies (study, json_object_get (expected, "copies"));
  if (json_object_get (expected, "host_copies"))
    assert_host_copies (study, json_object_get (expected, "host_copies"));
}

static void
add_cases (const char *file, const char *prefix)
{
  json_t *cases = pv_test_read_cases (file), *one;
  size_t i;
  json_array_foreach (cases, i, one)
    {
      g_autofree char *path = g_strconcat (prefix, pv_test_get_string (one, "name"), NULL);

      g_test_add_data_func (path, one, test_case);
    }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  add_cases ("placement.jsonl.gz", "/placement/");
  add_cases ("functions.jsonl.gz", "/functions/");
  return g_test_run ();
}
