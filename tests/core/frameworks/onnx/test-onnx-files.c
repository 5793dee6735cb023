/* Reading ONNX models, and writing pins for them. */
#include "core/frameworks/pv-framework.h"
#include "tests/app/pv-test-cli.h"
#include "tests/core/frameworks/onnx/pv-test-onnx.h"

#define X ONNX_INPUT ("x", FLOAT, NAMED ("n") SIZE (4))
#define SCOPES(list) METADATA ("pkg.torch.onnx.name_scopes", "[" list "]")
#define EXTERNAL(name, location)                                                        \
  " initializer { name: '" name "' dims: [4, 4] data_type: " FLOAT " data_location: 1 " \
  "external_data { key: 'location' value: '" location "' } } "
#define PRODUCT_WITH(location) \
  ONNX_MODEL (17, X EXTERNAL ("w", location) ONNX_NODE ("p", "MatMul", "'x', 'w'", "") ONNX_OUTPUT ("p_out"))
#define CALL_OF(name, function, input) ONNX_NODE (name, function, input, "domain: 'local'")
#define LOCAL_FUNCTION(name, nodes, result) \
  " functions { name: '" name "' domain: 'local' input: 'a' output: '" result "' " nodes " } "

static void
assert_refused (const char *path, const char *cause)
{
  Output output = CLI (2, "place", path);

  pv_assert_contains (output.err, "model.onnx");
  pv_assert_contains (output.err, cause);
}

static const char *
get_path (const PvStudy *study, const char *node)
{
  return pv_node_get_path (study->graph->nodes[pv_test_find (study, node)]);
}

