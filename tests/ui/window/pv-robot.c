#include "tests/ui/window/pv-robot.h"

#include <gdk/gdkx.h>
#include <unistd.h>

#include "ui/window/pv-application.h"

static GtkApplication *application;
static PvWindow *window;

typedef struct
{
  const char *name;
  GtkWidget *found;
  GtkWidget *label;
} Search;

void
pv_robot_init (int *argc, char ***argv)
{
  pv_test_init (argc, argv);
  application = pv_application_new ();
  g_assert_true (g_application_register (G_APPLICATION (application), NULL, NULL));
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, "gtk-recent-files-enabled",
                FALSE, NULL);
}

static gboolean
set_flag (gpointer flag)
{
  *(gboolean *) flag = TRUE;
  return G_SOURCE_REMOVE;
}

void
pv_robot_pause (guint milliseconds)
{
  gboolean is_over = FALSE;

  /* Ends a test that is stuck in the main loop of one of GTK's own dialogs. */
  alarm (PV_ROBOT_TIMEOUT / G_TIME_SPAN_SECOND);
  g_timeout_add (milliseconds, set_flag, &is_over);
  while (!is_over)
    g_main_context_iteration (NULL, TRUE);
}

static gboolean
is_busy (void)
{
  return window
         && (pv_workspace_is_busy (pv_window_get_workspace (window))
             || pv_graph_view_is_busy (pv_window_get_graph_view (window)));
}

static GdkFrameClock *
get_clock (void)
{
  return window && gtk_widget_get_mapped (GTK_WIDGET (window))
             ? gtk_widget_get_frame_clock (GTK_WIDGET (window))
             : NULL;
}

/* On a busy machine, a pause can pass without one. */
static void
wait_for_frame (void)
{
  gint64 last;

  if (!get_clock ())
    return;
  last = gdk_frame_clock_get_frame_counter (get_clock ());
  gdk_frame_clock_request_phase (get_clock (), GDK_FRAME_CLOCK_PHASE_LAYOUT);
  pv_robot_wait_until (!get_clock () || gdk_frame_clock_get_frame_counter (get_clock ()) != last);
}

static void
take_events (void)
{
  gdk_display_sync (gdk_display_get_default ());
  pv_robot_pause (50);
}

/* Until then, boxes and widgets may be about to move. */
static void
wait_for_picture (void)
{
  pv_robot_wait_until (!is_busy ());
  wait_for_frame ();
}

/* It spans a few frames, in which widgets get their new sizes. */
static void
settle (void)
{
  take_events ();
  wait_for_picture ();
  pv_robot_pause (30);
}

static void
close_window (gpointer unused)
{
  if (window)
    gtk_widget_destroy (GTK_WIDGET (window));
  g_clear_weak_pointer (&window);
  settle ();
}

PvWindow *
pv_robot_start (const char *path)
{
  g_autoptr (GFile) file = path ? g_file_new_for_path (path) : NULL;

  close_window (NULL);
  g_set_weak_pointer (&window, pv_window_new (application));
  g_test_queue_destroy (close_window, NULL);
  gtk_window_present (GTK_WINDOW (window));
  if (file)
    pv_window_open (window, file, NULL);
  pv_robot_wait_until (gtk_widget_get_mapped (GTK_WIDGET (window)));
  pv_robot_focus (GTK_WIDGET (window));
  return window;
}

static void
run_xdotool (const char *const *argv)
{
  g_autoptr (GSubprocess) process = g_subprocess_newv (argv, G_SUBPROCESS_FLAGS_NONE, NULL);

  g_assert_nonnull (process);
  pv_robot_wait_until (!g_subprocess_get_identifier (process));
  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
}

void
pv_robot_do (const char *format, ...)
{
  g_autoptr (GString) command = g_string_new ("xdotool ");
  g_auto (GStrv) argv = NULL;
  va_list args;

  va_start (args, format);
  g_string_append_vprintf (command, format, args);
  va_end (args);
  argv = g_strsplit (command->str, " ", -1);
  run_xdotool ((const char *const *) argv);
  settle ();
}

void
pv_robot_type (const char *text)
{
  run_xdotool ((const char *[]){ "xdotool", "type", "--delay", "6", "--", text, NULL });
  settle ();
}

