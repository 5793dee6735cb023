/* The state of one run of the optimiser, shared by its passes. They are declared in the order that they run
 * in. */
#pragma once

#include "core/frameworks/tensorflow/optimise/pv-grappler.h"

/* Who reads the outputs of one node, as the step stands. */
typedef struct
{
  guint count; /* 0, 1, or 2 for any more */
  guint node;  /* the first of them; PV_NONE if that is the caller */
  guint device;
} PvReaders;

typedef struct
{
  PvOptimised *result;
  const PvTyping *typing;
  const PvGraph *graph;
  const PvStep *step;
  const PvShapes *shapes;
  guint *devices;          /* by node */
  gboolean works_in_place; /* it leaves alone any node that reads from another device */
} PvGrappler;

/* pv-deliveries.c: says on which device the caller gets each result. */
void pv_grappler_deliver_results (PvGrappler *self);

/* pv-folding.c: folds constants and known shapes, and finds the ops that do nothing. */
void pv_grappler_fold (PvGrappler *self);

/* pv-pruning.c: takes out the nodes that no target needs. */
void pv_grappler_remove_unused (PvGrappler *self);

/* pv-pruning.c: takes out the nodes that only pass a tensor on. */
void pv_grappler_bypass_identities (PvGrappler *self);

/* pv-twins.c: makes one node of those that compute the same. */
void pv_grappler_merge_twins (PvGrappler *self);

/* pv-remapping.c: fuses biases, sums and activations into the ops before them. */
void pv_grappler_fuse (PvGrappler *self);

/* pv-deliveries.c: sends the condition of each loop to the devices that have a part in it. */
void pv_grappler_deliver_loop_conditions (PvGrappler *self);

/* The rest is in pv-grappler.c, for the passes. */

/* Whether @node runs, and is the optimiser's to change. An argument, a fed node and what XLA compiles are
 * not. */
gboolean pv_grappler_may_change (const PvGrappler *self, guint node);

/* Whether the outputs of @node depend on its inputs and attributes alone. */
gboolean pv_grappler_is_pure (const PvGrappler *self, guint node);

/* Whether @node is a constant, or has been folded into one. */
gboolean pv_grappler_is_constant (const PvGrappler *self, guint node);

/* What a data input of @node reads by now. */
PvEndpoint pv_grappler_get_input (const PvGrappler *self, guint node, guint input);

/* Makes the consumers of @tensor read @source, which comes from an earlier node. */
void pv_grappler_redirect (PvGrappler *self, PvEndpoint tensor, PvEndpoint source);

/* A new array of PvReaders, by node. */
PvReaders *pv_grappler_dup_readers (const PvGrappler *self);
