/* The dimensions that a model names, such as batch_size. One size serves all of a name. */
#pragma once

#include "core/document/pv-document.h"
#include "core/ops/pv-sizes.h"

/* The names among the dimensions of the inputs of @typing, each once: a new array that borrows them. */
GPtrArray *pv_typing_list_input_dims (const PvTyping *typing);

/* Reads the size that @text gives to a dimension. */
gboolean pv_dim_parse (const char *text, gint64 *size, GError **error);

/* Gives the document, which is not shared yet, the dimension that is @typed as NAME=N. Fails if the graph of
 * @typing has none of that name. */
gboolean pv_document_parse_dim (PvDocument *self, const PvTyping *typing, const char *typed, GError **error);

/* Gives @sizes the dimensions of the document, and those that follow from the batch and the shapes that
 * @sizes has. */
void pv_document_add_dims (const PvDocument *self, const PvTyping *typing, PvSizes *sizes);
