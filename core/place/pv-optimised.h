/* The step as it really runs, once the framework's optimiser has been over it. Copies, predictions, runs and
 * pictures all read this. Nodes keep their indices: each gets a fate, and each tensor a source. */
#pragma once

#include "core/place/pv-placement.h"
#include "core/place/pv-step.h"

typedef enum
{
  PV_FATE_KEPT,
  PV_FATE_FOLDED,       /* into a constant, since its inputs are constants */
  PV_FATE_FOLDED_SHAPE, /* into a constant, since the shapes that it reads are known */
  PV_FATE_FORWARDS,     /* it does nothing, and so only passes its first input on */
  PV_FATE_FUSED,        /* into its partner, on whose device it now is */
  PV_FATE_BYPASSED,     /* removed: its consumers read what it read */
  PV_FATE_MERGED,       /* removed: its consumers read its partner, which computes the same */
  PV_FATE_UNUSED,       /* removed: only folded nodes needed it */
} PvFate;

typedef enum
{
  PV_DELIVERY_RESULT,
  PV_DELIVERY_LOOP_CONDITION,
} PvDeliveryKind;

/* A tensor that the runtime itself wants on a device, although no node of the graph reads it there. */
typedef struct
{
  PvDeliveryKind kind;
  PvEndpoint tensor;
  guint device;
} PvDelivery;

/* Immutable once it is shared. */
typedef struct
{
  PvPlacement *placement; /* with the devices that the nodes end up on */
  PvStep *step;
  GArray *deliveries; /* PvDelivery */

  /* All NULL where no optimiser is modelled. */
  guint8 *fates;       /* PvFate, by node */
  guint *partners;     /* by node; only for those that are fused or merged */
  PvEndpoint *sources; /* by tensor id: what its consumers read in its place, or itself */

  /*< private >*/
  GHashTable *result_devices; /* tensor id to the device of its delivery */
} PvOptimised;

/* The step just as it was placed, owned by the caller. An optimiser starts from this, and fills in the rest.
 */
PvOptimised *pv_optimised_new (PvPlacement *placement, PvStep *step);
PvOptimised *pv_optimised_ref (PvOptimised *self);
void pv_optimised_unref (PvOptimised *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvOptimised, pv_optimised_unref)

/* Adds a @delivery. Only for an optimiser, before it shares its result. */
void pv_optimised_deliver (PvOptimised *self, PvDelivery delivery);

static inline PvFate
pv_optimised_get_fate (const PvOptimised *self, guint node)
{
  return self->fates ? self->fates[node] : PV_FATE_KEPT;
}

static inline gboolean
pv_fate_is_folded (PvFate fate)
{
  return fate == PV_FATE_FOLDED || fate == PV_FATE_FOLDED_SHAPE;
}

static inline gboolean
pv_fate_is_removed (PvFate fate)
{
  return fate == PV_FATE_BYPASSED || fate == PV_FATE_MERGED || fate == PV_FATE_UNUSED;
}

/* "folded", "removed" or "fused": a key for programs, and once translated a word for people. NULL for a node
 * that is still there as an op of its own. */
const char *pv_fate_get_word (PvFate fate);

/* Whether @node is in the step, and is still there. */
static inline gboolean
pv_optimised_runs (const PvOptimised *self, guint node)
{
  return self->step->runs[node] && !pv_fate_is_removed (pv_optimised_get_fate (self, node));
}

/* Whether the consumer of @edge runs, and still has that input. */
gboolean pv_optimised_has_edge (const PvOptimised *self, const PvEdge *edge);

/* What the consumers of @tensor read in its place. For a node as a whole, it is the node that they wait for.
 */
PvEndpoint pv_optimised_get_source (const PvOptimised *self, PvEndpoint tensor);

/* The device on which the caller gets @target, a tensor among the targets of the step. */
guint pv_optimised_get_result_device (const PvOptimised *self, PvEndpoint target);

/* Whether the two have the same nodes to run, reading the same tensors, on whichever devices. */
gboolean pv_optimised_has_same_work (const PvOptimised *a, const PvOptimised *b);

/* A sentence on what has become of @node, which the caller frees; NULL if it is kept as it is. */
char *pv_optimised_describe_fate (const PvOptimised *self, guint node);
