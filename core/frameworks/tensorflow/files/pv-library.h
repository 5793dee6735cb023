#pragma once

#include "core/frameworks/tensorflow/files/pv-node-def.h"
#include "core/graph/pv-graph.h"

/* The functions of a GraphDef, and all else in it but its nodes. A function whose body cannot be used gets a
 * flaw and is no error, since most of those in a model are never called. */
PvLibrary pv_library_read (PvWire graph_def, PvNodeReader *reader, PvArena *arena);
