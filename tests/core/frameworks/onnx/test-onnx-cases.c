/* The placer against ONNX Runtime's own answers. */
#include "core/document/pv-document-json.h"
#include "core/place/pv-off-gpu.h"
#include "tests/core/frameworks/onnx/pv-test-onnx.h"

static const char *
get_provider (const PvStudy *study, guint device)
{
  g_assert_cmpuint (device, !=, PV_NONE);
  return pv_device_is_gpu (&study->machine->devices[device]) ? "cuda" : "cpu";
}

static void
assert_providers (const PvStudy *study, json_t *expected)
{
  const char *name;
  json_t *provider;

  json_object_foreach (expected, name, provider)
    g_assert_cmpstr (get_provider (study, study->placement->devices[pv_test_find (study, name)]), ==,
                     json_string_value (provider));
}

static void
assert_copies (const PvStudy *study, const json_t *expected)
{
  g_autoptr (json_t) left = json_deep_copy (expected);

  for (guint i = 0; i < study->copies->between->len; i++)
    {
      const PvCopy *copy = pv_copies_get (study->copies->between, i);
      g_autofree char *name = pv_graph_dup_tensor_name (study->graph, copy->tensor);
      g_autoptr (json_t) made =
          json_pack ("[sss]", name, get_provider (study, copy->from), get_provider (study, copy->to));
      size_t at = 0;

      while (at < json_array_size (left) && !json_equal (json_array_get (left, at), made))
        at++;
      g_assert_cmpint (json_array_remove (left, at), ==, 0);
    }
  g_assert_cmpuint (json_array_size (left), ==, 0);
}

static void
assert_causes (const PvStudy *study, const json_t *expected)
{
  g_autoptr (GPtrArray) groups = pv_list_off_gpu (study->placement, study->step, study->copies);

  for (guint i = 0; i < groups->len; i++)
    {
      const PvOffGpuGroup *group = groups->pdata[i];

      for (guint k = 0; k < group->nodes->len; k++)
        {
          const char *cause = pv_test_get_string (
              expected, study->graph->nodes[g_array_index (group->nodes, guint, k)]->name);

          if (g_strcmp0 (cause, "shape_arithmetic") == 0)
            g_assert_true (group->kind == PV_OFF_GPU_SHAPE_ARITHMETIC || group->kind == PV_OFF_GPU_DRAGGED);
          else if (cause)
            g_assert_true (g_str_has_prefix (pv_off_gpu_kind_get_key (group->kind), cause));
        }
    }
}

static gboolean
blames (const PvStudy *study, const char *name)
{
  for (guint i = 0; i < study->placement->errors->len; i++)
    if (pv_problems_get (study->placement->errors, i)->node == pv_test_find (study, name))
      return TRUE;
  return FALSE;
}

static void
assert_answer (const PvStudy *study, const json_t *expected)
{
  const json_t *error = json_object_get (expected, "error");

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      g_autofree char *reason = pv_study_dup_reason (study, node);

      g_assert_true (g_str_has_suffix (reason, "."));
    }

  g_assert_cmpint (study->hazards->len > 0, ==, json_is_true (json_object_get (expected, "crashes")));
  if (error)
    g_assert_true (blames (study, pv_test_get_string (error, "node")));
  if (error || study->hazards->len > 0)
    return;

  g_assert_cmpuint (study->placement->errors->len, ==, 0);
  assert_providers (study, json_object_get (expected, "placement"));
  assert_copies (study, json_object_get (expected, "copies"));
  assert_causes (study, json_object_get (expected, "causes"));
}

static PvStudy *
open_case (const json_t *one)
{
  const json_t *pins = json_object_get (one, "pins");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) options = NULL;
  g_autoptr (PvStudy) study = NULL;
  gsize size;
  g_autofree guchar *model = g_base64_decode (pv_test_get_string (one, "model"), &size);

  for (size_t i = 0; i < json_array_size (pins); i++)
    {
      g_autofree char *pin =
          g_strdup_printf ("%s=%s", json_string_value (json_array_get (json_array_get (pins, i), 0)),
                           json_string_value (json_array_get (json_array_get (pins, i), 1)));

      g_strv_builder_add (builder, pin);
    }
  options = g_strv_builder_end (builder);

  study = pv_test_try_open ((const char *) model, (gssize) size,
                            &(PvOptions){ .machine = (char *) WITH_GPU, .pins = options }, NULL);
  g_assert_nonnull (study);
  return json_is_true (json_object_get (one, "optimise")) ? g_steal_pointer (&study)
                                                          : turn_optimisation_off (study);
}

static void
test_case (gconstpointer data)
{
  g_autoptr (PvStudy) study = open_case (data);
  g_autoptr (GBytes) saved = pv_document_print (study->document);
  g_autoptr (GError) error = NULL;
  g_autoptr (PvStudy) reopened =
      pv_test_try_open (g_bytes_get_data (saved, NULL), (gssize) g_bytes_get_size (saved), NULL, &error);

  g_assert_no_error (error);
  assert_answer (study, json_object_get (data, "expect"));
  assert_answer (reopened, json_object_get (data, "expect"));
  if (study->placement->errors->len == 0)
    g_assert_cmpfloat (pv_study_get_prediction (study)->schedule->makespan, ==,
                       pv_study_get_prediction (reopened)->schedule->makespan);
}

int
main (int argc, char **argv)
{
  const json_t *cases;

  pv_test_init (&argc, &argv);
  cases = pv_test_read_cases ("onnx.jsonl.gz");
  for (size_t i = 0; i < json_array_size (cases); i++)
    {
      g_autofree char *path =
          g_strconcat ("/onnx/", pv_test_get_string (json_array_get (cases, i), "name"), NULL);

      g_test_add_data_func (path, json_array_get (cases, i), test_case);
    }
  return g_test_run ();
}
