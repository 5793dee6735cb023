/* The commands place and explain. */
#include "app/pv-cli.h"
#include "core/place/pv-reason.h"

static void
add_node_to_json (PvCli *cli, guint node)
{
  const PvPlacement *placement = cli->study->placement;
  const PvDevice *device = pv_placement_get_device (placement, node);
  const char *name = cli->study->graph->nodes[node]->name;
  g_autofree char *reason = pv_placement_dup_reason (placement, node);

  if (device)
    json_object_set_new (pv_cli_get_object (cli, "placement"), name, json_string (device->full_name));
  if (placement->requests[node][0])
    json_object_set_new (pv_cli_get_object (cli, "requests"), name, json_string (placement->requests[node]));
  json_object_set_new (pv_cli_get_object (cli, "reasons"), name, json_string (reason));
}

/* @copies are lines of the log. */
static void
add_copies_to_json (PvCli *cli, const GArray *copies)
{
  json_t *between = pv_cli_get_array (cli, "copies"), *within = pv_cli_get_array (cli, "host_copies");

  for (guint i = 0; i < copies->len; i++)
    {
      const PvLogLine *line = pv_log_get_line (copies, i);

      json_array_append_new (line->kind == PV_LOG_COPY ? between : within,
                             pv_cli_copy_to_json (cli->study, pv_log_line_get_copy (line, cli->study)));
    }
}

/* Of the nodes from @first up to @end. */
static void
fill_json (PvCli *cli, guint first, guint end, const GArray *copies)
{
  pv_cli_get_object (cli, "placement");
  pv_cli_get_object (cli, "requests");
  pv_cli_get_object (cli, "reasons");
  for (guint node = first; node < end; node++)
    add_node_to_json (cli, node);
  add_copies_to_json (cli, copies);
}

static void
report_problems (PvCli *cli)
{
  const GArray *shape_problems = cli->study->shapes->problems;

  fflush (stdout);
  for (guint i = 0; i < shape_problems->len; i++)
    pv_cli_warn (cli, pv_problems_get (shape_problems, i)->message);
  pv_cli_fail_with (cli, cli->study->placement->errors);
}

gboolean
pv_cli_place (PvCli *cli, GError **error)
{
  g_autoptr (GArray) lines = pv_log_new ();

  if (!cli->json)
    pv_log_add_placement (lines, cli->study);
  pv_log_add_copies (lines, cli->study);
  pv_cli_print_log (cli, lines);
  if (cli->json)
    fill_json (cli, 0, cli->study->graph->n_nodes, lines);
  report_problems (cli);
  return TRUE;
}

static gboolean
is_at_node (const PvStudy *study, const PvCopy *copy, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (study->graph, node);

  for (guint i = 0; i < in.n; i++)
    if (in.items[i]->from == copy->tensor.node && in.items[i]->output == copy->tensor.port
        && copy->to == study->placement->devices[node])
      return TRUE;
  return copy->tensor.node == node;
}

static void
print_explanation (const PvStudy *study, guint node)
{
  const PvDevice *device = pv_placement_get_device (study->placement, node);
  const char *request = study->placement->requests[node];
  g_autofree char *reason = pv_placement_dup_reason (study->placement, node);

  printf (_ ("%s (%s)\n  Requested: %s\n  Placed on: %s%s\n  Why:       %s\n"),
          study->graph->nodes[node]->name, study->graph->nodes[node]->op,
          request[0] ? request : _ ("no device"), device ? device->full_name : _ ("no device"),
          device && pv_device_is_planned (device) ? _ (" (planned)") : "", reason);
}

gboolean
pv_cli_explain (PvCli *cli, GError **error)
{
  g_autoptr (GArray) all_copies = pv_log_new ();
  g_autoptr (GArray) copies = pv_log_new ();
  const char *name = cli->arguments[1];
  PvEndpoint chosen = { 0 };
  guint end;

  if (name && !pv_typing_find_tensor (cli->study->typing, name, &chosen, error))
    return FALSE;
  end = name ? chosen.node + 1 : cli->study->graph->n_nodes;

  pv_log_add_copies (all_copies, cli->study);
  for (guint i = 0; i < all_copies->len; i++)
    if (!name
        || is_at_node (cli->study, pv_log_line_get_copy (pv_log_get_line (all_copies, i), cli->study),
                       chosen.node))
      g_array_append_vals (copies, pv_log_get_line (all_copies, i), 1);

  for (guint node = chosen.node; !cli->json && node < end; node++)
    print_explanation (cli->study, node);
  pv_cli_print_log (cli, copies);
  if (cli->json)
    fill_json (cli, chosen.node, end, copies);
  report_problems (cli);
  return TRUE;
}
