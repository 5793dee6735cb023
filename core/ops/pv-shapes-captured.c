/* The graph of a function has a bare input for each variable that it captures. The variable's type and shape
 * are known only from what uses it. */
#include "core/ops/pv-shapes-private.h"

/* Of the nodes that one handle is passed through. */
#define MAX_NODES_VISITED 256

typedef struct
{
  const PvTyping *typing;
  PvDType dtype;
  PvShape shape;
} Clues;

static PvShape
get_declared_shape (const PvTyping *typing, PvEndpoint tensor)
{
  return pv_value_get_shape (pv_node_get_attr (typing->graph->nodes[tensor.node], PV_DECLARED_SHAPES_ATTR),
                             (guint) tensor.port);
}

static void
note (Clues *self, PvDType dtype, PvShape shape)
{
  if (self->dtype == PV_DTYPE_UNKNOWN)
    self->dtype = dtype;
  pv_shape_merge (&self->shape, &shape);
}

static void
note_handle_data (Clues *self, const PvNode *node)
{
  const PvValue *dtypes = pv_node_get_attr_of_kind (node, PV_HANDLE_DTYPES_ATTR, PV_VALUE_LIST);

  if (dtypes && dtypes->length == 1 && dtypes->items[0].kind == PV_VALUE_TYPE)
    note (self, dtypes->items[0].type,
          pv_value_get_shape (pv_node_get_attr (node, PV_HANDLE_SHAPES_ATTR), 0));
}

/* Beside scalars, an assignment or a dense update takes just one tensor, which is as large as the variable.
 */
static void
note_update (Clues *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->typing->graph, node);

  for (guint i = 0; i < in.n && !pv_edge_is_control (in.items[i]); i++)
    {
      PvEndpoint source = pv_edge_get_source (in.items[i]);
      PvShape shape = get_declared_shape (self->typing, source);

      if (shape.rank > 0)
        note (self, pv_typing_get_output (self->typing, source)->dtype, shape);
    }
}

static void
note_use (Clues *self, guint node)
{
  const PvOpSet *ops = self->typing->graph->library.ops;
  const PvNode *user = self->typing->graph->nodes[node];
  PvVariableClues clues = ops->get_variable_clues (user);

  if (clues & PV_VARIABLE_CLUE_OUTPUT)
    note (self, PV_DTYPE_UNKNOWN, get_declared_shape (self->typing, (PvEndpoint){ .node = node, .port = 0 }));
  if (clues & PV_VARIABLE_CLUE_INPUTS)
    note_update (self, node);
  if (clues & PV_VARIABLE_CLUE_DTYPE)
    note (self, pv_node_get_type (user, ops->dtype_attr), PV_SHAPE_UNKNOWN);
}

static gboolean
passes_handle_on (const PvTyping *typing, const PvEdge *edge)
{
  return edge->input == 0 && edge->from < edge->to
         && pv_typing_has_role (typing, edge->to, PV_ROLE_IDENTITY | PV_ROLE_FLOW);
}

void
pv_infer_captured_variable (const PvTyping *typing, guint node, PvTensorInfo *handle, PvArena *arena)
{
  g_autoptr (GArray) holders = g_array_new (FALSE, FALSE, sizeof (guint));
  Clues clues = { .typing = typing, .shape = PV_SHAPE_UNKNOWN };

  g_array_append_val (holders, node);
  for (guint i = 0; i < MIN (holders->len, MAX_NODES_VISITED); i++)
    {
      guint holder = g_array_index (holders, guint, i);
      PvEdgeList out = pv_graph_get_out_edges (typing->graph, holder);

      note_handle_data (&clues, typing->graph->nodes[holder]);
      for (guint k = 0; k < out.n; k++)
        {
          if (pv_edge_is_control (out.items[k]))
            continue;
          if (passes_handle_on (typing, out.items[k]))
            g_array_append_val (holders, out.items[k]->to);
          else
            note_use (&clues, out.items[k]->to);
        }
    }

  /* With no type it is some other resource, such as an iterator or a table. */
  handle->shape = PV_SHAPE_SCALAR;
  handle->held_dtype = clues.dtype;
  if (clues.dtype != PV_DTYPE_UNKNOWN)
    pv_tensor_info_set_held (handle, &clues.shape, arena);
}
