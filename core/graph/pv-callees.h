/* The functions that a node names in its attributes. */
#pragma once

#include "core/graph/pv-graph.h"

/* Adds to @names, which frees its strings, the function or the list of functions in the attribute @attr. */
void pv_node_list_callees (const PvNode *self, const char *attr, GPtrArray *names);
