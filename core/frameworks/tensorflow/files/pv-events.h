/* TensorBoard's event files. */
#pragma once

#include "core/frameworks/tensorflow/files/pv-tf-format.h"

/* A message that an event holds. */
typedef struct
{
  PvTfFormat kind; /* a GraphDef, a MetaGraph or a RunMetadata */
  char *name;
  GBytes *content;
  gsize offset; /* of its record */
} PvEnclosure;

/* Whether @content begins as an event file does. */
gboolean pv_events_sniff (GBytes *content);

/* A new array of PvEnclosure, the oldest first. A last record that is cut short is left out, since the job
 * may still be writing it. */
GArray *pv_events_read (GBytes *content, GError **error);
