#include "ui/scene/fold/pv-folded-tree.h"

#include "core/base/pv-parallel.h"
#include "ui/scene/fold/pv-folds.h"

/* A network has stages, and those have blocks. */
#define MAX_LEVELS_OF_BLOCKS 3

/* Commits @self, and begins the next regrouping of its tree. */
static void
commit_and_go_on (PvRegrouping *self)
{
  if (!pv_regrouping_has_changes (self))
    return;
  pv_regrouping_commit (self);
  *self = pv_regrouping_begin (self->tree, self->layers);
}

/* The two things that folding starts from. */
typedef struct
{
  const PvStudy *study;
  const guint8 *is_hidden;
  PvTree *tree;
} Start;

static gpointer
find_scopes (gpointer data)
{
  Start *start = data;

  start->tree = pv_tree_new_bare (start->study->typing, start->is_hidden);
  return NULL;
}

static gpointer
find_layers (gpointer data)
{
  const Start *start = data;

  return (gpointer) pv_study_get_layers (start->study);
}

PvTree *
pv_tree_new_folded (const PvStudy *study, const guint8 *is_hidden)
{
  Start start = { .study = study, .is_hidden = is_hidden };
  PvRegrouping regrouping;
  PvTree *tree;

  pv_parallel_run_both (study->graph->n_nodes, find_scopes, find_layers, &start);
  tree = start.tree;
  regrouping = pv_regrouping_begin (tree, pv_study_get_layers (study));

  tree->is_folded = TRUE;
  pv_fold_chips (&regrouping, study);
  pv_fold_layers (&regrouping, study);
  commit_and_go_on (&regrouping);

  pv_fold_wrappers (&regrouping);
  commit_and_go_on (&regrouping);

  pv_fold_index_arithmetic (&regrouping);
  commit_and_go_on (&regrouping);

  for (guint level = 0; level < MAX_LEVELS_OF_BLOCKS && pv_fold_blocks (&regrouping); level++)
    commit_and_go_on (&regrouping);

  pv_fold_repeats (&regrouping);
  commit_and_go_on (&regrouping);

  pv_fold_series (&regrouping, study);
  pv_regrouping_commit (&regrouping);

  pv_tree_lift_edges (tree);
  pv_tree_group_crowds (tree, NULL);
  return pv_tree_finish (tree);
}

PvTree *
pv_tree_new_for_view (const PvStudy *study, const PvView *view, const guint8 *is_hidden)
{
  if (view->is_folded && !view->is_flat)
    return pv_tree_new_folded (study, is_hidden);
  return pv_tree_new (study->typing, study->document->positions, is_hidden, view->is_flat);
}
