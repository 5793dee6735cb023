/* The actions that change the graph. */
#include "ui/state/pv-drawing.h"
#include "ui/widgets/pv-prompt.h"
#include "ui/window/pv-window-private.h"

static void
undo_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  pv_window_focus_canvas (self);
  if (pv_workspace_can_undo (self->workspace))
    pv_workspace_undo (self->workspace);
}

static void
redo_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  pv_window_focus_canvas (self);
  if (pv_workspace_can_redo (self->workspace))
    pv_workspace_redo (self->workspace);
}

static void
add_node_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_canvas_ask_for_node (PV_WINDOW (window)->canvas);
}

static char *
dup_selection_text (PvWindow *self)
{
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);

  return pv_edit_copy (pv_workspace_get_document (self->workspace), scopes);
}

static void
copy_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  g_autofree char *text = dup_selection_text (window);

  gtk_clipboard_set_text (gtk_widget_get_clipboard (window, GDK_SELECTION_CLIPBOARD), text, -1);
}

static void
delete_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_drawing_delete (PV_WINDOW (window)->graph_view);
}

static void
cut_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  copy_cb (action, parameter, window);
  delete_cb (action, parameter, window);
}

static void
text_received_cb (GtkClipboard *clipboard, const char *text, gpointer data)
{
  g_autoptr (PvGraphView) graph_view = data;

  if (!text)
    pv_workspace_warn (pv_graph_view_get_workspace (graph_view), _ ("The clipboard holds no text to paste."));
  else if (pv_graph_view_get_picture (graph_view)
           && !pv_window_observe_text (pv_graph_view_get_workspace (graph_view), text, NULL))
    pv_drawing_paste (graph_view, text);
}

static void
paste_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  gtk_clipboard_request_text (gtk_widget_get_clipboard (window, GDK_SELECTION_CLIPBOARD), text_received_cb,
                              g_object_ref (PV_WINDOW (window)->graph_view));
}

static void
duplicate_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  g_autofree char *text = dup_selection_text (window);

  pv_drawing_paste (PV_WINDOW (window)->graph_view, text);
}

static void
ask (PvWindow *self, const PvQuestion *question, const char *text)
{
  pv_prompt_ask (GTK_WIDGET (self->canvas), pv_canvas_get_selection_area (self->canvas), question, text,
                 self);
}

static char *
check_name (const char *text, gpointer window, GError **error)
{
  return pv_check_name (text, error) ? g_strdup ("") : NULL;
}

static void
accept_group (const char *text, gpointer window)
{
  PvWindow *self = window;
  g_autoptr (GError) error = NULL;

  if (g_action_group_get_action_enabled (window, "group"))
    pv_workspace_try_edit (self->workspace, pv_drawing_group (self->graph_view, text, &error), &error);
}

static void
group_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static const PvQuestion question = {
    .title = N_ ("Name of the new scope"),
    .placeholder = "layer1",
    .check = check_name,
    .accept = accept_group,
  };

  ask (window, &question, "group");
}

static void
ungroup_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_drawing_ungroup (PV_WINDOW (window)->graph_view);
}

static void
rename_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_inspector_start_renaming (PV_WINDOW (window)->inspector);
}

static char *
check_partner (const char *text, gpointer window, GError **error)
{
  PvWindow *self = window;
  const char *partner = text[0] ? text : NULL;
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);

  if (!pv_edit_can_colocate (pv_workspace_get_document (self->workspace), scopes, partner, error))
    return NULL;
  return g_strdup (partner ? _ ("They will share a device.")
                           : _ ("With no name, any colocation is removed."));
}

static void
accept_partner (const char *text, gpointer window)
{
  PvWindow *self = window;
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);
  g_autoptr (GError) error = NULL;
  PvDocument *document =
      pv_edit_colocate (pv_workspace_get_document (self->workspace), scopes, text[0] ? text : NULL, &error);

  pv_workspace_try_edit (self->workspace, document, &error);
}

static void
colocate_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static const PvQuestion question = {
    .title = N_ ("Colocate with the node"),
    .placeholder = "",
    .check = check_partner,
    .accept = accept_partner,
  };
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (PV_WINDOW (window)->graph_view);

  ask (window, &question, scopes->len > 1 ? g_array_index (scopes, PvPin, 0).scope : "");
}

static void
arrange_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  if (pv_drawing_arrange (self->graph_view))
    pv_canvas_show_first_view (self->canvas);
}

void
pv_window_add_edit_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "undo", .activate = undo_cb },           { .name = "redo", .activate = redo_cb },
    { .name = "add-node", .activate = add_node_cb },   { .name = "cut", .activate = cut_cb },
    { .name = "copy", .activate = copy_cb },           { .name = "paste", .activate = paste_cb },
    { .name = "duplicate", .activate = duplicate_cb }, { .name = "delete", .activate = delete_cb },
    { .name = "rename", .activate = rename_cb },       { .name = "group", .activate = group_cb },
    { .name = "ungroup", .activate = ungroup_cb },     { .name = "colocate", .activate = colocate_cb },
    { .name = "arrange", .activate = arrange_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}
