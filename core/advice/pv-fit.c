#include "core/advice/pv-fit.h"

#include "core/advice/pv-cuts.h"
#include "core/advice/pv-layer-search.h"

/* The first count leaves out what each GPU receives, so this many more are tried. */
#define MAX_EXTRA_GPUS 8

/* The first dimension of the first input that has one; 0 if there is none. */
static gint64
find_batch (const PvStudy *study)
{
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      const PvTensorInfo *info;

      if (!study->step->runs[node] && pv_graph_is_sink (study->graph, node))
        continue;
      if (!pv_typing_is_input (study->typing, node) || study->typing->node_types[node].n_outputs == 0)
        continue;
      info = pv_shapes_get (study->shapes, (PvEndpoint){ .node = node, .port = 0 });
      if (info->shape.rank > 0 && info->shape.dim[0] > 0)
        return info->shape.dim[0];
    }
  return 0;
}

/* Whether the document's own batch alone decides the sizes, so that they can be inferred for another. */
static gboolean
has_open_batch (const PvStudy *study, gint64 batch)
{
  const PvDocument *document = study->document;

  return document->batch == batch && g_hash_table_size (document->feeds) == 0
         && g_hash_table_size (document->shapes) == 0;
}

static PvWorkload *
dup_workload_at (const PvFit *self, const PvStudy *study, gint64 batch)
{
  g_autoptr (PvDocument) document = NULL;
  g_autoptr (PvStudy) smaller = NULL;

  if (self->is_scaled)
    return pv_workload_new_scaled (pv_study_get_workload (study), (double) batch / (double) self->batch);

  document = pv_document_copy (study->document);
  document->batch = batch;
  smaller = pv_study_update (study, document);
  return pv_workload_ref (pv_study_get_workload (smaller));
}

static gint64
find_largest_batch (const PvFit *self, const PvStudy *study, const PvPinSpace *space,
                    GCancellable *cancellable)
{
  gint64 fitting = 0;
  gint64 too_large = self->batch;

  while (too_large - fitting > 1 && !g_cancellable_is_cancelled (cancellable))
    {
      gint64 middle = fitting + (too_large - fitting) / 2;
      g_autoptr (PvWorkload) workload = dup_workload_at (self, study, middle);
      g_autoptr (PvChain) chain = pv_chain_new (space, workload);

      if (pv_chain_fits_on_gpus (chain))
        fitting = middle;
      else
        too_large = middle;
    }
  return fitting;
}

/* A new machine with @n_more planned GPUs like @model after its own devices; NULL if it cannot have them. */
static PvMachine *
add_gpus (const PvStudy *study, guint model, guint n_more)
{
  const PvMachine *machine = study->machine;
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (PvDevice));
  PvDevice added = machine->devices[model];
  gint32 last_index = 0;

  g_array_append_vals (devices, machine->devices, machine->n_devices);
  for (guint i = 0; i < machine->n_devices; i++)
    last_index = MAX (last_index, machine->devices[i].name.value[PV_FIELD_INDEX]);
  for (guint i = 1; i <= n_more; i++)
    {
      pv_device_name_set (&added.name, PV_FIELD_INDEX, last_index + (gint32) i);
      g_array_append_val (devices, added);
    }
  return pv_machine_new (&g_array_index (devices, PvDevice, 0), devices->len, machine->links, NULL);
}

static gboolean
fits_with_more_gpus (const PvStudy *study, PvDeviceSet usable, guint model, guint n_more)
{
  g_autoptr (PvDocument) document = pv_document_copy (study->document);
  g_autoptr (PvStudy) larger = NULL;
  g_autoptr (PvPinSpace) space = NULL;
  g_autoptr (PvChain) chain = NULL;

  pv_document_take_machine (document, add_gpus (study, model, n_more));
  if (!document->machine)
    return FALSE;
  larger = pv_study_update (study, document);
  if (larger->placement->errors->len > 0)
    return FALSE;

  space = pv_pin_space_new (larger, usable | PV_ALL_DEVICES << study->machine->n_devices, NULL, NULL);
  chain = pv_chain_new (space, pv_study_get_workload (larger));
  return pv_chain_fits_on_gpus (chain);
}

static void
count_gpus (PvFit *self, const PvStudy *study, PvChain *chain, GCancellable *cancellable)
{
  g_autoptr (PvStretches) stretches = pv_stretches_new (chain);
  guint n_present = (guint) __builtin_popcountll (chain->gpus);
  guint largest;
  guint least = pv_cuts_count_devices (stretches, chain->workload->capacities[self->gpu], &largest);

  if (least == PV_NONE)
    {
      self->largest_layer =
          g_intern_string (pv_layer_map_get_link (chain->layers, stretches->stops[largest])->title);
      self->bytes_of_largest_layer = pv_stretches_get_memory (stretches, largest, largest + 1);
      return;
    }

  least = MAX (least, n_present + 1);
  for (guint count = least; count <= least + MAX_EXTRA_GPUS && !g_cancellable_is_cancelled (cancellable);
       count++)
    {
      if (study->machine->n_devices + count - n_present > PV_MAX_SEARCH_DEVICES)
        return;
      if (fits_with_more_gpus (study, chain->space->usable, self->gpu, count - n_present))
        {
          self->n_gpus = count;
          return;
        }
    }
}

static guint
find_largest_gpu (const PvChain *chain)
{
  guint largest = PV_NONE;

  PV_FOR_EACH_DEVICE (gpu, chain->gpus)
    if (largest == PV_NONE || chain->workload->capacities[gpu] > chain->workload->capacities[largest])
      largest = gpu;
  return largest;
}

gboolean
pv_fit_find (PvFit *self, const PvStudy *study, const PvPinSpace *space, GCancellable *cancellable)
{
  g_autoptr (PvChain) chain = pv_chain_new (space, pv_study_get_workload (study));

  if (chain->gpus == 0 || chain->n_links == 0 || pv_chain_fits_on_gpus (chain))
    return FALSE;

  *self = (PvFit){ .batch = find_batch (study), .gpu = find_largest_gpu (chain) };
  self->is_scaled = !has_open_batch (study, self->batch);
  self->largest_batch = find_largest_batch (self, study, space, cancellable);
  count_gpus (self, study, chain, cancellable);
  return TRUE;
}
