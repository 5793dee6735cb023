/* Answers pv_graph_has_scope() for many names, after one pass over the graph. */
#pragma once

#include "core/graph/pv-graph.h"

typedef struct PvScopeIndex PvScopeIndex;

/* An index, owned by the caller, that borrows @graph. */
PvScopeIndex *pv_scope_index_new (const PvGraph *graph);
void pv_scope_index_free (PvScopeIndex *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvScopeIndex, pv_scope_index_free)

/* Whether some node is @scope or lies under it. */
gboolean pv_scope_index_has (const PvScopeIndex *self, const char *scope);
