/* TensorFlow spells a loop with a Merge at the head of each variable, and a Switch on the one LoopCond that
 * sends each variable into the body or out of the loop. */
#include "core/frameworks/tensorflow/run/pv-tf-writer.h"

#include "core/graph/pv-sort.h"

/* The outputs of a Switch. */
enum
{
  LEAVES,
  STAYS,
};

/* The input on which @node gets its value for the next turn; PV_NONE if it is no head of a loop. */
static guint
find_way_back (const PvWriter *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);

  if (!pv_node_has_flow_op (self->graph->nodes[node], "Merge")
      || self->graph->nodes[node]->n_data_inputs != 2)
    return PV_NONE;
  for (guint i = 0; i < in.n; i++)
    if (!pv_edge_is_control (in.items[i]) && pv_edge_is_loop_back (self->graph, in.items[i]))
      return in.items[i]->input;
  return PV_NONE;
}

static gboolean
is_loop_switch (const PvWriter *self, guint node)
{
  const PvEdge *selector = pv_node_has_flow_op (self->graph->nodes[node], "Switch")
                               ? pv_graph_get_input (self->graph, node, 1)
                               : NULL;

  return selector && g_str_equal (self->graph->nodes[selector->from]->op, "LoopCond");
}

gboolean
pv_writer_is_part_of_loop (const PvWriter *self, guint node)
{
  return self->frames->by_node[node] != PV_OUTER_FRAME
         && (find_way_back (self, node) != PV_NONE || is_loop_switch (self, node));
}

/* A new array of the nodes of @frame that are its heads, or else its switches. */
static GArray *
list_parts (const PvWriter *self, guint frame, gboolean wants_switches)
{
  const GArray *members = self->frames->members->pdata[frame];
  GArray *nodes = pv_value_array_new ();

  for (guint i = 0; i < members->len; i++)
    {
      PvMember member = g_array_index (members, PvMember, i);

      if (!member.is_loop && pv_writer_is_part_of_loop (self, member.index)
          && is_loop_switch (self, member.index) == wants_switches)
        g_array_append_val (nodes, member.index);
    }
  return nodes;
}

/* A new array of what the @heads get for the first turn, or else for the next. */
static GArray *
read_heads (PvWriter *self, const GArray *heads, gboolean is_first_turn, GError **error)
{
  g_autoptr (GArray) values = pv_value_array_new ();

  g_array_set_size (values, heads->len);
  for (guint i = 0; i < heads->len; i++)
    {
      guint head = g_array_index (heads, guint, i);
      guint back = find_way_back (self, head);

      pv_writer_turn_to (self, head);
      if (!pv_writer_read_input (self, head, is_first_turn ? 1 - back : back,
                                 &g_array_index (values, guint, i), error))
        return NULL;
    }
  return g_steal_pointer (&values);
}

static void
deliver_condition (PvWriter *self, guint condition)
{
  for (guint i = 0; self->optimised && i < self->optimised->deliveries->len; i++)
    {
      const PvDelivery *delivery = &g_array_index (self->optimised->deliveries, PvDelivery, i);

      self->script->device = delivery->device;
      if (delivery->kind == PV_DELIVERY_LOOP_CONDITION && delivery->tensor.node == condition)
        pv_writer_bring (self, *pv_writer_locate (self, delivery->tensor), delivery->tensor);
    }
}

/* The number of tests that the loop which starts at @start has. */
static guint
count_tests (const PvScript *script, guint start)
{
  guint n_tests = 0;

  for (guint position = start; position < script->statements->len; position++)
    {
      const PvStatement *statement = pv_script_get_statement (script, position);

      n_tests += statement->kind == PV_STATEMENT_TEST && statement->start == start;
    }
  return n_tests;
}

gboolean
pv_writer_write_test (PvWriter *self, guint condition, GError **error)
{
  guint frame = self->frames->by_node[condition];
  g_autoptr (GArray) switches = list_parts (self, frame, TRUE);
  g_autoptr (GArray) in = pv_value_array_new ();
  guint first;

  if (frame == PV_OUTER_FRAME)
    return TRUE;

  deliver_condition (self, condition);
  g_array_append_val (in, *pv_writer_locate (self, (PvEndpoint){ .node = condition }));
  g_array_set_size (in, 1 + switches->len);
  for (guint i = 0; i < switches->len; i++)
    {
      pv_writer_turn_to (self, g_array_index (switches, guint, i));
      if (!pv_writer_read_input (self, g_array_index (switches, guint, i), 0,
                                 &g_array_index (in, guint, 1 + i), error))
        return FALSE;
    }

  pv_writer_turn_to (self, condition);
  first = pv_script_add_test (self->script, PV_VALUES_OF (in));
  for (guint i = 0; i < switches->len; i++)
    {
      guint node = g_array_index (switches, guint, i);

      self->positions[node] = self->positions[condition];
      *pv_writer_locate (self, (PvEndpoint){ .node = node, .port = LEAVES }) = first + i;
      pv_writer_give (self, (PvEndpoint){ .node = node, .port = STAYS }, g_array_index (in, guint, 1 + i));
    }
  return TRUE;
}

static gboolean
refuse_loop (const PvWriter *self, GError **error)
{
  return pv_node_fail (
      self->library->nodes[self->script->node], error, PV_ERROR_UNSUPPORTED,
      _ ("the step needs a part of a loop, but not its one condition; fetch a result of the loop"));
}

gboolean
pv_writer_write_loop (PvWriter *self, guint frame, GError **error)
{
  g_autoptr (GArray) heads = list_parts (self, frame, FALSE);
  g_autoptr (GArray) initial = read_heads (self, heads, TRUE, error);
  g_autoptr (GArray) next = NULL;
  guint start = self->script->statements->len;
  guint first;

  if (!initial)
    return FALSE;
  first = pv_script_start_loop (self->script, PV_VALUES_OF (initial), (PvValueList){ 0 });
  for (guint i = 0; i < heads->len; i++)
    pv_writer_give (self, (PvEndpoint){ .node = g_array_index (heads, guint, i) }, first + i);

  if (!pv_writer_write_frame (self, frame, error))
    return FALSE;
  if (count_tests (self->script, start) != 1)
    return refuse_loop (self, error);
  next = read_heads (self, heads, FALSE, error);
  if (!next)
    return FALSE;
  pv_script_end_loop (self->script, PV_VALUES_OF (next));
  pv_writer_forget_copies (self, start);
  return TRUE;
}
