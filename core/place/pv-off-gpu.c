#include "core/place/pv-off-gpu.h"

#include "core/base/pv-text.h"
#include "core/frameworks/tensorflow/place/pv-reason.h"

static const struct
{
  const char *title;
  const char *key;
} kinds[] = {
  [PV_OFF_GPU_NO_KERNEL_FOR_TYPE] = { N_ ("No kernel for this type"), "no_kernel_for_type" },
  [PV_OFF_GPU_DRAGGED] = { N_ ("Dragged along"), "dragged" },
  [PV_OFF_GPU_NO_KERNEL] = { N_ ("No kernel"), "no_kernel" },
  [PV_OFF_GPU_ASKED] = { N_ ("Asked for"), "asked" },
  [PV_OFF_GPU_OTHER] = { N_ ("Other"), "other" },
  [PV_OFF_GPU_HOST_MEMORY] = { N_ ("Works in host memory"), "host_memory" },
};

const char *
pv_off_gpu_kind_get_title (PvOffGpuKind kind)
{
  return _ (kinds[kind].title);
}

const char *
pv_off_gpu_kind_get_key (PvOffGpuKind kind)
{
  return kinds[kind].key;
}

/* PV_NONE if the machine has no GPU. */
static guint
find_gpu_type (const PvMachine *machine)
{
  for (guint i = 0; i < machine->n_types; i++)
    if (pv_device_type_is_gpu (machine->types[i]))
      return i;
  return PV_NONE;
}

static PvGpuSupport
get_own_support (const PvTyping *typing, guint node)
{
  PvKernelStatus status = typing->node_types[node].gpu.status;

  if (status == PV_KERNEL_FOUND)
    return PV_GPU_POSSIBLE;
  return status == PV_KERNEL_NONE ? PV_GPU_NO_KERNEL : PV_GPU_NO_KERNEL_FOR_TYPE;
}

guint8 *
pv_list_gpu_support (const PvPlacement *placement)
{
  guint n_nodes = placement->typing->graph->n_nodes;
  g_autofree guint8 *is_held_back = g_new0 (guint8, n_nodes + 1);
  guint8 *support = g_new0 (guint8, n_nodes + 1);

  for (guint node = 0; node < n_nodes; node++)
    {
      support[node] = (guint8) get_own_support (placement->typing,
                                                pv_graph_get_placed_node (placement->typing->graph, node));
      if (support[node] != PV_GPU_POSSIBLE || placement->causes[node].kind == PV_CAUSE_HOST_DATA)
        is_held_back[placement->groups[node]] = TRUE;
    }
  for (guint node = 0; node < n_nodes; node++)
    if (support[node] == PV_GPU_POSSIBLE && is_held_back[placement->groups[node]])
      support[node] = PV_GPU_HELD_BACK;
  return support;
}

/* It is @member that lacks the kernel. */
static char *
explain_kernel (const PvPlacement *placement, guint node, guint member, PvOffGpuKind *kind)
{
  const char *op = placement->typing->graph->nodes[member]->op;
  g_autofree char *gap = pv_reason_describe_gap (placement, member, find_gpu_type (placement->machine));

  if (member != node)
    {
      *kind = PV_OFF_GPU_DRAGGED;
      return g_strdup_printf (_ ("Tied to a node of op %s, which has %s"), op, gap);
    }
  *kind = get_own_support (placement->typing, node) == PV_GPU_NO_KERNEL ? PV_OFF_GPU_NO_KERNEL
                                                                        : PV_OFF_GPU_NO_KERNEL_FOR_TYPE;
  return g_strdup_printf (_ ("%s has %s"), op, gap);
}

