/* Tells which of TensorFlow's files something is, from its content alone. */
#pragma once

#include "core/graph/pv-graph.h"

typedef enum
{
  PV_TF_GRAPHDEF, /* or anything unknown, of which that reader gives the most useful account */
  PV_TF_META_GRAPH,
  PV_TF_SAVED_MODEL,
  PV_TF_RUN_METADATA,
  PV_TF_EVENTS,
} PvTfFormat;

/* The kind of file that @content is. It must be neither JSON nor DOT. */
PvTfFormat pv_tf_sniff (GBytes *content);

/* Fails on a file that we know but do not read, with what to do instead. */
gboolean pv_tf_check_format (GBytes *content, const char *path, GError **error);

/* Whether the file at @path, of which @start is the first few dozen bytes, holds a Keras model. */
gboolean pv_tf_sniff_keras (GBytes *start, const char *path);
