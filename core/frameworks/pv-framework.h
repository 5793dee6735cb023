/* A framework: whose ops a graph has, and so who reads and places it. */
#pragma once

#include "core/ops/pv-op-set.h"

typedef struct
{
  const char *id;
  const PvOpSet *(*get_ops) (void);

  /* Whether @graph is this framework's, although its file does not say so. It may be NULL. */
  gboolean (*claims) (const PvGraph *graph);

  /* Fills in the functions of @library from its extras, which a document has kept. */
  gboolean (*read_library) (PvLibrary *library, PvArena *arena, GError **error);
} PvFramework;

/* That of a new drawing, and of a file that names none. */
const PvFramework *pv_framework_get_default (void);

/* A reference to @graph, or a new graph of the same nodes with the ops of the framework that claims it. */
PvGraph *pv_framework_adopt_graph (PvGraph *graph);
