/* The answer to the commonest question: which nodes are not on a GPU, and why not. */
#pragma once

#include "core/place/pv-copies.h"
#include "core/place/pv-placement.h"
#include "core/place/pv-step.h"

typedef enum
{
  PV_GPU_POSSIBLE,
  PV_GPU_HELD_BACK, /* by a node that it has to share a device with, or by data that cannot leave the host */
  PV_GPU_NO_KERNEL_FOR_TYPE,
  PV_GPU_NO_KERNEL,
  PV_N_GPU_SUPPORTS,
} PvGpuSupport;

/* Whether any request could put a node on a GPU: a new array of PvGpuSupport, by node. */
guint8 *pv_list_gpu_support (const PvPlacement *placement);

/* In the order in which they are listed: first what the user is least likely to expect. */
typedef enum
{
  PV_OFF_GPU_NO_KERNEL_FOR_TYPE,
  PV_OFF_GPU_DRAGGED, /* by a node that it has to share a device with */
  PV_OFF_GPU_NO_KERNEL,
  PV_OFF_GPU_ASKED,
  PV_OFF_GPU_OTHER,
  PV_OFF_GPU_HOST_MEMORY, /* placed on a GPU, but by a kernel that makes its tensors leave the card */
} PvOffGpuKind;

/* The nodes that one sentence explains. */
typedef struct
{
  PvOffGpuKind kind;
  gboolean in_step;
  char *why;
  GArray *nodes; /* guint */
} PvOffGpuGroup;

/* Any thread. A new array of PvOffGpuGroup, the step's first. It leaves out the nodes that have no device at
 * all. */
GPtrArray *pv_list_off_gpu (const PvPlacement *placement, const PvStep *step, const PvCopies *copies);

/* "No kernel for this type", for people; "no_kernel_for_type", for programs. */
const char *pv_off_gpu_kind_get_title (PvOffGpuKind kind);
const char *pv_off_gpu_kind_get_key (PvOffGpuKind kind);

/* "a, b and 7 more". */
char *pv_off_gpu_group_dup_names (const PvOffGpuGroup *self, const PvGraph *graph, guint most);
