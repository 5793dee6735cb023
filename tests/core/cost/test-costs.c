/* The cost model: what ops are estimated to take, and the figures of devices. */
#include "core/advice/pv-calibrate.h"
#include "core/cost/pv-timeline-predicted.h"
#include "core/document/pv-document-json.h"
#include "core/formats/pv-calibration-json.h"
#include "core/run/pv-hardware.h"
#include "tests/pv-test.h"

#define INPUT(name, dims) SHAPED (name, "Placeholder", dims, "")
#define WINDOW LIST ("strides", "1, 1, 1, 1") ATTR ("padding", "s: 'SAME'")

/* Round figures: 1000 operations, or 100 bytes, in a microsecond. */
#define RATES \
  "'product_ops_per_us': 1000, 'convolution_ops_per_us': 2000, 'other_ops_per_us': 500, 'bytes_per_us': 1e9, 'launch_us': 2"

static const char *
write_json (const char *name, const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');

  return pv_test_write_file (name, json, -1);
}

static PvStudy *
open_with_round_figures (const char *text)
{
  return pv_test_open (text,
                       write_json ("machine.json",
                                   "{'devices': [{'name': 'CPU:0', 'backend': 'planned', 'profile': {" RATES
                                   "}}, {'name': 'GPU:0', 'backend': 'planned', 'profile': {" RATES
                                   "}}], 'links': {'host': {'latency_us': 7, 'bytes_per_us': 100}}}"));
}

/* A node that the optimiser removes is no task. */
static double
get_time (const PvStudy *study, const char *node, guint device)
{
  const PvWorkload *workload = pv_study_get_workload (study);
  guint task = workload->tasks[pv_test_find (study, node)];

  return task == PV_NONE ? 0 : workload->times[device][task];
}

static double
get_memory (const PvStudy *study, const char *node)
{
  const PvWorkload *workload = pv_study_get_workload (study);

  return workload->products[workload->first_product[workload->tasks[pv_test_find (study, node)]]].bytes;
}

static double
get_makespan (const PvStudy *study)
{
  return pv_study_get_prediction (study)->schedule->makespan;
}

static void
test_products_count_their_operations (void)
{
  g_autoptr (PvStudy) study = open_with_round_figures (
      NODES (INPUT ("a", DIM (10) DIM (20)), INPUT ("b", DIM (10) DIM (30)),
             OP ("t", "MatMul", "'a', 'b'", ATTR ("transpose_a", "b: true")),
             OP ("e", "Einsum", "'a', 'b'", ATTR ("equation", "s: 'ki,kj->ij'") ATTR ("N", "i: 2"))));

  g_assert_cmpfloat (get_time (study, "t", 0), ==, 2 + 2 * 20 * 30 * 10 / 1000.0);
  g_assert_cmpfloat (get_time (study, "e", 0), ==, get_time (study, "t", 0));
  g_assert_cmpfloat (get_memory (study, "t"), ==, 20 * 30 * 4);
}

static void
test_convolutions_cost_the_same_both_ways (void)
{
  g_autoptr (PvStudy) study = open_with_round_figures (
      NODES (INPUT ("x", DIM (1) DIM (10) DIM (10) DIM (4)), INPUT ("w", DIM (3) DIM (3) DIM (4) DIM (8)),
             OP ("y", "Conv2D", "'x', 'w'", WINDOW), OP ("d", "DepthwiseConv2dNative", "'x', 'w'", WINDOW),
             INTS ("xs", DIM (4), "1, 10, 10, 4"), INTS ("ws", DIM (4), "3, 3, 4, 8"),
             OP ("dx", "Conv2DBackpropInput", "'xs', 'w', 'y'", WINDOW),
             OP ("dw", "Conv2DBackpropFilter", "'x', 'ws', 'y'", WINDOW)));
  double operations = 2 * 100 * 9 * 4 * 8;

  g_assert_cmpfloat (get_time (study, "y", 0), ==, 2 + operations / 2000);
  g_assert_cmpfloat (get_time (study, "dx", 0), ==, get_time (study, "y", 0));
  g_assert_cmpfloat (get_time (study, "dw", 0), ==, get_time (study, "y", 0));
  g_assert_cmpfloat (get_time (study, "d", 0), ==, 2 + operations / 500);
}

