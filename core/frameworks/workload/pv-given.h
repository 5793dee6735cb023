/* The nodes of a workload. Their costs are given in attributes, and they run wherever they have a time. */
#pragma once

#include "core/ops/pv-op-set.h"

#define PV_GIVEN_OP "WorkloadNode"
#define PV_GIVEN_MEMORY_ATTR "memory_bytes"

/* A device type follows. The value is a string, since a float attribute has too few digits. */
#define PV_GIVEN_TIME_ATTR "time_us_"

/* How to read the costs of the node, which is static; NULL unless it is a node of a workload. */
const PvGivenCosts *pv_node_find_given_costs (const PvNode *self);
