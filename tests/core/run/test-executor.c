/* What the executor promises beyond the right values. */
#include "core/graph/pv-tensor-text.h"
#include "core/jobs/pv-compare.h"
#include "core/jobs/pv-replay.h"
#include "tests/pv-test.h"

#define ON_CPU DEVICE ("/cpu:0")
#define ON_GPU DEVICE ("/gpu:0")
#define TWO_DEVICES "CPU:0,GPU:0=planned"

#define VARIABLE(name) SHAPED (name, "VarHandleOp", DIM (2), ATTR ("shared_name", "s: '" name "'"))
#define ON_VARIABLE(name, op, inputs) NODE (name, op, inputs, TYPE ("dtype", "FLOAT"))
#define RANDOM(name, rest) \
  NODE (name, "RandomUniform", "'dims'", TYPE ("T", "INT32") TYPE ("dtype", "FLOAT") rest)

static PvStudy *
open_fed (const char *text, const char *machine)
{
  g_autoptr (PvStudy) study = pv_test_open (text, machine);

  return pv_test_feed (study, "x", NULL);
}

static PvRun *
run_steps (PvStudy *study, guint n_steps)
{
  return pv_run (study, &(PvRunOptions){ .n_steps = n_steps, .seed = 7 }, NULL);
}

static const char *
get_result (const PvRun *run, guint index)
{
  char *text;

  g_assert_cmpstr (run->problems->len ? pv_problems_get (run->problems, 0)->message : NULL, ==, NULL);
  text = pv_tensor_to_summary (run->results->pdata[index]);
  g_test_queue_free (text);
  return text;
}

/* What the step did, lane by lane, with fused nodes joined by a plus. */
static const char *
list_spans (const PvRun *run, gboolean in_set_up)
{
  GString *text = g_string_new (NULL);

  g_assert_nonnull (run->timeline);
  for (guint i = 0; i < run->timeline->lanes->len; i++)
    {
      const PvLane *lane = run->timeline->lanes->pdata[i];

      for (const PvSpan *span = pv_lane_get_span (lane, 0); span < pv_lane_get_span (lane, lane->spans->len);
           span++)
        for (guint k = 0;
             span->in_set_up == in_set_up && (span->kind == PV_SPAN_COMPUTE || span->kind == PV_SPAN_COPY)
             && k < span->n_nodes;
             k++)
          {
            if (text->len > 0)
              g_string_append_c (text, k > 0 ? '+' : ' ');
            g_string_append_printf (text, "%s%s", span->kind == PV_SPAN_COPY ? "copy:" : "",
                                    run->study->graph->nodes[span->nodes[k]]->name);
          }
    }
  g_test_queue_free (text->str);
  return g_string_free (text, FALSE);
}

static void
test_constants_are_computed_and_moved_once (void)
{
  g_autoptr (PvStudy) study =
      open_fed (NODES (CONST ("x", DIM (2), "1", ON_CPU), CONST ("w", DIM (2), "3", ON_CPU),
                       OP ("w2", "Square", "'w'", ON_CPU), OP ("y", "Mul", "'x', 'w2'", ON_GPU)),
                TWO_DEVICES);
  g_autoptr (PvRun) run = run_steps (study, 3);

  g_assert_cmpstr (get_result (run, 0), ==, "[9, 9]");
  g_assert_cmpstr (list_spans (run, TRUE), ==, "w2 copy:w2");
  g_assert_cmpstr (list_spans (run, FALSE), ==, "y copy:x");
}

#define LAYER(values)                                                                                        \
  NODES (CONST ("x", DIM (1) DIM (1) DIM (2) DIM (2), values, ""),                                           \
         INTS ("pads", DIM (4) DIM (2), "0, 0, 0, 0, 1, 0, 0, 0"),                                           \
         CONST ("w", DIM (1) DIM (2) DIM (2) DIM (2), "1", ""), CONST ("c", DIM (2), "1, -8", ""),           \
         CONST ("v", DIM (2), "0.25", ""), OP ("pad", "Pad", "'x', 'pads'", ""),                             \
         OP ("conv", "Conv2D", "'pad', 'w'", LIST ("strides", "1, 1, 1, 1") ATTR ("padding", "s: 'VALID'")), \
         OP ("bias", "BiasAdd", "'conv', 'c'", ""),                                                          \
         OP ("norm", "FusedBatchNormV3", "'bias', 'v', 'c', 'c', 'v'",                                       \
             TYPE ("U", "FLOAT") ATTR ("is_training", "b: false") ATTR ("epsilon", "f: 0")),                 \
         OP ("relu", "Relu6", "'norm'", ""))

