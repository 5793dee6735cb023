/* Opening TensorFlow's files, running with their weights, and writing devices back into them. */

#include "core/base/pv-file.h"
#include "core/document/pv-document-json.h"
#include "core/frameworks/tensorflow/files/pv-checkpoint.h"
#include "core/jobs/pv-write-back.h"
#include "core/proto/pv-proto.h"
#include "tests/pv-test.h"

#define KERAS pv_test_source_path ("tests/data/keras_model")
#define HIDDEN_LAYER "StatefulPartitionedCall_1/StatefulPartitionedCall/model_1/hidden_1"
#define TWO_DEVICES "CPU:0,GPU:0=planned"
#define SMALL CONST ("a", "", "1", "") OP ("b", "Neg", "'a'", "")
#define META(tags, graph)                                              \
  "meta_graphs { meta_info_def { tags: [" tags "] } graph_def {" graph \
  "} collection_def { key: 'c' } signature_def { key: 'one' value { outputs { key: 'out' value { name: 'a:0' } } } } }\n"

static PvStudy *
try_file (const char *path, GError **error)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);

  return pv_open_file (path, &(PvOptions){ 0 }, notes, NULL, error);
}

static const char *
write_back (const PvStudy *study, const char *name)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;

  pv_write_back (study, pv_test_temporary_path (name), notes, &error);
  g_assert_no_error (error);
  return pv_test_temporary_path (name);
}

static gboolean
have_same_content (const char *a, const char *b)
{
  g_autoptr (GBytes) x = pv_file_read (a, NULL);
  g_autoptr (GBytes) y = pv_file_read (b, NULL);

  return g_bytes_equal (x, y);
}

static void
assert_placed_alike (const PvStudy *a, const PvStudy *b)
{
  g_assert_cmpuint (a->graph->n_nodes, ==, b->graph->n_nodes);
  for (guint node = 0; node < a->graph->n_nodes; node++)
    if (a->step->runs[node] && !pv_graph_is_helper (a->graph, node))
      g_assert_cmpstr (pv_test_device (a, a->graph->nodes[node]->name), ==,
                       pv_test_device (b, a->graph->nodes[node]->name));
}

