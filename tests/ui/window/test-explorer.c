/* Finding one's way round a graph that is too large to take in. */
#include <sys/stat.h>

#include "core/place/pv-off-gpu.h"
#include "tests/ui/window/pv-robot.h"
#include "ui/canvas/pv-canvas-private.h"

#define N_LAYERS 12
#define LAYER_SIZE 20

/* The place of the one Relu within each layer, and the place of the node on the CPU within the whole chain.
 */
#define RELU_PLACE 5
#define CPU_PLACE (7 * LAYER_SIZE + 3)

/* A chain through layers, with one node on the CPU, and a summary that is no part of the step. */
static PvWindow *
start (void)
{
  g_autoptr (GString) text = g_string_new (SHAPED ("input", "Placeholder", DIM (1000), ""));
  g_autofree char *previous = g_strdup ("input");
  PvWindow *window;

  for (guint i = 0; i < N_LAYERS * LAYER_SIZE; i++)
    {
      gboolean is_relu = i % LAYER_SIZE == RELU_PLACE;
      const char *op = is_relu ? "Relu" : "Neg";
      const char *device = i == CPU_PLACE ? "/cpu:0" : "";
      char *name = g_strdup_printf ("layer%u/%s%u", i / LAYER_SIZE, is_relu ? "relu" : "neg", i % LAYER_SIZE);

      g_string_append_printf (text, OP ("%s", "%s", "'%s'", "device: '%s'"), name, op, previous, device);
      g_free (previous);
      previous = name;
    }
  g_string_append (text, NODES (CONST_OF ("logs/tag", "STRING", "", "string_val: 't'", ""),
                                OP ("logs/summary", "HistogramSummary", "'logs/tag', 'input'", "")));
  window = pv_robot_start (pv_test_write_file ("layers.pbtxt", text->str, -1));

  /* A long column of all the layers, at full size. */
  g_action_group_activate_action (G_ACTION_GROUP (window), "step-only", NULL);
  g_action_group_activate_action (G_ACTION_GROUP (window), "fold-layers", NULL);
  g_action_group_activate_action (G_ACTION_GROUP (window), "direction", g_variant_new_string ("down"));
  pv_robot_pause (100);
  pv_robot_do ("key ctrl+0");
  pv_graph_view_reveal (pv_window_get_graph_view (window), "input");
  pv_robot_do ("key Escape");
  return window;
}

static GtkTreeView *
find_list (const char *name)
{
  return GTK_TREE_VIEW (pv_robot_find (name));
}

static void
click_row (const char *list, int row)
{
  pv_robot_click (pv_robot_locate_row (find_list (list), row), GDK_BUTTON_PRIMARY);
}

static gboolean
is_selected (PvWindow *window, const char *name)
{
  guint item = pv_robot_get_box (name)->item;

  return pv_graph_view_get_selected (pv_window_get_graph_view (window))[item];
}

static guint
count_shown (PvWindow *window)
{
  return pv_graph_view_get_layout (pv_window_get_graph_view (window))->tree->items[PV_ROOT].n_nodes;
}

static void
wait_for_file (const char *path, const char *part)
{
  g_autofree char *content = NULL;

  pv_robot_wait_until (g_file_test (path, G_FILE_TEST_EXISTS));
  content = pv_test_read_file (path);
  pv_assert_contains (content, part);
}

static void
test_costly_copy_in_three_clicks (void)
{
  PvWindow *window = start ();

  pv_robot_press ("Copies (2)");
  pv_assert_contains (pv_robot_read_rows (find_list ("List of copies")),
                      " layer7/neg2 GPU:0 → CPU:0 4.0 kB layer7/neg3\n");
  click_row ("List of copies", 0);
  pv_robot_wait_until (pv_robot_get_box ("layer7")->is_open);
  pv_robot_find ("A copy");
  pv_robot_find ("To CPU:0");

  pv_robot_click (pv_robot_locate ("layer7/neg3"), GDK_BUTTON_SECONDARY);
  pv_robot_find ("−2 copies, −8.0 kB");
  pv_robot_press ("Automatic");
  pv_assert_contains (pv_robot_read_label (window, "summary_label"),
                      "just now: 1 node moved, −2 copies, −8.0 kB");
  g_assert_cmpuint (
      pv_picture_get_marks_of_node (pv_graph_view_get_picture (pv_window_get_graph_view (window)),
                                    pv_test_find (pv_robot_get_study (), "layer7/neg3"))
          ->n_moved,
      ==, 1);
}

