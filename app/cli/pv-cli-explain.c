#include "app/cli/pv-cli-command.h"
#include "core/advice/pv-findings.h"
#include "core/base/pv-text.h"
#include "core/formats/pv-pins-text.h"
#include "core/formats/pv-value-json.h"
#include "core/ops/pv-tensor-info-text.h"
#include "core/place/pv-off-gpu.h"
#include "core/study/pv-open-inputs.h"

#define MAX_NAMES_PRINTED 3
#define MAX_PINS_PRINTED 6

static void
flag_copy (guint8 *is_near, guint copy)
{
  if (copy != PV_NONE)
    is_near[copy] = TRUE;
}

/* Adds to @lines those of the @copies that are of the node's outputs, or lie on its edges. */
static void
list_near_copies (const PvStudy *study, guint node, PvLogKind kind, const GArray *copies,
                  const guint *by_edge, GArray *lines)
{
  const PvGraph *graph = study->graph;
  g_autofree guint8 *is_near = g_new0 (guint8, copies->len + 1);

  for (guint i = 0; by_edge && i < pv_graph_count_shown_edges (graph); i++)
    {
      const PvEdge *edge = pv_graph_get_shown_edge (graph, i);

      for (guint hop = 0; (edge->to == node || edge->from == node) && hop < pv_graph_count_hops (graph, i);
           hop++)
        flag_copy (is_near, by_edge[pv_graph_get_hop (graph, i, hop)]);
    }
  for (guint i = 0; i < copies->len; i++)
    if (is_near[i] || pv_copies_get (copies, i)->tensor.node == node)
      pv_log_add (lines, kind, i, NULL);
}

static void
print_tensor (const PvStudy *study, const char *title, PvEndpoint tensor)
{
  const PvTensorInfo *info = pv_shapes_get (study->shapes, tensor);
  g_autofree char *name = pv_graph_dup_tensor_name (study->graph, tensor);
  g_autofree char *description = pv_tensor_info_describe (info);

  pv_cli_print_line (stdout, "  %-10s %s  %s", title, name, description);
}

static void
print_shapes (const PvStudy *study, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (study->graph, node);

  for (guint i = 0; i < in.n; i++)
    if (!pv_edge_is_control (in.items[i]))
      print_tensor (study, _ ("Input:"), pv_edge_get_source (in.items[i]));
  for (guint port = 0; port < study->typing->node_types[node].n_outputs; port++)
    print_tensor (study, _ ("Output:"), (PvEndpoint){ .node = node, .port = (int) port });
}

static void
add_shapes_to_json (PvCli *cli, guint node)
{
  const PvStudy *study = cli->study;

  for (guint port = 0; port < study->typing->node_types[node].n_outputs; port++)
    {
      PvEndpoint tensor = { .node = node, .port = (int) port };
      const PvTensorInfo *info = pv_shapes_get (study->shapes, tensor);
      g_autofree char *name = pv_graph_dup_tensor_name (study->graph, tensor);

      json_object_set_new (pv_cli_get_object (cli, "tensors"), name,
                           json_pack ("{s:s, s:o, s:o}", "dtype", pv_dtype_get_name (info->dtype), "shape",
                                      pv_shape_to_json (&info->shape), "bytes",
                                      pv_cli_bytes_to_json (pv_tensor_info_get_bytes (info))));
    }
}

static void
print_field (const char *label, const char *value)
{
  pv_cli_print_line (stdout, "  %-10s %s", label, value);
}

/* @device may be NULL. */
static char *
describe_device (const PvDevice *device)
{
  if (!device)
    return g_strdup (_ ("no device"));
  if (pv_device_is_planned (device))
    return g_strdup_printf (_ ("%s (planned)"), device->full_name);
  return g_strdup (device->full_name);
}

static void
print_explanation (const PvStudy *study, guint node)
{
  const char *request = study->placement->requests[node];
  g_autofree char *placed_on = describe_device (pv_placement_get_device (study->placement, node));
  g_autofree char *reason = pv_study_dup_reason (study, node);
  g_autofree char *seen =
      study->evidence ? pv_evidence_describe_node (study->evidence, study->placement, node) : NULL;

  pv_cli_print_line (stdout, "%s (%s)", study->graph->nodes[node]->name,
                     pv_graph_get_shown_op (study->graph, node));
  print_field (_ ("Requested:"), request[0] ? request : _ ("no device"));
  print_field (_ ("Placed on:"), placed_on);
  print_field (_ ("Why:"), reason);
  if (seen)
    print_field (_ ("Observed:"), seen);
  print_shapes (study, node);
}

static gboolean
explain_node (PvCli *cli, const char *name, GError **error)
{
  const PvStudy *study = cli->study;
  const PvCopies *all = study->copies;
  g_autoptr (GArray) copies = pv_log_new ();
  PvEndpoint chosen;

  if (!pv_typing_find_tensor (study->typing, name, &chosen, error))
    return FALSE;

  list_near_copies (study, chosen.node, PV_LOG_COPY, all->between, all->by_edge, copies);
  list_near_copies (study, chosen.node, PV_LOG_HOST_COPY, all->within, all->within_by_edge, copies);
  if (pv_study_shows_feed_copies (study))
    list_near_copies (study, chosen.node, PV_LOG_FEED_COPY, all->feeds, NULL, copies);

  if (cli->json)
    {
      pv_cli_add_placement (cli, chosen.node, chosen.node + 1, copies);
      add_shapes_to_json (cli, chosen.node);
    }
  else
    print_explanation (study, chosen.node);
  pv_cli_print_log (cli, copies);
  return TRUE;
}