static void
test_each_kind_opens_by_its_content (void)
{
  static const struct
  {
    const char *path;
    guint n_nodes;
  } cases[] = {
    { "keras_model", 222 },
    { "module_model/saved_model.pb", 90 },
    { "run_tf1", 54 },
    { "run_trace", 45 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = g_strconcat ("tests/data/", cases[i].path, NULL);
      g_autoptr (PvStudy) study = pv_test_open_file (pv_test_source_path (name), NULL);
      GBytes *content = study->document->source->content;
      g_autoptr (PvStudy) renamed =
          pv_test_open_file (pv_test_write_file ("Frozen 图.PBTXT", g_bytes_get_data (content, NULL),
                                                 (gssize) g_bytes_get_size (content)),
                             NULL);

      g_assert_cmpuint (pv_graph_count_shown_nodes (study->graph), ==, cases[i].n_nodes);
      g_assert_cmpuint (renamed->graph->n_nodes, ==, study->graph->n_nodes);
      g_assert_cmpuint (study->shapes->problems->len, ==, 0);
    }
}

static void
test_unsupported_formats_are_named (void)
{
  static const char *const cases[][2] = {
    { "\x89HDF\r\n\x1a\n", "it is a Keras model" },
    { "\x1c\1\1\1TFL3", "TensorFlow Lite" },
    { "PK\3\4", "ZIP archive" },
    { "model_checkpoint_path: 'm'", "weights but no graph" },
  };
  static const char *const paths[] = { "tests/data/keras_model/variables",
                                       "tests/data/keras_model/variables/variables.index",
                                       "tests/data/keras_model/variables/variables.data-00000-of-00001" };

  for (guint i = 0; i < G_N_ELEMENTS (cases) + G_N_ELEMENTS (paths); i++)
    {
      gboolean is_made = i < G_N_ELEMENTS (cases);
      g_autoptr (GError) error = NULL;

      g_assert_null (try_file (is_made ? pv_test_write_file ("model.pb", cases[i][0], -1)
                                       : pv_test_source_path (paths[i - G_N_ELEMENTS (cases)]),
                               &error));
      pv_assert_contains (error->message, is_made ? cases[i][1] : "weights but no graph");
    }
}

static void
test_damaged_events_are_refused (void)
{
  g_autoptr (PvStudy) study = pv_test_open_file (pv_test_source_path ("tests/data/run_tf1"), NULL);
  gsize size;
  g_autofree char *data = g_bytes_unref_to_data (g_bytes_ref (study->document->source->content), &size);
  g_autoptr (PvStudy) unfinished = pv_test_try_open (data, (gssize) size - 100, NULL, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (unfinished->graph->n_nodes, ==, 54);
  data[1000] ^= 1;
  g_assert_null (pv_test_try_open (data, (gssize) size, NULL, &error));
  pv_assert_contains (error->message, "its checksum is wrong");
}

static void
test_graphs_and_signatures_are_chosen (void)
{
  static const char text[] =
      META ("'train', 'gpu'", SMALL OP ("c", "Neg", "'b'", "")) META ("'serve'", SMALL);
  g_autoptr (PvStudy) usual = pv_test_open (text, NULL);
  g_autofree char *notes = g_strdup (pv_test_get_notes ());
  g_autoptr (PvStudy) other =
      pv_test_try_open (text, -1, &(PvOptions){ .graph = (char *) "train, gpu" }, NULL);
  g_autoptr (PvStudy) serve = pv_test_open_file (KERAS, &(PvOptions){ .signature = (char *) "serve" });
  g_autoptr (GError) no_graph = NULL;
  g_autoptr (GError) no_signature = NULL;

  g_assert_cmpuint (usual->graph->n_nodes, ==, 2);
  g_assert_false (usual->step->runs[pv_test_find (usual, "b")]);
  pv_assert_contains (notes, "This is serve; there is also gpu,train.");
  g_assert_cmpuint (other->graph->n_nodes, ==, 3);
  g_assert_cmpstr (serve->document->targets->pdata[0], ==, "StatefulPartitionedCall:0");
  g_assert_null (pv_test_try_open (text, -1, &(PvOptions){ .graph = (char *) "x" }, &no_graph));
  pv_assert_contains (no_graph->message, "only 'serve', 'gpu,train'");
  g_assert_null (pv_test_try_open (text, -1, &(PvOptions){ .signature = (char *) "x" }, &no_signature));
  pv_assert_contains (no_signature->message, "the graph has one");
}

static PvRun *
run_keras (const char *path)
{
  g_autoptr (PvStudy) plain = pv_test_open_file (path, &(PvOptions){ .machine = (char *) TWO_DEVICES });
  g_autoptr (PvStudy) split = pv_test_pin (plain, HIDDEN_LAYER, "CPU:0");
  g_autoptr (PvTensor) input = pv_tensor_new (PV_DTYPE_FLOAT32, &(PvShape){ 4, { 1, 8, 8, 1 } },
                                              g_bytes_new (&(float){ 0.5f }, sizeof (float)));
  PvDocument *document = pv_document_copy (split->document);
  g_autoptr (PvStudy) study = NULL;

  pv_document_set_feed (document, "serving_default_image:0",
                        &(PvFeedSpec){ .kind = PV_FEED_VALUES, .values = input });
  study = pv_test_edit (split, document);
  return pv_test_run (study, NULL);
}

static void
assert_keras_runs (const char *path)
{
  static const double of_tensorflow[] = { 0.39654270, 0.23898181, 0.36447549 };
  g_autoptr (PvRun) run = run_keras (path);

  g_assert_cmpuint (run->problems->len, ==, 0);
  for (guint i = 0; i < G_N_ELEMENTS (of_tensorflow); i++)
    g_assert_cmpfloat_with_epsilon (pv_tensor_get_double (run->results->pdata[0], i), of_tensorflow[i], 1e-6);
}

static void
test_a_saved_model_runs_with_its_weights (void)
{
  g_autoptr (PvStudy) study = pv_test_open_file (KERAS, NULL);

  assert_keras_runs (KERAS);
  assert_keras_runs (write_back (study, "model.placeviz"));
}

static void
test_faulty_weights_are_reported (void)
{
  static const char *const cases[][2] = { { "copy/variables/variables.data-00000-of-00001",
                                            "it is cut short" },
                                          { "copy/variables/variables.index", "it is damaged" } };
  g_autoptr (PvStudy) study = pv_test_open_file (KERAS, NULL);
  const char *copy = write_back (study, "copy");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PvRun) run = NULL;

      pv_test_write_file (cases[i][0], "short", -1);
      run = run_keras (copy);
      pv_assert_contains (pv_problems_get (run->problems, 0)->message, cases[i][0]);
      pv_assert_contains (pv_problems_get (run->problems, 0)->message, cases[i][1]);
    }
}