static void
test_faults_of_a_model_are_named (void)
{
  static const char *const cases[][2] = {
    { ONNX_MODEL (17, X ONNX_NODE ("a", "Relu", "'y'", "")), "'a' reads 'y'" },
    { ONNX_MODEL (17, X ONNX_NODE ("a", "Relu", "'x'", "") ONNX_OUTPUT ("y")), "missing output" },
    { ONNX_MODEL (17, X ONNX_NODE ("a", "Split", "'x'", "output: 'x'")), "duplicate value" },
    { ONNX_MODEL (17, X ONNX_NODE ("a", "", "'x'", "")), "a node has no op" },
    { ONNX_MODEL (17, X ONNX_NODE ("a", "Constant", "", "")), "must have a value" },
    { ONNX_MODEL (17,
                  X ONNX_NODE ("a", "Elu", "'x'", ONNX_ATTR ("alpha", "f: 1") ONNX_ATTR ("alpha", "f: 2"))),
      "'alpha' twice" },
    { ONNX_MODEL (17, ONNX_NODE ("a", "Relu", "'b_out'", "") ONNX_NODE ("b", "Relu", "'a_out'", "")),
      "cycle" },
    { ONNX_MODEL (17, X CALL_OF ("c", "f", "'x'")) LOCAL_FUNCTION ("f", CALL_OF ("d", "f", "'a'"), "d_out"),
      "'f' calls itself" },
    { PRODUCT_WITH ("../weights"), "outside the model's folder" },
    { PRODUCT_WITH ("inner/../../weights"), "outside the model's folder" },
    { PRODUCT_WITH ("/weights"), "outside the model's folder" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (write_onnx ("model.onnx", cases[i][0]), cases[i][1]);
}

static void
test_files_that_only_pass_for_a_model_are_named (void)
{
  static const char *const cases[][2] = {
    { "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n", "git lfs pull" },
    { "\x14\1\1\1ORTM", ".ort format" },
    { ONNX_MODEL (17, X), "written as text" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (pv_test_write_file ("model.onnx", cases[i][0], -1), cases[i][1]);
}

static void
test_no_part_of_a_model_opens_as_all_of_it (void)
{
  g_autofree char *content = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (EXAMPLE, &content, &size, NULL));
  for (gsize cut = 1; cut < size; cut += cut < 50 ? 1 : 997)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (pv_test_try_open (content, (gssize) cut, NULL, &error));
      g_assert_nonnull (error);
    }
}

static void
test_a_model_is_known_by_its_content (void)
{
  g_autoptr (PvStudy) study = pv_test_open_file (write_onnx ("model.pb", PRODUCT_WITH ("weights")), NULL);

  g_assert_cmpstr (study->framework->id, ==, "onnx");
  pv_assert_contains (pv_test_get_notes (), "weights are missing");
  g_assert_cmpstr (get_shape (study, "p_out"), ==, "[?, 4]");
}

static void
test_nodes_get_names_of_their_own (void)
{
  g_autoptr (PvStudy) study = open_onnx (
      ONNX_MODEL (17, X " node { op_type: 'Relu' input: 'x' output: 'y' } " ONNX_NODE (
                          "same", "Tanh", "'y'",
                          "") " node { name: 'same' op_type: 'Atan' input: 'same_out' output: 'z' } "));

  g_assert_cmpstr (pv_test_device (study, "y"), ==, "GPU:0");
  g_assert_cmpstr (pv_test_device (study, "same"), ==, "GPU:0");
  g_assert_cmpstr (pv_test_device (study, "same_1"), ==, "CPU:0");
  pv_assert_contains (pv_test_get_notes (), "is called 'same_1'");
}

static void
test_groups_come_from_the_exporters_metadata (void)
{
  g_autoptr (PvStudy) study = open_onnx (ONNX_MODEL (
      18,
      NODES (X, EXTERNAL ("w", "weights"), ONNX_NODE ("fused", "Gemm", "'x', 'w'", ""),
             ONNX_NODE ("act", "Relu", "'fused_out'", SCOPES ("'', 'net', 'net.0', 'net.0.relu', 'relu'")),
             ONNX_NODE ("top", "Neg", "'act_out'", SCOPES ("'', 'neg'")),
             ONNX_NODE ("last", "Abs", "'top_out'", METADATA ("namespace", ": Net/head: Head/abs: aten.abs")),
             ONNX_OUTPUT ("last_out"))));
  g_autoptr (PvStudy) pinned = pv_test_pin (study, "net", "CPU:0");

  g_assert_cmpstr (get_path (study, "act"), ==, "net/0/relu/act");
  g_assert_cmpstr (get_path (study, "fused"), ==, "net/0/fused");
  g_assert_cmpstr (get_path (study, "w"), ==, "net/0/w");
  g_assert_cmpstr (get_path (study, "top"), ==, "top");
  g_assert_cmpstr (get_path (study, "last"), ==, "head/last");
  g_assert_cmpstr (pv_test_device (pinned, "fused"), ==, "CPU:0");
  g_assert_cmpstr (pv_test_device (pinned, "top"), ==, "GPU:0");
}

static void
test_a_document_keeps_sizes_and_optimisation (void)
{
  g_autoptr (json_t) first = NULL;
  g_autoptr (json_t) second = NULL;

  first = CLI_JSON (0, "place", EXAMPLE, "--dim=batch_size=8", "--optimise=off", "-o", "kept.placeviz");
  second = CLI_JSON (0, "place", "kept.placeviz");
  assert_member (second, "optimise", "'off'");
  assert_member (json_array_get (json_object_get (second, "copies"), 0), "bytes", "819200");
  g_assert_true (json_equal (json_object_get (first, "copies"), json_object_get (second, "copies")));
  pv_assert_contains (CLI (2, "place", EXAMPLE, "--dim=batch=8").err, "it has batch_size");
}

static void
test_pins_become_a_session_option (void)
{
  g_autoptr (PvStudy) study = open_onnx (ONNX_MODEL (
      17, NODES (X, ONNX_NODE ("/net/a/Relu", "Relu", "'x'", ""),
                 ONNX_NODE ("/net/b/Relu", "Relu", "'/net/a/Relu_out'", ""),
                 ONNX_NODE ("Neg", "Neg", "'/net/b/Relu_out'", ""),
                 ONNX_NODE ("Neg_1", "Neg", "'Neg_out'", ""), ONNX_NODE ("a,b", "Abs", "'Neg_1_out'", ""))));
  g_autoptr (PvStudy) outer = pv_test_pin (study, "/net", "CPU:0");
  g_autoptr (PvStudy) inner = pv_test_pin (outer, "/net/b", "GPU:0");
  g_autoptr (PvStudy) single = pv_test_pin (inner, "Neg", "CPU:0");
  g_autoptr (PvStudy) awkward = pv_test_pin (single, "a,b", "CPU:0");
  g_autofree char *code = study->framework->jobs.dup_pin_code (awkward);

  pv_assert_contains (code, "\"session.name_based_layer_assignment\", \"cpu(/net/,Neg);gpu(/net/b/,Neg_1)\"");
  pv_assert_contains (code, "# No name singles out a,b.");
}

static void
test_a_copy_has_the_pins_and_the_weights (void)
{
  const char *path = write_onnx ("model.onnx", PRODUCT_WITH ("weights"));
  g_autoptr (json_t) pinned = NULL;

  pv_test_write_file ("weights", "0123", -1);
  pv_test_shell ("mkdir out taken && echo other > taken/weights");
  pv_assert_contains (CLI (0, "place", path, "--pin=p=CPU:0", "-o", "out/copy.onnx").err,
                      "cpu(=cpu);gpu(=gpu)");
  pv_test_shell ("cmp weights out/weights");
  pinned = CLI_JSON (0, "place", "out/copy.onnx");
  assert_member (pinned, "placement", "{'p': '" LOCAL "CPU:0'}");

  CLI (0, "place", "out/copy.onnx", "--pin=p=", "-o", "again.onnx");
  pv_test_shell ("cmp model.onnx again.onnx");

  pv_assert_contains (CLI (2, "place", path, "-o", "taken/copy.onnx").err, "another file");
  CLI (2, "place", path, "-o", "weights");
}

static void
test_half_a_call_cannot_be_annotated (void)
{
  const char *path = write_onnx (
      "model.onnx",
      ONNX_MODEL (17, X CALL_OF ("c", "f", "'x'")) LOCAL_FUNCTION (
          "f", ONNX_NODE ("d", "Relu", "'a'", "") ONNX_NODE ("e", "Neg", "'d_out'", ""), "e_out"));

  pv_assert_contains (CLI (0, "place", path, "--pin=c/d=CPU:0", "-o", "half.onnx").err,
                      "pins on c/d are left out");
  CLI (0, "place", path, "--pin=c=CPU:0", "-o", "whole.onnx");
  pv_assert_contains (CLI (0, "place", "whole.onnx").out, "c/e: (Neg): " LOCAL "CPU:0");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/onnx/files/faults-of-a-model-are-named", test_faults_of_a_model_are_named);
  g_test_add_func ("/onnx/files/files-that-only-pass-for-a-model-are-named",
                   test_files_that_only_pass_for_a_model_are_named);
  g_test_add_func ("/onnx/files/no-part-of-a-model-opens-as-all-of-it",
                   test_no_part_of_a_model_opens_as_all_of_it);
  g_test_add_func ("/onnx/files/a-model-is-known-by-its-content", test_a_model_is_known_by_its_content);
  g_test_add_func ("/onnx/files/nodes-get-names-of-their-own", test_nodes_get_names_of_their_own);
  g_test_add_func ("/onnx/files/groups-come-from-the-exporters-metadata",
                   test_groups_come_from_the_exporters_metadata);
  g_test_add_func ("/onnx/files/a-document-keeps-sizes-and-optimisation",
                   test_a_document_keeps_sizes_and_optimisation);
  g_test_add_func ("/onnx/files/pins-become-a-session-option", test_pins_become_a_session_option);
  g_test_add_func ("/onnx/files/a-copy-has-the-pins-and-the-weights",
                   test_a_copy_has_the_pins_and_the_weights);
  g_test_add_func ("/onnx/files/half-a-call-cannot-be-annotated", test_half_a_call_cannot_be_annotated);
  return g_test_run ();
}
