#pragma once

#include "core/graph/pv-graph.h"

/* The op of a node that gives its first input in the first turn of a loop, and its second in the others. */
#define PV_LOOP_INPUT_OP "LoopInput"

/* A reference, owned by the caller, to @graph with its nodes and edges in the order in which TensorFlow
 * imports them. Producers come first, except along the back edge of a loop. Fails on a cycle that is no loop.
 * Any thread. */
PvGraph *pv_graph_sort (PvGraph *graph, GError **error);

/* Whether @edge closes a loop, the one kind of cycle that a graph may have. */
gboolean pv_edge_is_loop_back (const PvGraph *graph, const PvEdge *edge);
