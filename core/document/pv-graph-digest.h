/* Checksums that tell one model from another. They leave out the devices, so that a model stays the same when
 * pins are written into it. They also leave out what TensorFlow does not keep from one export to the next:
 * the order of nodes, attributes and functions, and the numbers in the names of functions. Documents store
 * them, so what goes into them can never change. Any thread. */
#pragma once

#include "core/graph/pv-graph.h"

/* The digest of the nodes and the functions of @graph, as a new text in hexadecimal. */
char *pv_graph_dup_digest (const PvGraph *graph);

/* The digest of the functions of @graph alone, which no edit can change, as a new text in hexadecimal. */
char *pv_graph_dup_library_digest (const PvGraph *graph);
