/* Causes put into words. */
#pragma once

#include "core/frameworks/tensorflow/place/pv-placer.h"

/* A new sentence or two on why the placer put @node where it did. */
char *pv_placement_dup_reason (const PvPlacement *placement, guint node);

/* A new sentence on the ops that are assumed to run anywhere; NULL if the catalogue has them all. */
char *pv_placement_dup_assumption (const PvPlacement *self);

/* A new phrase for what @node lacks on one of the machine's types: "no GPU kernel for uint8". */
char *pv_reason_describe_gap (const PvPlacement *self, guint node, guint type);

/* A new clause, for a sentence about @node, on the kernel that @member of its group lacks on one of the
 * machine's types: "Cast has no GPU kernel for uint8". */
char *pv_reason_describe_lack (const PvPlacement *self, guint node, guint member, guint type);
