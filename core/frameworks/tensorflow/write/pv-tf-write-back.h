/* Hands the devices back to TensorFlow. */
#pragma once

#include "core/study/pv-study.h"

/* Writes what the nodes ask for into a copy of the graph's file, at @path. @notes gains new sentences on what
 * was done. A graph that has no file of TensorFlow's, or that has been edited, becomes a GraphDef. */
gboolean pv_tf_write_back (const PvStudy *study, const char *path, GPtrArray *notes, GError **error);

/* The static extension that suits a copy of the study's file, such as ".pb"; "" for a folder. */
const char *pv_tf_get_copy_extension (const PvStudy *study);
