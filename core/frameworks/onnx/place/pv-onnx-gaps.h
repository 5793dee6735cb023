/* Words for the kernels that ONNX Runtime lacks. The caller frees each result. */
#pragma once

#include "core/frameworks/onnx/place/pv-onnx-placer.h"

/* A clause on why none of CUDA's kernels fits the node, such as "CUDA has no kernel for Atan". */
char *pv_onnx_describe_gap (const PvOnnxNodeFacts *facts);

/* A sentence on the types and the opsets that would have a CUDA kernel; NULL if none would. */
char *pv_onnx_describe_alternatives (const PvOnnxNodeFacts *facts);

/* The error of a @node that no provider has taken. @cause is why CUDA has not. */
char *pv_onnx_explain_failure (const PvPlacement *placement, guint node, PvOnnxCause cause);