static void
test_search_and_pin_all_matches (void)
{
  PvWindow *window = start ();

  pv_robot_do ("key ctrl+f");
  pv_robot_type ("layer3/ op:relu");
  pv_robot_find ("1 match");
  pv_robot_wait_until (pv_robot_get_box ("layer3")->is_open && is_selected (window, "layer3/relu5"));

  pv_robot_do ("key ctrl+a");
  pv_robot_type ("^layer[45]/relu");
  pv_robot_find ("2 matches");
  pv_robot_wait_until (pv_robot_get_box ("layer4")->is_open && !pv_robot_get_box ("layer3")->is_open);

  pv_robot_press ("Select All Matches");
  g_assert_true (pv_graph_view_get_holds_selected (
      pv_window_get_graph_view (window))[pv_robot_get_box ("layer5")->item]);
  pv_robot_click (pv_robot_locate ("layer4/relu5"), GDK_BUTTON_SECONDARY);
  pv_robot_press ("CPU:0");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "layer5/relu5"), ==, "CPU:0");
  g_assert_cmpuint (pv_pins_get_n_pins (pv_robot_get_study ()->document->pins), ==, 2);
}

static void
test_outline_and_minimap (void)
{
  PvWindow *window = start ();
  PvPoint map = pv_robot_locate_widget (pv_robot_find ("Minimap"));
  double top = pv_canvas_get_viewport (pv_window_get_canvas (window))->origin.y;

  pv_robot_click ((PvPoint){ map.x, map.y + 60 }, GDK_BUTTON_PRIMARY);
  g_assert_cmpfloat (pv_canvas_get_viewport (pv_window_get_canvas (window))->origin.y, >, top + 300);

  click_row ("Tree of the graph", 2);
  g_assert_true (is_selected (window, "layer1"));
  pv_robot_do ("key Right");
  g_assert_true (pv_robot_get_box ("layer1")->is_open);
  pv_assert_contains (pv_robot_read_rows (find_list ("Tree of the graph")), "▾ layer1 ●\n  neg0 ●\n");
}

static void
test_filters_and_their_undoing (void)
{
  PvWindow *window = start ();
  guint n_nodes = count_shown (window);

  pv_robot_do ("key s");
  g_assert_cmpuint (count_shown (window), ==, n_nodes - 2);
  pv_robot_click (pv_robot_locate ("layer0"), GDK_BUTTON_SECONDARY);
  pv_robot_press ("Set Aside");
  g_assert_cmpuint (count_shown (window), ==, n_nodes - 2 - LAYER_SIZE);
  pv_robot_find ("Set aside: layer0");

  /* A line of the log brings its node back, and leaves the other filter alone. */
  click_row ("Placement log", 2);
  pv_robot_wait_until (count_shown (window) == n_nodes - 2 && pv_robot_get_box ("layer0")->is_open);
  g_assert_true (is_selected (window, "layer0/neg0"));

  pv_robot_do ("key F6 x");
  g_assert_cmpuint (count_shown (window), ==, 4);
  pv_robot_press ("Wider");
  g_assert_cmpuint (count_shown (window), ==, 5);
  pv_robot_press ("End the isolation");
  pv_robot_do ("key b");
  g_assert_cmpuint (count_shown (window), ==, 3);
}

