#include "core/report/pv-filter.h"
#include "ui/scene/layout/pv-layers.h"
#include "ui/state/pv-signal.h"
#include "ui/state/pv-stage-private.h"

typedef struct
{
  PvTyping *typing;
  PvTree *tree;
  PvView view;
  guint8 *is_hidden;
  GHashTable *positions;
} Job;

G_DEFINE_FINAL_TYPE (PvStage, pv_stage, G_TYPE_OBJECT)

static void
show_layout (PvStage *self, PvLayout *layout)
{
  g_autoptr (PvPicture) old = self->picture;

  self->picture = pv_picture_new (layout, pv_session_get_study (self->session), &self->look);
  pv_stage_renew_selection (self);
  g_signal_emit_by_name (self, "picture-changed");
  pv_stage_announce_selection (self);
}

/* A layout that is under way will come with a picture of its own. */
void
pv_stage_repaint (PvStage *self)
{
  if (self->picture && !self->laying_out)
    show_layout (self, self->picture->layout);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  pv_typing_unref (job->typing);
  g_clear_pointer (&job->tree, pv_tree_unref);
  pv_view_clear (&job->view);
  g_free (job->is_hidden);
  g_hash_table_unref (job->positions);
  g_free (job);
}

static void
lay_out_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  g_autoptr (PvTree) tree =
      job->tree ? pv_tree_ref (job->tree)
                : pv_tree_new (job->typing, job->positions, job->is_hidden, job->view.is_flat);
  g_autofree guint8 *is_open = pv_tree_dup_open_flags (tree, job->view.is_open);

  g_task_return_pointer (task, pv_layout_new (tree, is_open, job->positions, cancellable),
                         (GDestroyNotify) pv_layout_unref);
}

static void
laid_out_cb (GObject *source, GAsyncResult *result, gpointer unused)
{
  PvStage *self = PV_STAGE (source);
  const Job *job = g_task_get_task_data (G_TASK (result));
  g_autoptr (PvLayout) layout = g_task_propagate_pointer (G_TASK (result), NULL);

  const char *mishap = layout ? pv_layers_take_mishap () : NULL;

  if (!layout)
    return;

  if (mishap)
    pv_session_tell (self->session, mishap);
  g_clear_object (&self->laying_out);
  if (self->is_stale)
    pv_stage_lay_out (self);
  if (layout->tree->typing != pv_session_get_study (self->session)->typing)
    return;

  g_clear_pointer (&self->positions, g_hash_table_unref);
  self->positions = g_hash_table_ref (job->positions);
  self->is_flat = job->view.is_flat;
  show_layout (self, layout);
}

static guint8 *
dup_hidden (PvStage *self)
{
  return pv_filter_dup_hidden (&pv_session_get_view (self->session)->filter,
                               pv_session_get_study (self->session));
}

/* Whether the picture's tree is of the session's graph, less the same nodes. */
static gboolean
has_same_nodes (PvStage *self, const guint8 *is_hidden)
{
  const PvTree *tree = self->picture ? self->picture->layout->tree : NULL;

  if (!tree || tree->typing != pv_session_get_study (self->session)->typing)
    return FALSE;
  for (guint node = 0; node < tree->typing->graph->n_nodes; node++)
    if (pv_tree_hides (tree, node) != is_hidden[node] && !pv_graph_is_helper (tree->typing->graph, node))
      return FALSE;
  return TRUE;
}

/* One at a time: changes that come meanwhile are gathered into the next. */
void
pv_stage_lay_out (PvStage *self)
{
  g_autoptr (GTask) task = NULL;
  Job *job;

  self->is_stale = self->laying_out != NULL;
  if (self->is_stale)
    return;

  job = g_new0 (Job, 1);
  job->typing = pv_typing_ref (pv_session_get_study (self->session)->typing);
  job->view = pv_view_copy (pv_session_get_view (self->session));
  job->is_hidden = dup_hidden (self);
  job->positions = g_hash_table_ref (pv_session_get_document (self->session)->positions);

  /* Which scopes are groups depends on which have a position, but not on where that is. */
  if (has_same_nodes (self, job->is_hidden) && self->is_flat == job->view.is_flat
      && g_hash_table_size (self->positions) == g_hash_table_size (job->positions))
    job->tree = pv_tree_ref (self->picture->layout->tree);

  self->laying_out = g_cancellable_new ();
  task = g_task_new (self, self->laying_out, laid_out_cb, NULL);
  g_task_set_task_data (task, job, free_job);
  g_task_run_in_thread (task, lay_out_in_thread);
}

