/* Predictions: the times of ops on real cards, the order of copies, loops, and what is live in memory. */
#include "tests/pv-test.h"

#define CPU 0
#define GPU 1
#define GIB 0x1p30

#define INPUT(name, dims, rest) SHAPED (name, "Placeholder", dims, rest)
#define ON_CPU DEVICE ("/cpu:0")
#define ON_GPU DEVICE ("/gpu:0")
#define OF_INTS TYPE ("T", "INT32")

/* The last op keeps the transfer of the result out of the time of "y". */
#define SQUARE(type)                                                                                    \
  NODES (NODE ("x", "Placeholder", "",                                                                  \
               TYPE ("dtype", type) ATTR ("shape", "shape { dim { size: 4096 } dim { size: 4096 } }")), \
         NODE ("y", "MatMul", "'x', 'x'", TYPE ("T", type)), NODE ("end", "Neg", "'y'", TYPE ("T", type)))
#define OPERATIONS_OF_SQUARE (2 * 4096.0 * 4096 * 4096)

#define LAUNCH 5
#define PCIE3_LATENCY 10
#define PCIE3_RATE 15.75e3

#define assert_near(value, expected) g_assert_cmpfloat_with_epsilon (value, expected, 1e-6)

static PvStudy *
open_on (const char *card, const char *text)
{
  g_autofree char *profile = g_strconcat ("GPU=", card, NULL);
  char *profiles[] = { profile, NULL };
  PvOptions options = { .machine = (char *) "CPU:0=planned,GPU:0=planned", .profiles = profiles };
  g_autoptr (GError) error = NULL;
  PvStudy *study = pv_test_try_open (text, -1, &options, &error);

  g_assert_no_error (error);
  return study;
}

static guint
get_task (const PvStudy *study, const char *node)
{
  return pv_study_get_workload (study)->tasks[pv_test_find (study, node)];
}

static double
get_time (const PvStudy *study, const char *node)
{
  return pv_study_get_workload (study)->times[GPU][get_task (study, node)];
}

static double
get_peak (const PvStudy *study, guint device)
{
  return pv_study_get_prediction (study)->schedule->used[device];
}

static void
test_a_product_gets_the_rate_of_its_type (void)
{
  static const struct
  {
    const char *card;
    const char *graph;
    double teraflops;
  } cases[] = {
    { "v100", SQUARE ("FLOAT"), 0.92 * 15.7 },   { "v100", SQUARE ("HALF"), 0.46 * 125 },
    { "a100-40", SQUARE ("FLOAT"), 0.46 * 156 }, { "rtx3090", SQUARE ("FLOAT"), 0.85 * 35.6 },
    { "t4", SQUARE ("HALF"), 0.58 * 0.46 * 65 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PvStudy) study = open_on (cases[i].card, cases[i].graph);

      assert_near (get_time (study, "y"), LAUNCH + OPERATIONS_OF_SQUARE / (1e6 * cases[i].teraflops));
    }
}

static void
test_a_convolution_has_a_setup_and_may_have_a_shortcut (void)
{
  g_autoptr (PvStudy) study = open_on (
      "v100",
      NODES (INPUT ("x", DIM (32) DIM (56) DIM (56) DIM (256), ""),
             INPUT ("w", DIM (3) DIM (3) DIM (256) DIM (256), ""),
             OP ("y", "Conv2D", "'x', 'w'", LIST ("strides", "1, 1, 1, 1") ATTR ("padding", "s: 'SAME'")),
             OP ("z", "Conv2D", "'y', 'w'", LIST ("strides", "1, 2, 2, 1") ATTR ("padding", "s: 'SAME'")),
             OP ("end", "Neg", "'z'", "")));
  double operations = 2.0 * 32 * 56 * 56 * 9 * 256 * 256;

  assert_near (get_time (study, "y"), LAUNCH + 73 + operations / (1.87 * 15.7e6));
  assert_near (get_time (study, "z"), LAUNCH + 73 + operations / 4 / (0.92 * 15.7e6));
}

