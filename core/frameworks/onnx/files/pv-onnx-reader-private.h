/* What the files that read a model's graphs, nodes and calls share. */
#pragma once

#include "core/frameworks/onnx/files/pv-onnx-builder.h"
#include "core/frameworks/onnx/files/pv-onnx-reader.h"
#include "core/frameworks/onnx/tables/pv-onnx-nodes.h"

typedef struct
{
  const PvProto *proto;
  PvOnnxBuilder *builder;
  GHashTable *functions; /* from pv_onnx_index_functions() */
  GHashTable *sites;     /* may be NULL */
  GPtrArray *notes;
  guint depth;  /* of subgraphs and calls together */
  gsize n_read; /* the nodes, with calls among them */
} PvOnnxReader;

/* A call of a local function, whose body is being read. */
typedef struct PvOnnxCall PvOnnxCall;
struct PvOnnxCall
{
  const PvOnnxCall *outer;
  PvWire node;
  PvWire function;
  const char *function_name;
  const char *prefix;  /* of the names of the values inside */
  GHashTable *actuals; /* the name of a formal input or output to that of the caller's value */
  PvOrigin site;       /* of the outermost call */
  guint depth;
};

/* Where some nodes stand. */
typedef struct
{
  PvOnnxScope *scope;
  const PvOnnxCall *call; /* NULL outside functions */
  const char *prefix;     /* of the nodes' names: "" or with a final slash */
  const char *path;       /* of the subgraph or the call; "" in the main graph */
  const char *device;     /* what a node asks for unless it has an annotation of its own */
} PvOnnxPlace;

/* An AttributeProto, with the call in whose function it is written. */
typedef struct
{
  PvWire wire;
  const PvOnnxCall *call;
} PvOnnxAttr;

/* pv-onnx-reader.c: reads the GraphProto @graph as a subgraph of @owner, which gains its results as inputs.
 */
gboolean pv_onnx_read_body (PvOnnxReader *self, PvWire graph, const PvOnnxPlace *place, PvOnnxDraft *owner,
                            GError **error);

/* Enters the ValueInfoProtos that have that field @number in @message into the scope of @place. */
void pv_onnx_declare_values (PvOnnxReader *self, PvWire message, guint number, const PvOnnxPlace *place);

/* Makes @draft, whose one output has its name, give the constant @held. Fails if that lies in a file outside
 * the model's folder. */
gboolean pv_onnx_hold_constant (PvOnnxReader *self, PvOnnxDraft *draft, const PvOnnxDeclaration *held,
                                GError **error);

/* Fails if @location, which may be NULL, leads out of the model's folder. @node holds the tensor there. */
gboolean pv_onnx_check_location (const char *location, const PvNode *node, GError **error);

/* pv-onnx-read-nodes.c: reads the NodeProtos that have that field @number in @message. */
gboolean pv_onnx_read_nodes (PvOnnxReader *self, PvWire message, guint number, const PvOnnxPlace *place,
                             GError **error);

/* pv-onnx-calls.c: a new table of the functions of the ModelProto @model, which it borrows from. */
GHashTable *pv_onnx_index_functions (PvWire model);

/* The FunctionProto that the NodeProto @node calls; NULL if it is no call. */
const PvWire *pv_onnx_find_function (const PvOnnxReader *self, PvWire node);

/* Reads the body of @function in place of the NodeProto @node, which stands at @place and has become @caller.
 */
gboolean pv_onnx_inline_call (PvOnnxReader *self, PvWire node, PvWire function, const PvNode *caller,
                              const PvOnnxPlace *place, GError **error);

/* The name, in the graph's arena, of the value that is called @name in the function of @call, which may be
 * NULL. */
const char *pv_onnx_name_value (PvOnnxReader *self, const PvOnnxCall *call, PvWire name);

/* Follows @attr to what the callers or the defaults give for it. FALSE if it refers to what nobody gives. */
gboolean pv_onnx_resolve_attr (PvOnnxAttr *attr);
