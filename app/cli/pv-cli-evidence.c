/* What --observed adds to place and explain. */
#include "app/cli/pv-cli.h"
#include "core/base/pv-text.h"

#define NANOSECONDS_IN_US 1000

static const char *
get_name (const PvCli *cli, const GArray *nodes, guint index)
{
  return cli->study->graph->nodes[g_array_index (nodes, guint, index)]->name;
}

static void
add_census_to_json (PvCli *cli, const PvObservation *observation)
{
  g_autoptr (GArray) rows = pv_observation_take_census (observation);

  for (guint i = 0; i < rows->len; i++)
    {
      const PvCensusRow *row = &g_array_index (rows, PvCensusRow, i);

      json_array_append_new (pv_cli_get_array (cli, "observed_table"),
                             json_pack ("{s:s, s:s, s:s, s:i}", "scope", row->scope, "op", row->op, "device",
                                        row->device, "count", (int) row->count));
    }
  for (guint i = 0; i < observation->sightings->len; i++)
    {
      const PvSighting *sighting = &g_array_index (observation->sightings, PvSighting, i);

      if (sighting->name[0])
        json_object_set_new (pv_cli_get_object (cli, "observed"), sighting->name,
                             json_string (sighting->device));
    }
}

static void
add_verdicts_to_json (PvCli *cli, const PvEvidence *evidence)
{
  const PvPlacement *placement = cli->study->placement;
  g_autoptr (GArray) gone = pv_evidence_list (evidence, placement, PV_VERDICT_OPTIMISED_AWAY);
  json_t *names = pv_cli_get_array (cli, "optimised_away");

  for (guint node = 0; node < cli->study->graph->n_nodes; node++)
    {
      const char *name = cli->study->graph->nodes[node]->name;
      const PvDevice *predicted = pv_placement_get_device (placement, node);

      if (evidence->devices[node])
        json_object_set_new (pv_cli_get_object (cli, "observed"), name,
                             json_string (evidence->devices[node]));
      if (pv_evidence_judge (evidence, placement, node) == PV_VERDICT_DIFFERS)
        json_array_append_new (pv_cli_get_array (cli, "differences"),
                               json_pack ("{s:s, s:s?, s:s}", "node", name, "predicted",
                                          predicted ? predicted->full_name : NULL, "observed",
                                          evidence->devices[node]));
    }
  for (guint i = 0; i < gone->len; i++)
    json_array_append_new (names, json_string (get_name (cli, gone, i)));
  json_object_set_new (cli->json, "unmatched_lines", json_integer (evidence->n_unmatched));
}

static void
add_symptoms_to_json (PvCli *cli, const PvObservation *observation)
{
  g_autoptr (GArray) symptoms =
      observation->diagnoser->list_symptoms (observation, cli->study->graph->n_nodes > 0);
  json_t *list = pv_cli_get_array (cli, "diagnosis");

  for (guint i = 0; i < symptoms->len; i++)
    {
      const PvSymptom *symptom = &g_array_index (symptoms, PvSymptom, i);

      json_array_append_new (
          list, json_pack ("{s:s, s:s, s:i, s:s}", "cause", pv_symptom_kind_get_key (symptom->kind),
                           "subject", symptom->subject, "count", (int) symptom->count, "why", symptom->text));
    }
}

static void
add_to_json (PvCli *cli, const PvEvidence *evidence, const PvTimeline *timeline)
{
  const GArray *transfers = evidence->observation->transfers;

  pv_cli_get_object (cli, "observed");
  pv_cli_get_array (cli, "differences");
  add_symptoms_to_json (cli, evidence->observation);
  if (cli->study->graph->n_nodes == 0)
    add_census_to_json (cli, evidence->observation);
  else
    add_verdicts_to_json (cli, evidence);
  for (guint i = 0; i < transfers->len; i++)
    {
      const PvTransfer *one = &g_array_index (transfers, PvTransfer, i);
      g_autofree char *tensor = g_utf8_make_valid (one->tensor, -1);

      json_array_append_new (pv_cli_get_array (cli, "observed_copies"),
                             json_pack ("{s:s, s:s, s:s, s:o}", "tensor", tensor, "from", one->from, "to",
                                        one->to, "bytes", pv_cli_bytes_to_json (one->bytes)));
    }
  if (evidence->observation->n_copies != PV_UNKNOWN)
    json_object_set_new (cli->json, "observed_copy_count", json_integer (evidence->observation->n_copies));
  if (timeline)
    json_object_set_new (cli->json, "observed_step_us",
                         json_real ((double) timeline->end / NANOSECONDS_IN_US));
}

