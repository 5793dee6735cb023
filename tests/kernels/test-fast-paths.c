/* What the GPU backends do to be fast, counted on the double of CUDA. None of this is a run on a GPU. */
#include "core/run/pv-fast-paths.h"
#include "kernels/gpu/pv-gpu-divisor.h"
#include "tests/kernels/cuda-double/pv-double.h"
#include "tests/kernels/pv-test-relay.h"

#define WINDOW LIST ("strides", "1, 1, 1, 1") ATTR ("padding", "s: 'SAME'")
#define IMAGE CONST ("x", DIM (1) DIM (4) DIM (4) DIM (8), "1", "")
#define BIAS CONST ("b", DIM (8), "-30", "")

#define RESIDUAL_BLOCK                                                                           \
  NODES (IMAGE, BIAS, CONST ("w", DIM (3) DIM (3) DIM (8) DIM (8), "1", ""),                     \
         OP ("conv", "Conv2D", "'x', 'w'", WINDOW), OP ("biased", "BiasAdd", "'conv', 'b'", ""), \
         OP ("sum", "AddV2", "'x', 'biased'", ""), OP ("y", "Relu", "'sum'", ""))

#define DEPTHWISE_LAYER                                                      \
  NODES (IMAGE, BIAS, CONST ("w", DIM (3) DIM (3) DIM (8) DIM (1), "8", ""), \
         OP ("conv", "DepthwiseConv2dNative", "'x', 'w'", WINDOW),           \
         OP ("biased", "BiasAdd", "'conv', 'b'", ""), OP ("y", "Relu6", "'biased'", ""))

#define KEEPS ATTR ("keep_dims", "b: true")
#define LAYER_NORM                                                                                       \
  NODES (IMAGE BIAS INTS ("axis", DIM (1), "3") CONST ("epsilon", "", "0.001", ""),                      \
         OP ("mean", "Mean", "'x', 'axis'", KEEPS), OP ("centred", "Sub", "'x', 'mean'", ""),            \
         OP ("squares", "Square", "'centred'", ""), OP ("variance", "Mean", "'squares', 'axis'", KEEPS), \
         OP ("safe", "AddV2", "'variance', 'epsilon'", ""), OP ("gain", "Rsqrt", "'safe'", ""),          \
         OP ("normal", "Mul", "'centred', 'gain'", ""), OP ("scaled", "Mul", "'normal', 'b'", ""),       \
         OP ("y", "AddV2", "'scaled', 'b'", ""))

/* 1 + 2^-12 is 1 in TF32. */
#define FINE_PRODUCT                                                                                   \
  NODES (CONST ("x", DIM (1) DIM (1), "1.000244140625", ""), CONST ("w", DIM (1) DIM (1), "4096", ""), \
         OP ("y", "MatMul", "'x', 'w'", ""))

#define HALF_PRODUCT                                                                 \
  NODES (CONST ("x", DIM (2) DIM (2), "1, 2, 3, 4", ""),                             \
         NODE ("half", "Cast", "'x'", TYPE ("SrcT", "FLOAT") TYPE ("DstT", "HALF")), \
         CONST_OF ("w", "HALF", DIM (2) DIM (2), "half_val: 16384", ""),             \
         NODE ("y", "MatMul", "'half', 'w'", TYPE ("T", "HALF")))

typedef struct
{
  const char *name;
  const char *graph;
  const char *turned_off;
  const char *quirk;
  guint n_launches;
  const char *result;
} Case;

static const Case cases[] = {
  { .name = "residual-block", .graph = RESIDUAL_BLOCK, .n_launches = 2, .result = "[3, ..., 3]" },
  { .name = "residual-block-without-epilogues",
    .graph = RESIDUAL_BLOCK,
    .turned_off = "Epilogues",
    .n_launches = 3,
    .result = "[3, ..., 3]" },
  { .name = "residual-block-where-relu-drops-nans",
    .graph = RESIDUAL_BLOCK,
    .quirk = "relu-drops-nans",
    .n_launches = 3,
    .result = "[3, ..., 3]" },
  { .name = "residual-block-where-epilogues-lack",
    .graph = RESIDUAL_BLOCK,
    .quirk = "lacks-epilogues",
    .n_launches = 3,
    .result = "[3, ..., 3]" },
  { .name = "depthwise-layer", .graph = DEPTHWISE_LAYER, .n_launches = 1, .result = "[2, ..., 2]" },
  { .name = "layer-norm", .graph = LAYER_NORM, .n_launches = 1, .result = "[-30, ..., -30]" },
  { .name = "softmax",
    .graph = NODES (IMAGE, OP ("y", "Softmax", "'x'", "")),
    .n_launches = 1,
    .result = "[0.125, ..., 0.125]" },
};

