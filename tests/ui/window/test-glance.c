/* What the window shows of a model at once, and what it offers to do about it. */
#include "tests/ui/pv-test-model.h"
#include "tests/ui/window/pv-robot.h"

#define N_LAYERS 12
#define N_LAYERS_OF_LARGE_MODEL 260
#define MIXED pv_test_source_path ("data/examples/matmul-mixed.pbtxt")

static const PvPicture *
get_picture (PvWindow *window)
{
  return pv_graph_view_get_picture (pv_window_get_graph_view (window));
}

static void
test_a_model_opens_whole_and_folded (void)
{
  PvWindow *window = pv_robot_start (pv_test_write_model (N_LAYERS));
  const PvViewport *viewport = pv_canvas_get_viewport (pv_window_get_canvas (window));

  g_assert_cmpuint (get_picture (window)->layout->tree->items[PV_ROOT].n_children, ==, 3);
  g_assert_true (pv_rect_encloses (pv_viewport_get_visible (viewport), get_picture (window)->layout->bounds));
  pv_robot_find ("All is well");
}

static void
test_an_onnx_model_is_sized_and_pinned_but_not_edited (void)
{
  PvWindow *window = pv_robot_start (pv_test_source_path ("data/examples/keyword-spotter.onnx"));
  guint n_nodes = pv_robot_get_study ()->graph->n_nodes;

  g_assert_cmpuint (get_picture (window)->layout->tree->items[PV_ROOT].n_listed, ==, 30);
  pv_robot_press ("Give Sizes…");
  pv_robot_focus (gtk_widget_get_toplevel (pv_robot_find ("batch_size")));
  pv_robot_enter ("8");
  pv_robot_wait_until (pv_robot_get_study ()->copies->in_step.n_unknown == 0);

  pv_robot_focus (GTK_WIDGET (window));
  pv_robot_click (pv_robot_locate ("/blocks.0"), 1);
  pv_robot_do ("key Delete");
  g_assert_cmpuint (pv_robot_get_study ()->graph->n_nodes, ==, n_nodes);
  pv_robot_do ("key 1");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "/blocks.0/conv/Conv"), ==, "CPU:0");
}

static void
test_folds_change_only_on_request (void)
{
  PvWindow *window = pv_robot_start (pv_test_write_model (N_LAYERS));
  g_autoptr (PvLayout) before = pv_layout_ref (get_picture (window)->layout);
  g_autoptr (PvStudy) pinned = pv_test_pin (pv_robot_get_study (), "layer_4", "CPU:0");

  pv_workspace_edit (pv_window_get_workspace (window), pv_document_copy (pinned->document));
  pv_robot_wait_until (get_picture (window)->study->copies->in_step.count == 2);
  g_assert_true (get_picture (window)->layout == before);

  pv_robot_press ("view_button");
  pv_robot_press ("Fold Alike Layers Again");
  pv_robot_wait_until (get_picture (window)->layout->tree->items[PV_ROOT].n_children == 5);
}

static void
test_the_times_of_a_large_model_follow_its_colours (void)
{
  PvWindow *window = pv_robot_start (pv_test_write_model (N_LAYERS_OF_LARGE_MODEL));
  g_autoptr (PvStudy) pinned = pv_test_pin (pv_robot_get_study (), "head", "CPU:0");
  double before = get_picture (window)->boxes[0].time;

  pv_workspace_edit (pv_window_get_workspace (window), pv_document_copy (pinned->document));
  pv_robot_wait_until (get_picture (window)->boxes[0].time > before);
  pv_robot_wait_until (strstr (pv_robot_read_label (window, "prediction_label"), "Predicted step"));
}

static void
test_a_finding_is_shown_applied_and_undone (void)
{
  PvWindow *window = pv_robot_start (MIXED);

  pv_robot_press ("Show");
  pv_robot_wait_until (get_picture (window)->copy);
  pv_robot_do ("key F6 Escape");

  pv_robot_press ("Apply");
  g_assert_cmpuint (pv_robot_get_study ()->copies->in_step.count, ==, 0);
  pv_robot_find ("An idle GPU");
  pv_robot_do ("key ctrl+z");
  g_assert_cmpuint (pv_robot_get_study ()->copies->in_step.count, ==, 2);
}

static void
test_a_copy_is_clicked_and_its_end_moved (void)
{
  const char *graph =
      NODES (SHAPED ("x", "Placeholder", DIM (1000), DEVICE ("/cpu:0")), OP ("y", "Neg", "'x'", ""));
  PvWindow *window = pv_robot_start (pv_test_write_file ("g.pbtxt", graph, -1));
  PvRect label = g_array_index (get_picture (window)->labels, PvCopyLabel, 0).rect;

  g_assert_cmpuint (get_picture (window)->labels->len, ==, 1);
  pv_robot_click (pv_robot_locate_point (pv_rect_get_centre (label)), GDK_BUTTON_PRIMARY);
  g_assert_nonnull (get_picture (window)->copy);
  pv_robot_find ("From CPU:0");
  pv_robot_wait_until (gtk_widget_is_sensitive (pv_robot_find ("Move the Producer")));
  pv_robot_press ("Move the Producer");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "x"), ==, "GPU:0");
  g_assert_null (get_picture (window)->copy);
}

