/* The ops of one framework. Each graph has its framework's in its library, so two may use one name. */
#pragma once

#include "core/ops/pv-op-def.h"

typedef struct PvOp PvOp;
typedef struct PvOpFamily PvOpFamily;

/* A kind of node whose costs its file gives, and that runs wherever it has a time. */
typedef struct
{
  const PvPrototype *prototype;

  /* In microseconds; infinite if the node cannot run on that type of device. */
  double (*get_time) (const PvNode *node, const char *device_type);

  /* The bytes that the node holds for the whole step. */
  double (*get_memory) (const PvNode *node);
} PvGivenCosts;

/* All that it leads to is static. */
struct PvOpSet
{
  const PvCatalogue *catalogue;

  /* The groups of the palette. They end in one without a title. */
  const PvOpFamily *families;

  /* The row that has the op's shape rule and lowering; NULL if there is none. */
  const PvOp *(*find_op) (const char *name);

  /* The shape that a node which is a variable declares. */
  PvShape (*get_variable_shape) (const PvNode *variable);

  /* NULL for a node whose costs have to be estimated. The function may be NULL too. */
  const PvGivenCosts *(*find_given_costs) (const PvNode *node);
};

/* What the catalogue of the graph's framework says of @op; NULL if it lacks that. */
static inline const PvOpDef *
pv_graph_find_op_def (const PvGraph *graph, const char *op)
{
  return pv_catalogue_find (graph->library.ops->catalogue, op);
}

/* The row of @op in the op table of the graph's framework; NULL if it has none. */
static inline const PvOp *
pv_graph_find_op (const PvGraph *graph, const char *op)
{
  return graph->library.ops->find_op (op);
}
