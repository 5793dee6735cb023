/* The menu that a right-click on the canvas opens. */
#include "ui/widgets/pv-shortcuts.h"
#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"
#include "ui/window/pv-window-private.h"

/* Neither Automatic nor any one device. */
#define NO_CHOICE (-2)

/* An action that does not apply is left out. Its key is only shown; the canvas handles it. */
static void
add_action (PvWindow *self, GMenu *menu, const char *label, const char *name)
{
  g_autofree char *action = g_strconcat ("win.", name, NULL);
  g_autofree char *key = pv_shortcuts_dup_key (action);
  g_autoptr (GMenuItem) item = g_menu_item_new (label, action);

  if (key)
    g_menu_item_set_attribute (item, "accel", "s", key);
  if (g_action_group_get_action_enabled (G_ACTION_GROUP (self), name))
    g_menu_append_item (menu, item);
}

static GMenu *
add_section (GMenu *menu)
{
  g_autoptr (GMenu) section = g_menu_new ();

  g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
  return section;
}

static int
find_choice (const PvStudy *study, const GArray *scopes)
{
  const char *request = pv_assign_get_common_request (study, scopes);
  guint device;

  if (!request)
    return NO_CHOICE;
  if (request[0] == '\0')
    return PV_ASSIGN_AUTOMATIC;
  device = pv_machine_find_only (study->machine, request);
  return device == PV_NONE ? NO_CHOICE : (int) device;
}

static void
add_explore_items (PvWindow *self, GMenu *menu)
{
  g_autoptr (GMenu) explore = g_menu_new ();

  add_action (self, explore, _ ("Trace _Inputs"), "trace-inputs");
  add_action (self, explore, _ ("Trace _Consumers"), "trace-consumers");
  add_action (self, explore, _ ("Isolate the _Neighbourhood"), "isolate");
  add_action (self, explore, _ ("Outline the Colocation _Group"), "show-colocation");
  g_menu_append_submenu (menu, _ ("E_xplore"), G_MENU_MODEL (explore));
  add_action (self, menu, _ ("_Set Aside"), "set-aside");
}

static void
add_edit_items (PvWindow *self, GMenu *menu)
{
  g_autoptr (GMenu) edit = g_menu_new ();

  add_action (self, edit, _ ("Cu_t"), "cut");
  add_action (self, edit, _ ("_Copy"), "copy");
  add_action (self, edit, _ ("D_uplicate"), "duplicate");
  add_action (self, edit, _ ("_Rename"), "rename");
  add_action (self, edit, _ ("_Group into a Scope…"), "group");
  add_action (self, edit, _ ("U_ngroup"), "ungroup");
  add_action (self, edit, _ ("Co_locate With…"), "colocate");
  if (g_action_group_get_action_enabled (G_ACTION_GROUP (self), "ungroup"))
    add_action (self, edit, _ ("_Arrange"), "arrange");
  g_menu_append_submenu (menu, _ ("_Edit"), G_MENU_MODEL (edit));
  add_action (self, menu, _ ("_Delete"), "delete");
}

static void
fill_selection_menu (PvWindow *self, GMenu *menu, const GArray *scopes)
{
  const PvStudy *study = pv_workspace_get_study (self->workspace);
  guint only = pv_graph_view_get_only_selected (self->graph_view);
  gboolean is_open =
      only != PV_NONE && pv_layout_get_box_of (pv_graph_view_get_layout (self->graph_view), only)->is_open;
  PvMoveFlags choices = pv_assign_get_move_choices (study, scopes);
  GMenu *section;

  pv_window_set_state (self, "assign", g_variant_new_int32 (find_choice (study, scopes)));
  add_action (self, add_section (menu), _ ("_Other Scope…"), "type-scope");

  section = add_section (menu);
  if (choices & PV_MOVE_WHOLE_LAYERS)
    add_action (self, section, _ ("Move Whole _Layers"), "move-layers");
  if (choices & PV_MOVE_VARIABLES)
    add_action (self, section, _ ("Move _Variables Too"), "move-variables");

  section = add_section (menu);
  add_action (self, section, is_open ? _ ("Close _Group") : _ ("Open _Group"), "toggle-group");
  add_explore_items (self, section);
  add_action (self, section, _ ("_Run to Here"), "run-to-here");
  add_action (self, section, _ ("_Target of the Step"), "target");
  add_edit_items (self, add_section (menu));
}

static void
fill_background_menu (PvWindow *self, GMenu *menu)
{
  GMenu *section = add_section (menu);

  add_action (self, section, _ ("Add a _Node…"), "add-node");
  add_action (self, section, _ ("_Paste"), "paste");
  add_action (self, section, _ ("Select _All"), "select-all");

  section = add_section (menu);
  add_action (self, section, _ ("A_rrange"), "arrange");
  add_action (self, section, _ ("_Open All Groups"), "open-groups");
  add_action (self, section, _ ("_Close All Groups"), "close-groups");
  add_action (self, section, _ ("_Fit"), "zoom-fit");

  section = add_section (menu);
  add_action (self, section, _ ("_Step Only"), "step-only");
  add_action (self, section, _ ("_Bring Back What Was Set Aside"), "bring-back");
  add_action (self, section, _ ("Cop_y the Picture"), "copy-picture");
}

/* The digits that the menu shows work while it is open, too. */
static gboolean
key_press_cb (GtkWidget *menu, GdkEventKey *event, PvWindow *self)
{
  if (event->keyval < GDK_KEY_0 || event->keyval > GDK_KEY_9)
    return GDK_EVENT_PROPAGATE;

  gtk_menu_shell_deactivate (GTK_MENU_SHELL (menu));
  g_action_group_activate_action (G_ACTION_GROUP (self), "assign",
                                  g_variant_new_int32 ((int) (event->keyval - GDK_KEY_1)));
  return GDK_EVENT_STOP;
}

void
pv_window_pop_up_menu (PvWindow *self, const GdkEvent *event)
{
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);
  g_autoptr (GMenu) model = g_menu_new ();
  GdkRectangle area = pv_canvas_get_selection_area (self->canvas);
  GtkMenu *menu;

  if (scopes->len > 0)
    fill_selection_menu (self, model, scopes);
  else
    fill_background_menu (self, model);

  menu = GTK_MENU (gtk_menu_new_from_model (G_MENU_MODEL (model)));
  gtk_menu_attach_to_widget (menu, GTK_WIDGET (self->canvas), NULL);
  if (scopes->len > 0)
    pv_device_menu_fill (menu, self->workspace, scopes, pv_graph_view_get_move_flags (self->graph_view));
  g_signal_connect (menu, "deactivate", G_CALLBACK (pv_widget_destroy_later), NULL);
  g_signal_connect (menu, "key-press-event", G_CALLBACK (key_press_cb), self);
  if (event)
    gtk_menu_popup_at_pointer (menu, event);
  else
    gtk_menu_popup_at_rect (menu, gtk_widget_get_window (GTK_WIDGET (self->canvas)), &area,
                            GDK_GRAVITY_SOUTH_WEST, GDK_GRAVITY_NORTH_WEST, NULL);
}
