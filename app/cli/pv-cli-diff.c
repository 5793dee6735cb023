#include "app/cli/pv-cli-export.h"
#include "core/report/pv-difference.h"

#define WHAT_WIDTH 38
#define VALUE_WIDTH 18

static const char *
get_name (const PvStudy *study, const GArray *nodes, guint index)
{
  return study->graph->nodes[g_array_index (nodes, guint, index)]->name;
}

static const char *
get_label (const PvDevice *device)
{
  return device ? device->label : _ ("no device");
}

static void
print_nodes (const char *sign, const PvStudy *study, const GArray *nodes)
{
  for (guint i = 0; i < nodes->len; i++)
    pv_cli_print_line (
        stdout, "%s %s: %s", sign, get_name (study, nodes, i),
        get_label (pv_placement_get_device (study->placement, g_array_index (nodes, guint, i))));
}

static void
print_moved (const PvDifference *difference)
{
  for (guint i = 0; i < difference->moved->len; i++)
    {
      guint node = g_array_index (difference->moved, guint, i);

      pv_cli_print_line (stdout, "~ %s: %s -> %s", get_name (difference->after, difference->moved, i),
                         get_label (pv_difference_get_old_device (difference, node)),
                         get_label (pv_placement_get_device (difference->after->placement, node)));
    }
}

/* printf() would pad by bytes, and a minus or a micro sign has several. */
static int
pad (const char *text, int width)
{
  return width + (int) strlen (text) - (int) g_utf8_strlen (text, -1);
}

static void
print_row (const char *what, const char *before, const char *after, const char *change)
{
  g_autofree char *row =
      g_strdup_printf ("%-*s%*s%*s%*s", pad (what, WHAT_WIDTH), what, pad (before, VALUE_WIDTH), before,
                       pad (after, VALUE_WIDTH), after, pad (change, VALUE_WIDTH), change);

  pv_cli_print_line (stdout, "%s", g_strchomp (row));
}

static void
print_difference (const PvDifference *difference)
{
  g_autoptr (GArray) figures = pv_difference_list_figures (difference);

  print_nodes ("-", difference->before, difference->removed);
  print_nodes ("+", difference->after, difference->added);
  print_moved (difference);
  pv_cli_print_line (stdout, _ ("Nodes: %u added, %u removed, %u moved."), difference->added->len,
                     difference->removed->len, difference->moved->len);
  putchar ('\n');
  print_row ("", _ ("Before"), _ ("After"), _ ("Change"));
  for (guint i = 0; i < figures->len; i++)
    {
      const PvFigure *figure = &g_array_index (figures, PvFigure, i);
      g_autofree char *before = pv_figure_dup_side (figure, FALSE);
      g_autofree char *after = pv_figure_dup_side (figure, TRUE);
      g_autofree char *change = pv_figure_dup_text (figure, figure->after - figure->before, TRUE);

      print_row (figure->what, before, after, change);
    }
}

static const char *
get_full_name (const PvDevice *device)
{
  return device ? device->full_name : NULL;
}

static json_t *
moved_to_json (const PvDifference *difference)
{
  json_t *list = json_array ();

  for (guint i = 0; i < difference->moved->len; i++)
    {
      guint node = g_array_index (difference->moved, guint, i);

      json_array_append_new (
          list, json_pack ("{s:s, s:s?, s:s?}", "node", get_name (difference->after, difference->moved, i),
                           "from", get_full_name (pv_difference_get_old_device (difference, node)), "to",
                           get_full_name (pv_placement_get_device (difference->after->placement, node))));
    }
  return list;
}

static json_t *
side_to_json (const PvStudy *study)
{
  const PvPrediction *prediction = pv_study_get_prediction (study);
  json_t *side = json_pack ("{s:o, s:n, s:n}", "step_copies",
                            pv_cli_copy_total_to_json (&study->copies->in_step), "makespan_us", "memory");
  json_t *memory;

  if (!prediction)
    return side;

  memory = json_object ();
  for (guint device = 0; device < study->machine->n_devices; device++)
    json_object_set_new (memory, study->machine->devices[device].full_name,
                         json_integer (pv_round_amount (prediction->schedule->used[device])));
  json_object_set_new (side, "makespan_us", json_real (prediction->schedule->makespan));
  json_object_set_new (side, "memory", memory);
  json_object_set_new (side, "at_least", json_boolean (pv_prediction_is_least_value (prediction)));
  return side;
}

static void
add_difference_to_json (PvCli *cli, const PvDifference *difference)
{
  json_object_set_new (cli->json, "added",
                       pv_cli_names_to_json (difference->after->graph, difference->added));
  json_object_set_new (cli->json, "removed",
                       pv_cli_names_to_json (difference->before->graph, difference->removed));
  json_object_set_new (cli->json, "moved", moved_to_json (difference));
  json_object_set_new (cli->json, "before", side_to_json (difference->before));
  json_object_set_new (cli->json, "after", side_to_json (difference->after));
}

static gboolean
run_command (PvCli *cli, GError **error)
{
  PvStudy *after = pv_cli_open_other (cli, cli->arguments[1], error);
  g_autoptr (PvStudy) before = NULL;
  g_autoptr (PvDifference) difference = NULL;

  if (!after)
    return FALSE;
  before = g_steal_pointer (&cli->study);
  cli->study = after;
  if (pv_study_has_only_evidence (before) || pv_study_has_only_evidence (after))
    return pv_fail (error, PV_ERROR_USAGE,
                    _ ("diff takes two graphs; to compare one with a log, give place --observed LOG"));

  difference = pv_difference_new (before, after);
  if (pv_cli_get_output () && !pv_cli_export (cli, before, pv_cli_get_export_options (), error))
    return FALSE;
  if (cli->json)
    add_difference_to_json (cli, difference);
  else
    print_difference (difference);
  pv_cli_fail_with (cli, after->placement->errors);
  return TRUE;
}

static const PvCliOptionSet *const option_sets[] = {
  &pv_cli_output_options,
  &pv_cli_export_options,
  NULL,
};

const PvCliCommand pv_cli_diff_command = {
  .name = "diff",
  .usage = "OLD NEW",
  .summary = N_ ("List the nodes that came, went and moved, and what that changes"),
  .min_arguments = 2,
  .max_arguments = 2,
  .takes_placer = TRUE,
  .keeps_stray_layers = TRUE,
  .option_sets = option_sets,
  .run = run_command,
};
