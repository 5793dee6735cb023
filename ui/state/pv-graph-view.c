#include "core/report/pv-filter.h"
#include "ui/scene/fold/pv-folded-tree.h"
#include "ui/state/pv-graph-view-private.h"
#include "ui/state/pv-signal.h"

/* Until the canvas has a size. */
#define USUAL_SPACE ((PvSize){ .width = 800, .height = 480 })

/* A bar that comes or goes changes the space by less than this share, and must move no box. */
#define NOTABLE_CHANGE_OF_SPACE 0.25

typedef struct
{
  PvStudy *study;
  PvSize space; /* to choose a format for; with no width the view's stays */
  PvTree *tree; /* NULL if the work has to make one */
  gboolean has_new_tree;
  PvView view;
  guint8 *is_hidden;
  GHashTable *positions;
  PvLayout *layout; /* the result */
} Job;

static guint signals[PV_GRAPH_VIEW_N_SIGNALS];

G_DEFINE_FINAL_TYPE (PvGraphView, pv_graph_view, G_TYPE_OBJECT)

void
pv_graph_view_emit (PvGraphView *self, PvGraphViewSignal signal)
{
  if (!self->is_shut_down)
    g_signal_emit (self, signals[signal], 0);
}

static void
show_layout (PvGraphView *self, PvLayout *layout)
{
  g_autoptr (PvPicture) old = self->picture;
  PvStudy *study = pv_workspace_get_study (self->workspace);
  PvOverlay overlay = self->overlay;

  overlay.is_unpredicted = pv_study_is_slow_to_predict (study);
  if (overlay.is_unpredicted && old && old->study->typing == study->typing)
    overlay.stand_in = old->times;
  self->picture = pv_picture_new (layout, study, &overlay);
  pv_graph_view_renew_selection (self);
  pv_graph_view_emit (self, PV_GRAPH_VIEW_PICTURE_CHANGED);
  pv_graph_view_announce_selection (self);
}

/* A layout that is under way will come with a picture of its own. */
void
pv_graph_view_repaint (PvGraphView *self)
{
  if (self->picture && !self->laying_out)
    show_layout (self, self->picture->layout);
}

static gboolean
predict_in_thread (gpointer study, PvProgressSink *progress, GError **error)
{
  if (!g_cancellable_is_cancelled (progress->cancellable))
    pv_study_get_prediction (study);
  return TRUE;
}

static void
predicted_cb (gpointer graph_view, gpointer study, const GError *error)
{
  PvGraphView *self = graph_view;

  self->predicting = NULL;
  if (self->picture && self->picture->times != pv_study_get_prediction (study))
    pv_graph_view_repaint (self);
  pv_graph_view_emit (self, PV_GRAPH_VIEW_PREDICTED);
}

/* New colours should not wait for the times of a large graph, nor its first picture share the cores with
 * them. */
static void
predict_in_background (PvGraphView *self)
{
  static const PvJobKind kind = { .work = predict_in_thread,
                                  .done = predicted_cb,
                                  .free_data = (GDestroyNotify) pv_study_unref };
  PvStudy *study = pv_workspace_get_study (self->workspace);

  pv_job_abandon (&self->predicting);
  if (self->picture && pv_study_is_slow_to_predict (study))
    self->predicting = pv_job_start (&kind, self, pv_study_ref (study));
}

static void
free_job (gpointer data)
{
  Job *job = data;

  pv_study_unref (job->study);
  g_clear_pointer (&job->tree, pv_tree_unref);
  pv_view_clear (&job->view);
  g_free (job->is_hidden);
  g_hash_table_unref (job->positions);
  g_clear_pointer (&job->layout, pv_layout_unref);
  g_free (job);
}

static gboolean
lay_out_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Job *job = data;
  g_autofree guint8 *is_open = NULL;

  if (!job->tree)
    job->tree = pv_tree_new_for_view (job->study, &job->view, job->is_hidden);
  is_open = pv_tree_dup_open_flags (job->tree, job->view.is_open);
  if (job->space.width > 0)
    job->layout = pv_layout_new_fitted (job->tree, is_open, job->positions, &job->view, job->space,
                                        progress->cancellable);
  else
    job->layout = pv_layout_new (job->tree, is_open, job->positions, pv_view_get_format (&job->view),
                                 progress->cancellable);
  return !g_cancellable_set_error_if_cancelled (progress->cancellable, error);
}

