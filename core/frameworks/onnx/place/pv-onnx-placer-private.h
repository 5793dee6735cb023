/* What the passes of the placer share. They come in this order. */
#pragma once

#include "core/frameworks/onnx/place/pv-onnx-placer.h"

typedef struct
{
  PvPlacement *placement;
  PvOnnxOutcome *outcome;
  const PvTyping *typing;
  const PvGraph *graph;
  const PvOnnxFacts *facts;
  PvOnnxChoice *choices;
  guint8 *is_small; /* by node: it is an initialiser, or has become one, and has few elements */
} PvOnnxPlacer;

/* Whether @node is an op that a step runs. */
static inline gboolean
pv_onnx_placer_runs (const PvOnnxPlacer *self, guint node)
{
  return self->facts->nodes[node].kind == PV_ONNX_NODE_OP && self->choices[node].fate == PV_FATE_KEPT;
}

/* Whether the outputs of @node are initialisers, from the start or by folding. */
static inline gboolean
pv_onnx_placer_stores (const PvOnnxPlacer *self, guint node)
{
  return self->facts->nodes[node].kind != PV_ONNX_NODE_INPUT && !pv_onnx_placer_runs (self, node);
}

/* The number of inputs that @node reads itself, as it has been expanded so far. */
static inline guint
pv_onnx_placer_count_inputs (const PvOnnxPlacer *self, guint node)
{
  const PvOnnxNodeFacts *facts = &self->facts->nodes[node];

  return facts->becomes_cast && self->choices[node].is_expanded ? MIN (facts->signature.n_inputs, 1)
                                                                : facts->signature.n_inputs;
}

/* pv-onnx-folding.c: finds the small initialisers and, unless @file_shapes is NULL, what is folded. */
void pv_onnx_fold_constants (PvOnnxPlacer *self, const PvShapes *file_shapes);

/* Whether a tensor of @shape has so few elements that it may stand in shape arithmetic. */
gboolean pv_onnx_is_small (const PvShape *shape);

/* pv-onnx-providers.c: gives each op that runs its device, or else an error. */
void pv_onnx_choose_providers (PvOnnxPlacer *self);
