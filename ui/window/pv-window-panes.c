/* The actions that hide the panes around the graph, and that choose the window's look. */
#include "ui/state/pv-signal.h"
#include "ui/window/pv-window-private.h"

#define HEIGHT_FOR_CHARTS 240

/* A list can be scrolled, but a chart is of use only whole. */
static void
page_switched_cb (PvWindow *self, GtkWidget *page)
{
  int height = gtk_widget_get_allocated_height (GTK_WIDGET (self->log_paned));
  int position = height - MIN (HEIGHT_FOR_CHARTS, height / 2);
  gboolean is_chart = page == GTK_WIDGET (self->timeline_pane) || page == GTK_WIDGET (self->memory_pane);

  if (is_chart && height > 1 && gtk_paned_get_position (self->log_paned) > position)
    gtk_paned_set_position (self->log_paned, position);
}

static void
toggle_panes_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  GtkWidget *const panes[] = { self->sidebar, GTK_WIDGET (self->notebook), GTK_WIDGET (self->inspector) };
  gboolean shows_any = FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (panes); i++)
    shows_any |= gtk_widget_get_visible (panes[i]);
  for (guint i = 0; i < G_N_ELEMENTS (panes); i++)
    gtk_widget_set_visible (panes[i], !shows_any);
  pv_window_focus_canvas (self);
}

static void
add_switch (PvWindow *self, const char *name, gpointer pane)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (name, pane, "visible");

  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
}

/* The desktop's own choice stands until the user makes another. */
static void
follow_darkness (PvWindow *self)
{
  GtkSettings *settings = gtk_widget_get_settings (GTK_WIDGET (self));

  if (g_settings_get_boolean (self->settings, "prefers-dark"))
    g_object_set (settings, "gtk-application-prefer-dark-theme", TRUE, NULL);
  else
    gtk_settings_reset_property (settings, "gtk-application-prefer-dark-theme");
}

void
pv_window_add_pane_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "toggle-panes", .activate = toggle_panes_cb },
  };
  g_autoptr (GAction) darkness = g_settings_create_action (self->settings, "prefers-dark");

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  add_switch (self, "show-sidebar", self->sidebar);
  add_switch (self, "show-lists", self->notebook);
  add_switch (self, "show-inspector", self->inspector);
  pv_listen (self->notebook, "switch-page", page_switched_cb, self);

  g_action_map_add_action (G_ACTION_MAP (self), darkness);
  pv_listen (self->settings, "changed::prefers-dark", follow_darkness, self);
  if (g_settings_get_boolean (self->settings, "prefers-dark"))
    follow_darkness (self);
}
