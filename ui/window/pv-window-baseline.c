/* The actions that choose what changes are compared with. */
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/window/pv-window-private.h"

typedef struct
{
  char *location;
  PvStudy *like;
  PvStudy *baseline; /* the result */
} Opening;

static void
free_opening (gpointer data)
{
  g_autofree Opening *opening = data;

  g_free (opening->location);
  pv_study_unref (opening->like);
  g_clear_pointer (&opening->baseline, pv_study_unref);
}

static gboolean
open_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Opening *opening = data;

  opening->baseline = pv_open_like (opening->location, opening->like, progress, error);
  return opening->baseline != NULL;
}

static void
opened_cb (gpointer window, gpointer data, const GError *error)
{
  PvWindow *self = window;
  const Opening *opening = data;

  self->opening_baseline = NULL;
  if (error)
    {
      pv_workspace_warn_printf (self->workspace, _ ("The file could not be opened: %s"), error->message);
      return;
    }
  pv_graph_view_set_baseline (self->graph_view, opening->baseline);
  pv_window_present_page (self->changes_pane);
}

static void
file_chosen_cb (GtkWidget *window, GFile *file)
{
  static const PvJobKind kind = { .work = open_in_thread, .done = opened_cb, .free_data = free_opening };
  PvWindow *self = PV_WINDOW (window);
  Opening *opening = g_new (Opening, 1);

  *opening = (Opening){ .location = g_file_get_path (file),
                        .like = pv_study_ref (pv_workspace_get_study (self->workspace)) };
  pv_job_abandon (&self->opening_baseline);
  self->opening_baseline = pv_job_start (&kind, self, opening);
}

static void
compare_file_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static const PvFileKind kinds[] = {
    { .name = N_ ("All files"), .patterns = "*" },
    { 0 },
  };

  pv_choose_to_open (window, _ ("Compare with Another File"), kinds,
                     pv_workspace_get_file (PV_WINDOW (window)->workspace), file_chosen_cb);
}

static void
keep_baseline_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  pv_graph_view_set_baseline (self->graph_view, pv_workspace_get_study (self->workspace));
}

static void
forget_baseline_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_graph_view_set_baseline (PV_WINDOW (window)->graph_view, NULL);
}

static void
picture_changed_cb (PvWindow *self)
{
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);

  pv_window_enable_actions (self, "forget-baseline", pv_graph_view_has_baseline (self->graph_view));
  pv_window_enable_actions (self, "side-by-side", picture && picture->overlay.difference);
}

static void
workspace_opened_cb (PvWindow *self)
{
  pv_job_abandon (&self->opening_baseline);
}

void
pv_window_add_baseline_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "compare-file", .activate = compare_file_cb },
    { .name = "keep-baseline", .activate = keep_baseline_cb },
    { .name = "forget-baseline", .activate = forget_baseline_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  pv_listen (self->graph_view, "picture-changed", picture_changed_cb, self);
  pv_listen (self->workspace, "opened", workspace_opened_cb, self);
}