static void
set_computer (const char *turned_off, const char *quirk)
{
  g_setenv (PV_NO_FAST_PATHS_VARIABLE, turned_off ? turned_off : "", TRUE);
  g_setenv ("PV_DOUBLE_QUIRK", quirk ? quirk : "", TRUE);
}

static PvStudy *
open_fed (const char *graph)
{
  g_autoptr (PvStudy) study = pv_test_open (graph, NULL);

  return pv_test_feed (study, "x", NULL);
}

/* What the double counts in a run of @n_steps that gives @result. */
static PvDouble
count_run (PvStudy *study, guint n_steps, const char *result)
{
  pv_double.n_launches = pv_double.n_on_tensor_cores = pv_double.n_graphs = pv_double.n_graph_launches = 0;
  assert_run (study, n_steps, result);
  g_assert_cmpuint (pv_double.n_handles, ==, 0);
  return pv_double;
}

static void
test_launches_in_a_step (gconstpointer data)
{
  const Case *one = data;
  g_autoptr (PvStudy) study = open_fed (one->graph);
  guint n_in_one_step;

  set_computer (one->turned_off, one->quirk);
  n_in_one_step = count_run (study, 1, one->result).n_launches;
  g_assert_cmpuint (count_run (study, 2, one->result).n_launches - n_in_one_step, ==, one->n_launches);
}

static void
test_a_repeated_step_is_replayed (void)
{
  g_autoptr (PvStudy) study = open_fed (DENSE_LAYER);
  PvDouble with_graphs;
  PvDouble without;

  set_computer (NULL, NULL);
  g_assert_cmpuint (count_run (study, 3, RELAYED).n_graphs, ==, 0);
  with_graphs = count_run (study, 10, RELAYED);
  g_assert_cmpuint (with_graphs.n_graphs, ==, 1);
  g_assert_cmpuint (with_graphs.n_graph_launches, ==, 7);

  set_computer ("tf32, graphs", NULL);
  without = count_run (study, 10, RELAYED);
  g_assert_cmpuint (without.n_graph_launches, ==, 0);
  g_assert_cmpuint (without.n_launches, ==, with_graphs.n_launches);
}

static GArray *
dup_history (PvStudy *study, guint n_steps)
{
  g_autoptr (PvRun) run = pv_run (study, &(PvRunOptions){ .n_steps = n_steps, .seed = 7 }, NULL);

  g_assert_cmpuint (run->problems->len, ==, 0);
  return g_array_ref (run->histories->pdata[0]);
}

/* A graph must not keep the random numbers of the step in which it was recorded. */
static void
test_replayed_steps_draw_afresh (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (INTS ("dims", DIM (1), "100"), INTS ("axis", DIM (1), "0"),
             NODE ("noise", "RandomUniform", "'dims'", TYPE ("T", "INT32") TYPE ("dtype", "FLOAT")),
             OP ("y", "Sum", "'noise', 'axis'", "")),
      NULL);
  g_autoptr (GArray) replayed = NULL;
  g_autoptr (GArray) plain = NULL;

  set_computer (NULL, NULL);
  pv_double.n_graph_launches = 0;
  replayed = dup_history (study, 20);
  g_assert_cmpuint (pv_double.n_graph_launches, >, 10);
  set_computer ("all", NULL);
  plain = dup_history (study, 20);
  for (guint i = 0; i < plain->len; i++)
    g_assert_cmpfloat (g_array_index (replayed, double, i), ==, g_array_index (plain, double, i));
  g_assert_cmpfloat (g_array_index (replayed, double, 15), !=, g_array_index (replayed, double, 16));
}

static void
test_halves_use_the_tensor_cores (void)
{
  g_autoptr (PvStudy) study = open_fed (HALF_PRODUCT);

  set_computer (NULL, NULL);
  g_assert_cmpuint (count_run (study, 1, "[[6, 6], [14, 14]]").n_on_tensor_cores, >, 0);
  set_computer ("tensor-cores", NULL);
  g_assert_cmpuint (count_run (study, 1, "[[6, 6], [14, 14]]").n_on_tensor_cores, ==, 0);
}

static void
append_lines (GArray *lines, gpointer text)
{
  for (guint i = 0; i < lines->len; i++)
    if (pv_log_get_line (lines, i)->text)
      g_string_append_printf (text, "%s\n", pv_log_get_line (lines, i)->text);
  g_array_unref (lines);
}

static char *
run_for_notes (PvStudy *study, gboolean allows_tf32)
{
  GString *text = g_string_new (NULL);

  pv_run_free (pv_run (
      study, &(PvRunOptions){ .n_steps = 1, .log = append_lines, .data = text, .allows_tf32 = allows_tf32 },
      NULL));
  return g_string_free (text, FALSE);
}

