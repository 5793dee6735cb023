/* A proposal in terms of layers. */
#include "core/advice/pv-proposal.h"
#include "core/layers/pv-layer-pins.h"
#include "core/layers/pv-layer-runs.h"

/* It makes no difference where a constant of less than this is. */
#define MAX_IGNORED_BYTES 1024

guint *
pv_proposal_dup_layer_devices (const PvProposal *self)
{
  return pv_layer_map_dup_devices (pv_study_get_layers (self->before),
                                   pv_placement_get_original (self->after->placement));
}

static GArray *
list_runs (const PvProposal *self)
{
  g_autofree guint *devices = pv_proposal_dup_layer_devices (self);

  return pv_layer_map_list_runs (pv_study_get_layers (self->before), devices);
}

GPtrArray *
pv_proposal_describe_runs (const PvProposal *self)
{
  GPtrArray *lines = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) runs = self->has_whole_layers ? list_runs (self) : NULL;

  for (guint i = 0; runs && i < runs->len; i++)
    {
      const PvLayerRun *run = &g_array_index (runs, PvLayerRun, i);
      g_autofree char *layers = pv_layer_map_describe_run (pv_study_get_layers (self->before), run);

      /* Translators: layers, and their device. */
      g_ptr_array_add (
          lines, g_strdup_printf (_ ("%s: %s"), layers, self->before->machine->devices[run->device].label));
    }
  return lines;
}

static gboolean
has_moved (const PvLayerRun *run, const guint *devices_before)
{
  for (guint link = run->first; link <= run->last; link++)
    if (devices_before[link] != run->device)
      return TRUE;
  return FALSE;
}

static const char *
get_spec (const PvStudy *study, guint index)
{
  const PvDevice *device = &study->machine->devices[index];

  return study->machine->has_several_tasks ? device->full_name : device->label;
}

/* Adds the patterns of @run to @patterns, and the pins that they come to to @pins. */
static void
add_run (const PvProposal *self, const PvLayerRun *run, GArray *patterns, GArray *pins)
{
  const PvStudy *study = self->before;
  const PvLayerMap *layers = pv_study_get_layers (study);
  const char *spec = get_spec (study, run->device);
  g_autoptr (GPtrArray) texts = pv_layer_map_list_patterns (layers, run);
  g_autofree guint8 *is_chosen = g_new0 (guint8, layers->n_layers);
  g_autoptr (GArray) own = NULL;

  for (guint i = 0; i < texts->len; i++)
    {
      PvPin pattern = { .scope = g_intern_string (texts->pdata[i]), .spec = spec };
      g_autofree guint8 *is_matched = pv_layer_map_match (layers, pattern.scope, NULL);

      g_array_append_val (patterns, pattern);
      for (guint layer = 0; is_matched && layer < layers->n_layers; layer++)
        is_chosen[layer] |= is_matched[layer];
    }
  own = pv_layer_map_list_pins (layers, is_chosen, study->placement->requests, spec);
  g_array_append_vals (pins, own->data, own->len);
}

/* A new array of PvPin for the tasks that @pins do not put where the proposal has them; NULL if @pins cannot
 * be placed. */
static GArray *
list_corrections (const PvProposal *self, const GArray *pins)
{
  g_autoptr (PvPlacement) placement = pv_study_place_with (self->before, pins);
  const PvPlacement *proposed = pv_placement_get_original (self->after->placement);
  const PvWorkload *workload = pv_study_get_workload (self->after);
  GArray *corrections;

  if (placement->errors->len > 0)
    return NULL;

  corrections = g_array_new (FALSE, FALSE, sizeof (PvPin));
  for (guint task = 0; task < workload->n_tasks; task++)
    {
      guint node = workload->nodes[task];
      guint device = proposed->devices[node];
      gboolean does_nothing =
          workload->times[device][task] == 0 && workload->memory[task] < MAX_IGNORED_BYTES;
      PvPin pin = { .scope = self->before->graph->nodes[node]->name,
                    .spec = get_spec (self->before, device) };

      if (placement->devices[node] != device && !does_nothing)
        g_array_append_val (corrections, pin);
    }
  return corrections;
}

gboolean
pv_proposal_tell_in_layers (const PvProposal *self, GArray *patterns, GArray *further_pins)
{
  g_autoptr (GArray) pins = g_array_new (FALSE, FALSE, sizeof (PvPin));
  g_autoptr (GArray) runs = NULL;
  g_autofree guint *devices_before = NULL;
  g_autoptr (GArray) corrections = NULL;
  g_autoptr (GArray) remaining = NULL;

  if (!self->has_whole_layers)
    return FALSE;

  runs = list_runs (self);
  devices_before = pv_layer_map_dup_devices (pv_study_get_layers (self->before),
                                             pv_placement_get_original (self->before->placement));
  for (guint i = 0; i < runs->len; i++)
    if (has_moved (&g_array_index (runs, PvLayerRun, i), devices_before))
      add_run (self, &g_array_index (runs, PvLayerRun, i), patterns, pins);

  corrections = list_corrections (self, pins);
  if (!corrections || patterns->len == 0)
    return FALSE;

  g_array_append_vals (further_pins, corrections->data, corrections->len);
  remaining = list_corrections (self, g_array_append_vals (pins, corrections->data, corrections->len));
  return remaining && remaining->len == 0;
}
