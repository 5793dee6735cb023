/* Where the nodes of an expanded graph come from. A call, an If, a Case or a While gives way to the nodes of
 * its bodies, to *helpers* that join those up and that nobody is shown, and to a *stand-in* of its own name.
 * A call that XLA compiles is expanded too, but stays one op to the placer: its consumers read its stand-in.
 * The functions here also take a graph in which nothing was expanded. */
#pragma once

#include "core/graph/pv-graph.h"

/* What a node's request for a device owes to that of another node, its device source. */
typedef enum
{
  PV_INHERITS_NOTHING,
  PV_INHERITS_GAPS, /* the fields that its own leaves unset */
  PV_INHERITS_ALL,
} PvInheritance;

typedef struct
{
  const PvNode *written;         /* as the file has it, so for a stand-in the call; NULL for a helper */
  const PvFunctionDef *function; /* whose body has it at @index; NULL for the file's own nodes and helpers */
  guint index;
  guint owner;         /* the stand-in, itself no helper, of the call that it came from; else PV_NONE */
  guint compiled_call; /* the stand-in of the compiled call that it is, or lies in; else PV_NONE */
  guint gate; /* the helper that its body waits for, which ties it to a branch or to a turn; or PV_NONE */
  guint device_source;
  PvInheritance inheritance;
  PvEndpoint shown_tensor; /* of a helper: what it passes on, as users know it */
  gboolean stands_in;
  gboolean is_result; /* one of the file's own nodes, that nothing there reads */
} PvLineage;

/* Lives in the graph's arena. */
struct PvExpansion
{
  PvLineage *lineages; /* by node */
  guint n_helpers;
  guint *by_age;     /* the nodes, each after its device source */
  guint *node_order; /* the nodes and the edges as TensorFlow's placer meets them */
  guint *edge_order;
  GHashTable *bodies; /* the scope of each copy of a body, such as "if/then", to its PvFunctionDef */

  /* What a picture draws: each edge runs between nodes that are no helpers, and stands for a run of @hops. */
  PvEdge *shown_edges;
  guint n_shown_edges;
  guint *first_hop; /* by shown edge, and one more */
  guint *hops;      /* indices of edges */
};

/* Where @node comes from, borrowed from the graph; NULL if nothing in the graph was expanded. */
static inline const PvLineage *
pv_graph_get_lineage (const PvGraph *self, guint node)
{
  return self->expansion ? &self->expansion->lineages[node] : NULL;
}

/* What the body that @node lies in waits for, even where no edge says so; PV_NONE if nothing. */
static inline guint
pv_graph_get_gate (const PvGraph *self, guint node)
{
  return self->expansion ? self->expansion->lineages[node].gate : PV_NONE;
}

static inline gboolean
pv_graph_is_helper (const PvGraph *self, guint node)
{
  return self->expansion && !self->expansion->lineages[node].written;
}

/* Whether the node is one of the file's own, or the stand-in of one. */
static inline gboolean
pv_graph_is_top_level (const PvGraph *self, guint node)
{
  return !self->expansion || self->expansion->lineages[node].owner == PV_NONE;
}

/* Whether the node is one of the file's own, and no stand-in: only such a node can be edited. */
static inline gboolean
pv_graph_is_editable (const PvGraph *self, guint node)
{
  return !self->expansion
         || (pv_graph_is_top_level (self, node) && !self->expansion->lineages[node].stands_in);
}

/* Whether the node is one of the file's own, and nothing there reads it. */
static inline gboolean
pv_graph_is_sink (const PvGraph *self, guint node)
{
  if (self->expansion)
    return self->expansion->lineages[node].is_result;
  return pv_graph_get_out_edges (self, node).n == 0;
}

/* The stand-in of the compiled call that @node is, or lies in at any depth; PV_NONE if there is none. */
static inline guint
pv_graph_get_compiled_call (const PvGraph *self, guint node)
{
  return self->expansion ? self->expansion->lineages[node].compiled_call : PV_NONE;
}

static inline gboolean
pv_graph_is_compiled_call (const PvGraph *self, guint node)
{
  return pv_graph_get_compiled_call (self, node) == node;
}

/* The node that the placer sees in place of @node: the compiled call that holds it, or else itself. */
static inline guint
pv_graph_get_placed_node (const PvGraph *self, guint node)
{
  guint call = pv_graph_get_compiled_call (self, node);

  return call == PV_NONE ? node : call;
}

static inline gboolean
pv_graph_is_in_compiled_body (const PvGraph *self, guint node)
{
  return pv_graph_get_placed_node (self, node) != node;
}

/* The op that users know @node by. The stand-in of a compiled call keeps that of the call. */
static inline const char *
pv_graph_get_shown_op (const PvGraph *self, guint node)
{
  if (pv_graph_is_compiled_call (self, node))
    return self->expansion->lineages[node].written->op;
  return self->nodes[node]->op;
}

static inline guint
pv_graph_count_shown_nodes (const PvGraph *self)
{
  return self->n_nodes - (self->expansion ? self->expansion->n_helpers : 0);
}

/* The tensor that users know @tensor as: itself, or for a helper's the one that it passes on. */
static inline PvEndpoint
pv_graph_get_shown_tensor (const PvGraph *self, PvEndpoint tensor)
{
  return pv_graph_is_helper (self, tensor.node) ? self->expansion->lineages[tensor.node].shown_tensor
                                                : tensor;
}

/* The node that users know @node as: itself, or for a helper the one whose tensor it passes on. PV_NONE gives
 * PV_NONE. */
static inline guint
pv_graph_get_shown_node (const PvGraph *self, guint node)
{
  if (node == PV_NONE)
    return PV_NONE;
  return pv_graph_get_shown_tensor (self, (PvEndpoint){ .node = node, .port = PV_CONTROL }).node;
}

static inline const char *
pv_graph_get_shown_name (const PvGraph *self, guint node)
{
  return self->nodes[pv_graph_get_shown_node (self, node)]->name;
}

/* The node that TensorFlow's placer comes to in that @turn. */
static inline guint
pv_graph_get_node_in_turn (const PvGraph *self, guint turn)
{
  return self->expansion ? self->expansion->node_order[turn] : turn;
}

/* The edge that TensorFlow's placer comes to in that @turn. */
static inline const PvEdge *
pv_graph_get_edge_in_turn (const PvGraph *self, guint turn)
{
  return &self->edges[self->expansion ? self->expansion->edge_order[turn] : turn];
}

static inline guint
pv_graph_count_shown_edges (const PvGraph *self)
{
  return self->expansion ? self->expansion->n_shown_edges : self->n_edges;
}

static inline const PvEdge *
pv_graph_get_shown_edge (const PvGraph *self, guint shown)
{
  return self->expansion ? &self->expansion->shown_edges[shown] : &self->edges[shown];
}

/* The number of edges that the edge @shown of a picture stands for. */
static inline guint
pv_graph_count_hops (const PvGraph *self, guint shown)
{
  return self->expansion ? self->expansion->first_hop[shown + 1] - self->expansion->first_hop[shown] : 1;
}

/* The index of one of the edges that a shown edge stands for. */
static inline guint
pv_graph_get_hop (const PvGraph *self, guint shown, guint hop)
{
  return self->expansion ? self->expansion->hops[self->expansion->first_hop[shown] + hop] : shown;
}
