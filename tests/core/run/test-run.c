#include "tests/pv-test.h"

#define PRODUCT "[[22, 28], [49, 64]]"

static const struct Example
{
  const char *name;
  const char *constants;
  const char *product;
  guint n_copies;
} examples[] = {
  { .name = "matmul", .constants = "GPU:0", .product = "GPU:0", .n_copies = 0 },
  { .name = "matmul-cpu", .constants = "CPU:0", .product = "CPU:0", .n_copies = 0 },
  { .name = "matmul-mixed", .constants = "CPU:0", .product = "GPU:0", .n_copies = 2 },
};

static void
test_examples (void)
{
  for (const struct Example *example = examples; example < examples + G_N_ELEMENTS (examples); example++)
    {
      g_autoptr (PvStudy) study = pv_test_open_example (example->name, NULL);
      g_autofree char *result = pv_test_evaluate (study);

      g_assert_cmpstr (pv_test_device (study, "a"), ==, example->constants);
      g_assert_cmpstr (pv_test_device (study, "b"), ==, example->constants);
      g_assert_cmpstr (pv_test_device (study, "MatMul"), ==, example->product);
      g_assert_cmpuint (study->copies->in_step.count, ==, example->n_copies);
      g_assert_cmpint (study->copies->in_step.bytes, ==, (gint64) example->n_copies * 24);
      g_assert_cmpstr (result, ==, PRODUCT);
    }
}

static void
test_split_gives_the_same_result (void)
{
  g_autoptr (PvStudy) split = pv_test_open_example ("classifier", NULL);
  g_autoptr (PvStudy) whole = pv_test_open_example ("classifier", "CPU:0");
  g_autofree char *from_split = pv_test_evaluate (split);
  g_autofree char *from_whole = pv_test_evaluate (whole);

  g_assert_cmpuint (split->copies->in_step.count, ==, 2);
  g_assert_cmpstr (from_split, ==, from_whole);
}

static void
test_a_tensor_is_copied_once_to_a_device (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (CONST ("x", DIM (2), "3", DEVICE ("/cpu:0")) OP ("y", "Mul", "'x', 'x'", "")
                        OP ("z", "AddV2", "'y', 'x'", ""),
                    NULL);
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (PvRun) run = pv_test_run (study, log);

  g_assert_cmpuint (run->problems->len, ==, 0);
  pv_assert_contains (log->str, "GPU:0\nCopy x:0  CPU:0 -> GPU:0  8 bytes\nz:0 = [12, 12]");
}

static void
test_says_all_that_is_missing (void)
{
  g_autoptr (PvStudy) study = pv_test_open (SHAPED ("x", "Placeholder", DIM (-1) DIM (3), "")
                                                OP ("y", "Lgamma", "'x'", "") OP ("z", "Lgamma", "'y'", ""),
                                            NULL);
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (PvRun) run = pv_test_run (study, log);

  pv_assert_contains (log->str, "z: (Lgamma): " LOCAL "GPU:0");
  g_assert_cmpuint (run->problems->len, ==, 2);
  g_assert_cmpstr (pv_problems_get (run->problems, 0)->message, ==,
                   "The placeholder 'x' is not fed: it needs float32 values of shape [?, 3].");
  g_assert_cmpstr (pv_problems_get (run->problems, 1)->message, ==,
                   "Placeviz cannot run Lgamma, which the step needs for 'y' and 1 more.");
}

static void
test_shape_error_places_but_does_not_run (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (CONST ("x", DIM (2) DIM (3), "1", "") OP ("y", "MatMul", "'x', 'x'", ""), NULL);
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  g_assert_cmpuint (study->placement->errors->len, ==, 0);
  g_assert_cmpstr (pv_problems_get (run->problems, 0)->message, ==,
                   "y (MatMul): the inner sizes of [2, 3] and [2, 3] differ");
}

static void
test_empty_inner_size_gives_zeros (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (CONST ("a", DIM (1) DIM (0), "", DEVICE ("/cpu:0")) CONST ("b", DIM (0) DIM (2), "", "")
                        OP ("y", "MatMul", "'a', 'b'", ""),
                    NULL);
  g_autofree char *result = pv_test_evaluate (study);

  g_assert_cmpstr (result, ==, "[[0, 0]]");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/run/examples", test_examples);
  g_test_add_func ("/run/split-gives-the-same-result", test_split_gives_the_same_result);
  g_test_add_func ("/run/a-tensor-is-copied-once-to-a-device", test_a_tensor_is_copied_once_to_a_device);
  g_test_add_func ("/run/says-all-that-is-missing", test_says_all_that_is_missing);
  g_test_add_func ("/run/shape-error-places-but-does-not-run", test_shape_error_places_but_does_not_run);
  g_test_add_func ("/run/empty-inner-size-gives-zeros", test_empty_inner_size_gives_zeros);

  return g_test_run ();
}
