/* The ops of one framework. Each graph has its framework's in its library, so two may use one name. */
#pragma once

#include "core/ops/pv-op-def.h"

typedef struct PvOp PvOp;
typedef struct PvOpFamily PvOpFamily;
typedef struct PvTyping PvTyping;

/* A kind of node whose costs its file gives, and that runs wherever it has a time. */
typedef struct
{
  const PvPrototype *prototype;

  /* In microseconds; infinite if the node cannot run on that type of device. */
  double (*get_time) (const PvNode *node, const char *device_type);

  /* The bytes that the node holds for the whole step. */
  double (*get_memory) (const PvNode *node);
} PvGivenCosts;

/* What a node that is given the handle of a variable tells about that variable. */
typedef enum
{
  PV_VARIABLE_CLUE_DTYPE = 1 << 0,  /* its attribute for the type has the variable's type */
  PV_VARIABLE_CLUE_OUTPUT = 1 << 1, /* its first output has the variable's shape */
  PV_VARIABLE_CLUE_INPUTS = 1 << 2, /* each input that is no scalar has the variable's type and shape */
} PvVariableClues;

/* How a node runs the functions that it names. */
typedef enum
{
  PV_CALLING_ONCE,   /* with all of its inputs */
  PV_CALLING_CHOICE, /* its first input picks one of them, which gets the other inputs */
  PV_CALLING_LOOP,   /* again and again, with the results of the last time */
} PvCalling;

/* A word that people type when they look for an op. */
typedef struct
{
  const char *word;
  const char *op;
} PvOpAlias;

/* All that it leads to is static. */
struct PvOpSet
{
  const PvCatalogue *catalogue;

  /* The groups of the palette. They end in one without a title. */
  const PvOpFamily *families;

  /* They end in one without a word. NULL if there are none. */
  const PvOpAlias *aliases;

  /* The name of the attribute that holds the tensor of a constant. */
  const char *value_attr;

  /* The name of the attribute that holds the type of a constant, a placeholder, or a use of a variable. */
  const char *dtype_attr;

  /* Whether users can draw with these ops, and so change a graph of them. */
  gboolean is_drawable;

  /* Fills in the types of all nodes but for their first tensors, where those do not follow from the catalogue
   * and a node's own attributes. The function may be NULL. */
  void (*type_nodes) (PvTyping *typing);

  /* The row that has the op's shape rule and lowering; NULL if there is none. */
  const PvOp *(*find_op) (const char *name);

  /* The row to use in place of @latest, if @graph is of a version in which the op meant something else. The
   * function may be NULL. */
  const PvOp *(*find_older_op) (const PvOp *latest, const PvGraph *graph);

  /* The shape that a node which is a variable declares. */
  PvShape (*get_variable_shape) (const PvNode *variable);

  /* What @user, which takes a handle, tells about the variable behind it; 0 if nothing. */
  PvVariableClues (*get_variable_clues) (const PvNode *user);

  /* The attribute in which a node that brings data into the step declares its shape, or a list of shapes. It
   * belongs to the node, and is NULL if there is none. */
  const PvValue *(*get_input_shapes) (const PvNode *input);

  /* Adds new copies of the names of the functions whose results become the outputs of @node to @names, and
   * says how it runs them. It adds none for most nodes. */
  PvCalling (*list_bodies) (const PvGraph *graph, const PvNode *node, GPtrArray *names);

  /* Whether @node lies in a subgraph, and so runs only if the data say so. The function may be NULL. */
  gboolean (*is_in_subgraph) (const PvTyping *typing, guint node);

  /* NULL for a node whose costs have to be estimated. The function may be NULL too. */
  const PvGivenCosts *(*find_given_costs) (const PvNode *node);
};

/* Whether the nodes and edges of @graph can be changed. */
static inline gboolean
pv_graph_is_drawable (const PvGraph *graph)
{
  return graph->library.ops->is_drawable;
}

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
  const PvOpSet *ops = graph->library.ops;
  const PvOp *latest = ops->find_op (op);

  return latest && ops->find_older_op ? ops->find_older_op (latest, graph) : latest;
}
