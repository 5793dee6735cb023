#include <signal.h>

#include "core/formats/pv-npy.h"
#include "tests/ui/window/pv-robot.h"
#include "ui/scene/export/pv-export.h"

#define EXAMPLE(name) pv_test_source_path ("data/examples/" name ".pbtxt")

static PvPoint
shift (PvPoint point, double x, double y)
{
  return (PvPoint){ point.x + x, point.y + y };
}

static const PvNode *
get_node (const char *name)
{
  return pv_robot_get_study ()->graph->nodes[pv_test_find (pv_robot_get_study (), name)];
}

/* Every box, edge, colour and word of the picture. */
static char *
dup_picture (PvWindow *window)
{
  const char *path = pv_test_temporary_path ("picture.svg");
  const PvPicture *shown = pv_graph_view_get_picture (pv_window_get_graph_view (window));
  g_autoptr (PvPicture) plain = pv_picture_new (shown->layout, shown->study, NULL);
  char *note = NULL;

  g_assert_true (pv_export (plain, &(PvExportOptions){ .page.theme = &pv_theme_light }, path, &note, NULL));
  return pv_test_read_file (path);
}

static void
test_draw_run_save_and_reopen (void)
{
  const char *path = pv_test_temporary_path ("drawn.placeviz");
  PvWindow *window = pv_robot_start (NULL);
  PvPoint before;
  g_autofree char *drawn = NULL;
  g_autofree char *reopened = NULL;

  pv_robot_draw_product ();

  pv_robot_click (pv_robot_locate ("Const"), GDK_BUTTON_SECONDARY);
  pv_robot_press ("CPU:0");
  pv_robot_press ("run_button");
  pv_assert_contains (pv_robot_read_log (),
                      "Copy Const:0  CPU:0 -> GPU:0  24 bytes\n ▍GPU:0 MatMul:0 = [[22, 28], [49, 64]]");

  pv_robot_do ("key ctrl+s");
  pv_robot_choose_file (path);
  pv_robot_wait_until (!pv_workspace_is_modified (pv_window_get_workspace (window)));
  drawn = dup_picture (window);
  before = pv_robot_locate ("MatMul");

  window = pv_robot_start (path);
  reopened = dup_picture (window);
  g_assert_cmpstr (reopened, ==, drawn);
  g_assert_cmpfloat_with_epsilon (pv_robot_locate ("MatMul").y, before.y, 2);
  pv_robot_press ("open_button");
  pv_robot_find ("drawn.placeviz");
  pv_robot_do ("key Escape");
}

static void
test_palette_click_and_drag (void)
{
  PvWindow *window = pv_robot_start (EXAMPLE ("classifier"));
  GtkTreeView *ops = GTK_TREE_VIEW (pv_robot_find ("Ops"));
  PvRect group = pv_robot_get_box ("hidden")->rect;

  pv_robot_drag (pv_robot_locate_row (ops, 2),
                 pv_robot_locate_point ((PvPoint){ group.x + 40, group.y + group.height - 30 }));
  pv_robot_wait_until (pv_graph_find (pv_robot_get_study ()->graph, "hidden/Placeholder") != PV_NONE);
  pv_robot_click (pv_robot_locate_row (ops, 1), GDK_BUTTON_PRIMARY);
  g_assert_cmpuint (pv_robot_get_study ()->graph->n_nodes, ==, 11);

  pv_robot_do ("key ctrl+z ctrl+z");
  g_assert_false (pv_workspace_is_modified (pv_window_get_workspace (window)));
}

