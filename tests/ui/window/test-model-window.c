/* Models, logs and writing back, in the window. */
#include <signal.h>

#include "tests/ui/window/pv-robot.h"

#define LAYER "StatefulPartitionedCall_1/StatefulPartitionedCall/model_1/hidden_1"
#define SMALL CONST ("a", "", "1", "") OP ("b", "Neg", "'a'", "")

static void
test_a_layer_is_pinned_and_written_back (void)
{
  PvWindow *window = pv_robot_start (pv_test_source_path ("tests/data/keras_model"));
  g_autoptr (PvStudy) copy = NULL;

  g_assert_false (pv_robot_get_box (LAYER)->is_open);
  pv_robot_do ("key F6 f");
  pv_robot_click (pv_robot_locate (LAYER), GDK_BUTTON_SECONDARY);
  pv_robot_find ("Its function has 2 callers, and a pin in it affects them all.");
  pv_robot_do ("key 1");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), LAYER "/MatMul"), ==, "CPU:0");
  g_assert_false (g_action_group_get_action_enabled (G_ACTION_GROUP (window), "delete"));

  pv_robot_do ("key ctrl+shift+e");
  pv_robot_choose_file (pv_test_temporary_path ("pinned"));
  pv_robot_wait_for_message ("with new devices for");
  copy = pv_test_open_file (pv_test_temporary_path ("pinned"), NULL);
  g_assert_cmpstr (pv_test_device (copy, LAYER "/MatMul"), ==, "CPU:0");
}

static void
test_a_signature_is_chosen_and_a_node_inspected (void)
{
  PvWindow *window = pv_robot_start (pv_test_source_path ("tests/data/keras_model"));

  pv_graph_view_reveal (pv_window_get_graph_view (window), LAYER "/MatMul");
  pv_robot_wait_until (pv_robot_try_find ("Its function has 2 callers, and a pin in it affects them all."));
  g_action_group_activate_action (G_ACTION_GROUP (window), "signature", g_variant_new_string ("serve"));
  pv_robot_wait_until (pv_tree_hides (pv_graph_view_get_layout (pv_window_get_graph_view (window))->tree,
                                      pv_test_find (pv_robot_get_study (), LAYER "/MatMul")));
  g_assert_cmpstr (pv_robot_get_study ()->document->targets->pdata[0], ==, "StatefulPartitionedCall:0");
}

