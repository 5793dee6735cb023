/* The CUDA plug-in's host code, on the double. None of this is a run on a GPU. */
#include "core/run/pv-copy-route.h"
#include "core/run/pv-fast-paths.h"
#include "tests/kernels/cuda-double/pv-double.h"
#include "tests/kernels/pv-test-relay.h"

static void
assert_all_is_released (void)
{
  g_assert_cmpuint (pv_double.allocated[0] + pv_double.allocated[1], ==, 0);
  g_assert_cmpuint (pv_double.n_handles, ==, 0);
}

static void
test_cards_are_the_gpus (void)
{
  g_autoptr (PvStudy) study = open_relay (&(PvOptions){ 0 });
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  g_assert_cmpstr (study->machine->devices[2].backend, ==, "cuda:1");
  pv_assert_contains (study->machine->devices[2].description, "Test double 1, not a GPU");
  g_assert_false (pv_run_is_emulated (run));
  g_assert_cmpint (run->timeline->times[pv_test_find (study, "product")].in_step, >, 0);
}

static void
test_steps_copy_through_pinned_memory_and_allocate_nothing (void)
{
  g_autoptr (PvStudy) study = open_relay (&(PvOptions){ 0 });
  PvDouble before = pv_double;
  PvDouble after_one;

  assert_run (study, 1, RELAYED);
  after_one = pv_double;
  assert_run (study, 5, RELAYED);
  g_assert_cmpuint (pv_double.n_pageable_copies - after_one.n_pageable_copies, ==,
                    after_one.n_pageable_copies - before.n_pageable_copies);
  g_assert_cmpuint (pv_double.n_allocations - after_one.n_allocations, ==,
                    after_one.n_allocations - before.n_allocations);
  g_assert_cmpuint (pv_double.n_peer_copies - after_one.n_peer_copies, ==, 1 + 5); /* the first is a trial */
  assert_all_is_released ();
}

static void
test_released_memory_is_used_again (void)
{
  g_autoptr (GString) text = g_string_new (CONST ("y0", DIM (1000), "1", ""));
  g_autoptr (PvStudy) study = NULL;
  guint before = pv_double.n_allocations;

  for (guint i = 1; i <= 50; i++)
    g_string_append_printf (text, OP ("y%u", "Neg", "'y%u'", ""), i, i - 1);
  study = pv_test_open (text->str, NULL);
  assert_run (study, 1, "[1, 1, 1");
  g_assert_cmpuint (pv_double.n_allocations - before, ==, 3);
}

static void
test_a_full_card_names_the_node (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (CONST ("one", "", "1", ""), INTS ("dims", DIM (2), "20000"), INTS ("axes", DIM (2), "0, 1"),
             OP ("huge", "Fill", "'dims', 'one'", ""), OP ("y", "Sum", "'huge', 'axes'", "")),
      NULL);

  assert_run (study, 1, "huge (Fill) on GPU:0: out of memory for 1.6");
  assert_all_is_released ();
}

/* Fails each call of a run in turn. */
static void
test_every_status_is_checked (gconstpointer graph)
{
  g_autoptr (PvStudy) unfed = pv_test_open (graph, NULL);
  g_autoptr (PvStudy) study = pv_test_feed (unfed, "x", NULL);
  guint n_calls;

  assert_run (study, N_STEPS_TO_REPLAY, RELAYED);
  pv_double.n_calls = 0;
  assert_run (study, N_STEPS_TO_REPLAY, RELAYED);
  n_calls = pv_double.n_calls;
  g_assert_cmpuint (n_calls, >, 50);

  pv_double.failure = cudaErrorUnknown;
  for (pv_double.failing_call = 1; pv_double.failing_call <= n_calls; pv_double.failing_call++)
    {
      pv_double.n_calls = 0;
      assert_run (study, N_STEPS_TO_REPLAY, "an injected failure");
      assert_all_is_released ();
    }
  pv_double.failing_call = 0;
}

