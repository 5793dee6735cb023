#pragma once

#include "core/graph/pv-expansion.h"

/* Any thread. Gives a new reference to the graph that every later stage sees: sorted, and with calls,
 * conditions and loops expanded as TensorFlow expands them. @notes, unless NULL, gains a sentence on those
 * that have to stay whole. Fails on a cycle that is no loop, and beyond the limits on nodes and on
 * nesting. */
PvGraph *pv_graph_expand (PvGraph *graph, GPtrArray *notes, GError **error);
