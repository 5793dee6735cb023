/* Reads an ONNX model into one graph, as pv-onnx-nodes.h describes it. */
#pragma once

#include "core/graph/pv-graph.h"
#include "core/proto/pv-proto.h"

/* The key in a node's metadata by which ONNX Runtime assigns layers, and the two values that we write and
 * read. */
#define PV_ONNX_ANNOTATION_KEY "layer_ann"
#define PV_ONNX_CPU_ANNOTATION "cpu"
#define PV_ONNX_GPU_ANNOTATION "gpu"

/* A new graph of the ModelProto in @proto, with the ops @ops. Errors begin with the byte. @notes gains a
 * sentence for each slip. @sites, unless it is NULL, gains the name of each op, which it borrows from the
 * graph, with the offset of its NodeProto or, in a function, of the outermost call's. */
PvGraph *pv_onnx_read_graph (const PvProto *proto, const PvOpSet *ops, GHashTable *sites, GPtrArray *notes,
                             GError **error);