static void
test_a_lost_card_stays_lost (void)
{
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvStudy) on_cpu = NULL;

  IN_OWN_PROCESS ();
  study = open_relay (&(PvOptions){ 0 });
  on_cpu = open_relay (&(PvOptions){ .machine = (char *) "CPU:0" });
  pv_double.failing_call = pv_double.n_calls + 40;
  pv_double.failure = cudaErrorIllegalAddress;
  assert_run (study, 2, "the card is lost: an illegal address. Your work is unharmed");
  assert_run (study, 1, "the card is lost");
  assert_run (on_cpu, 1, RELAYED);
}

static void
test_a_hidden_card_gets_no_context (void)
{
  g_autoptr (PvStudy) study = NULL;

  IN_OWN_PROCESS ();
  study = open_relay (&(PvOptions){ .visible = (char **) (const char *[]){ "GPU=1", NULL } });
  g_assert_false (pv_double.has_context[1]);
  assert_run (study, 2, RELAYED);
  g_assert_true (pv_double.has_context[1] && !pv_double.has_context[0]);
}

static void
test_both_renumberings_apply_in_order (void)
{
  g_autoptr (PvStudy) study = NULL;
  g_autofree char *renumbering = NULL;

  IN_OWN_PROCESS ();
  g_setenv ("CUDA_VISIBLE_DEVICES", "1,0", TRUE);
  study = open_relay (&(PvOptions){ .visible = (char **) (const char *[]){ "GPU=1", NULL } });
  renumbering = pv_device_dup_renumbering (&study->machine->devices[1]);
  pv_assert_contains (study->machine->devices[1].description,
                      "Test double 0, not a GPU (CUDA_VISIBLE_DEVICES makes card 0 cuda:1)");
  g_assert_cmpstr (renumbering, ==, "GPU:0 is physical GPU 1");
  assert_run (study, 1, RELAYED);
  g_assert_true (pv_double.has_context[0] && !pv_double.has_context[1]);
}

static void
test_hiding_every_card_plans_none (void)
{
  g_autoptr (PvStudy) study = NULL;

  IN_OWN_PROCESS ();
  g_setenv ("CUDA_VISIBLE_DEVICES", "-1", TRUE);
  study = pv_test_open (CONST ("x", "", "1", ""), NULL);
  g_assert_cmpuint (study->machine->n_devices, ==, 1);
  pv_assert_contains (find_missing_backend ("cuda"), "CUDA_VISIBLE_DEVICES is '-1'");
}

static void
test_no_driver_says_what_to_install (void)
{
  g_autoptr (GError) error = NULL;

  IN_OWN_PROCESS ();
  pv_double.failing_call = 1;
  pv_double.failure = cudaErrorInsufficientDriver;
  g_assert_null (
      pv_test_try_open (RELAY, -1, &(PvOptions){ .machine = (char *) "CPU:0,GPU:0=cuda:0" }, &error));
  pv_assert_contains (error->message, "There is no NVIDIA driver. With an NVIDIA card, install");
}

static void
test_an_old_card_is_refused_by_name (void)
{
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (GError) error = NULL;

  IN_OWN_PROCESS ();
  g_setenv ("PV_DOUBLE_OLD_CARD", "0", TRUE);
  study = open_relay (&(PvOptions){ 0 });
  g_assert_cmpstr (study->machine->devices[1].backend, ==, "cuda:1");
  assert_run (study, 1, RELAYED);
  g_assert_false (pv_double.has_context[0]);

  g_assert_null (
      pv_test_try_open (RELAY, -1, &(PvOptions){ .machine = (char *) "CPU:0,GPU:0=cuda:0" }, &error));
  pv_assert_contains (
      error->message,
      "Test double 0, not a GPU is too old: it has compute capability 6.1, and this build needs 7.5");
}

static void
test_a_fatal_error_loses_the_card (gconstpointer status)
{
  g_autoptr (PvStudy) study = NULL;

  IN_OWN_PROCESS ();
  study = open_relay (&(PvOptions){ 0 });
  pv_double.failing_call = pv_double.n_calls + 1;
  pv_double.failure = (cudaError_t) GPOINTER_TO_INT (status);
  assert_run (study, 1, "the card is lost");
}

