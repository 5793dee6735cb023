#include "ui/pv-stage.h"

#include "ui/pv-signal.h"

struct _PvStage
{
  GObject parent_instance;

  PvSession *session;
  PvPicture *picture;
  GHashTable *positions; /* that the picture's layout was made with */
  GCancellable *laying_out;
  gboolean is_stale; /* the layout under way is not the last word */

  GHashTable *selected_names[2]; /* of nodes, and of groups */
  guint8 *selected;
  GPtrArray *new_nodes;
  gboolean wants_reveal;
  PvMoveFlags move_flags;
};

typedef struct
{
  PvTyping *typing;
  PvTree *tree;
  GHashTable *is_open;
  GHashTable *positions;
} Job;

enum
{
  PICTURE_CHANGED,
  SELECTION_CHANGED,
  REVEAL_REQUESTED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (PvStage, pv_stage, G_TYPE_OBJECT)

static void lay_out (PvStage *self);

static GHashTable *
get_choices (PvStage *self)
{
  return pv_session_get_view (self->session)->is_open;
}

static const PvTree *
get_tree (PvStage *self)
{
  return self->picture->layout->tree;
}

static GHashTable *
get_selected_names (PvStage *self, guint item)
{
  return self->selected_names[get_tree (self)->items[item].kind == PV_ITEM_GROUP];
}

static void
update_selected (PvStage *self)
{
  const PvTree *tree = get_tree (self);

  g_free (self->selected);
  self->selected = g_new0 (guint8, tree->n_items);
  for (guint i = PV_ROOT + 1; i < tree->n_items; i++)
    if (g_hash_table_size (get_selected_names (self, i)) > 0
        && pv_layout_get_box_of (self->picture->layout, i)->item == i)
      self->selected[i] = g_hash_table_contains (get_selected_names (self, i), tree->items[i].name) != FALSE;
}

static void
announce_selection (PvStage *self)
{
  g_signal_emit (self, signals[SELECTION_CHANGED], 0);
  if (self->wants_reveal && !self->laying_out)
    {
      self->wants_reveal = FALSE;
      g_signal_emit (self, signals[REVEAL_REQUESTED], 0);
    }
}

static void
select_new_nodes (PvStage *self)
{
  for (guint i = 0; i < self->new_nodes->len; i++)
    {
      guint node = pv_graph_find (self->picture->study->graph, self->new_nodes->pdata[i]);
      guint item =
          node == PV_NONE
              ? PV_NONE
              : pv_layout_get_box_of (self->picture->layout, get_tree (self)->item_of_node[node])->item;

      if (item != PV_NONE)
        g_hash_table_add (get_selected_names (self, item), g_strdup (get_tree (self)->items[item].name));
    }
  g_ptr_array_set_size (self->new_nodes, 0);
}

static void
show_layout (PvStage *self, PvLayout *layout)
{
  g_autoptr (PvPicture) old = self->picture;

  self->picture = pv_picture_new (layout, pv_session_get_study (self->session));
  select_new_nodes (self);
  update_selected (self);
  g_signal_emit (self, signals[PICTURE_CHANGED], 0);
  announce_selection (self);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  pv_typing_unref (job->typing);
  g_clear_pointer (&job->tree, pv_tree_unref);
  g_hash_table_unref (job->is_open);
  g_hash_table_unref (job->positions);
  g_free (job);
}

static void
lay_out_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  g_autoptr (PvTree) tree = job->tree ? pv_tree_ref (job->tree) : pv_tree_new (job->typing, job->positions);
  g_autofree guint8 *is_open = pv_tree_dup_open_flags (tree, job->is_open);

  g_task_return_pointer (task, pv_layout_new (tree, is_open, job->positions, cancellable),
                         (GDestroyNotify) pv_layout_unref);
}

static void
laid_out_cb (GObject *source, GAsyncResult *result, gpointer unused)
{
  PvStage *self = PV_STAGE (source);
  g_autoptr (PvLayout) layout = g_task_propagate_pointer (G_TASK (result), NULL);

  if (!layout)
    return;

  g_clear_object (&self->laying_out);
  if (self->is_stale)
    lay_out (self);
  if (layout->tree->typing != pv_session_get_study (self->session)->typing)
    return;

  g_clear_pointer (&self->positions, g_hash_table_unref);
  self->positions = g_hash_table_ref (((Job *) g_task_get_task_data (G_TASK (result)))->positions);
  show_layout (self, layout);
}

/* One at a time: changes that come meanwhile are gathered into the next. */
static void
lay_out (PvStage *self)
{
  PvTyping *typing = pv_session_get_study (self->session)->typing;
  g_autoptr (GTask) task = NULL;

  Job *job;

  self->is_stale = self->laying_out != NULL;
  if (self->is_stale)
    return;

  job = g_new0 (Job, 1);
  job->typing = pv_typing_ref (typing);
  job->is_open = pv_view_new_table (get_choices (self));
  job->positions = g_hash_table_ref (pv_session_get_document (self->session)->positions);

  /* Which scopes are groups depends on which have a position, but not on where that is. */
  if (self->picture && get_tree (self)->typing == typing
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
forget_selection (PvStage *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->selected_names); i++)
    g_hash_table_remove_all (self->selected_names[i]);
}

