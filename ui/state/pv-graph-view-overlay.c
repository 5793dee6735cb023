#include "ui/state/pv-graph-view-private.h"

static void
take_highlight (PvGraphView *self, PvHighlight highlight)
{
  pv_pins_unref (self->overlay.highlight.scopes);
  self->overlay.highlight = highlight;
}

/* With no @before there is nothing to compare. */
static void
compare_with (PvGraphView *self, PvStudy *before)
{
  g_autoptr (PvDifference) old = self->overlay.difference;

  self->overlay.difference = before ? pv_difference_new (before, self->latest) : NULL;
}

void
pv_graph_view_forget_overlay (PvGraphView *self)
{
  take_highlight (self, (PvHighlight){ 0 });
  compare_with (self, NULL);
  self->overlay.has_picked = FALSE;
  g_clear_pointer (&self->overlay.timeline, pv_timeline_unref);
  g_clear_pointer (&self->baseline, pv_study_unref);
  g_clear_pointer (&self->latest, pv_study_unref);
}

/* A change that leaves the copies alone, such as moving a box, leaves the difference alone too. */
void
pv_graph_view_follow_study (PvGraphView *self)
{
  g_autoptr (PvStudy) previous = self->latest;

  self->latest = pv_study_ref (pv_workspace_get_study (self->workspace));
  if (!previous || previous->copies == self->latest->copies)
    return;

  compare_with (self, self->baseline ? self->baseline : previous);
  g_clear_pointer (&self->overlay.timeline, pv_timeline_unref);
  if (!pv_study_find_copy (self->latest, self->overlay.copy))
    self->overlay.copy = (PvCopyName){ 0 };
  self->overlay.has_picked &= previous->machine == self->latest->machine;
}

const PvOverlay *
pv_graph_view_get_overlay (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), NULL);

  return &self->overlay;
}

void
pv_graph_view_set_colour_by (PvGraphView *self, PvColourBy by)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  self->overlay.colour_by = by;
  self->overlay.has_picked = FALSE;
  pv_graph_view_repaint (self);
}

void
pv_graph_view_set_timeline (PvGraphView *self, PvTimeline *timeline)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  if (timeline == self->overlay.timeline)
    return;

  g_clear_pointer (&self->overlay.timeline, pv_timeline_unref);
  self->overlay.timeline = timeline ? pv_timeline_ref (timeline) : NULL;
  if (self->overlay.colour_by == PV_COLOUR_BY_TIME)
    pv_graph_view_repaint (self);
}

void
pv_graph_view_highlight (PvGraphView *self, PvHighlightKind kind, const GArray *scopes)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  take_highlight (self,
                  (PvHighlight){ .kind = kind, .scopes = scopes ? pv_pins_new_from_array (scopes) : NULL });
  pv_graph_view_repaint (self);
}

void
pv_graph_view_toggle_picked (PvGraphView *self, guint shade)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  self->overlay.has_picked = !self->overlay.has_picked || self->overlay.picked != shade;
  self->overlay.picked = shade;
  pv_graph_view_repaint (self);
}

gboolean
pv_graph_view_clear_marks (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), FALSE);

  if (!self->overlay.has_picked && self->overlay.highlight.kind == PV_HIGHLIGHT_NONE)
    return FALSE;

  self->overlay.has_picked = FALSE;
  pv_graph_view_highlight (self, PV_HIGHLIGHT_NONE, NULL);
  return TRUE;
}

gboolean
pv_graph_view_has_baseline (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), FALSE);

  return self->baseline != NULL;
}

void
pv_graph_view_set_baseline (PvGraphView *self, PvStudy *baseline)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  g_clear_pointer (&self->baseline, pv_study_unref);
  self->baseline = baseline ? pv_study_ref (baseline) : NULL;
  compare_with (self, self->baseline);
  pv_graph_view_repaint (self);
}
