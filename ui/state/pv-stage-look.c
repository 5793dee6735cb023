#include "ui/state/pv-stage-private.h"

static void
take_highlight (PvStage *self, PvHighlight highlight)
{
  pv_pins_unref (self->look.highlight.scopes);
  self->look.highlight = highlight;
}

/* With no @before there is nothing to compare. */
static void
compare_with (PvStage *self, PvStudy *before)
{
  g_autoptr (PvDifference) old = self->look.difference;

  self->look.difference = before ? pv_difference_new (before, self->latest) : NULL;
}

void
pv_stage_forget_look (PvStage *self)
{
  take_highlight (self, (PvHighlight){ 0 });
  compare_with (self, NULL);
  self->look.has_picked = FALSE;
  g_clear_pointer (&self->look.timeline, pv_timeline_unref);
  g_clear_pointer (&self->baseline, pv_study_unref);
  g_clear_pointer (&self->latest, pv_study_unref);
}

/* A change that leaves the copies alone, such as moving a box, leaves the difference alone too. */
void
pv_stage_follow_study (PvStage *self)
{
  g_autoptr (PvStudy) previous = self->latest;

  self->latest = pv_study_ref (pv_session_get_study (self->session));
  if (!previous || previous->copies == self->latest->copies)
    return;

  compare_with (self, self->baseline ? self->baseline : previous);
  g_clear_pointer (&self->look.timeline, pv_timeline_unref);
  self->look.has_picked &= previous->machine == self->latest->machine;
}

const PvLook *
pv_stage_get_look (PvStage *self)
{
  return &self->look;
}

void
pv_stage_set_colour_by (PvStage *self, PvColourBy by)
{
  self->look.colour_by = by;
  self->look.has_picked = FALSE;
  pv_stage_repaint (self);
}

void
pv_stage_set_timeline (PvStage *self, PvTimeline *timeline)
{
  if (timeline == self->look.timeline)
    return;

  g_clear_pointer (&self->look.timeline, pv_timeline_unref);
  self->look.timeline = timeline ? pv_timeline_ref (timeline) : NULL;
  if (self->look.colour_by == PV_COLOUR_BY_TIME)
    pv_stage_repaint (self);
}

void
pv_stage_highlight (PvStage *self, PvHighlightKind kind, const GArray *scopes)
{
  take_highlight (self, (PvHighlight){ kind, scopes ? pv_pins_new_from_array (scopes) : NULL });
  pv_stage_repaint (self);
}

void
pv_stage_toggle_picked (PvStage *self, guint shade)
{
  self->look.has_picked = !self->look.has_picked || self->look.picked != shade;
  self->look.picked = shade;
  pv_stage_repaint (self);
}

gboolean
pv_stage_clear_marks (PvStage *self)
{
  if (!self->look.has_picked && self->look.highlight.kind == PV_HIGHLIGHT_NONE)
    return FALSE;

  self->look.has_picked = FALSE;
  pv_stage_highlight (self, PV_HIGHLIGHT_NONE, NULL);
  return TRUE;
}

gboolean
pv_stage_has_baseline (PvStage *self)
{
  return self->baseline != NULL;
}

void
pv_stage_set_baseline (PvStage *self, gboolean keep)
{
  g_clear_pointer (&self->baseline, pv_study_unref);
  self->baseline = keep ? pv_study_ref (self->latest) : NULL;
  compare_with (self, self->baseline);
  pv_stage_repaint (self);
}
