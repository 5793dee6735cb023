#include "core/document/pv-edit.h"
#include "core/graph/pv-sort.h"
#include "core/ops/pv-shapes.h"

/* A file may claim any length for a list of inputs. */
#define MAX_INPUTS_COMPLETED 64

static PvDType
get_source_type (const PvDraft *draft, const PvInput *input)
{
  const PvNode *source;
  const PvOpDef *def;

  if (!input->node)
    return PV_DTYPE_UNKNOWN;
  source = pv_draft_get (draft, input->node);
  if (!source)
    return PV_DTYPE_UNKNOWN;
  def = pv_graph_find_op_def (draft->base, source->op);
  if (!def)
    return PV_DTYPE_UNKNOWN;
  return pv_op_def_get_output_type (def, source, (guint) input->port);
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
  pv_draft_set_attr (draft, node, attr,
                     (PvValue){ .kind = PV_VALUE_LIST, .length = list->length, .items = items });
}

/* Backwards, so that of the inputs which share an attribute the first has the last word. */
void
pv_edit_adopt_types (PvDraft *draft, PvNode *node)
{
  const PvOpDef *def = pv_graph_find_op_def (draft->base, node->op);

  if (!def)
    return;

  for (guint i = node->n_data_inputs; i-- > 0;)
    {
      PvValue type = { .kind = PV_VALUE_TYPE, .type = get_source_type (draft, &node->inputs[i]) };
      guint offset;
      const PvArg *arg;

      if (type.type == PV_DTYPE_UNKNOWN)
        continue;
      arg = pv_op_def_find_arg (def, node, FALSE, i, &offset);
      if (!arg)
        continue;

      if (arg->type_attr && pv_node_get_type (node, arg->type_attr) != type.type)
        pv_draft_set_attr (draft, node, arg->type_attr, type);
      if (arg->type_list_attr)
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
static gboolean
shares_length (const PvArg *a, const PvArg *b)
{
  return g_strcmp0 (a->count_attr, b->count_attr) == 0
         && g_strcmp0 (a->type_list_attr, b->type_list_attr) == 0;
}

/* Makes the list of types @attr @length long. It loses the item at @offset, and gains float32 at its end. */
static void
resize_type_list (PvDraft *draft, PvNode *node, const char *attr, guint offset, guint length)
{
  const PvValue *old = pv_node_get_attr_of_kind (node, attr, PV_VALUE_LIST);
  PvValue *items = pv_arena_new0 (draft->arena, PvValue, length);

  for (guint i = 0; i < length; i++)
    {
      guint from = i < offset ? i : i + 1;

      if (old && from < old->length)
        items[i] = old->items[from];
      else
        items[i] = (PvValue){ .kind = PV_VALUE_TYPE, .type = PV_DTYPE_FLOAT32 };
    }
  pv_draft_set_attr (draft, node, attr, (PvValue){ .kind = PV_VALUE_LIST, .length = length, .items = items });
}

/* Changes the length of the list @arg at @offset by one, and of every other list that has to be as long. */
static void
resize_list (PvDraft *draft, PvNode *node, const PvOpDef *def, const PvArg *arg, guint offset, gboolean grows)
{
  guint old_length = pv_op_def_count_slots (def, node, arg);
  guint length = grows ? old_length + 1 : old_length - 1;
  guint start = node->n_data_inputs;

  /* Backwards, so that the lists that are yet to change stay where they are. */
  for (guint i = def->prototype.n_inputs; i-- > 0;)
    {
      const PvArg *other = &def->prototype.inputs[i];

      start -= pv_op_def_count_slots (def, node, other);
      if (!shares_length (other, arg))
        continue;
      if (grows)
        pv_draft_insert_input (draft, node, start + offset, (PvInput){ 0 });
      else
        pv_draft_remove_input (draft, node, start + offset);
    }

  if (arg->count_attr)
    pv_draft_set_attr (draft, node, arg->count_attr, (PvValue){ .kind = PV_VALUE_INT, .i = length });
  else
    resize_type_list (draft, node, arg->type_list_attr, offset, length);
}

static gboolean
takes_input (const PvOpDef *def, const PvNode *node, guint input)
{
  guint offset;

  return pv_op_def_find_arg (def, node, FALSE, input, &offset) != NULL;
}

/* A file may give a node fewer inputs than its op takes. FALSE if it gives more, or the op is unknown. */
static gboolean
complete_inputs (PvDraft *draft, PvNode *node, const PvOpDef *def)
{
  if (!def)
    return FALSE;

  for (guint i = 0; i < MAX_INPUTS_COMPLETED && takes_input (def, node, node->n_data_inputs); i++)
    pv_draft_insert_input (draft, node, node->n_data_inputs, (PvInput){ 0 });
  if (takes_input (def, node, node->n_data_inputs))
    return FALSE;
  return node->n_data_inputs == 0 || takes_input (def, node, node->n_data_inputs - 1);
}

/* Adds a free input to the node's first list, and sets @input to it. FALSE if the op takes no list. */
static gboolean
grow_first_list (PvDraft *draft, PvNode *node, const PvOpDef *def, guint *input)
{
  guint end = 0;

  for (guint i = 0; i < def->prototype.n_inputs; i++)
    {
      const PvArg *arg = &def->prototype.inputs[i];
      guint length = pv_op_def_count_slots (def, node, arg);

      end += length;
      if (is_list (arg))
        {
          resize_list (draft, node, def, arg, length, TRUE);
          *input = end;
          return TRUE;
        }
    }
  return FALSE;
}

static gboolean
find_free_input (PvDraft *draft, PvNode *node, guint *input, GError **error)
{
  const PvOpDef *def = pv_graph_find_op_def (draft->base, node->op);
  gboolean is_regular = complete_inputs (draft, node, def);

  for (guint i = 0; i < node->n_data_inputs; i++)
    if (!node->inputs[i].node)
      {
        *input = i;
        return TRUE;
      }

  /* An unknown op may take any number. */
  if (!def)
    {
      *input = node->n_data_inputs;
      pv_draft_insert_input (draft, node, *input, (PvInput){ 0 });
      return TRUE;
    }
  if (is_regular && grow_first_list (draft, node, def, input))
    return TRUE;

  if (node->n_data_inputs == 0)
    return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' takes no inputs"), node->name);
  return pv_fail (error, PV_ERROR_USAGE, _ ("every input of '%s' is taken; drop on one to replace it"),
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
  PvDocument *document;
  PvNode *node;
  gboolean is_added;

  if (!pv_edit_touch (draft, source.node, error))
    return NULL;
  node = pv_edit_touch (draft, name, error);
  if (!node)
    return NULL;

  if (source.port == PV_CONTROL)
    is_added = add_control_input (draft, node, source, error);
  else
    is_added = add_data_input (draft, node, source, input, error);
  if (!is_added)
    return NULL;

  document = pv_edit_finish (self, draft, NULL);
  if (document)
    return document;

  /* Both ends exist, so only a cycle can fail. */
  if (g_str_equal (name, source.node))
    g_set_error (error, PV_ERROR, PV_ERROR_USAGE,
                 _ ("that would make a cycle: '%s' cannot wait for '%s' itself"), source.node, name);
  else
    g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("that would make a cycle: '%s' already depends on '%s'"),
                 source.node, name);
  return NULL;
}

PvDocument *
pv_edit_disconnect (const PvDocument *self, const char *name, guint input, GError **error)
{
  g_autoptr (PvDraft) draft = pv_draft_new (self->graph);
  PvNode *node = pv_edit_touch (draft, name, error);
  const PvOpDef *def;
  const PvArg *arg = NULL;
  guint offset = 0;

  if (!node)
    return NULL;
  g_return_val_if_fail (input < node->n_inputs, NULL);

  def = pv_graph_find_op_def (draft->base, node->op);
  if (input < node->n_data_inputs && complete_inputs (draft, node, def))
    arg = pv_op_def_find_arg (def, node, FALSE, input, &offset);

  /* An input that is free already goes away altogether, where the op allows that. */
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