static void
test_each_elementwise_op_goes_through_memory (void)
{
  g_autoptr (PvStudy) study =
      open_on ("v100", NODES (INPUT ("x", DIM (1000000), ""), OP ("a", "Exp", "'x'", ""),
                              OP ("b", "Neg", "'a'", ""), OP ("end", "Exp", "'b'", "")));

  assert_near (get_time (study, "b"), LAUNCH + 8e6 / (0.64 * 900e3));
}

static void
test_a_session_fuses_but_moves_nothing (void)
{
  g_autoptr (PvStudy) study =
      open_on ("v100", NODES (INPUT ("x", DIM (8) DIM (32) DIM (32) DIM (16), ""), INPUT ("s", DIM (16), ""),
                              OP ("norm", "FusedBatchNormV3", "'x', 's', 's', 's', 's'",
                                  TYPE ("U", "FLOAT") ATTR ("is_training", "b: false")),
                              OP ("relu", "Relu", "'norm'", ""), OP ("end", "Neg", "'relu'", "")));
  g_autoptr (PvStudy) apart = pv_test_pin (study, "relu", "CPU:0");

  g_assert_cmpfloat (get_time (study, "relu"), ==, 0);
  g_assert_cmpuint (pv_study_get_workload (study)->n_guessed, ==, 0);

  g_assert_cmpstr (pv_test_device (apart, "relu"), ==, "CPU:0");
  g_assert_cmpuint (apart->copies->in_step.count, ==, 2);
  g_assert_cmpfloat (get_time (apart, "relu"), >, LAUNCH);
}

static void
test_a_named_card_keeps_a_share_of_its_memory (void)
{
  g_autoptr (PvStudy) named = open_on ("t4", INPUT ("x", "", ""));
  g_autoptr (PvStudy) sized = open_on ("t4,16GiB", INPUT ("x", "", ""));
  g_autofree char *memory = pv_prediction_dup_memory (pv_study_get_prediction (named), GPU);

  g_assert_cmpfloat_with_epsilon (pv_study_get_workload (named)->capacities[GPU], 0.915 * 16 * GIB, 1);
  g_assert_cmpfloat (pv_study_get_workload (sized)->capacities[GPU], ==, 16 * GIB);
  g_assert_cmpfloat (get_peak (named, GPU), ==, get_peak (sized, GPU));
  pv_assert_contains (memory, "of 14.6 GiB");
}

static void
test_copies_on_one_link_queue (void)
{
  g_autoptr (PvStudy) study =
      open_on ("v100", NODES (INPUT ("a", DIM (1000000), ON_CPU), INPUT ("b", DIM (1000000), ON_CPU),
                              OP ("sum", "AddV2", "'a', 'b'", ON_GPU)));
  double start = pv_prediction_get_start (pv_study_get_prediction (study), get_task (study, "sum"));

  g_assert_cmpfloat (start, >=, PCIE3_LATENCY + 2 * 4e6 / PCIE3_RATE - 1e-6);
  g_assert_cmpfloat (start, <=, 2 * (PCIE3_LATENCY + 4e6 / PCIE3_RATE) + 1e-6);
}

/* The cast leaves its result in the GPU's memory, and int32 arithmetic works in the host's. */
static void
test_a_host_copy_takes_time (void)
{
  g_autoptr (PvStudy) study =
      open_on ("v100", NODES (INPUT ("x", DIM (1000000), ""),
                              NODE ("cast", "Cast", "'x'", TYPE ("SrcT", "FLOAT") TYPE ("DstT", "INT32")),
                              NODE ("sum", "AddV2", "'cast', 'cast'", OF_INTS)));
  const PvPrediction *prediction = pv_study_get_prediction (study);
  double cast_at = prediction->schedule->ends[get_task (study, "cast")];

  g_assert_cmpuint (study->copies->in_step.count, ==, 0);
  assert_near (pv_prediction_get_start (prediction, get_task (study, "sum")),
               cast_at + PCIE3_LATENCY + 4e6 / PCIE3_RATE);
}

#define FRAME ATTR ("frame_name", "s: 'f'")
#define INVARIANT FRAME ATTR ("is_constant", "b: true")

