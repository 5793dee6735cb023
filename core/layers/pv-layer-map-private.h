/* The state of pv_layer_map_new(), shared by its passes. They are declared in the order that they run in. */
#pragma once

#include "core/layers/pv-layer-map.h"

typedef enum
{
  PV_FLOW_OTHER, /* outside the step, or only for the optimiser */
  PV_FLOW_FORWARD,
  PV_FLOW_BACKWARD,
} PvFlow;

/* What is counted for a layer and all within it. */
typedef struct
{
  guint n_ops;           /* that compute in the forward pass */
  double sum_of_indices; /* of those nodes */
  guint n_weights;
} PvLayerTally;

typedef struct
{
  PvLayerMap *map;
  const PvTyping *typing;
  const PvGraph *graph;
  const PvStep *step;

  /* By node. */
  const char **names; /* without the calls around the model; NULL for a helper of those */
  guint *variables;   /* the variable that it is, or whose handle or reference it takes; else PV_NONE */
  guint *weights;     /* the variable or the constant weight that it only passes on; else PV_NONE */
  guint8 *flows;      /* PvFlow */

  GArray *layers;       /* PvLayer */
  GArray *tallies;      /* PvLayerTally, by layer */
  GHashTable *by_scope; /* to a layer */
  GString *scratch;
} PvLayerFinder;

/* pv-layer-flow.c: fills in the arrays that are by node. */
void pv_layer_finder_trace_flow (PvLayerFinder *self);

/* pv-layer-scopes.c: makes the layers, and gives them the nodes that their names point to, and their weights.
 */
void pv_layer_finder_read_scopes (PvLayerFinder *self);

/* pv-layer-names.c: gives each layer its path, and marks those that the names of their weights vouch for. */
void pv_layer_finder_name_layers (PvLayerFinder *self);

/* pv-layer-chain.c: chooses and orders the layers of the chain. */
void pv_layer_finder_make_chain (PvLayerFinder *self);

/* pv-layer-names.c: gives each layer its title. */
void pv_layer_finder_title_layers (PvLayerFinder *self);

/* pv-layer-members.c: gives the remaining nodes to layers, by their edges. */
void pv_layer_finder_add_members (PvLayerFinder *self);

/* The rest is in pv-layer-flow.c, for the passes. */

/* Whether @node works something out, and does not just hold a tensor or pass one on. */
gboolean pv_layer_finder_computes (const PvLayerFinder *self, guint node);

/* Whether @node writes to a variable. */
gboolean pv_layer_finder_is_update (const PvLayerFinder *self, guint node);

/* Whether @node lies under a scope such as "gradient_tape". */
gboolean pv_layer_finder_has_gradient_name (const PvLayerFinder *self, guint node);

/* What follows the last slash of @path, or all of it. */
static inline const char *
pv_layer_get_last_part (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash ? slash + 1 : path;
}
