/* The command export and its options, which every build has. */
#include "app/cli/pv-cli-export.h"

static PvCliExport given;

static const GOptionEntry export_entries[] = {
  {
      .long_name = "expand",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_FILENAME_ARRAY,
      .arg_data = &given.expand,
      .description = N_ ("export: open a group, or all of them"),
      .arg_description = "SCOPE|all",
  },
  {
      .long_name = "set-aside",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_FILENAME_ARRAY,
      .arg_data = &given.set_aside,
      .description = N_ ("export: leave a scope out"),
      .arg_description = "SCOPE",
  },
  {
      .long_name = "step-only",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &given.step_only,
      .description = N_ ("export: leave out what the step does not need"),
  },
  {
      .long_name = "whole",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &given.whole,
      .description = N_ ("export: also draw what only saves or initialises a model"),
  },
  {
      .long_name = "boundaries-only",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &given.boundaries_only,
      .description = N_ ("export: keep only the two ends of each copy"),
  },
  {
      .long_name = "colour-by",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_STRING,
      .arg_data = &given.colour_by,
      .description = N_ ("export: what the colours stand for"),
      .arg_description = "device|kernel|observed|memory|time",
  },
  {
      .long_name = "dark",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &given.dark,
      .description = N_ ("export: draw on a dark background"),
  },
  {
      .long_name = "transparent",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &given.transparent,
      .description = N_ ("export: leave the background out"),
  },
  {
      .long_name = "no-caption",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &given.no_caption,
      .description = N_ ("export: leave out the line with the machine and the totals"),
  },
  {
      .long_name = "fit",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_STRING,
      .arg_data = &given.fit,
      .description = N_ ("export: make a picture of this size, with the layout chosen for it"),
      .arg_description = "WIDTHxHEIGHT",
  },
  {
      .long_name = "direction",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_STRING,
      .arg_data = &given.direction,
      .description = N_ ("export: which way data flows"),
      .arg_description = "automatic|down|right",
  },
  {
      .long_name = "scale",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_STRING,
      .arg_data = &given.scale,
      .description = N_ ("export: from 0.5 to 4 times the full size"),
      .arg_description = "X",
  },
  {
      .long_name = "table",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_STRING,
      .arg_data = &given.table,
      .description = N_ ("export: what the rows of a CSV are"),
      .arg_description = "nodes|copies",
  },
  G_OPTION_ENTRY_NULL,
};

static gboolean
refuse_export_option (const char *option, GError **error)
{
  return pv_fail (error, PV_ERROR_USAGE, _ ("only export and diff take %s"), option);
}

const PvCliOptionSet pv_cli_export_options = {
  .entries = export_entries,
  .refuse = refuse_export_option,
};

const PvCliExport *
pv_cli_get_export_options (void)
{
  return &given;
}

static gboolean
run_command (PvCli *cli, GError **error)
{
  return pv_cli_export (cli, NULL, &given, error);
}

static const PvCliOptionSet *const option_sets[] = {
  &pv_cli_output_options,
  &pv_cli_export_options,
  &pv_cli_measure_options,
  NULL,
};

const PvCliCommand pv_cli_export_command = {
  .name = "export",
  .usage = "FILE -o OUT",
  .summary = N_ ("Write the placement as SVG, PNG, PDF, DOT or CSV"),
  .min_arguments = 1,
  .max_arguments = 1,
  .takes_placer = TRUE,
  .option_sets = option_sets,
  .run = run_command,
};