static void
laid_out_cb (gpointer graph_view, gpointer data, const GError *error)
{
  PvGraphView *self = graph_view;
  const Job *job = data;
  PvLayout *layout = job->layout;
  PvView *view = pv_workspace_get_view (self->workspace);

  self->laying_out = NULL;
  view->row_width = layout->format.space.width;
  view->row_height = layout->format.space.height;
  if (layout->failure)
    pv_workspace_warn (self->workspace, layout->failure);
  if (self->is_stale)
    {
      /* The picture that the next layout could take its tree from is about to be replaced. */
      self->wants_tree |= job->has_new_tree;
      pv_graph_view_lay_out (self);
    }
  if (layout->tree->typing != pv_workspace_get_study (self->workspace)->typing)
    return;

  g_clear_pointer (&self->positions, g_hash_table_unref);
  self->positions = g_hash_table_ref (job->positions);
  self->is_flat = job->view.is_flat;
  self->is_folded = job->view.is_folded;
  show_layout (self, layout);
  if (!self->predicting)
    predict_in_background (self);
}

static guint8 *
dup_hidden (PvGraphView *self)
{
  return pv_filter_dup_hidden (&pv_workspace_get_view (self->workspace)->filter,
                               pv_workspace_get_study (self->workspace));
}

/* Whether the picture's tree is of the workspace's graph, less the same nodes. */
static gboolean
has_same_nodes (PvGraphView *self, const guint8 *is_hidden)
{
  const PvTree *tree;

  if (!self->picture)
    return FALSE;
  tree = self->picture->layout->tree;
  if (tree->typing != pv_workspace_get_study (self->workspace)->typing)
    return FALSE;
  for (guint node = 0; node < tree->typing->graph->n_nodes; node++)
    if (pv_tree_hides (tree, node) != is_hidden[node] && !pv_graph_is_helper (tree->typing->graph, node))
      return FALSE;
  return TRUE;
}

/* One at a time: changes that come meanwhile are gathered into the next. */
void
pv_graph_view_lay_out (PvGraphView *self)
{
  static const PvJobKind kind = { .work = lay_out_in_thread, .done = laid_out_cb, .free_data = free_job };
  Job *job;

  self->is_stale = self->laying_out != NULL;
  if (self->is_stale)
    return;

  job = g_new0 (Job, 1);
  job->study = pv_study_ref (pv_workspace_get_study (self->workspace));
  job->view = pv_view_copy (pv_workspace_get_view (self->workspace));
  job->is_hidden = dup_hidden (self);
  job->positions = g_hash_table_ref (pv_workspace_get_document (self->workspace)->positions);

  /* Which scopes are groups depends on which have a position, but not on where that is. */
  if (!self->wants_tree && has_same_nodes (self, job->is_hidden) && self->is_flat == job->view.is_flat
      && self->is_folded == job->view.is_folded
      && g_hash_table_size (self->positions) == g_hash_table_size (job->positions))
    job->tree = pv_tree_ref (self->picture->layout->tree);
  job->has_new_tree = job->tree == NULL;
  self->wants_tree = FALSE;

  if (self->fitted_space.width == 0)
    {
      job->space = self->space;
      self->fitted_space = self->space;
      self->has_reshaped = FALSE;
    }
  self->laying_out = pv_job_start (&kind, self, job);
}

static void
workspace_opened_cb (PvGraphView *self)
{
  pv_job_abandon (&self->laying_out);
  pv_graph_view_forget_selection (self);
  pv_graph_view_forget_overlay (self);

  /* A document opens as it was saved, since its zoom and its centre are those of that format. */
  self->fitted_space = pv_workspace_get_view (self->workspace)->zoom > 0 ? self->space : (PvSize){ 0 };
  g_clear_pointer (&self->picture, pv_picture_unref);
  pv_graph_view_emit (self, PV_GRAPH_VIEW_PICTURE_CHANGED);
  pv_graph_view_announce_selection (self);
}

/* A change of placement repaints, and moves no node unless the filter goes by devices. */
static void
workspace_changed_cb (PvGraphView *self)
{
  g_autofree guint8 *is_hidden = dup_hidden (self);

  predict_in_background (self);
  pv_graph_view_follow_study (self);
  if (!self->laying_out && has_same_nodes (self, is_hidden)
      && self->positions == pv_workspace_get_document (self->workspace)->positions)
    pv_graph_view_repaint (self);
  else
    pv_graph_view_lay_out (self);
}

PvWorkspace *
pv_graph_view_get_workspace (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), NULL);

  return self->workspace;
}

PvPicture *
pv_graph_view_get_picture (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), NULL);

  return self->picture;
}

const PvLayout *
pv_graph_view_get_layout (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), NULL);

  return self->picture ? self->picture->layout : NULL;
}

gboolean
pv_graph_view_is_busy (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), FALSE);

  return self->laying_out != NULL;
}

void
pv_graph_view_choose (PvGraphView *self, guint item, gboolean open)
{
  const PvItem *chosen = &self->picture->layout->tree->items[item];

  self->has_reshaped = TRUE;
  if (chosen->kind == PV_ITEM_GROUP)
    g_hash_table_insert (pv_workspace_get_view (self->workspace)->is_open, g_strdup (chosen->name),
                         GINT_TO_POINTER (open));
}

