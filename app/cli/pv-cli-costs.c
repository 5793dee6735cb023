/* What the cost model adds to the other commands. */
#include "app/cli/pv-cli-command.h"
#include "core/advice/pv-calibrate.h"
#include "core/base/pv-text.h"
#include "core/jobs/pv-compare.h"

#define MAX_TENSORS_AT_PEAK 10

static gboolean measures;

static const GOptionEntry measure_entries[] = {
  {
      .long_name = "measure",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &measures,
      .description = N_ ("Run the step on each real device first, and predict from those times"),
  },
  G_OPTION_ENTRY_NULL,
};

static gboolean
refuse_measure_option (const char *option, GError **error)
{
  return pv_fail (error, PV_ERROR_USAGE, _ ("only place, explain, run and export take %s"), option);
}

const PvCliOptionSet pv_cli_measure_options = {
  .entries = measure_entries,
  .refuse = refuse_measure_option,
};

static void
take_study (PvCli *cli, PvStudy *study)
{
  pv_study_unref (cli->study);
  cli->study = study;
}

static void
learn (PvCli *cli, const PvTimeline *timeline)
{
  PvStudy *learnt = pv_study_learn (cli->study, timeline);

  if (learnt)
    take_study (cli, learnt);
}

static void
measure (PvCli *cli)
{
  PvRunOptions options = { .n_steps = PV_COMPARE_STEPS };
  PvProgressSink progress = pv_cli_make_progress_sink (cli);
  g_autoptr (GArray) trials = pv_compare (cli->study, &options, &progress);

  pv_cli_erase_progress (cli);
  for (guint i = 0; i < trials->len; i++)
    {
      const PvTrial *trial = &g_array_index (trials, PvTrial, i);
      const PvDevice *device = &cli->study->machine->devices[trial->device];

      if (trial->timeline)
        learn (cli, trial->timeline);
      else if (!pv_device_is_planned (device))
        {
          g_autofree char *warning =
              g_strdup_printf (_ ("The step could not be measured on %s: %s"), device->label, trial->remark);

          pv_cli_warn (cli, warning);
        }
    }
}

static void
propose (PvCli *cli, const PvPlacerOptions *options)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *shortage = NULL;

  cli->proposal = pv_propose (cli->study, options, NULL, &failure);
  if (!cli->proposal)
    {
      /* The errors of a graph that cannot be placed are reported later, and fail the command then. */
      if (cli->study->placement->errors->len > 0)
        pv_cli_warn (cli, failure->message);
      else
        pv_cli_fail_in_one_line (cli, PV_EXIT_FAILED, NULL, failure->message);
      return;
    }

  take_study (cli, pv_study_ref (cli->proposal->after));
  shortage = pv_proposal_dup_shortage (cli->proposal);
  if (shortage)
    pv_cli_fail_in_one_line (cli, PV_EXIT_FAILED, NULL, shortage);
}

gboolean
pv_cli_choose_placement (PvCli *cli, GError **error)
{
  g_return_val_if_fail (cli != NULL, FALSE);

  PvPlacerOptions options;
  PvDeviceSet usable;

  if (!pv_placer_options_parse (&options, &cli->options, error))
    return FALSE;
  if (!pv_placer_options_find_usable (&options, cli->study->machine, &usable, error))
    return FALSE;
  if (measures && pv_study_get_workload (cli->study)->is_given)
    return pv_fail (error, PV_ERROR_USAGE, _ ("--measure runs a graph, and a workload has only costs"));
  if (measures)
    measure (cli);
  if (options.kind != PV_PLACER_RULES)
    propose (cli, &options);
  return TRUE;
}

static json_t *
bytes_to_json (double bytes)
{
  return isinf (bytes) ? json_null () : json_integer (pv_round_amount (bytes));
}