void
pv_robot_enter (const char *text)
{
  pv_robot_type (text);
  pv_robot_do ("key Return");
}

/* Comes before every press, which would otherwise land on any tooltip that covers the place. */
static void
point_at (PvPoint at)
{
  g_autofree char *x = g_strdup_printf ("%.0f", at.x);
  g_autofree char *y = g_strdup_printf ("%.0f", at.y);

  run_xdotool ((const char *[]){ "xdotool", "mousemove", x, y, NULL });
  take_events ();
  wait_for_frame ();
}

void
pv_robot_click (PvPoint at, int button)
{
  point_at (at);
  pv_robot_do ("click %d", button);
}

void
pv_robot_drag (PvPoint from, PvPoint to)
{
  point_at (from);
  pv_robot_do ("mousedown 1 sleep 0.05 mousemove %.0f %.0f", (from.x + to.x) / 2, (from.y + to.y) / 2);
  pv_robot_do ("mousemove %.0f %.0f sleep 0.05 mousemove %.0f %.0f", to.x + 1, to.y, to.x, to.y);
  pv_robot_do ("mouseup 1");
}

static void
search_widget (GtkWidget *widget, gpointer data)
{
  Search *search = data;

  if (search->found || !gtk_widget_get_mapped (widget))
    return;

  /* A label stands for its button or tab, unless a control has that name itself. */
  if (g_strcmp0 (gtk_buildable_get_name (GTK_BUILDABLE (widget)), search->name) == 0
      || (!GTK_IS_LABEL (widget)
          && g_strcmp0 (atk_object_get_name (gtk_widget_get_accessible (widget)), search->name) == 0))
    search->found = widget;
  else if (GTK_IS_LABEL (widget) && !search->label
           && g_str_equal (gtk_label_get_text (GTK_LABEL (widget)), search->name))
    search->label = widget;
  else if (GTK_IS_CONTAINER (widget))
    gtk_container_forall (GTK_CONTAINER (widget), search_widget, search);
}

GtkWidget *
pv_robot_try_find (const char *name)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();
  Search search = { .name = name };

  /* A menu or a dialog, while there is one, has the clicks to itself. */
  if (gtk_grab_get_current ())
    search_widget (gtk_grab_get_current (), &search);
  if (!search.label)
    g_list_foreach (windows, (GFunc) search_widget, &search);
  return search.found ? search.found : search.label;
}

static void
search_part (GtkWidget *widget, gpointer data)
{
  Search *search = data;

  if (search->found)
    return;
  if (g_strcmp0 (gtk_buildable_get_name (GTK_BUILDABLE (widget)), search->name) == 0)
    search->found = widget;
  else if (GTK_IS_CONTAINER (widget))
    gtk_container_forall (GTK_CONTAINER (widget), search_part, search);
}

GtkWidget *
pv_robot_get_part (PvWindow *owner, const char *id)
{
  Search search = { .name = id };

  search_part (GTK_WIDGET (owner), &search);
  if (!search.found)
    g_error ("The window has no part with the id %s", id);
  return search.found;
}

const char *
pv_robot_read_label (PvWindow *owner, const char *id)
{
  return gtk_label_get_text (GTK_LABEL (pv_robot_get_part (owner, id)));
}

void
pv_robot_show_page (PvWindow *owner, const char *id)
{
  GtkWidget *page = pv_robot_get_part (owner, id);
  GtkNotebook *notebook = GTK_NOTEBOOK (gtk_widget_get_parent (page));

  gtk_notebook_set_current_page (notebook, gtk_notebook_page_num (notebook, page));
}

/* A widget is mapped a frame before it is given its place. */
static gboolean
has_its_place (GtkWidget *widget)
{
  GtkAllocation place = { .x = -1 };

  if (widget)
    gtk_widget_get_allocation (widget, &place);
  return place.x != -1;
}

GtkWidget *
pv_robot_find (const char *name)
{
  g_test_message ("Looking for %s", name);
  wait_for_frame ();
  pv_robot_wait_until (has_its_place (pv_robot_try_find (name)));
  return pv_robot_try_find (name);
}

