#include "core/advice/pv-chain.h"

#include "core/layers/pv-layer-runs.h"

static guint
find_home (const PvPinSpace *space, guint node)
{
  const PvMachine *machine = space->study->machine;
  guint unpinned = space->outcomes[PV_NO_LABEL][node];

  for (guint i = 0; unpinned == PV_BARRED && i < machine->n_devices; i++)
    if (space->allowed[node] & PV_DEVICE_BIT (machine->preferred[i]))
      return machine->preferred[i];
  return unpinned;
}

/* The caller can as well hand an input to the device of the first layer that reads it. */
static guint
find_link_of_input (const PvChain *self, guint node)
{
  const PvGraph *graph = self->space->study->graph;
  PvEdgeList out = pv_graph_get_out_edges (graph, node);
  guint first = PV_NONE;

  for (guint i = 0; i < out.n; i++)
    if (!pv_edge_is_control (out.items[i]))
      first = MIN (first, pv_layer_map_get_link_of (self->layers, out.items[i]->to));
  return first;
}

/* A group of nodes that have to share a device goes with its leader, or else with any member that has a
 * layer. */
static void
link_nodes (PvChain *self)
{
  const PvStudy *study = self->space->study;
  const guint *groups = study->placement->groups;
  g_autofree guint *by_group = g_new (guint, study->graph->n_nodes + 1);

  for (guint group = 0; group < study->graph->n_nodes; group++)
    by_group[group] = PV_NONE;
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      guint link = pv_layer_map_get_link_of (self->layers, node);
      gboolean leads = self->space->leaders[groups[node]] == node;

      if (link == PV_NONE && pv_typing_is_input (study->typing, node))
        link = find_link_of_input (self, node);
      if (link != PV_NONE && (leads || by_group[groups[node]] == PV_NONE))
        by_group[groups[node]] = link;
    }
  for (guint node = 0; node < study->graph->n_nodes; node++)
    self->links[node] = by_group[groups[node]];
}

PvChain *
pv_chain_new (const PvPinSpace *space, PvWorkload *workload)
{
  const PvStudy *study = space->study;
  const PvLayerMap *layers = pv_study_get_layers (study);
  PvChain *self = g_new (PvChain, 1);

  *self = (PvChain){
    .space = space,
    .layers = layers,
    .workload = pv_workload_ref (workload),
    .n_links = layers->n_links,
    .links = g_new (guint, study->graph->n_nodes + 1),
    .homes = g_new (guint8, study->graph->n_nodes + 1),
    .judge = pv_judge_new (workload),
  };
  for (guint node = 0; node < study->graph->n_nodes; node++)
    self->homes[node] = (guint8) find_home (space, node);
  for (guint device = 0; device < study->machine->n_devices; device++)
    if (pv_device_is_gpu (&study->machine->devices[device]))
      self->gpus |= space->usable & PV_DEVICE_BIT (device);
  link_nodes (self);
  return self;
}

void
pv_chain_free (PvChain *self)
{
  pv_judge_free (self->judge);
  g_free (self->homes);
  g_free (self->links);
  pv_workload_unref (self->workload);
  g_free (self);
}

static guint
find_device (const PvChain *self, guint node, const guint8 *devices)
{
  if (self->links[node] == PV_NONE)
    return self->homes[node];
  return pv_chain_get_outcome (self, node, devices[self->links[node]]);
}

void
pv_chain_judge (PvChain *self, const guint8 *devices, PvSchedule *schedule)
{
  for (guint task = 0; task < self->workload->n_tasks; task++)
    schedule->devices[task] = find_device (self, self->workload->nodes[task], devices);
  pv_judge_dispatch (self->judge, schedule);
}

/* No pin can name a helper, which goes where the placer's heuristics take it. */
static gboolean
matters (const PvChain *self, guint node)
{
  const PvStudy *study = self->space->study;

  return study->step->runs[node] && !pv_graph_is_helper (study->graph, node);
}

GArray *
pv_chain_list_pins (const PvChain *self, const guint8 *devices)
{
  guint n_nodes = self->space->study->graph->n_nodes;
  g_autofree guint *wanted = g_new (guint, n_nodes + 1);

  for (guint node = 0; node < n_nodes; node++)
    {
      gboolean does_work = self->links[node] != PV_NONE || self->workload->tasks[node] != PV_NONE;

      wanted[node] = matters (self, node) && does_work ? find_device (self, node, devices) : PV_NONE;
    }
  return pv_pin_space_cover_nodes (self->space, wanted);
}

guint
pv_chain_count_broken (const PvChain *self, const PvPlacement *placement)
{
  g_autofree guint *devices = pv_layer_map_dup_devices (self->layers, placement);
  g_autofree guint8 *is_broken = g_new0 (guint8, self->n_links + 1);
  guint n_broken = 0;

  for (guint node = 0; node < self->space->study->graph->n_nodes; node++)
    {
      guint link = self->links[node];

      if (link == PV_NONE || !matters (self, node) || self->layers->follows[node]
          || pv_typing_is_input (placement->typing, node))
        continue;
      if (is_broken[link] || placement->devices[node] == pv_chain_get_outcome (self, node, devices[link]))
        continue;
      is_broken[link] = TRUE;
      n_broken++;
    }
  return n_broken;
}

guint
pv_chain_count_runs (const PvChain *self, const guint8 *devices)
{
  guint n_runs = 1;

  for (guint link = 1; link < self->n_links; link++)
    if (devices[link] != devices[link - 1])
      n_runs++;
  return n_runs;
}

guint
pv_chain_count_oddities (const PvChain *self, const guint8 *devices)
{
  PvDeviceSet used = 0;
  PvDeviceSet expected;

  for (guint link = 0; link < self->n_links; link++)
    used |= PV_DEVICE_BIT (devices[link]);
  expected = used & self->gpus ? used & self->gpus : used;
  return pv_chain_count_runs (self, devices) - (guint) __builtin_popcountll (expected);
}
