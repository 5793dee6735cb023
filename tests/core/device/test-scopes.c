/* Visibility, parameter servers, and what a right-click or a remedy does to the pins. */
#include "core/device/pv-machine-edit.h"
#include "core/formats/pv-machine-json.h"
#include "core/report/pv-scope-facts.h"
#include "core/study/pv-assign.h"
#include "core/study/pv-presets.h"
#include "core/study/pv-remedy.h"
#include "tests/pv-test.h"

#define ON(name, device) NODE (name, "NoOp", "", DEVICE (device))
#define VARIABLE(name, rest) SHAPED (name, "VarHandleOp", DIM (5), rest)
#define CLUSTER "/job:worker/cpu:0,/job:worker/gpu:0,/job:ps/cpu:0"

static const char *
get_request (const PvStudy *study, const char *node)
{
  return study->placement->requests[pv_test_find (study, node)];
}

static PvStudy *
open_visible (const char *list, GError **error)
{
  const char *visible[] = { list, NULL };

  return pv_test_try_open (
      ON ("a", "/gpu:2"), -1,
      &(PvOptions){ .machine = (char *) "CPU:0,GPU:0,GPU:1,GPU:2", .visible = (char **) visible }, error);
}

static void
assert_visible (const PvMachine *machine, const char *expected)
{
  g_autoptr (GArray) indices = pv_machine_dup_visible (machine, "GPU");
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < indices->len; i++)
    g_string_append_printf (text, "%d", g_array_index (indices, gint32, i));
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_visible_renumbers (void)
{
  g_autoptr (PvStudy) study = open_visible ("gpu=2, 0", NULL);
  g_autoptr (PvStudy) none = open_visible ("GPU=", NULL);
  g_autofree char *renumbering = pv_device_dup_renumbering (&study->machine->devices[1]);

  g_assert_cmpstr (renumbering, ==, "GPU:0 is physical GPU 2");
  g_assert_cmpstr (pv_test_device (study, "a"), ==, "GPU:0");
  g_assert_cmpuint (none->machine->n_devices, ==, 1);
}

