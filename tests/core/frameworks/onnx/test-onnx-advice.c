/* What is said of an ONNX model: reasons, findings, the search, and the comparison with ONNX Runtime's
 * records. */
#include "tests/app/pv-test-cli.h"
#include "tests/core/frameworks/onnx/pv-test-onnx.h"

#define VERBOSE_LOG pv_test_source_path ("tests/data/onnx/verbose.log")
#define WARNINGS pv_test_source_path ("tests/data/onnx/warnings.log")
#define CPU_PROFILE pv_test_source_path ("tests/data/onnx/cpu-profile.json")

#define KERNEL(name, op, provider, start)                                  \
  "{'cat': 'Node', 'ph': 'X', 'ts': " #start ", 'dur': 10, 'name': '" name \
  "_kernel_time', 'args': {'op_name': '" op "', 'provider': '" provider    \
  "ExecutionProvider', 'output_size': '32'}},"
#define END_OF_RUN "{'cat': 'Session', 'ph': 'X', 'ts': 0, 'dur': 99, 'name': 'model_run', 'args': {}}"
#define LOGGED(message) \
  "2026-01-01 00:00:00.0 [V:onnxruntime:, session_state.cc:1 VerifyEachNodeIsAssignedToAnEp] " message "\n"

static const char *
write_profile (const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');

  return pv_test_write_file ("profile.json", json, -1);
}

static void
assert_reason (const char *model, const char *part)
{
  g_autoptr (PvStudy) study = open_onnx (model);
  g_autofree char *reason = pv_study_dup_reason (study, pv_test_find (study, "a"));

  pv_assert_contains (reason, part);
}

static void
test_reasons_say_what_would_keep_an_op_on_the_gpu (void)
{
  assert_reason (ONNX_MODEL (17, ONNX_INPUT ("x", FLOAT, SIZE (4)) ONNX_NODE ("a", "Atan", "'x'", "")),
                 "CUDA has no kernel for Atan.");
  assert_reason (ONNX_MODEL (17, ONNX_INPUT ("x", UINT8, SIZE (4) SIZE (4))
                                     ONNX_NODE ("a", "MatMulInteger", "'x', 'x'", "")),
                 "MatMulInteger would stay on the GPU with int8.");
  assert_reason (ONNX_MODEL (10, ONNX_INPUT ("x", FLOAT, SIZE (4)) ONNX_NODE ("a", "Sign", "'x'", "")),
                 "Sign would stay on the GPU at opset 13");
}

static void
test_fallbacks_lead_the_findings_by_their_cost (void)
{
  g_autoptr (json_t) unsized = CLI_JSON (0, "explain", EXAMPLE);
  g_autoptr (json_t) sized = CLI_JSON (0, "explain", EXAMPLE, "--dim=batch_size=64");
  const json_t *first = json_array_get (json_object_get (unsized, "findings"), 0);

  assert_member (first, "nodes", "['/head/MatMulInteger', '/head/Quantize']");
  assert_member (first, "pins", "[]");
  pv_assert_contains (pv_test_get_string (first, "message"), "3 copies per run, 2 of unknown size");
  assert_member (json_array_get (json_object_get (sized, "findings"), 0), "nodes", "['/features/Atan']");
  pv_assert_contains (CLI (0, "explain", EXAMPLE).out, "Shape arithmetic, harmless");
}

static void
test_only_ops_are_counted (void)
{
  pv_assert_contains (CLI (0, "check", EXAMPLE).out, "Passed: 30 nodes");
}

static void
test_a_search_offloads_what_does_not_fit (void)
{
  Output output = CLI (0, "place", EXAMPLE, "--dim=batch_size=64", "--profile=GPU=t4,100MB",
                       "--placer=search", "-o", "fits.onnx");

  pv_assert_contains (output.out, "Predicted to fit");
  g_assert_null (strstr (output.err, "crashes"));
  CLI (1, "check", EXAMPLE, "--dim=batch_size=64", "--profile=GPU=t4,100MB");
  CLI (0, "check", "fits.onnx", "--dim=batch_size=64", "--profile=GPU=t4,100MB");
}

static void
test_estimates_and_what_ifs_say_so (void)
{
  pv_assert_contains (CLI (0, "place", EXAMPLE).err, "with an estimate");
  g_assert_null (strstr (CLI (0, "place", EXAMPLE, "--optimise=off").err, "estimate"));
  pv_assert_contains (
      CLI (0, "place", EXAMPLE, "--machine=CPU:0,GPU:0=planned,GPU:1=planned", "--pin=/blocks.1=GPU:1").err,
      "what-if");
}

