#include "core/study/pv-evidence.h"

/* A log is written before anything is optimised, and the record of a run afterwards. */
static const PvDevice *
get_predicted (const PvEvidence *self, const PvPlacement *placement, guint node)
{
  return pv_placement_get_device (
      self->observation->is_of_run ? placement : pv_placement_get_original (placement), node);
}

PvVerdict
pv_evidence_judge (const PvEvidence *self, const PvPlacement *placement, guint node)
{
  const PvDevice *predicted = get_predicted (self, placement, node);

  if (!self->devices[node])
    return self->is_gone[node] ? PV_VERDICT_OPTIMISED_AWAY : PV_VERDICT_UNSEEN;
  return predicted && predicted->full_name == self->devices[node] ? PV_VERDICT_AGREES : PV_VERDICT_DIFFERS;
}

GArray *
pv_evidence_list (const PvEvidence *self, const PvPlacement *placement, PvVerdict verdict)
{
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint node = 0; node < self->typing->graph->n_nodes; node++)
    if (!pv_graph_is_helper (self->typing->graph, node)
        && pv_evidence_judge (self, placement, node) == verdict)
      g_array_append_val (nodes, node);
  return nodes;
}

guint
pv_evidence_find_device (const PvMachine *machine, const char *device)
{
  for (guint i = 0; i < machine->n_devices; i++)
    if (machine->devices[i].full_name == device)
      return i;
  return PV_NONE;
}

const char *
pv_evidence_label_device (const PvMachine *machine, const char *device)
{
  guint index = pv_evidence_find_device (machine, device);

  return index == PV_NONE ? device : machine->devices[index].label;
}

static guint
count (const PvEvidence *self, const PvPlacement *placement, PvVerdict verdict)
{
  g_autoptr (GArray) nodes = pv_evidence_list (self, placement, verdict);

  return nodes->len;
}

static void
append_unmatched (GString *out, const PvEvidence *self)
{
  g_string_append_printf (
      out,
      self->observation->is_of_run
          ? ngettext (" %u record matches no node", " %u records match no node", self->n_unmatched)
          : ngettext (" %u line matches no node", " %u lines match no node", self->n_unmatched),
      self->n_unmatched);
  if (self->n_internal > 0)
    g_string_append_printf (out, _ (", %u of them TensorFlow's own or eager ops"), self->n_internal);
  g_string_append_c (out, '.');
}

char *
pv_evidence_dup_summary (const PvEvidence *self, const PvPlacement *placement)
{
  guint n_differing = count (self, placement, PV_VERDICT_DIFFERS),
        n_gone = count (self, placement, PV_VERDICT_OPTIMISED_AWAY);
  guint n_seen = n_differing + count (self, placement, PV_VERDICT_AGREES);
  GString *out = g_string_new (NULL);

  if (self->typing->graph->n_nodes == 0)
    return g_string_free (g_string_append (out, _ ("There is no graph to compare it with.")), FALSE);
  if (self->observation->sightings->len == 0)
    return g_string_free (g_string_append (out, _ ("No line in it gives the device of a node.")), FALSE);
  if (n_seen == 0)
    g_string_append (out, _ ("No node of this graph was seen; is it of another graph?"));
  else if (n_differing == 0)
    g_string_printf (out,
                     ngettext ("%u node was seen, where it is predicted.",
                               "%u nodes were seen, all where they are predicted.", n_seen),
                     n_seen);
  else
    g_string_printf (out,
                     ngettext ("%u node was seen, %u on another device than predicted.",
                               "%u nodes were seen, %u on another device than predicted.", n_seen),
                     n_seen, n_differing);
  if (n_gone > 0)
    g_string_append_printf (out, ngettext (" %u was optimised away.", " %u were optimised away.", n_gone),
                            n_gone);
  if (self->n_unmatched > 0)
    append_unmatched (out, self);
  return g_string_free (out, FALSE);
}

char *
pv_evidence_describe_node (const PvEvidence *self, const PvPlacement *placement, guint node)
{
  const PvDevice *predicted = get_predicted (self, placement, node);
  const char *seen = pv_evidence_label_device (placement->machine, self->devices[node]);

  switch (pv_evidence_judge (self, placement, node))
    {
    case PV_VERDICT_AGREES:
      return g_strdup_printf (_ ("Seen on %s, as predicted."), seen);
    case PV_VERDICT_DIFFERS:
      return g_strdup_printf (_ ("Seen on %s, but predicted on %s."), seen,
                              predicted ? predicted->label : _ ("no device"));
    case PV_VERDICT_OPTIMISED_AWAY:
      return g_strdup (_ ("TensorFlow optimised it away."));
    default:
      return g_strdup (self->observation->is_of_run ? _ ("It did not run in the recorded step.")
                                                    : _ ("The log does not have it."));
    }
}
