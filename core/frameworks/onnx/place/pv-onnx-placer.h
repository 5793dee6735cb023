/* Places a model as ONNX Runtime does with the providers CUDA and CPU. docs/onnx.md has the rules. */
#pragma once

#include "core/frameworks/onnx/ops/pv-onnx-typing.h"
#include "core/place/pv-optimised.h"

/* Why a node is where it is. */
typedef enum
{
  PV_ONNX_UNPLACED,
  PV_ONNX_WITH_READERS, /* it is a value, or is folded into one */
  PV_ONNX_ON_CUDA,
  PV_ONNX_NO_GPU,
  PV_ONNX_PINNED,
  PV_ONNX_NO_KERNEL,
  PV_ONNX_REFUSED,
  PV_ONNX_SHAPE_ARITHMETIC,
  PV_ONNX_DRAGGED, /* it is taken for shape arithmetic, but works on a large input of its graph */
} PvOnnxCause;

typedef struct
{
  PvOnnxCause cause;
  PvFate fate;
  const PvOnnxKernel *kernel; /* on a GPU; NULL there for an op that gave way to several */
  gboolean is_expanded;
  gboolean is_widened;  /* it computes in float on the CPU, between casts */
  guint shape_source;   /* the node on a GPU whose result in host memory leads to it; else PV_NONE */
  gboolean breaks_load; /* ONNX Runtime crashes over its pin */
} PvOnnxChoice;

/* The details of a placement. */
typedef struct
{
  PvOnnxChoice *choices; /* by node */
  PvEndpoint *sources;   /* as in PvOptimised */
  guint host;
  guint gpu; /* the one that CUDA uses; PV_NONE if the machine has none */
  gboolean is_optimised;
} PvOnnxOutcome;

/* Any thread. A placement that the caller owns. It takes @requests, which are by node. @file_shapes are the
 * shapes that the file alone gives; with NULL, optimisation is off. */
PvPlacement *pv_onnx_place (PvTyping *typing, const char **requests, PvMachine *machine,
                            const PvShapes *file_shapes);

/* The step of @placement as it really runs, which the caller owns. */
PvOptimised *pv_onnx_optimise (PvPlacement *placement, PvStep *step);

/* Borrows the details of @placement, which is that of an ONNX model. */
static inline const PvOnnxOutcome *
pv_onnx_get_outcome (const PvPlacement *placement)
{
  return placement->details;
}

/* The device that the interned @request leads ONNX Runtime to try first: a CPU, or else a GPU if there is
 * one. */
guint pv_onnx_find_wanted_device (const PvMachine *machine, const char *request);

/* Whether @request names a CPU. */
gboolean pv_onnx_asks_for_cpu (const char *request);
