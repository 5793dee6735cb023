/* Says why ONNX Runtime puts each node where it does. */
#pragma once

#include "core/place/pv-placement.h"

extern const PvExplainer pv_onnx_explainer;
