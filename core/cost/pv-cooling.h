/* The clock and the dice of an annealing. It counts work and not time, and uses only arithmetic that rounds
 * alike everywhere, so that a seed always gives the same answer. */
#pragma once

#include "core/base/pv-progress-sink.h"

/* The effort of one whole search, which its annealings share. */
typedef struct
{
  guint64 state; /* of the random numbers; starts as the seed */
  double total;  /* in tasks simulated */
  double spent;
  PvProgressSink *watch; /* may be NULL */
  gboolean is_cancelled;
} PvBudget;

typedef struct
{
  PvBudget *budget;
  double temperature;

  /*< private >*/
  double stage_length;
  double stage_end;
  double factor;
  guint n_stages_left;
} PvCooling;

/* Takes @share of the whole budget, to cool from @hot to @cold. */
PvCooling pv_cooling_new (PvBudget *budget, double share, double hot, double cold);

/* Begins the next stage; FALSE if there is none, or the search has been cancelled. */
gboolean pv_cooling_next_stage (PvCooling *self);

/* Whether the current stage has some of its share of the budget left. */
static inline gboolean
pv_cooling_has_work (const PvCooling *self)
{
  const PvProgressSink *watch = self->budget->watch;

  /* At a high effort one stage takes too long to wait for its end. */
  if (watch && g_cancellable_is_cancelled (watch->cancellable))
    return FALSE;
  return self->budget->spent < self->stage_end;
}

/* By how much the next move may be worse. */
double pv_cooling_draw_allowance (PvCooling *self);

/* A random number from 0 to below @n, which is not 0. */
guint pv_budget_draw (PvBudget *self, guint n);

/* A random number from 1 to @most, as likely to have one number of digits as another. */
guint pv_budget_draw_size (PvBudget *self, guint most);

/* TRUE in @percent of all draws. */
static inline gboolean
pv_budget_draw_chance (PvBudget *self, guint percent)
{
  return pv_budget_draw (self, 100) < percent;
}

/* TRUE in half of all draws. */
static inline gboolean
pv_budget_toss_coin (PvBudget *self)
{
  return pv_budget_draw_chance (self, 50);
}
