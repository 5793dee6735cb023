#include "core/cost/pv-cooling.h"

#include <glib/gi18n.h>
#include <math.h>

#include "core/base/pv-hash.h"

#define LOG2_STAGES 6
#define N_STAGES (1 << LOG2_STAGES)

/* That of the SplitMix64 generator. */
#define SCRAMBLING_MULTIPLIER G_GUINT64_CONSTANT (0xbf58476d1ce4e5b9)

PvCooling
pv_cooling_new (PvBudget *budget, double share, double hot, double cold)
{
  double factor = hot > 0 ? cold / hot : 1;

  for (guint i = 0; i < LOG2_STAGES; i++)
    factor = sqrt (factor);
  return (PvCooling){
    .budget = budget,
    .temperature = hot,
    .stage_length = share * budget->total / N_STAGES,
    .stage_end = budget->spent,
    .factor = factor,
    .n_stages_left = N_STAGES,
  };
}

gboolean
pv_cooling_next_stage (PvCooling *self)
{
  PvBudget *budget = self->budget;

  budget->is_cancelled = !pv_progress_sink_report (budget->watch, N_ ("Searching"),
                                                   fmin (budget->spent / budget->total, 1), NULL);
  if (budget->is_cancelled || self->n_stages_left == 0)
    return FALSE;

  self->n_stages_left--;
  self->stage_end += self->stage_length;
  self->temperature *= self->factor;
  return TRUE;
}

guint
pv_budget_draw (PvBudget *self, guint n)
{
  guint64 bits;

  self->state++;
  bits = pv_hash_mix (pv_hash_mix (0, self->state), 1) * SCRAMBLING_MULTIPLIER;
  return (guint) ((bits >> 32) * n >> 32);
}

guint
pv_budget_draw_size (PvBudget *self, guint most)
{
  guint least = 1u << pv_budget_draw (self, g_bit_storage (MAX (most, 1)));

  return least + pv_budget_draw (self, MIN (least, MAX (most, 1) - least + 1));
}

/* The logarithm of a uniform number, straight between the powers of two: that of libm differs between
 * systems. */
double
pv_cooling_draw_allowance (PvCooling *self)
{
  int exponent;
  double fraction = frexp ((pv_budget_draw (self->budget, G_MAXINT32) + 1.0) / G_MAXINT32, &exponent);

  return self->temperature * (2 - exponent - 2 * fraction);
}
