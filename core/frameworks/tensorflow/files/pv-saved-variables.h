/* Which of a model's variable nodes is which entry of its checkpoint, and which of its Python objects. */
#pragma once

#include "core/base/pv-wire.h"
#include "core/ops/pv-typing.h"

/* A new table from the node of each variable, as a pointer, to its key in the checkpoint. */
GHashTable *pv_find_checkpoint_keys (const PvTyping *typing);

/* A new array of guint, by the number of an object of a SavedModel: the node of that variable, or PV_NONE. It
 * is empty for any other graph. @in_file is the same graph as the file has it now, since each export numbers
 * the objects anew. */
GArray *pv_find_variable_objects (const PvTyping *typing, const PvGraph *in_file);

/* Corrects @objects, a result of pv_find_variable_objects(), by what the functions of the SavedModel's
 * @object_graph capture. Keras exports each weight as two objects and two nodes. The checkpoint pairs those
 * one way, but the function that Python calls pairs them the other way. */
void pv_bind_variable_objects (const PvTyping *typing, const PvGraph *in_file, PvWire object_graph,
                               GArray *objects);
