/* Rewrites a model with other annotations. All else stays byte for byte. */
#pragma once

#include "core/base/pv-wire.h"

/* What the ops at one NodeProto ask for: the node itself, or all those of the function that it calls. */
typedef enum
{
  PV_ONNX_WISH_CPU = 1 << 0,
  PV_ONNX_WISH_GPU = 1 << 1,
  PV_ONNX_WISH_NOTHING = 1 << 2,
} PvOnnxWishes;

/* The checked ModelProto @model with new annotations, which the caller owns. @wishes has the PvOnnxWishes by
 * the offset of a NodeProto. */
GBytes *pv_onnx_annotate (PvWire model, GHashTable *wishes);