static void
test_a_pasted_log_is_laid_over (void)
{
  PvWindow *window = pv_robot_start (pv_test_write_file ("g.pbtxt", SMALL, -1));
  GtkTreeView *rows;

  gtk_clipboard_set_text (gtk_clipboard_get (GDK_SELECTION_CLIPBOARD),
                          "a: (Const): " LOCAL "GPU:0\nb: (Neg): " LOCAL "GPU:1\n", -1);
  pv_robot_do ("key F6 ctrl+v");
  pv_robot_wait_until (pv_robot_try_find ("What was observed"));
  rows = GTK_TREE_VIEW (pv_robot_find ("What was observed"));
  pv_assert_contains (pv_robot_read_rows (rows), "Seen on GPU:1, but predicted on GPU:0.");
  g_assert_cmpuint (pv_robot_get_study ()->machine->n_devices, ==, 3);
  g_assert_cmpint (pv_graph_view_get_overlay (pv_window_get_graph_view (window))->colour_by, ==,
                   PV_COLOUR_BY_OBSERVED);

  pv_robot_click (pv_robot_locate_row (rows, 0), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key F6 3");
  pv_robot_click (pv_robot_locate ("a"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key 2");
  g_assert_cmpstr (pv_robot_read_rows (rows), ==, "");
  pv_robot_press ("Forget");
  g_assert_false (gtk_widget_get_visible (pv_robot_get_part (window, "observed_pane")));
  g_assert_cmpint (pv_graph_view_get_overlay (pv_window_get_graph_view (window))->colour_by, ==,
                   PV_COLOUR_BY_DEVICE);
}

static void
test_run_metadata_fills_the_timeline (void)
{
  PvWindow *window = pv_robot_start (pv_test_source_path ("tests/data/logs/run_metadata.graph.pbtxt"));

  g_action_group_activate_action (G_ACTION_GROUP (window), "open-uri",
                                  g_variant_new_take_string (g_filename_to_uri (
                                      pv_test_source_path ("tests/data/logs/run_metadata.pb"), NULL, NULL)));
  pv_robot_wait_until (pv_robot_get_study ()->evidence);
  g_assert_cmpuint (pv_robot_get_study ()->graph->n_nodes, ==, 13);
  pv_robot_show_page (window, "timeline_pane");
  pv_robot_wait_until (pv_robot_try_find ("Timeline chart"));
  pv_assert_contains (gtk_label_get_text (GTK_LABEL (pv_robot_find ("summary"))), "measured by TensorFlow");
}

static void
test_a_changed_file_is_followed (void)
{
  pv_robot_start (pv_test_write_file ("g.pbtxt", SMALL, -1));
  pv_robot_click (pv_robot_locate ("b"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key 1");
  pv_test_write_file ("g.pbtxt", "node {", -1);
  pv_robot_wait_for_message ("g.pbtxt: line 1");
  pv_robot_wait_for_message ("The file could not be reloaded: ");
  pv_test_write_file ("g.pbtxt", SMALL OP ("c", "Neg", "'b'", ""), -1);
  pv_robot_wait_for_message ("Reloaded, with your pins.");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "b"), ==, "CPU:0");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "c"), ==, "GPU:0");
  pv_robot_do ("key ctrl+z");
  g_assert_cmpuint (pv_robot_get_study ()->graph->n_nodes, ==, 2);
}

/* Without a window manager, a dialog cannot count on getting the keys. */
static void
apply_batch (const char *text)
{
  GtkWidget *dialog;

  pv_robot_wait_until (GTK_IS_DIALOG (gtk_grab_get_current ()));
  dialog = gtk_grab_get_current ();
  gtk_entry_set_text (GTK_ENTRY (gtk_window_get_focus (GTK_WINDOW (dialog))), text);
  gtk_dialog_response (GTK_DIALOG (dialog), GTK_RESPONSE_ACCEPT);
}

static void
test_sizes_are_asked_for_in_one_place (void)
{
  pv_robot_start (pv_test_source_path ("tests/data/keras_model"));
  pv_robot_press ("Sizes unknown");
  apply_batch ("none");
  g_assert_cmpint (pv_robot_get_study ()->document->batch, ==, 0);
  apply_batch ("32");
  pv_robot_wait_until (pv_robot_try_find ("Batch 32"));
  g_assert_cmpint (pv_copies_get (pv_robot_get_study ()->copies->feeds, 0)->bytes, >, 0);
}

static void
test_the_runtime_is_named_and_chosen (void)
{
  pv_robot_start (pv_test_source_path ("tests/data/keras_model"));
  g_assert_cmpuint (pv_robot_get_study ()->copies->in_step.count, ==, 0);
  pv_robot_press ("Called from Python");
  pv_robot_press ("Run in a Session, as in TensorFlow 1");
  pv_robot_wait_until (pv_robot_try_find ("Run in a Session"));
  g_assert_cmpuint (pv_robot_get_study ()->copies->in_step.count, >, 0);
  pv_robot_do ("key F6 ctrl+z");
  pv_robot_wait_until (pv_robot_try_find ("Called from Python"));
}

static void
test_a_pasted_error_is_diagnosed (void)
{
  pv_robot_start (NULL);
  gtk_clipboard_set_text (gtk_clipboard_get (GDK_SELECTION_CLIPBOARD),
                          "Cannot assign a device for operation a: Operation was explicitly assigned to "
                          "/device:GPU:1 but available devices are [ " LOCAL "CPU:0, " LOCAL "GPU:0 ].",
                          -1);
  pv_robot_do ("key F6 ctrl+v");
  pv_robot_wait_until (pv_robot_try_find ("What was observed"));
  pv_assert_contains (pv_robot_read_rows (GTK_TREE_VIEW (pv_robot_find ("What was observed"))),
                      "'a' asks for GPU:1, which the process does not have.");
}

static void
answer_with_python (int response)
{
  GtkWidget *dialog;

  pv_robot_wait_until (GTK_IS_DIALOG (gtk_grab_get_current ()));
  dialog = gtk_grab_get_current ();
  gtk_entry_set_text (GTK_ENTRY (gtk_window_get_focus (GTK_WINDOW (dialog))),
                      pv_test_source_path ("tests/app/stand-in-python"));
  gtk_dialog_response (GTK_DIALOG (dialog), response);
}

static void
open_uri (PvWindow *window, const char *path)
{
  g_action_group_activate_action (G_ACTION_GROUP (window), "open-uri",
                                  g_variant_new_take_string (g_filename_to_uri (path, NULL, NULL)));
}

static void
test_a_keras_file_is_loaded_only_with_consent (void)
{
  PvWindow *window = pv_robot_start (NULL);
  const char *path = pv_test_write_file ("net.keras", KERAS_ARCHIVE, -1);
  g_autofree char *code = NULL;

  open_uri (window, path);
  answer_with_python (GTK_RESPONSE_CANCEL);
  pv_robot_pause (300);
  g_assert_false (g_file_test (pv_test_temporary_path ("net.keras.calls"), G_FILE_TEST_EXISTS));

  open_uri (window, path);
  answer_with_python (GTK_RESPONSE_ACCEPT);
  pv_robot_wait_until (pv_graph_find (pv_robot_get_study ()->graph, LAYER "/MatMul") != PV_NONE);
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "net.keras");

  g_action_group_activate_action (G_ACTION_GROUP (window), "copy-plan", NULL);
  code = gtk_clipboard_wait_for_text (gtk_clipboard_get (GDK_SELECTION_CLIPBOARD));
  pv_assert_contains (code, "\"hidden\": \"GPU:0\"");

  pv_test_write_file ("net.keras", KERAS_ARCHIVE "missing", -1);
  pv_robot_wait_for_message ("The Keras file has changed.");
  g_action_group_activate_action (G_ACTION_GROUP (window), "reload", NULL);
  answer_with_python (GTK_RESPONSE_ACCEPT);
  pv_robot_wait_for_message ("lacks Keras or TensorFlow");
  answer_with_python (GTK_RESPONSE_CANCEL);
}

