/* Which of ONNX Runtime's kernels can run a node. */
#pragma once

#include "core/frameworks/onnx/ops/pv-onnx-typing.h"

/* Fills in what @facts says of kernels and of expanding. It is that of @node, and has its signature and a
 * schema. */
void pv_onnx_find_kernels (PvOnnxNodeFacts *facts, const PvGraph *graph, guint node);

/* Whether the node can end up on a CPU, in the terms of the stages. */
PvKernelMatch pv_onnx_match_on_cpu (const PvOnnxNodeFacts *facts);

/* Whether the node can end up on a GPU, in the terms of the stages. */
PvKernelMatch pv_onnx_match_on_gpu (const PvOnnxNodeFacts *facts);