void
pv_robot_press (const char *name)
{
  pv_robot_click (pv_robot_locate_widget (pv_robot_find (name)), GDK_BUTTON_PRIMARY);
}

void
pv_robot_wait_for_message (const char *part)
{
  g_test_message ("Waiting for the message %s", part);
  pv_robot_wait_until (gtk_widget_get_visible (pv_robot_get_part (window, "message_bar"))
                       && strstr (pv_robot_read_label (window, "message_label"), part));
}

void
pv_robot_focus (GtkWidget *toplevel)
{
  g_autoptr (GtkWidget) held = g_object_ref (toplevel);

  /* It may be about to appear, or about to close. */
  settle ();
  if (gtk_widget_get_mapped (held))
    pv_robot_do ("windowfocus %lu", gdk_x11_window_get_xid (gtk_widget_get_window (held)));
}

void
pv_robot_choose_file (const char *path)
{
  pv_robot_wait_until (GTK_IS_FILE_CHOOSER (gtk_grab_get_current ())
                       && gtk_widget_get_mapped (gtk_grab_get_current ()));
  pv_robot_pause (300);

  gtk_clipboard_set_text (gtk_clipboard_get (GDK_SELECTION_CLIPBOARD), path, -1);
  pv_robot_focus (gtk_grab_get_current ());
  if (!GTK_IS_ENTRY (gtk_window_get_focus (GTK_WINDOW (gtk_grab_get_current ()))))
    pv_robot_do ("key ctrl+l");
  pv_robot_do ("key ctrl+a ctrl+v");
  pv_robot_wait_until (g_str_equal (
      gtk_entry_get_text (GTK_ENTRY (gtk_window_get_focus (GTK_WINDOW (gtk_grab_get_current ())))), path));
  pv_robot_pause (300);
  pv_robot_do ("key Return");
  pv_robot_wait_until (!GTK_IS_FILE_CHOOSER (gtk_grab_get_current ()));
  if (window && gtk_widget_get_mapped (GTK_WIDGET (window)))
    pv_robot_focus (GTK_WIDGET (window));
}

static PvPoint
to_screen (GtkWidget *widget, PvPoint pixel)
{
  GtkWidget *toplevel = gtk_widget_get_toplevel (widget);
  int x, y, left, top;

  g_assert_true (gtk_widget_translate_coordinates (widget, toplevel, (int) pixel.x, (int) pixel.y, &x, &y));
  gdk_window_get_origin (gtk_widget_get_window (toplevel), &left, &top);
  return (PvPoint){ left + x, top + y };
}

PvPoint
pv_robot_locate_widget (GtkWidget *widget)
{
  return to_screen (widget, (PvPoint){ gtk_widget_get_allocated_width (widget) / 2.0,
                                       gtk_widget_get_allocated_height (widget) / 2.0 });
}

PvPoint
pv_robot_locate_point (PvPoint in_picture)
{
  const PvViewport *viewport = pv_canvas_get_viewport (pv_window_get_canvas (window));

  g_assert_true (pv_rect_contains (pv_viewport_get_visible (viewport), in_picture));
  return to_screen (GTK_WIDGET (pv_window_get_canvas (window)), pv_viewport_to_pixel (viewport, in_picture));
}

const PvStudy *
pv_robot_get_study (void)
{
  return pv_workspace_get_study (pv_window_get_workspace (window));
}

const PvBox *
pv_robot_get_box (const char *node_or_group)
{
  const PvLayout *layout;
  guint item;

  wait_for_picture ();
  layout = pv_graph_view_get_layout (pv_window_get_graph_view (window));
  item = GPOINTER_TO_UINT (g_hash_table_lookup (layout->tree->groups, node_or_group));
  return pv_layout_get_box_of (
      layout, item != PV_ROOT
                  ? item
                  : layout->tree->item_of_node[pv_test_find (pv_robot_get_study (), node_or_group)]);
}

PvPoint
pv_robot_locate (const char *node_or_group)
{
  PvRect rect = pv_robot_get_box (node_or_group)->rect;

  return pv_robot_locate_point ((PvPoint){ rect.x + 50, rect.y + 16 });
}

