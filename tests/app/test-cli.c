/* The contract of the command line: its output, JSON keys and exit statuses. */
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "core/formats/pv-npy.h"
#include "core/graph/pv-tensor-text.h"
#include "tests/app/pv-test-cli.h"

static void
test_place_prints_the_log (void)
{
  Output output = CLI (0, "place", MIXED);

  g_assert_cmpstr (output.out, ==,
                   "a: (Const): " LOCAL "CPU:0\n"
                   "b: (Const): " LOCAL "CPU:0\n"
                   "MatMul: (MatMul): " LOCAL "GPU:0\n"
                   "Copy a:0  CPU:0 -> GPU:0  24 bytes\n"
                   "Copy b:0  CPU:0 -> GPU:0  24 bytes\n");
  pv_assert_contains (output.err, "planned device GPU:0");
}

static void
test_place_json (void)
{
  g_autoptr (json_t) json = CLI_JSON (0, "place", MIXED, "--pin", "b=", "--machine", "CPU:0,GPU:0=planned");

  assert_member (json, "placement",
                 "{'a': '" LOCAL "CPU:0', 'b': '" LOCAL "GPU:0', 'MatMul': '" LOCAL "GPU:0'}");
  assert_member (json, "copies",
                 "[{'tensor': 'a:0', 'from': '" LOCAL "CPU:0', 'to': '" LOCAL
                 "GPU:0', 'bytes': 24, 'in_step': true, 'bus': true}]");
  assert_member (json, "host_copies", "[]");
  assert_member (json, "errors", "[]");
  g_assert_cmpuint (json_object_size (json_object_get (json, "reasons")), ==, 3);
}

static void
test_a_long_log_ends_with_the_largest_copies (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 1; i <= 12; i++)
    g_string_append_printf (
        text, CONST ("c%u", "dim { size: %u }", "1", DEVICE ("/cpu:0")) OP ("n%u", "Neg", "'c%u'", ""), i, i,
        i, i);
  pv_assert_contains (CLI (0, "place", pv_test_write_file ("g.pbtxt", text->str, -1)).err,
                      "The step makes 12 copies, 312 bytes. The largest:\n  Copy c12:0");
  g_assert_null (strstr (CLI (0, "place", MIXED).err, "The largest"));
}

static void
test_a_pin_that_leaves_its_gradient_says_so (void)
{
  const char *path = pv_test_write_file ("g.pbtxt",
                                         NODES (CONST ("x", "", "1", ""), OP ("fc/a", "Neg", "'x'", ""),
                                                OP ("gradients/fc/a_grad/Neg", "Neg", "'fc/a'", "")),
                                         -1);

  pv_assert_contains (CLI (0, "place", path, "--pin", "fc/a=CPU:0").err, "pin gradients/fc/a_grad as well");
  g_assert_null (
      strstr (CLI (0, "place", path, "--pin", "fc/a=CPU:0", "--pin", "gradients=CPU:0").err, "as well"));
}

static const char *
search_on_small_gpus (const char *profile)
{
  return CLI (0, "place", pv_test_source_path ("data/examples/encoder-decoder.pbtxt"), "--machine",
              "CPU:0,GPU:0,GPU:1", "--placer", "search", "--effort", "0.1", "--profile", profile)
      .out;
}

static void
test_a_search_says_how_well_it_fits (void)
{
  const char *tight = search_on_small_gpus ("GPU=8GB");

  pv_assert_contains (tight, "Predicted to fit with");
  pv_assert_contains (tight, "1 node keeps the device that it asks for");
  pv_assert_contains (tight, "The GPUs cannot hold all of the step.");
  pv_assert_contains (search_on_small_gpus ("GPU=12GB"), "% full; to leave a margin");
}

static void
test_copies_are_guarded (void)
{
  Output over = CLI (1, "place", MIXED, "--max-copy-bytes", "47");
  const char *unsized = pv_test_write_file (
      "g.pbtxt", SHAPED ("x", "Placeholder", DIM (-1), DEVICE ("/cpu:0")) OP ("y", "Neg", "'x'", ""), -1);

  pv_assert_contains (
      over.err,
      "copies 48 bytes between devices, more than the 47 allowed. 0 copies in the step have an unknown size");
  pv_assert_contains (over.err, "\n  Copy a:0  CPU:0 -> GPU:0  24 bytes");
  CLI (0, "place", MIXED, "--max-copy-bytes", "48");
  CLI (0, "place", MIXED, "--max-copy-bytes", "1kB");
  pv_assert_contains (CLI (0, "place", unsized, "--max-copy-bytes", "0").err,
                      "1 copy in the step has an unknown size");
  pv_assert_contains (CLI (2, "place", MIXED, "--max-copy-bytes", "-1").err, "takes a number of bytes");
}

