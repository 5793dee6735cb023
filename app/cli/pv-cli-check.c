#include "app/cli/pv-cli-command.h"
#include "core/report/pv-guard.h"
#include "core/study/pv-open-inputs.h"

static char *baseline;

static const GOptionEntry check_entries[] = {
  {
      .long_name = "baseline",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_FILENAME,
      .arg_data = &baseline,
      .description = N_ ("check: fail if a node is off the GPU that was not in this file"),
      .arg_description = "OLD",
  },
  G_OPTION_ENTRY_NULL,
};

static gboolean
refuse_check_option (const char *option, GError **error)
{
  return pv_fail (error, PV_ERROR_USAGE, _ ("only check takes %s"), option);
}

const PvCliOptionSet pv_cli_check_options = {
  .entries = check_entries,
  .refuse = refuse_check_option,
};

static void
report_breaches (PvCli *cli, const GArray *breaches)
{
  for (guint i = 0; i < breaches->len; i++)
    {
      const PvBreach *breach = &g_array_index (breaches, PvBreach, i);
      const char *node = breach->node == PV_NONE ? NULL : cli->study->graph->nodes[breach->node]->name;
      json_t *errors;

      pv_cli_fail_in_one_line (cli, PV_EXIT_FAILED, node, breach->message);
      if (!cli->json)
        continue;
      errors = pv_cli_get_array (cli, "errors");
      json_object_set_new (json_array_get (errors, json_array_size (errors) - 1), "cause",
                           json_string (pv_breach_kind_get_key (breach->kind)));
    }
}

/* A check that cannot fail should not pass in silence. */
static void
warn_of_blind_spots (PvCli *cli)
{
  g_autofree char *hint = pv_study_dup_size_hint (cli->study);

  if (hint)
    pv_cli_warn (cli, hint);
  if (baseline && !pv_machine_has_gpu (cli->study->machine))
    pv_cli_warn (cli, _ ("The machine has no GPU, so no node can fall off one. Give --machine CPU:0,GPU:0."));
}

static gboolean
run_command (PvCli *cli, GError **error)
{
  g_autoptr (PvStudy) old = baseline ? pv_cli_open_other (cli, baseline, error) : NULL;
  PvGuard guard = { .max_copy_bytes = pv_cli_get_copy_budget (), .baseline = old };
  g_autoptr (GArray) breaches = NULL;
  g_autofree char *summary = NULL;

  if (baseline && !old)
    return FALSE;
  if (pv_study_has_only_evidence (cli->study) || (old && pv_study_has_only_evidence (old)))
    return pv_fail (error, PV_ERROR_USAGE, _ ("check takes graphs, and a log is none"));

  breaches = pv_guard_check (&guard, cli->study);
  pv_cli_warn_of (cli, cli->study->shapes->problems);
  pv_cli_warn_of (cli, cli->study->hazards);
  warn_of_blind_spots (cli);
  report_breaches (cli, breaches);

  summary = pv_study_dup_summary (cli->study, 0);
  if (cli->json)
    {
      json_object_set_new (cli->json, "passed", json_boolean (cli->status == PV_EXIT_DONE));
      json_object_set_new (cli->json, "step_copies",
                           pv_cli_copy_total_to_json (&cli->study->copies->in_step));
    }
  else if (cli->status == PV_EXIT_DONE)
    pv_cli_print_line (stdout, _ ("Passed: %s"), summary);
  return TRUE;
}

static const PvCliOptionSet *const option_sets[] = {
  &pv_cli_budget_options,
  &pv_cli_check_options,
  NULL,
};

const PvCliCommand pv_cli_check_command = {
  .name = "check",
  .usage = "FILE",
  .summary = N_ ("Fail on anything that should stop a build"),
  .min_arguments = 1,
  .max_arguments = 1,
  .takes_placer = TRUE,
  .keeps_stray_layers = TRUE,
  .option_sets = option_sets,
  .run = run_command,
};
