/* What is live on each device in the course of a simulated step. */
#pragma once

#include "core/cost/pv-simulation.h"

/* A buffer, which any number of tensors may have in turn. */
typedef struct
{
  guint task;    /* that makes it, or sends it */
  guint product; /* the first to have it */
  guint device;
  gboolean is_received;
  gboolean is_resident;
  double bytes;
  guint first; /* the first and the last position at which it is live */
  guint last;

  /*< private >*/
  guint n_pending_reads;
  double sent_until;
} PvAllocation;

/* It can follow any number of runs of its simulation, and holds what it found for the last. */
typedef struct
{
  const PvSimulation *simulation;
  PvAllocation *allocations;
  guint n_allocations;
  double *levels;        /* by position: the bytes in use on the device while that task runs */
  guint *peak_positions; /* by device; PV_NONE if it has no task */

  /*< private >*/
  guint *by_product;  /* an allocation, or PV_NONE */
  guint *by_transfer; /* an allocation, or PV_NONE */
  PvArena *arena;
} PvMemoryUse;

/* A memory use that the caller owns, and that borrows @simulation. */
PvMemoryUse *pv_memory_use_new (const PvSimulation *simulation);
void pv_memory_use_free (PvMemoryUse *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvMemoryUse, pv_memory_use_free)

/* Follows the run of @schedule that the simulation has just made. Sets the schedule's memory in use, which is
 * the peak of each device, and its overflow. */
void pv_memory_use_follow (PvMemoryUse *self, PvSchedule *schedule);

/* Whether @allocation is live when its device is fullest. */
static inline gboolean
pv_memory_use_is_at_peak (const PvMemoryUse *self, const PvAllocation *allocation)
{
  guint peak = self->peak_positions[allocation->device];

  return allocation->first <= peak && peak <= allocation->last;
}

/* What is live when @device is fullest, the largest first: an array, owned by the caller, of borrowed
 * PvAllocation.
 */
GPtrArray *pv_memory_use_list_peak (const PvMemoryUse *self, guint device);
