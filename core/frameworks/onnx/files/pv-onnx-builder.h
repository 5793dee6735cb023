/* Puts the nodes of a model together as one graph: it gives them names, and links values to their readers. */
#pragma once

#include "core/frameworks/onnx/files/pv-onnx-decode.h"
#include "core/graph/pv-graph.h"

/* The main graph or a subgraph. Each has values of its own, and sees those of the graphs around it. */
typedef struct PvOnnxScope PvOnnxScope;
struct PvOnnxScope
{
  const PvOnnxScope *outer;
  const char *name;     /* "" or OWNER/ATTRIBUTE */
  const char *owner;    /* NULL for the main graph */
  GHashTable *declared; /* the name of a value to its PvOnnxDeclaration */
  GHashTable *results;  /* the names of the model's outputs; empty in a subgraph */
  guint n_positions;    /* its nodes so far, as ONNX Runtime counts them */

  /*< private >*/
  GHashTable *makers;
};

/* A value, by the name under which it is known in a scope. "" is one that is left out. */
typedef struct
{
  const PvOnnxScope *scope;
  const char *name;
} PvOnnxReference;

/* A node that is being read. */
typedef struct
{
  PvNode node;
  PvOnnxScope *scope;
  GArray *inputs;     /* PvOnnxReference */
  GPtrArray *outputs; /* names in the arena */
  GArray *attrs;      /* PvAttr */
} PvOnnxDraft;

typedef struct
{
  PvArena *arena;   /* of the graph */
  PvArena *scratch; /* for what is needed only while it is read */

  /*< private >*/
  GPtrArray *nodes;
  GArray *links;
  GHashTable *names;
} PvOnnxBuilder;

/* A builder with no nodes, which the caller owns. */
PvOnnxBuilder *pv_onnx_builder_new (void);
void pv_onnx_builder_free (PvOnnxBuilder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvOnnxBuilder, pv_onnx_builder_free)

/* A scope that the builder owns. It borrows the arguments, which are as in its fields. */
PvOnnxScope *pv_onnx_builder_add_scope (PvOnnxBuilder *self, const PvOnnxScope *outer, const char *name,
                                        const char *owner);

/* A name in the graph's arena that no other node has: @wish, or else that with a number after it. */
const char *pv_onnx_builder_claim_name (PvOnnxBuilder *self, const char *wish);

/* Adds the node that @draft describes. The name of one that stands for a value is only a wish, which gives
 * way to the names of the file's nodes. Fails if one of its outputs has been made already, or the graph gets
 * too large. */
gboolean pv_onnx_builder_add (PvOnnxBuilder *self, PvOnnxDraft *draft, GError **error);

/* Whether a node of that very @scope makes the value @name. */
gboolean pv_onnx_scope_has_value (const PvOnnxScope *scope, const char *name);

/* The graph, which the caller owns. Fails if a node reads a value that nothing makes. */
PvGraph *pv_onnx_builder_finish (PvOnnxBuilder *self, const PvLibrary *library, GError **error);

/* A draft of a node of @op in @scope, which the caller clears. It borrows @op. */
PvOnnxDraft pv_onnx_draft_start (PvOnnxScope *scope, const char *op, PvOrigin origin);
void pv_onnx_draft_clear (PvOnnxDraft *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvOnnxDraft, pv_onnx_draft_clear)

/* Adds an attribute. It borrows @name, and what @value points to. */
void pv_onnx_draft_add_attr (PvOnnxDraft *self, const char *name, PvValue value);

/* Adds an attribute that holds an integer. */
void pv_onnx_draft_add_int (PvOnnxDraft *self, const char *name, gint64 number);

/* Adds an input that reads the value @name of @scope. */
void pv_onnx_draft_add_input (PvOnnxDraft *self, const PvOnnxScope *scope, const char *name);
