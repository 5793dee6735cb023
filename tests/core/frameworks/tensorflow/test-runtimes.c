/* The function runtime as users meet it: its choice, sizes, variables, compiled calls and hazards. */
#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "core/graph/pv-tensor-text.h"
#include "core/jobs/pv-write-back.h"
#include "core/study/pv-open-inputs.h"
#include "tests/pv-test.h"

#define MACHINE "CPU:0,GPU:0=planned"
#define KERAS pv_test_source_path ("tests/data/keras_model")
#define MODEL "StatefulPartitionedCall_1/StatefulPartitionedCall/model_1"
#define LIST_OF(...) ((char *[]){ __VA_ARGS__, NULL })

#define VARIABLE(name, type, rest) \
  NODE (name, "VarHandleOp", "", TYPE ("dtype", type) ATTR ("shape", "shape {" DIM (4) "}") rest)
#define READING_FUNCTION                                                                                         \
  "library { function { signature { name: 'f' input_arg { name: 'v' type: DT_RESOURCE } output_arg { name: 'y' " \
  "type: DT_FLOAT } }" IN_BODY ("read", "ReadVariableOp", "'v'", TYPE ("dtype", "FLOAT")) IN_BODY (              \
      "square", "Square", "'read:value:0'", TYPE ("T", "FLOAT")) " ret { key: 'y' value: 'square:y:0' } } }"
#define COMPILED_CALL(rest)                                                         \
  NODE ("call", "StatefulPartitionedCall", "'v'",                                   \
        ATTR ("f", "func { name: 'f' }") ATTR ("Tin", "list { type: DT_RESOURCE }") \
            ATTR ("Tout", "list { type: DT_FLOAT }") ATTR ("_XlaMustCompile", "b: true") rest)

static PvStudy *
open_keras (PvOptions options)
{
  options.machine = options.machine ? options.machine : (char *) MACHINE;
  return pv_test_open_file (KERAS, &options);
}

static void
assert_shape (const PvStudy *study, const char *node, const char *expected)
{
  PvEndpoint output = { .node = pv_test_find (study, node) };

  g_assert_cmpstr (PV_SHAPE_TEXT (&pv_shapes_get (study->shapes, output)->shape), ==, expected);
}

static const char *
get_only_hazard (const PvStudy *study)
{
  g_assert_cmpuint (study->hazards->len, ==, 1);
  return pv_problems_get (study->hazards, 0)->message;
}

static void
test_a_saved_model_keeps_its_weights_on_the_gpu (void)
{
  g_autoptr (PvStudy) called = open_keras ((PvOptions){ 0 });
  g_autoptr (PvStudy) in_session =
      open_keras ((PvOptions){ .settings[PV_TF_RUNTIME].text = (char *) "Session" });

  g_assert_cmpint (pv_tf_get_runtime (&called->document->settings), ==, PV_RUNTIME_FUNCTION);
  g_assert_cmpstr (pv_test_device (called, "model/conv/kernel_1"), ==, "GPU:0");
  g_assert_cmpuint (called->copies->between->len, ==, 0);
  g_assert_cmpuint (called->hazards->len, ==, 0);
  g_assert_cmpstr (pv_test_device (in_session, "model/conv/kernel_1"), ==, "CPU:0");
  g_assert_cmpuint (in_session->copies->in_step.count, >, 0);
}

static void
test_only_a_function_has_resources_for_inputs (void)
{
  g_autoptr (PvStudy) plain = pv_test_open (SHAPED ("x", "Placeholder", DIM (2), ""), MACHINE);
  g_autoptr (PvStudy) traced =
      pv_test_open (NODE ("v", "Placeholder", "", TYPE ("dtype", "RESOURCE")), MACHINE);

  g_assert_cmpint (pv_tf_get_runtime (&plain->document->settings), ==, PV_RUNTIME_SESSION);
  g_assert_cmpint (pv_tf_get_runtime (&traced->document->settings), ==, PV_RUNTIME_FUNCTION);
}

static void
test_reasons_tell_what_the_optimiser_did (void)
{
  g_autoptr (PvStudy) study = open_keras ((PvOptions){ 0 });
  g_autofree char *fused = pv_study_dup_reason (study, pv_test_find (study, MODEL "/conv_1/Relu"));
  g_autofree char *removed =
      pv_study_dup_reason (study, pv_test_find (study, "StatefulPartitionedCall_1/Identity"));

  pv_assert_contains (fused, "fuse");
  pv_assert_contains (removed, "remove");
}