static gboolean
has_python_ended (const char *calls)
{
  g_autofree char *id = pv_test_read_file (calls);

  return kill ((pid_t) g_ascii_strtoll (id, NULL, 10), 0) != 0;
}

static void
test_loading_a_keras_file_is_cancelled (void)
{
  PvWindow *window = pv_robot_start (NULL);
  PvWorkspace *workspace = pv_window_get_workspace (window);

  open_uri (window, pv_test_write_file ("slow.keras", KERAS_ARCHIVE "slow", -1));
  answer_with_python (GTK_RESPONSE_ACCEPT);
  pv_robot_wait_until (pv_robot_try_find ("Tracing the model"));
  gtk_button_clicked (GTK_BUTTON (pv_robot_find ("Cancel")));
  pv_robot_wait_until (has_python_ended (pv_test_temporary_path ("slow.keras.calls")));
  g_assert_null (pv_workspace_get_watch (workspace));
}

int
main (int argc, char **argv)
{
  pv_robot_init (&argc, &argv);
  g_test_add_func ("/model-window/a-layer-is-pinned-and-written-back",
                   test_a_layer_is_pinned_and_written_back);
  g_test_add_func ("/model-window/a-signature-is-chosen-and-a-node-inspected",
                   test_a_signature_is_chosen_and_a_node_inspected);
  g_test_add_func ("/model-window/a-pasted-log-is-laid-over", test_a_pasted_log_is_laid_over);
  g_test_add_func ("/model-window/run-metadata-fills-the-timeline", test_run_metadata_fills_the_timeline);
  g_test_add_func ("/model-window/a-changed-file-is-followed", test_a_changed_file_is_followed);
  g_test_add_func ("/model-window/sizes-are-asked-for-in-one-place", test_sizes_are_asked_for_in_one_place);
  g_test_add_func ("/model-window/the-runtime-is-named-and-chosen", test_the_runtime_is_named_and_chosen);
  g_test_add_func ("/model-window/a-pasted-error-is-diagnosed", test_a_pasted_error_is_diagnosed);
  g_test_add_func ("/model-window/a-keras-file-is-loaded-only-with-consent",
                   test_a_keras_file_is_loaded_only_with_consent);
  g_test_add_func ("/model-window/loading-a-keras-file-is-cancelled", test_loading_a_keras_file_is_cancelled);
  return g_test_run ();
}
