/* The options that two commands take. */
#include "app/cli/pv-cli-command.h"

static char *output;
static int repeat = PV_CLI_UNSET;

static const GOptionEntry output_entries[] = {
  {
      .long_name = "output",
      .short_name = 'o',
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_FILENAME,
      .arg_data = &output,
      .description = N_ ("export: the file to write; place: a copy of the model, with the pins"),
      .arg_description = "OUT",
  },
  G_OPTION_ENTRY_NULL,
};

static gboolean
refuse_output_option (const char *option, GError **error)
{
  return pv_fail (error, PV_ERROR_USAGE, _ ("only place and export take %s"), option);
}

const PvCliOptionSet pv_cli_output_options = {
  .entries = output_entries,
  .refuse = refuse_output_option,
};

const char *
pv_cli_get_output (void)
{
  return output;
}

static const GOptionEntry repeat_entries[] = {
  {
      .long_name = "repeat",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_INT,
      .arg_data = &repeat,
      .description = N_ ("run, compare: time this many steps"),
      .arg_description = "N",
  },
  G_OPTION_ENTRY_NULL,
};

static gboolean
refuse_repeat_option (const char *option, GError **error)
{
  return pv_fail (error, PV_ERROR_USAGE, _ ("only run and compare take %s"), option);
}

static gboolean
check_repeat (GError **error)
{
  if (repeat != PV_CLI_UNSET && repeat < 1)
    return pv_fail (error, PV_ERROR_USAGE, _ ("--repeat takes a number from 1 up"));
  return TRUE;
}

const PvCliOptionSet pv_cli_repeat_options = {
  .entries = repeat_entries,
  .refuse = refuse_repeat_option,
  .check = check_repeat,
};

guint
pv_cli_get_repeat (guint fallback)
{
  return repeat == PV_CLI_UNSET ? fallback : (guint) repeat;
}
