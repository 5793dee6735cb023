/* Edits of a node's attributes. */
#include <string.h>

#include "core/document/pv-edit.h"
#include "core/graph/pv-tensor-parse.h"
#include "core/graph/pv-value-text.h"
#include "core/ops/pv-op.h"

static void
set_value (PvDraft *draft, PvNode *node, PvTensor *value)
{
  const PvOpSet *ops = draft->base->library.ops;

  pv_draft_set_attr (draft, node, ops->dtype_attr, (PvValue){ .kind = PV_VALUE_TYPE, .type = value->dtype });
  pv_draft_set_attr (draft, node, ops->value_attr, pv_value_from_tensor (value, draft->arena));
}

/* A constant's value follows its type, if every element can. */
static gboolean
convert_value (PvDraft *draft, PvNode *node, GError **error)
{
  const PvOpSet *ops = draft->base->library.ops;
  const PvValue *value = pv_node_get_attr_of_kind (node, ops->value_attr, PV_VALUE_TENSOR);
  PvDType dtype = pv_node_get_type (node, ops->dtype_attr);
  g_autoptr (PvTensor) converted = NULL;

  if (!value || value->tensor->dtype == dtype)
    return TRUE;
  converted = pv_tensor_convert (value->tensor, dtype, error);
  if (!converted)
    return FALSE;
  set_value (draft, node, converted);
  return TRUE;
}

/* A value of the kind that the attribute takes; NULL if that is not known. */
static const PvValue *
find_example (const PvGraph *graph, const PvNode *node, const char *attr)
{
  const PvValue *current = pv_op_def_get_attr (pv_graph_find_op_def (graph, node->op), node, attr);
  const PvOpAttr *known;

  if (current)
    return current;
  known = pv_op_find_attr (pv_graph_find_op (graph, node->op), attr);
  return known ? &known->value : NULL;
}

static gboolean
is_constant (const PvGraph *graph, const PvNode *node)
{
  const PvOpDef *def = pv_graph_find_op_def (graph, node->op);

  return def && (def->roles & PV_ROLE_CONSTANT);
}

static gboolean
set_attr_from_text (PvDraft *draft, PvNode *node, const char *attr, const char *text, GError **error)
{
  PvValue value;

  if (!pv_value_parse (text, find_example (draft->base, node, attr), draft->arena, &value, error))
    return FALSE;
  pv_draft_set_attr (draft, node, attr, value);
  if (value.kind == PV_VALUE_TENSOR && is_constant (draft->base, node))
    set_value (draft, node, value.tensor);
  return TRUE;
}

PvDocument *
pv_edit_set_attr (const PvDocument *self, const char *name, const char *attr, const char *text,
                  GError **error)
{
  g_autoptr (PvDraft) draft = pv_draft_new (self->graph);
  PvNode *node = pv_edit_touch (draft, name, error);

  if (!node)
    return NULL;

  if (!text)
    pv_draft_remove_attr (draft, node, attr);
  else if (!set_attr_from_text (draft, node, attr, text, error))
    return NULL;
  if (is_constant (draft->base, node) && !convert_value (draft, node, error))
    return NULL;

  pv_edit_follow_types (draft, name);
  return pv_edit_finish (self, draft, error);
}

PvDocument *
pv_edit_set_value (const PvDocument *self, const char *name, PvTensor *value, GError **error)
{
  g_autoptr (PvDraft) draft = pv_draft_new (self->graph);
  PvNode *node = pv_edit_touch (draft, name, error);

  if (!node)
    return NULL;
  set_value (draft, node, value);
  pv_edit_follow_types (draft, name);
  return pv_edit_finish (self, draft, error);
}

gboolean
pv_edit_can_colocate (const PvDocument *self, const GArray *scopes, const char *partner, GError **error)
{
  for (guint i = 0; i < scopes->len; i++)
    if (!pv_edit_check_node (self->graph, g_array_index (scopes, PvPin, i).scope, error))
      return FALSE;
  return !partner || pv_edit_check_node (self->graph, partner, error);
}

static PvValue
make_colocation (const char *partner, PvArena *arena)
{
  g_autofree char *label = g_strconcat (PV_COLOCATION_PREFIX, partner, NULL);
  PvValue item = pv_value_from_string (label, arena);
  const PvValue *items = pv_arena_memdup (arena, &item, sizeof item);

  return (PvValue){ .kind = PV_VALUE_LIST, .length = 1, .items = items };
}

PvDocument *
pv_edit_colocate (const PvDocument *self, const GArray *scopes, const char *partner, GError **error)
{
  g_autoptr (PvDraft) draft = pv_draft_new (self->graph);

  if (!pv_edit_can_colocate (self, scopes, partner, error))
    return NULL;

  for (guint i = 0; i < scopes->len; i++)
    {
      PvNode *node = pv_draft_touch (draft, g_array_index (scopes, PvPin, i).scope);

      if (!partner)
        pv_draft_remove_attr (draft, node, PV_COLOCATION_ATTR);
      else if (!g_str_equal (node->name, partner))
        pv_draft_set_attr (draft, node, PV_COLOCATION_ATTR, make_colocation (partner, draft->arena));
    }
  return pv_edit_finish (self, draft, error);
}