static void
test_a_batch_gives_every_size (void)
{
  g_autoptr (PvStudy) open = open_keras ((PvOptions){ 0 });
  g_autoptr (PvStudy) study = open_keras ((PvOptions){ .batch = (char *) "32" });
  g_autofree char *hint = pv_study_dup_size_hint (open);
  const PvCopy *feed = pv_copies_get (study->copies->feeds, 0);

  pv_assert_contains (hint, "Give --batch N");
  g_assert_false (pv_study_lacks_sizes (study));
  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->step->runs[node] && study->typing->node_types[node].n_outputs > 0)
      g_assert_cmpint (pv_shape_count (&pv_shapes_get (study->shapes, (PvEndpoint){ node, 0 })->shape), !=,
                       PV_UNKNOWN);

  g_assert_cmpuint (study->copies->feeds->len, ==, 2);
  g_assert_false (feed->to_host);
  g_assert_cmpint (feed->bytes, ==, pv_tensor_info_get_bytes (pv_shapes_get (study->shapes, feed->tensor)));
  g_assert_cmpint (pv_shapes_get (study->shapes, feed->tensor)->shape.dim[0], ==, 32);
  g_assert_true (study->document->graph == study->document->source->graph);
}

static void
test_a_shape_is_given_by_name (void)
{
  const char *text = NODES (SHAPED ("x", "Placeholder", DIM (-1) DIM (-1), ""),
                            SHAPED ("y", "Placeholder", DIM (-1) DIM (3), ""));
  g_autoptr (PvStudy) study = pv_test_try_open (
      text, -1, &(PvOptions){ .batch = (char *) "8", .shapes = LIST_OF ((char *) "x=32x128") }, NULL);

  assert_shape (study, "x", "[32, 128]");
  assert_shape (study, "y", "[8, 3]");
}

static void
test_bad_sizes_are_refused (void)
{
  static const struct
  {
    const char *batch;
    const char *shape;
    const char *runtime;
    const char *message;
  } cases[] = {
    { .batch = "0", .message = "--batch" },          { .batch = "many", .message = "--batch" },
    { .shape = "image", .message = "NAME=SHAPE" },   { .shape = "image=32", .message = "--shape" },
    { .shape = "nothing=32", .message = "nothing" }, { .runtime = "eager", .message = "--runtime" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      PvOptions options = { .batch = (char *) cases[i].batch,
                            .settings[PV_TF_RUNTIME].text = (char *) cases[i].runtime,
                            .shapes = LIST_OF ((char *) cases[i].shape) };
      g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
      g_autoptr (GError) error = NULL;

      g_assert_null (pv_open_file (KERAS, &options, notes, NULL, &error));
      pv_assert_contains (error->message, cases[i].message);
    }
}

static void
test_both_runtimes_compute_the_same (void)
{
  PvOptions options = { .batch = (char *) "2",
                        .random_feeds = TRUE,
                        .pins = LIST_OF ((char *) MODEL "/hidden_1=CPU:0") };
  g_autoptr (PvStudy) called = open_keras (options);
  g_autofree char *result = pv_test_evaluate (called);
  g_autoptr (PvStudy) in_session = NULL;
  g_autofree char *expected = NULL;

  options.settings[PV_TF_RUNTIME].text = (char *) "session";
  in_session = open_keras (options);
  expected = pv_test_evaluate (in_session);
  g_assert_cmpstr (result, ==, expected);
}

static void
test_variables_that_stay_behind_are_a_hazard (void)
{
  g_autoptr (PvStudy) split = open_keras ((PvOptions){ .pins = LIST_OF ((char *) MODEL "/hidden_1=CPU:0") });
  g_autoptr (PvStudy) mended = pv_test_pin (split, "model/hidden", "/device:CPU:0");

  pv_assert_contains (get_only_hazard (split), "saved without their devices");
  g_assert_cmpuint (split->copies->in_step.count, ==, 4);
  g_assert_cmpuint (mended->hazards->len, ==, 0);
  g_assert_cmpuint (mended->copies->in_step.count, ==, 2);
}

static void
test_write_back_moves_the_variables (void)
{
  const char *machine = "CPU:0,CPU:1";
  g_autoptr (PvStudy) study = open_keras (
      (PvOptions){ .machine = (char *) machine,
                   .batch = (char *) "32",
                   .pins = LIST_OF ((char *) MODEL "/hidden_1=CPU:1", (char *) "model/hidden=CPU:1") });
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PvStudy) copy = NULL;

  g_assert_true (pv_write_back (study, pv_test_temporary_path ("pinned"), notes, NULL));
  pv_assert_contains (notes->pdata[notes->len - 1], "save_variable_devices");
  g_assert_false (g_file_test (pv_test_temporary_path ("pinned/fingerprint.pb"), G_FILE_TEST_EXISTS));

  copy = pv_test_open_file (pv_test_temporary_path ("pinned"), &(PvOptions){ .machine = (char *) machine });
  g_assert_cmpstr (pv_test_device (copy, "model/hidden/kernel_1"), ==, "CPU:1");
  g_assert_cmpstr (pv_test_device (copy, "model/conv/kernel_1"), ==, "CPU:0");
  g_assert_cmpuint (copy->copies->in_step.count, ==, 2);
  g_assert_true (pv_copies_get (copy->copies->between, 0)->stays_on_host);
  g_assert_true (pv_study_lacks_sizes (copy));
}

