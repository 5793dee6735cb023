#include "core/base/pv-text.h"
#include "core/study/pv-evidence.h"

/* A log is written before anything is optimised, and the record of a run afterwards. */
static const PvDevice *
get_predicted (const PvEvidence *self, const PvPlacement *placement, guint node)
{
  if (self->observation->is_of_run)
    return pv_placement_get_device (placement, node);
  return pv_placement_get_device (pv_placement_get_original (placement), node);
}

PvVerdict
pv_evidence_judge (const PvEvidence *self, const PvPlacement *placement, guint node)
{
  const PvDevice *predicted;

  g_return_val_if_fail (node < self->typing->graph->n_nodes, PV_VERDICT_UNSEEN);

  if (!self->devices[node])
    return self->is_gone[node] ? PV_VERDICT_OPTIMISED_AWAY : PV_VERDICT_UNSEEN;
  predicted = get_predicted (self, placement, node);
  if (predicted && predicted->full_name == self->devices[node])
    return PV_VERDICT_AGREES;
  return self->is_gone[node] ? PV_VERDICT_OPTIMISED_AWAY : PV_VERDICT_DIFFERS;
}

GArray *
pv_evidence_list (const PvEvidence *self, const PvPlacement *placement, PvVerdict verdict)
{
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint node = 0; node < self->typing->graph->n_nodes; node++)
    if (pv_typing_is_listed (self->typing, node) && pv_evidence_judge (self, placement, node) == verdict)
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

static char *
describe_unmatched (const PvEvidence *self)
{
  const char *framework = self->observation->diagnoser->title;
  guint n = self->n_unmatched;

  /* One that adds copies as nodes has no eager ops. */
  if (self->observation->n_copies != PV_UNKNOWN && self->n_internal > 0)
    return g_strdup_printf (ngettext ("%u entry matches no node, %u of them for what %s adds.",
                                      "%u entries match no node, %u of them for what %s adds.", n),
                            n, self->n_internal, framework);
  if (self->observation->is_of_run && self->n_internal > 0)
    return g_strdup_printf (ngettext ("%u record matches no node, %u of them %s's own or eager ops.",
                                      "%u records match no node, %u of them %s's own or eager ops.", n),
                            n, self->n_internal, framework);
  if (self->observation->is_of_run)
    return g_strdup_printf (ngettext ("%u record matches no node.", "%u records match no node.", n), n);
  if (self->n_internal > 0)
    return g_strdup_printf (ngettext ("%u line matches no node, %u of them %s's own or eager ops.",
                                      "%u lines match no node, %u of them %s's own or eager ops.", n),
                            n, self->n_internal, framework);
  return g_strdup_printf (ngettext ("%u line matches no node.", "%u lines match no node.", n), n);
}

static void
describe_nodes (const PvEvidence *self, const PvPlacement *placement, GString *out)
{
  guint n_differing = count (self, placement, PV_VERDICT_DIFFERS);
  guint n_gone = count (self, placement, PV_VERDICT_OPTIMISED_AWAY);
  guint n_seen = n_differing + count (self, placement, PV_VERDICT_AGREES);

  if (n_seen == 0 && self->observation->sightings->len == 0)
    {
      pv_text_add_sentence (out, _ ("No line in it gives the device of a node."));
      return;
    }

  if (n_seen == 0 && self->observation->is_of_run)
    pv_text_add_sentence (
        out, _ ("No node of this graph was seen; is it of another graph, or were all its nodes fused?"));
  else if (n_seen == 0)
    pv_text_add_sentence (out, _ ("No node of this graph was seen; is it of another graph?"));
  else if (n_differing == 0)
    pv_text_add_sentence (out,
                          ngettext ("%u node was seen, where it is predicted.",
                                    "%u nodes were seen, all where they are predicted.", n_seen),
                          n_seen);
  else
    pv_text_add_sentence (out,
                          ngettext ("%u node was seen, %u on another device than predicted.",
                                    "%u nodes were seen, %u on another device than predicted.", n_seen),
                          n_seen, n_differing);
  if (n_gone > 0)
    /* Translators: a number of nodes. */
    pv_text_add_sentence (out, ngettext ("%u was optimised away.", "%u were optimised away.", n_gone),
                          n_gone);
  if (self->n_unmatched > 0)
    {
      g_autofree char *unmatched = describe_unmatched (self);

      pv_text_add_sentence (out, "%s", unmatched);
    }
}

/* The reads of one copy follow each other. */
static guint
count_copies (const GArray *copied_reads)
{
  guint n_copies = 0;

  for (guint i = 0; i < copied_reads->len; i++)
    {
      const PvCopiedRead *read = &g_array_index (copied_reads, PvCopiedRead, i);

      if (i == 0 || !pv_endpoint_equal (read[-1].tensor, read->tensor) || read[-1].serial != read->serial)
        n_copies++;
    }
  return n_copies;
}

static void
describe_copies (gint64 n_added, guint n_predicted, GString *out)
{
  guint n = (guint) MIN (n_added, G_MAXUINT);

  if (n == n_predicted)
    pv_text_add_sentence (
        out, ngettext ("It has %u copy, as predicted.", "It has %u copies, as predicted.", n), n);
  else
    pv_text_add_sentence (
        out,
        ngettext ("It has %u copy, and the prediction %u.", "It has %u copies, and the prediction %u.", n), n,
        n_predicted);
}

char *
pv_evidence_dup_summary (const PvEvidence *self, const PvPlacement *placement)
{
  GString *out;

  if (self->typing->graph->n_nodes == 0)
    return g_strdup (_ ("There is no graph to compare it with."));

  out = g_string_new (NULL);
  describe_nodes (self, placement, out);
  if (self->observation->n_copies != PV_UNKNOWN && placement->copied_reads)
    describe_copies (self->observation->n_copies, count_copies (placement->copied_reads), out);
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
      if (!predicted)
        return g_strdup_printf (_ ("Seen on %s, but predicted on no device."), seen);
      return g_strdup_printf (_ ("Seen on %s, but predicted on %s."), seen, predicted->label);
    case PV_VERDICT_OPTIMISED_AWAY:
      return g_strdup_printf (_ ("%s optimised it away."), self->observation->diagnoser->title);
    case PV_VERDICT_UNSEEN:
      if (self->observation->is_of_run)
        return g_strdup (_ ("It did not run in the recorded step."));
      return g_strdup (_ ("The log does not have it."));
    case PV_N_VERDICTS:
      break;
    }
  g_return_val_if_reached (NULL);
}
