#include <errno.h>

#include "app/cli/pv-cli-command.h"
#include "app/pv-app-locale.h"
#include "app/pv-app-options.h"
#include "config.h"

#define JSON_FLAGS (JSON_INDENT (1) | JSON_REAL_PRECISION (15))

/* Both lists are in the order of --help. */
static const PvCliCommand *const commands[] = {
  &pv_cli_devices_command,   &pv_cli_place_command,    &pv_cli_explain_command, &pv_cli_diff_command,
  &pv_cli_check_command,     &pv_cli_run_command,      &pv_cli_compare_command, &pv_cli_export_command,
  &pv_cli_calibrate_command, &pv_cli_selftest_command,
};

static const PvCliOptionSet *const option_sets[] = {
  &pv_cli_output_options, &pv_cli_bake_options,   &pv_cli_budget_options, &pv_cli_check_options,
  &pv_cli_export_options, &pv_cli_repeat_options, &pv_cli_run_options,    &pv_cli_measure_options,
};

static gboolean wants_json;
static gboolean wants_version;

static const GOptionEntry program_entries[] = {
  {
      .long_name = "json",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &wants_json,
      .description = N_ ("Print one JSON object and nothing else"),
  },
  {
      .long_name = "version",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &wants_version,
      .description = N_ ("Print the version"),
  },
  G_OPTION_ENTRY_NULL,
};

static char *
list_commands (void)
{
  GString *text = g_string_new (_ (
      "Shows where TensorFlow or ONNX Runtime puts each op of a graph, why, and what gets copied.\n\nCommands:"));

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (text, "\n  %-10s%-12s %s", commands[i]->name, commands[i]->usage,
                            _ (commands[i]->summary));
  return g_string_free (text, FALSE);
}

static gboolean
print_help (const char *option, const char *value, gpointer context, GError **error)
{
  char *help = g_option_context_get_help (context, FALSE, NULL);

  g_print ("%s", help);
  g_free (help);
  exit (PV_EXIT_DONE);
}

/* GLib's own help would offer a page for each group, although one page lists every option. */
static void
add_help_options (GOptionContext *context)
{
  gpointer callback = G_GNUC_EXTENSION (gpointer) print_help;
  const GOptionEntry entries[] = {
    {
        .long_name = "help",
        .short_name = 'h',
        .flags = G_OPTION_FLAG_NO_ARG,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = callback,
        .description = N_ ("Show help options"),
    },
    {
        .long_name = "help-all",
        .short_name = '?',
        .flags = G_OPTION_FLAG_NO_ARG | G_OPTION_FLAG_HIDDEN,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = callback,
    },
    G_OPTION_ENTRY_NULL,
  };
  GOptionGroup *group = g_option_group_new ("--help", N_ ("Help Options:"), "", context, NULL);

  g_option_group_set_translation_domain (group, PV_TEXT_DOMAIN);
  g_option_group_add_entries (group, entries);
  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_add_group (context, group);
}

static gboolean
parse_options (PvCli *cli, GStrv *words, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("COMMAND [FILE]"));
  g_autofree char *summary = list_commands ();
  GOptionGroup *main_group = g_option_group_new ("placeviz", "", "", NULL, NULL);

  pv_app_options_add (main_group, &cli->options);
  g_option_context_set_main_group (context, main_group);
  add_help_options (context);
  for (guint i = 0; i < G_N_ELEMENTS (option_sets); i++)
    g_option_context_add_group (context, pv_cli_group_new (option_sets[i]->entries));
  g_option_context_add_group (context, pv_cli_group_new (program_entries));

  g_option_context_set_summary (context, summary);
  g_option_context_set_description (
      context,
      _ ("Exit status: 0 done; 1 the graph cannot be placed or run, or fails a check; 2 bad usage or an unreadable file."));
  return g_option_context_parse_strv (context, words, error);
}

static gboolean
check_usage (const PvCli *cli, const PvCliCommand *command, GError **error)
{
  guint n_arguments = g_strv_length (cli->arguments);
  gboolean has_log_alone = n_arguments == 0 && cli->options.observed && command->takes_log_alone;

  if ((n_arguments < command->min_arguments && !has_log_alone) || n_arguments > command->max_arguments)
    return pv_fail (error, PV_ERROR_USAGE, _ ("usage: %s %s %s [OPTION...]"), g_get_prgname (), command->name,
                    command->usage);

  for (guint i = 0; i < G_N_ELEMENTS (option_sets); i++)
    if (!pv_cli_command_check_options (command, option_sets[i], error))
      return FALSE;
  return TRUE;
}

/* Opening would do it too, but only this takes long enough to show progress for. */
static gboolean
convert (PvCli *cli, GError **error)
{
  PvProgressSink progress = pv_cli_make_progress_sink (cli);
  gboolean is_done = pv_framework_convert (cli->arguments[0], cli->options.python, &progress, error);

  pv_cli_erase_progress (cli);
  return is_done;
}

static gboolean
run_command (PvCli *cli, const PvCliCommand *command, GError **error)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);

  if (!check_usage (cli, command, error))
    return FALSE;
  cli->options.keeps_stray_layers = command->keeps_stray_layers;
  if (!convert (cli, error))
    return FALSE;
  cli->study = cli->arguments[0] ? pv_open_file (cli->arguments[0], &cli->options, notes, NULL, error)
                                 : pv_open_empty (&cli->options, notes, error);
  for (guint i = 0; i < notes->len && command->max_arguments > 0; i++)
    pv_cli_warn (cli, notes->pdata[i]);
  if (!cli->study)
    return FALSE;

  if (command->takes_placer && !pv_cli_choose_placement (cli, error))
    return FALSE;
  return command->run (cli, error);
}

static gboolean
dispatch (PvCli *cli, GStrv *words, GError **error)
{

  if (!parse_options (cli, words, error))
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
    if (g_str_equal ((*words)[1], commands[i]->name))
      return run_command (cli, commands[i], error);
  return pv_fail (error, PV_ERROR_USAGE, _ ("there is no command '%s'; --help lists them"), (*words)[1]);
}

static void
finish_output (PvCli *cli)
{
  if (cli->json)
    {
      pv_cli_get_array (cli, "errors");
      json_dumpf (cli->json, stdout, JSON_FLAGS);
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
  static PvCli cli;

  pv_app_set_locale ();
  g_set_prgname ("placeviz-cli");

  /* Found before parsing, because a mistake in the options is reported in JSON too. */
  if (g_strv_contains ((const char *const *) argv, "--json"))
    cli.json = json_object ();
  if (!dispatch (&cli, &words, &error))
    pv_cli_fail_in_one_line (&cli, PV_EXIT_USAGE, NULL, error->message);
  finish_output (&cli);

  pv_options_clear (&cli.options);
  return (int) cli.status;
}
