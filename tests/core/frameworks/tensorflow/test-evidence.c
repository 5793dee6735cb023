/* Placement logs and RunMetadata, by themselves and over a graph. */
#include "core/report/pv-evidence-table.h"
#include "tests/pv-test.h"

#define TASK "/job:localhost/replica:0/task:0"
#define TIME "2018-03-01 10:00:00.123456: I "
#define GRAPH CONST ("enc/w", "", "1", "") OP ("enc/mm", "Neg", "'enc/w'", "")
#define LOG(name) pv_test_source_path ("tests/data/logs/" name)

static PvObservation *
read_log (const char *text, gssize length)
{
  g_autoptr (GBytes) content = g_bytes_new (text, length < 0 ? strlen (text) : (gsize) length);

  return pv_observation_read (content, "log", NULL);
}

static PvStudy *
observe (const char *graph, const char *log)
{
  return pv_test_try_open (
      graph, -1, &(PvOptions){ .observed = (char *) pv_test_write_file ("log.txt", log, -1) }, NULL);
}

static void
assert_one_sighting (const char *text, gssize length)
{
  g_autoptr (PvObservation) observation = read_log (text, length);

  if (!observation || observation->sightings->len != 1)
    g_error ("not one node in: %s", text);
  g_assert_cmpstr (g_array_index (observation->sightings, PvSighting, 0).name, ==, "enc/_m");
  g_assert_cmpstr (g_array_index (observation->sightings, PvSighting, 0).device, ==, LOCAL "GPU:1");
}

static void
test_every_shape_of_line_is_read (void)
{
  static const char *const logs[] = {
    "enc/_m: " TASK "/gpu:1",
    "I tensorflow/core/common_runtime/simple_placer.cc:818] enc/_m: " TASK "/gpu:1\r\n",
    "noise\renc/_m: (MatMul): " TASK "/gpu:1\r",
    TIME "simple_placer.cc:847] enc/_m: (MatMul)" TASK "/gpu:1",
    "I0000 00:00:1780000000.123456 4242 placer.cc:162] enc/_m: (MatMul): " LOCAL "GPU:1",
    TIME "T:\\src\\new\\tensorflow\\placer.cc:886] enc/_m: (MatMul)" LOCAL "GPU:1",
    "\xef\xbb\xbf"
    "enc/_m: (MatMul): " LOCAL "GPU:1\n" TIME "placer.cc:1] enc/_m: (MatMul): " LOCAL "GPU:1\n",
    "#   enc/\\_m: (MatMul): " LOCAL "GPU:1",
    TIME "placer.cc:162]\nenc/_m: (MatMul):\n  " LOCAL "GPU:1",
    "enc/_m: (MatMul): " LOCAL "GPU:1" TIME "placer.cc:1] enc/_m: (MatMul): " LOCAL
    "GPU:1enc/_m: (MatMul): " LOCAL "GPU:1",
    "{\"cells\": [{\"text\": [\"epoch 1\\nenc/_m: (MatMul): " LOCAL "GPU:1\\n\"]}]}",
    "\x1b[32m(worker pid=7)\x1b[0m enc/_m: (MatMul): " LOCAL "GPU:1\xff",
    "Mul: CPU \n  enc/w (VarHandleOp) " LOCAL "GPU:0\nrequested device: " LOCAL
    "GPU:0\navailable devices are [ " LOCAL "CPU:0 ]\nenc/_m: (MatMul): " LOCAL "GPU:1",
  };
  gsize size;
  g_autofree char *wide = g_convert (logs[2], -1, "UTF-16", "UTF-8", NULL, &size, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (logs); i++)
    assert_one_sighting (logs[i], -1);
  assert_one_sighting (wide, (gssize) size);
  g_assert_null (read_log (
      "Device mapping: no known devices.\n" GRAPH NODE ("n", "NoOp", "", DEVICE (LOCAL "GPU:1")), -1));
}