static char *
explain_request (const PvPlacement *placement, guint node, PvOffGpuKind *kind)
{
  const PvCause *cause = &placement->causes[node];
  g_autofree char *request = pv_device_name_describe (&cause->request);
  const char *remark = cause->kind == PV_CAUSE_DEVICE_MISSING                ? _ (", which the machine lacks")
                       : pv_device_name_has (&cause->request, PV_FIELD_TYPE) ? ""
                                                                             : _ (", which has no GPU");

  *kind = cause->asker == node ? PV_OFF_GPU_ASKED : PV_OFF_GPU_DRAGGED;
  return g_strdup_printf (
      cause->asker == node ? _ ("Asks for %s%s") : _ ("Tied to a node that asks for %s%s"), request, remark);
}

static char *
explain_argument (const PvPlacement *placement, guint node, PvOffGpuKind *kind)
{
  guint argument = placement->causes[node].decider;
  const char *device = pv_placement_get_device (placement, node)->label;

  if (get_own_support (placement->typing, argument) != PV_GPU_POSSIBLE)
    return explain_kernel (placement, node, argument, kind);
  if (argument != node)
    {
      *kind = PV_OFF_GPU_DRAGGED;
      return g_strdup_printf (_ ("Tied to a variable or an argument on %s"), device);
    }
  switch (placement->invocation->arguments[argument].kind)
    {
    case PV_ARGUMENT_REQUESTED_TENSOR:
    case PV_ARGUMENT_REQUESTED_RESOURCE:
      *kind = PV_OFF_GPU_ASKED;
      return g_strdup_printf (_ ("Asks for %s"), device);
    case PV_ARGUMENT_HOST_TENSOR:
      return g_strdup (_ ("An argument of type int32 or string, which stays in host memory"));
    case PV_ARGUMENT_NONE:
    case PV_ARGUMENT_TENSOR:
    case PV_ARGUMENT_RESOURCE:
    case PV_ARGUMENT_HOST_RESOURCE:
      break;
    }
  return g_strdup (_ ("An argument that is on the CPU before the call"));
}

/* It names no node, so that many share it. */
static char *
explain (const PvPlacement *placement, guint node, PvOffGpuKind *kind)
{
  *kind = PV_OFF_GPU_OTHER;
  if (find_gpu_type (placement->machine) == PV_NONE)
    return g_strdup (_ ("The machine has no GPU"));

  if (placement->causes[node].kind == PV_CAUSE_COMPILED)
    {
      *kind = PV_OFF_GPU_DRAGGED;
      return g_strdup (_ ("Compiled by XLA into a call that is not on a GPU"));
    }
  if (placement->devices[node] != pv_placement_get_original (placement)->devices[node])
    {
      *kind = PV_OFF_GPU_DRAGGED;
      return g_strdup (_ ("Fused into an op that is not on a GPU"));
    }

  /* Whatever else keeps it from a GPU, this is what no change of request would mend. */
  if (get_own_support (placement->typing, node) != PV_GPU_POSSIBLE)
    return explain_kernel (placement, node, node, kind);

  switch (placement->causes[node].kind)
    {
    case PV_CAUSE_NO_KERNEL:
    case PV_CAUSE_NO_KERNEL_FOR_TYPE:
      if (placement->causes[node].decider == node)
        return g_strdup (_ ("Has no kernel for the device that it asks for"));
      return explain_kernel (placement, node, placement->causes[node].decider, kind);
    case PV_CAUSE_REQUESTED:
    case PV_CAUSE_DEVICE_MISSING:
      return explain_request (placement, node, kind);
    case PV_CAUSE_ARGUMENT:
      return explain_argument (placement, node, kind);
    case PV_CAUSE_HOST_DATA:
      return g_strdup (_ ("Takes a variant whose data cannot leave host memory"));
    case PV_CAUSE_KERNEL_PRIORITY:
      return g_strdup (_ ("Its CPU kernel is ranked above its GPU kernel"));
    case PV_CAUSE_FOLLOWS_INPUT:
      return g_strdup (_ ("Stays with its input"));
    case PV_CAUSE_FOLLOWS_CONSUMERS:
      return g_strdup (_ ("Joins its consumers"));
    case PV_CAUSE_REQUESTS_CLASH:
      return g_strdup (_ ("The requests in its group clash, and were dropped"));
    default:
      return g_strdup (_ ("Gets the machine's first device"));
    }
}