static void
test_place_writes_a_copy (void)
{
  g_autoptr (json_t) written = CLI_JSON (0, "place", MIXED, "--ps-tasks", "1", "--bake", "-o", "baked.pb");
  g_autoptr (json_t) json = CLI_JSON (0, "place", "baked.pb");

  assert_member (written, "output", "'baked.pb'");
  g_assert_true (json_equal (json_object_get (json, "requests"), json_object_get (written, "placement")));
  CLI (1, "place", MIXED, "--strict", "--machine", "local", "--pin", "a=GPU:7", "--bake", "-o", "none.pb");
  g_assert_false (g_file_test (pv_test_temporary_path ("none.pb"), G_FILE_TEST_EXISTS));
  CLI (2, "place", MIXED, "--bake");
}

static void
test_observed (void)
{
  const char *log = pv_test_write_file (
      "log", "a: (Const): " LOCAL "CPU:0\nb: (Const): " LOCAL "GPU:0\nc: (Const): " LOCAL "GPU:0\n", -1);
  const char *metadata = pv_test_source_path ("tests/data/logs/run_metadata.pb");
  g_autoptr (json_t) json = CLI_JSON (0, "place", MIXED, "--observed", log);
  g_autoptr (json_t) alone = CLI_JSON (0, "place", "--observed", metadata);

  assert_member (json, "observed", "{'a': '" LOCAL "CPU:0', 'b': '" LOCAL "GPU:0'}");
  assert_member (json, "differences",
                 "[{'node': 'b', 'predicted': '" LOCAL "CPU:0', 'observed': '" LOCAL "GPU:0'}]");
  assert_member (json, "unmatched_lines", "1");
  g_assert_cmpuint (json_array_size (json_object_get (alone, "observed_copies")), ==, 3);
  pv_assert_contains (CLI (0, "place", MIXED, "--observed", log).out,
                      "b: Seen on GPU:0, but predicted on CPU:0.");
  pv_assert_contains (CLI (0, "place", metadata).out, "Sent layer/Relu:0  CPU:0 -> CPU:1  262 kB");
  pv_assert_contains (CLI (2, "place", MIXED, "--observed", MIXED).err,
                      "no line in it gives the device of a node");
}

static void
test_strict_error_is_status_1 (void)
{
  g_autoptr (json_t) json =
      CLI_JSON (1, "place", MIXED, "--strict", "--machine", "local", "--pin", "MatMul=GPU:7");

  assert_member (json_array_get (json_object_get (json, "errors"), 0), "node", "'MatMul'");
  g_assert_cmpuint (json_object_size (json_object_get (json, "placement")), ==, 2);
}