static void
print_census (const PvObservation *observation, const PvMachine *machine)
{
  g_autoptr (GArray) rows = pv_observation_take_census (observation);

  if (rows->len > 0)
    pv_cli_print_line (stdout, "%-30s %-26s %-16s %s", _ ("Scope"), _ ("Op"), _ ("Device"), _ ("Nodes"));
  for (guint i = 0; i < rows->len; i++)
    {
      const PvCensusRow *row = &g_array_index (rows, PvCensusRow, i);
      const char *scope = row->scope[0] ? row->scope : "-";
      const char *op = row->op[0] ? row->op : "-";

      pv_cli_print_line (stdout, "%-30s %-26s %-16s %u", scope, op,
                         pv_evidence_label_device (machine, row->device), row->count);
    }
}

static void
print_verdicts (const PvCli *cli, const PvEvidence *evidence)
{
  g_autoptr (GArray) differing = pv_evidence_list (evidence, cli->study->placement, PV_VERDICT_DIFFERS);
  g_autofree char *summary = pv_evidence_dup_summary (evidence, cli->study->placement);

  putchar ('\n');
  pv_cli_print_line (stdout, "%s: %s", evidence->observation->title, summary);
  for (guint i = 0; i < differing->len; i++)
    {
      g_autofree char *verdict =
          pv_evidence_describe_node (evidence, cli->study->placement, g_array_index (differing, guint, i));

      pv_cli_print_line (stdout, "%s: %s", get_name (cli, differing, i), verdict);
    }
}

static void
print_symptoms (const PvObservation *observation, gboolean has_graph)
{
  g_autoptr (GArray) symptoms = observation->diagnoser->list_symptoms (observation, has_graph);

  for (guint i = 0; i < symptoms->len; i++)
    {
      const PvSymptom *symptom = &g_array_index (symptoms, PvSymptom, i);

      if (i == 0 || symptom[-1].kind != symptom->kind)
        puts (pv_symptom_kind_get_title (symptom->kind));
      if (symptom->count > 0)
        pv_cli_print_line (stdout, "  %6u  %s", symptom->count, symptom->text);
      else
        pv_cli_print_line (stdout, "  %s", symptom->text);
    }
}

void
pv_cli_print_diagnosis (const PvObservation *observation)
{
  g_autofree char *summary = observation->diagnoser->dup_summary (observation);

  if (summary)
    pv_cli_print_line (stdout, "%s", summary);
  print_symptoms (observation, FALSE);
}

static void
print (const PvCli *cli, const PvEvidence *evidence, const PvTimeline *timeline)
{
  const PvMachine *machine = cli->study->machine;
  g_autofree char *time = timeline ? pv_timeline_summarise (timeline, FALSE) : NULL;

  if (cli->study->graph->n_nodes == 0)
    print_census (evidence->observation, machine);
  else
    {
      print_verdicts (cli, evidence);
      print_symptoms (evidence->observation, TRUE);
    }
  for (guint i = 0; i < evidence->observation->transfers->len; i++)
    {
      const PvTransfer *one = &g_array_index (evidence->observation->transfers, PvTransfer, i);
      g_autofree char *size = pv_text_size (one->bytes);

      pv_cli_print_line (stdout, _ ("Sent %s  %s -> %s  %s"), one->tensor,
                         pv_evidence_label_device (machine, one->from),
                         pv_evidence_label_device (machine, one->to), size);
    }
  if (time)
    pv_cli_print_line (stdout, _ ("The step took %s."), time);
}

void
pv_cli_report_evidence (PvCli *cli)
{
  g_return_if_fail (cli != NULL);

  const PvEvidence *evidence = cli->study->evidence;
  g_autoptr (PvTimeline) timeline = NULL;

  if (!evidence)
    return;

  timeline = pv_evidence_dup_timeline (evidence, cli->study->placement, cli->study->step);
  if (cli->json)
    add_to_json (cli, evidence, timeline);
  else
    print (cli, evidence, timeline);
}
