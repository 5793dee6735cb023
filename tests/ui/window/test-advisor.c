/* Predictions, the cost placers and their pins, in the window. */
#include "tests/ui/window/pv-robot.h"

/* Two towers that a second GPU would run side by side. */
static PvWindow *
start (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  PvWindow *window;

  for (guint i = 0; i < 2; i++)
    g_string_append_printf (text,
                            NODES (SHAPED ("t%u/x", "Placeholder", DIM (2048) DIM (2048), ""),
                                   OP ("t%u/a", "MatMul", "'t%u/x', 't%u/x'", ""),
                                   OP ("t%u/b", "MatMul", "'t%u/a', 't%u/a'", "")),
                            i, i, i, i, i, i, i);
  window = pv_robot_start (pv_test_write_file ("towers.pbtxt", text->str, -1));
  g_action_group_activate_action (G_ACTION_GROUP (window), "preset", g_variant_new_int32 (3));
  return window;
}

static void
search (PvWindow *window)
{
  pv_robot_press ("placer_button");
  pv_robot_press ("Search for the Shortest Step");
  pv_robot_wait_until (pv_workspace_get_proposal (pv_window_get_workspace (window)));
}

static guint
count_pins (void)
{
  return pv_pins_get_n_pins (pv_robot_get_study ()->document->pins);
}

static double
get_makespan (void)
{
  return pv_study_get_prediction (pv_robot_get_study ())->schedule->makespan;
}

static void
test_search_apply_and_undo (void)
{
  PvWindow *window = start ();
  double before = get_makespan ();
  g_autofree char *copied = NULL;

  pv_assert_contains (pv_robot_read_label (window, "prediction_label"), "Predicted step: 9.");
  search (window);
  g_assert_cmpfloat (get_makespan (), ==, before / 2);
  pv_assert_contains (pv_robot_read_label (window, "proposal_summary"), "with 1 pin");
  pv_robot_wait_until (pv_robot_try_find ("Before and after"));
  pv_assert_contains (pv_robot_read_rows (GTK_TREE_VIEW (pv_robot_find ("Before and after"))),
                      "Predicted step");

  pv_robot_press ("Copy ▾");
  pv_robot_press ("Copy as Options");
  copied = gtk_clipboard_wait_for_text (gtk_clipboard_get (GDK_SELECTION_CLIPBOARD));
  g_assert_true (g_regex_match_simple ("^--pin 't[01]=/device:GPU:1'\n$", copied, 0, 0));

  pv_robot_press ("Apply as Pins");
  g_assert_false (gtk_widget_get_visible (pv_robot_get_part (window, "proposal_bar")));
  g_assert_cmpuint (count_pins (), ==, 1);
  g_assert_cmpfloat (get_makespan (), ==, before / 2);
  pv_robot_do ("key ctrl+z");
  g_assert_cmpuint (count_pins (), ==, 0);
  g_assert_cmpuint (pv_robot_get_study ()->machine->n_devices, ==, 3);
}

