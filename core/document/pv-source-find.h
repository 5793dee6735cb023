/* Finds the model of a saved document, and tells it from any other. Any thread. */
#pragma once

#include "core/document/pv-source.h"

/* A new reference to the source as it is found now, for a document with this @graph that was read from
 * @document_path, which may be NULL. @remembered is as the document has it, and is not shared yet. If there
 * is a model to find and it is not found, the result has a loss. @notes gains a sentence for whatever is not
 * as it was. */
PvSource *pv_source_find (PvSource *remembered, const PvGraph *graph, const char *document_path,
                          GPtrArray *notes);

/* A new source for the model of @known, if that is at @location; else NULL. @graph is the document's own. */
PvSource *pv_source_find_at (const PvSource *known, const PvGraph *graph, const char *location,
                             GPtrArray *notes);

/* Whether the file at @path has the same graph as @self, which has been read, but for its devices. */
gboolean pv_source_is_also_at (const PvSource *self, const char *path);

/* Fails, and names the path, if the model is missing or has given way to another. @self may be NULL. */
gboolean pv_source_check_model (const PvSource *self, GError **error);

/* A new sentence if the model was not found, or has gone since; else NULL. It reads nothing, and so may miss
 * that the model has given way to another. @self may be NULL. */
char *pv_source_dup_loss (const PvSource *self);
