#include "core/frameworks/tensorflow/place/pv-placer.h"
#include "core/frameworks/tensorflow/place/pv-reason.h"
#include "tests/pv-test.h"

#define X(rest) CONST ("x", DIM (2), "1", rest)
#define TAG CONST_OF ("tag", "STRING", "", "string_val: 'loss'", "")

typedef struct
{
  const char *name;
  const char *graph;
  PvCauseKind cause;
  const char *reason;
} Case;

/* Each is about the node 'n', on CPU:0, GPU:0 and GPU:1. */
static const Case cases[] = {
  { "default", X ("") OP ("n", "Relu", "'x'", ""), PV_CAUSE_DEFAULT,
    "It asks for no device, and Relu has a GPU kernel for float32, so it gets the first GPU, GPU:0." },
  { "requested", X ("") OP ("n", "Relu", "'x'", DEVICE ("/gpu:1")), PV_CAUSE_REQUESTED,
    "It asks for GPU:1, and Relu has a GPU kernel for float32." },
  { "device-missing", X ("") OP ("n", "Relu", "'x'", DEVICE ("/cpu:3")), PV_CAUSE_DEVICE_MISSING,
    "It asks for CPU:3, but the machine has no such device, so soft placement moved it to GPU:0." },
  { "no-kernel", X ("") TAG OP ("n", "ScalarSummary", "'tag', 'x'", DEVICE ("/gpu:0")), PV_CAUSE_NO_KERNEL,
    "It asks for GPU:0, but ScalarSummary has only a CPU kernel, so soft placement moved it to CPU:0." },
  { "no-kernel-for-type", NODE ("n", "ResizeBilinear", "", TYPE ("T", "UINT8")), PV_CAUSE_NO_KERNEL_FOR_TYPE,
    "It asks for no device, and ResizeBilinear has no GPU kernel for uint8, so it is on CPU:0." },
  { "dragged-by-colocation",
    X ("") TAG OP ("s", "ScalarSummary", "'tag', 'x'", "") OP ("n", "Relu", "'x'", COLOCATED ("s")),
    PV_CAUSE_NO_KERNEL,
    "It is colocated with 's'. It asks for no device, and the ScalarSummary 's' in its group has only a CPU kernel, so it is on CPU:0." },
  { "resource-edge",
    SHAPED ("v", "VarHandleOp", "", DEVICE ("/gpu:0"))
        NODE ("n", "ReadVariableOp", "'v'", TYPE ("dtype", "FLOAT") DEVICE ("/gpu:1")),
    PV_CAUSE_REQUESTED,
    "It asks for GPU:1, but it is tied by a resource edge to 'v'. 'v' asks for GPU:0, and ReadVariableOp has a GPU kernel." },
  { "clash", X (DEVICE ("/cpu:0")) OP ("n", "Relu", "'x'", DEVICE ("/gpu:1") COLOCATED ("x")),
    PV_CAUSE_REQUESTS_CLASH,
    "It is colocated with 'x'. 'n' asks for GPU:1 and 'x' for CPU:0, so soft placement drops both, and their group gets the first device left, GPU:0." },
  { "follows-input", X ("") OP ("r", "Relu", "'x'", DEVICE ("/cpu:0")) OP ("n", "Shape", "'r'", ""),
    PV_CAUSE_FOLLOWS_INPUT, "It needs only the shape of its input, so it stays with 'r' on CPU:0." },
  { "follows-consumer", CONST ("n", "", "1", "") OP ("r", "Relu", "'n'", DEVICE ("/gpu:1")),
    PV_CAUSE_FOLLOWS_CONSUMERS, "It has no inputs, so it joins its consumer 'r' on GPU:1." },
  { "priority", NODE ("n", "IteratorV2", "", ""), PV_CAUSE_KERNEL_PRIORITY,
    "It asks for no device, and IteratorV2 ranks its CPU kernel above its GPU kernel, so it is on CPU:0." },
  { "unknown-op", X ("") NODE ("n", "MyOp", "'x'", DEVICE ("/gpu:1")), PV_CAUSE_REQUESTED,
    "It asks for GPU:1, and the unknown op MyOp is assumed to run on every device type." },
  { "malformed", X ("") OP ("n", "Relu", "'x'", DEVICE ("GPU:0")), PV_CAUSE_UNPLACED,
    "Malformed device specification 'GPU:0' in 'n': in a graph it has to be spelled '/device:GPU:0'." },
  { "missing-attribute", X ("") NODE ("n", "Relu", "'x'", ""), PV_CAUSE_UNPLACED,
    "OpKernel 'Relu' has constraint on attr 'T', which 'n' does not set." },
};

