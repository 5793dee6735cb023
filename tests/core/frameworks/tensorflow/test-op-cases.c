/* Ops against TensorFlow's values. What depends on constants alone is worked out in the set-up, so each case
 * is also run with its constants fed, which takes it through the step and its fusions. PLACEVIZ_OP_CASES
 * names a further file of cases, from tests/peers/make_op_cases.py. */
#include <math.h>

#include "tests/pv-test.h"

/* Relative to the value. The other types have to be exact. */
static const double tolerances[PV_N_DTYPES] = { [PV_DTYPE_FLOAT32] = 1e-4, [PV_DTYPE_FLOAT64] = 1e-10 };

/* What is not finite is stored as a string. */
static double
read_number (const json_t *value)
{
  if (json_is_string (value))
    return g_ascii_strtod (json_string_value (value), NULL);
  if (json_is_boolean (value))
    return json_is_true (value);
  return json_number_value (value);
}

static void
assert_close (const PvTensor *tensor, const json_t *values)
{
  double tolerance = tolerances[tensor->dtype];
  json_t *value;
  size_t i;

  json_array_foreach (values, i, value)
    {
      double got = pv_tensor_get_double (tensor, (gint64) i);
      double wanted = read_number (value);

      if (isnan (wanted) ? !isnan (got)
                         : got != wanted && !(fabs (got - wanted) <= tolerance * MAX (fabs (wanted), 0.1)))
        g_error ("element %zu is %.9g, not %.9g", i, got, wanted);
    }
}

static void
assert_result (PvStudy *study, const json_t *expected)
{
  const json_t *dims = json_object_get (expected, "shape");
  g_autoptr (PvRun) run = pv_test_run (study, NULL);
  PvShape shape = { .rank = (int) json_array_size (dims) };
  PvShape inferred =
      pv_shapes_get (study->shapes, (PvEndpoint){ .node = pv_test_find (study, "out"), .port = 0 })->shape;
  const PvTensor *result;

  g_assert_cmpstr (run->problems->len ? pv_problems_get (run->problems, 0)->message : NULL, ==, NULL);
  result = run->results->pdata[0];
  for (int i = 0; i < shape.rank; i++)
    shape.dim[i] = json_integer_value (json_array_get (dims, (size_t) i));
  g_assert_cmpstr (pv_dtype_get_name (result->dtype), ==, pv_test_get_string (expected, "dtype"));
  g_assert_true (pv_shape_equal (&result->shape, &shape));
  g_assert_true (pv_shape_merge (&inferred, &shape));
  assert_close (result, json_object_get (expected, "values"));
}

static PvStudy *
feed_constants (PvStudy *study, gboolean only_first)
{
  PvStudy *fed = pv_study_ref (study);

  for (guint i = 0; i < study->graph->n_nodes; i++)
    {
      const PvNode *node = study->graph->nodes[i];

      if (pv_typing_has_role (study->typing, i, PV_ROLE_CONSTANT) && node->n_inputs == 0
          && (!only_first || g_str_equal (node->name, "Const")))
        {
          g_autoptr (PvStudy) before = fed;

          fed = pv_test_feed (before, node->name, NULL);
        }
    }
  return fed;
}

static void
test_case (gconstpointer data)
{
  const char *fetches[] = { "out", NULL };
  const char *pins[] = { "Const=CPU:0", NULL };
  g_autoptr (PvStudy) study = pv_test_try_open (pv_test_get_string (data, "graph"), -1,
                                                &(PvOptions){ .machine = (char *) pv_test_get_machine (),
                                                              .fetches = (char **) fetches,
                                                              .pins = (char **) pins },
                                                NULL);
  g_autoptr (PvStudy) first_fed = feed_constants (study, TRUE);
  g_autoptr (PvStudy) all_fed = feed_constants (study, FALSE);

  assert_result (study, json_object_get (data, "expect"));
  assert_result (first_fed, json_object_get (data, "expect"));
  assert_result (all_fed, json_object_get (data, "expect"));
}

static void
add_cases (const char *group, const char *file)
{
  json_t *cases = pv_test_read_cases (file), *one;
  size_t i;

  json_array_foreach (cases, i, one)
    {
      g_autofree char *path = g_strconcat (group, pv_test_get_string (one, "name"), NULL);

      g_test_add_data_func (path, one, test_case);
    }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  pv_test_get_machine ();
  add_cases ("/ops/", "ops.jsonl.gz");
  add_cases ("/random-ops/", "random-ops.jsonl.gz");
  add_cases ("/model-ops/", "model-ops.jsonl.gz");
  if (g_getenv ("PLACEVIZ_OP_CASES"))
    add_cases ("/more-ops/", g_getenv ("PLACEVIZ_OP_CASES"));
  return g_test_run ();
}
