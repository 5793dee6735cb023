#include "app/cli/pv-cli-command.h"
#include "core/base/pv-text.h"
#include "core/jobs/pv-write-back.h"
#include "core/report/pv-copy-table.h"
#include "core/study/pv-open-inputs.h"

#define MAX_COPIES_BLAMED 10
#define MAX_COPIES_RECALLED 3

static gboolean bakes;

static const GOptionEntry bake_entries[] = {
  {
      .long_name = "bake",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &bakes,
      .description = N_ ("place -o: write every assigned device"),
  },
  G_OPTION_ENTRY_NULL,
};

static gboolean
refuse_bake_option (const char *option, GError **error)
{
  return pv_fail (error, PV_ERROR_USAGE, _ ("%s goes with place -o"), option);
}

static gboolean
check_bake (GError **error)
{
  if (bakes && !pv_cli_get_output ())
    return refuse_bake_option ("--bake", error);
  return TRUE;
}

const PvCliOptionSet pv_cli_bake_options = {
  .entries = bake_entries,
  .refuse = refuse_bake_option,
  .check = check_bake,
};

static void
add_node_to_json (PvCli *cli, guint node)
{
  const PvPlacement *placement = cli->study->placement;
  const PvDevice *device = pv_placement_get_device (placement, node);
  const char *name = cli->study->graph->nodes[node]->name;
  g_autofree char *reason = pv_study_dup_reason (cli->study, node);
  const char *fate = pv_fate_get_word (pv_optimised_get_fate (cli->study->optimised, node));

  if (fate)
    json_object_set_new (pv_cli_get_object (cli, "optimised"), name, json_string (fate));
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
  json_t *between = pv_cli_get_array (cli, "copies");
  json_t *within = pv_cli_get_array (cli, "host_copies");

  for (guint i = 0; i < copies->len; i++)
    {
      const PvLogLine *line = pv_log_get_line (copies, i);

      if (line->kind != PV_LOG_FEED_COPY)
        json_array_append_new (line->kind == PV_LOG_COPY ? between : within,
                               pv_cli_copy_to_json (cli->study, line));
    }
}

static void
add_framework_to_json (PvCli *cli)
{
  const PvFramework *framework = cli->study->framework;

  json_object_set_new (cli->json, "framework", json_sprintf ("%s %s", framework->title, framework->release));
  pv_settings_add_choices_to_json (&cli->study->document->settings, cli->json);
}

void
pv_cli_add_placement (PvCli *cli, guint first, guint end, const GArray *copies)
{
  g_return_if_fail (cli != NULL);
  g_return_if_fail (copies != NULL);

  add_framework_to_json (cli);
  pv_cli_get_object (cli, "placement");
  pv_cli_get_object (cli, "requests");
  pv_cli_get_object (cli, "reasons");
  pv_cli_get_object (cli, "optimised");
  for (guint node = first; node < end; node++)
    if (pv_typing_is_listed (cli->study->typing, node) || end == first + 1)
      add_node_to_json (cli, node);
  add_copies_to_json (cli, copies);
  pv_cli_add_feed_copies (cli, end == first + 1 ? first : PV_NONE);
}

void
pv_cli_report_problems (PvCli *cli)
{
  g_return_if_fail (cli != NULL);

  pv_cli_warn_of (cli, cli->study->shapes->problems);
  pv_cli_warn_of (cli, cli->study->hazards);
  pv_cli_fail_with (cli, cli->study->placement->errors);
}

static void
append_largest_copies (GString *out, const PvStudy *study, guint most)
{
  g_autoptr (GArray) rows = pv_copy_table_new (study, PV_COPY_COLUMN_BYTES, TRUE);

  for (guint i = 0; i < MIN (study->copies->in_step.count, most); i++)
    {
      const PvCopy *copy = g_array_index (rows, PvCopyRow, i).copy;
      PvLogLine line = { .kind = PV_LOG_COPY,
                         .index = (guint) (copy - pv_copies_get (study->copies->between, 0)) };

      pv_log_line_append (&line, study, g_string_append (out, "\n  "));
    }
}