void
pv_graph_view_set_open (PvGraphView *self, guint item, gboolean open)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));
  g_return_if_fail (self->picture != NULL);
  g_return_if_fail (item < self->picture->layout->tree->n_items);

  g_ptr_array_set_size (self->peeked, 0);
  pv_graph_view_choose (self, item, open);
  pv_graph_view_lay_out (self);
}

void
pv_graph_view_set_all_open (PvGraphView *self, gboolean open)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));
  g_return_if_fail (self->picture != NULL);

  g_ptr_array_set_size (self->peeked, 0);
  for (guint i = PV_ROOT + 1; i < self->picture->layout->tree->n_items; i++)
    pv_graph_view_choose (self, i, open);
  self->fitted_space = (PvSize){ 0 };
  pv_graph_view_lay_out (self);
}

void
pv_graph_view_refilter (PvGraphView *self)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  self->wants_reveal = TRUE;
  self->wants_tree = TRUE;
  self->fitted_space = (PvSize){ 0 };
  pv_graph_view_lay_out (self);
  pv_graph_view_emit (self, PV_GRAPH_VIEW_REFILTERED);
}

void
pv_graph_view_set_space (PvGraphView *self, PvSize space)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  self->space = space;
}

static gboolean
differs_much (double a, double b)
{
  return ABS (a - b) > NOTABLE_CHANGE_OF_SPACE * MAX (a, b);
}

void
pv_graph_view_refit (PvGraphView *self, gboolean after_opening)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  gboolean has_other_space = differs_much (self->space.width, self->fitted_space.width)
                             || differs_much (self->space.height, self->fitted_space.height);

  if (!self->picture || pv_workspace_get_view (self->workspace)->orientation != PV_ORIENTATION_AUTOMATIC)
    return;
  if (!has_other_space && !(after_opening && self->has_reshaped))
    return;
  self->fitted_space = (PvSize){ 0 };
  pv_graph_view_lay_out (self);
}

PvMoveFlags
pv_graph_view_get_move_flags (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), 0);

  return self->move_flags;
}

void
pv_graph_view_set_move_flags (PvGraphView *self, PvMoveFlags flags)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  self->move_flags = flags;
}

void
pv_graph_view_shutdown (PvGraphView *self)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  self->is_shut_down = TRUE;
  g_signal_handlers_disconnect_by_data (self->workspace, self);
  pv_job_abandon (&self->predicting);
  pv_job_abandon (&self->laying_out);
}

static void
pv_graph_view_finalize (GObject *object)
{
  PvGraphView *self = PV_GRAPH_VIEW (object);

  pv_graph_view_forget_overlay (self);
  g_object_unref (self->workspace);
  g_clear_pointer (&self->picture, pv_picture_unref);
  g_clear_pointer (&self->positions, g_hash_table_unref);
  g_ptr_array_unref (self->new_nodes);
  g_ptr_array_unref (self->peeked);
  for (guint i = 0; i < G_N_ELEMENTS (self->selected_names); i++)
    g_hash_table_unref (self->selected_names[i]);
  g_free (self->selected);
  g_free (self->holds_selected);
  G_OBJECT_CLASS (pv_graph_view_parent_class)->finalize (object);
}

static void
pv_graph_view_class_init (PvGraphViewClass *klass)
{

  G_OBJECT_CLASS (klass)->finalize = pv_graph_view_finalize;
  signals[PV_GRAPH_VIEW_PICTURE_CHANGED] = pv_signal_new (klass, "picture-changed", G_TYPE_NONE);
  signals[PV_GRAPH_VIEW_SELECTION_CHANGED] = pv_signal_new (klass, "selection-changed", G_TYPE_NONE);
  signals[PV_GRAPH_VIEW_REVEAL_REQUESTED] = pv_signal_new (klass, "reveal-requested", G_TYPE_NONE);
  signals[PV_GRAPH_VIEW_REFILTERED] = pv_signal_new (klass, "refiltered", G_TYPE_NONE);
  signals[PV_GRAPH_VIEW_PREDICTED] = pv_signal_new (klass, "predicted", G_TYPE_NONE);
}

static void
pv_graph_view_init (PvGraphView *self)
{
  self->space = USUAL_SPACE;
  self->move_flags = PV_MOVE_WHOLE_LAYERS;
  self->new_nodes = g_ptr_array_new_with_free_func (g_free);
  self->peeked = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < G_N_ELEMENTS (self->selected_names); i++)
    self->selected_names[i] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

PvGraphView *
pv_graph_view_new (PvWorkspace *workspace)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (workspace), NULL);

  PvGraphView *self = g_object_new (PV_TYPE_GRAPH_VIEW, NULL);

  self->workspace = g_object_ref (workspace);
  pv_listen (workspace, "opened", workspace_opened_cb, self);
  pv_listen (workspace, "changed", workspace_changed_cb, self);
  return self;
}
