/* Times the real window on one file, and prints a JSON object. bench_large.py starts it, and says how. */
#include <math.h>
#include <sys/resource.h>

#include "core/document/pv-edit.h"
#include "core/formats/pv-json.h"
#include "ui/window/pv-application.h"
#include "ui/window/pv-device-menu.h"
#include "ui/window/pv-window.h"

#define CANVAS_WIDTH 1600
#define CANVAS_HEIGHT 1000
#define N_STOPS 8
#define N_PAN_FRAMES 12
#define PAN_STEP 37
#define ZOOM_STEP 1.15
#define MAX_ZOOM 2
#define N_SCROLL_FRAMES 100
#define N_SELECTED 2000
#define N_SMALL_EDITS 200
#define REST_MS 100
#define READING_MS 300 /* from a right-click to the choice */

static PvWindow *window;
static gint64 frame_start;
static gint64 frame_end;
static gboolean has_drawn; /* the widget that is being watched */

static void
before_paint_cb (void)
{
  frame_start = g_get_monotonic_time ();
}

/* A frame is over when the X server has done its part too. */
static void
after_paint_cb (void)
{
  gdk_display_sync (gdk_display_get_default ());
  frame_end = g_get_monotonic_time ();
}

static gboolean
drawn_cb (void)
{
  has_drawn = !pv_graph_view_is_busy (pv_window_get_graph_view (window))
              && pv_workspace_get_file (pv_window_get_workspace (window))
              && pv_graph_view_get_picture (pv_window_get_graph_view (window));
  return GDK_EVENT_PROPAGATE;
}

/* The milliseconds from @start until a frame with the latest picture is on the screen. */
static double
wait_for_picture (gint64 start)
{
  for (has_drawn = FALSE; !has_drawn;)
    g_main_context_iteration (NULL, TRUE);
  return (double) (frame_end - start) / 1000;
}

static void
rest (gint64 milliseconds)
{
  for (gint64 end = g_get_monotonic_time () + milliseconds * G_TIME_SPAN_MILLISECOND;
       g_get_monotonic_time () < end; g_usleep (1000))
    while (g_main_context_iteration (NULL, FALSE))
      continue;
}

static void
add_frame (json_t *times)
{
  wait_for_picture (0);
  json_array_append_new (times, json_real ((double) (frame_end - frame_start) / 1000));
}

/* At boxes all over the picture: zooms in from the whole, and pans at every fourth step. */
static json_t *
time_frames (void)
{
  const PvLayout *layout = pv_graph_view_get_layout (pv_window_get_graph_view (window));
  const PvViewport *viewport = pv_canvas_get_viewport (pv_window_get_canvas (window));
  json_t *times = json_array ();

  for (guint stop = 0; stop < N_STOPS; stop++)
    {
      PvRect rect = pv_layout_get_box (layout, (layout->boxes->len - 1) * (stop + 1) / N_STOPS)->rect;

      pv_canvas_fit (pv_window_get_canvas (window));
      for (guint step = 0; viewport->zoom < MAX_ZOOM; step++)
        {
          for (guint i = 0; i < (step % 4 == 0 ? N_PAN_FRAMES / 4 : 1); i++)
            {
              pv_canvas_centre_on (pv_window_get_canvas (window),
                                   (PvPoint){ rect.x + i * PAN_STEP / viewport->zoom,
                                              rect.y + i * PAN_STEP / viewport->zoom });
              add_frame (times);
            }
          pv_canvas_set_zoom (pv_window_get_canvas (window), viewport->zoom * ZOOM_STEP);
        }
    }
  return times;
}

static const PvItem *
get_root (void)
{
  return &pv_graph_view_get_layout (pv_window_get_graph_view (window))->tree->items[PV_ROOT];
}

static GtkMenuShell *
right_click (void)
{
  g_autoptr (GdkEvent) event = gdk_event_new (GDK_BUTTON_PRESS);

  event->button.window = g_object_ref (gtk_widget_get_window (GTK_WIDGET (pv_window_get_canvas (window))));
  gdk_event_set_device (event,
                        gdk_seat_get_pointer (gdk_display_get_default_seat (gdk_display_get_default ())));
  g_signal_emit_by_name (pv_window_get_canvas (window), "menu-requested", event);
  rest (READING_MS);
  return GTK_MENU_SHELL (gtk_grab_get_current ());
}

