/* Runs and discovery in a worker, on the double of CUDA, which crashes or hangs on request. */
#include <signal.h>

#include "core/document/pv-edit.h"
#include "core/worker/pv-worker.h"
#include "tests/kernels/pv-test-relay.h"

#define MISHAP_VARIABLE "PV_DOUBLE_MISHAP"

/* Nothing but this runs the kernel "softmax". */
static PvStudy *
open_doomed (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (CONST ("x", DIM (2), "0, 0", ""), OP ("y", "Softmax", "'x'", "")), NULL);

  return pv_test_feed (study, "x", NULL);
}

/* The ids of this process's children, with a space after each. */
static char *
dup_children (void)
{
  g_autoptr (GDir) threads = g_dir_open ("/proc/self/task", 0, NULL);
  GString *all = g_string_new (NULL);
  const char *thread;

  while ((thread = g_dir_read_name (threads)))
    {
      g_autofree char *path = g_build_filename ("/proc/self/task", thread, "children", NULL);
      g_autofree char *children = NULL;

      if (g_file_get_contents (path, &children, NULL, NULL))
        g_string_append (all, children);
    }
  return g_string_free (all, FALSE);
}

static void
wait_until_childless (void)
{
  for (;;)
    {
      g_autofree char *children = dup_children ();

      if (children[0] == '\0')
        return;
      g_usleep (G_TIME_SPAN_MILLISECOND);
    }
}

static void
test_no_backend_is_loaded_here (void)
{
  g_autoptr (PvStudy) study = open_relay (&(PvOptions){ 0 });
  g_autofree char *maps = NULL;

  pv_assert_contains (study->machine->devices[2].description, "Test double 1, not a GPU");
  assert_run (study, 3, RELAYED);
  maps = pv_test_read_file ("/proc/self/maps");
  g_assert_null (strstr (maps, "libplaceviz-"));
  g_assert_null (strstr (maps, "openblas"));
}

static void
test_the_log_and_the_timeline_arrive (void)
{
  g_autoptr (PvStudy) study = open_relay (&(PvOptions){ 0 });
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (PvRun) run = pv_test_run (study, log);

  pv_assert_contains (log->str, "Copy x:0  CPU:0 -> GPU:0  24 bytes\n");
  pv_assert_contains (log->str, "Copy product:0  GPU:0 -> GPU:1  16 bytes\n");
  g_assert_cmpint (run->timeline->times[pv_test_find (study, "product")].in_step, >, 0);
  g_assert_cmpuint (run->timeline->peaks[2], >, 0);
  g_assert_cmpuint (run->step_ms->len, ==, 1);
}

static void
test_large_tensors_cross_both_ways (void)
{
  PvShape shape = PV_SHAPE (1000, 1000);
  g_autoptr (PvTensor) values = pv_tensor_new_random (PV_DTYPE_FLOAT32, &shape, FALSE, 1);
  g_autoptr (PvStudy) unfed =
      pv_test_open (NODES (SHAPED ("x", "Placeholder", DIM (1000) DIM (1000), ""),
                           OP ("negated", "Neg", "'x'", ""), OP ("y", "Neg", "'negated'", "")),
                    NULL);
  g_autoptr (PvDocument) document = pv_document_copy (unfed->document);
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvRun) run = NULL;
  g_autofree char *maps = NULL;

  pv_document_set_feed (document, "x:0", &(PvFeedSpec){ .kind = PV_FEED_VALUES, .values = values });
  study = pv_study_update (unfed, document);
  run = pv_test_run (study, NULL);
  g_assert_true (g_bytes_equal (((PvTensor *) run->results->pdata[0])->data, values->data));
  maps = pv_test_read_file ("/proc/self/maps");
  pv_assert_contains (maps, "memfd:placeviz");
}

/* Its nodes cross as JSON, since the file does not have them. */
static void
test_an_edited_graph_runs_as_it_is_now (void)
{
  g_autofree char *long_text = g_strnfill (5000, 'a');
  g_autofree char *text = g_strdup_printf (
      NODES (CONST_OF ("s", "STRING", "", "string_val: '%s'", ""), NODE ("n", "StringLength", "'s'", "")),
      long_text);
  g_autoptr (PvStudy) study = pv_test_open (text, NULL);
  g_autoptr (PvStudy) edited = pv_test_edit (
      study, pv_edit_rename (study->document, (PvPin *) pv_test_scopes ("n")->data, "length", NULL));
  g_autoptr (GString) log = g_string_new (NULL);

  pv_run_free (pv_test_run (edited, log));
  pv_assert_contains (log->str, "length:0 = 5000");
}

static void
test_what_stands_in_the_way_names_its_node (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (CONST ("c", "", "1", ""), SHAPED ("x", "Placeholder", DIM (2), ""),
                           OP ("y", "AddV2", "'c', 'x'", "")),
                    NULL);
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  g_assert_cmpint (pv_problems_get (run->problems, 0)->kind, ==, PV_PROBLEM_NOT_FED);
  g_assert_cmpuint (pv_problems_get (run->problems, 0)->node, ==, pv_test_find (study, "x"));
}

typedef struct
{
  const char *mishap;
  const char *message;
} Mishap;