static void
test_rewire_and_refuse_a_cycle (void)
{
  pv_robot_start (EXAMPLE ("matmul"));

  pv_robot_drag (pv_robot_locate_port ("MatMul", FALSE, 0), shift (pv_robot_locate ("MatMul"), -200, 60));
  g_assert_null (get_node ("MatMul")->inputs[0].node);
  pv_robot_press ("Problems (1)");
  pv_assert_contains (pv_robot_read_rows (GTK_TREE_VIEW (pv_robot_find ("List of problems"))),
                      "its input 'a' is not connected");

  pv_robot_drag (pv_robot_locate_port ("MatMul", FALSE, 1), pv_robot_locate_port ("MatMul", FALSE, 0));
  g_assert_cmpstr (get_node ("MatMul")->inputs[0].node, ==, "b");

  pv_robot_do ("keydown shift");
  pv_robot_drag (pv_robot_locate_port ("a", TRUE, 0), pv_robot_locate ("MatMul"));
  pv_robot_drag (pv_robot_locate_port ("MatMul", TRUE, 0), pv_robot_locate ("a"));
  pv_robot_do ("keyup shift");
  g_assert_cmpint (get_node ("MatMul")->inputs[2].port, ==, PV_CONTROL);
  pv_assert_contains (gtk_label_get_text (GTK_LABEL (pv_robot_find ("message_label"))),
                      "The change could not be made: that would make a cycle");
}

static void
test_move_group_paste_and_arrange (void)
{
  PvWindow *window = pv_robot_start (EXAMPLE ("matmul"));
  PvRect a = pv_robot_get_box ("a")->rect, b = pv_robot_get_box ("b")->rect;
  g_autofree char *text = NULL;

  pv_robot_drag (pv_robot_locate ("a"), shift (pv_robot_locate ("a"), -40, -70));
  g_assert_cmpfloat (pv_robot_get_box ("a")->rect.y, ==, a.y - 70);

  pv_robot_do ("keydown shift");
  pv_robot_drag (shift (pv_robot_locate ("a"), -90, -50), pv_robot_locate ("b"));
  pv_robot_do ("keyup shift key ctrl+g");
  pv_robot_enter ("in");
  g_assert_cmpfloat (pv_robot_get_box ("in/a")->rect.y, ==, a.y - 70);
  g_assert_cmpfloat (pv_robot_get_box ("in/b")->rect.x, ==, b.x);

  pv_robot_do ("key ctrl+c ctrl+v");
  text = gtk_clipboard_wait_for_text (gtk_clipboard_get (GDK_SELECTION_CLIPBOARD));
  pv_assert_contains (text, "name: \"in/a\"");
  pv_test_find (pv_robot_get_study (), "in_1/b");

  pv_robot_do ("key ctrl+z ctrl+z Escape ctrl+shift+a");
  g_assert_cmpfloat (pv_robot_get_box ("a")->rect.y, ==, a.y);
  g_assert_true (pv_workspace_is_modified (pv_window_get_workspace (window)));
}

static void
test_inspect_a_tensor (void)
{
  const char *path = pv_test_temporary_path ("b.npy");
  g_autoptr (PvTensor) saved = NULL;

  pv_robot_start (EXAMPLE ("matmul"));
  pv_robot_click (pv_robot_locate ("b"), GDK_BUTTON_PRIMARY);
  pv_robot_press ("Run to Here");
  pv_robot_find ("1 to 6");
  g_assert_null (strstr (pv_robot_read_log (), "MatMul:0 ="));

  pv_robot_press ("Copy to CPU");
  pv_assert_contains (pv_robot_read_log (), "Copy b:0  GPU:0 -> CPU:0  24 bytes  (on request)");
  pv_robot_press ("Save .npy…");
  pv_robot_choose_file (path);
  saved = pv_npy_read (path, NULL);
  g_assert_cmpint (saved->shape.dim[0], ==, 3);

  pv_robot_click (pv_robot_locate ("a"), GDK_BUTTON_PRIMARY);
  pv_robot_press ("Load .npy…");
  pv_robot_choose_file (path);
  pv_assert_contains (gtk_entry_get_text (GTK_ENTRY (pv_robot_find ("Value"))), "[[1, 2], [3, 4], [5, 6]]");
}

