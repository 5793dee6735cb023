/* Writes pins into a copy of a model, as the annotations by which ONNX Runtime assigns layers. The functions
 * are those of PvFrameworkJobs, which describes them. */
#pragma once

#include "core/frameworks/onnx/files/pv-onnx-reader.h"
#include "core/study/pv-study.h"

/* The session option that makes the annotations count, and its value. */
#define PV_ONNX_ANNOTATION_OPTION "session.layer_assignment_settings"
#define PV_ONNX_ANNOTATION_RULES "cpu(=" PV_ONNX_CPU_ANNOTATION ");gpu(=" PV_ONNX_GPU_ANNOTATION ")"

gboolean pv_onnx_write_back (const PvStudy *study, const char *path, GPtrArray *notes, GError **error);
const char *pv_onnx_get_copy_extension (const PvStudy *study);
