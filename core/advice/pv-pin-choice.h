/* Runs a cost placer, turns what it finds into pins, and chooses the best set of them. */
#pragma once

#include "core/advice/pv-pin-space.h"
#include "core/advice/pv-proposal.h"
#include "core/cost/pv-cooling.h"

typedef struct
{
  GArray *pins;         /* PvPin */
  PvSchedule *schedule; /* what they do; NULL for a search of a graph, which has no order of its own */

  /* The best that was found with more pins than were allowed, if that is better; else 0 pins. */
  guint n_more_pins;
  double makespan_with_more;
} PvPinChoice;

/* Any thread. The best pins that the placer of @options finds, or none. The caller owns the pins and the
 * schedule. If @progress, which may be NULL, cancels the search, they are the best so far. */
PvPinChoice pv_choose_pins (const PvPinSpace *space, const PvPlacerOptions *options,
                            PvProgressSink *progress);

/* pv-graph-choice.c: does what pv_choose_pins() does, for a search of a graph whose costs are estimated.
 * @study is the one of which @space has the most work. Without @breaks_layers, only whole layers are moved,
 * which is far quicker. */
PvPinChoice pv_choose_pins_for_graph (PvStudy *study, const PvPinSpace *space, const PvPlacerOptions *options,
                                      gboolean breaks_layers, PvProgressSink *progress);

/* The budget of one annealing of a step with @n_tasks, at the effort and from the seed of @options. */
PvBudget pv_placer_options_get_budget (const PvPlacerOptions *options, guint n_tasks,
                                       PvProgressSink *progress);
