/* The device of each layer, as the Python package takes it back into Keras. Users call this a plan; see
 * docs/keras.md. */
#pragma once

#include "core/study/pv-study.h"

#define PV_LAYER_TABLE_EXTENSION ".json"

/* Whether the graph of @study can have come from Keras. It does not work out the layers. */
gboolean pv_layer_table_suits (const PvStudy *study);

/* Any thread. Writes the table of @study to @path. Fails unless that has been placed, and has a layer with
 * weights. @notes gains a sentence on what was written, and one if the table cannot say all that the pins do.
 */
gboolean pv_layer_table_write (const PvStudy *study, const char *path, GPtrArray *notes, GError **error);

/* Any thread. New Python that applies the table to a model. It fails as writing does, and notes only what it
 * cannot say. */
char *pv_layer_table_dup_python (const PvStudy *study, GPtrArray *notes, GError **error);
