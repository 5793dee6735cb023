/* Graphviz DOT with the attributes that docs/formats.md lists. */
#pragma once

#include "core/graph/pv-graph.h"

/* The graph in @content, owned by the caller. A node has only the attributes that the file gives it. @notes
 * gains a sentence for each thing that was skipped. Any thread. */
PvGraph *pv_dot_read (GBytes *content, GPtrArray *notes, GError **error);
