#pragma once

#include "core/graph/pv-graph.h"
#include "core/proto/pv-proto.h"

/* Any thread. A new graph from @graph_def, which lies in @proto. That must have deferred pv_tf_attr_entry.
 * Errors begin with the line or byte. */
PvGraph *pv_graphdef_decode (const PvProto *proto, PvWire graph_def, GError **error);

/* A new array of the PvNode in @content, which live in @arena. Their inputs may name nodes that @content does
 * not hold. */
GPtrArray *pv_graphdef_read_nodes (GBytes *content, PvArena *arena, GError **error);

/* Fills in the functions of @library from its extras. */
gboolean pv_graphdef_read_library (PvLibrary *library, PvArena *arena, GError **error);

/* A new string with the text format of an array of PvNode. An input that is not connected is "". */
char *pv_graphdef_print_nodes (const GPtrArray *nodes);

/* New bytes with the wire format of the nodes of @graph, each with its entry of @devices, and of its library.
 * With no @devices they have none. */
GBytes *pv_graphdef_encode (const PvGraph *graph, const char *const *devices);

/* Before this version of GraphDef, and so in a file with no version, a placeholder's empty shape is an
 * unknown one. */
#define PV_FIRST_PRODUCER_WITH_SCALARS 22

/* Whether the node is a Placeholder whose shape has no dimensions. */
gboolean pv_node_is_scalar_placeholder (const PvNode *self);
