/* The values of tensors, and their ways from device to device. A run logs the copies that ONNX Runtime has
 * nodes for. Those that it makes without a node, as of a model's inputs, show only in the timeline. */
#include "core/frameworks/onnx/ops/pv-onnx-ops.h"
#include "core/frameworks/onnx/run/pv-onnx-writer.h"

void
pv_onnx_writer_turn_to (PvOnnxWriter *self, guint node)
{
  self->script->node = node;
  self->script->device = self->step->placement->devices[node];
}

void
pv_onnx_writer_give (PvOnnxWriter *self, guint node, guint port, guint value)
{
  guint tensor = self->typing->node_types[node].first_tensor + port;

  if (!self->step->step->is_fed[tensor])
    self->values[tensor] = value;
}

static guint
get_device (const PvOnnxWriter *self, guint value)
{
  return pv_script_get_value (self->script, value)->device;
}

static guint
add_constant (PvOnnxWriter *self, const PvNode *node, PvTensor *tensor)
{
  PvSlot type = { .dtype = tensor->dtype };
  PvStatement statement = {
    .kind = PV_STATEMENT_OP,
    .n_out = 1,
    .op = pv_graph_find_op (self->graph, PV_ONNX_INITIALISER_OP),
    .written = node,
    .restored = tensor,
  };

  return pv_script_add (self->script, statement, &type)->first_out;
}

/* Each device that reads a constant has it from the start. */
static guint
add_initialiser (PvOnnxWriter *self, guint index)
{
  const PvNode *node = self->graph->nodes[index];
  const PvValue *held = pv_node_get_attr_of_kind (node, PV_ONNX_VALUE_ATTR, PV_VALUE_TENSOR);
  PvTensor *tensor = held ? held->tensor : g_hash_table_lookup (self->weights, GUINT_TO_POINTER (index));

  return tensor ? add_constant (self, node, tensor) : PV_NONE;
}

static guint
make_arrive (PvOnnxWriter *self, PvEndpoint tensor, guint value, guint device)
{
  guint current_node = self->script->node;
  guint current_device = self->script->device;
  PvEndpoint sent = pv_optimised_get_source (self->step, tensor);

  self->script->node = tensor.node;
  self->script->device = device;
  value =
      value == PV_NONE ? add_initialiser (self, tensor.node) : pv_script_add_copy (self->script, value, sent);
  self->script->node = current_node;
  self->script->device = current_device;
  return value;
}

guint
pv_onnx_writer_bring (PvOnnxWriter *self, PvEndpoint tensor, guint device)
{
  guint id = pv_typing_get_tensor_id (self->typing, tensor);
  gpointer route = GSIZE_TO_POINTER ((gsize) id * PV_MAX_DEVICES + device);
  guint value = self->values[id];
  gpointer known;

  if (value != PV_NONE ? get_device (self, value) == device
                       : self->facts->nodes[tensor.node].kind != PV_ONNX_NODE_INITIALISER)
    return value;
  if (g_hash_table_lookup_extended (self->arrivals, route, NULL, &known))
    return GPOINTER_TO_UINT (known);

  value = make_arrive (self, tensor, value, device);
  if (value != PV_NONE)
    g_hash_table_insert (self->arrivals, route, GUINT_TO_POINTER (value));
  return value;
}

guint
pv_onnx_writer_move (PvOnnxWriter *self, guint value, guint device)
{
  PvEndpoint of_current_node = { .node = self->script->node, .port = 0 };

  return get_device (self, value) == device ? value : make_arrive (self, of_current_node, value, device);
}

gboolean
pv_onnx_writer_read (PvOnnxWriter *self, guint node, guint input, guint device, guint *value, GError **error)
{
  const PvEdge *edge = pv_graph_get_input (self->graph, node, input);
  const PvCopiedRead *copied = g_hash_table_lookup (self->copied_reads, edge);
  PvEndpoint tensor;

  *value = PV_NONE;
  if (!edge || pv_edge_is_control (edge))
    return TRUE;

  tensor = pv_edge_get_source (edge);
  *value = copied ? pv_onnx_writer_bring (self, tensor, copied->to)
                  : self->values[pv_typing_get_tensor_id (self->typing, tensor)];
  if (device != PV_NONE || *value == PV_NONE)
    *value = pv_onnx_writer_bring (self, tensor, device != PV_NONE ? device : self->script->device);

  return *value != PV_NONE
         || pv_node_fail (self->graph->nodes[node], error, PV_ERROR_UNSUPPORTED,
                          _ ("its input %u has no value when it runs"), input);
}

void
pv_onnx_writer_forget (PvOnnxWriter *self, guint position)
{
  GHashTableIter iter;
  gpointer value;

  g_hash_table_iter_init (&iter, self->arrivals);
  while (g_hash_table_iter_next (&iter, NULL, &value))
    if (pv_script_get_value (self->script, GPOINTER_TO_UINT (value))->maker >= position)
      g_hash_table_iter_remove (&iter);
}

/* A node with those @attrs, which errors name as they do the current one. */
static const PvNode *
make_helper (PvOnnxWriter *self, const PvAttr *attrs)
{
  const PvNode *owner = self->graph->nodes[self->script->node];
  PvNode helper = { .name = owner->name, .op = owner->op, .device = owner->device };

  while (attrs && attrs[helper.n_attrs].name)
    helper.n_attrs++;
  if (attrs)
    helper.attrs = pv_arena_memdup (self->script->arena, attrs, helper.n_attrs * sizeof *attrs);
  return pv_arena_memdup (self->script->arena, &helper, sizeof helper);
}

guint
pv_onnx_writer_add_scalar (PvOnnxWriter *self, PvDType dtype, double number)
{
  PvTensor *tensor = pv_arena_keep (self->script->arena, pv_tensor_new_scalar (dtype, number),
                                    (GDestroyNotify) pv_tensor_unref);

  return add_constant (self, make_helper (self, NULL), tensor);
}

guint
pv_onnx_writer_add_op (PvOnnxWriter *self, const char *op, const PvAttr *attrs, PvValueList in, PvDType dtype)
{
  PvSlot type = { .dtype = dtype };
  PvStatement statement = {
    .kind = PV_STATEMENT_OP,
    .in = in,
    .n_out = 1,
    .op = pv_graph_find_op (self->graph, op),
    .written = make_helper (self, attrs),
  };

  return pv_script_add (self->script, statement, &type)->first_out;
}
