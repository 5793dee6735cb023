#include <string.h>

#include "app/cli/pv-cli-command.h"
#include "core/formats/pv-npy.h"
#include "core/formats/pv-trace.h"
#include "core/formats/pv-value-json.h"
#include "core/jobs/pv-run.h"

static char *trace;
static gboolean allows_tf32;

static const GOptionEntry run_entries[] = {
  {
      .long_name = "trace",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_FILENAME,
      .arg_data = &trace,
      .description = N_ ("run: write the timeline, for Perfetto"),
      .arg_description = "OUT.json",
  },
  {
      .long_name = "tf32",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &allows_tf32,
      .description = N_ ("run: let CUDA cards compute float32 products in TF32"),
  },
  G_OPTION_ENTRY_NULL,
};

static gboolean
refuse_run_option (const char *option, GError **error)
{
  return pv_fail (error, PV_ERROR_USAGE, _ ("only run takes %s"), option);
}

const PvCliOptionSet pv_cli_run_options = {
  .entries = run_entries,
  .refuse = refuse_run_option,
};

static void
add_copy_to_json (PvCli *cli, const PvLogLine *line)
{
  json_t *copy = pv_cli_copy_to_json (cli->study, line);

  if (line->n_times > 0)
    json_object_set_new (copy, "times", json_integer ((json_int_t) line->n_times));
  json_array_append_new (pv_cli_get_array (cli, "copies"), copy);
}

static void
log_lines (GArray *lines, gpointer data)
{
  PvCli *cli = data;

  pv_cli_erase_progress (cli);
  pv_cli_print_log (cli, lines);
  for (guint i = 0; cli->json && i < lines->len; i++)
    if (pv_log_get_line (lines, i)->kind == PV_LOG_COPY)
      add_copy_to_json (cli, pv_log_get_line (lines, i));
  g_array_unref (lines);
}

static void
add_peaks_to_json (PvCli *cli, const PvTimeline *timeline)
{
  json_t *peaks = pv_cli_get_object (cli, "peak_bytes");

  for (guint i = 0; i < cli->study->machine->n_devices; i++)
    json_object_set_new (peaks, cli->study->machine->devices[i].full_name,
                         json_integer ((json_int_t) timeline->peaks[i]));
}

/* JSON has no number for a loss that has run away. */
static json_t *
history_to_json (const GArray *history)
{
  json_t *values = json_array ();

  for (guint i = 0; i < history->len; i++)
    {
      json_t *value = json_real (g_array_index (history, double, i));

      json_array_append_new (values, value ? value : json_null ());
    }
  return values;
}

static void
add_results_to_json (PvCli *cli, const PvRun *run)
{
  json_t *fetched = pv_cli_get_object (cli, "fetched");

  for (guint i = 0; i < run->results->len; i++)
    {
      PvEndpoint target = g_array_index (cli->study->step->targets, PvEndpoint, i);
      const PvTensor *tensor = run->results->pdata[i];
      const GArray *history = run->histories->pdata[i];
      guint device = pv_optimised_get_result_device (cli->study->optimised, target);
      g_autofree char *name = pv_graph_dup_tensor_name (cli->study->graph, target);
      const char *dtype = tensor ? pv_dtype_get_name (tensor->dtype) : NULL;
      json_t *shape = tensor ? pv_shape_to_json (&tensor->shape) : NULL;

      json_object_set_new (fetched, name,
                           json_pack ("{s:s, s:s?, s:o?}", "device",
                                      cli->study->machine->devices[device].full_name, "dtype", dtype, "shape",
                                      shape));
      if (history->len > 1)
        json_object_set_new (json_object_get (fetched, name), "history", history_to_json (history));
    }
  pv_cli_get_array (cli, "copies");
  pv_cli_add_feed_copies (cli, PV_NONE);
  json_object_set_new (cli->json, "step_ms",
                       json_pack ("{s:f, s:f}", "median", pv_get_median (run->step_ms), "min",
                                  g_array_index (run->step_ms, double, 0)));
  json_object_set_new (cli->json, "set_up_ms", json_real (run->set_up_ms));
  json_object_set_new (cli->json, "emulated", json_boolean (pv_run_is_emulated (run)));
  json_object_set_new (cli->json, "tf32", json_boolean (run->has_used_tf32));
  add_peaks_to_json (cli, run->timeline);
}

/* The targets are the fetches, in their order. */
static gboolean
save_results (GStrv fetches, const PvRun *run, GError **error)
{
  for (guint i = 0; fetches && fetches[i]; i++)
    {
      const char *path = strchr (fetches[i], '=');

      if (path && !run->results->pdata[i])
        return pv_fail (
            error, PV_ERROR_USAGE,
            _ ("--fetch %s: a handle has no value to save; fetch a ReadVariableOp of it. Nor has a list, or a tensor in a branch that was not taken"),
            fetches[i]);
      if (path && !pv_npy_write (path + 1, run->results->pdata[i], error))
        return FALSE;
    }
  return TRUE;
}

/* Before the run, which may be long. */
static gboolean
check_outputs (const PvCli *cli, GError **error)
{
  PvReadFiles *read_files = cli->study->document->read_files;

  for (GStrv fetch = cli->options.fetches; fetch && *fetch; fetch++)
    {
      const char *equals = strchr (*fetch, '=');

      if (equals && !pv_read_files_check_output (read_files, equals + 1, PV_CONTENT_TENSOR, error))
        return FALSE;
    }
  return !trace || pv_read_files_check_output (read_files, trace, PV_CONTENT_OTHER, error);
}

static gboolean
run_command (PvCli *cli, GError **error)
{
  PvRunOptions options = {
    .n_steps = pv_cli_get_repeat (1),
    .seed = g_random_int (),
    .log = log_lines,
    .data = cli,
    .allows_tf32 = allows_tf32,
  };
  PvProgressSink progress = pv_cli_make_progress_sink (cli);
  g_autoptr (PvRun) run = NULL;

  if (!check_outputs (cli, error))
    return FALSE;

  run = pv_run (cli->study, &options, &progress);
  pv_cli_erase_progress (cli);
  if (run->caution)
    pv_cli_warn (cli, run->caution);
  pv_cli_warn_of (cli, cli->study->hazards);
  pv_cli_fail_with (cli, run->problems);
  if (run->problems->len > 0)
    return TRUE;

  if (cli->json)
    add_results_to_json (cli, run);
  if (!save_results (cli->options.fetches, run, error))
    return FALSE;
  return !trace || pv_trace_write (trace, run->timeline, error);
}

static const PvCliOptionSet *const option_sets[] = {
  &pv_cli_repeat_options,
  &pv_cli_run_options,
  &pv_cli_measure_options,
  NULL,
};

const PvCliCommand pv_cli_run_command = {
  .name = "run",
  .usage = "FILE",
  .summary = N_ ("Run the step, and print its log and results"),
  .min_arguments = 1,
  .max_arguments = 1,
  .takes_placer = TRUE,
  .option_sets = option_sets,
  .run = run_command,
};
