/* Changes the devices in a model file, binary or text, and not a byte besides. */
#pragma once

#include "core/frameworks/tensorflow/files/pv-model.h"

/* Each function gives a device string, or NULL to leave the one that is there. */
typedef struct
{
  /* For a node of a function, or with no @function of the graph itself. */
  const char *(*find_node_device) (const char *function, const char *node, gpointer data);

  /* For the variable that has that number among the Python objects of a SavedModel. */
  const char *(*find_variable_device) (guint object, gpointer data);
  gpointer data;

  /* What the splicing has changed. */
  guint n_nodes;
  guint n_variables;
} PvSplicing;

/* A new reference to @content as it is with the devices that @splicing gives. @graph must have been parsed
 * from @content, which must not be an event file. */
GBytes *pv_splice_devices (GBytes *content, const PvModelGraph *graph, PvSplicing *splicing);