static void
test_differences_and_the_machine_come_from_the_log (void)
{
  g_autoptr (PvStudy) study =
      observe (GRAPH, "Device mapping:\n" LOCAL "XLA_CPU:0 -> device: XLA_CPU device\n" TASK
                      "/gpu:0 -> device: 0, name: A\n" LOCAL "GPU:1 -> device: 2\n"
                      "enc/w: (Const): " LOCAL "GPU:0\nenc/mm: (Neg): " LOCAL "CPU:0\nother: (Neg): " LOCAL
                      "CPU:0\nx: (_Arg): " LOCAL "CPU:0\n");
  g_autofree char *labels = pv_machine_dup_labels (study->machine);
  g_autofree char *summary = pv_evidence_dup_summary (study->evidence, study->placement);
  g_autoptr (GArray) rows = pv_evidence_table_new (study);
  g_autoptr (PvStudy) pinned = pv_test_pin (study, "enc/mm", "CPU:0");

  g_assert_cmpstr (labels, ==, "CPU:0, GPU:0 and GPU:1");
  g_assert_cmpstr (
      summary, ==,
      "2 nodes were seen, 1 on another device than predicted. 2 lines match no node, 1 of them TensorFlow's own or eager ops.");
  g_assert_cmpuint (rows->len, ==, 2);
  g_assert_cmpstr (g_array_index (rows, PvEvidenceRow, 0).cells[2], ==,
                   "Seen on CPU:0, but predicted on GPU:0.");
  g_assert_cmpstr (g_array_index (rows, PvEvidenceRow, 1).cells[1], ==, "other");
  g_assert_cmpint (pv_evidence_judge (pinned->evidence, pinned->placement, pv_test_find (pinned, "enc/mm")),
                   ==, PV_VERDICT_AGREES);
}

static void
test_nodes_of_functions_are_matched (void)
{
  const char *log = pv_test_write_file ("log.txt",
                                        "while/body/_1/while/add: (AddV2): " LOCAL "GPU:0\n"
                                        "cond/else/_17/cond/Neg: (Neg): " LOCAL "CPU:0\n"
                                        "Identity: (Identity): " LOCAL "CPU:0\n"
                                        "while/enter/_3: (Enter): " LOCAL "CPU:0\n",
                                        -1);
  g_autoptr (PvStudy) study = pv_test_open_file (pv_test_source_path ("tests/data/module_model"),
                                                 &(PvOptions){ .observed = (char *) log });
  const char **seen = study->evidence->devices;

  g_assert_cmpstr (
      seen[pv_test_find (study, "StatefulPartitionedCall/StatefulPartitionedCall/while/body/while/add")], ==,
      LOCAL "GPU:0");
  g_assert_cmpstr (
      seen[pv_test_find (study, "StatefulPartitionedCall/StatefulPartitionedCall/cond/else/cond/Neg")], ==,
      LOCAL "CPU:0");
  g_assert_nonnull (seen[pv_test_find (study, "StatefulPartitionedCall/StatefulPartitionedCall/Identity")]);
  g_assert_null (seen[pv_test_find (study, "StatefulPartitionedCall/Identity")]);
  g_assert_cmpuint (study->evidence->n_internal, ==, 1);
}

