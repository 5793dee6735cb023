/* A Keras file has layers, and no graph. The user's own Python makes a SavedModel of it, which is kept in the
 * cache and read in its place, until the file changes. Any thread. */
#pragma once

#include "core/base/pv-progress-sink.h"

/* Whether the regular file at @path starts as a .keras or an .h5 file does. */
gboolean pv_keras_is_model_file (const char *path);

/* The path of the graph that was made of the Keras file at @path, owned by the caller. Fails with
 * PV_ERROR_NEEDS_PYTHON unless there is one for the file as it is now. */
char *pv_keras_dup_graph_path (const char *path, GError **error);

/* PvFrameworkReading.convert for TensorFlow. */
gboolean pv_keras_convert (const char *location, const char *python, PvProgressSink *progress,
                           GError **error);

/* pv-keras-python.c: has @python write the SavedModel of the Keras file at @path into the empty @folder.
 * @python is a program, or the folder of a virtual environment. */
gboolean pv_keras_run_python (const char *python, const char *path, const char *folder,
                              PvProgressSink *progress, GError **error);