static void
test_a_proposal_is_no_edit (void)
{
  PvWindow *window = start ();

  search (window);
  pv_robot_press ("Discard");
  g_assert_cmpuint (count_pins (), ==, 0);
  g_assert_false (pv_workspace_can_redo (pv_window_get_workspace (window)));

  /* Moving a box keeps it, and undoing withdraws it before anything else. */
  search (window);
  pv_robot_drag (pv_robot_locate ("t0/a"),
                 (PvPoint){ pv_robot_locate ("t0/a").x - 40, pv_robot_locate ("t0/a").y });
  g_assert_nonnull (pv_workspace_get_proposal (pv_window_get_workspace (window)));
  pv_robot_do ("key ctrl+z");
  g_assert_cmpuint (count_pins (), ==, 0);
  g_assert_cmpuint (g_hash_table_size (pv_robot_get_study ()->document->positions), >, 0);

  search (window);
  pv_robot_toggle_fallback ();
  pv_robot_wait_until (!pv_workspace_get_proposal (pv_window_get_workspace (window)));
  g_assert_cmpuint (count_pins (), ==, 0);

  /* A pin on top of it keeps its pins. */
  search (window);
  pv_robot_click (pv_robot_locate ("t0/b"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key 1");
  g_assert_null (pv_workspace_get_proposal (pv_window_get_workspace (window)));
  g_assert_cmpuint (count_pins (), ==, 2);
  pv_robot_do ("key ctrl+z");
  g_assert_cmpuint (count_pins (), ==, 1);
}

static void
test_a_search_can_be_cancelled (void)
{
  PvWindow *window = start ();

  g_action_group_activate_action (G_ACTION_GROUP (window), "effort", g_variant_new_double (1e4));
  pv_robot_do ("key ctrl+p");
  pv_robot_wait_until (pv_robot_try_find ("cancel_button"));
  pv_robot_press ("cancel_button");
  g_assert_null (pv_search_controller_get_watch (pv_window_get_search_controller (window)));
  g_assert_cmpstr (gtk_button_get_label (GTK_BUTTON (pv_robot_get_part (window, "placer_button"))), ==,
                   "Placer: Rules");

  pv_robot_do ("key ctrl+p");
  pv_robot_toggle_fallback ();
  pv_robot_wait_until (!pv_search_controller_get_watch (pv_window_get_search_controller (window)));
  g_assert_null (pv_workspace_get_proposal (pv_window_get_workspace (window)));
}

static void
test_small_gpus_are_typed_in (void)
{
  PvWindow *window = start ();

  pv_robot_open_machine_dialog ();
  pv_robot_wait_until (pv_robot_try_find ("GPU:0 Properties")
                       && gtk_widget_is_sensitive (pv_robot_find ("GPU:0 Properties")));
  pv_robot_press ("GPU:0 Properties");
  pv_robot_focus (gtk_widget_get_toplevel (pv_robot_find ("Memory")));
  pv_robot_enter ("lots");
  pv_robot_wait_until (pv_robot_try_find ("Memory: 'lots' is not a number"));
  pv_robot_do ("key ctrl+a");
  pv_robot_enter ("0.03125");
  pv_robot_wait_until (pv_study_get_workload (pv_robot_get_study ())->capacities[2] == 32 << 20);
  pv_assert_contains (pv_robot_read_label (window, "prediction_label"), " MiB of memory");
}

static void
test_the_prediction_is_on_show (void)
{
  PvWindow *window = start ();
  GtkWidget *chart;

  pv_robot_click (pv_robot_locate ("t0"), GDK_BUTTON_SECONDARY);
  pv_robot_wait_until (pv_robot_try_find ("predicted 4.54 ms"));
  pv_robot_do ("key Escape");

  pv_robot_show_page (window, "timeline_pane");
  pv_robot_wait_until ((chart = pv_robot_try_find ("Timeline chart")));
  pv_assert_contains (gtk_label_get_text (GTK_LABEL (pv_robot_find ("summary"))), "predicted");
  gtk_widget_grab_focus (chart);
  pv_robot_do ("key Right");
  g_assert_cmpuint (pv_graph_view_get_only_selected (pv_window_get_graph_view (window)), !=, PV_NONE);
}

static void
test_memory_is_plotted_and_its_tensors_are_listed (void)
{
  PvWindow *window = start ();
  GtkTreeView *tensors;

  pv_robot_show_page (window, "memory_pane");
  pv_robot_wait_until (pv_robot_try_find ("Chart of predicted memory"));
  pv_assert_contains (pv_robot_read_label (window, "memory_summary"), " MiB of 14.6 GiB");

  tensors = GTK_TREE_VIEW (pv_robot_find ("Tensors at the peak"));
  pv_assert_contains (pv_robot_read_rows (tensors), "t0/x");
  pv_assert_contains (pv_robot_read_rows (tensors), "activation");
  pv_robot_click (pv_robot_locate_row (tensors, 0), GDK_BUTTON_PRIMARY);
  g_assert_cmpuint (pv_graph_view_get_only_selected (pv_window_get_graph_view (window)), !=, PV_NONE);
}

static void
test_a_split_is_told_in_layers (void)
{
  PvWindow *window = pv_robot_start (NULL);
  g_autoptr (GFile) file = g_file_new_for_path (pv_test_source_path ("tests/data/keras_training"));
  PvOptions options = {
    .machine = (char *) "CPU:0,GPU:0=planned,GPU:1=planned",
    .batch = (char *) "4096",
    .profiles = (char *[]){ (char *) "GPU=100MB", NULL },
  };
  g_autofree char *copied = NULL;

  pv_window_open (window, file, &options);
  pv_robot_wait_until (pv_robot_get_study ()->graph->n_nodes > 0);
  g_action_group_activate_action (G_ACTION_GROUP (window), "effort", g_variant_new_double (0.05));
  pv_robot_press ("placer_button");
  pv_robot_press ("Use Only GPUs");
  search (window);
  pv_assert_contains (pv_robot_read_label (window, "proposal_runs"), "b0 to b1: GPU:0");

  pv_robot_press ("Copy ▾");
  pv_robot_press ("Copy as Options");
  copied = gtk_clipboard_wait_for_text (gtk_clipboard_get (GDK_SELECTION_CLIPBOARD));
  pv_assert_contains (copied, "--layer 'b3_*=");
}

int
main (int argc, char **argv)
{
  pv_robot_init (&argc, &argv);
  g_test_add_func ("/advisor/search-apply-and-undo", test_search_apply_and_undo);
  g_test_add_func ("/advisor/a-proposal-is-no-edit", test_a_proposal_is_no_edit);
  g_test_add_func ("/advisor/a-search-can-be-cancelled", test_a_search_can_be_cancelled);
  g_test_add_func ("/advisor/small-gpus-are-typed-in", test_small_gpus_are_typed_in);
  g_test_add_func ("/advisor/the-prediction-is-on-show", test_the_prediction_is_on_show);
  g_test_add_func ("/advisor/memory-is-plotted-and-its-tensors-are-listed",
                   test_memory_is_plotted_and_its_tensors_are_listed);
  g_test_add_func ("/advisor/a-split-is-told-in-layers", test_a_split_is_told_in_layers);
  return g_test_run ();
}
