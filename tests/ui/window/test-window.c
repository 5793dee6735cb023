#include "tests/ui/window/pv-robot.h"
#include "ui/scene/paint/pv-gantt.h"

#define FIRST_LANE_Y 30

static void
choose_device (const char *name, const char *item)
{
  pv_robot_click (pv_robot_locate (name), GDK_BUTTON_SECONDARY);
  pv_robot_press (item);
}

static void
test_main_job (void)
{
  const char *path = pv_test_temporary_path ("picture.svg");
  PvWindow *window = pv_robot_start (NULL);
  g_autofree char *svg = NULL;
  PvRect before;

  pv_robot_press ("open_button");
  pv_robot_press ("MatMul with No Scopes");
  pv_assert_contains (gtk_window_get_title (GTK_WINDOW (window)), "matmul.pbtxt");
  pv_assert_contains (pv_robot_read_log (), "a: (Const): " LOCAL "GPU:0");

  before = pv_robot_get_box ("MatMul")->rect;
  choose_device ("a", "CPU:0");
  choose_device ("b", "CPU:0");
  g_assert_true (before.x == pv_robot_get_box ("MatMul")->rect.x
                 && before.y == pv_robot_get_box ("MatMul")->rect.y);
  pv_assert_contains (pv_robot_read_label (window, "summary_label"), "2 copies per run, 48 bytes");

  pv_robot_press ("run_button");
  pv_assert_contains (pv_robot_read_log (),
                      "b: (Const): " LOCAL "CPU:0\n"
                      " ▍GPU:0 MatMul: (MatMul): " LOCAL "GPU:0\n"
                      " ▍ Copy a:0  CPU:0 -> GPU:0  24 bytes\n"
                      " ▍ Copy b:0  CPU:0 -> GPU:0  24 bytes\n"
                      " ▍GPU:0 MatMul:0 = [[22, 28], [49, 64]]  float32 [2, 2] on " LOCAL "GPU:0");

  pv_robot_export (path);
  pv_robot_wait_until (g_file_test (path, G_FILE_TEST_EXISTS)
                       && strstr ((g_free (svg), svg = pv_test_read_file (path)), "</svg>"));
  pv_assert_contains (svg, ">24 bytes</text>");
  pv_assert_contains (svg, ">copy between devices</text>");
}

static void
test_a_choice_takes_over_its_preview (void)
{
  PvWindow *window = pv_robot_start (pv_test_source_path ("data/examples/matmul.pbtxt"));
  const GPtrArray *previews = pv_workspace_get_previews (pv_window_get_workspace (window));
  g_autoptr (PvDifference) on_cpu = NULL;

  pv_robot_click (pv_robot_locate ("a"), GDK_BUTTON_SECONDARY);
  pv_robot_wait_until (previews->len == 3);
  on_cpu = pv_difference_ref (previews->pdata[1]);
  pv_robot_press ("CPU:0");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "a"), ==, "CPU:0");
  g_assert_true (pv_robot_get_study ()->placement == on_cpu->after->placement);
  pv_robot_wait_until (previews->len == 0);
}

static void
test_groups_and_log_lines (void)
{
  PvWindow *window = pv_robot_start (pv_test_source_path ("data/examples/classifier.pbtxt"));
  PvPoint title = pv_robot_locate ("hidden");

  pv_robot_double_click (title);
  g_assert_false (pv_robot_get_box ("hidden")->is_open);
  g_assert_cmpfloat_with_epsilon (pv_robot_locate ("hidden").x, title.x, 2);

  choose_device ("hidden", "GPU:1");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "hidden/Relu"), ==, "GPU:1");

  pv_robot_click (pv_robot_locate_row (GTK_TREE_VIEW (pv_robot_find ("Placement log")), 1),
                  GDK_BUTTON_PRIMARY);
  g_assert_true (pv_robot_get_box ("hidden")->is_open);
  g_assert_cmpuint (pv_graph_view_get_only_selected (pv_window_get_graph_view (window)), ==,
                    pv_robot_get_box ("hidden/weights")->item);
}

static void
test_typed_scope_and_strict_error (void)
{
  pv_robot_start (pv_test_source_path ("data/examples/matmul.pbtxt"));
  choose_device ("MatMul", "Other Scope…");
  pv_robot_enter ("cuda:0");
  pv_assert_contains (gtk_label_get_text (GTK_LABEL (pv_robot_find ("remark"))), "not a device scope");
  pv_robot_do ("key ctrl+a");
  pv_robot_enter ("gpu:5");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "MatMul"), ==, "GPU:0");

  pv_robot_toggle_fallback ();
  pv_robot_wait_until (!pv_test_device (pv_robot_get_study (), "MatMul"));
  pv_assert_contains (pv_robot_read_log (),
                      "Cannot assign a device for operation 'MatMul': it asks for GPU:5");

  choose_device ("MatMul", "Automatic");
  g_assert_cmpuint (pv_robot_get_study ()->placement->errors->len, ==, 0);
}

