/* Runs against ONNX Runtime's values. The cases are written in tests/peers/onnx_run_cases.txt. */
#include <math.h>

#include "core/formats/pv-npy.h"
#include "tests/core/frameworks/onnx/pv-test-onnx.h"

/* Relative to the value, or to the usual size of the values if it is smaller. Integers have to be exact. */
static const double tolerances[PV_N_DTYPES] = { [PV_DTYPE_FLOAT32] = 2e-4 };

static GBytes *
decode (const json_t *text)
{
  gsize size;
  guchar *bytes = g_base64_decode (json_string_value (text), &size);

  return g_bytes_new_take (bytes, size);
}

static const char *
write_decoded (const char *name, const json_t *text)
{
  g_autoptr (GBytes) bytes = decode (text);

  return pv_test_write_file (name, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
}

static PvStudy *
open_case (const json_t *one, const char *machine)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) feeds = NULL;
  g_auto (GStrv) fetches = NULL;
  const char *name;
  json_t *value;

  json_object_foreach (json_object_get (one, "feeds"), name, value)
    {
      g_autofree char *feed = g_strconcat (name, "=", write_decoded (name, value), NULL);

      g_strv_builder_add (builder, feed);
    }
  feeds = g_strv_builder_end (builder);
  json_object_foreach (json_object_get (one, "expect"), name, value)
    g_strv_builder_add (builder, name);
  fetches = g_strv_builder_end (builder);

  return pv_test_open_file (write_decoded ("model.onnx", json_object_get (one, "model")),
                            &(PvOptions){ .machine = (char *) machine, .feeds = feeds, .fetches = fetches });
}

static void
assert_close (const char *name, const PvTensor *result, const json_t *expected)
{
  g_autoptr (GBytes) npy = decode (expected);
  g_autoptr (PvTensor) wanted = pv_npy_parse (npy, NULL);

  g_assert_cmpstr (pv_dtype_get_name (result->dtype), ==, pv_dtype_get_name (wanted->dtype));
  g_assert_true (pv_shape_equal (&result->shape, &wanted->shape));
  for (gint64 i = 0; i < pv_shape_count (&wanted->shape); i++)
    {
      double x = pv_tensor_get_double (result, i);
      double y = pv_tensor_get_double (wanted, i);
      double allowed = isfinite (y) ? tolerances[result->dtype] * MAX (fabs (y), 1) : 0;

      if (isnan (y) ? !isnan (x) : x != y && !(fabs (x - y) <= allowed))
        g_error ("element %" G_GINT64_FORMAT " of %s is %.9g, not %.9g", i, name, x, y);
    }
}

static PvRun *
run_case (const json_t *one, const char *machine)
{
  g_autoptr (PvStudy) study = open_case (one, machine);
  PvRun *run = pv_test_run (study, NULL);
  const char *name;
  json_t *value;
  guint target = 0;

  g_assert_cmpstr (run->problems->len ? pv_problems_get (run->problems, 0)->message : NULL, ==, NULL);
  json_object_foreach (json_object_get (one, "expect"), name, value)
    assert_close (name, run->results->pdata[target++], value);
  return run;
}

static guint
count_launches (const PvRun *run)
{
  const PvLane *cpu = run->timeline->lanes->pdata[0];
  guint count = 0;

  for (guint i = 0; i < cpu->spans->len; i++)
    {
      const PvSpan *span = &g_array_index (cpu->spans, PvSpan, i);

      count += span->kind == PV_SPAN_COMPUTE && !span->in_set_up
               && !pv_typing_has_role (run->study->typing, span->nodes[0], PV_ROLE_PLACEHOLDER);
    }
  return count;
}

static void
test_case (gconstpointer data)
{
  const json_t *launches = json_object_get (data, "launches");
  g_autoptr (PvRun) on_cpu = run_case (data, "CPU:0");

  if (launches)
    g_assert_cmpint (count_launches (on_cpu), ==, json_integer_value (launches));
  pv_run_free (run_case (data, pv_test_get_machine ()));
}

/* A model with one input x of [2, 3], and nodes that end in y. */
static char *
dup_first_problem (const char *nodes)
{
  g_autofree char *text = g_strdup_printf (
      ONNX_MODEL (18, "%s" ONNX_INPUT ("x", FLOAT, SIZE (2) SIZE (3)) ONNX_OUTPUT ("y_out")), nodes);
  g_autoptr (PvStudy) study = pv_test_open_file (
      write_onnx ("model.onnx", text), &(PvOptions){ .machine = (char *) WITH_GPU, .random_feeds = TRUE });
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  return run->problems->len > 0 ? g_strdup (pv_problems_get (run->problems, 0)->message) : NULL;
}

#define BRANCH(name, nodes, result) ONNX_ATTR (name, "g { " nodes ONNX_OUTPUT (result) " }")
#define CHOICE(is_taken)                                                                              \
  ONNX_INTS ("axes", "1")                                                                             \
  ONNX_INT ("flag", is_taken)                                                                         \
  ONNX_NODE ("choice", "Cast", "'flag_out'", ONNX_ATTR ("to", "i: " BOOL))                            \
  ONNX_NODE ("y", "If", "'choice_out'",                                                               \
             BRANCH ("then_branch", ONNX_NODE ("thin", "Squeeze", "'x', 'axes_out'", ""), "thin_out") \
                 BRANCH ("else_branch", ONNX_NODE ("same", "Identity", "'x'", ""), "same_out"))

static void
test_branch_for_other_shapes (void)
{
  g_autofree char *untaken = dup_first_problem (CHOICE (0));
  g_autofree char *taken = dup_first_problem (CHOICE (1));

  g_assert_cmpstr (untaken, ==, NULL);
  pv_assert_contains (taken, "thin (Squeeze)");
}

static void
test_refusals (void)
{
  g_autofree char *op = dup_first_problem (ONNX_NODE ("y", "Det", "'x'", ""));
  g_autofree char *index =
      dup_first_problem (ONNX_INTS ("at", "2") ONNX_NODE ("y", "Gather", "'x', 'at_out'", ""));

  pv_assert_contains (op, "Det");
  pv_assert_contains (index, "y (Gather)");
}

/* BERT has two rows for the types of its tokens. */
static void
test_random_token_types (void)
{
  static const char text[] = ONNX_MODEL (
      18, ONNX_FLOATS ("table", "1, 2") ONNX_NODE ("y", "Gather", "'table_out', 'token_type_ids'", "")
              ONNX_INPUT ("token_type_ids", INT64, SIZE (50)) ONNX_OUTPUT ("y_out"));
  g_autoptr (PvStudy) study = pv_test_open_file (
      write_onnx ("model.onnx", text), &(PvOptions){ .machine = (char *) WITH_GPU, .random_feeds = TRUE });
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  g_assert_cmpuint (run->problems->len, ==, 0);
}

int
main (int argc, char **argv)
{
  const json_t *cases;

  pv_test_init (&argc, &argv);
  pv_test_get_machine ();
  cases = pv_test_read_cases ("onnx-runs.jsonl.gz");
  for (size_t i = 0; i < json_array_size (cases); i++)
    {
      g_autofree char *path =
          g_strconcat ("/onnx-runs/", pv_test_get_string (json_array_get (cases, i), "name"), NULL);

      g_test_add_data_func (path, json_array_get (cases, i), test_case);
    }
  g_test_add_func ("/onnx-runs/branch-for-other-shapes", test_branch_for_other_shapes);
  g_test_add_func ("/onnx-runs/refusals", test_refusals);
  g_test_add_func ("/onnx-runs/random-token-types", test_random_token_types);
  return g_test_run ();
}
