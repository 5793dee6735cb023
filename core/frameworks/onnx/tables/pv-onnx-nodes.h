/* How a model becomes one graph. Its inputs and initialisers are nodes too. A call of a local function gives
 * way to the nodes of that. The nodes of a subgraph come before the node that owns it, which reads their
 * results after its own inputs. What a node needs beyond the file's attributes is in those below, and so in
 * documents too. */
#pragma once

#include "core/graph/pv-sort.h"

/* The ops of the nodes that stand for values. So does PV_LOOP_INPUT_OP. */
#define PV_ONNX_INPUT_OP "Input"
#define PV_ONNX_BODY_INPUT_OP "BodyInput" /* it reads what its owner hands to it, if anything */
#define PV_ONNX_INITIALISER_OP "Initializer"
#define PV_ONNX_CONSTANT_OP "Constant"

/* The tensor of a constant or an initialiser, if it is small. */
#define PV_ONNX_VALUE_ATTR "value"

#define PV_ONNX_DOMAIN_ATTR "_domain"      /* unless it is the default */
#define PV_ONNX_TYPES_ATTR "_output_types" /* as they are declared, or "" */
#define PV_ONNX_RESULTS_ATTR "_results"    /* the ports that are outputs of the model */
#define PV_ONNX_IS_INPUT_ATTR "_is_input"  /* of an initialiser that a caller may replace */
#define PV_ONNX_LOCATION_ATTR "_location"  /* the file that has its tensor, from the model's folder */

#define PV_ONNX_BODY_ATTR "_body"           /* the scope of the subgraph that holds it */
#define PV_ONNX_OWNER_ATTR "_owner"         /* the node that owns that subgraph */
#define PV_ONNX_N_INPUTS_ATTR "_n_inputs"   /* of an owner: how many of its inputs are its own */
#define PV_ONNX_SCAN_AXIS_ATTR "_scan_axis" /* of a body's input that gets one slice in each turn */
#define PV_ONNX_IS_PART_ATTR "_is_part"     /* of one that gets some other part of what it reads */

#define PV_ONNX_OWN_NAME_ATTR "_own_name"     /* as the file has it, if that is not the node's name */
#define PV_ONNX_POSITION_ATTR "_position"     /* of a node without a name, among those of its graph */
#define PV_ONNX_FUNCTION_ATTR "_function"     /* whose body has it */
#define PV_ONNX_CALL_DEPTH_ATTR "_call_depth" /* how many calls lie around it */

typedef enum
{
  PV_ONNX_NODE_OP,
  PV_ONNX_NODE_INPUT, /* of the model or of a subgraph */
  PV_ONNX_NODE_INITIALISER,
} PvOnnxNodeKind;

/* What @node stands for. A Constant is an initialiser. */
PvOnnxNodeKind pv_onnx_node_get_kind (const PvNode *node);

/* Borrows the name that @node has in its file, which may be "". */
const char *pv_onnx_node_get_own_name (const PvNode *node);

/* How many of the inputs of @node are its own, and not results of its subgraphs. */
guint pv_onnx_node_count_own_inputs (const PvNode *node);

/* Borrows the type that the file declares for the output at @port; "" if it declares none. */
const char *pv_onnx_node_get_declared_type (const PvNode *node, guint port);

/* Whether the output at @port is an output of the model. */
gboolean pv_onnx_node_gives_result (const PvNode *node, guint port);

/* Borrows the item at @index of the list in the attribute @name; NULL unless there is one of that @kind. */
const PvValue *pv_onnx_node_get_item (const PvNode *node, const char *name, guint index, PvValueKind kind);

/* The integer at @index of the list in the attribute @name; @fallback if there is none. */
gint64 pv_onnx_node_get_int_at (const PvNode *node, const char *name, guint index, gint64 fallback);

/* The length of the list in the attribute @name; 0 if there is none. */
guint pv_onnx_node_count_items (const PvNode *node, const char *name);
