/* The step: the part of a graph that its targets need. Runs and copy totals cover this part alone. */
#pragma once

#include "core/ops/pv-shapes.h"

/* Immutable. */
typedef struct
{
  GArray *targets;          /* PvEndpoint */
  gboolean fetches_targets; /* FALSE for the loose ends of a training graph, whose values nobody wants */
  GArray *feeds;            /* PvFeed */
  guint8 *runs;             /* by node; a node that is only read for what it is fed does not run */
  guint8 *is_fed;           /* by tensor id */
} PvStep;

/* A step that the caller owns. It keeps a reference to @targets, an array of PvEndpoint, and to @feeds, an
 * array of PvFeed; either may be NULL. With no targets, they are the graph's sinks, less those that save,
 * restore, summarise or initialise. Any thread. */
PvStep *pv_step_new (const PvTyping *typing, GArray *targets, GArray *feeds);
PvStep *pv_step_ref (PvStep *self);
void pv_step_unref (PvStep *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvStep, pv_step_unref)

/* Whether the step assigns to what @node gives out, a reference or a resource. */
gboolean pv_step_changes_variable (const PvStep *self, const PvTyping *typing, guint node);
