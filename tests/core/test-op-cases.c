/* Single ops against TensorFlow's values, with the op's inputs coming from another device. */
#include <math.h>

#include "tests/pv-test.h"

static void
assert_close (const PvTensor *tensor, const json_t *values)
{
  double tolerance = tensor->dtype == PV_DTYPE_FLOAT32 ? 1e-4 : tensor->dtype == PV_DTYPE_FLOAT64 ? 1e-10 : 0;
  json_t *value;
  size_t i;

  json_array_foreach (values, i, value)
    {
      double got = pv_tensor_get_double (tensor, (gint64) i);
      double wanted = json_is_string (value)    ? g_ascii_strtod (json_string_value (value), NULL)
                      : json_is_boolean (value) ? json_is_true (value)
                                                : json_number_value (value);

      if (isnan (wanted) ? !isnan (got)
                         : got != wanted && !(fabs (got - wanted) <= tolerance * MAX (fabs (wanted), 0.1)))
        g_error ("element %zu is %.9g, not %.9g", i, got, wanted);
    }
}

static void
test_case (gconstpointer data)
{
  const char *fetches[] = { "out", NULL }, *pins[] = { "Const=CPU:0", NULL };
  const json_t *expected = json_object_get (data, "expect"), *shape = json_object_get (expected, "shape");
  g_autoptr (PvStudy) study = pv_test_try_open (pv_test_get_string (data, "graph"), -1,
                                                &(PvOptions){ .machine = (char *) "CPU:0,GPU:0=planned",
                                                              .fetches = (char **) fetches,
                                                              .pins = (char **) pins },
                                                NULL);
  g_autoptr (PvRun) run = pv_test_run (study, NULL);
  const PvTensor *result;

  g_assert_null (run->problems->len ? pv_problems_get (run->problems, 0)->message : NULL);
  result = run->results->pdata[0];
  g_assert_cmpstr (pv_dtype_get_name (result->dtype), ==, pv_test_get_string (expected, "dtype"));
  g_assert_cmpint (result->shape.rank, ==, (int) json_array_size (shape));
  for (int i = 0; i < result->shape.rank; i++)
    g_assert_cmpint (result->shape.dim[i], ==, json_integer_value (json_array_get (shape, (size_t) i)));
  assert_close (result, json_object_get (expected, "values"));
}

int
main (int argc, char **argv)
{
  json_t *cases, *one;
  size_t i;

  pv_test_init (&argc, &argv);
  cases = pv_test_read_cases ("ops.jsonl.gz");
  json_array_foreach (cases, i, one)
    {
      g_autofree char *path = g_strconcat ("/ops/", pv_test_get_string (one, "name"), NULL);

      if (pv_op_find (pv_test_get_string (one, "family")))
        g_test_add_data_func (path, one, test_case);
    }
  return g_test_run ();
}