static void
test_bad_usage_is_status_2 (void)
{
  const char *const cases[][4] = {
    { "plaec", MIXED, "--strict", "no command 'plaec'" },
    { "place", "none.pb", "--strict", "none.pb: No such file" },
    { "place", ".", "--strict", "it is a folder" },
    { "place", MIXED, "--wrong", "--wrong" },
    { "place", MIXED, "--pin=a", "SCOPE=SPEC" },
    { "place", MIXED, "--pin=a=cuda:0", "not a device scope" },
    { "place", MIXED, "--fetch=a:1", "has 1 output" },
    { "run", MIXED, "--feed=a", "NAME=FILE.npy" },
    { "explain", MIXED, "c", "no node named 'c'" },
    { "export", MIXED, "--output=a.gif", "one of .png, .svg, .pdf, .dot, .csv" },
    { "export", MIXED, "--output=no/such/a.svg", "no/such/a.svg: " },
    { "place", MIXED, "--dark", "only export and diff take" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (json_t) json = CLI_JSON (2, cases[i][0], cases[i][1], cases[i][2]);

      pv_assert_contains (
          pv_test_get_string (json_array_get (json_object_get (json, "errors"), 0), "message"), cases[i][3]);
    }
}

static void
test_options_belong_to_their_commands (void)
{
  pv_assert_contains (CLI (2, "--dark", "place", MIXED).err, "only export and diff take --dark");
  pv_assert_contains (CLI (2, "run", MIXED, "-o", "out.pb").err, "only place, export and diff take -o");
  pv_assert_contains (CLI (2, "run", MIXED, "--bake").err, "--bake goes with place -o");
  pv_assert_contains (CLI (2, "run", MIXED, "--max-copy-bytes", "1").err,
                      "only place and check take --max-copy-bytes");
  pv_assert_contains (CLI (2, "place", MIXED, "--repeat", "2").err, "only run and compare take --repeat");
  pv_assert_contains (CLI (2, "compare", MIXED, "--measure").err, "and export take --measure");
  pv_assert_contains (CLI (2, "place", MIXED, "--max-bake").err, "Unknown option --max-bake");
  pv_assert_contains (CLI (1, "--max-copy-bytes", "1", "place", MIXED).err, "more than the 1 allowed");
}

static void
test_explain (void)
{
  pv_assert_contains (CLI (0, "explain", MIXED, "a").out,
                      "Why:       It asks for CPU:0, and Const has a CPU kernel.\n"
                      "  Output:    a:0  float32 [2, 3], 24 bytes\nCopy a:0");
}

static void
test_run_feeds_and_fetches (void)
{
  g_autoptr (PvTensor) twos =
      pv_tensor_new (PV_DTYPE_FLOAT32, &(PvShape){ 2, { 2, 3 } }, g_bytes_new (&(float){ 2 }, 4));
  g_autoptr (PvTensor) result = NULL;
  g_autoptr (json_t) json = NULL;
  g_autofree char *text = NULL;

  g_assert_true (pv_npy_write (pv_test_temporary_path ("in=.npy"), twos, NULL));
  json = CLI_JSON (0, "run", MIXED, "--feed", "a=in=.npy", "--fetch", "MatMul=out.npy", "--repeat", "3");
  assert_member (json, "fetched",
                 "{'MatMul:0': {'device': '" LOCAL "GPU:0', 'dtype': 'float32', 'shape': [2, 2]}}");
  g_assert_true (json_is_real (json_object_get (json_object_get (json, "step_ms"), "median")));

  result = pv_npy_read (pv_test_temporary_path ("out.npy"), NULL);
  text = pv_tensor_to_summary (result);
  g_assert_cmpstr (text, ==, "[[18, 24], [18, 24]]");
  pv_assert_contains (CLI (1, "run", MIXED, "--feed", "b=in=.npy").err,
                      "b (Const): it is float32 [3, 2], but is fed float32 [2, 3]");
}

static void
test_devices (void)
{
  g_autoptr (json_t) json = CLI_JSON (0, "devices", "--machine", "CPU:0,GPU:3");

  assert_member (json_array_get (json_object_get (json, "physical"), 0), "backend", "'cpu'");
  assert_member (json_array_get (json_object_get (json, "logical"), 1), "name", "'" LOCAL "GPU:3'");
  assert_member (json_array_get (json_object_get (json, "logical"), 1), "backend", "'planned'");
}

static void
test_export_draws_the_step_of_a_model (void)
{
  const char *model = pv_test_source_path ("tests/data/module_model");
  g_autofree char *step = NULL;
  g_autofree char *whole = NULL;
  g_autofree char *table = NULL;

  CLI (0, "export", model, "-o", "step.svg");
  CLI (0, "export", model, "-o", "whole.svg", "--whole");
  CLI (0, "export", model, "-o", "nodes.csv");
  step = pv_test_read_file (pv_test_temporary_path ("step.svg"));
  whole = pv_test_read_file (pv_test_temporary_path ("whole.svg"));
  table = pv_test_read_file (pv_test_temporary_path ("nodes.csv"));
  g_assert_null (strstr (step, "saver_filename"));
  pv_assert_contains (whole, "saver_filename");
  pv_assert_contains (table, "saver_filename");
}

static void
test_export_refuses_a_log (void)
{
  const char *log = pv_test_write_file ("run.log", "Executing op Relu in device " LOCAL "CPU:0\n", -1);

  pv_assert_contains (CLI (2, "export", log, "-o", "out.png").err, "nothing to draw");
}

static void
test_export_expands (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < 60; i++)
    g_string_append_printf (text, NODE ("g%u/n%u", "NoOp", "", ""), i % 2, i);
  pv_test_write_file ("g.pbtxt", text->str, -1);
  for (int all = FALSE; all <= TRUE; all++)
    {
      g_autofree char *svg = NULL;

      CLI (0, "export", "g.pbtxt", "-o", "g.svg", "--expand", all ? "all" : "g1");
      svg = pv_test_read_file (pv_test_temporary_path ("g.svg"));
      pv_assert_contains (svg, ">n1<");
      g_assert_cmpint (strstr (svg, ">n2<") != NULL, ==, all);
    }
}

