/* What ONNX Runtime said that it did: its log at any severity, and its profile. The functions are those of
 * PvFrameworkReading, which describes them. */
#pragma once

#include "core/formats/pv-observation.h"

gboolean pv_onnx_sniff_observation (GBytes *content);
PvObservation *pv_onnx_read_observation (GBytes *content, const char *title, GError **error);
