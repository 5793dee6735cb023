#include "app/cli/pv-cli.h"
#include "app/pv-app-locale.h"
#include "app/pv-app-options.h"
#include "config.h"
#include <errno.h>

typedef struct
{
  const char *name;
  const char *usage;
  guint min_arguments;
  guint max_arguments;
  gboolean (*run) (PvCli *cli, GError **error);
  gboolean places; /* it takes a --placer */
  const char *summary;
} Command;

static const Command commands[] = {
  { "devices", "[FILE]", 0, 1, pv_cli_devices, FALSE,
    N_ ("List this computer's devices, and those of the machine") },
  { "place", "FILE", 1, 1, pv_cli_place, TRUE,
    N_ ("Print each node's device as TensorFlow would, then the copies") },
  { "explain", "FILE [NODE]", 1, 2, pv_cli_explain, TRUE,
    N_ ("Say why a node is where it is, or which nodes are not on a GPU") },
  { "run", "FILE", 1, 1, pv_cli_run, TRUE, N_ ("Run the step, and print its log and results") },
  { "compare", "FILE", 1, 1, pv_cli_compare, FALSE,
    N_ ("Run the step on each real device in turn, and compare them") },
  { "export", "FILE -o OUT", 1, 1, pv_cli_export, TRUE,
    N_ ("Write the placement as SVG, PNG, PDF, DOT or CSV") },
  { "calibrate", "", 0, 0, pv_cli_calibrate, FALSE,
    N_ ("Measure the real devices and links, for the sake of predictions") },
  { "selftest", "", 0, 0, pv_cli_selftest, FALSE,
    N_ ("Check every primitive on this computer's devices, and the copies between them") },
};

static char *
list_commands (void)
{
  GString *text = g_string_new (
      _ ("Shows where TensorFlow puts each op of a graph, why, and what gets copied.\n\nCommands:"));

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (text, "\n  %-10s%-12s %s", commands[i].name, commands[i].usage,
                            _ (commands[i].summary));
  return g_string_free (text, FALSE);
}

static gboolean
parse_options (PvCli *cli, GStrv *words, gboolean *wants_version, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("COMMAND [FILE]"));
  g_autofree char *summary = list_commands ();
  gboolean json;
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &cli->output,
      N_ ("export: the file to write; place: a copy of the model, with the pins"), "OUT" },
    { "bake", 0, 0, G_OPTION_ARG_NONE, &cli->bakes, N_ ("place -o: write every assigned device"), NULL },
    { "max-copy-bytes", 0, 0, G_OPTION_ARG_STRING, &cli->max_copy_bytes,
      N_ ("place: fail if the step copies more between devices"), "N" },
    { "expand", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->export.expand,
      N_ ("export: open a group, or all of them"), "SCOPE|all" },
    { "set-aside", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->export.set_aside,
      N_ ("export: leave a scope out"), "SCOPE" },
    { "step-only", 0, 0, G_OPTION_ARG_NONE, &cli->export.step_only,
      N_ ("export: leave out what the step does not need"), NULL },
    { "whole", 0, 0, G_OPTION_ARG_NONE, &cli->export.whole,
      N_ ("export: also draw what only saves and restores a SavedModel"), NULL },
    { "boundaries-only", 0, 0, G_OPTION_ARG_NONE, &cli->export.boundaries_only,
      N_ ("export: keep only the two ends of each copy"), NULL },
    { "colour-by", 0, 0, G_OPTION_ARG_STRING, &cli->export.colour_by,
      N_ ("export: what the colours stand for"), "device|kernel|observed|memory" },
    { "dark", 0, 0, G_OPTION_ARG_NONE, &cli->export.dark, N_ ("export: draw on a dark background"), NULL },
    { "scale", 0, 0, G_OPTION_ARG_STRING, &cli->export.scale,
      N_ ("export: from 0.5 to 4 times the full size"), "X" },
    { "table", 0, 0, G_OPTION_ARG_STRING, &cli->export.table, N_ ("export: what the rows of a CSV are"),
      "nodes|copies" },
    { "repeat", 0, 0, G_OPTION_ARG_INT, &cli->repeat, N_ ("run, compare: time this many steps"), "N" },
    { "trace", 0, 0, G_OPTION_ARG_FILENAME, &cli->trace, N_ ("run: write the timeline, for Perfetto"),
      "OUT.json" },
    { "measure", 0, 0, G_OPTION_ARG_NONE, &cli->measures,
      N_ ("Run the step on each real device first, and predict from those times"), NULL },
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, N_ ("Print one JSON object and nothing else"), NULL },
    { "version", 0, 0, G_OPTION_ARG_NONE, wants_version, N_ ("Print the version"), NULL },
    G_OPTION_ENTRY_NULL,
  };
  GOptionGroup *group = g_option_group_new ("placeviz", "", "", NULL, NULL);

  pv_app_options_add (group, &cli->options);
  g_option_group_add_entries (group, entries);
  g_option_context_set_main_group (context, group);
  g_option_context_set_summary (context, summary);
  g_option_context_set_description (
      context,
      _ ("Exit status: 0 done; 1 the graph cannot be placed or run; 2 bad usage or an unreadable file."));
  return g_option_context_parse_strv (context, words, error);
}

