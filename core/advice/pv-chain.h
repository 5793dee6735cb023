/* The step as a chain of layers, each of which is given one device. */
#pragma once

#include "core/advice/pv-pin-space.h"

/* The share of the step's time that a placement has to save for each thing that an engineer would not expect.
 */
#define PV_PRICE_OF_ODDITY 0.05

typedef struct
{
  const PvPinSpace *space;
  const PvLayerMap *layers;
  PvWorkload *workload;
  guint n_links;
  guint *links;     /* by node: the place in the chain of the layer that it moves with; else PV_NONE */
  PvDeviceSet gpus; /* those that may be used */

  /*< private >*/
  guint8 *homes; /* by node: where it is unless its layer takes it elsewhere */
  PvJudge *judge;
} PvChain;

/* A chain that the caller owns. It borrows @space, and keeps @workload alive, which is one of the same step.
 */
PvChain *pv_chain_new (const PvPinSpace *space, PvWorkload *workload);
void pv_chain_free (PvChain *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvChain, pv_chain_free)

/* Where @node is if its layer is given @device. A kernel or a request of its own may keep it elsewhere. */
static inline guint
pv_chain_get_outcome (const PvChain *self, guint node, guint device)
{
  guint outcome = self->links[node] == PV_NONE ? PV_BARRED : self->space->outcomes[device + 1][node];

  return outcome == PV_BARRED ? self->homes[node] : outcome;
}

/* Works out all of @schedule for layers on @devices, which are by place in the chain. */
void pv_chain_judge (PvChain *self, const guint8 *devices, PvSchedule *schedule);

/* A new array of PvPin that puts the layers on @devices, which are by place in the chain. */
GArray *pv_chain_list_pins (const PvChain *self, const guint8 *devices);

/* The number of layers whose tasks @placement does not have on one device, as far as they could be. */
guint pv_chain_count_broken (const PvChain *self, const PvPlacement *placement);

/* The number of stretches of layers that share a device. */
guint pv_chain_count_runs (const PvChain *self, const guint8 *devices);

/* The number of stretches that come back to a device, or that interrupt the GPUs' work for a CPU. */
guint pv_chain_count_oddities (const PvChain *self, const guint8 *devices);
