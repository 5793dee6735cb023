/* What people have when they report a problem: a log, an error, a trace, or a folder. */
#include <glib/gstdio.h>

#include "core/frameworks/tensorflow/place/pv-diagnosis.h"
#include "core/place/pv-off-gpu.h"
#include "core/report/pv-evidence-table.h"
#include "tests/pv-test.h"

#define RAN(op, device) \
  "2026-01-01 10:00:00.0: I execute.cc:574] Executing op " op " in device " LOCAL device "\n"
#define PLACED(name, op) name ": (" op "): " LOCAL "CPU:0\n"
#define IN_BOTH_STREAMS(name, op) \
  PLACED (name, op) "2026-01-01 10:00:00.0: I placer.cc:162] " PLACED (name, op)
#define CREATED(rank, card)                                                               \
  "[1," rank "]<stderr>:I gpu_device.cc:1097] Created device " LOCAL                      \
  "GPU:0 with 15000 MB memory:  -> device: " card ", name: Card, pci bus id: 0000:0" card \
  ":00.0, compute capability: 7.0\n"

#define BOUND_ERROR                                                                                          \
  "InvalidArgumentError: Cannot assign a device for operation lookup: Could not satisfy explicit device "    \
  "specification '' because the node {{colocation_node lookup}} was colocated with a group of nodes that "   \
  "required incompatible device '" LOCAL "GPU:0'. All available devices [" LOCAL "CPU:0, " LOCAL "GPU:0].\n" \
  "Colocation Debug Info:\nColocation group had the following types and supported devices: \n"               \
  "Root Member(assigned_device_name_index_=2 requested_device_name_='" LOCAL "GPU:0' possible_devices_=[]\n" \
  "ResourceGather: GPU CPU \nResourceSparseApplyRMSProp: CPU \n_Arg: GPU CPU \n\n"                           \
  "Colocation members, user-requested devices, and framework assigned devices, if any:\n"                    \
  "  table (_Arg)  framework assigned device=" LOCAL "GPU:0\n  lookup (ResourceGather) \n"                   \
  "  update (ResourceSparseApplyRMSProp) " LOCAL "GPU:0\n\n\t [[{{node lookup}}]]\n"

static PvObservation *
observe (const char *text)
{
  g_autoptr (GBytes) content = g_bytes_new (text, strlen (text));
  g_autoptr (GError) error = NULL;
  PvObservation *observation = pv_observation_read (content, "log", &error);

  g_assert_no_error (error);
  return observation;
}

/* The symptoms, a line each. It lasts as long as the test. */
static const char *
diagnose (const char *text)
{
  g_autoptr (PvObservation) observation = observe (text);
  g_autoptr (GArray) symptoms = pv_diagnose (observation, FALSE);
  GString *out = g_string_new (NULL);

  for (guint i = 0; i < symptoms->len; i++)
    g_string_append_printf (out, "%s\n", g_array_index (symptoms, PvSymptom, i).text);
  g_test_queue_free (out->str);
  return g_string_free (out, FALSE);
}

static guint
count_op (const PvObservation *observation, const char *op)
{
  g_autoptr (GArray) census = pv_observation_take_census (observation);
  guint count = 0;

  for (guint i = 0; i < census->len; i++)
    if (g_str_equal (g_array_index (census, PvCensusRow, i).op, op))
      count += g_array_index (census, PvCensusRow, i).count;
  return count;
}

static void
test_a_log_alone_is_diagnosed (void)
{
  const char *log =
      NODES (RAN ("MatMul", "GPU:0"), RAN ("BatchDatasetV2", "CPU:0"), RAN ("StringLower", "CPU:0"));
  g_autoptr (PvStudy) study = pv_test_open (log, NULL);
  g_autofree char *summary = pv_evidence_table_dup_summary (study);

  pv_assert_contains (summary, "on the CPU: 2 of 3. None of them has a GPU kernel");
  pv_assert_contains (diagnose (log), "BatchDatasetV2 is part of an input pipeline");
  pv_assert_contains (diagnose (log), "StringLower has no GPU kernel");
  pv_assert_contains (diagnose (RAN ("Relu", "GPU:0") RAN ("Conv3D", "CPU:0")),
                      "Conv3D has GPU kernels only where T is float32");
  pv_assert_contains (diagnose (RAN ("Relu", "GPU:0") RAN ("MyOp", "CPU:0")),
                      "MyOp is not in the kernel tables");
  pv_assert_contains (diagnose (RAN ("Relu", "CPU:0")), "No GPU is named anywhere");
}

