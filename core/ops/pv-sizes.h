/* The sizes that the user gives to inputs whose shapes the graph leaves open. */
#pragma once

#include "core/ops/pv-typing.h"

/* The names that a file gives to dimensions: as many for each output in turn, with "" where there is none. */
#define PV_DIM_NAMES_ATTR "_dim_names"

typedef struct
{
  gint64 batch;       /* 0 for none */
  GHashTable *shapes; /* tensor id to PvShape */
  GHashTable *dims;   /* the name of a dimension to its size, a gint64 */
} PvSizes;

/* Sizes, owned by the caller, with no shapes yet. @batch is 0 for none. */
PvSizes *pv_sizes_new (gint64 batch);
void pv_sizes_free (PvSizes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvSizes, pv_sizes_free)

/* Gives @tensor a copy of @shape. For a captured variable, @shape is that of its value. */
void pv_sizes_give (PvSizes *self, const PvTyping *typing, PvEndpoint tensor, const PvShape *shape);

/* Gives every dimension that is called @name that @size, in place of any that it was given before. */
void pv_sizes_give_dim (PvSizes *self, const char *name, gint64 size);

/* Whether there is no batch size, no shape and no dimension. */
gboolean pv_sizes_is_empty (const PvSizes *self);

/* Fills the gaps in @shape, which is what the graph says of @tensor. Fails if it was given one that does not
 * fit, and then leaves @shape as it was. */
gboolean pv_sizes_apply (const PvSizes *self, const PvTyping *typing, PvEndpoint tensor, PvShape *shape,
                         GError **error);

/* Whether the outputs of @node come from outside the graph: from the caller, or from an iterator. */
gboolean pv_typing_is_input (const PvTyping *typing, guint node);

/* Borrows the name that the file gives to an @axis of @tensor; NULL if it gives none. */
const char *pv_graph_get_dim_name (const PvGraph *graph, PvEndpoint tensor, int axis);