/* The step's copies come first in the log, and a long one scrolls them away. */
static void
recall_copies (const PvStudy *study)
{
  g_autofree char *total = pv_copy_total_to_string (&study->copies->in_step);
  g_autoptr (GString) message = g_string_new (NULL);

  if (study->copies->in_step.count == 0 || study->copies->between->len <= MAX_COPIES_BLAMED)
    return;
  g_string_printf (message, _ ("The step makes %s. The largest:"), total);
  append_largest_copies (message, study, MAX_COPIES_RECALLED);
  fflush (stdout);
  fprintf (stderr, "%s: %s\n", g_get_prgname (), message->str);
}

static void
hint_at_sizes (PvCli *cli)
{
  g_autofree char *hint =
      cli->study->copies->in_step.n_unknown > 0 ? pv_study_dup_size_hint (cli->study) : NULL;

  if (hint)
    pv_cli_warn (cli, hint);
}

static void
guard_copies (PvCli *cli, gint64 limit)
{
  const PvCopyTotal *total = &cli->study->copies->in_step;
  g_autofree char *unknown = g_strdup_printf (
      ngettext ("%u copy in the step has an unknown size, and is not counted.",
                "%u copies in the step have an unknown size, and are not counted.", total->n_unknown),
      total->n_unknown);
  g_autoptr (GString) message = g_string_new (NULL);

  if (cli->json)
    json_object_set_new (cli->json, "step_copies", pv_cli_copy_total_to_json (total));
  if (total->bytes <= limit)
    {
      if (total->n_unknown > 0)
        pv_cli_warn (cli, unknown);
      return;
    }

  g_string_printf (
      message, _ ("The step copies %lld bytes between devices, more than the %lld allowed. %s The largest:"),
      (long long) total->bytes, (long long) limit, unknown);
  append_largest_copies (message, cli->study, MAX_COPIES_BLAMED);
  pv_cli_fail (cli, PV_EXIT_FAILED, NULL, message->str);
}

static gboolean
write_back (PvCli *cli, GError **error)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) failure = NULL;
  g_autoptr (PvStudy) baked = bakes ? pv_study_bake (cli->study, notes, &failure) : NULL;
  g_autofree char *shown = g_filename_display_name (pv_cli_get_output ());

  if (failure)
    pv_cli_fail (cli, PV_EXIT_FAILED, NULL, failure->message);
  else if (!pv_write_back (baked ? baked : cli->study, pv_cli_get_output (), notes, error))
    return FALSE;
  else if (cli->json)
    json_object_set_new (cli->json, "output", json_string (shown));
  for (guint i = 0; i < notes->len; i++)
    pv_cli_warn (cli, notes->pdata[i]);
  return TRUE;
}

static gboolean
run_command (PvCli *cli, GError **error)
{
  g_autoptr (GArray) lines = pv_log_new ();
  gint64 budget = pv_cli_get_copy_budget ();

  if (!cli->json)
    pv_log_add_placement (lines, cli->study);
  pv_log_add_copies (lines, cli->study);
  pv_cli_print_log (cli, lines);
  if (cli->json)
    pv_cli_add_placement (cli, 0, cli->study->graph->n_nodes, lines);
  else if (budget == PV_UNKNOWN)
    recall_copies (cli->study);
  if (!cli->json && pv_study_has_only_evidence (cli->study)
      && cli->study->evidence->observation->sightings->len == 0)
    pv_cli_print_diagnosis (cli->study->evidence->observation);
  pv_cli_report_evidence (cli);
  pv_cli_report_costs (cli);
  pv_cli_report_problems (cli);
  hint_at_sizes (cli);
  if (budget != PV_UNKNOWN)
    guard_copies (cli, budget);
  if (pv_cli_get_output ())
    return write_back (cli, error);
  return TRUE;
}

static const PvCliOptionSet *const option_sets[] = {
  &pv_cli_output_options, &pv_cli_bake_options, &pv_cli_budget_options, &pv_cli_measure_options, NULL,
};

const PvCliCommand pv_cli_place_command = {
  .name = "place",
  .usage = "FILE",
  .summary = N_ ("Print each node's device as its framework would, then the copies"),
  .min_arguments = 1,
  .max_arguments = 1,
  .takes_log_alone = TRUE,
  .takes_placer = TRUE,
  .option_sets = option_sets,
  .run = run_command,
};
