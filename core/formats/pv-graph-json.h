/* The members "nodes" and "library" of a document; see docs/formats.md. */
#pragma once

#include "core/formats/pv-value-json.h"
#include "core/graph/pv-graph.h"

/* The first only keeps a place for the nodes, which the second makes one by one as it prints @document. */
void pv_graph_add_to_json (const PvGraph *graph, json_t *document, const PvByteStore *store);
GBytes *pv_graph_print_json (const PvGraph *graph, json_t *document, const PvByteStore *store);

/* Fills in the functions of @library from its extras. */
typedef gboolean (*PvLibraryReader) (PvLibrary *library, PvArena *arena, GError **error);

/* A new graph of @ops, from the members of @document. */
PvGraph *pv_graph_from_json (json_t *document, const PvOpSet *ops, PvLibraryReader read_library,
                             GError **error);