static void
test_highlights_and_colours (void)
{
  PvWindow *window = start ();
  const guint8 *is_lit;
  PvPoint pixel = { 30, 0 },
          corner = pv_robot_locate_point (pv_canvas_get_viewport (pv_window_get_canvas (window))->origin);
  guint shade = PV_NONE;

  pv_robot_click (pv_robot_locate ("layer1"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key i");
  pv_robot_find ("Inputs of layer1");
  is_lit = pv_graph_view_get_picture (pv_window_get_graph_view (window))->is_lit;
  g_assert_true (is_lit[pv_test_find (pv_robot_get_study (), "input")]
                 && !is_lit[pv_test_find (pv_robot_get_study (), "layer2/neg0")]);
  pv_robot_do ("key Escape");
  g_assert_null (pv_graph_view_get_picture (pv_window_get_graph_view (window))->is_lit);

  pv_robot_press ("view_button");
  pv_robot_press ("Colour by Kernel Support");
  while (!pv_canvas_pick_legend (pv_window_get_canvas (window), pixel, &shade) || shade != PV_GPU_NO_KERNEL)
    g_assert_cmpfloat (pixel.y += 8, <, 1000);
  pv_robot_click ((PvPoint){ corner.x + pixel.x, corner.y + pixel.y + 4 }, GDK_BUTTON_PRIMARY);
  is_lit = pv_graph_view_get_picture (pv_window_get_graph_view (window))->is_lit;
  g_assert_true (is_lit[pv_test_find (pv_robot_get_study (), "logs/summary")]
                 && !is_lit[pv_test_find (pv_robot_get_study (), "input")]);
}

static void
test_baseline_and_lists (void)
{
  const char *path = pv_test_temporary_path ("changes.csv");
  PvWindow *window = start ();

  pv_robot_press ("Not on GPU (1)");
  pv_assert_contains (pv_robot_read_rows (find_list ("Nodes not on a GPU")),
                      "Asked for Asks for CPU:0 1 node\n");

  pv_robot_press ("Changes");
  pv_robot_press ("Keep as Baseline");
  for (guint i = 0; i < 2; i++)
    {
      pv_robot_click (pv_robot_locate (i ? "layer0" : "layer1"), GDK_BUTTON_PRIMARY);
      pv_robot_do ("key 1");
    }
  pv_assert_contains (pv_robot_read_label (window, "summary_label"),
                      "since the baseline: 41 nodes moved, +1 copy");
  pv_assert_contains (pv_robot_read_rows (find_list ("Before and after")), " Copies per run 2 3 +1\n");
  pv_robot_press ("Export as CSV…");
  pv_robot_choose_file (path);
  wait_for_file (path, "total,Copies in the step,2,3\r\n");
}

static void
test_log_is_filtered_and_saved (void)
{
  const char *path = pv_test_temporary_path ("placement.log");

  start ();
  pv_robot_press ("Filter the log");
  pv_robot_type ("neg3 cpu:0$");
  pv_robot_wait_until (g_str_equal (pv_robot_read_log (), " ▍CPU:0 layer7/neg3: (Neg): " LOCAL "CPU:0\n"));
  pv_robot_press ("Save…");
  pv_robot_choose_file (path);
  wait_for_file (path, "layer7/neg3: (Neg): " LOCAL "CPU:0\n");
}

static void
test_selection_goes_to_the_clipboard (void)
{
  GtkClipboard *clipboard = gtk_clipboard_get (GDK_SELECTION_CLIPBOARD);
  g_autoptr (GtkSelectionData) svg = NULL;
  g_autoptr (GdkPixbuf) image = NULL;

  start ();
  gtk_clipboard_set_text (clipboard, "", -1);
  pv_robot_click (pv_robot_locate ("layer1"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key ctrl+shift+c");
  pv_robot_wait_until (gtk_clipboard_wait_is_image_available (clipboard));
  svg = gtk_clipboard_wait_for_contents (clipboard, gdk_atom_intern_static_string ("image/svg+xml"));
  pv_assert_contains ((const char *) gtk_selection_data_get_data (svg), ">relu5<");
  g_assert_null (strstr ((const char *) gtk_selection_data_get_data (svg), ">layer2<"));
  image = gtk_clipboard_wait_for_image (clipboard);
  g_assert_cmpint (gdk_pixbuf_get_height (image), >, 1000);
}

/* Reading a pipe that nobody writes to takes for ever. */
static void
test_loading_can_be_cancelled (void)
{
  PvWindow *window = start ();
  const char *path = pv_test_temporary_path ("slow.pb");
  g_autoptr (GFile) file = g_file_new_for_path (path);
  const PvStudy *before = pv_robot_get_study ();

  g_assert_cmpint (mkfifo (path, 0600), ==, 0);
  pv_window_open (window, file, NULL);
  pv_robot_find ("Reading the file");
  pv_robot_pause (200);
  pv_robot_press ("cancel_button");
  g_assert_true (pv_robot_get_study () == before);
  g_assert_null (pv_robot_try_find ("cancel_button"));
  fclose (fopen (path, "w"));
}

static void
test_the_minimap_keeps_clear_of_the_filters (void)
{
  PvWindow *window = start ();
  GtkWidget *bar = pv_robot_get_part (window, "lens_bar"), *minimap = pv_robot_get_part (window, "minimap");
  int x, y;

  pv_robot_click (pv_robot_locate ("layer0"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key i");
  pv_robot_wait_until (gtk_widget_get_mapped (bar) && gtk_widget_get_mapped (minimap));
  gtk_widget_translate_coordinates (minimap, bar, 0, 0, &x, &y);
  g_assert_cmpint (y, >=, gtk_widget_get_allocated_height (bar));
}

static void
set_resolution (gpointer dots_per_inch)
{
  gdk_screen_set_resolution (gdk_screen_get_default (), GPOINTER_TO_INT (dots_per_inch));
}

static void
test_full_size_follows_the_text_scale (void)
{
  PvWindow *window;

  set_resolution (GINT_TO_POINTER (144));
  g_test_queue_destroy (set_resolution, GINT_TO_POINTER (96));
  window = pv_robot_start (pv_test_write_file ("one.pbtxt", CONST ("a", "", "1", ""), -1));
  g_assert_cmpfloat (pv_canvas_get_viewport (pv_window_get_canvas (window))->zoom, ==, 1.5);
  pv_robot_do ("key ctrl+minus ctrl+0");
  g_assert_cmpfloat (pv_canvas_get_viewport (pv_window_get_canvas (window))->zoom, ==, 1.5);
}

int
main (int argc, char **argv)
{
  pv_robot_init (&argc, &argv);
  g_test_add_func ("/explorer/costly-copy-in-three-clicks", test_costly_copy_in_three_clicks);
  g_test_add_func ("/explorer/search-and-pin-all-matches", test_search_and_pin_all_matches);
  g_test_add_func ("/explorer/outline-and-minimap", test_outline_and_minimap);
  g_test_add_func ("/explorer/filters-and-their-undoing", test_filters_and_their_undoing);
  g_test_add_func ("/explorer/highlights-and-colours", test_highlights_and_colours);
  g_test_add_func ("/explorer/baseline-and-lists", test_baseline_and_lists);
  g_test_add_func ("/explorer/log-is-filtered-and-saved", test_log_is_filtered_and_saved);
  g_test_add_func ("/explorer/selection-goes-to-the-clipboard", test_selection_goes_to_the_clipboard);
  g_test_add_func ("/explorer/loading-can-be-cancelled", test_loading_can_be_cancelled);
  g_test_add_func ("/explorer/the-minimap-keeps-clear-of-the-filters",
                   test_the_minimap_keeps_clear_of_the_filters);
  g_test_add_func ("/explorer/full-size-follows-the-text-scale", test_full_size_follows_the_text_scale);
  return g_test_run ();
}