static void
test_bad_visible_lists (void)
{
  static const char *const cases[][2] = { { "GPU=1,1", "listed twice" },
                                          { "GPU=3", "no GPU 3" },
                                          { "GPU=-1", "not the index" },
                                          { "GPU", "TYPE=LIST" },
                                          { "GUP=", "no device of type" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (open_visible (cases[i][0], &error));
      pv_assert_contains (error->message, cases[i][1]);
    }
}

static void
test_editing_keeps_the_order_and_files_keep_it_all (void)
{
  g_autoptr (PvStudy) study = open_visible ("GPU=2,0", NULL);
  g_autoptr (PvMachine) added =
      pv_machine_add_gpu (study->machine, &study->machine->unmasked->devices[0], NULL);
  g_autoptr (PvMachine) moved = pv_machine_move (added, &added->unmasked->devices[4], TRUE, NULL);
  g_autoptr (PvMachine) removed = pv_machine_remove (moved, &moved->unmasked->devices[3], NULL);
  g_autoptr (PvMachine) with_task = pv_machine_add_task (removed, "ps", NULL);
  g_autoptr (PvStudy) reread = NULL;

  assert_visible (added, "203");
  assert_visible (moved, "230");
  g_assert_true (pv_machine_write (pv_test_temporary_path ("m.JSON"), with_task, NULL));
  reread = pv_test_open (ON ("a", "/job:ps"), pv_test_temporary_path ("m.JSON"));
  assert_visible (reread->machine, "30");
  g_assert_cmpstr (pv_test_device (reread, "a"), ==, "ps CPU:0");
}

/* tests/peers/check_ps_tasks.py compares many more with replica_device_setter itself. */
static void
test_ps_tasks_take_turns (void)
{
  g_autoptr (PvStudy) study =
      pv_test_try_open (VARIABLE ("a", "") VARIABLE ("other", DEVICE ("/job:chief"))
                            VARIABLE ("slot", COLOCATED ("a")) VARIABLE ("b", DEVICE ("/gpu:0"))
                                VARIABLE ("c", DEVICE ("/task:0")) VARIABLE ("d", "") ON ("n", "/gpu:0"),
                        -1, &(PvOptions){ .settings[PV_TF_PS_TASKS].text = (char *) "3" }, NULL);

  g_assert_cmpstr (get_request (study, "a"), ==, "/job:ps/task:0");
  g_assert_cmpstr (get_request (study, "other"), ==, "/job:chief");
  g_assert_cmpstr (get_request (study, "slot"), ==, "/job:ps/task:0");
  g_assert_cmpstr (get_request (study, "b"), ==, "/job:ps/task:2/device:GPU:0");
  g_assert_cmpstr (get_request (study, "d"), ==, "/job:ps/task:1");
  g_assert_cmpstr (get_request (study, "n"), ==, "/job:worker/device:GPU:0");
  g_assert_cmpuint (study->placement->errors->len, ==, 0);
}

static void
test_gradients_go_along (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (ON ("net/l1/x", "") ON ("net/l10/x", "") ON ("gradients/net/l1/x_grad/a", "")
                        ON ("gradients/net/l10/x_grad/a", "") ON ("train/gradients_1/net/l1/x_grad/a", ""),
                    NULL);
  g_autoptr (PvStudy) layer = pv_test_edit (
      study, pv_assign_move (study, pv_test_scopes ("net/l1"), "/device:CPU:0", PV_MOVE_WHOLE_LAYERS));
  g_autoptr (PvStudy) node = pv_test_edit (
      study, pv_assign_move (study, pv_test_scopes ("net/l10/x"), "/device:CPU:0", PV_MOVE_WHOLE_LAYERS));
  g_autoptr (PvStudy) alone =
      pv_test_edit (study, pv_assign_move (study, pv_test_scopes ("net/l1"), "/device:CPU:0", 0));

  g_assert_cmpuint (pv_pins_get_n_pins (layer->document->pins), ==, 3);
  g_assert_cmpstr (pv_test_device (layer, "train/gradients_1/net/l1/x_grad/a"), ==, "CPU:0");
  g_assert_cmpstr (pv_test_device (layer, "gradients/net/l10/x_grad/a"), ==, "GPU:0");
  g_assert_cmpstr (pv_test_device (node, "gradients/net/l10/x_grad/a"), ==, "CPU:0");
  g_assert_cmpuint (pv_pins_get_n_pins (alone->document->pins), ==, 1);
}

static void
test_variables_stay_on_their_servers (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (VARIABLE ("l/w", DEVICE ("/job:ps"))
                        NODE ("l/read", "ReadVariableOp", "'l/w'", TYPE ("dtype", "FLOAT") DEVICE ("/job:ps"))
                            OP ("l/y", "Relu", "'l/read'", ""),
                    CLUSTER);
  const char *spec = study->machine->devices[0].full_name;
  g_autoptr (PvStudy) kept = pv_test_edit (study, pv_assign_move (study, pv_test_scopes ("l"), spec, 0));
  g_autoptr (PvStudy) moved =
      pv_test_edit (study, pv_assign_move (study, pv_test_scopes ("l"), spec, PV_MOVE_VARIABLES));
  g_autoptr (PvStudy) chosen = pv_test_edit (study, pv_assign_move (study, pv_test_scopes ("l/w"), spec, 0));
  g_autofree guint8 *is_covered = g_new (guint8, kept->graph->n_nodes);
  g_autoptr (PvScopeFacts) facts = NULL;

  for (guint node = 0; node < kept->graph->n_nodes; node++)
    is_covered[node] = g_str_has_prefix (kept->graph->nodes[node]->name, "l/") != FALSE;
  facts = pv_scope_facts_new (kept, pv_study_get_prediction (kept), is_covered, FALSE);

  g_assert_cmpstr (pv_test_device (kept, "l/w"), ==, "ps CPU:0");
  g_assert_cmpstr (pv_test_device (kept, "l/y"), ==, "worker CPU:0");
  g_assert_cmpstr (pv_test_device (moved, "l/w"), ==, "worker CPU:0");
  g_assert_cmpstr (pv_test_device (chosen, "l/w"), ==, "worker CPU:0");
  g_assert_cmpint (facts->variables.bytes, ==, 20);
  g_assert_cmpuint (facts->copies_inside.count, ==, 1);
}

static void
test_replace_and_clear (void)
{
  const char *pins[] = { "c=GPU:1", "d=GPU:1", NULL };
  g_autoptr (PvStudy) study =
      pv_test_try_open (ON ("a", "/gpu:1") ON ("b", "/gpu:0") ON ("c", "") ON ("d", "/job:w"), -1,
                        &(PvOptions){ .pins = (char **) pins }, NULL);
  g_autoptr (PvStudy) replaced =
      pv_test_edit (study, pv_assign_replace (study, "/device:GPU:1", "/device:CPU:0"));
  g_autoptr (PvStudy) cleared = pv_test_edit (study, pv_assign_clear_all (study));

  g_assert_cmpstr (get_request (replaced, "a"), ==, "/device:CPU:0");
  g_assert_cmpstr (get_request (replaced, "b"), ==, "/gpu:0");
  g_assert_cmpstr (get_request (replaced, "c"), ==, "/device:CPU:0");
  g_assert_cmpstr (get_request (replaced, "d"), ==, "/job:w/device:GPU:1");
  g_assert_cmpstr (pv_assign_get_common_request (cleared, pv_test_scopes ("")), ==, "");
}

static void
test_each_remedy_mends_its_problem (void)
{
  static const struct
  {
    const char *graph;
    guint remedies;
  } cases[] = {
    { ON ("a", "/gpu:3"), 1 << PV_REMEDY_UNPIN | 1 << PV_REMEDY_ALLOW_SOFT | 1 << PV_REMEDY_ADD_DEVICE },
    { ON ("a", "/job:ps/task:1"), 1 << PV_REMEDY_UNPIN | 1 << PV_REMEDY_ADD_DEVICE },
    { ON ("a", "GPU:0"), 1 << PV_REMEDY_UNPIN },
    { ON ("a", "/gpu:0") NODE ("b", "NoOp", "", DEVICE ("/cpu:0") COLOCATED ("a")),
      1 << PV_REMEDY_UNPIN | 1 << PV_REMEDY_ALLOW_SOFT },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    for (PvRemedy remedy = 0; remedy < PV_N_REMEDIES; remedy++)
      {
        g_autoptr (PvStudy) study =
            pv_test_try_open (cases[i].graph, -1,
                              &(PvOptions){ .machine = (char *) "CPU:0,GPU:0",
                                            .settings[PV_TF_SOFT_PLACEMENT].is_flipped = TRUE },
                              NULL);
        const PvProblem *problem = pv_problems_get (study->placement->errors, 0);
        gboolean applies = pv_remedy_applies (remedy, study, problem);
        g_autoptr (PvStudy) mended =
            applies ? pv_test_edit (study, pv_remedy_apply (remedy, study, problem, NULL)) : NULL;

        g_assert_cmpint (applies, ==, cases[i].remedies >> remedy & 1);
        g_assert_true (!mended || mended->placement->errors->len == 0);
      }
}

static void
test_presets (void)
{
  static const guint n_devices[] = { 1, 1, 2, 3, 5, 9, 4, 2 };
  g_autoptr (PvStudy) study = pv_test_open (VARIABLE ("v", ""), NULL);

  for (guint i = 0; pv_preset_get_label (i); i++)
    {
      g_autoptr (PvStudy) changed = pv_test_edit (study, pv_preset_apply (i, study, NULL));

      g_assert_cmpuint (changed->machine->n_devices, ==, n_devices[i]);
      g_assert_cmpuint (changed->placement->errors->len, ==, 0);
    }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/visible/renumbers", test_visible_renumbers);
  g_test_add_func ("/visible/bad-lists", test_bad_visible_lists);
  g_test_add_func ("/visible/editing-keeps-the-order-and-files-keep-it-all",
                   test_editing_keeps_the_order_and_files_keep_it_all);
  g_test_add_func ("/scopes/ps-tasks-take-turns", test_ps_tasks_take_turns);
  g_test_add_func ("/scopes/gradients-go-along", test_gradients_go_along);
  g_test_add_func ("/scopes/variables-stay-on-their-servers", test_variables_stay_on_their_servers);
  g_test_add_func ("/scopes/replace-and-clear", test_replace_and_clear);
  g_test_add_func ("/scopes/each-remedy-mends-its-problem", test_each_remedy_mends_its_problem);
  g_test_add_func ("/scopes/presets", test_presets);
  return g_test_run ();
}