static void
test_waits_do_not_spin (void)
{
  g_autoptr (PvStudy) study = open_relay (&(PvOptions){ 0 });

  assert_run (study, 1, RELAYED);
  g_assert_true (pv_double.yields[0] && pv_double.yields[1]);
}

static void
test_cards_are_connected_before_any_work (void)
{
  g_autoptr (PvStudy) study = NULL;

  IN_OWN_PROCESS ();
  study = open_relay (&(PvOptions){ 0 });
  assert_run (study, 1, RELAYED);
  g_assert_cmpuint (pv_double.n_launches, >, 0);
  g_assert_cmpuint (pv_double.n_launches_before_peer_access, ==, 0);
}

static void
test_a_run_goes_round_damaging_peers (void)
{
  g_autoptr (PvStudy) study = NULL;

  IN_OWN_PROCESS ();
  g_setenv ("PV_DOUBLE_PEERS", "damaging", TRUE);
  study = open_relay (&(PvOptions){ 0 });
  assert_run (study, 3, RELAYED);
  g_assert_cmpuint (pv_double.n_peer_copies, ==, 1);
  assert_all_is_released ();
}

static PvCopyRoute
find_route (const char *peers)
{
  PvOpenDevice sender, receiver;
  PvCopyRoute route;

  g_setenv ("PV_DOUBLE_PEERS", peers, TRUE);
  g_assert_true (pv_hardware_open ("cuda:0", &sender, NULL));
  g_assert_true (pv_hardware_open ("cuda:1", &receiver, NULL));
  g_assert_true (pv_copy_route_find (&sender, &receiver, &route, NULL));
  g_assert_true (pv_copy_route_check (route, &sender, &receiver, NULL));
  g_assert_cmpint (pv_copy_route_check (PV_COPY_ROUTE_DIRECT, &sender, &receiver, NULL), ==,
                   route != PV_COPY_ROUTE_DETOUR);
  sender.backend->close (sender.context);
  receiver.backend->close (receiver.context);
  return route;
}

static void
test_each_kind_of_pair_has_its_route (void)
{
  IN_OWN_PROCESS ();
  g_assert_cmpint (find_route ("apart"), ==, PV_COPY_ROUTE_DRIVER);
  g_assert_cmpint (find_route (""), ==, PV_COPY_ROUTE_DIRECT);
  g_assert_cmpint (find_route ("damaging"), ==, PV_COPY_ROUTE_DETOUR);
  assert_all_is_released ();
}

static void
test_selftest_tells_the_route_of_every_pair (void)
{
  g_autofree char *printed = NULL;
  g_autofree char *links = NULL;
  g_autoptr (json_t) report = NULL;

  IN_OWN_PROCESS ();
  g_setenv ("PV_DOUBLE_PEERS", "damaging", TRUE);
  g_setenv (PV_NO_FAST_PATHS_VARIABLE, "all", TRUE);
  printed = run_selftest ("--json", 0);
  report = json_loads (printed, 0, NULL);
  links = json_dumps (json_object_get (report, "links"), JSON_COMPACT);
  g_assert_cmpstr (g_strdelimit (links, "\"", '\''), ==,
                   "[{'from':'cpu','to':'cuda:0','route':'direct','passed':true},"
                   "{'from':'cpu','to':'cuda:1','route':'direct','passed':true},"
                   "{'from':'cuda:0','to':'cpu','route':'direct','passed':true},"
                   "{'from':'cuda:0','to':'cuda:1','route':'detour','passed':true},"
                   "{'from':'cuda:1','to':'cpu','route':'direct','passed':true},"
                   "{'from':'cuda:1','to':'cuda:0','route':'detour','passed':true}]");
}

static void
test_it_catches_a_missing_barrier (void)
{
  g_autofree char *message = NULL;

  pv_double.drops_barriers = TRUE;
  message = check_case ("cuda:0", "float32/softmax/1001");
  pv_double.drops_barriers = FALSE;
  pv_assert_contains (message, "but should be");
}

static void
test_it_catches_a_swapped_leading_dimension (void)
{
  g_autofree char *message = NULL;

  pv_double.swaps_leading_dimensions = TRUE;
  message = check_case ("cuda:0", "float32/gemm/plain-nn");
  pv_double.swaps_leading_dimensions = FALSE;
  pv_assert_contains (message, "cuBLAS failed: an invalid value");
}