/* A program finds placeviz-layout by its own path, so a copy of it gets one that only leaves a mark. */
static void
test_export_lays_out_only_pictures (void)
{
  g_autofree char *program = g_shell_quote (pv_test_build_path ("app/placeviz-cli"));
  g_autofree char *folder = g_shell_quote (pv_test_temporary_path ("app"));
  g_autofree char *copying = g_strdup_printf ("mkdir %s && cp %s %s", folder, program, folder);
  const char *copy = pv_test_temporary_path ("app/placeviz-cli");
  const char *mark = pv_test_temporary_path ("laid-out");
  const char *engine;
  Output drawn;

  pv_test_shell (copying);
  engine = pv_test_write_file ("app/placeviz-layout", "#!/bin/sh\n: >laid-out\n", -1);
  g_assert_cmpint (g_chmod (engine, S_IRWXU), ==, 0);

  run_cli (0, (const char *[]){ copy, "export", MIXED, "-o", "nodes.csv", NULL });
  run_cli (0, (const char *[]){ copy, "export", MIXED, "-o", "copies.csv", "--table", "copies", NULL });
  run_cli (0, (const char *[]){ copy, "export", MIXED, "-o", "graph.dot", NULL });
  g_assert_false (g_file_test (mark, G_FILE_TEST_EXISTS));

  drawn = run_cli (0, (const char *[]){ copy, "export", MIXED, "-o", "picture.svg", NULL });
  g_assert_true (g_file_test (mark, G_FILE_TEST_EXISTS));
  pv_assert_contains (drawn.err, "placeviz-layout");
}

static void
test_trace (void)
{
  g_autoptr (json_t) json = CLI_JSON (0, "run", MIXED, "--machine", "CPU:0,GPU:0=planned", "--repeat", "2",
                                      "--trace", "trace.json");
  g_autofree char *text = pv_test_read_file (pv_test_temporary_path ("trace.json"));
  g_autoptr (json_t) trace = parse_json (text);
  g_autoptr (GString) names = g_string_new (NULL);
  json_t *event;
  size_t i;

  json_array_foreach (json_object_get (trace, "traceEvents"), i, event)
    if (g_str_equal (pv_test_get_string (event, "ph"), "M"))
      g_string_append_printf (names, "\n%s:", pv_test_get_string (json_object_get (event, "args"), "name"));
    else
      g_string_append_printf (names, " %s;", pv_test_get_string (event, "name"));
  g_assert_cmpstr (names->str, ==,
                   "\nPhases: Set-up; Step;"
                   "\nCPU:0: Load a; Load b;"
                   "\nGPU:0 (planned, emulated on the CPU): MatMul; Fetch MatMul;"
                   "\nCPU:0 → GPU:0 (planned, emulated on the CPU): Copy a:0; Copy b:0;");
  assert_member (json, "peak_bytes", "{'" LOCAL "CPU:0': 24, '" LOCAL "GPU:0': 64}");
  pv_assert_contains (CLI (2, "place", MIXED, "--trace", "trace.json").err, "only run takes --trace");
}

static void
test_compare (void)
{
  g_autoptr (json_t) json = CLI_JSON (0, "compare", MIXED, "--machine", "CPU:0,GPU:0=planned,GPU:1=cpu");
  const json_t *devices = json_object_get (json, "devices");

  assert_member (json_array_get (devices, 1), "step_ms", "null");
  assert_member (json_array_get (devices, 2), "max_difference", "0.0");
  g_assert_cmpfloat (json_number_value (json_object_get (
                         json_object_get (json_array_get (devices, 2), "set_up_ms"), "computing")),
                     >, 0);
  pv_assert_contains (CLI (0, "compare", MIXED, "--machine", "CPU:0").out, "Only CPU:0 ran the step");
  pv_assert_contains (CLI (1, "compare", MIXED, "--machine", "CPU:0=planned").err, "nothing to measure");
}

static void
test_help_and_version (void)
{
  pv_assert_contains (CLI (0, "--help").out, "--machine");
  pv_assert_contains (CLI (0, "--version").out, "placeviz-cli 0.");
}