static void
add_schedule_to_json (PvCli *cli, const PvPrediction *prediction)
{
  const PvSchedule *schedule = prediction->schedule;
  json_t *list = pv_cli_get_array (cli, "schedule");

  for (guint i = 0; i < prediction->workload->n_tasks; i++)
    {
      guint task = schedule->order[i];

      json_array_append_new (
          list, json_pack ("{s:s, s:s, s:f, s:f}", "node",
                           cli->study->graph->nodes[prediction->workload->nodes[task]]->name, "device",
                           cli->study->machine->devices[schedule->devices[task]].full_name, "start_us",
                           pv_prediction_get_start (prediction, task), "end_us", schedule->ends[task]));
    }
}

static json_t *
peak_to_json (const PvCli *cli, const PvPrediction *prediction, guint device)
{
  g_autoptr (GPtrArray) live = pv_memory_use_list_peak (prediction->memory, device);
  json_t *list = json_array ();

  for (guint i = 0; i < MIN (live->len, MAX_TENSORS_AT_PEAK); i++)
    {
      const PvAllocation *allocation = live->pdata[i];
      g_autofree char *name = pv_graph_dup_tensor_name (
          cli->study->graph, prediction->workload->products[allocation->product].tensor);

      json_array_append_new (list, json_pack ("{s:s, s:o, s:b}", "tensor", name, "bytes",
                                              bytes_to_json (allocation->bytes), "received",
                                              allocation->is_received));
    }
  return list;
}

static json_t *
memory_to_json (const PvCli *cli, const PvPrediction *prediction)
{
  const PvWorkload *workload = prediction->workload;
  json_t *memory = json_object ();

  for (guint device = 0; device < workload->n_devices; device++)
    {
      json_t *entry = json_object ();

      json_object_set_new (entry, "bytes", bytes_to_json (prediction->schedule->used[device]));
      json_object_set_new (entry, "capacity", bytes_to_json (workload->capacities[device]));
      json_object_set_new (entry, "largest", peak_to_json (cli, prediction, device));
      json_object_set_new (memory, workload->machine->devices[device].full_name, entry);
    }
  return memory;
}

static json_t *
range_to_json (PvTimeRange range)
{
  return json_pack ("[f, o]", range.least, isinf (range.most) ? json_null () : json_real (range.most));
}

static json_t *
basis_to_json (const PvPrediction *prediction)
{
  const PvWorkload *workload = prediction->workload;
  g_autofree char *basis = pv_prediction_dup_basis (prediction);
  json_t *object = json_object ();

  json_object_set_new (object, "basis", json_string (basis));
  json_object_set_new (object, "ops", json_integer (workload->n_tasks));
  json_object_set_new (object, "measured_ops", json_integer (pv_prediction_count_measured (prediction)));
  json_object_set_new (object, "unknown_shape_ops", json_integer (workload->n_guessed));
  json_object_set_new (object, "uncounted_loops", json_integer (workload->n_uncounted_loops));
  json_object_set_new (object, "at_least", json_boolean (pv_prediction_is_least_value (prediction)));
  return object;
}

static void
add_prediction_to_json (PvCli *cli, const PvPrediction *prediction)
{
  const PvPrediction *rules = cli->proposal ? pv_study_get_prediction (cli->proposal->before) : prediction;

  add_schedule_to_json (cli, prediction);
  json_object_set_new (cli->json, "makespan_us", json_real (prediction->schedule->makespan));
  json_object_set_new (cli->json, "makespan_range_us", range_to_json (pv_prediction_get_range (prediction)));
  json_object_set_new (cli->json, "rules_makespan_us", json_real (rules ? rules->schedule->makespan : 0));
  json_object_set_new (cli->json, "memory", memory_to_json (cli, prediction));
  json_object_set_new (cli->json, "overflow_bytes", bytes_to_json (prediction->schedule->overflow));
  json_object_set_new (cli->json, "prediction", basis_to_json (prediction));
}

