/* TensorFlow's placer; docs/placement.md has its rules. */
#pragma once

#include "core/base/pv-problem.h"
#include "core/device/pv-machine.h"
#include "core/place/pv-invocation.h"
#include "core/place/pv-requests.h"

typedef enum
{
  PV_CAUSE_UNPLACED,
  PV_CAUSE_DEFAULT, /* nothing asks for a device */
  PV_CAUSE_REQUESTED,
  PV_CAUSE_DEVICE_MISSING,
  PV_CAUSE_NO_KERNEL,
  PV_CAUSE_NO_KERNEL_FOR_TYPE,
  PV_CAUSE_HOST_DATA, /* a variant that cannot leave the host */
  PV_CAUSE_KERNEL_PRIORITY,
  PV_CAUSE_REQUESTS_CLASH, /* and so cancel out */
  PV_CAUSE_FOLLOWS_INPUT,
  PV_CAUSE_FOLLOWS_CONSUMERS,
  PV_CAUSE_ARGUMENT, /* the decider is an argument of the function, and had its device beforehand */
  PV_CAUSE_COMPILED, /* the decider is the compiled call that holds it */
} PvCauseKind;

typedef enum
{
  PV_TIE_NONE,
  PV_TIE_REFERENCE,
  PV_TIE_RESOURCE,
  PV_TIE_DATASET,
  PV_TIE_COLOCATION,
} PvTieKind;

/* What first bound a node to another's device. */
typedef struct
{
  PvTieKind kind;
  guint partner;
} PvTie;

/* Why a node is where it is. Nodes that do not apply are PV_NONE. */
typedef struct
{
  PvCauseKind kind;
  PvDeviceName request; /* of its whole group */
  guint asker;          /* the node which that request comes from */
  guint decider;        /* the member whose kernels or neighbours decided; it may be the node itself */
  guint other;          /* the neighbour that was followed, the rival in a clash, or the index of the error */
  guint missed_type;    /* the machine's type that it would be on, but for the decider */
  gboolean softened;    /* soft placement dropped part of the request */
  PvTie tie;
  guint dropped; /* a node that soft placement gave up colocating it with */
} PvCause;

/* Immutable. The arrays are by node. */
typedef struct PvPlacement PvPlacement;
struct PvPlacement
{
  PvTyping *typing;
  PvMachine *machine;
  gboolean soft;
  const char **requests; /* device strings, with the pins applied */
  guint *devices;        /* PV_NONE where a node could not be placed */
  guint *groups;         /* the same number for nodes that have to share a device */
  PvCause *causes;
  GArray *errors;           /* PvProblem; the first is the one that TensorFlow would stop at */
  PvInvocation *invocation; /* NULL unless the graph is called as a function */

  /*< private >*/
  PvPlacement *original; /* NULL unless an optimiser has moved nodes; it then owns all but @devices */
  PvArena *arena;
};

/* Any thread. Takes @requests, and @invocation, which may be NULL. Always has a result: a group with an error
 * stays unplaced, and the rest goes on. */
PvPlacement *pv_place (PvTyping *typing, const char **requests, PvMachine *machine, gboolean soft,
                       PvInvocation *invocation);

/* The placer's result @original, with the nodes on other devices. Takes @devices, which are by node. */
PvPlacement *pv_placement_new_moved (PvPlacement *original, guint *devices);
PvPlacement *pv_placement_ref (PvPlacement *self);
void pv_placement_unref (PvPlacement *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvPlacement, pv_placement_unref)

/* The placement as the placer left it and logged it, before an optimiser moved any node. */
static inline const PvPlacement *
pv_placement_get_original (const PvPlacement *self)
{
  return self->original ? self->original : self;
}

/* Whether the two come from one run of the placer. They can differ in what was optimised for their steps. */
static inline gboolean
pv_placement_is_alike (const PvPlacement *a, const PvPlacement *b)
{
  return pv_placement_get_original (a) == pv_placement_get_original (b);
}

/* NULL if the node is unplaced. */
const PvDevice *pv_placement_get_device (const PvPlacement *self, guint node);

/* Whether the node asks for a device and is somewhere else. */
gboolean pv_placement_is_overridden (const PvPlacement *self, guint node);

/* Whether @edge brings a compiled call a resource from another device, which the call then cannot use. */
gboolean pv_placement_strands_resource (const PvPlacement *self, const PvEdge *edge);

/* The kernel that @node has on one of the machine's types. */
PvKernelMatch pv_placement_find_kernel (const PvPlacement *self, guint node, guint type);