/* for (i = 0; i < limit; i += 2) x = -x */
#define LOOP(limit)                                                                                     \
  NODES (limit, INTS ("zero", "", "0"), INTS ("two", "", "2"),                                          \
         NODE ("limit_in", "Enter", "'limit'", OF_INTS INVARIANT),                                      \
         NODE ("two_in", "Enter", "'two'", OF_INTS INVARIANT),                                          \
         NODE ("i_in", "Enter", "'zero'", OF_INTS FRAME),                                               \
         NODE ("i", "Merge", "'i_in', 'i_next'", OF_INTS ATTR ("N", "i: 2")),                           \
         NODE ("less", "Less", "'i', 'limit_in'", OF_INTS), NODE ("goes_on", "LoopCond", "'less'", ""), \
         NODE ("i_way", "Switch", "'i', 'goes_on'", OF_INTS),                                           \
         NODE ("add", "AddV2", "'i_way:1', 'two_in'", OF_INTS),                                         \
         NODE ("i_next", "NextIteration", "'add'", OF_INTS))                                            \
  NODES (INPUT ("x", DIM (1000000), ""), OP ("x_in", "Enter", "'x'", FRAME),                            \
         OP ("value", "Merge", "'x_in', 'x_next'", ATTR ("N", "i: 2")),                                 \
         OP ("x_way", "Switch", "'value', 'goes_on'", ""), OP ("body", "Neg", "'x_way:1'", ""),         \
         OP ("x_next", "NextIteration", "'body'", ""), OP ("x_out", "Exit", "'x_way'", ""),             \
         OP ("after", "Neg", "'x_out'", ""), OP ("end", "Exp", "'after'", ""))

static void
test_a_loop_counts_its_turns (void)
{
  g_autoptr (PvStudy) study = open_on ("v100", LOOP (INTS ("limit", "", "19")));
  const PvPrediction *prediction = pv_study_get_prediction (study);

  assert_near (get_time (study, "body"), 10 * get_time (study, "after"));
  g_assert_cmpfloat (pv_prediction_get_start (prediction, get_task (study, "after")), >=,
                     prediction->schedule->ends[get_task (study, "body")]);
  g_assert_false (pv_prediction_is_least_value (prediction));
}

static void
test_unknown_turns_give_a_least_value (void)
{
  g_autoptr (PvStudy) study = open_on (
      "v100", LOOP (NODE ("limit", "Placeholder", "", TYPE ("dtype", "INT32") ATTR ("shape", "shape {}"))));
  g_autofree char *time = pv_prediction_dup_time (pv_study_get_prediction (study));

  assert_near (get_time (study, "body"), get_time (study, "after"));
  g_assert_cmpuint (pv_study_get_workload (study)->n_uncounted_loops, ==, 1);
  g_assert_true (g_str_has_prefix (time, "at least "));
}

static void
test_a_prediction_has_a_range_unless_sizes_are_unknown (void)
{
  g_autoptr (PvStudy) known = open_on ("v100", SQUARE ("FLOAT"));
  g_autoptr (PvStudy) unknown =
      open_on ("v100", NODES (INPUT ("x", DIM (-1) DIM (500), ""), OP ("y", "Neg", "'x'", "")));
  double makespan = pv_study_get_prediction (known)->schedule->makespan;
  PvTimeRange range = pv_prediction_get_range (pv_study_get_prediction (known));
  g_autofree char *memory = pv_prediction_dup_memory (pv_study_get_prediction (unknown), GPU);

  assert_near (range.least, makespan / 1.5);
  assert_near (range.most, makespan * 1.5);
  g_assert_true (isinf (pv_prediction_get_range (pv_study_get_prediction (unknown)).most));
  g_assert_true (g_str_has_prefix (memory, "at least "));
}

/* Each product has 4,000 bytes, and the inputs have 44,000. */
#define FIRST_PRODUCT(where)             \
  INPUT ("x", DIM (10) DIM (100), where) \
  INPUT ("w", DIM (100) DIM (100), where) OP ("a", "MatMul", "'x', 'w'", where)

static void
test_a_tensor_is_freed_after_its_last_reader (void)
{
  g_autoptr (PvStudy) study =
      open_on ("v100", NODES (FIRST_PRODUCT (""), OP ("b", "MatMul", "'a', 'w'", ""),
                              OP ("c", "MatMul", "'b', 'w'", ""), OP ("d", "MatMul", "'c', 'w'", "")));

  g_assert_cmpfloat (get_peak (study, GPU), ==, 44000 + 2 * 4000);
}