static const Mishap mishaps[] = {
  { .mishap = "crash@softmax", .message = "The run has failed: its process crashed (Segmentation fault)" },
  { .mishap = "kill@softmax", .message = "most likely because the computer ran out of memory" },
  { .mishap = "loss@softmax", .message = "y (Softmax) on GPU:0: the card is lost: an illegal address" },
  { .mishap = "hang@softmax", .message = "a driver seems to hang, since nothing has happened for 3 seconds" },
};

static void
test_a_mishap_ends_only_its_run (gconstpointer data)
{
  const Mishap *one = data;
  g_autoptr (PvStudy) doomed = NULL;
  g_autoptr (PvStudy) relay = NULL;

  IN_OWN_PROCESS ();
  doomed = open_doomed ();
  relay = open_relay (&(PvOptions){ 0 });
  g_setenv (MISHAP_VARIABLE, one->mishap, TRUE);
  if (g_str_has_prefix (one->mishap, "hang"))
    g_setenv (PV_DRIVER_TIMEOUT_VARIABLE, "3", TRUE);
  assert_run (doomed, 1, one->message);

  g_unsetenv (PV_DRIVER_TIMEOUT_VARIABLE);
  assert_run (relay, 1, RELAYED);
}

static void
cancel_cb (PvProgressSink *progress, gpointer unused)
{
  g_cancellable_cancel (progress->cancellable);
}

static void
test_stop_ends_a_hung_driver (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvRun) run = NULL;

  IN_OWN_PROCESS ();
  study = open_doomed ();
  g_setenv (MISHAP_VARIABLE, "hang@softmax", TRUE);
  run = pv_run (study, &(PvRunOptions){ .n_steps = 1 },
                &(PvProgressSink){ .cancellable = cancellable, .reported = cancel_cb });
  g_assert_cmpstr (pv_problems_get (run->problems, 0)->message, ==, "The run was stopped.");
  wait_until_childless ();
}

static void
test_a_worker_serves_again_unless_it_has_died (void)
{
  g_autoptr (PvStudy) study = NULL;
  g_autofree char *first = NULL;
  g_autofree char *second = NULL;

  IN_OWN_PROCESS ();
  study = open_relay (&(PvOptions){ 0 });
  wait_until_childless ();
  assert_run (study, 1, RELAYED);
  first = dup_children ();
  assert_run (study, 1, RELAYED);
  second = dup_children ();
  g_assert_cmpstr (first, ==, second);

  g_assert_cmpint (g_ascii_strtoll (first, NULL, 10), >, 0);
  g_assert_no_errno (kill ((pid_t) g_ascii_strtoll (first, NULL, 10), SIGKILL));
  wait_until_childless ();
  assert_run (study, 1, RELAYED);
}

static const Mishap mishaps_in_discovery[] = {
  { .mishap = "crash@discovery", .message = "The search for its devices has failed: its process crashed" },
  { .mishap = "hang@discovery", .message = "a driver seems to hang" },
};

static void
test_a_mishap_in_discovery_costs_only_its_backend (gconstpointer data)
{
  const Mishap *one = data;
  g_autoptr (PvStudy) study = NULL;

  IN_OWN_PROCESS ();
  g_setenv (MISHAP_VARIABLE, one->mishap, TRUE);
  if (g_str_has_prefix (one->mishap, "hang"))
    g_setenv (PV_DRIVER_TIMEOUT_VARIABLE, "1", TRUE);
  pv_assert_contains (find_missing_backend ("cuda"), one->message);
  study = open_relay (&(PvOptions){ 0 });
  assert_run (study, 1, RELAYED);
}

static void
add_mishaps (const char *prefix, const Mishap *all, guint n_mishaps, GTestDataFunc test)
{
  for (guint i = 0; i < n_mishaps; i++)
    {
      g_autofree char *path = g_strconcat (prefix, all[i].mishap, NULL);

      g_test_add_data_func (path, &all[i], test);
    }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  pv_use_workers ();
  g_test_add_func ("/worker/no-backend-is-loaded-here", test_no_backend_is_loaded_here);
  g_test_add_func ("/worker/the-log-and-the-timeline-arrive", test_the_log_and_the_timeline_arrive);
  g_test_add_func ("/worker/large-tensors-cross-both-ways", test_large_tensors_cross_both_ways);
  g_test_add_func ("/worker/an-edited-graph-runs-as-it-is-now", test_an_edited_graph_runs_as_it_is_now);
  g_test_add_func ("/worker/what-stands-in-the-way-names-its-node",
                   test_what_stands_in_the_way_names_its_node);
  g_test_add_func ("/worker/stop-ends-a-hung-driver", test_stop_ends_a_hung_driver);
  g_test_add_func ("/worker/a-worker-serves-again-unless-it-has-died",
                   test_a_worker_serves_again_unless_it_has_died);
  add_mishaps ("/worker/a-mishap-ends-only-its-run/", mishaps, G_N_ELEMENTS (mishaps),
               test_a_mishap_ends_only_its_run);
  add_mishaps ("/worker/a-mishap-in-discovery-costs-only-its-backend/", mishaps_in_discovery,
               G_N_ELEMENTS (mishaps_in_discovery), test_a_mishap_in_discovery_costs_only_its_backend);
  return g_test_run ();
}
