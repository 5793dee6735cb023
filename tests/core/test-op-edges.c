/* Values at the edges of each op, which the sampled cases miss. The answers are TensorFlow 2.19's. */
#include "tests/pv-test.h"

#define INTS(name, count, values) CONST_OF (name, "INT32", DIM (count), "int_val: [" values "]", "")
#define FLOATS(name, count, values) CONST (name, DIM (count), values, "")
#define INT_OP(op, inputs) NODE ("out", op, inputs, TYPE ("T", "INT32"))
#define FLOAT_OP(op, inputs, rest) OP ("out", op, inputs, rest)

static const struct Case
{
  const char *name;
  const char *graph;
  const char *result;
  const char *error;
} cases[] = {
  { "integer-powers-wrap",
    INTS ("x", 4, "2, -3, 0, 3") INTS ("y", 4, "31, 3, 0, 40") INT_OP ("Pow", "'x', 'y'"),
    .result = "[-2147483648, -27, 1, 689956897]" },
  { "negative-integer-power", INTS ("x", 2, "2, 2") INTS ("y", 2, "1, -1") INT_OP ("Pow", "'x', 'y'"),
    .error = "out (Pow) on CPU:0: an integer cannot be raised to a negative power" },
  { "negation-wraps", INTS ("x", 1, "-2147483648") INT_OP ("Neg", "'x'"), .result = "[-2147483648]" },
  { "maximum-keeps-nan",
    FLOATS ("x", 2, "nan, 1") FLOATS ("y", 2, "1, nan") FLOAT_OP ("Maximum", "'x', 'y'", ""),
    .result = "[nan, nan]" },
  { "minimum-keeps-nan",
    FLOATS ("x", 2, "nan, 1") FLOATS ("y", 2, "1, nan") FLOAT_OP ("Minimum", "'x', 'y'", ""),
    .result = "[nan, nan]" },
  { "relu6-keeps-nan", FLOATS ("x", 3, "nan, 7, -1") FLOAT_OP ("Relu6", "'x'", ""), .result = "[nan, 6, 0]" },
  { "relu6-of-integers", INTS ("x", 3, "7, -1, 3") INT_OP ("Relu6", "'x'"), .result = "[6, 0, 3]" },
  { "sigmoid-saturates", FLOATS ("x", 2, "-200, 200") FLOAT_OP ("Sigmoid", "'x'", ""), .result = "[0, 1]" },
  { "default-alpha", FLOATS ("x", 2, "-10, 2") FLOAT_OP ("LeakyRelu", "'x'", ""), .result = "[-2, 2]" },
  { "alpha-above-one",
    FLOATS ("x", 2, "-10, 2") FLOAT_OP ("LeakyRelu", "'x'", "attr { key: 'alpha' value { f: 2 } }"),
    .result = "[-20, 2]" },
  { "add-n-does-not-broadcast",
    FLOATS ("x", 2, "1") FLOATS ("y", 1, "1")
        FLOAT_OP ("AddN", "'x', 'y'", "attr { key: 'N' value { i: 2 } }"),
    .error = "out (AddN): all inputs must have one shape, not [2] and [1]" },
};

static void
test_result (gconstpointer data)
{
  const struct Case *one = data;
  g_autoptr (PvStudy) study = pv_test_open (one->graph, "CPU:0");
  g_autofree char *result = pv_test_evaluate (study);

  g_assert_cmpstr (result, ==, one->result);
}

static void
test_error (gconstpointer data)
{
  const struct Case *one = data;
  g_autoptr (PvStudy) study = pv_test_open (one->graph, "CPU:0");
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  g_assert_cmpuint (run->problems->len, ==, 1);
  pv_assert_contains (pv_problems_get (run->problems, 0)->message, one->error);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  for (const struct Case *one = cases; one < cases + G_N_ELEMENTS (cases); one++)
    {
      g_autofree char *path = g_strconcat ("/op-edges/", one->name, NULL);

      g_test_add_data_func (path, one, one->error ? test_error : test_result);
    }
  return g_test_run ();
}