static void
test_explain_lists_what_is_not_on_a_gpu (void)
{
  g_autoptr (json_t) json = CLI_JSON (0, "explain", MIXED);

  pv_assert_contains (
      CLI (0, "explain", MIXED).out,
      "Not on a GPU, in the step:\n  Asked for\n       2  Asks for CPU:0\n          a and b\n");
  assert_member (json, "not_on_gpu",
                 "[{'cause': 'asked', 'why': 'Asks for CPU:0', 'in_step': true, 'nodes': ['a', 'b']}]");
}

static void
test_export_options (void)
{
  g_autofree char *csv = NULL;
  g_autofree char *svg = NULL;

  CLI (0, "export", MIXED, "-o", "a.CSV", "--table", "copies", "--set-aside", "a", "--set-aside", "MatMul");
  csv = pv_test_read_file (pv_test_temporary_path ("a.CSV"));
  g_assert_cmpstr (csv, ==, "tensor,from,to,bytes,in step\r\nb:0," LOCAL "CPU:0," LOCAL "GPU:0,24,true\r\n");

  CLI (0, "export", MIXED, "-o", "a.svg", "--dark", "--scale", "2", "--colour-by", "Kernel", "--step-only",
       "--fetch", "a");
  svg = pv_test_read_file (pv_test_temporary_path ("a.svg"));
  pv_assert_contains (svg, "fill=\"#232528\"");
  pv_assert_contains (svg, ">yes (1)<");
  pv_assert_contains (svg, ">2 nodes hidden (saving, initialising, unused)<");

  pv_assert_contains (CLI (2, "export", MIXED, "-o", "a.svg", "--scale", "1,5").err,
                      "--scale takes a number from 0.5 to 4, not '1,5'");
  pv_assert_contains (CLI (2, "export", MIXED, "-o", "a.svg", "--set-aside", "c").err, "no scope named 'c'");
  pv_assert_contains (CLI (2, "export", MIXED, "-o", "a.svg", "--table", "copies").err,
                      "goes with -o OUT.csv");
}

static void
test_a_workload_is_scheduled (void)
{
  const char *path = pv_test_write_file (
      "Work load.JSON",
      "\xef\xbb\xbf{\"devices\": [{\"name\": \"" LOCAL "GPU:0\", \"memory_bytes\": 5}, {\"name\": \"" LOCAL
      "CPU:0\", \"memory_bytes\": null}],\r\n"
      " \"link\": {\"latency_us\": 10, \"bytes_per_us\": 2},\r\n"
      " \"nodes\": [{\"name\": \"a\", \"inputs\": [], \"output_bytes\": 1, \"memory_bytes\": 4, \"time_us\": {\"CPU\": 40000000.125, \"GPU\": 4}},\r\n"
      "  {\"name\": \"b\", \"inputs\": [\"a\"], \"output_bytes\": 0, \"memory_bytes\": 4, \"time_us\": {\"CPU\": 30000000.125, \"GPU\": 3}}]}",
      -1);
  g_autoptr (json_t) json = CLI_JSON (0, "place", path, "--placer", "search");
  g_autoptr (json_t) limited = CLI_JSON (1, "place", path, "--placer", "search", "--max-pins", "0");

  assert_member (json, "schedule",
                 "[{'node': 'a', 'device': '" LOCAL
                 "GPU:0', 'start_us': 0.0, 'end_us': 4.0}, {'node': 'b', 'device': '" LOCAL
                 "CPU:0', 'start_us': 14.5, 'end_us': 30000014.625}]");
  assert_member (json, "pins",
                 "[{'scope': 'a', 'device': '" LOCAL "GPU:0'}, {'scope': 'b', 'device': '" LOCAL "CPU:0'}]");
  assert_member (json, "makespan_us", "30000014.625");
  assert_member (json, "rules_makespan_us", "7.0");
  assert_member (limited, "overflow_bytes", "3");
  pv_assert_contains (CLI (1, "place", path, "--placer", "search", "--max-pins", "0").err,
                      "short of 3 bytes");
  pv_assert_contains (CLI (0, "place", path).out, "Predicted memory of GPU:0: 8 bytes of 5 bytes");
}

