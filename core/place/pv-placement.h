/* The device of each node, as a framework's placer has chosen it. */
#pragma once

#include "core/base/pv-problem.h"
#include "core/device/pv-machine.h"
#include "core/place/pv-invocation.h"
#include "core/place/pv-requests.h"

typedef struct PvPlacement PvPlacement;

/* Why a node is where it is, in the terms of the framework that put it there. */
typedef struct PvCause PvCause;

/* In the order in which they are listed: first what the user is least likely to expect. */
typedef enum
{
  PV_OFF_GPU_NO_KERNEL_FOR_TYPE,
  PV_OFF_GPU_DRAGGED, /* by a node that it has to share a device with */
  PV_OFF_GPU_REFUSED, /* by a kernel, for an attribute */
  PV_OFF_GPU_NO_KERNEL,
  PV_OFF_GPU_ASKED,
  PV_OFF_GPU_OTHER,
  PV_OFF_GPU_SHAPE_ARITHMETIC, /* which a CPU does best, so that it does no harm */
  PV_OFF_GPU_FOLDED,           /* while the model is loaded, so that no step runs it */
  PV_OFF_GPU_HOST_MEMORY,      /* placed on a GPU, but by a kernel that makes its tensors leave the card */
} PvOffGpuKind;

/* What the framework that made a placement can tell of its causes. Any thread. */
typedef struct
{
  /* A new sentence or two on why the placer put @node where it did. */
  char *(*dup_reason) (const PvPlacement *placement, guint node);

  /* A new phrase on why @node, which has a device, is not on a GPU. It names no node, so that many share it.
   */
  char *(*dup_why_off_gpu) (const PvPlacement *placement, guint node, PvOffGpuKind *kind);

  /* A new sentence on what change to the model would keep @node on a GPU; NULL if none is known. The function
   * may be NULL. */
  char *(*dup_remedy) (const PvPlacement *placement, guint node);

  /* A few static words on why @node does not get the device that it asks for. */
  const char *(*get_why_overridden) (const PvPlacement *placement, guint node);

  /* The node whose kernels, neighbours or request decided the device of @node; PV_NONE if none did. */
  guint (*find_decider) (const PvPlacement *placement, guint node);

  /* Whether @node takes data that cannot leave the host. */
  gboolean (*is_bound_to_host) (const PvPlacement *placement, guint node);
} PvExplainer;

/* That the consumer of @edge reads a copy which the framework has added as a node of its own. */
typedef struct
{
  const PvEdge *edge;
  PvEndpoint tensor;
  PvDType dtype; /* in which it is copied */
  guint from;    /* the host's device stands for host memory, whichever devices the two ends are on */
  guint to;
  guint serial; /* tells apart the copies of one tensor to one device */
} PvCopiedRead;

/* Immutable. The arrays are by node. */
struct PvPlacement
{
  PvTyping *typing;
  PvMachine *machine;
  gboolean soft;         /* the placer may override a request that it cannot follow */
  const char **requests; /* device strings, with the pins applied */
  guint *devices;        /* PV_NONE where a node could not be placed */
  guint *groups;         /* the same number for nodes that have to share a device */
  PvCause *causes;       /* NULL if the explainer has @details instead */
  gconstpointer details; /* the framework's own */
  const PvExplainer *explainer;
  GArray *errors;           /* PvProblem; the first is the one that the framework would stop at */
  PvInvocation *invocation; /* NULL unless the graph is called as a function */
  GArray *copied_reads;     /* PvCopiedRead; NULL if the copies follow from the devices and the kernels */
  gboolean replicates_constants; /* a constant is stored wherever it is read, and so no step copies it */

  /*< private >*/
  PvPlacement *original; /* NULL unless an optimiser has moved nodes; it then owns all but @devices */
  PvArena *arena;
};

/* The placer's result @original, with the nodes on other devices. The caller owns it. Takes over @devices,
 * which are by node. */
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

/* Borrows the device of @node; NULL if it is unplaced. */
const PvDevice *pv_placement_get_device (const PvPlacement *self, guint node);

/* Whether the node asks for a device and is somewhere else. */
gboolean pv_placement_is_overridden (const PvPlacement *self, guint node);

/* Whether @edge brings a compiled call a resource from another device, which the call then cannot use. */
gboolean pv_placement_strands_resource (const PvPlacement *self, const PvEdge *edge);

/* The kernel that @node has on devices of @type, which is an index into the machine's types. */
PvKernelMatch pv_placement_find_kernel (const PvPlacement *self, guint node, guint type);