static void
test_a_verbose_log_is_compared (void)
{
  const char *clean = CLI (0, "place", EXAMPLE, "--observed", VERBOSE_LOG).out;
  g_autofree char *command = g_strdup_printf (
      "(echo noise; sed 's/^/\\x1b[0;93m/; s/$/\\x1b[m\\r/' '%s') > verbose.log", VERBOSE_LOG);

  pv_assert_contains (clean, "all where they are predicted");
  pv_assert_contains (clean, "It has 5 copies, as predicted.");
  pv_test_shell (command);
  g_assert_cmpstr (CLI (0, "place", EXAMPLE, "--observed=verbose.log").out, ==, clean);
  pv_assert_contains (CLI (0, "place", EXAMPLE, "--observed", VERBOSE_LOG, "--pin=/blocks.1/Relu=CPU:0").out,
                      "1 on another device than predicted");
}

static void
test_logs_are_explained_without_their_model (void)
{
  const char *all_on_cpu = pv_test_write_file (
      "cpu.log",
      LOGGED ("Node placements") LOGGED (" All nodes placed on [CPUExecutionProvider]. Number of nodes: 30"),
      -1);
  const char *foreign = pv_test_write_file (
      "other.log",
      LOGGED ("Node placements") LOGGED (" All nodes placed on [DmlExecutionProvider]. Number of nodes: 30"),
      -1);

  pv_assert_contains (CLI (0, "explain", VERBOSE_LOG).out, "CUDA has no kernel for Atan");
  pv_assert_contains (CLI (0, "explain", WARNINGS).out, "adds 5 copies");
  pv_assert_contains (CLI (0, "explain", all_on_cpu).out, "Every node is on the CPU");
  pv_assert_contains (CLI (0, "place", EXAMPLE, "--observed", all_on_cpu).out, "30 nodes were seen");
  pv_assert_contains (CLI (2, "explain", foreign).err, "DmlExecutionProvider");
}

static void
test_warnings_alone_give_the_count_of_copies (void)
{
  g_autoptr (json_t) answer = CLI_JSON (0, "place", EXAMPLE, "--observed", WARNINGS);

  assert_member (answer, "observed_copy_count", "5");
}

static void
test_the_last_run_of_a_profile_is_timed (void)
{
  const char *path = write_profile ("[" KERNEL ("/features/Div", "Div", "CPU", 0) END_OF_RUN
                                    "," KERNEL ("/features/Div", "Div", "CUDA", 100)
                                        KERNEL ("Memcpy", "MemcpyToHost", "CUDA", 110)
                                            KERNEL ("/features/Atan", "Atan", "CPU", 120) END_OF_RUN "]");
  const char *output = CLI (0, "place", EXAMPLE, "--observed", path).out;

  pv_assert_contains (output, "2 nodes were seen, all where they are predicted");
  pv_assert_contains (output, "Sent Memcpy  GPU:0 -> CPU:0  32 bytes");
  pv_assert_contains (output, "The step took 30.0 µs, measured by ONNX Runtime");
  pv_assert_contains (CLI (0, "place", EXAMPLE, "--observed", CPU_PROFILE).out, "measured by ONNX Runtime");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/onnx/advice/reasons-say-what-would-keep-an-op-on-the-gpu",
                   test_reasons_say_what_would_keep_an_op_on_the_gpu);
  g_test_add_func ("/onnx/advice/fallbacks-lead-the-findings-by-their-cost",
                   test_fallbacks_lead_the_findings_by_their_cost);
  g_test_add_func ("/onnx/advice/only-ops-are-counted", test_only_ops_are_counted);
  g_test_add_func ("/onnx/advice/a-search-offloads-what-does-not-fit",
                   test_a_search_offloads_what_does_not_fit);
  g_test_add_func ("/onnx/advice/estimates-and-what-ifs-say-so", test_estimates_and_what_ifs_say_so);
  g_test_add_func ("/onnx/advice/a-verbose-log-is-compared", test_a_verbose_log_is_compared);
  g_test_add_func ("/onnx/advice/logs-are-explained-without-their-model",
                   test_logs_are_explained_without_their_model);
  g_test_add_func ("/onnx/advice/warnings-alone-give-the-count-of-copies",
                   test_warnings_alone_give_the_count_of_copies);
  g_test_add_func ("/onnx/advice/the-last-run-of-a-profile-is-timed",
                   test_the_last_run_of_a_profile_is_timed);
  return g_test_run ();
}