static void
test_a_placer_serves_every_command (void)
{
  const char *path = pv_test_source_path ("data/examples/matmul.pbtxt");
  g_autoptr (json_t) measured = CLI_JSON (0, "place", path, "--machine", "CPU:0", "--measure");

  pv_assert_contains (CLI (0, "place", path, "--placer", "search").out, "\n--pin 'MatMul=/device:CPU:0'\n");
  pv_assert_contains (CLI (0, "explain", path, "MatMul", "--placer", "greedy").out,
                      "sooner here than on GPU:0");
  pv_assert_contains (CLI (0, "run", path, "--placer", "search").out, "on " LOCAL "CPU:0");
  g_assert_cmpint (
      json_integer_value (json_object_get (json_object_get (measured, "prediction"), "measured_ops")), ==, 3);
  pv_assert_contains (CLI (2, "place", path, "--placer", "best").err, "rules, greedy or search");
  pv_assert_contains (CLI (2, "place", path, "--max-pins", "3").err, "need --placer search");
  pv_assert_contains (CLI (2, "place", path, "--placer", "search", "--effort", "1,5").err, "such as 0.5");
  pv_assert_contains (
      CLI (1, "place", path, "--placer", "search", "--strict", "--machine", "CPU:0", "--pin", "a=GPU:0").err,
      "have to be mended first");
}

static void
test_calibration_changes_the_basis (void)
{
  const char *path = pv_test_source_path ("data/examples/matmul.pbtxt");
  g_autoptr (json_t) json = NULL;

  pv_assert_contains (CLI (1, "calibrate", "--machine", "CPU:0=planned").err, "nothing to measure");
  pv_assert_contains (CLI (0, "place", path, "--machine", "CPU:0", "--placer", "rules").out,
                      "CPU:0: assumed rates");
  json = CLI_JSON (0, "calibrate");
  g_assert_cmpuint (json_array_size (json_object_get (json, "devices")), ==, 1);
  pv_assert_contains (CLI (0, "place", path, "--machine", "CPU:0", "--placer", "rules").out,
                      "CPU:0: measured rates");
  g_assert_cmpint (remove (pv_test_get_string (json, "output")), ==, 0);
}

static void
test_a_model_at_a_batch (void)
{
  const char *model = pv_test_source_path ("tests/data/keras_model");
  g_autoptr (json_t) json = CLI_JSON (0, "run", model, "--batch", "4", "--random-feeds");
  g_autoptr (json_t) placed = CLI_JSON (0, "place", model, "--batch", "4", "--max-copy-bytes", "0");
  Output explained = CLI (0, "explain", model, "serving_default_image", "--batch", "4");

  assert_member (placed, "runtime", "'function'");
  assert_member (placed, "copies", "[]");
  assert_member (json_array_get (json_object_get (placed, "feed_copies"), 0), "kind", "'feed'");
  g_assert_true (json_equal (json_object_get (json, "feed_copies"), json_object_get (placed, "feed_copies")));
  pv_assert_contains (explained.out, "serving_default_image:0  float32 [4, ");
  CLI (1, "place", model, "--runtime", "session", "--max-copy-bytes", "0");
}

static void
test_a_log_alone (void)
{
  const char *log =
      pv_test_write_file ("run.log",
                          "Created device " LOCAL "GPU:0 with 9 MB memory:  -> device: 3, name: Card, "
                          "pci bus id: 0000:01:00.0\nExecuting op StringLower in device " LOCAL "CPU:0\n",
                          -1);
  g_autoptr (json_t) explained = CLI_JSON (0, "explain", log);
  g_autoptr (json_t) devices = CLI_JSON (0, "devices", "--observed", log);

  pv_assert_contains (CLI (0, "explain", log).out, "StringLower has no GPU kernel");
  assert_member (json_array_get (json_object_get (explained, "diagnosis"), 0), "cause", "'no_kernel'");
  pv_assert_contains (CLI (0, "devices", "--observed", log).out, "GPU:0 is card 3");
  assert_member (json_array_get (json_object_get (devices, "observed_cards"), 0), "card", "3");
}

#define NASTY "\\033]0;x\\007\\r\\302\\233\\nforged"
#define NASTY_AS_TEXT "\\x1b]0;x\\x07\\x0d\\u009b\\nforged"

static void
assert_stays_text (Output output)
{
  g_autofree char *all = g_strconcat (output.out, output.err, NULL);

  pv_assert_contains (all, NASTY_AS_TEXT);
  g_assert_null (strpbrk (all, "\033\007\r\x9b"));
  g_assert_null (strstr (all, "\nforged"));
}