static void
stop_laying_out (PvStage *self)
{
  g_cancellable_cancel (self->laying_out);
  g_clear_object (&self->laying_out);
}

static void
session_opened_cb (PvStage *self)
{
  stop_laying_out (self);
  pv_stage_forget_selection (self);
  pv_stage_forget_look (self);

  g_clear_pointer (&self->picture, pv_picture_unref);
  g_signal_emit_by_name (self, "picture-changed");
  pv_stage_announce_selection (self);
}

/* A change of placement repaints, and moves no node unless the filter goes by devices. */
static void
session_changed_cb (PvStage *self)
{
  g_autofree guint8 *is_hidden = dup_hidden (self);

  pv_stage_follow_study (self);
  if (!self->laying_out && has_same_nodes (self, is_hidden)
      && self->positions == pv_session_get_document (self->session)->positions)
    pv_stage_repaint (self);
  else
    pv_stage_lay_out (self);
}

PvSession *
pv_stage_get_session (PvStage *self)
{
  return self->session;
}

PvPicture *
pv_stage_get_picture (PvStage *self)
{
  return self->picture;
}

const PvLayout *
pv_stage_get_layout (PvStage *self)
{
  return self->picture ? self->picture->layout : NULL;
}

gboolean
pv_stage_is_busy (PvStage *self)
{
  return self->laying_out != NULL;
}

void
pv_stage_choose (PvStage *self, guint item, gboolean open)
{
  const PvItem *chosen = &self->picture->layout->tree->items[item];

  if (chosen->kind == PV_ITEM_GROUP)
    g_hash_table_insert (pv_session_get_view (self->session)->is_open, g_strdup (chosen->name),
                         GINT_TO_POINTER (open));
}

void
pv_stage_set_open (PvStage *self, guint item, gboolean open)
{
  g_ptr_array_set_size (self->peeked, 0);
  pv_stage_choose (self, item, open);
  pv_stage_lay_out (self);
}

void
pv_stage_set_all_open (PvStage *self, gboolean open)
{
  g_ptr_array_set_size (self->peeked, 0);
  for (guint i = PV_ROOT + 1; i < self->picture->layout->tree->n_items; i++)
    pv_stage_choose (self, i, open);
  pv_stage_lay_out (self);
}

void
pv_stage_refilter (PvStage *self)
{
  self->wants_reveal = TRUE;
  pv_stage_lay_out (self);
  g_signal_emit_by_name (self, "refiltered");
}

PvMoveFlags
pv_stage_get_move_flags (PvStage *self)
{
  return self->move_flags;
}

void
pv_stage_set_move_flags (PvStage *self, PvMoveFlags flags)
{
  self->move_flags = flags;
}

static void
pv_stage_dispose (GObject *object)
{
  stop_laying_out (PV_STAGE (object));
  G_OBJECT_CLASS (pv_stage_parent_class)->dispose (object);
}

static void
pv_stage_finalize (GObject *object)
{
  PvStage *self = PV_STAGE (object);

  pv_stage_forget_look (self);
  g_object_unref (self->session);
  g_clear_pointer (&self->picture, pv_picture_unref);
  g_clear_pointer (&self->positions, g_hash_table_unref);
  g_ptr_array_unref (self->new_nodes);
  g_ptr_array_unref (self->peeked);
  for (guint i = 0; i < G_N_ELEMENTS (self->selected_names); i++)
    g_hash_table_unref (self->selected_names[i]);
  g_free (self->selected);
  g_free (self->holds_selected);
  G_OBJECT_CLASS (pv_stage_parent_class)->finalize (object);
}

static void
pv_stage_class_init (PvStageClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = pv_stage_dispose;
  G_OBJECT_CLASS (klass)->finalize = pv_stage_finalize;
  pv_signal_new (klass, "picture-changed", G_TYPE_NONE);
  pv_signal_new (klass, "selection-changed", G_TYPE_NONE);
  pv_signal_new (klass, "reveal-requested", G_TYPE_NONE);
  pv_signal_new (klass, "refiltered", G_TYPE_NONE);
}

static void
pv_stage_init (PvStage *self)
{
  self->move_flags = PV_MOVE_GRADIENTS;
  self->new_nodes = g_ptr_array_new_with_free_func (g_free);
  self->peeked = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < G_N_ELEMENTS (self->selected_names); i++)
    self->selected_names[i] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

PvStage *
pv_stage_new (PvSession *session)
{
  PvStage *self = g_object_new (PV_TYPE_STAGE, NULL);

  self->session = g_object_ref (session);
  pv_listen (session, "opened", session_opened_cb, self);
  pv_listen (session, "changed", session_changed_cb, self);
  return self;
}