static void
test_tf32_is_an_option_that_the_log_names (void)
{
  g_autoptr (PvStudy) study = open_fed (FINE_PRODUCT);
  g_autoptr (PvStudy) on_cpu = pv_test_pin (study, "", "CPU:0");
  g_autofree char *usual = NULL;
  g_autofree char *rounded = NULL;
  g_autofree char *unused = NULL;

  set_computer (NULL, NULL);
  usual = run_for_notes (study, FALSE);
  pv_assert_contains (usual, "[[4097]]");
  g_assert_null (strstr (usual, "TF32"));

  rounded = run_for_notes (study, TRUE);
  pv_assert_contains (rounded, "[[4096]]");
  pv_assert_contains (rounded, "were computed in TF32");
  unused = run_for_notes (on_cpu, TRUE);
  pv_assert_contains (unused, "TF32 was allowed, but no product used it");
}

static void
test_an_unknown_path_is_refused (void)
{
  g_autoptr (PvStudy) study = open_fed (DENSE_LAYER);

  set_computer ("graph", NULL);
  assert_run (study, 1, "PLACEVIZ_NO_FAST_PATHS has 'graph', which is not epilogues, graphs");
}

static void
test_selftest_names_the_path_at_fault (void)
{
  g_autofree char *printed = NULL;

  set_computer (NULL, "forgets-the-bias");
  printed = run_selftest ("--machine=GPU:0=cuda:0", 1);
  pv_assert_contains (printed, " passed, 0 failed, 0 skipped");
  pv_assert_contains (printed, "failed; PLACEVIZ_NO_FAST_PATHS=epilogues turns it off");
  g_assert_true (g_regex_match_simple (
      "graphs +[1-9]\\d* passed\n.*tensor-cores +[1-9]\\d* passed\n.*tf32 +[1-9]\\d* passed\n", printed, 0,
      0));
}

static void
test_a_graph_that_does_nothing_is_caught (void)
{
  g_autoptr (GArray) all = pv_conformance_list_cases (FALSE);
  g_autoptr (GError) error = NULL;
  PvOpenDevice device;
  gboolean is_taken;

  set_computer (NULL, "replays-nothing");
  g_assert_true (pv_hardware_open ("cuda:0", &device, NULL));
  g_assert_false (pv_conformance_check_fast_path ((PvConformanceCase *) all->data, &device,
                                                  PV_FAST_PATH_GRAPHS, &is_taken, &error));
  g_assert_true (is_taken);
  pv_assert_contains (error->message, "but should be");
  device.backend->close (device.context);
}

/* No tensor in a test is large enough for the indices beyond 31 bits. */
static void
test_prepared_divisors_divide (void)
{
  static const gint64 edges[] = { 1,
                                  2,
                                  3,
                                  7,
                                  641,
                                  65535,
                                  65536,
                                  65537,
                                  (1 << 30) + 1,
                                  G_MAXINT32 - 1,
                                  G_MAXINT32,
                                  (gint64) G_MAXINT32 + 1,
                                  G_MAXUINT32,
                                  (gint64) G_MAXUINT32 + 2,
                                  (gint64) 1 << 44 };

  for (guint i = 0; i < G_N_ELEMENTS (edges); i++)
    for (guint k = 0; k < G_N_ELEMENTS (edges); k++)
      for (gint64 whole = edges[k] - 1; whole <= edges[k] + 1; whole++)
        {
          gint64 quotient = whole;

          g_assert_cmpint (pv_take_digit (&quotient, pv_divisor_make (edges[i])), ==, whole % edges[i]);
          g_assert_cmpint (quotient, ==, whole / edges[i]);
        }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/fast-paths/launches-in-a-step/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_launches_in_a_step);
    }
  g_test_add_func ("/fast-paths/a-repeated-step-is-replayed", test_a_repeated_step_is_replayed);
  g_test_add_func ("/fast-paths/replayed-steps-draw-afresh", test_replayed_steps_draw_afresh);
  g_test_add_func ("/fast-paths/halves-use-the-tensor-cores", test_halves_use_the_tensor_cores);
  g_test_add_func ("/fast-paths/tf32-is-an-option-that-the-log-names",
                   test_tf32_is_an_option_that_the_log_names);
  g_test_add_func ("/fast-paths/an-unknown-path-is-refused", test_an_unknown_path_is_refused);
  g_test_add_func ("/fast-paths/selftest-names-the-path-at-fault", test_selftest_names_the_path_at_fault);
  g_test_add_func ("/fast-paths/a-graph-that-does-nothing-is-caught",
                   test_a_graph_that_does_nothing_is_caught);
  g_test_add_func ("/fast-paths/prepared-divisors-divide", test_prepared_divisors_divide);
  return g_test_run ();
}