static void
test_feeds_and_results_cross_the_link (void)
{
  g_autoptr (PvStudy) study =
      open_with_round_figures (NODES (INPUT ("x", DIM (250)), OP ("y", "Neg", "'x'", "")));

  g_assert_cmpfloat (get_time (study, "x", 0), ==, 0);
  g_assert_cmpfloat (get_time (study, "x", 1), ==, 7 + 10);
  g_assert_cmpfloat (get_time (study, "y", 1), ==, get_time (study, "y", 0) + 7 + 10);
  g_assert_cmpfloat (get_makespan (study), ==, 17 + 2.5 + 17);
}

static void
test_views_and_constants_are_free (void)
{
  g_autoptr (PvStudy) study = open_with_round_figures (
      NODES (INPUT ("x", DIM (500)), CONST ("c", DIM (500), "1", ""), OP ("root", "Sqrt", "'c'", ""),
             OP ("same", "Identity", "'x'", ""), OP ("sum", "AddV2", "'same', 'root'", ""),
             OP ("relu", "Relu", "'sum'", "")));

  g_assert_cmpfloat (get_time (study, "root", 0), ==, 0);
  g_assert_cmpfloat (get_time (study, "same", 0), ==, 0);
  g_assert_cmpfloat (get_time (study, "sum", 0), ==, 2 + 1);
  g_assert_cmpfloat (get_time (study, "relu", 0), ==, 2 + 1);
}

static void
test_a_step_of_constants_counts_in_full (void)
{
  g_autoptr (PvStudy) study = open_with_round_figures (NODES (CONST ("c", DIM (10) DIM (10), "1", ""),
                                                              OP ("p", "MatMul", "'c', 'c'", ""),
                                                              OP ("q", "MatMul", "'p', 'p'", "")));

  g_assert_cmpfloat (get_time (study, "p", 0), ==, 2 + 2);
}

static void
test_training_fetches_no_loose_ends (void)
{
  g_autoptr (PvStudy) study = open_with_round_figures (
      NODES (SHAPED ("v", "VarHandleOp", DIM (1000), ""), INPUT ("x", DIM (1000)),
             NODE ("add", "AssignAddVariableOp", "'v', 'x'", TYPE ("dtype", "FLOAT")),
             NODE ("read", "ReadVariableOp", "'v', '^add'", TYPE ("dtype", "FLOAT"))));

  g_assert_cmpfloat (get_time (study, "read", 1), ==, 0);
  g_assert_cmpfloat (get_memory (study, "v"), ==, 4000);
  g_assert_cmpfloat (get_time (study, "add", 0), ==, 2 + 2);
}

static void
test_each_output_and_control_edge_has_its_delay (void)
{
  g_autoptr (PvStudy) study = open_with_round_figures (
      NODES (SHAPED ("x", "Placeholder", DIM (500), DEVICE ("/cpu:0")), INTS ("sizes", DIM (2), "100, 400"),
             INTS ("axis", "", "0"),
             OP ("split", "SplitV", "'x', 'sizes', 'axis'",
                 ATTR ("num_split", "i: 2") TYPE ("Tlen", "INT32") DEVICE ("/cpu:0")),
             OP ("small", "Identity", "'split:0'", DEVICE ("/gpu:0")),
             NODE ("after", "NoOp", "'^split'", DEVICE ("/gpu:0"))));
  const PvPrediction *prediction = pv_study_get_prediction (study);
  const guint *tasks = prediction->workload->tasks;
  double sent = prediction->schedule->ends[tasks[pv_test_find (study, "split")]];

  g_assert_cmpfloat (pv_schedule_get_arrival (prediction->schedule, tasks[pv_test_find (study, "small")], 1),
                     ==, sent + 7 + 4);
  g_assert_cmpfloat (pv_schedule_get_arrival (prediction->schedule, tasks[pv_test_find (study, "after")], 1),
                     ==, sent + 7);
}

static void
test_a_loop_without_a_counter_counts_once (void)
{
  g_autoptr (PvStudy) study = open_with_round_figures (NODES (
      SHAPED ("x", "Placeholder", DIM (500), ""), OP ("enter", "Enter", "'x'", ATTR ("frame_name", "s: 'f'")),
      OP ("merge", "Merge", "'enter', 'next'", ATTR ("N", "i: 2")), OP ("body", "Neg", "'merge'", ""),
      OP ("next", "NextIteration", "'body'", ""), NODE ("end", "NoOp", "'^next'", "")));

  g_assert_cmpfloat (get_makespan (study), ==, (7 + 20) + (2 + 1));
}