static void
choose_from (GtkMenuShell *menu, int device)
{
  g_autoptr (GList) items = gtk_container_get_children (GTK_CONTAINER (menu));

  gtk_menu_shell_activate_item (menu, g_list_nth_data (items, (guint) (device - PV_ASSIGN_AUTOMATIC)), TRUE);
}

/* Each thing at the top goes to the first device, and back: by the menu, or else as by a digit key. */
static json_t *
time_choices (gboolean by_menu)
{
  json_t *times = json_array ();

  for (guint i = 0; i < get_root ()->n_children; i++)
    for (int device = 0; device >= PV_ASSIGN_AUTOMATIC; device--)
      {
        GtkMenuShell *menu;
        gint64 start;

        pv_graph_view_select (pv_window_get_graph_view (window), &get_root ()->children[i], 1, FALSE);
        rest (REST_MS);
        menu = by_menu ? right_click () : NULL;
        start = g_get_monotonic_time ();
        if (menu)
          choose_from (menu, device);
        else
          g_action_group_activate_action (G_ACTION_GROUP (window), "assign", g_variant_new_int32 (device));
        json_array_append_new (times, json_real (wait_for_picture (start)));
      }
  return times;
}

/* Each group at the top is opened, and then its largest group, and so on down. */
static json_t *
time_openings (void)
{
  const PvTree *tree = pv_graph_view_get_layout (pv_window_get_graph_view (window))->tree;
  json_t *times = json_array ();

  for (guint i = 0; i < get_root ()->n_children; i++)
    {
      for (guint item = get_root ()->children[i], largest; tree->items[item].kind == PV_ITEM_GROUP;
           item = largest)
        {
          gint64 start;

          pv_graph_view_select (pv_window_get_graph_view (window), &item, 1, FALSE);
          rest (REST_MS);
          start = g_get_monotonic_time ();
          pv_canvas_toggle_group (pv_window_get_canvas (window), item);
          json_array_append_new (times, json_real (wait_for_picture (start)));

          largest = tree->items[item].children[0];
          for (guint k = 1; k < tree->items[item].n_children; k++)
            if (tree->items[tree->items[item].children[k]].n_nodes > tree->items[largest].n_nodes)
              largest = tree->items[item].children[k];
        }
      pv_graph_view_set_all_open (pv_window_get_graph_view (window), FALSE);
      wait_for_picture (0);
    }
  return times;
}

static GObject *
get_log_pane (void)
{
  return gtk_widget_get_template_child (GTK_WIDGET (window), PV_TYPE_WINDOW, "log_pane");
}

static json_t *
time_scrolling (void)
{
  GtkAdjustment *adjustment = gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (get_log_pane ()));
  json_t *times = json_array ();

  rest (READING_MS);
  g_signal_connect (gtk_bin_get_child (GTK_BIN (get_log_pane ())), "draw", G_CALLBACK (drawn_cb), NULL);
  for (guint i = 1; i <= N_SCROLL_FRAMES; i++)
    {
      gtk_adjustment_set_value (adjustment,
                                gtk_adjustment_get_upper (adjustment) * i / (N_SCROLL_FRAMES + 1));
      gtk_widget_queue_draw (GTK_WIDGET (get_log_pane ()));
      add_frame (times);
    }
  return times;
}

static void
explore (json_t *results)
{
  gtk_widget_set_size_request (GTK_WIDGET (pv_window_get_canvas (window)), CANVAS_WIDTH, CANVAS_HEIGHT);
  rest (REST_MS);
  json_object_set_new (results, "closed_frames_ms", time_frames ());
  pv_canvas_fit (pv_window_get_canvas (window));
  json_object_set_new (results, "choices_ms", time_choices (TRUE));
  json_object_set_new (results, "keys_ms", time_choices (FALSE));
  json_object_set_new (results, "openings_ms", time_openings ());

  pv_graph_view_select (pv_window_get_graph_view (window), NULL, 0, FALSE);
  frame_start = g_get_monotonic_time ();
  pv_graph_view_set_all_open (pv_window_get_graph_view (window), TRUE);
  json_object_set_new (results, "open_all_ms", json_real (wait_for_picture (frame_start)));
  json_object_set_new (results, "open_frames_ms", time_frames ());
}