static void
test_a_click_commits_what_was_typed (void)
{
  pv_robot_start (EXAMPLE ("matmul"));
  pv_robot_click (pv_robot_locate ("a"), GDK_BUTTON_PRIMARY);
  pv_robot_click (pv_robot_locate_widget (pv_robot_find ("Value")), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key ctrl+a");
  pv_robot_type ("[[7, 7, 7], [7, 7, 7]]");
  pv_robot_click (pv_robot_locate ("b"), GDK_BUTTON_PRIMARY);
  pv_assert_contains (gtk_entry_get_text (GTK_ENTRY (pv_robot_find ("Value"))), "[[1, 2], [3, 4], [5, 6]]");
  pv_robot_click (pv_robot_locate ("a"), GDK_BUTTON_PRIMARY);
  pv_assert_contains (gtk_entry_get_text (GTK_ENTRY (pv_robot_find ("Value"))), "7");
}

static void
test_rename_and_refused_text (void)
{
  pv_robot_start (EXAMPLE ("classifier"));
  pv_robot_click (pv_robot_locate ("hidden/weights"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key F2");
  pv_robot_enter ("w2");
  g_assert_cmpstr (get_node ("hidden/MatMul")->inputs[1].node, ==, "hidden/w2");

  pv_robot_do ("key ctrl+z ctrl+shift+z");
  pv_robot_click (pv_robot_locate ("hidden/w2"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key ctrl+i");
  pv_robot_type ("[1, 2");
  pv_robot_click (pv_robot_locate ("hidden/MatMul"), GDK_BUTTON_PRIMARY);
  pv_robot_find ("“[1, 2” was not taken: a ']' is missing");
}

static void
test_machine_dialog (void)
{
  PvWindow *window = pv_robot_start (EXAMPLE ("matmul"));

  pv_robot_open_machine_dialog ();
  pv_robot_press ("Add GPU");
  pv_robot_press ("Show GPU:0");
  pv_robot_find ("GPU:0 is physical GPU 1");
  g_assert_cmpint (pv_placement_get_device (pv_robot_get_study ()->placement, 0)->physical_index, ==, 1);

  pv_robot_press ("presets_button");
  pv_robot_press ("Worker with Parameter Servers");
  g_assert_cmpuint (
      pv_workspace_get_document (pv_window_get_workspace (window))->settings.values[PV_TF_PS_TASKS], ==, 2);
  g_assert_cmpstr (pv_placement_get_device (pv_robot_get_study ()->placement, 0)->full_name, ==,
                   "/job:worker/replica:0/task:0/device:GPU:0");
}

static void
click_last_column (const char *list)
{
  GtkWidget *view = pv_robot_find (list);

  pv_robot_click (
      shift (pv_robot_locate_row (GTK_TREE_VIEW (view), 0), gtk_widget_get_allocated_width (view) - 100, 0),
      GDK_BUTTON_PRIMARY);
}

static void
test_remedies_and_pins (void)
{
  pv_robot_start (EXAMPLE ("matmul"));
  pv_robot_click (pv_robot_locate ("MatMul"), GDK_BUTTON_PRIMARY);
  pv_robot_press ("Requested device");
  pv_robot_enter ("/job:ps");
  pv_robot_press ("Problems (1)");
  click_last_column ("List of problems");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "MatMul"), ==, "ps CPU:0");

  pv_robot_press ("Pins (1)");
  click_last_column ("List of pins");
  g_assert_cmpstr (pv_test_device (pv_robot_get_study (), "MatMul"), ==, "GPU:0");
}

static void
test_closing_asks_and_spares_the_graphdef (void)
{
  g_autofree char *original = pv_test_read_file (EXAMPLE ("matmul"));
  const char *path = pv_test_write_file ("mine.pbtxt", original, -1);
  PvWindow *window = pv_robot_start (path);
  g_autofree char *after = NULL;

  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  pv_robot_do ("key Down Delete ctrl+q");
  pv_robot_press ("Cancel");
  g_assert_nonnull (window);

  pv_robot_focus (GTK_WIDGET (window));
  pv_robot_do ("key ctrl+q");
  pv_robot_press ("Save");
  pv_robot_choose_file (pv_test_temporary_path ("mine"));
  pv_robot_wait_until (!g_atomic_pointer_get (&window));
  after = pv_test_read_file (path);
  g_assert_cmpstr (after, ==, original);
  g_assert_true (g_file_test (pv_test_temporary_path ("mine.placeviz"), G_FILE_TEST_EXISTS));
}

static gboolean
has_recovery_copy (void)
{
  g_autoptr (GDir) folder = g_dir_open (pv_test_temporary_path ("placeviz/recovery"), 0, NULL);

  for (const char *name; folder && (name = g_dir_read_name (folder));)
    {
      g_autofree char *path = g_build_filename (pv_test_temporary_path ("placeviz/recovery"), name, NULL);
      g_autofree char *content = NULL;

      if (g_str_has_suffix (name, ".placeviz") && g_file_get_contents (path, &content, NULL, NULL)
          && strstr (content, "\"name\": \"Softmax\""))
        return TRUE;
    }
  return FALSE;
}

/* The robot cannot see when the window of another process is ready for keys. */
static gboolean
try_edit_in_other_process (void)
{
  pv_robot_do ("key Escape n");
  pv_robot_pause (300);
  pv_robot_enter ("softmax");
  pv_robot_pause (1000);
  return has_recovery_copy ();
}

static void
test_work_is_recovered_after_a_kill (void)
{
  g_autoptr (GSubprocess) victim = g_subprocess_new (
      G_SUBPROCESS_FLAGS_NONE, NULL, pv_test_build_path ("app/placeviz"), EXAMPLE ("matmul"), NULL);
  PvWindow *window;

  pv_robot_do ("search --sync --onlyvisible --name matmul.pbtxt windowfocus sleep 1");
  pv_robot_wait_until (try_edit_in_other_process ());
  g_subprocess_send_signal (victim, SIGKILL);
  g_assert_true (g_subprocess_wait (victim, NULL, NULL));

  window = pv_robot_start (NULL);
  pv_window_offer_recovery (window);
  pv_robot_find ("Placeviz ended with unsaved changes to matmul.pbtxt.");
  pv_robot_pause (400);
  pv_robot_press ("recover_button");
  pv_test_find (pv_robot_get_study (), "Softmax");
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "• matmul.pbtxt");
  g_assert_false (pv_workspace_has_document_file (pv_window_get_workspace (window)));
}

static void
drag_data_get_cb (GtkWidget *source, GdkDragContext *context, GtkSelectionData *data)
{
  g_autofree char *uri = g_filename_to_uri (EXAMPLE ("classifier"), NULL, NULL);

  gtk_selection_data_set_uris (data, (char *[]){ uri, NULL });
}

static void
test_a_dropped_file_opens (void)
{
  PvWindow *window = pv_robot_start (NULL);
  GtkWidget *source = g_object_new (GTK_TYPE_WINDOW, "type", GTK_WINDOW_POPUP, "default-width", 80,
                                    "default-height", 80, NULL);

  gtk_drag_source_set (source, GDK_BUTTON1_MASK, NULL, 0, GDK_ACTION_COPY);
  gtk_drag_source_add_uri_targets (source);
  g_signal_connect (source, "drag-data-get", G_CALLBACK (drag_data_get_cb), NULL);
  gtk_window_move (GTK_WINDOW (source), 1480, 100);
  gtk_widget_show (source);
  pv_robot_pause (200);
  pv_robot_drag (pv_robot_locate_widget (source),
                 pv_robot_locate_widget (GTK_WIDGET (pv_window_get_canvas (window))));
  pv_robot_wait_until (pv_robot_get_study ()->graph->n_nodes == 9);
  gtk_widget_destroy (source);
}

static void
test_the_size_is_remembered (void)
{
  PvWindow *window = pv_robot_start (NULL);
  g_autoptr (GSettings) settings = g_object_ref (pv_window_get_settings (window));
  int width, height;

  gtk_window_resize (GTK_WINDOW (window), 1200, 700);
  pv_robot_pause (300);
  pv_robot_do ("key ctrl+q");
  gtk_window_get_size (GTK_WINDOW (pv_robot_start (NULL)), &width, &height);
  g_settings_reset (settings, "window-size");
  g_assert_cmpint (width, ==, 1200);
}

static void
assert_named (GtkWidget *widget, gpointer count)
{
  if (!gtk_widget_get_mapped (widget))
    return;
  if (GTK_IS_BUTTON (widget) || GTK_IS_ENTRY (widget) || GTK_IS_COMBO_BOX (widget) || GTK_IS_SWITCH (widget)
      || GTK_IS_TREE_VIEW (widget) || GTK_IS_DRAWING_AREA (widget))
    {
      const char *name = atk_object_get_name (gtk_widget_get_accessible (widget));

      if (!name || !name[0])
        g_error ("a %s has no accessible name", G_OBJECT_TYPE_NAME (widget));
      (*(guint *) count)++;
    }
  else if (GTK_IS_CONTAINER (widget))
    gtk_container_forall (GTK_CONTAINER (widget), assert_named, count);
}

static void
test_every_control_has_a_name (void)
{
  PvWindow *window = pv_robot_start (EXAMPLE ("matmul"));
  guint count = 0;

  pv_robot_press ("run_button");
  pv_robot_click (pv_robot_locate ("MatMul"), GDK_BUTTON_PRIMARY);
  assert_named (GTK_WIDGET (window), &count);
  pv_robot_click (pv_robot_locate ("a"), GDK_BUTTON_PRIMARY);
  assert_named (GTK_WIDGET (window), &count);
  pv_robot_do ("key ctrl+m");
  assert_named (gtk_widget_get_toplevel (pv_robot_find ("presets_button")), &count);
  g_assert_cmpuint (count, >, 60);
}

static void
test_editing_starts_at_the_first_input (void)
{
  const char *text = CONST ("a", "", "1", "") CONST ("b", "", "2", "") OP ("relu", "Relu", "'a'", "");

  pv_robot_start (pv_test_write_file ("relu.pbtxt", text, -1));
  pv_robot_click (pv_robot_locate ("relu"), GDK_BUTTON_PRIMARY);
  pv_robot_do ("key ctrl+i");
  pv_robot_enter ("b");
  g_assert_cmpstr (get_node ("relu")->inputs[0].node, ==, "b");
}

int
main (int argc, char **argv)
{
  pv_robot_init (&argc, &argv);
  g_test_add_func ("/editor/draw-run-save-and-reopen", test_draw_run_save_and_reopen);
  g_test_add_func ("/editor/palette-click-and-drag", test_palette_click_and_drag);
  g_test_add_func ("/editor/rewire-and-refuse-a-cycle", test_rewire_and_refuse_a_cycle);
  g_test_add_func ("/editor/move-group-paste-and-arrange", test_move_group_paste_and_arrange);
  g_test_add_func ("/editor/inspect-a-tensor", test_inspect_a_tensor);
  g_test_add_func ("/editor/rename-and-refused-text", test_rename_and_refused_text);
  g_test_add_func ("/editor/machine-dialog", test_machine_dialog);
  g_test_add_func ("/editor/remedies-and-pins", test_remedies_and_pins);
  g_test_add_func ("/editor/closing-asks-and-spares-the-graphdef", test_closing_asks_and_spares_the_graphdef);
  g_test_add_func ("/editor/work-is-recovered-after-a-kill", test_work_is_recovered_after_a_kill);
  g_test_add_func ("/editor/a-dropped-file-opens", test_a_dropped_file_opens);
  g_test_add_func ("/editor/the-size-is-remembered", test_the_size_is_remembered);
  g_test_add_func ("/editor/every-control-has-a-name", test_every_control_has_a_name);
  g_test_add_func ("/editor/a-click-commits-what-was-typed", test_a_click_commits_what_was_typed);
  g_test_add_func ("/editor/editing-starts-at-the-first-input", test_editing_starts_at_the_first_input);
  return g_test_run ();
}
