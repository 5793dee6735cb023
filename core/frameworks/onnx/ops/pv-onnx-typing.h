/* What follows from a model alone: the version of each op, the type of each value, and the kernels that fit.
 */
#pragma once

#include "core/frameworks/onnx/tables/pv-onnx-nodes.h"
#include "core/frameworks/onnx/tables/pv-onnx-tables.h"
#include "core/ops/pv-typing.h"

#define PV_ONNX_MAIN_GRAPH 0

/* The kernels that fit a node. Each may be NULL. */
typedef struct
{
  const PvOnnxKernel *cuda;
  const PvOnnxKernel *cpu;
  const PvOnnxKernel *widened; /* the CPU's, with float standing for float16 */
} PvOnnxFit;

typedef struct
{
  PvOnnxNodeKind kind;
  guint graph;
  const char *domain;
  gint64 opset;
  const PvOnnxOp *op;        /* NULL if the tables lack it */
  PvOnnxSignature signature; /* of its own inputs; without a schema if its opset has no such op */
  PvOnnxFit fit;
  const char *refusal; /* why its CUDA kernel turns it down, yet to be translated; else NULL */

  gboolean is_expandable; /* without a kernel, it gives way to its standard body */
  gboolean becomes_cast;  /* that body is one Cast of its first input */
  PvOnnxFit fit_as_cast;
} PvOnnxNodeFacts;

/* The details of a typing. */
typedef struct
{
  PvOnnxNodeFacts *nodes;
  guint *owners; /* by graph: the node whose subgraph it is, or PV_NONE */
  guint n_graphs;
} PvOnnxFacts;

/* Fills in @typing, as PvOpSet describes it. */
void pv_onnx_type_nodes (PvTyping *typing);

/* Borrows the details of @typing, which is that of an ONNX model. */
static inline const PvOnnxFacts *
pv_onnx_get_facts (const PvTyping *typing)
{
  return typing->details;
}

/* Borrows the type of @tensor; "" if it is not known. */
const char *pv_onnx_facts_get_type (const PvOnnxFacts *self, PvEndpoint tensor);

/* The node of the graph @outer that holds the graph @inner, at any depth; PV_NONE if none does. */
guint pv_onnx_facts_find_holder (const PvOnnxFacts *self, guint inner, guint outer);
