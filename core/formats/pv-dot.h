/* Graphviz DOT with the attributes that docs/formats.md lists. */
#pragma once

#include "core/graph/pv-graph.h"

/* Any thread. A node has only the attributes that the file gives it. @notes gains what was skipped. */
PvGraph *pv_dot_read (GBytes *content, GPtrArray *notes, GError **error);