/* Python hands a function the objects that it is bound to, whatever the outer graph says. */
static void
test_write_back_moves_the_objects_that_a_function_captures (void)
{
  g_autoptr (PvStudy) study = open_keras (
      (PvOptions){ .machine = (char *) "CPU:0,CPU:1", .layers = LIST_OF ((char *) "hidden=CPU:1") });
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (PvWire));
  g_autoptr (GMappedFile) file = NULL;
  PvWire objects;
  PvWire bound;
  guint64 object;
  guint n_moved = 0;

  g_assert_true (pv_write_back (study, pv_test_temporary_path ("captures"), notes, NULL));
  file = g_mapped_file_new (pv_test_temporary_path ("captures/saved_model.pb"), FALSE, NULL);
  objects = pv_wire_from_data (g_mapped_file_get_contents (file), g_mapped_file_get_length (file));
  objects = pv_wire_get (pv_wire_get (objects, PV_SAVED_MODEL_GRAPH), PV_META_OBJECT_GRAPH);
  PV_FOR_EACH_FIELD (field, objects, PV_OBJECT_GRAPH_OBJECT)
    {
      PvWire device = pv_wire_get (pv_wire_get (field.payload, PV_OBJECT_VARIABLE), PV_VARIABLE_DEVICE);

      g_array_append_val (devices, device);
    }

  bound = pv_wire_get (pv_wire_get (objects, PV_OBJECT_GRAPH_FUNCTION), PV_ENTRY_VALUE);
  bound = pv_wire_get (bound, PV_SAVED_FUNCTION_BOUND_INPUT);
  while (pv_wire_next_scalar (&bound, PV_WIRE_VARINT, &object))
    if (pv_wire_is_text (g_array_index (devices, PvWire, object), "/device:CPU:1"))
      n_moved++;
  g_assert_cmpuint (n_moved, ==, 2);
}

static void
test_a_compiled_call_is_one_op_with_a_body (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (VARIABLE ("v", "FLOAT", "") COMPILED_CALL ("") READING_FUNCTION, MACHINE);
  g_autoptr (PvStudy) pinned = pv_test_pin (study, "call/square", "/device:CPU:0");
  g_autofree char *reason = pv_study_dup_reason (study, pv_test_find (study, "call"));

  pv_assert_contains (reason, "one op");
  g_assert_cmpuint (study->hazards->len, ==, 0);
  g_assert_cmpstr (pv_test_device (pinned, "call/square"), ==, "GPU:0");
  g_assert_cmpuint (pv_study_get_workload (study)->tasks[pv_test_find (study, "call/square")], !=, PV_NONE);
  assert_shape (study, "call", "[4]");
}

static void
test_a_compiled_call_cannot_reach_another_device (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      VARIABLE ("v", "FLOAT", DEVICE ("/cpu:0")) COMPILED_CALL (DEVICE ("/gpu:0")) READING_FUNCTION, MACHINE);

  pv_assert_contains (get_only_hazard (study),
                      "'call' is on GPU:0, but uses the resource 'v', which is on CPU:0");
}

static void
test_channels_first_on_the_cpu_is_a_hazard (void)
{
  const char *text = NODES (SHAPED ("x", "Placeholder", DIM (1) DIM (3) DIM (8) DIM (8), ""),
                            OP ("pool", "MaxPool", "'x'",
                                LIST ("ksize", "1, 1, 2, 2") LIST ("strides", "1, 1, 2, 2")
                                    ATTR ("padding", "s: 'VALID'") ATTR ("data_format", "s: 'NCHW'")));
  g_autoptr (PvStudy) on_gpu = pv_test_open (text, MACHINE);
  g_autoptr (PvStudy) on_cpu = pv_test_pin (on_gpu, "pool", "/device:CPU:0");

  g_assert_cmpuint (on_gpu->hazards->len, ==, 0);
  pv_assert_contains (get_only_hazard (on_cpu), "'pool' has the data format NCHW");
}

static void
test_an_old_placeholder_takes_any_shape (void)
{
  g_autoptr (PvStudy) old =
      pv_test_open (SHAPED ("x", "Placeholder", "", "") "versions { producer: 21 }", MACHINE);
  g_autoptr (PvStudy) scalar =
      pv_test_open (SHAPED ("x", "Placeholder", "", "") "versions { producer: 22 }", MACHINE);

  g_assert_cmpint (pv_shapes_get (old->shapes, (PvEndpoint){ 0, 0 })->shape.rank, ==, PV_UNKNOWN);
  assert_shape (scalar, "x", "[]");
}

