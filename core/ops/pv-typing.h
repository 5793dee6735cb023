/* The catalogue applied to a graph: each node's input and output types, and its kernels. */
#pragma once

#include "core/graph/pv-expansion.h"
#include "core/ops/pv-op-set.h"

typedef struct
{
  PvDType dtype;
  gboolean is_ref;
  gboolean is_optional; /* an input that need not be connected */
  guint arg;            /* index of its argument in the prototype; PV_NONE beyond those */
} PvSlot;

typedef struct
{
  const PvOpDef *def;           /* NULL for a function or an unknown op */
  const PvPrototype *prototype; /* NULL for an unknown op */
  const PvGivenCosts *given;    /* NULL unless its file gives its costs */
  PvRoles roles;

  /* There is a slot for each edge, even where the prototype has fewer. */
  PvSlot *inputs;
  PvSlot *outputs;
  guint n_inputs;
  guint n_outputs;
  guint n_declared_inputs;
  guint n_declared_outputs;
  const char *missing_attr; /* one that the prototype needs and the node lacks */

  guint first_tensor; /* numbers the outputs of the whole graph in one run */
  PvKernelMatch cpu;
  PvKernelMatch gpu;
} PvNodeTypes;

/* A node that names a label of colocation, or is named by one, and the node that did so first. */
typedef struct
{
  guint node;
  guint holder;
} PvColocation;

/* Immutable; depends on the graph alone. */
struct PvTyping
{
  PvGraph *graph;
  PvNodeTypes *node_types;
  guint n_tensors;
  GArray *colocations;   /* PvColocation, in the order in which TensorFlow meets them */
  gconstpointer details; /* what else its framework has worked out, in @arena; it may be NULL */
  PvArena *arena;

  /*< private >*/
  GHashTable *named_tensors; /* the name that the file gives to a tensor, to its PvEndpoint */
};

/* The typing of @graph, which has been expanded. The caller owns it, and it keeps @graph alive. Any thread.
 */
PvTyping *pv_typing_new (PvGraph *graph);
PvTyping *pv_typing_ref (PvTyping *self);
void pv_typing_unref (PvTyping *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvTyping, pv_typing_unref)

/* Fails, with the line or byte, if a node reads an output that its producer does not have. */
gboolean pv_typing_check_ports (const PvTyping *self, GError **error);

/* The kernel of @node on that type of device. A function or an unknown op counts as having one on every type.
 */
PvKernelMatch pv_typing_find_kernel (const PvTyping *self, guint node, const char *device_type);

/* Borrows the node's attribute or its default; NULL if there is neither. */
const PvValue *pv_typing_get_attr (const PvTyping *self, guint node, const char *name);

/* Reads the name of a value, or else "x" or "x:1". The bare name of a node is its output 0, or the node
 * itself if it has no outputs. */
gboolean pv_typing_find_tensor (const PvTyping *self, const char *name, PvEndpoint *out, GError **error);

/* Whether it is a workload, to judge by its first node. */
static inline gboolean
pv_typing_has_given_costs (const PvTyping *self)
{
  return self->graph->n_nodes > 0 && self->node_types[0].given != NULL;
}

/* Whether the op of @node has any of the @roles. */
static inline gboolean
pv_typing_has_role (const PvTyping *self, guint node, PvRoles roles)
{
  return (self->node_types[node].roles & roles) != 0;
}

/* Whether @node is a call, a condition or a loop that has not given way to its functions. */
static inline gboolean
pv_typing_runs_functions (const PvTyping *self, guint node)
{
  return pv_typing_has_role (self, node, PV_ROLE_CALL | PV_ROLE_HAS_BODIES)
         || pv_graph_get_function (self->graph, self->graph->nodes[node]->op);
}

/* Whether the framework knows @node as a node, so that lists and counts of placed nodes have it. */
static inline gboolean
pv_typing_is_listed (const PvTyping *self, guint node)
{
  return !pv_graph_is_helper (self->graph, node) && !pv_typing_has_role (self, node, PV_ROLE_VALUE);
}

guint pv_typing_count_listed (const PvTyping *self);

/* The number of @tensor among all those of the graph. Its port is not PV_CONTROL. */
static inline guint
pv_typing_get_tensor_id (const PvTyping *self, PvEndpoint tensor)
{
  return self->node_types[tensor.node].first_tensor + (guint) tensor.port;
}

/* Borrows the slot of @tensor, whose port is not PV_CONTROL. */
static inline const PvSlot *
pv_typing_get_output (const PvTyping *self, PvEndpoint tensor)
{
  return &self->node_types[tensor.node].outputs[tensor.port];
}

/* Borrows the slot that @edge, which is no control edge, leads into. */
static inline const PvSlot *
pv_typing_get_input (const PvTyping *self, const PvEdge *edge)
{
  return &self->node_types[edge->to].inputs[edge->input];
}
