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

/* What the kernels of @node allow, whatever it is tied to. It is never PV_GPU_HELD_BACK. */
PvGpuSupport pv_get_own_gpu_support (const PvTyping *typing, guint node);

/* Whether any request could put a node on a GPU: a PvGpuSupport for each node, in an array that the caller
 * frees. */
guint8 *pv_list_gpu_support (const PvPlacement *placement);

/* The nodes that one sentence explains. */
typedef struct
{
  PvOffGpuKind kind;
  gboolean in_step;
  char *why;
  GArray *nodes; /* guint */
} PvOffGpuGroup;

/* The nodes that are not on a GPU, those of the step first: an array of pointers to PvOffGpuGroup, owned by
 * the caller. It leaves out the nodes that have no device at all. Any thread. */
GPtrArray *pv_list_off_gpu (const PvPlacement *placement, const PvStep *step, const PvCopies *copies);

/* How many nodes of @step have a device that is no GPU. */
guint pv_count_off_gpu (const PvPlacement *placement, const PvStep *step);

/* A static, translated title for people, such as "No kernel for this type". */
const char *pv_off_gpu_kind_get_title (PvOffGpuKind kind);

/* A static key for programs, such as "no_kernel_for_type". */
const char *pv_off_gpu_kind_get_key (PvOffGpuKind kind);

/* The names of the group's nodes; past @most of them, "a, b and 7 more". The caller frees the result. */
char *pv_off_gpu_group_dup_names (const PvOffGpuGroup *self, const PvGraph *graph, guint most);