static void
test_a_layer_is_one_kernel (void)
{
  g_autoptr (PvStudy) study = open_fed (LAYER ("1, 1, 2, 20"), "CPU:0");
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (PvRun) run = pv_test_run (study, log);
  const PvNodeTime *times = run->timeline->times;

  g_assert_cmpstr (get_result (run, 0), ==, "[[[[2, 0], [6, 4]]]]");
  g_assert_cmpstr (list_spans (run, FALSE), ==, "conv+pad+bias+norm+relu");
  pv_assert_contains (log->str, "bias: (BiasAdd): ");
  g_assert_cmpint (times[pv_test_find (study, "bias")].in_step, >, 0);
  g_assert_cmpint (times[pv_test_find (study, "bias")].in_step, ==,
                   times[pv_test_find (study, "conv")].in_step);
}

static void
test_a_fused_activation_keeps_nan (void)
{
  g_autoptr (PvStudy) study = open_fed (LAYER ("1, 1, nan, 20"), "CPU:0");
  g_autoptr (PvRun) run = run_steps (study, 2);

  g_assert_cmpstr (get_result (run, 0), ==, "[[[[2, 0], [nan, nan]]]]");
}

static char *
replay (const PvRun *run, const char *name)
{
  g_autoptr (GArray) fetches = g_array_new (FALSE, FALSE, sizeof (PvFetch));
  g_autoptr (GPtrArray) tensors = NULL;

  g_array_append_vals (
      fetches, &(PvFetch){ .tensor = { .node = pv_test_find (run->study, name), .port = 0 }, .device = 0 },
      1);
  tensors = pv_replay (run->study, run->seed, FALSE, fetches, NULL, NULL);
  return pv_tensor_to_summary (tensors->pdata[0]);
}

static void
test_what_is_fused_can_be_fetched (void)
{
  g_autoptr (PvStudy) study = open_fed (LAYER ("1, 1, 2, 20"), TWO_DEVICES);
  g_autoptr (PvRun) run = run_steps (study, 1);
  g_autofree char *biased = replay (run, "bias");

  g_assert_cmpstr (biased, ==, "[[[[3, -6], [25, 16]]]]");
}

/* Fusing the sum into the product would keep that waiting for the other device. */
static void
test_nothing_is_fused_across_a_wait (void)
{
  g_autoptr (PvStudy) study =
      open_fed (NODES (CONST ("x", DIM (2) DIM (2), "1", ON_CPU), OP ("a", "MatMul", "'x', 'x'", ON_CPU),
                       OP ("b", "MatMul", "'x', 'x'", ON_GPU), OP ("sum", "AddV2", "'a', 'b'", ON_CPU)),
                TWO_DEVICES);
  g_autoptr (PvRun) run = run_steps (study, 1);

  g_assert_cmpstr (list_spans (run, FALSE), ==, "a sum b copy:x copy:b");
}

static void
test_control_edges_order_devices (void)
{
  g_autoptr (PvStudy) study =
      open_fed (NODES (CONST ("x", DIM (300) DIM (300), "1", ON_CPU),
                       OP ("slow", "MatMul", "'x', 'x'", ON_CPU), OP ("late", "Neg", "'x', '^slow'", ON_GPU)),
                TWO_DEVICES);
  g_autoptr (PvRun) run = run_steps (study, 1);
  const PvLane *cpu = run->timeline->lanes->pdata[0];
  const PvLane *gpu = run->timeline->lanes->pdata[1];

  g_assert_cmpstr (list_spans (run, FALSE), ==, "slow late copy:x");
  g_assert_cmpint (pv_lane_get_span (gpu, gpu->spans->len - 2)->start, >=,
                   pv_lane_get_span (cpu, cpu->spans->len - 1)->end);
}