static void
test_reason (gconstpointer data)
{
  const Case *one = data;
  g_autoptr (PvStudy) study = pv_test_open (one->graph, "CPU:0,GPU:0,GPU:1");
  g_autofree char *reason = pv_placement_dup_reason (study->placement, pv_test_find (study, "n"));

  g_assert_cmpstr (reason, ==, one->reason);
  g_assert_cmpint (study->placement->causes[pv_test_find (study, "n")].kind, ==, one->cause);
}

static void
test_every_error_is_listed (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      X ("") OP ("lost", "Relu", "'x'", DEVICE ("/job:ps")) OP ("tied", "Relu", "'x'", COLOCATED ("lost"))
          OP ("bad", "Relu", "'x'", DEVICE ("/cpu")) OP ("fine", "Relu", "'x'", ""),
      "CPU:0");

  g_assert_cmpuint (study->placement->errors->len, ==, 2);
  g_assert_cmpuint (pv_problems_get (study->placement->errors, 0)->node, ==, pv_test_find (study, "bad"));
  g_assert_cmpuint (pv_problems_get (study->placement->errors, 1)->node, ==, pv_test_find (study, "lost"));
  g_assert_null (pv_test_device (study, "tied"));
  g_assert_cmpstr (pv_test_device (study, "fine"), ==, "CPU:0");
}

static void
test_unknown_op_stays_with_its_resource (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      SHAPED ("v", "VarHandleOp", "", DEVICE ("/cpu:0")) NODE ("n", "MyOp", "'v'", ""), "CPU:0,GPU:0");
  g_autofree char *assumption = pv_placement_dup_assumption (study->placement);

  g_assert_cmpstr (pv_test_device (study, "n"), ==, "CPU:0");
  pv_assert_contains (assumption, "MyOp");
}

static void
test_function_call_uses_its_signature (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      SHAPED ("v", "VarHandleOp", "", DEVICE ("/cpu:0"))
          NODE ("n", "f", "'v'", "") "library { function { signature { name: 'f' input_arg { name: 'r' type: DT_RESOURCE } } " ATTR (
              "_noinline", "b: true") "} }",
      "CPU:0,GPU:0");

  g_assert_cmpstr (pv_test_device (study, "n"), ==, "CPU:0");
  g_assert_null (pv_placement_dup_assumption (study->placement));
}

static void
test_step_leaves_out_bookkeeping (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      X (DEVICE ("/gpu:0")) TAG OP ("y", "Relu", "'x'", "") OP ("s", "ScalarSummary", "'tag', 'x'", "")
          SHAPED ("v", "VariableV2", "", "") OP ("set", "Assign", "'v', 'x'", "")
              NODE ("inner", "NoOp", "'^set'", "") NODE ("init", "NoOp", "'^inner'", ""),
      NULL);

  g_assert_cmpuint (study->step->targets->len, ==, 1);
  g_assert_cmpuint (g_array_index (study->step->targets, PvEndpoint, 0).node, ==, pv_test_find (study, "y"));
  g_assert_cmpuint (study->copies->in_step.count, ==, 0);
  g_assert_cmpuint (study->copies->outside.count, ==, 1);
  g_assert_cmpint (study->copies->outside.bytes, ==, 8);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/reasons/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_reason);
    }
  g_test_add_func ("/place/every-error-is-listed", test_every_error_is_listed);
  g_test_add_func ("/place/unknown-op-stays-with-its-resource", test_unknown_op_stays_with_its_resource);
  g_test_add_func ("/place/function-call-uses-its-signature", test_function_call_uses_its_signature);
  g_test_add_func ("/place/step-leaves-out-bookkeeping", test_step_leaves_out_bookkeeping);
  return g_test_run ();
}
