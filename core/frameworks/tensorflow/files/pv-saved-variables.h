/* Which of a model's variable nodes is which entry of its checkpoint, and which of its Python objects. */
#pragma once

#include "core/ops/pv-typing.h"

/* A new table from the node of each variable, as a pointer, to its key in the checkpoint. */
GHashTable *pv_find_checkpoint_keys (const PvTyping *typing);

/* A new array of guint, by the number of an object of a SavedModel: the node of that variable, or PV_NONE. It
 * is empty for any other graph. @in_file is the same graph as the file has it now, since each export numbers
 * the objects anew. */
GArray *pv_find_variable_objects (const PvTyping *typing, const PvGraph *in_file);