static void
test_memory_is_reused (void)
{
  g_autoptr (GString) text =
      g_string_new (NODES (CONST ("x", DIM (1024), "1", ""), OP ("y0", "Neg", "'x'", "")));
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvRun) run = NULL;

  for (guint i = 1; i < 100; i++)
    g_string_append_printf (text, OP ("y%u", "Mul", "'y%u', 'y%u'", ""), i, i - 1, i - 1);
  study = open_fed (text->str, "CPU:0");
  run = run_steps (study, 1);
  g_assert_cmpuint (run->timeline->peaks[0], ==, sizeof (float) * 1024);
}

static void
test_out_of_memory_names_the_node (void)
{
  g_autoptr (PvStudy) study = open_fed (
      NODES (CONST ("x", "", "1", ""), INTS ("dims", DIM (2), "1000000"), INTS ("axes", DIM (2), "0, 1"),
             OP ("huge", "Fill", "'dims', 'x'", ""), OP ("y", "Sum", "'huge', 'axes'", "")),
      "CPU:0");
  g_autoptr (PvRun) run = run_steps (study, 1);

  pv_assert_contains (pv_problems_get (run->problems, 0)->message,
                      "huge (Fill) on CPU:0: out of memory for 4.0");
  g_assert_cmpuint (pv_problems_get (run->problems, 0)->node, ==, pv_test_find (study, "huge"));
}

static void
cancel_cb (PvProgressSink *progress, gpointer data)
{
  double fraction = -1;
  g_autofree char *text = pv_progress_sink_dup_text (progress, &fraction);

  g_assert_true (fraction >= 0 && fraction <= 1);
  g_assert_true (g_regex_match_simple ("^(Setting up|Running), [0-9]+%$", text, 0, 0));
  if (g_str_has_prefix (text, "Running"))
    g_cancellable_cancel (progress->cancellable);
}

/* The product alone would outlast the test's time limit, and the other device waits for it. */
static void
test_stops_within_one_op (void)
{
  g_autoptr (PvStudy) study = open_fed (
      NODES (CONST_OF ("x", "INT64", DIM (8000) DIM (8000), "int64_val: 1", ON_CPU),
             NODE ("slow", "MatMul", "'x', 'x'", TYPE ("T", "INT64") ATTR ("transpose_b", "b: true") ON_CPU),
             NODE ("done", "NoOp", "'^slow'", ON_GPU)),
      TWO_DEVICES);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  PvProgressSink progress = { .cancellable = cancellable, .reported = cancel_cb };
  g_autoptr (PvRun) run = pv_run (study, &(PvRunOptions){ .n_steps = 1 }, &progress);

  g_assert_cmpstr (pv_problems_get (run->problems, 0)->message, ==, "The run was stopped.");
}

static void
check_step_cb (PvProgressSink *progress, gpointer data)
{
  double fraction = -1;
  g_autofree char *text = pv_progress_sink_dup_text (progress, &fraction);

  if (g_str_has_prefix (text, "Setting up"))
    return;
  g_assert_true (g_regex_match_simple ("^Step [1-9][0-9]* of 1000000000$", text, 0, 0));
  g_assert_true (fraction >= 0 && fraction < 1);
  g_cancellable_cancel (progress->cancellable);
}

static void
test_progress_counts_the_steps (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CONST ("x", DIM (2), "1, 2", ON_CPU), TWO_DEVICES);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  PvProgressSink progress = { .cancellable = cancellable, .reported = check_step_cb };
  g_autoptr (PvRun) run = pv_run (study, &(PvRunOptions){ .n_steps = 1000000000 }, &progress);

  g_assert_cmpstr (pv_problems_get (run->problems, 0)->message, ==, "The run was stopped.");
}