static void
test_an_elementwise_op_overwrites_what_nothing_else_needs (void)
{
  g_autoptr (PvStudy) alone = open_on ("v100", NODES (FIRST_PRODUCT (""), OP ("b", "Neg", "'a'", "")));
  g_autoptr (PvStudy) shared = open_on (
      "v100", NODES (FIRST_PRODUCT (""), OP ("b", "Neg", "'a'", ""), OP ("c", "Mul", "'a', 'b'", "")));

  g_assert_cmpfloat (get_peak (alone, GPU), ==, 44000 + 4000);
  g_assert_cmpfloat (get_peak (shared, GPU), ==, 44000 + 2 * 4000);
}

static void
test_received_copies_take_memory (void)
{
  g_autoptr (PvStudy) study =
      open_on ("v100", NODES (FIRST_PRODUCT (ON_CPU), OP ("b", "MatMul", "'a', 'w'", ON_GPU)));
  g_autoptr (GPtrArray) live = pv_memory_use_list_peak (pv_study_get_prediction (study)->memory, GPU);
  const PvAllocation *largest = live->pdata[0];

  g_assert_cmpfloat (get_peak (study, CPU), ==, 44000 + 4000);
  g_assert_cmpfloat (get_peak (study, GPU), ==, 40000 + 2 * 4000);
  g_assert_cmpuint (live->len, ==, 3);
  g_assert_cmpfloat (largest->bytes, ==, 40000);
  g_assert_true (largest->is_received);
}

static void
test_captured_variables_take_memory (void)
{
  PvOptions options = { .machine = (char *) "CPU:0,GPU:0=planned", .batch = (char *) "1" };
  g_autoptr (PvStudy) study = pv_test_open_file (pv_test_source_path ("tests/data/keras_training"), &options);
  double weights = 8 * 256 * 1024 * 4;

  /* Adam has two slots for each weight, and all gradients are there before the first update. */
  g_assert_cmpfloat (get_peak (study, GPU), >, 4 * weights);
  g_assert_cmpfloat (get_peak (study, GPU), <, 7 * weights);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/predictions/a-product-gets-the-rate-of-its-type",
                   test_a_product_gets_the_rate_of_its_type);
  g_test_add_func ("/predictions/a-convolution-has-a-setup-and-may-have-a-shortcut",
                   test_a_convolution_has_a_setup_and_may_have_a_shortcut);
  g_test_add_func ("/predictions/each-elementwise-op-goes-through-memory",
                   test_each_elementwise_op_goes_through_memory);
  g_test_add_func ("/predictions/a-session-fuses-but-moves-nothing", test_a_session_fuses_but_moves_nothing);
  g_test_add_func ("/predictions/a-named-card-keeps-a-share-of-its-memory",
                   test_a_named_card_keeps_a_share_of_its_memory);
  g_test_add_func ("/predictions/copies-on-one-link-queue", test_copies_on_one_link_queue);
  g_test_add_func ("/predictions/a-host-copy-takes-time", test_a_host_copy_takes_time);
  g_test_add_func ("/predictions/a-loop-counts-its-turns", test_a_loop_counts_its_turns);
  g_test_add_func ("/predictions/unknown-turns-give-a-least-value", test_unknown_turns_give_a_least_value);
  g_test_add_func ("/predictions/a-prediction-has-a-range-unless-sizes-are-unknown",
                   test_a_prediction_has_a_range_unless_sizes_are_unknown);
  g_test_add_func ("/predictions/a-tensor-is-freed-after-its-last-reader",
                   test_a_tensor_is_freed_after_its_last_reader);
  g_test_add_func ("/predictions/an-elementwise-op-overwrites-what-nothing-else-needs",
                   test_an_elementwise_op_overwrites_what_nothing_else_needs);
  g_test_add_func ("/predictions/received-copies-take-memory", test_received_copies_take_memory);
  g_test_add_func ("/predictions/captured-variables-take-memory", test_captured_variables_take_memory);
  return g_test_run ();
}