static void
test_control_characters_stay_text (void)
{
  const char *named = pv_test_write_file (
      "named.pbtxt", CONST ("a" NASTY, "", "1", DEVICE ("/cpu:0")) OP ("b", "Neg", "'a" NASTY "'", ""), -1);
  const char *odd_op = pv_test_write_file ("op.pbtxt", NODE ("a", NASTY, "", ""), -1);
  const char *odd_device = pv_test_write_file ("device.pbtxt", CONST ("a", "", "1", DEVICE (NASTY)), -1);
  g_autofree char *raw = g_strcompress ("a" NASTY);
  g_autoptr (json_t) json = CLI_JSON (0, "place", named);

  assert_stays_text (CLI (0, "place", named));
  assert_stays_text (CLI (1, "place", named, "--max-copy-bytes", "0"));
  assert_stays_text (CLI (0, "explain", named));
  assert_stays_text (CLI (0, "explain", named, raw));
  assert_stays_text (CLI (0, "run", named));
  assert_stays_text (CLI (1, "run", odd_op));
  assert_stays_text (CLI (1, "place", odd_device));
  assert_stays_text (CLI (1, "explain", odd_device, "a"));
  assert_stays_text (CLI (2, "place", raw));
  g_assert_nonnull (json_object_get (json_object_get (json, "placement"), raw));
}

static Output
place_on_machine (int status, const char *text, gssize length)
{
  return CLI (status, "place", MIXED, "--machine", pv_test_write_file ("m.json", text, length));
}

static void
test_slips_in_a_machine_file_are_named (void)
{
  Output output =
      place_on_machine (0,
                        "{\"devices\": [{\"name\": \"CPU:0\", \"Backend\": 1}], \"link\": 1, \"Visible\": 1,"
                        " \"links\": {\"host\": {\"latency_us\": 1, \"bytes_per_us\": 1, \"rate\": 2}}}",
                        -1);

  pv_assert_contains (output.err, "m.json: skipped the unknown key 'link' of a machine");
  pv_assert_contains (output.err, "'Visible' of a machine");
  pv_assert_contains (output.err, "'Backend' of a device");
  pv_assert_contains (output.err, "'rate' of a link");
  g_assert_cmpstr (place_on_machine (0, "{\"version\": 1, \"devices\": [\"CPU:0\"]}", -1).err, ==, "");
}

