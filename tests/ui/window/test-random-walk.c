/* Clicks and keys at random, as real X events. A critical, a crash or a hang fails it, and under ASan a leak.
 * PLACEVIZ_WALK_SEED chooses another walk. */
#include <X11/extensions/XTest.h>
#include <gdk/gdkx.h>

#include "tests/ui/window/pv-robot.h"

#define N_EVENTS 2000
#define N_EVENTS_PER_GRAPH 250
#define PICK(items) (items)[g_rand_int_range (dice, 0, G_N_ELEMENTS (items))]

static GRand *dice;

static Display *
get_display (void)
{
  return gdk_x11_get_default_xdisplay ();
}

static void
send_key (guint key, gboolean is_down)
{
  XTestFakeKeyEvent (get_display (), XKeysymToKeycode (get_display (), key), is_down, 0);
}

static void
send_modifiers (GdkModifierType modifiers, gboolean is_down)
{
  if (modifiers & GDK_CONTROL_MASK)
    send_key (GDK_KEY_Control_L, is_down);
  if (modifiers & GDK_SHIFT_MASK)
    send_key (GDK_KEY_Shift_L, is_down);
}

static void
press_key (void)
{
  static const char *const keys[] = { "0",
                                      "1",
                                      "2",
                                      "3",
                                      "Up",
                                      "Down",
                                      "Left",
                                      "Right",
                                      "Return",
                                      "Return",
                                      "Escape",
                                      "Escape",
                                      "Tab",
                                      "space",
                                      "Delete",
                                      "Menu",
                                      "F2",
                                      "F6",
                                      "F10",
                                      "b",
                                      "c",
                                      "d",
                                      "f",
                                      "h",
                                      "i",
                                      "n",
                                      "o",
                                      "s",
                                      "t",
                                      "x",
                                      "slash",
                                      "minus",
                                      "comma",
                                      "<Primary>a",
                                      "<Primary>b",
                                      "<Primary>c",
                                      "<Primary>d",
                                      "<Primary>f",
                                      "<Primary>g",
                                      "<Primary>h",
                                      "<Primary>i",
                                      "<Primary>k",
                                      "<Primary>l",
                                      "<Primary>m",
                                      "<Primary>p",
                                      "<Primary>r",
                                      "<Primary>v",
                                      "<Primary>x",
                                      "<Primary>y",
                                      "<Primary>z",
                                      "<Primary>z",
                                      "<Primary>F5",
                                      "<Primary>Return",
                                      "<Primary>minus",
                                      "<Primary>equal",
                                      "<Primary>bracketleft",
                                      "<Primary>bracketright",
                                      "<Primary><Shift>a",
                                      "<Primary><Shift>c",
                                      "<Primary><Shift>g",
                                      "<Primary><Shift>p" };
  GdkModifierType modifiers;
  guint key;

  gtk_accelerator_parse (PICK (keys), &key, &modifiers);
  send_modifiers (modifiers, TRUE);
  send_key (key, TRUE);
  send_key (key, FALSE);
  send_modifiers (modifiers, FALSE);
}

static void
list_controls (GtkWidget *widget, gpointer controls)
{
  if (!gtk_widget_get_mapped (widget) || !gtk_widget_is_sensitive (widget))
    return;
  if (gtk_widget_get_can_focus (widget)
          ? !GTK_IS_PANED (widget) && !GTK_IS_NOTEBOOK (widget)
          : GTK_IS_MENU_ITEM (widget) || GTK_IS_NOTEBOOK (gtk_widget_get_parent (widget)))
    g_ptr_array_add (controls, widget);
  if (GTK_IS_CONTAINER (widget))
    gtk_container_forall (GTK_CONTAINER (widget), list_controls, controls);
}

static PvPoint
pick_control (GtkWidget *top)
{
  g_autoptr (GPtrArray) controls = g_ptr_array_new ();
  GtkWidget *control;
  PvPoint centre;

  list_controls (top, controls);
  control = controls->len > 0 ? controls->pdata[g_rand_int_range (dice, 0, (gint32) controls->len)] : top;
  centre = pv_robot_locate_widget (control);
  return (PvPoint){
    centre.x + g_rand_double_range (dice, -0.5, 0.5) * gtk_widget_get_allocated_width (control),
    centre.y + g_rand_double_range (dice, -0.5, 0.5) * gtk_widget_get_allocated_height (control)
  };
}

/* Often on a box, and now and then on one of the ports at its edges. */
static PvPoint
pick_on_canvas (PvWindow *window)
{
  const PvLayout *layout = pv_graph_view_get_layout (pv_window_get_graph_view (window));
  PvRect rect = pv_layout_get_box (layout, g_rand_int_range (dice, 0, (gint32) layout->boxes->len))->rect;
  PvPoint point = { rect.x + rect.width / 2, rect.y + rect.height * g_rand_int_range (dice, 0, 7) / 6 };

  return pv_rect_contains (pv_viewport_get_visible (pv_canvas_get_viewport (pv_window_get_canvas (window))),
                           point)
             ? pv_robot_locate_point (point)
             : pick_control (GTK_WIDGET (pv_window_get_canvas (window)));
}

