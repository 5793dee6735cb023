/* What the command line says to do about a graph: findings, differences and checks. */
#include "tests/app/pv-test-cli.h"

#define PLAIN pv_test_source_path ("data/examples/matmul.pbtxt")
#define TOO_LARGE pv_test_source_path ("data/examples/encoder-decoder.pbtxt")
#define ONE_GPU "--machine=CPU:0,GPU:0=planned"
#define TWO_GPUS "--machine=CPU:0,GPU:0=planned,GPU:1=planned"
#define LARGE DIM (4000) DIM (4000)
#define PRODUCT(name, input) OP (name, "MatMul", "'" input "', '" input "'", "")

static const json_t *
get_first_finding (const json_t *explanation, const char *kind)
{
  const json_t *finding = json_array_get (json_object_get (explanation, "findings"), 0);

  g_assert_cmpstr (pv_test_get_string (finding, "kind"), ==, kind);
  return finding;
}

static double
get_number (const json_t *object, const char *key)
{
  g_assert_true (json_is_number (json_object_get (object, key)));
  return json_number_value (json_object_get (object, key));
}

/* A new answer of place, with the pins of @finding unless that is NULL. */
static json_t *
place_with (const char *path, const char *machine, const json_t *finding)
{
  const json_t *pins = json_object_get (finding, "pins");
  g_autoptr (GPtrArray) argv = g_ptr_array_new_with_free_func (g_free);
  const char *start[] = {
    pv_test_build_path ("app/placeviz-cli"), "place", path, machine, "--placer=rules", "--json"
  };

  for (guint i = 0; i < G_N_ELEMENTS (start); i++)
    g_ptr_array_add (argv, g_strdup (start[i]));
  for (gsize i = 0; i < json_array_size (pins); i++)
    g_ptr_array_add (argv,
                     g_strdup_printf ("--pin=%s=%s", pv_test_get_string (json_array_get (pins, i), "scope"),
                                      pv_test_get_string (json_array_get (pins, i), "device")));
  g_ptr_array_add (argv, NULL);
  return parse_json (run_cli (0, (const char **) argv->pdata).out);
}

static void
assert_gain_is_true (const char *path, const char *machine, const char *kind)
{
  g_autoptr (json_t) explanation = CLI_JSON (0, "explain", path, machine);
  const json_t *finding = get_first_finding (explanation, kind);
  g_autoptr (json_t) before = place_with (path, machine, NULL);
  g_autoptr (json_t) after = place_with (path, machine, finding);

  g_assert_cmpfloat (get_number (finding, "gain_us"), >, 0);
  g_assert_cmpfloat_with_epsilon (get_number (finding, "gain_us"),
                                  get_number (before, "makespan_us") - get_number (after, "makespan_us"),
                                  1e-3);
}

static void
test_a_costly_copy_is_priced (void)
{
  assert_gain_is_true (MIXED, ONE_GPU, "copy");
  g_assert_true (g_str_has_prefix (CLI (0, "explain", MIXED).out, "Findings"));
}

static void
test_a_fallback_of_many_ops_names_them (void)
{
  const char *said = CLI (0, "explain", pv_test_source_path ("tests/data/text_model"), ONE_GPU).out;

  pv_assert_contains (
      said,
      "There is no GPU kernel for StringLower, StringSplitV2, RaggedTensorToTensor and LookupTableFindV2. That costs");
}

static void
test_a_fallback_is_priced (void)
{
  const char *graph = NODES (SHAPED ("x", "Placeholder", LARGE, DEVICE ("/cpu:0")),
                             OP ("a", "Neg", "'x'", ""), OP ("text", "AsString", "'a'", ""));

  assert_gain_is_true (pv_test_write_file ("g.pbtxt", graph, -1), ONE_GPU, "fallback");
}

