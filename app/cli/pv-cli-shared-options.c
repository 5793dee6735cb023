/* The options that several commands take. */
#include "app/cli/pv-cli-command.h"

#include "core/base/pv-text.h"

static char *output;
static char *max_copy_bytes;
static gint64 copy_budget = PV_UNKNOWN;
static int repeat = PV_CLI_UNSET;

static const GOptionEntry output_entries[] = {
  {
      .long_name = "output",
      .short_name = 'o',
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_FILENAME,
      .arg_data = &output,
      .description = N_ (
          "export, diff: the file to write; place: a copy of the model with the pins, or a plan for Keras in .json"),
      .arg_description = "OUT",
  },
  G_OPTION_ENTRY_NULL,
};

static gboolean
refuse_output_option (const char *option, GError **error)
{
  return pv_fail (error, PV_ERROR_USAGE, _ ("only place, export and diff take %s"), option);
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

static const GOptionEntry budget_entries[] = {
  {
      .long_name = "max-copy-bytes",
      .flags = G_OPTION_FLAG_IN_MAIN,
      .arg = G_OPTION_ARG_STRING,
      .arg_data = &max_copy_bytes,
      .description = N_ ("place, check: fail if the step copies more between devices"),
      .arg_description = "N",
  },
  G_OPTION_ENTRY_NULL,
};

static gboolean
refuse_budget_option (const char *option, GError **error)
{
  return pv_fail (error, PV_ERROR_USAGE, _ ("only place and check take %s"), option);
}

static gboolean
check_budget (GError **error)
{
  double bytes = 0;

  if (!max_copy_bytes || g_ascii_string_to_signed (max_copy_bytes, 10, 0, G_MAXINT64, &copy_budget, NULL))
    return TRUE;
  if (!pv_text_parse_size (max_copy_bytes, &bytes, NULL) || !(bytes >= 0 && bytes < (double) G_MAXINT64))
    return pv_fail (error, PV_ERROR_USAGE,
                    _ ("--max-copy-bytes takes a number of bytes, or a size such as 10MB, not '%s'"),
                    max_copy_bytes);
  copy_budget = (gint64) bytes;
  return TRUE;
}

const PvCliOptionSet pv_cli_budget_options = {
  .entries = budget_entries,
  .refuse = refuse_budget_option,
  .check = check_budget,
};

gint64
pv_cli_get_copy_budget (void)
{
  return copy_budget;
}