static void
test_run_metadata_gives_times_and_transfers (void)
{
  const char *const files[] = { LOG ("run_metadata.pb"), LOG ("run_metadata.pbtxt") };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autoptr (PvStudy) study = pv_test_open_file (
          LOG ("run_metadata.graph.pbtxt"),
          &(PvOptions){ .observed = (char *) files[i], .fetches = (char *[]){ (char *) "y", NULL } });
      g_autoptr (PvTimeline) timeline =
          pv_evidence_dup_timeline (study->evidence, study->placement, study->step);
      g_autoptr (PvStudy) forgotten = pv_study_with_observation (study, NULL);
      const PvWorkload *workload = pv_study_get_workload (study);
      const PvTransfer *first = &g_array_index (study->evidence->observation->transfers, PvTransfer, 0);
      guint product = pv_test_find (study, "layer/MatMul");

      g_assert_cmpuint (study->evidence->observation->transfers->len, ==, 3);
      g_assert_cmpstr (first->tensor, ==, "layer/MatMul/ReadVariableOp:0");
      g_assert_cmpint (first->bytes, ==, 262144);
      g_assert_cmpuint (timeline->lanes->len, ==, 2);
      g_assert_cmpint (timeline->times[product].in_step, >, 0);
      g_assert_cmpfloat_with_epsilon (workload->times[0][workload->tasks[product]],
                                      (double) timeline->times[product].in_step / 1000, 1e-6);
      g_assert_cmpuint (pv_prediction_count_measured (pv_study_get_prediction (forgotten)), ==, 0);
    }
}

static void
test_what_was_optimised_away_is_no_difference (void)
{
  g_autoptr (PvStudy) study = observe (
      GRAPH OP ("unused", "Neg", "'enc/w'", ""),
      "step_stats { dev_stats { device: '" LOCAL
      "GPU:0' node_stats { node_name: 'enc/mm' all_start_micros: 10 all_end_rel_micros: 3 } }"
      " dev_stats { device: '/device:GPU:0/stream:all' node_stats { node_name: 'enc/mm:Neg' all_start_micros: 12 all_end_rel_micros: 40 } } }");
  g_autoptr (PvTimeline) timeline = pv_evidence_dup_timeline (study->evidence, study->placement, study->step);

  g_assert_cmpint (pv_evidence_judge (study->evidence, study->placement, 0), ==, PV_VERDICT_OPTIMISED_AWAY);
  g_assert_cmpint (pv_evidence_judge (study->evidence, study->placement, 1), ==, PV_VERDICT_AGREES);
  g_assert_cmpint (pv_evidence_judge (study->evidence, study->placement, 2), ==, PV_VERDICT_UNSEEN);
  g_assert_cmpint (timeline->end, ==, 40000);
}

static void
test_a_log_alone_gives_a_table (void)
{
  g_autoptr (PvStudy) eager = pv_test_open_file (LOG ("eager_mode.stderr.txt"), NULL);
  g_autoptr (PvStudy) study = pv_test_open_file (LOG ("run_metadata.stderr.txt"), NULL);
  g_autoptr (GArray) ops = pv_evidence_table_new (eager);
  g_autoptr (GArray) rows = pv_evidence_table_new (study);
  const PvEvidenceRow *last = &g_array_index (rows, PvEvidenceRow, rows->len - 1);

  g_assert_cmpstr (g_array_index (ops, PvEvidenceRow, 0).cells[0], ==, "No GPU");
  g_assert_cmpstr (g_array_index (ops, PvEvidenceRow, 1).cells[1], ==, "MatMul");
  g_assert_cmpstr (g_array_index (ops, PvEvidenceRow, 1).cells[2], ==, "1 on CPU:0");
  g_assert_cmpuint (study->graph->n_nodes, ==, 0);
  g_assert_cmpstr (last->cells[0], ==, "w");
  g_assert_cmpstr (last->cells[1], ==, "VarIsInitializedOp");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/evidence/every-shape-of-line-is-read", test_every_shape_of_line_is_read);
  g_test_add_func ("/evidence/differences-and-the-machine-come-from-the-log",
                   test_differences_and_the_machine_come_from_the_log);
  g_test_add_func ("/evidence/nodes-of-functions-are-matched", test_nodes_of_functions_are_matched);
  g_test_add_func ("/evidence/run-metadata-gives-times-and-transfers",
                   test_run_metadata_gives_times_and_transfers);
  g_test_add_func ("/evidence/what-was-optimised-away-is-no-difference",
                   test_what_was_optimised_away_is_no_difference);
  g_test_add_func ("/evidence/a-log-alone-gives-a-table", test_a_log_alone_gives_a_table);
  return g_test_run ();
}