static void
session_opened_cb (PvStage *self)
{
  stop_laying_out (self);
  forget_selection (self);

  g_clear_pointer (&self->picture, pv_picture_unref);
  g_signal_emit (self, signals[PICTURE_CHANGED], 0);
  announce_selection (self);
}

/* A change of placement repaints, and never moves a node. */
static void
session_changed_cb (PvStage *self)
{
  const PvStudy *study = pv_session_get_study (self->session);

  if (self->picture && !self->laying_out && get_tree (self)->typing == study->typing
      && self->positions == study->document->positions)
    show_layout (self, self->picture->layout);
  else
    lay_out (self);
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

static void
choose (PvStage *self, guint item, gboolean open)
{
  if (get_tree (self)->items[item].kind == PV_ITEM_GROUP)
    g_hash_table_insert (get_choices (self), g_strdup (get_tree (self)->items[item].name),
                         GINT_TO_POINTER (open));
}

void
pv_stage_set_open (PvStage *self, guint item, gboolean open)
{
  choose (self, item, open);
  lay_out (self);
}

void
pv_stage_set_all_open (PvStage *self, gboolean open)
{
  for (guint i = PV_ROOT + 1; i < get_tree (self)->n_items; i++)
    choose (self, i, open);
  lay_out (self);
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

const guint8 *
pv_stage_get_selected (PvStage *self)
{
  return self->selected;
}

guint
pv_stage_get_only_selected (PvStage *self)
{
  guint found = PV_NONE;

  for (guint i = 0; self->picture && i < get_tree (self)->n_items; i++)
    if (self->selected[i])
      {
        if (found != PV_NONE)
          return PV_NONE;
        found = i;
      }
  return found;
}

GArray *
pv_stage_dup_selected_scopes (PvStage *self)
{
  GArray *scopes = g_array_new (FALSE, FALSE, sizeof (PvPin));

  for (guint i = 0; self->picture && i < get_tree (self)->n_items; i++)
    if (self->selected[i])
      {
        PvPin scope = pv_tree_get_scope (get_tree (self), i);

        g_array_append_val (scopes, scope);
      }
  return scopes;
}

void
pv_stage_select (PvStage *self, const guint *items, guint n_items, gboolean extend)
{
  if (!self->picture)
    return;
  if (!extend)
    forget_selection (self);
  for (guint i = 0; i < n_items; i++)
    g_hash_table_add (get_selected_names (self, items[i]), g_strdup (get_tree (self)->items[items[i]].name));
  update_selected (self);
  announce_selection (self);
}

void
pv_stage_deselect (PvStage *self, guint item)
{
  g_hash_table_remove (get_selected_names (self, item), get_tree (self)->items[item].name);
  pv_stage_select (self, NULL, 0, TRUE);
}

void
pv_stage_select_new (PvStage *self, const char *const *nodes, guint n_nodes)
{
  forget_selection (self);
  for (guint i = 0; i < n_nodes; i++)
    g_ptr_array_add (self->new_nodes, g_strdup (nodes[i]));
  self->wants_reveal = TRUE;
}

void
pv_stage_select_name (PvStage *self, const char *name, gboolean is_group)
{
  forget_selection (self);
  g_hash_table_add (self->selected_names[is_group], g_strdup (name));
}

void
pv_stage_reveal (PvStage *self, const char *node)
{
  guint index = self->picture ? pv_graph_find (self->picture->study->graph, node) : PV_NONE;
  guint item;

  if (index == PV_NONE)
    return;

  item = get_tree (self)->item_of_node[index];
  if (pv_layout_get_box_of (self->picture->layout, item)->item != item)
    {
      for (guint outer = get_tree (self)->items[item].parent; outer != PV_ROOT;
           outer = get_tree (self)->items[outer].parent)
        choose (self, outer, TRUE);
      lay_out (self);
    }
  self->wants_reveal = TRUE;
  pv_stage_select (self, &item, 1, FALSE);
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

  g_object_unref (self->session);
  g_clear_pointer (&self->picture, pv_picture_unref);
  g_clear_pointer (&self->positions, g_hash_table_unref);
  g_ptr_array_unref (self->new_nodes);
  for (guint i = 0; i < G_N_ELEMENTS (self->selected_names); i++)
    g_hash_table_unref (self->selected_names[i]);
  g_free (self->selected);
  G_OBJECT_CLASS (pv_stage_parent_class)->finalize (object);
}

static void
pv_stage_class_init (PvStageClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = pv_stage_dispose;
  G_OBJECT_CLASS (klass)->finalize = pv_stage_finalize;
  signals[PICTURE_CHANGED] = pv_signal_new (klass, "picture-changed", G_TYPE_NONE);
  signals[SELECTION_CHANGED] = pv_signal_new (klass, "selection-changed", G_TYPE_NONE);
  signals[REVEAL_REQUESTED] = pv_signal_new (klass, "reveal-requested", G_TYPE_NONE);
}

static void
pv_stage_init (PvStage *self)
{
  self->move_flags = PV_MOVE_GRADIENTS;
  self->new_nodes = g_ptr_array_new_with_free_func (g_free);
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