static gboolean
has_export_options (const PvCliExport *export)
{
  return export->expand || export->set_aside || export->step_only || export->whole || export->boundaries_only
         || export->dark || export->scale || export->colour_by || export->table;
}

static void
clear_export_options (PvCliExport *export)
{
  g_strfreev (export->expand);
  g_strfreev (export->set_aside);
  g_free (export->scale);
  g_free (export->colour_by);
  g_free (export->table);
}

static gboolean
check_usage (const PvCli *cli, const Command *command, GError **error)
{
  guint n_arguments = g_strv_length (cli->arguments);

  gboolean has_log_alone = n_arguments == 0 && cli->options.observed && command->run == pv_cli_place;

  if ((n_arguments < command->min_arguments && !has_log_alone) || n_arguments > command->max_arguments)
    return pv_fail (error, PV_ERROR_USAGE, _ ("usage: %s %s %s [OPTION...]"), g_get_prgname (), command->name,
                    command->usage);
  if (has_export_options (&cli->export) && command->run != pv_cli_export)
    return pv_fail (error, PV_ERROR_USAGE, _ ("only export takes the options that --help marks as its own"));
  if (cli->output && command->run != pv_cli_export && command->run != pv_cli_place)
    return pv_fail (error, PV_ERROR_USAGE, _ ("only place and export take -o"));
  if (cli->bakes && !(cli->output && command->run == pv_cli_place))
    return pv_fail (error, PV_ERROR_USAGE, _ ("--bake goes with place -o"));
  if (cli->max_copy_bytes && command->run != pv_cli_place)
    return pv_fail (error, PV_ERROR_USAGE, _ ("only place takes --max-copy-bytes"));
  if (cli->repeat != PV_CLI_UNSET && cli->repeat != 1 && command->run != pv_cli_run
      && command->run != pv_cli_compare)
    return pv_fail (error, PV_ERROR_USAGE, _ ("only run and compare take --repeat"));
  if (cli->repeat != PV_CLI_UNSET && cli->repeat < 1)
    return pv_fail (error, PV_ERROR_USAGE, _ ("--repeat takes a number from 1 up"));
  if (cli->trace && command->run != pv_cli_run)
    return pv_fail (error, PV_ERROR_USAGE, _ ("only run takes --trace"));
  if (cli->measures && !command->places)
    return pv_fail (error, PV_ERROR_USAGE, _ ("only place, explain, run and export take --measure"));
  return TRUE;
}

static gboolean
run_command (PvCli *cli, const Command *command, GError **error)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);

  if (!check_usage (cli, command, error))
    return FALSE;
  cli->study = cli->arguments[0] ? pv_open_file (cli->arguments[0], &cli->options, notes, NULL, error)
                                 : pv_open_empty (&cli->options, notes, error);
  for (guint i = 0; i < notes->len && command->max_arguments > 0; i++)
    pv_cli_warn (cli, notes->pdata[i]);
  return cli->study && (!command->places || pv_cli_choose_placement (cli, error))
         && command->run (cli, error);
}

static gboolean
dispatch (PvCli *cli, GStrv *words, GError **error)
{
  gboolean wants_version = FALSE;

  if (!parse_options (cli, words, &wants_version, error))
    return FALSE;
  if (wants_version)
    {
      if (cli->json)
        json_object_set_new (cli->json, "version", json_string (PV_VERSION));
      else
        puts ("placeviz-cli " PV_VERSION);
      return TRUE;
    }
  if (!(*words)[1])
    return pv_fail (error, PV_ERROR_USAGE, _ ("no command is given; --help lists them"));

  cli->arguments = *words + 2;
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal ((*words)[1], commands[i].name))
      return run_command (cli, &commands[i], error);
  return pv_fail (error, PV_ERROR_USAGE, _ ("there is no command '%s'; --help lists them"), (*words)[1]);
}

static void
finish_output (PvCli *cli)
{
  if (cli->json)
    {
      pv_cli_get_array (cli, "errors");
      json_dumpf (cli->json, stdout, JSON_INDENT (1) | JSON_REAL_PRECISION (15));
      putchar ('\n');
      g_clear_pointer (&cli->json, json_decref);
    }
  if (fflush (stdout) != 0 || ferror (stdout))
    {
      g_autofree char *message =
          g_strdup_printf (_ ("the output could not be written: %s"), g_strerror (errno));

      pv_cli_fail (cli, PV_EXIT_USAGE, NULL, message);
    }
}

int
main (int argc, char **argv)
{
  g_auto (GStrv) words = g_strdupv (argv);
  g_autoptr (GError) error = NULL;
  /* Its study is left to the system, which frees a large one much faster than we could. */
  static PvCli cli = { .repeat = PV_CLI_UNSET };

  pv_app_set_locale ();
  g_set_prgname ("placeviz-cli");

  /* Found before parsing, because a mistake in the options is reported in JSON too. */
  if (g_strv_contains ((const char *const *) argv, "--json"))
    cli.json = json_object ();
  if (!dispatch (&cli, &words, &error))
    pv_cli_fail_in_one_line (&cli, PV_EXIT_USAGE, NULL, error->message);
  finish_output (&cli);

  pv_options_clear (&cli.options);
  g_free (cli.output);
  g_free (cli.trace);
  g_free (cli.max_copy_bytes);
  clear_export_options (&cli.export);
  return (int) cli.status;
}
