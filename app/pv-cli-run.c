#include <string.h>

#include "app/pv-cli.h"
#include "core/document/pv-run.h"
#include "core/formats/pv-npy.h"
#include "core/formats/pv-value-json.h"

static void
log_lines (GArray *lines, gpointer data)
{
  PvCli *cli = data;

  pv_cli_print_log (cli, lines);
  for (guint i = 0; cli->json && i < lines->len; i++)
    if (pv_log_get_line (lines, i)->kind == PV_LOG_COPY)
      json_array_append_new (
          pv_cli_get_array (cli, "copies"),
          pv_cli_copy_to_json (cli->study, pv_log_line_get_copy (pv_log_get_line (lines, i), cli->study)));
  g_array_unref (lines);
}

static void
add_results_to_json (PvCli *cli, const PvRun *run)
{
  json_t *fetched = pv_cli_get_object (cli, "fetched");

  for (guint i = 0; i < run->results->len; i++)
    {
      PvEndpoint target = g_array_index (cli->study->step->targets, PvEndpoint, i);
      const PvTensor *tensor = run->results->pdata[i];
      g_autofree char *name = pv_graph_dup_tensor_name (cli->study->graph, target);

      json_object_set_new (fetched, name,
                           json_pack ("{s:s, s:s?, s:o?}", "device",
                                      pv_placement_get_device (cli->study->placement, target.node)->full_name,
                                      "dtype", tensor ? pv_dtype_get_name (tensor->dtype) : NULL, "shape",
                                      tensor ? pv_shape_to_json (&tensor->shape) : NULL));
    }
  pv_cli_get_array (cli, "copies");
  json_object_set_new (cli->json, "step_ms",
                       json_pack ("{s:f, s:f}", "median", pv_run_get_median_ms (run), "min",
                                  g_array_index (run->step_ms, double, 0)));
  json_object_set_new (cli->json, "emulated", json_boolean (pv_run_is_emulated (run)));
}

/* The targets are the fetches, in their order. */
static gboolean
save_results (GStrv fetches, const PvRun *run, GError **error)
{
  for (guint i = 0; fetches && fetches[i]; i++)
    if (strchr (fetches[i], '=')
        && !pv_npy_write (strchr (fetches[i], '=') + 1, run->results->pdata[i], error))
      return FALSE;
  return TRUE;
}

gboolean
pv_cli_run (PvCli *cli, GError **error)
{
  g_autoptr (PvRun) run = NULL;

  if (cli->repeat < 1)
    return pv_fail (error, PV_ERROR_USAGE, _ ("--repeat takes a number from 1 up"));

  run = pv_run (cli->study, (guint) cli->repeat, log_lines, cli, NULL);
  pv_cli_fail_with (cli, run->problems);
  if (run->problems->len > 0)
    return TRUE;

  if (cli->json)
    add_results_to_json (cli, run);
  return save_results (cli->options.fetches, run, error);
}