static void
print_off_gpu (const GPtrArray *groups, const PvGraph *graph)
{
  const PvOffGpuGroup *previous = NULL;

  if (groups->len == 0)
    puts (_ ("Every node that could be placed is on a GPU."));
  for (guint i = 0; i < groups->len; previous = groups->pdata[i++])
    {
      const PvOffGpuGroup *group = groups->pdata[i];
      gboolean starts_part = !previous || previous->in_step != group->in_step;
      g_autofree char *names = pv_off_gpu_group_dup_names (group, graph, MAX_NAMES_PRINTED);

      if (starts_part && previous)
        putchar ('\n');
      if (starts_part)
        puts (group->in_step ? _ ("Not on a GPU, in the step:") : _ ("Not on a GPU, outside the step:"));
      if (starts_part || previous->kind != group->kind)
        pv_cli_print_line (stdout, "  %s", pv_off_gpu_kind_get_title (group->kind));
      pv_cli_print_line (stdout, "  %6u  %s", group->nodes->len, group->why);
      pv_cli_print_line (stdout, "          %s", names);
    }
}

static void
add_off_gpu_to_json (PvCli *cli, const GPtrArray *groups)
{
  json_t *list = pv_cli_get_array (cli, "not_on_gpu");

  for (guint i = 0; i < groups->len; i++)
    {
      const PvOffGpuGroup *group = groups->pdata[i];
      json_t *nodes = pv_cli_names_to_json (cli->study->graph, group->nodes);

      json_array_append_new (list, json_pack ("{s:s, s:s, s:b, s:o}", "cause",
                                              pv_off_gpu_kind_get_key (group->kind), "why", group->why,
                                              "in_step", group->in_step, "nodes", nodes));
    }
}

static void
print_remedy (const PvFinding *finding, const PvStudy *study)
{
  g_autofree char *hint = finding->kind == PV_FINDING_UNKNOWN_SIZE
                              ? pv_study_dup_size_option (study, pv_study_find_unsized_input (study))
                              : NULL;
  g_autofree char *options = NULL;
  g_auto (GStrv) lines = NULL;

  if (hint)
    pv_cli_print_line (stdout, "    %s", hint);
  if (finding->pins->len > MAX_PINS_PRINTED)
    pv_cli_print_line (stdout, _ ("    That takes %u pins, which --json lists."), finding->pins->len);
  if (finding->pins->len == 0 || finding->pins->len > MAX_PINS_PRINTED)
    return;

  options = pv_pins_to_options (finding->pins, "--pin");
  lines = g_strsplit (g_strchomp (options), "\n", -1);
  for (guint i = 0; lines[i]; i++)
    pv_cli_print_line (stdout, "    %s", lines[i]);
}

static void
print_findings (const GPtrArray *findings, const PvStudy *study)
{
  if (findings->len == 0)
    return;

  puts (_ ("Findings, with predicted times:"));
  for (guint i = 0; i < findings->len; i++)
    {
      const PvFinding *finding = findings->pdata[i];

      pv_cli_print_line (stdout, "  %s. %s", pv_finding_kind_get_title (finding->kind), finding->message);
      print_remedy (finding, study);
    }
  putchar ('\n');
}

static void
add_findings_to_json (PvCli *cli, const GPtrArray *findings)
{
  json_t *list = pv_cli_get_array (cli, "findings");

  for (guint i = 0; i < findings->len; i++)
    {
      const PvFinding *finding = findings->pdata[i];

      json_array_append_new (
          list,
          json_pack ("{s:s, s:s, s:o, s:f, s:o}", "kind", pv_finding_kind_get_key (finding->kind), "message",
                     finding->message, "nodes", pv_cli_names_to_json (cli->study->graph, finding->nodes),
                     "gain_us", finding->gain, "pins", pv_cli_pins_to_json (finding->pins)));
    }
}

static void
explain_graph (PvCli *cli)
{
  g_autoptr (GPtrArray) groups =
      pv_list_off_gpu (cli->study->placement, cli->study->step, cli->study->copies);
  g_autoptr (GPtrArray) findings = pv_list_findings (cli->study, NULL);
  g_autoptr (GArray) copies = pv_log_new ();

  if (!cli->json && pv_study_has_only_evidence (cli->study))
    {
      pv_cli_print_diagnosis (cli->study->evidence->observation);
      if (cli->study->evidence->observation->sightings->len > 0)
        putchar ('\n');
      return;
    }
  if (!cli->json)
    {
      print_findings (findings, cli->study);
      print_off_gpu (groups, cli->study->graph);
      return;
    }
  add_findings_to_json (cli, findings);
  pv_log_add_copies (copies, cli->study);
  pv_cli_add_placement (cli, 0, cli->study->graph->n_nodes, copies);
  add_off_gpu_to_json (cli, groups);
  for (guint node = 0; node < cli->study->graph->n_nodes; node++)
    if (!pv_graph_is_helper (cli->study->graph, node))
      add_shapes_to_json (cli, node);
}

static gboolean
run_command (PvCli *cli, GError **error)
{
  if (!cli->arguments[1])
    explain_graph (cli);
  else if (!explain_node (cli, cli->arguments[1], error))
    return FALSE;
  if (cli->json || !cli->arguments[1])
    pv_cli_report_evidence (cli);
  pv_cli_report_problems (cli);
  return TRUE;
}

static const PvCliOptionSet *const option_sets[] = {
  &pv_cli_measure_options,
  NULL,
};

const PvCliCommand pv_cli_explain_command = {
  .name = "explain",
  .usage = "FILE [NODE]",
  .summary = N_ ("Say what to do about a graph, or why a node is where it is"),
  .min_arguments = 1,
  .max_arguments = 2,
  .takes_placer = TRUE,
  .option_sets = option_sets,
  .run = run_command,
};