static void
test_a_saved_model_takes_a_pin_and_gives_it_back (void)
{
  g_autoptr (PvStudy) plain = pv_test_open_file (KERAS, &(PvOptions){ .machine = (char *) TWO_DEVICES });
  g_autoptr (PvStudy) pinned = pv_test_pin (plain, HIDDEN_LAYER, "CPU:0");
  g_autoptr (PvStudy) copy =
      pv_test_open_file (write_back (pinned, "pinned"), &(PvOptions){ .machine = (char *) TWO_DEVICES });
  g_autoptr (PvStudy) cleared = pv_test_pin (copy, HIDDEN_LAYER, "");

  assert_placed_alike (pinned, copy);
  g_assert_cmpstr (pv_test_device (copy, HIDDEN_LAYER "/MatMul"), ==, "CPU:0");
  assert_keras_runs (pv_test_temporary_path ("pinned"));
  g_assert_true (have_same_content (write_back (plain, "same.pb"), plain->document->source->path));
  g_assert_true (have_same_content (write_back (cleared, "back.pb"), plain->document->source->path));
}

static void
test_text_keeps_all_but_its_devices (void)
{
  g_autoptr (PvStudy) plain =
      pv_test_open ("# mine\r\nnode {\r\n\tname: 'a'\r\n\top: 'NoOp'\r\n}\r\n"
                    "node < device: '/cpu' ':0', op: 'NoOp' name: 'b' future: 1 >\r\n"
                    "node: [{name: 'c' op: 'NoOp'}, {name: 'd' op: 'NoOp' device: '/cpu:0'}]",
                    TWO_DEVICES);
  g_autoptr (PvStudy) all = pv_test_pin (plain, "", "GPU:0");
  g_autoptr (PvStudy) study = pv_test_pin (all, "d", "");
  g_autofree char *text = pv_test_read_file (write_back (study, "out.pbtxt"));
  g_autoptr (PvStudy) binary = pv_test_open_file (write_back (study, "out.PB"), NULL);

  g_assert_cmpstr (
      text, ==,
      "# mine\r\nnode {\r\n\tname: 'a'\r\n\top: 'NoOp'\r\n\tdevice: \"/device:GPU:0\"\r\n}\r\n"
      "node < device: \"/device:GPU:0\", op: 'NoOp' name: 'b' future: 1 >\r\n"
      "node: [{name: 'c' op: 'NoOp' device: \"/device:GPU:0\"}, {name: 'd' op: 'NoOp' device: \"\"}]");
  g_assert_false (pv_proto_is_text (pv_wire_from_bytes (binary->document->source->content)));
  g_assert_cmpstr (binary->graph->nodes[1]->device, ==, "/device:GPU:0");
}

