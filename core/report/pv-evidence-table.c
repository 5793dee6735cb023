#include "core/report/pv-evidence-table.h"

#include "core/base/pv-text.h"

static void
clear_row (gpointer data)
{
  for (guint i = 0; i < PV_N_EVIDENCE_COLUMNS; i++)
    g_free (((PvEvidenceRow *) data)->cells[i]);
}

/* Takes @symptom. */
static void
add_row (GArray *rows, const char *kind, const char *subject, char *symptom, guint node)
{
  PvEvidenceRow row = { .cells = { g_strdup (kind), g_utf8_make_valid (subject, -1), symptom },
                        .node = node };

  g_array_append_val (rows, row);
}

static void
add_symptoms (GArray *rows, const PvStudy *study)
{
  g_autoptr (GArray) symptoms = study->evidence->observation->diagnoser->list_symptoms (
      study->evidence->observation, study->graph->n_nodes > 0);

  for (guint i = 0; i < symptoms->len; i++)
    {
      const PvSymptom *symptom = &g_array_index (symptoms, PvSymptom, i);
      gboolean is_of_node = symptom->kind == PV_SYMPTOM_REFUSAL;
      char *extent = symptom->count > 0 ? g_strdup_printf (_ ("%u on the CPU"), symptom->count)
                                        : g_strdup (symptom->subject);

      add_row (rows, pv_symptom_kind_get_title (symptom->kind), symptom->text, extent,
               is_of_node ? pv_graph_find (study->graph, symptom->subject) : PV_NONE);
    }
}

static void
add_census (GArray *rows, const PvStudy *study)
{
  g_autoptr (GArray) census = pv_observation_take_census (study->evidence->observation);

  for (guint i = 0; i < census->len; i++)
    {
      const PvCensusRow *row = &g_array_index (census, PvCensusRow, i);
      const char *scope = row->scope[0] ? row->scope : _ ("In no scope");
      const char *op = row->op[0] ? row->op : _ ("Any op");
      const char *device = pv_evidence_label_device (study->machine, row->device);

      add_row (rows, scope, op, g_strdup_printf (_ ("%u on %s"), row->count, device), PV_NONE);
    }
}

static void
add_verdicts (GArray *rows, const PvStudy *study, PvVerdict verdict, const char *kind)
{
  g_autoptr (GArray) nodes = pv_evidence_list (study->evidence, study->placement, verdict);

  for (guint i = 0; i < nodes->len; i++)
    {
      guint node = g_array_index (nodes, guint, i);
      char *symptom;

      if (verdict == PV_VERDICT_DIFFERS)
        symptom = pv_evidence_describe_node (study->evidence, study->placement, node);
      else
        symptom = g_strdup (study->graph->nodes[node]->op);
      add_row (rows, kind, study->graph->nodes[node]->name, symptom, node);
    }
}

static void
add_transfers (GArray *rows, const PvStudy *study)
{
  const GArray *transfers = study->evidence->observation->transfers;

  for (guint i = 0; i < transfers->len; i++)
    {
      const PvTransfer *one = &g_array_index (transfers, PvTransfer, i);
      g_autofree char *size = pv_text_size (one->bytes);
      PvEndpoint tensor = { .node = PV_NONE };

      pv_typing_find_tensor (study->typing, one->tensor, &tensor, NULL);
      add_row (rows, _ ("Sent"), one->tensor,
               g_strdup_printf ("%s → %s, %s", pv_evidence_label_device (study->machine, one->from),
                                pv_evidence_label_device (study->machine, one->to), size),
               tensor.node);
    }
}

static void
add_strays (GArray *rows, const PvStudy *study)
{
  const GArray *sightings = study->evidence->observation->sightings;

  for (guint i = 0; i < sightings->len; i++)
    {
      const PvSighting *sighting = &g_array_index (sightings, PvSighting, i);

      if (study->evidence->nodes[i] == PV_NONE && !pv_sighting_is_internal (sighting))
        add_row (
            rows, _ ("Unmatched"), sighting->name,
            g_strdup_printf (_ ("Seen on %s."), pv_evidence_label_device (study->machine, sighting->device)),
            PV_NONE);
    }
}

GArray *
pv_evidence_table_new (const PvStudy *study)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (PvEvidenceRow));

  g_array_set_clear_func (rows, clear_row);
  if (!study->evidence)
    return rows;
  add_symptoms (rows, study);
  add_verdicts (rows, study, PV_VERDICT_DIFFERS, _ ("Differs"));
  add_transfers (rows, study);
  add_verdicts (rows, study, PV_VERDICT_OPTIMISED_AWAY, _ ("Optimised away"));
  if (study->graph->n_nodes > 0)
    add_strays (rows, study);
  else
    add_census (rows, study);
  return rows;
}

char *
pv_evidence_table_dup_summary (const PvStudy *study)
{
  const PvObservation *observation;

  g_return_val_if_fail (study->evidence != NULL, NULL);

  observation = study->evidence->observation;
  if (observation->refusals->len > 0)
    return observation->diagnoser->explain_refusal (observation->refusals->pdata[0]);
  if (pv_study_has_only_evidence (study))
    return observation->diagnoser->dup_summary (observation);
  return pv_evidence_dup_summary (study->evidence, study->placement);
}
