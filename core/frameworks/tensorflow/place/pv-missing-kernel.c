#include "core/frameworks/tensorflow/place/pv-missing-kernel.h"

#include "core/base/pv-error.h"

/* What is missing from the kernels of a node's op. */
typedef struct
{
  const char *op;
  const char *device_type;
  const char *attr; /* whose value no kernel takes; NULL if no attribute is to blame */
  char *dtype;      /* that value, as "uint8" or "Tidx = uint8"; NULL unless it is a type */
} Gap;

static void
clear_gap (Gap *gap)
{
  g_free (gap->dtype);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Gap, clear_gap)

static char *
describe_dtype (const char *attr, PvDType dtype)
{
  if (g_str_equal (attr, "T") || g_str_equal (attr, "dtype"))
    return g_strdup (pv_dtype_get_name (dtype));
  return g_strdup_printf ("%s = %s", attr, pv_dtype_get_name (dtype));
}

static Gap
find_gap (const PvPlacement *placement, guint node, guint type)
{
  PvKernelMatch match = pv_placement_find_kernel (placement, node, type);
  const PvValue *value = match.attr ? pv_typing_get_attr (placement->typing, node, match.attr) : NULL;
  Gap gap = { .op = placement->typing->graph->nodes[node]->op,
              .device_type = placement->machine->types[type] };

  if (!value)
    return gap;

  gap.attr = match.attr;
  if (value->kind == PV_VALUE_TYPE)
    gap.dtype = describe_dtype (match.attr, value->type);
  return gap;
}

static char *
describe_item (const Gap *gap)
{
  if (gap->dtype)
    /* Translators: an item in a list of what an op has: "no GPU kernel for uint8". */
    return g_strdup_printf (_ ("no %s kernel for %s"), gap->device_type, gap->dtype);
  if (gap->attr)
    /* Translators: an item in a list of what an op has. The last %s is an attribute. */
    return g_strdup_printf (_ ("no %s kernel for its value of %s"), gap->device_type, gap->attr);
  return g_strdup_printf (_ ("no %s kernel"), gap->device_type);
}

static char *
describe_own (const Gap *gap)
{
  if (gap->dtype)
    /* Translators: "Cast has no GPU kernel for uint8". */
    return g_strdup_printf (_ ("%s has no %s kernel for %s"), gap->op, gap->device_type, gap->dtype);
  if (gap->attr)
    /* Translators: an op, a device type such as GPU, and an attribute. */
    return g_strdup_printf (_ ("%s has no %s kernel for its value of %s"), gap->op, gap->device_type,
                            gap->attr);
  return g_strdup_printf (_ ("%s has no %s kernel"), gap->op, gap->device_type);
}

static char *
describe_tied (const Gap *gap)
{
  if (gap->dtype)
    /* Translators: an op, a device type such as GPU, and a data type. */
    return g_strdup_printf (_ ("Tied to a node of op %s, which has no %s kernel for %s"), gap->op,
                            gap->device_type, gap->dtype);
  if (gap->attr)
    /* Translators: an op, a device type such as GPU, and an attribute. */
    return g_strdup_printf (_ ("Tied to a node of op %s, which has no %s kernel for its value of %s"),
                            gap->op, gap->device_type, gap->attr);
  return g_strdup_printf (_ ("Tied to a node of op %s, which has no %s kernel"), gap->op, gap->device_type);
}

static char *
describe_member (const Gap *gap, const char *name)
{
  if (gap->dtype)
    /* Translators: an op, the name of a node, a device type such as GPU, and a data type. */
    return g_strdup_printf (_ ("the %s '%s' in its group has no %s kernel for %s"), gap->op, name,
                            gap->device_type, gap->dtype);
  if (gap->attr)
    /* Translators: an op, the name of a node, a device type such as GPU, and an attribute. */
    return g_strdup_printf (_ ("the %s '%s' in its group has no %s kernel for its value of %s"), gap->op,
                            name, gap->device_type, gap->attr);
  return g_strdup_printf (_ ("the %s '%s' in its group has no %s kernel"), gap->op, name, gap->device_type);
}

char *
pv_missing_kernel_dup_item (const PvPlacement *placement, guint node, guint type)
{
  g_return_val_if_fail (node < placement->typing->graph->n_nodes, NULL);

  g_auto (Gap) gap = find_gap (placement, node, type);

  return describe_item (&gap);
}

char *
pv_missing_kernel_dup_label (const PvPlacement *placement, guint node, guint member, guint type)
{
  g_return_val_if_fail (member < placement->typing->graph->n_nodes, NULL);

  g_auto (Gap) gap = find_gap (placement, member, type);

  return member == node ? describe_own (&gap) : describe_tied (&gap);
}

static gboolean
has_only_cpu_kernel (const PvPlacement *placement, guint node, guint type)
{
  const PvNodeTypes *types = &placement->typing->node_types[node];

  return pv_placement_find_kernel (placement, node, type).status == PV_KERNEL_NONE
         && types->cpu.status == PV_KERNEL_FOUND && types->gpu.status == PV_KERNEL_NONE;
}

char *
pv_missing_kernel_dup_clause (const PvPlacement *placement, guint node, guint member, guint type)
{
  g_return_val_if_fail (member < placement->typing->graph->n_nodes, NULL);

  g_auto (Gap) gap = find_gap (placement, member, type);
  const char *name = pv_graph_get_shown_name (placement->typing->graph, member);

  if (!has_only_cpu_kernel (placement, member, type))
    return member == node ? describe_own (&gap) : describe_member (&gap, name);
  if (member == node)
    return g_strdup_printf (_ ("%s has only a CPU kernel"), gap.op);

  /* Translators: an op, and the name of a node. */
  return g_strdup_printf (_ ("the %s '%s' in its group has only a CPU kernel"), gap.op, name);
}
