/* The attributes and inputs that a node gets where nobody has said. */
#include "core/base/pv-text.h"
#include "core/document/pv-edit.h"
#include "core/graph/pv-sort.h"
#include "core/graph/pv-tensor-parse.h"
#include "core/graph/pv-value-text.h"
#include "core/ops/pv-op.h"

#define FIRST_VALUE "[[1, 2], [3, 4]]"
#define FIRST_COUNT 2

/* float32 if a kernel takes it, and else the first type that one does. */
static PvDType
choose_type (const PvOpDef *def, const char *attr)
{
  guint64 allowed = 0;

  for (const PvKernelSet *set = def->kernel_sets; set < def->kernel_sets + def->n_kernel_sets; set++)
    for (const PvKernel *kernel = set->kernels; kernel < set->kernels + set->n_kernels; kernel++)
      for (guint i = 0; i < kernel->n_constraints; i++)
        if (g_str_equal (kernel->constraints[i].attr, attr))
          allowed |= kernel->constraints[i].dtypes;

  if (allowed == 0 || (allowed & PV_DTYPE_BIT (PV_DTYPE_FLOAT32)))
    return PV_DTYPE_FLOAT32;
  return (PvDType) __builtin_ctzll (allowed);
}

/* Does nothing if @attr is NULL, or the node has it. The op's own default goes before @value. */
static void
give_attr (PvDraft *draft, PvNode *node, const PvOpDef *def, const char *attr, PvValue value)
{
  const PvValue *by_default;

  if (!attr || pv_node_get_attr (node, attr))
    return;
  by_default = pv_op_def_get_attr (def, node, attr);
  pv_draft_set_attr (draft, node, attr, by_default ? *by_default : value);
}

static void
give_type_attr (PvDraft *draft, PvNode *node, const PvOpDef *def, const char *attr)
{
  give_attr (draft, node, def, attr, (PvValue){ .kind = PV_VALUE_TYPE, .type = choose_type (def, attr) });
}

static void
give_arg_attrs (PvDraft *draft, PvNode *node, const PvOpDef *def, const PvArg *args, guint n_args)
{
  static const PvValue one_float = { .kind = PV_VALUE_TYPE, .type = PV_DTYPE_FLOAT32 };

  for (const PvArg *arg = args; arg < args + n_args; arg++)
    {
      if (arg->type_attr)
        give_type_attr (draft, node, def, arg->type_attr);
      give_attr (draft, node, def, arg->count_attr, (PvValue){ .kind = PV_VALUE_INT, .i = FIRST_COUNT });
      give_attr (draft, node, def, arg->type_list_attr,
                 (PvValue){ .kind = PV_VALUE_LIST, .length = 1, .items = &one_float });
    }
}

/* Some kernels depend on a type that no input or output has, such as that of a variable behind its handle. */
static void
give_kernel_attrs (PvDraft *draft, PvNode *node, const PvOpDef *def)
{
  for (const PvKernelSet *set = def->kernel_sets; set < def->kernel_sets + def->n_kernel_sets; set++)
    for (guint i = 0; i < set->kernels[0].n_constraints; i++)
      {
        const PvConstraint *constraint = &set->kernels[0].constraints[i];

        if (constraint->dtypes)
          give_type_attr (draft, node, def, constraint->attr);
        else
          give_attr (draft, node, def, constraint->attr, constraint->others[0]);
      }
}

/* A list of inputs is as long as it takes to use up the edges. */
static void
size_lists (PvDraft *draft, PvNode *node, const PvOpDef *def)
{
  guint length = node->n_data_inputs + 1 - MIN (def->prototype.n_inputs, node->n_data_inputs);
  PvValue *types = pv_arena_new0 (draft->arena, PvValue, length);

  for (guint i = 0; i < length; i++)
    types[i] = (PvValue){ .kind = PV_VALUE_TYPE, .type = PV_DTYPE_FLOAT32 };
  for (const PvArg *arg = def->prototype.inputs; arg < def->prototype.inputs + def->prototype.n_inputs; arg++)
    {
      give_attr (draft, node, def, arg->count_attr, (PvValue){ .kind = PV_VALUE_INT, .i = length });
      give_attr (draft, node, def, arg->type_list_attr,
                 (PvValue){ .kind = PV_VALUE_LIST, .length = length, .items = types });
    }
}

static void
assume_types (PvDraft *draft, PvNode *node, const PvOpDef *def)
{
  size_lists (draft, node, def);
  give_arg_attrs (draft, node, def, def->prototype.inputs, def->prototype.n_inputs);
  give_arg_attrs (draft, node, def, def->prototype.outputs, def->prototype.n_outputs);
  give_kernel_attrs (draft, node, def);
  if (def->roles & PV_ROLE_CONSTANT)
    give_attr (draft, node, def, draft->base->library.ops->value_attr,
               (PvValue){ .kind = PV_VALUE_OPAQUE, .s = "" });
  pv_edit_adopt_types (draft, node);
}

PvGraph *
pv_edit_assume_types (PvGraph *graph, GPtrArray *notes, GError **error)
{
  g_autoptr (PvGraph) sorted = pv_graph_sort (graph, error);
  g_autoptr (PvDraft) draft = pv_draft_new (graph);
  guint n_assumed = 0;

  if (!sorted)
    return NULL;

  for (guint i = 0; i < sorted->n_nodes; i++)
    {
      const PvOpDef *def;
      PvNode *node;

      if (sorted->nodes[i]->n_attrs > 0)
        continue;
      def = pv_graph_find_op_def (draft->base, sorted->nodes[i]->op);
      if (!def)
        continue;

      node = pv_draft_touch (draft, sorted->nodes[i]->name);
      assume_types (draft, node, def);
      if (node->n_attrs > 0)
        n_assumed++;
    }
  if (n_assumed > 0)
    g_ptr_array_add (
        notes,
        g_strdup_printf (
            ngettext (
                "%u node has no attributes; its type is taken to be that of its input, or float32.",
                "%u nodes have no attributes; their types are taken to be those of their inputs, or float32.",
                n_assumed),
            n_assumed));
  return pv_draft_finish (draft, error);
}

void
pv_edit_equip (PvDraft *draft, PvNode *node, const PvOpDef *def)
{
  const PvOp *op = pv_graph_find_op (draft->base, def->name);
  guint offset;

  give_arg_attrs (draft, node, def, def->prototype.inputs, def->prototype.n_inputs);
  give_arg_attrs (draft, node, def, def->prototype.outputs, def->prototype.n_outputs);
  for (const PvOpAttr *attr = op ? op->attrs : NULL; attr && attr->name; attr++)
    give_attr (draft, node, def, attr->name, attr->value);
  give_kernel_attrs (draft, node, def);

  if (def->roles & PV_ROLE_CONSTANT)
    {
      g_autoptr (PvTensor) value = pv_tensor_parse (FIRST_VALUE, PV_DTYPE_FLOAT32, NULL);

      give_attr (draft, node, def, draft->base->library.ops->value_attr,
                 pv_value_from_tensor (value, draft->arena));
    }
  while (pv_op_def_find_arg (def, node, FALSE, node->n_inputs, &offset))
    pv_draft_insert_input (draft, node, node->n_inputs, (PvInput){ 0 });
}
