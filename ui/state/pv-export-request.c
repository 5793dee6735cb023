#include "ui/state/pv-export-request.h"

#include <string.h>

#include "core/report/pv-filter.h"
#include "ui/scene/fold/pv-folded-tree.h"

enum
{
  AFTER,
  BEFORE,
};

/* NULL if nothing is selected. */
static guint8 *
hide_the_unselected (PvGraphView *graph_view)
{
  const PvTree *tree = pv_graph_view_get_layout (graph_view)->tree;
  const guint8 *is_selected = pv_graph_view_get_selected (graph_view);
  guint8 *flags;

  if (!memchr (is_selected, TRUE, tree->n_items))
    return NULL;

  flags = pv_tree_dup_held_flags (tree, is_selected);
  for (guint node = 0; node < tree->typing->graph->n_nodes; node++)
    flags[node] = !flags[node];
  return flags;
}

PvExportRequest *
pv_export_request_new (PvGraphView *graph_view, const PvExportOptions *options, PvExportFlags flags)
{
  PvPicture *picture = pv_graph_view_get_picture (graph_view);
  PvExportRequest *self;

  g_return_val_if_fail (picture != NULL, NULL);

  self = g_new (PvExportRequest, 1);
  *self = (PvExportRequest){
    .options = *options,
    .on_show = pv_picture_ref (picture),
    .overlay = picture->overlay,
    .view = pv_view_copy (pv_workspace_get_view (pv_graph_view_get_workspace (graph_view))),
  };
  self->options.orientation = self->view.orientation;

  if ((flags & PV_EXPORT_BEFORE) && self->overlay.difference)
    self->before = pv_study_ref (self->overlay.difference->before);
  else if (flags & PV_EXPORT_SELECTION)
    self->is_hidden = hide_the_unselected (graph_view);

  /* What the last click happened to move is no part of the design. */
  if (!self->before && !pv_graph_view_has_baseline (graph_view))
    self->overlay.difference = NULL;
  return self;
}

void
pv_export_request_free (PvExportRequest *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->pictures); i++)
    g_clear_pointer (&self->pictures[i], pv_picture_unref);
  g_clear_pointer (&self->before, pv_study_unref);
  pv_picture_unref (self->on_show);
  pv_view_clear (&self->view);
  g_free (self->is_hidden);
  g_free (self);
}

/* A page of no given size keeps the format of the window. */
static PvLayout *
lay_out (const PvExportRequest *self, const PvStudy *study, PvTree *tree, GCancellable *cancellable)
{
  g_autofree guint8 *is_open = pv_tree_dup_open_flags (tree, self->view.is_open);
  GHashTable *positions = study->document->positions;

  /* A picture of one closed box would show nothing. */
  for (guint i = 0; self->is_hidden && i < tree->n_items; i++)
    if (tree->items[i].kind == PV_ITEM_GROUP && tree->items[i].n_nodes == tree->items[PV_ROOT].n_nodes)
      is_open[i] = TRUE;

  if (self->options.page.size.width <= 0)
    return pv_layout_new (tree, is_open, positions, pv_view_get_format (&self->view), cancellable);
  return pv_layout_new_fitted (tree, is_open, positions, &self->view,
                               pv_page_style_get_space (&self->options.page, self->before != NULL),
                               cancellable);
}

static PvLayout *
lay_out_after (const PvExportRequest *self, GCancellable *cancellable)
{
  const PvStudy *study = self->on_show->study;
  g_autoptr (PvTree) tree = NULL;

  if (!self->is_hidden && self->options.page.size.width <= 0)
    return pv_layout_ref (self->on_show->layout);
  if (!self->is_hidden)
    return lay_out (self, study, self->on_show->layout->tree, cancellable);

  tree = pv_tree_new_for_view (study, &self->view, self->is_hidden);
  return lay_out (self, study, tree, cancellable);
}

/* The same graph has the same layout, so that the eye can go from one picture to the other. */
static PvLayout *
lay_out_before (const PvExportRequest *self, PvLayout *after, GCancellable *cancellable)
{
  g_autofree guint8 *is_hidden = NULL;
  g_autoptr (PvTree) tree = NULL;

  if (self->before->typing == after->tree->typing)
    return pv_layout_ref (after);

  is_hidden = pv_filter_dup_hidden (&self->view.filter, self->before);
  tree = pv_tree_new_for_view (self->before, &self->view, is_hidden);
  return lay_out (self, self->before, tree, cancellable);
}

const PvPicture *
pv_export_request_prepare (PvExportRequest *self, GCancellable *cancellable)
{
  g_autoptr (PvLayout) after = NULL;
  g_autoptr (PvLayout) before = NULL;

  g_return_val_if_fail (self != NULL && self->pictures[AFTER] == NULL, NULL);

  after = lay_out_after (self, cancellable);
  self->pictures[AFTER] = pv_picture_new (after, self->on_show->study, &self->overlay);
  if (!self->before)
    return self->pictures[AFTER];

  before = lay_out_before (self, after, cancellable);
  self->pictures[BEFORE] =
      pv_picture_new (before, self->before, &(PvOverlay){ .colour_by = self->overlay.colour_by });
  self->options.page.before = self->pictures[BEFORE];
  return self->pictures[AFTER];
}

const char *
pv_export_request_get_failure (const PvExportRequest *self)
{
  if (!self->pictures[AFTER] || self->pictures[AFTER]->layout == self->on_show->layout)
    return NULL;
  return self->pictures[AFTER]->layout->failure;
}
