#include "core/document/pv-edit.h"
#include "core/graph/pv-sort.h"
#include "core/ops/pv-shapes.h"

static PvDType
get_source_type (const PvDraft *draft, const PvInput *input)
{
  const PvNode *source = input->node ? pv_draft_get (draft, input->node) : NULL;
  const PvOpDef *def = source ? pv_graph_find_op_def (draft->base, source->op) : NULL;

  return def ? pv_op_def_get_output_type (def, source, (guint) input->port) : PV_DTYPE_UNKNOWN;
}

static void
set_list_item (PvDraft *draft, PvNode *node, const char *attr, guint index, PvValue item)
{
  const PvValue *list = pv_node_get_attr_of_kind (node, attr, PV_VALUE_LIST);
  PvValue *items;

  if (!list || index >= list->length || list->items[index].type == item.type)
    return;
  items = pv_arena_memdup (draft->arena, list->items, list->length * sizeof *items);
  items[index] = item;
  pv_draft_set_attr (draft, node, attr, (PvValue){ PV_VALUE_LIST, list->length, .items = items });
}

/* Backwards, so that of the inputs which share an attribute the first has the last word. */
void
pv_edit_adopt_types (PvDraft *draft, PvNode *node)
{
  const PvOpDef *def = pv_graph_find_op_def (draft->base, node->op);

  for (guint i = node->n_data_inputs; def && i-- > 0;)
    {
      PvValue type = { PV_VALUE_TYPE, .type = get_source_type (draft, &node->inputs[i]) };
      guint offset;
      const PvArg *arg =
          type.type != PV_DTYPE_UNKNOWN ? pv_op_def_find_arg (def, node, FALSE, i, &offset) : NULL;

      if (arg && arg->type_attr && pv_node_get_type (node, arg->type_attr) != type.type)
        pv_draft_set_attr (draft, node, arg->type_attr, type);
      if (arg && arg->type_list_attr)
        set_list_item (draft, node, arg->type_list_attr, offset, type);
    }
}

/* Tries it on a copy, so that a node which stays as it is goes on being shared with earlier graphs. */
static void
follow_inputs (PvDraft *draft, const char *name)
{
  const PvNode *node = pv_draft_get (draft, name);
  PvNode copy = *node;

  pv_edit_adopt_types (draft, &copy);

  /* The shapes that the file recorded were those of the graph before the edit. */
  if (pv_node_get_attr (&copy, PV_DECLARED_SHAPES_ATTR))
    pv_draft_remove_attr (draft, &copy, PV_DECLARED_SHAPES_ATTR);
  if (copy.attrs != node->attrs)
    *pv_draft_touch (draft, name) = copy;
}

void
pv_edit_follow_types (PvDraft *draft, const char *name)
{
  g_autoptr (PvGraph) graph = pv_graph_sort (draft->base, NULL);
  g_autofree guint8 *is_affected = g_new0 (guint8, graph->n_nodes);

  is_affected[pv_graph_find (graph, name)] = TRUE;
  for (guint i = 0; i < graph->n_nodes; i++)
    {
      PvEdgeList out = pv_graph_get_out_edges (graph, i);

      if (!is_affected[i])
        continue;
      follow_inputs (draft, graph->nodes[i]->name);
      for (guint k = 0; k < out.n; k++)
        is_affected[out.items[k]->to] |= !pv_edge_is_control (out.items[k]);
    }
}