static void
test_unknown_shapes_are_counted (void)
{
  g_autoptr (PvStudy) study =
      open_with_round_figures (NODES (INPUT ("x", DIM (-1) DIM (500)), OP ("y", "Neg", "'x'", "")));
  g_autofree char *basis = pv_prediction_dup_basis (pv_study_get_prediction (study));

  g_assert_cmpfloat (get_time (study, "y", 0), ==, 2 + 1);
  pv_assert_contains (basis, "2 ops had unknown shapes");
  pv_assert_contains (basis, "GPU:0: given rates");
}

static void
test_huge_shapes_stay_finite (void)
{
  g_autoptr (PvStudy) study = open_with_round_figures (NODES (
      INPUT ("x", DIM (9000000000000000000) DIM (9000000000000000000)), OP ("y", "MatMul", "'x', 'x'", "")));
  g_autoptr (PvTimeline) timeline =
      pv_timeline_new_predicted (study->placement, pv_study_get_prediction (study));
  g_autofree char *summary = pv_prediction_dup_summary (pv_study_get_prediction (study));

  g_assert_true (isfinite (get_makespan (study)));
  g_assert_cmpint (timeline->end, >, 0);
  pv_assert_contains (summary, "but short of");
}

static void
test_no_prediction_without_a_placement (void)
{
  g_autoptr (PvStudy) study = pv_test_try_open (
      SHAPED ("x", "Placeholder", "", DEVICE ("/gpu:5")), -1,
      &(PvOptions){ .machine = (char *) "CPU:0", .settings[PV_TF_SOFT_PLACEMENT].is_flipped = TRUE }, NULL);

  g_assert_null (pv_study_get_prediction (study));
}

static void
test_the_timeline_has_the_critical_path (void)
{
  g_autoptr (PvStudy) study = open_with_round_figures (NODES (
      SHAPED ("x", "Placeholder", DIM (500), DEVICE ("/cpu:0")), OP ("a", "Exp", "'x'", DEVICE ("/cpu:0")),
      OP ("b", "Neg", "'a'", DEVICE ("/gpu:0")), OP ("aside", "Neg", "'x'", DEVICE ("/cpu:0"))));
  g_autoptr (PvTimeline) timeline =
      pv_timeline_new_predicted (study->placement, pv_study_get_prediction (study));
  const PvLane *path = timeline->lanes->pdata[0];
  gint64 time = 0;

  g_assert_cmpuint (timeline->lanes->len, ==, 4);
  g_assert_cmpuint (path->spans->len, ==, 3);
  g_assert_cmpint (pv_lane_get_span (path, 1)->kind, ==, PV_SPAN_COPY);
  for (guint i = 0; i < path->spans->len; time = pv_lane_get_span (path, i++)->end)
    g_assert_cmpint (pv_lane_get_span (path, i)->start, ==, time);
  g_assert_cmpint (time, ==, timeline->end);
}

static PvStudy *
try_profiles (GError **error, const char *first, const char *second)
{
  const char *profiles[] = { first, second, NULL };

  return pv_test_try_open (
      INPUT ("x", ""), -1,
      &(PvOptions){ .machine = (char *) "CPU:0,GPU:0,GPU:1", .profiles = (GStrv) profiles }, error);
}

static void
test_profiles_are_typed_and_saved (void)
{
  g_autoptr (PvStudy) typed = try_profiles (NULL, "gpu = T4, 1.5 GiB", "peer=NVLink3");
  g_autoptr (GBytes) saved = pv_document_print (typed->document);
  g_autoptr (PvStudy) study = pv_test_try_open (g_bytes_get_data (saved, NULL),
                                                (gssize) g_bytes_get_size (saved), &(PvOptions){ 0 }, NULL);
  g_autoptr (PvStudy) one = try_profiles (NULL, "GPU:1=500MB", NULL);
  PvRates rates = pv_measurements_get_rates (study->measurements, &study->machine->devices[2]);

  g_assert_cmpfloat (rates.figures[PV_FIGURE_MEMORY], ==, 1.5 * (1 << 30));
  g_assert_cmpfloat (rates.figures[PV_FIGURE_BANDWIDTH], ==, 320e3);
  g_assert_cmpint (rates.basis, ==, PV_BASIS_PUBLISHED);
  g_assert_cmpfloat (pv_study_get_workload (study)->links[PV_ROUTE_PEER].rate, ==, 300e3);
  g_assert_cmpfloat (pv_study_get_workload (one)->capacities[2], ==, 500e6);
  g_assert_cmpfloat (pv_study_get_workload (one)->capacities[1], >, 1e10);
}

