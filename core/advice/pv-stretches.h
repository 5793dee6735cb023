/* What any stretch of a chain would cost on a device of its own. A *stop* is a place where the chain may be
 * cut. */
#pragma once

#include "core/advice/pv-chain.h"

typedef struct
{
  const PvChain *chain;
  guint n_stops;
  guint *stops;     /* the link that follows each; the first is 0, and the last the number of links */
  double *crossing; /* by stop: the bytes that a cut there copies, in both directions */
  double **times;   /* by device, and then by stop: of all the links before it. NULL for an unusable device */

  /*< private >*/
  float *memory; /* by pair of stops */
  PvArena *arena;
} PvStretches;

/* Stretches that the caller owns, and that borrow @chain. That must have a link. */
PvStretches *pv_stretches_new (PvChain *chain);
void pv_stretches_free (PvStretches *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvStretches, pv_stretches_free)

/* The peak of what the links from the stop @first to the later stop @last have live, if the step runs in the
 * order that it has on one device. It leaves out what they receive. */
static inline double
pv_stretches_get_memory (const PvStretches *self, guint first, guint last)
{
  return (double) self->memory[(gsize) last * self->n_stops + first];
}