static void
free_group (gpointer data)
{
  g_autofree PvOffGpuGroup *group = data;

  g_free (group->why);
  g_array_unref (group->nodes);
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  const PvOffGpuGroup *x = *(const PvOffGpuGroup *const *) a, *y = *(const PvOffGpuGroup *const *) b;

  if (x->in_step != y->in_step)
    return y->in_step - x->in_step;
  return x->kind != y->kind ? (int) x->kind - (int) y->kind : (int) y->nodes->len - (int) x->nodes->len;
}

/* Flags, by node, for the ends in host memory of the copies within a GPU. A shape is worked out on the host
 * by design, so a node whose tensors cause no copy is not worth a word. */
static guint8 *
dup_host_workers (const PvGraph *graph, const PvCopies *copies)
{
  guint8 *works_on_host = g_new0 (guint8, graph->n_nodes + 1);

  for (guint i = 0; i < graph->n_edges; i++)
    if (copies->within_by_edge[i] != PV_NONE)
      {
        gboolean to_host = pv_copies_get (copies->within, copies->within_by_edge[i])->to_host;

        works_on_host[to_host ? graph->edges[i].to : graph->edges[i].from] = TRUE;
      }
  return works_on_host;
}

/* NULL for a node that is on a GPU in every sense, or that has no device. */
static char *
explain_if_off_gpu (const PvPlacement *placement, guint node, gboolean works_on_host, PvOffGpuKind *kind)
{
  const PvDevice *device = pv_placement_get_device (placement, node);
  const PvGraph *graph = placement->typing->graph;

  if (!device || pv_graph_is_helper (graph, node))
    return NULL;
  if (!pv_device_type_is_gpu (placement->machine->types[device->type]))
    return explain (placement, node, kind);
  if (!works_on_host)
    return NULL;

  *kind = PV_OFF_GPU_HOST_MEMORY;
  return g_strdup_printf (_ ("%s works in host memory here, so a tensor crosses the bus to or from it"),
                          pv_graph_get_shown_op (graph, node));
}

GPtrArray *
pv_list_off_gpu (const PvPlacement *placement, const PvStep *step, const PvCopies *copies)
{
  g_autofree guint8 *works_on_host = dup_host_workers (placement->typing->graph, copies);
  g_autoptr (GHashTable) inside = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) outside = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *groups = g_ptr_array_new_with_free_func (free_group);

  for (guint node = 0; node < placement->typing->graph->n_nodes; node++)
    {
      GHashTable *by_why = step->runs[node] ? inside : outside;
      PvOffGpuKind kind;
      g_autofree char *why = explain_if_off_gpu (placement, node, works_on_host[node], &kind);
      PvOffGpuGroup *group = why ? g_hash_table_lookup (by_why, why) : NULL;

      if (why && !group)
        {
          group = g_new (PvOffGpuGroup, 1);
          *group = (PvOffGpuGroup){ kind, step->runs[node], g_steal_pointer (&why),
                                    g_array_new (FALSE, FALSE, sizeof (guint)) };
          g_ptr_array_add (groups, group);
          g_hash_table_insert (by_why, group->why, group);
        }
      if (group)
        g_array_append_val (group->nodes, node);
    }
  g_ptr_array_sort (groups, compare_groups);
  return groups;
}

char *
pv_off_gpu_group_dup_names (const PvOffGpuGroup *self, const PvGraph *graph, guint most)
{
  g_autoptr (GPtrArray) names = g_ptr_array_sized_new (self->nodes->len);

  for (guint i = 0; i < self->nodes->len; i++)
    g_ptr_array_add (names, (gpointer) graph->nodes[g_array_index (self->nodes, guint, i)]->name);
  return pv_text_list (names, most);
}
