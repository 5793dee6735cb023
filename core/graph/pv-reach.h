/* Which nodes lead to, or follow from, which. */
#pragma once

#include "core/graph/pv-graph.h"

typedef enum
{
  PV_UPSTREAM,
  PV_DOWNSTREAM,
} PvDirection;

/* Flags in @is_reached the nodes that @is_start flags, and those up to @radius edges from one. Both arrays
 * have an element for each node. */
void pv_graph_reach (const PvGraph *graph, const guint8 *is_start, PvDirection direction, guint radius,
                     guint8 *is_reached);