static void
test_a_variable_lasts_from_step_to_step (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (VARIABLE ("v"), CONST ("first", DIM (2), "1, 2", ON_CPU),
             ON_VARIABLE ("v/Assign", "AssignVariableOp", "'v', 'first'"),
             NODE ("init", "NoOp", "'^v/Assign'", ""), ON_VARIABLE ("old", "ReadVariableOp", "'v'"),
             ON_VARIABLE ("double", "AssignAddVariableOp", "'v', 'old'"),
             ON_VARIABLE ("new", "ReadVariableOp", "'v', '^double'")),
      TWO_DEVICES);
  g_autoptr (PvRun) run = run_steps (study, 3);

  g_assert_cmpstr (get_result (run, 0), ==, "[8, 16]");
}

static void
test_variables_can_be_swapped (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (VARIABLE ("a"), VARIABLE ("b"), CONST ("one", DIM (2), "1", ""), CONST ("two", DIM (2), "2", ""),
             ON_VARIABLE ("a/Assign", "AssignVariableOp", "'a', 'one'"),
             ON_VARIABLE ("b/Assign", "AssignVariableOp", "'b', 'two'"),
             NODE ("init", "NoOp", "'^a/Assign', '^b/Assign'", ""),
             ON_VARIABLE ("old_a", "ReadVariableOp", "'a'"), ON_VARIABLE ("old_b", "ReadVariableOp", "'b'"),
             ON_VARIABLE ("to_a", "AssignVariableOp", "'a', 'old_b', '^old_a'"),
             ON_VARIABLE ("to_b", "AssignVariableOp", "'b', 'old_a', '^old_b'"),
             OP ("gap", "Sub", "'old_a', 'old_b', '^to_a', '^to_b'", "")),
      "CPU:0");
  g_autoptr (PvRun) run = run_steps (study, 2);

  g_assert_cmpstr (get_result (run, 0), ==, "[1, 1]");
}

static void
test_an_initialiser_may_read_another_variable (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (VARIABLE ("v"), CONST ("first", DIM (2), "1, 2", ""),
                           ON_VARIABLE ("v/Assign", "AssignVariableOp", "'v', 'first'"),
                           ON_VARIABLE ("of_v", "ReadVariableOp", "'v'"), VARIABLE ("w"),
                           ON_VARIABLE ("w/Assign", "AssignVariableOp", "'w', 'of_v'"),
                           NODE ("init", "NoOp", "'^v/Assign', '^w/Assign'", ""),
                           ON_VARIABLE ("of_w", "ReadVariableOp", "'w'")),
                    "CPU:0");
  g_autoptr (PvRun) run = run_steps (study, 1);

  g_assert_cmpstr (get_result (run, 0), ==, "[1, 2]");
}

static void
test_a_control_edge_runs_a_node_that_is_fed (void)
{
  g_autoptr (PvStudy) study = open_fed (NODES (SHAPED ("p", "Placeholder", "", ""),
                                               OP ("x", "Neg", "'p'", ""), OP ("y", "Neg", "'x', '^x'", "")),
                                        "CPU:0");
  g_autoptr (PvRun) run = run_steps (study, 1);

  pv_assert_contains (pv_problems_get (run->problems, 0)->message, "The placeholder 'p' is not fed");
}

static void
test_an_uninitialised_variable_is_an_error (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (VARIABLE ("v"), ON_VARIABLE ("read", "ReadVariableOp", "'v'")), "CPU:0");
  g_autoptr (PvRun) run = run_steps (study, 1);

  pv_assert_contains (pv_problems_get (run->problems, 0)->message,
                      "read (ReadVariableOp): the variable 'v' has not been initialised");
}

/* These are TensorFlow 2.19's numbers for a session's second step. */
static void
test_seeded_random_numbers_move_on (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (INTS ("dims", DIM (1), "2"), RANDOM ("y", ATTR ("seed", "i: 1") ATTR ("seed2", "i: 2"))),
      "CPU:0");
  g_autoptr (PvRun) run = run_steps (study, 2);

  g_assert_cmpfloat_with_epsilon (pv_tensor_get_double (run->results->pdata[0], 1), 0.526108146, 1e-7);
}

static void
test_a_replay_draws_the_same_numbers (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (INTS ("dims", DIM (1), "3"), RANDOM ("a", ""), RANDOM ("b", "")), TWO_DEVICES);
  g_autoptr (PvRun) run = run_steps (study, 1);
  g_autofree char *again = replay (run, "a");

  g_assert_cmpstr (again, ==, get_result (run, 0));
  g_assert_cmpstr (again, !=, get_result (run, 1));
}

