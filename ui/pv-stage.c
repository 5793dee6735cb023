#include "ui/pv-stage.h"

#include "ui/pv-signal.h"

struct _PvStage
{
  GObject parent_instance;

  PvSession *session;
  PvPicture *picture;
  GHashTable *is_open; /* name of a group to TRUE or FALSE; the others are as in the first view */
  GCancellable *laying_out;
  gboolean is_stale; /* the layout under way is not the last word */

  GHashTable *selected_names[2]; /* of nodes, and of groups */
  guint8 *selected;
  gboolean wants_reveal;
};

typedef struct
{
  PvTyping *typing;
  PvTree *tree;
  GHashTable *is_open;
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
new_name_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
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
show_layout (PvStage *self, PvLayout *layout)
{
  g_autoptr (PvPicture) old = self->picture;

  self->picture = pv_picture_new (layout, pv_session_get_study (self->session));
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
  g_free (job);
}

static void
lay_out_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  g_autoptr (PvTree) tree = job->tree ? pv_tree_ref (job->tree) : pv_tree_new (job->typing);
  g_autofree guint8 *is_open = pv_tree_dup_first_view (tree);
  gpointer choice;

  for (guint i = PV_ROOT + 1; i < tree->n_items; i++)
    if (tree->items[i].kind == PV_ITEM_GROUP
        && g_hash_table_lookup_extended (job->is_open, tree->items[i].name, NULL, &choice))
      is_open[i] = choice != NULL;
  g_task_return_pointer (task, pv_layout_new (tree, is_open, cancellable), (GDestroyNotify) pv_layout_unref);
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
  if (layout->tree->typing == pv_session_get_study (self->session)->typing)
    show_layout (self, layout);
}

/* One at a time: changes that come meanwhile are gathered into the next. */
static void
lay_out (PvStage *self)
{
  PvTyping *typing = pv_session_get_study (self->session)->typing;
  g_autoptr (GTask) task = NULL;
  GHashTableIter iter;
  gpointer name, choice;
  Job *job;

  self->is_stale = self->laying_out != NULL;
  if (self->is_stale)
    return;

  job = g_new0 (Job, 1);
  job->typing = pv_typing_ref (typing);
  job->tree =
      self->picture && get_tree (self)->typing == typing ? pv_tree_ref (self->picture->layout->tree) : NULL;
  job->is_open = new_name_table ();
  for (g_hash_table_iter_init (&iter, self->is_open); g_hash_table_iter_next (&iter, &name, &choice);)
    g_hash_table_insert (job->is_open, g_strdup (name), choice);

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
  g_hash_table_remove_all (self->is_open);
  g_clear_pointer (&self->picture, pv_picture_unref);
  g_signal_emit (self, signals[PICTURE_CHANGED], 0);
  announce_selection (self);
}

/* A change of placement repaints, and never moves a node. */
static void
session_changed_cb (PvStage *self)
{
  if (self->picture && get_tree (self)->typing == pv_session_get_study (self->session)->typing)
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

gboolean
pv_stage_is_busy (PvStage *self)
{
  return self->laying_out != NULL;
}

static void
choose (PvStage *self, guint item, gboolean open)
{
  if (get_tree (self)->items[item].kind == PV_ITEM_GROUP)
    g_hash_table_insert (self->is_open, g_strdup (get_tree (self)->items[item].name), GINT_TO_POINTER (open));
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
  g_hash_table_unref (self->is_open);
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
  self->is_open = new_name_table ();
  for (guint i = 0; i < G_N_ELEMENTS (self->selected_names); i++)
    self->selected_names[i] = new_name_table ();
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