static void
test_panes_hide_and_return (void)
{
  PvWindow *window = pv_robot_start (MIXED);
  GtkWidget *canvas = GTK_WIDGET (pv_window_get_canvas (window));
  int width = gtk_widget_get_allocated_width (canvas);

  pv_robot_do ("key F9");
  pv_robot_wait_until (gtk_widget_get_allocated_width (canvas) > width + 300);
  pv_robot_do ("key F9");
  pv_robot_wait_until (gtk_widget_get_allocated_width (canvas) == width);
}

static void
test_the_window_fits_a_small_screen (void)
{
  g_autoptr (GSettings) settings = g_object_ref (pv_window_get_settings (pv_robot_start (NULL)));
  GtkRequisition least;

  pv_robot_do ("key ctrl+q");
  g_settings_set (settings, "window-size", "(ii)", 790, 540);
  gtk_widget_get_preferred_size (GTK_WIDGET (pv_robot_start (MIXED)), &least, NULL);
  g_settings_reset (settings, "window-size");
  g_assert_cmpint (least.width, <=, 800);
  g_assert_cmpint (least.height, <=, 600);
}

/* GTK restyles every widget that is alive, and crashes on one that has outlived its parent. */
static void
test_the_theme_changes_after_a_window_has_closed (void)
{
  PvWindow *window;

  pv_robot_start (MIXED);
  pv_robot_do ("key ctrl+question");
  window = pv_robot_start (MIXED);
  for (gboolean is_dark = TRUE; is_dark >= FALSE; is_dark--)
    {
      gboolean prefers_dark;

      g_action_group_activate_action (G_ACTION_GROUP (window), "prefers-dark", NULL);
      pv_robot_pause (100);
      g_object_get (gtk_settings_get_default (), "gtk-application-prefer-dark-theme", &prefers_dark, NULL);
      g_assert_cmpint (prefers_dark, ==, is_dark);
    }
}

static void
test_a_run_offers_random_inputs (void)
{
  pv_robot_start (pv_test_write_model (N_LAYERS));
  pv_robot_press ("run_button");
  pv_robot_press ("Run with Random Numbers");
  pv_robot_wait_until (strstr (pv_robot_read_log (), "head/op18:0 = "));
}

static void
test_the_machine_changes_from_its_menu (void)
{
  pv_robot_start (MIXED);
  pv_robot_press ("machine_button");
  pv_robot_press ("4 GPUs");
  g_assert_cmpuint (pv_robot_get_study ()->machine->n_devices, ==, 5);
}

static void
test_another_file_is_exported_side_by_side (void)
{
  PvWindow *window = pv_robot_start (MIXED);
  const char *path = pv_test_temporary_path ("both.svg");
  g_autofree char *svg = NULL;

  pv_robot_press ("open_button");
  pv_robot_press ("Compare with Another File…");
  pv_robot_choose_file (pv_test_source_path ("data/examples/matmul.pbtxt"));
  pv_robot_wait_until (strstr (pv_robot_read_label (window, "summary_label"), "2 nodes moved"));

  pv_robot_press ("Side by Side…");
  pv_robot_press ("Export…");
  pv_robot_choose_file (path);
  pv_robot_wait_for_message ("Exported to");
  svg = pv_test_read_file (path);
  pv_assert_contains (svg, "matmul.pbtxt");
  pv_assert_contains (svg, "matmul-mixed.pbtxt");
}

int
main (int argc, char **argv)
{
  pv_robot_init (&argc, &argv);
  g_test_add_func ("/glance/a-model-opens-whole-and-folded", test_a_model_opens_whole_and_folded);
  g_test_add_func ("/glance/folds-change-only-on-request", test_folds_change_only_on_request);
  g_test_add_func ("/glance/a-finding-is-shown-applied-and-undone",
                   test_a_finding_is_shown_applied_and_undone);
  g_test_add_func ("/glance/a-copy-is-clicked-and-its-end-moved", test_a_copy_is_clicked_and_its_end_moved);
  g_test_add_func ("/glance/panes-hide-and-return", test_panes_hide_and_return);
  g_test_add_func ("/glance/a-run-offers-random-inputs", test_a_run_offers_random_inputs);
  g_test_add_func ("/glance/the-machine-changes-from-its-menu", test_the_machine_changes_from_its_menu);
  g_test_add_func ("/glance/another-file-is-exported-side-by-side",
                   test_another_file_is_exported_side_by_side);
  g_test_add_func ("/glance/the-window-fits-a-small-screen", test_the_window_fits_a_small_screen);
  g_test_add_func ("/glance/the-times-of-a-large-model-follow-its-colours",
                   test_the_times_of_a_large_model_follow_its_colours);
  g_test_add_func ("/glance/the-theme-changes-after-a-window-has-closed",
                   test_the_theme_changes_after_a_window_has_closed);
  g_test_add_func ("/glance/an-onnx-model-is-sized-and-pinned-but-not-edited",
                   test_an_onnx_model_is_sized_and_pinned_but_not_edited);
  return g_test_run ();
}