static void
test_a_plug_in_device_is_owned_up_to (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CONST ("a", "", "1", ""), "CPU:0,DML:0=planned");

  pv_assert_contains (pv_test_get_notes (), "no kernels of the device type DML");
}

static void
test_integers_are_hashed_where_they_are (void)
{
  const char *text =
      NODES (NODE ("x", "Placeholder", "", TYPE ("dtype", "INT64")),
             NODE ("text", "AsString", "'x'", TYPE ("T", "INT64")),
             NODE ("hash", "StringToHashBucketFast", "'text'", DEVICE ("/cpu:0")),
             NODE ("Identity", "Cast", "'hash'", TYPE ("SrcT", "INT64") TYPE ("DstT", "FLOAT")));
  g_autoptr (PvStudy) study = pv_test_try_open (
      text, -1,
      &(PvOptions){ .machine = (char *) MACHINE, .settings[PV_TF_RUNTIME].text = (char *) "function" }, NULL);

  g_assert_cmpstr (pv_test_device (study, "hash"), ==, "GPU:0");
  g_assert_cmpuint (study->copies->between->len, ==, 0);
}

static void
test_twins_merge_only_on_one_device (void)
{
  const char *text = NODES (SHAPED ("x", "Placeholder", DIM (8), ""), OP ("a", "Exp", "'x'", ""),
                            OP ("b", "Exp", "'x'", ""), OP ("sum", "AddV2", "'a', 'b'", ""));
  g_autoptr (PvStudy) study = pv_test_try_open (
      text, -1,
      &(PvOptions){ .machine = (char *) MACHINE, .settings[PV_TF_RUNTIME].text = (char *) "function" }, NULL);
  g_autoptr (PvStudy) apart = pv_test_pin (study, "b", "/device:CPU:0");
  g_autoptr (PvStudy) searched = pv_study_with_most_work (study);
  guint twin = pv_test_find (study, "b");

  g_assert_cmpint (pv_optimised_get_fate (study->optimised, twin), ==, PV_FATE_MERGED);
  g_assert_cmpint (pv_optimised_get_fate (apart->optimised, twin), ==, PV_FATE_KEPT);
  g_assert_cmpuint (pv_study_get_workload (searched)->n_tasks, ==, pv_study_get_workload (apart)->n_tasks);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/runtimes/a-saved-model-keeps-its-weights-on-the-gpu",
                   test_a_saved_model_keeps_its_weights_on_the_gpu);
  g_test_add_func ("/runtimes/only-a-function-has-resources-for-inputs",
                   test_only_a_function_has_resources_for_inputs);
  g_test_add_func ("/runtimes/reasons-tell-what-the-optimiser-did", test_reasons_tell_what_the_optimiser_did);
  g_test_add_func ("/runtimes/a-batch-gives-every-size", test_a_batch_gives_every_size);
  g_test_add_func ("/runtimes/a-shape-is-given-by-name", test_a_shape_is_given_by_name);
  g_test_add_func ("/runtimes/bad-sizes-are-refused", test_bad_sizes_are_refused);
  g_test_add_func ("/runtimes/both-runtimes-compute-the-same", test_both_runtimes_compute_the_same);
  g_test_add_func ("/runtimes/variables-that-stay-behind-are-a-hazard",
                   test_variables_that_stay_behind_are_a_hazard);
  g_test_add_func ("/runtimes/write-back-moves-the-variables", test_write_back_moves_the_variables);
  g_test_add_func ("/runtimes/a-compiled-call-is-one-op-with-a-body",
                   test_a_compiled_call_is_one_op_with_a_body);
  g_test_add_func ("/runtimes/a-compiled-call-cannot-reach-another-device",
                   test_a_compiled_call_cannot_reach_another_device);
  g_test_add_func ("/runtimes/channels-first-on-the-cpu-is-a-hazard",
                   test_channels_first_on_the_cpu_is_a_hazard);
  g_test_add_func ("/runtimes/an-old-placeholder-takes-any-shape", test_an_old_placeholder_takes_any_shape);
  g_test_add_func ("/runtimes/a-plug-in-device-is-owned-up-to", test_a_plug_in_device_is_owned_up_to);
  g_test_add_func ("/runtimes/integers-are-hashed-where-they-are", test_integers_are_hashed_where_they_are);
  g_test_add_func ("/runtimes/twins-merge-only-on-one-device", test_twins_merge_only_on_one_device);
  g_test_add_func ("/runtimes/write-back-moves-the-objects-that-a-function-captures",
                   test_write_back_moves_the_objects_that_a_function_captures);
  return g_test_run ();
}
