#include "core/study/pv-assign.h"
#include "tests/pv-test.h"

#define ON(name, device) NODE (name, "NoOp", "", DEVICE (device))
#define LAYERS ON ("a/x", "") ON ("a/b/y", "") ON ("ab", "") ON ("a", "")

static void
assert_labels (const PvStudy *study, const char *expected)
{
  g_autofree char *labels = pv_machine_dup_labels (study->machine);

  g_assert_cmpstr (labels, ==, expected);
}

static void
test_auto_plans_what_the_graph_names (void)
{
  g_autoptr (PvStudy) study = pv_test_open (ON ("a", "/job:ps") ON ("b", "/job:ps/task:1")
                                                ON ("c", "/job:w/gpu:1") ON ("d", "/device:gpu:0"),
                                            NULL);

  assert_labels (study, "localhost CPU:0, GPU:0, ps CPU:0, w CPU:0 and GPU:1");
}

static void
test_labels_are_the_shortest_unique (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      LAYERS, "/job:worker/cpu:0, /job:worker/gpu:0, /job:ps/task:0/cpu:0, /job:ps/task:1/cpu:0");

  assert_labels (study, "worker CPU:0, GPU:0, ps0 CPU:0 and ps1 CPU:0");
}

static void
test_list_binds_real_devices (void)
{
  g_autoptr (PvStudy) study = pv_test_open (LAYERS, "cpu:0,CPU:1,GPU:0=cpu");

  g_assert_cmpstr (study->machine->devices[0].backend, ==, "cpu");
  g_assert_cmpstr (study->machine->devices[1].backend, ==, "planned");
  g_assert_cmpstr (study->machine->devices[2].backend, ==, "cpu");
}

static void
test_bad_lists (void)
{
  static const char *const cases[][2] = { { "CPU:0,cpu:0", "twice" },
                                          { "GPU", "does not name one device" },
                                          { "GPU:0=abacus:0", "no backend 'abacus:0'" },
                                          { "", "not 0" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (pv_test_try_open (LAYERS, -1, &(PvOptions){ .machine = (char *) cases[i][0] }, &error));
      pv_assert_contains (error->message, cases[i][1]);
    }
}

static void
test_pins_cover_whole_scopes_and_later_wins (void)
{
  const char *pins[] = { "a/b=GPU:1", "a/=cpu:0", "a/x=", NULL };
  g_autoptr (PvStudy) study = pv_test_try_open (LAYERS, -1, &(PvOptions){ .pins = (char **) pins }, NULL);

  g_assert_cmpstr (pv_test_device (study, "a"), ==, "CPU:0");
  g_assert_cmpstr (pv_test_device (study, "a/b/y"), ==, "CPU:0");
  g_assert_cmpstr (pv_test_device (study, "a/x"), ==, "GPU:0");
  g_assert_cmpstr (pv_test_device (study, "ab"), ==, "GPU:0");
}

static void
assign (PvStudy **study, const char *scope, gboolean node_only, int device)
{
  g_autoptr (PvStudy) before = *study;
  g_autoptr (GArray) scopes = pv_scopes_new (scope, node_only);
  *study = pv_test_edit (
      before,
      pv_assign (before, scopes,
                 device < 0 ? "" : pv_assign_get_spec (before, scopes, &before->machine->devices[device])));
  g_assert_true ((*study)->typing == before->typing && (*study)->shapes == before->shapes);
}

static void
test_assigning_a_group_drops_the_pins_beneath (void)
{
  g_autoptr (PvStudy) study = pv_test_open (LAYERS, "CPU:0,GPU:0,GPU:1");

  assign (&study, "a/b", FALSE, 2);
  assign (&study, "a", TRUE, 0);
  g_assert_cmpstr (pv_test_device (study, "a/x"), ==, "GPU:0");
  g_assert_cmpstr (pv_test_device (study, "a/b/y"), ==, "GPU:1");

  assign (&study, "a", FALSE, 0);
  g_assert_cmpuint (pv_pins_get_n_pins (study->document->pins), ==, 1);
  assign (&study, "a/b", FALSE, -1);
  g_assert_cmpstr (pv_test_device (study, "a/b/y"), ==, "GPU:0");
  assign (&study, "a", FALSE, -1);
  g_assert_cmpuint (pv_pins_get_n_pins (study->document->pins), ==, 0);
}

static void
test_assigning_overrides_a_missing_job (void)
{
  g_autoptr (PvStudy) study = pv_test_open (ON ("a", "/job:ps"), "CPU:0,GPU:0");

  assign (&study, "a", FALSE, 0);
  g_assert_cmpstr (pv_test_device (study, "a"), ==, "CPU:0");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/machine/auto-plans-what-the-graph-names", test_auto_plans_what_the_graph_names);
  g_test_add_func ("/machine/labels-are-the-shortest-unique", test_labels_are_the_shortest_unique);
  g_test_add_func ("/machine/list-binds-real-devices", test_list_binds_real_devices);
  g_test_add_func ("/machine/bad-lists", test_bad_lists);
  g_test_add_func ("/pins/cover-whole-scopes-and-later-wins", test_pins_cover_whole_scopes_and_later_wins);
  g_test_add_func ("/pins/assigning-a-group-drops-the-pins-beneath",
                   test_assigning_a_group_drops_the_pins_beneath);
  g_test_add_func ("/pins/assigning-overrides-a-missing-job", test_assigning_overrides_a_missing_job);
  return g_test_run ();
}