PvPoint
pv_robot_locate_row (GtkTreeView *view, int row)
{
  g_autoptr (GtkTreePath) path = gtk_tree_path_new_from_indices (row, -1);
  GdkRectangle area;

  gtk_tree_view_scroll_to_cell (view, path, NULL, FALSE, 0, 0);
  settle ();
  gtk_tree_view_get_cell_area (view, path, gtk_tree_view_get_column (view, 0), &area);
  gtk_tree_view_convert_bin_window_to_widget_coords (view, area.x + 40, area.y + area.height / 2, &area.x,
                                                     &area.y);
  return to_screen (GTK_WIDGET (view), (PvPoint){ area.x, area.y });
}

static void
append_cells (GString *out, GtkTreeViewColumn *column, GtkTreeModel *model, GtkTreeIter *iter)
{
  g_autoptr (GList) cells = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (column));

  gtk_tree_view_column_cell_set_cell_data (column, model, iter, FALSE, FALSE);
  for (GList *cell = cells; cell; cell = cell->next)
    {
      g_autofree char *text = NULL;

      g_object_get (cell->data, "text", &text, NULL);
      g_string_append_printf (out, " %s", text ? text : "");
    }
}

const char *
pv_robot_read_rows (GtkTreeView *view)
{
  GtkTreeModel *model = gtk_tree_view_get_model (view);
  GString *out = g_string_new (NULL);
  GtkTreeIter iter;

  for (gboolean more = gtk_tree_model_get_iter_first (model, &iter); more;
       more = gtk_tree_model_iter_next (model, &iter))
    {
      for (guint i = 0; i < gtk_tree_view_get_n_columns (view); i++)
        append_cells (out, gtk_tree_view_get_column (view, (int) i), model, &iter);
      g_string_append_c (out, '\n');
    }
  g_test_queue_free (out->str);
  return g_string_free (out, FALSE);
}

const char *
pv_robot_read_log (void)
{
  pv_robot_wait_until (
      !pv_runner_is_running (pv_window_get_runner (window))
      && !(pv_runner_get_tensor_fetcher (pv_window_get_runner (window))
           && pv_tensor_fetcher_is_busy (pv_runner_get_tensor_fetcher (pv_window_get_runner (window)))));
  return pv_robot_read_rows (GTK_TREE_VIEW (pv_robot_find ("Placement log")));
}

PvPoint
pv_robot_locate_port (const char *node, gboolean is_output, guint port)
{
  const PvBox *box = pv_robot_get_box (node);

  return pv_robot_locate_point (pv_layout_get_port (
      pv_graph_view_get_layout (pv_window_get_graph_view (window)), box, is_output, port));
}

void
pv_robot_double_click (PvPoint at)
{
  point_at (at);
  pv_robot_do ("click --repeat 2 --delay 50 1");
}

static void
draw_constant (PvPoint at, const char *name, const char *value)
{
  pv_robot_double_click (at);
  pv_robot_enter ("const");
  pv_robot_double_click (pv_robot_locate (name));
  pv_robot_enter (value);
}

void
pv_robot_draw_product (void)
{
  PvPoint middle = pv_robot_locate_widget (pv_robot_find ("empty_state"));

  draw_constant ((PvPoint){ middle.x - 130, middle.y - 160 }, "Const", "[[1,2,3],[4,5,6]]");
  draw_constant ((PvPoint){ middle.x + 130, middle.y - 160 }, "Const_1", "[[1,2],[3,4],[5,6]]");
  pv_robot_drag (pv_robot_locate_port ("Const", TRUE, 0), middle);
  pv_robot_enter ("matmul");
  pv_robot_drag (pv_robot_locate_port ("Const_1", TRUE, 0), pv_robot_locate_port ("MatMul", FALSE, 1));
}

void
pv_robot_export (const char *path)
{
  pv_robot_press ("export_button");
  pv_robot_press ("Export…");
  pv_robot_choose_file (path);
}

void
pv_robot_toggle_fallback (void)
{
  pv_robot_press ("placer_button");
  pv_robot_press ("Allow Fallback");
}

void
pv_robot_open_machine_dialog (void)
{
  pv_robot_press ("machine_button");
  pv_robot_press ("Devices and Memory…");
}
