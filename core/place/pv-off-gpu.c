#include "core/place/pv-off-gpu.h"

#include "core/base/pv-text.h"

static const struct
{
  const char *title;
  const char *key;
} kinds[] = {
  [PV_OFF_GPU_NO_KERNEL_FOR_TYPE] = { .title = N_ ("No kernel for this type"), .key = "no_kernel_for_type" },
  [PV_OFF_GPU_DRAGGED] = { .title = N_ ("Dragged along"), .key = "dragged" },
  [PV_OFF_GPU_REFUSED] = { .title = N_ ("Refused attribute"), .key = "attribute" },
  [PV_OFF_GPU_NO_KERNEL] = { .title = N_ ("No kernel"), .key = "no_kernel" },
  [PV_OFF_GPU_ASKED] = { .title = N_ ("Asked for"), .key = "asked" },
  [PV_OFF_GPU_OTHER] = { .title = N_ ("Other"), .key = "other" },
  [PV_OFF_GPU_SHAPE_ARITHMETIC] = { .title = N_ ("Shape arithmetic, harmless"), .key = "shape_arithmetic" },
  [PV_OFF_GPU_FOLDED] = { .title = N_ ("Folded, harmless"), .key = "folded" },
  [PV_OFF_GPU_HOST_MEMORY] = { .title = N_ ("Works in host memory"), .key = "host_memory" },
};

const char *
pv_off_gpu_kind_get_title (PvOffGpuKind kind)
{
  g_return_val_if_fail (kind < G_N_ELEMENTS (kinds), NULL);

  return _ (kinds[kind].title);
}

const char *
pv_off_gpu_kind_get_key (PvOffGpuKind kind)
{
  g_return_val_if_fail (kind < G_N_ELEMENTS (kinds), NULL);

  return kinds[kind].key;
}

PvGpuSupport
pv_get_own_gpu_support (const PvTyping *typing, guint node)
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
      support[node] = (guint8) pv_get_own_gpu_support (
          placement->typing, pv_graph_get_placed_node (placement->typing->graph, node));
      if (support[node] != PV_GPU_POSSIBLE || placement->explainer->is_bound_to_host (placement, node))
        is_held_back[placement->groups[node]] = TRUE;
    }
  for (guint node = 0; node < n_nodes; node++)
    if (support[node] == PV_GPU_POSSIBLE && is_held_back[placement->groups[node]])
      support[node] = PV_GPU_HELD_BACK;
  return support;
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
  const PvOffGpuGroup *x = *(const PvOffGpuGroup *const *) a;
  const PvOffGpuGroup *y = *(const PvOffGpuGroup *const *) b;

  if (x->in_step != y->in_step)
    return PV_COMPARE (y->in_step, x->in_step);
  if (x->kind != y->kind)
    return PV_COMPARE (x->kind, y->kind);
  return PV_COMPARE (y->nodes->len, x->nodes->len);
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

  if (!device || !pv_typing_is_listed (placement->typing, node))
    return NULL;
  if (!pv_device_type_is_gpu (placement->machine->types[device->type]))
    return placement->explainer->dup_why_off_gpu (placement, node, kind);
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
      PvOffGpuGroup *group;

      if (!why)
        continue;

      group = g_hash_table_lookup (by_why, why);
      if (!group)
        {
          group = g_new (PvOffGpuGroup, 1);
          *group = (PvOffGpuGroup){
            .kind = kind,
            .in_step = step->runs[node],
            .why = g_steal_pointer (&why),
            .nodes = g_array_new (FALSE, FALSE, sizeof (guint)),
          };
          g_ptr_array_add (groups, group);
          g_hash_table_insert (by_why, group->why, group);
        }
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

guint
pv_count_off_gpu (const PvPlacement *placement, const PvStep *step)
{
  const PvMachine *machine = placement->machine;
  g_autofree guint *counts = g_new0 (guint, machine->n_devices);
  guint n_off_gpu = 0;

  for (guint node = 0; node < placement->typing->graph->n_nodes; node++)
    if (step->runs[node] && placement->devices[node] != PV_NONE
        && pv_typing_is_listed (placement->typing, node))
      counts[placement->devices[node]]++;
  for (guint device = 0; device < machine->n_devices; device++)
    if (!pv_device_is_gpu (&machine->devices[device]))
      n_off_gpu += counts[device];
  return n_off_gpu;
}
