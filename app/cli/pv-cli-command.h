/* The commands of placeviz-cli, and the options that only some of them take. */
#pragma once

#include "app/cli/pv-cli.h"

/* The value of a count that has not been given. */
#define PV_CLI_UNSET G_MININT

/* Options that the same commands take. Every set is parsed whatever the command is, so that an option may
 * stand before it. Values go to static variables of the file that defines the set, and last until the program
 * ends. */
typedef struct
{
  /* These end in G_OPTION_ENTRY_NULL, and have G_OPTION_FLAG_IN_MAIN so that --help lists them with the rest.
   */
  const GOptionEntry *entries;

  /* Sets @error to say that @option, such as "--dark", is for other commands. Returns FALSE. */
  gboolean (*refuse) (const char *option, GError **error);

  /* Checks the values before any file is read. It may be NULL. */
  gboolean (*check) (GError **error);
} PvCliOptionSet;

typedef struct
{
  const char *name;
  const char *usage;   /* of the arguments */
  const char *summary; /* not yet translated */
  guint min_arguments;
  guint max_arguments;
  gboolean takes_log_alone; /* --observed can stand in for its FILE */
  gboolean takes_placer;
  gboolean keeps_stray_layers;              /* a --layer that matches nothing is no mistake of usage */
  const PvCliOptionSet *const *option_sets; /* they end in NULL; NULL if there are none */

  /* An @error is one of usage or of a file. Failures of the graph go through pv_cli_fail(). */
  gboolean (*run) (PvCli *cli, GError **error);
} PvCliCommand;

extern const PvCliCommand pv_cli_devices_command;
extern const PvCliCommand pv_cli_place_command;
extern const PvCliCommand pv_cli_explain_command;
extern const PvCliCommand pv_cli_diff_command;
extern const PvCliCommand pv_cli_check_command;
extern const PvCliCommand pv_cli_run_command;
extern const PvCliCommand pv_cli_compare_command;
extern const PvCliCommand pv_cli_export_command;
extern const PvCliCommand pv_cli_calibrate_command;
extern const PvCliCommand pv_cli_selftest_command;

extern const PvCliOptionSet pv_cli_output_options;
extern const PvCliOptionSet pv_cli_bake_options;
extern const PvCliOptionSet pv_cli_budget_options;
extern const PvCliOptionSet pv_cli_check_options;
extern const PvCliOptionSet pv_cli_export_options;
extern const PvCliOptionSet pv_cli_repeat_options;
extern const PvCliOptionSet pv_cli_run_options;
extern const PvCliOptionSet pv_cli_measure_options;

/* A group for @entries, of which there is at least one. Adding it to a GOptionContext hands it over. */
GOptionGroup *pv_cli_group_new (const GOptionEntry *entries);

/* Fails if an option of @set was given although @command does not take it, or if its values will not do. */
gboolean pv_cli_command_check_options (const PvCliCommand *command, const PvCliOptionSet *set,
                                       GError **error);

/* The path that -o gave, or NULL. It lasts until the program ends. */
const char *pv_cli_get_output (void);

/* The number of steps that --repeat gave, or else @fallback. */
guint pv_cli_get_repeat (guint fallback);

/* The bytes that --max-copy-bytes allows, or else PV_UNKNOWN. */
gint64 pv_cli_get_copy_budget (void);
