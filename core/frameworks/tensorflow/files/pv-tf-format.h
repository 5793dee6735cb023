/* Tells what a file is from its content alone. */
#pragma once

#include "core/graph/pv-graph.h"

typedef enum
{
  PV_FORMAT_GRAPHDEF, /* or anything unknown, of which that reader gives the most useful account */
  PV_FORMAT_META_GRAPH,
  PV_FORMAT_SAVED_MODEL,
  PV_FORMAT_RUN_METADATA,
  PV_FORMAT_EVENTS,
  PV_FORMAT_FOREIGN, /* one that is neither TensorFlow's nor ours, and has a PvGraphReader */
  PV_FORMAT_JSON,
} PvFormat;

typedef struct
{
  const char *patterns; /* for file choosers only */
  gboolean (*sniff) (GBytes *content);

  /* Its nodes may lack their types. @notes gains a sentence for each thing that it skips. */
  PvGraph *(*read) (GBytes *content, GPtrArray *notes, GError **error);
} PvGraphReader;

PvFormat pv_format_sniff (GBytes *content);

/* NULL unless the format is foreign. */
const PvGraphReader *pv_format_find_reader (GBytes *content);

/* The usual names of all that can be opened, separated by spaces. */
const char *pv_format_get_patterns (void);

/* Fails on an empty file, and on one that we know but do not read, with what to do instead. */
gboolean pv_format_check (GBytes *content, const char *path, GError **error);
