/* The kernel that a node lacks, in words. Each @type is an index into the types of the placement's machine.
 */
#pragma once

#include "core/frameworks/tensorflow/place/pv-placer.h"

/* An item for a list of the kernels that @node lacks: "no GPU kernel for uint8". The caller frees it. */
char *pv_missing_kernel_dup_item (const PvPlacement *placement, guint node, guint type);

/* A label for @node, which is kept off @type by @member of its group, or by itself: "Tied to a node of op
 * Cast, which has no GPU kernel for uint8". The caller frees it. */
char *pv_missing_kernel_dup_label (const PvPlacement *placement, guint node, guint member, guint type);

/* A clause, for a sentence about @node, on the kernel that @member of its group lacks: "Cast has no GPU
 * kernel for uint8". The caller frees it. */
char *pv_missing_kernel_dup_clause (const PvPlacement *placement, guint node, guint member, guint type);
