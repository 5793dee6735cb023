#include "core/frameworks/onnx/tables/pv-onnx-nodes.h"

#include "core/frameworks/onnx/tables/pv-onnx-types.h"

PvOnnxNodeKind
pv_onnx_node_get_kind (const PvNode *node)
{
  static const char *const inputs[] = { PV_ONNX_INPUT_OP, PV_ONNX_BODY_INPUT_OP, PV_LOOP_INPUT_OP, NULL };
  static const char *const initialisers[] = { PV_ONNX_INITIALISER_OP, PV_ONNX_CONSTANT_OP, NULL };

  if (pv_node_get_attr (node, PV_ONNX_DOMAIN_ATTR))
    return PV_ONNX_NODE_OP;
  if (g_strv_contains (inputs, node->op))
    return PV_ONNX_NODE_INPUT;
  if (g_strv_contains (initialisers, node->op))
    return PV_ONNX_NODE_INITIALISER;
  return PV_ONNX_NODE_OP;
}

const char *
pv_onnx_node_get_own_name (const PvNode *node)
{
  return pv_node_get_string (node, PV_ONNX_OWN_NAME_ATTR, node->name);
}

guint
pv_onnx_node_count_own_inputs (const PvNode *node)
{
  gint64 count = pv_node_get_int (node, PV_ONNX_N_INPUTS_ATTR, node->n_data_inputs);

  return (guint) CLAMP (count, 0, node->n_data_inputs);
}

const char *
pv_onnx_node_get_declared_type (const PvNode *node, guint port)
{
  const PvValue *type = pv_onnx_node_get_item (node, PV_ONNX_TYPES_ATTR, port, PV_VALUE_STRING);

  return type ? type->s : PV_ONNX_UNKNOWN_TYPE;
}

gboolean
pv_onnx_node_gives_result (const PvNode *node, guint port)
{
  for (guint i = 0; i < pv_onnx_node_count_items (node, PV_ONNX_RESULTS_ATTR); i++)
    if (pv_onnx_node_get_int_at (node, PV_ONNX_RESULTS_ATTR, i, -1) == port)
      return TRUE;
  return FALSE;
}

const PvValue *
pv_onnx_node_get_item (const PvNode *node, const char *name, guint index, PvValueKind kind)
{
  const PvValue *list = pv_node_get_attr_of_kind (node, name, PV_VALUE_LIST);

  return list && index < list->length && list->items[index].kind == kind ? &list->items[index] : NULL;
}

gint64
pv_onnx_node_get_int_at (const PvNode *node, const char *name, guint index, gint64 fallback)
{
  const PvValue *item = pv_onnx_node_get_item (node, name, index, PV_VALUE_INT);

  return item ? item->i : fallback;
}

guint
pv_onnx_node_count_items (const PvNode *node, const char *name)
{
  const PvValue *list = pv_node_get_attr_of_kind (node, name, PV_VALUE_LIST);

  return list ? list->length : 0;
}