static void
move_pointer (PvWindow *window, gboolean is_on_canvas)
{
  GtkWidget *grab = gtk_grab_get_current ();
  PvPoint to;

  if (is_on_canvas)
    to = pick_on_canvas (window);
  else if (grab)
    to = pick_control (grab);
  else
    to = pick_control (GTK_WIDGET (window));
  XTestFakeMotionEvent (get_display (), -1, (int) to.x, (int) to.y, 0);
}

static void
let_events_arrive (void)
{
  gdk_display_sync (gdk_display_get_default ());
  pv_robot_pause (4);
}

static void
click (PvWindow *window)
{
  static const guint buttons[] = { 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 3, 4, 5 };
  gboolean is_on_canvas = !gtk_grab_get_current () && g_rand_boolean (dice);
  guint button = PICK (buttons);

  move_pointer (window, is_on_canvas);
  let_events_arrive ();
  XTestFakeButtonEvent (get_display (), button, TRUE, 0);
  if (is_on_canvas && g_rand_int_range (dice, 0, 4) == 0 && gtk_widget_get_mapped (GTK_WIDGET (window))
      && pv_graph_view_get_layout (pv_window_get_graph_view (window)))
    move_pointer (window, TRUE);
  XTestFakeButtonEvent (get_display (), button, FALSE, 0);
}

/* A file chooser can rename and delete any file, and the About dialog starts a browser. */
static void
dismiss_what_reaches_outside (void)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *link = windows; link; link = link->next)
    if (gtk_widget_get_visible (link->data)
        && (GTK_IS_FILE_CHOOSER (link->data) || GTK_IS_ABOUT_DIALOG (link->data)))
      {
        gtk_dialog_response (link->data, GTK_RESPONSE_CANCEL);
        return;
      }
}

/* Gives how many different studies it has seen. */
static guint
walk (const char *path)
{
  g_autoptr (PvWindow) window = g_object_ref (pv_robot_start (pv_test_source_path (path)));
  g_autoptr (PvStudy) last = NULL;
  guint n_studies = 0;

  for (guint i = 0; i < N_EVENTS_PER_GRAPH; i++)
    {
      if (!gtk_widget_get_mapped (GTK_WIDGET (window)))
        g_set_object (&window, pv_robot_start (pv_test_source_path (path)));
      if (g_rand_boolean (dice))
        click (window);
      else
        press_key ();
      let_events_arrive ();
      pv_robot_wait_until (!gtk_widget_get_mapped (GTK_WIDGET (window))
                           || !(pv_workspace_is_busy (pv_window_get_workspace (window))
                                || pv_graph_view_is_busy (pv_window_get_graph_view (window))));
      dismiss_what_reaches_outside ();
      if (gtk_grab_get_current () && !gtk_widget_get_realized (gtk_grab_get_current ()))
        g_error ("A %s that is not shown holds the grab", G_OBJECT_TYPE_NAME (gtk_grab_get_current ()));

      n_studies += last != pv_workspace_get_study (pv_window_get_workspace (window));
      g_clear_pointer (&last, pv_study_unref);
      last = pv_study_ref (pv_workspace_get_study (pv_window_get_workspace (window)));
    }
  while (GTK_IS_MENU_SHELL (gtk_grab_get_current ()))
    gtk_menu_shell_cancel (GTK_MENU_SHELL (gtk_grab_get_current ()));
  return n_studies;
}

static void
test_two_thousand_events (void)
{
  static const char *const graphs[] = { "data/examples/classifier.pbtxt", "tests/data/keras_model",
                                        "data/examples/matmul-mixed.pbtxt", "tests/data/run_tf1" };
  const char *seed = g_getenv ("PLACEVIZ_WALK_SEED");
  guint n_studies = 0;

  dice = g_rand_new_with_seed (seed ? (guint32) g_ascii_strtoull (seed, NULL, 10) : 1);
  for (guint i = 0; i < N_EVENTS / N_EVENTS_PER_GRAPH; i++)
    n_studies += walk (graphs[i % G_N_ELEMENTS (graphs)]);
  g_rand_free (dice);

  /* A walk that was stuck in a dialog would prove nothing. */
  g_test_message ("It led through %u studies", n_studies);
  g_assert_cmpuint (n_studies, >, 40);
}

int
main (int argc, char **argv)
{
  pv_robot_init (&argc, &argv);
  g_test_add_func ("/random-walk/two-thousand-events", test_two_thousand_events);
  return g_test_run ();
}
