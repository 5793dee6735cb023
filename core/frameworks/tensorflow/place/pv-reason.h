/* Causes put into words. */
#pragma once

#include "core/frameworks/tensorflow/place/pv-placer.h"

/* A sentence or two on why the placer put @node where it did. */
char *pv_placement_dup_reason (const PvPlacement *placement, guint node);

/* A sentence on the ops that are assumed to run anywhere; NULL if the catalogue has them all. */
char *pv_placement_dup_assumption (const PvPlacement *self);

/* What @node lacks on one of the machine's types: "no GPU kernel for uint8". */
char *pv_reason_describe_gap (const PvPlacement *self, guint node, guint type);

/* The same as a clause in a sentence about @node, when it is @member that lacks the kernel. */
char *pv_reason_describe_lack (const PvPlacement *self, guint node, guint member, guint type);
