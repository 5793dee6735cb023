/* The state of one annealing, shared by the search and its moves. */
#pragma once

#include "core/cost/pv-search.h"

typedef struct
{
  guint group;
  guint from;
} PvShift;

typedef struct
{
  const PvGroups *groups;
  const PvWorkload *workload;
  PvBudget *budget;
  gboolean reorders;

  PvSchedule *schedule; /* with the move on trial */
  guint *positions;     /* by task, in its order */
  guint n_idle;         /* the order begins with this many tasks that end at 0 on any device */
  double copying;       /* the sum of the delays of all copies */
  guint *critical;      /* the path, as it was a little while ago */
  guint n_critical;

  /* The move on trial. */
  PvShift *shifts;
  guint n_shifts;
  guint8 *is_shifted; /* by group */
  guint *old_order;   /* by position, for the stretch that it reorders */
  guint *dragged;     /* scratch */
  guint8 *is_dragged; /* scratch, by task */
  guint first_reordered;
  guint n_reordered;
  guint first; /* the range of positions that it touches */
  guint last;
} PvAnnealer;

/* Makes a random move, but leaves the times as they were. FALSE if it changes nothing. */
gboolean pv_annealer_move (PvAnnealer *self);

/* Ends the trial, and leaves the devices and the order as the move has made them. */
void pv_annealer_keep_move (PvAnnealer *self);

/* Ends the trial, and restores the devices and the order. */
void pv_annealer_undo_move (PvAnnealer *self);
