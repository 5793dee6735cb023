/* Formats that belong to no framework, and hold a bare graph. */
#pragma once

#include "core/graph/pv-graph.h"

typedef struct
{
  const char *patterns; /* for file choosers, separated by spaces */
  gboolean (*sniff) (GBytes *content);

  /* A new graph, whose nodes may lack their types. @notes gains a sentence for each thing that it skips. */
  PvGraph *(*read) (GBytes *content, GPtrArray *notes, GError **error);
} PvGraphReader;

/* They end in one without patterns. */
extern const PvGraphReader pv_graph_readers[];

/* The static reader that takes @content; NULL if none does. */
const PvGraphReader *pv_graph_reader_find (GBytes *content);