static void
test_a_shape_may_change_from_step_to_step (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (INTS ("dims", DIM (1), "1"), RANDOM ("r", ""), CONST ("most", "", "1000", ""),
                           OP ("scaled", "Mul", "'r', 'most'", ""),
                           NODE ("size", "Cast", "'scaled'", TYPE ("SrcT", "FLOAT") TYPE ("DstT", "INT32")),
                           OP ("y", "Fill", "'size', 'most'", "")),
                    "CPU:0");
  g_autoptr (PvRun) once = run_steps (study, 1);
  g_autoptr (PvRun) twice = run_steps (study, 2);

  g_assert_cmpuint (once->problems->len + twice->problems->len, ==, 0);
  g_assert_cmpint (((PvTensor *) once->results->pdata[0])->shape.dim[0], !=,
                   ((PvTensor *) twice->results->pdata[0])->shape.dim[0]);
}

static void
test_planned_devices_get_no_figure (void)
{
  g_autoptr (PvStudy) study = open_fed (LAYER ("1"), "CPU:0,GPU:0=planned,GPU:1=cpu");
  g_autoptr (PvRun) run = run_steps (study, 1);
  g_autofree char *time = pv_timeline_describe_node (run->timeline, pv_test_find (study, "conv"));
  g_autoptr (GArray) trials = pv_compare (study, &(PvRunOptions){ .n_steps = 2 }, NULL);
  const PvTrial *trial = (PvTrial *) trials->data;

  g_assert_cmpstr (time, ==, "Not measured: GPU:0 is simulated.");
  g_assert_true (trial[0].is_measured && !trial[1].is_measured && trial[2].is_measured);
  g_assert_true (trial[2].step.computing > 0 && trial[2].step.copying > 0 && trial[2].difference == 0);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/executor/constants-are-computed-and-moved-once",
                   test_constants_are_computed_and_moved_once);
  g_test_add_func ("/executor/a-layer-is-one-kernel", test_a_layer_is_one_kernel);
  g_test_add_func ("/executor/a-fused-activation-keeps-nan", test_a_fused_activation_keeps_nan);
  g_test_add_func ("/executor/what-is-fused-can-be-fetched", test_what_is_fused_can_be_fetched);
  g_test_add_func ("/executor/nothing-is-fused-across-a-wait", test_nothing_is_fused_across_a_wait);
  g_test_add_func ("/executor/control-edges-order-devices", test_control_edges_order_devices);
  g_test_add_func ("/executor/memory-is-reused", test_memory_is_reused);
  g_test_add_func ("/executor/out-of-memory-names-the-node", test_out_of_memory_names_the_node);
  g_test_add_func ("/executor/stops-within-one-op", test_stops_within_one_op);
  g_test_add_func ("/executor/progress-counts-the-steps", test_progress_counts_the_steps);
  g_test_add_func ("/executor/a-variable-lasts-from-step-to-step", test_a_variable_lasts_from_step_to_step);
  g_test_add_func ("/executor/variables-can-be-swapped", test_variables_can_be_swapped);
  g_test_add_func ("/executor/an-uninitialised-variable-is-an-error",
                   test_an_uninitialised_variable_is_an_error);
  g_test_add_func ("/executor/seeded-random-numbers-move-on", test_seeded_random_numbers_move_on);
  g_test_add_func ("/executor/a-replay-draws-the-same-numbers", test_a_replay_draws_the_same_numbers);
  g_test_add_func ("/executor/a-shape-may-change-from-step-to-step",
                   test_a_shape_may_change_from_step_to_step);
  g_test_add_func ("/executor/planned-devices-get-no-figure", test_planned_devices_get_no_figure);
  g_test_add_func ("/executor/an-initialiser-may-read-another-variable",
                   test_an_initialiser_may_read_another_variable);
  g_test_add_func ("/executor/a-control-edge-runs-a-node-that-is-fed",
                   test_a_control_edge_runs_a_node_that_is_fed);
  return g_test_run ();
}