static void
test_bad_profiles_are_refused (void)
{
  static const char *const cases[][2] = {
    { "GPU", "it takes WHAT=PROFILE" },         { "GPU=k80", "there is no card 'k80'; there are v100" },
    { "GPU=5 bits", "'5 bits' is not a size" }, { "GPU:7=t4", "has no device 'GPU:7'" },
    { "peer=t4", "there is no link 't4'" },     { "GPU=1e30B", "memory_bytes must be from 0" },
    { "GPU=8", "'8' is not a size" },           { "GPU=t4,v100", "one card" }
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (try_profiles (&error, cases[i][0], NULL));
      pv_assert_contains (error->message, cases[i][1]);
    }
}

static void
test_measured_times_replace_estimates (void)
{
  g_autoptr (PvStudy) unfed =
      pv_test_open (NODES (INPUT ("x", DIM (64) DIM (64)), OP ("y", "MatMul", "'x', 'x'", DEVICE ("/cpu:0")),
                           OP ("z", "MatMul", "'y', 'y'", DEVICE ("/gpu:0"))),
                    "CPU:0,GPU:0=planned");
  g_autoptr (PvStudy) study = pv_test_feed (unfed, "x", NULL);
  g_autoptr (PvRun) run = pv_test_run (study, NULL);
  g_autoptr (PvStudy) learnt = pv_study_learn (study, run->timeline);
  g_autofree char *basis = pv_prediction_dup_basis (pv_study_get_prediction (learnt));

  g_assert_cmpfloat (get_time (learnt, "y", 0), ==,
                     (double) run->timeline->times[pv_test_find (study, "y")].in_step / 1000);
  g_assert_cmpfloat (get_time (learnt, "z", 0), ==, get_time (study, "z", 0));
  g_assert_cmpfloat (get_time (learnt, "z", 1), ==, get_time (study, "z", 1));
  pv_assert_contains (basis, "measured times for 2 of the 3 ops");
  g_assert_null (pv_study_learn (unfed, run->timeline));
}

static void
test_calibration_is_kept_and_used (void)
{
  const PvPhysicalDevice *cpu = &g_array_index (pv_hardware_discover (FALSE)->devices, PvPhysicalDevice, 0);
  g_autoptr (PvMeasurements) measurements = pv_measurements_new (NULL);
  PvCalibration calibration = { cpu->backend, cpu->description, { 0 } };
  g_autofree char *path = pv_calibration_dup_path ();
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PvMeasurements) damaged = NULL;
  g_autoptr (PvStudy) study = NULL;

  pv_profile_set (&calibration.profile, PV_FIGURE_LAUNCH, 123, NULL);
  pv_measurements_set_calibration (measurements, &calibration);
  measurements->links[PV_ROUTE_HOST] = (PvLinkSpeed){ 1, 2 };
  g_assert_true (pv_calibration_save (measurements, NULL));
  study =
      pv_test_open (NODES (INPUT ("x", ""), OP ("y", "Neg", "'x'", "")), "CPU:0,CPU:1=planned,GPU:0=planned");
  g_assert_cmpfloat_with_epsilon (get_time (study, "y", 0), 123, 0.01);
  g_assert_cmpfloat (get_time (study, "y", 1), <, 1);
  g_assert_cmpfloat (pv_study_get_workload (study)->links[PV_ROUTE_HOST].rate, >, 2);

  g_file_set_contents (path, "{\n\"format\": ", -1, NULL);
  damaged = pv_calibration_load (notes);
  g_assert_cmpuint (damaged->calibrations->len, ==, 0);
  pv_assert_contains (notes->pdata[0], "calibration.json: line 2");
  remove (path);
}

