/* Where nodes lie among the groups of a picture, when their names do not say. */
#pragma once

#include "core/base/pv-wire.h"
#include "core/graph/pv-graph.h"

/* The path of the NodeProto @node, in @arena; NULL if that is just its @name, and no metadata says so.
 * @prefix is the part of @name that the subgraph or the call around it has given it, and @outer is the path
 * of that, or "". */
const char *pv_onnx_find_path (PvWire node, const char *name, const char *prefix, const char *outer,
                               PvArena *arena);

/* Gives a path beside the nodes that read it to each initialiser of @graph, to each constant that lies in no
 * scope, and to each op that an exporter has left without the metadata that the others have. @nodes are those
 * of
 * @graph, which is not shared yet. */
void pv_onnx_house_nodes (const PvGraph *graph, PvNode **nodes);
