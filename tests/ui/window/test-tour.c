/* Follows docs/tour.md. With PLACEVIZ_SCREENSHOTS, it leaves the manual's pictures in that folder. */
#include "tests/ui/window/pv-robot.h"

#define TABLE "encoder/embeddings/table"

static const char *
get_picture_path (const char *name)
{
  char *path = g_getenv ("PLACEVIZ_SCREENSHOTS")
                   ? g_build_filename (g_getenv ("PLACEVIZ_SCREENSHOTS"), name, NULL)
                   : g_strdup (pv_test_temporary_path (name));

  g_test_queue_free (path);
  return path;
}

/* From the screen, so that an open menu is in it. */
static void
photograph (PvWindow *window, const char *name)
{
  GdkRectangle area;
  g_autoptr (GdkPixbuf) picture = NULL;

  pv_robot_do ("mousemove 1590 990 sleep 0.2");
  gdk_window_get_frame_extents (gtk_widget_get_window (GTK_WIDGET (window)), &area);
  picture =
      gdk_pixbuf_get_from_window (gdk_get_default_root_window (), area.x, area.y, area.width, area.height);
  g_assert_true (gdk_pixbuf_save (picture, get_picture_path (name), "png", NULL, "compression", "9", NULL));
}

static PvWindow *
open_example (const char *label)
{
  PvWindow *window = pv_robot_start (NULL);

  pv_robot_press ("open_button");
  pv_robot_press (label);
  return window;
}

/* The README's picture is of a real model, which is not in the repository. An example stands in for it. */
static void
test_finding_a_fallback (void)
{
  const char *real_model = g_getenv ("PLACEVIZ_PICTURED_MODEL");
  g_autoptr (GFile) original = g_file_new_for_path (
      real_model ? real_model : pv_test_source_path ("data/examples/keyword-spotter.onnx"));
  g_autofree char *name = g_file_get_basename (original);
  g_autoptr (GFile) at_home = g_file_new_build_filename (g_get_home_dir (), "models", name, NULL);
  const char *dims[] = { "batch_size=8", real_model ? "sequence_length=128" : NULL, NULL };
  PvWindow *window = pv_robot_start (NULL);

  pv_test_shell ("mkdir ~/models");
  g_assert_true (g_file_copy (original, at_home, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, NULL));
  pv_window_open (window, at_home, &(PvOptions){ .dims = (GStrv) dims });
  pv_robot_wait_until (pv_robot_try_find ("A fallback to the CPU"));
  pv_robot_show_page (window, "copies_pane");
  pv_assert_contains (pv_robot_read_rows (GTK_TREE_VIEW (pv_robot_find ("List of copies"))), "CPU:0");
  photograph (window, "window.png");
}

static void
test_running_an_example (void)
{
  open_example ("Classifier over Two GPUs");
  pv_robot_do ("key ctrl+r");
  pv_assert_contains (pv_robot_read_log (), "output/scores:0 = ");
}

static void
test_drawing_a_graph (void)
{
  PvWindow *window = pv_robot_start (NULL);

  pv_robot_draw_product ();
  pv_robot_click (pv_robot_locate ("Const"), GDK_BUTTON_SECONDARY);
  pv_robot_press ("CPU:0");
  pv_robot_press ("run_button");
  pv_assert_contains (pv_robot_read_log (), "MatMul:0 = [[22, 28], [49, 64]]");
  photograph (window, "drawing.png");
}

static void
remove_the_largest_copy (PvWindow *window)
{
  PvRect table;

  pv_robot_press ("Copies (1)");
  pv_robot_click (pv_robot_locate_row (GTK_TREE_VIEW (pv_robot_find ("List of copies")), 0),
                  GDK_BUTTON_PRIMARY);
  table = pv_robot_get_box (TABLE)->rect;
  pv_robot_click (pv_robot_locate_point ((PvPoint){ table.x + table.width - 6, table.y + 20 }),
                  GDK_BUTTON_SECONDARY);
  pv_robot_pause (300);
  photograph (window, "copy.png");
  pv_robot_press ("Automatic");
  g_assert_cmpint (pv_robot_get_study ()->copies->in_step.bytes, ==, 0);
}

static void
fit_on_two_gpus (PvWindow *window)
{
  pv_assert_contains (pv_robot_read_label (window, "prediction_label"), "but short of");
  pv_robot_show_page (window, "memory_pane");
  pv_assert_contains (pv_robot_read_label (window, "memory_summary"), "of 14.6 GiB: too much");
  pv_robot_do ("key F6 Escape Escape f");
  photograph (window, "memory.png");

  pv_robot_press ("placer_button");
  pv_robot_press ("Search for the Shortest Step");
  pv_robot_wait_until (pv_workspace_get_proposal (pv_window_get_workspace (window)));
  pv_assert_contains (pv_robot_read_label (window, "proposal_summary"), "Predicted to fit");
  pv_robot_do ("key F6 Escape Escape ctrl+bracketleft");
  pv_robot_do ("key f");
  photograph (window, "search.png");
  pv_robot_press ("Apply as Pins");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), TABLE), !=,
                   pv_test_device (pv_robot_get_study (), "decoder/layer_1/up"));
}

static void
test_from_a_model_to_a_picture (void)
{
  PvWindow *window = open_example ("A Model Too Large for One GPU");
  const char *path = get_picture_path ("export.png");

  pv_assert_contains (pv_robot_read_label (window, "prediction_label"), "but short of");
  remove_the_largest_copy (window);
  fit_on_two_gpus (window);

  remove (path);
  pv_robot_do ("key F6 ctrl+0");
  pv_robot_export (path);
  pv_robot_wait_until (gdk_pixbuf_get_file_info (path, NULL, NULL));
}

int
main (int argc, char **argv)
{
  pv_robot_init (&argc, &argv);
  g_test_add_func ("/tour/finding-a-fallback", test_finding_a_fallback);
  g_test_add_func ("/tour/running-an-example", test_running_an_example);
  g_test_add_func ("/tour/drawing-a-graph", test_drawing_a_graph);
  g_test_add_func ("/tour/from-a-model-to-a-picture", test_from_a_model_to_a_picture);
  return g_test_run ();
}
