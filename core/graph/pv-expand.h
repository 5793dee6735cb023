#pragma once

#include "core/graph/pv-graph.h"

/* Any thread. Gives the graph that every later stage sees, with nodes and edges in the order in which
 * TensorFlow visits them. Producers come first, except along the back edge of a loop. Calls stay whole.
 * Fails on a cycle that is no loop. */
PvGraph *pv_graph_expand (PvGraph *graph, GError **error);

/* Whether @edge closes a loop, the one kind of cycle that a graph may have. */
gboolean pv_edge_is_loop_back (const PvGraph *graph, const PvEdge *edge);