static void
test_an_eager_op_counts_once (void)
{
  g_autoptr (PvObservation) terminal = observe (
      NODES (IN_BOTH_STREAMS ("features", "_Arg"), IN_BOTH_STREAMS ("Relu", "Relu"),
             IN_BOTH_STREAMS ("out_RetVal", "_Retval"), RAN ("Relu", "CPU:0"), RAN ("Relu", "CPU:0"),
             IN_BOTH_STREAMS ("value", "_Arg"), IN_BOTH_STREAMS ("AssignVariableOp", "AssignVariableOp"),
             RAN ("AssignVariableOp", "CPU:0")));
  g_autoptr (PvObservation) with_function = observe (NODES (
      RAN ("Relu", "CPU:0"), PLACED ("x", "_Arg"), PLACED ("Relu", "Relu"), PLACED ("Identity", "Identity")));

  g_assert_cmpuint (count_op (terminal, "Relu"), ==, 2);
  g_assert_cmpuint (count_op (terminal, "AssignVariableOp"), ==, 1);
  g_assert_cmpuint (count_op (with_function, "Relu"), ==, 2);
}

static void
test_the_cause_is_picked_out_of_an_error (void)
{
  static const char *const cases[][2] = {
    { BOUND_ERROR,
      "ResourceSparseApplyRMSProp ('update') has only a CPU kernel. Its group, which shares one device, "
      "is bound to GPU:0, where 'table' already is." },
    { "Cannot assign a device for operation a: {{node a}} was explicitly assigned to /device:GPU:2 but available "
      "devices are [ " LOCAL "CPU:0, " LOCAL "XLA_CPU:0, " LOCAL "GPU:0 ]. Make sure",
      "'a' asks for GPU:2, which the process does not have. It has CPU:0 and GPU:0. Ask" },
    { "Cannot assign a device to node 'a': Could not satisfy explicit device specification '/device:GPU:0' because "
      "no devices matching that specification are registered in this process; available devices: "
      "/job:localhost/replica:0/task:0/cpu:0",
      "TensorFlow found no GPU at all" },
    { "Cannot assign a device for operation 'p': Could not satisfy explicit device specification '/device:GPU:0' "
      "because no supported kernel for GPU devices is available.\n [[Node: p = MatMul[T=DT_INT32, "
      "transpose_a=false](a, b)]]",
      "MatMul found no GPU kernel for T=DT_INT32. The tables have some where T is float32" },
    { "W colocation_graph.cc:1213] Failed to place the graph without changing the devices of some resources.\n"
      "Colocation group had the following types and supported devices:\n"
      "Root Member(requested_device_name_='/device:GPU:1')\nHashTableV2: CPU\nIdentity: GPU CPU\n",
      "HashTableV2 has only a CPU kernel. So its group, with the variable, was moved off GPU:1." },
    { "Cannot assign a device for operation a: Could not", "The text stops before the cause" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    pv_assert_contains (diagnose (cases[i][0]), cases[i][1]);
}

static void
test_an_error_may_be_wrapped_and_repeated (void)
{
  g_auto (GStrv) words = g_strsplit (BOUND_ERROR "During handling of the above\n" BOUND_ERROR, " ", -1);
  g_autofree char *wrapped = g_strjoinv (" \r\n   ", words);
  g_autoptr (PvStudy) study = pv_test_open (BOUND_ERROR, NULL);

  g_assert_cmpstr (diagnose (wrapped), ==, diagnose (BOUND_ERROR));
  g_assert_true (pv_study_has_only_evidence (study));
  g_assert_cmpuint (study->machine->n_devices, ==, 2);
}

static void
test_each_process_has_its_card (void)
{
  pv_assert_contains (
      diagnose (NODES (CREATED ("0", "0"), CREATED ("1", "1"), CREATED ("0", "0"))),
      "GPU:0 is card 0 (Card, at 0000:00:00.0) in process 0 and card 1 (Card, at 0000:01:00.0) in process 1.");
}

static void
test_a_timeline_is_an_observation (void)
{
  g_autofree char *text = g_strdelimit (
      g_strdup (
          "{'traceEvents': [{'name': 'process_name', 'ph': 'M', 'pid': 1, 'args': {'name': '" LOCAL
          "CPU:1 Compute'}},"
          "{'name': 'process_name', 'ph': 'M', 'pid': 2, 'args': {'name': '" LOCAL "CPU:1 Tensors'}},"
          "{'ph': 'X', 'pid': 1, 'ts': 1798515691169841, 'dur': 71, 'args': {'name': 'y', 'op': 'MatMul'}},"
          "{'ph': 'X', 'pid': 2, 'ts': 1, 'dur': 1, 'args': {'name': 'z', 'op': 'Neg'}}, 7]}"),
      "'", '"');
  g_autoptr (PvStudy) study = pv_test_open (text, NULL);
  const GArray *sightings = study->evidence->observation->sightings;
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (sightings->len, ==, 1);
  g_assert_cmpstr (g_array_index (sightings, PvSighting, 0).device, ==, LOCAL "CPU:1");
  g_assert_cmpint (g_array_index (sightings, PvSighting, 0).start, ==, 1798515691169841000);
  g_assert_cmpint (g_array_index (sightings, PvSighting, 0).length, ==, 71000);

  g_assert_null (pv_test_try_open ("{\"traceEvents\": []}", -1, &(PvOptions){ 0 }, &error));
  pv_assert_contains (error->message, "a trace for Chrome's viewer");
}

static void
test_a_graph_is_found_deep_in_a_folder (void)
{
  g_autoptr (PvStudy) study = NULL;

  g_mkdir_with_parents (pv_test_temporary_path ("logs/fit/1/train"), 0700);
  g_mkdir_with_parents (pv_test_temporary_path ("logs/fit/1/validation"), 0700);
  pv_test_write_file ("logs/fit/1/train/graph.pbtxt", CONST ("a", "", "1", ""), -1);
  study = pv_test_open_file (pv_test_temporary_path ("logs"), NULL);
  g_assert_cmpuint (study->graph->n_nodes, ==, 1);
}

static void
test_a_graph_without_its_constants_is_named (void)
{
  g_autoptr (GError) stripped = NULL;
  g_autoptr (GError) slip = NULL;

  pv_test_try_open (OP ("y", "MatMul", "'v', 'w'", ""), -1, &(PvOptions){ 0 }, &stripped);
  pv_test_try_open (OP ("y", "Neg", "'v'", ""), -1, &(PvOptions){ 0 }, &slip);
  pv_assert_contains (stripped->message, "Open the .pb file that belongs to it");
  g_assert_true (g_str_has_suffix (slip->message, "no node has that name"));
}

static void
test_work_in_host_memory_is_not_on_the_gpu (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (CONST ("x", DIM (8), "1", ""),
                           NODE ("ids", "Cast", "'x'", TYPE ("SrcT", "FLOAT") TYPE ("DstT", "INT32")),
                           NODE ("twice", "AddV2", "'ids', 'ids'", TYPE ("T", "INT32"))),
                    "CPU:0,GPU:0=planned");
  g_autoptr (GPtrArray) groups = pv_list_off_gpu (study->placement, study->step, study->copies);
  const PvOffGpuGroup *group = groups->pdata[0];

  g_assert_cmpuint (groups->len, ==, 1);
  g_assert_cmpint (group->kind, ==, PV_OFF_GPU_HOST_MEMORY);
  g_assert_cmpuint (g_array_index (group->nodes, guint, 0), ==, pv_test_find (study, "twice"));
}

static void
test_a_document_is_not_taken_for_a_timeline (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      "{\"format\": \"placeviz\", \"version\": 1, \"nodes\": [{\"name\": \"traceEvents\", \"op\": \"NoOp\"}]}",
      NULL);

  g_assert_cmpuint (study->graph->n_nodes, ==, 1);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/reports/a-log-alone-is-diagnosed", test_a_log_alone_is_diagnosed);
  g_test_add_func ("/reports/an-eager-op-counts-once", test_an_eager_op_counts_once);
  g_test_add_func ("/reports/the-cause-is-picked-out-of-an-error", test_the_cause_is_picked_out_of_an_error);
  g_test_add_func ("/reports/an-error-may-be-wrapped-and-repeated",
                   test_an_error_may_be_wrapped_and_repeated);
  g_test_add_func ("/reports/each-process-has-its-card", test_each_process_has_its_card);
  g_test_add_func ("/reports/a-timeline-is-an-observation", test_a_timeline_is_an_observation);
  g_test_add_func ("/reports/a-graph-is-found-deep-in-a-folder", test_a_graph_is_found_deep_in_a_folder);
  g_test_add_func ("/reports/a-graph-without-its-constants-is-named",
                   test_a_graph_without_its_constants_is_named);
  g_test_add_func ("/reports/work-in-host-memory-is-not-on-the-gpu",
                   test_work_in_host_memory_is_not_on_the_gpu);
  g_test_add_func ("/reports/a-document-is-not-taken-for-a-timeline",
                   test_a_document_is_not_taken_for_a_timeline);
  return g_test_run ();
}