gboolean
pv_attr_follows_inputs (const PvGraph *graph, const PvNode *node, const char *attr)
{
  const PvOpDef *def = pv_graph_find_op_def (graph, node->op);

  for (guint i = 0; def && i < def->prototype.n_inputs; i++)
    {
      const PvArg *arg = &def->prototype.inputs[i];

      if (g_strcmp0 (arg->type_attr, attr) == 0 || g_strcmp0 (arg->type_list_attr, attr) == 0
          || g_strcmp0 (arg->count_attr, attr) == 0)
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_list (const PvArg *arg)
{
  return arg->count_attr || arg->type_list_attr;
}

/* Changes the length of the list @arg at @offset by one, along with every other list that has to be as long.
 */
static void
resize_list (PvDraft *draft, PvNode *node, const PvOpDef *def, const PvArg *arg, guint offset, gboolean grows)
{
  guint length = pv_op_def_count_slots (def, node, arg), end = node->n_data_inputs;
  const PvValue *types =
      arg->type_list_attr ? pv_node_get_attr_of_kind (node, arg->type_list_attr, PV_VALUE_LIST) : NULL;
  PvValue *items = pv_arena_new0 (draft->arena, PvValue, length + 1);

  for (const PvArg *other = def->prototype.inputs + def->prototype.n_inputs; other-- > def->prototype.inputs;)
    {
      end -= pv_op_def_count_slots (def, node, other);
      if (g_strcmp0 (other->count_attr, arg->count_attr) != 0
          || g_strcmp0 (other->type_list_attr, arg->type_list_attr) != 0)
        continue;
      if (grows)
        pv_draft_insert_input (draft, node, end + offset, (PvInput){ 0 });
      else
        pv_draft_remove_input (draft, node, end + offset);
    }

  length = grows ? length + 1 : length - 1;
  for (guint i = 0; i < length; i++)
    items[i] = types && i + (i >= offset) < types->length
                   ? types->items[i + (i >= offset)]
                   : (PvValue){ PV_VALUE_TYPE, .type = PV_DTYPE_FLOAT32 };
  if (arg->count_attr)
    pv_draft_set_attr (draft, node, arg->count_attr, (PvValue){ PV_VALUE_INT, .i = length });
  else
    pv_draft_set_attr (draft, node, arg->type_list_attr, (PvValue){ PV_VALUE_LIST, length, .items = items });
}

/* A file may give a node fewer inputs than its op takes. FALSE if it gives more, or the op is unknown. */
static gboolean
complete_inputs (PvDraft *draft, PvNode *node, const PvOpDef *def)
{
  guint offset;

  for (guint n_added = 0;
       def && n_added < 64 && pv_op_def_find_arg (def, node, FALSE, node->n_data_inputs, &offset); n_added++)
    pv_draft_insert_input (draft, node, node->n_data_inputs, (PvInput){ 0 });
  return def && !pv_op_def_find_arg (def, node, FALSE, node->n_data_inputs, &offset)
         && (node->n_data_inputs == 0
             || pv_op_def_find_arg (def, node, FALSE, node->n_data_inputs - 1, &offset));
}

static gboolean
find_free_input (PvDraft *draft, PvNode *node, guint *input, GError **error)
{
  const PvOpDef *def = pv_graph_find_op_def (draft->base, node->op);
  gboolean is_regular = def && complete_inputs (draft, node, def);

  for (*input = 0; *input < node->n_data_inputs; (*input)++)
    if (!node->inputs[*input].node)
      return TRUE;
  if (!def)
    pv_draft_insert_input (draft, node, *input, (PvInput){ 0 });

  for (guint i = 0, start = 0; is_regular && i < def->prototype.n_inputs; i++)
    {
      guint length = pv_op_def_count_slots (def, node, &def->prototype.inputs[i]);

      *input = start += length;
      if (is_list (&def->prototype.inputs[i]))
        {
          resize_list (draft, node, def, &def->prototype.inputs[i], length, TRUE);
          return TRUE;
        }
    }
  return !def
         || pv_fail (error, PV_ERROR_USAGE,
                     node->n_data_inputs ? _ ("every input of '%s' is taken; drop on one to replace it")
                                         : _ ("'%s' takes no inputs"),
                     node->name);
}

static gboolean
add_control_input (PvDraft *draft, PvNode *node, PvInput source, GError **error)
{
  for (guint i = node->n_data_inputs; i < node->n_inputs; i++)
    if (g_str_equal (node->inputs[i].node, source.node))
      return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' already waits for '%s'"), node->name, source.node);

  pv_draft_insert_input (draft, node, node->n_inputs, source);
  return TRUE;
}

static gboolean
add_data_input (PvDraft *draft, PvNode *node, PvInput source, guint input, GError **error)
{
  complete_inputs (draft, node, pv_graph_find_op_def (draft->base, node->op));
  if (input >= node->n_data_inputs && !find_free_input (draft, node, &input, error))
    return FALSE;

  pv_draft_set_input (draft, node, input, source);
  pv_edit_follow_types (draft, node->name);
  return TRUE;
}

PvDocument *
pv_edit_connect (const PvDocument *self, PvInput source, const char *name, guint input, GError **error)
{
  g_autoptr (PvDraft) draft = pv_draft_new (self->graph);
  PvNode *node = pv_edit_touch (draft, source.node, error) ? pv_edit_touch (draft, name, error) : NULL;
  PvDocument *document;

  if (!node
      || !(source.port == PV_CONTROL ? add_control_input (draft, node, source, error)
                                     : add_data_input (draft, node, source, input, error)))
    return NULL;

  /* Both ends exist, so only a cycle can fail. */
  document = pv_edit_finish (self, draft, NULL);
  if (!document)
    g_set_error (error, PV_ERROR, PV_ERROR_USAGE,
                 g_str_equal (name, source.node)
                     ? _ ("that would make a cycle: '%s' cannot wait for '%s' itself")
                     : _ ("that would make a cycle: '%s' already depends on '%s'"),
                 source.node, name);
  return document;
}

PvDocument *
pv_edit_disconnect (const PvDocument *self, const char *name, guint input, GError **error)
{
  g_autoptr (PvDraft) draft = pv_draft_new (self->graph);
  PvNode *node = pv_edit_touch (draft, name, error);
  const PvOpDef *def = node ? pv_graph_find_op_def (draft->base, node->op) : NULL;
  const PvArg *arg;
  guint offset;

  if (!node)
    return NULL;
  g_return_val_if_fail (input < node->n_inputs, NULL);

  /* An input that is free already goes away altogether, where the op allows that. */
  arg = input < node->n_data_inputs && complete_inputs (draft, node, def)
            ? pv_op_def_find_arg (def, node, FALSE, input, &offset)
            : NULL;
  if (input < node->n_data_inputs && node->inputs[input].node)
    pv_draft_set_input (draft, node, input, (PvInput){ 0 });
  else if (!arg)
    pv_draft_remove_input (draft, node, input);
  else if (is_list (arg) && pv_op_def_count_slots (def, node, arg) > 1)
    resize_list (draft, node, def, arg, offset, FALSE);

  if (arg)
    pv_edit_follow_types (draft, name);
  return pv_edit_finish (self, draft, error);
}
