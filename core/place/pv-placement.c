#include "core/place/pv-placement.h"

PvPlacement *
pv_placement_new_moved (PvPlacement *original, guint *devices)
{
  PvPlacement *self;

  g_return_val_if_fail (original->original == NULL, NULL);

  self = g_atomic_rc_box_dup (sizeof (PvPlacement), original);
  self->original = pv_placement_ref (original);
  self->devices = devices;
  return self;
}

PvPlacement *
pv_placement_ref (PvPlacement *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvPlacement *self = data;

  if (self->original)
    {
      g_free (self->devices);
      pv_placement_unref (self->original);
      return;
    }
  g_clear_pointer (&self->invocation, pv_invocation_free);
  g_clear_pointer (&self->copied_reads, g_array_unref);
  g_array_unref (self->errors);
  pv_arena_unref (self->arena);
  g_free (self->requests);
  pv_machine_unref (self->machine);
  pv_typing_unref (self->typing);
}

void
pv_placement_unref (PvPlacement *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

const PvDevice *
pv_placement_get_device (const PvPlacement *self, guint node)
{
  return self->devices[node] == PV_NONE ? NULL : &self->machine->devices[self->devices[node]];
}

gboolean
pv_placement_is_overridden (const PvPlacement *self, guint node)
{
  const PvDevice *device = pv_placement_get_device (self, node);
  PvDeviceName request;

  if (!device || !pv_device_name_parse (self->requests[node], &request))
    return FALSE;
  return pv_device_name_clashes (&device->name, &request) != 0;
}

gboolean
pv_placement_strands_resource (const PvPlacement *self, const PvEdge *edge)
{
  guint from = self->devices[edge->from];
  guint to = self->devices[edge->to];

  if (from == to || from == PV_NONE || to == PV_NONE || pv_edge_is_control (edge))
    return FALSE;
  return pv_graph_is_in_compiled_body (self->typing->graph, edge->to)
         && pv_typing_get_input (self->typing, edge)->dtype == PV_DTYPE_RESOURCE;
}

PvKernelMatch
pv_placement_find_kernel (const PvPlacement *self, guint node, guint type)
{
  const char *name = self->machine->types[type];

  return pv_typing_find_kernel (self->typing, node, pv_device_type_is_gpu (name) ? "GPU" : name);
}