static json_t *
measure_peak (void)
{
  struct rusage usage;

  getrusage (RUSAGE_SELF, &usage);
  return json_real ((double) usage.ru_maxrss * 1024 / 1e6);
}

/* The processor time of the thread that draws. */
static double
get_busy_ms (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return (double) time.tv_sec * 1e3 + (double) time.tv_nsec / 1e6;
}

static void
select_products (void)
{
  const PvGraph *graph = pv_workspace_get_study (pv_window_get_workspace (window))->graph;
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < graph->n_nodes && nodes->len < N_SELECTED; i++)
    if (g_str_equal (graph->nodes[i]->op, "Mul"))
      g_array_append_val (nodes, i);
  pv_graph_view_select_nodes (pv_window_get_graph_view (window), nodes);
  rest (REST_MS);
}

/* From the action to the repaint. A prompt is answered with what it suggests. */
static json_t *
time_edit (const char *action)
{
  const PvDocument *before = pv_workspace_get_document (pv_window_get_workspace (window));
  double start, busy;

  select_products ();
  start = get_busy_ms ();
  g_action_group_activate_action (G_ACTION_GROUP (window), action, NULL);
  if (GTK_IS_POPOVER (gtk_grab_get_current ()))
    gtk_window_activate_focus (GTK_WINDOW (window));
  g_assert_true (pv_workspace_get_document (pv_window_get_workspace (window)) != before);
  wait_for_picture (0);
  busy = get_busy_ms () - start;

  pv_workspace_undo (pv_window_get_workspace (window));
  wait_for_picture (0);
  return json_real (busy);
}

static json_t *
count_undo_steps (void)
{
  json_int_t n_steps = 0;

  for (; pv_workspace_can_undo (pv_window_get_workspace (window)); n_steps++)
    pv_workspace_undo (pv_window_get_workspace (window));
  return json_integer (n_steps);
}

static void
edit (json_t *results)
{
  static const char *const actions[] = { "colocate", "group", "duplicate", "delete" };

  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    json_object_set_new (results, actions[i], time_edit (actions[i]));

  for (guint i = 0; i < N_SMALL_EDITS; i++)
    {
      const PvDocument *document = pv_workspace_get_document (pv_window_get_workspace (window));

      pv_workspace_edit (pv_window_get_workspace (window),
                         pv_edit_set_attr (document, document->graph->nodes[i]->name, "_note", "1", NULL));
      wait_for_picture (0);
    }
  json_object_set_new (results, "edited_peak_mb", measure_peak ());
  json_object_set_new (results, "undo_steps", count_undo_steps ());
}

/* FILE, the monotonic time of the launch in microseconds, and one of "launch", "explore", "keys", "edit" and
 * "scroll". */
int
main (int argc, char **argv)
{
  g_autoptr (GtkApplication) application = pv_application_new ();
  g_autoptr (GFile) file = argc == 4 ? g_file_new_for_commandline_arg (argv[1]) : NULL;
  g_autoptr (json_t) results = json_object ();
  GdkFrameClock *clock;

  if (!file || !g_application_register (G_APPLICATION (application), NULL, NULL))
    return EXIT_FAILURE;

  window = pv_window_new (application);
  pv_window_open (window, file, NULL);
  gtk_window_present (GTK_WINDOW (window));
  clock = gtk_widget_get_frame_clock (GTK_WIDGET (window));
  g_signal_connect (clock, "before-paint", G_CALLBACK (before_paint_cb), NULL);
  g_signal_connect_after (clock, "after-paint", G_CALLBACK (after_paint_cb), NULL);
  g_signal_connect (pv_window_get_canvas (window), "draw", G_CALLBACK (drawn_cb), NULL);
  json_object_set_new (results, "launch_ms",
                       json_real (wait_for_picture (g_ascii_strtoll (argv[2], NULL, 10))));
  json_object_set_new (results, "peak_mb", measure_peak ());

  if (g_str_equal (argv[3], "explore"))
    explore (results);
  else if (g_str_equal (argv[3], "keys"))
    json_object_set_new (results, "keys_ms", time_choices (FALSE));
  else if (g_str_equal (argv[3], "edit"))
    edit (results);
  else if (g_str_equal (argv[3], "scroll"))
    json_object_set_new (results, "scroll_frames_ms", time_scrolling ());
  pv_workspace_shutdown (pv_window_get_workspace (window));
  return json_dumpf (results, stdout, 0);
}
