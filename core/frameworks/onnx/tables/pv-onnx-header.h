/* What a model says beside its nodes. A graph keeps it as the extras of its library: a ModelProto with only
 * the IR version, the opsets, and one empty function if the model has any. */
#pragma once

#include "core/base/pv-wire.h"
#include "core/graph/pv-graph.h"

/* The header of the checked ModelProto @model, allocated in @arena. */
PvValue pv_onnx_header_extract (PvWire model, PvArena *arena);

/* The version of the file format. */
gint64 pv_onnx_header_get_ir_version (const PvLibrary *library);

/* The opset that the model imports for @domain; else the latest, as ONNX Runtime takes it. */
gint64 pv_onnx_header_get_opset (const PvLibrary *library, const char *domain);

/* Whether the model defines functions, be they called or not. */
gboolean pv_onnx_header_has_functions (const PvLibrary *library);
