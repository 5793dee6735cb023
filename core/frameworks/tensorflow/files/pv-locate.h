#pragma once

#include "core/frameworks/tensorflow/files/pv-tf-format.h"

/* Reads the file at @location, or the one with the graph if that is a folder: a SavedModel, a run of
 * TensorBoard, or a folder of checkpoints or of versions. The caller owns the bytes, and the file's path,
 * which goes into @path. Errors name the file. */
GBytes *pv_locate_and_read (const char *location, char **path, GError **error);

/* A new array of the paths of the files at @location that may hold a graph, the best and newest first. Of a
 * folder it lists the nearest level that has any, down to @max_levels of folders within. */
GPtrArray *pv_locate_versions (const char *location, guint max_levels);

/* A new string: the prefix of the checkpoint that goes with the model in the file at @path; NULL if none
 * can. */
char *pv_locate_checkpoint (const char *path, PvTfFormat format);

/* Whether the model in the file at @path, which may be NULL, has the index of a checkpoint beside it. */
gboolean pv_locate_has_checkpoint (const char *path, PvTfFormat format);
