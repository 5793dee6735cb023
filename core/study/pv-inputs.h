/* What a document says about the inputs of its graph, in the terms of that graph's typing. */
#pragma once

#include "core/document/pv-document.h"
#include "core/ops/pv-shapes.h"

/* The document's batch and given shapes. Names that the graph lacks are left out. Free it with
 * pv_sizes_free(). */
PvSizes *pv_document_dup_sizes (const PvDocument *self, const PvTyping *typing);

/* The document's feeds: a new array of PvFeed. Zeros and random numbers take the @sizes. */
GArray *pv_document_dup_feeds (const PvDocument *self, const PvTyping *typing, const PvSizes *sizes);

/* The shape that the file declares for an input; unknown for any other tensor. */
PvShape pv_input_get_declared_shape (const PvTyping *typing, PvEndpoint tensor);

/* Reads a batch size, from 1 up. */
gboolean pv_batch_parse (const char *text, gint64 *batch, GError **error);

/* Reads a shape for @tensor, and checks it against the one that the file declares. */
gboolean pv_input_parse_shape (const PvTyping *typing, PvEndpoint tensor, const char *text, PvShape *shape,
                               GError **error);