/* Where a function's callers disagree, there has to be a note. */
static void
test_baked_graphs_are_placed_alike (void)
{
  json_t *cases = pv_test_read_cases ("functions.jsonl.gz"), *one;
  guint n_alike = 0;
  size_t i;

  json_array_foreach (cases, i, one)
    {
      g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
      g_autoptr (PvStudy) study = pv_test_open_case (one);
      g_autoptr (PvStudy) baked = pv_study_bake (study, notes, NULL);
      g_autofree char *text = baked ? pv_test_read_file (write_back (baked, "baked.pbtxt")) : NULL;
      g_autoptr (json_t) again = json_copy (one);
      g_autoptr (PvStudy) copy = NULL;

      g_assert_true ((baked != NULL) == (study->placement->errors->len == 0));
      if (!baked || notes->len > 0)
        continue;
      json_object_set_new (again, "graph", json_string (text));
      copy = pv_test_open_case (again);
      assert_placed_alike (study, copy);
      n_alike++;
    }
  g_assert_cmpuint (n_alike, >, 80);
}

static void
test_wrong_outputs_are_refused (void)
{
  static const char *const cases[][3] = {
    { SMALL, "folder", "ends in .pb or .pbtxt" },
    { META ("'serve'", SMALL), "out.pb", "is text too" },
    { "{\"format\": \"placeviz\", \"version\": 1, \"nodes\": [{\"name\": \"a\", \"op\": \"Neg\", \"inputs\": [null]}]}",
      "out.pb", "an input is not connected" },
    { SMALL, "missing/out.pb", "missing/out.pb" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
      g_autoptr (PvStudy) study = pv_test_open (cases[i][0], NULL);
      g_autoptr (GError) error = NULL;

      g_assert_false (pv_write_back (study, pv_test_temporary_path (cases[i][1]), notes, &error));
      pv_assert_contains (error->message, cases[i][2]);
      g_assert_cmpuint (notes->len, ==, 0);
    }
}

static void
test_a_reload_keeps_the_pins (void)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PvStudy) plain = pv_test_open_file (pv_test_write_file ("g.pbtxt", SMALL, -1), NULL);
  g_autoptr (PvStudy) one = pv_test_pin (plain, "a", "CPU:0");
  g_autoptr (PvStudy) both = pv_test_pin (one, "b", "CPU:0");
  g_autoptr (PvStudy) study = NULL;

  pv_test_write_file ("g.pbtxt", CONST ("a", "", "1", "") OP ("c", "Neg", "'a'", ""), -1);
  study = pv_reload (both, NULL, notes, NULL, NULL);
  g_assert_cmpstr (pv_test_device (study, "a"), ==, "CPU:0");
  g_assert_cmpstr (pv_test_device (study, "c"), ==, "GPU:0");
  g_assert_cmpstr (notes->pdata[0], ==, "The pin on 'b' matches no node.");
}

static void
test_tf_config_is_a_machine (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      SMALL,
      "{\"cluster\": {\"ps\": [\"a:1\", \"b:1\"], \"worker\": {\"3\": \"c:1\"}}, \"task\": {\"type\": \"worker\", \"index\": 3}}");
  g_autofree char *labels = pv_machine_dup_labels (study->machine);
  g_autoptr (GError) error = NULL;

  g_assert_cmpstr (labels, ==, "worker CPU:0, ps0 CPU:0 and ps1 CPU:0");
  g_assert_cmpstr (pv_test_device (study, "b"), ==, "worker CPU:0");
  g_assert_null (pv_test_try_open (
      SMALL, -1, &(PvOptions){ .machine = (char *) "{\"cluster\": {\"a b\": [\"a:1\"]}}" }, &error));
  pv_assert_contains (error->message, "'a b' and '0' are no job and task");
}

static void
assert_counts_up (const PvTensor *tensor, gint64 count, double first)
{
  g_assert_cmpint (pv_shape_count (&tensor->shape), ==, count);
  for (gint64 i = 0; i < count; i++)
    g_assert_cmpfloat (pv_tensor_get_double (tensor, i), ==, first + (double) i);
}

static void
test_a_sharded_checkpoint_is_joined (void)
{
  g_autoptr (PvStudy) study = pv_test_open_file (pv_test_source_path ("tests/data/sharded_model"), NULL);
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  g_assert_cmpuint (run->problems->len, ==, 0);
  g_assert_cmpuint (run->results->len, ==, 2);
  for (guint i = 0; i < run->results->len; i++)
    {
      const PvTensor *result = run->results->pdata[i];

      assert_counts_up (result, result->dtype == PV_DTYPE_INT64 ? 150 : 420, 0);
    }
}

