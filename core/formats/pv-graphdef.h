#pragma once

#include "core/graph/pv-graph.h"

/* Any thread. Reads a GraphDef, binary or text. Errors begin with the line or byte, and so do the
 * sentences about skipped fields that go into @notes. */
PvGraph *pv_graphdef_read (GBytes *content, GPtrArray *notes, GError **error);