#define WORKLOAD(of_device, of_node)                                           \
  "{\"devices\": [{\"name\": \"CPU:0\"}, {\"name\": \"GPU:0\"" of_device "}]," \
  " \"link\": {\"latency_us\": 1, \"bytes_per_us\": 1},"                       \
  " \"nodes\": [{\"name\": \"a\", \"inputs\": [], \"output_bytes\": 1, \"memory_bytes\": 1, " of_node "}]}"

static void
test_a_time_takes_its_type_in_any_case (void)
{
  g_autoptr (PvStudy) study = pv_test_open (WORKLOAD ("", "\"time_us\": {\"gpu\": 4, \"CPU\": 90}"), NULL);

  g_assert_cmpstr (pv_test_device (study, "a"), ==, "GPU:0");
}

static void
test_slips_in_a_workload_are_named (void)
{
  static const char text[] =
      WORKLOAD (", \"memory\": 1", "\"time_us\": {\"GUP\": 4, \"cpu\": 9}, \"colocat\": 1");
  g_autoptr (PvStudy) study = pv_test_open (text, NULL);

  pv_assert_contains (pv_test_get_notes (), "'memory' of a device, which takes name, memory_bytes");
  pv_assert_contains (pv_test_get_notes (), "'colocat' of a node");
  pv_assert_contains (pv_test_get_notes (), "a time for 'GUP'");
}

static void
test_a_refused_workload_names_the_cause (void)
{
  static const char *const cases[][2] = {
    { WORKLOAD (", \"memory_bytes\": \"1GB\"", "\"time_us\": {}"), "devices[1]: memory_bytes: Expected" },
    { WORKLOAD ("", "\"time_us\": 4"), "nodes[0] 'a': time_us: Expected object" },
    { "// note\n" WORKLOAD ("", "\"time_us\": {}"), "line 1: JSON has no comments" },
    { "/* a\n note */" WORKLOAD ("", "\"time_us\": {}"), "line 1: JSON has no comments" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (pv_test_try_open (cases[i][0], -1, NULL, &error));
      pv_assert_contains (error->message, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/costs/products-count-their-operations", test_products_count_their_operations);
  g_test_add_func ("/costs/convolutions-cost-the-same-both-ways", test_convolutions_cost_the_same_both_ways);
  g_test_add_func ("/costs/feeds-and-results-cross-the-link", test_feeds_and_results_cross_the_link);
  g_test_add_func ("/costs/views-and-constants-are-free", test_views_and_constants_are_free);
  g_test_add_func ("/costs/a-step-of-constants-counts-in-full", test_a_step_of_constants_counts_in_full);
  g_test_add_func ("/costs/training-fetches-no-loose-ends", test_training_fetches_no_loose_ends);
  g_test_add_func ("/costs/each-output-and-control-edge-has-its-delay",
                   test_each_output_and_control_edge_has_its_delay);
  g_test_add_func ("/costs/a-loop-without-a-counter-counts-once", test_a_loop_without_a_counter_counts_once);
  g_test_add_func ("/costs/unknown-shapes-are-counted", test_unknown_shapes_are_counted);
  g_test_add_func ("/costs/huge-shapes-stay-finite", test_huge_shapes_stay_finite);
  g_test_add_func ("/costs/no-prediction-without-a-placement", test_no_prediction_without_a_placement);
  g_test_add_func ("/costs/the-timeline-has-the-critical-path", test_the_timeline_has_the_critical_path);
  g_test_add_func ("/costs/profiles-are-typed-and-saved", test_profiles_are_typed_and_saved);
  g_test_add_func ("/costs/bad-profiles-are-refused", test_bad_profiles_are_refused);
  g_test_add_func ("/costs/measured-times-replace-estimates", test_measured_times_replace_estimates);
  g_test_add_func ("/costs/calibration-is-kept-and-used", test_calibration_is_kept_and_used);
  g_test_add_func ("/costs/a-time-takes-its-type-in-any-case", test_a_time_takes_its_type_in_any_case);
  g_test_add_func ("/costs/slips-in-a-workload-are-named", test_slips_in_a_workload_are_named);
  g_test_add_func ("/costs/a-refused-workload-names-the-cause", test_a_refused_workload_names_the_cause);
  return g_test_run ();
}
