/* The members "nodes" and "library" of a document; see docs/formats.md. */
#pragma once

#include "core/formats/pv-value-json.h"
#include "core/graph/pv-graph.h"

/* Adds the library of @graph to @document, and keeps a place there for its nodes. */
void pv_graph_add_to_json (const PvGraph *graph, json_t *document, const PvByteStore *store);

/* The text of @document, owned by the caller. The nodes of @graph are made one by one as they are printed, in
 * the place that pv_graph_add_to_json() has kept. */
GBytes *pv_graph_print_json (const PvGraph *graph, json_t *document, const PvByteStore *store);

/* Fills in the functions of @library from its extras. */
typedef gboolean (*PvLibraryReader) (PvLibrary *library, PvArena *arena, GError **error);

/* A graph of @ops, owned by the caller, from the members of @document. */
PvGraph *pv_graph_from_json (json_t *document, const PvByteStore *store, const PvOpSet *ops,
                             PvLibraryReader read_library, GError **error);
