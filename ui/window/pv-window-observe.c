/* The actions that lay a log or a RunMetadata over the graph. */
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/window/pv-window-private.h"

static void
log_chosen_cb (GtkWidget *window, GFile *file)
{
  pv_workspace_open_observation (PV_WINDOW (window)->workspace, file);
}

static void
observe_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static const PvFileKind kinds[] = {
    { .name = N_ ("All files"), .patterns = "*" },
    { 0 },
  };

  pv_choose_to_open (window, _ ("Lay a Log or a Record of a Run over the Graph"), kinds,
                     pv_workspace_get_file (PV_WINDOW (window)->workspace), log_chosen_cb);
}

gboolean
pv_window_observe_text (PvWorkspace *workspace, const char *text, GError **error)
{
  g_autoptr (GBytes) content = g_bytes_new (text, strlen (text));
  g_autoptr (PvObservation) observation = pv_observation_read (content, _ ("Pasted log"), error);

  if (!observation)
    return FALSE;
  pv_workspace_observe (workspace, observation);
  return TRUE;
}

static void
log_received_cb (GtkClipboard *clipboard, const char *text, gpointer data)
{
  g_autoptr (PvWorkspace) workspace = data;
  g_autoptr (GError) error = NULL;

  if (!pv_window_observe_text (workspace, text ? text : "", &error))
    pv_workspace_warn_printf (workspace, _ ("The clipboard holds no placement log: %s"), error->message);
}

static void
paste_log_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  gtk_clipboard_request_text (gtk_widget_get_clipboard (window, GDK_SELECTION_CLIPBOARD), log_received_cb,
                              g_object_ref (PV_WINDOW (window)->workspace));
}

static void
forget_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_workspace_observe (PV_WINDOW (window)->workspace, NULL);
}

static void
observed_cb (PvWindow *self)
{
  gboolean has_evidence = pv_workspace_get_study (self->workspace)->evidence != NULL;

  if (has_evidence)
    pv_window_present_page (self->observed_pane);
  if (has_evidence || pv_graph_view_get_overlay (self->graph_view)->colour_by == PV_COLOUR_BY_OBSERVED)
    g_action_group_change_action_state (G_ACTION_GROUP (self), "colour-by",
                                        g_variant_new_string (has_evidence ? "observed" : "device"));
}

void
pv_window_add_observe_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "observe", .activate = observe_cb },
    { .name = "paste-log", .activate = paste_log_cb },
    { .name = "forget-observed", .activate = forget_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  pv_listen (self->workspace, "observed", observed_cb, self);
}