static void
test_an_idle_gpu_gets_work (void)
{
  const char *graph = NODES (SHAPED ("left/x", "Placeholder", LARGE, ""), PRODUCT ("left/a", "left/x"),
                             SHAPED ("right/x", "Placeholder", LARGE, ""), PRODUCT ("right/a", "right/x"));

  assert_gain_is_true (pv_test_write_file ("g.pbtxt", graph, -1), TWO_GPUS, "idle_gpu");
}

static void
test_too_little_memory_is_mended (void)
{
  g_autoptr (json_t) explanation = CLI_JSON (0, "explain", TOO_LARGE, TWO_GPUS);
  g_autoptr (json_t) after = place_with (TOO_LARGE, TWO_GPUS, get_first_finding (explanation, "memory"));

  g_assert_cmpfloat (get_number (after, "overflow_bytes"), ==, 0);
}

static void
test_an_unknown_size_is_found_until_it_is_given (void)
{
  const char *path = pv_test_write_file (
      "g.pbtxt", NODES (SHAPED ("x", "Placeholder", DIM (-1) DIM (4000), ""), PRODUCT ("a", "x")), -1);
  g_autoptr (json_t) unknown = CLI_JSON (0, "explain", path, ONE_GPU);
  g_autoptr (json_t) given = CLI_JSON (0, "explain", path, ONE_GPU, "--batch=4000");

  assert_member (get_first_finding (unknown, "unknown_size"), "nodes", "['x']");
  assert_member (get_first_finding (given, "all_is_well"), "pins", "[]");
}

static void
test_no_advice_rests_on_the_least_sizes (void)
{
  const char *graph = NODES (SHAPED ("x", "Placeholder", DIM (-1) DIM (-1), ""), PRODUCT ("a", "x"));
  g_autoptr (json_t) json = CLI_JSON (0, "explain", pv_test_write_file ("g.pbtxt", graph, -1), TWO_GPUS);

  assert_member (get_first_finding (json, "unknown_size"), "gain_us", "0.0");
}

static void
test_diff_lists_what_came_went_and_moved (void)
{
  const char *old = pv_test_write_file (
      "old.pbtxt",
      NODES (CONST ("a", DIM (6), "1", ""), OP ("b", "Neg", "'a'", ""), OP ("gone", "Neg", "'b'", "")), -1);
  const char *new = pv_test_write_file ("new.pbtxt",
                                        NODES (CONST ("a", DIM (6), "1", DEVICE ("/cpu:0")),
                                               OP ("b", "Neg", "'a'", ""), OP ("come", "Neg", "'b'", "")),
                                        -1);
  g_autoptr (json_t) json = CLI_JSON (0, "diff", old, new, ONE_GPU);
  g_autoptr (json_t) pinned = CLI_JSON (0, "diff", old, new, ONE_GPU, "--pin=a=CPU:0");

  assert_member (json, "added", "['come']");
  assert_member (json, "removed", "['gone']");
  assert_member (json, "moved", "[{'node': 'a', 'from': '" LOCAL "GPU:0', 'to': '" LOCAL "CPU:0'}]");
  assert_member (json_object_get (json_object_get (json, "after"), "step_copies"), "bytes", "24");
  assert_member (pinned, "moved", "[]");

  pv_assert_contains (CLI (0, "diff", old, new).out, "Nodes: 1 added, 1 removed, 1 moved.");
  pv_assert_contains (CLI (2, "diff", old, "missing.pb").err, "missing.pb");
  CLI (2, "diff", old);
}

static void
test_diff_draws_both (void)
{
  g_autofree char *svg = NULL;

  CLI (0, "diff", PLAIN, MIXED, "-o", "both.svg", "--fit=1280x720");
  svg = pv_test_read_file (pv_test_temporary_path ("both.svg"));
  pv_assert_contains (svg, "matmul.pbtxt");
  pv_assert_contains (svg, "matmul-mixed.pbtxt");
  pv_assert_contains (svg, "viewBox=\"0 0 1280 720\"");
}

