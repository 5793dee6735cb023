/* The sizes that the user gives to inputs whose shapes the graph leaves open. */
#pragma once

#include "core/ops/pv-typing.h"

typedef struct
{
  gint64 batch;       /* 0 for none */
  GHashTable *shapes; /* tensor id to PvShape */
} PvSizes;

/* Sizes, owned by the caller, with no shapes yet. @batch is 0 for none. */
PvSizes *pv_sizes_new (gint64 batch);
void pv_sizes_free (PvSizes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvSizes, pv_sizes_free)

/* Gives @tensor a copy of @shape. For a captured variable, @shape is that of its value. */
void pv_sizes_give (PvSizes *self, const PvTyping *typing, PvEndpoint tensor, const PvShape *shape);

/* Whether there is neither a batch size nor any shape. */
gboolean pv_sizes_is_empty (const PvSizes *self);

/* Fills the gaps in @shape, which is what the graph says of @tensor. Fails if it was given one that does not
 * fit, and then leaves @shape as it was. */
gboolean pv_sizes_apply (const PvSizes *self, const PvTyping *typing, PvEndpoint tensor, PvShape *shape,
                         GError **error);

/* Whether the outputs of @node come from outside the graph: from the caller, or from an iterator. */
gboolean pv_typing_is_input (const PvTyping *typing, guint node);