/* Its initialiser counts from 0. */
static void
test_each_partition_gets_its_slice (void)
{
  g_autoptr (PvStudy) unfed = pv_test_open_file (pv_test_source_path ("tests/data/partitioned_model"), NULL);
  g_autoptr (PvTensor) one = pv_tensor_new_scalar (PV_DTYPE_FLOAT32, 1);
  PvDocument *document = pv_document_copy (unfed->document);
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvRun) run = NULL;

  pv_document_set_feed (document, "scale:0", &(PvFeedSpec){ .kind = PV_FEED_VALUES, .values = one });
  study = pv_test_edit (unfed, document);
  run = pv_test_run (study, NULL);
  g_assert_cmpuint (run->problems->len, ==, 0);
  assert_counts_up (run->results->pdata[0], 15, 100);
}

static PvTensor *
read_part (const char *model, const char *tensor, const char *slice, GError **error)
{
  g_autofree char *prefix = g_strdup_printf ("tests/data/%s/variables/variables", model);
  g_autoptr (PvCheckpoint) checkpoint = pv_checkpoint_open (pv_test_source_path (prefix), NULL);
  g_autofree char *key = pv_checkpoint_name_part (tensor, slice);

  return pv_checkpoint_read (checkpoint, key, error);
}

static void
test_a_part_may_span_slices (void)
{
  g_autoptr (PvTensor) part = read_part ("partitioned_model", "table", "3 5 1,1:-", NULL);

  assert_counts_up (part, 5, 105);
}

static void
test_a_checkpoint_says_why_it_refuses (void)
{
  static const char *const cases[][4] = {
    { "sharded_model", "_CHECKPOINTABLE_OBJECT_GRAPH", "",
      "has the type string, which Placeviz does not run" },
    { "partitioned_model", "table", "3 6 -:0,3", "'table' has the shape [3, 5], and so no part '3 6 -:0,3'" },
    { "partitioned_model", "table", "3 5 -:3,3", "no part" },
    { "partitioned_model", "chair", "", "variables.index: it has no tensor 'chair'" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (read_part (cases[i][0], cases[i][1], cases[i][2], &error));
      pv_assert_contains (error->message, cases[i][3]);
    }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/models/each-kind-opens-by-its-content", test_each_kind_opens_by_its_content);
  g_test_add_func ("/models/strangers-are-named", test_unsupported_formats_are_named);
  g_test_add_func ("/models/damaged-events-are-refused", test_damaged_events_are_refused);
  g_test_add_func ("/models/graphs-and-signatures-are-chosen", test_graphs_and_signatures_are_chosen);
  g_test_add_func ("/models/a-saved-model-runs-with-its-weights", test_a_saved_model_runs_with_its_weights);
  g_test_add_func ("/models/faulty-weights-are-reported", test_faulty_weights_are_reported);
  g_test_add_func ("/models/a-saved-model-takes-a-pin-and-gives-it-back",
                   test_a_saved_model_takes_a_pin_and_gives_it_back);
  g_test_add_func ("/models/text-keeps-all-but-its-devices", test_text_keeps_all_but_its_devices);
  g_test_add_func ("/models/baked-graphs-are-placed-alike", test_baked_graphs_are_placed_alike);
  g_test_add_func ("/models/wrong-outputs-are-refused", test_wrong_outputs_are_refused);
  g_test_add_func ("/models/a-reload-keeps-the-pins", test_a_reload_keeps_the_pins);
  g_test_add_func ("/models/tf-config-is-a-machine", test_tf_config_is_a_machine);
  g_test_add_func ("/models/a-sharded-checkpoint-is-joined", test_a_sharded_checkpoint_is_joined);
  g_test_add_func ("/models/each-partition-gets-its-slice", test_each_partition_gets_its_slice);
  g_test_add_func ("/models/a-part-may-span-slices", test_a_part_may_span_slices);
  g_test_add_func ("/models/a-checkpoint-says-why-it-refuses", test_a_checkpoint_says_why_it_refuses);
  return g_test_run ();
}