/* Takes @json. */
static void
assert_causes (json_t *json, const char *expected)
{
  g_autoptr (json_t) answer = json;
  g_autoptr (GString) causes = g_string_new (NULL);
  const json_t *errors = json_object_get (answer, "errors");

  for (gsize i = 0; i < json_array_size (errors); i++)
    g_string_append_printf (causes, "%s ", pv_test_get_string (json_array_get (errors, i), "cause"));
  g_assert_cmpstr (g_strchomp (causes->str), ==, expected);
  assert_member (answer, "passed", *expected ? "false" : "true");
}

static void
test_check_names_each_cause (void)
{
  const char *unsized = pv_test_write_file (
      "g.pbtxt", NODES (SHAPED ("x", "Placeholder", DIM (-1), DEVICE ("/cpu:0")), OP ("a", "Neg", "'x'", "")),
      -1);

  assert_causes (CLI_JSON (0, "check", MIXED, "--max-copy-bytes=48"), "");
  assert_causes (CLI_JSON (1, "check", MIXED, "--max-copy-bytes=47"), "copy_budget");
  assert_causes (CLI_JSON (1, "check", MIXED, "--pin=c=CPU:0"), "stray_pin");
  assert_causes (CLI_JSON (1, "check", MIXED, "--layer=c*=CPU:0"), "stray_pin");
  assert_causes (CLI_JSON (1, "check", TOO_LARGE), "memory");
  assert_causes (CLI_JSON (1, "check", PLAIN, ONE_GPU, "--strict", "--pin=MatMul=GPU:3"), "unplaced");

  assert_causes (CLI_JSON (0, "check", unsized), "");
  assert_causes (CLI_JSON (1, "check", unsized, "--max-copy-bytes=100"), "unknown_size");
  assert_causes (CLI_JSON (0, "check", unsized, "--max-copy-bytes=100", "--batch=25"), "");
}

static void
test_check_compares_with_a_baseline (void)
{
  const char *grown = pv_test_write_file (
      "g.pbtxt",
      NODES (CONST ("a", "", "1", ""), OP ("b", "Neg", "'a'", ""), OP ("text", "AsString", "'b'", "")), -1);

  assert_causes (CLI_JSON (1, "check", MIXED, "--baseline", PLAIN), "off_gpu off_gpu");
  assert_causes (CLI_JSON (0, "check", PLAIN, "--baseline", MIXED), "");
  assert_causes (CLI_JSON (0, "check", MIXED, "--baseline", MIXED), "");

  /* A new node was not off the GPU before, but only the step counts. */
  assert_causes (CLI_JSON (1, "check", grown, "--baseline", PLAIN), "off_gpu");
  assert_causes (CLI_JSON (0, "check", grown, "--baseline", PLAIN, "--fetch=a"), "");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/advice/a-costly-copy-is-priced", test_a_costly_copy_is_priced);
  g_test_add_func ("/advice/a-fallback-of-many-ops-names-them", test_a_fallback_of_many_ops_names_them);
  g_test_add_func ("/advice/a-fallback-is-priced", test_a_fallback_is_priced);
  g_test_add_func ("/advice/an-idle-gpu-gets-work", test_an_idle_gpu_gets_work);
  g_test_add_func ("/advice/too-little-memory-is-mended", test_too_little_memory_is_mended);
  g_test_add_func ("/advice/an-unknown-size-is-found-until-it-is-given",
                   test_an_unknown_size_is_found_until_it_is_given);
  g_test_add_func ("/advice/diff-lists-what-came-went-and-moved", test_diff_lists_what_came_went_and_moved);
  g_test_add_func ("/advice/diff-draws-both", test_diff_draws_both);
  g_test_add_func ("/advice/check-names-each-cause", test_check_names_each_cause);
  g_test_add_func ("/advice/check-compares-with-a-baseline", test_check_compares_with_a_baseline);
  g_test_add_func ("/advice/no-advice-rests-on-the-least-sizes", test_no_advice_rests_on_the_least_sizes);
  return g_test_run ();
}
