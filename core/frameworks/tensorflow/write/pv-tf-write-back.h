/* Hands the devices back to TensorFlow. PvFrameworkJobs describes both functions. */
#pragma once

#include "core/study/pv-study.h"

/* A graph that has no file of TensorFlow's, or that has been edited, becomes a GraphDef. */
gboolean pv_tf_write_back (const PvStudy *study, const char *path, GPtrArray *notes, GError **error);

const char *pv_tf_get_copy_extension (const PvStudy *study);
