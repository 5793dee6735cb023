#pragma once

#include "core/base/pv-arena.h"
#include "core/graph/pv-node.h"

/* In place of the index of a node, a device or the like. */
#define PV_NONE G_MAXUINT

/* With the bodies of functions counted once for each call. */
#define PV_MAX_NODES 2000000
#define PV_MAX_SCOPE_DEPTH 256

/* For sorting: -1, 0 or 1. */
#define PV_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef struct
{
  guint from;
  guint to;
  int output;  /* of @from, or PV_CONTROL */
  guint input; /* position among the inputs of @to */
} PvEdge;

typedef struct
{
  const PvEdge *const *items;
  guint n;
} PvEdgeList;

/* An output of a node, or with PV_CONTROL the node itself. */
typedef struct
{
  guint node;
  int port;
} PvEndpoint;

static inline gboolean
pv_endpoint_equal (PvEndpoint a, PvEndpoint b)
{
  return a.node == b.node && a.port == b.port;
}

/* An input or output of an op or a function, which stands for any number of tensors. */
typedef struct
{
  const char *name;
  PvDType dtype; /* unless one of the next two attributes gives it */
  const char *type_attr;
  const char *type_list_attr;
  const char *count_attr;
  gboolean is_ref;
  PvDType held_dtype;        /* of the variable that a function takes here, if its file says */
  const PvShape *held_shape; /* of that variable; NULL unless the file says */
} PvArg;

typedef struct
{
  const PvArg *inputs;
  const PvArg *outputs;
  guint n_inputs;
  guint n_outputs;
} PvPrototype;

typedef struct PvGraph PvGraph;
typedef struct PvExpansion PvExpansion;

typedef struct
{
  const char *name;
  PvPrototype prototype;
  gboolean stays_whole; /* it asks not to be inlined */

  /* Sorted, and with a node for each argument in front. NULL if it cannot be used; @flaw then says why. */
  PvGraph *body;
  const char *flaw;
  const PvEndpoint *results; /* by output */
  const guint *effects;      /* the nodes that run even if no result needs them */
  guint n_effects;
} PvFunctionDef;

typedef struct PvOpSet PvOpSet;

/* What the ops of a graph's nodes mean, and what else its file holds. Lives in the graph's arena. */
typedef struct
{
  const PvOpSet *ops;    /* static: those of its framework */
  GHashTable *functions; /* name to PvFunctionDef; may be NULL */
  PvValue extras;        /* opaque: function bodies and versions */
} PvLibrary;

/* Immutable; any thread may read it. Nodes are known by their index here, and by name across edits. */
struct PvGraph
{
  PvArena *arena;
  PvLibrary library;
  const PvExpansion *expansion; /* NULL unless calls in it have given way to their bodies */
  const PvNode **nodes;
  PvEdge *edges;
  guint n_nodes;
  guint n_edges;

  /*< private >*/
  PvArena *tables; /* apart from the nodes, which later edits keep alive */
  struct PvNameSlot
  {
    guint hash;
    guint number; /* 1 + the index of a node; 0 if the slot is free */
  } * by_name;
  guint slot_mask;
  struct PvAdjacency
  {
    guint *first;
    const PvEdge **edges;
  } in, out;
};

/* Fails if @n_nodes exceeds PV_MAX_NODES, which the helpers of an expanded graph do not count towards. */
gboolean pv_graph_check_size (gsize n_nodes, GError **error);

/* Links @nodes, which live in @arena, into a graph that the caller owns and that keeps @arena alive. @library
 * may be NULL. Edges are in the order of their consumers, except that those which point backwards come last.
 * Fails on a repeated or too deep name, and on an input that names no node. */
PvGraph *pv_graph_new (PvArena *arena, const PvNode *const *nodes, guint n_nodes, const PvLibrary *library,
                       GError **error);

/* Links @nodes into a graph that the caller owns, as pv_graph_new() does, but a little slower and with
 * smaller tables: for the graphs of edits, which undo keeps. */
PvGraph *pv_graph_new_compact (PvArena *arena, const PvNode *const *nodes, guint n_nodes,
                               const PvLibrary *library, GError **error);
PvGraph *pv_graph_ref (PvGraph *self);
void pv_graph_unref (PvGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvGraph, pv_graph_unref)

/* The bytes of its lists of nodes, names and edges, which no other graph shares. */
gsize pv_graph_measure_tables (const PvGraph *self);

/* The index of the node called @name; PV_NONE if there is none. */
guint pv_graph_find (const PvGraph *self, const char *name);

/* Whether some node is @scope or lies under it. It may look at every node: ask a PvScopeIndex for many. */
gboolean pv_graph_has_scope (const PvGraph *self, const char *scope);

/* Borrows the function called @name from the graph's library; NULL if there is none. */
const PvFunctionDef *pv_graph_get_function (const PvGraph *self, const char *name);

static inline PvEdgeList
pv_adjacency_list (const struct PvAdjacency *self, guint node)
{
  return (PvEdgeList){ .items = self->edges + self->first[node],
                       .n = self->first[node + 1] - self->first[node] };
}

/* Borrows the edges into @node, in the order of its inputs, less those that are not connected. */
static inline PvEdgeList
pv_graph_get_in_edges (const PvGraph *self, guint node)
{
  return pv_adjacency_list (&self->in, node);
}

/* Borrows the edges out of @node, in the order of the graph's edges. */
static inline PvEdgeList
pv_graph_get_out_edges (const PvGraph *self, guint node)
{
  return pv_adjacency_list (&self->out, node);
}

static inline gboolean
pv_graph_has_backward_edges (const PvGraph *self)
{
  return self->n_edges > 0 && self->edges[self->n_edges - 1].from >= self->edges[self->n_edges - 1].to;
}

/* The edge into one input; NULL if it is not connected. */
const PvEdge *pv_graph_get_input (const PvGraph *self, guint node, guint input);

/* The number of outputs that it takes to serve the node's consumers. */
guint pv_graph_count_used_outputs (const PvGraph *self, guint node);

/* The name that the file gives to @tensor, or else "x:0", or "x" for the node itself. A helper's tensor goes
 * by the name of the one that it passes on. The caller frees the result. */
char *pv_graph_dup_tensor_name (const PvGraph *self, PvEndpoint tensor);

static inline gboolean
pv_edge_is_control (const PvEdge *edge)
{
  return edge->output == PV_CONTROL;
}

static inline PvEndpoint
pv_edge_get_source (const PvEdge *edge)
{
  return (PvEndpoint){ edge->from, edge->output };
}