static void
test_keys_pan_and_zoom (void)
{
  PvWindow *window = pv_robot_start (pv_test_source_path ("data/examples/matmul.pbtxt"));
  PvPoint before = pv_robot_locate ("a");

  pv_robot_drag ((PvPoint){ before.x, before.y - 100 }, (PvPoint){ before.x + 30, before.y - 60 });
  g_assert_cmpfloat_with_epsilon (pv_robot_locate ("a").y, before.y + 40, 2);
  pv_robot_do ("keydown ctrl click 4 keyup ctrl");
  g_assert_cmpfloat (pv_canvas_get_viewport (pv_window_get_canvas (window))->zoom, >, 1.1);
  pv_robot_do ("key f");
  g_assert_cmpfloat (pv_canvas_get_viewport (pv_window_get_canvas (window))->zoom, ==, 1);

  pv_robot_click (pv_robot_locate ("a"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key Down 1");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "MatMul"), ==, "CPU:0");
}

static void
test_stop_cancels (void)
{
  g_autoptr (GString) text = g_string_new (CONST ("m0", DIM (2500) DIM (2500), "0", ""));
  PvWindow *window;

  for (guint i = 1; i < 100; i++)
    g_string_append_printf (text, OP ("m%u", "MatMul", "'m%u', 'm0'", ""), i, i - 1);
  window = pv_robot_start (pv_test_write_file ("slow.pbtxt", text->str, -1));
  pv_robot_press ("run_button");
  pv_robot_wait_until (gtk_widget_get_mapped (pv_robot_get_part (window, "progress_bar")));
  pv_robot_press ("stop_button");
  pv_assert_contains (pv_robot_read_log (), "The run was stopped.");
}

static const char *
read_below (GtkWidget *heading)
{
  GtkWidget *grid = gtk_widget_get_parent (heading);
  int row;

  gtk_container_child_get (GTK_CONTAINER (grid), heading, "top-attach", &row, NULL);
  return gtk_label_get_text (GTK_LABEL (gtk_grid_get_child_at (GTK_GRID (grid), 0, row + 1)));
}

/* The middle of the node's bar in the first lane of the set-up, wherever this machine's speed has put it. */
static PvPoint
locate_bar (const PvTimeline *timeline, const char *node)
{
  GtkWidget *chart = pv_robot_find ("Timeline chart");
  PvRect area = { 0, 0, gtk_widget_get_allocated_width (chart), gtk_widget_get_allocated_height (chart) };
  g_autoptr (PvLabels) labels = pv_labels_new ();
  PvGantt gantt = { { .labels = labels, .visible = area }, timeline, .shows_set_up = TRUE };
  PvPoint middle = pv_robot_locate_widget (chart);
  int left = 0, right = 0;

  gantt.length = pv_gantt_get_duration (&gantt);
  for (int x = 0; x < area.width; x++)
    {
      const PvLane *lane;
      const PvSpan *span = pv_gantt_find_span (&gantt, (PvPoint){ x, FIRST_LANE_Y }, &lane);

      if (span && span->kind == PV_SPAN_COMPUTE
          && span->nodes[0] == pv_test_find (pv_robot_get_study (), node))
        {
          left = left ? left : x;
          right = x;
        }
    }
  g_assert_cmpint (left, >, 0);
  return (PvPoint){ middle.x + (left + right - area.width) / 2, middle.y + FIRST_LANE_Y - area.height / 2 };
}

static void
test_timeline_and_measured_values (void)
{
  const char *path = pv_test_temporary_path ("trace.json");
  PvWindow *window = pv_robot_start (pv_test_write_file (
      "timed.pbtxt",
      NODES (CONST ("x", DIM (1200) DIM (1200), "1", DEVICE ("/cpu:0")),
             OP ("product", "MatMul", "'x', 'x'", DEVICE ("/cpu:0")), INTS ("axes", DIM (2), "0, 1"),
             OP ("y", "Max", "'product', 'axes'", DEVICE ("/cpu:0"))),
      -1));

  pv_robot_press ("Timeline");
  pv_robot_press ("run_button");
  pv_robot_wait_until (pv_runner_get_timeline (pv_window_get_runner (window)));
  pv_robot_click (locate_bar (pv_runner_get_timeline (pv_window_get_runner (window)), "product"),
                  GDK_BUTTON_PRIMARY);
  g_assert_cmpuint (pv_graph_view_get_only_selected (pv_window_get_graph_view (window)), ==,
                    pv_robot_get_box ("product")->item);
  pv_robot_find ("1200 to 1200");
  pv_assert_contains (read_below (pv_robot_find ("Time")), "once: it is the same on every step");

  pv_robot_do ("key Right Right");
  g_assert_cmpuint (pv_graph_view_get_only_selected (pv_window_get_graph_view (window)), ==,
                    pv_robot_get_box ("y")->item);
  pv_robot_press ("Save Trace…");
  pv_robot_choose_file (path);
  pv_robot_wait_until (g_file_test (path, G_FILE_TEST_EXISTS));
}

static void
test_compare_devices (void)
{
  pv_robot_start (pv_test_source_path ("data/examples/matmul.pbtxt"));
  pv_robot_do ("key ctrl+shift+r");
  pv_robot_find ("Set-up, once");
  pv_robot_find ("predicted, since it is simulated");
  pv_robot_find ("Only CPU:0 ran the step, so there are no results to compare.");
}

static void
test_bad_file_keeps_the_graph (void)
{
  PvWindow *window = pv_robot_start (pv_test_source_path ("data/examples/matmul.pbtxt"));

  pv_robot_do ("key ctrl+o");
  pv_robot_choose_file (pv_test_write_file ("bad.pbtxt", "node { <b> }", -1));
  pv_assert_contains (gtk_label_get_text (GTK_LABEL (pv_robot_find ("message_label"))),
                      "bad.pbtxt: line 1: ");
  pv_robot_wait_for_message ("The file could not be opened: ");
  g_assert_cmpuint (pv_workspace_get_study (pv_window_get_workspace (window))->graph->n_nodes, ==, 3);
}

static GtkInfoBar *
get_bar (PvWindow *window, const char *id)
{
  return GTK_INFO_BAR (pv_robot_get_part (window, id));
}

/* GtkInfoBar resets these after a template has set them. */
static void
test_bars_keep_their_look (void)
{
  PvWindow *window = pv_robot_start (NULL);

  g_assert_true (gtk_info_bar_get_show_close_button (get_bar (window, "message_bar")));
  g_assert_cmpint (gtk_info_bar_get_message_type (get_bar (window, "model_bar")), ==, GTK_MESSAGE_WARNING);
  g_assert_cmpint (gtk_info_bar_get_message_type (get_bar (window, "recovery_bar")), ==,
                   GTK_MESSAGE_QUESTION);
}

static void
test_entries_offer_no_emoji (void)
{
  PvWindow *window = pv_robot_start (NULL);
  GtkWidget *focus;

  pv_robot_do ("key ctrl+k");
  focus = gtk_window_get_focus (GTK_WINDOW (window));
  g_assert_cmpint (gtk_entry_get_input_hints (GTK_ENTRY (focus)), ==, GTK_INPUT_HINT_NO_EMOJI);
}

static void
test_title_and_actions_follow_edits (void)
{
  PvWindow *window = pv_robot_start (pv_test_source_path ("data/examples/matmul.pbtxt"));
  GtkHeaderBar *header_bar = GTK_HEADER_BAR (pv_robot_get_part (window, "header_bar"));
  GActionGroup *actions = G_ACTION_GROUP (window);

  g_assert_cmpstr (gtk_header_bar_get_title (header_bar), ==, "matmul.pbtxt");
  g_assert_false (g_action_group_get_action_enabled (actions, "undo"));

  pv_robot_click (pv_robot_locate ("a"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key 1");
  g_assert_cmpstr (gtk_header_bar_get_title (header_bar), ==, "• matmul.pbtxt");
  g_assert_true (g_action_group_get_action_enabled (actions, "undo"));
  g_assert_false (g_action_group_get_action_enabled (actions, "redo"));

  pv_robot_do ("key ctrl+z");
  g_assert_cmpstr (gtk_header_bar_get_title (header_bar), ==, "matmul.pbtxt");
  g_assert_false (g_action_group_get_action_enabled (actions, "undo"));
  g_assert_true (g_action_group_get_action_enabled (actions, "redo"));
}

int
main (int argc, char **argv)
{
  pv_robot_init (&argc, &argv);
  g_test_add_func ("/window/main-job", test_main_job);
  g_test_add_func ("/window/a-choice-takes-over-its-preview", test_a_choice_takes_over_its_preview);
  g_test_add_func ("/window/groups-and-log-lines", test_groups_and_log_lines);
  g_test_add_func ("/window/typed-scope-and-strict-error", test_typed_scope_and_strict_error);
  g_test_add_func ("/window/keys-pan-and-zoom", test_keys_pan_and_zoom);
  g_test_add_func ("/window/stop-cancels", test_stop_cancels);
  g_test_add_func ("/window/timeline-and-measured-values", test_timeline_and_measured_values);
  g_test_add_func ("/window/compare-devices", test_compare_devices);
  g_test_add_func ("/window/bad-file-keeps-the-graph", test_bad_file_keeps_the_graph);
  g_test_add_func ("/window/bars-keep-their-look", test_bars_keep_their_look);
  g_test_add_func ("/window/entries-offer-no-emoji", test_entries_offer_no_emoji);
  g_test_add_func ("/window/title-and-actions-follow-edits", test_title_and_actions_follow_edits);
  return g_test_run ();
}
