/* Causes put into words. */
#pragma once

#include "core/frameworks/tensorflow/place/pv-placer.h"

/* A new sentence or two on why the placer put @node where it did. */
char *pv_placement_dup_reason (const PvPlacement *placement, guint node);

/* A new sentence on the ops that are assumed to run anywhere; NULL if the catalogue has them all. */
char *pv_placement_dup_assumption (const PvPlacement *self);