static void
test_a_refused_machine_file_names_the_cause (void)
{
  static const char utf16[] = "\xff\xfe{\0}\0";
  static const char *const cases[][2] = {
    { "{\"version\": 1.5, \"devices\": []}", "version: Expected integer" },
    { "{\"Devices\": []}", "the key 'devices' is missing" },
    { "{\"devices\": [{\"name\": 0}]}", "devices[0]: name: Expected string" },
    { "{\"devices\": [{\"name\": \"CPU:0\", \"profile\": {\"launch_us\": \"1\"}}]}", "launch_us: Expected" },
    { "{\"devices\": [\"CPU:0\"], \"visible\": {\"CPU\": [0.5]}}", "visible: CPU: Expected integer" },
    { "{\n// mine\n}", "line 2: JSON has no comments" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    pv_assert_contains (place_on_machine (2, cases[i][0], -1).err, cases[i][1]);
  pv_assert_contains (place_on_machine (2, utf16, sizeof utf16 - 1).err, "save it as UTF-8");
}

static void
test_no_output_destroys_an_input (void)
{
  const char *before;

  pv_test_shell ("mkdir inputs; cd inputs; cp $MODELS/../../../data/examples/matmul.pbtxt g.pbtxt; "
                 "echo '{\"devices\": [\"CPU:0\"]}' >m.json; echo 'digraph { a [op=NoOp] }' >g.dot");
  CLI (0, "run", "inputs/g.pbtxt", "--fetch", "a=inputs/a.npy");
  before = pv_test_describe_files (pv_test_temporary_path ("inputs"));

  pv_assert_contains (CLI (2, "run", "inputs/g.pbtxt", "--trace", "inputs/../inputs/g.pbtxt").err,
                      "one of the inputs");
  pv_assert_contains (CLI (2, "run", "inputs/g.pbtxt", "--fetch", "MatMul=inputs/g.pbtxt").err,
                      "one of the inputs");
  CLI (2, "run", "inputs/g.pbtxt", "--machine", "inputs/m.json", "--trace", "inputs/m.json");
  CLI (2, "run", "inputs/g.pbtxt", "--feed", "a=inputs/a.npy", "--trace", "inputs/a.npy");
  CLI (2, "export", "inputs/g.dot", "-o", "inputs/g.dot");
  g_assert_cmpstr (pv_test_describe_files (pv_test_temporary_path ("inputs")), ==, before);

  CLI (0, "run", "inputs/g.pbtxt", "--feed", "a=inputs/a.npy", "--fetch", "MatMul=inputs/a.npy");
  CLI (0, "place", "inputs/g.pbtxt", "--pin", "a=CPU:0", "-o", "inputs/g.pbtxt");
}

static void
test_a_model_is_named_for_a_document (void)
{
  Output output;

  pv_test_shell ("cp -r $MODELS/trained $MODELS/negated .; cp $MODELS/checkpoint/model.meta meta.pb");
  CLI (0, "place", "trained", "-o", "d.placeviz");
  pv_test_shell ("mv trained moved");
  pv_assert_contains (CLI (1, "run", "d.placeviz").err, "The model is missing");

  output = CLI (0, "run", "d.placeviz", "--model", "moved");
  pv_assert_contains (output.out, "= [7]");
  g_assert_cmpstr (output.err, ==, "");
  output = CLI (0, "run", "d.placeviz", "--model", "negated");
  pv_assert_contains (output.out, "= [-7]");
  pv_assert_contains (output.err, "is another model");
  pv_assert_contains (CLI (2, "run", "d.placeviz", "--model", "nowhere").err, "nowhere");
  pv_assert_contains (CLI (2, "run", "moved", "--model", "negated").err, "goes with a document");
  pv_assert_contains (CLI (0, "run", "meta.pb", "--fetch", "out").err, "initialisers");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/cli/place-prints-the-log", test_place_prints_the_log);
  g_test_add_func ("/cli/place-json", test_place_json);
  g_test_add_func ("/cli/strict-error-is-status-1", test_strict_error_is_status_1);
  g_test_add_func ("/cli/bad-usage-is-status-2", test_bad_usage_is_status_2);
  g_test_add_func ("/cli/options-belong-to-their-commands", test_options_belong_to_their_commands);
  g_test_add_func ("/cli/explain", test_explain);
  g_test_add_func ("/cli/run-feeds-and-fetches", test_run_feeds_and_fetches);
  g_test_add_func ("/cli/devices", test_devices);
  g_test_add_func ("/cli/export-expands", test_export_expands);
  g_test_add_func ("/cli/export-draws-the-step-of-a-model", test_export_draws_the_step_of_a_model);
  g_test_add_func ("/cli/export-lays-out-only-pictures", test_export_lays_out_only_pictures);
  g_test_add_func ("/cli/export-refuses-a-log", test_export_refuses_a_log);
  g_test_add_func ("/cli/trace", test_trace);
  g_test_add_func ("/cli/compare", test_compare);
  g_test_add_func ("/cli/help-and-version", test_help_and_version);
  g_test_add_func ("/cli/explain-lists-what-is-not-on-a-gpu", test_explain_lists_what_is_not_on_a_gpu);
  g_test_add_func ("/cli/export-options", test_export_options);
  g_test_add_func ("/cli/a-workload-is-scheduled", test_a_workload_is_scheduled);
  g_test_add_func ("/cli/a-placer-serves-every-command", test_a_placer_serves_every_command);
  g_test_add_func ("/cli/calibration-changes-the-basis", test_calibration_changes_the_basis);
  g_test_add_func ("/cli/a-long-log-ends-with-the-largest-copies",
                   test_a_long_log_ends_with_the_largest_copies);
  g_test_add_func ("/cli/a-pin-that-leaves-its-gradient-says-so",
                   test_a_pin_that_leaves_its_gradient_says_so);
  g_test_add_func ("/cli/a-search-says-how-well-it-fits", test_a_search_says_how_well_it_fits);
  g_test_add_func ("/cli/copies-are-guarded", test_copies_are_guarded);
  g_test_add_func ("/cli/place-writes-a-copy", test_place_writes_a_copy);
  g_test_add_func ("/cli/observed", test_observed);
  g_test_add_func ("/cli/a-model-at-a-batch", test_a_model_at_a_batch);
  g_test_add_func ("/cli/a-log-alone", test_a_log_alone);
  g_test_add_func ("/cli/control-characters-stay-text", test_control_characters_stay_text);
  g_test_add_func ("/cli/slips-in-a-machine-file-are-named", test_slips_in_a_machine_file_are_named);
  g_test_add_func ("/cli/a-refused-machine-file-names-the-cause",
                   test_a_refused_machine_file_names_the_cause);
  g_test_add_func ("/cli/no-output-destroys-an-input", test_no_output_destroys_an_input);
  g_test_add_func ("/cli/a-model-is-named-for-a-document", test_a_model_is_named_for_a_document);
  return g_test_run ();
}