static void
add_layers_to_json (PvCli *cli)
{
  const PvLayerMap *layers = pv_study_get_layers (cli->proposal->before);
  g_autofree guint *devices = pv_proposal_dup_layer_devices (cli->proposal);
  json_t *list = pv_cli_get_array (cli, "layers");

  for (guint link = 0; link < layers->n_links; link++)
    json_array_append_new (list,
                           json_pack ("{s:s, s:s}", "layer", pv_layer_map_get_link (layers, link)->title,
                                      "device", cli->study->machine->devices[devices[link]].full_name));
  json_object_set_new (cli->json, "layers_are_whole", json_boolean (cli->proposal->has_whole_layers));
}

static json_t *
count_to_json (gint64 count)
{
  return count > 0 ? json_integer (count) : json_null ();
}

static void
add_obstacles_to_json (PvCli *cli)
{
  const PvProposal *proposal = cli->proposal;

  if (proposal->makespan_if_released > 0)
    json_object_set_new (cli->json, "released_makespan_us", json_real (proposal->makespan_if_released));
  if (!proposal->overflows_gpus)
    return;
  json_object_set_new (cli->json, "largest_batch", count_to_json (proposal->fit.largest_batch));
  json_object_set_new (cli->json, "gpus_needed", count_to_json (proposal->fit.n_gpus));
}

static void
add_proposal_to_json (PvCli *cli)
{
  g_autoptr (GArray) pins = pv_proposal_dup_full_pins (cli->proposal);

  json_object_set_new (cli->json, "pins", pv_cli_pins_to_json (pins));
  json_object_set_new (cli->json, "lower_bound_us", json_real (cli->proposal->lower_bound));
  add_layers_to_json (cli);
  add_obstacles_to_json (cli);
}

static void
print_proposal (const PvProposal *proposal)
{
  g_autoptr (GPtrArray) runs = pv_proposal_describe_runs (proposal);
  g_autofree char *options = pv_proposal_dup_options (proposal, TRUE);

  for (guint i = 0; i < runs->len; i++)
    pv_cli_print_line (stdout, "%s", (const char *) runs->pdata[i]);
  if (runs->len > 0)
    putchar ('\n');
  puts (options);
}

static void
print_prediction (const PvCli *cli, const PvPrediction *prediction)
{
  g_autofree char *own = pv_prediction_dup_summary (prediction);
  g_autofree char *summary = cli->proposal ? pv_proposal_dup_summary (cli->proposal)
                                           : g_strdup_printf (_ ("Predicted step: %s."), own);
  g_autofree char *outlook = cli->proposal ? pv_proposal_dup_outlook (cli->proposal) : NULL;
  g_autofree char *range = pv_prediction_dup_range (prediction);
  g_autofree char *basis = pv_prediction_dup_basis (prediction);

  putchar ('\n');
  if (cli->proposal && cli->proposal->pins->len > 0)
    print_proposal (cli->proposal);
  pv_cli_print_line (stdout, "%s", summary);
  if (range)
    pv_cli_print_line (stdout, "%s", range);
  if (outlook)
    pv_cli_print_line (stdout, "%s", outlook);
  for (guint device = 0; device < prediction->workload->n_devices; device++)
    {
      g_autofree char *memory = pv_prediction_dup_memory (prediction, device);

      pv_cli_print_line (stdout, _ ("Predicted memory of %s: %s"), cli->study->machine->devices[device].label,
                         memory);
    }
  puts (basis);
}

void
pv_cli_report_costs (PvCli *cli)
{
  g_return_if_fail (cli != NULL);

  gboolean is_workload = pv_typing_has_given_costs (cli->study->typing);
  gboolean is_wanted = cli->options.placer || cli->options.profiles || measures || is_workload;
  const PvPrediction *prediction;

  /* There is no proposal either, since that takes --placer. */
  if (!is_wanted)
    return;

  prediction = pv_study_get_prediction (cli->study);
  if (!cli->json)
    {
      if (prediction)
        print_prediction (cli, prediction);
      return;
    }

  pv_cli_get_array (cli, "schedule");
  if (prediction)
    add_prediction_to_json (cli, prediction);
  if (cli->proposal)
    add_proposal_to_json (cli);
}
