#include "core/ops/pv-op-def.h"

#include <stdlib.h>
#include <string.h>

/* The kernels of this type serve every type of device that has none of its own. */
#define DEFAULT_TYPE "DEFAULT"

/* The last attribute looked up: an op's kernels nearly all ask for the same one. */
typedef struct
{
  const PvOpDef *def;
  const PvNode *node;
  const char *attr;
  const PvValue *value;
} Query;

static int
compare_name (const void *name, const void *def)
{
  return strcmp (name, ((const PvOpDef *) def)->name);
}

const PvOpDef *
pv_catalogue_find (const PvCatalogue *self, const char *op)
{
  return bsearch (op, self->defs, self->n_defs, sizeof (PvOpDef), compare_name);
}

gboolean
pv_catalogue_knows_type (const PvCatalogue *self, const char *device_type)
{
  for (const PvOpDef *def = self->defs; def < self->defs + self->n_defs; def++)
    for (guint i = 0; i < def->n_kernel_sets; i++)
      if (g_str_equal (def->kernel_sets[i].device_type, device_type))
        return TRUE;
  return FALSE;
}

const PvValue *
pv_op_def_get_attr (const PvOpDef *self, const PvNode *node, const char *name)
{
  const PvValue *value = pv_node_get_attr (node, name);

  if (value || !self)
    return value;
  for (guint i = 0; i < self->n_defaults; i++)
    if (g_str_equal (self->defaults[i].name, name))
      return &self->defaults[i].value;
  return NULL;
}

static gboolean
is_same_scalar (const PvValue *a, const PvValue *b)
{
  if (a->kind != b->kind)
    return FALSE;
  if (a->kind == PV_VALUE_STRING)
    return g_str_equal (a->s, b->s);
  return a->kind == PV_VALUE_BOOL ? a->b == b->b : a->i == b->i;
}

static gboolean
allows (const PvConstraint *constraint, const PvValue *value)
{
  if (value->kind == PV_VALUE_TYPE)
    return (guint) value->type < PV_N_DTYPES && (constraint->dtypes >> value->type & 1);
  if (value->kind == PV_VALUE_LIST)
    {
      for (guint i = 0; i < value->length; i++)
        if (!allows (constraint, &value->items[i]))
          return FALSE;
      return TRUE;
    }
  for (guint i = 0; i < constraint->n_others; i++)
    if (is_same_scalar (&constraint->others[i], value))
      return TRUE;
  return FALSE;
}

/* Returns how many of the constraints hold before the first that does not. */
static guint
count_satisfied (const PvKernel *kernel, Query *query)
{
  for (guint i = 0; i < kernel->n_constraints; i++)
    {
      const PvConstraint *constraint = &kernel->constraints[i];

      if (query->attr != constraint->attr)
        {
          query->attr = constraint->attr;
          query->value = pv_op_def_get_attr (query->def, query->node, constraint->attr);
        }
      if (!query->value || !allows (constraint, query->value))
        return i;
    }
  return kernel->n_constraints;
}

static void
search_set (const PvKernelSet *set, Query *query, PvKernelMatch *match)
{
  const char *label = pv_node_get_string (query->node, "_kernel", "");
  guint closest = 0;

  for (guint i = 0; i < set->n_kernels && match->status != PV_KERNEL_ATTR_MISSING; i++)
    {
      const PvKernel *kernel = &set->kernels[i];
      guint n_satisfied;

      if ((kernel->label[0] || label[0]) && !g_str_equal (kernel->label, label))
        continue;

      n_satisfied = count_satisfied (kernel, query);
      if (n_satisfied == kernel->n_constraints)
        {
          if (!match->kernel || kernel->priority > match->kernel->priority)
            *match = (PvKernelMatch){ .status = PV_KERNEL_FOUND, .kernel = kernel };
        }
      else if (!query->value)
        *match = (PvKernelMatch){ .status = PV_KERNEL_ATTR_MISSING, .attr = query->attr };
      else if (!match->kernel && n_satisfied >= closest)
        {
          closest = n_satisfied;
          *match = (PvKernelMatch){ .status = PV_KERNEL_MISMATCH, .attr = query->attr };
        }
    }
}

PvKernelMatch
pv_op_def_find_kernel (const PvOpDef *self, const PvNode *node, const char *device_type)
{
  const char *const types[] = { device_type, DEFAULT_TYPE };
  PvKernelMatch match = { .status = PV_KERNEL_NONE };
  Query query = { .def = self, .node = node };

  for (guint t = 0; t < G_N_ELEMENTS (types) && match.status <= PV_KERNEL_MISMATCH; t++)
    for (guint i = 0; i < self->n_kernel_sets; i++)
      if (g_str_equal (self->kernel_sets[i].device_type, types[t]))
        search_set (&self->kernel_sets[i], &query, &match);
  return match;
}

/* The attribute that gives the types of an argument, or else the @other one; NULL if there is none. */
static const PvValue *
get_type_list_or (const PvOpDef *self, const PvNode *node, const PvArg *arg, const char *other)
{
  const char *attr = arg->type_list_attr ? arg->type_list_attr : other;

  return attr ? pv_op_def_get_attr (self, node, attr) : NULL;
}

guint
pv_op_def_count_slots (const PvOpDef *self, const PvNode *node, const PvArg *arg)
{
  const PvValue *value = get_type_list_or (self, node, arg, arg->count_attr);

  if (value && value->kind == PV_VALUE_LIST)
    return value->length;
  if (value && value->kind == PV_VALUE_INT)
    return (guint) CLAMP (value->i, 0, G_MAXINT32);
  return 1;
}

const PvArg *
pv_op_def_find_arg (const PvOpDef *self, const PvNode *node, gboolean is_output, guint port, guint *offset)
{
  const PvArg *args = is_output ? self->prototype.outputs : self->prototype.inputs;
  guint n_args = is_output ? self->prototype.n_outputs : self->prototype.n_inputs;

  *offset = port;
  for (guint i = 0; i < n_args; i++)
    {
      guint n_slots = pv_op_def_count_slots (self, node, &args[i]);

      if (*offset < n_slots)
        return &args[i];
      *offset -= n_slots;
    }
  return NULL;
}

PvDType
pv_op_def_get_output_type (const PvOpDef *self, const PvNode *node, guint port)
{
  guint offset;
  const PvArg *arg = pv_op_def_find_arg (self, node, TRUE, port, &offset);
  const PvValue *value;

  if (!arg)
    return PV_DTYPE_UNKNOWN;

  value = get_type_list_or (self, node, arg, arg->type_attr);
  if (value && value->kind == PV_VALUE_LIST && offset < value->length)
    value = &value->items[offset];
  if (value && value->kind == PV_VALUE_TYPE)
    return value->type;
  return arg->dtype;
}

gboolean
pv_kernel_set_serves (const PvKernelSet *self, const char *device_type)
{
  return g_str_equal (self->device_type, device_type) || g_str_equal (self->device_type, DEFAULT_TYPE);
}

gboolean
pv_op_def_has_kernels (const PvOpDef *self, const char *device_type)
{
  for (const PvKernelSet *set = self->kernel_sets; set < self->kernel_sets + self->n_kernel_sets; set++)
    {
      if (!pv_kernel_set_serves (set, device_type))
        continue;
      for (guint i = 0; i < set->n_kernels; i++)
        if (set->kernels[i].label[0] == '\0')
          return TRUE;
    }
  return FALSE;
}
