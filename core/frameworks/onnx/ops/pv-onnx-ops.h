/* ONNX's ops, as the stages see them. */
#pragma once

#include "core/ops/pv-op.h"

extern const PvOpSet pv_onnx_ops;

/* The most turns that the Loop or the Scan of @context makes; PV_UNKNOWN if that is not known. */
gint64 pv_onnx_count_turns (const PvOpContext *context);
