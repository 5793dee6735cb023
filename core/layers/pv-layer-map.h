/* Which layer each node belongs to. A layer is a name scope of the forward pass, together with what lies
 * elsewhere in the graph: its weights, its gradient ops, and its optimiser's slots and updates. */
#pragma once

#include "core/place/pv-scope-tree.h"
#include "core/place/pv-step.h"

/* The whole graph, which is also the layer of any node that belongs to none. */
#define PV_ROOT_LAYER 0

typedef enum
{
  PV_LAYER_PART_OPS,
  PV_LAYER_PART_WEIGHTS,
  PV_LAYER_PART_GRADIENTS,
  PV_LAYER_PART_OPTIMISER,
  PV_N_LAYER_PARTS,
} PvLayerPart;

typedef struct
{
  const char *scope; /* as the graph spells it, without the calls around the model: "net_1/b4_attn_1" */
  const char *path;  /* as the user has named it: "net/b4_attn" */
  const char *title; /* the shortest end of @path that tells it from others: "b4_attn" */
  guint parent;
  guint link;          /* the place in the chain of itself or of the layer that holds it; else PV_NONE */
  gboolean is_op;      /* it has the name of a node, and so is no more than one op and its helpers */
  gboolean is_certain; /* it is no scope that an op or a library function has opened within a layer */
} PvLayer;

/* Immutable. */
typedef struct
{
  PvTyping *typing;
  PvLayer *layers; /* each comes after its parent */
  guint n_layers;

  /* The layers that a model is cut between, in the order of the forward pass. None holds another. */
  guint *chain;
  guint n_links;

  /* By node. */
  guint *by_node;   /* the innermost layer */
  guint8 *parts;    /* PvLayerPart */
  guint8 *is_named; /* its own name puts it into its layer, and not its neighbours */
  guint8 *follows;  /* unless it asks for a device, it goes where its variable or its consumers go */

  /*< private >*/
  PvStep *step;
  PvArena *arena;
  GOnce scope_tree; /* PvScopeTree, made for the first move */
} PvLayerMap;

/* Any thread. The layers of @step, which the caller owns. They keep both arguments alive. */
PvLayerMap *pv_layer_map_new (PvTyping *typing, PvStep *step);
PvLayerMap *pv_layer_map_ref (PvLayerMap *self);
void pv_layer_map_unref (PvLayerMap *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvLayerMap, pv_layer_map_unref)

/* The place in the chain of the layer of @node; PV_NONE if it belongs to no layer there. */
static inline guint
pv_layer_map_get_link_of (const PvLayerMap *self, guint node)
{
  return self->layers[self->by_node[node]].link;
}

/* Borrows the layer at that place in the chain. */
static inline const PvLayer *
pv_layer_map_get_link (const PvLayerMap *self, guint link)
{
  return &self->layers[self->chain[link]];
}

/* Whether @node is an op of the forward pass, and not a weight, a gradient or a part of the optimiser. */
static inline gboolean
pv_is_forward_op (const PvLayerMap *self, guint node)
{
  return self->parts[node] == PV_LAYER_PART_OPS;
}

/* Whether @layer is @outer or lies within it. */
gboolean pv_layer_map_is_within (const PvLayerMap *self, guint layer, guint outer);

/* Whether @node only hands several tensors on, as the one that Keras leads all gradients through does. */
gboolean pv_node_is_funnel (const PvTyping *typing, guint node);

/* pv-layer-names.c: a new array, by place in the chain, of the name of each layer that has weights of its
 * own. It has NULL for the rest, which may be mere name scopes. */
GPtrArray *pv_layer_map_dup_owner_names (const PvLayerMap *self);

/* pv-layer-patterns.c: a flag for each layer whose name @pattern matches, in an array that the caller frees.
 * A pattern has * and ?, and may name the layers around, as in "encoder/layer_?". If it matches none, this
 * fails with PV_ERROR_USAGE and names some layers. */
guint8 *pv_layer_map_match (const PvLayerMap *self, const char *pattern, GError **error);