static void
test_it_catches_a_missing_wait (void)
{
  g_autofree char *message = NULL;

  pv_double.drops_waits = TRUE;
  message = check_case ("cuda:0", "float32/copy/whole");
  pv_double.drops_waits = FALSE;
  pv_assert_contains (message, "nan, but should be");
}

static void
test_the_host_cannot_touch_a_card (void)
{
  if (g_test_subprocess ())
    {
      char *block;

      if (cudaMalloc ((void **) &block, 1) == cudaSuccess)
        *(volatile char *) block = 1;
      return;
    }
  g_test_trap_subprocess (NULL, 0, 0);
  g_test_trap_assert_failed ();
}

int
main (int argc, char **argv)
{
  /* The fatal errors that only newer toolkits have names for. */
  static const int fatal_errors[] = { 226, 721, 810, 911 };

  pv_test_init (&argc, &argv);
  g_test_add_func ("/cuda-double/cards-are-the-gpus", test_cards_are_the_gpus);
  g_test_add_func ("/cuda-double/steps-copy-through-pinned-memory-and-allocate-nothing",
                   test_steps_copy_through_pinned_memory_and_allocate_nothing);
  g_test_add_func ("/cuda-double/released-memory-is-used-again", test_released_memory_is_used_again);
  g_test_add_func ("/cuda-double/a-full-card-names-the-node", test_a_full_card_names_the_node);
  g_test_add_data_func ("/cuda-double/every-status-is-checked/relay", RELAY, test_every_status_is_checked);
  g_test_add_data_func ("/cuda-double/every-status-is-checked/layer", DENSE_LAYER,
                        test_every_status_is_checked);
  g_test_add_func ("/cuda-double/a-lost-card-stays-lost", test_a_lost_card_stays_lost);
  g_test_add_func ("/cuda-double/a-hidden-card-gets-no-context", test_a_hidden_card_gets_no_context);
  g_test_add_func ("/cuda-double/both-renumberings-apply-in-order", test_both_renumberings_apply_in_order);
  g_test_add_func ("/cuda-double/hiding-every-card-plans-none", test_hiding_every_card_plans_none);
  g_test_add_func ("/cuda-double/no-driver-says-what-to-install", test_no_driver_says_what_to_install);
  g_test_add_func ("/cuda-double/an-old-card-is-refused-by-name", test_an_old_card_is_refused_by_name);
  g_test_add_func ("/cuda-double/waits-do-not-spin", test_waits_do_not_spin);
  g_test_add_func ("/cuda-double/cards-are-connected-before-any-work",
                   test_cards_are_connected_before_any_work);
  g_test_add_func ("/cuda-double/a-run-goes-round-damaging-peers", test_a_run_goes_round_damaging_peers);
  g_test_add_func ("/cuda-double/each-kind-of-pair-has-its-route", test_each_kind_of_pair_has_its_route);
  g_test_add_func ("/cuda-double/selftest-tells-the-route-of-every-pair",
                   test_selftest_tells_the_route_of_every_pair);
  for (guint i = 0; i < G_N_ELEMENTS (fatal_errors); i++)
    {
      g_autofree char *path =
          g_strdup_printf ("/cuda-double/a-fatal-error-loses-the-card/%d", fatal_errors[i]);

      g_test_add_data_func (path, GINT_TO_POINTER (fatal_errors[i]), test_a_fatal_error_loses_the_card);
    }
  g_test_add_func ("/cuda-double/it-catches-a-swapped-leading-dimension",
                   test_it_catches_a_swapped_leading_dimension);
  g_test_add_func ("/cuda-double/it-catches-a-missing-barrier", test_it_catches_a_missing_barrier);
  g_test_add_func ("/cuda-double/it-catches-a-missing-wait", test_it_catches_a_missing_wait);
  g_test_add_func ("/cuda-double/the-host-cannot-touch-a-card", test_the_host_cannot_touch_a_card);
  return g_test_run ();
}
