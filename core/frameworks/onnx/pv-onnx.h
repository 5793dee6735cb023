/* ONNX models, placed as ONNX Runtime places them. */
#pragma once

#include "core/frameworks/pv-framework.h"

/* The framework, which is static. */
const PvFramework *pv_onnx_get (void);
